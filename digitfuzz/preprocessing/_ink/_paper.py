"""Take the paper out of a picture: its shadows, its grain and its polarity."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

BLUR = 0.7  # pixels: quiets the grain, and spares a stroke one pixel wide
_BOLDEST = 1 / 6  # of the picture: the widest stroke that is not taken for a shadow
_LEAST_WINDOW = 9  # pixels
_MARKER = 0.2  # of the range of tones: a wide mark so strong is a marker pen's
_DEEPEST_SHADE = 0.3  # of the brightest paper; dividing by less would only raise the noise
_MOST_LIFT = 3  # times the usual: any more is ink, rather than grain
_NOISE_QUANTILE = 0.12  # of the contrast, which ink cannot reach: about one standard deviation
_USUAL_NOISE = 0.015
_DARK_IS_LIKELIER = 3  # in a photo; and the edge of a hard shadow can pass for a light stroke
_STANDS_OUT, _SHOWS = 6, 3.5  # times the noise
_LEAST_NOISE, _NOISE_OF_INK = 0.002, 1 / 200  # for clean pictures: rounding, and JPEG's ripples


class Contrast(NamedTuple):
    """How far each pixel departs from its paper, towards the ink, on a scale of about 0 to 1."""

    values: np.ndarray
    noise: float
    is_light: bool
    removed: tuple[str, ...] = ()
    """The kinds of marks that have been taken out."""
    clutter: float = 0.0
    """The contrast of the marks that were dropped along the sides, weighed by `centrality`."""

    @property
    def stands_out(self) -> float:
        """The least value at which a stroke may start."""
        return _STANDS_OUT * self.noise

    @property
    def shows(self) -> float:
        """The least value at which it may go on."""
        return _SHOWS * self.noise

    def less(self, values: np.ndarray, *removed: str) -> "Contrast":
        """Return the contrast with new values, from which some kinds of marks are gone."""
        return self._replace(values=values, removed=tuple(dict.fromkeys(self.removed + removed)))


def contrast_of(grey: np.ndarray) -> Contrast:
    """Compare a float32 picture with an estimate of its bare paper."""
    smooth = ndimage.gaussian_filter(grey, BLUR)
    is_light = _strokes_are_light(smooth)
    if is_light:
        values = (smooth + _bare_paper(-smooth, _span(smooth))) / _span(smooth)
    else:
        # Light multiplies, so ink keeps its ratio to the paper in a shadow.
        paper, black = _bare_paper(smooth, _span(smooth)), min(smooth.min(), 0)
        values = (paper - smooth) / np.maximum(paper - black, _DEEPEST_SHADE * _span(smooth))
    # A closing rides on the peaks of the grain, which lifts the contrast of bare paper.
    lift = _local_median(values, 11)
    values -= np.minimum(lift, _MOST_LIFT * np.median(lift[::4, ::4]))
    noise = -np.quantile(values[::2, ::2], _NOISE_QUANTILE)
    if noise > _USUAL_NOISE:  # grain, or a blurred digit so bold that it lifted the median
        noise = min(noise, max(_USUAL_NOISE, np.median(abs(values[3:] - values[:-3]))))
    return Contrast(values, float(max(noise, _LEAST_NOISE, values.max() * _NOISE_OF_INK)), is_light)


def centrality(shape: tuple[int, ...]) -> np.ndarray:
    """Return 1 in the middle of a picture, falling to a tenth at each edge."""
    y, x = (0.1 + 0.9 * np.sin(np.pi * (np.arange(n, dtype=np.float32) + 0.5) / n) for n in shape)
    return np.outer(y, x)


def boldest_stroke(grey: np.ndarray) -> int:
    """Return the width of the boldest stroke that taking out the paper leaves whole."""
    return max(_LEAST_WINDOW, int(max(grey.shape) * _BOLDEST)) | 1


def _span(grey: np.ndarray) -> float:
    return float(grey.max() - min(grey.min(), 0))


def _strokes_are_light(grey: np.ndarray) -> bool:
    """Ink is what is thin, and departs furthest from the local median, near the middle."""
    window, departure = boldest_stroke(grey), grey - _local_median(grey, 9)
    darker = np.minimum(-departure, _closed(grey, window) - grey).clip(0)
    lighter = np.minimum(departure, grey + _closed(-grey, window)).clip(0)
    evidence = lighter**2 - _DARK_IS_LIKELIER * darker**2
    return bool((centrality(grey.shape) ** 2 * evidence).sum() > 0)


def _bare_paper(grey: np.ndarray, span: float) -> np.ndarray:
    """Return a picture with its dark strokes wiped off."""
    window = boldest_stroke(grey)
    wide, narrow = _closed(grey, window), _closed(grey, max(_LEAST_WINDOW, window // 2) | 1)
    # The wide window also takes the heart of a soft shadow for ink. Only a marker pen needs it.
    return wide if (wide - narrow).max() > _MARKER * span else narrow


def _closed(grey: np.ndarray, window: int) -> np.ndarray:
    """Return the grey closing, as if whatever lies on the border went on beyond it."""
    values = np.pad(grey, window - 1, "edge")
    for extreme in (np.maximum, np.minimum):
        for _ in range(2):
            # Doubling the reach takes a few passes, and is much quicker than scipy's filter.
            reach = 1
            while reach < window:
                step = min(reach, window - reach)
                values, reach = extreme(values[:-step], values[step:]), reach + step
            values = values.T
    return values


def _local_median(values: np.ndarray, points: int) -> np.ndarray:
    """Return a median over somewhat more than the boldest stroke, from a grid of points."""
    step = max(1, boldest_stroke(values) // 7)
    grid = np.pad(values[::step, ::step], points // 2, "symmetric")
    windows = sliding_window_view(grid, (points, points))
    median = np.sort(windows.reshape(*windows.shape[:2], -1))[..., points**2 // 2]
    return median.repeat(step, 0).repeat(step, 1)[: values.shape[0], : values.shape[1]]
