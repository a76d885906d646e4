"""Users' labels and ids, made fit to draw."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import ImageFont

# matplotlib's typeface, found without the time that importing it takes.
_OURS = str(Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent / "mpl-data/fonts/ttf")
_PLAIN, _BOLD = f"{_OURS}/DejaVuSans.ttf", f"{_OURS}/DejaVuSans-Bold.ttf"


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
    text = spelt(str(name).replace("\n", "\\n"))
    return text if len(text) <= width else "…" + text[1 - width :]


def spelt(text: str) -> str:
    r"""Spell out each character that no installed font has, as in \u4e09."""
    return "".join(
        letter if letter == "\n" or font_with(letter) else letter.encode("unicode_escape").decode()
        for letter in text
    )


@cache
def font(size: float, file: str | None = _PLAIN, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Return a font for Pillow. Only our own is known to have a bold."""
    return ImageFont.truetype(_BOLD if bold and file == _PLAIN else file or _PLAIN, size)


@cache
def font_with(letter: str) -> str | None:
    """Return the file of a font that has a character, if one is installed."""
    if not letter.isprintable():
        return None
    if letter.isascii() or (_has(_PLAIN, letter) and _has(_BOLD, letter)):
        return _PLAIN
    from matplotlib.font_manager import fontManager, get_font

    installed = sorted(
        one.fname
        for one in fontManager.ttflist
        # matplotlib's other fonts hold mathematical signs and placeholders.
        if (one.weight, one.style) == (400, "normal") and Path(_OURS) != Path(one.fname).parent
    )
    return next((file for file in installed if get_font(file).get_char_index(ord(letter))), None)


def _has(file: str, letter: str) -> bool:
    """Say whether a font draws a character otherwise than one that does not exist."""
    return bytes(font(12, file).getmask(letter)) != bytes(font(12, file).getmask("\U0010ffff"))
