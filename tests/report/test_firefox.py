"""One review in Firefox, driven through Marionette, which is built in and needs no driver."""

import json
import shutil
import socket
import subprocess
import time

import pytest

FIREFOX = shutil.which("firefox-esr")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="needs firefox-esr on the PATH")
PATIENCE = 90  # seconds


def wait_for_text(path):
    deadline = time.monotonic() + PATIENCE
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline, f"{path.name} was not written"
        time.sleep(0.1)
    return path.read_text()


class Marionette:
    """Each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self.stream = stream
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

    def press(self, keys):
        strokes = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))


@pytest.fixture
def firefox(tmp_path):
    preferences = {
        "marionette.port": 0,  # any that is free
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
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
                yield Marionette(stream)
        finally:
            process.terminate()


def test_decisions_survive_a_reload_and_download(firefox, forms, tmp_path):
    firefox.ask("Navigate", url=f"{forms.url}#view=digits&q=planted&sort=order")
    firefox.on(".card a", "ElementClick")
    firefox.on("dialog .portrait canvas:not([width='1'])", "IsElementDisplayed")
    firefox.press("4kud")
    firefox.ask("Refresh")
    assert (
        firefox.on("#digit-title", "GetElementProperty", name="textContent") == "w2/7/planted-2.png"
    )
    firefox.press("\ue00c")  # Escape
    firefox.on("a[href='#view=finish']", "ElementClick")
    firefox.on("button.main", "ElementClick")
    rows = [line.split(",")[:2] for line in wait_for_text(tmp_path / "corrections.csv").split()]
    assert rows[1:] == [["w0/7/planted-0.png", "4"], ["w1/7/planted-1.png", "drop"]]
