"""Finding the lines of writing in a field: windows vote on where the digits near them lie.

The votes come from a network that has seen only composed fields. So a field's
lines owe nothing to any typed value, and every fold can share them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from scipy.special import expit

from .._parallel import Runner
from ._network import forward, shipped
from ._windows import Line, ink_of, shrink, windows

# The network's scores: ten digits, a point and a dash, whether a digit is near, and how the
# line would have to change to fit it: its middle, log height, log width and slant.
NEAR, CHANGE = 12, slice(13, 17)
# The heights at which the search starts, as shares of the picture's, and the lines at each.
# A window can tell of digits that are 0.6 heights off, and 1.6 times as large or as small.
_STARTS = ((0.7, 1), (0.38, 3), (0.2, 5))
_OFF_CENTRE = 0.3  # of the picture's height: the deviation of a field's own line from the middle
_LINES, _RIVAL = 2, 0.25  # lines kept at most, and the least share of the best one's votes
_TASK = 64  # fields


@dataclass(frozen=True)
class Field:
    """A picture of one number, ready to be read."""

    picture: np.ndarray
    ink: np.ndarray
    lines: list[Line]
    votes: np.ndarray
    """Each line's share of them."""


def prepare(images: Sequence[np.ndarray], runner: Runner) -> list[Field]:
    """Find the lines of many fields. Files are read here, since a worker may not see them."""
    pictures = (shrink(image) for image in images)
    tasks = ((list(islice(pictures, _TASK)),) for _ in range(0, len(images), _TASK))
    return list(chain(*runner.map("Lines", _prepare, tasks, -(-len(images) // _TASK))))


def _prepare(pictures: list[np.ndarray]) -> list[Field]:
    return list(map(find_lines, pictures))


def find_lines(picture: np.ndarray) -> Field:
    """Return a field with the lines that may be its own. Other rows of a table may show too."""
    if not picture.size:
        return Field(picture, picture, [], np.empty(0))
    ink, rows = ink_of(picture), len(picture)
    starts = [
        Line(rows * (place + 1) / (count + 1), rows * height, rows * height)
        for height, count in _STARTS
        for place in range(count)
    ]
    weight, votes = map(
        np.concatenate, zip(*(_votes(ink, line, 3) for line in starts), strict=True)
    )
    strongest = np.argsort(-weight)[:200]
    weight, votes = weight[strongest], votes[strongest]
    weight *= np.exp(-0.5 * ((votes[:, 1] / rows - 0.5) / _OFF_CENTRE) ** 2)
    _, y, height, *_ = votes.T
    apart = (y - y[:, None]) / np.exp(height[:, None]) / 0.25, (height - height[:, None]) / 0.3
    alike = np.exp(-0.5 * np.square(apart).sum(axis=0))
    lines = []
    support: list[float] = []
    for _ in range(_LINES):
        best = (alike @ weight).argmax()
        if support and alike[best] @ weight <= _RIVAL * support[0]:
            break
        support.append(alike[best] @ weight)
        line = _fit(ink, alike[best] * weight, votes)
        lines.append(_fit(ink, *_votes(ink, line, 1)))  # votes are better from nearby
        weight = weight * (alike[best] < 0.1)
    return Field(picture, ink, lines, np.divide(support, sum(support)))


def _votes(ink: np.ndarray, line: Line, every: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each window's weight, and its x, y, log height, log width and slant."""
    scores = forward(shipped("lines"), windows(ink, line)[::every])[-1].astype(float)
    (x, y), (down, taller, wider, slant) = line.points(ink), scores[:, CHANGE].T
    votes = (
        x[::every],
        y[::every] + down * line.height,
        np.log(line.height) + taller,
        np.log(line.width) + wider,
        line.slant + slant * line.width / line.height,
    )
    return expit(scores[:, NEAR]) ** 2 + 1e-9, np.transpose(votes)


def _fit(ink: np.ndarray, weight: np.ndarray, votes: np.ndarray) -> Line:
    x, y, height, width, slant = mean = np.average(votes, axis=0, weights=weight)
    spread = np.cov((votes - mean)[:, :2].T, aweights=weight, ddof=0)
    height, width = np.exp([height, width]).clip(len(ink) / 10, 2 * len(ink))
    slope = spread[0, 1] / (spread[0, 0] + height**2)  # a short number is taken to be level
    return Line(y + slope * (ink.shape[1] / 2 - x), height, width, slant, slope)
