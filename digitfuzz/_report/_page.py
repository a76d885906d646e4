"""report.html: one file that works offline."""

import base64
import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from ..analysis._findings import Findings
from ..analysis._judge import VERDICTS
from ..analysis._words import sentences
from ..plotting import plot_review

_MOST_LISTED = 5000  # keeps the file to a few megabytes
_NEIGHBOURS, _EXAMPLES = 3, 4
_ACROSS = 32  # tiles a side in a sprite sheet; the style sheet assumes the same


def render_report(result: Findings) -> str:
    """Return the page."""
    samples, album, classes = result.samples, result._album, result.summary["classes"]
    order = samples.assign(clear=samples.verdict == "clear").sort_values(
        ["clear", "suspicion"], ascending=[True, False]
    )
    listed = np.sort(order.index[:_MOST_LISTED])
    readable = np.intersect1d(listed, result.readable.index)
    grades, neighbours = (
        result.surroundings(readable, _NEIGHBOURS)
        if len(readable)
        else (np.empty(0), np.empty(0, int))
    )
    by_style = result.readable.sort_values("membership", ascending=False).groupby(
        result.samples["style"]
    )
    examples = {sphere: rows.index[:_EXAMPLES] for sphere, rows in by_style}
    drawn = np.unique(np.concatenate([listed, neighbours.ravel(), *examples.values()]))

    def tiles(rows: Any) -> Any:
        return np.searchsorted(drawn, rows).tolist()

    table = samples.loc[listed].astype({"label": str, "predicted": "string", "rival": "string"})
    records = table.assign(tile=tiles(listed)).to_json(orient="records", double_precision=6)
    digits = dict(zip(listed, json.loads(records), strict=True))
    for k, row in enumerate(readable):
        own = [
            result._model.styles.owner == classes.index(samples.at[row, side])
            for side in ("label", "rival")
        ]
        digits[row] |= {
            "grades": [grades[k, spheres].round(2).tolist() for spheres in own],
            "near": tiles(neighbours[k]),
        }
    spheres = result.spheres.astype({"label": str}).to_dict("records")
    side = 32 if album.places[:, 1:].max() <= 32 else 64
    curve = io.BytesIO()
    plot_review(result).savefig(curve, format="png", dpi=150)

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html").render(
        findings=[one.text for one in sentences(result)],
        classes=classes,
        confusion=result.confusion.to_numpy().tolist(),
        pairs=result.pairs.head(10).to_dict("records"),
        spheres=spheres,
        duplicates=result.duplicates.head(200).to_dict("records"),
        verdicts=VERDICTS,
        total=len(samples),
        curve=base64.b64encode(curve.getvalue()).decode(),
        sheets={
            "portrait": _sprites([result.picture(row) for row in drawn], 32),
            "original": _sprites([album.original(row) for row in listed], side),
            "normalised": _sprites(list(255 - album.normalised[listed]), 32),
        },
        data={
            "digits": list(digits.values()),
            "ids": samples.id[drawn].tolist(),
            "classes": list(map(str, classes)),
            "spheres": [
                {
                    "label": s["label"],
                    "disowned": s["disowned"],
                    "tiles": tiles(examples.get(s["sphere"], [])),
                }
                for s in spheres
            ],
            "zeroWidth": result.summary["settings"]["zero_width"],
        },
    )


def _sprites(pictures: Sequence[np.ndarray], side: int) -> list[str]:
    """Pack pictures into square PNGs of 16 greys, in base64."""
    sheets = []
    for start in range(0, len(pictures), _ACROSS**2):
        sheet = Image.new("L", (_ACROSS * side,) * 2, 255)
        for k, picture in enumerate(pictures[start : start + _ACROSS**2]):
            if picture.size:
                height, width = (max(1, n * side // max(picture.shape)) for n in picture.shape)
                tile = Image.fromarray(picture).resize((width, height), Image.Resampling.BILINEAR)
                y, x = divmod(k, _ACROSS)
                sheet.paste(tile, (x * side + (side - width) // 2, y * side + (side - height) // 2))
        sheet = sheet.point(lambda tone: round(tone / 17))
        sheet.putpalette(np.repeat(np.arange(0, 256, 17), 3).tolist())
        sheet.save(file := io.BytesIO(), "PNG", bits=4)
        sheets.append(base64.b64encode(file.getvalue()).decode())
    return sheets
