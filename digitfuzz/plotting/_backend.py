"""Importing matplotlib, whatever backend the environment names."""

import os
import sys
import threading
from contextlib import suppress

_importing = threading.Lock()


def import_matplotlib() -> None:
    """Import it although MPLBACKEND, as inherited from a notebook, names one that is not here.

    No figure needs a backend. A usable one is still set, for the caller's own figures.
    """
    with _importing:
        if "matplotlib" in sys.modules or not os.environ.get("MPLBACKEND"):
            return
        backend = os.environ.pop("MPLBACKEND")
        try:
            import matplotlib
        finally:
            os.environ["MPLBACKEND"] = backend
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = backend
