import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Debian's chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=CHROMIUM))
        browser.close()


@pytest.fixture
def page(browser, awkward):
    """The report, offline. It must ask for nothing and raise nothing."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url),
    )
    page.goto((awkward[2] / "report.html").as_uri())
    yield page
    page.close()
    assert trouble == []


def listed(page):
    return page.locator("#list .id").all_text_contents()


def test_it_opens_with_the_findings(page, awkward):
    assert page.locator("#findings li").all_text_contents() == str(awkward[1]).splitlines()


def test_a_cell_lists_its_pair(page, awkward):
    page.get_by_role("button", name="labelled four and predicted =nine").click()
    samples, pair = awkward[1].samples, ["four", "=nine"]
    assert set(listed(page)) == set(samples.id[samples.label.isin(pair) & samples.rival.isin(pair)])
    page.get_by_role("button", name="Show all classes").click()
    page.get_by_role("button", name="Show more").click()
    assert len(listed(page)) == len(samples)


def test_the_list_filters_and_sorts(page, awkward):
    page.select_option("#verdict", "ambiguous")
    page.select_option("#sort", "membership")
    expected = (
        awkward[1].samples.query("verdict == 'ambiguous'").sort_values("membership", kind="stable")
    )
    assert listed(page) == list(expected.id) != []


@pytest.mark.parametrize("name", ["<b>", "=1+1", "$x$", "broken"])
def test_a_click_explains_a_digit_and_its_name_stays_text(page, awkward, name):
    digit = awkward[1].samples.set_index("id").loc[id := f"four/{name}.png"]
    page.locator("#list button", has_text=id).click()
    assert page.text_content("#detail-title") == f"{id}, labelled four: {digit.verdict}"
    assert digit.reason in page.text_content("#detail-body")
    assert page.locator("#detail polygon").count() == (0 if name == "broken" else 2)


def test_keyboard_alone_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 340, "height": 640})
    for selector in ("#matrix button", "#list button"):
        for _ in range(10):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                break
        page.keyboard.press("Enter")
    assert page.is_visible("#detail")
    assert page.evaluate(
        "document.documentElement.scrollWidth <= 340 && detail.scrollWidth <= detail.clientWidth"
    )
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.matches('#list button')")
