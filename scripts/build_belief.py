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
from pathlib import Path

import numpy as np
from build_reader import BUNDLED, distort
from joblib import Memory
from scipy import linalg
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
FAULTS = {"none": 6, "program": 4, "random": 3, "hard": 2, "look-alike": 1, "one class": 2}
ROWS = 160  # of each collection that are fitted to, the telling ones more often
MISSED = 0.05  # of the collections, whose count may lie outside its interval
PENALTY = 15.0  # on the slopes, for facts in units of their deviation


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


def programs(source: Source, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the scores of some classifiers, from weak to strong. No digit informs its own."""
    found, targets = [], np.eye(10)[source.truth] - 0.1
    views = [source.pixels] * 8 + [source.X[:, :10], source.X[:, :20], source.X, source.X]
    for X, size in zip(
        views, [80, 120, 200, 200, 300, 500, 500, 800] + [400, 400, 80, 800], strict=True
    ):
        taught = rng.permutation(len(X))[:size]
        X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
        kernel = X @ X[taught].T if len(found) % 2 == 0 else rbf_kernel(X, X[taught], gamma=0.5)
        inverse = linalg.inv(kernel[taught] + rng.choice([0.1, 1]) * np.eye(size))
        found.append(kernel @ (weights := inverse @ targets[taught]))
        found[-1][taught] = targets[taught] - weights / inverse.diagonal()[:, None]
    return found


def spoil(
    truth: np.ndarray, classes: np.ndarray, scores: list[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Return labels with one kind of fault, or none. `scores` are those of the programs."""
    fault = rng.choice(np.repeat(list(FAULTS), list(FAULTS.values())))
    rate, toss = np.exp(rng.uniform(np.log(0.01), np.log(0.25))), rng.random(len(truth))
    score = scores[-1 if fault == "hard" else rng.integers(len(scores))]
    score = score - 9 * ~np.isin(np.arange(10), classes)
    others = np.where(np.arange(10) == truth[:, None], -9, score)
    margins = score[np.arange(len(truth)), truth] - others.max(axis=1)
    wrong, label = {
        "none": (False, truth),
        "program": (toss < rng.choice([0.4, 1, 1]), score.argmax(axis=1)),
        "random": (toss < rate, rng.choice(classes, len(truth))),
        "look-alike": (toss < rate, others.argmax(axis=1)),
        "hard": (margins < np.quantile(margins, rate / 2), others.argmax(axis=1)),
        "one class": ((truth == classes[0]) & (toss < rng.uniform(0.1, 0.6)), classes[1]),
    }[fault]
    labels = np.where(wrong, label, truth)
    return np.where(np.isin(labels, classes), labels, rng.choice(classes, len(truth))).astype(str)


def collection(
    source: Source, scores: list[np.ndarray], rng: np.random.Generator
) -> tuple[Evidence, np.ndarray]:
    """Draw a collection, and return it with its true labels."""
    classes, shares = rng.permutation(10)[: rng.choice([2, 2, 4, 9, 9, *[10] * 6])], np.zeros(10)
    shares[classes] = np.geomspace(1, rng.choice([1, 1, 1, 0.3, 0.02]), len(classes))
    if rng.random() < 0.35:  # strays
        shares[shares == 0] = rng.uniform(0.005, 0.08) * shares.sum() / max(10 - len(classes), 1)
    kept = np.flatnonzero(rng.random(len(source.truth)) < shares[source.truth])
    rows = rng.permutation(kept)[: rng.choice(SIZES)]
    X, truth, is_test = source.X[rows], source.truth[rows], np.zeros(len(rows), bool)
    given = spoil(truth, classes, [score[rows] for score in scores], rng)
    given[rng.random(len(rows)) >= rng.choice([0, 0, 0, 0.05, 0.4, 0.8, 0.8, *[1] * 8])] = ""
    theirs = rng.choice(source.references) if source.references and rng.random() < 0.6 else None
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
    for n in (rng.choice([5, 10, 20]), 20, 30, 40, 80, 150)[: rng.integers(3, 7)]:
        if 2 * (np.sum(answers != "") + n) > len(truth):
            return
        is_check = n > 40 and rng.random() < 0.25
        rows = rng.permutation(len(truth))[:n] if is_check else believe(evidence, answers).ask(n)
        rows = rows[truth[rows] != evidence.given[rows]] if changes_only else rows
        answers, slipped = answers.copy(), rows[rng.random(len(rows)) < slips]
        answers[rows] = truth[rows]
        answers[slipped] = rng.choice(truth, len(slipped))
        if rng.random() < 0.8:
            yield Trial(evidence, answers, truth)


def telling_rows(
    round: Round, truth: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return some rows and their weights, most of them where a score is not plainly right."""
    misled = np.zeros(len(truth))
    for score in round.scores.values():
        if score.strides[0] and score.any():
            misled += score[np.arange(len(truth)), truth] < score.max(axis=1)
    odds = (0.1 + misled) * free
    chance = np.minimum(ROWS * odds / max(odds.sum(), 1e-9), 1)
    rows = np.flatnonzero(rng.random(len(truth)) < chance)
    return rows, (1000 / max(len(truth), 300)) ** 0.5 / chance[rows]


def fit(rounds: list[tuple[Round, np.ndarray, np.ndarray]], rng: np.random.Generator) -> Weights:
    """Fit one round's weights by likelihood, given each trial's true classes and unanswered rows."""
    names = list(rounds[0][0].scores)
    context, parts = list(rounds[0][0].context), []
    for round, truth, free in rounds:
        rows, weight = telling_rows(round, truth, free & round.where, rng)
        scores = np.stack([round.scores[name][rows] for name in names], axis=2).astype(np.float32)
        scores -= scores[np.arange(len(rows)), truth[rows]][:, None]  # the true class has 0
        facts = np.array([round.context[name][rows] for name in context], np.float32).T
        parts.append((scores, facts, weight, truth[rows]))
    k = max(part[0].shape[1] for part in parts)
    scores = np.concatenate([np.pad(s, ((0, 0), (0, k - s.shape[1]), (0, 0))) for s, *_ in parts])
    absent = np.concatenate([np.tile(np.arange(k) >= s.shape[1], (len(s), 1)) for s, *_ in parts])
    facts, weight, truth = (np.concatenate([part[i] for part in parts]) for i in (1, 2, 3))
    low, high = np.quantile(facts, [0.005, 0.995], axis=0).astype(np.float32)
    facts = facts.clip(low, high)
    mean, deviation = facts.mean(axis=0), np.where(high > low, facts.std(axis=0), np.inf)
    design = np.c_[np.ones(len(facts)), (facts - mean) / deviation].astype(np.float32)
    sizes = np.sqrt(np.mean(scores[~absent] ** 2, axis=0)).clip(0.05)
    penalty = np.outer(sizes**2, np.r_[0.1, np.full(len(context), PENALTY)])
    lines = newton(scores, absent, design, weight.astype(np.float32), penalty)

    start = np.vecdot(scores, (design @ lines.T)[:, None]) - 99 * absent
    loose, ends = np.diag((1 / sizes) ** 2), np.cumsum([len(part[0]) for part in parts])[:-1]
    shifts = [
        fit_shift(*one, loose)
        for one in zip(*(np.split(a, ends) for a in (scores, start, truth)), strict=True)
    ]
    spread = np.cov(np.array(shifts).T, ddof=0) + 0.01 * loose
    slopes = lines[:, 1:] / deviation
    return Weights(
        names,
        context,
        low,
        high,
        np.c_[lines[:, 0] - slopes @ mean, slopes].astype(np.float32),
        spread,
        np.zeros(2),
    )


def newton(
    scores: np.ndarray,
    absent: np.ndarray,
    design: np.ndarray,
    weight: np.ndarray,
    penalty: np.ndarray,
) -> np.ndarray:
    """Return the lines of greatest penalised likelihood. The true class has scores of 0."""
    (s, c), lines = penalty.shape, np.zeros(penalty.shape, np.float32)

    def loss(lines: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = (scores @ (design @ lines.T)[:, :, None])[..., 0] - np.float32(99) * absent
        p = chances(log_odds)
        total = log_odds.max(axis=1) - np.log(p.max(axis=1))
        return weight @ total.astype(float) + np.sum(penalty * lines**2) / 2, p

    now, p = loss(lines)
    for _ in range(30):
        mean = (p[:, None] @ scores)[:, 0]
        gradient = (mean * weight[:, None]).T @ design + penalty * lines
        centred = scores - mean[:, None]
        each = (centred * (weight[:, None] * p)[..., None]).transpose(0, 2, 1) @ centred
        pairs = (design[:, :, None] * design[:, None]).reshape(-1, c * c)
        curvature = (each.reshape(-1, s * s).T @ pairs).reshape(s, s, c, c).transpose(0, 2, 1, 3)
        step = np.linalg.solve(
            curvature.reshape(s * c, -1) + np.diag(penalty.ravel()), gradient.ravel()
        )
        step = step.reshape(s, c).astype(np.float32)
        while (tried := loss(lines - step))[0] > now + 1e-2:
            step /= 2
        lines, gain, (now, p) = lines - step, now - tried[0], tried
        if gain < 1:
            break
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
                leeway = np.quantile(needs[name], [MISSED / 2, 1 - MISSED / 2])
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
    parser.add_argument("--collections", type=int, default=1000)
    parser.add_argument("--cache", type=Path, help="a folder to keep the sources' features in")
    parser.add_argument("--out", type=Path, default=DEFAULTS)
    args = parser.parse_args(argv)
    sources = Memory(args.cache, verbose=0).cache(gather)(args.mnist, args.continental)
    rng, trials = np.random.default_rng(0), []
    pool = [(source, programs(source, rng)) for source in sources.values()]
    for _ in range(args.collections):
        evidence, truth = collection(*pool[rng.choice([0, 0, *range(len(pool))])], rng)
        trials.append(Trial(evidence, np.full(len(truth), ""), truth))
        is_cold = not (np.any(evidence.given != "") or evidence.reference.size)
        if is_cold or rng.random() < 0.12:
            trials += review(evidence, truth, rng)
    write(fit_all(trials, rng), args.out)


if __name__ == "__main__":
    main()
