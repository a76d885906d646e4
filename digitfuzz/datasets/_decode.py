"""Pictures, however they were saved, as grey arrays."""

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from .._checks import InputError
from ._files import MOST_PIXELS

# HEIC is listed although Pillow cannot read it, so that such a photo is reported, not skipped.
_KINDS = "png jpg jpeg jfif mpo tif tiff bmp gif webp avif pbm pgm ppm pnm heic heif"
_SUFFIXES = tuple(f".{kind}" for kind in _KINDS.split())
_JPEG_SIDE = 2000  # a JPEG is decoded at the smallest scale that keeps this many pixels
_UPRIGHT = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def is_picture(name: str) -> bool:
    """Whether a file's name is that of a picture."""
    return name.lower().endswith(_SUFFIXES)


def decode(image: Image.Image, side: int = _JPEG_SIDE) -> np.ndarray:
    """Return the tones of a newly opened picture; of a JPEG, at least `side` pixels a side."""
    if image.width * image.height > MOST_PIXELS:
        raise Image.DecompressionBombError
    shrink = max(1, max(image.size) // side)
    image.draft("L", (max(1, image.width // shrink), max(1, image.height // shrink)))
    return to_grey(upright(image))


def upright(image: Image.Image) -> Image.Image:
    """Turn a picture as its EXIF says. Unlike Pillow's own function, this survives junk there."""
    image.load()  # this already turns a TIFF
    try:
        turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # junk raises all sorts, and the pixels are none the worse
        return image
    return image if turn is None else image.transpose(turn)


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


def reason(error: Exception, name: str) -> str:
    """Say why a picture cannot be read."""
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"too large: the limit is {MOST_PIXELS:,} pixels"
    if isinstance(error, UnidentifiedImageError):
        heic = name.lower().endswith((".heic", ".heif"))
        return "HEIC is not supported: export it as JPEG" if heic else "not a picture, or damaged"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"damaged: {error}"
