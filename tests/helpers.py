import gzip
import struct
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.utils.estimator_checks import check_estimator

from digitfuzz import analyze

ROOT = Path(__file__).parents[1]
QUICK = {"C": 8.0, "gamma": 1.0, "membership__lambda1": -0.96}  # spares the search for them


def analyze_fields(*arguments, **options):
    return analyze(*arguments, fields=True, params=QUICK, jobs=1, **options)


def findings(result, kind):
    return [finding for finding in result.findings if finding.kind == kind]


def finding(result, kind):
    (only,) = findings(result, kind)
    return only


def save_png(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path, "PNG")


def save_idx(path, array):
    data = struct.pack(f">3xB{array.ndim}I", array.ndim, *array.shape)
    data = b"\0\0\x08" + data[3:] + array.astype(np.uint8).tobytes()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def framed(digits):
    """Bundled digits in the middle of 28×28 frames."""
    frames = np.zeros((len(digits), 28, 28), np.uint8)
    for frame, image in zip(frames, digits.images, strict=True):
        top, left = (28 - np.array(image.shape)) // 2
        frame[top : top + image.shape[0], left : left + image.shape[1]] = image
    return frames


def failed_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]
