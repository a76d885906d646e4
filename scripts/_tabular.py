"""The tabular data sets, and users' own tables."""

from pathlib import Path

import numpy as np
import pandas as pd
from _experiment import ROOT
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from digitfuzz.datasets import read_rows

_BUNDLED = {"iris": load_iris, "wine": load_wine, "wdbc": load_breast_cancer}
NAMES = [*_BUNDLED, *sorted(path.stem for path in (ROOT / "data/tabular").glob("*.csv"))]


def load_table(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the features and labels of one of `NAMES`, or of a CSV with the label last."""
    if name in _BUNDLED:
        return _BUNDLED[name](return_X_y=True)
    path = ROOT / f"data/tabular/{name}.csv" if name in NAMES else Path(name)
    cells = read_cells(path)
    if cells.shape[1] < 2:
        raise ValueError(f"{path}: it needs columns of features and then a label")
    if pd.to_numeric(cells.iloc[0, :-1], errors="coerce").isna().all():
        cells = cells.set_axis(cells.iloc[0], axis=1).iloc[1:]
        cells = cells.loc[:, ~cells.columns.str.lower().isin(["", "id", "index"])]
    labels = cells.iloc[:, -1]
    for line in labels.index[labels == ""][:1]:
        raise ValueError(f"{path}: {line} has no label")
    return numbers(cells.iloc[:, :-1], path).to_numpy(), labels.str.replace(
        r"^(\d+)\.0*$", r"\1", regex=True
    ).to_numpy(str)


def read_cells(path: Path) -> pd.DataFrame:
    """Return a table's cells as text, indexed by their place, without empty rows or columns."""
    cells = pd.DataFrame.from_dict(dict(read_rows(path, spaces=False)), orient="index").fillna("")
    if cells.empty:
        raise ValueError(f"{path}: it is empty")
    return cells.loc[:, (cells != "").any()]


def numbers(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Convert cells to numbers, or name the first that is none."""
    values = cells.apply(pd.to_numeric, errors="coerce").astype(float)
    for row, column in np.argwhere(~np.isfinite(values.to_numpy()))[:1]:
        raise ValueError(
            f"{path}: {cells.index[row]}: '{cells.iat[row, column]}' is not a plain number "
            "such as 1234.5"
        )
    return values
