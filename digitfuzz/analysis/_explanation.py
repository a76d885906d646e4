"""Why two classes are confused: how the doubtful digits differ, where they lie, what would help."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import counted
from .._statistics import excess_chances, in_band, mean_differences
from ..svm import ByRow
from ._run import Run

# A small run has too few doubtful digits for a comparison. So the *nearest* digits also take in
# those just outside the band, up to so many and such a share of the class. They must have under two
# thirds of its usual margin.
_WANTED, _WANTED_SHARE, _WEAK = 40, 0.2, 2 / 3
_FEWEST_DOUBTFUL, _FEWEST_CLEAR = 5, 10  # for a comparison
_FEWEST_HELD = 3  # doubtful or misread digits, for a style or writer to be named
_MEASURED = 200  # digits of either kind: more would hardly move a mean
_FALSE_ALARM = 0.02  # the chance of naming any trait of a pair wrongly; and so for styles, writers
_LEAST_EFFECT = 0.3  # standard deviations: in a large run, less is certain but cannot be seen
_STANDS_OUT = 2  # times its share of the class, for a style or writer to be named
_FAIR_SHARE = 1 / 3  # of the worse direction's trouble
_RARE = 0.1  # of its class, for a style
_EXAMPLES, _NAMED = 6, 2  # of each class; and styles or writers in a direction

# For each trait: how it is said if it is lower and if it is higher, its figures, and their unit.
_WORDS = {
    "loops": ("have fewer closed loops", "have more closed loops", "{:.2f}", " on average"),
    "ends": ("have fewer loose ends", "have more loose ends", "{:.1f}", " on average"),
    "pieces": ("are in fewer pieces", "are broken into more pieces", "{:.2f}", " on average"),
    "thickness": ("have thinner strokes", "have thicker strokes", "{:.1%}", " of their size"),
    "slant": ("lean less to the right", "lean more to the right", "{:z.0f}", " degrees"),
    "width": ("are narrower", "are wider", "{:.0%}", " of their height"),
}


class Trait(NamedTuple):
    """A trait that sets the digits nearest to another class apart from the clear ones."""

    label: Any
    trait: str
    doubtful: float
    clear: float
    effect: float
    """The difference, in standard deviations."""
    p_value: float

    @property
    def how(self) -> str:
        """What the doubtful digits are like."""
        return _WORDS[self.trait][int(self.effect > 0)]

    def __str__(self) -> str:
        figure, unit = _WORDS[self.trait][2:]
        own, usual = figure.format(self.doubtful), figure.format(self.clear)
        return f"{self.how}: {own}{unit}, against {usual} for clear ones"


class Group(NamedTuple):
    """The digits of one class that have one style, or one writer."""

    label: Any
    name: Any
    digits: int
    doubtful: int
    errors: int
    share: float
    """Of the class."""
    stands_out: bool

    def called(self, kind: str) -> str:
        """Return "style 3" or "writer anna", but not "writer writer-01"."""
        return str(self.name) if str(self.name).lower().startswith(kind) else f"{kind} {self.name}"


@dataclass(frozen=True)
class Direction:
    """The digits of one class that might be taken for the other. Rows are those of `samples`."""

    label: Any
    rival: Any
    digits: int
    clear: np.ndarray
    """Of the half with the wider margins."""
    nearest: np.ndarray
    """To the rival: those that are compared with the clear ones."""
    doubtful: np.ndarray
    """In the band."""
    misread: np.ndarray
    accused: np.ndarray
    """Those whose label looks wrong, and should be the rival. They are in no comparison."""
    examples: np.ndarray
    """From a usual digit to one on the boundary."""
    clear_mean: np.ndarray | None
    """The mean upright frame, with ink from 0 to 1. None if there are too few digits."""
    doubtful_mean: np.ndarray | None
    traits: list[Trait]
    groups: dict[str, list[Group]]
    """By "style" and by "writer", with the most errors first."""

    @property
    def findings(self) -> list[str]:
        """All of that in sentences."""
        traits = (f"{self.subject} {trait}." for trait in self.traits)
        groups = (self.holding(one, kind) for kind in self.groups for one in self.outstanding(kind))
        return [self._counts(), *traits, *groups]

    def outstanding(self, kind: str) -> list[Group]:
        """Return the first few styles or writers that have more than their share of doubt."""
        return [group for group in self.groups[kind] if group.stands_out][:_NAMED]

    def holding(self, group: Group, kind: str) -> str:
        """Say how much of the trouble lies in one style, or with one writer."""
        held = f"{group.doubtful:,} of the {len(self.doubtful):,} doubtful"
        if group.errors:
            held += f" and {group.errors:,} of the {len(self.misread):,} misread"
        name = group.called(kind)
        return f"{name[0].upper()}{name[1:]} has {group.share:.1%} of the class, but {held}."

    @property
    def trouble(self) -> int:
        """How many digits are doubtful or misread."""
        return len(np.union1d(self.doubtful, self.misread))

    @property
    def subject(self) -> str:
        """What a sentence calls the nearest digits."""
        return f"The {plural(self.label)} nearest to {self.rival}"

    def _counts(self) -> str:
        counts = [f"{len(self.doubtful):,} doubtful"]
        counts += [f"{len(self.misread):,} misread"] if len(self.misread) else []
        counts += [f"{len(self.accused):,} mislabelled"] if len(self.accused) else []
        return f"Of {self.digits:,} {plural(self.label)}: {', '.join(counts)}."


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of `Analysis.explain`, which documents it."""

    result: Run
    directions: tuple[Direction, Direction]

    def __repr__(self) -> str:
        lines = [] if self.result.labelled else ["There are no labels: classes are readings."]
        for side in self.directions:
            lines.append(f"{side.label} against {side.rival}:")
            lines += [f"  {finding}" for finding in side.findings]
        return "\n".join([*lines, "What would help:", *(f"  {line}" for line in self.advice)])

    @property
    def pair(self) -> tuple[Any, Any]:
        """The two classes."""
        return self.directions[0].label, self.directions[0].rival

    @property
    def examples(self) -> np.ndarray:
        """Rows that run from a clear digit of one class, through the band, to one of the other."""
        return np.r_[self.directions[0].examples, self.directions[1].examples[::-1]]

    @cached_property
    def traits(self) -> pd.DataFrame:
        """The traits that differ beyond chance."""
        rows = [trait for side in self.directions for trait in side.traits]
        return pd.DataFrame(rows, columns=Trait._fields)

    @cached_property
    def styles(self) -> pd.DataFrame:
        """The doubtful and the misread digits of each style."""
        return self._table("style")

    @cached_property
    def writers(self) -> pd.DataFrame | None:
        """The same for each writer; None if they are unknown."""
        return self._table("writer") if "writer" in self.result.samples else None

    def _table(self, kind: str) -> pd.DataFrame:
        rows = [group for side in self.directions for group in side.groups[kind]]
        table = pd.DataFrame(rows, columns=Group._fields).rename(columns={"name": kind})
        return table if self.result.labelled else table.assign(errors=np.nan)

    @property
    def _troubled(self) -> list[Direction]:
        """The directions worth a remedy: the worse one, and the other if it has a fair share."""
        worse, other = sorted(self.directions, key=lambda side: -side.trouble)
        return [side for side in (worse, other) if side.trouble > _FAIR_SHARE * worse.trouble]

    @property
    def reason(self) -> str:
        """The sentence that says most: of a group with much of the trouble, or a trait. Or none."""
        sides, kind = self._troubled, "doubtful"
        if sum(len(side.misread) for side in sides) >= _FEWEST_DOUBTFUL:
            kind = "misread"
        total = sum(len(getattr(side, kind)) for side in self.directions)
        held = [
            (group.errors if kind == "misread" else group.doubtful, side, by, group)
            for side in sides
            for by in side.groups
            for group in side.outstanding(by)
        ]
        traits = [f"{side.subject} {trait.how}." for side in sides for trait in side.traits]
        if not held or (traits and 2 * max(one[0] for one in held) < total):
            return traits[0] if traits else ""
        count, side, by, group = max(held, key=lambda one: one[0])
        whose = f"by {group.called(by)}" if by == "writer" else f"alike (style {group.name})"
        return f"Of the {kind} ones, {count:,} are {plural(side.label)} written {whose}."

    @property
    def rare_styles(self) -> list[int]:
        """The styles of which more should be collected."""
        return [group.name for group in self._rare]

    @cached_property
    def _rare(self) -> list[Group]:
        coherent = self.result.spheres.coherent
        groups = (group for side in self._troubled for group in side.outstanding("style"))
        return [group for group in groups if group.share < _RARE and coherent[group.name]]

    @cached_property
    def advice(self) -> list[str]:
        """The remedies that the evidence points to."""
        return list(self._remedies()) or [self._no_remedy()]

    def _remedies(self) -> Iterator[str]:
        if len(accused := self._digits("accused")):
            text = (
                f"Mend labels: {counted(len(accused), 'mislabelled digit')} between these classes"
            )
            by_writer = accused.get("writer", pd.Series()).value_counts()
            if len(by_writer) and by_writer.iloc[0] > max(len(accused) / 2, 2):
                text += f", {by_writer.iloc[0]:,} of them by {by_writer.index[0]}"
            yield text + "."
        if (reference := self.result.summary["reference"]) and reference["fit"] != "familiar":
            yield "Review some of these digits: they are unlike those that the reader knows."
        collect = "Collect more" if self.result.labelled else "Label, and train on, some"
        for style in self._rare:
            yield (
                f"{collect} digits of style {style.name}, a rare kind of {style.label}: "
                f"{style.doubtful:,} of its {style.digits:,} are doubtful."
            )
        for side in self._troubled:
            for writer in side.outstanding("writer")[:1]:
                yield (
                    f"Look at how {writer.called('writer')} writes {side.label}: "
                    f"{writer.doubtful:,} of their {writer.digits:,} are doubtful."
                )
            for trait in side.traits:
                if trait.trait == "thickness" or (trait.trait == "pieces" and trait.effect > 0):
                    name = plural(side.label)
                    yield f"Look at the scans and pens of the hardest {name}: they {trait.how}."

    def _no_remedy(self) -> str:
        """Say what is left when nothing stands out. A second reader can tell hard from unlearnt."""
        if all(len(side.doubtful) < _FEWEST_DOUBTFUL for side in self.directions):
            return "Too few digits are doubtful between these classes to tell."
        if all(side.clear_mean is None for side in self.directions):
            return "Too few digits are clear to tell. See their ink with `digitfuzz preview`."
        misread = self._digits("misread")
        second = misread.second_opinion.dropna()
        right = int(np.sum(second.astype(str) == misread.label[second.index].astype(str)))
        if len(second) >= _FEWEST_DOUBTFUL and right > len(second) / 2:
            return (
                f"More training digits: the reference reads {right:,} of {len(second):,} misread "
                "digits as they are labelled, so they can be told apart."
            )
        text = "No cause that could be mended stands out, so these digits may just be ambiguous"
        if not len(misread):
            return f"{text}. Review those in the band."
        caught = in_band(misread.decision).sum()
        return f"{text}. Review the band, which holds {caught:,} of the {len(misread):,} misread."

    def _digits(self, kind: str) -> pd.DataFrame:
        return self.result.samples.loc[np.concatenate([getattr(s, kind) for s in self.directions])]


@dataclass(frozen=True)
class _Members(ByRow):
    """The digits of a class, nearest to another class first."""

    rows: np.ndarray
    centre: np.ndarray
    against: np.ndarray
    """Whether the rival in question is the digit's strongest."""
    nearest: np.ndarray
    doubtful: np.ndarray
    clear: np.ndarray
    misread: np.ndarray
    counted: np.ndarray
    """False for all but one of some copies, which are one piece of evidence."""
    style: np.ndarray
    writer: np.ndarray


def explain_pair(result: Run, first: Any, second: Any) -> Explanation:
    """Explain both directions of a pair."""
    return Explanation(
        result, (_direction(result, first, second), _direction(result, second, first))
    )


def _direction(result: Run, label: Any, rival: Any) -> Direction:
    digits = result.samples[(result.assigned == label) & result.samples.centre.notna()]
    is_accused = (digits.verdict == "mislabelled").to_numpy()
    members = _members(result, digits[~is_accused], rival)
    clear, nearest = members[members.clear], members[members.nearest]
    is_enough = len(nearest.rows) >= _FEWEST_DOUBTFUL and len(clear.rows) >= _FEWEST_CLEAR
    frames = result._pictures.frames
    means = [
        frames[some.rows, 0].mean(axis=0) / 255 if is_enough else None for some in (clear, nearest)
    ]
    return Direction(
        label,
        rival,
        len(digits),
        clear.rows,
        nearest.rows,
        digits.index[in_band(digits.decision) & (digits.rival == rival)].to_numpy(),
        members.rows[members.misread],
        digits.index[is_accused & (digits.predicted == rival).to_numpy(bool)].to_numpy(),
        _examples(members),
        means[0],
        means[1],
        _differing_traits(frames, label, nearest, clear) if is_enough else [],
        {kind: _groups(members, getattr(members, kind), label) for kind in ("style", "writer")},
    )


def _members(result: Run, digits: pd.DataFrame, rival: Any) -> _Members:
    digits = digits.sort_values("centre", kind="stable")
    centre, against = digits.centre.to_numpy(), (digits.rival == rival).to_numpy(bool)
    wanted, is_certain = min(_WANTED, _WANTED_SHARE * len(digits)), digits.decision.to_numpy() == 1
    nearest = (against.cumsum() <= wanted) & (centre < _WEAK * digits.centre.median())
    nearest = against & (nearest | ~is_certain)
    return _Members(
        digits.index.to_numpy(),
        centre,
        against,
        nearest,
        against & in_band(digits.decision.to_numpy()),
        ~nearest
        & is_certain
        & (centre >= digits.centre.median())
        & (digits.verdict == "clear").to_numpy(),
        (digits.predicted == rival).to_numpy(bool) & digits.label.notna().to_numpy(),
        ~result._details.group[digits.index].duplicated().to_numpy(),
        digits["style"].to_numpy(int),
        digits.writer.fillna("").to_numpy(str) if "writer" in digits else np.full(len(digits), ""),
    )


def _examples(members: _Members) -> np.ndarray:
    """Return digits whose centres fall evenly from the class's usual one to the boundary."""
    usual = np.median(members.centre) if len(members.rows) else 0
    # A doubtful digit that is nearer a third class would show the way to that one.
    pool = members[members.against | (members.centre >= usual)]
    chosen: list[int] = []
    for centre in np.linspace(usual, 0, _EXAMPLES)[: len(pool.rows)]:
        gaps = abs(pool.centre - centre)
        gaps[chosen] = np.inf
        chosen.append(int(gaps.argmin()))
    return pool.rows[sorted(chosen, reverse=True)]


def _differing_traits(
    frames: np.ndarray, label: Any, nearest: _Members, clear: _Members
) -> list[Trait]:
    """Return the traits in which the nearest digits differ beyond chance, the plainest first."""
    from ._strokes import traits  # here, since opening a run needs no scikit-image

    kinds = [some[_spread(np.flatnonzero(some.counted))] for some in (nearest, clear)]
    if not all(len(some.rows) for some in kinds):
        return []
    both = _Members.join(kinds)
    measured = traits(frames[both.rows])
    values = measured.to_numpy(float)
    means = values[both.nearest].mean(axis=0), values[both.clear].mean(axis=0)
    tests = mean_differences(values, both.nearest, both.writer)
    found = [Trait(label, *row) for row in zip(measured, *means, *tests, strict=True)]
    level = _FALSE_ALARM / (2 * len(found))  # shared among the traits of both directions
    found = [one for one in found if one.p_value < level and abs(one.effect) > _LEAST_EFFECT]
    return sorted(found, key=lambda trait: -abs(trait.effect))


def _spread(rows: np.ndarray) -> np.ndarray:
    """Return so many of the rows as are measured, evenly spread over them."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), _MEASURED)).astype(int)]


def _groups(members: _Members, keys: np.ndarray, label: Any) -> list[Group]:
    """Count a class's digits in each style, or of each writer."""
    names, group = np.unique(keys, return_inverse=True)

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(group[chosen], minlength=len(names))

    sizes, nearest = np.bincount(group), count(members.nearest)
    doubtful, misread = count(members.doubtful), count(members.misread)
    share = sizes / max(len(group), 1)
    chance = excess_chances(count(members.nearest & members.counted), count(members.counted))
    least = np.maximum(_STANDS_OUT * share * nearest.sum(), _FEWEST_DOUBTFUL)
    stands_out = (chance < _FALSE_ALARM / max(2 * len(names), 1)) & (nearest >= least)
    stands_out &= np.maximum(doubtful, misread) >= _FEWEST_HELD
    columns = (names, sizes, doubtful, misread, share, stands_out)
    rows: Sequence = list(zip(*(column.tolist() for column in columns), strict=True))
    groups = [Group(label, *row) for row in rows if row[0] != ""]  # "" is an unknown writer
    return sorted(groups, key=lambda group: (-group.errors, -group.doubtful))


def plural(label: Any) -> str:
    """Return "4s", or "digits of four"."""
    return f"{label}s" if str(label).isdigit() else f"digits of {label}"
