"""The layout of every gallery: titled blocks of digits, each over a caption and its id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import pandas as pd

from ..analysis import Findings
from ._style import GREY, MARGIN, WIDTH, Sheet
from ._text import fit, fit_id

_TITLE = 0.33  # inches above a block's digits
_LARGEST = 0.56  # inches, of a picture's side
_ID_LETTERS, _CAPTION_LETTERS = 21.5, 17  # to the inch


@dataclass(frozen=True)
class Block:
    """Rows of `samples`, in the order in which they are shown."""

    title: str
    digits: pd.DataFrame


@dataclass(frozen=True)
class Grid:
    """How many digits go across, and how many of them a block may show."""

    columns: int
    most: int
    longest_id: int

    @classmethod
    def of(cls, blocks: Sequence[Block], rows: int) -> "Grid":
        """Return a grid whose columns leave room for the ids."""
        longest = max((len(id) for block in blocks for id in block.digits.id), default=0)
        columns = 12 if longest <= 22 else 10 if longest <= 28 else 7
        return cls(columns, rows * columns, longest)

    @property
    def pitch(self) -> float:
        """The width of a column."""
        return (WIDTH - 2 * MARGIN) / self.columns

    @property
    def side(self) -> float:
        """The side of a picture."""
        return min(self.pitch - 0.09, _LARGEST)

    @property
    def letters(self) -> int:
        """The length of a line of an id."""
        return int(self.pitch * _ID_LETTERS)

    @property
    def row_height(self) -> float:
        """The height of a picture and its words."""
        return self.side + (0.39 if self.longest_id > self.letters else 0.31)

    def shown(self, blocks: Sequence[Block]) -> int:
        """Count the digits that are drawn."""
        return sum(min(len(block.digits), self.most) for block in blocks)

    def height(self, blocks: Sequence[Block]) -> float:
        """Return the height that the blocks take."""
        rows = sum(ceil(self.shown([block]) / self.columns) for block in blocks)
        return len(blocks) * _TITLE + rows * self.row_height

    def within(self, blocks: Sequence[Block], height: float) -> "Grid":
        """Fit the blocks into a height: with smaller pictures, and then with fewer rows."""
        if self.height(blocks) <= height:
            return self
        grid = replace(self, columns=max(self.columns * 4 // 3, 12))
        for rows in range(ceil(height / grid.row_height), 0, -1):
            grid = replace(grid, most=min(self.most, rows * grid.columns))
            if grid.height(blocks) <= height:
                break
        return grid


def draw_blocks(
    sheet: Sheet,
    top: float,
    result: Findings,
    blocks: Sequence[Block],
    grid: Grid,
    caption: Callable[[Any], str],
    crossed: Callable[[Any], bool],
) -> float:
    """Draw the blocks, and return the y below them. The functions are given a digit's row."""
    for block in blocks:
        n = len(block.digits)
        left_out = f" ({n - grid.most:,} left out)" if n > grid.most else ""
        sheet.text(
            MARGIN,
            top + 0.1,
            f"{block.title}: {n:,} digit{'s' * (n != 1)}{left_out}",
            8.5,
            weight="bold",
        )
        for k, digit in enumerate(block.digits.head(grid.most).itertuples()):
            x = MARGIN + (k % grid.columns + 0.5) * grid.pitch
            y = top + _TITLE + k // grid.columns * grid.row_height
            picture = result.picture(digit.Index)
            sheet.digit(x - grid.side / 2, y, grid.side, picture, crossed(digit))
            words = fit(caption(digit), int(grid.pitch * _CAPTION_LETTERS))
            sheet.text(x, y + grid.side + 0.03, words, 6.5, ha="center")
            id = fit_id(digit.id, grid.letters)
            sheet.text(x, y + grid.side + 0.15, id, 5.5, ha="center", color=GREY)
        top += grid.height([block])
    return top


def is_misread(digit: Any) -> bool:
    """Whether a digit is read as another class than its label."""
    return digit.verdict != "unreadable" and bool(digit.predicted != digit.label)


def misreadings(n: int) -> str:
    """Say how many digits `is_misread` crosses."""
    if not n:
        return "None is read as another class."
    return f"Read as another class, and marked with a cross: {n:,}."


def finding(digit: Any) -> str:
    """Say in a word or two what is amiss with a digit, if anything."""
    if is_misread(digit):
        return f"as {digit.predicted}"
    return {"clear": "", "mislabelled": "suspect", "unreadable": "no ink"}.get(
        digit.verdict, digit.verdict
    )
