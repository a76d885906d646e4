"""What reviewing buys: the error that remains, against the share reviewed."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..analysis._findings import Findings
from ._style import BLUE, DPI, GREY, ORANGE, WIDTH


def plot_review(result: Findings) -> Figure:
    """Plot the error outside the band as it widens, beside the plain margin's curve.

    Parameters
    ----------
    result : Analysis

    Returns
    -------
    Figure
    """
    titles = {"train": "Training digits, out of fold", "test": "Test digits"}
    splits = [split for split in titles if (result.readable.split == split).any()]
    figure = Figure((WIDTH, 2.8), DPI, layout="constrained")
    for split, axes in zip(
        splits, figure.subplots(1, len(splits), sharey=True, squeeze=False)[0], strict=True
    ):
        digits = result.readable[result.readable.split == split]
        wrong, details = (
            (digits.label != digits.predicted).to_numpy(bool),
            result.unlabelled.loc[digits.index],
        )
        used = result.summary[split]["band_share"]
        orders = (
            ("Fuzzy band", details.centre.abs() + details.spread, BLUE, "-"),
            ("Plain margin", details.centre.abs(), ORANGE, "--"),
        )
        widest = min(max(3 * used, 0.1), 1)
        # Beyond the plot, a last wrong digit would stretch the scale to 100%.
        reviewed = np.arange(min(int(widest * len(digits)) + 2, len(digits)))
        for name, key, colour, dashes in orders:
            left = wrong[np.argsort(key.to_numpy())][::-1].cumsum()[::-1][reviewed]
            axes.plot(
                reviewed / len(digits),
                left / (len(digits) - reviewed),
                dashes,
                color=colour,
                label=name,
                drawstyle="steps-post",
            )
        axes.axvline(used, color=GREY, linestyle=":", label="This run's band")
        axes.set_xlim(0, widest)
        axes.set_title(titles[split], size=9)
        axes.set_xlabel("Share of digits reviewed", size=8)
        axes.tick_params(labelsize=7.5)
        axes.spines[["top", "right"]].set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    figure.axes[0].set_ylim(0, max(figure.axes[0].get_ylim()[1], 0.001))
    figure.axes[0].set_ylabel("Error among the rest", size=8)
    figure.axes[-1].legend(fontsize=8, frameon=False)
    return figure
