"""Measure how faithful the coloured ink is, and how often a trait is named by chance."""

import argparse
from pathlib import Path

import numpy as np

from digitfuzz import Analysis, Digits, analyze, load
from digitfuzz.analysis._strokes import centres_of_pair, matching_pixels
from digitfuzz.preprocessing import Pictures, find_ink


def moves(result: Analysis, digits: Digits, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Rub a tenth of the ink out of each original, and read it again from the start.

    Return how far each centre moves towards the digit's own class, for the tenth that speaks most
    for it, the tenth that speaks most against it, and a random tenth.
    """
    rng, classes = np.random.default_rng(0), np.array(result.summary["classes"])
    found = []
    for row, evidence in zip(rows, np.asarray(result.ink_evidence(rows)), strict=True):
        ink = np.pad(find_ink(digits.images[row]).tone, 4)
        y, x = np.nonzero(ink > 0.25)
        strength = evidence[matching_pixels(ink, 255 - result.picture(row, "normalised"))][y, x]
        copies = np.repeat(ink[None], 4, axis=0)
        for copy, order in zip(copies[1:], [-strength, strength, rng.random(len(y))], strict=True):
            tenth = np.argsort(order)[: len(y) // 10]
            copy[y[tenth], x[tenth]] = 0
        sides = np.searchsorted(classes, result.samples.loc[row, ["label", "rival"]].tolist())
        centres = centres_between(result, load(copies), *sides)
        found.append(centres[1:] - centres[0])
    return dict(zip(["for", "against", "random"], np.transpose(found), strict=True))


def centres_between(result: Analysis, digits: Digits, own: int, rival: int) -> np.ndarray:
    """Return the final model's centres for one class against another."""
    model = result._model
    X = model.features(digits, Pictures.of(digits.images, model.extractor.framing, 1), None, 1)
    return centres_of_pair(model.hyperplanes, X, own, rival)


def faithfulness(digits: Digits) -> None:
    """Print the moves for the most doubtful digits, and for digits at large."""
    result = analyze(digits, features="tone", reference=None)
    centre = result.readable.centre
    for name, rows in (
        ("doubtful", centre.nsmallest(100)),
        ("any", centre.sample(100, random_state=0)),
    ):
        moved = moves(result, digits, rows.index.to_numpy())
        random = abs(moved["random"]).mean()
        print(
            f"{name}: the tenth for the label moves the centre by {moved['for'].mean():+.2f}, the "
            f"tenth against it by {moved['against'].mean():+.2f}, and a random tenth by "
            f"±{random:.2f}. Ratios {-moved['for'].mean() / random:.1f} and "
            f"{moved['against'].mean() / random:.1f}."
        )


def false_traits(digits: Digits, draws: int) -> None:
    """Print how often a trait is named when the features know the label, but not the picture."""
    pair = np.unique(np.asarray(digits.labels))[-2:]
    digits, named = digits.select(*pair), 0
    for seed in range(draws):
        noise = np.random.default_rng(seed).normal(size=(len(digits), 5))
        features = noise + 1.5 * (digits.labels == pair[0])[:, None]
        result = analyze(digits, features=features, params={"C": 1}, reference=None)
        named += not result.explain(*pair).traits.empty
    print(f"With features that ignore the pictures, {named} of {draws} runs name a trait.")


def main(argv: list[str] | None = None) -> None:
    """Print both for the first digits of a collection."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--digits", type=int, default=3000)
    parser.add_argument("--draws", type=int, default=50)
    args = parser.parse_args(argv)
    digits = load(args.data).subset(slice(args.digits))
    faithfulness(digits)
    false_traits(digits, args.draws)


if __name__ == "__main__":
    main()
