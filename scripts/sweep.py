"""Sweep one parameter on a pair of digits, and set the galleries side by side."""

import json
from typing import Any

import pandas as pd
from _experiment import launch, options, save, side_by_side

from digitfuzz import analyze, load, load_sample
from digitfuzz.plotting import plot_gallery

_COLUMNS = ("digits", "errors", "in_band", "errors_in_band")


def value(text: str) -> Any:
    """Read a number, or else a name such as "linear"."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def main(argv: list[str] | None = None) -> None:
    """Write the galleries, and the training digits' out-of-fold counts for each value."""
    parser = options(__doc__, searches=False)
    parser.add_argument(
        "--data", help="anything that digitfuzz reads (default: the bundled digits)"
    )
    parser.add_argument("--pair", nargs=2, default=["2", "7"], metavar=("A", "B"))
    parser.add_argument("--parameter", default="zero_width", help="of FuzzyHyperplaneSVC")
    parser.add_argument("--values", nargs="+", type=value, default=[0.5, 1.0, 1.5])
    args = parser.parse_args(argv)
    digits = load(args.data) if args.data else load_sample()

    galleries, rows = {}, []
    for setting in args.values:
        result = analyze(digits, args.pair, params={args.parameter: setting}, seed=args.seed)
        galleries[f"{args.parameter} = {setting}"] = plot_gallery(result, page=True)
        counts = {name: result.summary["train"][name] for name in _COLUMNS}
        rows.append({args.parameter: setting, **counts})
    save(args.out, f"sweep-{args.parameter}", side_by_side(galleries), pd.DataFrame(rows))


if __name__ == "__main__":
    launch(main)
