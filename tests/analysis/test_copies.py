"""Copies are made here with Pillow and SciPy, so the truth is known apart from the detector."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from digitfuzz import load_sample
from digitfuzz._copies import find_copied_fields, find_copies
from digitfuzz.preprocessing import Pictures


def jpeg(picture, quality=70):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def resized(picture, factor, kind="BILINEAR"):
    size = [round(factor * side) for side in picture.shape[::-1]]
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling[kind]))


def scan(seed, shape=(95, 86)):
    """A thin dark scribble on white paper."""
    page = Image.new("L", (400, 400), 255)
    points = np.random.default_rng(seed).integers(70, 330, 12).tolist()
    ImageDraw.Draw(page).line(points, fill=60, width=12, joint="curve")
    return np.asarray(page.resize(shape[::-1], Image.Resampling.BOX))


def bar(slant):
    y, x = np.mgrid[-13.5:14, -13.5:14]
    return (255 * np.clip(2 - np.abs(x - slant * y), 0, 1) * (np.abs(y) < 10)).astype(np.uint8)


def boxed(picture):
    return np.pad(np.pad(picture, 2), 2, constant_values=255)


def firsts(pictures, jobs=1):
    return find_copies(Pictures.of(list(pictures), "tone", 1), jobs)


def softened(picture):
    """Put one of the sample's closely cropped bitmaps on a page of 28 pixels, with grey edges."""
    page = np.zeros((28, 28))
    top, left = (28 - np.array(picture.shape)) // 2
    page[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return ndimage.gaussian_filter(page, 0.5).astype(np.uint8)


@pytest.fixture(scope="module")
def bitmaps():
    images = load_sample().images
    return [images[row] for row in np.random.default_rng(0).permutation(len(images))[:900]]


@pytest.fixture(scope="module")
def digits(bitmaps):
    return list(map(softened, bitmaps))


@pytest.fixture(scope="module")
def ones():
    """The sample's 1s, but for any that two people happened to draw pixel for pixel alike."""
    images = load_sample().select(1).images[:450]
    return list({(image.shape, image.tobytes()): image for image in images}.values())


@pytest.mark.parametrize(
    "change",
    [
        np.copy,
        np.invert,
        lambda picture: np.roll(np.pad(picture, 4), (3, -2), (0, 1)),
        lambda picture: 255 - np.pad(picture, ((0, 9), (20, 1))),
        lambda picture: picture // 2 + 40,
    ],
    ids=["exact", "inverted", "shifted", "padded and inverted", "faded"],
)
def test_every_lossless_copy_points_to_its_source(digits, change):
    found = firsts(digits[:40] + [change(picture) for picture in digits[10:30]])
    assert found.tolist() == [*range(40), *range(10, 30)]


LOSSY = {
    "jpeg": jpeg,
    "inverted jpeg": lambda picture: jpeg(255 - picture),
    "shrunk and restored": lambda picture: np.asarray(
        Image.fromarray(resized(picture, 0.7)).resize(picture.shape[::-1])
    ),
    "zoomed": lambda picture: ndimage.zoom(picture, 0.7, order=1),
    "sampled": lambda picture: ndimage.zoom(picture, 0.7, order=1, grid_mode=True, mode="nearest"),
    **{
        f"{kind} {factor}": lambda picture, how=(factor, kind): resized(picture, *how)
        for factor in (0.7, 1.5)
        for kind in ("NEAREST", "BOX", "BILINEAR", "LANCZOS")
    },
}


@pytest.mark.parametrize("change", LOSSY)
@pytest.mark.parametrize("kind", ["digits", "scans"])
def test_lossy_copies_are_found_and_nothing_else(digits, kind, change):
    pictures = digits[:40] if kind == "digits" else [scan(seed) for seed in range(10)]
    n = len(pictures)
    found = firsts(pictures + [LOSSY[change](picture) for picture in pictures])
    assert found[:n].tolist() == list(range(n))
    assert np.mean(found[n:] == np.arange(n)) >= 0.9


@pytest.mark.parametrize("change", ["jpeg", "NEAREST 0.7", "LANCZOS 0.7", "LANCZOS 1.5"])
def test_copies_of_closely_cropped_bitmaps_are_found(bitmaps, change):
    found = firsts(bitmaps[:60] + [LOSSY[change](picture) for picture in bitmaps[:60]])
    assert np.mean(found[60:] == np.arange(60)) >= 0.85


def test_a_scan_is_found_once_padded():
    scans = [scan(seed) for seed in range(4)]
    padded = np.pad(scans[2], ((21, 0), (0, 37)), constant_values=255)
    assert firsts([*scans, padded]).tolist() == [0, 1, 2, 3, 2]


@pytest.mark.parametrize(
    "setting",
    [
        np.copy,
        softened,
        lambda picture: boxed(softened(picture)),
        lambda picture: np.pad(softened(picture), 18),
    ],
    ids=["cropped", "on a page", "boxed", "wide margin"],
)
def test_plain_ones_are_not_copies(ones, setting):
    found = find_copied_fields(list(map(setting, ones)), 1)  # which spares the search for ink
    assert found.tolist() == list(range(len(ones)))


def test_plain_ones_of_many_sizes_are_not_copies(ones):
    factors = np.random.default_rng(0).choice([0.5, 0.7, 1, 1.5], len(ones))
    found = firsts(map(resized, map(softened, ones), factors))
    assert np.sum(found != np.arange(len(ones))) <= 1


def test_a_thousand_copies_are_one_group(digits):
    rng, source = np.random.default_rng(0), digits[7]
    noisy = np.clip(source + rng.normal(0, 2, (600, 28, 28)), 0, 255).astype(np.uint8)
    copies = [
        *noisy,
        *[source] * 300,
        *(jpeg(source, quality) for quality in range(70, 100)),
        *(
            resized(source, side / 28, kind)
            for side in range(20, 55)
            for kind in ("BILINEAR", "BICUBIC")
        ),
    ]
    assert firsts(digits[:50] + copies).tolist() == [*range(50), *[7] * 1000]


def test_small_steps_do_not_chain_unlike_pictures():
    slants = np.linspace(-0.5, 0.5, 400)
    found = firsts(map(bar, slants))
    assert np.mean(found[1:] == found[:-1]) > 0.8
    assert (slants - slants[found]).max() < 0.2


def test_the_trees_find_copies_whatever_the_order_and_the_jobs(digits):
    pictures = digits + [jpeg(picture) for picture in digits[:200]]
    order = np.random.default_rng(1).permutation(len(pictures))
    seen = Pictures.of([pictures[row] for row in order], "tone", 1)
    found, sources = find_copies(seen, 1), order % len(digits)
    assert np.array_equal(found, find_copies(seen, 3))
    assert np.array_equal(sources[found], sources)
    assert np.all(found <= np.arange(len(found)))
    assert np.sum(found != np.arange(len(found))) >= 195


def test_pictures_without_ink_are_never_copies(digits):
    blank, unreadable = np.zeros((28, 28), np.uint8), np.empty((0, 0), np.uint8)
    pictures = [blank, unreadable, digits[0], blank, unreadable, digits[0]]
    assert firsts(pictures).tolist() == [0, 1, 2, 3, 4, 2]
    assert firsts([blank, blank]).tolist() == [0, 1]
    assert firsts(digits[:1]).tolist() == [0]


def test_tiny_and_solid_pictures_match_only_themselves():
    shapes = [(1, 2), (2, 1), (2, 2), (3, 3), (1, 9), (5, 4)]
    tiny = [(np.arange(h * w).reshape(h, w) % 2 * 255).astype(np.uint8) for h, w in shapes]
    solid = [np.full(shape, 255, np.uint8) for shape in [(20, 3), (20, 5), (16, 1)]]
    seen = Pictures.of(2 * (tiny + solid), "tone", 1)
    found, inked = find_copies(seen), seen.has_ink()[:9]
    assert np.array_equal(found[9:][inked], found[:9][inked])
    assert found[6:9].tolist() == [6, 7, 8]
