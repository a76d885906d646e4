"""What a typed value says, and how two values differ."""

import re
import unicodedata
from typing import NamedTuple

from .._checks import InputError

MOST_DIGITS = 24
BLANK = "blank"  # the value that claims a field to be so
# A *slot* is where a mark may stand. Slot k lies between digits, with k of them to its right.
LEADING_POINT, BEFORE, AFTER = 0, MOST_DIGITS + 1, MOST_DIGITS + 2
KINDS = ".-/:%()<>+=?"  # of mark that the network tells apart; the last is any other
_ALIKE = str.maketrans(",\N{ARABIC DECIMAL SEPARATOR}\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "..---")
_FAR_OFF = 1e-4  # the chance of any one wrong value that is more than a slip from the right one
_MARK_SLIP = 0.25  # of a wrong value having the right digits; there are few ways to do that


class Number(NamedTuple):
    """Two values say the same if they have the same digits, and like marks in the same slots."""

    digits: tuple[int, ...]
    marks: frozenset[tuple[int, str]] = frozenset()


def parse(value: str) -> Number | None:
    """Return None for text that is no number, such as "n/a" or nothing. A blank has no digits."""
    if value.casefold() == BLANK:
        return Number(())
    digits = tuple(map(unicodedata.decimal, re.findall(r"\d", value)))
    if not digits or any(map(str.isalpha, value)):
        return None
    return Number(digits, frozenset((k, plain(mark)) for k, mark in marks_of(value).items()))


def digits_of(value: str) -> tuple[int, ...]:
    """Return a value's digits; none if it is no number."""
    return (parse(value) or Number(())).digits


def check_length(value: str, name: str) -> None:
    """Refuse a value that is too long to read."""
    if (count := len(digits_of(value))) > MOST_DIGITS:
        raise InputError(f"{name} has {count:,} digits, and a field may have at most {MOST_DIGITS}")


def spelt_value(text: str) -> str:
    """Return a person's answer as it is kept, which is as it was typed; or refuse it."""
    if parse(text := text.strip()) is None:
        raise InputError(f"{text!r} is not 'keep', and neither 'drop', 'blank' nor a number")
    check_length(text, "it")
    return text if digits_of(text) else BLANK


def marks_of(value: str) -> dict[int, str]:
    """Return the mark in each slot of a number. Spaces and a last point change no value."""
    before, *between, after = re.split(r"\d", re.sub(r"\s", "", value))
    marks = dict(enumerate(between[::-1], 1)) | {BEFORE: before}
    if plain(before).endswith("."):
        marks |= {BEFORE: before[:-1], LEADING_POINT: before[-1]}
    if plain(after) != ".":
        marks[AFTER] = after
    return {slot: mark for slot, mark in marks.items() if mark}


def plain(mark: str) -> str:
    """Return a mark with a point for a comma, and a hyphen for any dash."""
    return mark.translate(_ALIKE)


def spell(digits: tuple[int, ...], marks: dict[int, str]) -> str:
    """Write digits with the marks in their slots."""
    text = marks.get(BEFORE, "")
    for place, digit in enumerate(digits):
        text += marks.get(len(digits) - place if place else LEADING_POINT, "") + str(digit)
    return text + marks.get(AFTER, "")


class Slip(NamedTuple):
    """How a typist could have come to a value."""

    words: str
    """Empty if it would take more than one slip."""
    chance: float
    """Of just this value, given that it is wrong."""


def slip(value: str, reading: str) -> Slip:
    """Explain a difference. Each kind of slip is taken to be as common, at any place."""
    typed, read = digits_of(value), digits_of(reading)
    chance = 1 / (4 * max(len(read), 1))
    if typed == read:
        return Slip("a point, a sign or another mark differs", _MARK_SLIP)
    ours, theirs = ("".join(map(str, digits)) for digits in (typed, read))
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
