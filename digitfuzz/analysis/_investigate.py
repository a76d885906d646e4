"""The analysis from end to end."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._checks import check_choice, check_number
from ..datasets import Digits
from ..datasets._digits import concatenate
from ..datasets._labels import label_text, list_classes
from ..svm._contests import Contest as Outputs
from ._band import width_for_error, width_for_share
from ._corrections import correct
from ._crossfit import MARGIN_WIDTH, VAGUENESS, assign_folds, cross_fit, fit_hyperplanes, score
from ._findings import Findings
from ._model import Model
from ._pictures import BLANK, FEATURES, Album
from ._summary import measure
from ._tasks import Runner
from ._verdicts import Yardstick, pronounce, weigh

DEFAULT_REVIEW = 0.05
MOST_CLASSES = 100
FEWEST_DIGITS = 5  # in a class


@dataclass(frozen=True)
class Request:
    """What the user asks for; see `digitfuzz.analyze`."""

    pair: Any
    review: float | None
    max_error: float | None
    corrections: Any
    features: str
    seed: int

    def __post_init__(self) -> None:
        if self.review is not None and self.max_error is not None:
            raise ValueError("give either review or max_error, not both")
        if self.review is not None:
            check_number("review, a share such as 0.05,", self.review, least=0, most=1)
        if self.max_error is not None:
            check_number("max_error, a share such as 0.001,", self.max_error, above=0, below=1)
        if self.pair is not None and np.shape(self.pair) != (2,):
            raise ValueError(
                "pair must be two classes; for arrays and labels, analyze(load(images, labels))"
            )
        if self.pair is not None and len(set(map(label_text, self.pair))) < 2:
            raise ValueError("pair names one class twice; give two different classes")
        check_choice("features", self.features, FEATURES)
        check_number("seed", self.seed, least=0, below=2**32, whole=True)


def investigate(digits: Digits, test: Digits | None, request: Request, runner: Runner) -> Findings:
    """Analyse labelled digits."""
    digits, corrected = _gather(digits, test, request)
    classes, all_codes = np.unique(np.asarray(digits.labels), return_inverse=True)
    _check_classes(digits, classes, all_codes[digits.splits == "train"], "")
    with runner.step("Pictures"):
        album = Album.of(digits.images, runner.jobs)
        rows, copies = np.flatnonzero(album.has_ink()), album.copies()
        codes, n = all_codes[rows], int((digits.splits[rows] == "train").sum())
        _check_classes(
            digits, classes, all_codes[np.unique(copies[rows[:n]])], " distinct, readable"
        )
        X = album.features(rows, request.features, runner.jobs)

    folds = assign_folds(codes[:n], copies[rows[:n]], request.seed)
    fit = cross_fit(X[:n], codes[:n], folds, request.seed, runner)
    yardstick = Yardstick.measure(fit.distance[:, 0], codes[:n])
    placing = fit.styles.place(X, codes)

    def judge(blind: Outputs, labelled: Outputs, distance: np.ndarray, part: slice) -> pd.DataFrame:
        excess = yardstick.excess(distance, np.c_[labelled.own, blind.own])
        return weigh(X[part], n, blind, labelled, excess, request.seed)

    blind, labelled, distance = fit.blind, fit.labelled, fit.distance
    evidence = judge(blind, labelled, distance, slice(n))
    weights = (placing.membership[:n] * evidence.trust.to_numpy())[None]
    final = fit_hyperplanes(X[:n], codes[:n], weights, fit.C, fit.gamma, runner, "Final model")[0]
    if len(X) > n:
        on_test = score(final, fit.styles, X[n:], codes[n:])
        blind, labelled = Outputs.join([blind, on_test[0]]), Outputs.join([labelled, on_test[1]])
        evidence = judge(blind, labelled, np.vstack([distance, on_test[2]]), slice(None))

    zero_width, band = _set_band(fit.blind, fit.blind.own != codes[:n], request)
    model = Model(classes, request.features, final, zero_width, fit.styles, yardstick)
    scores = {
        "predicted": model.names(blind.own),
        "rival": model.names(labelled.rival),
        "centre": labelled.centre.round(6),
        "spread": labelled.spread.round(6),
        "decision": model.decision(labelled),
        "membership": placing.membership.round(6).clip(1e-6),
        "sphere": pd.array(placing.sphere, "Int64"),
        "suspicion": evidence.suspicion.round(6),
    }
    samples = _samples(digits, pd.DataFrame(scores).set_axis(rows), evidence, copies)
    extras = {
        "centre": blind.centre,
        "spread": blind.spread,
        "home": pd.array(placing.home, "Int64"),
    }
    details = pd.DataFrame(extras).set_axis(rows).reindex(samples.index).assign(first_copy=copies)
    banded = (details.centre < abs(details.spread - zero_width)).fillna(False)
    summary = {
        "source": digits.source,
        "notes": list(digits.notes),
        "skipped": list(digits.skipped),
        "corrections": corrected,
        "classes": classes.tolist(),
        "settings": {
            "features": request.features,
            "seed": int(request.seed),
            "folds": int(folds.max()) + 1,
            "C": fit.C,
            "gamma": fit.gamma,
            "vagueness": VAGUENESS,
            "margin_width": MARGIN_WIDTH,
            "zero_width": zero_width,
        },
        "band": band,
        "train": measure(samples, banded, "train"),
        "test": measure(samples, banded, "test"),
    }
    return Findings(samples, summary, details, model, album)


def _gather(
    digits: Digits, test: Digits | None, request: Request
) -> tuple[Digits, dict[str, int] | None]:
    """Return the corrected digits of the chosen classes, training digits first."""
    for part in (digits, test):
        if part is not None and part.labels is None:
            raise ValueError(
                f"{part.source}: the digits have no labels; use a folder per class, a label "
                "column, a CSV of paths, or load(images, labels)"
            )
    if "train" not in digits.splits:  # a test file on its own is all that there is to learn from
        digits = replace(digits, splits=np.full(len(digits), "train"))
    if test is not None:
        digits, test = _only(digits, "train"), _only(test, "test")
        ids = np.array([re.sub(r"^train-(?=\d+$)", "test-", id) for id in test.ids])
        digits = concatenate([digits, replace(test, ids=ids, splits=np.full(len(ids), "test"))])
    corrected = None
    if request.corrections is not None:
        digits, corrected = correct(digits, request.corrections)
    if request.pair is not None:
        digits = digits.select(*request.pair)
    return digits.subset(np.argsort(digits.splits == "test", kind="stable")), corrected


def _only(digits: Digits, split: str) -> Digits:
    """Of a source with both splits, keep one and say so."""
    if len(set(digits.splits)) < 2:
        return digits
    kept = digits.select(split=split)
    left = f"{len(digits) - len(kept):,} digits of {digits.source}: not in its {split} split"
    return replace(kept, skipped=(*kept.skipped, left))


def _check_classes(digits: Digits, classes: np.ndarray, codes: np.ndarray, kind: str) -> None:
    if not 2 <= len(classes) <= MOST_CLASSES:
        found = f"only the class {classes[0]}" if len(classes) == 1 else f"{len(classes):,} classes"
        raise ValueError(
            f"{digits.source}: found {found}; from 2 to {MOST_CLASSES} different classes are needed"
        )
    counts = np.bincount(codes, minlength=len(classes))
    if not counts.min() and not kind:
        raise ValueError(
            f"the class '{classes[counts.argmin()]}' occurs only among the test digits; "
            f"{digits.source} trains on {list_classes(classes[counts > 0])}"
        )
    if counts.min() < FEWEST_DIGITS:
        raise ValueError(
            f"{digits.source}: class {classes[counts.argmin()]} is too small: it has "
            f"{counts.min()}{kind} training digits, and at least {FEWEST_DIGITS} are needed"
        )


def _set_band(
    outputs: Outputs, wrong: np.ndarray, request: Request
) -> tuple[float, dict[str, Any]]:
    width = bound = None
    if request.max_error is not None:
        width, bound = width_for_error(outputs, wrong, request.max_error)
    band: dict[str, Any] = {
        "review": None,
        "max_error": request.max_error and float(request.max_error),
        "error_bound": bound,
    }
    band["supported"] = None if request.max_error is None else width is not None
    if width is None:
        band["review"] = DEFAULT_REVIEW if request.review is None else float(request.review)
        width = width_for_share(outputs, band["review"])
    return width, band


def _samples(
    digits: Digits, scores: pd.DataFrame, evidence: pd.DataFrame, copies: np.ndarray
) -> pd.DataFrame:
    """Add the verdicts to the scores, and a row for each digit that has no scores."""
    samples = pd.DataFrame({"id": digits.ids, "split": digits.splits, "label": digits.labels}).join(
        scores
    )
    words = [("unreadable", digits.unreadable.get(id, BLANK)) for id in digits.ids]
    facts = evidence.set_axis(scores.index).join(samples[["label", "rival", "decision"]])
    for digit in facts.itertuples():
        words[digit.Index] = pronounce(digit)
    samples["suspicion"] = samples.suspicion.fillna(1.0)
    samples[["verdict", "reason"]] = words

    # Copies with different labels cannot both be right. A test label accuses no training digit.
    scored = samples.loc[scores.index].assign(first_copy=copies[scores.index])
    disputed = scored[scored.groupby("first_copy").label.transform("nunique") > 1]
    for _, group in disputed.groupby("first_copy"):
        leaders = group.drop_duplicates("label")
        for digit in group.itertuples():
            others = leaders[
                (leaders.label != digit.label) & leaders.split.isin(["train", digit.split])
            ]
            for other in others.head(1).itertuples():
                samples.at[digit.Index, "reason"] += (
                    f"; same picture as {other.id}, labelled {other.label}"
                )
    return samples
