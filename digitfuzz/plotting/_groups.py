"""Galleries of one writer's digits, and of the mistakes of the user's own model."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .._checks import InputError
from ..analysis import Findings
from ._blocks import Block, Grid, draw_blocks, finding, is_misread, misreadings
from ._style import Sheet
from ._text import count, fit

_ROWS = 12  # of digits in one figure, or thereabouts
_CONFUSIONS, _FEWEST = 5, 4  # so many get a block of their own, if they have so many digits


def plot_writer(result: Findings, name: str) -> Figure:
    """Draw one writer's digits, a block for each class, the most suspect first.

    Parameters
    ----------
    result : Analysis
    name : str
        As in `result.writers`.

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
    labels = digits.label.unique()
    blocks = [
        Block(f"Labelled {fit(label)}", digits[digits.label == label])
        for label in sorted(labels[:_ROWS])
    ]
    swapped = f" The labels {writer.swapped} look swapped." if pd.notna(writer.swapped) else ""
    some = f" Of {len(labels)} classes, the {_ROWS} most suspect." if len(labels) > _ROWS else ""
    sheet = Sheet()
    y = sheet.heading(
        f"One writer: {fit(writer.writer, 50)}",
        f"{count(len(digits), 'digit')}, the most suspect of each class first.{some} "
        f"{misreadings(writer.errors)}{swapped}",
    )
    grid = Grid.of(blocks, rows=_ROWS // len(blocks))
    return sheet.finish(draw_blocks(sheet, y, result, blocks, grid, finding, is_misread))


def plot_mistakes(result: Findings) -> Figure:
    """Draw your model's plain mistakes: digits that are clear and rightly labelled.

    Parameters
    ----------
    result : Analysis
        Of a run that was given `predictions`.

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
    errors, sheet = int(samples.blame.count()), Sheet()
    note = f"Your model gets {errors:,} of {samples.model_predicted.count():,} digits wrong."
    if len(plain):
        note += (
            f" Of those, {len(plain):,} cannot be blamed on the label, the picture or true "
            "ambiguity. The clearest come first; under each are its label → your model's answer, "
            "and its id."
        )
    elif errors:
        note += " Each can be blamed on the label, the picture or true ambiguity."
    y = sheet.heading("Your model's plain mistakes", note)
    blocks = _by_confusion(plain)
    grid = Grid.of(blocks, rows=_ROWS // max(len(blocks), 1))
    return sheet.finish(draw_blocks(sheet, y, result, blocks, grid, _answer, lambda _: False))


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
