"""Picture files as grey arrays, which remember their files and may be left there."""

import io
import math
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from .._checks import InputError
from ._files import MOST_PIXELS, FileError, need, printable
from ._pdf import count_pages, is_pdf, render_page

_KINDS = "png jpg jpeg jfif mpo tif tiff bmp gif webp avif pbm pgm ppm pnm heic heif"
_SUFFIXES = tuple(f".{kind}" for kind in _KINDS.split())
_JPEG_SIDE = 2000  # a JPEG is decoded at the smallest scale that keeps this many pixels
# How much taller than wide, or wider than tall, pixels may be said to be. Less is the rounding of
# a resolution, and more is junk; a fax has 2.08, or 1.04 when fine.
_ASPECT = (1.02, 4.5)
_FAX_LINES = (1728, 2048, 2432)  # pixels in a line of a fax, by ITU-T T.4
_KEPT = 128 * 128  # pixels; larger pictures stay on disk
EMPTY = np.zeros((0, 0), np.uint8)
_FILES_A_PROCESS = 10_000  # take a few times as long to read as a process takes to start
_MOST_PROCESSES = 4  # more would only wait for this one to take in their results
_BATCH = 1000  # files
_THUMBNAIL = 128  # enough to judge a digit by eye, and small enough to keep for every digit


def is_picture(name: str) -> bool:
    """Whether a file's name is that of a picture."""
    return name.lower().endswith(_SUFFIXES)


def is_readable(name: str) -> bool:
    """Whether it is that of a picture or a PDF."""
    return is_picture(name) or is_pdf(name)


def decode(image: Image.Image, side: int = _JPEG_SIDE, square: bool = True) -> np.ndarray:
    """Return the tones of a newly opened picture; of a JPEG, at least `side` pixels a side."""
    if image.width * image.height > MOST_PIXELS:
        raise Image.DecompressionBombError
    shrink = max(1, max(image.size) // side)
    image.draft("L", (max(1, image.width // shrink), max(1, image.height // shrink)))
    return tones(image, square)


def tones(image: Image.Image, square: bool = True) -> np.ndarray:
    """Return a picture upright and grey, and with `square` pixels where its file's are not."""
    aspect = _pixel_aspect(image) if square else 1.0
    grey = to_grey(_upright(image))
    if aspect == 1:
        return grey
    if aspect > 1 and grey.shape[0] in _FAX_LINES and grey.shape[1] not in _FAX_LINES:
        aspect = 1 / aspect  # a program has turned the pixels, and not their resolution
    size = round(grey.shape[1] / min(aspect, 1)), round(grey.shape[0] * max(aspect, 1))
    if math.prod(size) > MOST_PIXELS:
        raise Image.DecompressionBombError
    return np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.BILINEAR))


def is_plain(image: Image.Image) -> bool:
    """Whether a program that only converts a picture to RGB sees what we see."""
    is_turned = _upright(image) is not image
    is_deep = image.mode.startswith(("I", "F", "LAB"))
    has_alpha = image.has_transparency_data and np.ptp(np.asarray(image.convert("RGBA"))[..., 3])
    return not (is_turned or is_deep or has_alpha or _pixel_aspect(image) != 1)


def _pixel_aspect(image: Image.Image) -> float:
    """Return the height of a pixel over its width, once the picture is upright."""
    # A picture that a program has since resized has no format, but still has its old resolution.
    with suppress(Exception):  # the metadata may be missing or junk
        across, down = map(float, image.info.get("dpi") or image.info["resolution"])
        if image.format and _ASPECT[0] < max(across / down, down / across) < _ASPECT[1]:
            on_its_side = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            # Pillow turns a TIFF as it loads it, and then keeps only the width that it had.
            on_its_side |= getattr(image, "tag_v2", {}).get(256, image.width) != image.width
            return down / across if on_its_side else across / down
    return 1.0


def _upright(image: Image.Image) -> Image.Image:
    """Turn a picture as its EXIF says."""
    image.load()  # this already turns a TIFF
    with suppress(Exception):  # junk there raises all sorts, and the pixels are none the worse
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return ImageOps.exif_transpose(image)
    return image


def to_grey(image: Image.Image) -> np.ndarray:
    """Return a picture's tones, keeping 16 bits and ink that is only in the alpha channel."""
    if image.mode.startswith(("I", "F")):  # convert("L") would clip these
        grey = np.asarray(image)
        if not np.isfinite(grey).all():
            raise InputError("it contains NaN or infinity")
        return grey.astype(grey.dtype.newbyteorder("="))
    if not image.has_transparency_data:
        if image.mode == "L":
            return np.asarray(image)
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


def reason(error: Exception) -> str:
    """Say why a picture cannot be read. A lack of memory is no fault of its own, and is raised."""
    if isinstance(error, MemoryError) or str(error).startswith("out of memory"):
        raise MemoryError from error
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"too large: the limit is {MOST_PIXELS:,} pixels"
    if isinstance(error, UnidentifiedImageError):
        return "not a picture, or damaged"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"damaged: {error}"


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """A picture from a file."""

    path: str
    pixels: np.ndarray | None = None
    """None if it is large, and so is decoded when asked for."""
    start: int | None = None
    """Its number in a PDF, or its offset in a TIFF of several digits."""
    problem: str = ""
    transposed: bool = False

    def read(self, square: bool = True) -> np.ndarray:
        """Return its tones; unless `square`, with the pixels that the file has."""
        if (grey := self.pixels) is None or not square:
            page = self.decoded(square=square)
            if (grey := page.pixels) is None or page.problem:
                cause = f"it can no longer be read ({page.problem})"
                raise FileError(printable(f"{self.path}: {cause}"))
        return grey.T if self.transposed else grey

    def read_whole(self) -> np.ndarray:
        """Return all of its pixels; `read` takes a large JPEG of one digit at a smaller scale."""
        page = self if self.problem else self.decoded(MOST_PIXELS)
        if page.pixels is None or page.problem:
            raise InputError(page.problem)
        return page.pixels

    def checked(self) -> "Page":
        """Decode a large picture as cheaply as can be, to learn whether it is damaged."""
        return page if (page := self.decoded(1)).problem else self

    def decoded(self, side: int = _JPEG_SIDE, square: bool = True) -> "Page":
        """Return it with its pixels as the file now has them, or with its problem."""
        try:
            with _opened(self.path, self.start) as image:
                return replace(self, pixels=decode(image, side, square))
        except Exception as error:  # damaged files raise all sorts in Pillow's decoders
            return replace(self, pixels=EMPTY, problem=reason(error))


class Images(Sequence):
    """Pictures of different sizes, some of them left on disk. It is indexed like an array."""

    def __init__(self, items: Iterable[np.ndarray | Page]) -> None:
        self._items = list(items)

    @classmethod
    def join(cls, parts: Iterable[Any]) -> "Images":
        """Chain collections without reading what is on disk."""
        return cls(
            item for part in parts for item in (part._items if isinstance(part, cls) else part)
        )

    def transposed(self) -> "Images":
        """Return the pictures with rows and columns swapped."""
        return Images(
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
        return Images(self._items[i] for i in np.arange(len(self))[key])


def read_pages(path: str) -> list[Page]:
    """Return the digits of a picture file. Large ones are yet to be `checked`."""
    pages: list[Page] = []
    try:
        if is_pdf(path):
            return [Page(path, start=number) for number in range(count_pages(path))]
        with _opened(path) as image:
            # The further frames of an MPO, a GIF or a PNG are not further digits.
            if image.format != "TIFF" or not getattr(image, "is_animated", False):
                return [Page(path, _if_small(image))]
            for frame in ImageSequence.Iterator(image):
                # TIFF 6.0 marks thumbnails and masks in NewSubfileType, or the older SubfileType.
                tags = frame.tag_v2  # type: ignore[attr-defined]
                if not tags.get(254, 0) & 0b101 and tags.get(255) != 2:
                    pages.append(Page(path, start=tags.offset))
                    with suppress(Exception):  # `checked` will say why
                        pages[-1] = Page(path, _if_small(frame), tags.offset)
    except Exception as error:
        pages.append(Page(path, EMPTY, 0 if pages else None, reason(error)))
    return pages or [Page(path)]


def _if_small(image: Image.Image) -> np.ndarray | None:
    return decode(image) if image.width * image.height <= _KEPT else None


@contextmanager
def _opened(path: str, start: int | None = None) -> Iterator[Image.Image]:
    if is_pdf(path):
        yield render_page(path, start or 0)
        return
    if path.lower().endswith((".heic", ".heif")):
        need("pillow_heif", "heic").register_heif_opener()
    # Given a path, Pillow maps some files into memory, and garbles those that lie on their side.
    raw = _TiffFrom(path, start) if start else io.FileIO(path)
    with io.BufferedReader(raw) as file, Image.open(file) as image:
        yield image


class _TiffFrom(io.FileIO):
    """A TIFF whose header points at a later page. To seek one, Pillow reads all before it."""

    def __init__(self, path: str, offset: int) -> None:
        super().__init__(path)
        self._offset = offset

    def readinto(self, buffer: Any) -> int:
        at_start, size = self.tell() == 0, super().readinto(buffer) or 0
        if at_start and size >= 16:
            width = 8 if 43 in buffer[2:4] else 4  # 43 marks BigTIFF
            pointer = self._offset.to_bytes(width, "little" if buffer[:2] == b"II" else "big")
            buffer[width : 2 * width] = pointer
        return size


def read_files(paths: list[str]) -> list[list[Page]]:
    """Return the pages of each file, all checked.

    Pillow holds the interpreter for most of a small file's time, so very many go to processes.
    Threads serve for the large ones.
    """
    files: Iterable[list[Page]] = map(read_pages, paths)
    if (processes := min(len(paths) // _FILES_A_PROCESS, _MOST_PROCESSES)) > 1:
        from joblib import Parallel, cpu_count, delayed  # slow to import

        # The backend is named, since a Dask cluster's workers may not see these files.
        parallel = Parallel(min(processes, cpu_count()), backend="loky", batch_size=_BATCH)
        files = parallel(map(delayed(read_pages), paths))
        # What failed is tried here too: this process may have been given further Pillow plugins.
        files = (read_pages(pages[0].path) if pages[0].problem else pages for pages in files)
    files = list(files)
    large = [page for pages in files for page in pages if page.pixels is None]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES)) as pool:
        found = dict(zip(large, pool.map(Page.checked, large), strict=True))
    return [[found.get(page, page) for page in pages] for pages in files]


def thumbnail(image: np.ndarray) -> np.ndarray:
    """Return a picture as bytes, at no more than 128 pixels a side."""
    if not image.size or (image.dtype == np.uint8 and max(image.shape) <= _THUMBNAIL):
        return image.astype(np.uint8, copy=False)
    factor = -(-max(image.shape) // _THUMBNAIL)
    picture = Image.fromarray(image if image.dtype == np.uint8 else image.astype(np.float32))
    small = np.asarray(picture.reduce(factor), float)
    return np.rint((small - small.min()) * (255 / (np.ptp(small) or 1))).astype(np.uint8)


def check_code(image: np.ndarray) -> str:
    """Return a short code that is the same for a picture and for its thumbnail.

    It starts with a letter, so that no spreadsheet takes it for a number.
    """
    small = thumbnail(image)
    shape = "x".join(map(str, small.shape)).encode()
    return f"p{zlib.crc32(shape + small.tobytes()):08x}"
