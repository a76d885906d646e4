"""What goes into the page, without a browser."""

import base64
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from digitfuzz._report import _page, render_report
from digitfuzz._report._contents import overview, source_name, without_folders
from digitfuzz._report._explanations import explain


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_no_folder_of_the_author_is_in_the_page(forms):
    path, samples = "/home/ann lee/secret/x.png", forms.result.samples
    told = {"source": path, "notes": [f"{path}: a list"], "skipped": [f"3 digits of {path}: no"]}
    samples = samples.assign(reason=samples.reason.mask(samples.predicted.isna(), f"bad '{path}'"))
    page = render_report(
        replace(forms.result, samples=samples, summary=forms.result.summary | told)
    )
    data = data_of(page)
    packed = (data["run"], data["columns"]["reason"]["texts"])
    for text in (page, *(zlib.decompress(base64.b64decode(part)).decode() for part in packed)):
        assert "x.png" in text
        assert "ann lee" not in text


@given(
    st.sampled_from([("", "/"), ("C:", "\\"), ("\\", "\\")]),
    st.lists(st.text("ab é.-(", min_size=1), min_size=1, max_size=4),
)
def test_only_absolute_paths_are_cut(system, folders):
    root, slash = system
    path = slash.join([root, *folders, "last"])
    assert without_folders(f"a/b/c and {path}: gone") == "a/b/c and last: gone"
    assert source_name(path + slash) == "last"


def test_pictures_give_way_when_the_page_is_full(forms, monkeypatch):
    def sheets():
        return data_of(render_report(forms.result))["albums"]["portrait"]["sheets"]

    first, second = sheets()
    monkeypatch.setattr(_page, "_MOST_BYTES", 0)
    monkeypatch.setattr(_page, "_PICTURE_BYTES", len(first) + len(second) - 1)
    assert sheets() == [first]


def test_the_curve_passes_through_what_the_summary_reports(forms):
    curve, train = overview(forms.result)["curves"][0], forms.result.summary["train"]
    at_band = np.interp(train["band_share"], curve["shares"], curve["fuzzy"])
    assert curve["fuzzy"][0] == pytest.approx(train["error"], abs=1e-6)
    assert at_band == pytest.approx(train["error_outside_band"], abs=1e-5)


def test_the_main_curve_follows_the_list(forms):
    digits = forms.result.readable.query("split == 'train'")
    rest = digits.query("verdict == 'clear'")
    curve = overview(forms.result)["curves"][0]
    at_end = np.interp(1 - len(rest) / len(digits), curve["shares"], curve["listed"])
    assert at_end == pytest.approx((rest.label != rest.predicted).mean(), abs=1e-5)
    assert curve["listed"][3] < curve["fuzzy"][3]  # the planted labels come first


def test_only_styles_of_the_label_and_the_rival_are_graded(forms):
    spheres, found = forms.result.spheres, explain(forms.result)
    digit, side, place = np.nonzero(found.grades >= 0)
    styles = spheres.loc[found.styles[digit, side, place]]
    sides = forms.result.samples.loc[found.rows, ["label", "rival"]].to_numpy()
    assert styles.label.tolist() == sides[digit, side].tolist() != []
    assert spheres.disowned.any()
    assert not styles.disowned.any()
