"""The page itself, and report.html, which holds all that it needs in order to work offline."""

import base64
from collections.abc import Callable, Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..analysis import Analysis
from ._contents import overview, records
from ._explanations import explain_digits, explain_pair, membership_curve
from ._packing import pack_json, packed_size
from ._pictures import by_urgency, choose_pictures

_MOST_BYTES = 14_000_000  # of records and pictures, so that the file can still go by mail
_PICTURE_BYTES = 1_500_000  # that pictures get, however much the records take
# Explaining takes time, and the server does it for whatever is opened. The file has only these.
_MOST_DIGITS, _MOST_PAIRS = 300, 3


def render_report(result: Analysis) -> str:
    """Return report.html."""
    order = by_urgency(result.samples)
    rows = order[np.isin(order, result.readable.index)][:_MOST_DIGITS]
    pairs = result.pairs[np.fmax(result.pairs.errors, result.pairs.doubtful) > 0].head(_MOST_PAIRS)
    digits = explain_digits(result, rows)
    whys = [explain_pair(result, *pair) for pair in pairs[["first", "second"]].to_numpy().tolist()]

    def albums(taken: int) -> dict[str, Any]:
        return choose_pictures(result, digits, whys, max(_MOST_BYTES - taken, _PICTURE_BYTES))

    return render_page(result, "offline", {"explanations": digits, "explainedPairs": whys}, albums)


def render_page(
    result: Analysis,
    home: str,
    more: dict[str, Any],
    albums: Callable[[int], dict[str, Any]] = lambda taken: {},
) -> str:
    """Return the page for one of script/homes/, with what `more` that home needs to be told.

    `albums` gives its pictures, given the bytes that all else has taken.
    """
    run = overview(result) | {"membershipCurve": membership_curve(result)} | more
    data = {"run": pack_json(run), "columns": records(result)}
    data["albums"] = albums(packed_size(data))
    script = files(__package__) / "templates" / "script"
    modules = dict(_modules(script, "report"))
    modules |= _modules(script / "homes" / home, "report/home")
    modules["report/kind.js"] = _address(script / "kinds" / f"{result.cases.noun}.js")
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        title=run["title"], findings=run["findings"], home=home, data=data, modules=modules
    )


def _modules(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield an import map, which lets the script's modules import each other inside one file."""
    for entry in sorted(folder.iterdir(), key=str):
        if entry.is_dir() and entry.name not in ("homes", "kinds"):
            yield from _modules(entry, f"{prefix}/{entry.name}")
        elif entry.name.endswith(".js"):
            yield f"{prefix}/{entry.name}", _address(entry)


def _address(module: Traversable) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(module.read_bytes()).decode()}"
