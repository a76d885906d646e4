"""Remove the lines of ruled and squared paper from a map of contrast.

Lines are found as near-straight paths that cross most of the picture. Each one's own
cross-section is then subtracted, rather than its pixels cleared, so a stroke that crosses it
or runs along it survives.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .._compile import compiled

_VOTING_ROWS = 160  # or up to twice as many, whatever the picture's size
_THICKEST, _WOBBLE = 9, 5  # pixels: a rule's width, and how far it strays from straight
_LEAST_SHARE, _ABOVE_CHANCE = 0.6, 0.35  # of a line that must be marked
PARALLEL = 0.2  # the most by which the slopes of one family differ
_BAND = 9  # pixels searched on each side of a straight line, for a bowed page
_SECTIONS = 10
_USUAL, _BARE = 0.6, 0.2  # quantiles along a line: its usual strength, and that with no ink on it
_MOST_UNEVEN = 1.6  # the first over the second; any more is a stem that lies on the line
_OVERDO = 1.15  # takes off a line's darker stretches too


class Rule(NamedTuple):
    """A line that runs down a picture."""

    start: float
    """Its x at the top."""
    slope: float
    share: float
    """How much of it is marked."""
    place: float
    """Where its middle lies, from 0 at the left to 1 at the right."""


def remove_rules(contrast: np.ndarray, down: list[Rule], across: list[Rule]) -> np.ndarray:
    """Return the contrast without the rules that run down it, and down its transpose."""
    result = contrast.copy()
    for line in down:
        _subtract(contrast, result, line)
    for line in across:
        _subtract(contrast.T, result.T, line)
    return result


def find_rules(marks: np.ndarray) -> list[Rule]:
    """Return the parallel lines among some marks, within 45° of upright."""
    height, width = marks.shape
    step = max(1, height // _VOTING_ROWS)
    rows = np.ascontiguousarray(marks[::step])
    # Only thin marks vote: a stroke that runs across the line has no edge beside it.
    thin = rows & ~ndimage.minimum_filter1d(rows, _THICKEST, axis=1)
    votes = ndimage.maximum_filter1d(thin, _WOBBLE, axis=1).view(np.uint8)
    slopes = np.linspace(-1, 1, 2 * (height // 3) + 1)
    shares = np.zeros((len(slopes), width + 2 * height), np.float32)
    room = np.empty((2, shares.shape[1] + 1), np.int16)
    _coverage(votes, slopes * step, min(len(rows), width // step) // 2, room, shares)

    which, start = np.nonzero(shares > max(_LEAST_SHARE, _ABOVE_CHANCE + votes.mean()))
    found, tops, leans = shares[which, start], start - float(height), slopes[which]
    lines = []
    while len(found):
        best = found.argmax()
        place = (tops[best] + leans[best] * height / 2) / width
        lines.append(Rule(tops[best], leans[best], found[best], place))
        # Rules do not cross or touch each other, which also rules out the grid's diagonals.
        above = tops - tops[best]
        below = above + (leans - leans[best]) * height
        apart = (above * below > 0) & (np.minimum(abs(above), abs(below)) > _WOBBLE)
        tops, leans, found = tops[apart], leans[apart], found[apart]
    usual = np.median([line.slope for line in lines] or [0])
    return [line for line in lines if abs(line.slope - usual) < PARALLEL]


@compiled
def _coverage(
    votes: np.ndarray, slopes: np.ndarray, shortest: int, room: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with the share of set pixels along each line, by slope and by x at the top."""
    height, width = votes.shape
    starts = out.shape[1]
    for s in range(len(slopes)):
        for x in range(starts + 1):
            room[0, x] = room[1, x] = 0  # hits, and changes in the length inside the picture
        for y in range(height):
            first = (starts - width) // 2 - int(np.floor(slopes[s] * y + 0.5))
            for x in range(width):
                room[0, np.uintp(first + x)] += votes[y, x]
            room[1, first] += 1
            room[1, first + width] -= 1
        length = 0
        for x in range(starts):
            length += room[1, x]
            out[s, x] = room[0, x] / (length if length > shortest else shortest)


def _subtract(source: np.ndarray, target: np.ndarray, line: Rule) -> None:
    """Follow one line's bow, and take its typical cross-section off `target`."""
    y = np.arange(len(source))
    x = line.start + line.slope * y
    inside = (x >= 0) & (x < source.shape[1])
    y, x = y[inside], x[inside]
    if len(y) < 2 * _SECTIONS:
        return

    def band(centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = np.rint(centre).astype(int)[:, None] + np.arange(-_BAND, _BAND + 1)
        return y[:, None], columns.clip(0, source.shape[1] - 1)

    along = band(x + _bow(source[band(x)]))
    bare, usual = np.quantile(source[along][::2], [_BARE, _USUAL], axis=0)
    profile = ndimage.maximum_filter1d(usual, 3) - usual.min()  # the line wanders by a pixel
    most = _MOST_UNEVEN * (bare.max() - bare.min())
    if profile.max() > 2 * most:
        profile = _MOST_UNEVEN * (ndimage.maximum_filter1d(bare, 3) - bare.min())
    target[along] -= _OVERDO * profile


def _bow(band: np.ndarray) -> np.ndarray:
    """Return, for each row of a band round a line, how far the line is from the middle."""
    length = len(band) // _SECTIONS
    sections = np.median(band[: length * _SECTIONS].reshape(_SECTIONS, length, -1), axis=1)
    at, offsets = (np.arange(_SECTIONS) + 0.5) * length, sections.argmax(axis=1) - _BAND
    strength = sections.max(axis=1)
    # A much fainter section has lost the line, and a much darker one has found a stroke.
    trusted = (strength > np.median(strength) / 3) & (strength < 2 * np.median(strength))
    parabola = np.zeros(3)
    for _ in range(2):
        if trusted.sum() > len(parabola):
            parabola = np.polyfit(at[trusted], offsets[trusted], 2)
            trusted &= abs(np.polyval(parabola, at) - offsets) < _WOBBLE // 2
    return np.polyval(parabola, np.arange(len(band))).clip(-_BAND, _BAND)
