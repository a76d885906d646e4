"""Users' labels and ids, made fit to draw."""

from functools import cache
from typing import Any, NamedTuple

from matplotlib import get_data_path
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

FAMILY = "DejaVu Sans"  # comes with matplotlib


class Lettering(NamedTuple):
    """Text, and the families that between them have all its characters."""

    text: str
    families: list[str]


def lettering(text: str) -> Lettering:
    r"""Find installed fonts for text. A character that none has is spelt out, as in \u4e09."""
    families, spelt = {FAMILY: None}, ""
    for character in text:
        if character == "\n" or " " <= character <= "~":
            spelt += character
        elif family := _family_with(character):
            families[family], spelt = None, spelt + character
        else:
            spelt += character.encode("unicode_escape").decode()
    return Lettering(spelt, list(families))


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
    text = lettering(str(name).replace("\n", "\\n")).text
    return text if len(text) <= width else "…" + text[1 - width :]


def count(n: int, noun: str) -> str:
    """Return "1 digit" or "1,200 digits"."""
    return f"{n:,} {noun}{'s' * (n != 1)}"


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
