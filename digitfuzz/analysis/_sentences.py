"""A run's findings in plain sentences. None is said that too few digits support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .._statistics import CONFIDENCE, FEWEST_WRITERS, MOST_REVIEWED, error_interval, in_band
from ._samples import BLAMES

if TYPE_CHECKING:  # the result prints itself with these sentences
    from ._result import Analysis

_FEWEST_ERRORS = 3  # for a pair to be called confused
_FEWEST_DOUBTFUL, _FEWEST_MEMBERS = 5, 20  # for a style to be called doubtful
_NAMED = 3  # in one sentence


@dataclass(frozen=True)
class Sentence:
    """One finding."""

    text: str
    about: dict[str, Any] = field(default_factory=dict)
    """Which digits the report should link it to, such as those of a `verdict` or a `writer`."""


def sentences(result: Analysis) -> list[Sentence]:
    """Return the findings, the most important first."""
    parts = (_labels, _errors, _target, _confusions, _writers, _copies, _their_model, _to_do)
    return [sentence for part in parts for sentence in part(result)]


def _labels(result: Analysis) -> Iterator[Sentence]:
    summary, names = result.summary, result.summary["classes"]
    classes = "{} and {}".format(*names) if len(names) == 2 else f"{len(names)} classes"
    digits = f"{len(result.samples):,} digits of {classes}"
    if summary.get("too_weak"):
        yield Sentence(
            f"The model reads these {digits} too poorly to judge their labels, so none is called "
            "mislabelled. See how the pictures are read, with `digitfuzz preview`."
        )
    elif wrong := summary.get("wrong_labels"):
        count = wrong["estimate"]
        few = {0: "Probably no label is wrong", 1: "About 1 label is probably wrong"}
        verdict = few.get(count, f"About {count:,} labels are probably wrong")
        interval = f"{CONFIDENCE:.0%} interval {wrong['low']:,} to {wrong['high']:,}"
        text = f"{verdict} ({interval}), among {digits}."
        yield Sentence(text, {"verdict": "mislabelled"} if count else {})
    else:
        yield Sentence(f"{digits}.")
    if corrected := summary["corrections"]:
        kept = np.sum(result.decisions.correction == "keep")
        counts = f"{corrected['relabelled']:,} relabelled, {corrected['dropped']:,} dropped"
        yield Sentence(f"Corrections: {counts}{f', {kept:,} kept' if kept else ''}.")


def _errors(result: Analysis) -> Iterator[Sentence]:
    for split, name in (("train", "Training digits, out of fold"), ("test", "Test digits")):
        if not (part := result.summary[split]):
            continue
        text = f"{name}: {part['errors']:,} of {part['digits']:,} wrong ({part['error']:.2%}). "
        text += f"The fuzzy band holds {part['in_band']:,} of them ({part['band_share']:.1%})"
        if part["errors"] and part["error_outside_band"] is not None:
            text += f" and {part['errors_in_band']:,} of the errors"
            text += f"; the error outside it is {part['error_outside_band']:.2%}"
        yield Sentence(text + ".", {"split": split})


def _target(result: Analysis) -> Iterator[Sentence]:
    if (band := result.summary["band"])["max_error"] is None:
        return
    target = f"{100 * band['max_error']:g}%"
    bound = f"{band['error_bound']:.3%} with {CONFIDENCE:.0%} confidence"
    yield Sentence(
        f"The target of {target} is met: the error outside the band is at most {bound}."
        if band["supported"]
        else f"These data cannot support a target of {target}: reviewing up to "
        f"{MOST_REVIEWED:.0%} of the digits only shows an error below {bound}. "
        f"The band holds {band['review']:.0%} instead."
    )


def _confusions(result: Analysis) -> Iterator[Sentence]:
    pairs = result.pairs
    worst = pairs.head(_NAMED).query(f"errors >= {_FEWEST_ERRORS}")
    if len(pairs) > 1 and len(worst):
        first = worst[["first", "second"]].iloc[0].tolist()
        yield Sentence(f"Most confused: {_pairs(worst, 'errors')}.", {"pair": first})
    styles = result.spheres.query(f"not disowned and size >= {_FEWEST_MEMBERS}")
    doubtful = (styles.band_share * styles["size"]).round()
    least = error_interval(doubtful.to_numpy(), styles["size"].to_numpy())[0]
    # A style stands out only if it is surely more doubtful than its class as a whole.
    usual = in_band(result.readable.decision).groupby(result.readable.label).mean()
    styles = styles.assign(least=least)[
        (doubtful >= _FEWEST_DOUBTFUL) & (least > usual[styles.label].to_numpy(float))
    ]
    for style in styles.nlargest(1, "least").to_dict("records"):
        yield Sentence(
            f"The most doubtful writing style is style {style['sphere']}, a kind of "
            f"{style['label']}: {style['band_share']:.0%} of its {style['size']:,} digits are in "
            f"the band, mostly against {style['rival']}.",
            {"style": style["sphere"]},
        )


def _writers(result: Analysis) -> Iterator[Sentence]:
    writers, settings = result.writers, result.summary["settings"]
    if writers is None:
        yield Sentence("The writers are unknown, so new writers may fare worse than this.")
        return
    if not settings["folds_by_writer"]:
        yield Sentence(
            f"Folds by writer need {FEWEST_WRITERS} known writers in the training split, so digits "
            "were dealt at random instead, and new writers may fare worse than this."
        )
    elif scattered := settings["classes_not_by_writer"]:
        yield Sentence(
            f"Folds keep each writer whole, except in class {_some(scattered)}: with most of it "
            "by one or two writers, those digits were dealt at random instead."
        )
    for writer in writers[writers.swapped.notna()].itertuples():
        yield Sentence(
            f"{writer.writer}: {writer.swapped} look swapped.", {"writer": writer.writer}
        )
    rate = writers.errors.sum() / max(writers.digits.sum(), 1)
    for writer in writers[writers.swapped.isna() & (writers.rate_low > rate)].head(1).itertuples():
        if writer.errors >= _FEWEST_ERRORS:
            yield Sentence(
                f"The hardest writer to read is {writer.writer}: {writer.errors:,} of "
                f"{writer.digits:,} wrong, most often {writer.confused} read as {writer.read_as}.",
                {"writer": writer.writer},
            )
    if both := writers.writer[writers.both_splits].tolist():
        yield Sentence(f"In both splits, which flatters the test error: writer {_some(both)}.")


def _copies(result: Analysis) -> Iterator[Sentence]:
    if (copies := result.duplicates).empty:
        return
    groups = copies.group.nunique()
    text = f"{len(copies):,} pictures are copies of each other, in {groups:,} group"
    text += "s" * (groups > 1)
    if "copies" in result.summary["train"]:  # runs of format 1 trained on every copy
        text += "; a group counts once in training"
    if disputed := copies.two_labels.sum():
        text += f". {disputed:,} of them carry different labels"
    yield Sentence(text + ".", {"copies": True})
    if leaked := np.sum(copies.crosses_split & (copies.split == "test")):
        error = result.summary["test"].get("error_without_copies")
        without = "" if error is None else f" Without copies, the test error is {error:.2%}."
        text = f"{leaked:,} of the test digits also lie in the training split.{without}"
        yield Sentence(text, {"copies": True})


def _their_model(result: Analysis) -> Iterator[Sentence]:
    if "blame" not in (samples := result.samples):
        return
    counts = samples.blame.value_counts()
    text = f"Your model gets {counts.sum():,} of {samples.model_predicted.count():,} digits wrong"
    whose = ("to the model", "to the label", "to true ambiguity", "to the picture")
    if shares := [f"{counts[b]:,} {w}" for b, w in zip(BLAMES, whose, strict=True) if b in counts]:
        text += f". The blame goes: {', '.join(shares)}"
    yield Sentence(text + ".", {"blame": "model"})
    worst = result.pairs.nsmallest(_NAMED, "model_rank").query(f"model_errors >= {_FEWEST_ERRORS}")
    if len(result.pairs) > 1 and len(worst):
        first = worst[["first", "second"]].iloc[0].tolist()
        yield Sentence(f"It confuses most: {_pairs(worst, 'model_errors')}.", {"confuses": first})
    styles = result.spheres.query("model_fails and not disowned")
    styles = styles.sort_values("model_errors", ascending=False, kind="stable")
    if len(styles):
        named = (f"{style.sphere} (a kind of {style.label})" for style in styles.itertuples())
        text = f"It fails more than chance allows on style {_some(named)}."
        yield Sentence(text, {"style": int(styles.sphere.iloc[0])})
    if result.writers is not None and (writers := result.writers.query("model_fails")).size:
        names = writers.sort_values("model_errors", ascending=False, kind="stable").writer.tolist()
        text = f"It fails more than chance allows on writer {_some(names)}."
        yield Sentence(text, {"writer": names[0]})


def _to_do(result: Analysis) -> Iterator[Sentence]:
    counts = result.samples.verdict.value_counts()
    flagged = ("mislabelled", "outlier", "ambiguous", "unreadable")
    todo = [
        f"{counts[verdict]:,} {verdict}{'s' * int(verdict == 'outlier' and counts[verdict] > 1)}"
        for verdict in flagged
        if verdict in counts
    ]
    if todo:
        yield Sentence(f"To check: {', '.join(todo)}.", {"verdict": "flagged"})
    else:
        yield Sentence("There is nothing to check.")
    if skipped := result.summary["skipped"]:
        more = f", and {len(skipped) - 1:,} more (see summary.json)" if len(skipped) > 1 else ""
        yield Sentence(f"Not read: {skipped[0]}{more}.")


def _pairs(pairs: Any, column: str) -> str:
    return ", ".join(
        f"{pair['first']} and {pair['second']} ({pair[column]:,} errors)"
        for pair in pairs.to_dict("records")
    )


def _some(names: Iterable[Any]) -> str:
    listed = list(map(str, names))
    more = f" and {len(listed) - _NAMED:,} more" if len(listed) > _NAMED else ""
    return ", ".join(listed[:_NAMED]) + more
