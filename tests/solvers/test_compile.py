import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from digitfuzz._compile import on_compiling
from digitfuzz._solvers._smo import smo
from digitfuzz._solvers._warm_up import warming_up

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
def announcements(tmp_path, monkeypatch):
    """Import the two loops afresh, as a new process would, call them, and count what is said."""
    (path := tmp_path / "loops.py").write_text(SOURCE)

    def run():
        spec = importlib.util.spec_from_file_location("loops", path)
        monkeypatch.setitem(sys.modules, "loops", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        said = []
        with on_compiling(lambda: said.append("compiling")):
            assert module.outer(3) == 7
        run.cache = Path(module.outer.stats.cache_path)
        return len(said)

    return run


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_compiling_is_announced_once_and_a_damaged_cache_is_rebuilt(announcements, files):
    assert [announcements(), announcements()] == [1, 0]
    for length in (0, 40):
        for path in announcements.cache.glob(files):
            path.write_bytes(path.read_bytes()[:length])
        assert [announcements(), announcements()] == [1, 0]


def test_a_compiled_function_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(smo)) is smo


def test_importing_the_solvers_loads_nothing_heavy():
    code = "import sys, digitfuzz._solvers; print({'numba', 'scipy', 'cvxopt'} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"set()"
    )


def test_only_a_first_run_starts_a_helper_to_compile_the_solver(announcements, monkeypatch):
    helpers, start = [], subprocess.Popen

    def record(*arguments, **options):
        helpers.append(start(*arguments, **options))
        return helpers[-1]

    monkeypatch.setattr(subprocess, "Popen", record)
    for _ in range(2):
        with warming_up():
            announcements()
        assert [helper.returncode for helper in helpers] == [0]
