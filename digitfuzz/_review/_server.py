"""The web application that shows a `Review` on the page, to its own user only.

Any page on the web can send requests to this machine, and can point a name of its own at it. So
each request needs the token, a Host that is this machine, and no foreign Origin.
"""

import logging
import secrets
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import waitress
from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from .._checks import InputError
from .._report import explain_digits, explain_pair, sheet_of
from ._session import Session

HOST = "127.0.0.1"
_MOST_BYTES = 32 * 2**20  # of a request: a corrections file for 200,000 cases
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def serve(session: Session, port: int, announce: Callable[[str], None]) -> None:
    """Tell `announce` the address, and answer there until Ctrl-C. Port 0 is any that is free."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page of pictures always queues
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"port {port} cannot be used ({error}); give another, or none") from None
    server: Any = waitress.create_server(
        application(session, token),
        sockets=[listener],
        threads=8,  # more than a browser's connections, so that none waits for another's work
        max_request_body_size=_MOST_BYTES,
    )
    announce(f"http://{HOST}:{listener.getsockname()[1]}/?token={token}")
    server.run()


def application(session: Session, token: str) -> Flask:
    """Return the routes. script/homes/served/ is their other side."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=_MOST_BYTES)

    @app.before_request
    def admit() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Another site may not use this server.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the whole address that digitfuzz review printed, with its token.")
        # Decisions go by id, so they are taken from a page of any age. All else goes by row.
        is_by_row = request.endpoint in ("belief", "picture", "digit", "pair")
        if is_by_row and request.args.get("edition") != str(session.edition):
            abort(409, "The run has been analysed again.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Any:
        return {"error": error.description}, error.code

    @app.errorhandler(InputError)
    def explain_input(error: InputError) -> Any:
        return {"error": str(error)}, 400

    @app.errorhandler(OSError)
    def explain_disk(error: OSError) -> Any:
        return {"error": f"Nothing could be written: {error.strerror or error}."}, 507

    @app.get("/")
    def page() -> bytes:
        return session.page().encode("utf-8", "backslashreplace")

    app.get("/belief")(session.belief)

    @app.get("/picture/<any(portrait, original, normalised, strokes):view>/<int:row>")
    def picture(view: str, row: int) -> Response:
        return jsonify(sheet_of(session.run, row, view))

    @app.get("/digit/<int:row>")
    def digit(row: int) -> Any:
        return explain_digits(session.run, [row])[row]

    @app.get("/pair")
    def pair() -> Any:
        return explain_pair(session.run, request.args["first"], request.args["second"])

    @app.post("/decisions")
    def decisions() -> Any:
        changes = request.get_json(force=True)
        if not (isinstance(changes, list) and all(map(_is_change, changes))):
            abort(400, "Each decision is an id, a correction and a time.")
        return session.decide(list(map(tuple, changes)))

    @app.post("/corrections")
    def corrections() -> Any:
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for place, file in enumerate(request.files.getlist("files")):
                # Its name stays, since that stands in for a missing author.
                name = PureWindowsPath(file.filename or "").name.strip(".\0") or "corrections.csv"
                (path := Path(folder, str(place), name)).parent.mkdir()
                file.save(path)
                paths.append(path)
            return {"said": session.add(paths)}

    @app.post("/export")
    def export() -> Any:
        return {"said": session.export()}

    @app.post("/analysis")
    def analysis() -> Any:
        session.analyse_again()
        return {"said": "Done."}

    return app


def _is_change(change: Any) -> bool:
    return isinstance(change, list) and [type(part) for part in change] == [str] * 3
