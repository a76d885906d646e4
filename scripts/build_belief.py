"""Fit the belief's default weights to many spoilt collections, whose true labels are known.

The digits are the ten continental writers', and those of MNIST's training set that the ready reader
never saw: as they are, distorted, partly hidden, among clutter, and overlaid to make new scripts.
Their labels are spoilt in the ways that real ones are, and a simulated reviewer answers the
questions of the weights that are being replaced. No figure in the manual comes from these digits.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from build_reader import BUNDLED, distort
from joblib import Memory
from scipy import linalg
from sklearn.svm import SVC

from digitfuzz import load
from digitfuzz._belief import Evidence, believe
from digitfuzz._belief._known import DROP, Known, numbered
from digitfuzz._belief._rounds import infer
from digitfuzz._belief._weights import DEFAULTS, Round, Weights, chances, default_weights, fit_shift
from digitfuzz._storage import read_reference
from digitfuzz.preprocessing import Pictures, Recipe

SIZES = 50, 150, 150, 400, 400, 1000, 1500, 2000, 2000, 3000, 5000
FAULTS = (
    ["none"] * 5 + ["program"] * 4 + ["random", "random", "look-alike", "hard", "part", "class"]
)
ROWS = 160  # of each collection that are fitted to, the telling ones more often
PENALTY = 30.0  # on the slopes, for facts in units of their deviation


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


def program(X: np.ndarray, y: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the scores that a weak classifier gives some rows, taught by a few others."""
    taught = np.setdiff1d(rng.permutation(len(X))[: rng.choice([80, 200, 500, 900])], rows[:0])
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    kernel = X[np.r_[taught, rows]] @ X[taught].T
    if rng.random() < 0.5:
        kernel = np.exp(
            2 * kernel - np.vecdot(X, X)[np.r_[taught, rows], None] - np.vecdot(X, X)[taught]
        )
    inverse = linalg.inv(kernel[: len(taught)] + rng.choice([0.1, 1]) * np.eye(len(taught)))
    weights = inverse @ (targets := np.eye(10)[y[taught]] - 0.1)
    scores = np.zeros((len(X), 10))
    scores[rows] = kernel[len(taught) :] @ weights
    scores[taught] = targets - weights / inverse.diagonal()[:, None]
    return scores[rows]


def spoil(
    source: Source, rows: np.ndarray, classes: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return labels for some rows, with one kind of fault or none."""
    truth, fault = source.truth[rows], rng.choice(FAULTS)
    rate = np.exp(rng.uniform(np.log(0.01), np.log(0.25)))
    chosen = rng.random(len(rows)) < rate
    seen = source.pixels if rng.random() < 0.75 else source.X[:, : rng.choice([10, 20, 160])]
    scores = program(seen, source.truth, rows, rng) - 9 * ~np.isin(np.arange(10), classes)
    others = np.where(np.arange(10) == truth[:, None], -9, scores)
    margins, rivals = (
        scores[np.arange(len(rows)), truth] - others.max(axis=1),
        others.argmax(axis=1),
    )
    if fault == "program":
        return np.where(rng.random(len(rows)) < rng.choice([0.4, 1, 1]), scores.argmax(1), truth)
    if fault == "random":
        return np.where(chosen, rng.choice(classes, len(rows)), truth)
    if fault == "look-alike":
        return np.where(chosen, rivals, truth)
    if fault == "hard":
        scores = program(source.X, source.truth, rows, rng) - 9 * ~np.isin(np.arange(10), classes)
        others = np.where(np.arange(10) == truth[:, None], -9, scores)
        margins = scores[np.arange(len(rows)), truth] - others.max(axis=1)
        return np.where(margins < np.quantile(margins, rate / 2), others.argmax(axis=1), truth)
    if fault in ("part", "class"):
        a, b = rng.permutation(classes)[:2]
        share = rng.uniform(0.1, 0.4) if fault == "part" else rng.uniform(0.4, 0.7)
        return np.where((truth == a) & (rng.random(len(rows)) < share), b, truth)
    return truth


def collection(sources: list[Source], rng: np.random.Generator) -> tuple[Evidence, np.ndarray]:
    """Draw a collection, and return it with its true labels."""
    source = sources[rng.choice([0, 0, *range(len(sources))])]
    classes = rng.permutation(10)[: rng.choice([2, 4, 9, 9, 10, 10, 10, 10, 10, 10])]
    shares = np.zeros(10)
    shares[classes] = np.geomspace(1, rng.choice([1, 1, 1, 0.3, 0.02]), len(classes))
    if rng.random() < 0.4:  # strays
        shares[shares == 0] = rng.uniform(0.005, 0.08) * shares.sum() / max(10 - len(classes), 1)
    kept = np.flatnonzero(rng.random(len(source.truth)) < shares[source.truth])
    rows = rng.permutation(kept)[: rng.choice(SIZES)]
    truth, given = source.truth[rows], spoil(source, rows, classes, rng)
    given = np.where(np.isin(given, classes), given, rng.choice(classes, len(rows))).astype(str)
    given[rng.random(len(rows)) >= rng.choice([0, 0, 0, 0.05, 0.4, 0.8, 0.8, *[1] * 7])] = ""
    has_reference = source.references and rng.random() < 0.6
    evidence = Evidence.of(
        source.X[rows],
        given,
        reference=source.references[rng.integers(len(source.references))][rows]
        if has_reference
        else None,
        reference_classes=list("0123456789"),
        ink_in_doubt=source.ink_in_doubt[rows],
    )
    return evidence, np.where(np.isin(truth, classes), truth.astype(str), DROP)


def review(evidence: Evidence, truth: np.ndarray, rng: np.random.Generator) -> Iterator[Trial]:
    """Yield a collection at some points of a review, by a reviewer who sometimes slips."""
    answers, slips = np.full(len(truth), "", "U4"), rng.choice([0, 0, 0.02])
    for n in (10, 10, 20, 30, 50, 100)[: rng.integers(3, 7)]:
        if 3 * (np.sum(answers != "") + n) > len(truth):
            return
        rows = (
            believe(evidence, answers).ask(n)
            if DEFAULTS.exists()
            else rng.permutation(len(truth))[:n]
        )
        answers = answers.copy()
        answers[rows] = np.where(
            rng.random(len(rows)) < slips, rng.choice(truth, len(rows)), truth[rows]
        )
        if rng.random() < 0.7:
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
    running = []
    for trial in trials:
        evidence = trial.evidence
        known = Known.of(evidence, evidence.given, trial.answers, ~evidence.is_test)
        running.append(
            (infer(known, weights), numbered(trial.truth, known.classes), trial.answers == "")
        )
    at = [next(rounds, None) for rounds, _, _ in running]
    for stage in ("given", "taught", "answers", "all"):
        for name in sorted({round.name for round in at if round and round.name.startswith(stage)}):
            here = [i for i, round in enumerate(at) if round and round.name == name]
            # Until answers are scores, they only shift the weights, whose start is fitted without.
            used = [i for i in here if stage in ("answers", "all") or running[i][2].all()]
            weights[name] = fit([(at[i], *running[i][1:]) for i in used], rng)  # type: ignore[misc]
            print(f"{name}: {len(used)} collections", flush=True)
            for i in here:
                at[i] = next(running[i][0], None)
    return weights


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
    for _ in range(args.collections):
        evidence, truth = collection(list(sources.values()), rng)
        trials.append(Trial(evidence, np.full(len(truth), ""), truth))
        is_cold = not (np.any(evidence.given != "") or evidence.reference.size)
        if is_cold or rng.random() < 0.15:
            trials += review(evidence, truth, rng)
    write(fit_all(trials, rng), args.out)


if __name__ == "__main__":
    main()
