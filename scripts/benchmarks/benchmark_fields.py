"""Measure the analysis of fields on a table with the columns path and value.

reading   with all values: fields read rightly out of fold, and fields to check
mistyped  the same, with a tenth of the values mistyped
untyped   600 fields without any value, and then after 100 answers by a simulated reviewer
new       a quarter of the fields is held out and predicted
marks     runs on composed numbers read others, with marks that they were not taught
"""

import argparse
import re
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from digitfuzz import Digits, Review, analyze, load
from digitfuzz.datasets import typed_values
from digitfuzz.preprocessing import find_ink

sys.path.insert(0, str(Path(__file__).parents[1]))
from build_field_example import compose

# By the form of a run's values, the forms that it then reads. A 9 is any digit.
FORMS = {
    "9999": "9999 99.99 99,99 -9999 9-9 99/9 99:99 99% (999) <999 999+ #999 99×9 [99] 99@ ±99 "
    "§999 {99} $999 999?",
    "99.9": "99.9 9999 999 -99.9 99.9- 99/9 99-9 99.9%",
}
# No network was taught these signs, and no setting was chosen on them.
UNSEEN = "₹999 999₽ 99‰ 999† ≈999 ≤999 √999 99→9 999★ ₪999 99≠9 №999 999℃ ₩999 ⌈99⌉ 99∞ ♀99 999☐ "
UNSEEN += "⟨99⟩ 99↑"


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
    start = time.process_time()
    table = pd.DataFrame(analyze(fields, fields=True, jobs=args.jobs).fields)[scored]
    right, exact = digits_of(table.value) == digits_of(table.reading), table.value == table.reading
    print(f"Read rightly: {right.mean():.1%}; exactly: {exact.mean():.1%}")
    print(f"Not clear: {np.mean(table.verdict != 'clear'):.1%}")
    print(f"Best value in doubt: {np.mean(table.p_best_wrong > 0.1):.1%}")
    print(f"CPU time: {time.process_time() - start:.0f} s")


def mistyped(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Plant slips, and see how they rank."""
    rng = np.random.default_rng(0)
    wrong = rng.permutation(len(fields)) < len(fields) / 10
    pairs = zip(typed_values(fields), wrong, strict=True)
    values = [mistype(value, rng) if is_wrong else value for value, is_wrong in pairs]
    result = analyze(load(list(fields.images), values), fields=True, jobs=args.jobs)
    table, planted = pd.DataFrame(result.fields)[scored], wrong[scored]
    print(f"Average precision: {average_precision_score(planted, table.suspicion):.3f}")
    print(pd.crosstab(planted, table.verdict, rownames=["mistyped"]))
    print(f"In all, {wrong.sum()} are mistyped; the run says {result.summary['wrong_labels']}")


def untyped(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Read without values, and review."""
    fields = fields.subset(np.flatnonzero(scored)[:600])
    result = analyze(load(list(fields.images)), fields=True, jobs=args.jobs)
    table, review = pd.DataFrame(result.fields), Review(result)
    truth = pd.Series(typed_values(fields), table.id)
    report(truth, table.reading, table.verdict == "clear")
    print(f"The run expects to be wrong on {review.left}")
    start = time.process_time()
    for _ in range(10):
        review.answer(truth[review.ask(10).id])
    right = digits_of(truth) == digits_of(review.labels.best)
    print(f"After 100 answers, {right.mean():.1%} are right and {np.sum(~right)} wrong")
    print(f"The review expects to be wrong on {review.left}")
    print(f"CPU time of a round: {(time.process_time() - start) / 10:.1f} s")


def new(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Predict fields that the run has not seen."""
    held = np.arange(len(fields)) % 4 == 1
    table = analyze(fields.subset(~held), fields=True, jobs=args.jobs).predict(fields.subset(held))
    report(pd.Series(typed_values(fields.subset(held))), table.predicted, table.verdict == "clear")


def report(truth: pd.Series, readings: pd.Series, clear: pd.Series) -> None:
    """Print how some fields were read without their values."""
    wrong = digits_of(truth) != digits_of(readings)
    inexact = truth.to_numpy() != readings.to_numpy()
    print(f"Of {len(truth)}, {1 - wrong.mean():.1%} are read rightly, and {clear.sum()} are clear")
    print(f"Wrong among those: {wrong[clear].sum()}; with their marks: {inexact[clear].sum()}")


def marks(fields: Digits, scored: np.ndarray, args: argparse.Namespace) -> None:
    """Compose fields from MNIST's test digits, 100 to learn from and 60 of each form to read."""
    digits, rng = load(args.mnist).select(split="test"), np.random.default_rng(0)
    images = [digits.select(k).images for k in range(10)]

    def draw(k: int) -> np.ndarray:
        return find_ink(images[k][int(rng.integers(len(images[k])))]).tone

    def written(form: str, count: int) -> tuple[list[np.ndarray], list[str]]:
        values = [re.sub("9", lambda _: str(rng.integers(10)), form) for _ in range(count)]
        return [compose(value, draw, rng) for value in values], values

    for taught, forms in [*FORMS.items(), ("9999", UNSEEN)]:
        result = analyze(load(*written(taught, 100)), fields=True, jobs=args.jobs)
        wrong = 0
        for form in forms.split():
            pictures, values = written(form, 60)
            # A few at a time, since a whole batch of one odd form would give itself away.
            table = pd.concat(result.predict(load(pictures[k : k + 6])) for k in range(0, 60, 6))
            exact = table.predicted == [value.replace(",", ".") for value in values]
            clear = table.verdict == "clear"
            wrong += np.sum(clear & ~exact)
            print(
                f"After {taught}, {form:6}: {exact.sum():2} read exactly, {clear.sum():2} clear, "
                f"{np.sum(clear & ~exact)} clear and wrong"
            )
        print(f"In all, {wrong} of {60 * len(forms.split())} are clear and wrong")


def main() -> None:
    """Run the chosen parts."""
    parts = {part.__name__: part for part in (reading, mistyped, untyped, new, marks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--part", choices=parts, action="append", help="default: all but marks")
    parser.add_argument("--mnist", help="a folder of IDX files, for the marks")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    if "marks" in (args.part or ()) and not args.mnist:
        parser.error("the marks need --mnist")
    fields = load(args.table)
    scored = np.arange(len(fields)) % 4 != 0  # settings were chosen on the others
    for name in args.part or ("reading", "mistyped", "untyped", "new"):
        parts[name](fields, scored, args)


if __name__ == "__main__":
    main()
