"""The pages of a PDF as pictures. A scanned page comes out at the resolution of its scan."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from ._files import MOST_PIXELS, need

_DRAWN = 300 / 72  # pixels to a point, for a page that is no scan: an office scanner's 300 dpi
_SCANNED = 0.5  # of a page: pictures that cover less are logos or figures
_MINOR = 0.1  # of the largest picture's area: a stamp or a logo has no say in the resolution
_SLACK = 0.25  # pixels by which the rounded lengths in a file may be out
_one_at_a_time = threading.Lock()  # PDFium is not safe in threads


class LockedError(Exception):
    """A PDF that does not open without a password."""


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
        pdfium, page = need("pypdfium2", "pdf"), document[number]
        pictures = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        width, height = page.get_size()
        scale = _resolution(pictures, width * height)
        sizes = [width * height * scale**2, *(math.prod(one.get_px_size()) for one in pictures)]
        if max(sizes) > MOST_PIXELS:
            raise Image.DecompressionBombError
        # PDFium rounds the page and each picture outwards, and a pixel too many blurs a scan.
        for picture in pictures:
            x, y = (_SLACK / max(side, 1) for side in picture.get_px_size())
            inset = pdfium.PdfMatrix(1 - 2 * x, 0, 0, 1 - 2 * y, x, y)
            picture.set_matrix(inset.multiply(picture.get_matrix()))
        bitmap = page.render(scale - _SLACK / max(width, height), grayscale=True)
        image = bitmap.to_pil().copy()
        if image.getextrema() == (255, 255):  # a damaged scan is left out without a word
            for picture in pictures:
                picture.get_bitmap().close()
        bitmap.close()
        return image


def _resolution(pictures: list[Any], page_area: float) -> float:
    """Return the pixels to a point of the finest scan on a page, which may be in strips."""
    placed = []
    for picture in pictures:
        matrix, form = picture.get_matrix(), picture.container
        while form is not None:
            matrix, form = matrix.multiply(form.get_matrix()), form.container
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if across * down:
            columns, rows = picture.get_px_size()
            placed.append((across * down, max(columns / across, rows / down)))
    if sum(area for area, _ in placed) < _SCANNED * page_area:
        return _DRAWN
    return max(scale for area, scale in placed if area >= _MINOR * max(placed)[0])


@contextmanager
def _document(path: str) -> Iterator[Any]:
    pdfium = need("pypdfium2", "pdf")
    with _one_at_a_time, Path(path).open("rb") as file:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise LockedError from None
            raise
        try:
            yield document
        finally:
            document.close()
