"""Whether memberships lower the error when the wrong labels lie on hard digits.

Compares four memberships, with C and gamma tuned alike for each, on three pairs of digits.
"""

from typing import Any

import pandas as pd
from _experiment import dot_plot, launch, legend_below, options, panels, running, save
from _rivals import MEMBERSHIPS
from sklearn.model_selection import StratifiedKFold

from digitfuzz import FuzzyHyperplaneSVC, load_sample
from digitfuzz.experiments import WarmSearch, compare_classifiers

PAIRS = [(4, 9), (3, 5), (2, 7)]
NOISE = {"hard": [0.1, 0.2], "random": [0.2]}
METHODS = {"no μ": "none", "constant μ": "steep's mean", "sphere μ": "spheres", "steep μ": "steep"}
GRID = {"gamma": [0.25, 0.5, 1], "C": [0.0625, 0.25, 1, 4, 16]}


def main(argv: list[str] | None = None) -> None:
    """Write the mean errors, the tests and the picture."""
    args = options(__doc__).parse_args(argv)
    is_quick, inner = args.size == "quick", StratifiedKFold(3, shuffle=True, random_state=args.seed)
    digits = load_sample().subset(slice(600 if is_quick else None))
    grid: dict[str, Any] = {"gamma": [0.5], "C": [1]} if is_quick else GRID
    searches = {
        method: WarmSearch(FuzzyHyperplaneSVC(membership=MEMBERSHIPS[name]), grid, inner)
        for method, name in METHODS.items()
    }
    fits, tests = [], []
    for pair in PAIRS[: 1 if is_quick else None]:
        for kind, noise in NOISE.items():
            trial: dict[str, Any] = {
                "noise": noise,
                "noise_kind": kind,
                "repeats": 2 if is_quick else 10,
            }
            result = compare_classifiers(digits, pair, searches, **trial, **running(args))
            named = {"pair": "{} and {}".format(*pair), "kind": kind}
            fits.append(result.table.assign(**named))
            tests.append(result.tests.assign(**named))

    table = pd.concat(fits).rename(columns={"classifier": "method"})
    errors = table.groupby(["kind", "noise", "pair", "method"], sort=False).error
    table = (100 * errors.agg(error="mean", error_std="std")).reset_index()
    figure, row = panels(1, 3, 2.6, sharey=True, sharex=True)
    by_noise = table.groupby(["kind", "noise"], sort=False)
    for axes, ((kind, noise), panel) in zip(row, by_noise, strict=True):
        dot_plot(axes, panel, "Error, % (± standard deviation)", "pair", "error", "error_std")
        axes.set_title(f"{noise:.0%} wrong, {'on hard digits' if kind == 'hard' else 'at random'}")
    legend_below(figure)
    save(args.out, "hard-labels", table, figure)
    save(args.out, "hard-labels-tests", pd.concat(tests))


if __name__ == "__main__":
    launch(main)
