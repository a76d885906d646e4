import ast
import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from digitfuzz import _compile
from digitfuzz._solvers._smo import _smo

SOURCE = """
from digitfuzz._compile import compiled

@compiled
def outer(x):
    return inner(x) + 1

@compiled
def inner(x):
    return 2 * x
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the two loops afresh, as a new process would, call them, and count what is said."""
    (path := tmp_path / "loops.py").write_text(SOURCE)

    def run(expected=7):
        monkeypatch.setattr(_compile, "_uncached", set())
        spec = importlib.util.spec_from_file_location("loops", path)
        monkeypatch.setitem(sys.modules, "loops", module := importlib.util.module_from_spec(spec))
        exec(compile(path.read_text(), path, "exec"), vars(module))
        run.cache, said = Path(module.outer.dispatcher().stats.cache_path), []
        with _compile.on_compiling(lambda: said.append("compiling")):
            assert module.outer(3) == expected
        return len(said)

    return run


@pytest.mark.parametrize(("files", "length"), [("*.nbi", 0), ("*.nbi", 40), ("*.nbc", 40)])
def test_compiling_is_announced_once_and_a_damaged_cache_is_rebuilt(run, files, length):
    assert [run(), run()] == [1, 0]
    for path in run.cache.glob(files):
        path.write_bytes(path.read_bytes()[:length])
    assert [run(), run(), run()] == [1, 1, 0]


def test_a_cache_that_can_be_neither_read_nor_deleted_is_done_without(run):
    run()
    for path in run.cache.glob("*inner*.nbi"):
        path.unlink()
        path.mkdir()
    for path in run.cache.glob("*outer*"):
        path.unlink()
    assert run() == 1


def test_an_upgrade_of_a_loop_or_of_the_options_compiles_anew(run, tmp_path, monkeypatch):
    run()
    (tmp_path / "loops.py").write_text(SOURCE.replace("2 * x", "30 * x"))
    assert [run(91), run(91)] == [1, 0]
    monkeypatch.setattr(_compile, "_FASTMATH", ("nsz",))
    assert run(91) == 1


def foreign_names(source):
    """Return what a file's loops take from other files of ours, directly or through a constant."""
    imported, defined, pending = set(), {}, []
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and (node.level or "digitfuzz" in node.module):
            imported |= {alias.asname or alias.name for alias in node.names}
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", 0), ast.Store))
            defined |= {ast.unparse(name): [node.value] for name in stored}
        elif isinstance(node, ast.FunctionDef):
            defined[node.name] = node.body + node.args.defaults
    for node in ast.walk(tree):
        if "compiled" in map(ast.unparse, getattr(node, "decorator_list", ())):
            pending += node.body + node.args.defaults
    used = set()
    while pending:
        names = {node.id for node in ast.walk(pending.pop()) if isinstance(node, ast.Name)}
        pending += [node for name in names - used for node in defined.get(name, ())]
        used |= names
    return used & imported


def test_no_loop_is_built_from_another_file_whose_change_numba_would_miss():
    planted = SOURCE.replace("2 * x", "TWO * far(x)") + "from .a import ONE, far\nTWO = 2 * ONE"
    assert foreign_names(planted) == {"ONE", "far"}
    for path in ROOT.glob("digitfuzz/**/*.py"):
        assert not foreign_names(path.read_text("utf-8")), path


def test_a_compiled_function_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(_smo)) is _smo


def test_importing_the_solvers_loads_nothing_heavy():
    code = "import sys, digitfuzz._solvers; print({'numba', 'scipy', 'cvxopt'} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"set()"
    )
