"""A run's findings in plain sentences. None is said that too few digits support."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from .._checks import counted
from .._statistics import CONFIDENCE, FEWEST_WRITERS, MOST_REVIEWED, error_interval, in_band
from ..preprocessing import BLANK
from ._reference import Fit

if TYPE_CHECKING:  # the result prints itself with these sentences
    from ._result import Analysis

_FEWEST_ERRORS = 3  # for a pair to be called confused
_FEWEST_DOUBTFUL = 5  # for a style to be called doubtful
_NAMED = 3  # in one sentence

_BLAMES = {
    "model": "to the model",
    "label": "to the label",
    "ambiguous": "to true ambiguity",
    "picture": "to the picture",
}
SPLITS = {
    "train": "Training digits, each read by a model trained without it",
    "test": "Test digits",
}


@dataclass(frozen=True)
class Link:
    """The digits behind one count of a sentence. The page shows it as "13 in the band"."""

    words: str
    """What follows their number."""
    chosen: pd.Series | None = None
    """True for each of them, by its row in `samples`."""
    filters: dict[str, Any] = field(default_factory=dict)
    """Instead or as well, filters of the page's list: a `verdict`, a `writer`, a `pair`...

    A `pair` alone, or the `view` "spot", opens that view, and the page shows no number.
    """


@dataclass(frozen=True)
class Sentence:
    """One finding."""

    text: str
    links: Sequence[Link] = ()


def sentences(result: Analysis) -> list[Sentence]:
    """Return the findings, the most important first."""
    parts: Sequence[Callable[[Analysis], Iterator[Sentence]]]
    parts = (
        _labels,
        _errors,
        _target,
        _confusions,
        _reason,
        _style,
        _views,
        _writers,
        _copies,
        _their_model,
        _to_do,
    )
    if not result.labelled:
        parts = (
            _no_labels,
            _unlike,
            _readings,
            _expected_target,
            _hesitations,
            _reason,
            _copies,
            _to_do,
        )
    if result.fields is not None:
        parts = (_values, _read_fields, _in_bulk, *parts[1:])
    return [sentence for part in parts for sentence in part(result)]


def _values(result: Analysis) -> Iterator[Sentence]:
    fields, wrong = cast(pd.DataFrame, result.fields), result.summary["wrong_labels"]
    accused, among = fields.verdict == "mislabelled", counted(len(fields), "field")
    yield Sentence(
        f"Among {among}, the handwriting plainly contradicts {counted(accused.sum(), 'value')}. "
        f"{len(result.samples):,} digits were located in them.",
        [Link("plainly contradicted", accused, {"view": "fields"})],
    )
    if result.summary["spot_check"]:
        yield from _after_spot_check(result, among, "value", "fields")
    elif wrong["high"]:
        yield Sentence(
            f"Up to {counted(wrong['high'], 'value')} may be wrong in all, since a wrong value on "
            "a hard field looks like a misreading. A spot check in the report will settle it.",
            [Link("Spot check", filters={"view": "spot"})],
        )
    yield from _corrections(result)


def _read_fields(result: Analysis) -> Iterator[Sentence]:
    names = {"train": "Training fields, each read without its value", "test": "Test fields"}
    for split, name in names.items():
        if not (part := result.summary["fields"][split]) or not (read := part["read"]):
            continue
        text = (
            f"{name}: {read - part['errors']:,} of {read:,} read with the digits that were typed "
            f"({1 - part['error']:.1%}), and {read - part['exact_errors']:,} with the same points "
            "and signs too."
        )
        if untyped := part["untyped_marks"]:
            text += (
                f" In {untyped:,}, a point or sign that seems written is neither typed nor read."
            )
        if unaligned := part["not_aligned"]:
            text += f" No digits were taken from {counted(unaligned, 'value')} that did not align."
        yield Sentence(text)


def _no_labels(result: Analysis) -> Iterator[Sentence]:
    yield Sentence(
        f"No labels were found, so the {counted(len(result.samples), 'digit')} went to "
        f"{result.summary['reference']['name']} to be read. If there are labels in another file, "
        "give --labels, and if in the files' names, --pattern."
    )
    if corrected := result.summary["corrections"]:
        given = result.samples.label.notna()
        changed = given & (result.samples.label != result.samples.predicted).fillna(True)
        yield Sentence(
            f"A person gave the class of {counted(given.sum(), 'digit')}, {changed.sum():,} of "
            f"them against the reading, and dropped {corrected['dropped']:,}.",
            [Link("decided", given), Link("against the reading", changed)],
        )


def warning_of(fit: Fit) -> str:
    """Say that a batch is unlike what a reference knows, and what to do. Empty if it is not."""
    if fit.fit == "foreign":
        return (
            f"These digits are beyond {fit.name}: it cannot read them, and its readings should "
            "not be used. If they are in another script, label 20 or more of each class, analyse "
            "those, and read the rest with that run. If each is a number of several digits, "
            "analyse some with their values and --fields. If neither, look at their ink with "
            "`digitfuzz preview`."
        )
    if fit.fit == "unlike":
        return (
            f"This batch is unlike the digits that {fit.name} knows. It expects to misread "
            f"{fit.expected_error:.1%} of them, against {fit.usual_error:.1%} of those, and it may "
            "do worse. A run on some labelled digits of this kind would be a better reader."
        )
    return ""


def _unlike(result: Analysis) -> Iterator[Sentence]:
    if text := warning_of(Fit(**result.summary["reference"])):
        far = result.samples.verdict == "outlier"
        text += f" The {far.sum():,} least like any that it knows are outliers." * bool(far.any())
        yield Sentence(text, [Link("outliers", far)] * bool(far.any()))


def _readings(result: Analysis) -> Iterator[Sentence]:
    unchecked = result.readable[result.readable.label.isna()]
    if unchecked.empty:
        return
    banded = in_band(unchecked.decision)
    text = (
        f"Nobody has checked {counted(len(unchecked), 'reading')}. The fuzzy band holds "
        f"{banded.sum():,} of them ({banded.mean():.1%})."
    )
    yield Sentence(text, [Link("in the band", banded)])
    if check := result.summary.get("spot_check"):
        left = result.summary["wrong_labels"]
        yield Sentence(
            f"Of all those readings, about {left['estimate']:,} are misread ({CONFIDENCE:.0%} "
            f"interval {left['low']:,} to {left['high']:,}), by a spot check that found "
            f"{check['wrong']:,} in {counted(check['answers'], 'answer')}."
        )
    elif result.summary["reference"]["fit"] != "foreign":
        yield Sentence(
            f"By the reader's own chances, about {unchecked.p_misread.sum():,.0f} are misread, "
            f"{unchecked.p_misread[~banded].sum():,.0f} of them outside the band. That is no "
            "count: a spot check in the report gives one.",
            [Link("Spot check", filters={"view": "spot"})],
        )


def _expected_target(result: Analysis) -> Iterator[Sentence]:
    if (band := result.summary["band"])["max_error"] is None:
        return
    target, left = f"{100 * band['max_error']:g}%", f"{band['error_bound']:.3%}"
    yield Sentence(
        f"The band was set for a target of {target}: the reader expects to misread {left} of the "
        "digits outside it. Without labels that is an expectation, and not a bound."
        if band["supported"]
        else f"The target of {target} is out of reach: with {MOST_REVIEWED:.0%} of the digits in "
        f"the band, the reader expects to misread {left} of the rest. It keeps its usual band."
    )


def _hesitations(result: Analysis) -> Iterator[Sentence]:
    worst = result.pairs.head(_NAMED).query(f"doubtful >= {_FEWEST_ERRORS}")
    if len(result.pairs) > 1 and len(worst):
        pairs = list(zip(worst["first"], worst["second"], worst.doubtful, strict=True))
        listed = ", ".join(f"{a} and {b} ({n:,} in the band)" for a, b, n in pairs)
        links = [
            Link(f"between {a} and {b}", filters={"pair": [a, b], "band": "yes"})
            for a, b, _ in pairs
        ]
        yield Sentence(f"The reader hesitates most between {listed}.", links)


def _labels(result: Analysis) -> Iterator[Sentence]:
    summary, names = result.summary, result.summary["classes"]
    classes = "{} and {}".format(*names) if len(names) == 2 else f"{len(names)} classes"
    digits = f"{len(result.samples):,} digits of {classes}"
    if summary.get("spot_check"):
        yield from _after_spot_check(result, digits)
    elif summary.get("too_weak") and not (summary.get("second_opinion") or {}).get("counts"):
        yield Sentence(
            f"The model reads these {digits} too poorly to judge their labels, so none is called "
            "mislabelled. See how the pictures are read, with `digitfuzz preview`."
        )
    else:
        yield from _before_spot_check(result, digits)
    yield from _in_bulk(result)
    if summary.get("test_differs"):
        yield Sentence(
            "The test digits differ from the training digits: the model is much less sure of them. "
            "So its readings of them accuse no label."
        )
    yield from _corrections(result)


def _corrections(result: Analysis) -> Iterator[Sentence]:
    if corrected := result.summary["corrections"]:
        kept = np.sum(result.decisions.correction == "keep")
        counts = f"{corrected['relabelled']:,} relabelled, {corrected['dropped']:,} dropped"
        yield Sentence(f"Corrections: {counts}{f', {kept:,} kept' if kept else ''}.")


def _before_spot_check(result: Analysis, digits: str) -> Iterator[Sentence]:
    rows = result.readable
    accused = rows.verdict == "mislabelled"
    doubted = (rows.label != rows.predicted) & ~accused & ~rows.id.isin(result.decisions["id"])
    plain, more = int(accused.sum()), int(doubted.sum())
    if plain:
        text = f"{counted(plain, 'label')} {'is' if plain == 1 else 'are'} plainly wrong"
        text += f", and the model contradicts {more:,} more" * bool(more)
    elif more:
        text = f"the model contradicts {counted(more, 'label')}, though it may be misreading"
    else:
        text = f"the model reads every {'unreviewed ' * bool(len(result.decisions))}one as labelled"
    links = [Link("plainly wrong", accused)] * bool(plain)
    yield Sentence(f"Among {digits}, {text}.", links + [Link("contradicted", doubted)] * bool(more))
    # Formats 1 and 2 have no bound that allows for wrong labels on hard digits.
    bound = "More labels may be wrong"
    if "contradicted" in result.summary:
        bound = (
            f"Up to {counted(result.summary['wrong_labels']['high'], 'label')} may be wrong in all"
        )
    if not rows.id.isin(result.decisions["id"]).all():
        yield Sentence(
            f"{bound}, since a wrong label on a hard digit looks like a misreading. A spot check "
            "in the report will settle it.",
            [Link("Spot check", filters={"view": "spot"})],
        )


def _after_spot_check(
    result: Analysis, digits: str, label: str = "label", items: str = "digits"
) -> Iterator[Sentence]:
    check, wrong = result.summary["spot_check"], result.summary["wrong_labels"]
    interval = f"{CONFIDENCE:.0%} interval {wrong['low']:,} to {wrong['high']:,}"
    left = {0: f"Few wrong {label}s, if any, remain", 1: f"About 1 wrong {label} remains"}.get(
        wrong["estimate"], f"About {wrong['estimate']:,} wrong {label}s remain"
    )
    yield Sentence(
        f"{left} ({interval}) among {digits}, by a spot check that found {check['wrong']:,} in "
        f"{counted(check['answers'], 'answer')}."
    )
    expected = f"about {check['next_100']:,}" if check["next_100"] else "under one"
    yield Sentence(f"The 100 most suspect {items} that are left should hold {expected} of them.")


def _in_bulk(result: Analysis) -> Iterator[Sentence]:
    """Name the classes whose labels have gone astray as a whole, or in large part."""
    opinion, named = result.summary.get("second_opinion") or {"disputes": []}, set()
    for dispute in opinion["disputes"]:
        a, b = dispute["label"], dispute["read_as"]
        if dispute["kind"] == "swapped" and frozenset(map(str, (a, b))) in named:
            continue
        named.add(frozenset(map(str, (a, b))))
        rows = result.readable.dropna(subset="second_opinion")
        label, read = rows.label.map(str), rows.second_opinion.map(str)
        chosen = (label == str(a)) & (read == str(b))
        seen = f"{opinion['name']} reads {chosen.sum():,} of {np.sum(label == str(a)):,} digits "
        seen += f"labelled {a} as {b}"
        text = {
            "swapped": f"The classes {a} and {b} look swapped: {seen}, and the reverse too.",
            "mixed": f"Many digits of class {b} seem to be labelled {a}: {seen}.",
            "unknown": f"Look at class {a}: {seen}. Those labels are wrong, or that is a way of "
            "writing that it does not know.",
        }
        yield Sentence(text[dispute["kind"]], [Link(f"labelled {a}, read as {b}", chosen)])
    for a, b in result.summary.get("mixed", ()):
        if (pair := frozenset(map(str, (a, b)))) not in named:
            named.add(pair)
            yield Sentence(
                f"The labels {a} and {b} look mixed: {result.confusion.at[a, b]:,} of "
                f"{result.confusion.loc[a].sum():,} digits labelled {a} are read as {b}, far more "
                "than look-alikes explain. The model cannot tell which of the labels are right.",
                [Link(f"labelled {a}, read as {b}", filters={"label": a, "predicted": b})],
            )


def _errors(result: Analysis) -> Iterator[Sentence]:
    samples, banded = result.samples, in_band(result.unlabelled.decision)
    for split, name in SPLITS.items():
        if not (part := result.summary[split]):
            continue
        text = (
            f"{name}: {part['errors']:,} of {part['digits']:,} not read as labelled "
            f"({part['error']:.2%}). The fuzzy band holds {counted(part['in_band'], 'digit')} "
            f"({part['band_share']:.1%})"
        )
        if part["errors"] and part["error_outside_band"] is not None:
            text += f" and {part['errors_in_band']:,} of these errors"
            text += f"; the error outside it is {part['error_outside_band']:.2%}"
        # As in the summary, an unreadable digit is an error only among the test digits.
        errors = (samples.label != samples.predicted).fillna(split == "test")
        only = {"split": split}
        links = [Link("not read as labelled", errors, only), Link("in the band", banded, only)]
        yield Sentence(text + ".", links)


def _views(result: Analysis) -> Iterator[Sentence]:
    if not (trial := result.summary.get("whole_picture")):
        return
    if trial["error"] is None:
        yield Sentence("The digits read well from their ink, so the whole picture was not tried.")
        return
    errors = f"{trial['error']:.1%} with it, and {trial['ink_error']:.1%} from the ink alone"
    if trial["own_paper"]:
        outcome = (
            "The classifier sees the whole picture, so a wrong label can look right. "
            "--features tone looks at the ink alone."
            if trial["used"]
            else "That could hide wrong labels, so the classifier sees only the ink."
        )
        yield Sentence(
            f"The paper around a digit gives away the class {_some(trial['own_paper'])}. {outcome}"
        )
    elif trial["used"]:
        yield Sentence(
            "The classifier sees each whole picture as well as its ink: a quick trial in the "
            f"folds misread {errors}."
        )
    else:
        yield Sentence(
            "The classifier sees only the ink, since the whole picture did not clearly help: a "
            f"quick trial in the folds misread {errors}."
        )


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
    worst = pairs.head(_NAMED).query(f"confused >= {_FEWEST_ERRORS}")
    accused = result.samples.verdict == "mislabelled"
    if len(pairs) > 1 and len(worst):
        links = [
            Link(f"between {a} and {b}", ~accused, {"pair": [a, b], "errors": "yes"})
            for a, b in zip(worst["first"], worst["second"], strict=True)
        ]
        apart = ", leaving out labels that look wrong" * bool(pairs.wrong_labels.any())
        yield Sentence(f"Most confused{apart}: {_pairs(worst, 'confused')}.", links)


def _reason(result: Analysis) -> Iterator[Sentence]:
    worst = result.pairs.to_dict("records")[0]
    if np.fmax(worst["confused"], worst["doubtful"]) >= _FEWEST_ERRORS:
        why = result.explain(worst["first"], worst["second"])
        link = Link("See why", filters={"pair": list(why.pair)})
        yield Sentence("Between {} and {}, {}.".format(*why.pair, why.reason), [link])


def _style(result: Analysis) -> Iterator[Sentence]:
    styles = result.styles.query(f"doubtful >= {_FEWEST_DOUBTFUL}")
    least = error_interval(styles.doubtful.to_numpy(), styles["size"].to_numpy())[0]
    # A style stands out only if it is surely more doubtful than its class as a whole.
    classes = result.spheres.groupby("label")[["doubtful", "size"]].sum().loc[styles.label]
    for style in styles[least > classes.doubtful.to_numpy() / classes["size"].to_numpy()][
        :1
    ].to_dict("records"):
        members = result.readable[result.readable["style"] == style["sphere"]]
        if (rivals := members.rival[in_band(members.decision)].value_counts()).empty:
            continue
        yield Sentence(
            f"The writing style that gives most trouble is style {style['sphere']}, a kind of "
            f"{style['label']}: {rivals.sum():,} of its {style['size']:,} digits are in the band, "
            f"{rivals.iloc[0]:,} of them against {rivals.index[0]}.",
            [Link("in the band", filters={"style": style["sphere"], "band": "yes"})],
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
        swapped = swapped_digits(result, writer.writer)
        yield Sentence(
            f"{writer.writer}: {writer.swapped} look swapped, in {swapped.sum():,} digits.",
            [Link("that look swapped", swapped, {"writer": writer.writer})],
        )
    rate = writers.errors.sum() / max(writers.digits.sum(), 1)
    for writer in writers[writers.swapped.isna() & (writers.rate_low > rate)].head(1).itertuples():
        if writer.errors >= _FEWEST_ERRORS:
            yield Sentence(
                f"The hardest writer to read is {writer.writer}: {writer.errors:,} of "
                f"{writer.digits:,} not read as labelled, {writer.times:,} of them "
                f"{writer.confused} read as {writer.read_as}.",
                [Link("not read as labelled", filters={"writer": writer.writer, "errors": "yes"})],
            )
    if both := writers.writer[writers.both_splits].tolist():
        yield Sentence(f"In both splits, which flatters the test error: digits by {_some(both)}.")


def swapped_digits(result: Analysis, writer: str) -> pd.Series:
    """Mark the digits that a writer's swapped labels explain: each is read as the other class."""
    digits = result.readable[result.readable.writer == writer]
    swapped = pd.Series(False, digits.index)
    for swap in result.summary["swaps"]:
        if swap["writer"] == writer:
            swapped |= digits.label.isin(swap["classes"]) & digits.predicted.isin(swap["classes"])
    return swapped & (digits.label != digits.predicted)


def _copies(result: Analysis) -> Iterator[Sentence]:
    if (copies := result.duplicates).empty:
        return
    groups = counted(copies.group.nunique(), "group")
    text = f"{len(copies):,} pictures are copies of each other, in {groups}"
    if (
        result.labelled and "copies" in result.summary["train"]
    ):  # runs of format 1 trained on every copy
        text += "; a group counts once in training"
    if disputed := copies.two_labels.sum():
        text += f". {disputed:,} of them carry different labels"
    yield Sentence(text + ".", [Link("copies", filters={"view": "copies"})])
    leaked = result.samples.id.isin(copies.id[copies.crosses_split & (copies.split == "test")])
    if leaked.any():
        error = result.summary["test"].get("error_without_copies")
        without = "" if error is None else f" Without copies, the test error is {error:.2%}."
        text = f"{leaked.sum():,} of the test digits also lie in the training split.{without}"
        yield Sentence(text, [Link("test digits", leaked)])


def _their_model(result: Analysis) -> Iterator[Sentence]:
    if "blame" not in (samples := result.samples):
        return
    counts = samples.blame.value_counts()
    total = samples.model_predicted.count()
    text = f"Your model differs from the label on {counts.sum():,} of {total:,} digits"
    whose = {blame: words for blame, words in _BLAMES.items() if blame in counts}
    if whose:
        text += f". The blame goes: {', '.join(f'{counts[b]:,} {w}' for b, w in whose.items())}"
    links = [Link(f"due {words}", filters={"blame": blame}) for blame, words in whose.items()]
    yield Sentence(text + ".", links)
    worst = result.pairs.nsmallest(_NAMED, "model_rank").query(f"model_errors >= {_FEWEST_ERRORS}")
    if len(result.pairs) > 1 and len(worst):
        links = [
            Link(f"between {a} and {b}", filters={"confuses": [a, b]})
            for a, b in zip(worst["first"], worst["second"], strict=True)
        ]
        yield Sentence(f"It confuses most: {_pairs(worst, 'model_errors')}.", links)
    styles = result.styles.assign(style=lambda table: table.sphere)
    yield from _failures(styles, "style", "style {style}, a kind of {label}")
    if result.writers is not None:
        yield from _failures(result.writers, "writer", "the digits of {writer}")


def _failures(groups: pd.DataFrame, kind: str, name: str) -> Iterator[Sentence]:
    """Name the styles or writers on which the user's model fails."""
    failing = groups.query("model_fails").sort_values(
        "model_errors", ascending=False, kind="stable"
    )
    named, links = [], []
    for group in failing.to_dict("records"):
        called = name.format(**group)
        named.append(f"{called} ({group['model_errors']:,} of {group['model_digits']:,})")
        links.append(Link(f"on {called}", filters={kind: group[kind], "blame": "failure"}))
    if named:
        yield Sentence(f"It fails more than chance allows on {_some(named)}.", links[:_NAMED])


def _to_do(result: Analysis) -> Iterator[Sentence]:
    listed = {} if result.fields is None else {"view": "fields"}
    table = result.samples if result.fields is None else result.fields
    if not result.labelled and (is_empty := table.cause == BLANK).any():  # as boxes on a form are
        yield Sentence(empty_boxes(is_empty.sum()), [Link("empty", is_empty)])
        table = table[~is_empty]
    counts = table.verdict.value_counts()
    flagged = ("mislabelled", "outlier", "ambiguous", "unreadable")
    words = {
        verdict: verdict + "s" * int(verdict == "outlier" and counts[verdict] > 1)
        for verdict in flagged
        if verdict in counts
    }
    if words:
        todo = ", ".join(f"{counts[verdict]:,} {word}" for verdict, word in words.items())
        links = [
            Link(word, filters={"verdict": verdict, **listed}) for verdict, word in words.items()
        ]
        yield Sentence(f"{'Fields to' if listed else 'To'} check: {todo}.", links)
    else:
        yield Sentence("There is nothing to check.")
    if skipped := result.summary["skipped"]:
        more = f", and {len(skipped) - 1:,} more (see summary.json)" if len(skipped) > 1 else ""
        yield Sentence(f"Not read: {skipped[0]}{more}.")


def empty_boxes(count: int) -> str:
    """Say that some pictures hold no writing."""
    return f"{counted(count, 'picture')} {'is' if count == 1 else 'are'} empty."


def _pairs(pairs: Any, column: str) -> str:
    return ", ".join(
        f"{pair['first']} and {pair['second']} ({pair[column]:,} errors)"
        for pair in pairs.to_dict("records")
    )


def _some(names: Iterable[Any]) -> str:
    listed = list(map(str, names))
    more = f" and {len(listed) - _NAMED:,} more" if len(listed) > _NAMED else ""
    return ", ".join(listed[:_NAMED]) + more
