import numpy as np
import pytest
from helpers import save_png
from hypothesis import settings

from digitfuzz import analyze, load_sample
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample():
    return load_sample()


@pytest.fixture(scope="session")
def twos_and_sevens(sample):
    """Features and labels of the bundled 2s and 7s."""
    digits = sample.select(2, 7)
    return GradientFeatures().transform(DigitNormalizer().transform(digits.images)), digits.labels


@pytest.fixture(scope="session")
def demo(sample):
    return analyze(sample, pair=(2, 7))


@pytest.fixture(scope="session")
def awkward(sample, tmp_path_factory):
    """A folder with odd names and bad files; its analysis; and the saved run."""
    root = tmp_path_factory.mktemp("awkward")
    for name, digit in (("four", 4), ("=nine", 9), ("$7$", 7)):
        for k, image in enumerate(sample.select(digit).images[:40]):
            save_png(root / "data" / name / f"{k}.png", 255 - np.pad(image, 4))
    for name, image in zip(
        ("<b>", "=1+1", "$x$", "$\\no$"), sample.select(9).images[50:], strict=False
    ):
        save_png(root / "data/four" / f"{name}.png", 255 - np.pad(image, 4))
    save_png(root / "data/four/blank.png", np.full((28, 28), 255))
    (root / "data/four/broken.png").write_bytes(b"\x89PNG no more")
    result = analyze(root / "data", review=0.1)
    result.save(root / "run")
    return root / "data", result, root / "run"


@pytest.fixture(scope="session")
def cluster():
    """Two real worker processes on this machine."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as running:
        yield running
