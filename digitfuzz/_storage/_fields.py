"""The arrays that a run of fields adds to format 3."""

import json
from typing import Any

import numpy as np

from .._fields import FieldModel, Numbers, Reader
from ..analysis import Analysis
from ._archive import Arrays, read_table, table_arrays

_LAYERS = [f"model.fields.layer{depth}" for depth in range(3)]


def field_arrays(result: Analysis) -> dict[str, Any]:
    """Return them by name, or none if the run is of single digits."""
    if (model := result._model.fields) is None or result.fields is None:
        return {}
    return {
        **dict(zip(_LAYERS, model.reader.layers, strict=True)),
        "model.fields.digits": model.reader.numbers.digits,
        "model.fields.lengths": model.reader.numbers.lengths,
        "model.fields.marks": model.reader.marks,
        "model.fields.untyped": model.reader.untyped,
        "model.fields.spelling": json.dumps(model.reader.spelling),
        "model.fields.calibration": model.calibration,
        **table_arrays("fields", result.fields),
        "field_pictures.pixels": np.concatenate(result._field_pictures, axis=None),
        "field_pictures.shapes": np.array([picture.shape for picture in result._field_pictures]),
    }


def read_field_model(arrays: Arrays) -> FieldModel | None:
    """Return what reads new fields."""
    if _LAYERS[0] not in arrays:
        return None
    reader = Reader(
        [arrays[name] for name in _LAYERS],
        Numbers(arrays["model.fields.digits"], arrays["model.fields.lengths"]),
        arrays["model.fields.marks"],
        arrays["model.fields.untyped"],
        json.loads(arrays["model.fields.spelling"].item()),
    )
    return FieldModel(reader, arrays["model.fields.calibration"])


def read_fields(arrays: Arrays) -> dict[str, Any]:
    """Return the table and the pictures, as arguments for `Analysis`."""
    if "fields" not in arrays:
        return {}
    shapes = arrays["field_pictures.shapes"]
    flat = np.split(arrays["field_pictures.pixels"], shapes.prod(axis=1).cumsum())[:-1]
    return {
        "fields": read_table(arrays, "fields").fillna({"value": "", "reading": ""}),
        "_field_pictures": list(map(np.reshape, flat, shapes)),
    }
