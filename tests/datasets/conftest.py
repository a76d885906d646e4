import pytest
from helpers import framed


@pytest.fixture(scope="session")
def stack(sample):
    """Thirty 28×28 digits and their labels."""
    digits = sample.subset(slice(30))
    return framed(digits), digits.labels
