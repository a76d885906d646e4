"""The page with its server: whatever happens, an answer is on disk or the page says it is not."""

import errno

import pytest
from report_user import (
    answer_all,
    asked,
    corrections,
    download,
    enter,
    find,
    marks,
    open_digit,
    press,
    saved,
    tab,
    visit,
)

from digitfuzz import load, load_run
from digitfuzz._review import _review
from digitfuzz._storage import read_log
from digitfuzz.analysis import membership_sentences
from digitfuzz.datasets import answers_of, standing as standing_in


def standing(server):
    return answers_of(standing_in(read_log(server.folder))).to_dict()


def test_another_script_is_labelled_and_exported_by_keys_alone(page, batch, serve):
    server = serve(batch.run, target=0.05)
    visit(page, server.url)
    asked(page)
    assert page.locator(".classes button").count() == 0  # no Western numeral is offered
    singles, screenfuls = answer_all(page, batch.result.samples.id.map(batch.truth).tolist())
    assert singles < 100 and screenfuls >= 3
    page.get_by_role("button", name="Export").press("Enter")
    assert "run-clean" in page.text_content(".outcome:not(:empty, :has-text('…'))")
    clean = load(server.folder.with_name("run-clean"))
    wrong = [
        id for id, label in zip(clean.ids, clean.labels, strict=True) if batch.truth[id] != label
    ]
    assert len(clean) == 240 and len(wrong) <= 12
    assert set(read_log(server.folder).author) == {"ann"}

    with page.expect_navigation(timeout=90_000):
        page.get_by_role("button", name="Bring them up to date").click()
    tab(page, "Confusion")
    assert page.locator(".matrix th[scope=row]").all_text_contents() == ["২", "৪", "৭"]
    assert load_run(server.folder).summary["classes"] == ["২", "৪", "৭"]


def test_undo_goes_back_answer_by_answer(page, batch, serve):
    visit(page, (server := serve(batch.run)).url)
    first = batch.result.samples.id[asked(page)[0]]
    enter(page, "৪")
    second = asked(page)
    press(page, "s", "d", "u", "u")
    assert asked(page) == second
    find(page, first)
    enter(page, "keep")  # a class of that name
    saved(page)
    assert standing(server) == {first: "class:keep"}
    for expected in ({first: "৪"}, {}):
        with page.expect_response("**/decisions?*"):
            press(page, "u")
        assert standing(server) == expected


def test_keep_means_the_given_label_even_after_another_answer(page, forms, serve):
    visit(page, (server := serve(forms.run)).url)
    for key in "9k":
        find(page, "w0/4/6.png")
        press(page, key, "Escape")
    saved(page)
    assert standing(server) == {"w0/4/6.png": "4"}


def test_the_datas_label_is_not_shown_as_kept_where_the_run_has_another(page, forms, serve):
    server, id = serve(forms.run), "w0/4/6.png"
    server.session.decide([(id, "4", "")])
    run = server.session.run  # as if it had been analysed when somebody's answer was 9
    run.samples.loc[run.find(id), "label"] = 9
    visit(page, server.url, view="digits", q=id)
    page.wait_for_selector(".card .mark")  # the decisions come after the page
    assert marks(page) == ["now 4"]


@pytest.mark.parametrize("fault", ["full disk", "no answer"])
def test_an_answer_that_is_not_saved_is_said_kept_and_sent_again(
    page, forms, serve, monkeypatch, tmp_path, fault
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    page.clock.install()
    visit(page, (server := serve(forms.run)).url)
    asked(page)
    if fault == "full disk":
        monkeypatch.setattr(_review, "append_decisions", full)
    else:
        page.route("**/decisions?*", lambda route: route.abort())
    find(page, id := "w0/4/6.png")
    press(page, "d", "Escape")
    with page.expect_download() as started:
        page.get_by_role("alert").get_by_role("button").click()
    assert corrections(started.value.path()) == {id: "drop"}
    assert page.text_content(".saved") != "Saved." and standing(server) == {}
    monkeypatch.undo()
    page.unroute_all()
    page.clock.fast_forward(2000)  # to its next try
    saved(page)
    assert standing(server) == {id: "drop"} and not page.get_by_role("alert").count()


def test_a_server_that_hangs_is_noticed_and_closing_the_tab_loses_nothing(page, forms, serve):
    page.clock.install()
    visit(page, (server := serve(forms.run)).url, view="digits", q="planted")
    page.wait_for_selector(".saved", state="attached")
    with server.session._lock:
        page.locator(".card a").first.focus()
        press(page, "d", "d", "d")
        page.clock.fast_forward(9000)
        assert page.get_by_role("alert").is_visible()
        page.once("dialog", lambda question: question.accept())
        page.goto("about:blank")
    visit(page, server.url, view="digits", q="planted")
    page.wait_for_function(  # a page that gets the focus asks what is new
        """() => dispatchEvent(new Event("focus"))
            && document.querySelectorAll(".mark.drop").length === 3""",
        polling=200,
    )
    assert list(standing(server).values()) == ["drop"] * 3


def test_two_tabs_see_each_other_and_undo_only_their_own(page, forms, serve):
    server, other = serve(forms.run), page.context.new_page()
    for window, key in ((page, "d"), (other, "9")):
        visit(window, server.url, view="digits", q="planted-0")
        window.locator(".card a").first.press(key)
        saved(window)
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.wait_for_selector(".mark.relabel")
    press(page, "u")
    assert page.text_content(".saved") != "Saving…"
    assert standing(server) == {"w0/7/planted-0.png": "9"}


def test_a_colleague_who_disagrees_is_shown_and_asked_first(page, forms, serve, tmp_path):
    visit(page, forms.url, view="finish")
    page.get_by_label("Your name").fill("bob")
    page.get_by_label("Your name").blur()
    for id, key in (("w0/4/6.png", "9"), ("w1/4/7.png", "d")):
        find(page, id)
        press(page, key, "Escape")
    file = download(page, tmp_path / "c.csv")

    visit(page, (server := serve(forms.run)).url)
    find(page, "w0/4/6.png")
    press(page, "k", "Escape")
    tab(page, "Finish")
    page.set_input_files("input[type=file]", file)
    page.wait_for_selector(".notice:has-text('2 decisions')")
    page.get_by_role("button", name="Export").click()
    page.wait_for_selector(".outcome.alarm")
    assert not server.folder.with_name("run-clean").exists()
    tab(page, "Review")
    page.wait_for_selector(".ask .answers li")
    assert sorted(page.locator(".answers li").all_text_contents()) == ["ann: 4", "bob: 9"]
    press(page, "7")
    saved(page)
    assert standing(server) == {"w0/4/6.png": "7", "w1/4/7.png": "drop"}


def test_any_digit_and_pair_is_explained_when_it_is_opened(page, forms, serve):
    result, url = forms.result, serve(forms.run).url
    row = result.readable.suspicion.idxmin()
    visit(page, url, view="digits", digit=result.samples.id[row])
    page.wait_for_selector(".strokes canvas:not([width='1'])")
    told = page.locator("section.membership p").all_text_contents()
    assert told == membership_sentences(result, [row])[0] and open_digit(page)
    pair = result.pairs[["first", "second"]].iloc[-1].tolist()
    visit(page, url, view="digits", pair="{}|{}".format(*pair))
    page.wait_for_selector(".why")
    assert page.locator(".why > ul li").all_text_contents() == result.explain(*pair).advice


@pytest.mark.parametrize(("width", "height"), [(390, 664), (750, 340)])
def test_a_question_fits_a_phone_either_way_up(page, batch, serve, width, height):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, serve(batch.run).url)
    for key in "0123456789":
        asked(page)
        press(page, key)
    page.wait_for_selector(".question canvas")
    for part in page.locator(".ask :is(button, input, canvas), .progress").all():
        box = part.bounding_box()
        assert box["x"] + box["width"] <= width and box["y"] + box["height"] <= height
