import numpy as np
import pytest
from helpers import ROOT, framed
from make_photos import make_photo
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from sklearn.base import clone

from digitfuzz import FuzzyHyperplaneSVC, load
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

NOISE = np.random.default_rng(0).normal(size=(600, 600))


def features(images):
    return GradientFeatures().transform(DigitNormalizer().transform(images))


def enlarged(image, factor):
    return ndimage.zoom(image, factor, order=1)


def cropped(image):
    return image[ndimage.find_objects((image > 127).astype(int))[0]]


@pytest.fixture(scope="module")
def digits(sample):
    return framed(sample.select(0, 2, 3, 4, 5, 6, 7, 8, 9).subset(slice(20)))


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda d: 255 - d, id="dark ink"),
        pytest.param(lambda d: d / 127.5 - 1, id="-1 to 1"),
        pytest.param(lambda d: d > 0, id="boolean"),
        pytest.param(lambda d: 60000 - d.astype(np.uint16) * 204, id="16 bits"),
        pytest.param(cropped, id="cropped"),
        pytest.param(lambda d: enlarged(d, 9), id="enlarged"),
        pytest.param(
            lambda d: 255 - cropped(ndimage.grey_dilation(enlarged(d, 8), 6)), id="bold and tight"
        ),
        pytest.param(
            lambda d: 255 - cropped(enlarged(np.maximum(d, np.roll(d, 1, 1)), 8)), id="marker pen"
        ),
        pytest.param(
            lambda d: 255 - np.pad(enlarged(d, 2), ((90, 1300), (800, 150))), id="small on a page"
        ),
        pytest.param(
            lambda d: (
                (1 - enlarged(d, 5) / 400) * np.linspace(230, 90, 140) + 2 * NOISE[:140, :140]
            ),
            id="shadow",
        ),
        pytest.param(lambda d: (1 - d / 300) * np.linspace(230, 90, 28), id="small shadow"),
        pytest.param(
            lambda d: np.maximum(np.pad(d, 6), 255 * (np.arange(1600) % 797 == 41).reshape(40, 40)),
            id="specks",
        ),
        pytest.param(
            lambda d: ndimage.affine_transform(np.pad(d, 12), [[1, 0], [0.3, 1]], (0, -8), order=1),
            id="slanted",
        ),
    ],
)
def test_one_digit_normalises_to_nearly_the_same(digits, change):
    likeness = (features(digits) * features([change(digit) for digit in digits])).sum(axis=1)
    assert likeness.min() > 0.9 and np.median(likeness) > 0.96


def test_different_digits_do_not(digits):
    X = features(digits)
    assert np.median(X @ X.T) < 0.88


def test_polarity_of_tight_crops_needs_no_hint(sample):
    images, normalise = sample.images[::10], DigitNormalizer().transform
    same = (normalise([255 - image for image in images]) == normalise(images)).all(axis=1)
    with_margin = features([np.pad(image, 3) for image in images])
    assert same.mean() > 0.998
    assert np.mean((with_margin * features(images)).sum(axis=1) > 0.95) > 0.995


def test_the_result_is_centred_and_upright(digits):
    for image in DigitNormalizer().transform(digits).reshape(-1, 32, 32):
        y, x = np.mgrid[-15.5:16, -15.5:16]
        assert_allclose([np.average(v, weights=image) for v in (y, x, x * y / 8)], 0, atol=0.5)


@pytest.mark.parametrize(
    "blank",
    [
        np.zeros((0, 0)),
        np.zeros((1, 1)),
        np.full((28, 28), 255),
        np.ones((900, 200)),
        200 + 3 * NOISE,
        np.linspace(90, 230, 600) + 2 * NOISE,
    ],
)
def test_a_blank_gives_zeros(blank):
    assert not features([blank]).any()


def test_rows_stacks_and_lists_agree_in_any_batch(digits):
    expected = DigitNormalizer(n_jobs=1).transform(digits)
    for form in (list(digits), digits.reshape(20, -1), digits.tolist()):
        assert_array_equal(clone(DigitNormalizer()).fit_transform(form), expected)
    assert_array_equal(DigitNormalizer().transform(digits[3:4]), expected[3:4])


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ([np.zeros((9, 9, 3))], "2-D grey"),
        ([np.eye(9), np.full((9, 9), np.nan)], "picture 1 contains NaN"),
        (np.eye(28), "2-D grey"),
    ],
)
def test_bad_pictures_are_named(images, cause):
    with pytest.raises(ValueError, match=cause):
        DigitNormalizer().transform(images)


def test_features_follow_the_direction_of_an_edge():
    bar = np.zeros((32, 32))
    bar[:, 12:20] = 1
    planes = GradientFeatures().transform([bar]).reshape(7, 8, 7)
    assert np.linalg.norm(planes) == pytest.approx(1) and planes.min() >= 0
    assert (planes[3, 0].argmax(), planes[3, 4].argmax()) == (2, 4)  # into the bar, and out of it
    assert planes[3, [1, 2, 3, 5, 6, 7]].max() < 0.01


def test_photos_are_read_by_a_model_trained_on_scans(twos_and_sevens):
    others, rng = load(ROOT / "data/digits").select(2, 7), np.random.default_rng(0)
    photos = [
        make_photo(255 - image, label == 7, rng, (480, 360))
        for image, label in zip(others.images, others.labels, strict=True)
    ]
    model = FuzzyHyperplaneSVC().fit(*twos_and_sevens)
    assert model.score(features(load(photos).images), others.labels) >= 0.96
