"""Picture files to hand on: any program reads them, and they tell nothing but their pixels."""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile

from ._pictures import is_plain

# The suffixes that torchvision's ImageFolder reads.
_COMMON = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm")
# How the segments of a JPEG begin that say how to show it. The others say who, where and when.
_NEEDED = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")


def portable_copy(path: str) -> tuple[bytes, str] | None:
    """Return a file without its metadata, and its suffix; None if others would misread it."""
    file = Path(path)
    if file.suffix.lower() not in _COMMON or not file.is_file():
        return None
    with Image.open(io.BytesIO(data := file.read_bytes())) as image:
        has_comment = image.format == "PPM" and b"#" in data[: image.tile[0][2]]
        if not is_plain(image):
            return None
        if image.format in ("JPEG", "MPO"):
            return _bare_jpeg(data), file.suffix
        if not (has_comment or _has_metadata(image)):
            return data, file.suffix
        bare = image.convert(image.mode if image.mode in ("1", "L") else "RGB")
        bare.info = {}
        return _encoded(bare), ".png"


def as_png(image: np.ndarray) -> tuple[bytes, bool]:
    """Return tones as an 8-bit PNG, and whether they are unchanged; others are stretched to fit."""
    tones = image.astype(float)
    scaled = tones * 255 if tones.max() <= 1 else tones
    # Bytes that were divided by 255 in single precision come back this near to whole numbers.
    if tones.min() < 0 or tones.max() > 255 or abs(scaled - np.rint(scaled)).max() > 1e-4:
        scaled = (tones - tones.min()) * (255 / np.ptp(tones)) if np.ptp(tones) else scaled
    stored = np.rint(scaled).clip(0, 255).astype(np.uint8)
    return _encoded(Image.fromarray(stored)), np.array_equal(stored, image)


def _bare_jpeg(data: bytes) -> bytes:
    """Cut the metadata out, since saving a JPEG again would change its pixels."""
    image = JpegImageFile(stream := io.BytesIO(data))  # it reads no further than the header
    header, body = data[: stream.tell()], data[stream.tell() :]
    for name, content in image.applist:
        if not content.startswith(_NEEDED):
            marker = 0xFE if name == "COM" else 0xE0 + int(name.removeprefix("APP"))
            header = header.replace(
                bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content, b""
            )
    # After the picture's end, phones put further pictures and films with metadata of their own.
    scans, end, _ = body.partition(b"\xff\xd9")
    return header + scans + end


def _has_metadata(image: Image.Image) -> bool:
    tags = image.getexif()
    info = (v for k, v in image.info.items() if k not in ("icc_profile", "compression"))
    has_text = any(isinstance(value, str | bytes) for value in (*info, *tags.values()))
    has_more = ExifTags.IFD.GPSInfo in tags or ExifTags.IFD.Exif in tags
    return has_text or has_more or bool(getattr(image, "private_chunks", None))


def _encoded(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
