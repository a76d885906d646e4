"""Galleries: titled blocks of digits, each digit over a caption and its id."""

from collections.abc import Callable, Sequence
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

Block = tuple[
    str, pd.DataFrame
]  # a title, and rows of `samples` in the order in which they are shown


def draw_gallery(
    canvas: Canvas,
    source: Scored,
    pair: Sequence[Any] | None = None,
    most: int | None = None,
    page: bool = False,
    ids: bool = True,
) -> float:
    """Lay out `plot_gallery`, and return the y below it."""
    digits = source.samples[["id", "label", "rival", "decision"]]
    band = digits[in_band(digits.decision)].sort_values("decision", kind="stable")
    if pair is None:
        present = set(map(frozenset, zip(band.label, band.rival, strict=True)))
        pairs = [both for both in source.pairs if frozenset(both) in present][:_PAIRS]
    else:
        pairs = [find_pair(source.classes, pair)]
    blocks = [
        (
            f"{source.verb.capitalize()} {fit(label)}, against {fit(rival)}",
            band[(band.label == label) & (band.rival == rival)],
        )
        for both in pairs
        for label, rival in (both, both[::-1])
        if len(band)
    ]

    y = canvas.heading("Digits in the fuzzy band", _band_caption(source.samples, len(band), ids))
    if page and canvas.is_own:
        canvas.height = PAGE - MARGIN - _FOOTNOTE
    most = most or (len(band) if np.isfinite(canvas.height) else _MOST if len(pairs) == 1 else None)
    y = draw_blocks(canvas, y, source.picture, blocks, _decision, rows=1, most=most, ids=ids)
    if canvas.is_own and (left_out := len(band) - len(canvas.pictures)):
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


def _decision(digit: Any) -> tuple[str, bool]:
    """Return the decision value, never rounded out of the band."""
    return f"{min(max(digit.decision, 0.001), 0.999):.3f}", digit.decision < 0.5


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
    blocks, rest = [], plain
    for (label, answer), n in (
        plain.value_counts(["label", "model_predicted"]).head(_CONFUSIONS).items()
    ):
        if n >= _FEWEST:
            is_it = (rest.label == label) & (rest.model_predicted == answer)
            blocks.append((f"Labelled {fit(label)}, taken for {fit(answer)}", rest[is_it]))
            rest = rest[~is_it]
    blocks += [("Other mistakes" if blocks else "Mistakes", rest)] if len(rest) else []
    return draw_blocks(canvas, y, result.picture, blocks, _answer, ROWS // max(len(blocks), 1))


def _answer(digit: Any) -> tuple[str, bool]:
    return f"{fit(digit.label, 4)}→{fit(digit.model_predicted, 4)}", False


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
    mark: Callable[[Any], tuple[str, bool]],
    rows: int,
    most: int | None = None,
    ids: bool = True,
) -> float:
    """Draw so many rows of each block, or `most` digits, and return the y below them.

    `mark` gives a digit's caption, and whether it is crossed. If the canvas is too low, the
    pictures get smaller, and then fewer.
    """
    longest = max((len(id) for _, digits in blocks for id in digits.id if ids), default=0)
    width, sizes = canvas.width - 2 * MARGIN, np.array([len(digits) for _, digits in blocks])
    roomy = max(round(width / (_LARGEST if longest <= 22 else 0.67 if longest <= 28 else 0.95)), 1)
    most = most or rows * roomy
    for columns in (roomy, max(roomy * 4 // 3, round(width / _LARGEST))):
        pitch = width / columns
        side, letters = min(pitch - 0.09, _LARGEST), int(pitch * _ID_LETTERS)
        height = side + 0.22 + 0.085 * min(ceil(longest / letters), 2)  # of a row
        room = (canvas.height - top - len(blocks) * _TITLE) / height
        needed = np.ceil(sizes.clip(0, most) / columns)
        if needed.sum() <= room:
            break
    else:
        fitting = [n for n in range(1, int(room) + 1) if needed.clip(0, n).sum() <= room]
        most = min(most, columns * max(fitting, default=1))

    for title, digits in blocks:
        tally = f"{most:,} of " * (len(digits) > most) + counted(len(digits), "digit")
        canvas.text(MARGIN, top + 0.1, f"{title}: {tally}", HEADING, bold=True)
        for k, digit in enumerate(digits.head(most).itertuples()):
            x, y = MARGIN + (k % columns + 0.5) * pitch, top + _TITLE + k // columns * height
            caption, is_crossed = mark(digit)
            canvas.digit(x - side / 2, y, side, picture(digit.Index), is_crossed)
            caption = fit(caption, int(pitch * _CAPTION_LETTERS))
            canvas.text(x, y + side + 0.03, caption, 6.5, ha="center")
            if ids:
                id = fit_id(digit.id, letters)
                canvas.text(x, y + side + 0.15, id, 5.5, ha="center", faint=True)
        top += _TITLE + ceil(min(len(digits), most) / columns) * height
    return top
