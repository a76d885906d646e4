"""What changed between two runs: digit by digit or, if they have none in common, as batches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._statistics import CONFIDENCE, difference_interval, effect_of, in_band
from ._model import VERDICTS
from ._result import Analysis

_NAMED = 5  # pairs in the text
_KINDS = {"class": "Classes", "verdict": "Verdicts", "pair": "Pairs"}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `digitfuzz.compare`, which documents it."""

    verdicts: pd.DataFrame
    changed: pd.DataFrame
    pairs: pd.DataFrame
    errors: pd.DataFrame
    only_before: int
    only_after: int
    batches: pd.DataFrame | None
    _common: int
    _labelled: bool
    """Whether both runs have labels. If not, a pair's doubtful digits stand in for its errors."""
    _unit: str
    """What has a row in `changed`, such as "digits"."""

    def __repr__(self) -> str:
        return "\n".join(self._by_digit() if self.batches is None else self._by_batch(self.batches))

    def _by_batch(self, batches: pd.DataFrame) -> list[str]:
        trouble = "errors" if self._labelled else "digits in the band"
        lines = [
            f"The runs have no digit in common, so they are compared as batches, of "
            f"{self.only_before:,} and {self.only_after:,} {self._unit}. Each line gives a share "
            f"of the batch, and a {CONFIDENCE:.0%} interval for its change, in points. * marks a "
            f"change beyond chance. Pairs count their {trouble}."
        ]
        if not self._labelled:
            lines.append("Where there are no labels, the classes are readings.")
        for kind, rows in batches.groupby("kind", sort=False):
            if kind == "pair":
                rows = rows.loc[rows.difference.abs().nlargest(_NAMED).index]
            lines.append(f"{_KINDS[str(kind)]}{', where they changed most' * (kind == 'pair')}:")
            lines += [
                f"  {row.name}: {row.before:.1%} -> {row.after:.1%} "
                f"({100 * row.low:+.1f} to {100 * row.high:+.1f}){' *' * row.beyond_chance}"
                for row in rows.itertuples()
            ]
        return lines

    def _by_digit(self) -> list[str]:
        moves = self.changed.query("verdict_before != verdict_after")
        moves = moves.value_counts(["verdict_before", "verdict_after"])
        relabelled = np.sum(self.changed.label_before != self.changed.label_after)
        lines = [
            f"Both runs have {self._common:,} {self._unit}, with {relabelled:,} relabelled. The "
            f"first has {self.only_before:,} more, and the second {self.only_after:,}.",
            *(
                f"Error on the {row.digits:,} {row.Index} {self._unit} that both have: "
                f"{row.before:.2%} -> {row.after:.2%}."
                + f" By the new labels, the first run had {row.before_relabelled:.2%}."
                * (row.before_relabelled != row.before)
                for row in self.errors.itertuples()
            ),
            "Verdicts: "
            + ", ".join(
                f"{row.Index} {row.before:,} -> {row.after:,}" for row in self.verdicts.itertuples()
            ),
            *(f"  {count:,} from {was} to {now}" for (was, now), count in moves.items()),
        ]
        was, now = _trouble(self._labelled)
        trouble = "errors" if self._labelled else "doubtful digits"
        pairs = self.pairs.query(f"{was} != {now}").head(_NAMED)
        lines.append(
            f"{trouble.capitalize()} by pair, where they changed most:"
            if len(pairs)
            else f"No pair's {trouble} changed."
        )
        return lines + [
            f"  {pair['first']} and {pair['second']}: {pair[was]:,} -> {pair[now]:,}"
            for pair in pairs.to_dict("records")
        ]


def compare_runs(before: Analysis, after: Analysis) -> Comparison:
    """Compare the cases that have the same id and the same picture."""
    suffixes, labelled = ("_before", "_after"), before.labelled and after.labelled
    first, second = _rows(before), _rows(after)
    both = first.merge(second, on=["id", "check"], suffixes=suffixes)
    columns = [name + suffix for name in ("label", "predicted", "verdict") for suffix in suffixes]
    differs = (both[columns[::2]].to_numpy() != both[columns[1::2]].to_numpy()).any(axis=1)
    meant = both[columns[:4]].map(after.cases.meaning)
    wrong = pd.DataFrame(
        {
            "before": meant.predicted_before != meant.label_before,
            "after": meant.predicted_after != meant.label_after,
            "before_relabelled": meant.predicted_before != meant.label_after,
        }
    )[: len(both) * labelled].groupby(both.split_after.rename("split"), sort=False)
    counts = {"before": first.verdict.value_counts(), "after": second.verdict.value_counts()}
    pairs = _pairs(before).merge(_pairs(after), on=["first", "second"], suffixes=suffixes)
    pairs = pairs[sorted(pairs, key=lambda name: name.startswith("doubtful"))]
    was, now = _trouble(labelled)
    change = abs(pairs[now] - pairs[was])
    return Comparison(
        pd.DataFrame(counts).reindex(VERDICTS).fillna(0).astype(int),
        both.loc[differs, ["id", *columns]].reset_index(drop=True),
        pairs.iloc[np.argsort(-change, kind="stable")].reset_index(drop=True),
        wrong.size().to_frame("digits").join(wrong.mean()),
        len(first) - len(both),
        len(second) - len(both),
        None if len(both) else _compare_batches(before, after, labelled),
        len(both),
        labelled,
        f"{after.cases.noun}s",
    )


def _trouble(labelled: bool) -> tuple[str, str]:
    """Return the two columns of `pairs` that are compared."""
    return ("errors_before", "errors_after") if labelled else ("doubtful_before", "doubtful_after")


def _compare_batches(before: Analysis, after: Analysis, labelled: bool) -> pd.DataFrame:
    """Return the share of each class, verdict and troubled pair in both runs."""
    runs = _kinds(before, labelled), _kinds(after, labelled)
    rows = []
    for kind in _KINDS:
        names = sorted({*runs[0][kind].dropna(), *runs[1][kind].dropna()})
        for name in names:
            first, second = ((run[kind] == name).fillna(False).to_numpy(bool) for run in runs)
            effects = (
                effect_of(first, runs[0].writer.to_numpy(str)),
                effect_of(second, runs[1].writer.to_numpy(str)),
            )
            low, high = difference_interval(first, second, effects, CONFIDENCE)
            # The chance of any false mark is shared among the kinds, and then among their lines.
            strict = 1 - (1 - CONFIDENCE) / len(_KINDS) / len(names)
            least, most = difference_interval(first, second, effects, strict)
            shares = first.mean(), second.mean(), second.mean() - first.mean()
            rows.append((kind, name, *shares, low, high, bool(least > 0 or most < 0)))
    columns = ["kind", "name", "before", "after", "difference", "low", "high", "beyond_chance"]
    return pd.DataFrame(rows, columns=columns).round(6)


def _kinds(run: Analysis, labelled: bool) -> pd.DataFrame:
    """Return each digit's class, verdict and writer as text; and its pair, if it is in trouble."""
    samples = run.samples
    if labelled:
        other = samples.predicted
        troubled = (samples.label != other).fillna(False) & (samples.verdict != "mislabelled")
    else:
        other, troubled = samples.rival, in_band(samples.decision)
    pairs = map(sorted, zip(run.assigned[troubled], other[troubled], strict=True))
    return pd.DataFrame(
        {
            "class": run.assigned.astype("string"),
            "verdict": samples.verdict,
            "pair": pd.Series(
                [f"{a} and {b}" for a, b in pairs], samples.index[troubled], "string"
            ),
            "writer": samples.writer.fillna("") if "writer" in samples else "",
        }
    )


def _rows(run: Analysis) -> pd.DataFrame:
    """Classes become text, since one run's may be numbers and the other's not."""
    cases = run.cases
    table = cases.table.rename(columns={cases.label_name: "label", cases.reading_name: "predicted"})
    rows = table[["id", "split", "label", "predicted", "verdict"]].astype("string").fillna("")
    return rows.astype(object).assign(check=table.id.map(pd.Series(cases.checks, cases.ids)))


def _pairs(run: Analysis) -> pd.DataFrame:
    return run.pairs[["first", "second", "errors", "rate", "doubtful"]].astype(
        {"first": str, "second": str}
    )
