"""`digitfuzz inspect`."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import plotting
from .._runs import load_run
from .._storage import check_file, write_picture
from ..analysis import Analysis, membership_sentences

_LISTED = 8  # styles
_SOME_TROUBLE = 3  # doubtful or misread digits beyond the usual, for a style to be listed


class _View(NamedTuple):
    """What to print, how to draw it, and the picture's usual name."""

    text: str
    draw: Callable[[], Any] | None
    name: str


def run(args: Namespace) -> None:
    """Print and draw the styles, or one case, style, writer or pair."""
    result = load_run(args.run)
    if args.id is not None:
        views = [_case(result, args.id)]
    elif args.style is not None:
        views = [_style(result, args.style)]
    elif args.writer is not None:
        views = [_writer(result, args.writer)]
    elif args.pair is not None:
        views = _pair(result, args.pair)
    else:
        views = [_styles(result)]
    for view in views[:1] if args.out else views:
        out, lines = args.out or args.run / f"{view.name}.png", [view.text]
        if view.draw is not None:
            check_file(out)
            write_picture(out, view.draw())
            lines.append(f"Picture: {out}")
        print(*filter(None, lines), sep="\n")


def _styles(result: Analysis) -> _View:
    styles = result.styles
    worst = styles[styles.trouble >= _SOME_TROUBLE].head(_LISTED)
    lines = [
        "The writing styles that give most trouble:"
        if len(worst)
        else "No writing style gives much more trouble than the rest of its class."
    ]
    for style in worst.to_dict("records"):
        errors = f", and {style['errors']:,} not read as labelled" if result.labelled else ""
        lines.append(
            f"  Style {style['sphere']}, a kind of {style['label']}: {style['doubtful']:,} of its "
            f"{style['size']:,} digits are doubtful{errors}. Its usual rival is {style['rival']}."
        )
    disowned = np.sum(~result.spheres.coherent & (result.spheres["size"] > 0))
    lines.append(
        f"The picture has all {len(styles):,} styles, and --style N lists one's digits. "
        f"spheres.csv has their radii, and the spheres that are no style ({disowned:,})."
    )
    return _View("\n".join(lines), partial(plotting.plot_spheres, result), "spheres")


def _pair(result: Analysis, pair: list[str]) -> list[_View]:
    the_map = _View("", partial(plotting.plot_pair, result, pair), "pair-map")
    why = result.explain(*pair)
    return [_View(str(why), partial(plotting.plot_explanation, why), "pair-explained"), the_map]


def _case(result: Analysis, id: str) -> _View:
    """Show a digit; or a case that holds several, with the most suspect of them."""
    if result.cases.table is result.samples or (row := result.find_case(id)) is None:
        return _digit(result, id)
    case = result.cases.table.loc[row].dropna()
    digits = result.readable[result.readable[result.cases.noun] == case.id]
    if digits.empty:
        return _View("\n".join(_facts(case)), None, "")
    view = _digit(result, digits.id[digits.suspicion.idxmax()])
    return view._replace(text="\n".join([*_facts(case), "", _listing(digits)]))


def _facts(row: pd.Series) -> list[str]:
    return [f"{column:16}{value}" for column, value in row.items()]


def _digit(result: Analysis, id: str) -> _View:
    digit = result.samples.loc[row := result.find(id)].dropna()
    lines = _facts(digit)
    if digit.verdict != "unreadable":
        lines += membership_sentences(result, [row])[0]
    return _View("\n".join(lines), partial(plotting.plot_digit, result, digit.id), f"digit-{row}")


def _style(result: Analysis, style: int) -> _View:
    members = result.readable[result.readable["style"] == style]
    members = members.sort_values("membership", ascending=False)
    return _View(_listing(members), partial(plotting.plot_style, result, style), f"style-{style}")


def _writer(result: Analysis, writer: str) -> _View:
    row = result.find_writer(writer)
    facts = result.writers.loc[row].dropna()  # type: ignore[union-attr]
    return _View(
        "\n".join(_facts(facts)), partial(plotting.plot_writer, result, writer), f"writer-{row}"
    )


def _listing(digits: pd.DataFrame) -> str:
    if digits.empty:
        return "No digit of this run has that style."
    columns = ["id", "label", "predicted", "membership", "verdict"]
    return digits[columns].dropna(axis=1, how="all").to_string(index=False)
