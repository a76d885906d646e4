"""Reviewing numbers of several digits."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, analyze_fields
from report_user import corrections, download, find, open_digit, press, visit

from digitfuzz import export, load


@pytest.fixture(scope="module")
def numbers(publish):
    fields = load(ROOT / "data/fields/fields.csv", fields=True).subset(slice(60))
    fields = replace(fields, labels=np.array([*fields.labels[:-1], "n/a"]))
    result = analyze_fields(fields)
    return result, publish(result), fields


def enter(page, value):
    page.keyboard.type(value)
    press(page, "Enter")


def test_a_field_is_shown_with_its_digit_marked_and_takes_a_value(page, numbers, tmp_path):
    result, url, _ = numbers
    fields = result.fields.set_index("id")
    digit = result.samples.query("place == 2").iloc[0]
    visit(page, url, view="digits", digit=digit.id)
    page.wait_for_selector(".whole-case canvas:not([width='1'])")
    whole, box = (page.locator(f".whole-case {part}").bounding_box() for part in ("canvas", ".box"))
    assert (box["x"] - whole["x"]) / whole["width"] == pytest.approx(digit.left, abs=0.01)
    assert box["width"] / whole["width"] == pytest.approx(digit.right - digit.left, abs=0.01)
    enter(page, "-007.5")  # a decision on a digit is one on its field

    first, second = fields.index.drop(digit.field)[:2]
    visit(page, url, view="fields", sort="order", digit=first)
    enter(page, "1x")
    assert open_digit(page) == first
    press(page, "Escape", "l", "End")
    enter(page, "9")
    find(page, second)
    press(page, "b")
    expected = {digit.field: "-007.5", first: f"{fields.value[first]}9", second: "blank"}
    assert corrections(download(page, tmp_path / "c.csv")) == expected


def test_nothing_that_was_typed_is_lost(page, numbers, tmp_path):
    result, url, _ = numbers
    visit(page, url, view="fields", sort="order", digit=(id := result.fields.id[0]))
    page.keyboard.type("67.10")
    page.mouse.click(2, 2)
    page.get_by_role("button", name="Next field").click()
    press(page, "Enter", "ArrowLeft", "l")
    assert page.input_value("dialog .label-box") == "67.10"
    press(page, "Enter")
    assert corrections(download(page, tmp_path / "c.csv")) == {id: "67.10"}


def test_keeping_what_is_no_number_gives_a_download_that_works(page, numbers, tmp_path):
    _, url, fields = numbers
    visit(page, url)
    find(page, fields.ids[-1])
    press(page, "k")
    find(page, fields.ids[0])
    enter(page, "12")
    path = download(page, tmp_path / "c.csv")
    clean = load(export(fields, tmp_path / "clean", path, fields=True).path, fields=True)
    assert clean.labels.tolist() == ["12", *fields.labels[1:]]
