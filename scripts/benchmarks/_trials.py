"""What the quality benchmarks share: spoiling labels on purpose, and the peers."""

from dataclasses import replace

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from digitfuzz import Digits
from digitfuzz.experiments import plant_wrong_labels
from digitfuzz.preprocessing import ToneFeatures

GRID = {"C": [0.5, 2, 8, 32], "gamma": [0.5, 1, 2, 4]}


def draw(digits: Digits, n: int, rng: np.random.Generator) -> Digits:
    """Return up to n random digits, as many of each class."""
    labels = np.asarray(digits.labels)
    classes = np.unique(labels)
    rows = [rng.permutation(np.flatnonzero(labels == c))[: n // len(classes)] for c in classes]
    return digits.subset(np.sort(np.concatenate(rows)))


def mislabel(digits: Digits, rate: float, kind: str, rng: np.random.Generator) -> Digits:
    """Make a share of the labels wrong: at "random", between "look-alike"s or on "hard" digits."""
    X = None if kind == "random" else ToneFeatures().fit_transform(digits.images)
    return replace(digits, labels=plant_wrong_labels(np.asarray(digits.labels), rate, kind, rng, X))


def tuned_svc(X: np.ndarray, y: np.ndarray, most: int = 1000) -> SVC:
    """Return an unfitted SVC, with C and gamma chosen by three folds of some of the rows."""
    some = np.random.default_rng(0).permutation(len(X))[:most]
    search = GridSearchCV(SVC(cache_size=2000), GRID, cv=3, refit=False).fit(X[some], y[some])
    return SVC(cache_size=2000, **search.best_params_)


def svc_probabilities(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return what cleanlab needs: out-of-fold probabilities, from a tuned and calibrated SVC."""
    model = CalibratedClassifierCV(tuned_svc(X, y), cv=3, ensemble=False)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_predict(model, X, y, cv=folds, method="predict_proba")
