"""Figs 1–2: a fuzzy hyperplane with its band, and the ordering of triangular numbers."""

import numpy as np
import pandas as pd
from _experiment import launch, legend_below, options, panels, save
from sklearn.datasets import make_blobs, make_moons

from digitfuzz import FuzzyHyperplaneSVC
from digitfuzz.plotting import MARKERS, PALETTE
from digitfuzz.svm import fuzzy_degree


def main(argv: list[str] | None = None) -> None:
    """Draw both figures."""
    args = options(__doc__, searches=False).parse_args(argv)

    data = {
        "linear": make_blobs(
            80, centers=[[2, 2.5], [4, 4]], cluster_std=0.7, random_state=args.seed
        ),
        "rbf": make_moons(80, noise=0.2, random_state=args.seed),
    }
    figure, grid = panels(1, 2, 3.3)
    for axes, (kernel, (X, y)) in zip(grid, data.items(), strict=True):
        # O_w exceeds I_w, since the paper's O_w = I_w leaves a band too thin to see.
        model = FuzzyHyperplaneSVC(
            2, vagueness=0.5, margin_width=0.5, zero_width=1, kernel=kernel
        ).fit(X, y)
        mesh = np.meshgrid(*np.linspace(X.min(axis=0) - 0.3, X.max(axis=0) + 0.3, 250).T)
        degree = model.fuzzy_decision(np.stack(mesh, -1).reshape(-1, 2)).reshape(250, 250)
        band = axes.pcolormesh(
            *mesh,
            np.ma.masked_where(degree % 1 == 0, degree),
            cmap="cividis_r",
            vmin=0,
            vmax=1,
            alpha=0.45,
        )
        axes.contour(*mesh, degree, [0.5], colors="black", linewidths=1)
        axes.plot([], color="black", linewidth=1, label="boundary, at degree 0.5")  # for the legend
        for label, name in enumerate(("negative", "positive")):
            axes.scatter(
                *X[y == label].T,
                s=12,
                color=PALETTE[1 - label],
                marker=MARKERS[1 - label],
                label=name,
            )
        axes.scatter(
            *model.support_vectors_.T,
            s=55,
            facecolors="none",
            edgecolors="black",
            linewidths=0.5,
            label="support vector",
        )
        axes.set(title=f"{kernel} kernel", xlabel="x₁", ylabel="x₂")
    figure.colorbar(band, ax=grid, label="Degree of the positive class, in the band")
    figure.suptitle("A fuzzy hyperplane and its band, with margin_width 0.5 and zero_width 1")
    legend_below(figure)
    save(args.out, "fig1-hyperplane", figure)

    cases = pd.DataFrame(
        {
            "centre": 0.3,
            "spread": [0.2, 0.6, 1.0, 0.2, 0.2, 0.2],
            "zero_width": [0.2, 0.2, 0.2, 0.4, 0.7, 1.1],
        }
    )
    cases["degree"] = [float(fuzzy_degree(*case)) for case in cases.to_numpy()]
    figure, grid = panels(2, 3, 3.8, sharex=True, sharey=True)
    corners = np.array([-1, 0, 1])
    for axes, case in zip(grid, cases.itertuples(), strict=True):
        axes.plot(corners * case.zero_width, [0, 1, 0], "--", color="#666666", label="fuzzy zero")
        axes.fill(
            case.centre + corners * case.spread,
            [0, 1, 0],
            color=PALETTE[0],
            alpha=0.6,
            label="output",
        )
        axes.set(
            title=f"spread {case.spread}, zero_width {case.zero_width}\ndegree {case.degree:.2f}",
            ylim=(0, 1.05),
        )
    figure.suptitle("The degree to which a fuzzy output is greater than the fuzzy zero")
    figure.supylabel("Membership", size=8)
    grid[4].set_xlabel("Value")
    legend_below(figure)
    save(args.out, "fig2-ordering", figure, cases)


if __name__ == "__main__":
    launch(main)
