"""One picture that explains the fuzzy band, on the bundled 4s and 9s."""

import numpy as np
from _experiment import launch, options, panels, save

from digitfuzz import analyze, load_sample
from digitfuzz.plotting import PALETTE

PAIR, REVIEW = (4, 9), 0.05
PLACES = np.array([-4, -2.6, -1.4, -0.6, -0.2, 0.2, 0.6, 1.4, 2.6, 4])  # in half-widths of the band


def main(argv: list[str] | None = None) -> None:
    """Draw all the digits as two heaps, the band between them, and some digits along the way."""
    args = options(__doc__, searches=False).parse_args(argv)
    result = analyze(load_sample(), PAIR, review=REVIEW, seed=args.seed)
    digits, (left, right) = result.readable, PAIR
    is_right = digits.label == right
    across = digits.centre.where(is_right, -digits.centre)
    decision = digits.decision.where(is_right, 1 - digits.decision)
    inside = decision.between(0, 1, "neither")
    misread = digits.predicted != digits.label
    edge, reach = across[inside].abs().max(), across.abs().max()

    figure, (heaps, row) = panels(2, 1, 3.9, height_ratios=[3, 1])
    bins = np.linspace(-reach, reach, 61)
    for k, (label, hatch) in enumerate(zip(PAIR, ("", "////"), strict=True)):
        style = {"color": PALETTE[k], "hatch": hatch, "ec": "white", "lw": 0, "alpha": 0.85}
        heaps.hist(across[digits.label == label], bins, label=f"labelled {label}", **style)
    heaps.axvspan(-edge, edge, color="#e4e4e4", linewidth=0, zorder=0)
    heaps.set(xlim=(-reach, reach), ylim=(0, 1.5 * heaps.get_ylim()[1]), xticks=[], ylabel="Digits")
    top = {"ha": "center", "va": "top", "transform": heaps.get_xaxis_transform()}
    heaps.axvline(0, 0, 0.5, color="black", linestyle=":", linewidth=0.8)
    heaps.text(0, 0.98, "The fuzzy\nband", size=10, weight="bold", **top)
    heaps.text(0, 0.8, "Too close to call\nfor the classifier", **top)
    for side, label in zip((-1, 1), PAIR, strict=True):
        heaps.text(side * (edge + reach) / 2, 0.98, f"Clearly a {label}", size=10, **top)
    heaps.legend(loc="upper right", bbox_to_anchor=(1, 0.85))
    heaps.set_title(
        f"The band holds {inside.sum()} of these {len(digits):,} digits, and "
        f"{(inside & misread).sum()} of the {misread.sum()} that the classifier misreads"
    )

    row.set(xlim=(-0.5, len(PLACES) - 0.5), ylim=(0, 1), yticks=[])
    shown = [(across - place * edge).abs().idxmin() for place in PLACES]
    for k, digit in enumerate(shown):
        picture = row.inset_axes((k - 0.4, 0, 0.8, 0.8), transform=row.transData)
        picture.imshow(result.picture(digit), cmap="gray", vmin=0, vmax=255)
        picture.set_axis_off()
        line = {"arrowstyle": "-", "color": "#888888", "linewidth": 0.6}
        row.annotate("", (across[digit], 0), (k, 0.85), heaps.transData, row.transData, line)
    row.set_xticks(range(len(shown)), [f"{round(decision[digit], 2):g}" for digit in shown])
    row.tick_params(length=0)
    row.spines[:].set_visible(False)
    row.set_xlabel(
        f"The decision value for {right}: 0 is clearly a {left}, 1 is clearly a {right}, and "
        "anything between is in the band"
    )
    save(args.out, "band", figure)


if __name__ == "__main__":
    launch(main)
