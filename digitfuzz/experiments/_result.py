"""What every experiment's result does: say its findings, and draw itself."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from types import SimpleNamespace
from typing import Any

import pandas as pd

from .. import plotting
from .._checks import counted
from .._statistics import CONFIDENCE
from ._significance import LEVEL

ERROR = f"Error, % ({CONFIDENCE:.0%} interval)"
UNTUNED = (
    "C is not tuned for each membership. A membership also lowers C, and that alone may explain a "
    "gain. Tune C; at a fixed C, the control is ConstantMembership(like=yours)."
)


class Result(SimpleNamespace):
    """An experiment's tables. It shows as its findings, and in a notebook with their picture."""

    __eq__ = object.__eq__  # tables have no one truth value

    def __init__(self, lines: Iterable[str] = (), chart: tuple = (), **tables: Any) -> None:
        """`chart` has the arguments of `plot_curves` or, with one label only, of `plot_dots`."""
        super().__init__(_lines=list(lines), _chart=chart, **tables)

    def plot(self, ax: Any = None) -> Any:
        """Return a figure of the errors and their intervals, or draw on `ax` in your own style."""
        plot: Any = plotting.plot_curves if len(self._chart) == 3 else plotting.plot_dots
        return plot(*self._chart, ax=ax)

    def __repr__(self) -> str:
        return "\n".join(self._lines)

    def _repr_html_(self) -> str:
        picture = b64encode(self.plot()._repr_png_()).decode()
        return (
            f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'
            f'<img alt="The errors" src="data:image/png;base64,{picture}">'
        )


def in_percent(series: Any, x: Any, errors: pd.DataFrame) -> pd.DataFrame:
    """Return the table of a chart."""
    return pd.DataFrame({"series": series, "x": x}).join(100 * errors[["error", "low", "high"]])


def noise_name(share: float) -> str:
    """Name a level of noise."""
    return f"{100 * share:g}% wrong" if share else "labels as given"


def undecided(tests: pd.DataFrame) -> Iterator[str]:
    """Say why the differences that were not found were not."""
    found, few = int(sum(tests.p_value < LEVEL)), int(tests.too_few_splits.sum())
    if few:
        yield f"Too few splits to tell {counted(few, 'difference')} from chance; raise repeats."
    if found + few < len(tests):
        allowing = f", allowing for {len(tests)} comparisons" * (len(tests) > 1)
        yield (
            f"No {'other ' * bool(found + few)}difference is beyond chance at the {LEVEL:.0%} "
            f"level{allowing}. A small one may need more data to show."
        )
