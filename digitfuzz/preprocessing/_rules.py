"""Remove the lines of ruled and squared paper from a map of contrast.

Lines are found as near-straight paths that cross most of the picture. Each one's own
cross-section is then subtracted, rather than its pixels cleared, so a stroke that crosses it
or runs along it survives.
"""

import numpy as np
from scipy import ndimage

from .._compile import compiled

_BAND = 9  # pixels searched on each side of a straight line, for a bowed page
_SECTIONS = 10


def remove_rules(contrast: np.ndarray, faint: float) -> np.ndarray:
    """Return the contrast without its lines. `faint` is the least that stands out from noise."""
    result = contrast.copy()
    families = [_find_lines(np.ascontiguousarray(side > faint)) for side in (contrast, contrast.T)]
    shares = np.array([share for lines in families for _, _, share in lines])
    # In a close crop the digit's own strokes cross most of the picture, but few of them do.
    is_ruled = np.sum(shares > 0.75) >= 5 or np.sum(shares > 0.92) >= 3
    for lines, source, target in zip(
        families, (contrast, contrast.T), (result, result.T), strict=True
    ):
        for start, slope, share in lines:
            ends = np.array([start, start + slope * len(source)]) / source.shape[1]
            if (is_ruled and (len(lines) >= 3 or share > 0.85)) or (
                share > 0.97 and abs(slope) < 0.2 and abs(ends - 0.5).max() < 0.42
            ):
                _subtract(source, target, start, slope)
    # A lone stroke from edge to edge, with nothing else in the picture, is a 1.
    return contrast if not is_ruled and result.max() < contrast.max() / 4 else result


def _find_lines(marks: np.ndarray) -> list[tuple[float, float, float]]:
    """Return (x at the top, slope, share covered) of the lines within 45° of upright."""
    height, width = marks.shape
    # Only thin marks vote: a stroke that runs across the line has no edge beside it.
    step = max(1, height // 160)
    rows = marks[::step]
    thin = rows & ~ndimage.minimum_filter1d(rows, 9, axis=1)
    votes = ndimage.maximum_filter1d(thin, 5, axis=1).view(np.uint8)
    slopes = np.linspace(-1, 1, 2 * (height // 3) + 1)
    share = _coverage(votes, slopes * step, height, min(len(rows), width // step) // 2)
    lines: list[tuple[float, float, float]] = []
    which, start = np.nonzero(share > max(0.6, 0.35 + votes.mean()))
    found = share[which, start]
    tops, leans = start - float(height), slopes[which]
    while len(found):
        best = found.argmax()
        lines.append((tops[best], leans[best], found[best]))
        # Rules do not cross or touch each other, which also rules out the grid's diagonals.
        above = tops - tops[best]
        below = above + (leans - leans[best]) * height
        apart = (above * below > 0) & (np.minimum(abs(above), abs(below)) > 5)
        tops, leans, found = tops[apart], leans[apart], found[apart]
    return [line for line in lines if abs(line[1] - np.median([other[1] for other in lines])) < 0.2]


@compiled
def _coverage(votes: np.ndarray, slopes: np.ndarray, margin: int, shortest: int) -> np.ndarray:
    """The share of set pixels along each line, by slope and by `margin` + x at the top."""
    height, width = votes.shape
    share = np.zeros((len(slopes), width + 2 * margin), np.float32)
    hits, entering = np.empty(share.shape[1], np.int16), np.empty(share.shape[1] + 1, np.int16)
    for s, slope in enumerate(slopes):
        hits[:] = 0
        entering[:] = 0
        for y in range(height):
            first = margin - int(np.floor(slope * y + 0.5))
            part, row = hits[first : first + width], votes[y]
            for x in range(width):
                part[x] += row[x]
            entering[first] += 1
            entering[first + width] -= 1
        length = 0
        for x in range(len(hits)):
            length += entering[x]
            share[s, x] = hits[x] / max(length, shortest, 1)
    return share


def _subtract(source: np.ndarray, target: np.ndarray, start: float, slope: float) -> None:
    """Follow one line's bow, and take its typical cross-section off `target`."""
    height, width = source.shape
    y = np.arange(height)
    y = y[(start + slope * y >= 0) & (start + slope * y < width)]
    if len(y) < 2 * _SECTIONS:
        return
    across = np.arange(-_BAND, _BAND + 1)

    def band(centre: np.ndarray) -> np.ndarray:
        return np.clip(np.rint(centre).astype(int)[:, None] + across, 0, width - 1)

    length = len(y) // _SECTIONS
    straight = source[y[:, None], band(start + slope * y)][: length * _SECTIONS]
    sections = np.median(straight.reshape(_SECTIONS, length, -1), axis=1)
    at, offsets = y[0] + (np.arange(_SECTIONS) + 0.5) * length, across[sections.argmax(axis=1)]
    strength = sections.max(axis=1)
    trusted = (strength > np.median(strength) / 3) & (strength < 2 * np.median(strength))
    bow = np.zeros(3)
    for _ in range(2):
        if trusted.sum() >= 4:
            bow = np.polyfit(at[trusted], offsets[trusted], 2)
            trusted &= abs(np.polyval(bow, at) - offsets) < 2
    columns = band(start + slope * y + np.clip(np.polyval(bow, y), -_BAND, _BAND))
    profile = np.quantile(source[y[::2, None], columns[::2]], 0.6, axis=0)
    profile = ndimage.maximum_filter1d(profile, 3)  # the line wanders by a pixel
    target[y[:, None], columns] -= 1.15 * (profile - profile.min())
