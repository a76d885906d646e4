"""What a person does with the report, for the browser tests."""

from urllib.parse import urlencode

import pandas as pd


def visit(page, url, /, **route):
    page.goto(f"{url}#{urlencode(route)}")
    page.wait_for_selector("nav")


def reload(page):
    page.reload()
    page.wait_for_selector("nav")


def tab(page, name):
    page.locator(".top nav").get_by_role("link", name=name).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def find(page, id):
    """Open a digit by its id."""
    press(page, "/")
    page.keyboard.insert_text(id)
    press(page, "Enter")
    assert open_digit(page) == id


def open_digit(page):
    return page.text_content("#digit-title") if page.is_visible("dialog") else None


def listed(page):
    """Return the ids in the list, turning its pages."""
    ids = page.locator(".card .id").all_text_contents()
    while (turn := page.get_by_role("link", name="Next page")).count():
        turn.click()
        ids += page.locator(".card .id").all_text_contents()
    return ids


def marks(page):
    return page.locator(".card .mark:visible").all_text_contents()


def left(page):
    return int(page.text_content(".progress").split()[0])


def corrections(path):
    return pd.read_csv(path, dtype=str).set_index("id").correction.to_dict()


def ids(result, query):
    return sorted(result.samples.query(query).id)


def download(page, path):
    if open_digit(page):
        press(page, "Escape")
    tab(page, "Finish")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the corrections").click()
    started.value.save_as(path)
    return path
