"""A run, its next round and its export agree, and no run hides any digits."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, ROOT, save_png
from skimage.transform import rotate

from digitfuzz import Review, analyze, export, load, load_run, load_sample
from digitfuzz._cli import _analyze, main
from digitfuzz.datasets import as_decisions

FAST = [f"--set={name}={value}" for name, value in QUICK.items()]
SEVEN, OTHER = "7/5473.png", "7/5496.png"


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("digitfuzz._runs._draw", draw_nothing)
    return shutil.copytree(ROOT / "data/digits", Path("data"))


def draw_nothing(*arguments):
    for name in ("report.html", "gallery.png", "review.png"):
        (arguments[-1] / name).touch()


def command(line, *more):
    return main([*line.split(), *more])


def labels(digits):
    return dict(zip(digits.ids.tolist(), digits.labels.tolist(), strict=True))


def labels_in(run):
    return load_run(run).samples.set_index("id").label.to_dict()


def test_later_rounds_and_the_export_need_only_the_run(data, capsys, monkeypatch):
    pd.Series(labels(load(data))).replace(1, 4).to_csv("y.csv")
    Path("one.csv").write_text(f"{SEVEN},2\n{OTHER},drop\n2/6144.png,drop")
    Path("two.csv").write_text(f"{SEVEN},keep\n{OTHER},keep")
    first = "analyze data --labels y.csv --pair 2 7 --review 10% --seed 3 --corrections one.csv"
    assert command(first, "--out", "a", *FAST) == 0
    monkeypatch.chdir("a")
    assert command("analyze --run . --corrections ../two.csv --out ../b") == 0
    assert command("export --run . --corrections ../two.csv --out ../clean") == 0
    monkeypatch.chdir("..")
    before, after, clean = load_run("a"), labels_in("b"), labels(load("clean"))
    assert (after[SEVEN], after[OTHER], len(after)) == (2, 7, 59)
    assert after == {id: label for id, label in clean.items() if label != 4} and len(clean) == 89
    assert load_run("b").summary["origin"] == before.summary["origin"]
    assert export(before, "again").digits == 88

    data.rename("moved")
    capsys.readouterr()
    assert command("export --run b --out other") == 1
    assert "no longer there; give its new place as DATA" in capsys.readouterr().err
    assert command("export moved --run b --out other") == 0 and labels(load("other")) == clean


def test_only_what_can_be_loaded_again_is_recorded(data):
    changed, options = load(data), {"params": QUICK, "pair": (2, 7), "reference": None}
    changed.labels[40] = 7
    for digits in (changed, load(data).select(2, 7)):
        result = analyze(digits, **options)
        assert result.summary["origin"] is None
    with pytest.raises(ValueError, match="came from memory"):
        export(result, "clean")
    assert export(digits, "clean", {SEVEN: "drop"}, run=result).digits == 59
    assert load_sample().origin and load(np.zeros((2, 9, 9))).origin is None


def test_a_folder_keeps_its_decisions_until_they_are_withdrawn(data):
    Path("one.csv").write_text(f"{SEVEN},1\n{OTHER},drop")
    Path("two.csv").write_text(f"{SEVEN},2")
    assert command("analyze data --corrections one.csv --out run", *FAST) == 0
    (data / OTHER).unlink()
    with pytest.warns(UserWarning, match="not as the run read them"):
        assert export(load_run("run"), "clean", "one.csv").digits == 89
    assert command("analyze data --corrections two.csv --out run", *FAST) == 0
    assert labels_in("run")[SEVEN] == 2 and len(load_run("run").decisions) == 1
    log = Path("run/decisions.csv").read_bytes()
    assert command("analyze data --fresh --out run", *FAST) == 0
    assert labels_in("run")[SEVEN] == 7 and load_run("run").decisions.empty
    assert Path("run/decisions.csv").read_bytes().startswith(log)


def test_a_runs_decisions_are_not_passed_over_for_other_data():
    with pytest.raises(ValueError, match="not about them"):
        export("data", "clean", run=ROOT / "tests/analysis/stored/format-3")


def exported(folder):
    return pd.read_csv(f"{folder}/digits.csv", index_col="original_id", dtype=str)


def test_a_dispute_is_named_and_not_exported_until_it_is_settled(capsys):
    Path("a.csv").write_text(f"{SEVEN},1\n{OTHER},drop")
    Path("b.csv").write_text(f"{SEVEN},keep\n{OTHER},drop")
    assert command("export data --corrections a.csv --corrections b.csv --out clean") == 1
    assert f"{SEVEN} (a.csv: 1, b.csv: 7)" in capsys.readouterr().err
    assert not Path("clean").exists()
    assert export("data", "clean", ["a.csv", "b.csv", {SEVEN: 2}]).digits == 89
    assert exported("clean").label[SEVEN] == "2"


def test_only_best_changes_labels_that_no_person_changed(data):
    truth, wrong = labels(load(data)), ["2/6144.png", SEVEN, OTHER]
    given = pd.Series(truth).astype(str)
    missing = given.index.difference(wrong)[::9]
    given[wrong], given[missing] = "1", ""
    given.rename_axis("path").rename("label").to_csv(data / "list.csv")
    run = analyze(data / "list.csv", params=QUICK, jobs=1)
    export(run, "plain", {OTHER: "keep"})
    export(run, "best", {OTHER: "keep"}, best=True)
    plain, best = exported("plain"), exported("best")
    assert plain.label.to_dict() == {id: "1" if id in wrong else str(k) for id, k in truth.items()}
    assert best.label.to_dict() == {id: "1" if id == OTHER else str(k) for id, k in truth.items()}
    for table, by_model in ((plain, {*missing}), (best, {*missing, *wrong[:2]})):
        assert set(table.index[table.labelled_by == "model"]) == by_model
        assert table.index[table.labelled_by == "person"].tolist() == [OTHER]

    given[SEVEN] = "2"  # the run has no say on a label that it never saw
    given.rename_axis("path").rename("label").to_csv(data / "list.csv")
    export(data / "list.csv", "later", run=run, best=True)
    assert exported("later").loc[SEVEN, ["label", "labelled_by"]].tolist() == ["2", "source"]


def test_another_script_is_not_exported_as_western_digits():
    rng = np.random.default_rng(0)
    shapes = np.zeros((2, 28, 28))
    shapes[0, 4:24, 4:24:6] = shapes[0, 4, 4:23] = shapes[1, 4:24:6, 4:24] = 255
    shapes[1, 4:23, 14] = 255
    kinds = np.arange(60) % 2
    digits = load(np.array([rotate(shapes[k], rng.uniform(-9, 9)) for k in kinds], np.uint8))
    run = analyze(digits, jobs=1)
    with pytest.raises(ValueError, match="digitfuzz review"):
        export(digits, "clean", run=run)
    export(digits, "clean", {f"train-{k}": "শষ"[k % 2] for k in range(6)}, run=run)
    assert exported("clean").label[digits.ids].tolist() == ["শষ"[k] for k in kinds]


def test_a_run_never_hides_digits(data, sample, capsys):
    save_png(data / "test/7/a.png", sample.select(7).images[0])
    Path("link").symlink_to(data / "test")
    for out in ("data/test", "link", "data/7", "data/val"):
        assert command("analyze data --out", out) == 1
        assert "a part of the data" in capsys.readouterr().err
    whole = labels(load(data))
    for place in ("test", "run"):  # as an earlier version let it happen
        shutil.copytree(ROOT / "tests/analysis/stored/format-2", data / place, dirs_exist_ok=True)
    assert command("inspect data/run") == 0
    save_png(data / "7/.5.png", sample.images[0])
    digits = load(data)
    assert labels(digits) == whole and digits.skipped == ("7/.5.png: a hidden file",)


def test_an_edit_during_the_analysis_loses_neither_run(monkeypatch, capsys):
    def edit_meanwhile(*arguments, **options):
        Path("run/samples.csv").write_text("my notes")
        return analyze(*arguments, **options)

    shutil.copytree(ROOT / "tests/analysis/stored/format-2", "run")
    monkeypatch.setattr(_analyze, "analyze", edit_meanwhile)
    assert command("analyze data --out run", *FAST) == 1
    assert "run-new-1" in capsys.readouterr().err and len(labels_in("run-new-1")) == 90
    assert Path("run/samples.csv").read_text() == "my notes"


def test_one_array_of_features_serves_analyze_and_predict(data, capsys):
    for path in sorted(data.glob("*/*.png"))[::3]:
        (path.parent / "test").mkdir(exist_ok=True)
        path.rename(path.parent / "test" / path.name)
    digits = load(data)
    in_order = digits.labels[np.argsort(digits.splits == "test", kind="stable")]
    np.save("f.npy", np.random.default_rng(0).normal(np.eye(8)[in_order], 0.05))
    assert command("analyze data --features f.npy --out run", *FAST) == 0
    assert command("predict run data --features f.npy --out p.csv") == 0
    assert "f.npy, by order" in capsys.readouterr().err
    assert labels(load(data, "p.csv")) == labels(digits)


def test_a_batch_without_labels_is_exported_with_them(data):
    truth = labels(load(data))
    Path("batch").mkdir()
    for id in truth:
        shutil.copy(data / id, "batch")
    Path("c.csv").write_text("5473.png,9\n5496.png,drop")
    assert command("analyze batch --out run") == 0
    assert command("export --run run --corrections c.csv --out one") == 0
    assert command("export batch --corrections c.csv --out two") == 0
    one, two = (
        pd.read_csv(f"{name}/digits.csv", index_col="original_id") for name in ("one", "two")
    )
    assert one.equals(two) and one.label[one.labelled_by == "person"].to_dict() == {"5473.png": 9}
    assert sum(one.label.get(id[2:]) == label for id, label in truth.items()) >= 86

    shutil.copy(data / SEVEN, "batch/new.png")
    export("batch", "more", run="run")
    assert exported("more").loc["new.png", ["label", "labelled_by"]].tolist() == ["7", "model"]
    shutil.copy(data / SEVEN, "batch/6144.png")
    with pytest.raises(ValueError, match=r"'6144\.png' is no longer the picture"):
        export("batch", "stale", run="run")


def test_a_pair_run_labels_no_digit_of_another_class(data):
    given = pd.Series(labels(load(data)))
    given.drop(ones := given.index[given == 1][5:]).to_csv("y.csv")
    assert command("analyze data --labels y.csv --pair 2 7 --out run", *FAST) == 0
    export(load_run("run"), "clean")
    assert {labels(load("clean")).get(id, "") for id in ones} == {""}


def test_a_pair_review_takes_other_classes_and_a_download_that_takes_one_back(data):
    review = Review(analyze(data, (2, 7), params=QUICK))
    row = {"id": SEVEN, "correction": "1", "author": "ana", "time": "2026-01-01T00:00:00.000Z"}
    first = as_decisions(pd.DataFrame([row]))
    review.add(first)
    assert review.labels.set_index("id").best[SEVEN] == 1
    undo = first.assign(correction="undo", time="2026-01-02T00:00:00.000Z")
    pd.concat([first, undo]).to_csv("later.csv", index=False)
    review.add("later.csv")
    assert review.decisions.empty
