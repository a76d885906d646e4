"""The low spatial frequencies of pictures, as they are and as resizing would leave them."""

from functools import lru_cache

import numpy as np
from PIL import Image

UNREDUCED = 64  # pixels a side; no thumbnail of a larger picture is this small

# A thumbnail's size is rounded up, so the picture may end part of the way through its last pixel.
_OVERHANGS = (-0.75, -0.5, -0.25, 0.25, 0.5, 0.75)


def spectrum(pictures: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Return the lowest terms of each picture's cosine transform, less the mean."""
    _, height, width = pictures.shape
    terms = cosines(height, rows) @ _centred(pictures) @ cosines(width, columns).T
    terms[:, 0, 0] = 0
    return terms


def resized_spectrum(pictures: np.ndarray, shape: tuple[int, ...], goal: np.ndarray) -> np.ndarray:
    """Return each picture's spectrum once resized, in the way that comes closest to `goal`."""
    _, height, width = pictures.shape
    reduced = max(height, width, *shape) > UNREDUCED
    down = _resizers(height, shape[0], goal.shape[1], reduced)
    across = _resizers(width, shape[1], goal.shape[2], reduced).transpose(0, 2, 1)
    tones, each = _centred(pictures)[:, None], np.arange(len(pictures))
    narrowed = tones @ across
    tries = down @ narrowed
    if reduced:  # rows and columns overhang by different amounts, so each gets its own way
        for _ in range(2):
            way = _closest(down @ narrowed[each, _closest(tries, goal), None], goal)
            tries = down[way, None] @ narrowed
    else:  # Lanczos's filter overshoots sharp edges, and bytes clip that
        kind = Image.Resampling.LANCZOS
        sharp = _pillow(height, shape[0], kind) @ pictures @ _pillow(width, shape[1], kind).T
        clipped = spectrum(sharp.clip(0, 255), *goal.shape[1:])
        tries = np.concatenate([tries, clipped[:, None]], axis=1)
    return tries[each, _closest(tries, goal)]


@lru_cache(1024)
def cosines(length: int, count: int, overhang: float = 0) -> np.ndarray:
    """Return the matrix that takes a line of pixels to its first `count` terms."""
    frequency = np.arange(count)[:, None]
    places = (np.arange(length) + 0.5) / (length - overhang)
    waves = np.cos(np.pi * frequency * places) * (frequency < length)
    waves[0] /= np.sqrt(2)
    return (waves / length).astype(np.float32)


def _centred(pictures: np.ndarray) -> np.ndarray:
    return pictures - pictures.mean(axis=(1, 2), keepdims=True, dtype=np.float32)


def _closest(tries: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Clear each try's mean, and return which of each picture's is most like its goal."""
    tries[..., 0, 0] = 0
    energy = np.einsum("ntij,ntij->nt", tries, tries) + np.float32(1e-9)
    return (np.einsum("ntij,nij->nt", tries, goal) ** 2 / energy).argmax(axis=1)


@lru_cache(128)
def _resizers(old: int, new: int, count: int, reduced: bool) -> np.ndarray:
    """Return matrices that resize a line of pixels and take its terms."""
    matrices = [cosines(new, count) @ weights for weights in _usual_ways(old, new)]
    if reduced:
        matrices += [cosines(old, count, overhang) for overhang in _OVERHANGS]
        for full in (2 * new - 1, 2 * new):  # resized, then halved for its thumbnail
            into = np.arange(full) // 2
            halved = cosines(new, count)[:, into] / np.bincount(into)[into].astype(np.float32)
            matrices += [halved @ weights for weights in _usual_ways(old, full)]
    return np.array(matrices, np.float32)


def _usual_ways(old: int, new: int) -> list[np.ndarray]:
    """Return the weights of a smooth resizing, then of each that moves edges as well."""
    kinds = (Image.Resampling.BICUBIC, Image.Resampling.NEAREST, Image.Resampling.BOX)
    steps, corners = np.arange(new) * old / new, np.linspace(0, old - 1, new)
    places = np.array(
        [
            steps + (old / new - 1) / 2,  # OpenCV's and PyTorch's linear
            np.floor(steps),  # and their nearest
            corners,  # SciPy's linear
            np.floor(corners + 0.5),  # and its nearest
        ],
        np.float32,
    )
    distances = np.abs(places.clip(0, old - 1)[..., None] - np.arange(old, dtype=np.float32))
    return [*(_pillow(old, new, kind) for kind in kinds), *np.maximum(1 - distances, 0)]


def _pillow(old: int, new: int, kind: Image.Resampling) -> np.ndarray:
    """Return the weights with which one of Pillow's filters resizes a line of pixels."""
    return np.asarray(Image.fromarray(np.eye(old, dtype=np.float32)).resize((old, new), kind))
