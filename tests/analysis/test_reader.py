"""The ready reader, as it is shipped."""

import numpy as np
import pytest
from helpers import ROOT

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
