"""A small, evenly lit copy of a page to search in. Digits are cut from the original."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image
from scipy import ndimage, special

from ..preprocessing import shrunk

_SIDE = 2000  # pixels at most; forty rows of digits still have twenty pixels each
_WIDEST_STROKE = 1 / 40  # of the page's longer side; anything broader is shadow
_NARROWEST_WINDOW = 25  # pixels; on a small page, strokes are broad in proportion
_VEIL = 0.05  # of the lightest tone: added to all, so that noise in black places is not ink
_FAINTEST_INK = 0.07  # darkness; stains and writing that shows through stay below it
_FAINT_STROKE = 0.2  # of the darkness of a firm stroke
_NOISE_WIDTHS = 5  # standard deviations, which noise passes in one pixel of millions


@dataclass(frozen=True)
class SearchImage:
    """Dark writing on light paper, at a reduced size."""

    tones: np.ndarray
    paper: np.ndarray  # the tone that each place would have without writing
    scale: int  # pixels of the original to one of these

    @classmethod
    def of(cls, grey: np.ndarray) -> "SearchImage":
        """Prepare a picture of any size, range and polarity."""
        scale = math.ceil(max(grey.shape) / _SIDE)
        tones = shrunk(grey, scale)
        tones -= min(tones.min(), 0)
        tones /= tones.max() or 1
        window = _window(tones.shape)
        if _ink_is_light(tones[::2, ::2], window // 2 | 1):
            tones = 1 - tones
        tones += _VEIL
        return cls(tones, ndimage.grey_closing(ndimage.uniform_filter(tones, 3), window), scale)

    @cached_property
    def darkness(self) -> np.ndarray:
        """The share of the paper's light that is missing at each place."""
        return 1 - self.tones / self.paper

    @cached_property
    def transposed(self) -> "SearchImage":
        """The page with rows and columns swapped."""
        return SearchImage(self.tones.T, self.paper.T, self.scale)

    @cached_property
    def noise(self) -> np.ndarray:
        """The darkness that bare paper stays below. It is more in shadow, and on a grainy desk."""
        return _local_ceiling(self.darkness)

    @cached_property
    def ink(self) -> np.ndarray:
        """Where there is writing or print."""
        darkness = self.darkness
        marked = darkness > self.noise.clip(_FAINTEST_INK)
        firm = np.quantile(darkness[marked], 0.9) if marked.any() else 0
        return marked & (darkness > _FAINT_STROKE * firm)


def noise_ceiling(values: np.ndarray, axis: tuple[int, int] | None = None) -> np.ndarray:
    """Return a level that bare paper stays below. Writing spoils only the upper quantiles."""
    low, high = np.quantile(values, special.ndtr([-1.25, -0.5]), axis)
    return high + (0.5 + _NOISE_WIDTHS) * (high - low) / 0.75


def _local_ceiling(darkness: np.ndarray) -> np.ndarray:
    sample = darkness[::2, ::2]
    side = min(*sample.shape, _window(darkness.shape))
    blocks = np.lib.stride_tricks.sliding_window_view(sample, (side, side))
    ceilings = noise_ceiling(blocks[:: side // 2 + 1, :: side // 2 + 1], axis=(2, 3))
    # A block that a bold digit fills is outvoted by its neighbours.
    ceilings = ndimage.median_filter(ceilings.astype(np.float32), 3, mode="mirror")
    size = darkness.shape[::-1]
    return np.asarray(Image.fromarray(ceilings).resize(size, Image.Resampling.BILINEAR))


def _window(shape: tuple[int, ...]) -> int:
    return max(_NARROWEST_WINDOW, round(_WIDEST_STROKE * max(shape))) | 1


def _ink_is_light(tones: np.ndarray, window: int) -> bool:
    """Around writing, most pixels are paper. Edges and shadows are not thin, and have no say."""
    upper, lower = ndimage.maximum_filter(tones, window), ndimage.minimum_filter(tones, window)
    thin = ndimage.minimum_filter(upper, window) - ndimage.maximum_filter(lower, window)
    say = ndimage.maximum_filter(thin, window) ** 2
    return bool((say * (upper + lower - 2 * tones)).sum() > 0)
