"""The one sentence for each kind of finding, for the terminal and the page alike.

A count has one name throughout. *Mislabelled* is the verdict; *misread* digits are read as another
class although their label looks right; *doubtful* ones lie in the fuzzy band; and a case is *to
check* if its best label is in doubt.
"""

from typing import Any

from .._checks import counted
from ._summary import Finding

_BY_SPLIT = {
    "train": "training digits, each read by a model that had not seen it",
    "test": "test digits",
}


def words(finding: Finding, run: str = "") -> str:
    """Return a finding's sentence. Given the `run`'s folder, a next step names its command."""
    n: Any = finding.numbers
    a, b = finding.pair or (None, None)
    review = f" with `digitfuzz review {run}`" if run else ""
    match finding.kind:
        case "too weak":
            return f"The model misreads {n['error']:.0%} of these digits, too many to judge labels."
        case "foreign":
            return f"These are not digits that {n['name']} knows, so ignore its readings."
        case "unlike":
            return (
                f"These digits are hard for {n['name']}: it expects to misread "
                f"{n['expected_error']:.0%} or more."
            )
        case "unfamiliar fields":
            return "This writing is unlike what the reader knows, so type some values to teach it."
        case "fields read":
            return (
                f"Of {n['read']:,} {'test' if n['split'] == 'test' else 'training'} fields, each "
                f"read without its value, {n['read'] - n['errors']:,} have the typed digits, and "
                f"{n['read'] - n['exact_errors']:,} the same marks too."
            )
        case "test differs":
            return "The test digits are unlike the training digits, and harder to read."
        case "disputed":
            said = ", ".join(
                f"{who or 'someone'} says {answer}" for who, answer in n["answers"][:2]
            )
            return (
                f"People disagree on {counted(n['count'], n['noun'])}, such as {n['id']}: {said}."
            )
        case "swapped classes":
            return f"The labels {a} and {b} look swapped on {n['count']:,} of {n['of']:,} digits."
        case "mixed classes":
            return f"{n['count']:,} of the {n['of']:,} digits labelled {a} look like {b}."
        case "swapped writer":
            return (
                f"The labels {a} and {b} look swapped on {counted(n['count'], 'digit')} by "
                f"{n['writer']}."
            )
        case "hard writer":
            return (
                f"The hardest writer is {n['writer']}: {n['count']:,} of their {n['of']:,} digits "
                "are not read as labelled."
            )
        case "writers in both splits":
            return (
                f"The test error is too hopeful: training and test digits share "
                f"{counted(n['count'], 'writer')}."
            )
        case "target met" | "target missed":
            return _target(n)
        case "your model":
            pair = f", and confuses {a} and {b} most" if finding.pair else ""
            return (
                f"Your model misses {n['count']:,} of {n['of']:,} labels, {n['own']:,} of them on "
                f"clear digits{pair}."
            )
        case "your model fails":
            where = (
                f"style {n['name']}, a kind of {n['label']}" if n["by"] == "style" else n["name"]
            )
            return f"Your model fails on {where}: {n['count']:,} of {n['of']:,} digits."
        case "unreadable":
            return f"{counted(n['count'], n['noun'])} could not be read, {_such(n)} {n['id']}."
        case "empty":
            return f"{counted(n['count'], 'picture')} {_is(n['count'])} empty."
        case "skipped":
            return f"Skipped {n['count']:,}, {_such(n)} {n['first']}."
        case "leaked":
            without = "" if n["error"] is None else f"; the test error without is {n['error']:.2%}"
            return (
                f"The training digits hold copies of {counted(n['count'], 'test digit')}{without}."
            )
        case "copies":
            labels = f", {n['two_labels']:,} with conflicting labels" if n["two_labels"] else ""
            return f"{n['count']:,} pictures are copies of each other{labels}."
        case "outliers":
            return (
                f"{counted(n['count'], 'picture')} {_is(n['count'])} unlike the others (outliers)."
            )
        case "no pair":
            return "No two classes are often confused."
        case "worst pair":
            most = "" if n["only"] else ", the most confused pair"
            why = f" {n['why']}" if n["why"] else ""
            return f"Of {n['of']:,} digits of {a} and {b}{most}, {_confused(n)}.{why}"
        case "other pair":
            return f"Between {a} and {b}, {_confused(n)}."
        case "wrong labels":
            return _wrong_labels(n)
        case "no labels":
            return (
                f"{counted(n['count'], n['noun'])} had no {n['label']} and {_was(n['count'])} "
                f"read; {_range(n)} of those readings may be wrong."
            )
        case "left":
            return f"With each best {n['label']} accepted, {_range(n)} would still be wrong."
        case "decided":
            return (
                f"People decided {n['count']:,}: {n['relabelled']:,} got a new label, and "
                f"{n['dropped']:,} {_was(n['dropped'])} dropped."
            )
        case "spot check":
            return (
                f"A random check found {n['wrong']:,} wrong in {counted(n['answers'], 'answer')}."
            )
        case "errors":
            writers = (
                "" if n["by_writer"] or n["split"] == "test" else " New writers may fare worse."
            )
            return (
                f"Of the {_BY_SPLIT[n['split']]}, {n['errors']:,} ({n['error']:.2%}) "
                f"{_is(n['errors'])} not read as labelled.{writers}"
            )
        case "whole picture":
            return _whole_picture(n)
        case "look at the ink":
            return "Next: see what ink was found, with `digitfuzz preview`."
        case "teach":
            return f"Next: label about 100 of them{review}; it labels the rest."
        case "check":
            return (
                f"Next: check {counted(n['count'], 'uncertain ' + n['label'])}{review}"
                f"{', and accept the other corrections' * n['has_corrections']}."
            )
        case "accept":
            return f"Next: accept {counted(n['count'], 'correction')}{review}."
        case "export":
            command = f" with `digitfuzz export --run {run} --out labelled`" if run else ""
            return f"Next: export the readings{command}."
        case "nothing to check":
            return f"No {n['label']} needs a look."
    raise ValueError(f"no wording for the finding {finding.kind!r}")


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def _such(n: Any) -> str:
    return "namely" if n["count"] == 1 else "such as"


def _range(n: Any) -> str:
    return f"{n['low']:,} to {n['high']:,}" if n["low"] else f"up to {max(n['high'], 1):,}"


def _confused(n: Any) -> str:
    misreads = f"misreads {n['misread']:,} and " if n["misread"] else ""
    return f"the model {misreads}finds {n['doubtful']:,} doubtful"


def _wrong_labels(n: Any) -> str:
    among = counted(n["of"] - n["missing"], n["noun"])
    text = f"{n['count']:,} of {among}" if n["count"] else f"None of {among}"
    text += " look mislabelled" if n["count"] > 1 else " looks mislabelled"
    if n["high"] and n["high"] > n["count"]:
        text += f"; up to {n['high']:,} in all may be"
    if n["missing"]:
        text += f". Another {n['missing']:,} had no {n['label']}"
    return f"{text}."


def _target(n: Any) -> str:
    target, error = f"{100 * n['max_error']:g}%", f"{n['error_bound']:.3%}"
    if not n["supported"]:
        return f"The target of {target} cannot be shown: at best, the error left is {error}."
    sure = "is at most" if n["is_bound"] else "is expected to be"
    return f"The target of {target} is met: without the doubtful digits, the error {sure} {error}."


def _whole_picture(n: Any) -> str:
    if not n["own_paper"]:
        return "The model looks at the clutter around each digit too, since that helped."
    gives = f"The paper around a digit gives away the class {n['own_paper'][0]}"
    if n["used"]:
        return f"{gives}, which can hide wrong labels; --features tone ignores it."
    return f"{gives}, so the model looks at the ink alone."
