import os

import nbformat
from helpers import ROOT
from nbclient import NotebookClient


def test_the_notebook_runs_and_shows_pictures(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = NotebookClient(nbformat.read(ROOT / "docs/membership.ipynb", 4)).execute()
    shown = [
        out.data for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out
    ]
    analysis, digit, untuned, tuned, _ = shown
    assert "image/png" in digit
    assert all("<img" in one["text/html"] for one in (analysis, untuned, tuned))
    assert "ConstantMembership" in untuned["text/plain"]
    assert "ConstantMembership" not in tuned["text/plain"]
