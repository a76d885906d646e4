import numpy as np
from numpy.testing import assert_array_equal
from PIL import Image

from digitfuzz import load
from digitfuzz.datasets import _pictures


def test_a_folder_that_goes_to_processes_keeps_its_order_and_its_failures(tmp_path, monkeypatch):
    monkeypatch.setattr(_pictures, "_FILES_A_PROCESS", 4)
    monkeypatch.setattr(_pictures, "_BATCH", 2)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    pictures = np.random.default_rng(0).integers(256, size=(9, 8, 8), dtype=np.uint8)
    for row, picture in enumerate(pictures):
        Image.fromarray(picture).save(tmp_path / f"{row}.png")
    (tmp_path / "9.png").write_text("no picture")
    digits = load(tmp_path)
    assert_array_equal(list(digits.images[:9]), pictures)
    assert digits.unreadable == {"9.png": "not a picture, or damaged"}
