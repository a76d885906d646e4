"""What each recipe gave when it was released, which stored runs rely on.

Never make these files again.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from helpers import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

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


def whole_distances(sample):
    """Between ten digits on shaded paper with a rule. An axis may flip, but no distance."""
    scans = [np.pad(sample.select(digit).images[0], 5).repeat(2, 0) for digit in range(10)]
    for scan in scans:
        scan[-6] = 150
    pictures = Pictures.of([230 - np.arange(s.shape[1]) - 0.6 * s for s in scans], "whole", 1)
    frames = pictures.frames_for("whole", np.arange(10))
    frames[:, :2] = Pictures.of([scan[:-8] for scan in scans], "tone", 1).frames
    return pdist(Recipe.fit("whole", frames, 1, 0.9).features(frames, 1))


def test_the_recipe_with_the_whole_picture_gives_the_features_that_it_gave(sample):
    assert_allclose(whole_distances(sample), np.load(STORED / "whole.npy"), rtol=1e-3)
