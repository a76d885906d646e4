"""The spot check in the page, against the library's own."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK
from report_user import corrections, download, find, press, reload, tab, visit

from digitfuzz import analyze, load
from digitfuzz.analysis import spot_check_curves, unchecked_margins


@pytest.fixture(scope="module")
def noisy(sample, publish):
    """4s and 9s, of which a tenth have each other's label; and what they really are."""
    digits = sample.select(4, 9).subset(slice(240))
    labels = np.where(np.arange(240) % 10, digits.labels, 13 - digits.labels)
    data = load(list(digits.images), labels)
    result = analyze(data, params=QUICK, jobs=1)
    return data, dict(zip(data.ids, map(str, digits.labels), strict=True)), result, publish(result)


def shown(page):
    about, _, low, high = map(int, re.findall(r"\d+", page.text_content(".figure")))
    return about, low, high


def expected(result, answers, wrong):
    curves = spot_check_curves(result).given(answers.margin.to_numpy(float), np.array(wrong))
    margins = unchecked_margins(result)
    count = curves.count(margins[~result.samples.id.isin(answers.id)[margins.index]].to_numpy())
    return pytest.approx((count.estimate, count.low, count.high), abs=1)


def test_answers_narrow_the_estimate_and_reach_the_next_run(page, noisy, tmp_path):
    data, truth, result, url = noisy
    drawn = result.spot_check(40)
    said = drawn.id.map(truth)
    visit(page, url)
    page.get_by_role("link", name="Start a spot check").click()
    press(page, *said[:2])
    early = shown(page)
    reload(page)
    press(page, *said[2:], "4", "u")
    assert not re.search(r"train-\d|abelled|read as", page.inner_text("body") + page.url)
    assert shown(page) == expected(result, drawn, said != drawn.was)
    assert shown(page)[2] - shown(page)[1] < early[2] - early[1]

    table = pd.read_csv(path := download(page, tmp_path / "c.csv"), dtype=str)
    answered = drawn.assign(correction=said.mask(said == drawn.was, "keep"))
    assert table.to_numpy().tolist() == answered.to_numpy().tolist()
    again = analyze(data, corrections=path, params=QUICK, jobs=1)
    assert again.summary["spot_check"]["answers"] == 40


def test_a_review_is_no_answer_and_an_answer_can_be_changed(page, noisy, tmp_path):
    _, truth, result, url = noisy
    first, second, third = result.spot_check(3).id
    visit(page, url)
    find(page, first)
    press(page, "d")
    tab(page, "Spot check")
    assert page.text_content(".spot h2").startswith("1 of 100")
    press(page, "k", "a", truth[first], "s", truth[third])  # there is nothing to keep or accept
    find(page, third)
    press(page, "d")
    table = pd.read_csv(download(page, tmp_path / "c.csv"), dtype=str).set_index("id")
    assert table.draw.to_dict() == {first: "1", third: "3"} and second not in table.index
    assert table.correction[third] == "drop" != table.correction[first]


def test_without_labels_it_counts_misread_digits(page, batch, tmp_path):
    drawn = batch.result.spot_check(6)
    said = drawn.was.mask(drawn.index < 2, drawn.was.map(lambda read: str(9 - int(read))))
    visit(page, batch.url, view="spot")
    press(page, *said)
    assert "also found 2 misread digits" in page.text_content(".estimate")
    assert shown(page) == expected(batch.result, drawn, said != drawn.was)
    assert list(corrections(download(page, tmp_path / "c.csv")).values()) == said.tolist()
