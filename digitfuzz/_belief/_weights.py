"""How much each score counts: P(class) = softmax(Σ weight · score).

A weight is no constant. It is linear in the *context*: facts about the digit and its collection,
such as how often the labels are plainly contradicted. scripts/build_belief.py fits those lines to
many spoilt collections. A person's answers then shift the weights for the collection at hand.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy import linalg

DEFAULTS = Path(__file__).with_name("weights.json")
SLIP = 0.02  # the share of answers that are taken to be wrong


@dataclass(frozen=True)
class Round:
    """Named scores, each with a row a digit and a column a class; and named facts."""

    name: str
    where: np.ndarray
    """The digits that it is for."""
    scores: dict[str, np.ndarray]
    context: dict[str, np.ndarray]


@dataclass(frozen=True)
class Weights:
    """Those of one round."""

    scores: list[str]
    context: list[str]
    low: np.ndarray
    high: np.ndarray
    """The range of each fact where the lines were fitted. They are not followed beyond it."""
    lines: np.ndarray
    """A row for each score: its intercept, and its slope in each fact."""
    spread: np.ndarray
    """The covariance of the shifts that single collections call for."""
    leeway: np.ndarray
    """How far the log-odds of a collection's doubts may all be off, if this round is its last."""

    def log_odds(self, round: Round, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Add up the scores, with weights that are shifted to suit the answers on some rows."""
        facts = np.array([round.context[name] for name in self.context], np.float32)
        facts = facts.clip(self.low[:, None], self.high[:, None], out=facts)
        weights = self.lines[:, 1:] @ facts + self.lines[:, :1]
        scores = [round.scores[name] for name in self.scores]
        if len(rows):
            seen = np.stack([score[rows] for score in scores], axis=2).astype(float)
            start = np.vecdot(seen, weights.T[rows, None])
            weights += fit_shift(seen, start, answers, self.spread)[:, None]
        where = slice(None) if round.where.all() else round.where
        total = np.zeros(scores[0][where].shape, np.float32)
        for weight, score in zip(weights, scores, strict=True):
            total += weight[where, None] * score[where]
        return total


@cache
def default_weights() -> dict[str, Weights]:
    """Return those of each round, by its name."""
    return {
        name: Weights(
            one.pop("scores"),
            one.pop("context"),
            **{key: np.array(values, np.float32) for key, values in one.items()},
        )
        for name, one in json.loads(DEFAULTS.read_text("utf-8")).items()
    }


def fit_shift(
    scores: np.ndarray, start: np.ndarray, answers: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """Return the likeliest shift of the weights, given answers that may have slipped.

    `scores[row, class, source]` gave the log-odds `start`. Questions that were chosen by what was
    known already do not bias a likelihood, so every answer counts.
    """
    precision, shift = linalg.inv(spread), np.zeros(len(spread))
    rows, flat = np.arange(len(answers)), scores.reshape(-1, len(spread))
    for _ in range(12):  # Newton's steps, shortened to stay within about a deviation of the prior
        p = chances(start + scores @ shift)
        meant = 1 - slipped(p[rows, answers], p.shape[1])
        mean = np.einsum("nk,nks->ns", p, scores)
        gradient = meant @ (scores[rows, answers] - mean) - precision @ shift
        curvature = (flat.T * (meant[:, None] * p).ravel()) @ flat - (mean.T * meant) @ mean
        step = np.linalg.solve(curvature + precision, gradient)
        shift += step / max(1, length := np.sqrt(step @ precision @ step))
        if length < 0.02:
            break
    return shift


def slipped(p: np.ndarray, k: int) -> np.ndarray:
    """Return the chance that each answer is a slip, if all else gives it the chance p."""
    by_slip = SLIP * (1 - p) / max(k - 1, 1)
    return by_slip / (by_slip + (1 - SLIP) * p)


def chances(log_odds: np.ndarray) -> np.ndarray:
    """Return the softmax of each row, with no chance so small that it slows float32 down."""
    p = np.exp((log_odds - log_odds.max(axis=1, keepdims=True)).clip(-25))
    return p / (p @ np.ones(p.shape[1], p.dtype))[:, None]
