"""Deciding digits, and what becomes of the decisions."""

from dataclasses import replace

import pytest
from helpers import QUICK
from report_user import (
    asked,
    confirm,
    corrections,
    download,
    find,
    listed,
    marks,
    open_digit,
    press,
    reload,
    visit,
)

from digitfuzz import analyze, export, load
from digitfuzz.analysis import to_check


def test_one_key_decides_and_moves_on_and_can_be_undone(page, forms, tmp_path):
    visit(page, forms.url, view="digits")
    queue = page.locator(".card .id").all_text_contents()
    page.locator(".card").first.click()
    press(page, "9", "k", "d", "d", "u")
    reload(page)
    assert open_digit(page) == queue[3]
    first = "keep" if "/9/" in queue[0] else "9"
    expected = dict(zip(queue, [first, "keep", "drop"], strict=False))
    assert corrections(download(page, tmp_path / "c.csv")) == expected


def test_it_asks_what_is_in_doubt_and_then_shows_sure_labels_together(
    page, forms, publish, tmp_path
):
    samples = forms.result.samples
    doubt = samples.p_best_wrong.clip(upper=1e-3).mask(samples.index < 3, 0.5 - samples.index / 99)
    table = samples.assign(p_best_wrong=doubt)
    result = replace(forms.result, samples=table, cases=replace(forms.result.cases, table=table))
    visit(page, publish(result))
    page.get_by_role("link", name="Start reviewing").click()
    press(page, "a", "s", "u")  # this undoes the skip, and not the answer before it
    assert asked(page) == [1]
    press(page, "a", "a", "Enter", "a")  # and these last two are too quick for the screenful
    sure = samples[(samples.best != samples.label).fillna(False) & ~to_check(table)]
    planted = sure.query("best == 4")
    assert len(planted) >= 3
    while sorted(rows := asked(page)) != planted.index.tolist():
        confirm(page)
    press(page, "Space")
    confirm(page)
    assert asked(page) == rows[:1]
    press(page, "d")
    found = corrections(download(page, tmp_path / "c.csv"))
    assert [found[id] for id in samples.id[rows]] == ["drop", *["4"] * (len(rows) - 1)]
    assert [found[id] for id in samples.id[:3]] == ["keep"] * 3


def test_accepting_gives_the_best_label_and_not_the_reading(page, forms, publish, tmp_path):
    samples = forms.result.samples
    table = samples.assign(predicted=samples.predicted.mask(samples.predicted.notna(), 9))
    cases = replace(forms.result.cases, table=table)
    visit(page, publish(replace(forms.result, samples=table, cases=cases)))
    find(page, id := table.query("label == 7 and best == 4").id.iloc[0])
    page.get_by_role("button", name="Accept 4").click()
    assert corrections(download(page, tmp_path / "c.csv")) == {id: "4"}


def test_typing_and_held_keys_decide_nothing(page, forms):
    visit(page, forms.url, view="digits")
    page.locator(".card a").first.focus()
    for _ in range(3):
        page.keyboard.down("d")
    page.keyboard.up("d")
    press(page, "Control+k", "/", "k", "4", "Backspace", "Backspace")
    assert marks(page) == ["dropped"]


def test_a_selection_is_decided_and_undone_at_once(page, forms):
    visit(page, forms.url, view="digits", q="planted")
    page.get_by_role("button", name="Select all").click()
    page.get_by_role("button", name="Label as 9").click()
    assert marks(page) == ["now 9"] * 3
    page.get_by_role("button", name="Undo").click()
    assert marks(page) == []
    visit(page, forms.url, view="digits", label="9", verdict="clear")
    page.get_by_role("checkbox").nth(1).click()
    page.get_by_role("checkbox").nth(4).click(modifiers=["Shift"])
    press(page, "9")
    assert page.locator(".card:has(.keep) .id").all_text_contents() == listed(page)[1:5]


def test_odd_names_stay_text_all_the_way(page, odd, tmp_path):
    visit(page, odd.url)
    assert page.text_content("h1.title").startswith("<i>data")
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
    result = analyze(digits, pair=(2, 7), params=QUICK, jobs=1)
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
    namesake = analyze(replace(mirrored, source=digits.source), pair=(2, 7), params=QUICK, jobs=1)
    for other, found in ((result, 2), (namesake, 0), (renamed, 0)):
        visit(page, publish(other), view="digits")
        assert len(marks(page)) == found


def test_a_label_of_two_numerals_is_typed_whole(page, sample, publish):
    images = [image for n in range(3) for image in sample.select(n).images[:30]]
    visit(
        page,
        publish(analyze(load(images, [1] * 30 + [7] * 30 + [17] * 30), params=QUICK)),
        view="digits",
        label=1,
    )
    page.locator(".card a").first.focus()
    press(page, "1", "7", "Enter", "d")
    assert marks(page) == ["now 17", "dropped"]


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
    reload(other)
    assert marks(other) == ["kept"]


def test_a_double_click_does_one_thing(page, forms):
    visit(page, forms.url, view="digits")
    first = page.locator(".card").first
    first.click()
    keep = page.locator("dialog .keep").bounding_box()
    press(page, "Escape")
    x, y = keep["x"] + keep["width"] / 2, keep["y"] + keep["height"] / 2
    page.locator(".card").nth(41).evaluate(  # put a card where Keep will be
        "(card, [x, y]) => card.style = `position: fixed; left: ${x - 50}px; top: ${y - 50}px`",
        [x, y],
    )
    page.mouse.dblclick(x, y)
    assert open_digit(page) and marks(page) == []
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
        press(page, "u")  # for a notice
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
    assert marks(page) == ["now 9"] * 3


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


def test_an_offline_page_asks_for_nothing(page, forms):
    wanted = []
    page.on("request", lambda request: wanted.append(request.url.split(":")[0]))
    visit(page, forms.url, view="digits", digit="w0/7/planted-0.png")
    press(page, "d")
    assert set(wanted) <= {"file", "data"} and marks(page) == ["dropped"]
