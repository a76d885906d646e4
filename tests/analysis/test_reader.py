"""The ready reader, as it is shipped."""

from dataclasses import replace

import build_reader
import numpy as np
import pytest
from helpers import ROOT
from PIL import Image

from digitfuzz import load, load_sample, predict
from digitfuzz._cli import main
from digitfuzz._storage import READY_READER, read_reference
from digitfuzz.preprocessing import Pictures


def seen(digits):
    reference = read_reference("auto")
    X = reference.model.extractor.recipe.features(Pictures.of(digits.images, "tone", 1).frames, 1)
    return reference.has_seen(X, reference.model.hyperplanes.outputs(X).predicted)


def test_it_is_small_and_credited():
    assert sum(path.stat().st_size for path in READY_READER.iterdir()) < 4e6
    assert "MNIST" in (READY_READER / "credit.txt").read_text("utf-8")


def test_it_reads_digits_that_it_never_saw_and_doubts_its_misreadings():
    digits = load_sample().subset(slice(2000))
    table = predict(digits)
    misread = (table.predicted != digits.labels).to_numpy(bool)
    assert 0 < misread.mean() < 0.012
    assert np.mean(table.verdict[misread] != "clear") >= 0.85
    assert np.mean(table.verdict == "clear") > 0.8
    assert 0.5 < table.p_misread.sum() / misread.sum() < 2.5


def test_it_knows_which_digits_it_has_seen():
    assert not seen(load_sample().subset(slice(1000))).any()
    assert 0.2 < seen(load(ROOT / "data/writers", pattern="{writer}/{label}/*")).mean() < 0.8


def test_the_command_needs_no_run(capsys):
    picture = str(ROOT / "data/digits/7/5473.png")
    assert main(["predict", picture]) == 0
    alone = capsys.readouterr().out
    assert alone.splitlines()[1].startswith("5473.png,7,")
    assert main(["predict", str(READY_READER), "--label-column", "none", picture]) == 0
    assert capsys.readouterr().out == alone
    assert main(["predict", str(READY_READER)]) == 1
    assert "give the digits too" in capsys.readouterr().err


@pytest.mark.parametrize(("source", "message"), [(3, "must be"), ("nowhere", "no such folder")])
def test_a_bad_reference_is_refused(source, message):
    with pytest.raises(ValueError, match=message):
        read_reference(source)


def test_the_script_builds_a_reader_that_knows_its_sources(tmp_path, monkeypatch):
    digits = load_sample().subset(slice(420))
    for row, (image, label) in enumerate(zip(digits.images[:120], digits.labels, strict=False)):
        (folder := tmp_path / f"hands/{row % 5}/{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 * np.uint8(np.pad(image, 4) > 0)).save(folder / f"{row}.png")
    others = replace(digits, writers=np.arange(420).astype(str)).subset(slice(120, None))
    monkeypatch.setattr(build_reader, "BUNDLED", 0)
    monkeypatch.setattr(build_reader, "COPIES_EACH", 1)
    monkeypatch.setattr(
        build_reader, "load", lambda path, **how: others if "writers" in how else load(path, **how)
    )
    build_reader.main(["mnist", "writers", str(tmp_path / "hands"), "--out", str(tmp_path / "out")])
    reference, new = read_reference(tmp_path / "out"), load_sample().subset(slice(420, 620))
    assert np.mean(reference.predict(new).table.predicted == new.labels) > 0.9
    assert not reference.model.hyperplanes.u.any(axis=1).all() and 0 < reference.error < 0.15
