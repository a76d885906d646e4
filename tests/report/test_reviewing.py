"""Deciding digits, and what becomes of the decisions."""

from dataclasses import replace

import pandas as pd
import pytest
from report_user import download, find, left, listed, marks, open_digit, press, reload, tab, visit

from digitfuzz import analyze, export, load
from digitfuzz._cli import main


def corrections(path):
    return pd.read_csv(path, dtype=str).set_index("id").correction.to_dict()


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
