"""Users' labels and ids, made fit to draw."""

from functools import cache
from typing import Any

from matplotlib import get_data_path, rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

FAMILY = "DejaVu Sans"  # comes with matplotlib


def literal(text: str, **style: Any) -> dict[str, Any]:
    """Return the properties of a `Text` that shows exactly this. A $ in it stays a $."""
    text = _spelt(text)
    fallbacks = sorted({str(_family_with(letter)) for letter in text if not letter.isascii()})
    if set(fallbacks) - {FAMILY}:
        style["weight"] = "normal"  # the other fonts may have no bold
    families = [*rcParams["font.family"], *fallbacks]
    return style | {"text": text, "family": families, "parse_math": False, "usetex": False}


def fit_id(id: str, width: int) -> str:
    """Break an id over two lines of `width` characters. If it is longer, keep its end."""
    id = fit(id, 2 * width)
    if len(id) <= width:
        return id
    breaks = (k for k in range(width, len(id) - width - 1, -1) if k and id[k - 1] in "/-_")
    at = next(breaks, width)
    return f"{id[:at]}\n{id[at:]}"


def fit(name: Any, width: int = 20) -> str:
    """Put a label or a name on one line of `width` characters. If it is longer, keep its end."""
    text = _spelt(str(name).replace("\n", "\\n"))
    return text if len(text) <= width else "…" + text[1 - width :]


def _spelt(text: str) -> str:
    r"""Spell out each character that no installed font has, as in \u4e09."""
    return "".join(
        letter
        if letter == "\n" or " " <= letter <= "~" or _family_with(letter)
        else letter.encode("unicode_escape").decode()
        for letter in text
    )


@cache
def _family_with(character: str) -> str | None:
    if not character.isprintable():
        return None
    installed = {
        font.name
        for font in fontManager.ttflist
        # matplotlib's other fonts hold mathematical signs and placeholders.
        if (font.weight, font.style) == (400, "normal")
        and not font.fname.startswith(get_data_path())
    }
    families = [FAMILY, *sorted(installed)]
    return next((family for family in families if ord(character) in _characters(family)), None)


@cache
def _characters(family: str) -> frozenset[int]:
    """Return what a family can draw; in bold too, for the one that headings are set in."""
    weights = ("normal", "bold") if family == FAMILY else ("normal",)
    fonts = (
        get_font(findfont(FontProperties(family=[family], weight=weight))) for weight in weights
    )
    return frozenset.intersection(*(frozenset(font.get_charmap()) for font in fonts))
