"""Fit the belief's default weights to many spoilt collections, whose true labels are known.

The digits are the ten continental writers', and those of MNIST's training set that the ready reader
never saw: as they are, distorted, partly hidden, among clutter, and overlaid to make new scripts.
Their labels are spoilt in the ways that real ones are, and a simulated reviewer answers the
questions of the weights that are being replaced. No figure in the manual comes from these digits.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from build_reader import BUNDLED, distort
from joblib import Memory
from scipy import linalg
from scipy.special import logsumexp
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from digitfuzz import load
from digitfuzz._belief import Count, Evidence, believe
from digitfuzz._belief._evidence import numbered
from digitfuzz._belief._known import DROP, Known
from digitfuzz._belief._rounds import infer
from digitfuzz._belief._weights import DEFAULTS, Round, Weights, chances, default_weights, fit_shift
from digitfuzz._storage import read_reference
from digitfuzz.preprocessing import Pictures, Recipe

SIZES = 50, 150, 150, 300, 400, 600, 1000, 1000, 1500, 2000, 2000, 4000
CLASSES = 2, 2, 2, 2, 3, 4, 6, 9, 9, 10, 10, 10, 10, 10, 10  # in tenths of a source's
FAULTS = {"none": 7, "program": 4, "random": 4, "hard": 3, "look-alike": 1, "one class": 3}
REVIEWED = 0.25  # of the collections. With a quarter as many, easy pairs were doubted at large
ROWS = 160  # of each collection that are fitted to, the telling ones more often
MISSED = 0.05  # of the collections, whose count may lie outside its interval
WIDER = 1.3  # without this, one interval in six missed on sources that the fit had not seen
PENALTY = 10.0  # on the slopes, for facts in units of their deviation


@dataclass(frozen=True)
class Source:
    """Digits to draw collections from."""

    X: np.ndarray
    pixels: np.ndarray
    truth: np.ndarray
    ink_in_doubt: np.ndarray
    references: list[np.ndarray]
    """The scores of each model that could serve as one."""


@dataclass(frozen=True)
class Trial:
    """A collection at some point of its review."""

    evidence: Evidence
    answers: np.ndarray
    truth: np.ndarray


class Sample(NamedTuple):
    """Some rows of a round, with their scores less those of the true class."""

    scores: np.ndarray
    facts: np.ndarray
    weight: np.ndarray
    truth: np.ndarray

    @property
    def k(self) -> int:
        """The number of classes."""
        return self.scores.shape[1]

    def log_odds(self, lines: np.ndarray) -> np.ndarray:
        """Add up the scores."""
        return (self.scores @ (self.facts @ lines.T)[:, :, None])[..., 0]


def cluttered(images: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return each digit between parts of two others, and most of them on a rule."""
    crops = []
    for image in images:
        crop, (left, right) = np.pad(image, ((0, 0), (28, 28))), rng.integers(8, 16, 2)
        for start, other in zip((left, 56 - right), rng.choice(images, 2), strict=True):
            crop[:, start : start + 28] |= np.roll(other, rng.integers(-4, 5), axis=0)
        crop[rng.integers(28)] |= np.uint8(rng.choice([0, 120, 200]))
        crops.append(255 - crop[:, rng.integers(24, 30) : rng.integers(54, 60)])
    return crops


def gather(mnist_folder: Path, continental_folder: Path) -> dict[str, Source]:
    """Make the sources."""
    rng, mnist = np.random.default_rng(0), load(mnist_folder).select(split="train")
    unseen = np.concatenate([np.flatnonzero(mnist.labels == c)[:BUNDLED] for c in range(10)])
    seen = rng.permutation(np.setdiff1d(np.arange(len(mnist)), unseen))[:3000]
    images, labels = np.array([mnist.images[row] for row in unseen]), np.asarray(mnist.labels)
    writers = load(continental_folder, pattern="{writer}/{label}/*")
    reader = read_reference("auto").model  # type: ignore[union-attr]
    assert reader.extractor.recipe is not None
    features = reader.extractor.recipe.features
    known = features(Pictures.of(mnist.subset(seen).images, "tone", 1).frames, 1)
    lesser = [
        SVC(C=3, decision_function_shape="ovo").fit(known[:n], labels[seen[:n]])
        for n in (400, 3000)
    ]

    def scores(svc: SVC, X: np.ndarray) -> np.ndarray:
        pairs, (a, b) = np.full((len(X), 10, 10), np.inf), np.triu_indices(10, 1)
        pairs[:, a, b] = svc.decision_function(X)
        pairs[:, b, a] = -pairs[:, a, b]
        return pairs.min(axis=2)

    def source(images: object, truth: np.ndarray, readers: str, recipe: str = "tone") -> Source:
        pictures = Pictures.of(images, "tone", 1)
        rows = np.flatnonzero(pictures.has_ink())
        frames, theirs = pictures.frames_for(recipe, rows), features(pictures.frames[rows], 1)
        references = []
        if "lesser" in readers:
            references += [
                scores(s, theirs) / np.median(scores(s, known[-500:]).max(1)) for s in lesser
            ]
        if "ready" in readers:
            ready = reader.hyperplanes.outputs(theirs).scores / reader.calibration.scale.margin
            references += [ready] * 6
        X = Recipe.fit(recipe, frames, 1).features(frames, 1)
        pixels = pictures.normalised[rows, ::2, ::2].reshape(len(rows), -1) / np.float32(255)
        return Source(X, pixels, truth[rows], pictures.causes[rows] != "", references)

    truth, half = labels[unseen], slice(None, None, 2)
    hidden = images[half].copy()
    for image in hidden:
        image[(top := rng.integers(4, 18)) : top + rng.integers(3, 9)] = 0
    warped = [distort(image, rng) for image in images]
    twice = [distort(image[6:-6, 6:-6], rng) for image in warped[half]]
    # Each class of the new script is two digits written over each other, one of them on its side.
    partners = (
        rng.integers(BUNDLED, size=len(truth)) + BUNDLED * np.array([1, 1, 7, 1, 7] * 2)[truth]
    )
    overlaid = np.maximum(images, images[partners].transpose(0, 2, 1))[half]
    mixed = [*images[::4], *(writers.images[row] for row in range(len(writers)))]
    return {
        "MNIST": source(images, truth, "ready, lesser"),
        "distorted": source(warped, truth, "ready, lesser"),
        "distorted twice": source(twice, truth[half], "ready"),
        "hidden": source(hidden, truth[half], "ready"),
        "continental": source(writers.images, np.asarray(writers.labels), "lesser"),
        "both": source(mixed, np.r_[truth[::4], writers.labels], "lesser"),
        "overlaid": source(overlaid, truth[half], ""),
        "cluttered": source(cluttered(images[half], rng), truth[half], "", "whole"),
    }


def in_pairs(source: Source, rng: np.random.Generator) -> Source:
    """Return a source of 40 classes, in which each picture is two digits."""
    second = rng.choice(np.flatnonzero(source.truth < 4), len(source.truth))
    X, pixels = (np.c_[rows, rows[second]] for rows in (source.X[:, :80], source.pixels))
    return Source(X, pixels, source.truth + 10 * source.truth[second], source.ink_in_doubt, [])


def programs(source: Source, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the scores of some classifiers, from weak to strong. No digit informs its own."""
    k = source.truth.max() + 1
    found: list[np.ndarray] = []
    targets = np.eye(k)[source.truth] - 1 / k
    kinds = [(source.pixels, size) for size in (60, 120, 200, 200, 300, 500, 500, 800)]
    kinds += [(source.X[:, :width], 400) for width in (10, 20)] + [(source.X, 80), (source.X, 2000)]
    for X, size in kinds:
        taught = rng.permutation(len(X))[: min(size * k // 10, 2000)]
        X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
        kernel = X @ X[taught].T if len(found) % 2 == 0 else rbf_kernel(X, X[taught], gamma=0.5)
        inverse = linalg.inv(kernel[taught] + rng.choice([0.1, 1]) * np.eye(len(taught)))
        found.append(kernel @ (weights := inverse @ targets[taught]))
        found[-1][taught] = targets[taught] - weights / inverse.diagonal()[:, None]
    return found


def spoil(
    truth: np.ndarray,
    classes: np.ndarray,
    scores: list[np.ndarray],
    is_read: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return labels with one kind of fault, or none. `scores` are those of the programs.

    Unless a reference reads the digits too, at most half of the hardest get wrong labels. More
    would teach that a label is evidence against itself wherever two classes are mixed.
    """
    fault = rng.choice(np.repeat(list(FAULTS), list(FAULTS.values())))
    rate, toss = np.exp(rng.uniform(np.log(0.01), np.log(0.25))), rng.random(len(truth))
    score = scores[-1 if fault == "hard" else rng.integers(len(scores))]
    score = score - 9 * ~np.isin(columns := np.arange(score.shape[1]), classes)
    others = np.where(columns == truth[:, None], -9, score)
    margins = score[np.arange(len(truth)), truth] - others.max(axis=1)
    wrong, label = {
        "none": (False, truth),
        "program": (toss < rng.choice([0.4, 1, 1]), score.argmax(axis=1)),
        "random": (toss < rate, rng.choice(classes, len(truth))),
        "look-alike": (toss < rate, others.argmax(axis=1)),
        "hard": (
            (margins < np.quantile(margins, rate / 2)) & (is_read | (toss < 0.5)),
            others.argmax(axis=1),
        ),
        "one class": ((truth == classes[0]) & (toss < rng.uniform(0.1, 0.6)), classes[1]),
    }[fault]
    labels = np.where(wrong, label, truth)
    return np.where(np.isin(labels, classes), labels, rng.choice(classes, len(truth))).astype(str)


def collection(
    source: Source, scores: list[np.ndarray], rng: np.random.Generator
) -> tuple[Evidence, np.ndarray]:
    """Draw a collection, and return it with its true labels."""
    k = source.truth.max() + 1
    classes = rng.permutation(k)[: rng.choice(CLASSES) * k // 10]
    shares = np.zeros(k)
    shares[classes] = np.geomspace(1, rng.choice([1, 1, 1, 0.3, 0.02]), len(classes))
    if rng.random() < 0.25:  # strays
        shares[shares == 0] = rng.uniform(0.005, 0.08) * shares.sum() / max(k - len(classes), 1)
    kept = np.flatnonzero(rng.random(len(source.truth)) < shares[source.truth])
    rows = rng.permutation(kept)[: max(rng.choice(SIZES), 5 * len(classes))]
    X, truth, is_test = source.X[rows], source.truth[rows], np.zeros(len(rows), bool)
    theirs = rng.choice(source.references) if source.references and rng.random() < 0.6 else None
    given = spoil(truth, classes, [score[rows] for score in scores], theirs is not None, rng)
    given[rng.random(len(rows)) >= rng.choice([0, 0, 0, 0.05, 0.4, 0.8, 0.8, *[1] * 8])] = ""
    reference = None if theirs is None else theirs[rows]

    twist = rng.random()
    if twist < 0.05 and theirs is not None and reference is not None:
        # One class is written in a way that the reference takes for another.
        own, other = truth == classes[0], theirs[source.truth == classes[1]]
        reference[own] = 0.7 * rng.choice(other, own.sum())
    elif twist < 0.15 and theirs is None and np.all(given != ""):
        # The features can hardly tell the classes apart, so the labels are all that there is.
        X = X + X[rng.permutation(len(X))] * rng.uniform(0.7, 4)
        given = np.where(np.isin(truth, classes), truth.astype(str), given)
    elif twist > 0.88 and np.any(given != ""):
        # A test split comes from elsewhere: some of its features point the other way.
        is_test, change = rng.random(len(X)) < 0.3, rng.uniform(0, 0.5)
        turned = np.outer(is_test, rng.random(X.shape[1]) < change)
        X = np.where(turned, 2 * X.mean(axis=0) - X, X)
        if reference is not None:
            reference[is_test] += (
                1.5 * change * (rng.permuted(reference, axis=1) - reference)[is_test]
            )
    evidence = Evidence.of(
        X,
        given,
        reference=reference,
        reference_classes=list("0123456789"),
        is_test=is_test,
        ink_in_doubt=source.ink_in_doubt[rows],
    )
    return evidence, np.where(np.isin(truth, classes), truth.astype(str), DROP)


def review(evidence: Evidence, truth: np.ndarray, rng: np.random.Generator) -> Iterator[Trial]:
    """Yield a collection at some points of a review, by a reviewer who sometimes slips."""
    answers, slips = np.full(len(truth), "", "U4"), rng.choice([0, 0, 0.02])
    changes_only = np.all(evidence.given != "") and rng.random() < 0.2
    for n in (rng.choice([1, 3, 10, 20]), 20, 30, 40, 80, 150)[: rng.integers(3, 7)]:
        if 2 * (np.sum(answers != "") + n) > len(truth):
            return
        is_check = n > 40 and rng.random() < 0.25
        rows = rng.permutation(len(truth))[:n] if is_check else believe(evidence, answers).ask(n)
        rows = rows[truth[rows] != evidence.given[rows]] if changes_only else rows
        answers, slipped = answers.copy(), rows[rng.random(len(rows)) < slips]
        answers[rows] = truth[rows]
        answers[slipped] = rng.choice(truth, len(slipped))
        if n < 10 and rng.random() < 0.5:  # a slip that names a new class
            answers[rng.integers(len(truth))] = "new"
        if rng.random() < 0.8:
            yield Trial(evidence, answers, truth)


def sample(round: Round, truth: np.ndarray, free: np.ndarray, rng: np.random.Generator) -> Sample:
    """Take some of the rows that are `free`, mostly where a score is not plainly right."""
    scores, rows = np.stack(list(round.scores.values()), 2, dtype=np.float32), np.arange(len(truth))
    scores -= scores[rows, truth][:, None]
    varies = [bool(score.strides[0]) for score in round.scores.values()]
    odds = (0.1 + np.sum(scores.max(axis=1)[:, varies] > 0, axis=1)) * (free & round.where)
    chance = np.minimum(ROWS * odds / max(odds.sum(), 1e-9), 1)
    rows = rows[rng.random(len(rows)) < chance]
    facts = np.array([fact[rows] for fact in round.context.values()], np.float32).T
    # No collection is to drown the rest by its size, or by its many misreadings.
    readers = [name.endswith(("ridge", "reference")) for name in round.scores]
    misread = np.mean(scores[..., readers].max(axis=1) > 0, axis=0)
    hardness = np.clip(misread[misread > 0].min(initial=1) / 0.03, 1, 4) if misread.any() else 1
    weight = (1000 / max(len(truth), 300)) ** 0.5 / hardness / chance[rows]
    return Sample(scores[rows], facts, weight.astype(np.float32), truth[rows])


def fit(rounds: list[tuple[Round, np.ndarray, np.ndarray]], rng: np.random.Generator) -> Weights:
    """Fit one round's weights, given each trial's true classes and unanswered rows."""
    names, context = list(rounds[0][0].scores), list(rounds[0][0].context)
    parts = [sample(*one, rng) for one in rounds]
    facts = np.concatenate([part.facts for part in parts])
    low, high = np.quantile(facts, [0.002, 0.998], axis=0).astype(np.float32)
    facts = facts.clip(low, high)
    mean, deviation = facts.mean(axis=0), np.where(high > low, facts.std(axis=0), np.inf)
    for i, part in enumerate(parts):
        standard = (part.facts.clip(low, high) - mean) / deviation
        parts[i] = part._replace(facts=np.c_[np.ones(len(standard), np.float32), standard])
    flat = np.concatenate([part.scores.reshape(-1, len(names)) for part in parts])
    squares = np.mean(flat**2, axis=0).clip(0.0025)
    lines = newton(parts, np.outer(squares, np.r_[0.1, np.full(len(context), PENALTY)]))

    loose = np.diag(1 / squares)
    shifts = [fit_shift(part.scores, part.log_odds(lines), part.truth, loose) for part in parts]
    spread = np.cov(np.array(shifts).T, ddof=0) + 0.01 * loose
    slopes = lines[:, 1:] / deviation
    lines = np.c_[lines[:, 0] - slopes @ mean, slopes].astype(np.float32)
    return Weights(names, context, low, high, lines, spread, np.zeros(2))


def newton(parts: list[Sample], penalty: np.ndarray) -> np.ndarray:
    """Return the lines of greatest penalised likelihood."""
    (s, c), lines = penalty.shape, np.zeros(penalty.shape, np.float32)
    alike = groupby(sorted(parts, key=lambda part: part.k), lambda part: part.k)
    parts = [Sample(*map(np.concatenate, zip(*group, strict=True))) for _, group in alike]

    def loss(lines: np.ndarray) -> float:
        each = (part.weight @ logsumexp(part.log_odds(lines), 1).astype(float) for part in parts)
        return sum(each) + np.sum(penalty * lines**2) / 2

    now, gain = loss(lines), np.inf
    while gain > 1:
        gradient, curvature = penalty * lines, np.zeros((s * s, c * c))
        for part in parts:
            p, weight = chances(part.log_odds(lines)), part.weight[:, None]
            centred = part.scores - (mean := p[:, None] @ part.scores)
            gradient += (mean[:, 0] * weight).T @ part.facts
            covariances = (centred * (weight * p)[..., None]).transpose(0, 2, 1) @ centred
            products = part.facts[:, :, None] * part.facts[:, None]
            curvature += covariances.reshape(-1, s * s).T @ products.reshape(-1, c * c)
        curvature = curvature.reshape(s, s, c, c).transpose(0, 2, 1, 3).reshape(s * c, -1)
        step = np.linalg.solve(curvature + np.diag(penalty.ravel()), gradient.ravel())
        step = step.reshape(s, c).astype(np.float32)
        while (gain := now - loss(lines - step)) < -0.01:
            step /= 2
        lines, now = lines - step, now - gain
    return lines


def fit_all(trials: list[Trial], rng: np.random.Generator) -> dict[str, Weights]:
    """Take all trials through the rounds together, and fit each round when they come to it."""
    weights: dict[str, Weights] = {}
    needs = defaultdict(list)

    def run(trial: Trial) -> Iterator[tuple[Round, np.ndarray, np.ndarray]]:
        evidence, free = trial.evidence, trial.answers == ""
        known = Known.of(evidence, evidence.given, trial.answers, np.ones_like(free))
        rounds, truth, name = infer(known, weights), numbered(trial.truth, known.classes), ""
        try:
            while True:
                name = (round := next(rounds)).name
                yield round, truth, free
        except StopIteration as end:
            if name:
                needs[name].append(leeway_needed(end.value.p[free, :-1], truth[free]))

    running = list(map(run, trials))
    at = [next(one, None) for one in running]
    for stage in ("given", "taught", "answers", "all"):
        for name in sorted({one[0].name for one in at if one and one[0].name.startswith(stage)}):
            here = {i: one for i, one in enumerate(at) if one and one[0].name == name}
            # Until answers are scores, they only shift the weights, whose start is fitted without.
            used = [one for one in here.values() if stage in ("answers", "all") or one[2].all()]
            weights[name] = fit(used, rng)
            for i in here:
                at[i] = next(running[i], None)
            if needs[name]:
                leeway = WIDER * np.quantile(needs[name], [MISSED / 2, 1 - MISSED / 2])
                weights[name] = replace(weights[name], leeway=leeway)
            print(f"{name}: {len(used)} collections, leeway {weights[name].leeway}", flush=True)
    return weights


def leeway_needed(p: np.ndarray, truth: np.ndarray) -> float:
    """Return the least shift of the log-odds at which the interval holds the wrong best labels."""
    doubt, wrong = (1 - p.max(axis=1)).clip(0), np.sum(p.argmax(axis=1) != truth)
    for shift in np.arange(0, 5, 0.1):
        count = Count.of(doubt, (-shift, shift))
        if count.low <= wrong <= count.high:
            break
    return shift * np.sign(wrong - count.estimate)


def write(weights: dict[str, Weights], path: Path) -> None:
    """Write a line for each round."""
    rounded = np.vectorize(lambda value: float(f"{value:.5g}"))
    lines = [
        f'"{name}": '
        + json.dumps(
            {k: v if isinstance(v, list) else rounded(v).tolist() for k, v in vars(one).items()}
        )
        for name, one in weights.items()
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    default_weights.cache_clear()


def main(argv: list[str] | None = None) -> None:
    """Write the weights."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="a folder of MNIST's IDX files")
    parser.add_argument("continental", type=Path, help="a folder of WRITER/CLASS/*")
    parser.add_argument("--collections", type=int, default=2200, help="which take about 10 GB")
    parser.add_argument("--cache", type=Path, help="a folder to keep the sources' features in")
    parser.add_argument("--out", type=Path, default=DEFAULTS)
    args = parser.parse_args(argv)
    sources = Memory(args.cache, verbose=0).cache(gather)(args.mnist, args.continental)
    rng = np.random.default_rng(0)
    trials: list[Trial] = []
    sources["pairs"] = in_pairs(sources["MNIST"], rng)
    pool = [(source, programs(source, rng)) for source in sources.values()]
    for _ in range(args.collections):
        source, scores = pool[rng.choice([0, 0, 0, 1, 5, *range(len(pool))])]
        evidence, truth = collection(source, scores, rng)
        if len(names := np.unique(evidence.given)) > 3 and rng.random() < 0.03:
            # A program never gave one of the classes, which only answers can show.
            lost, instead = rng.permutation(names[names != ""])[:2]
            given = np.where(evidence.given == lost, instead, evidence.given)
            trials += review(replace(evidence, given=given), truth, rng)
            continue
        trials.append(Trial(evidence, np.full(len(truth), ""), truth))
        is_cold = not (np.any(evidence.given != "") or evidence.reference.size)
        if is_cold or rng.random() < REVIEWED:
            trials += review(evidence, truth, rng)
    write(fit_all(trials, rng), args.out)


if __name__ == "__main__":
    main()
