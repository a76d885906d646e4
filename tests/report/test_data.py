"""What goes into the page, without a browser."""

import base64
import json
import re
import zlib

import numpy as np
from helpers import QUICK

from digitfuzz import analyze
from digitfuzz._report import _pictures, explain_digits, render_report


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def everything_in(page):
    """Return a page's text, with all that is packed in it unpacked."""
    data = data_of(page)
    packed = [data["run"], *(one["texts"] for one in data["columns"].values() if "texts" in one)]
    return page + "".join(zlib.decompress(base64.b64decode(part)).decode() for part in packed)


def test_no_folder_of_the_author_is_in_the_page(forms, tmp_path):
    paths = sorted(forms.data.glob("w*/[47]/[0-9].png"))
    lines = [f"{path},{path.parent.name}" for path in [*paths, forms.data / "w0/4/gone.png"]]
    (listing := tmp_path / "list.csv").write_text("\n".join(["path,label", *lines]))
    listed = analyze(listing, params=QUICK, jobs=1)
    for result, name in ((forms.result, "broken.png"), (listed, "gone.png")):
        text = everything_in(render_report(result))
        assert name in text
        assert "private folder" not in text and tmp_path.name not in text


def test_pictures_give_way_when_the_page_is_full(forms, monkeypatch):
    def sheets():
        return data_of(render_report(forms.result))["albums"]["portrait"]["sheets"]

    first, second = sheets()
    monkeypatch.setitem(_pictures._ROOM, "portrait", len(first) + len(second) - 1)
    assert sheets() == [first]


def test_a_suspects_own_writer_is_shown_in_its_class_and_its_rival(forms):
    result = forms.result
    typical = result.readable[["writer"]].assign(own=result.assigned)
    row = result.find("w1/7/planted-1.png")
    shown = result.samples.loc[_pictures._same_hands(result, typical, np.array([row]))]
    assert shown.value_counts(["writer", "label"]).to_dict() == {("w1", 4): 8, ("w1", 7): 8}


def test_only_styles_of_the_label_and_the_rival_are_graded(forms):
    spheres, digits = forms.result.spheres, forms.result.readable
    found = explain_digits(forms.result, digits.index).values()
    grades, styles = (np.array([why[name] for why in found]) for name in ("grades", "styles"))
    digit, side, _ = np.nonzero(grades >= 0)
    graded = spheres.loc[styles[grades >= 0]]
    assert (
        graded.label.tolist() == digits[["label", "rival"]].to_numpy()[digit, side].tolist() != []
    )
    assert not graded.disowned.any()
