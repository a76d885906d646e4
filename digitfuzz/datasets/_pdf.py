"""The pages of a PDF as pictures. A scanned page comes out at the resolution of its scan."""

import io
import math
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._checks import InputError
from ._files import MOST_PIXELS, need

_DRAWN = (
    300 / 72
)  # pixels to a point, for a page that is no plain scan: an office scanner's 300 dpi
_LONGEST = 4961  # pixels of A3 at that; a larger page is a photo that was given no true size
# The share of a page that a plain scan covers. Less is a logo or a figure, and more is layers.
_SCANNED = (0.5, 1.05)
_MINOR = 0.1  # of the largest picture's area: a stamp or a logo has no say in the resolution
_SLACK = 0.25  # pixels by which the rounded lengths in a file may be out
_one_at_a_time = threading.Lock()  # PDFium is not safe in threads


def is_pdf(name: str) -> bool:
    """Whether a file's name says that it is a PDF."""
    return name.lower().endswith(".pdf")


def count_pages(path: str) -> int:
    """Return how many pages a PDF has."""
    with _document(path) as document:
        return len(document)


def render_page(path: str, number: int) -> Image.Image:
    """Return a page, counted from 0, in grey and turned as a viewer shows it."""
    with _document(path) as document:
        document.init_forms()  # or else what was filled in is not drawn
        pdfium, page = need("pypdfium2", "pdf"), document[number]
        pictures = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        width, height = page.get_size()
        if any(math.prod(one.get_px_size()) > MOST_PIXELS for one in pictures):
            raise Image.DecompressionBombError
        for picture in pictures:
            _check_decodes(picture)
        kinds = [one.type for one in page.get_objects()]  # from the bottom up
        above = kinds[kinds.index(pdfium.raw.FPDF_PAGEOBJ_IMAGE) :] if pictures else []
        has_ink = pdfium.raw.FPDF_PAGEOBJ_PATH in above or pdfium.raw.FPDFPage_GetAnnotCount(page)
        whole = [picture for picture in pictures if not _is_masked(picture)]
        scale = _resolution(pictures, width, height, has_ink or len(whole) < len(pictures))
        if width * height * scale**2 > MOST_PIXELS:
            raise Image.DecompressionBombError
        # PDFium rounds the page and each picture outwards, and a pixel too many blurs a scan.
        for picture in whole:
            x, y = (_SLACK / max(side, 1) for side in picture.get_px_size())
            inset = pdfium.PdfMatrix(1 - 2 * x, 0, 0, 1 - 2 * y, x, y)
            picture.set_matrix(inset.multiply(picture.get_matrix()))
        bitmap = page.render(scale - _SLACK / max(width, height), grayscale=True)
        image = bitmap.to_pil().copy()
        bitmap.close()
        return image


def _check_decodes(picture: Any) -> None:
    """PDFium leaves out a damaged picture, or the rest of one, without a word."""
    filters = picture.get_filters()
    try:
        picture.get_bitmap()
        if filters[-1:] == ["DCTDecode"]:
            with Image.open(io.BytesIO(picture.get_data(decode_simple=True))) as image:
                image.draft("L", (1, 1))
                image.load()
        elif filters[:1] == ["FlateDecode"]:
            stream, rest = zlib.decompressobj(), bytes(picture.get_data())
            while rest:  # a piece at a time, since it may unpack to far more than its picture
                stream.decompress(rest, 2**24)
                rest = stream.unconsumed_tail
            stream.flush()
            if not stream.eof:
                raise zlib.error
    except (RuntimeError, OSError, zlib.error):
        raise InputError("damaged: a picture on the page cannot be decoded") from None


def _resolution(pictures: list[Any], width: float, height: float, has_more: bool) -> float:
    """Return the pixels to a point: a plain scan's own, and else enough for ink and masks."""
    placed = []
    for picture in pictures:
        matrix, form = picture.get_matrix(), picture.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if across * down:
            columns, rows = picture.get_px_size()
            placed.append((across * down, max(columns / across, rows / down)))
    drawn = min(_DRAWN, _LONGEST / max(width, height))
    cover = sum(area for area, _ in placed) / (width * height)
    if cover < _SCANNED[0]:
        return drawn
    finest = max(scale for area, scale in placed if area >= _MINOR * max(placed)[0])
    is_plain = cover < _SCANNED[1] and not has_more
    return finest if is_plain else max(finest, drawn)


def _is_masked(picture: Any) -> bool:
    """Whether it shows through a mask, which holds the writing and whose size PDFium hides."""
    if picture.get_metadata().bits_per_pixel == 1:  # it is a mask itself
        return False
    shown = picture.get_bitmap(render=True, scale_to_original=False).to_pil().convert("RGBA")
    return bool((np.asarray(shown)[1:-1, 1:-1, 3] < 128).any())


@contextmanager
def _document(path: str) -> Iterator[Any]:
    pdfium = need("pypdfium2", "pdf")
    with _one_at_a_time, Path(path).open("rb") as file:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError("encrypted: save a copy that needs no password") from None
            raise
        try:
            yield document
        finally:
            document.close()
