import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import pandas as pd
import pytest
from helpers import ROOT
from kills import forks, killed_at

from digitfuzz import load
from digitfuzz._storage import (
    append_decisions,
    log_lacking,
    read_log,
    read_undos,
    withdraw_decisions,
)
from digitfuzz.datasets import (
    answers_of,
    as_decisions,
    decide,
    read_corrections,
    standing,
    to_csv,
)


def answer(folder, corrections, author=""):
    append_decisions(folder, rows := decide(corrections, read_log(folder), author))
    return rows


def answers(folder):
    return answers_of(standing(read_log(folder))).to_dict()


def test_the_log_only_grows_and_any_text_comes_back(tmp_path):
    first = answer(tmp_path, {'=a,"b"\n.png': "৭", " x": "-1.50"}, "@Ann")
    before = (tmp_path / "decisions.csv").read_bytes()
    second = answer(tmp_path, {" x": "drop"})
    assert (tmp_path / "decisions.csv").read_bytes().startswith(before)
    assert read_log(tmp_path).equals(as_decisions(pd.concat([first, second])))
    log_lacking(tmp_path, standing(read_log(tmp_path)))
    assert len(read_log(tmp_path)) == 3 and len(list(tmp_path.iterdir())) == 1


@forks
def test_a_kill_at_any_step_adds_all_the_rows_or_none(tmp_path):
    answer(tmp_path, {"first": "1"})
    for point in count():
        before, new = answers(tmp_path), {f"a{point}": "2", f"b{point}": "3"}
        died = killed_at(point, partial(answer, tmp_path, new))
        assert answers(tmp_path) in (before, before | new)
        if not died:
            break
    assert point > 3 and new.items() <= answers(tmp_path).items()
    assert len(list(tmp_path.iterdir())) == 1


def test_a_full_disk_is_told_and_loses_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    answer(tmp_path, {"a": "1"})
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"decisions\.csv"):
        patch.setattr(os, "fsync", full)
        answer(tmp_path, {"b": "2"})
    answer(tmp_path, {"c": "3"})
    assert answers(tmp_path) == {"a": "1", "c": "3"}


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(3) as pool:  # each takes the lock as another process would
        list(pool.map(lambda k: answer(tmp_path, {str(k): "7"}), range(18)))
    assert len(answers(tmp_path)) == 18


@pytest.mark.parametrize("stored", ["format-2", "format-3"])
def test_the_decisions_of_an_earlier_release_are_added_to(tmp_path, stored):
    shutil.copy(ROOT / "tests/analysis/stored" / stored / "decisions.csv", tmp_path)
    old, before = pd.read_csv(tmp_path / "decisions.csv", dtype=str), read_log(tmp_path)
    answer(tmp_path, {old.id[0]: "9"}, "Ann")
    assert read_log(tmp_path)[:-1].equals(before) and before["id"].tolist() == old.id.tolist()
    assert answers(tmp_path)[old.id[0]] == "9"


@pytest.mark.parametrize(
    ("mark", "encoding"), [(";", "utf-8-sig"), (",", "cp1252"), ("\t", "utf-16")]
)
def test_a_log_that_somebody_saved_with_another_row_is_added_to(tmp_path, mark, encoding):
    answer(tmp_path, {"a": "1", "ä": "2"})
    text = (path := tmp_path / "decisions.csv").read_text("utf-8") + "a,4\n"
    path.write_bytes(text.replace(",", mark).encode(encoding))
    answer(tmp_path, {"ö": "3"})
    assert answers(tmp_path) == {"a": "4", "ä": "2", "ö": "3"}


@pytest.mark.parametrize("text", ["mine", "id,correction\na,7\n", "id,correction,check,note\n"])
def test_a_users_own_file_is_not_a_log(tmp_path, text):
    (tmp_path / "decisions.csv").write_text(text)
    with pytest.raises(ValueError, match="rename it"):
        answer(tmp_path, {"b": "2"})
    assert read_log(tmp_path).empty and (tmp_path / "decisions.csv").read_text() == text


def test_withdrawn_decisions_stay_in_the_log_and_can_be_given_again(tmp_path, sample):
    digits, log = load([sample.images[k] for k in range(3)], [4, 9, 7]), tmp_path / "decisions.csv"
    download = tmp_path / "download.csv"
    download.write_text(to_csv(decide({"train-0": "7"}, as_decisions(), "Ann")))
    log_lacking(tmp_path, read_corrections([{"train-1": 7, "train-2": 4}, download], digits, str))
    withdraw_decisions(tmp_path, keeping=read_log(tmp_path).query("id == 'train-1'"))
    assert answers(tmp_path) == {"train-1": "7"} and len(read_log(tmp_path)) == 5
    assert read_corrections(log, digits, str)["id"].tolist() == ["train-1"]
    log_lacking(tmp_path, read_corrections([log, download], digits, str))
    assert answers(tmp_path) == {"train-0": "7", "train-1": "7"}


def test_a_later_download_takes_back_what_an_earlier_one_gave(tmp_path):
    first = answer(tmp_path, {"a": "drop", "b": "7"}, "Ann")
    (later := tmp_path / "later.csv").write_text(to_csv(decide({"a": "undo"}, first, "Ann")))
    (plain := tmp_path / "plain.csv").write_text("b,undo")
    log_lacking(tmp_path, read_undos([later, plain]))
    assert answers(tmp_path) == {"b": "7"} and len(read_log(tmp_path)) == 3
