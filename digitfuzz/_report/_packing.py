"""Data as compressed text. script/unpack.js undoes each step."""

import base64
import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

_MISSING = -(2**31)
_EFFORT = 2  # of zlib's 9: more takes several times as long, to save a tenth


def pack(data: bytes) -> str:
    """Return bytes deflated, in base64."""
    return base64.b64encode(zlib.compress(data, _EFFORT)).decode()


def pack_json(value: Any) -> str:
    """Pack anything that JSON can hold."""
    return pack(json.dumps(value, separators=(",", ":"), allow_nan=False).encode())


def number_column(numbers: np.ndarray, places: int = 0) -> dict[str, Any]:
    """Pack numbers, of which some may be NaN, to so many decimal places."""
    scaled = np.rint(numbers * 10**places)
    scaled = scaled.clip(_MISSING + 1, -_MISSING - 1)
    return {"codes": _pack_integers(np.nan_to_num(scaled, nan=_MISSING)), "scale": 10**places}


def text_column(parts: Iterable[pd.Series]) -> dict[str, Any]:
    """Pack the values of some parts, end to end, as text: each distinct one of a part once."""
    codes: list[np.ndarray] = []
    texts: list[str] = []
    for part in parts:
        own, distinct = pd.factorize(part)
        codes.append(np.where(own < 0, _MISSING, own + len(texts)))
        texts += map(str, distinct.tolist())
    return {"codes": _pack_integers(np.concatenate(codes)), "texts": pack_json(texts)}


def _pack_integers(values: np.ndarray) -> str:
    # All the lowest bytes come first, and so on: the higher ones then deflate to almost nothing.
    return pack(values.astype("<i4").view(np.uint8).reshape(-1, 4).T.tobytes())
