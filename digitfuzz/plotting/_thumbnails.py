"""Many small pictures as one artist, which draws far faster than an image for each."""

from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from PIL import Image

_BLOCKY_ZOOM = 3  # beyond it, pixels are shown as squares; this is matplotlib's rule too


class Thumbnail(NamedTuple):
    """A picture of bytes, and the square that it is fitted into, from its top left corner."""

    picture: np.ndarray
    x: float
    y: float
    side: float


class Thumbnails(Artist):
    """Grey pictures, each resampled for the resolution at which the figure is saved."""

    zorder = 6  # above inset axes

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Thumbnail] = []

    def draw(self, renderer: RendererBase) -> None:
        """Draw each picture in the middle of its square."""
        context, magnified = renderer.new_gc(), renderer.get_image_magnification()
        for picture, x, y, side in self.shown:
            if picture.size:
                low, high = self.get_transform().transform([(x, y + side), (x + side, y)])
                pixels = _resampled(picture, (high - low).min() * magnified)
                left, bottom = (low + high - np.array(pixels.shape[1::-1]) / magnified) / 2
                renderer.draw_image(context, round(left), round(bottom), pixels)
        context.restore()


def _resampled(picture: np.ndarray, side: float) -> np.ndarray:
    """Return it as renderers take it: RGBA, with the bottom row first."""
    zoom = side / max(picture.shape)
    height, width = (max(round(zoom * length), 1) for length in picture.shape)
    method = Image.Resampling.NEAREST if zoom > _BLOCKY_ZOOM else Image.Resampling.HAMMING
    return np.array(Image.fromarray(picture[::-1]).resize((width, height), method).convert("RGBA"))
