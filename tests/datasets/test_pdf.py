"""PDFs are written by hand here, so that each holds exactly what a test needs."""

import io
import sys
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

from digitfuzz import cut, load
from digitfuzz.datasets import _pdf

SCAN = np.random.default_rng(0).integers(256, size=(331, 203), dtype=np.uint8)
LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/ID[(a)(a)]" % (b"o" * 32, b"u" * 32)


def stream(entries, data):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries.encode(), len(data), data)


def jpeg(scan):
    Image.fromarray(scan).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def pdf(
    path,
    *scans,
    dpi=(200, 200),
    page="",
    content=None,
    trailer=b"",
    coding="FlateDecode",
    data=None,
    root="",
    more=(),
):
    """Write a page for each scan. `content` may draw the scan /S, or /F, which holds it halved.

    `more` are further objects, numbered from 7 if there is one page.
    """
    kids = " ".join(f"{3 + 4 * k} 0 R" for k in range(len(scans)))
    parts = [f"<</Type/Catalog/Pages 2 0 R{root}>>".encode()]
    parts.append(f"<</Type/Pages/Kids[{kids}]/Count {len(scans)}>>".encode())
    for scan in scans:
        at, (rows, columns) = len(parts) + 1, scan.shape
        w, h = round(72 * columns / dpi[0], 2), round(72 * rows / dpi[1], 2)
        uses = f"/Resources<</XObject<</S {at + 2} 0 R/F {at + 3} 0 R>>>>"
        size = page if "MediaBox" in page else f"{page}/MediaBox[0 0 {w} {h}]"
        parts += [
            f"<</Type/Page/Parent 2 0 R{size}/Contents {at + 1} 0 R{uses}>>".encode(),
            stream("", (content or f"{w} 0 0 {h} 0 0 cm /S Do").encode()),
            stream(
                f"/Subtype/Image/Width {columns}/Height {rows}/ColorSpace/DeviceGray"
                f"/BitsPerComponent 8/Filter/{coding}",
                data or zlib.compress(scan.tobytes()),
            ),
            stream(
                f"/Subtype/Form/BBox[0 0 {w} {h}]{uses}",
                f"{w / 2} 0 0 {h / 2} 0 0 cm /S Do".encode(),
            ),
        ]
    parts += more
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(parts) + 1)
    for number, part in enumerate(parts, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, part)
    end = b"trailer<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n" % (number + 1, trailer, len(data))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data + table + end + b"%%EOF\n")
    return path


@pytest.mark.parametrize(("dpi", "turns"), [(72, 0), (150, 1), (200, 2), (600, 3)])
def test_a_scan_keeps_its_pixels_and_is_turned_with_its_page(tmp_path, dpi, turns):
    path = pdf(tmp_path / "a.PDF", SCAN, SCAN.T, dpi=(dpi, dpi), page=f"/Rotate {90 * turns}")
    digits = load(path)
    assert digits.ids.tolist() == ["a.PDF#1", "a.PDF#2"]
    assert_array_equal(digits.images[0], np.rot90(SCAN, -turns))
    assert_array_equal(digits.images[1], np.rot90(SCAN.T, -turns))


def test_a_scan_that_another_program_has_wrapped_and_scaled_keeps_its_pixels(tmp_path):
    path = pdf(tmp_path / "a.pdf", SCAN, content="2 0 0 2 0 0 cm /F Do")
    assert_array_equal(load(path).images[0], SCAN)


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"dpi": (200, 100)}, (662, 203)),
        ({"page": "/MediaBox[0 0 72 144]", "content": "9 0 0 9 0 0 cm /S Do"}, (600, 300)),
    ],
    ids=["a fax gets square pixels", "a logo sets no resolution"],
)
def test_other_pages(tmp_path, options, shape):
    assert load(pdf(tmp_path / "a.pdf", SCAN, **options)).images[0].shape == shape


PAPER = np.full((50, 50), 255, np.uint8)
INCH = {"dpi": (50, 50)}
STRIPES = np.tile(np.uint8([0, 0, 255, 255]), (300, 75))  # which fewer than 150 dpi would blur


def test_a_scan_through_a_finer_mask_is_as_sharp_as_the_mask(tmp_path):
    entries = "/Subtype/Image/Width 300/Height 300/ColorSpace/DeviceGray/BitsPerComponent 8"
    mask = stream(entries, STRIPES.tobytes())
    path = pdf(tmp_path / "a.pdf", 0 * PAPER, coding="FlateDecode/SMask 7 0 R", more=[mask], **INCH)
    assert abs(load(path).images[0] / 255 - (STRIPES == 0)).mean() < 0.15


@pytest.mark.parametrize(
    "options",
    [
        {"content": "q 72 0 0 72 0 0 cm /S Do Q 0.96 w 36 0 m 36 72 l S"},
        {
            "page": "/Annots[<</Subtype/Ink/Rect[0 0 72 72]/InkList[[36 0 36 72]]/C[0 0 0]"
            "/Border[0 0 0.96]>>]"
        },
    ],
    ids=["in the page", "as an annotation"],
)
def test_a_tablets_ink_over_a_coarse_background_stays_sharp(tmp_path, options):
    image = load(pdf(tmp_path / "a.pdf", PAPER, **INCH, **options)).images[0]
    assert image.shape == (300, 300) and np.count_nonzero(image[150] < 64) in (3, 4)


def test_a_filled_form_field_is_drawn(tmp_path):
    field = b"<</Subtype/Widget/FT/Tx/T(n)/V(385)/Rect[5 20 67 50]/F 4/DA(/Helv 24 Tf 0 g)>>"
    font = "/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    root = f"/AcroForm<</Fields[7 0 R]/NeedAppearances true{font}>>"
    path = pdf(tmp_path / "a.pdf", PAPER, page="/Annots[7 0 R]", root=root, more=[field], **INCH)
    image = load(path).images[0]
    assert ndimage.label(image < 128)[1] == 3 and np.median(image[100:200, 30:270]) == 255


def test_a_page_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_pdf, "MOST_PIXELS", 100_000)
    path = pdf(tmp_path / "a.pdf", SCAN, dpi=(200, 100))
    assert load(path).unreadable["a.pdf"].startswith("too large")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"trailer": LOCK}, "encrypted: save a copy"),
        ({"coding": "DCTDecode"}, "damaged"),
        ({"coding": "JBIG2Decode", "content": "70 0 0 99 0 0 cm /S Do 0 0 .1 .1 re f"}, "damaged"),
        ({"coding": "DCTDecode", "data": jpeg(SCAN)[:9000]}, "damaged"),
        ({"data": zlib.compress(SCAN.tobytes())[:9000]}, "damaged"),
        ({"data": b"junk" * 99}, "damaged"),
    ],
)
def test_a_page_that_cannot_be_read_is_named_with_the_cause(tmp_path, options, cause):
    with pytest.raises(ValueError, match=rf"a\.pdf: {cause}"):
        cut(pdf(tmp_path / "a.pdf", SCAN, **options))


def test_half_a_file_and_a_missing_extra_are_named(tmp_path, monkeypatch):
    path = pdf(tmp_path / "a.pdf", SCAN)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(ValueError, match=r"a\.pdf: damaged"):
        cut(path)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ValueError, match=r"digitfuzz\[pdf\]"):
        cut(path)


def test_each_page_is_a_sheet(tmp_path):
    tiles = np.zeros((2, 2, 3, 28, 28), np.uint8)
    tiles[..., 6:22, 10:18] = 128 + SCAN[:192, :8].reshape(2, 2, 3, 16, 8) // 2
    pdf(tmp_path / "a.pdf", *tiles.swapaxes(2, 3).reshape(2, 56, 84))
    digits = cut(tmp_path)
    assert digits.writers.tolist() == ["a-p01"] * 6 + ["a-p02"] * 6
    assert_array_equal(list(digits.images), tiles.reshape(12, 28, 28))


def test_pdfs_in_class_folders_are_digits_and_a_paper_beside_them_is_not(tmp_path):
    (folder := tmp_path / "in").mkdir()
    pdf(folder / "2/a.pdf", SCAN, SCAN)
    pdf(folder / "7/a.pdf", SCAN)
    assert load(folder).labels.tolist() == [2, 2, 7]
    (listed := tmp_path / "list.csv").write_text("path,label\nin/7/a.pdf,1\nin/2/a.pdf,4")
    assert load(listed).labels.tolist() == [1, 4, 4]
    for label in "27":
        Image.fromarray(SCAN).save(folder / label / "b.png")
    pdf(folder / "docs/paper.pdf", SCAN)
    digits = load(folder)
    assert digits.labels.tolist() == [2, 2, 2, 7, 7]
    assert digits.skipped[0].startswith("docs/paper.pdf: a PDF")
