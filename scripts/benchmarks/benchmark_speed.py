"""Time the classifier beside LIBSVM and oneDAL, and the command beside an earlier commit.

The solver's part needs the `bench` extra. All get the same float32 features, gamma and tolerance
and a cache of 2,000 MB. The peers' C is twice ours, which is the same problem when I_w = 0.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
from _whole_runs import (
    ROOT,
    Version,
    against,
    jitter,
    save_idx,
    save_many_classes,
    save_pngs,
    versions,
)

from digitfuzz import FuzzyHyperplaneSVC, load
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

C, SHARED = 5.0, {"tol": 1e-3, "cache_size": 2000}
ROUNDS = 3


def ours(**changes: Any) -> FuzzyHyperplaneSVC:
    """Return our classifier with the benchmark's settings."""
    return FuzzyHyperplaneSVC(C, vagueness=0.1, margin_width=0.5, gamma=1.0).set_params(
        **SHARED, **changes
    )


def seconds(work: Callable[[], Any], repeats: int) -> float:
    """Return the median time, after a warm-up. Slow work is done only once."""
    time.sleep(0.5)  # lets the previous library's threads stop spinning
    times = [timeit(work, number=1)]
    while len(times) <= repeats and sum(times) < 1:
        times.append(timeit(work, number=1))
    return statistics.median(times[1:] or times)


def race(works: dict[str, Callable[[], Any]], repeats: int) -> str:
    """Give the first one's time, and how many times as long the others take.

    They take turns, since a shared machine's speed changes from one minute to the next.
    """
    rounds = np.array([[seconds(work, repeats) for work in works.values()] for _ in range(ROUNDS)])
    ratios = np.median(rounds / rounds[:, :1], axis=0)
    peers = [f"{who} {ratio:.2f}×" for who, ratio in zip(works, ratios, strict=True)][1:]
    return ", ".join([f"{1000 * np.median(rounds[:, 0]):.1f} ms", *peers])


def features(images: Any) -> np.ndarray:
    """Normalise and describe."""
    return GradientFeatures().transform(DigitNormalizer().transform(images))


def fit_alone(path: Path) -> tuple[float, int, float]:
    """In a process of its own: return seconds, support vectors and peak gigabytes (Linux)."""
    with np.load(path) as data:
        X, y = data["X"], data["y"]
    model = ours()
    model.fit(X[:600], y[:600])  # loads the compiled loops
    taken = seconds(partial(model.fit, X, y), 3)
    # ru_maxrss would carry over the parent's peak.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return taken, len(model.support_), int(status["VmHWM"].split()[0]) / 2**20


def solver(args: argparse.Namespace) -> None:
    """Time single fits and predictions."""
    from sklearn.svm import SVC
    from sklearnex.svm import SVC as IntelSVC

    timed, rng = partial(race, repeats=args.repeats), np.random.default_rng(0)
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
        f"{seconds(partial(features, digits.images), 1):.2f} s"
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
        times = timed({who: partial(m.fit, rows, labels) for who, m in models.items()})
        errors = ", ".join(f"{np.mean(m.predict(held_out) != y_test):.2%}" for m in models.values())
        print(
            f"Fit {len(rows):,}, {name}: {times}; test errors {errors}; "
            f"{len(model.support_):,} support vectors"
        )
        if name == "gradient features":
            times = timed({who: partial(m.predict, many) for who, m in models.items()})
            print(f"Predict {len(many):,}: {times}")
    solvers = {name: ours(solver=name) for name in ("smo", "cvxopt")}
    times = timed({name: partial(m.fit, X[:600], y[:600]) for name, m in solvers.items()})
    print(f"Fit 600: {times}")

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


def runs(args: argparse.Namespace) -> None:
    """Time the command, from files to report."""
    with versions(args.against) as both:
        now, scratch = both[0], both[0].folder.parent
        against("All digits", both, ROUNDS, "analyze", args.data.resolve(), "--out", "all")
        against("Predict one picture", both, 5, "predict", "all", ROOT / "data/digits/7/5473.png")
        against("The demo", both, 3, "analyze", "--pair", 2, 7)
        against("The first run", both, 1, "analyze", "--pair", 2, 7, first=True)
        save_many_classes(scratch / "classes")
        against("100 classes of 6", both, 1, "analyze", scratch / "classes")
        train = load(args.data).select(split="train")
        save_pngs(train, scratch / "png")
        save_idx(train.images, np.asarray(train.labels), scratch / "idx")
        png, idx = (now.run("analyze", scratch / name) for name in ("png", "idx"))
        print(
            f"{len(train):,} PNGs: {png}; as IDX, {idx}: {png.seconds / idx.seconds:.2f}× as long"
        )


def growth(args: argparse.Namespace) -> None:
    """Time the command on a tenth of the training digits, on all, and on ten jittered copies."""
    train, rng = load(args.data).select(split="train"), np.random.default_rng(0)
    images = np.concatenate([train.images, *(jitter(train.images, rng) for _ in range(9))])
    with tempfile.TemporaryDirectory() as name:
        now = Version(ROOT, Path(name))
        now.run("analyze", "--pair", 2, 7)
        for n in (len(train) // 10, len(train), len(images)):
            save_idx(images[:n], np.resize(np.asarray(train.labels), n), now.folder / str(n))
            print(f"{n:,} digits: {now.run('analyze', n)}", flush=True)


def main(argv: list[str] | None = None) -> None:
    """Print a line for each piece of work."""
    parts = {"solver": solver, "runs": runs, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="MNIST, or other 8-bit digits with a test split")
    parser.add_argument("--part", choices=parts, action="append", help="default: all")
    parser.add_argument("--pair", nargs=2, default=[2, 7], metavar=("A", "B"))
    parser.add_argument("--repeats", type=int, default=31)
    parser.add_argument("--against", default="317259d", metavar="COMMIT", help="default: 1.1's")
    args = parser.parse_args(argv)
    for part in args.part or parts:
        parts[part](args)


if __name__ == "__main__":
    main()
