"""Importing matplotlib, whatever backend the environment names."""

import os
import sys
from contextlib import suppress


def survive_foreign_backend() -> None:
    """Keep MPLBACKEND, as inherited from a notebook, from stopping matplotlib's import.

    No figure needs a backend. A usable one is still set, for the caller's own figures.
    """
    if "matplotlib" in sys.modules or not os.environ.get("MPLBACKEND"):
        return
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend
