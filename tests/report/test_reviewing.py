"""Deciding digits, and what becomes of the decisions."""

from dataclasses import replace

import pytest
from helpers import QUICK, ROOT
from report_user import (
    corrections,
    download,
    find,
    left,
    listed,
    marks,
    open_digit,
    press,
    reload,
    tab,
    visit,
)

from digitfuzz import analyze, export, load, load_run
from digitfuzz._cli import main


def test_one_key_decides_and_moves_on_and_can_be_undone(page, forms, tmp_path):
    visit(page, forms.url)
    total = left(page)
    assert total == (forms.result.samples.verdict != "clear").sum()
    page.get_by_role("link", name="Start reviewing").click()
    queue = listed(page)
    press(page, "a", "k", "d", "5", "d", "u")  # there is no class 5
    assert open_digit(page) == queue[3]
    read = forms.result.samples.set_index("id").predicted[queue[0]]
    reload(page)
    assert (left(page), open_digit(page)) == (total - 3, queue[3])
    assert marks(page) == [f"relabelled {read}", "kept", "dropped"]
    expected = dict(zip(queue, [str(read), "keep", "drop"], strict=False))
    assert corrections(download(page, tmp_path / "c.csv")) == expected


def test_typing_and_held_keys_decide_nothing(page, forms):
    visit(page, forms.url, view="digits")
    total = left(page)
    page.locator(".card a").first.focus()
    for _ in range(3):
        page.keyboard.down("d")
    page.keyboard.up("d")
    press(page, "Control+k", "/", "k", "4")
    assert left(page) == total - 1


def test_a_selection_is_decided_and_undone_at_once(page, forms):
    visit(page, forms.url, view="digits", q="planted")
    page.get_by_role("button", name="Select all").click()
    page.get_by_role("button", name="Label as 9").click()
    assert marks(page) == ["relabelled 9"] * 3
    page.get_by_role("button", name="Undo").click()
    assert marks(page) == []
    visit(page, forms.url, view="digits", label="9", verdict="clear")
    page.get_by_role("checkbox").nth(1).click()
    page.get_by_role("checkbox").nth(4).click(modifiers=["Shift"])
    press(page, "9")
    assert page.locator(".card:has(.keep) .id").all_text_contents() == listed(page)[1:5]


def test_two_rounds_end_in_a_clean_collection(page, forms, tmp_path):
    planted = [f"w{k}/7/planted-{k}.png" for k in range(3)]
    visit(page, forms.url)
    for id, key in zip([*planted, "w0/4/blank.png"], "44kd", strict=True):
        find(page, id)
        press(page, key)
    first = download(page, tmp_path / "first.csv")
    find(page, "w1/9/copy.png")
    press(page, "d")  # too late for that file

    data = [str(forms.data), *forms.options]
    assert (
        main(["analyze", *data, "--corrections", str(first), "--out", str(tmp_path / "run")]) == 0
    )
    visit(page, (tmp_path / "run/report.html").as_uri(), view="digits", progress="decided")
    assert dict(zip(listed(page), marks(page), strict=True)) == {
        planted[0]: "relabelled 4 earlier",
        planted[1]: "relabelled 4 earlier",
        planted[2]: "kept earlier",
        "w0/4/blank.png": "dropped earlier",
        "w1/9/copy.png": "dropped",
    }
    for id, key in zip(planted, "k74", strict=True):
        find(page, id)
        press(page, key)
    second = download(page, tmp_path / "second.csv")

    assert main(["export", *data, "--corrections", str(second), "--out", str(tmp_path / "c")]) == 0
    clean = load(tmp_path / "c")
    labels = dict(zip(clean.ids, clean.labels, strict=True))
    assert [labels[id] for id in planted] == [4, 7, 4]
    gone = set(forms.result.samples.id) - set(labels)
    assert gone == {"w0/4/blank.png", "w1/9/copy.png"}


def test_an_accepted_reading_is_written_as_its_class(page, batch, tmp_path):
    visit(page, batch.url)
    page.get_by_role("link", name="Start reviewing").click()
    assert page.text_content(".headline").startswith("No label, read as")
    queue, read = listed(page), batch.result.samples.set_index("id").predicted
    press(page, "a", "k", "0", "d")
    expected = [str(read[queue[0]]), str(read[queue[1]]), "0", "drop"]
    found = corrections(download(page, tmp_path / "c.csv"))
    assert found == dict(zip(queue, expected, strict=False))


def test_odd_names_stay_text_all_the_way(page, odd, tmp_path):
    visit(page, odd.url)
    assert page.text_content("h1").startswith("<i>data")
    labels = ["keep", "=nine", odd.long]
    for id, label in zip(odd.ids, labels, strict=True):
        find(page, id)
        reload(page)
        assert open_digit(page) == id
        press(page, "l")
        page.keyboard.insert_text(label)
        press(page, "Enter")
    path = download(page, tmp_path / "c.csv")
    assert corrections(path) == {
        f"'{odd.ids[0]}": "class:keep",
        odd.ids[1]: "'=nine",
        odd.ids[2]: odd.long,
    }
    clean = load(export(odd.data, tmp_path / "clean", path).path)
    assert [clean.labels[clean.ids.tolist().index(id)] for id in odd.ids] == labels


def test_a_pair_takes_other_labels_and_its_decisions_fit_no_other_data(
    page, sample, publish, tmp_path
):
    digits = sample.subset(slice(300))
    result = analyze(digits, pair=(2, 7), jobs=1)
    visit(page, publish(result), view="digits")
    first, second = listed(page)[:2]
    page.locator(".card a").first.focus()
    press(page, "3", "l", "5", "Enter")
    path = download(page, tmp_path / "c.csv")
    assert corrections(path) == {first: "3", second: "5"}
    assert export(digits, tmp_path / "clean", path).relabelled == 2

    mirrored = replace(load([x[:, ::-1] for x in digits.images], digits.labels), ids=digits.ids)
    with pytest.raises(ValueError, match="made for other data"):
        export(mirrored, tmp_path / "other", path)
    renamed = replace(result, summary=result.summary | {"source": "another"})
    namesake = analyze(replace(mirrored, source=digits.source), pair=(2, 7), jobs=1)
    for other, found in ((result, 2), (namesake, 0), (renamed, 0)):
        visit(page, publish(other), view="digits")
        assert len(marks(page)) == found


def test_a_label_of_two_numerals_is_typed_whole(page, sample, publish):
    images = [image for n in range(3) for image in sample.select(n).images[:30]]
    visit(
        page,
        publish(analyze(load(images, [1] * 30 + [7] * 30 + [17] * 30))),
        view="digits",
        label=1,
    )
    page.locator(".card a").first.focus()
    press(page, "1", "7", "Enter", "d")
    assert marks(page) == ["relabelled 17", "dropped"]


def test_two_tabs_lose_nothing_of_each_other(page, forms):
    other = page.context.new_page()
    for window in (page, other):
        visit(window, forms.url, view="digits", q="planted")
    for k, window in enumerate((page, other)):
        window.locator(".card a").nth(k).press("d")
        other.wait_for_selector(".mark.drop")
    reload(page)
    assert marks(page) == ["dropped"] * 2


@pytest.mark.parametrize(
    "failure",
    [
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied') } })",
        "Storage.prototype.setItem = (_, text) => { if (text.length > 9) throw new Error('full') }",
    ],
    ids=["denied", "full"],
)
def test_without_storage_it_says_so_and_still_works(page, forms, tmp_path, failure):
    page.add_init_script(failure)
    visit(page, forms.url)
    find(page, "w0/4/blank.png")
    press(page, "d")
    assert "cannot store" in page.get_by_role("alert").text_content()
    assert corrections(download(page, tmp_path / "c.csv")) == {"w0/4/blank.png": "drop"}


def test_undo_leaves_what_another_tab_has_decided_since(page, forms):
    other = page.context.new_page()
    for window in (page, other):
        visit(window, forms.url, view="digits", q="planted")
    page.locator(".card a").first.press("d")
    other.wait_for_selector(".mark.drop")
    other.locator(".card a").first.press("k")
    press(page, "u")
    assert "Another tab" in page.text_content(".notice")
    reload(other)
    assert marks(other) == ["kept"]


def test_a_double_click_does_one_thing(page, forms):
    visit(page, forms.url, view="digits")
    total, first = left(page), page.locator(".card").first
    first.click()
    keep = page.get_by_role("button", name="Keep").bounding_box()
    press(page, "Escape")
    x, y = keep["x"] + keep["width"] / 2, keep["y"] + keep["height"] / 2
    page.locator(".card").nth(41).evaluate(  # put a card where Keep will be
        "(card, [x, y]) => card.style = `position: fixed; left: ${x - 50}px; top: ${y - 50}px`",
        [x, y],
    )
    page.mouse.dblclick(x, y)
    assert open_digit(page) and left(page) == total and marks(page) == []
    page.get_by_role("button", name="Drop").dblclick()
    assert marks(page) == ["dropped"]


def test_a_double_tap_and_a_held_enter_decide_once(page, forms):
    visit(page, forms.url, view="digits", digit="w0/4/0.png", sort="order")
    drop = page.get_by_role("button", name="Drop")
    # As a phone that counts no taps sends them.
    drop.evaluate("""button => [1, 2].forEach(() => {
        button.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "touch" }));
        button.dispatchEvent(new MouseEvent("click", { detail: 1 }));
    })""")
    assert marks(page) == ["dropped"]
    drop.focus()
    for _ in range(4):
        page.keyboard.down("Enter")
    assert marks(page) == ["dropped"] * 2


@pytest.mark.parametrize("width", [390, 1200])
def test_the_buttons_never_move(page, forms, width):
    page.set_viewport_size({"width": width, "height": 700})
    visit(page, forms.url, view="digits")
    places = []
    for id in ("w0/7/planted-0.png", "w0/4/6.png", "w0/4/blank.png"):
        find(page, id)
        press(page, "5")  # for a notice
        places.append(page.get_by_role("button", name="Drop").bounding_box())
        press(page, "Escape")
    assert places[0] == places[1] == places[2]


def test_a_selection_replaces_decisions_only_when_asked(page, forms):
    visit(page, forms.url, view="digits", q="planted")
    page.locator(".card a").first.press("d")
    page.get_by_role("button", name="Select all").click()
    press(page, "k", "k")
    assert marks(page) == ["dropped", "kept", "kept"]
    assert "1 already decided" in page.text_content(".notice")
    page.get_by_role("button", name="Select all").click()
    page.get_by_label("Also change the 3 already decided").check()
    press(page, "9")
    assert marks(page) == ["relabelled 9"] * 3


@pytest.mark.parametrize("opening", [["Enter"], []], ids=["open", "cards"])
def test_a_key_too_many_decides_nothing(page, forms, opening):
    visit(page, forms.url, view="digits", q="planted")
    page.locator(".card a").first.focus()
    press(page, *opening, "k", "k", "k", "d", "d")
    assert marks(page) == ["kept"] * 3


def test_a_card_out_of_sight_is_shown_and_not_decided(page, forms):
    visit(page, forms.url, view="digits")
    page.locator(".card a").first.focus()
    page.evaluate("scrollTo(0, 5000)")
    press(page, "d")
    assert marks(page) == []
    press(page, "d")
    assert marks(page) == ["dropped"]


def test_a_refused_history_stops_nothing(page, forms):
    visit(page, forms.url, view="digits")
    queue = page.locator(".card .id").all_text_contents()
    page.locator(".card").first.click()
    page.evaluate("() => { history.replaceState = () => { throw new Error('too many calls') } }")
    press(page, "ArrowRight", "k", "d")
    assert (marks(page), open_digit(page)) == (["kept", "dropped"], queue[3])
    page.evaluate("delete history.replaceState")
    page.wait_for_function("id => location.hash.includes(encodeURIComponent(id))", arg=queue[3])


def test_only_a_class_of_the_data_can_be_given(page, sample, publish):
    digits = sample.select(2, 7).subset(slice(40))
    visit(page, publish(analyze(digits, params=QUICK, jobs=1)), view="digits")
    page.locator(".card a").first.press("8")
    assert marks(page) == [] and "no class 8" in page.text_content(".notice")


def test_decisions_stored_by_release_1_1_open(page, publish):
    stored = ROOT / "tests/analysis/stored/format-2"
    visit(page, (stored / "report.html").as_uri(), view="digits", progress="undecided")
    page.locator(".card a").first.focus()
    press(page, "d", "k", "a")
    before = dict(zip(listed(page), marks(page), strict=False))
    visit(page, publish(load_run(stored)), view="digits", progress="undecided")
    assert not set(before) & set(listed(page))
    visit(page, page.url.split("#")[0], view="digits", progress="decided")
    assert len(before) == 3
    assert dict(zip(listed(page), marks(page), strict=True)).items() >= before.items()


def test_a_download_can_be_opened_again_but_not_for_other_data(page, odd, forms, tmp_path):
    visit(page, odd.url)
    for id in odd.ids:
        find(page, id)
        press(page, "d")
    path = download(page, tmp_path / "c.csv")
    page.evaluate("localStorage.clear()")
    for url, notice in ((odd.url, "3 decisions added."), (forms.url, "3 passed over")):
        page.goto("about:blank")
        visit(page, url, view="finish")
        page.set_input_files("input[type=file]", path)
        assert notice in page.text_content(".notice span")
    visit(page, odd.url)
    assert download(page, tmp_path / "again.csv").read_text() == path.read_text()
    page.set_input_files("input[type=file]", {"name": "x.csv", "mimeType": "", "buffer": b"a;b"})
    page.locator(".notice", has_text="x.csv is not a file that this page").wait_for()


def test_the_end_of_the_list_leads_to_the_download(page, forms):
    visit(page, forms.url, view="digits", verdict="flagged")
    page.get_by_role("button", name="Select all").click()
    page.get_by_role("checkbox").nth(2).click()
    press(page, "k")
    tab(page, "Overview")
    page.get_by_role("link", name="Go on reviewing").click()
    press(page, "k")
    assert (left(page), open_digit(page)) == (0, None)
    page.get_by_role("link", name="Finish the review").click()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Take all back").click()
    tab(page, "Digits")
    assert marks(page) == []
