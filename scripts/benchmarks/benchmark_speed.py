"""Time the command beside an earlier commit, and the classifier beside oneDAL and LIBSVM.

Needs Linux, and the `bench` extra for the peers. Each piece of work has a process of its own. They
take turns, since a shared machine's speed changes from one minute to the next. A ratio is the
other's median time over ours, so above 1 we are the faster.
"""

import argparse
import compileall
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from digitfuzz import load
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

ROOT = Path(__file__).resolve().parents[2]
DEMO = ("analyze", "--pair", 2, 7)

# Each process reports its own peak, since ru_maxrss would start from this one's.
PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
COMMAND = "from digitfuzz._cli import main; assert not main()"
CLASSIFIER = """
import sys, timeit
import numpy as np
{}
model.set_params(gamma=1.0, tol=1e-3, cache_size=2000)
X, y, flipped, many, X_test, y_test = np.load(sys.argv[1]).values()
model.fit(X[::4], y[::4]).predict(many)  # loads whatever is loaded late
if sys.argv[2] == "predict":
    model.fit(X, y)
    times = timeit.repeat(lambda: model.predict(many), number=1, repeat=41)
else:
    labels, repeat = (flipped, 1) if sys.argv[2] == "flipped" else (y, 3)
    times = timeit.repeat(lambda: model.fit(X, labels), number=1, repeat=repeat)
print(np.mean(model.predict(X_test) != y_test), np.median(times))
"""
# The peers' C is twice ours, which is the same problem when I_w = 0.
OURS = "from digitfuzz import FuzzyHyperplaneSVC; model = FuzzyHyperplaneSVC(C=5)"
ONEDAL = "from sklearnex.svm import SVC; model = SVC(C=10)"
LIBSVM = "from sklearn.svm import SVC; model = SVC(C=10)"

Cost = tuple[float, ...]
"""Seconds and peak gigabytes; for a classifier, also its test error."""


@dataclass(frozen=True)
class Version:
    """A copy of the package, with a folder of its own to work in."""

    source: Path
    folder: Path

    def python(self, code: str, *arguments: Any) -> list[str]:
        """Run code, and return the words that it prints, and then its peak in kilobytes."""
        self.folder.mkdir(exist_ok=True)
        paths = {"PYTHONPATH": str(self.source), "NUMBA_CACHE_DIR": str(self.folder / "compiled")}
        done = subprocess.run(
            [sys.executable, "-c", f"{code}\n{PEAK}", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | paths,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.split()

    def command(self, *arguments: Any, out: str = "", first: bool = False) -> Cost:
        """Run the command, into a new folder `out`. A first run has no compiled loops."""
        for name in filter(None, [out, "compiled" * first]):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        start = time.perf_counter()
        peak = self.python(COMMAND, *arguments, *(["--out", out] if out else []))[-1]
        return time.perf_counter() - start, int(peak) / 2**20

    def classifier(self, model: str, data: Path, work: str) -> Cost:
        """Time one piece of a classifier's work."""
        error, seconds, peak = self.python(CLASSIFIER.format(model), data, work)[-3:]
        return float(seconds), int(peak) / 2**20, float(error)


def race(title: str, works: dict[str, Callable[[], Cost]], rounds: int) -> None:
    """Print what each costs, and how many times as long as the first the others take."""
    costs = np.median([[work() for work in works.values()] for _ in range(rounds)], axis=0)
    print(title)
    for name, (seconds, gigabytes, *error) in zip(works, costs, strict=True):
        line = f"  {name:8} {seconds:7.3f} s {gigabytes:5.2f} GB {seconds / costs[0, 0]:6.2f}×"
        print(line, *(f" test error {share:.2%}" for share in error), flush=True)


def commands(mnist: Path, versions: dict[str, Version]) -> None:
    """Time the command, from files to its last output."""

    def each(*arguments: Any, **options: Any) -> dict[str, Callable[[], Cost]]:
        return {name: partial(one.command, *arguments, **options) for name, one in versions.items()}

    race("The first run after an install", each(*DEMO, out="demo", first=True), 2)
    race("The demo", each(*DEMO, out="demo"), 3)
    for warm_up in each("analyze", mnist, "--pair", 0, 1, out="all").values():
        warm_up()  # scans of one shape may need further loops
    race("All of MNIST", each("analyze", mnist, out="all"), 2)
    race("Predict one picture", each("predict", "all", ROOT / "data/digits/7/5473.png"), 5)


def classifiers(mnist: Path, versions: dict[str, Version]) -> None:
    """Time fits and predictions of 2 against 7, on the same float32 gradient features."""
    digits, now = load(mnist), versions["now"]
    train, test = (digits.select(2, 7, split=split) for split in ("train", "test"))
    X, X_test, many = (
        GradientFeatures().transform(DigitNormalizer().transform(some.images))
        for some in (train, test, digits.select(split="test"))
    )
    y, y_test = (np.asarray(some.labels) == 7 for some in (train, test))
    flipped = y ^ (np.random.default_rng(0).permutation(len(y)) < len(y) // 10)
    np.savez(data := now.folder.parent / "features.npz", X, y, flipped, many, X_test, y_test)

    ours = {name: partial(one.classifier, OURS, data) for name, one in versions.items()}
    onedal = {"oneDAL": partial(now.classifier, ONEDAL, data)}
    libsvm = {"LIBSVM": partial(now.classifier, LIBSVM, data)}
    for title, work, runs, rounds in (
        (f"Fit {len(X):,} rows", "fit", {"now": ours["now"]} | onedal | libsvm, 1),
        (f"Predict {len(many):,} rows", "predict", ours | onedal, 3),
        ("Fit with 10% of labels flipped", "flipped", ours | onedal, 3),
    ):
        race(title, {name: partial(run, work) for name, run in runs.items()}, rounds)


def growth(mnist: Path, versions: dict[str, Version]) -> None:
    """Time the command on a tenth of the training digits, on all, and on ten jittered copies."""
    train, rng, now = load(mnist).select(split="train"), np.random.default_rng(0), versions["now"]
    images = np.concatenate([train.images, *(jitter(train.images, rng) for _ in range(9))])
    now.command(*DEMO, out="demo")
    for n in (len(train) // 10, len(train), len(images)):
        path = now.folder / "digits.npz"
        np.savez(path, images=images[:n], labels=np.resize(np.asarray(train.labels), n))
        race(f"{n:,} digits", {"now": partial(now.command, "analyze", path, out="grown")}, 1)


def jitter(images: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return slightly turned, stretched and shifted copies."""
    middle = (np.array(images.shape[1:]) - 1) / 2
    maps = np.eye(2) + rng.normal(0, 0.06, (len(images), 2, 2))
    return [
        ndimage.affine_transform(image, m, middle - m @ middle + rng.uniform(-0.5, 0.5, 2), order=1)
        for image, m in zip(images, maps, strict=True)
    ]


def main(argv: list[str] | None = None) -> None:
    """Print the time, peak memory and ratio of each piece of work."""
    parts = {part.__name__: part for part in (commands, classifiers, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="a folder of MNIST's IDX files")
    parser.add_argument("--part", choices=parts, action="append", help="default: all but growth")
    parser.add_argument("--against", default="50c6205", metavar="COMMIT", help="default: 1.2's")
    args = parser.parse_args(argv)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        archive = subprocess.check_output(["git", "archive", args.against, "digitfuzz"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch / "source", filter="data")
        versions = {
            "now": Version(ROOT, scratch / "now"),
            args.against: Version(scratch / "source", scratch / "then"),
        }
        for version in versions.values():
            compileall.compile_dir(version.source / "digitfuzz", quiet=1)  # as an install does
        for part in args.part or ["commands", "classifiers"]:
            parts[part](args.mnist.resolve(), versions)


if __name__ == "__main__":
    main()
