"""From a field's picture to its ink, and to the features of windows that slide along a line."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from .._compile import compiled

_HEIGHT, _WIDTH = 96, 1536  # pixels that a picture keeps at most
_PALEST = 32  # grey levels; paler marks are not stretched to full black, since grain is as pale
# A line is redrawn upright, as a strip in which digits are DIGIT pixels high.
STRIP, DIGIT = 32, 20
STEP = 2  # pixels of the strip from one window to the next
# A window has 7 by 9 cells, 4 pixels apart, so it shows a digit and half of each neighbour.
_ROWS, _COLUMNS, _CELL = 7, 9, 4
_MARGIN = _CELL * (_COLUMNS // 2 + 1)
_POOL = np.exp(-0.5 * (np.arange(-_CELL, _CELL + 1) / 2) ** 2, dtype=np.float32)
_POOL_ROWS = np.exp(
    -0.5 * ((np.arange(STRIP) - np.linspace(3, STRIP - 4, _ROWS)[:, None]) / 2.2) ** 2,
    dtype=np.float32,
)
_FAINT = 40.0  # added to a window's contrast, so that bare paper is not blown up into strokes
_MEAN = np.float32(0.6)  # of a feature; a network learns faster from centred ones
_REACH, _FADE = 0.55, 4  # half the widest digit, in heights; pixels over which its edge fades
FEATURES = 8 * _ROWS * _COLUMNS


class Line(NamedTuple):
    """Where writing lies, in pixels of the picture."""

    middle: float
    """Its height at the picture's centre."""
    height: float
    width: float
    """What is redrawn as wide as a digit is high."""
    slant: float = 0.0
    slope: float = 0.0

    def points(self, ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the x and y of each window's centre."""
        step = STEP * (self.width / DIGIT)
        x = step * np.arange(int(ink.shape[1] / step + 1e-6) + 1)
        return x, self.middle + self.slope * (x - ink.shape[1] / 2)


def shrink(image: np.ndarray) -> np.ndarray:
    """Return a picture as bytes, dark on light, and no larger than reading needs."""
    grey = np.asarray(image, np.float32)
    if not grey.size:
        return grey.astype(np.uint8)
    if (factor := max(len(grey) / _HEIGHT, grey.shape[1] / _WIDTH)) > 1:
        size = max(round(grey.shape[1] / factor), 1), max(round(len(grey) / factor), 1)
        grey = np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.BOX))
    if image.dtype != np.uint8:
        grey = 255 * (grey - grey.min()) / (np.ptp(grey) or 1)
    # Light ink stands out above the local median, which is paper, and that paper is dark.
    coarse = grey[::2, ::2]
    relief = coarse - ndimage.median_filter(coarse, (1, max(len(coarse), 5)), mode="reflect")
    is_light = np.mean(relief**3) > 0 and 2 * np.median(grey) < grey.min() + grey.max()
    return np.round(255 - grey if is_light else grey).astype(np.uint8)


def ink_of(picture: np.ndarray) -> np.ndarray:
    """Return how much darker each pixel is than the paper around it, as bytes."""
    ink = ndimage.black_tophat(picture, max(len(picture) // 3, 5)).astype(np.float32)
    ink = np.maximum(ink - np.median(ink), 0)
    return (255 * ink / max(ink.max(), _PALEST)).astype(np.uint8)


def strip(ink: np.ndarray, line: Line) -> np.ndarray:
    """Redraw a line level and upright, with a margin for the first and last windows."""
    across, down = line.width / DIGIT, line.height / DIGIT
    steps = int(ink.shape[1] / (STEP * across) + 1e-6)
    drawn = np.zeros((STRIP, STEP * steps + 2 * _MARGIN + 1), np.float32)
    _draw(
        ink,
        float(line.middle),
        float(across),
        float(down),
        float(line.slant),
        float(line.slope),
        drawn,
    )
    return drawn


def windows(ink: np.ndarray, line: Line) -> np.ndarray:
    """Return a row of gradient-direction features for each of a line's `points`.

    They are those of the recipe "gradient", but pooled once for the strip, as windows overlap.
    """
    padded = np.zeros((STRIP + 2, (drawn := strip(ink, line)).shape[1] + 2), np.float32)
    padded[1:-1, 1:-1] = drawn
    planes = np.empty((STRIP, 8, drawn.shape[1]), np.float32)
    _directions(padded, planes)
    rows = (_POOL_ROWS @ planes.reshape(STRIP, -1)).reshape(8 * _ROWS, -1)
    X = np.empty(((drawn.shape[1] - 2 * _MARGIN) // STEP + 1, _COLUMNS, 8 * _ROWS), np.float32)
    _pool(rows.T.copy(), _POOL, X)
    return X.reshape(-1, FEATURES)


def cut_out(ink: np.ndarray, line: Line, at: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the pictures of the digits at some windows, and their boxes as shares of the field.

    A digit reaches half way to each neighbour. Digits overlap, so its edges fade.
    """
    drawn, half = strip(ink, line), np.diff(at, prepend=-np.inf, append=np.inf) * STEP / 2
    left, right = np.minimum([half[:-1], half[1:]], _REACH * DIGIT)
    across = np.arange(STRIP) - STRIP // 2
    pictures = []
    for centre, before, after in zip(_MARGIN + STEP * at, left, right, strict=True):
        fade = np.minimum(before + across, after - across) / _FADE + 0.75
        digit = drawn[:, centre + across] * fade.clip(0, 1)
        pictures.append(255 - (255 * digit / (digit.max() or 1)).astype(np.uint8))
    x, y = (axis[at] for axis in line.points(ink))
    scale, tall = line.width / DIGIT, line.height * STRIP / DIGIT / 2
    boxes = np.c_[x - left * scale, y - tall, x + right * scale, y + tall]
    return pictures, (boxes / np.tile(ink.shape[::-1], 2)).clip(0, 1)


@compiled
def _draw(
    ink: np.ndarray,
    middle: float,
    across: float,
    down: float,
    slant: float,
    slope: float,
    drawn: np.ndarray,
) -> None:
    """Average some interpolated samples for each pixel, or a reduction would miss thin strokes."""
    rows, columns = ink.shape
    wide, high = int(across + 0.8) or 1, int(down + 0.8) or 1
    step, weight = across / wide, 1 / (255 * wide * high)
    for sample in range(STRIP * high):
        below = down * ((sample + 0.5) / high - STRIP / 2)
        first = step / 2 - across * (_MARGIN + 0.5) - slant * below - 0.5
        level, out = middle + below - 0.5 - slope * columns / 2, drawn[sample // high]
        for pixel in range(len(out)):
            for k in range(pixel * wide, (pixel + 1) * wide):
                x = first + k * step
                y = level + slope * x
                if 0 <= x < columns - 1 and 0 <= y < rows - 1:
                    i, j = int(y), int(x)
                    upper = ink[i, j] * (j + 1 - x) + ink[i, j + 1] * (x - j)
                    lower = ink[i + 1, j] * (j + 1 - x) + ink[i + 1, j + 1] * (x - j)
                    out[pixel] += weight * (upper + (lower - upper) * (y - i))


@compiled
def _directions(padded: np.ndarray, planes: np.ndarray) -> None:
    """Split each pixel's gradient between the two nearest of eight directions."""
    zero, root = np.float32(0), np.float32(2**0.5)
    for y in range(STRIP):
        for sign in (1, -1):
            out = planes[y, 2 - 2 * sign :]
            for x in range(planes.shape[2]):
                gx = np.float32(sign) * (padded[y + 1, x + 2] - padded[y + 1, x])
                gy = np.float32(sign) * (padded[y + 2, x + 1] - padded[y, x + 1])
                out[0, x], out[1, x] = max(gx - abs(gy), zero), root * max(min(gx, gy), zero)
                out[2, x], out[3, x] = max(gy - abs(gx), zero), root * max(min(-gx, gy), zero)


@compiled
def _pool(columns: np.ndarray, weights: np.ndarray, X: np.ndarray) -> None:
    """Pool the strip's columns into cells, and fill each window with its cells' square roots."""
    apart, size = _CELL // STEP, columns.shape[1]
    cells = np.zeros((len(X) + apart * (_COLUMNS - 1), size), np.float32)
    sums = np.zeros(len(cells), np.float32)
    for cell in range(len(cells)):
        for k in range(len(weights)):
            for i in range(size):
                cells[cell, i] += weights[k] * columns[STEP * cell + k, i]
        for i in range(size):
            sums[cell] += cells[cell, i]
            cells[cell, i] = np.sqrt(cells[cell, i])
    for window in range(len(X)):
        contrast = _FAINT + sums[window : window + apart * _COLUMNS : apart].sum()
        scale = np.float32(np.sqrt(FEATURES / contrast))
        for k in range(_COLUMNS):
            for i in range(size):
                X[window, k, i] = scale * cells[window + apart * k, i] - _MEAN
