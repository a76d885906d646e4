"""Rounds of review on the offline page, in each browser.

Firefox is driven through Marionette, which is built in and needs no driver.
"""

import itertools
import json
import shutil
import socket
import subprocess
import time

import pytest
from helpers import QUICK, save_png

from digitfuzz import analyze, export, load
from digitfuzz._report import render_report

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
QUICKEST = {"params": QUICK, "features": "pixels", "reference": None, "jobs": 1}
PATIENCE = 90  # seconds


def wait_for_text(path):
    deadline = time.monotonic() + PATIENCE
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline, f"{path.name} was not written"
        time.sleep(0.1)
    return path.read_text()


class Firefox:
    """Each message is its length, a colon and JSON."""

    def __init__(self, stream, downloads):
        self.stream, self.downloads = stream, downloads
        self._receive()
        self.ask("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def on(self, selector, command, **parameters):
        (element,) = self.ask("FindElement", using="css selector", value=selector).values()
        return self.ask(command, id=element, **parameters)

    def visit(self, url):
        self.ask("Navigate", url="about:blank")
        self.ask("Navigate", url=url)
        self.text("nav")

    def click(self, selector):
        self.on(selector, "ElementClick")

    def text(self, selector):
        return self.on(selector, "GetElementProperty", name="textContent")

    def download(self):
        before = set(self.downloads.iterdir())
        self.click("button.main")
        deadline = time.monotonic() + PATIENCE
        while not (new := set(self.downloads.glob("*.csv")) - before):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        wait_for_text(path := new.pop())
        return path

    def press(self, keys):
        strokes = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))


class Chromium:
    def __init__(self, page, downloads):
        self.page, self.downloads = page, downloads
        self.click, self.text, self.press = page.click, page.text_content, page.keyboard.type
        self.numbers = itertools.count()

    def visit(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        self.text("nav")

    def download(self):
        with self.page.expect_download() as started:
            self.click("button.main")
        started.value.save_as(path := self.downloads / f"{next(self.numbers)}.csv")
        return path


@pytest.fixture
def downloads(tmp_path):
    (folder := tmp_path / "downloads").mkdir()
    return folder


@pytest.fixture
def chromium(page, downloads):
    return Chromium(page, downloads)


@pytest.fixture
def firefox(tmp_path, downloads):
    if FIREFOX is None:
        pytest.skip("needs firefox on the PATH")
    preferences = {
        "marionette.port": 0,  # any that is free
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
    }
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = ("127.0.0.1", int(wait_for_text(profile / "MarionetteActivePort")))
            with (
                socket.create_connection(address, PATIENCE) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream, downloads)
        finally:
            process.terminate()


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_no_round_undoes_another(name, request, sample, tmp_path):
    browser, work = request.getfixturevalue(name), tmp_path / "Ann's $HOME; é #1"
    for label in (2, 7):
        for k, image in enumerate(sample.select(label).images[:20]):
            save_png(work / f"data/{label}/{k:02}.png", image)
    pages = itertools.count()

    def analysed(*rounds):
        result = analyze(work / "data", corrections=list(rounds), **QUICKEST)
        (path := work / f"{next(pages)}.html").write_text(render_report(result), "utf-8")
        return result, path.as_uri()

    def decide(url, keys):
        for id, pressed in keys.items():
            browser.visit(f"{url}#view=digits&sort=order&digit={id}")
            browser.text("dialog .portrait canvas:not([width='1'])")
            browser.press(pressed)
        browser.visit(f"{url}#view=finish")
        return browser.download()

    def labels(result, *files):
        clean = load(export(result, work / f"clean-{next(pages)}", list(files)).path)
        found = dict(zip(clean.ids, clean.labels.tolist(), strict=True))
        return [found.get(f"2/0{k}.png") for k in range(4)]

    first, first_page = analysed()
    file = decide(first_page, {"2/00.png": "7kud", "2/02.png": "7"})
    assert labels(first, file) == [7, None, 7, 2]
    second, second_page = analysed(file)
    third, third_page = analysed(
        second.decisions, decide(second_page, {"2/01.png": "k", "2/02.png": "2"})
    )
    # The first page is opened again, and its old download is given again.
    assert labels(third, decide(first_page, {"2/03.png": "7"}), file) == [7, 2, 2, 7]
    fourth, fourth_page = analysed(third.decisions, decide(third_page, {"2/01.png": "d"}))
    assert labels(fourth, decide(fourth_page, {"2/03.png": "2"})) == [7, None, 2, 2]
