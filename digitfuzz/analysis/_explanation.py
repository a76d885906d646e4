"""Why two classes are confused: how the doubtful digits differ, where they lie, what would help."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._statistics import excess_chances, in_band, mean_differences
from ._strokes import traits

if TYPE_CHECKING:
    from ._result import Analysis

# A small run has few digits in the band, so the nearest ones outside it are added, up to so many
# and such a share of the class. They must have lost half of the class's usual margin.
_WANTED, _WANTED_SHARE = 40, 0.1
_FEWEST_DOUBTFUL, _FEWEST_CLEAR = 5, 10  # for a comparison
_MEASURED = 200  # digits of either kind: more would hardly move a mean
_FALSE_ALARM = 0.02  # the chance of naming any trait of a pair wrongly; and so for styles, writers
_LEAST_EFFECT = 0.3  # standard deviations: in a large run, less is certain but cannot be seen
_STANDS_OUT = 2  # times its share of the class, for a style or writer to be named
_RARE = 0.15  # of its class, for a style
_EXAMPLES, _NAMED = 6, 2  # of each class; and styles or writers in a direction

# For each trait: how it is said if it is lower and if it is higher, its figures, and their unit.
_WORDS = {
    "loops": ("have fewer closed loops", "have more closed loops", "{:.2f}", " on average"),
    "ends": ("have fewer stroke ends", "have more stroke ends", "{:.1f}", " on average"),
    "pieces": ("are in fewer pieces", "are broken into more pieces", "{:.2f}", " on average"),
    "thickness": ("have thinner strokes", "have thicker strokes", "{:.1%}", " of their height"),
    "slant": ("lean less to the right", "lean more to the right", "{:+.0f}", " degrees"),
    "width": ("are narrower", "are wider", "{:.0%}", " of their height"),
}


@dataclass(frozen=True)
class Direction:
    """The digits of one class that might be taken for the other. Rows are those of `samples`."""

    label: Any
    rival: Any
    clear: np.ndarray
    doubtful: np.ndarray
    clear_mean: np.ndarray | None
    """The mean upright frame, with ink from 0 to 1. None if there are too few digits."""
    doubtful_mean: np.ndarray | None
    findings: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of `Analysis.explain`, which documents it."""

    pair: tuple[Any, Any]
    directions: tuple[Direction, ...]
    examples: np.ndarray
    traits: pd.DataFrame
    styles: pd.DataFrame
    writers: pd.DataFrame | None
    reason: str
    advice: list[str]
    rare_styles: list[int]
    result: Analysis

    def __repr__(self) -> str:
        lines = []
        for side in self.directions:
            lines.append(f"{side.label} against {side.rival}:")
            lines += [f"  {finding}" for finding in side.findings]
        return "\n".join([*lines, "What would help:", *(f"  {line}" for line in self.advice)])


def explain_pair(result: Analysis, first: Any, second: Any) -> Explanation:
    """Explain both directions of a pair."""
    directions, found, by_style, by_writer = [], [], [], []
    sides = [_members(result, first, second), _members(result, second, first)]
    for digits, (label, rival) in zip(sides, [(first, second), (second, first)], strict=True):
        clear, doubtful = (digits.index[digits[kind]].to_numpy() for kind in ("clear", "doubtful"))
        is_enough = len(doubtful) >= _FEWEST_DOUBTFUL and len(clear) >= _FEWEST_CLEAR
        found.append(_differing_traits(result, digits, label, is_enough))
        by_style.append(_groups(digits, "style", label))
        by_writer.append(_groups(digits, "writer", label))
        findings = [
            _counts(result, digits, label, rival),
            *_trait_sentences(found[-1], label, is_enough, len(doubtful)),
            *_group_sentences(by_style[-1], "style", label),
            *_group_sentences(by_writer[-1], "writer", label),
        ]
        means = [_mean_frame(result, rows) if is_enough else None for rows in (clear, doubtful)]
        directions.append(Direction(label, rival, clear, doubtful, means[0], means[1], findings))

    differing, styles, writers = (
        pd.concat(t, ignore_index=True) for t in (found, by_style, by_writer)
    )
    is_coherent = styles["style"].isin(result.styles.sphere)
    rare = styles[styles.stands_out & is_coherent & (styles.share < _RARE)]
    if not result.labelled:
        styles["errors"] = writers["errors"] = np.nan
    return Explanation(
        (first, second),
        tuple(directions),
        np.r_[_examples(sides[0]), _examples(sides[1])[::-1]],
        differing,
        styles,
        writers if "writer" in result.samples else None,
        _reason(differing, styles, writers, directions),
        _advice(result, pd.concat(sides), (first, second), differing, rare, writers),
        rare["style"].tolist(),
        result,
    )


def _members(result: Analysis, label: Any, rival: Any) -> pd.DataFrame:
    """Return a class's digits, nearest the rival first. A wrong label makes no member."""
    digits = result.readable[(result.assigned == label)[result.readable.index]]
    digits = digits[digits.verdict != "mislabelled"].sort_values("centre", kind="stable")
    against = (digits.rival == rival).to_numpy(bool)
    wanted = min(_WANTED, _WANTED_SHARE * len(digits))
    nearest = (against.cumsum() <= wanted) & (digits.centre < digits.centre.median() / 2)
    doubtful = against & (nearest | (digits.decision < 1))
    return digits.assign(
        writer=digits.get("writer", pd.Series(index=digits.index, dtype=str)),
        against=against,
        doubtful=doubtful,
        clear=~doubtful & (digits.decision == 1) & (digits.verdict == "clear"),
        error=(digits.predicted == rival).to_numpy(bool) & result.labelled,
        # Copies of one picture are one piece of evidence.
        counted=~result._details.group[digits.index].duplicated(),
    )


def _spread(rows: Any) -> np.ndarray:
    """Return so many of the rows as are measured, evenly spread over them."""
    return np.asarray(rows)[np.linspace(0, len(rows) - 1, min(len(rows), _MEASURED)).astype(int)]


def _mean_frame(result: Analysis, rows: np.ndarray) -> np.ndarray:
    return result._album.normalised[rows].mean(axis=0) / 255


def _examples(digits: pd.DataFrame) -> np.ndarray:
    """Return digits whose centres fall evenly from the class's usual one to the boundary."""
    pool = digits.centre[(digits.against | digits.clear) & (digits.verdict != "outlier")]
    # A digit that is nearer a third class would show the way to that one.
    pool = pool[digits.against | (digits.centre >= digits.centre.median())]
    chosen: list[int] = []
    for centre in np.linspace(digits.centre.median(), 0, _EXAMPLES)[: len(pool)]:
        chosen.append(abs(pool.drop(chosen) - centre).idxmin())
    return pool[chosen].sort_values(ascending=False).index.to_numpy(int)


def _differing_traits(
    result: Analysis, digits: pd.DataFrame, label: Any, is_enough: bool
) -> pd.DataFrame:
    """Return the traits in which the doubtful digits differ beyond chance, the plainest first."""
    kinds = [_spread(digits.index[digits[kind] & digits.counted]) for kind in ("doubtful", "clear")]
    table = pd.DataFrame({"trait": pd.Series(dtype=str)}).assign(
        **dict.fromkeys(["doubtful", "clear", "effect", "p_value"], np.nan)
    )
    if is_enough and all(map(len, kinds)):
        rows = np.concatenate(kinds)
        values, doubtful = traits(result._album.frames[rows]), digits.doubtful[rows].to_numpy()
        writers = digits.writer[rows].fillna("").to_numpy(str)
        effect, p_value = mean_differences(values.to_numpy(float), doubtful, writers)
        means = {"doubtful": values[doubtful].mean(), "clear": values[~doubtful].mean()}
        table = (
            pd.DataFrame(means).assign(effect=effect, p_value=p_value).reset_index(names="trait")
        )
        table = table[(p_value < _FALSE_ALARM / (2 * len(table))) & (abs(effect) > _LEAST_EFFECT)]
    table.insert(0, "label", label)
    return table.sort_values("effect", key=abs, ascending=False)


def _groups(digits: pd.DataFrame, by: str, label: Any) -> pd.DataFrame:
    """Count a class's digits in each style, or of each writer. The most errors come first."""
    groups = digits.groupby(by)
    table = groups.agg(digits=("id", "size"), doubtful=("doubtful", "sum"), errors=("error", "sum"))
    table["share"] = table.digits / max(len(digits), 1)
    once = digits[digits.counted].groupby(by).doubtful.agg(["sum", "size"])
    chance = pd.Series(excess_chances(once["sum"].to_numpy(), once["size"].to_numpy()), once.index)
    table["stands_out"] = (chance.reindex(table.index) < _FALSE_ALARM / max(2 * len(table), 1)) & (
        table.doubtful
        >= np.maximum(_STANDS_OUT * table.share * table.doubtful.sum(), _FEWEST_DOUBTFUL)
    )
    table = table.sort_values(["errors", "doubtful"], ascending=False).reset_index()
    table.insert(0, "label", label)
    return table


def _plural(label: Any) -> str:
    return f"{label}s" if str(label).isdigit() else f"digits of {label}"


def _accused(result: Analysis, label: Any, rival: Any) -> pd.DataFrame:
    """Return the digits with one label that seem to be of the other class."""
    digits = result.readable[result.readable.verdict == "mislabelled"]
    return digits[(digits.label == label) & (digits.predicted == rival)]


def _counts(result: Analysis, digits: pd.DataFrame, label: Any, rival: Any) -> str:
    verb = "labelled" if result.labelled else "read as"
    text = f"{digits.doubtful.sum():,} of the {len(digits):,} digits {verb} {label} are doubtful"
    if digits.error.any():
        text += f", and {digits.error.sum():,} of those misread as {rival}"
    if wrong := len(_accused(result, label, rival)):
        text += f". Counted apart: {wrong:,} whose label looks wrong"
    return text + "."


def _trait_sentence(trait: dict[str, Any]) -> str:
    lower, higher, figure, unit = _WORDS[trait["trait"]]
    doubtful, clear = (figure.format(trait[kind]) for kind in ("doubtful", "clear"))
    how = higher if trait["effect"] > 0 else lower
    return f"{_plural(trait['label'])} {how}: {doubtful} against {clear}{unit}"


def _trait_sentences(found: pd.DataFrame, label: Any, is_enough: bool, doubtful: int) -> list[str]:
    if not is_enough:
        kind = "doubtful" if doubtful < _FEWEST_DOUBTFUL else "clear"
        return [f"Too few {_plural(label)} are {kind} to compare the two kinds."] * bool(doubtful)
    said = [f"Doubtful {_trait_sentence(trait)}." for trait in found.to_dict("records")]
    return said or [f"No measured trait sets the doubtful {_plural(label)} apart beyond chance."]


def _name(group: dict[str, Any], by: str) -> str:
    name = str(group[by])
    return name if name.lower().startswith(by) else f"{by} {name}"


def _holding(group: dict[str, Any], table: pd.DataFrame, by: str) -> str:
    """Say how much of a direction's trouble lies in one style, or with one writer."""
    own = table[table.label == group["label"]]
    held = f"{group['doubtful']:,} of the {own.doubtful.sum():,} doubtful {_plural(group['label'])}"
    if group["errors"] > 0:
        held += f" and {group['errors']:,} of the {own.errors.sum():,} misread"
    return f"{_name(group, by)} has {group['share']:.1%} of the class, but {held}"


def _group_sentences(table: pd.DataFrame, by: str, label: Any) -> list[str]:
    named = table[table.stands_out].head(_NAMED).to_dict("records")
    if named or len(table) < 2 or table.doubtful.sum() < _FEWEST_DOUBTFUL:
        held = (_holding(group, table, by) for group in named)
        return [f"{text[0].upper()}{text[1:]}." for text in held]
    most = table.nlargest(1, "doubtful").to_dict("records")[0]
    return [
        f"No {by} stands out: the most is {most['doubtful']:,} doubtful, for {_name(most, by)} "
        f"with {most['share']:.1%} of the class."
    ]


def _reason(
    differing: pd.DataFrame, styles: pd.DataFrame, writers: pd.DataFrame, sides: list[Direction]
) -> str:
    """Return the one finding that says most: a group with half the trouble, or else a trait."""
    reasons = []
    for table, by in ((writers, "writer"), (styles, "style")):
        trouble = table.errors if table.errors.sum() >= _FEWEST_DOUBTFUL else table.doubtful
        reasons += [
            (trouble[row] / trouble.sum(), _holding(table.loc[row].to_dict(), table, by))
            for row in table.index[table.stands_out]
        ]
    share, group = max(reasons, default=(0, ""))
    if share < 0.5 and len(differing):
        # Of the direction with more doubtful digits, if it has any trait.
        counts = {side.label: len(side.doubtful) for side in sides}
        traits = differing.to_dict("records")
        return f"doubtful {_trait_sentence(max(traits, key=lambda trait: counts[trait['label']]))}"
    if all(side.clear_mean is None for side in sides):
        return group or "there are too few doubtful or clear digits to tell"
    return group or "no measured trait, style or writer stands out"


def _advice(
    result: Analysis,
    digits: pd.DataFrame,
    pair: tuple[Any, Any],
    differing: pd.DataFrame,
    rare: pd.DataFrame,
    writers: pd.DataFrame,
) -> list[str]:
    """Return the remedies that the evidence points to."""
    advice = list(_mend(result, pair))
    collect = "Collect more" if result.labelled else "Label, and train on, some"
    advice += [
        f"{collect} digits of style {style['style']}, a rare kind of {style['label']}: "
        f"{style['doubtful']:,} of its {style['digits']:,} are doubtful."
        for style in rare.head(_NAMED).to_dict("records")
    ]
    advice += [
        f"Look at how {_name(writer, 'writer')} writes {writer['label']}: {writer['doubtful']:,} of "
        f"their {writer['digits']:,} are doubtful."
        for writer in writers[writers.stands_out].head(_NAMED).to_dict("records")
    ]
    for trait in differing.query(
        "trait == 'thickness' or (trait == 'pieces' and effect > 0)"
    ).to_dict("records"):
        how = _WORDS[trait["trait"]][trait["effect"] > 0]
        advice.append(
            f"Look at the scans and pens of the doubtful {_plural(trait['label'])}: they {how}."
        )
    return advice or [_no_remedy(digits)]


def _mend(result: Analysis, pair: tuple[Any, Any]) -> Iterator[str]:
    accused = pd.concat([_accused(result, *pair), _accused(result, *pair[::-1])])
    if len(accused):
        text = f"Mend labels: {len(accused):,} between these classes may be wrong"
        by_writer = accused.get("writer", pd.Series()).value_counts()
        if len(by_writer) and by_writer.iloc[0] > max(len(accused) / 2, 2):
            text += f", {by_writer.iloc[0]:,} of them by {by_writer.index[0]}"
        yield text + "."


def _no_remedy(digits: pd.DataFrame) -> str:
    """Say what is left when nothing stands out. A second reader can tell hard digits from few."""
    errors = digits[digits.error]
    if digits.doubtful.sum() < _FEWEST_DOUBTFUL:
        return "Nothing is called for: too few digits are doubtful between these classes."
    if digits.clear.sum() < _FEWEST_CLEAR:
        return "Too few digits are clear to tell. See their ink with `digitfuzz preview`."
    second = errors.get("second_opinion", pd.Series()).dropna()
    right = int(np.sum(second.astype(str) == errors.label[second.index].astype(str)))
    if len(second) >= _FEWEST_DOUBTFUL and right > len(second) / 2:
        return (
            f"More training digits: the reference reads {right:,} of {len(second):,} misread "
            "digits as they are labelled, so they can be told apart."
        )
    text = "No label, rare style, writer or scan stands out, so these digits may just be ambiguous"
    if len(errors):
        caught = in_band(errors.decision).sum()
        return f"{text}. Review the band, which holds {caught:,} of the {len(errors):,} misread."
    return f"{text}. Review those in the band."
