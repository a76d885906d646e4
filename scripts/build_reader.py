"""Build the ready reader from MNIST's training digits and ten continental writers.

It is an ordinary model on the recipe "tone". Beside the digits themselves it learns distorted
copies, which stand in for other pens, scanners and hands. Its chances, its band and its sense
of what is unusual come from folds that keep each writer whole, so they hold for new writers.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from digitfuzz import Digits, FuzzyHyperplaneSVC, SphereMembership, load
from digitfuzz._statistics import OutlierScale
from digitfuzz._storage import READY_READER, model_arrays, write_archive
from digitfuzz.analysis import (
    Calibration,
    FeatureExtractor,
    Model,
    Readings,
    parameters_of,
    read_features,
)
from digitfuzz.membership import Styles, geometry
from digitfuzz.preprocessing import Pictures, Recipe
from digitfuzz.svm import ByRow, Hyperplanes, hyperplanes_of

# These were chosen on writers held out of the two sources. More copies of MNIST, or a narrower
# kernel, add support vectors and no accuracy.
C, GAMMA = 3.0, 1.7
MNIST_COPIES, COPIES_EACH = 12_000, 6  # distorted: of MNIST in all, and of each continental digit
TURN, SHEAR, STRETCH, WARP = np.radians(7), 0.15, 0.2, 1.0  # deviations; the last in pixels
BINARISED = COARSE = 0.3  # the shares of copies that lose their tone, and their detail
CANVAS = 48  # pixels a side, which leave a frame room to turn

BUNDLED = 630  # of each class of MNIST come with the project, so the reader must not know them
FOLDS = 5
CAUGHT = 0.92  # of each source's misreadings lie in the band: 85%, and room for other sources
STEP = 2.0**-9  # features are rounded to it, which lets the file be compressed to a third


@dataclass(frozen=True)
class Examples(ByRow):
    """Real digits, and then distorted copies of them."""

    X: np.ndarray
    labels: np.ndarray
    source: np.ndarray
    """The row of the real digit, which for a real digit is its own."""
    fold: np.ndarray
    is_continental: np.ndarray


def distort(frame: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a picture of a framed digit that is turned, sheared, stretched and warped."""
    angle, shear, stretch = rng.normal(0, [TURN, SHEAR, STRETCH])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    grid = np.mgrid[:CANVAS, :CANVAS] - (CANVAS - 1) / 2
    at = np.tensordot(turn @ [[1, 0], [shear, np.exp(stretch)]], grid, 1) + (len(frame) - 1) / 2
    at += [resized(rng.normal(0, WARP, (5, 5)), CANVAS, Image.Resampling.BICUBIC) for _ in "yx"]
    picture = map_coordinates(frame / frame.max(), at, order=1)
    if rng.random() < BINARISED:
        picture = picture > rng.uniform(0.3, 0.55)
    if rng.random() < COARSE:
        picture = resized(picture, int(rng.integers(26, 36)), Image.Resampling.BOX)
    return (255 * picture).astype(np.uint8)


def resized(picture: np.ndarray, side: int, method: Image.Resampling) -> np.ndarray:
    """Resample a picture to a square."""
    return np.asarray(Image.fromarray(picture.astype(np.float32)).resize((side, side), method))


def gather(mnist: Digits, continental: Digits, rng: np.random.Generator) -> tuple[Examples, Recipe]:
    """Frame both sources, add the distorted copies, and learn the recipe from an even mix."""
    sources = mnist, continental
    frames = np.concatenate([Pictures.of(one.images, "tone", -1).frames for one in sources])
    labels = np.concatenate([np.asarray(one.labels) for one in sources])
    writers = [np.unique(np.asarray(one.writers), return_inverse=True)[1] for one in sources]
    real = np.arange(len(frames))
    copied = np.r_[
        rng.permutation(len(mnist))[:MNIST_COPIES], real[len(mnist) :].repeat(COPIES_EACH)
    ]
    pictures = [distort(leaning, rng) for leaning in frames[copied, 1]]
    frames = np.concatenate([frames, Pictures.of(pictures, "tone", -1).frames])
    source = np.r_[real, copied]
    is_continental = source >= len(mnist)
    recipe = Recipe.fit("tone", frames[even_mix(is_continental, rng)], -1)
    X = np.round(recipe.features(frames, -1) / STEP) * STEP
    fold = np.concatenate(writers)[source] % FOLDS
    return Examples(X, labels[source], source, fold, is_continental), recipe


def even_mix(is_continental: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the continental rows, and as many of the others."""
    others = rng.permutation(np.flatnonzero(~is_continental))[: is_continental.sum()]
    return np.r_[np.flatnonzero(is_continental), others]


def fit(examples: Examples, rng: np.random.Generator) -> tuple[FuzzyHyperplaneSVC, Styles]:
    """Fit the classifier, and the spheres that tell how unusual a digit is."""
    classifier = FuzzyHyperplaneSVC(C, gamma=GAMMA, cache_size=1000)
    mixed = examples[even_mix(examples.is_continental, rng)]
    spheres = SphereMembership(min_share=0.0, max_samples=600).fit(mixed.X, mixed.labels)
    return classifier.fit(examples.X, examples.labels), geometry(spheres)[0]


def read_out_of_fold(examples: Examples, real: Examples, rng: np.random.Generator) -> Readings:
    """Read each real digit by a model that has seen nothing by its writer."""
    parts = []
    for fold in range(FOLDS):
        classifier, styles = fit(examples[examples.fold != fold], rng)
        parts.append(read_features(hyperplanes_of(classifier), styles, real.X[real.fold == fold]))
    return Readings.join(parts)[np.argsort(np.argsort(real.fold, kind="stable"))]


def calibrate(readings: Readings, real: Examples, rng: np.random.Generator) -> Calibration:
    """Fit the chances and the scale of outliers, with both sources counting alike."""
    scores, weights = readings.outputs.scores, 1 / np.bincount(real.is_continental)

    def loss(sharpness: float) -> float:
        right = log_softmax(sharpness * scores, axis=1)[np.arange(len(scores)), real.labels]
        return -right @ weights[real.is_continental.astype(int)]

    mixed = readings[even_mix(real.is_continental, rng)]
    scale = OutlierScale.fit(mixed.outputs.scores, mixed.distance, mixed.isolation)
    return Calibration(scale, float(minimize_scalar(loss, bounds=(0.1, 20)).x))


def band_width(readings: Readings, real: Examples, calibration: Calibration) -> float:
    """Return the O_w that catches enough misreadings in either source, and say how each fares."""
    read, p_misread = readings.outputs.predicted, calibration.p_misread(readings)
    misread, entry = read.own != real.labels, read.spread + abs(read.centre)
    sources = {"MNIST": ~real.is_continental, "Continental": real.is_continental}
    width = max(float(np.quantile(entry[misread & own], CAUGHT)) for own in sources.values())
    for name, own in sources.items():
        print(
            f"{name}, by unseen writers: {misread[own].mean():.2%} misread, and "
            f"{p_misread[own].mean():.2%} expected. The band holds "
            f"{np.mean(entry[own] < width):.1%}, with {np.mean(entry[own & misread] < width):.0%} "
            "of the misread."
        )
    return width


def with_sources(classifier: FuzzyHyperplaneSVC, examples: Examples) -> Hyperplanes:
    """Add the real digits behind distorted support vectors, as vectors of no weight.

    They change no output. They let `Model.has_seen` know every digit that shaped the model.
    """
    planes, support = hyperplanes_of(classifier), classifier.support_
    sources = examples[np.setdiff1d(examples.source[support], support)]
    nothing = np.zeros((len(sources.X), len(planes.b)))
    return replace(
        planes,
        vectors=np.r_[planes.vectors, sources.X],
        owner=np.r_[planes.owner, sources.labels],
        u=np.r_[planes.u, nothing],
        t=np.r_[planes.t, nothing],
    )


def main(argv: list[str] | None = None) -> None:
    """Write the reader's folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="a folder of MNIST's IDX files")
    parser.add_argument("mnist_writers", type=Path, help="a table of each id's writer")
    parser.add_argument("continental", type=Path, help="a folder of WRITER/CLASS/*")
    parser.add_argument("--out", type=Path, default=READY_READER)
    args = parser.parse_args(argv)

    mnist = load(args.mnist, writers=args.mnist_writers).select(split="train")
    unbundled = [np.flatnonzero(mnist.labels == label)[BUNDLED:] for label in range(10)]
    mnist = mnist.subset(np.sort(np.concatenate(unbundled)))
    continental = load(args.continental, pattern="{writer}/{label}/*")
    rng = np.random.default_rng(0)
    examples, recipe = gather(mnist, continental, rng)

    real = examples[: len(mnist) + len(continental)]
    readings = read_out_of_fold(examples, real, rng)
    calibration = calibrate(readings, real, rng)
    zero_width = band_width(readings, real, calibration)
    classifier, styles = fit(examples, rng)
    planes, extractor = with_sources(classifier, examples), FeatureExtractor("tone", recipe)
    model = Model(classifier.classes_, extractor, planes, styles, calibration, zero_width)
    settings = {"features": "tone", **parameters_of(classifier), "zero_width": zero_width}
    misread = readings.outputs.predicted.own != real.labels
    error = np.mean([misread[real.is_continental].mean(), misread[~real.is_continental].mean()])
    summary = {"kind": "digit", "reference": None, "settings": settings, "train": {"error": error}}
    args.out.mkdir(parents=True, exist_ok=True)
    write_archive(args.out, model_arrays(model, summary).items())
    print(f"{len(classifier.support_):,} support vectors, of {len(planes.vectors):,} stored.")


if __name__ == "__main__":
    main()
