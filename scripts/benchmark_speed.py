"""Time the classifier beside scikit-learn's SVC (LIBSVM) and scikit-learn-intelex (oneDAL).

Needs the `bench` extra. All get the same float32 features, gamma and tolerance and a cache of
2,000 MB. The peers' C is twice ours, which is the same problem when I_w = 0.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from digitfuzz import FuzzyHyperplaneSVC, load
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

C, SHARED = 5.0, {"tol": 1e-3, "cache_size": 2000}


def ours(**changes: Any) -> FuzzyHyperplaneSVC:
    """Return our classifier with the benchmark's settings."""
    return FuzzyHyperplaneSVC(C, vagueness=0.1, margin_width=0.5, gamma=1.0).set_params(
        **SHARED, **changes
    )


def seconds(work: Callable[[], Any], repeats: int) -> float:
    """Return the median time, after a warm-up. Slow work is repeated less."""
    time.sleep(0.5)  # lets the previous library's threads stop spinning
    work()
    times: list[float] = []
    while len(times) < repeats and (len(times) < 3 or sum(times) < 10):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def features(images: Any) -> np.ndarray:
    """Normalise and describe."""
    return GradientFeatures().transform(DigitNormalizer().transform(images))


def jitter(images: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return slightly turned, stretched and shifted copies."""
    middle = (np.array(images.shape[1:]) - 1) / 2
    maps = np.eye(2) + rng.normal(0, 0.06, (len(images), 2, 2))
    return [
        ndimage.affine_transform(image, m, middle - m @ middle + rng.uniform(-0.5, 0.5, 2), order=1)
        for image, m in zip(images, maps, strict=True)
    ]


def fit_alone(path: Path) -> tuple[float, int, float]:
    """In a process of its own: return seconds, support vectors and peak gigabytes (Linux)."""
    with np.load(path) as data:
        X, y = data["X"], data["y"]
    model = ours()
    taken = seconds(partial(model.fit, X, y), 3)
    # ru_maxrss would carry over the parent's peak.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return taken, len(model.support_), int(status["VmHWM"].split()[0]) / 2**20


def main(argv: list[str] | None = None) -> None:
    """Print a line for each piece of work."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="MNIST, or other digits of one size with a test split"
    )
    parser.add_argument("--pair", nargs=2, default=[2, 7], metavar=("A", "B"))
    parser.add_argument("--repeats", type=int, default=31)
    args = parser.parse_args(argv)
    from sklearn.svm import SVC
    from sklearnex.svm import SVC as IntelSVC

    timed, rng = partial(seconds, repeats=args.repeats), np.random.default_rng(0)
    digits = load(args.data)
    train, test = (digits.select(*args.pair, split=split) for split in ("train", "test"))
    y, y_test = (
        np.asarray(part.labels) == np.max(np.asarray(train.labels)) for part in (train, test)
    )
    X, X_test = features(train.images), features(test.images)
    P, P_test = (
        (part.images > part.images.max() / 2).reshape(len(part), -1).astype(np.float32)
        for part in (train, test)
    )
    print(
        f"Normalise and describe {len(digits):,} digits: "
        f"{timed(partial(features, digits.images)):.2f} s"
    )

    many = features(digits.select(split="test").images)
    cases: list[tuple[str, np.ndarray, np.ndarray, np.ndarray, dict[str, float]]] = [
        ("gradient features", X, y, X_test, {}),
        ("binary pixels", P, y, P_test, {"gamma": 1 / (P.shape[1] * P.var(dtype=float))}),
        ("10% of labels flipped", X, y ^ (rng.permutation(len(y)) < len(y) // 10), X_test, {}),
        ("v = 0.001", X, y, X_test, {"vagueness": 0.001}),
    ]
    for name, rows, labels, held_out, changes in cases:
        model = ours(**changes)
        models = {"ours": model} | {
            peer: kind(C=2 * C, gamma=model.gamma, **SHARED)
            for peer, kind in (("SVC", SVC), ("intelex", IntelSVC))
        }
        times = {who: timed(partial(m.fit, rows, labels)) for who, m in models.items()}
        errors = ", ".join(f"{np.mean(m.predict(held_out) != y_test):.2%}" for m in models.values())
        print(
            f"Fit {len(rows):,}, {name}: {ratios(times)}; test errors {errors}; "
            f"{len(model.support_):,} support vectors"
        )
        if name == "gradient features":
            print(
                f"Predict {len(many):,}: "
                f"{ratios({who: timed(partial(m.predict, many)) for who, m in models.items()})}"
            )
    solvers = {
        solver: timed(partial(ours(solver=solver).fit, X[:600], y[:600]))
        for solver in ("smo", "cvxopt")
    }
    print(f"Fit 600: {ratios(solvers)}")

    copies = np.vstack([X, *(features(jitter(train.images, rng)) for _ in range(9))])
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in (X, copies):
            np.savez(path := Path(folder, "data.npz"), X=rows, y=np.resize(y, len(rows)))
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                found.append(pool.apply(fit_alone, (path,)))
    (small, few, _), (large, more, memory) = found
    print(
        f"Fit {len(copies):,}: {large:.2f} s, {large / small:.1f}× the time with "
        f"{more / few:.1f}× the support vectors; peak {memory:.2f} GB"
    )


def ratios(times: dict[str, float]) -> str:
    """Give the first time, and how many times as long the others are."""
    (_, own), *peers = times.items()
    return ", ".join(
        [f"{1000 * own:.1f} ms", *(f"{who} {taken / own:.1f}×" for who, taken in peers)]
    )


if __name__ == "__main__":
    main()
