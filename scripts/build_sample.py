"""Build the bundled sample, and the small folder of PNGs in data/, from MNIST."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from digitfuzz import load

ROOT = Path(__file__).parents[1]


def crop(ink: np.ndarray) -> np.ndarray:
    """Cut a binary picture down to its ink."""
    y, x = np.nonzero(ink)
    return ink[y.min() : y.max() + 1, x.min() : x.max() + 1]


def main(argv: list[str] | None = None) -> None:
    """Write both."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="a folder of MNIST's IDX files")
    parser.add_argument("--sample", type=Path, default=ROOT / "digitfuzz/datasets/sample.npz")
    parser.add_argument("--pictures", type=Path, default=ROOT / "data/digits")
    args = parser.parse_args(argv)

    train = load(args.mnist).select(split="train")
    by_class = {label: np.flatnonzero(train.labels == label) for label in range(10)}
    rows = np.sort(np.concatenate([members[:600] for members in by_class.values()]))
    images = [crop(image > 127) for image in train.images[rows]]
    np.savez_compressed(
        args.sample,
        bits=np.packbits(np.concatenate([image.ravel() for image in images])),
        shapes=np.array([image.shape for image in images], np.uint8),
        labels=np.array(train.labels, np.uint8)[rows],
        rows=rows.astype(np.uint16),
    )
    for label in (1, 2, 7):
        (args.pictures / str(label)).mkdir(parents=True, exist_ok=True)
        for row in by_class[label][600:630]:
            Image.fromarray(255 - train.images[row]).save(args.pictures / str(label) / f"{row}.png")


if __name__ == "__main__":
    main()
