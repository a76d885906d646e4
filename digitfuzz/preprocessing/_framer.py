"""Framing ink on a second thread, while the first goes on finding it."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import numpy as np

from ._found import Ink
from ._frames import SIZE
from ._recipes import VIEWS, frames_of, frames_of_tones

_BATCH = 100_000  # pixels of ink: a few hundred small digits
_SMALL = 64 * 64  # pixels of ink; larger pictures are already shared among threads


class Framer:
    """Has filled `frames` when its block ends.

    Finding a small digit's ink holds the interpreter, but a batch is framed without it.
    """

    def __init__(self, count: int, recipe: str) -> None:
        self.frames = np.zeros((count, VIEWS[recipe], SIZE, SIZE), np.uint8)
        self._recipe, self._pixels = recipe, 0
        self._waiting: dict[int, np.ndarray] = {}
        self._lock, self._thread = threading.Lock(), ThreadPoolExecutor(1)
        self._under_way: Future | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._thread:
            if failure is None:
                self._frame(self._waiting)
                self._wait()

    def add(self, row: int, ink: Ink) -> None:
        """Frame one picture's ink, now or soon. Any thread may call this."""
        if self._recipe != "tone" or not 0 < ink.tone.size <= _SMALL:
            self.frames[row] = frames_of(ink, self._recipe)
            return
        with self._lock:
            self._waiting[row] = ink.tone
            self._pixels += ink.tone.size
            if self._pixels > _BATCH:
                self._wait()
                self._under_way = self._thread.submit(self._frame, self._waiting)
                self._waiting, self._pixels = {}, 0

    def _frame(self, tones: dict[int, np.ndarray]) -> None:
        if tones:
            self.frames[list(tones)] = frames_of_tones(list(tones.values()))

    def _wait(self) -> None:
        if self._under_way:
            self._under_way.result()
