"""Making labels wrong on purpose."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict

from .._checks import check_choice, check_number
from .._statistics import Folds

KINDS = {
    "random": "at random",
    "look-alike": "between look-alikes",
    "hard": "on hard digits",
    "machine": "by a weak classifier",
    "stray": "by digits of other classes",
}
_TAUGHT = (32, 16, 8, 4, 2, 1) * 6  # rows of each class, for each weak classifier that is tried


def dense(X: Any) -> np.ndarray:
    """Return rows as our own classifiers take them."""
    return X.toarray() if issparse(X) else np.asarray(X)


def check_noise(shares: Sequence[float], kind: str) -> None:
    """Refuse what cannot be planted. Beyond a half, two classes would merely change names."""
    check_choice("noise_kind", kind, KINDS)
    for share in shares:
        check_number("noise, a share such as 0.1,", share, least=0, most=0.5)


def plant_wrong_labels(
    labels: np.ndarray, share: float, kind: str, rng: np.random.Generator, X: Any = None
) -> np.ndarray:
    """Return the labels with a share of them made wrong. All kinds but "random" need features.

    - "random": any digits, each to any other class.
    - "look-alike": any digits, each to the class that is most often its own class's rival.
    - "hard": a random half of the hardest digits, each to its own rival. Among those, a label is
      the toss of a coin, as from a person who cannot tell. Rivals and hardness are those of a
      linear classifier, out of fold.
    - "machine": the surest mistakes of a classifier that knows the means of a few digits. They
      fill whole regions, so their neighbours are mostly wrong too.
    """
    check_noise([share], kind)
    check_choice("kind", kind, [known for known in KINDS if known != "stray"])
    classes, codes = np.unique(labels, return_inverse=True)
    n, candidates = round(share * len(codes)), np.arange(len(codes))
    if kind == "random" or not n:
        wrong = (codes + rng.integers(1, len(classes), len(codes))) % len(classes)
    elif kind == "machine":
        tried = (_rivals(_weak_scores(dense(X), codes, taught, rng), codes) for taught in _TAUGHT)
        wrong, margins = min(tried, key=lambda one: abs(np.sum(one[1] < 0) - n))
        candidates = np.argsort(margins, kind="stable")[:n]
    else:
        wrong, margins = _rivals(_linear_scores(dense(X), codes, rng), codes)
        if kind == "hard":
            candidates = np.argsort(margins, kind="stable")[: 2 * n]
        else:
            usual = [np.bincount(wrong[codes == code]).argmax() for code in range(len(classes))]
            wrong = np.array(usual)[codes]
    rows = rng.permutation(candidates)[:n]
    codes[rows] = wrong[rows]
    return classes[codes]


def _weak_scores(X: np.ndarray, codes: np.ndarray, taught: int, rng: Any) -> np.ndarray:
    by_class = (rng.permutation(np.flatnonzero(codes == code)) for code in np.unique(codes))
    return -cdist(X, [X[rows[:taught]].mean(axis=0) for rows in by_class], "sqeuclidean")


def _linear_scores(X: np.ndarray, codes: np.ndarray, rng: Any) -> np.ndarray:
    reader = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")  # it needs no tuning
    folds = Folds.dealt(codes, None, 5, rng).splits()
    scores = cross_val_predict(reader, X, codes, cv=folds, method="decision_function")
    return np.c_[np.zeros(len(codes)), scores] if scores.ndim == 1 else scores


def _rivals(scores: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's best other class, and by how much its own beats that."""
    is_own = np.arange(scores.shape[1]) == codes[:, None]
    others = np.where(is_own, -np.inf, scores)
    return others.argmax(axis=1), scores[is_own] - others.max(axis=1)
