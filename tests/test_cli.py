import io
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import QUICK, ROOT

from digitfuzz import load, load_run
from digitfuzz._cli import main

DIGITS = str(ROOT / "data/digits")
STORED = str(ROOT / "tests/analysis/stored/format-4")
FAST = [f"--set={name}={value}" for name, value in QUICK.items()]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        encoding="utf-8",
        check=True,
        env=os.environ | environment,
    ).stdout


def test_from_analysis_to_prediction(tmp_path, capsys):
    assert main(["analyze", DIGITS, "--pair", "2", "7.0", "--review", "10%"]) == 0
    assert "gallery.png" in capsys.readouterr().out
    run = tmp_path / "digitfuzz-run"
    assert pd.read_csv(run / "samples.csv").decision.between(0, 1, "neither").sum() == 6

    assert main(["predict", str(run), DIGITS]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(table) == ["id", "predicted", "rival", "decision", "verdict", "p_misread", "cause"]
    assert list(table.predicted[30:]) == [2] * 30 + [7] * 30

    assert main(["inspect", str(run)]) == 0 and "are no style" in capsys.readouterr().out
    assert main(["inspect", str(run), table.id[40], "--out", "one.pdf"]) == 0
    assert "verdict" in (out := capsys.readouterr().out) and "whose radius is" in out
    assert main(["inspect", str(run), "--pair", "2", "7", "--out", "why.svg"]) == 0
    assert "What would help" in capsys.readouterr().out and (run / "explanation.png").is_file()
    assert (run / "spheres.png").exists() and (tmp_path / "one.pdf").read_bytes().startswith(
        b"%PDF"
    )


def test_rounds_of_review_add_up_and_end_in_a_clean_copy(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("digitfuzz.plotting.save_pictures", lambda *_: None)
    (tmp_path / "one.csv").write_text("id,corrections\n7/5473.png,2\n1/5351.png,drop\n")
    (tmp_path / "two.csv").write_text("id,correction\n2/6144.png,keep\n")
    quick = ["analyze", DIGITS, "--set", "C=8", "--set", "gamma=1", "--set", "membership=none"]
    assert main([*quick, "--out", "first"]) == 0
    assert (
        main([*quick, "--corrections", "one.csv"])
        == main([*quick, "--corrections", "two.csv"])
        == 0
    )
    run = load_run("digitfuzz-run")
    assert sorted(run.decisions.correction) == ["2", "drop", "keep"]
    assert (run.classifier.C, run.classifier.membership) == (8, None)

    assert (
        main(["export", DIGITS, "--corrections", "digitfuzz-run/decisions.csv", "--out", "clean"])
        == 0
    )
    clean = load("clean")
    assert (
        dict(zip(clean.ids, clean.labels, strict=True))
        == run.samples.set_index("id").label.to_dict()
    )
    capsys.readouterr()
    assert main(["compare", "first", "digitfuzz-run"]) == 0
    assert "Both runs have 89 digits, with 1 relabelled" in capsys.readouterr().out

    assert main([*quick, "--fresh", "--corrections", "two.csv"]) == 0
    assert list(load_run("digitfuzz-run").decisions.correction) == ["keep"]
    assert {"2", "drop"} <= set(pd.read_csv("digitfuzz-run/decisions.csv").correction)


def test_a_writer_a_style_and_a_pair_are_drawn(tmp_path, capsys):
    data = str(ROOT / "data/writers")
    assert main(["analyze", data, "--pattern", "{writer}/{label}/*", "--out", "run", *FAST]) == 0
    style = load_run("run").samples.query("style == 0").id
    for flags in (["--writer", "writer-05"], ["--style", "0"], ["--pair", "1", "7"]):
        assert main(["inspect", "run", *flags]) == 0
    listed = set(capsys.readouterr().out.split())
    assert len(style) > 1 and listed & set(load_run("run").samples.id) == set(style)
    assert len([*tmp_path.glob("run/writer-*.png"), *tmp_path.glob("run/[sp][ta]*-*.png")]) == 4
    assert main(["inspect", "run", "--writer", "nobody"]) == 1
    assert "the writers are writer-" in capsys.readouterr().err


def test_a_narrow_console_and_a_foreign_backend_stop_nothing(tmp_path):
    for digit, name in (("2", "二"), ("7", "七")):
        shutil.copytree(f"{DIGITS}/{digit}", tmp_path / "data" / name)
    code = (
        "from digitfuzz._cli import main; "
        "assert not any(main(line.split()) for line in "
        f"['analyze data --out run {' '.join(FAST)}', "
        "'inspect run --pair 二 七', 'predict run data'])"
    )
    out = python(code, PYTHONIOENCODING="cp1252", MPLBACKEND="nowhere")
    assert "\\u4e8c" in out and "\n二/6144.png,二,七," in out


def test_preview_says_how_the_data_was_read(awkward, capsys):
    assert main(["preview", str(awkward[0])]) == 0
    out = capsys.readouterr().out
    for fact in ("a folder per class", "dark on light", "four (46)", "Unreadable: four/broken.png"):
        assert fact in out
    assert "Unreadable: four/blank.png: blank" in out


@pytest.mark.parametrize(
    ("command", "name"),
    [(["preview", f"{DIGITS}/7/5473.png"], "a.pdf"), (["inspect", STORED], "a.png")],
)
def test_only_our_own_pictures_are_drawn_over(command, name, tmp_path):
    assert main([*command, "--out", name]) == main([*command, "--out", name]) == 0
    (tmp_path / name).write_text("mine")
    assert main([*command, "--out", name]) == 1 and (tmp_path / name).read_text() == "mine"


def test_a_preview_among_the_digits_is_not_a_digit(tmp_path):
    shutil.copy(f"{DIGITS}/7/5473.png", tmp_path)
    assert main(["preview", "."]) == 0 and list(load(".").ids) == ["5473.png"]


def test_a_new_run_takes_away_the_pictures_of_the_old(tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    assert main(["inspect", "run"]) == main(["inspect", "run", f"{DIGITS}/7/5473.png"]) == 0
    assert len(list(run.glob("*.png"))) == 5
    (run / "digit-0.png").write_text("mine")
    load_run(run).save(run)
    assert {path.stem for path in run.glob("*.png")} == {
        "gallery",
        "review",
        "explanation",
        "digit-0",
    }


@pytest.mark.parametrize(
    ("edit", "flags"),
    [
        (("p_best_wrong\n", "p_best_wrong,Correction\n"), []),
        (("5473.png,train,7", "5473.png,train,2"), ["--corrections", "run/samples.csv"]),
    ],
)
def test_a_review_made_in_the_run_folder_is_not_overwritten(edit, flags, tmp_path, capsys):
    table = shutil.copytree(STORED, tmp_path / "run") / "samples.csv"
    table.write_text(review := table.read_text().replace(*edit))
    assert main(["analyze", DIGITS, "--out", "run", *flags]) == 1
    assert "rename it" in capsys.readouterr().err and table.read_text() == review


def test_predict_keeps_unreadable_rows_and_other_files(awkward, tmp_path, capsys):
    assert (
        main(["predict", str(awkward[2]), str(awkward[0] / "four/broken.png"), "--out", "p.csv"])
        == 0
    )
    assert (tmp_path / "p.csv").read_text().splitlines()[1] == "broken.png,,,,unreadable,,"
    assert "damaged" in capsys.readouterr().err
    (tmp_path / "p.csv").write_text("my labels")
    assert main(["predict", str(awkward[2]), DIGITS, "--out", "p.csv"]) == 1
    assert (tmp_path / "p.csv").read_text() == "my labels"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "nowhere"], "nowhere: no such file"),
        (["analyze", DIGITS, "--pair", "2", "9"], "no class 9"),
        (["analyze", f"{DIGITS}/2", "--reference", "none"], "no labels"),
        (["analyze", "--review", "5"], "like 5%"),
        (["analyze", "--set", "vagueness"], "like vagueness=0.3"),
        (["analyze", DIGITS, "--set", "v=1"], "the parameters are C, "),
        (["analyze", DIGITS, "--features", "none.npy"], "none.npy: No such file"),
        (["inspect", STORED, "--writer", "a"], "writers are unknown"),
        (["analyze", "--corrections", "none.csv"], "none.csv: No such file"),
        (["analyze", "--out", __file__], "this is a file"),
        (["predict", ".", DIGITS], "not a digitfuzz run"),
        (["predict", STORED, DIGITS, "--out", "p.xlsx"], "end its name in .csv"),
        (["inspect", STORED, "nobody"], "no digit has the id"),
        (["preview", "."], "no pictures"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(arguments, cause, capsys, tmp_path):
    with pytest.raises(SystemExit) as stop:
        sys.exit(main(arguments))
    lines = capsys.readouterr().err.splitlines()
    assert stop.value.code and len(lines) == 1 and cause in lines[0]
    assert not list(tmp_path.iterdir())


def test_help_loads_nothing_heavy():
    assert (
        python(
            "import sys, digitfuzz._cli as c; c.parser().format_help(); print('numpy' in "
            "sys.modules)"
        )
        == "False\n"
    )


def test_predicting_loads_neither_the_analysis_nor_its_libraries():
    code = (
        f"import sys; from digitfuzz._cli import main; main(['predict', '{DIGITS}/7/5473.png']); "
        "print({'sklearn', 'matplotlib', 'digitfuzz.analysis._result'} "
        "& set(sys.modules))"
    )
    assert python(code).endswith("set()\n")


def test_compiled_code_runs_where_nothing_can_be_cached():
    # Leaving numba only a cache locator that does not apply is a read-only install, even for root.
    code = (
        "import numpy as np; from digitfuzz._solvers import Kernel; "
        "print(Kernel()(np.eye(1), np.eye(1)))"
    )
    assert python(code, NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator") == "[[1.]]\n"
