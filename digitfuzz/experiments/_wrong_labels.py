"""Making labels wrong on purpose."""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict

from .._checks import check_choice, check_number
from ._data import folds_of

KINDS = {"random": "at random", "look-alike": "between look-alikes", "hard": "on hard digits"}


def check_noise(share: float, kind: str) -> None:
    """Refuse what cannot be planted. Beyond a half, two classes would merely change names."""
    check_number("noise, a share such as 0.1,", share, least=0, most=0.5)
    check_choice("noise_kind", kind, KINDS)


def plant_wrong_labels(
    labels: np.ndarray, share: float, kind: str, rng: np.random.Generator, X: Any = None
) -> np.ndarray:
    """Return the labels with a share of them made wrong. All kinds but "random" need features.

    - "random": any digits, each to any other class.
    - "look-alike": any digits, each to the class that is most often its own class's rival.
    - "hard": a random half of the hardest digits, each to its own rival. Among those, a label is
      the toss of a coin, as from a person who cannot tell.

    Rivals and hardness are those of a linear classifier, out of fold.
    """
    check_noise(share, kind)
    classes, codes = np.unique(labels, return_inverse=True)
    n, candidates = round(share * len(codes)), np.arange(len(codes))
    if kind == "random" or not n:
        wrong = (codes + rng.integers(1, len(classes), len(codes))) % len(classes)
    else:
        wrong, margins = _rivals(X, codes, rng)
        if kind == "hard":
            candidates = np.argsort(margins, kind="stable")[: 2 * n]
        else:
            usual = [np.bincount(wrong[codes == code]).argmax() for code in range(len(classes))]
            wrong = np.array(usual)[codes]
    rows = rng.permutation(candidates)[:n]
    codes[rows] = wrong[rows]
    return classes[codes]


def _rivals(X: Any, codes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's best other class, and by how much its own beats that."""
    reader = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")  # it needs no tuning
    folds = folds_of(codes, None, 5, int(rng.integers(2**32)))
    scores = cross_val_predict(reader, X, codes, cv=folds, method="decision_function")
    scores = np.c_[np.zeros(len(codes)), scores] if scores.ndim == 1 else scores
    is_own = np.arange(scores.shape[1]) == codes[:, None]
    others = np.where(is_own, -np.inf, scores)
    return others.argmax(axis=1), scores[is_own] - others.max(axis=1)
