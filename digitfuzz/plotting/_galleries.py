"""Galleries: titled blocks of digits, each digit over a caption and its id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError, counted
from .._statistics import in_band
from ..analysis import Run
from ._canvas import HEADING, MARGIN, Canvas
from ._scored import Scored, find_pair
from ._text import fit, fit_id

_PAIRS, _MOST = 4, 120  # in the band's gallery: pairs, and digits in a block of a single pair
ROWS = 12  # of digits in the other galleries, or thereabouts
_CONFUSIONS, _FEWEST = 5, 4  # so many get a block of their own, if they have so many digits
KEY = (
    "Under each: its decision, from 0 (the rival) to 1 (its class)",
    "on the wrong side, below 0.5",
)
# In inches:
PAGE = 9.5  # leaves margins on both A4 and US Letter
_TITLE, _FOOTNOTE = 0.33, 0.18  # above a block's digits, and below the last block
_LARGEST = 0.56  # a picture's side, and a column's width unless its ids are long
_ID_LETTERS, _CAPTION_LETTERS = 21.5, 17  # to the inch


@dataclass(frozen=True)
class Block:
    """Rows of `samples`, in the order in which they are shown."""

    title: str
    digits: pd.DataFrame


@dataclass(frozen=True)
class Grid:
    """How many digits go across a width, and how many of them a block may show."""

    width: float
    columns: int
    most: int
    longest_id: int
    """0 if the ids are hidden."""

    @classmethod
    def of(cls, canvas: Canvas, blocks: Sequence[Block], rows: int, ids: bool = True) -> "Grid":
        """Return a grid whose columns leave room for the ids."""
        longest = max((len(id) for block in blocks for id in block.digits.id if ids), default=0)
        width = canvas.width - 2 * MARGIN
        pitch = _LARGEST if longest <= 22 else 0.67 if longest <= 28 else 0.95
        columns = max(round(width / pitch), 1)
        return cls(width, columns, rows * columns, longest)

    @property
    def pitch(self) -> float:
        """The width of a column."""
        return self.width / self.columns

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
        return self.side + 0.22 + 0.085 * min(ceil(self.longest_id / self.letters), 2)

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
        grid = replace(self, columns=max(self.columns * 4 // 3, round(self.width / _LARGEST)))
        for rows in range(max(ceil(height / grid.row_height), 1), 0, -1):
            grid = replace(grid, most=min(self.most, rows * grid.columns))
            if grid.height(blocks) <= height:
                break
        return grid


def draw_gallery(
    canvas: Canvas,
    source: Scored,
    pair: Sequence[Any] | None = None,
    most: int | None = None,
    page: bool = False,
    ids: bool = True,
) -> float:
    """Lay out `plot_gallery`, and return the y below it."""
    band = source.samples[in_band(source.samples.decision)].sort_values("decision", kind="stable")
    if pair is None:
        present = set(map(frozenset, zip(band.label, band.rival, strict=True)))
        pairs = [both for both in source.pairs if frozenset(both) in present][:_PAIRS]
    else:
        pairs = [find_pair(source.classes, pair)]
    blocks = [
        Block(
            f"{source.verb.capitalize()} {fit(label)}, against {fit(rival)}",
            band[(band.label == label) & (band.rival == rival)],
        )
        for both in pairs
        for label, rival in (both, both[::-1])
        if len(band)
    ]

    y = canvas.heading("Digits in the fuzzy band", _band_caption(source.samples, len(band), ids))
    grid = Grid.of(canvas, blocks, rows=1, ids=ids)
    if page or not canvas.is_own:
        room = PAGE - MARGIN - _FOOTNOTE if canvas.is_own else canvas.height
        grid = replace(grid, most=most or len(band)).within(blocks, room - y)
    else:
        grid = replace(grid, most=most or (_MOST if len(pairs) == 1 else grid.columns))
    y = draw_blocks(canvas, y, source.picture, blocks, grid, _decision, lambda d: d.decision < 0.5)
    if canvas.is_own and (left_out := len(band) - grid.shown(blocks)):
        note = f"{left_out:,} of the {len(band):,} digits in the band are left out."
        y = canvas.note(y + 0.05, note)
    if not canvas.is_own and not blocks:
        y = canvas.note(y, "The band is empty.")
    return y


def _band_caption(samples: pd.DataFrame, n: int, ids: bool) -> str:
    total = len(samples)
    if n:
        is_guess = "best" in samples and samples.best.isna().all()
        return "No class is known yet, so these readings may well be wrong. " * int(is_guess) + (
            f"{n:,} of {total:,} digits, most doubtful first. {KEY[0]}{', then the id' * ids}. "
            f"A cross marks a digit {KEY[1]}."
        )
    flagged = int(np.sum(samples.verdict != "clear"))
    rest = f"Flagged outside it: {counted(flagged, 'digit')}."
    return (
        f"The band is empty: none of the {total:,} digits lies close enough to a boundary. "
        f"{rest if flagged else 'There is nothing to check.'} "
        "To see the closest digits all the same, ask for a share to review."
    )


def _decision(digit: Any) -> str:
    """Return the decision value, never rounded out of the band."""
    return f"{min(max(digit.decision, 0.001), 0.999):.3f}"


def draw_mistakes(canvas: Canvas, result: Run) -> float:
    """Lay out `plot_mistakes`, and return the y below it."""
    samples = result.samples
    if "blame" not in samples:
        raise InputError("this run has no predictions of your model; analyse with --predictions")
    plain = samples[samples.blame == "model"].sort_values("centre", ascending=False, kind="stable")
    errors = int(samples.blame.count())
    note = f"Your model gets {errors:,} of {samples.model_predicted.count():,} digits wrong."
    if len(plain):
        note += (
            f" Of those, {len(plain):,} cannot be blamed on the label, the picture or true "
            "ambiguity. The clearest come first; under each are its label → your model's answer, "
            "and its id."
        )
    elif errors:
        note += " Each can be blamed on the label, the picture or true ambiguity."
    y = canvas.heading("Your model's plain mistakes", note)
    blocks = _by_confusion(plain)
    grid = Grid.of(canvas, blocks, rows=ROWS // max(len(blocks), 1))
    return draw_blocks(canvas, y, result.picture, blocks, grid, _answer, lambda _: False)


def _by_confusion(mistakes: pd.DataFrame) -> list[Block]:
    """Return a block for each of the commonest confusions, and one for the rest."""
    groups = [digits for _, digits in mistakes.groupby(["label", "model_predicted"])]
    blocks, rest = [], mistakes
    for digits in sorted(groups, key=len, reverse=True)[:_CONFUSIONS]:
        if len(digits) >= _FEWEST:
            label, answer = digits.label.iloc[0], digits.model_predicted.iloc[0]
            blocks.append(Block(f"Labelled {fit(label)}, taken for {fit(answer)}", digits))
            rest = rest.drop(digits.index)
    if len(rest):
        blocks.append(Block("Other mistakes" if blocks else "Mistakes", rest))
    return blocks


def _answer(digit: Any) -> str:
    return f"{fit(digit.label, 4)}→{fit(digit.model_predicted, 4)}"


def is_misread(digit: Any) -> bool:
    """Whether a digit is read as another class than its label."""
    is_known = digit.verdict != "unreadable" and pd.notna(digit.label)
    return is_known and bool(digit.predicted != digit.label)


def typical_first(result: Run) -> pd.DataFrame:
    """Order the digits by membership. Where that is the same for all, the clearest are typical.

    A disowned style gives no membership, so its digits come last, the nearest to their mean first.
    """
    digits = result.readable.assign(typical=result.readable.membership)
    for style in result.styles.sphere[result.styles.disowned]:
        rows = digits.index[digits["style"] == style]
        frames = np.array([result.picture(row, "normalised").ravel() for row in rows], float)
        digits.loc[rows, "typical"] = -np.linalg.norm(frames - frames.mean(axis=0), axis=1)
    return digits.sort_values(["typical", "centre"], ascending=False)


def draw_blocks(
    canvas: Canvas,
    top: float,
    picture: Callable[[int], np.ndarray],
    blocks: Sequence[Block],
    grid: Grid,
    caption: Callable[[Any], str],
    crossed: Callable[[Any], bool],
) -> float:
    """Draw the blocks, and return the y below them. The last two are given a digit's row."""
    grid = grid.within(blocks, canvas.height - top)
    for block in blocks:
        n = len(block.digits)
        tally = counted(n, "digit")
        if n > grid.most:
            tally = f"{grid.most:,} of {tally}"
        canvas.text(MARGIN, top + 0.1, f"{block.title}: {tally}", HEADING, bold=True)
        for k, digit in enumerate(block.digits.head(grid.most).itertuples()):
            x = MARGIN + (k % grid.columns + 0.5) * grid.pitch
            y = top + _TITLE + k // grid.columns * grid.row_height
            canvas.digit(x - grid.side / 2, y, grid.side, picture(digit.Index), crossed(digit))
            words = fit(caption(digit), int(grid.pitch * _CAPTION_LETTERS))
            canvas.text(x, y + grid.side + 0.03, words, 6.5, ha="center")
            if grid.longest_id:
                id = fit_id(digit.id, grid.letters)
                canvas.text(x, y + grid.side + 0.15, id, 5.5, ha="center", faint=True)
        top += grid.height([block])
    return top
