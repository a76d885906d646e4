import os

import nbformat
from helpers import ROOT
from nbclient import NotebookClient


def test_the_notebook_runs_and_shows_pictures(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = NotebookClient(nbformat.read(ROOT / "docs/membership.ipynb", 4)).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if "text" in output]  # such as a warning
    analysis, digit, untuned, tuned, _ = (output.data for output in outputs)
    assert "image/png" in digit
    assert all("<img" in one["text/html"] for one in (analysis, untuned, tuned))
    assert "ConstantMembership" in untuned["text/plain"]
    assert "ConstantMembership" not in tuned["text/plain"]
