import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import QUICK, save_png
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from digitfuzz import analyze, export, load
from digitfuzz._report import render_report
from digitfuzz._review._server import application
from digitfuzz._review._session import Session

QUIET = [
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",  # each starts a process
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
PATTERN = "{writer}/{label}/*"


def paper(image):
    return 255 - np.pad(image, 4)


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    """Write a result's report, and return its address."""

    def publish(result):
        path = tmp_path_factory.mktemp("report") / "report.html"
        path.write_text(render_report(result), "utf-8")
        return path.as_uri()

    return publish


@pytest.fixture(scope="session")
def forms(sample, tmp_path_factory, publish):
    """4s, 7s and 9s by six writers, with test digits, predictions and one of each fault."""
    root = tmp_path_factory.mktemp("private folder")
    data, images = root / "forms", {n: sample.select(n).images for n in (4, 7, 9)}
    for label in images:
        for k in range(60):
            save_png(data / f"w{k % 6}/{label}/{k}.png", paper(images[label][k]))
            if k < 8:
                save_png(root / f"more/w6/{label}/{k}.png", paper(images[label][100 + k]))
    for k in range(3):
        save_png(data / f"w{k}/7/planted-{k}.png", paper(images[4][200 + k]))
    shutil.copy(data / "w0/4/0.png", data / "w1/9/copy.png")
    shutil.copy(data / "w2/7/2.png", data / "w3/7/copy.png")
    save_png(data / "w0/4/blank.png", np.full((28, 28), 255))
    (root / "more/w6/4/broken.png").write_bytes(b"\x89PNG no more")

    digits, test = load(data, pattern=PATTERN), load(root / "more", pattern=PATTERN)
    theirs = dict(zip(digits.ids, digits.labels, strict=True))
    theirs |= {f"w{k}/9/{k}.png": 7 for k in range(5)}
    result = analyze(digits, test=test, review=0.1, predictions=theirs, params=QUICK, jobs=1)
    result.save(run := root / "run")
    options = ["--pattern", PATTERN, "--test", str(root / "more")]
    url = (run / "report.html").as_uri()
    return SimpleNamespace(data=data, options=options, result=result, run=run, url=url)


@pytest.fixture(scope="session")
def odd(sample, tmp_path_factory, publish):
    """Classes and files with names that could be taken for markup, formulas or decisions."""
    data = tmp_path_factory.mktemp("odd") / "<i>data"
    long = "چهار " + "long" * 20
    for name, digit in ((long, 4), ("=nine", 9), ("keep", 7)):
        for k, image in enumerate(sample.select(digit).images[:30]):
            save_png(data / name / f"{k}.png", paper(image))
    ids = ["=nine/<img src=x>.png", 'keep/a,"b" & #c%20.png', "keep/<!--<script>.png"]
    for id, image in zip(ids, sample.select(4).images[50:], strict=False):
        save_png(data / id, paper(image))
    result = analyze(data, params=QUICK, jobs=1)
    return SimpleNamespace(data=data, ids=ids, long=long, result=result, url=publish(result))


@pytest.fixture(scope="session")
def batch(sample, tmp_path_factory):
    """Digits without labels, in a script of three numerals that no reader knows."""
    root, digits = tmp_path_factory.mktemp("batch"), sample.select(2, 4, 7).subset(slice(240))
    for k, image in enumerate(digits.images):
        save_png(root / f"data/{k:03}.png", paper(image.T))
    truth = {f"{k:03}.png": "০১২৩৪৫৬৭৮৯"[label] for k, label in enumerate(digits.labels)}
    (result := analyze(root / "data", jobs=1)).save(run := root / "run")
    return SimpleNamespace(result=result, run=run, truth=truth, url=(run / "report.html").as_uri())


@pytest.fixture
def serve(tmp_path):
    """Serve a copy of a run's folder, from this process."""
    servers = []

    def serve(run, author="ann", target=0.01):
        if not (folder := tmp_path / "run").exists():
            shutil.copytree(run, folder)
        session = Session(folder, target, author, export)
        servers.append(server := make_server("127.0.0.1", 0, application(session, "t"), True))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.port}/?token=t"
        return SimpleNamespace(url=url, folder=folder, session=session)

    yield serve
    for server in servers:
        server.shutdown()


@pytest.fixture(scope="package")
def window(tmp_path_factory):
    """An empty tab of a browser. A window for each test would cost a second."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    (empty := tmp_path_factory.mktemp("window") / "empty.html").touch()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        context = browser.new_context()
        context.set_default_timeout(20_000)
        (tab := context.new_page()).goto(empty.as_uri())
        yield tab
        browser.close()


@pytest.fixture
def page(window):
    """A new tab, with nothing stored. The page must raise nothing, and ask only its own server."""
    context, trouble = window.context, []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    listeners = {
        "weberror": lambda error: trouble.append(error.error),
        "console": lambda said: "Failed to load" in said.text or trouble.append(said.text),
        "request": lambda asked: asked.url.startswith(local) or trouble.append(asked.url),
    }
    window.evaluate("localStorage.clear()")
    for event, listener in listeners.items():
        context.on(event, listener)
    yield context.new_page()
    for tab in context.pages[1:]:
        tab.close()
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
    assert trouble == []
