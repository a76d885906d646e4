"""Sweep one parameter on a pair of digits, and set the galleries side by side."""

import json
from typing import Any

from _experiment import launch, options, save

from digitfuzz import load_sample
from digitfuzz.experiments import sweep


def value(text: str) -> Any:
    """Read a number, or else a name such as "linear"."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def main(argv: list[str] | None = None) -> None:
    """Write the galleries, and the training digits' out-of-fold measures for each value."""
    parser = options(__doc__, searches=False)
    parser.add_argument(
        "--data", help="anything that digitfuzz reads (default: the bundled digits)"
    )
    parser.add_argument("--pair", nargs=2, default=["2", "7"], metavar=("A", "B"))
    parser.add_argument("--parameter", default="zero_width", help="of FuzzyHyperplaneSVC")
    parser.add_argument("--values", nargs="+", type=value, default=[0.5, 0.75, 1.0])
    args = parser.parse_args(argv)

    digits = args.data or load_sample()
    result = sweep(digits, args.pair, args.parameter, args.values, seed=args.seed, progress=True)
    print(result)
    save(args.out, f"sweep-{args.parameter}", result.plot_galleries(ids=False), result.table)


if __name__ == "__main__":
    launch(main)
