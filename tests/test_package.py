"""What the package promises: its public names, its layers, and the manual's examples."""

import ast
import importlib
import inspect
import re
import shlex
from importlib.util import resolve_name

import pytest
from helpers import ROOT

from digitfuzz._cli import main
from digitfuzz._statistics import _folds
from digitfuzz.analysis import _tuning

PUBLIC = {
    "digitfuzz": "Analysis Digits FuzzyHyperplaneSVC Review SphereMembership "
    "analyze compare cut export load load_run load_sample predict",
    "digitfuzz.datasets": "Digits load load_sample",
    "digitfuzz.preprocessing": "DigitNormalizer GradientFeatures ToneFeatures",
    "digitfuzz.membership": "AffinityMembership AgreementMembership ClassCentreMembership "
    "ConstantMembership FuzzyCMeans "
    "KernelTargetMembership "
    "MultiSphereClustering NeighbourMembership SphereMembership s_curve",
    "digitfuzz.svm": "FuzzyHyperplaneSVC FuzzySVC ParametricMarginSVC "
    "VagueSigmoidKernel VagueSigmoidSVC "
    "WithinClassScatterSVC fuzzy_degree vague_points vague_similarity",
    "digitfuzz.analysis": "",
    "digitfuzz.experiments": "compare_classifiers learning_curve sweep",
    "digitfuzz.plotting": "plot_digit plot_explanation plot_gallery plot_mistakes plot_pair "
    "plot_preview plot_review plot_spheres plot_style plot_writer",
}
LAYERS = [
    "__version__",
    "_checks",
    "_compile",
    "_threads",
    "_output",
    "datasets",
    "preprocessing",
    "_sheets",
    "_solvers",
    "membership",
    "svm",
    "_parallel",
    "_fields",
    "_copies",
    "_statistics",
    "_belief",
    "analysis",
    "_storage",
    "plotting",
    "_report",
    "experiments",
    "_runs",
    "_predict",
    "_origin",
    "_analyze",
    "_review",
    "_export",
    "_cli",
]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("tests/manual-1.*/*")),
]


def imports():
    """Yield (layer, file name, imported name) for the whole package."""
    for path in ROOT.glob("digitfuzz/**/*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            prefix = ""
            if isinstance(node, ast.ImportFrom):
                prefix = (
                    resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1])) + "."
                )
            if isinstance(node, ast.Import | ast.ImportFrom) and parts[1] not in (
                "__init__",
                "__main__",
            ):
                yield from ((parts[1], path.name, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_are_these_and_are_documented(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == PUBLIC[name].split()
    for public in module.__all__:
        assert "\n---" in inspect.getdoc(getattr(module, public))
        assert public in (ROOT / "docs/python.md").read_text("utf-8")


def test_imports_go_one_way():
    found = list(imports())
    for layer, file, name in found:
        if file == "_result.py" and name.startswith("digitfuzz._runs."):  # to save and to show
            continue
        if name.startswith("digitfuzz."):
            assert LAYERS.index(name.split(".")[1]) <= LAYERS.index(layer), (file, name)
            # Another package is used only through the names that its __init__ lists.
            assert name.split(".")[1] == layer or name.count(".") <= 2, (file, name)
            assert name.split(".")[1] == layer or "._" not in name.split(".", 1)[1], (file, name)
        else:
            assert "._" not in name, (file, name)
    assert {file for _, file, name in found if name.startswith("cvxopt")} == {"_cvxopt.py"}
    assert {layer for layer, _, name in found if name.startswith("matplotlib")} == {"plotting"}
    assert "_solvers" not in {layer for layer, _, name in found if name.startswith("sklearn")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_manuals_links_and_examples(page, tmp_path, monkeypatch):
    text, names = page.read_text("utf-8"), {}
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    # The examples must run. Other tests judge the results, so a shorter search will do.
    monkeypatch.setattr(_folds, "_FEW", 0)
    monkeypatch.setattr(_tuning, "_COSTS", (8.0,))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "csv":
            (tmp_path / "corrections.csv").write_text(code)
        if language == "python":
            exec(code, names)
        for line in code.splitlines() if language == "sh" else ():
            if line.startswith("digitfuzz ") and not line.startswith("digitfuzz review "):
                assert main(shlex.split(line, comments=True)[1:]) == 0, line
