"""Text that is quick to draw. matplotlib sets each letter afresh, which took most of the time."""

from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from ._text import FAMILY

_ASCENT, _LEADING = 0.76, 1.2  # in ems, as matplotlib sets this family
_SHIFTS = {"left": 0.0, "center": 0.5, "right": 1.0}


class _Letter(NamedTuple):
    """An outline, and how far it moves the pen, in ems."""

    vertices: np.ndarray
    codes: np.ndarray
    advance: float


class Words(Text):
    """Level text that hangs from its place. In SVG and PDF it is ordinary text."""

    def draw(self, renderer: RendererBase) -> None:
        """Fill outlines that are kept from letter to letter, where the script allows it."""
        text, weight = self.get_text(), self.get_fontweight()
        if not (isinstance(renderer, RendererAgg) and text.isascii() and self.get_visible()):
            return super().draw(renderer)
        em = renderer.points_to_pixels(self.get_fontsize())
        x, top = self.get_transform().transform(self.get_position())
        context = renderer.new_gc()
        context.set_linewidth(0)
        context.set_snap(False)
        for k, line in enumerate(text.splitlines()):
            if line:
                outline = _outline(line, str(weight), _SHIFTS[self.get_horizontalalignment()])
                place = (
                    Affine2D().scale(em).translate(x, round(top - em * (_ASCENT + k * _LEADING)))
                )
                renderer.draw_path(context, outline, place, to_rgba(self.get_color()))


def _outline(line: str, weight: str, shift: float) -> Path:
    letters = [_letter(character, weight) for character in line]
    pen = np.cumsum([0, *(letter.advance for letter in letters)])
    vertices = np.concatenate([letter.vertices for letter in letters])
    vertices[:, 0] += np.repeat(pen[:-1] - shift * pen[-1], [len(each.codes) for each in letters])
    return Path(vertices, np.concatenate([letter.codes for letter in letters]))


@cache
def _letter(character: str, weight: str) -> _Letter:
    em = text_to_path.FONT_SCALE
    font = FontProperties(family=[FAMILY], weight=weight, size=em)
    vertices, codes = text_to_path.get_text_path(font, character)
    # A width is that of the ink, so the advance is how far the letter pushes a bar.
    pushed, bare = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    outline = np.reshape(vertices, (-1, 2)) / em
    return _Letter(outline, np.array(codes, Path.code_type), (pushed - bare) / em)
