"""What a person does with the page, for the browser tests."""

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


def asked(page):
    """Wait for a question, and return the page's rows of the cases on screen."""
    page.wait_for_selector(".ask [data-row]")
    return page.locator(".ask [data-row]").evaluate_all("all => all.map((one) => +one.dataset.row)")


def confirm(page):
    page.wait_for_selector(".confirm:enabled")
    while page.locator(".confirm").bounding_box()["y"] > page.viewport_size["height"]:
        press(page, "Enter")  # which scrolls on to those that were out of sight
    press(page, "Enter")


def enter(page, text):
    press(page, "l")
    page.keyboard.insert_text(text)
    press(page, "Enter")


def saved(page):
    page.wait_for_selector(".saved:text-is('Saved.')")


def answer_all(page, truth):
    """Review as a simulated person would, by keys alone, given the true label of each row.

    Return how many single questions and how many screenfuls it took.
    """
    singles = screenfuls = 0
    while page.wait_for_selector(".ask :is([data-row], .finish)").get_attribute("data-row"):
        rows = asked(page)
        if not page.locator(".cells").count():
            enter(page, truth[rows[0]])
            singles += 1
            continue
        shown = page.text_content(".ask h1 b")
        wrong = [place for place, row in enumerate(rows) if truth[row] != shown]
        for place in range(max(wrong, default=-1) + 1):
            press(page, *["Space"] * (place in wrong), "ArrowRight")
        confirm(page)
        screenfuls += 1
    return singles, screenfuls


def corrections(path):
    return pd.read_csv(path, dtype=str).set_index("id").correction.to_dict()


def ids(result, query):
    return sorted(result.samples.query(query).id)


def download(page, path):
    if open_digit(page):
        press(page, "Escape")
    tab(page, "Finish")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download", exact=True).click()
    started.value.save_as(path)
    return path
