"""Which column holds the labels, and labels that are missing or disputed."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import save_png
from hypothesis import given, strategies as st

from digitfuzz import load
from digitfuzz._cli import main
from digitfuzz.datasets import IdIndex, labels_of, typed_values, with_test


@pytest.fixture(scope="module")
def folder(tmp_path_factory, stack):
    folder = tmp_path_factory.mktemp("labels")
    for k in range(3):
        save_png(folder / f"p/{k}.png", stack[0][k])
    return folder


def in_every_form(folder, stack, columns, **options):
    """Yield ways to load three digits, each of which has the same columns."""
    own, paths = pd.DataFrame(columns), [f"p/{k}.png" for k in range(3)]
    own.assign(path=paths).to_csv(listed := folder / "list.csv", index=False)
    pixels = pd.DataFrame(stack[0][:3].reshape(3, -1)).add_prefix("px")
    pd.concat([own, pixels], axis="columns").to_csv(folder / "pixels.csv", index=False)
    yield lambda: load(listed, **options)
    yield lambda: load(folder / "p", listed, **options)
    yield lambda: load(folder / "pixels.csv", **options)
    yield lambda: load(own.assign(image=list(stack[0][:3])), **options)


@pytest.mark.parametrize(
    ("right", "others", "options"),
    [
        ("value", ["x", "y"], {}),
        ("Label", ["y", "class", "target"], {}),
        ("digit", ["y"], {}),
        ("value", ["label"], {"fields": True}),
        ("y", ["label"], {"label_column": "y"}),
    ],
)
def test_the_likeliest_column_holds_the_labels(folder, stack, right, others, options):
    columns = dict.fromkeys(others, (4, 5, 6)) | {right: ["1", "2", "7"]}
    for read in in_every_form(folder, stack, columns, **options):
        assert typed_values(read()) == ["1", "2", "7"]


@pytest.mark.parametrize("names", [("label", "value"), ("class", "digit"), ("amount", "x", "y")])
def test_a_tie_is_refused(folder, stack, names):
    for read in in_every_form(folder, stack, dict.fromkeys(names, (4, 5, 6))):
        with pytest.raises(ValueError, match="--label-column"):
            read()


def test_some_labels_may_be_missing(folder, stack):
    found = [read() for read in in_every_form(folder, stack, {"label": [2, None, 7]})]
    found += [read() for read in in_every_form(folder, stack, {"label": [2, "NA", 7]})]
    found += [load(stack[0][:3], [2, none, 7.0]) for none in (None, np.nan, "", pd.NA)]
    for digits in (*found, load(folder / "p", {"2.png": 7, "0.png": 2})):
        assert digits.labels.tolist() == ["2", "", "7"]
        assert digits.has_label.tolist() == [True, False, True]
        assert labels_of(digits.subset(digits.has_label)).tolist() == [2, 7]
        assert digits.select(7).labels.tolist() == [7] and digits.subset([1]).labels is None
        with pytest.raises(ValueError, match="1 digits have no label"):
            labels_of(digits)


@pytest.mark.parametrize("values", [["12.50", "", "blank"], ["", "", ""]])
def test_an_empty_value_is_not_typed_yet(folder, stack, values):
    for read in in_every_form(folder, stack, {"value": values}):
        fields = read()
        assert fields.of_fields and typed_values(fields) == values
        assert fields.has_label.tolist() == list(map(bool, values))


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["2", "7", "4", ""])), min_size=1))
def test_several_answers_for_a_picture_are_one_digit(folder, answers):
    rows = [f"p/{k}.png,person {n},{label}" for n, (k, label) in enumerate(answers)]
    (path := folder / "votes.csv").write_text("\n".join(["path,annotator,label", *rows]))
    digits = load(path)
    assert len(digits) == len({k for k, _ in answers})
    for id, found in zip(digits.ids, typed_values(digits), strict=True):
        said = [(f"person {n}", v) for n, (k, v) in enumerate(answers) if v and id == f"p/{k}.png"]
        votes = Counter(label for _, label in said)
        winners = [label for label in votes if votes[label] == max(votes.values())]
        assert found == (winners[0] if len(winners) == 1 else "")
        assert digits.disputed.get(id) == (tuple(said) if len(votes) > 1 else None)


def test_preview_counts_missing_labels_and_lists_no_values_as_classes(folder, tmp_path, capsys):
    def lines(text):
        (listed := folder / "list.csv").write_text(text)
        assert not main(["preview", str(listed), "--out", str(tmp_path / "p.png")])
        return dict(line.partition(": ")[::2] for line in capsys.readouterr().out.splitlines())

    digits = lines("path,label\np/0.png,2\np/1.png,\np/2.png,2")
    assert (digits["Classes in train"], digits["Without a label"]) == ("2 (2)", "1")
    fields = lines("path,value\np/0.png,2.50\np/1.png,31")
    assert "2.50" in fields["Values"] and "Classes in train" not in fields


def test_a_dispute_follows_its_digit(folder):
    (path := folder / "votes.csv").write_text("p/0.png,2\np/1.png,2\np/1.png,2.0\np/0.png,7")
    digits = load(path)
    assert list(with_test(digits, digits).disputed) == ["p/0.png", "test/p/0.png"]
    assert not digits.subset([1]).disputed
    assert IdIndex.of(digits).find("p/0.png#2") == "p/0.png"  # as older corrections name it
