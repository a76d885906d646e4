import json
import os
import shutil
import sys
import threading
from itertools import count
from pathlib import Path

import pytest
from helpers import ROOT

from digitfuzz._storage import _folder
from digitfuzz._storage._contents import FORMAT, USUAL
from digitfuzz._storage._folder import check_target, reading, recover, replacing

FORMAT_1 = ROOT / "tests/analysis/stored/format-1"
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def fill(folder, tag, *extra):
    for name in (*USUAL, *extra):
        (folder / name).write_text(json.dumps({"format": FORMAT, "tag": tag, "name": name}))


def save(folder, tag, *extra, **options):
    with replacing(folder, **options) as new:
        fill(new, tag, *extra)


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in sorted(folder.glob("*"))}


def killed_at(point, action):
    """Run in a child that dies just before its point-th change to a disk. Tell if it died."""
    changes = count()

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        changing = writes or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
        if changing and next(changes) == point:
            os._exit(9)

    if not (child := os.fork()):
        try:
            sys.addaudithook(watch)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


@pytest.fixture
def run(tmp_path):
    save(tmp_path / "run", "old", "writers.csv")
    (tmp_path / "run/notes.txt").write_text("mine")
    (tmp_path / "run/style-3.png").write_bytes(b"digitfuzz-command")
    return tmp_path / "run"


@forks
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_first", [False, True])
def test_a_kill_at_any_point_leaves_a_whole_run(run, tmp_path, is_first):
    if is_first:
        shutil.rmtree(run)
        run.mkdir()
    states = []
    for point in count():
        folder = shutil.copytree(run, tmp_path / str(point))
        died = killed_at(point, lambda: save(folder, "new", "mistakes.png"))  # noqa: B023
        recover(folder)
        states.append(contents(folder))
        if not died:
            break
    old, new = contents(run), states[-1]
    assert set(new) == {*USUAL, "mistakes.png", *([] if is_first else ["notes.txt"])}
    assert all(b'"new"' in new[name] for name in USUAL)
    assert states.count(old) > 20 and states.count(old) + states.count(new) == len(states)


def stop_exchange(monkeypatch, folder, renames):
    """Leave the folder as a save does that is killed after so many renames."""
    real, calls = Path.replace, count()

    def replace(*arguments):
        if next(calls) == renames:
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        patch.setattr(_folder, "clear", lambda *_: None)
        save(folder, "new", "mistakes.png")


@forks
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_recovery_can_be_killed_too(run, tmp_path, monkeypatch):
    old = contents(run)
    stop_exchange(monkeypatch, run, 18)
    for point in count():
        folder = shutil.copytree(run, tmp_path / str(point))
        died = killed_at(point, lambda: recover(folder))  # noqa: B023
        recover(folder)
        assert contents(folder) == old
        if not died:
            break
    assert point > 20


def test_an_edit_made_after_a_kill_survives(run, monkeypatch):
    stop_exchange(monkeypatch, run, 21)
    assert b'"new"' in (run / "samples.csv").read_bytes()
    (run / "samples.csv").write_text("my notes")
    with pytest.raises(ValueError, match="--corrections"):
        save(run, "newer")
    assert (run / "samples.csv").read_text() == "my notes"


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize("renames", range(21))
def test_what_version_1_left_behind_is_cleared(tmp_path, renames, is_first):
    if not is_first:
        fill(tmp_path, "old")
    before, scratch = contents(tmp_path), tmp_path / ".incoming-k2x_9"
    for part in ("new", "old"):
        (scratch / part).mkdir(parents=True)
    fill(scratch / "new", "new")
    after = contents(scratch / "new")
    moves = [
        move
        for name in USUAL
        for move in (
            (tmp_path / name, scratch / "old" / name),
            (scratch / "new" / name, tmp_path / name),
        )
    ]
    for source, target in moves[:renames]:
        if source.exists():
            source.replace(target)
    recover(tmp_path)
    assert contents(tmp_path) == (after if renames == 20 else before)


def test_an_old_leftover_does_not_undo_a_later_save(tmp_path):
    scratch = tmp_path / ".incoming-k2x_9"
    for part in ("new", "old"):
        (scratch / part).mkdir(parents=True)
        fill(scratch / part, part)
    (scratch / "new/samples.csv").unlink()
    os.utime(scratch / "new/model.json", (1e9, 1e9))
    fill(tmp_path, "later")
    (tmp_path / "pairs.csv").unlink()
    recover(tmp_path)
    assert len(contents(tmp_path)) == 9 and all(b"later" in x for x in contents(tmp_path).values())


def test_a_file_that_cannot_be_moved_leaves_both_runs(run, monkeypatch):
    old, real = contents(run), Path.replace

    def replace(source, target):
        if source == run / "summary.json":  # as on Windows, while a program has it open
            raise PermissionError
        return real(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError, match=r"the new one is in .*run-new-1"):
        save(run, "new")
    assert contents(run) == old
    kept = contents(run.with_name("run-new-1"))
    assert set(kept) == set(USUAL) and all(b'"new"' in data for data in kept.values())


def test_a_read_only_folder_opens_if_it_is_whole(run, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    whole = shutil.copytree(run, run.with_name("whole"))
    stop_exchange(monkeypatch, whole, 0)
    stop_exchange(monkeypatch, run, 5)
    monkeypatch.setattr(_folder, "locked", refuse)  # modes do not bind the superuser
    assert b"old" in reading(whole, lambda folder: (folder / "model.npz").read_bytes())
    with pytest.raises(ValueError, match=r"interrupted.*writable"):
        recover(run)


def test_a_save_in_progress_is_left_alone(run, monkeypatch):
    monkeypatch.setattr(_folder, "_PATIENCE", 0.01)
    with replacing(run) as new:
        fill(new, "new")
        assert b"old" in reading(run, lambda folder: (folder / "model.npz").read_bytes())
        with pytest.raises(ValueError, match="still saving"):
            save(run, "other")
    assert b'"new"' in contents(run)["model.npz"]


def test_readers_and_savers_at_once_see_only_whole_runs(run):
    def tags(folder):
        return {json.loads((folder / name).read_text())["tag"] for name in USUAL}

    def saves(name):
        for k in range(15):
            save(run, f"{name}{k}")

    savers = [threading.Thread(target=saves, args=name) for name in "ab"]
    for saver in savers:
        saver.start()
    while any(saver.is_alive() for saver in savers):
        assert len(reading(run, tags)) == 1
    assert tags(run) in ({"a14"}, {"b14"}) and set(contents(run)) == {*USUAL, "notes.txt"}


@pytest.mark.parametrize("name", ["samples.csv", "gallery.png", "report.html", "writers.csv"])
def test_an_edited_file_is_never_replaced(run, name):
    with pytest.raises(ValueError, match=f"{name}.*rename it"), replacing(run) as new:
        fill(new, "new")
        (run / name).write_text("edited during the analysis")
        edited = {key: value for key, value in contents(run).items() if key[0] != "."}
    assert contents(run) == edited
    with pytest.raises(ValueError, match="--corrections" if name == "samples.csv" else "delete"):
        check_target(run)
    (run / name).rename(run / "mine")
    save(run, "new")
    assert (run / "mine").read_text() == "edited during the analysis"


def test_a_users_file_with_an_optional_name_is_theirs(run):
    (run / "decisions.csv").write_text("mine")
    (run / "digit-1.png").write_text("mine")
    save(run, "new")
    for attempt in (
        lambda: save(run, "newer", "decisions.csv"),
        lambda: check_target(run, also=["decisions.csv"]),
    ):
        with pytest.raises(ValueError, match=r"decisions\.csv that is not from a digitfuzz run"):
            attempt()
    assert contents(run)["decisions.csv"] == contents(run)["digit-1.png"] == b"mine"


@pytest.mark.parametrize("name", ["model.json", "summary.json", "samples.csv"])
def test_a_folder_that_is_no_run_is_refused(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match="not from a digitfuzz run"):
        save(tmp_path, "new")
    with pytest.raises(ValueError, match="this is a file"):
        check_target(tmp_path / name / "run")
    assert contents(tmp_path) == {name: b"{}"}


def test_a_format_1_run_is_compared_with_its_original(tmp_path):
    def original(_):
        return {path.name: path.read_bytes() for path in FORMAT_1.glob("*.csv")}

    run = shutil.copytree(FORMAT_1, tmp_path / "run")
    table = (run / "samples.csv").read_bytes()
    (run / "samples.csv").write_bytes(table.replace(b"clear", b"wrong", 1))
    with pytest.raises(ValueError, match="--corrections"):
        save(run, "new", original=original)
    (run / "samples.csv").write_bytes(table)
    save(run, "new", original=original)
    assert set(contents(run)) == set(USUAL)


def test_a_damaged_run_is_replaced_and_no_edit_is_lost(run):
    (run / "model.npz").write_bytes(b"")
    save(run, "new")
    (run / "model.json").write_text('{"form')
    (run / "samples.csv").write_text("my notes")
    with pytest.warns(UserWarning, match="earlier-run-1"):
        save(run, "newer")
    assert b"newer" in contents(run)["samples.csv"]
    assert (run / "earlier-run-1/samples.csv").read_text() == "my notes"
