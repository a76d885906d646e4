"""From pictures to all that is known of them before any decision: features, readings, evidence."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._belief import Evidence
from .._checks import InputError
from .._copies import find_copies
from .._parallel import Runner
from .._statistics import Folds, assign_folds
from ..datasets import Digits
from ..preprocessing import DEFAULT_RECIPE, WHOLE, Pictures
from ._collection import FEWEST_DIGITS, Collection, Readable, Request, as_answers, find_readable
from ._features import TRANSFORMER, FeatureExtractor, interpret, may_see_whole
from ._model import Model, expects_neighbours, usual_causes
from ._reference import Fit, Reference
from ._views import ViewTrial, try_whole_picture, views_leave_doubt


@dataclass(frozen=True)
class Examined:
    """The digits of `Collection.source`, examined. Arrays have a row for each readable one."""

    pictures: Pictures
    copies: np.ndarray
    readable: Readable
    extractor: FeatureExtractor
    """Fitted, unless it is the user's transformer, which may need the best labels."""
    X: np.ndarray
    """By the default recipe in that case."""
    trial: ViewTrial | None
    usual_causes: tuple[str, ...]
    fit: Fit | None
    """Of the reference, if it was asked."""
    second_opinion: np.ndarray
    """Its reading, as text; "" where it gave none."""
    evidence: Evidence


class Seen(NamedTuple):
    """Some digits as one model sees them."""

    pictures: Pictures
    X: np.ndarray


def examine(collection: Collection, request: Request, runner: Runner) -> Examined:
    """Find the ink and the copies, take features, and ask the reference."""
    source, jobs = collection.source, runner.jobs
    extractor, X = interpret(request.features, collection)
    with runner.step("Pictures"):
        pictures = Pictures.of(source.images, extractor.framing, jobs)
        copies = find_copies(pictures, jobs)
        readable = find_readable(source, pictures, copies)
        if not len(readable.training):
            raise InputError(f"{source.source}: no picture has any ink; see `digitfuzz preview`")
        usual, ink_in_doubt = usual_causes(readable.training.causes), readable.causes != ""
        reference, their_X = request.reference, None
        reference = reference if reference and _can_help(reference, readable) else None
        if X is not None:
            X = X[readable.rows]
        else:
            is_own = extractor.name == TRANSFORMER
            by = FeatureExtractor(DEFAULT_RECIPE) if is_own else extractor
            by, X, their_X = _described(by, source, pictures, readable, jobs, reference)
            extractor = extractor if is_own else by

        # Among clutter, the whole picture may say more than the ink that was found in it.
        trial, is_forced = None, may_see_whole(request.features) and request.features == WHOLE
        if may_see_whole(request.features) and _has_labels_to_try(readable):
            folds = deal(collection, readable.training, readable.training.labels, request.seed)
            trial = try_whole_picture(X, pictures, readable, folds, request.seed, is_forced)
            if trial.used:
                ink_in_doubt = views_leave_doubt(X, pictures, readable, folds, request.seed, jobs)
        if trial.used if trial else is_forced:
            whole = (
                FeatureExtractor(WHOLE, weight=trial.weight) if trial else FeatureExtractor(WHOLE)
            )
            pictures = pictures.among_neighbours() if expects_neighbours(whole, usual) else pictures
            readable = replace(readable, causes=pictures.causes[readable.rows])
            extractor, X, _ = _described(whole, source, pictures, readable, jobs)

    # Whether the reference fits is decided from the pictures, before any label is compared.
    fit, scores, classes, second_opinion = None, None, np.empty(0, str), np.full(len(readable), "")
    if reference is not None:
        theirs = (
            as_seen_by(reference.model, source, Seen(pictures, X), extractor, readable, jobs)
            if their_X is None
            else Seen(pictures, their_X)
        )
        fit = reference.fit_to_features(theirs.X, theirs.pictures.causes[readable.rows])
        if not fit.is_far:
            ink_in_doubt = readable.causes != ""  # it is a better witness than the two views
            classes = reference.model.classes.astype(str)
            scores = _unbiased_scores(reference, theirs.X, readable, runner)
            second_opinion = np.where(np.isnan(scores[:, 0]), "", classes[scores.argmax(axis=1)])

    with runner.step("Neighbours"):
        evidence = Evidence.of(
            X,
            as_answers(readable.labels),
            reference=scores,
            reference_classes=as_answers(classes),
            writers=readable.writers,
            is_test=readable.is_test,
            representative=readable.representative,
            ink_in_doubt=ink_in_doubt,
            seed=request.seed,
            jobs=jobs,
        )
    return Examined(
        pictures, copies, readable, extractor, X, trial, usual, fit, second_opinion, evidence
    )


def deal(collection: Collection, train: Readable, labels: np.ndarray, seed: int) -> Folds:
    """Deal the training digits into folds, unless they go with the cases that they came from."""
    if collection.folds is None:
        codes = np.unique(labels, return_inverse=True)[1]
        return assign_folds(codes, train.representative, train.writers, seed)
    of = np.unique(collection.folds.of[train.rows], return_inverse=True)[1]  # one may be empty
    return replace(collection.folds, of=of)


def as_seen_by(
    model: Model, digits: Digits, ours: Seen, by: FeatureExtractor, readable: Readable, jobs: int
) -> Seen:
    """Return another model's pictures and features, given `ours` and what they were taken `by`."""
    if model.extractor.recipe is None and model.extractor.transformer is None and not by.recipe:
        return Seen(ours.pictures, model.checked(ours.X))  # both have the user's own features
    pictures = ours.pictures
    if by.framing != model.extractor.framing:
        pictures = Pictures.of(digits.images, model.extractor.framing, jobs)
    if expects_neighbours(model.extractor, model.usual_causes):
        pictures = pictures.among_neighbours()
    return Seen(pictures, model.extractor.features(digits, pictures, readable.rows, jobs))


def _described(
    extractor: FeatureExtractor,
    digits: Digits,
    pictures: Pictures,
    readable: Readable,
    jobs: int,
    reference: Reference | None = None,
) -> tuple[FeatureExtractor, np.ndarray, np.ndarray | None]:
    """Fit a recipe to the training digits, and return it with the features of all readable ones.

    Last come the reference's features, if the two can share most of the work.
    """
    train = readable.training
    fitted = extractor.fitted(digits, pictures, train.rows[train.counted], None, jobs)
    ours, theirs = fitted.recipe, reference.model.extractor.recipe if reference else None
    if ours and theirs and ours.name == theirs.name == DEFAULT_RECIPE:
        frames = pictures.frames_for(ours.name, readable.rows)
        X, their_X = ours.features_with([theirs], frames, jobs)
        return fitted, X, their_X
    return fitted, fitted.features(digits, pictures, readable.rows, jobs), None


def _unbiased_scores(
    reference: Reference, X: np.ndarray, readable: Readable, runner: Runner
) -> np.ndarray:
    """Return a reference's scores, with NaN where it has learnt the label that is to be judged."""
    # Each split apart, so that test digits do not even change a training digit's rounding.
    splits = filter(len, np.split(X, [len(readable.training)]))
    scores, seen = zip(*(reference.opinion(part, runner) for part in splits), strict=True)
    is_biased = np.hstack(seen) & (readable.labels != "")
    return np.where(is_biased[:, None], np.nan, np.vstack(scores))


def _has_labels_to_try(readable: Readable) -> bool:
    train = readable.training
    sizes = np.unique(train.labels[train.counted & (train.labels != "")], return_counts=True)[1]
    return bool(np.sum(sizes >= FEWEST_DIGITS) > 1)


def _can_help(reference: Reference, readable: Readable) -> bool:
    """Whether it can read the pictures, and knows every class that they are labelled as."""
    if (readable.labels == "").all():
        return True
    knows = set(readable.labels.tolist()) - {""} <= set(
        reference.model.classes.astype(str).tolist()
    )
    return reference.model.extractor.recipe is not None and knows
