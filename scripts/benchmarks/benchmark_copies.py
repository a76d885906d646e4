"""Plant copies in collections of digits, and count those found and the other digits listed."""

import argparse
import io
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from digitfuzz import load
from digitfuzz._copies import find_copies
from digitfuzz.datasets import thumbnail
from digitfuzz.preprocessing import DEFAULT_RECIPE, Pictures


def jpeg(picture: np.ndarray) -> np.ndarray:
    """Save at quality 70, and read back."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=70)
    return np.asarray(Image.open(file))


def resized(picture: np.ndarray, factor: float, kind: str) -> np.ndarray:
    """Resize with one of Pillow's filters."""
    size = [round(factor * side) for side in picture.shape[::-1]]
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling[kind.upper()]))


def padded(picture: np.ndarray) -> np.ndarray:
    """Add paper above and to the left, which also shifts the digit."""
    paper = np.median(np.r_[picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    return np.pad(picture, ((3, 0), (5, 0)), constant_values=paper)


CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "exact": np.copy,
    "padded": padded,
    "inverted": np.invert,
    "JPEG 70": jpeg,
    **{
        f"{kind} {factor}": partial(resized, factor=factor, kind=kind)
        for factor in (0.7, 1.5)
        for kind in ("nearest", "box", "bilinear", "bicubic", "lanczos")
    },
}


def as_bytes(picture: np.ndarray) -> np.ndarray:
    """Return a picture with the range of tones that a file of it would have."""
    if picture.dtype != np.uint8:
        return thumbnail(picture)
    return picture * 255 if picture.max(initial=0) == 1 else picture


def measure(name: str, pictures: list[np.ndarray], each: int) -> None:
    """Print what is listed as the collection stands, then what is found of planted copies."""
    seen = Pictures.of(pictures, DEFAULT_RECIPE, -1)
    start = time.process_time()
    firsts = find_copies(seen)
    seconds = time.process_time() - start
    sizes = np.bincount(firsts)[firsts]
    print(
        f"{name}: {np.sum(sizes > 1)} of {len(sizes)} listed ({np.mean(sizes > 1):.2%}), "
        f"largest group {sizes.max()}, {seconds:.1f} CPU seconds"
    )

    sources = np.resize(np.random.default_rng(0).permutation(len(pictures)), (len(CHANGES), each))
    copies = [
        change(pictures[row])
        for change, rows in zip(CHANGES.values(), sources, strict=True)
        for row in rows
    ]
    firsts = find_copies(Pictures.of(pictures + copies, DEFAULT_RECIPE, -1))
    found = firsts[len(pictures) :].reshape(sources.shape) == firsts[sources]
    shares = zip(CHANGES, found.mean(axis=1), strict=True)
    print("  found:", ", ".join(f"{change} {share:.0%}" for change, share in shares))
    own = firsts[: len(pictures)]
    print(f"  others then grouped together: {np.mean(np.bincount(own)[own] > 1):.2%}", flush=True)


def main(argv: list[str] | None = None) -> None:
    """Print the figures for each collection."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA")
    parser.add_argument("--each", type=int, default=100, help="copies of each kind")
    parser.add_argument("--only", metavar="CLASS", help="keep one class, such as 1")
    parser.add_argument("--pattern", help="how paths name writers and classes")
    args = parser.parse_args(argv)

    for path in args.data:
        digits = load(path, pattern=args.pattern)
        if args.only:
            digits = digits.select(args.only)
        measure(path.name, [as_bytes(image) for image in digits.images], args.each)


if __name__ == "__main__":
    main()
