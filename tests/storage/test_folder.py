import json
import shutil
import threading
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from helpers import ROOT
from kills import forks, killed_at

from digitfuzz import _output
from digitfuzz._storage import write_own
from digitfuzz._storage._archive import read_archive, write_archive
from digitfuzz._storage._folder import FORMAT, check_target, replacing

TEXTS = ("samples.csv", "summary.json", "report.html")


def fill(folder, tag, *extra):
    write_archive(folder, [("tag", tag)])
    for name in (*TEXTS, *extra):
        (folder / name).write_text(json.dumps({"format": FORMAT, "tag": tag}))


def save(folder, tag, *extra):
    with replacing(folder) as new:
        fill(new, tag, *extra)


def opened(folder):
    with read_archive(folder) as (arrays, _):
        return arrays["tag"].item()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def tags(folder):
    """Of the files that a person would open."""
    paths = [folder / name for name in (*TEXTS, "writers.csv", "mistakes.png")]
    return {json.loads(path.read_bytes())["tag"] for path in paths if path.exists()}


@pytest.fixture
def run(tmp_path):
    save(tmp_path / "run", "old", "writers.csv")
    (tmp_path / "run/notes.txt").write_text("mine")
    write_own(tmp_path / "run/style-3.png", b"drawn")
    return tmp_path / "run"


@forks
def test_a_kill_at_any_step_leaves_one_whole_run_and_the_next_save_tidies_up(run, tmp_path):
    seen = []
    for point in count():
        folder = shutil.copytree(run, tmp_path / str(point))
        died = killed_at(point, partial(save, folder, "new", "mistakes.png"))
        before = contents(folder)
        seen.append(opened(folder))
        assert contents(folder) == before and len(tags(folder)) <= 1
        assert seen[-1] == "new" or contents(run).items() <= before.items()
        killed_at(point // 2, partial(save, folder, "newer"))
        assert opened(folder) in (seen[-1], "newer") and len(tags(folder)) <= 1
        save(folder, "last")
        assert opened(folder) == "last" and tags(folder) == {"last"}
        assert {path.name for path in folder.iterdir()} == {
            *(*TEXTS, "model.json", "model.npz", "notes.txt", ".digitfuzz")
        }
        if not died:
            break
    assert seen == sorted(seen, reverse=True) and min(seen.count("old"), seen.count("new")) > 8


@forks
def test_a_first_save_that_is_killed_leaves_a_whole_run_or_none(tmp_path):
    for point in count():
        died = killed_at(point, partial(save, folder := tmp_path / str(point), "new"))
        try:
            assert opened(folder) == "new"
        except ValueError as error:
            assert "not a digitfuzz run" in str(error) and not tags(folder)
        save(folder, "last")
        assert len(contents(folder)) == 5 and tags(folder) == {"last"}
        if not died:
            break


def test_an_edit_made_after_an_interrupted_save_survives(run, monkeypatch):
    def replace(source, target, real=Path.replace):
        if source.name == "summary.json":
            raise KeyboardInterrupt
        return real(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        save(run, "new")
    finished = shutil.copytree(run, run.with_name("finished"))
    with pytest.raises(KeyboardInterrupt), replacing(finished):
        raise KeyboardInterrupt
    assert all(b'"new"' in contents(finished)[name] for name in TEXTS)
    (run / "samples.csv").write_text("my notes")
    with pytest.raises(ValueError, match="--corrections"):
        save(run, "newer")
    assert (run / "samples.csv").read_text() == "my notes" and opened(run) == "new"


def test_a_file_that_is_in_use_leaves_the_run_as_it_is(run, monkeypatch):
    def held(path, mode="r", *rest, real=Path.open, **options):
        if path == run / "samples.csv" and mode != "rb":  # as by a spreadsheet on Windows
            raise PermissionError
        return real(path, mode, *rest, **options)

    old = contents(run)
    monkeypatch.setattr(Path, "open", held)
    with pytest.raises(ValueError, match=r"samples\.csv.*another program"):
        save(run, "new")
    assert contents(run) == old


def test_a_save_in_progress_is_left_alone(run, monkeypatch):
    monkeypatch.setattr(_output, "_PATIENCE", 0.01)
    with replacing(run) as new:
        fill(new, "new")
        assert opened(run) == "old"
        with pytest.raises(ValueError, match="still writing"):
            save(run, "other")
    assert opened(run) == "new"


def test_readers_and_savers_at_once_see_only_whole_runs(run):
    def saves(name):
        for k in range(10):
            save(run, f"{name}{k}")

    savers = [threading.Thread(target=saves, args=name) for name in "ab"]
    for saver in savers:
        saver.start()
    while any(saver.is_alive() for saver in savers):
        opened(run)
    assert tags(run) == {opened(run)} <= {"a9", "b9"}


@pytest.mark.parametrize("name", ["samples.csv", "report.html", "writers.csv"])
def test_an_edited_file_is_never_replaced(run, name):
    edited = contents(run) | {name: b"edited during the analysis"}
    with pytest.raises(ValueError, match=f"{name}.*rename it"), replacing(run) as new:
        fill(new, "new")
        (run / name).write_bytes(edited[name])
    assert contents(run) == edited
    with pytest.raises(ValueError, match="--corrections" if name == "samples.csv" else "delete"):
        check_target(run)
    (run / name).rename(run / "mine")
    save(run, "new")
    assert (run / "mine").read_bytes() == edited[name]


def test_a_users_files_and_predictions_stay(run):
    for name in ("mistakes.png", "digit-1.png"):
        (run / name).write_text("mine")
    write_own(run / "predictions.csv", b"ours")
    save(run, "new")
    with pytest.raises(ValueError, match=r"mistakes\.png that is not from a digitfuzz run"):
        save(run, "newer", "mistakes.png")
    assert contents(run)["mistakes.png"] == contents(run)["digit-1.png"] == b"mine"
    assert (run / "predictions.csv").exists() and not (run / "style-3.png").exists()


@pytest.mark.parametrize("name", ["model.json", "summary.json", "samples.csv"])
def test_a_folder_that_is_no_run_is_refused(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match="not from a digitfuzz run"):
        save(tmp_path, "new")
    with pytest.raises(ValueError, match="this is a file"):
        check_target(tmp_path / name / "run")
    assert contents(tmp_path) == {name: b"{}"}


def test_a_run_without_digests_is_replaced_and_no_edit_is_lost(run, tmp_path):
    (run / "model.npz").write_bytes(b"")
    save(run, "new")
    (run / "model.json").write_text('{"form')
    first_format = shutil.copytree(ROOT / "tests/analysis/stored/format-1", tmp_path / "first")
    for folder in (run, first_format):
        (folder / "samples.csv").write_text("my notes")
        with pytest.warns(UserWarning, match="earlier-run-1"):
            save(folder, "newer")
        assert tags(folder) == {opened(folder)} == {"newer"}
        assert (folder / "earlier-run-1/samples.csv").read_text() == "my notes"
