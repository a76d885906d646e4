"""report.html: one file that works offline."""

import base64
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..analysis import Analysis
from ._contents import overview, records
from ._explanations import explain
from ._packing import pack_json, packed_size
from ._pictures import choose_pictures

_MOST_BYTES = 14_000_000  # of records and pictures, so that the page can still go by mail
_PICTURE_BYTES = 1_500_000  # that pictures get, however much the records take


def render_report(result: Analysis, folder: str = "digitfuzz-run") -> str:
    """Return the page, given the name of the run's folder."""
    explanations, run = explain(result), overview(result)
    data = {
        "run": pack_json(run | {"folder": folder} | explanations.for_page()),
        "columns": records(result),
    }
    drawn = np.array([answer["row"] for answer in run["spotCheck"]["drawn"]], int)
    room = max(_MOST_BYTES - packed_size(data), _PICTURE_BYTES)
    data["albums"] = choose_pictures(result, explanations, drawn, room)

    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    modules = dict(_modules(files(__package__) / "templates" / "script", "report"))
    return environment.get_template("report.html").render(
        title=run["title"], findings=run["findings"], data=data, modules=modules
    )


def _modules(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield an import map, which lets the script's modules import each other inside one file."""
    for entry in folder.iterdir():
        name = f"{prefix}/{entry.name}"
        if entry.is_dir():
            yield from _modules(entry, name)
        elif name.endswith(".js"):
            code = base64.b64encode(entry.read_bytes()).decode()
            yield name, f"data:text/javascript;base64,{code}"
