"""The lines that run across a page, however it is tilted, foreshortened or curled.

A faint, broken line shows only when its whole length is added up. So the lines are not looked for
one by one. Instead every point gets a *level*, a coordinate that is constant along each line:

1. Parallel lines meet in a vanishing point, so their slope is linear in their height. In a Hough
   transform they lie on one straight line, and the best such line is searched for.
2. What is left is curl. It is followed outwards in narrow strips, each shifted to agree with the
   strips before it.

Lines that run down the page are those that run across its transpose. Once found, lines
are taken out of the ink, and the strokes that cross them are left.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..preprocessing import hough
from ._page import SearchImage, noise_ceiling

_THICKEST = 21  # pixels; a broader band is no line
_FAINTEST = 0.02  # darkness; five grey levels
_LEVEL = 0.5  # of its darkness is left when a line is blurred along the page; less of a slant
_STEEPEST = 0.4  # slope, about 22°
_CONVERGENCE = 0.45  # the greatest change of slope over the page's longer side
_VOTERS = 40_000  # points in the Hough transform; more only take longer
_BIN = 3  # pixels, in the Hough transform
_STRIP = 32  # pixels; a curled line is straight over this length
_STEPS = np.arange(-3, 3.5, 0.5)  # pixels that curl may add from one strip to the next
_STIFFNESS = 0.04  # the share of its agreement that a step of one pixel forfeits
_MOMENTUM = 0.7  # of its last steps that a line is expected to take again
_TOGETHER = 1.5  # strips; lines this close to each other bend together

CLOSEST = 7  # pixels between two lines
STEP = 2  # pixels along a line that count as one, so that foreshortening leaves no holes
FLANK = 5  # pixels to either side of a line; in a texture, there are others there

_WANDER = 2.5  # pixels by which the middle of a line may miss its level
_DARKER = 1.6  # times a line's darkness: a stroke that lies along the line
_THICKER = 1.3  # times its thickness, and two pixels more for blur


@dataclass(frozen=True)
class Runs:
    """Unbroken runs of pixels down the columns of a mask."""

    x: np.ndarray
    top: np.ndarray
    length: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> "Runs":
        """List them, column by column."""
        edges = np.flatnonzero(np.diff(mask.T, axis=1, prepend=False, append=False))
        x, top = np.divmod(edges[::2], len(mask) + 1)
        return cls(x, top, edges[1::2] - edges[::2])

    @property
    def y(self) -> np.ndarray:
        """Their middles."""
        return self.top + (self.length - 1) / 2


@dataclass(frozen=True)
class Ruling:
    """Points that may belong to lines, and the levels that make those lines straight."""

    points: Runs
    shape: tuple[int, ...]
    slope: float  # at the middle of the page
    convergence: float  # the change of slope for each pixel down
    curl: np.ndarray  # pixels to take off the level, by strip and by level in strips

    @classmethod
    def of(cls, page: SearchImage) -> "Ruling":
        """Fit the lines of a page, if it has any."""
        points = _ridges(page)
        shape = page.tones.shape
        ruling = cls(points, shape, *_vanishing(points, shape), np.zeros((1, 1)))
        for _ in range(2):  # the second time, there are sharp lines to agree with
            ruling = replace(ruling, curl=_follow_curl(ruling))
        return ruling

    @property
    def levels(self) -> int:
        """How many levels there are. A tilted page needs more than its height."""
        return _levels(self.shape)

    @cached_property
    def point_levels(self) -> np.ndarray:
        """The level of each of its points."""
        return self.level(self.points.x, self.points.y)

    def level(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the level of points."""
        straight = self.straight_level(x, y)
        place = np.array([x, straight]) / _STRIP - 0.5
        curl = ndimage.map_coordinates(self.curl, place, order=1, mode="nearest")
        return straight - curl

    def straight_level(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the level that points would have on a flat page."""
        x, y = x - self.shape[1] / 2, y - self.shape[0] / 2
        return (y - self.slope * x) / (1 + self.convergence * x) + self.levels / 2

    def index(self, level: np.ndarray) -> np.ndarray:
        """Round levels to indices."""
        return np.rint(level).astype(int).clip(0, self.levels - 1)


def _sharpened(profile: np.ndarray, width: int) -> np.ndarray:
    """Keep the narrow peaks that lines make, without the broad humps of rows of digits."""
    return (profile - ndimage.uniform_filter1d(profile, width)).clip(0)


def _levels(shape: tuple[int, ...]) -> int:
    return round(1.2 * shape[0] + _STEEPEST * shape[1]) + 2 * _STRIP


def _ridges(page: SearchImage) -> Runs:
    """Find what is darker than the paper above and below it, be it ever so slightly."""
    smooth = ndimage.uniform_filter1d(page.tones, 5, axis=1)
    depth = 1 - smooth / ndimage.grey_closing(smooth, (_THICKEST, 1))
    # Cutting at half the depth nearby keeps the blur of a dark digit off a faint line.
    crest = depth > ndimage.maximum_filter1d(depth, 3, axis=0) / 2
    level = depth > _LEVEL * page.darkness
    return Runs.of(crest & level & (depth > max(_FAINTEST, noise_ceiling(depth[::3, ::3]))))


def _vanishing(points: Runs, shape: tuple[int, ...]) -> tuple[float, float]:
    """Return the slope and convergence at which the most points line up."""
    voters = points.x % (len(points.x) // _VOTERS + 1) == 0
    x, y = points.x[voters] - shape[1] / 2, points.y[voters] - shape[0] / 2
    bins, step = _levels(shape) // _BIN, 1.5 * _BIN / shape[1]
    slopes = step * np.arange(-(_STEEPEST // step), _STEEPEST // step + 1)
    votes = hough(x / _BIN, y / _BIN + bins / 2, slopes, bins)
    votes = _sharpened(ndimage.uniform_filter1d(votes.astype(np.float32), 2), 7) ** 2
    heights = (np.arange(bins) - bins / 2) * _BIN
    limit = _CONVERGENCE / max(shape)
    convergences = np.linspace(-limit, limit, 2 * round(limit * shape[0] / step / 2) + 3)
    padded = np.pad(votes, ((len(slopes), len(slopes)), (0, 0))).T
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(slopes), axis=1)
    starts = len(slopes) + np.rint(np.outer(convergences, heights) / step).astype(int)
    starts = starts.clip(0, 2 * len(slopes))  # there, a window holds only the padding
    scores = np.array([windows[np.arange(bins), start].sum(axis=0) for start in starts])
    scores *= 1 - 0.1 * abs(convergences[:, None]) / limit  # one line alone fits any convergence
    best, at = np.unravel_index(scores.argmax(), scores.shape)
    return float(slopes[at]), float(convergences[best])


def _follow_curl(ruling: Ruling) -> np.ndarray:
    x, y = ruling.points.x, ruling.points.y
    straight, so_far = ruling.straight_level(x, y), ruling.index(ruling.point_levels)
    strips = x // _STRIP
    curl = np.zeros((ruling.shape[1] // _STRIP + 1, ruling.levels // _STRIP + 1))
    knots = (np.arange(curl.shape[1]) + 0.5) * _STRIP
    profile = np.bincount(so_far, minlength=ruling.levels) / len(curl)
    first = int(np.bincount(strips, _template(profile)[so_far], len(curl)).argmax())
    for strip in sorted(range(len(curl)), key=lambda strip: abs(strip - first)):
        own = straight[slice(*np.searchsorted(strips, [strip, strip + 1]))]
        away = np.sign(strip - first)
        before = curl[strip - away]
        if abs(strip - first) > 2:
            before = before + _MOMENTUM * (before - curl[strip - 3 * away]) / 2
        levels = own - np.interp(own, knots, before)
        at = (own // _STRIP).astype(int).clip(0, len(knots) - 1)
        curl[strip] = before + _step(levels, at, len(knots), _template(profile))
        settled = ruling.index(own - np.interp(own, knots, curl[strip]))
        profile += np.bincount(settled, minlength=ruling.levels) / 2
    return curl


def _template(profile: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter1d(_sharpened(profile, 15) ** 2, 1.2)


def _step(levels: np.ndarray, at: np.ndarray, knots: int, template: np.ndarray) -> np.ndarray:
    """Return, for each knot, the shift that best lays the points near it on the template."""
    halves = np.interp(np.arange(0, len(template), 0.5), np.arange(len(template)), template)
    met = halves.take(np.rint(2 * (levels - _STEPS[:, None])).astype(int), mode="clip")
    agreement = np.array([np.bincount(at, weights, knots) for weights in met], float)
    agreement = ndimage.gaussian_filter1d(agreement, _TOGETHER)
    agreement /= 1 + _STIFFNESS * _STEPS[:, None] ** 2
    weight = agreement.max(axis=0) ** 2
    moved, total = ndimage.gaussian_filter1d(
        [weight * _STEPS[agreement.argmax(axis=0)], weight], _TOGETHER
    )
    # Where no line passes, there is no reason to move.
    return moved / (total + 1e-4 * (_STRIP * template.max()) ** 2 + 1e-12)


def line_map(ruling: Ruling, along: np.ndarray, length: int) -> np.ndarray:
    """Map, by level and step along, where a line is seen: 1 for a lone one, 0 amid texture."""
    seen = np.zeros((ruling.levels, length // STEP + 1), np.int8)
    steps = (along / STEP).astype(int).clip(0, seen.shape[1] - 1)
    seen[ruling.index(ruling.point_levels), steps] = 1
    seen |= np.roll(seen, 1, axis=0) | np.roll(seen, -1, axis=0)
    return seen - np.minimum(np.roll(seen, FLANK, axis=0), np.roll(seen, -FLANK, axis=0))


def cover_of(seen: np.ndarray) -> np.ndarray:
    """Return the share of each level that has a line, beyond what the levels around it have."""
    cover = seen.mean(axis=1)
    return cover - ndimage.median_filter(cover, 3 * CLOSEST)


def peaks(cover: np.ndarray, least: float) -> np.ndarray:
    """Return the levels at which the cover peaks."""
    smooth = ndimage.gaussian_filter1d(cover, 1)
    highest = smooth == ndimage.maximum_filter1d(smooth, 2 * CLOSEST - 1)
    found = np.flatnonzero(highest & (cover >= least))
    return found[np.diff(found, prepend=-CLOSEST) >= CLOSEST]


@dataclass(frozen=True)
class Lines:
    """Some of the lines across a page."""

    ruling: Ruling
    levels: np.ndarray  # in order
    thickness: np.ndarray  # in pixels; 0 for a line that is not really there
    darkness: np.ndarray

    @classmethod
    def measure(cls, page: SearchImage, ruling: Ruling, levels: np.ndarray) -> "Lines":
        """Measure the lines at some levels."""
        points, sizes = ruling.points, np.zeros((len(levels), 2))
        tones = _darkness(page, points)
        for line, level in enumerate(levels):
            own = np.flatnonzero(abs(ruling.point_levels - level) <= _WANDER)
            if len(own):
                sizes[line] = np.median(points.length[own]), np.median(tones[own])
        return cls(ruling, levels, *sizes.T)

    def erase(self, ink: np.ndarray, page: SearchImage) -> np.ndarray:
        """Remove the runs of ink that lie on a line, and are no thicker or darker than it."""
        if not len(self.levels):
            return ink
        runs = Runs.of(ink)
        level = self.ruling.level(runs.x, runs.y)
        line = np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, level)
        erased = (
            (abs(level - self.levels[line]) <= _WANDER + runs.length / 4)
            & (runs.length <= _THICKER * self.thickness[line] + 2)
            & (_darkness(page, runs) <= _DARKER * self.darkness[line])
        )
        lengths = runs.length[erased]
        within = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        kept = ink.copy()
        kept[runs.top[erased].repeat(lengths) + within, runs.x[erased].repeat(lengths)] = False
        return kept


def writing(page: SearchImage, across: Lines, down: Lines) -> np.ndarray:
    """Return the page's ink without its lines."""
    return down.erase(across.erase(page.ink, page).T, page.transposed).T


def _darkness(page: SearchImage, runs: Runs) -> np.ndarray:
    upper, lower = runs.top + (runs.length - 1) // 2, runs.top + runs.length // 2
    return np.maximum(page.darkness[upper, runs.x], page.darkness[lower, runs.x])
