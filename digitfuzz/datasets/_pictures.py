"""Picture files, however they were saved, as grey arrays."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ._files import MOST_PIXELS

# HEIC is listed although Pillow cannot read it, so that such a photo is reported, not skipped.
_SUFFIXES = (
    ".png .jpg .jpeg .jfif .mpo .tif .tiff .bmp .gif .webp .avif .pbm .pgm .ppm .pnm .heic .heif"
)
_KEPT_PIXELS = 128 * 128  # larger pictures stay on disk
_JPEG_SIDE = 2000  # a JPEG is decoded at the smallest scale that keeps this many pixels
EMPTY = np.zeros((0, 0), np.uint8)


def is_picture(name: str) -> bool:
    """Whether a file's name is that of a picture."""
    return name.lower().endswith(tuple(_SUFFIXES.split()))


@dataclass(frozen=True)
class OnDisk:
    """A page of a picture file that is known to be readable."""

    path: Path
    page: int
    transposed: bool = False

    def read(self) -> np.ndarray:
        """Decode it again."""
        with _opened(self.path) as image:
            image.seek(self.page)
            grey = _decode(image, _JPEG_SIDE)
        return grey.T if self.transposed else grey


class Pictures(Sequence):
    """Pictures of different sizes, some of them left on disk. It is indexed like an array."""

    def __init__(self, items: Iterable[np.ndarray | OnDisk]) -> None:
        self._items = list(items)

    @classmethod
    def join(cls, parts: Iterable[Any]) -> "Pictures":
        """Chain collections without reading what is on disk."""
        return cls(
            item for part in parts for item in (part._items if isinstance(part, cls) else part)
        )

    def transposed(self) -> "Pictures":
        """Return the pictures with rows and columns swapped."""
        return Pictures(
            replace(item, transposed=not item.transposed) if isinstance(item, OnDisk) else item.T
            for item in self._items
        )

    @property
    def shape(self) -> tuple[int]:
        """Makes scikit-learn take a fold by indexing, rather than by reading all its pictures."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            item = self._items[key]
            return item.read() if isinstance(item, OnDisk) else item
        return Pictures(self._items[i] for i in np.arange(len(self))[key])


def read_pages(path: Path) -> list[np.ndarray | OnDisk | str]:
    """Return each page of a picture file, or in its place the reason that it cannot be read."""
    pages: list[np.ndarray | OnDisk | str] = []
    try:
        with _opened(path) as image:
            # The further frames of an MPO, a GIF or a PNG are not further digits.
            for page in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
                try:
                    image.seek(page)
                    large = image.width * image.height > _KEPT_PIXELS
                    grey = _decode(image, 1 if large else _JPEG_SIDE)
                    pages.append(OnDisk(path.absolute(), page) if large else grey)
                except Exception as error:  # damaged files raise all sorts in Pillow's decoders
                    pages.append(_reason(error, path))
    except Exception as error:
        pages.append(_reason(error, path))
    return pages


def to_grey(image: Image.Image) -> np.ndarray:
    """Return a picture's tones, keeping 16 bits and ink that is only in the alpha channel."""
    if image.mode.startswith(("I", "F")):  # convert("L") would clip these
        grey = np.asarray(image)
        if not np.isfinite(grey).all():
            raise ValueError("it contains NaN or infinity")
        return grey.astype(grey.dtype.newbyteorder("="))
    if not image.has_transparency_data:
        return np.asarray(image.getchannel("L") if image.mode == "LAB" else image.convert("L"))
    grey, alpha = map(np.asarray, image.convert("RGBA").convert("LA").split())
    if alpha.min() == alpha.max():
        return grey
    solid = alpha > (int(alpha.min()) + int(alpha.max())) / 2
    short, long = sorted((solid.any(axis=0).sum(), solid.any(axis=1).sum()))
    paper = np.median(grey[solid]).astype(np.uint8)
    # A sheet that was cut out fills its box. So does an upright 1, but that is narrow and dark.
    broad = short > 0.4 * long or (short >= 16 and paper > 160)
    if broad and solid.sum() > 0.7 * short * long and np.ptp(grey[solid]) > 24:
        return np.where(solid, grey, paper)
    # If one tone was declared transparent, that is the paper, and the others shade the stroke.
    keyed = len(np.unique(alpha)) == 2 and not np.ptp(grey[~solid])
    if keyed and np.ptp(grey[solid]) > 128 and grey[~solid][0] not in grey[solid]:
        return grey
    return 255 - alpha


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with path.open("rb") as file, Image.open(file) as image:
        yield image


def _decode(image: Image.Image, side: int) -> np.ndarray:
    if image.width * image.height > MOST_PIXELS:
        raise Image.DecompressionBombError
    shrink = max(1, max(image.size) // side)
    image.draft("L", (max(1, image.width // shrink), max(1, image.height // shrink)))
    image.load()  # this already turns a TIFF upright
    return to_grey(ImageOps.exif_transpose(image))


def _reason(error: Exception, path: Path) -> str:
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"too large: the limit is {MOST_PIXELS:,} pixels"
    if isinstance(error, UnidentifiedImageError):
        heic = path.suffix.lower() in (".heic", ".heif")
        return "HEIC is not supported: export it as JPEG" if heic else "not a picture, or damaged"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"damaged: {error}"
