"""What is found on a page, whatever its layout."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

# A cell whose sides lean less than this (2°) is cropped as it lies, and no pixel is resampled.
_UPRIGHT = 0.035
# Writing has two humps if it thins to this share of the lower one between them.
_DIP = 0.3


@dataclass(frozen=True)
class Cell:
    """A place for one digit."""

    corners: np.ndarray  # (x, y) on the page, clockwise from the top left
    empty: bool = False
    dot: bool = False  # far smaller than the rest of its row: a zero in some scripts, or a speck

    def crop(self, grey: np.ndarray) -> np.ndarray:
        """Return its pixels, turned upright if it leans."""
        top_left, top_right, bottom_right, bottom_left = self.corners
        across = (top_right - top_left + bottom_right - bottom_left) / 2
        down = (bottom_left - top_left + bottom_right - top_right) / 2
        if max(abs(across[1] / across[0]), abs(down[0] / down[1])) < _UPRIGHT:
            middle, size = self.corners.mean(axis=0), np.array([across[0], down[1]])
            return _window(grey, middle - size / 2, middle + size / 2).copy()
        origin = np.floor(self.corners.min(axis=0)).clip(0)
        around = _window(grey, origin, self.corners.max(axis=0) + 1).astype(np.float32)
        turned = Image.fromarray(around).transform(
            (round(np.hypot(*across)), round(np.hypot(*down))),
            Image.Transform.QUAD,
            (self.corners[[0, 3, 2, 1]] - origin).ravel().tolist(),
            Image.Resampling.BILINEAR,
            fillcolor=float(np.median(around)),
        )
        return np.asarray(turned).astype(grey.dtype)


@dataclass(frozen=True)
class Layout:
    """The cells of a page in reading order."""

    kind: str  # "grid", "rows" or "mosaic"
    rows: list[list[Cell]]


def box(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    """Return the corners of an upright cell."""
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def has_two_humps(ink: np.ndarray) -> bool:
    """Whether the ink across the average cell shows that each holds more than one digit."""
    beside = np.minimum(np.maximum.accumulate(ink), np.maximum.accumulate(ink[::-1])[::-1])
    return bool(((ink < _DIP * beside) & (beside > ink.max() / 2)).any())


def _window(grey: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    left, top = np.rint(start).clip(0, np.array(grey.shape[::-1]) - 1).astype(int)
    right, bottom = np.rint(stop).clip((left + 1, top + 1)).astype(int)
    return grey[top:bottom, left:right]
