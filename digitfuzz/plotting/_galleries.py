"""Galleries: titled blocks of digits, each digit over a caption and its id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from .._checks import InputError, check_number, counted
from .._statistics import in_band
from ..analysis import Analysis, Fit, warning_of
from ._canvas import HEADING, MARGIN, Canvas
from ._scored import find_pair, scored
from ._style import WIDTH, PlainFigure, ink, styled, whole_figure
from ._text import fit, fit_id, literal

_PAIRS, _MOST = 4, 120  # in the band's gallery: pairs, and digits in a block of a single pair
_ROWS = 12  # of digits in the other galleries, or thereabouts
_CONFUSIONS, _FEWEST = 5, 4  # so many get a block of their own, if they have so many digits
# In inches:
_PAGE = 9.5  # leaves margins on both A4 and US Letter
_BESIDE = 2.3  # the least width of a gallery among others
_TITLE, _FOOTNOTE = 0.33, 0.18  # above a block's digits, and below the last block
_LARGEST = 0.56  # a picture's side, and a column's width unless its ids are long
_ID_LETTERS, _CAPTION_LETTERS = 21.5, 17  # to the inch


@dataclass(frozen=True)
class _Block:
    """Rows of `samples`, in the order in which they are shown."""

    title: str
    digits: pd.DataFrame


@dataclass(frozen=True)
class _Grid:
    """How many digits go across a width, and how many of them a block may show."""

    width: float
    columns: int
    most: int
    longest_id: int

    @classmethod
    def of(cls, canvas: Canvas, blocks: Sequence[_Block], rows: int) -> "_Grid":
        """Return a grid whose columns leave room for the ids."""
        longest = max((len(id) for block in blocks for id in block.digits.id), default=0)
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
        return self.side + (0.39 if self.longest_id > self.letters else 0.31)

    def shown(self, blocks: Sequence[_Block]) -> int:
        """Count the digits that are drawn."""
        return sum(min(len(block.digits), self.most) for block in blocks)

    def height(self, blocks: Sequence[_Block]) -> float:
        """Return the height that the blocks take."""
        rows = sum(ceil(self.shown([block]) / self.columns) for block in blocks)
        return len(blocks) * _TITLE + rows * self.row_height

    def within(self, blocks: Sequence[_Block], height: float) -> "_Grid":
        """Fit the blocks into a height: with smaller pictures, and then with fewer rows."""
        if self.height(blocks) <= height:
            return self
        grid = replace(self, columns=max(self.columns * 4 // 3, round(self.width / _LARGEST)))
        for rows in range(max(ceil(height / grid.row_height), 1), 0, -1):
            grid = replace(grid, most=min(self.most, rows * grid.columns))
            if grid.height(blocks) <= height:
                break
        return grid


@styled
def plot_gallery(
    result: Any,
    pair: Sequence[Any] | None = None,
    most: int | None = None,
    *,
    page: bool = False,
    digits: Any = None,
    features: Any = None,
    ax: Axes | None = None,
    figure: FigureBase | None = None,
) -> Figure:
    """Draw the digits whose decision lies strictly between 0 and 1, a block for each class.

    Parameters
    ----------
    result : Analysis, or a fitted FuzzyHyperplaneSVC
        The classifier may end a pipeline, or be the best of a search.
    pair : two labels, optional
        By default, the four most confused pairs.
    most : int, optional
        Digits in a block; the figure says how many more there are. By default 120 for one
        pair, and one row for several; or as many as the page holds.
    page : bool, default=False
        Fit one printed page, 7 × 9.5 inches, with smaller pictures and then with fewer.
    digits : Digits, or anything that `load` takes
        With a classifier: the labelled digits for it to read.
    features : array, optional
        With a classifier: what it takes, a row for each digit. By default, the pictures.
    ax, figure : Axes, or Figure or SubFigure, optional
        Where to draw, in your own style and without the title and caption. The gallery holds
        as many digits as fit.

    Returns
    -------
    Figure
    """
    if most is not None:
        check_number("most", most, least=1, whole=True)
    source = scored(result, digits, features)
    band = source.samples[in_band(source.samples.decision)].sort_values("decision", kind="stable")
    if pair is None:
        present = set(map(frozenset, zip(band.label, band.rival, strict=True)))
        pairs = [both for both in source.pairs if frozenset(both) in present][:_PAIRS]
    else:
        pairs = [find_pair(source.classes, pair)]
    blocks = [
        _Block(
            f"{source.verb.capitalize()} {fit(label)}, against {fit(rival)}",
            band[(band.label == label) & (band.rival == rival)],
        )
        for both in pairs
        for label, rival in (both, both[::-1])
        if len(band)
    ]

    canvas = Canvas(ax or figure, reflow=True)
    y = canvas.heading("Digits in the fuzzy band", _band_caption(source.samples, len(band)))
    grid = _Grid.of(canvas, blocks, rows=1)
    if page or not canvas.is_own:
        room = _PAGE - MARGIN - _FOOTNOTE if canvas.is_own else canvas.height
        grid = replace(grid, most=most or len(band)).within(blocks, room - y)
    else:
        grid = replace(grid, most=most or (_MOST if len(pairs) == 1 else grid.columns))
    y = _draw_blocks(canvas, y, source.picture, blocks, grid, _decision, lambda d: d.decision < 0.5)
    if canvas.is_own and (left_out := len(band) - grid.shown(blocks)):
        note = f"{left_out:,} of the {len(band):,} digits in the band are left out"
        y = canvas.note(y + 0.05, note + "; samples.csv has them all" * (digits is None) + ".")
    if not canvas.is_own and not blocks:
        y = canvas.note(y, "The band is empty.")
    return canvas.finish(y)


@styled
def plot_galleries(
    galleries: Sequence[tuple[str, Any]], *, figure: FigureBase | None = None
) -> Figure:
    """Set the galleries of several results side by side, each under its name."""
    is_own, width = figure is None, max(WIDTH, _BESIDE * len(galleries))
    figure = figure or PlainFigure((width, _PAGE), "constrained")
    panels = figure.subplots(1, len(galleries), squeeze=False)[0]
    for (name, _), axes in zip(galleries, panels, strict=True):
        axes.set_axis_off()  # all at first, so that each is measured with the room it will have
        axes.set_title(" ", loc="left").set(**literal(fit(name, 40)))
    for (_, result), axes in zip(galleries, panels, strict=True):
        plot_gallery(result, ax=axes)
    figure = whole_figure(figure)
    if is_own:  # cut off what the page had to spare
        for axes in panels:
            axes.apply_aspect()  # which laying out a later panel has undone
        figure.set_figheight(max(axes.bbox.height for axes in panels) / figure.dpi + _TITLE)
    return figure


def _band_caption(samples: pd.DataFrame, n: int) -> str:
    total = len(samples)
    if n:
        return (
            f"{n:,} of {total:,} digits, most doubtful first. Under each are its decision value "
            "(1 is clearly its class, 0 clearly the rival) and its id. A heavy frame with a cross "
            "marks a digit on the wrong side, below 0.5."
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


@styled
def plot_style(result: Analysis, style: int, *, figure: FigureBase | None = None) -> Figure:
    """Draw the digits of one writing style: the typical, the unusual and the flagged.

    Parameters
    ----------
    result : Analysis
    style : int
        As in the column `style` of `result.samples`, or `sphere` of `result.spheres`.
    figure : Figure or SubFigure, optional
        Where to draw, in your own style and without the title and caption.

    Returns
    -------
    Figure

    Raises
    ------
    ValueError
        If there is no such style.
    """
    if not isinstance(style, Integral) or not 0 <= style < len(result.spheres):
        last = len(result.spheres) - 1
        raise InputError(f"there is no style {style!r}; the styles are numbered 0 to {last}")
    sphere, ranked = result.spheres.loc[style], typical_first(result)
    members = ranked[ranked["style"] == style]
    clear, flagged = members[members.verdict == "clear"], members[members.verdict != "clear"]
    known = clear[clear.membership.notna()]
    unusual = known.iloc[: (len(known) - 1) // 2 : -1]
    blocks = [
        _Block("The more typical half, most typical first", clear.drop(unusual.index)),
        _Block("The other half, least typical first", unusual),
        _Block("Flagged, most suspect first", flagged.sort_values("suspicion", ascending=False)),
    ]
    blocks, canvas = [block for block in blocks if len(block.digits)], Canvas(figure, reflow=True)
    kind = "Style {}: a kind of {}" if sphere.coherent else "Sphere {}: digits of {} in no style"
    note = (
        f"{counted(len(members), 'digit')}, {sphere.band_share:.0%} in the fuzzy band. "
        + _misreadings(sphere.errors)
    )
    if sphere.disowned:
        cause = "it is tiny, or among another class" if sphere.coherent else "it is not a style"
        note = f"This sphere is disowned, and gives no membership: {cause}. {note}"
    y = canvas.heading(kind.format(style, fit(sphere.label)), note)
    grid = _Grid.of(canvas, blocks, rows=3)
    y = _draw_blocks(canvas, y, result.picture, blocks, grid, _finding, is_misread)
    return canvas.finish(y)


@styled
def plot_writer(result: Analysis, name: str, *, figure: FigureBase | None = None) -> Figure:
    """Draw one writer's digits, a block for each class, the most suspect first.

    Parameters
    ----------
    result : Analysis
    name : str
        As in `result.writers`.
    figure : Figure or SubFigure, optional
        Where to draw, in your own style and without the title and caption.

    Returns
    -------
    Figure

    Raises
    ------
    ValueError
        If there is no such writer, or the run's writers are unknown.
    """
    row = result.find_writer(name)
    writer = result.writers.loc[row]  # type: ignore[union-attr]
    digits = result.samples[result.samples.writer == writer.writer]
    digits = digits.sort_values("suspicion", ascending=False, kind="stable")
    assigned = result.assigned[digits.index].dropna()
    verb = "Labelled" if result.labelled else "Read as"
    labels = assigned.unique()
    blocks = [
        _Block(f"{verb} {fit(label)}", digits.loc[assigned.index[assigned == label]])
        for label in sorted(labels[:_ROWS])
    ]
    swapped = f" The labels {writer.swapped} look swapped." if pd.notna(writer.swapped) else ""
    some = f" Of {len(labels)} classes, the {_ROWS} most suspect." if len(labels) > _ROWS else ""
    canvas = Canvas(figure, reflow=True)
    y = canvas.heading(
        f"One writer: {fit(writer.writer, 50)}",
        f"{counted(len(digits), 'digit')}, the most suspect of each class first.{some} "
        f"{_misreadings(writer.errors)}{swapped}",
    )
    grid = _Grid.of(canvas, blocks, rows=_ROWS // len(blocks))
    y = _draw_blocks(canvas, y, result.picture, blocks, grid, _finding, is_misread)
    return canvas.finish(y)


@styled
def plot_unfamiliar(result: Analysis) -> Figure:
    """Draw the digits of a run without labels that are least like any that its reader knows."""
    samples, reference = result.samples, Fit(**result.summary["reference"])
    far = samples[samples.verdict == "outlier"].sort_values("suspicion", ascending=False)
    canvas, blocks = Canvas(), [_Block("Outliers", far)] * bool(len(far))
    note = "Under each are its reading, which may well be wrong, and its id."
    note = note if len(far) else "Every digit that has ink is like some that it knows."
    title = f"Digits unlike any that {fit(reference.name, 40)} knows"
    y = canvas.heading(title, f"{warning_of(reference)} {note}".strip())
    grid = _Grid.of(canvas, blocks, rows=_ROWS // 2)
    y = _draw_blocks(canvas, y, result.picture, blocks, grid, _reading, lambda _: False)
    return canvas.finish(y)


def _reading(digit: Any) -> str:
    return f"as {digit.predicted}"


@styled
def plot_mistakes(result: Analysis, *, figure: FigureBase | None = None) -> Figure:
    """Draw your model's plain mistakes: digits that are clear and rightly labelled.

    Parameters
    ----------
    result : Analysis
        Of a run that was given `predictions`.
    figure : Figure or SubFigure, optional
        Where to draw, in your own style and without the title and caption.

    Returns
    -------
    Figure

    Raises
    ------
    ValueError
        If the run has no predictions.
    """
    samples = result.samples
    if "blame" not in samples:
        raise InputError("this run has no predictions of your model; analyse with --predictions")
    plain = samples[samples.blame == "model"].sort_values("centre", ascending=False, kind="stable")
    errors, canvas = int(samples.blame.count()), Canvas(figure, reflow=True)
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
    grid = _Grid.of(canvas, blocks, rows=_ROWS // max(len(blocks), 1))
    y = _draw_blocks(canvas, y, result.picture, blocks, grid, _answer, lambda _: False)
    return canvas.finish(y)


def _by_confusion(mistakes: pd.DataFrame) -> list[_Block]:
    """Return a block for each of the commonest confusions, and one for the rest."""
    groups = [digits for _, digits in mistakes.groupby(["label", "model_predicted"])]
    blocks, rest = [], mistakes
    for digits in sorted(groups, key=len, reverse=True)[:_CONFUSIONS]:
        if len(digits) >= _FEWEST:
            label, answer = digits.label.iloc[0], digits.model_predicted.iloc[0]
            blocks.append(_Block(f"Labelled {fit(label)}, taken for {fit(answer)}", digits))
            rest = rest.drop(digits.index)
    if len(rest):
        blocks.append(_Block("Other mistakes" if blocks else "Mistakes", rest))
    return blocks


def _answer(digit: Any) -> str:
    return f"{fit(digit.label, 4)}→{fit(digit.model_predicted, 4)}"


def is_misread(digit: Any) -> bool:
    """Whether a digit is read as another class than its label."""
    is_known = digit.verdict != "unreadable" and pd.notna(digit.label)
    return is_known and bool(digit.predicted != digit.label)


def _misreadings(n: int) -> str:
    """Say how many digits `is_misread` crosses."""
    if pd.isna(n):
        return "They have no labels, and are grouped by their readings."
    if not n:
        return "None is read as another class."
    return f"Read as another class, and marked with a cross: {n:,}."


def _finding(digit: Any) -> str:
    """Say in a word or two what is amiss with a digit, if anything."""
    if is_misread(digit):
        return _reading(digit)
    words = {"clear": "", "mislabelled": "suspect", "unreadable": "no ink"}
    return words.get(digit.verdict, digit.verdict)


def typical_first(result: Analysis) -> pd.DataFrame:
    """Order the digits by membership. Where that is the same for all, the clearest are typical.

    A disowned style gives no membership, so its digits come last, the nearest to their mean first.
    """
    digits = result.readable.assign(typical=result.readable.membership)
    for style in result.styles.sphere[result.styles.disowned]:
        rows = digits.index[digits["style"] == style]
        frames = np.array([result.picture(row, "normalised").ravel() for row in rows], float)
        digits.loc[rows, "typical"] = -np.linalg.norm(frames - frames.mean(axis=0), axis=1)
    return digits.sort_values(["typical", "centre"], ascending=False)


def _draw_blocks(
    canvas: Canvas,
    top: float,
    picture: Callable[[int], np.ndarray],
    blocks: Sequence[_Block],
    grid: _Grid,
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
        canvas.text(MARGIN, top + 0.1, f"{block.title}: {tally}", HEADING, weight="bold")
        for k, digit in enumerate(block.digits.head(grid.most).itertuples()):
            x = MARGIN + (k % grid.columns + 0.5) * grid.pitch
            y = top + _TITLE + k // grid.columns * grid.row_height
            canvas.digit(x - grid.side / 2, y, grid.side, picture(digit.Index), crossed(digit))
            words = fit(caption(digit), int(grid.pitch * _CAPTION_LETTERS))
            canvas.text(x, y + grid.side + 0.03, words, 6.5, ha="center")
            id = fit_id(digit.id, grid.letters)
            canvas.text(x, y + grid.side + 0.15, id, 5.5, ha="center", color=ink())
        top += grid.height([block])
    return top
