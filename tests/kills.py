"""Killing a writer at each of its steps."""

import os
import sys
import warnings
from itertools import count

import pytest

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def killed_at(point, action):
    """Run in a child that dies just before its point-th change to a disk. Tell if it died."""
    changes = count()

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        changing = writes or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
        if changing and next(changes) == point:
            os._exit(9)

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            sys.addaudithook(watch)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9
