import pytest
from make_sheets import cropped

from digitfuzz import load_sample


@pytest.fixture(scope="session")
def glyphs():
    """Bundled digits by label, as ink."""
    sample = load_sample()
    return {str(k): [cropped(image) for image in sample.select(k).images[:12]] for k in range(10)}
