"""`digitfuzz inspect`."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .. import plotting
from .._runs import load_run
from .._storage import check_file, write_picture
from ..analysis import Analysis, membership_sentences

_LISTED = 8  # styles
_SOME_TROUBLE = 3  # doubtful or misread digits beyond the usual, for a style to be listed

_View = tuple[list[str], dict[str, Callable[[], Any]]]
"""The lines to print, and how to draw each picture, by its usual name."""


def run(args: Namespace) -> None:
    """Print and draw the styles, or one case, style, writer or pair."""
    result = load_run(args.run)
    kinds: dict[str, Any] = {"id": _case, "style": _style, "writer": _writer, "pair": _pair}
    views = (kinds[k](result, what) for k in kinds if (what := getattr(args, k)) is not None)
    lines, pictures = next(views, None) or _styles(result)
    for name in list(pictures)[: 1 if args.out else None]:
        check_file(out := args.out or args.run / f"{name}.png")
        write_picture(out, pictures[name]())
        lines.append(f"Picture: {out}")
    print(*lines, sep="\n")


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
    return lines, {"spheres": partial(plotting.plot_spheres, result)}


def _pair(result: Analysis, pair: list[str]) -> _View:
    why = result.explain(*pair)
    return [str(why)], {
        "pair-explained": partial(plotting.plot_explanation, why),
        "pair-map": partial(plotting.plot_pair, result, pair),
    }


def _case(result: Analysis, id: str) -> _View:
    """Show a digit; or a case that holds several, with the most suspect of them."""
    if result.cases.table is result.samples or (row := result.find_case(id)) is None:
        return _digit(result, id)
    case = result.cases.table.loc[row]
    digits = result.readable[result.readable[result.cases.noun] == case.id]
    if digits.empty:
        return _facts(case), {}
    _, picture = _digit(result, digits.id[digits.suspicion.idxmax()])
    return [*_facts(case), "", _listing(digits)], picture


def _digit(result: Analysis, id: str) -> _View:
    lines = _facts(digit := result.samples.loc[row := result.find(id)])
    if digit.verdict != "unreadable":
        lines += membership_sentences(result, [row])[0]
    return lines, {f"digit-{row}": partial(plotting.plot_digit, result, digit.id)}


def _style(result: Analysis, style: int) -> _View:
    members = result.readable[result.readable["style"] == style]
    text = _listing(members.sort_values("membership", ascending=False))
    return [text], {f"style-{style}": partial(plotting.plot_style, result, style)}


def _writer(result: Analysis, writer: str) -> _View:
    row = result.find_writer(writer)
    lines = _facts(result.writers.loc[row])  # type: ignore[union-attr]
    return lines, {f"writer-{row}": partial(plotting.plot_writer, result, writer)}


def _facts(row: pd.Series) -> list[str]:
    return [f"{column:16}{value}" for column, value in row.dropna().items()]


def _listing(digits: pd.DataFrame) -> str:
    if digits.empty:
        return "No digit of this run has that style."
    columns = ["id", "label", "predicted", "membership", "verdict"]
    return digits[columns].dropna(axis=1, how="all").to_string(index=False)
