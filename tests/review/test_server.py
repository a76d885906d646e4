"""The server and the command, without a browser."""

import base64
import io
import json
import shutil
import signal
import socket
import subprocess
import sys
import zlib
from dataclasses import replace
from itertools import count
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from helpers import QUICK, ROOT, save_png
from kills import forks, killed_at

from digitfuzz import Review, export, load, load_run
from digitfuzz._cli import _review as command, main
from digitfuzz._review import Session, _server

SETTINGS = [f"--set={name}={value}" for name, value in QUICK.items()]
TIMES = count()


@pytest.fixture(scope="module")
def original(sample, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    for label in (2, 7):
        for k, image in enumerate(sample.select(label).images[:20]):
            save_png(root / f"data/{label}/{k}.png", image)
    assert main(["analyze", str(root / "data"), "--out", str(root / "run"), *SETTINGS]) == 0
    return root


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original / "run", tmp_path / "run")


class Client:
    def __init__(self, run, author="ann"):
        self.session = Session(run, 0.01, author, export)
        self.raw = _server.application(self.session, "secret").test_client()

    def __call__(self, path, method="GET", **options):
        query = {"token": "secret", "edition": self.session.edition}
        query |= options.pop("query", {})
        return self.raw.open(path, method=method, query_string=query, **options)

    def decide(self, *changes, **options):
        return self(
            "/decisions", "POST", json=[[*one, str(next(TIMES))] for one in changes], **options
        )


def standing(run):
    return Review(run).decisions[["id", "correction", "author"]].to_numpy().tolist()


def test_every_route_needs_the_token_this_host_and_no_other_origin(run):
    client = Client(run)
    routes = [
        (path, "GET") for path in ("/", "/belief", "/picture/portrait/0", "/digit/0", "/pair")
    ]
    routes += [(path, "POST") for path in ("/decisions", "/corrections", "/export", "/analysis")]
    assert len(routes) == len(list(client.raw.application.url_map.iter_rules()))
    strangers = [
        *({"query": {"token": token}} for token in ("", "secre", "é")),
        {"headers": {"Host": "other.invalid"}},
        *(
            {"headers": {"Origin": one}}
            for one in ("http://other.invalid", "http://localhost:1", "null")
        ),
    ]
    for path, method in routes:
        for stranger in strangers:
            refused = client(path, method, json=[["2/0.png", "drop", ""]], **stranger)
            assert refused.status_code in (400, 403) and list(refused.json) == ["error"]
    assert standing(run) == [] and list(run.parent.iterdir()) == [run]
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.decide(["2/0.png", "drop"], headers=tunnel).status_code == 200


def test_a_picture_is_served_by_its_row_and_by_no_path(run):
    client, picture = Client(run), load_run(run).picture(3)
    sheet = zlib.decompress(base64.b64decode(client("/picture/portrait/3").json))
    assert np.frombuffer(sheet[:6], "<u2").tolist() == [1, *picture.shape]
    assert [byte >> 4 for byte in sheet[6:]] == (picture.ravel()[::2] >> 4).tolist()
    for path in ("/picture/portrait/40", "/picture/portrait/2/0.png", "/model.npz", "/digit/40"):
        assert client(path).status_code in (400, 404)
    assert client("/picture/portrait/3", query={"edition": 1}).status_code == 409


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b'{"2/0.png": "7"}',
        b'[["2/0.png", 7, ""]]',
        b'[["2/0.png", "7", ""], ["no.png", "7", ""]]',
        b'[["2/0.png", "7", ""], ["2/1.png", "", ""]]',
        b" " * 1001,
    ],
    ids=["no JSON", "no list", "no text", "unknown id", "no label", "too long"],
)
def test_a_bad_request_is_refused_and_changes_nothing(run, body, monkeypatch):
    monkeypatch.setattr(_server, "_MOST_BYTES", 1000)
    refused = Client(run)("/decisions", "POST", data=body)
    assert refused.status_code == (413 if len(body) > 1000 else 400) and refused.json["error"]
    assert standing(run) == []


def test_what_is_sent_twice_is_done_once(run):
    client = Client(run)
    changes = [["2/0.png", word, str(time)] for time, word in enumerate(["7", "drop", "undo"])]
    for some in (changes[:1], changes[:2], changes[2:], changes[2:]):
        assert client("/decisions", "POST", json=some).status_code == 200
    assert standing(run) == [["2/0.png", "7", "ann"]]


def test_two_servers_on_one_folder_share_their_answers_and_their_disputes(run):
    ann, bob = Client(run), Client(run, "bob")
    ann.decide(["2/0.png", "7"], ["2/1.png", "drop"])
    bob.decide(["2/0.png", "keep"])
    belief = ann("/belief").json
    assert belief == bob("/belief").json and len(belief["decisions"]) == 3
    first = belief["questions"][0]
    assert (load_run(run).samples.id[first["row"]], first["why"]) == ("2/0.png", "dispute")
    assert ann("/export", "POST").status_code == 400
    bob.decide(["2/0.png", "7"])
    assert ann("/analysis", "POST").status_code == 200
    bob.decide(["7/0.png", "drop"])  # its run has been replaced meanwhile
    for name in ("run-clean", "run-clean-2"):
        assert ann("/export", "POST").status_code == 200
        clean = load(run.with_name(name))
        assert (len(clean), clean.labels[clean.ids.tolist().index("2/0.png")]) == (38, 7)


def test_keep_restores_the_label_that_was_shown_and_an_undo_reaches_the_export(run):
    client = Client(run)
    client.decide(["2/0.png", "7"], ["2/1.png", "7"])
    client.decide(["2/0.png", "drop"])
    assert client("/analysis", "POST").status_code == 200
    client.decide(["2/0.png", "keep"], ["2/1.png", "undo"])
    assert client("/export", "POST").status_code == 200
    clean = load(run.with_name("run-clean"))
    labels = dict(zip(clean.ids, clean.labels.tolist(), strict=True))
    assert (labels["2/0.png"], labels["2/1.png"]) == (7, 2)


def test_a_run_of_data_in_memory_is_not_analysed_again_with_other_options(run):
    stored = load_run(run)
    replace(stored, summary=stored.summary | {"origin": None}).save(run)
    assert "memory" in Client(run)("/analysis", "POST").json["error"]


def test_a_dropped_file_is_read_as_the_option_reads_it(run):
    client = Client(run)
    files = [(io.BytesIO(b"id;correction\n2/0.png;7\n"), "../bob.csv")]
    assert client("/corrections", "POST", data={"files": files}).status_code == 200
    files = [(io.BytesIO(b"id,correction\n2/1.png,7\nno.png,2\n"), "eve.csv")]
    error = client("/corrections", "POST", data={"files": files}).json["error"]
    assert "no.png" in error and standing(run) == [["2/0.png", "7", "bob.csv"]]


@forks
@pytest.mark.parametrize(("path", "stride"), [("/decisions", 1), ("/analysis", 7)])
def test_a_kill_at_any_step_loses_no_answer(run, path, stride, monkeypatch):
    """tests/storage kills the saving of a run at every one of its many steps."""
    client = Client(run)
    client.decide(["2/0.png", "7"])
    again = load_run(run)
    monkeypatch.setattr("digitfuzz._review._session.analyze", lambda *_, **__: again)
    monkeypatch.setattr("digitfuzz._runs._draw", lambda result, folder: None)
    before = standing(run)
    after = [*before, ["2/1.png", "drop", "ann"]] if path == "/decisions" else before
    for point in count(0, stride):
        died = killed_at(point, lambda: client(path, "POST", json=[["2/1.png", "drop", ""]]))
        assert standing(run) in (before, after)
        if not died:
            break
    assert point > 1 and standing(run) == after


def test_the_command_prints_its_address_and_goes_on_after_a_kill(run):
    words = [sys.executable, "-m", "digitfuzz", "review", str(run), "--no-browser", "--as", "ann"]
    opener, tokens = build_opener(ProxyHandler({})), set()
    for k, stop in enumerate((signal.SIGKILL, signal.SIGINT)):
        with subprocess.Popen(
            words,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as server:
            try:
                address = urlsplit(server.stdout.readline().strip())
                assert address.hostname == "127.0.0.1"
                tokens.add(address.query)
                body = json.dumps([[f"2/{k}.png", "7", ""]]).encode()
                opener.open(address._replace(path="/decisions").geturl(), body).close()
            finally:
                server.send_signal(stop)
    assert server.returncode == 0 and len(tokens) == 2
    assert standing(run) == [[f"2/{k}.png", "7", "ann"] for k in range(2)]


def test_a_port_that_is_taken_is_one_line(run, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["review", str(run), "--no-browser", "--port", port]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert port in line


def test_it_analyses_only_if_the_pictures_labels_or_options_have_changed(
    original, run, tmp_path, monkeypatch, sample
):
    analyses = []
    monkeypatch.setattr(command, "analyse_and_save", analyses.append)
    monkeypatch.setattr(command, "serve", lambda *_: None)

    def analyses_again(*options):
        analyses.clear()
        assert main(["review", str(original / "data"), "--out", str(run), *options]) == 0
        return bool(analyses)

    (file := tmp_path / "bob.csv").write_text("id,correction\n2/0.png,7\n")
    assert not analyses_again(*SETTINGS[::-1], "--seed=0", "--corrections", str(file))
    assert standing(run) == [["2/0.png", "7", "bob.csv"]]
    assert analyses_again() and analyses_again(*SETTINGS, "--seed=1")
    kept = (path := original / "data/2/0.png").read_bytes()
    try:
        save_png(path, sample.select(2).images[50])
        assert analyses_again(*SETTINGS)
    finally:
        path.write_bytes(kept)
    assert main(["review", str(run), "--pair", "2", "7"]) == 1

    np.save(features := tmp_path / "f.npy", np.random.default_rng(0).random((40, 3)))
    options = [*SETTINGS, "--features", str(features)]
    assert main(["analyze", str(original / "data"), "--out", str(run), *options]) == 0
    assert not analyses_again(*options)
    np.save(features, np.load(features)[::-1])
    assert analyses_again(*options)
