"""The model: rounds of scores, in each of which the learners are taught by the round before.

1. "given": the reference, the label, and learners that are taught by the given labels.
2. "taught": those again, with learners that are taught by that first belief, and a table of which
   classes get which labels (Dawid and Skene, "Maximum likelihood estimation of observer
   error-rates using the EM algorithm").
3. "answers": that belief, and learners that are taught by the answers alone.
4. "all": that belief, and learners that are taught by it and by the answers.

No score of the first three knows a digit's own answer, so the answers can refit their weights. The
last column of every score stands for any class that nobody has named.
"""

from collections.abc import Generator
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from ._known import SURE, Known
from ._learners import regress_answers
from ._weights import SLIP, Round, Weights, chances

Named = dict[str, np.ndarray]
Rows = np.ndarray | bool
T = TypeVar("T")
Rounds = Generator[Round, None, T]  # each is yielded before it is weighed, so that it can be fitted
_FLOOR = 0.003  # of what reaches a typical digit, which every class is taken to have
_UNSURE = 0.25  # of a typical winning score; most of the reference's misreadings lie below it
_POOR = 0.1  # of the labels that sure readings contradict; then less sure ones outweigh them too
_SETTLED = 0.005  # of the labels in doubt, which leaves a second round next to nothing to mend
_STAND_INS, _POOL = 3, 2000  # for each class, and the digits among which they are sought
# Pictures are hard if the two learners read so many differently. Then only a label whose chance is
# below the second share is changed without a reference.
_HARD, _PLAIN = 0.08, 0.02
_FEW = 10  # answers
_RARE = 0.003  # shares below this all count as none


class Inferred(NamedTuple):
    """The chances of each digit's classes, and the leeway of the round that gave them."""

    p: np.ndarray
    leeway: np.ndarray


def infer(known: Known, weights: dict[str, Weights], best_only: bool = False) -> Rounds[Inferred]:
    """Go through the rounds for which there is evidence.

    If the best labels are wanted, and not exact chances, it may stop after the first.
    """
    evidence, label, told = known.evidence, known.one_hot(known.label), known.one_hot(known.answer)
    (n, k), own = label.shape, evidence.representative
    rows, labelled = np.flatnonzero(known.answer >= 0), known.label >= 0
    everyone, is_warm = np.ones(n, bool), known.has_reference.any() or labelled.any()
    p, leeway = np.full((n, k), 1 / k, np.float32), np.zeros((n, 2))
    # A new class is told from the others by the answers' learners. To fit the weights to it without
    # them would make every digit a stranger.
    is_hard, named = ~everyone, rows[~known.is_new[known.answer[rows]]]
    context = {
        "ink in doubt": evidence.ink_in_doubt,
        "isolation": evidence.graph.isolation[own],
        "mean isolation": known.mean(evidence.graph.isolation),
        "guess": np.full(n, 1 / max(k - 1, 1)),
        "digits a class": np.full(n, np.log(len(evidence.teachers) / max(k - 1, 1))),
    }

    def weigh(stage: str, answered: np.ndarray) -> Rounds[np.ndarray]:
        log_odds = np.zeros((n, k), np.float32)
        for situation, where in situations.items():
            if where.any():
                yield (round := Round(f"{stage}, {situation}", where, scores, context | facts))
                fitted, some = weights[round.name], answered[where[answered]]
                log_odds[where] = fitted.log_odds(round, some, known.answer[some])
                leeway[where] = fitted.leeway
        return chances(log_odds)

    if is_warm:
        scores = {"reference": known.reference, "unnamed": np.broadcast_to(known.is_new, (n, k))}
        facts, situations = _of_reference(known, label), {"reference": everyone}
        if labelled.any():
            # A digit that the reference has seen is judged as if there were no reference at all.
            without = _of_reference(replace(known, has_reference=~everyone), label)
            facts = {
                name: np.where(known.has_reference, facts[name], without[name]) for name in facts
            }
            scores |= {"label": label} | _learn(
                known, _without_mislabelled_styles(known, label), "given"
            )
            facts |= {"labelled": labelled, "share labelled": known.mean(labelled)}
            for name in ("given graph", "given ridge"):
                facts |= _dissent(known, name, scores[name])
            situations = {"both": known.has_reference, "labels": ~known.has_reference}
        p = yield from weigh("given", named)
        doubt = labelled @ (1 - np.vecdot(p, label))
        if best_only and not len(rows) and doubt < _SETTLED * labelled.sum():
            return Inferred(_sparing(known, p, label, is_hard), leeway)

        scores |= _learn(known, p, "taught")
        facts |= _sureness(known, "taught ridge", scores["taught ridge"])
        facts["strays"] = _log_share(known, p[:, -1])
        differ = scores["taught graph"].argmax(axis=1) != scores["taught ridge"].argmax(axis=1)
        is_hard = ~known.has_reference & (known.mean(differ) > _HARD)
        if labelled.any():
            scores["table"] = _table(known, p, label)
            facts |= _dissent(known, "taught ridge", scores["taught ridge"])
        p = yield from weigh("taught", named)
    if not len(rows):
        return Inferred(_sparing(known, p, label, is_hard), leeway)

    # Answers narrow the interval only as far as they were about the digits in doubt.
    doubt = (1 - p.max(axis=1))[evidence.teachers] + 1e-9
    unsettled = leeway * np.average(known.answer[evidence.teachers] < 0, weights=doubt)
    situations = {"warm" if is_warm else "cold": everyone}
    taught, lessons = _with_stand_ins(known, p, told) if is_warm else (rows, told[rows])
    reached, others = (
        evidence.graph.spread_answers(taught, lessons),
        lessons.sum(axis=0) - told[own],
    )
    scores = {
        "so far": np.log(p),
        "label": label,
        "answers graph": np.log(_shares(known, reached))[own],
        "answers ridge": regress_answers(evidence.points, taught, lessons)[own],
        "answered": np.log(others + 0.5),
        "unnamed": known.is_new & (others == 0),
        "new": known.is_new & (others > 0),
    }
    reach = np.log(reached.sum(axis=1) + 1e-9)
    facts = _sureness(known, "answers graph", scores["answers graph"]) | {
        "answers": np.full(n, np.log(len(rows) / max(k - 1, 1))),
        "reach": (reach - np.median(reach[evidence.teachers]))[own],
        "doubt": _log_share(known, 1 - p.max(axis=1)),
    }
    apart = yield from weigh("answers", named if is_warm and len(rows) < _FEW else rows)

    scores |= {"apart": np.log(apart)} | _learn(known, with_answers(apart, told), "all")
    facts |= _sureness(known, "all ridge", scores["all ridge"])
    facts["strays"] = _log_share(known, apart[:, -1])
    facts["doubt apart"] = _log_share(known, 1 - apart.max(axis=1))
    p = yield from weigh("all", rows[:0])
    leeway = np.where(abs(unsettled) > abs(leeway), unsettled, leeway)
    # An answer comes back from the neighbours that it taught, and so is judged by the round before.
    is_first = (told[own] * scores["unnamed"]).any(axis=1, keepdims=True)
    p = np.where(known.answer[own, None] < 0, p, with_answers(apart, told[own]))
    return Inferred(_sparing(known, np.where(is_first, told[own], p), label, is_hard), leeway)


def with_answers(p: np.ndarray, told: np.ndarray) -> np.ndarray:
    """Return the chances once each digit's own answer is known, which may have slipped."""
    return chances(np.log(p) + told * np.float32(np.log((p.shape[1] - 1) / SLIP)))


def _with_stand_ins(known: Known, p: np.ndarray, told: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the answered rows and their classes, made up to a few a class by the surest beliefs.

    To learners that had seen one class alone, every digit would look like that class.
    """
    rows, best = np.flatnonzero(known.answer >= 0), p.argmax(axis=1)
    pool = known.evidence.teachers[:_POOL]
    pool = pool[(known.answer[pool] < 0) & (p[pool, best[pool]] > 1 - SLIP)]
    wanted = (_STAND_INS - told.sum(axis=0)).astype(int).clip(0) * ~known.is_new
    more = np.concatenate([pool[best[pool] == code][:n] for code, n in enumerate(wanted)])
    return np.r_[rows, more], np.r_[told[rows], known.one_hot(best[more])]


def _sparing(known: Known, p: np.ndarray, label: np.ndarray, is_hard: Rows) -> np.ndarray:
    """Keep a label that the picture may be to blame for, until there are answers to go by.

    A rule or a neighbour's stroke can make every reader sure of the same wrong class. And where all
    pictures are hard, misreadings leave the same traces as a program's wrong labels.
    """
    p_label, evidence = np.vecdot(p, label), known.evidence
    spared = (evidence.ink_in_doubt | is_hard & (p_label > _PLAIN)) & (known.label >= 0)
    spared &= (known.answer[evidence.representative] < 0) & (np.sum(known.answer >= 0) < _FEW)
    kept = np.minimum(0.499 / (1 - p_label).clip(1e-9), 1)[:, None]
    return np.where(spared[:, None], kept * p + (1 - kept) * label, p)


def _without_mislabelled_styles(known: Known, label: np.ndarray) -> np.ndarray:
    """Return the labels to teach by, with the reference's reading for a style that it knows.

    A program often gives one wrong label to a whole style. Those labels bear each other out, so the
    learners would overrule even the surest reading.
    """
    evidence, read = known.evidence, known.reference.argmax(axis=1)
    top, compared = known.reference.max(axis=1), known.has_reference & (known.label >= 0)
    are_poor = known.mean(read != known.label, compared & (top > SURE)) > _POOR
    is_plain = compared & (top > np.where(are_poor, _UNSURE, SURE)) & ~known.is_new[read]
    is_plain &= (read != known.label) & ~evidence.ink_in_doubt
    is_plain &= _unknown_class(known, label) < 0.5
    alike = is_plain[evidence.neighbours] & (read[evidence.neighbours] == read[:, None])
    is_style = is_plain & (2 * alike.sum(axis=1) > alike.shape[1])
    return np.where(is_style[:, None], known.one_hot(read), label)


def _learn(known: Known, targets: np.ndarray, name: str) -> Named:
    """Teach both learners. The graph fills in the targets that are missing."""
    evidence, k = known.evidence, targets.shape[1]
    shares = _shares(known, evidence.graph.spread(targets))
    missing = 1 - targets @ np.ones((k, 1), np.float32)
    sizes = targets[evidence.teachers].sum(axis=0) + 1
    sizes = np.log(sizes / sizes.mean() + 0.05) * ~known.is_new
    return {
        f"{name} graph": np.log(shares)[evidence.representative],
        f"{name} ridge": evidence.ridge.scores(targets + missing * shares)[evidence.representative],
        f"{name} size": np.broadcast_to(sizes, targets.shape),
    }


def _shares(known: Known, reached: np.ndarray) -> np.ndarray:
    """Return each class's share of what reached a digit; about even shares if little did."""
    total = reached @ np.ones((reached.shape[1], 1), np.float32)
    floor = _FLOOR * np.median(total[known.evidence.teachers]) + np.float32(1e-9)
    return (reached + floor) / (total + floor * reached.shape[1])


def _table(known: Known, p: np.ndarray, label: np.ndarray) -> np.ndarray:
    """Return the log of how often the other digits of each class have a digit's label."""
    evidence, k = known.evidence, label.shape[1]
    counted = evidence.is_counted & (known.label >= 0)
    p, table = p * counted[:, None], np.zeros_like(p)
    for split in (~evidence.is_test, evidence.is_test):
        counts = label[split].T @ p[split]
        slips = (counts.sum() - counts.trace() + 1) / k**2  # which any cell may share in
        others = (counts[known.label[split]] - p[split]).clip(0) + slips + 5 * label[split]
        table[split] = np.log(others / (counts.sum(axis=0) + k * slips + 5))
    return table * (known.label >= 0)[:, None]


def _of_reference(known: Known, label: np.ndarray) -> Named:
    """Return how sure the reference is, and how it agrees with the labels."""
    facts = _dissent(known, "reference", known.reference, known.has_reference)
    unsure = _log_share(known, facts["reference top"] < _UNSURE, known.has_reference)
    return facts | {"reference unsure": unsure, "class unknown": _unknown_class(known, label)}


def _unknown_class(known: Known, label: np.ndarray) -> np.ndarray:
    """Return about 1 where the reference reads next to none of a label's digits as labelled."""
    counted = known.has_reference & known.evidence.is_counted & ~known.evidence.is_test
    differs = counted & (known.reference.argmax(axis=1) != known.label)
    return label @ (label[differs].sum(axis=0) / (label[counted].sum(axis=0) + 1)) ** 3


def _sureness(known: Known, name: str, scores: np.ndarray, where: Rows = True) -> Named:
    """Return each digit's winning score, their mean, and how far it is among the hardest fifth."""
    top = scores.max(axis=1)
    counted = top[where & known.evidence.is_counted & ~known.evidence.is_test]
    least, fifth = np.quantile(counted if len(counted) else [0], [0.01, 0.2])
    return {
        f"{name} top": top,
        f"{name} mean top": known.mean(top, where),
        f"{name} hard": np.clip((fifth - top) / (fifth - least + 1e-6), 0, 1),
    }


def _dissent(known: Known, name: str, scores: np.ndarray, where: Rows = True) -> Named:
    """Add how many labels a score contradicts: of all, and of those where it is surer."""
    facts, where = _sureness(known, name, scores, where), where & (known.label >= 0)
    differs = scores[np.arange(len(scores)), known.label] < facts[f"{name} top"]
    dissent, hard = _log_share(known, differs, where), facts[f"{name} hard"]
    return facts | {
        f"{name} dissent": dissent,
        f"{name} plain dissent": _log_share(known, differs, where & (hard == 0)),
        f"{name} hard dissent": hard * (dissent - np.log(_RARE)),
    }


def _log_share(known: Known, values: np.ndarray, where: Rows = True) -> np.ndarray:
    return np.log(known.mean(values, where) + _RARE)
