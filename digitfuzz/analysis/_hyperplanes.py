"""A fuzzy hyperplane for every pair of classes, sharing one set of support vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from .._solvers import Kernel, expand


@dataclass(frozen=True)
class PairFit:
    """One pair's solution. `rows` index the training set, and u > 0 favours `first`."""

    first: int
    second: int
    rows: np.ndarray
    u: np.ndarray
    t: np.ndarray
    """Already divided by V."""
    b: float
    d: float


@dataclass(frozen=True)
class Outputs:
    """For each digit: a class, its strongest rival, and the fuzzy output between the two."""

    own: np.ndarray
    rival: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def join(cls, parts: Sequence["Outputs"]) -> "Outputs":
        """Put outputs end to end."""
        return cls(
            *(
                np.concatenate([getattr(part, field.name) for part in parts])
                for field in fields(cls)
            )
        )

    def __getitem__(self, rows: np.ndarray) -> "Outputs":
        return Outputs(self.own[rows], self.rival[rows], self.centre[rows], self.spread[rows])


@dataclass(frozen=True)
class Hyperplanes:
    """Column r of `u` and `t` weighs each vector in the pair of its `owner` against class r."""

    gamma: float
    vectors: np.ndarray
    owner: np.ndarray
    u: np.ndarray
    t: np.ndarray
    b: np.ndarray
    d: np.ndarray

    @classmethod
    def assemble(
        cls, fits: Sequence[PairFit], X: np.ndarray, codes: np.ndarray, gamma: float
    ) -> "Hyperplanes":
        """Gather the pairs' solutions, so that each kernel value is computed once for all."""
        rows, k = np.unique(np.concatenate([fit.rows for fit in fits])), codes.max() + 1
        (u, t), (b, d) = np.zeros((2, len(rows), k)), np.zeros((2, k, k))
        for fit in fits:
            at = np.searchsorted(rows, fit.rows), fit.first + fit.second - codes[fit.rows]
            u[at], t[at] = np.abs(fit.u), fit.t
            b[fit.first, fit.second], d[fit.first, fit.second] = fit.b, fit.d
        return cls(gamma, X[rows], codes[rows], u, t, b - b.T, d + d.T)

    def judge(self, X: np.ndarray, codes: np.ndarray | None = None) -> tuple[Outputs, Outputs]:
        """Return the outputs for the predicted classes, and for the given ones.

        The predicted class is the one whose worst contest goes best.
        """
        k = len(self.b)
        owned = [
            (self.vectors[own], np.c_[self.u[own], self.t[own]])
            for own in self.owner == np.arange(k)[:, None]
        ]
        blind, labelled, step = list[Outputs](), list[Outputs](), 2**19 // k**2
        for start in range(0, max(len(X), 1), step):
            part = X[start : start + step]
            sums = np.stack(
                [expand(Kernel("rbf", self.gamma), part, *own) for own in owned], axis=1
            )
            pull, width = sums[..., :k], sums[..., k:]
            centres = pull - pull.swapaxes(1, 2) + self.b + np.diag(np.full(k, np.inf))
            spreads = width + width.swapaxes(1, 2) + self.d
            rows, predicted = np.arange(len(part)), centres.min(axis=2).argmax(axis=1)
            for own, found in (
                (predicted, blind),
                (predicted if codes is None else codes[start : start + step], labelled),
            ):
                lost = centres[rows, own, predicted] < 0
                rival = np.where(lost, predicted, centres[rows, own].argmin(axis=1))
                found.append(
                    Outputs(own, rival, centres[rows, own, rival], spreads[rows, own, rival])
                )
        return Outputs.join(blind), Outputs.join(labelled)
