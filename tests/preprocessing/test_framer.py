import numpy as np
from numpy.testing import assert_array_equal

from digitfuzz import load_sample
from digitfuzz.preprocessing import _framer
from digitfuzz.preprocessing._album import Album
from digitfuzz.preprocessing._find import find_ink
from digitfuzz.preprocessing._recipes import frames_of


def test_frames_made_in_batches_are_those_made_one_by_one(monkeypatch):
    monkeypatch.setattr(_framer, "_BATCH", 2000)
    images = list(load_sample().images[:40])
    images[7] = np.zeros_like(images[7])
    alone = [frames_of(find_ink(image), "tone") for image in images]
    assert_array_equal(Album.of(images, "tone", 2).frames, alone)
