"""What commit 4bfa4e5 gave, which stored runs rely on. Never make these files again."""

from pathlib import Path

import numpy as np
import pandas as pd
from helpers import ROOT
from numpy.testing import assert_allclose, assert_array_equal

from digitfuzz import load_run
from digitfuzz.preprocessing import Pictures, Recipe

STORED = Path(__file__).parent / "stored"


def test_a_stored_run_gives_photos_the_classes_that_it_gave():
    found = load_run(ROOT / "tests/analysis/stored/format-1").predict(STORED / "photos")
    then = pd.read_csv(STORED / "photos.csv")
    assert_array_equal(found[["id", "predicted"]], then)


def test_the_released_recipes_give_clean_scans_the_features_that_they_gave(sample):
    tight = [sample.select(digit).images[0] for digit in range(10)]
    scans = tight + [np.pad(image, 4) for image in tight]
    scans += [255 - np.pad(image, 2).repeat(2, 0).repeat(2, 1) for image in tight]
    with np.load(STORED / "scans.npz") as then:
        for name, expected in (("gradient", then["gradient"]), ("pixels", then["frames"] / 255)):
            found = Recipe(name).features(Pictures.of(scans, name, 1).frames, 1)
            assert_allclose(found, expected, atol=1e-6)
