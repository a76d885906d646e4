"""Patterns such as ``{writer}/{label}/*``, which say what a picture's path means."""

import re
import unicodedata

from .._checks import InputError

_FIELDS = ("label", "writer", "split")
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Pattern:
    """Matches whole paths. A field takes the least that it can, and the suffix may be left out."""

    def __init__(self, text: str) -> None:
        self.text = text
        spelt = unicodedata.normalize("NFC", str(text)).replace("\\", "/").removeprefix("./")
        self.fields = re.findall(r"\{(.*?)\}", spelt)
        if len(set(self.fields).intersection(_FIELDS)) < len(self.fields):
            raise InputError(
                f"the pattern {text!r} may hold {{label}}, {{writer}} and {{split}}, once each"
            )
        parts = re.split(r"(\{.*?\}|\*\*/?|[*?])", spelt)
        self._regex = re.compile("".join(map(_translate, parts)), re.DOTALL | re.IGNORECASE)

    def match(self, name: str) -> dict[str, str] | None:
        """Return the fields of a picture's path, or None if it does not fit."""
        name = unicodedata.normalize("NFC", name)
        found = self._regex.fullmatch(name.rpartition(".")[0]) or self._regex.fullmatch(name)
        return found.groupdict() if found else None


def _translate(part: str) -> str:
    if part[1:-1] in _FIELDS and part.startswith("{"):
        return f"(?P<{part[1:-1]}>[^/]+?)"
    return _WILD.get(part) or re.escape(part)
