"""Two rounds of review in each browser, finished by the very commands that the page shows.

Firefox is driven through Marionette, which is built in and needs no driver.
"""

import json
import shutil
import socket
import subprocess
import time

import pytest
from helpers import QUICK, save_png
from report_user import corrections

from digitfuzz import load, load_run
from digitfuzz._cli import main

FIREFOX = shutil.which("firefox-esr")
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

    def run(self, script):
        self.ask("ExecuteScript", script=script, args=[])

    def upload(self, path):
        self.on("input[type=file]", "ElementSendKeys", text=str(path))

    def download(self):
        self.click("button.main")
        wait_for_text(self.downloads / self.text(".file"))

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
        self.run = page.evaluate

    def visit(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        self.text("nav")

    def upload(self, path):
        self.page.set_input_files("input[type=file]", path)

    def download(self):
        with self.page.expect_download() as started:
            self.click("button.main")
        path = self.downloads / started.value.suggested_filename
        assert not path.exists()
        started.value.save_as(path)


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
        pytest.skip("needs firefox-esr on the PATH")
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


def paste(text):
    """Have a real shell split each line into words, and run them."""
    for line in text.splitlines():
        script = f"""digitfuzz() {{ printf '%s\\0' "$@"; }}; {line}"""
        words = subprocess.run(["sh", "-c", script], capture_output=True, check=True).stdout
        assert main(words.decode().split("\0")[:-1]) == 0, line


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_two_rounds_as_the_page_tells(name, request, sample, tmp_path, downloads, monkeypatch):
    browser, work = request.getfixturevalue(name), tmp_path / "Ann's $HOME; é #1"
    for label in (2, 7):
        for k, image in enumerate(sample.select(label).images[:20]):
            save_png(work / f"data/{label}/{k:02}.png", image)
    (work / "mine.csv").write_text("id,predicted\n2/05.png,7\n")
    monkeypatch.chdir(work)
    settings = [f"--set={key}={value}" for key, value in QUICK.items()]
    assert main(["analyze", "data", "--predictions", "mine.csv", "--out", "run", *settings]) == 0
    monkeypatch.chdir(downloads)

    def visit(run, route):
        browser.visit(f"{(run / 'report.html').as_uri()}#{route}")

    def decide(run, id, keys):
        visit(run, f"view=digits&sort=order&digit={id}")
        browser.text("dialog .portrait canvas:not([width='1'])")
        browser.press(keys)

    def finish(run):
        before = set(work.iterdir())
        visit(run, "view=finish")
        browser.download()
        browser.download()
        paste(browser.text("li:nth-child(2) pre"))
        paste(browser.text("li:nth-child(3) pre"))
        clean, again = sorted(set(work.iterdir()) - before)
        labels = dict(zip((found := load(clean)).ids, found.labels, strict=True))
        assert load_run(again).samples.set_index("id").label.to_dict() == labels
        assert "blame" in load_run(again).samples
        return again, labels

    decide(first := work / "run", "2/00.png", "7kud")
    visit(first, "view=finish")
    browser.download()
    decide(first, "2/02.png", "d")  # after that download
    second, labels = finish(first)
    assert (labels["2/00.png"], len(labels)) == (7, 38)

    # Firefox keeps the decisions of each page apart, so a late one travels in a download.
    decide(first, "7/00.png", "2")
    visit(first, "view=finish")
    browser.download()
    late = downloads / browser.text(".file")
    browser.run("localStorage.clear()")  # Marionette lets all files share it, as Chromium does
    visit(second, "view=finish")
    browser.upload(late)
    assert browser.text(".notice span") == "1 decision added."
    decide(second, "2/01.png", "k")  # restores it
    third, labels = finish(second)
    assert [labels.get(id) for id in ("2/00.png", "2/01.png", "2/02.png", "7/00.png")] == [
        7,
        2,
        None,
        2,
    ]
    assert len(load_run(second).samples) == 38 and len(third.name) == len(second.name)
    assert len(corrections(third / "decisions.csv")) == 4
