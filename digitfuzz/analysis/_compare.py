"""What changed between two runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._checks import InputError
from ._model import VERDICTS
from ._result import Analysis

_NAMED = 5  # pairs in the text


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `digitfuzz.compare`, which documents it."""

    verdicts: pd.DataFrame
    changed: pd.DataFrame
    pairs: pd.DataFrame
    errors: pd.DataFrame
    only_before: int
    only_after: int

    def __repr__(self) -> str:
        moves = self.changed.query("verdict_before != verdict_after")
        moves = moves.value_counts(["verdict_before", "verdict_after"])
        relabelled = np.sum(self.changed.label_before != self.changed.label_after)
        lines = [
            f"Both runs have {self.errors.digits.sum():,} digits, of which {relabelled:,} were "
            f"relabelled. {self.only_before:,} are only in the first, {self.only_after:,} only "
            "in the second.",
            *(
                f"Error on the {row.digits:,} {row.Index} digits that both have: "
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
        pairs = self.pairs.query("errors_before != errors_after").head(_NAMED)
        lines.append(
            "Errors by pair, where they changed most:"
            if len(pairs)
            else "No pair's errors changed."
        )
        lines += [
            "  {first} and {second}: {errors_before:,} -> {errors_after:,}".format(**pair)
            for pair in pairs.to_dict("records")
        ]
        return "\n".join(lines)


def compare_runs(before: Analysis, after: Analysis) -> Comparison:
    """Compare the digits that have the same id and the same picture."""
    suffixes = ("_before", "_after")
    both = _rows(before).merge(_rows(after), on="id", suffixes=suffixes)
    same = [
        np.array_equal(before.picture(first, "original"), after.picture(second, "original"))
        for first, second in zip(both.row_before, both.row_after, strict=True)
    ]
    if not any(same):
        raise InputError("the two runs have no digit in common, with the same id and picture")
    both = both[same]
    columns = [name + suffix for name in ("label", "predicted", "verdict") for suffix in suffixes]
    differs = (both[columns[::2]].to_numpy() != both[columns[1::2]].to_numpy()).any(axis=1)
    wrong = pd.DataFrame(
        {
            "before": both.predicted_before != both.label_before,
            "after": both.predicted_after != both.label_after,
            "before_relabelled": both.predicted_before != both.label_after,
        }
    ).groupby(both.split_after.rename("split"), sort=False)
    counts = {
        "before": before.samples.verdict.value_counts(),
        "after": after.samples.verdict.value_counts(),
    }
    pairs = _pairs(before).merge(_pairs(after), on=["first", "second"], suffixes=suffixes)
    change = abs(pairs.errors_after - pairs.errors_before)
    return Comparison(
        pd.DataFrame(counts).reindex(VERDICTS).fillna(0).astype(int),
        both.loc[differs, ["id", *columns]].reset_index(drop=True),
        pairs.iloc[np.argsort(-change, kind="stable")].reset_index(drop=True),
        wrong.size().to_frame("digits").join(wrong.mean()),
        len(before.samples) - len(both),
        len(after.samples) - len(both),
    )


def _rows(run: Analysis) -> pd.DataFrame:
    """Classes become text, since one run's may be numbers and the other's not."""
    rows = run.samples[["id", "split", "label", "predicted", "verdict"]]
    return rows.astype("string").fillna("").astype(object).assign(row=run.samples.index)


def _pairs(run: Analysis) -> pd.DataFrame:
    return run.pairs[["first", "second", "errors", "rate"]].astype({"first": str, "second": str})
