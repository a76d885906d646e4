"""What a typed value says, how two values differ, and how a reading is spelt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

MOST_DIGITS = 24
# What can be amiss with a field, besides its being blank.
NOT_A_NUMBER, NOT_ALIGNED, ODD_MARK = "not a number", "not aligned", "unexpected mark"
FIELD_CAUSES = (NOT_A_NUMBER, NOT_ALIGNED, ODD_MARK)
# A *slot* is where a mark may stand. Slot k lies between digits, with k of them to its right.
LEADING_POINT, MINUS = 0, MOST_DIGITS + 1
_MINUSES = "-\N{MINUS SIGN}\N{EN DASH}"
_POINTS = (".", ",", "\N{ARABIC DECIMAL SEPARATOR}")
_FAR_OFF = 1e-4  # the chance of any one wrong value that is more than a slip from the right one


class Number(NamedTuple):
    """Two values say the same if they have the same digits, and marks in the same slots."""

    digits: tuple[int, ...]
    slots: frozenset[int] = frozenset()


def parse(value: str) -> Number | None:
    """Return None for text that is no number, such as "n/a". An empty value has no digits."""
    digits = tuple(map(unicodedata.decimal, re.findall(r"\d", value)))
    if any(map(str.isalpha, value)) or (value and not digits):
        return None
    return Number(digits, frozenset(_marks(value)))


def _marks(value: str) -> dict[int, str]:
    """Return the mark in each slot. Spaces, currency signs and what trails change no value."""
    lead, *between = re.split(r"\d", re.sub(r"\s", "", value))
    marks = {slot: mark for slot, mark in enumerate(between[::-1]) if slot and mark}
    if lead.endswith(_POINTS):
        marks[LEADING_POINT] = lead[-1]
    if set(lead) & set(_MINUSES):
        marks[MINUS] = "-"
    return marks


def usual_marks(values: Iterable[str]) -> list[str]:
    """Return the mark that is typed most often in each slot, or else in any."""
    counts = Counter(item for value in values for item in _marks(value).items()).most_common()
    other = next((mark for (slot, mark), _ in counts if slot != MINUS), ".")
    usual = {MINUS: "-"} | dict(item for item, _ in reversed(counts))
    return [usual.get(slot, other) for slot in range(MINUS + 1)]


def spell(number: Number, marks: list[str]) -> str:
    """Write a number with the `usual_marks`."""
    text, count = "", len(number.digits)
    for place, digit in enumerate(number.digits):
        before = [count - place] if place else [MINUS, LEADING_POINT]
        text += "".join(marks[slot] for slot in before if slot in number.slots) + str(digit)
    return text


class Slip(NamedTuple):
    """How a typist could have come to a value."""

    words: str
    """Empty if it would take more than one slip."""
    chance: float
    """Of just this value, given that it is wrong."""


def slip(typed: Number, read: Number) -> Slip:
    """Explain a difference. Each kind of slip is taken to be as common, at any place."""
    chance = 1 / (4 * max(len(read.digits), 1))
    if typed.digits == read.digits:
        return Slip("a point or a sign differs", chance / 10)
    ours, theirs = ("".join(map(str, number.digits)) for number in (typed, read))
    # There are three ways to drop a 0 from 1000, and as many to add one to 100.
    short, long = sorted((ours, theirs), key=len)
    ways = sum(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    for _ in range(2):  # cut what they share from each end
        while ours and ours[0] == theirs[:1]:
            ours, theirs = ours[1:], theirs[1:]
        ours, theirs = ours[::-1], theirs[::-1]
    if len(ours) == 2 and ours == theirs[::-1]:
        return Slip(f"{ours[0]} and {ours[1]} are transposed", chance)
    return {
        (1, 1): Slip(f"the {ours} looks like {theirs}", chance / 9),
        (0, 1): Slip(f"one {theirs} is written but not typed", ways * chance),
        (1, 0): Slip(f"one {ours} is typed but not written", ways * chance / 10),
    }.get((len(ours), len(theirs)), Slip("", _FAR_OFF))
