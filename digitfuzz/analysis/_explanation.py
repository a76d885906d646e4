"""Why two classes are confused: how the doubtful digits differ, where they lie, what would help."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._checks import counted
from .._statistics import excess_chances, in_band, mean_differences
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
_TRAITS = ["label", "trait", "doubtful", "clear", "effect", "p_value"]
_READ = ["label", "predicted", "rival", "centre", "decision", "verdict", "style", "writer"]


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
    traits: pd.DataFrame
    """The plainest first. An `effect` is in standard deviations."""
    groups: dict[str, pd.DataFrame]
    """By "style" and, if they are known, by "writer"; with the most errors first."""

    @property
    def findings(self) -> list[str]:
        """All of that in sentences."""
        counts = [f"{len(self.doubtful):,} doubtful"]
        counts += [f"{len(self.misread):,} misread"] if len(self.misread) else []
        counts += [f"{len(self.accused):,} mislabelled"] if len(self.accused) else []
        lines = [f"Of {self.digits:,} {plural(self.label)}: {', '.join(counts)}."]
        for trait in self.traits.itertuples():
            figure, unit = _WORDS[trait.trait][2:]
            own, usual = figure.format(trait.doubtful), figure.format(trait.clear)
            lines.append(
                f"{self.subject} {_how(trait)}: {own}{unit}, against {usual} for clear ones."
            )
        for kind, group in self.outstanding:
            held = f"{group.doubtful:,} of the {len(self.doubtful):,} doubtful"
            if group.errors:
                held += f" and {group.errors:,} of the {len(self.misread):,} misread"
            name = _called(kind, group)
            lines.append(
                f"{name[0].upper()}{name[1:]} has {group.share:.1%} of the class, but {held}."
            )
        return lines

    @cached_property
    def outstanding(self) -> list[tuple[str, Any]]:
        """The first few styles and writers that have more than their share of doubt."""
        return [
            (kind, group)
            for kind, table in self.groups.items()
            for group in table[table.stands_out].head(_NAMED).itertuples()
        ]

    @property
    def trouble(self) -> int:
        """How many digits are doubtful or misread."""
        return len(np.union1d(self.doubtful, self.misread))

    @property
    def subject(self) -> str:
        """What a sentence calls the nearest digits."""
        return f"The {plural(self.label)} nearest to {self.rival}"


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
        rows = [row for side in self.directions for row in side.traits.itertuples(index=False)]
        return pd.DataFrame(rows, columns=_TRAITS)

    @cached_property
    def styles(self) -> pd.DataFrame:
        """The doubtful and the misread digits of each style."""
        return self._table("style")

    @cached_property
    def writers(self) -> pd.DataFrame | None:
        """The same for each writer; None if they are unknown."""
        return self._table("writer") if "writer" in self.result.samples else None

    def _table(self, kind: str) -> pd.DataFrame:
        table = pd.concat([side.groups[kind] for side in self.directions], ignore_index=True)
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
            for by, group in side.outstanding
        ]
        traits = [f"{s.subject} {_how(trait)}." for s in sides for trait in s.traits.itertuples()]
        if not held or (traits and 2 * max(one[0] for one in held) < total):
            return traits[0] if traits else ""
        count, side, by, group = max(held, key=lambda one: one[0])
        whose = f"by {_called(by, group)}" if by == "writer" else f"alike (style {group.style})"
        return f"Of the {kind} ones, {count:,} are {plural(side.label)} written {whose}."

    @property
    def rare_styles(self) -> list[int]:
        """The styles of which more should be collected."""
        return [group.style for group in self._rare]

    @cached_property
    def _rare(self) -> list[Any]:
        coherent = self.result.spheres.coherent
        groups = (one for side in self._troubled for by, one in side.outstanding if by == "style")
        return [group for group in groups if group.share < _RARE and coherent[group.style]]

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
                f"{collect} digits of style {style.style}, a rare kind of {style.label}: "
                f"{style.doubtful:,} of its {style.digits:,} are doubtful."
            )
        for side in self._troubled:
            for writer in [group for by, group in side.outstanding if by == "writer"][:1]:
                yield (
                    f"Look at how {_called('writer', writer)} writes {side.label}: "
                    f"{writer.doubtful:,} of their {writer.digits:,} are doubtful."
                )
            for trait in side.traits.itertuples():
                if trait.trait == "thickness" or (trait.trait == "pieces" and trait.effect > 0):
                    name = plural(side.label)
                    yield f"Look at the scans and pens of the hardest {name}: they {_how(trait)}."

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
        return "No cause that could be mended stands out, so these digits may just be ambiguous."

    def _digits(self, kind: str) -> pd.DataFrame:
        return self.result.samples.loc[np.concatenate([getattr(s, kind) for s in self.directions])]


def explain_pair(result: Run, first: Any, second: Any) -> Explanation:
    """Explain both directions of a pair."""
    return Explanation(
        result, (_direction(result, first, second), _direction(result, second, first))
    )


def _direction(result: Run, label: Any, rival: Any) -> Direction:
    digits = result.samples.filter(_READ)[
        (result.assigned == label) & result.samples.centre.notna()
    ]
    is_accused = digits.verdict == "mislabelled"
    own = _sorted_out(digits[~is_accused], rival)
    # Copies are one piece of evidence.
    own["counted"] = ~result._details.group[own.index].duplicated()
    clear, nearest = (own.index[own[kind]].to_numpy() for kind in ("clear", "nearest"))
    is_enough = len(nearest) >= _FEWEST_DOUBTFUL and len(clear) >= _FEWEST_CLEAR
    frames = result._pictures.frames
    return Direction(
        label,
        rival,
        len(digits),
        clear,
        nearest,
        doubtful=digits.index[in_band(digits.decision) & (digits.rival == rival)].to_numpy(),
        misread=own.index[own.errors].to_numpy(),
        accused=digits.index[is_accused & (digits.predicted == rival)].to_numpy(),
        examples=_examples(own),
        clear_mean=frames[clear, 0].mean(axis=0) / 255 if is_enough else None,
        doubtful_mean=frames[nearest, 0].mean(axis=0) / 255 if is_enough else None,
        traits=pd.DataFrame(_traits(frames, label, own) if is_enough else [], columns=_TRAITS),
        groups={kind: _groups(own, kind, label) for kind in ("style", "writer") if kind in own},
    )


def _sorted_out(digits: pd.DataFrame, rival: Any) -> pd.DataFrame:
    """Order a class's digits, the nearest to another class first, and mark each kind of them."""
    digits = digits.sort_values("centre", kind="stable")
    centre, against = digits.centre.to_numpy(), (digits.rival == rival).to_numpy(bool)
    wanted, is_certain = min(_WANTED, _WANTED_SHARE * len(digits)), digits.decision.to_numpy() == 1
    usual = digits.centre.median()
    nearest = against & (~is_certain | ((against.cumsum() <= wanted) & (centre < _WEAK * usual)))
    return digits.assign(
        against=against,
        nearest=nearest,
        doubtful=against & in_band(digits.decision.to_numpy()),
        clear=~nearest & is_certain & (centre >= usual) & (digits.verdict == "clear"),
        errors=(digits.predicted == rival).to_numpy(bool) & digits.label.notna(),
    )


def _examples(digits: pd.DataFrame) -> np.ndarray:
    """Return digits whose centres fall evenly from the class's usual one to the boundary."""
    usual = digits.centre.median()
    # A doubtful digit that is nearer a third class would show the way to that one.
    pool = digits.centre[digits.against | (digits.centre >= usual)]
    chosen: list[int] = []
    for centre in np.linspace(usual, 0, _EXAMPLES)[: len(pool)]:
        gaps = abs(pool.to_numpy() - centre)
        gaps[chosen] = np.inf
        chosen.append(int(gaps.argmin()))
    return pool.index.to_numpy()[sorted(chosen, reverse=True)]


def _traits(frames: np.ndarray, label: Any, digits: pd.DataFrame) -> list[tuple]:
    """Return the traits in which the nearest digits differ beyond chance, the plainest first."""
    from ._strokes import traits  # here, since opening a run needs no scikit-image

    kinds = [np.flatnonzero(digits[kind] & digits.counted) for kind in ("nearest", "clear")]
    if not all(map(len, kinds)):
        return []
    evenly = (at[np.linspace(0, len(at) - 1, min(len(at), _MEASURED)).astype(int)] for at in kinds)
    both = digits.iloc[np.concatenate(list(evenly))]
    measured, is_nearest = traits(frames[both.index]), both.nearest.to_numpy()
    values = measured.to_numpy(float)
    writers = both.writer.fillna("").to_numpy(str) if "writer" in both else np.full(len(both), "")
    means = values[is_nearest].mean(axis=0), values[~is_nearest].mean(axis=0)
    effect, p_value = mean_differences(values, is_nearest, writers)
    level = _FALSE_ALARM / (2 * len(effect))  # shared among the traits of both directions
    rows = [(label, *row) for row in zip(measured, *means, effect, p_value, strict=True)]
    is_named = (p_value < level) & (abs(effect) > _LEAST_EFFECT)
    return [rows[k] for k in np.argsort(-abs(effect)) if is_named[k]]


def _groups(digits: pd.DataFrame, kind: str, label: Any) -> pd.DataFrame:
    """Count a class's digits in each style, or of each writer."""
    keys = digits[kind].fillna("").to_numpy(str) if kind == "writer" else digits[kind].to_numpy(int)
    names, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)

    def count(chosen: pd.Series) -> np.ndarray:
        return np.bincount(group[chosen], minlength=len(names))

    nearest, doubtful, errors = map(count, (digits.nearest, digits.doubtful, digits.errors))
    share = sizes / max(len(group), 1)
    chance = excess_chances(count(digits.nearest & digits.counted), count(digits.counted))
    least = np.maximum(_STANDS_OUT * share * nearest.sum(), _FEWEST_DOUBTFUL)
    stands_out = (chance < _FALSE_ALARM / max(2 * len(names), 1)) & (nearest >= least)
    stands_out &= np.maximum(doubtful, errors) >= _FEWEST_HELD
    counts = {"digits": sizes, "doubtful": doubtful, "errors": errors, "share": share}
    table = pd.DataFrame({"label": label, kind: names, **counts, "stands_out": stands_out})
    return table.iloc[[k for k in np.lexsort((-doubtful, -errors)) if names[k] != ""]]


def _how(trait: Any) -> str:
    return _WORDS[trait.trait][int(trait.effect > 0)]


def _called(kind: str, group: Any) -> str:
    """Return "style 3" or "writer anna", but not "writer writer-01"."""
    name = str(getattr(group, kind))
    return name if name.lower().startswith(kind) else f"{kind} {name}"


def plural(label: Any) -> str:
    """Return "4s", or "digits of four"."""
    return f"{label}s" if str(label).isdigit() else f"digits of {label}"
