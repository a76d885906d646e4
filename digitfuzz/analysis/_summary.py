"""The types of what a run finds. docs/run-folder.md says what each entry of the summary means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypedDict


class Rank(IntEnum):
    """What a person would do about a finding, the most pressing first."""

    IN_BULK = 0
    """Something has gone wrong for many cases at once, or was asked for by an option."""
    PAIR = 1
    LABELS = 2
    NEXT = 3
    DETAIL = 4
    """For the page, and for --verbose."""


@dataclass(frozen=True)
class Finding:
    """A fact about a collection. `_wording.py` has one sentence for each kind."""

    kind: str
    rank: Rank
    numbers: Mapping[str, Any]
    rows: Sequence[int] = field(default=(), repr=False)
    """The cases that it counts."""
    table: str = "samples"
    """Of which those are rows."""
    pair: tuple[Any, Any] | None = None

    @property
    def notable(self) -> bool:
        """Whether it belongs in the short summary."""
        return self.rank < Rank.DETAIL


class SplitSummary(TypedDict):
    """The score of one split. Errors are None where there are no labels."""

    digits: int
    errors: int | None
    error: float | None
    in_band: int
    band_share: float
    errors_in_band: int | None
    error_outside_band: float | None
    verdicts: dict[str, int]
    copies: int
    error_without_copies: float | None
    error_low: float | None
    error_high: float | None


class LabelSummary(TypedDict):
    """What is known of the cases' labels as a whole."""

    left: dict[str, int] | None
    wrong_labels: dict[str, int] | None
    spot_check: dict[str, int] | None
    corrections: dict[str, int] | None
    disputed: dict[str, list]
    source_disputes: dict[str, list]


class BulkSummary(TypedDict):
    """What has gone astray by the class, the writer or the split."""

    contradicted: int
    too_weak: bool
    test_differs: bool
    swaps: list[dict[str, Any]]
    mixed: list[list[Any]]
    second_opinion: dict[str, Any] | None


class Summary(LabelSummary, BulkSummary):
    """The settings and totals of a run. A kind of case may add an entry under its table's name."""

    kind: str
    source: str
    notes: list[str]
    skipped: list[str]
    classes: list[Any]
    source_classes: list[Any]
    labelled: bool
    settings: dict[str, Any]
    band: dict[str, Any]
    train: SplitSummary | None
    test: SplitSummary | None
    reference: dict[str, Any] | None
    """How well the reference suits these digits, if it read them in place of a model of theirs."""
    whole_picture: dict[str, Any] | None
    origin: dict[str, Any] | None
