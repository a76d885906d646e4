"""The digits that come with the package."""

from importlib.resources import files

import numpy as np

from ._digits import Digits
from ._pictures import Pictures


def load_sample() -> Digits:
    """Return the first 600 of each digit of MNIST's training set, binarised and cropped.

    MNIST is by Y. LeCun, C. Cortes and C. Burges, derived from NIST data (CC BY-SA 3.0).

    Returns
    -------
    Digits
        Ink is 255 on 0. The ids are rows of MNIST's training set.

    Examples
    --------
    >>> load_sample()
    <Digits: 6,000 from the bundled sample, 10 classes>
    """
    with files(__package__).joinpath("sample.npz").open("rb") as file, np.load(file) as stored:
        pixels, shapes = np.unpackbits(stored["bits"]) * np.uint8(255), stored["shapes"].astype(int)
        labels, rows = stored["labels"].astype(np.int64), stored["rows"]
    flat = np.split(pixels, shapes.prod(axis=1).cumsum())[:-1]
    return Digits(
        Pictures(map(np.reshape, flat, shapes)),
        labels,
        np.array([f"train-{row}" for row in rows]),
        np.full(len(rows), "train"),
        source="the bundled sample",
        notes=("600 of each digit from MNIST, binarised and cropped to the ink",),
    )
