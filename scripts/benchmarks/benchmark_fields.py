"""Measure the analysis of fields on a table with the columns path and value.

reading   fields read rightly out of fold
mistyped  average precision, with a tenth of the values mistyped
new       a quarter of the fields is held out and predicted
speed     time and memory, beside all of MNIST and with ten times the fields (Linux)
"""

import argparse
import multiprocessing
import re
import resource
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from digitfuzz import Digits, analyze, load
from digitfuzz.datasets import typed_values


def digits_of(values: Iterable[str]) -> np.ndarray:
    """Return values without their separators."""
    return np.array([re.sub(r"\D", "", value) for value in values])


def mistype(value: str, rng: np.random.Generator) -> str:
    """Change, drop, add or transpose a digit."""
    while True:
        at, digit = (
            rng.choice([m.start() for m in re.finditer(r"\d", value)]),
            str(rng.integers(10)),
        )
        before, own, after = value[:at], value[at], value[at + 1 :]
        swapped = after[0] + own + after[1:] if after[:1].isdigit() else own + after
        typed = before + rng.choice([digit + after, after, digit + own + after, swapped])
        if re.sub(r"\D", "", typed) not in ("", re.sub(r"\D", "", value)):
            return typed


def reading(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Compare the readings with the values."""
    report(pd.DataFrame(analyze(fields, fields=True, jobs=args.jobs).fields)[scored])


def report(table: pd.DataFrame) -> None:
    """Print how some rows of a run's fields were read."""
    right, clear = digits_of(table.value) == digits_of(table.reading), table.verdict == "clear"
    print(f"Read rightly: {right.mean():.1%}; exactly: {np.mean(table.value == table.reading):.1%}")
    print(f"Clear: {clear.mean():.1%}; mislabelled: {np.sum(table.verdict == 'mislabelled')}")


def mistyped(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Plant slips, and see how they rank."""
    rng = np.random.default_rng(0)
    wrong = rng.permutation(len(fields)) < len(fields) / 10
    pairs = zip(typed_values(fields), wrong, strict=True)
    values = [mistype(value, rng) if is_wrong else value for value, is_wrong in pairs]
    result = analyze(load(list(fields.images), values), fields=True, jobs=args.jobs)
    table, planted = pd.DataFrame(result.fields)[scored], wrong[scored]
    accused = table.verdict == "mislabelled"
    print(f"Average precision: {average_precision_score(planted, table.suspicion):.3f}")
    print(
        f"Of {planted.sum()} mistyped, {np.sum(accused & planted)} are in {accused.sum()} accused"
    )
    print(f"In all, {wrong.sum()} are mistyped; the run says {result.summary['wrong_labels']}")


def new(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Predict fields that the run has not seen."""
    held = np.arange(len(fields)) % 4 == 1
    result = analyze(fields.subset(~held), fields=True, jobs=args.jobs)
    report(pd.DataFrame(result.fields)[scored[~held]])
    table = result.predict(fields.subset(held)).assign(value=typed_values(fields.subset(held)))
    clear = table[table.verdict == "clear"]
    wrong = np.sum(digits_of(clear.value) != digits_of(clear.predicted))
    right = np.mean(digits_of(table.value) == digits_of(table.predicted))
    print(f"New fields: {len(table)}, {right:.1%} read rightly; {len(clear)} are clear")
    print(f"Wrong among those: {wrong}; with separators: {np.sum(clear.value != clear.predicted)}")


def timed(path: str, times: int, jobs: int) -> tuple[float, float]:
    """In a process of its own: return seconds and peak gigabytes. `times` is 0 for digits."""
    data, rng = load(path), np.random.default_rng(0)
    if times > 1:  # stretched at random, so that they are no copies
        images = [stretched(image, rng) for _ in range(times) for image in data.images]
        data = load(images, typed_values(data) * times)
    start = time.perf_counter()
    analyze(data, fields=bool(times), jobs=jobs)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def stretched(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a picture that is widened in some places and narrowed in others."""
    width = image.shape[1]
    knots = np.r_[0, np.cumsum(rng.uniform(0.7, 1.3, 8))]
    columns = np.interp(np.linspace(0, 8, width), range(9), knots / knots[-1] * (width - 1))
    return image[:, columns.astype(int)]


def speed(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Time whole analyses, one after another."""
    runs = {"MNIST": (args.mnist, 0), "fields": (args.table, 1), "ten times": (args.table, 10)}
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        found = {name: pool.submit(timed, *run, args.jobs).result() for name, run in runs.items()}
    table = pd.DataFrame(found, ["seconds", "gigabytes"]).T
    print(table.assign(over_the_last=table.seconds / table.seconds.shift()).round(2))


def main() -> None:
    """Run the chosen parts."""
    parts = {part.__name__: part for part in (reading, mistyped, new, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--part", choices=parts, action="append", help="default: all but speed")
    parser.add_argument("--mnist", help="a folder of IDX files, for the speed")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    if "speed" in (args.part or ()) and not args.mnist:
        parser.error("the speed needs --mnist")
    fields = load(args.table)
    scored = np.arange(len(fields)) % 4 != 0  # settings were chosen on the others
    for name in args.part or ("reading", "mistyped", "new"):
        parts[name](fields, scored, args)


if __name__ == "__main__":
    main()
