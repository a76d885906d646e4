"""Reviewing numbers of several digits."""

import pandas as pd
import pytest
from helpers import ROOT, analyze_fields
from report_user import corrections, download, find, left, listed, open_digit, press, visit

from digitfuzz import load


@pytest.fixture(scope="module")
def numbers(publish):
    result = analyze_fields(load(ROOT / "data/fields/fields.csv"))
    return result, publish(result)


def enter(page, value):
    page.keyboard.type(value)
    press(page, "Enter")


def test_a_field_is_shown_with_its_digit_marked_and_takes_a_value(page, numbers, tmp_path):
    result, url = numbers
    fields = result.fields.set_index("id")
    visit(page, url, view="fields", verdict="flagged")
    assert sorted(queue := listed(page)) == sorted(
        fields.query("verdict != 'clear' and suspicion > 0").index
    )
    assert left(page) == len(queue)

    digit = result.samples.query("place == 2").iloc[0]
    visit(page, url, view="digits", digit=digit.id)
    page.wait_for_selector(".whole-field canvas:not([width='1'])")
    whole, box = (
        page.locator(f".whole-field {part}").bounding_box() for part in ("canvas", ".box")
    )
    assert (box["x"] - whole["x"]) / whole["width"] == pytest.approx(digit.left, abs=0.01)
    assert box["width"] / whole["width"] == pytest.approx(digit.right - digit.left, abs=0.01)
    enter(page, "-007.5")  # a decision on a digit is one on its field

    first, second = fields.index.drop(digit.field)[:2]
    visit(page, url, view="fields", sort="order", digit=first)
    enter(page, "1x")
    assert open_digit(page) == first and "no letters" in page.text_content("dialog .last")
    press(page, "Escape", "l", "End")
    enter(page, "9")
    find(page, second)
    press(page, "b")
    expected = {digit.field: "'-007.5", first: f"{fields.value[first]}9", second: "blank"}
    assert corrections(download(page, tmp_path / "c.csv")) == expected


def test_the_spot_check_asks_for_whole_values(page, numbers, tmp_path):
    result, url = numbers
    drawn = result.spot_check(3)
    visit(page, url, view="spot")
    assert page.locator(".question canvas").count() == 1 and not page.locator(".box").count()
    for value in (drawn.was[0], f"{drawn.was[1]} €", f"1{drawn.was[2]}"):
        press(page, "l")
        enter(page, value)
    assert "also found 1 wrong value" in page.text_content(".estimate")
    table = pd.read_csv(download(page, tmp_path / "c.csv"), dtype=str)
    answered = drawn.assign(correction=["keep", "keep", f"1{drawn.was[2]}"])
    assert table.to_numpy().tolist() == answered.to_numpy().tolist()
