"""Packages whose public names are imported on first use.

scikit-learn and matplotlib each take about a second to import, and most commands need neither.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def importer(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a module's `__getattr__`, given the names that each of its submodules provides."""

    def find(name: str) -> Any:
        for home, names in homes.items():
            if name in names.split():
                return getattr(import_module(f".{home}", package), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
