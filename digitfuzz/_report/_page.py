"""The page itself, and report.html, which holds all that it needs in order to work offline."""

import html
import json
from base64 import b64encode
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from ..analysis import Analysis
from ._contents import overview, records
from ._explanations import explain_digits, explain_pair
from ._packing import pack_json
from ._pictures import by_urgency, choose_pictures

_TEMPLATES = Path(__file__).with_name("templates")
_STYLES = ("base", "views", "digits", "ask", "dialog", "charts")
# Explaining takes time, and the server does it for whatever is opened. The file has only these.
_MOST_DIGITS, _MOST_PAIRS = 300, 3


def render_report(result: Analysis) -> str:
    """Return report.html."""
    order = by_urgency(result.samples)
    rows = order[np.isin(order, result.readable.index)][:_MOST_DIGITS]
    pairs = result.pairs[np.fmax(result.pairs.errors, result.pairs.doubtful) > 0].head(_MOST_PAIRS)
    digits = explain_digits(result, rows)
    whys = [explain_pair(result, *pair) for pair in pairs[["first", "second"]].to_numpy().tolist()]
    told = {"explanations": digits, "explainedPairs": whys}
    return render_page(result, "offline", told, choose_pictures(result, digits, whys))


def render_page(result: Analysis, home: str, told: dict[str, Any], albums: dict[str, Any]) -> str:
    """Return the page for one of script/homes/, with what that home needs to be `told`."""
    run, script = overview(result) | told, _TEMPLATES / "script"
    # An import map lets the script's modules import each other inside one file.
    shared = [*script.glob("*.js"), *script.glob("charts/*.js"), *script.glob("views/*.js")]
    modules = {path.relative_to(script).as_posix(): path for path in shared}
    modules |= {f"home/{path.name}": path for path in script.glob(f"homes/{home}/*.js")}
    modules["kind.js"] = script / "kinds" / f"{result.cases.noun}.js"
    imports = {
        f"report/{name}": "data:text/javascript;base64," + b64encode(path.read_bytes()).decode()
        for name, path in sorted(modules.items())
    }
    findings = [html.escape(one["text"]) for one in run["findings"] if one["notable"]]
    # The user's text is either escaped, or packed in base64.
    return Template((_TEMPLATES / "report.html").read_text("utf-8")).substitute(
        title=html.escape(run["title"]),
        findings="".join(f"<li>{text}</li>" for text in findings),
        connections="'self'" if home == "served" else "'none'",
        style="".join((_TEMPLATES / f"style/{name}.css").read_text("utf-8") for name in _STYLES),
        data=json.dumps({"run": pack_json(run), "columns": records(result), "albums": albums}),
        modules=json.dumps({"imports": imports}),
    )
