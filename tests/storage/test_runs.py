import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from numpy.testing import assert_allclose, assert_equal
from pandas.testing import assert_frame_equal

from digitfuzz import Review, load, load_run
from digitfuzz._storage import _runs, append_decisions, read_log
from digitfuzz._storage._archive import write_archive
from digitfuzz.datasets import answers_of, decide, read_corrections
from digitfuzz.plotting import plot_digit, plot_spheres

STORED = ROOT / "tests/analysis/stored"


@pytest.fixture
def run(awkward, tmp_path):
    return Path(shutil.copytree(awkward[2], tmp_path / "run"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def saved_over_itself(name, tmp_path, **options):
    """Check that no column of any table is lost or changed, and return the run as it is now."""
    folder = shutil.copytree(STORED / name, tmp_path / name)
    load_run(folder).save(folder)
    for path in (STORED / name).glob("*.csv"):
        old, new = (pd.read_csv(one, **options) for one in (path, folder / path.name))
        # Writers and pairs are ranked anew.
        if by := {"writers": ["writer"], "pairs": ["first", "second"]}.get(path.stem):
            old, new = (one.sort_values(by, ignore_index=True) for one in (old, new))
        assert_frame_equal(new[old.columns], old, obj=path.name)
    return load_run(folder)


def test_a_loaded_run_is_the_run(awkward):
    data, result, folder = awkward
    loaded = load_run(folder)
    for name, table in result.tables().items():
        assert_frame_equal(loaded.tables()[name], table, check_exact=True)
    assert loaded.summary == result.summary
    assert_frame_equal(loaded.predict(data), result.predict(data), check_exact=True)


def test_pictures_come_back_whole_however_many_parts_they_take(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(_runs, "_PART", demo._pictures.frames.size // 3 - 1)
    write_archive(tmp_path, (arrays := dict(_runs._arrays(demo))).items())
    assert "album.frames.ink.3" in arrays
    assert_equal(vars(load_run(tmp_path)._pictures), vars(demo._pictures))


def test_a_run_has_the_answers_logged_since_and_no_save_loses_them(run, awkward, monkeypatch):
    monkeypatch.setattr("digitfuzz._runs._draw", lambda *_: None)
    result = awkward[1]
    a, b = result.cases.ids[:2].tolist()
    checks = {a: result.cases.checks[0], b: "p-of-other-data", "gone": "p0"}
    append_decisions(run, decide(dict.fromkeys(checks, "drop"), read_log(run), check=checks))
    before = contents(run)
    loaded = load_run(run)
    assert answers_of(loaded.decisions).to_dict() == {a: "drop"}
    assert contents(run) == before
    for saved in (result, loaded):
        saved.save(run)
        assert (run / "decisions.csv").read_bytes() == before["decisions.csv"]
    loaded.save(run / "copy")
    assert read_log(run / "copy").equals(loaded.decisions)


def test_a_run_stored_in_format_1_still_opens_whole(tmp_path):
    """Never rebuild this fixture: it stands for what users have on disk."""
    run, expected = load_run(STORED / "format-1"), pd.read_csv(STORED / "format-1-predictions.csv")
    found = run.predict(ROOT / "data/digits")
    assert list(found.predicted) == list(expected.predicted) and list(found.verdict) == list(
        expected.verdict
    )
    assert_allclose(found.decision, expected.decision, atol=1e-3)
    assert plot_spheres(run).axes and plot_digit(run, run.samples.id[0]).axes
    with pytest.warns(UserWarning, match="earlier-run-1"):
        again = saved_over_itself("format-1", tmp_path)
    assert_frame_equal(again.predict(ROOT / "data/digits"), found)
    assert found.p_misread[found.verdict == "clear"].max() < 0.1
    assert run.classifier.C == 16 and run.classifier.support_vectors_.shape == (15, 392)


def test_a_run_stored_in_format_2_still_opens_whole(tmp_path):
    """Never rebuild this fixture either."""
    run, expected = load_run(STORED / "format-2"), pd.read_csv(STORED / "format-2-predictions.csv")
    found, texts = run.predict(ROOT / "data/digits"), ["id", "predicted", "rival", "verdict"]
    assert found[texts].to_numpy().tolist() == expected[texts].to_numpy().tolist()
    assert_allclose(found.decision, expected.decision, atol=2e-3)
    # Version 1.1 took an outlier's reading for a guess, and so overstated its chance.
    same = np.isclose(found.p_misread, expected.p_misread, atol=2e-3)
    assert same.mean() > 0.5 and (found.p_misread < expected.p_misread)[~same].all()
    assert run.samples.second_opinion.isna().all() and len(run.spot_check(5)) == 5
    assert saved_over_itself("format-2", tmp_path).decisions.equals(run.decisions)


def test_a_run_stored_in_format_3_still_opens_whole(tmp_path):
    """Nor this one. It has a spot check, a second opinion and a dropped digit."""
    run, expected = load_run(STORED / "format-3"), pd.read_csv(STORED / "format-3-predictions.csv")
    found, texts = run.predict(ROOT / "data/digits"), ["id", "predicted", "rival", "verdict"]
    assert found[texts].to_numpy().tolist() == expected[texts].to_numpy().tolist()
    numbers = ["decision", "p_misread"]
    assert_allclose(found[numbers], expected[numbers], atol=2e-3)
    assert run.summary["spot_check"]["answers"] == 5 and run.samples.second_opinion.notna().any()
    assert run.removed.pictures.has_ink().tolist() == [True]
    assert saved_over_itself("format-3", tmp_path).decisions.equals(run.decisions)


def test_a_run_stored_in_format_4_still_opens_whole(tmp_path):
    """Nor this one. It has the evidence of a review, and a log."""
    run, expected = load_run(STORED / "format-4"), pd.read_csv(STORED / "format-4-predictions.csv")
    found = run.predict(load(ROOT / "data/digits").select(2, 7))
    assert found.predicted.tolist() == expected.predicted.tolist()
    assert_allclose(
        found[["decision", "p_misread"]], expected[["decision", "p_misread"]], atol=2e-3
    )
    assert Review(run).labels.best.astype(str).value_counts().to_dict() == {
        "7": 30,
        "2": 29,
        "drop": 1,
    }
    assert saved_over_itself("format-4", tmp_path).decisions.equals(run.decisions)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_run_of_an_earlier_format_can_be_reviewed(version):
    run = load_run(STORED / f"format-{version}")
    review = Review(run)
    review.answer({(asked := review.ask(1).id[0]): "drop"})
    labels = review.labels.set_index("id")
    assert labels.best[asked] == "drop" and set(review.decisions.id) == {asked, *run.decisions.id}
    assert np.mean(labels.best[run.readable.id].to_numpy() == run.readable.label) > 0.85


@pytest.mark.parametrize(("name", "alike"), [("format-3-fields", 0.7), ("format-4-fields", 1)])
def test_a_stored_run_of_fields_still_opens_whole_and_reads_alike(tmp_path, name, alike):
    """It finds lines and marks by the bundled networks, which therefore may not change."""
    run = load_run(STORED / name)
    texts = {"dtype": {"value": str, "reading": str, "predicted": str}}
    expected = pd.read_csv(STORED / f"{name}-predictions.csv", **texts)
    found = run.predict(load(ROOT / "data/fields/fields.csv").subset(slice(80, None)))
    assert found.predicted.tolist() == expected.predicted.tolist()
    assert np.mean(found.verdict == expected.verdict) >= alike  # format 4's `clear` is stricter
    assert_allclose(found.p_misread, expected.p_misread, atol=2e-3)
    # A sphere's doubtful digits are now those in the band alone.
    saved_over_itself(name, tmp_path, usecols=lambda column: column != "doubtful", **texts)


def test_an_unknown_recipe_is_named(demo, tmp_path):
    write_archive(tmp_path, (dict(_runs._arrays(demo)) | {"model.features": "future"}).items())
    with pytest.raises(ValueError, match=r"recipe 'future' is not one of tone.*upgrade"):
        load_run(tmp_path)


def test_no_cell_starts_a_formula_and_escaped_ids_work_as_corrections(awkward, tmp_path):
    data, _, run = awkward
    for path in run.glob("*.csv"):
        assert not [
            cell
            for row in csv.reader(path.read_text().splitlines())
            for cell in row
            if cell.startswith("=")
        ]
    assert "\n'=nine/0.png,train,'=nine," in (run / "samples.csv").read_text()
    (tmp_path / "fix.csv").write_text("'=nine/0.png,drop\nfour\\<b>.png,'=nine\n")
    decided = answers_of(read_corrections(tmp_path / "fix.csv", load(data), str))
    assert decided.to_dict() == {"=nine/0.png": "drop", "four/<b>.png": "=nine"}


def test_somebody_elses_files_are_not_overwritten(tmp_path, demo):
    (tmp_path / "summary.json").write_text("{}")
    with pytest.raises(ValueError, match="not from a digitfuzz run"):
        demo.save(tmp_path)
    assert contents(tmp_path) == {"summary.json": b"{}"}


def test_a_save_that_fails_leaves_the_earlier_run_whole(run, monkeypatch):
    def full_disk(*arguments):
        raise OSError("no space left")

    before = contents(run)
    monkeypatch.setattr("digitfuzz._storage._runs.write_archive", full_disk)
    monkeypatch.setattr("digitfuzz._runs._draw", lambda *_: None)
    with pytest.raises(OSError, match="no space"):
        load_run(STORED / "format-1").save(run)
    assert contents(run) == before


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("model.npz", lambda data: data[:-99], "damaged .*checksum"),
        ("model.json", lambda data: data[:20], "damaged"),
        ("model.json", lambda data: b"[]", "damaged"),
        (
            "model.json",
            lambda data: json.dumps(json.loads(data) | {"version": 5}).encode(),
            "version 5.*newer",
        ),
    ],
)
def test_a_damaged_or_newer_run_is_refused(run, name, change, cause):
    (run / name).write_bytes(change((run / name).read_bytes()))
    with pytest.raises(ValueError, match=cause):
        load_run(run)
