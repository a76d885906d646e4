"""Find under which noise a membership beats a tuned SVC, and by how much.

Tries four kinds of wrong label on three pairs of digits, with C and gamma tuned alike for all.
"""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from _experiment import launch, legend_below, options, panels, running, save
from _rivals import MEMBERSHIPS
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold

from digitfuzz import FuzzyHyperplaneSVC, load_sample
from digitfuzz.experiments import WarmSearch, compare_classifiers
from digitfuzz.plotting import plot_curves
from digitfuzz.svm import FuzzySVC

PAIRS, NOISE = [(4, 9), (3, 5), (2, 7)], [0.1, 0.2, 0.3]
KINDS = {
    "random": "Flipped at random",
    "stray": "Digits of other classes",
    "hard": "Flipped on hard digits",
    "machine": "By a weak classifier",
}
METHODS = {
    "No membership": "none",
    "Steep spheres": "steep",
    "Nearest neighbours": "neighbours",
    "Neighbours' agreement": "agreement",
}
GRID = {"gamma": [0.25, 0.5, 1], "C": [0.0625, 0.25, 1, 4, 16]}


def measure(pair: tuple[int, int], kind: str | None, args: Namespace) -> pd.DataFrame:
    """Return each classifier's error at each level of noise, and its test against the SVC."""
    is_quick, inner = args.size == "quick", StratifiedKFold(3, shuffle=True)
    grid: dict[str, Any] = {"gamma": [0.5], "C": [4]} if is_quick else GRID
    models: dict[str, Any] = {"SVC": FuzzySVC()}  # without a membership, an ordinary one
    models |= {name: FuzzyHyperplaneSVC(membership=MEMBERSHIPS[m]) for name, m in METHODS.items()}
    result = compare_classifiers(
        load_sample().subset(slice(500 if is_quick else None)),
        pair,
        {name: WarmSearch(model, grid, inner) for name, model in models.items()},
        baseline="SVC",
        noise=NOISE[2 if is_quick else 0 :] if kind else 0,
        noise_kind=kind or "random",
        repeats=2 if is_quick else 5,
        **running(args),
    )
    table = result.table.groupby(["classifier", "noise"], sort=False)[["error", "detection"]].mean()
    tests = result.tests.rename(columns={"first": "classifier"}).set_index(table.index.names)
    table = table.join(tests[["difference", "low", "high", "p_value"]]).reset_index()
    return table.assign(kind=kind or "none", pair="{} and {}".format(*pair))


def draw(table: pd.DataFrame) -> Figure:
    """Draw the mean of the pairs: the errors above, and the gains over the SVC below."""
    by_point = table.groupby(["kind", "classifier", "noise"], sort=False)
    mean = 100 * by_point[["error", "difference"]].mean().fillna(0)
    # The pairs share no digit, so their intervals add as those of independent errors do.
    reach = 100 * by_point.apply(lambda p: np.linalg.norm(p.high - p.difference) / len(p))
    mean = mean.assign(
        gain=-mean.difference, low=-mean.difference - reach, high=reach - mean.difference
    )
    mean = mean.reset_index().eval("noise = 100 * noise")
    figure, grid = panels(2, len(KINDS), 4.2, sharex=True)
    for (kind, title), above, below in zip(KINDS.items(), *np.split(grid, 2), strict=True):
        own, first = (
            mean[mean.kind.isin(["none", kind])].set_index(["classifier", "noise"]),
            above is grid[0],
        )
        errors, gains = own[["error"]], own[["gain", "low", "high"]]
        plot_curves(errors.reset_index(), "", "Test error, %" * first, ax=above)
        label = "Gain over the SVC, points\n(shaded: 95% interval)" * first
        plot_curves(gains.reset_index(), "Wrong labels, %", label, ax=below)
        above.set_title(title)
        below.autoscale(axis="y")
        below.set_xticks(own.index.unique("noise"))
        for axes in (above, below):
            axes.get_legend().remove()
    figure.suptitle("Does a membership help against wrong training labels?")
    legend_below(figure, 5)
    return figure


def main(argv: list[str] | None = None) -> None:
    """Write the errors, the tests and the picture."""
    args = options(__doc__).parse_args(argv)
    pairs = PAIRS[: 1 if args.size == "quick" else None]
    table = pd.concat([measure(pair, kind, args) for kind in (None, *KINDS) for pair in pairs])
    save(args.out, "memberships", table)
    save(args.out, "memberships", draw(table))


if __name__ == "__main__":
    launch(main)
