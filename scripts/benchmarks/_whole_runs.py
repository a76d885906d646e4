"""Timing the command from start to finish, beside an earlier commit. Linux only."""

import io
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from digitfuzz import Digits, load_sample

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Cost:
    """Of one command."""

    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


@dataclass(frozen=True)
class Version:
    """A copy of the package, with a folder of its own to work in."""

    source: Path
    folder: Path

    def run(self, *arguments: Any, first: bool = False) -> Cost:
        """Run the command. A first run has no compiled code to start from."""
        self.folder.mkdir(exist_ok=True)
        cache = tempfile.mkdtemp(dir=self.folder) if first else self.folder / "compiled"
        environment = os.environ | {"PYTHONPATH": str(self.source), "NUMBA_CACHE_DIR": str(cache)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an install has bytecode
        # A fresh process reports the peak, which would otherwise start from this one's.
        code = (
            "from digitfuzz._cli import main; assert not main(); "
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", code, *map(str, arguments)],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return Cost(time.perf_counter() - start, int(done.stdout.split()[-1]) / 2**20)


@contextmanager
def versions(commit: str) -> Iterator[tuple[Version, Version]]:
    """Yield this checkout and a commit of it, both warmed up."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        archive = subprocess.check_output(["git", "archive", commit, "digitfuzz"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch / "source", filter="data")
        both = Version(ROOT, scratch / "now"), Version(scratch / "source", scratch / "then")
        for version in both:
            version.run("analyze", "--pair", 2, 7)
        yield both


def against(
    name: str, both: tuple[Version, Version], repeats: int, *arguments: Any, first: bool = False
) -> None:
    """Run both versions in turn, and print the medians and their ratio."""
    costs = [[version.run(*arguments, first=first) for version in both] for _ in range(repeats)]
    now, then = (
        Cost(statistics.median(c.seconds for c in own), max(c.gigabytes for c in own))
        for own in zip(*costs, strict=True)
    )
    print(f"{name}: {now}; before, {then}: {then.seconds / now.seconds:.2f}×", flush=True)


def jitter(images: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return slightly turned, stretched and shifted copies."""
    middle = (np.array(images.shape[1:]) - 1) / 2
    maps = np.eye(2) + rng.normal(0, 0.06, (len(images), 2, 2))
    return [
        ndimage.affine_transform(image, m, middle - m @ middle + rng.uniform(-0.5, 0.5, 2), order=1)
        for image, m in zip(images, maps, strict=True)
    ]


def save_pngs(digits: Digits, folder: Path) -> None:
    """Write a folder for each class."""
    for row, (image, label) in enumerate(
        zip(digits.images, np.asarray(digits.labels), strict=True)
    ):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{row:05}.png")


def save_idx(images: np.ndarray, labels: np.ndarray, folder: Path) -> None:
    """Write IDX files, as MNIST has them."""
    folder.mkdir()
    for name, array in (("images-idx3", images), ("labels-idx1", labels)):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (folder / f"train-{name}-ubyte").write_bytes(header + array.astype(np.uint8).tobytes())


def save_many_classes(folder: Path) -> None:
    """Write 100 classes of 6 digits: each digit is divided at random into ten classes."""
    sample = load_sample()
    rows = np.concatenate([np.flatnonzero(sample.labels == digit)[:60] for digit in range(10)])
    some = sample.subset(rows)
    save_pngs(Digits(some.images, np.arange(600) // 6, some.ids, some.splits), folder)
