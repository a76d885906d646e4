"""Looking around: whatever counts digits must list just those."""

import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT
from report_user import find, ids, listed, open_digit, press, reload, tab, visit

from digitfuzz import load_run
from digitfuzz._report import _page, _pictures
from digitfuzz.analysis import Rank, membership_sentences, words


def test_it_opens_on_the_worst_pair_and_the_next_step(page, demo, publish):
    page.set_viewport_size({"width": 1200, "height": 700})
    visit(page, publish(demo))
    said = {one.rank: words(one) for one in demo.findings}
    assert page.text_content(".worst .sentence").startswith(said[Rank.PAIR])
    band = page.locator(".worst .thumbnail").evaluate_all("all => all.map((one) => one.title)")
    assert band == demo.samples.id[demo.explain(2, 7).examples].tolist() != []
    assert page.text_content(".next").startswith(said[Rank.NEXT].replace("`", ""))
    page.get_by_role("link", name="See why").click()
    page.wait_for_selector(".pair .examples")
    assert page.locator(".card").first.bounding_box()["y"] < 700


def test_every_link_opens_as_many_digits_as_it_says(page, forms):
    for view in ("overview", "confusion", "styles", "writers", "model"):
        visit(page, forms.url, view=view)
        opened = page.evaluate("""() => [...document.querySelectorAll(".tile a, .findings a")]
            .map((link) => {
                link.click();
                const words = (link.querySelector("small") ?? link).textContent;
                return [words, document.querySelector(".status b").textContent];
            })""")
        assert len(opened) > 2
        for text, status in opened:
            said = re.search(r"\d+|$", text.split(": ")[-1])[0] or "1"
            assert status.split()[0] == said, (view, text)


def test_a_finding_opens_its_own_digits(page, forms):
    visit(page, forms.url)
    wrong = next(one for one in forms.result.findings if one.kind == "wrong labels")
    page.locator(".findings li", has_text=words(wrong)).get_by_role("link").click()
    assert sorted(listed(page)) == ids(forms.result, "verdict == 'mislabelled'") != []


def test_a_filter_leaves_the_reader_where_they_are(page, forms):
    page.set_viewport_size({"width": 800, "height": 500})
    visit(page, forms.url, view="digits", label="7", split="train")
    page.evaluate("scrollTo(0, 60)")
    page.locator(".chip").first.dispatch_event("click")
    assert page.locator(".chip").count() == 1 and page.evaluate("scrollY") == 60


def test_menus_and_the_map_follow_the_other_filters(page, forms):
    visit(page, forms.url, view="digits", writer="w1", label="7")
    for name in ("verdict", "label", "writer"):
        options = page.locator(f"select[name={name}] option:not([value=''])")
        for value, text in options.evaluate_all("all => all.map((o) => [o.value, o.text])"):
            asked = {"writer": "w1", "label": "7", name: value}
            table = forms.result.samples.astype(str)
            fits = [table[key] == v for key, v in asked.items()]
            assert text.endswith(f"({np.all(fits, axis=0).sum()})")
    visit(page, forms.url, view="digits", pair="4|7", writer="w1")
    pins = page.locator(".pin").evaluate_all("all => all.map((pin) => pin.title)")
    assert {title[:3] for title in pins} == {"w1/"}


def test_a_search_keeps_the_filters(page, forms):
    visit(page, forms.url, view="digits", label="9")
    page.get_by_label("Find an id").fill("copy")
    assert listed(page) == ["w1/9/copy.png"]
    assert "hide 1 with such an id" in page.text_content(".hint")
    page.get_by_label("Find an id").fill("")
    assert sorted(listed(page)) == ids(forms.result, "label == 9")


def test_writers_can_be_found_and_sort_as_people_count(page, forms, publish):
    names = {f"w{k}": name for k, name in enumerate(["10", "2", "100", "1", "0", "21", "3"])}
    samples = forms.result.samples
    url = publish(replace(forms.result, samples=samples.assign(writer=samples.writer.map(names))))
    visit(page, url, view="writers", order="name")
    page.get_by_label("Find a writer").fill("1")
    assert page.locator(".tile-title bdi").all_text_contents() == ["1", "10", "21", "100"]
    tab(page, "Digits")
    options = page.locator("select[name=writer] option").all_text_contents()[1:]
    assert [int(text.split()[0]) for text in options] == [0, 1, 2, 3, 10, 21, 100]


def test_a_neighbour_does_not_move_the_reader(page, forms):
    visit(page, forms.url, view="digits", q="planted")
    queue = listed(page)
    page.locator(".card").first.click()
    for key in ("Escape", "d"):
        page.locator(".thumbnail[title$=clear]").last.click()
        assert open_digit(page) not in queue
        press(page, key)
        assert open_digit(page) == queue[0]
    press(page, "k")
    assert open_digit(page) == queue[1]


def test_back_reopens_nothing(page, forms):
    visit(page, forms.url)
    page.locator(".tile-title", has_text="clear").click()
    for k in range(3):
        page.locator(".card").nth(k).click()
        page.locator(".thumbnail").last.click()
        press(page, "Escape", "Escape")
    page.locator(".card").first.click()
    page.go_back()
    page.wait_for_selector("dialog", state="hidden")
    page.locator(".card").first.click()
    press(page, "Escape")
    page.go_back()
    page.wait_for_selector(".next")
    assert open_digit(page) is None


def test_a_cell_lists_what_it_counts(page, forms):
    visit(page, forms.url, view="confusion")
    counts = forms.result.readable.value_counts(["label", "predicted"])
    assert page.locator(".matrix a").count() == len(counts) > 3
    for (label, predicted), n in counts.items():
        page.get_by_role("link", name=f"{n} of class {label} read as {predicted}").click()
        assert sorted(listed(page)) == ids(
            forms.result, f"label == {label} and predicted == {predicted}"
        )
        page.go_back()


def test_pairs_styles_writers_and_copies_open_their_digits(page, forms):
    result = forms.result
    visit(page, forms.url, view="confusion")
    page.locator(".tile-title").first.click()
    assert len(listed(page)) == result.pairs.confused[0]

    tab(page, "Styles")
    styles = result.styles
    shown = page.locator(".tile-title > span").all_text_contents()
    assert [int(title.split()[-1]) for title in shown] == styles.sphere.tolist()
    page.locator(".tile-title", has_text=f"style {styles.sphere.iloc[-1]}").click()
    assert sorted(listed(page)) == ids(result, f"style == {styles.sphere.iloc[-1]}")

    tab(page, "Writers")
    page.locator(".tile-title").first.click()
    assert sorted(listed(page)) == ids(result, f"writer == '{result.writers.writer[0]}'")

    tab(page, "Your model")
    page.locator(".tile", has_text="7 and 9").click()
    assert sorted(listed(page)) == [f"w{k}/9/{k}.png" for k in range(5)]

    tab(page, "Copies")
    disputed = page.locator(".group", has_text="labels differ")
    assert disputed.locator(".id").all_text_contents() == ["w0/4/0.png", "w1/9/copy.png"]
    page.get_by_role("button", name="Select the spare copies").click()
    assert page.locator(".card:has(:checked) .id").all_text_contents() == ["w3/7/copy.png"]


def test_filters_add_up_and_survive_reload_and_back(page, forms):
    visit(page, forms.url, view="digits")
    assert sorted(listed(page)) == sorted(forms.result.samples.id)
    page.get_by_text("More filters").click()
    page.get_by_label("Label", exact=True).select_option("7")
    page.get_by_label("Writer").select_option("w1")
    page.get_by_label("First by").select_option("least typical")
    reload(page)
    samples = forms.result.samples.set_index("id")
    assert sorted(listed(page)) == ids(forms.result, "label == 7 and writer == 'w1'")
    assert samples.membership[listed(page)].round(2).is_monotonic_increasing
    assert page.locator(".status .chip").all_text_contents() == ["labelled 7", "by w1"]
    page.go_back()
    page.go_back()
    assert page.get_by_label("Writer").input_value() == ""
    assert sorted(listed(page)) == ids(forms.result, "label == 7")


def test_a_digit_is_explained_and_its_neighbours_open(page, forms):
    visit(page, forms.url)
    planted = forms.result.samples.query("id.str.contains('planted') and predicted == 4")
    find(page, id := planted.id.iloc[0])
    reload(page)
    row = forms.result.find(id)
    assert page.locator(".headline b").all_text_contents() == ["7", "4"]
    page.wait_for_selector(".evidence")
    assert page.text_content(".reason") == forms.result.samples.reason[row]

    def shown(heading):
        links = page.locator("dialog section", has_text=heading).get_by_role("link")
        return [link.get_attribute("title").split(",")[0] for link in links.all()]

    assert [other[:4] for other in shown("same writer")] == [id[:3] + n for n in "7777744444"]
    assert id not in shown("same writer")
    nearest = forms.result.samples.id[forms.result.surroundings([row]).neighbours.ravel()].tolist()
    assert shown("Most alike") == nearest
    page.locator("dialog section", has_text="Most alike").get_by_role("link").last.click()
    assert open_digit(page) == nearest[-1]
    page.go_back()
    assert open_digit(page) == id


PIXELS = """canvas => canvas.width > 1 && [...canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data]"""


def pixels(page, selector):
    """Return the red, green and blue of a canvas, a row a pixel."""
    drawn = page.wait_for_function(
        PIXELS, arg=page.wait_for_selector(selector, state="attached")
    ).json_value()
    return np.reshape(drawn, (-1, 4))[:, :3]


def test_a_pair_is_explained(page, demo, publish):
    why = demo.explain(2, 7)
    visit(page, publish(demo), view="digits", pair="7|2")
    page.wait_for_selector(".why")
    said = [*why.directions[0].findings, *why.directions[1].findings, *why.advice]
    assert page.locator(".why li").all_text_contents() == said
    side = why.directions[0]
    mean = pixels(page, ".means figure:nth-child(2) canvas")[:, 0]
    assert np.abs(255 - mean - 255 * side.doubtful_mean.ravel()).max() < 3
    red, _, blue = pixels(page, ".means figure:nth-child(3) canvas").T
    more = (side.doubtful_mean - side.clear_mean).ravel()
    assert (red > blue)[more > 0.05].all() and (red < blue)[more < -0.05].all()


def test_strokes_and_membership_are_the_digits_own(page, forms):
    result, row = forms.result, forms.result.find("w1/7/planted-1.png")
    visit(page, forms.url, digit=result.samples.id[row])
    red, _, blue = pixels(page, ".strokes canvas").T
    evidence = result.ink_evidence([row])[0].ravel()
    strong = (np.abs(evidence) > 0.3) & (result.picture(row, "normalised").ravel() < 128)
    assert strong.any() and ((blue > red) == (evidence > 0))[strong].all()
    told = page.locator("section.membership p").all_text_contents()
    assert told == membership_sentences(result, [row])[0] != []


def test_pictures_are_the_digits_own(page, forms):
    samples = forms.result.samples
    # The least suspicious digit lies in a later sheet.
    for row in (forms.result.find("w1/7/planted-1.png"), samples.suspicion.idxmin()):
        visit(page, forms.url, digit=samples.id[row])
        for view in ("portrait", "normalised"):
            drawn = pixels(page, f".{view} canvas")[:, 0]
            assert np.abs(drawn - forms.result.picture(row, view).ravel()).max() < 16


def test_the_map_puts_a_wrong_label_on_the_other_side(page, forms):
    visit(page, forms.url, view="digits", pair="4|7")
    page.get_by_text("Their map").click()
    band = page.locator(".map rect.band").bounding_box()
    pin = page.locator(".pin[title*=planted][title*=mislabelled]").first
    assert pin.bounding_box()["x"] < band["x"]
    pin.click()
    assert "planted" in open_digit(page)


def test_a_digit_whose_picture_is_left_out_has_a_record(page, forms, publish, monkeypatch):
    monkeypatch.setattr(_pictures, "_MOST_PICTURES", 60)
    monkeypatch.setattr(_page, "_MOST_DIGITS", 2)
    visit(page, url := publish(forms.result), view="digits", verdict="mislabelled")
    assert page.locator(".card").count() > page.get_by_text("picture left out").count() == 0
    visit(page, url, view="digits", verdict="clear")
    page.locator(".card", has_text="picture left out").first.click()
    assert page.text_content(".reason").startswith("clearly")


def test_a_run_of_format_1_has_every_view(page, publish):
    result = load_run(ROOT / "tests/analysis/stored/format-1")
    visit(page, publish(result))
    for name in page.locator(".top nav a").all_text_contents():
        tab(page, name)
        assert not re.search("null|undefined|NaN", page.inner_text("main"))
    find(page, result.readable.id.iloc[0])
    assert not re.search("null|undefined|NaN", page.inner_text("dialog"))


def test_digits_without_a_membership_are_still_on_the_map(page, forms, publish):
    result = replace(forms.result, samples=forms.result.samples.assign(membership=np.nan))
    visit(page, publish(result), view="digits", pair="4|7")
    page.get_by_text("Their map").click()
    zero = page.locator(".y-tick").first.bounding_box()
    assert page.locator(".pin").first.bounding_box()["y"] > zero["y"]


def test_an_address_that_fits_nothing_says_so(page, forms):
    damaged = dict.fromkeys(["pair", "confuses", "finding", "blame", "style"], "constructor")
    visit(page, forms.url, view="digits", page="9", digit="gone", **damaged)
    assert page.is_visible(".empty") and not re.search("undefined|null", page.inner_text("main"))
    assert "no digit with the id gone" in page.text_content(".notice")


def test_the_first_digit_is_a_few_keys_away(page, forms):
    visit(page, forms.url, view="digits")
    queue = page.locator(".card .id").all_text_contents()
    press(page, "Tab", "Enter", "ArrowRight", "Enter")
    assert open_digit(page) == queue[1]
    press(page, "ArrowRight", "Escape")
    assert page.text_content(".card:focus-within .id") == queue[2]


SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("body *:not(script)")]
    .filter((node) => node.textContent && node.checkVisibility())
    .map((node) => parseFloat(getComputedStyle(node).fontSize)))"""
CUT_OFF = """[...document.querySelectorAll(".id, .badge")]
    .filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.textContent)"""


@pytest.mark.parametrize("collection", ["forms", "odd", "batch"])
def test_nothing_is_cut_off_on_a_phone(page, collection, request):
    page.set_viewport_size({"width": 390, "height": 600})
    visit(page, request.getfixturevalue(collection).url)
    for name in page.locator(".top nav a").all_text_contents():
        tab(page, name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
        assert not re.search("null|undefined|NaN", page.inner_text("main")), name
        assert page.evaluate(SMALLEST_TEXT) >= 11, name
        assert page.evaluate(CUT_OFF) == [], name
    tab(page, "Digits")
    page.locator(".card").first.click()
    behind = page.evaluate("scrollY")
    page.mouse.move(200, 200)
    page.mouse.wheel(0, 5000)
    page.wait_for_function("() => document.querySelector('.dialog-body').scrollTop > 0")
    assert page.evaluate("scrollY") == behind
    for name in ("Close", "Drop"):
        box = page.get_by_role("button", name=name, exact=True).bounding_box()
        assert 0 <= box["y"] <= 600 - box["height"] and box["x"] + box["width"] <= 390


def test_the_theme_follows_the_system(page, forms):
    visit(page, forms.url)
    for scheme, is_dark in (("light", False), ("dark", True)):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        assert (int(re.search(r"\d+", colour)[0]) < 128) == is_dark
