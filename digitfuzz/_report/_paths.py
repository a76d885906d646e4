"""A report is passed around, so it does not tell where its author keeps their files."""

import re
from pathlib import PureWindowsPath

# The folders of an absolute path, Unix or Windows, where one starts a word.
_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\]+(?:[^/\\\n]+[/\\]+)+""")


def without_folders(message: str) -> str:
    """Cut each absolute path in a message down to its last name."""
    return _FOLDERS.sub("", message)


def source_name(source: str) -> str:
    """Return the last name of the data's path."""
    return PureWindowsPath(source).name.strip(".") or "digits"  # it takes either kind of slash
