"""Fitted fuzzy hyperplanes, one for each pair of classes, sharing their support vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .._solvers import Kernel, expand
from ._contests import Outputs

_CONTESTS = 2**19  # held at once


@dataclass(frozen=True)
class Hyperplanes:
    """Column r of `u` and `t` weighs each vector in the contest of its `owner` against class r."""

    kernels: tuple[Kernel, ...]
    """One for all pairs or, if it is fitted to two classes at a time, one for each."""
    vectors: np.ndarray
    owner: np.ndarray
    u: np.ndarray
    """α₁ + α₂."""
    t: np.ndarray
    """(α₁ − α₂) / V."""
    b: np.ndarray
    """`b[first, second]` is the intercept for the first class against the second."""
    d: np.ndarray

    def outputs(self, X: np.ndarray, labels: np.ndarray | None = None) -> Outputs:
        """Hold every contest for each row of X. The labels only choose which one is reported."""
        step, parts = max(_CONTESTS // self.b.size, 1), []
        for start in range(0, max(len(X), 1), step):
            rows = slice(start, start + step)
            pull, width = self._sums(X[rows])
            centres = pull - pull.swapaxes(1, 2) + self.b
            spreads = width + width.swapaxes(1, 2) + self.d
            parts.append(Outputs.of(centres, spreads, None if labels is None else labels[rows]))
        return Outputs.join(parts)

    def _sums(self, X: np.ndarray) -> np.ndarray:
        """Return Σu·k and Σt·k over each class's vectors, by row, class and opposing class."""
        sums = np.zeros((2, len(X), *self.b.shape))
        signed = min(X.min(initial=0), self.vectors.min(initial=0)) < 0
        for kernel, own, rivals in self._sides():
            mine = self.owner == own
            vectors, u, t = self.vectors[mine], self.u[mine][:, rivals], self.t[mine][:, rivals]
            if signed:  # the spread's kernel is k(|x|, |x′|)
                both = [expand(kernel, X, vectors, u), expand(kernel, abs(X), abs(vectors), t)]
            else:
                both = np.hsplit(expand(kernel, X, vectors, np.c_[u, t]), 2)
            sums[0, :, own, rivals], sums[1, :, own, rivals] = both
        return sums

    def _sides(self) -> Iterator[tuple[Kernel, int, slice]]:
        """Yield each kernel with a class, and with the opposing classes for which it serves."""
        classes = range(len(self.b))
        if len(self.kernels) == 1:
            yield from ((self.kernels[0], own, slice(None)) for own in classes)
            return
        for kernel, pair in zip(self.kernels, combinations(classes, 2), strict=True):
            yield from ((kernel, own, slice(rival, rival + 1)) for own, rival in (pair, pair[::-1]))
