"""Pictures of any sizes, which remember their files and may be left there."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from PIL import Image

from ._decode import decode, reason
from ._files import FileError
from ._ids import printable

_KEPT_PIXELS = 128 * 128  # larger pictures stay on disk
EMPTY = np.zeros((0, 0), np.uint8)


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """A picture from a file."""

    path: str
    pixels: np.ndarray | None = None
    """None if it is large, and so is decoded when asked for."""
    offset: int | None = None
    """Where it starts in a TIFF of several digits."""
    problem: str = ""
    transposed: bool = False

    def read(self) -> np.ndarray:
        """Return its tones."""
        if (grey := self.pixels) is None:
            try:
                with _opened(self.path, self.offset) as image:
                    grey = decode(image)
            except Exception as error:  # damaged files raise all sorts in Pillow's decoders
                cause = f"it can no longer be read ({reason(error, self.path)})"
                raise FileError(printable(f"{self.path}: {cause}")) from None
        return grey.T if self.transposed else grey

    def checked(self) -> "Page":
        """Decode a large picture as cheaply as can be, to learn whether it is damaged."""
        try:
            with _opened(self.path, self.offset) as image:
                decode(image, side=1)
        except Exception as error:
            return _failed(self.path, error, self.offset)
        return self


class Pictures(Sequence):
    """Pictures of different sizes, some of them left on disk. It is indexed like an array."""

    def __init__(self, items: Iterable[np.ndarray | Page]) -> None:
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
            replace(item, transposed=not item.transposed) if isinstance(item, Page) else item.T
            for item in self._items
        )

    def pages(self) -> list[Page | None]:
        """Return where each picture came from, if from a file."""
        return [item if isinstance(item, Page) else None for item in self._items]

    @property
    def shape(self) -> tuple[int]:
        """Makes scikit-learn take a fold by indexing, rather than by reading all its pictures."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            item = self._items[key]
            return item.read() if isinstance(item, Page) else item
        return Pictures(self._items[i] for i in np.arange(len(self))[key])


def read_pages(path: str) -> list[Page]:
    """Return the digits of a picture file. Large ones are yet to be `checked`."""
    pages: list[Page] = []
    try:
        with _opened(path) as image:
            # The further frames of an MPO, a GIF or a PNG are not further digits.
            if image.format != "TIFF" or not getattr(image, "is_animated", False):
                return [_page(path, image)]
            for offset in _tiff_pages(image):
                pages.append(_page(path, image, offset))
    except Exception as error:
        pages.append(_failed(path, error, 0 if pages else None))
    return pages or [Page(path)]


def _page(path: str, image: Image.Image, offset: int | None = None) -> Page:
    try:
        large = image.width * image.height > _KEPT_PIXELS
        return Page(path, None if large else decode(image), offset)
    except Exception as error:
        return _failed(path, error, offset)


def _failed(path: str, error: Exception, offset: int | None) -> Page:
    return Page(path, EMPTY, offset, reason(error, path))


def _tiff_pages(image: Any) -> Iterator[int]:
    """Go to each page that is neither a thumbnail nor a mask, and yield where it starts."""
    for page in count():
        try:
            image.seek(page)
        except EOFError:
            return
        # TIFF 6.0: bits 0 and 2 of NewSubfileType, and the value 2 of the older SubfileType.
        if not image.tag_v2.get(254, 0) & 0b101 and image.tag_v2.get(255) != 2:
            yield image.tag_v2.offset


@contextmanager
def _opened(path: str, offset: int | None = None) -> Iterator[Image.Image]:
    raw = io.FileIO(path) if offset is None else _TiffFrom(path, offset)
    with io.BufferedReader(raw) as file, Image.open(file) as image:
        yield image


class _TiffFrom(io.FileIO):
    """A TIFF whose header points at a later page, which saves following the chain to it."""

    def __init__(self, path: str, offset: int) -> None:
        super().__init__(path)
        self._offset = offset

    def readinto(self, buffer: Any) -> int:
        at_start = self.tell() == 0
        size = super().readinto(buffer) or 0
        if at_start and size >= 16:
            width = 8 if 43 in buffer[2:4] else 4  # 43 marks BigTIFF
            pointer = self._offset.to_bytes(width, "little" if buffer[:2] == b"II" else "big")
            buffer[width : 2 * width] = pointer
        return size
