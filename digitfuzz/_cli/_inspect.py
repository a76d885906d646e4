"""`digitfuzz inspect`."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from .. import plotting
from .._runs import load_run
from .._storage import check_picture, write_picture
from ..analysis import Analysis


class _View(NamedTuple):
    """What to print, how to draw it, and the picture's usual name."""

    text: str
    draw: Callable[[], Any]
    name: str


def run(args: Namespace) -> None:
    """Print and draw the styles, or one digit, style, writer or pair."""
    result = load_run(args.run)
    if args.id is not None:
        view = _digit(result, args.id)
    elif args.style is not None:
        view = _style(result, args.style)
    elif args.writer is not None:
        view = _writer(result, args.writer)
    elif args.pair is not None:
        view = _View("", partial(plotting.plot_pair, result, args.pair), "pair-map")
    else:
        view = _styles(result)
    out = args.out or args.run / f"{view.name}.png"
    check_picture(out)
    write_picture(out, view.draw())
    print(*filter(None, [view.text, f"Picture: {out}"]), sep="\n")


def _styles(result: Analysis) -> _View:
    spheres = result.spheres[
        ["label", "sphere", "size", "radius", "disowned", "band_share", "errors"]
    ]
    table = spheres.assign(
        radius=spheres.radius.map("{:.3f}".format),
        disowned=spheres.disowned.map({True: "yes", False: "no"}),
        band_share=spheres.band_share.map("{:.1%}".format),
    )
    note = "A sphere that is not disowned is a writing style; --style N lists its digits."
    return _View(
        f"{table.to_string(index=False)}\n{note}", partial(plotting.plot_spheres, result), "spheres"
    )


def _digit(result: Analysis, id: str) -> _View:
    digit = result.samples.loc[row := result.find(id)].dropna()
    text = "\n".join(f"{column:16}{value}" for column, value in digit.items())
    return _View(text, partial(plotting.plot_digit, result, digit.id), f"digit-{row}")


def _style(result: Analysis, style: int) -> _View:
    members = result.readable[result.readable["style"] == style]
    return _View(_listing(members), partial(plotting.plot_style, result, style), f"style-{style}")


def _writer(result: Analysis, writer: str) -> _View:
    draw = partial(plotting.plot_writer, result, writer)
    row = result.find_writer(writer)
    facts = result.writers.loc[row].dropna()  # type: ignore[union-attr]
    return _View(
        "\n".join(f"{name:16}{value}" for name, value in facts.items()), draw, f"writer-{row}"
    )


def _listing(digits: pd.DataFrame) -> str:
    columns = ["id", "label", "predicted", "membership", "verdict"]
    return digits.sort_values("membership", ascending=False)[columns].to_string(index=False)
