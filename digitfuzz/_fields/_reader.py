"""The reader of a field's digits: how it finds and aligns them, and how it learns from values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ._alignment import Numbers, Windows, sum_paths
from ._lines import Field
from ._marks import Ink, ink_in_slots
from ._network import Layers, Learner, forward, shipped
from ._values import MOST_DIGITS
from ._windows import Line, windows

# A small collection needs more visits the stranger it is to the network: so many for each nat of
# loss a digit, of which another script has about 5.
_VISITS_A_NAT, _MOST_PASSES, _MOST_VISITS = 3000, 100, 30_000
_BATCH, _WARM_UP = 8, 40  # fields; steps, since the first ones would undo what has been learnt
_JITTER = np.array([0.06, 0.1, 0.12, 0.12, 0.015])  # deviations, in the order of `_moved`
_RATE = 2e-3
# A reader learns little from what it reads already, so later lessons have more jitter, and hide
# a share of the features.
_HARDER, _HIDDEN = 1.4, 0.25
_VIEWS = ((0, 0, 0, 0, 0), (0.05, 0.1, 0, 0.08, 0), (-0.05, -0.05, 0, -0.08, 0))  # read together
_IMPLAUSIBLE = 8.0  # nats beyond a batch's median loss: such a value is not learnt from
_UNUSUAL = 0.1  # the share of belief that is kept for digits and lengths never yet typed
_ONES = 3  # the untaught network is too ready to take a 1 for the wall of a box
_ALIGNED = 0.02  # the least chance that a field has as many digits as its value
_NONE = np.empty(0, int)


class Alignment(NamedTuple):
    """Where some digits lie in a field."""

    digits: tuple[int, ...]
    log_chance: float
    """That the field shows these digits."""
    length_chance: float = 0.0
    """That it shows so many."""
    line: Line | None = None
    at: np.ndarray = _NONE
    """A window for each, from the left; none if there is no room for them."""
    chances: np.ndarray = _NONE
    """That each is what its place shows, given their number."""
    ink: Ink = {}  # noqa: RUF012

    @property
    def is_placed(self) -> bool:
        """Whether there are digits, and the field may well have so many."""
        return self.line is not None and self.length_chance >= _ALIGNED


class Reader(NamedTuple):
    """A network that scores windows, and what the values say of numbers here."""

    layers: Layers
    numbers: Numbers
    points_by: str = "ink"
    """The shipped network that looks for points and dashes. Older stored runs have "lines"."""

    @classmethod
    def ready(cls) -> "Reader":
        """Return the reader that has seen composed fields only."""
        numbers = _usual_numbers([])
        numbers.digits[:, 1] *= _ONES
        return cls(shipped("reader"), numbers)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """Return it for storage."""
        parts = {f"layer{depth}": layer for depth, layer in enumerate(self.layers)}
        return {f"{name}.{key}": array for key, array in (parts | self.numbers._asdict()).items()}

    @classmethod
    def restore(cls, name: str, arrays: Mapping[str, np.ndarray]) -> "Reader":
        """Undo `arrays`."""
        numbers = Numbers(*(arrays[f"{name}.{key}"] for key in Numbers._fields))
        return cls([arrays[f"{name}.layer{depth}"] for depth in range(3)], numbers)

    def read(self, field: Field, typed: tuple[int, ...] | None) -> tuple[Alignment, Alignment]:
        """Align the likeliest digits, and then any typed ones, which have no say in the first."""
        if not field.lines:
            return Alignment((), 0), Alignment(typed or (), -np.inf)
        X = [[windows(field.ink, _moved(line, view)) for line in field.lines] for view in _VIEWS]
        views = np.array([np.vstack(view) for view in X])

        def scores(layers: Layers) -> np.ndarray:
            found = forward(layers, views.reshape(-1, views.shape[2]))[-1]
            return found.reshape(*views.shape[:2], -1).mean(axis=0)

        seen = Windows(scores(self.layers), _line_of(X[0]), field.votes)
        ink = scores(shipped("ink"))
        if self.points_by != "ink":
            ink[:, 10:12] = scores(shipped(self.points_by))[:, 10:12]
        every = sum_paths(seen, self.numbers)

        def align(digits: tuple[int, ...] | None) -> Alignment:
            count = int(every.lengths.argmax()) if digits is None else len(digits)
            shown = sum_paths(seen, self.numbers.of_length(count)).digits[::-1]
            digits = tuple(shown.argmax(axis=1).tolist()) if digits is None else digits
            paths = sum_paths(seen, self.numbers.only(digits))
            found = digits, paths.log_weight - every.log_weight, every.lengths[count]
            if not digits or paths.log_weight == -np.inf:
                return Alignment(*found)
            line = np.bincount(seen.line, paths.windows[0]).argmax()
            at = np.sort(paths.windows[:, seen.line == line].argmax(axis=1))
            slots = ink_in_slots(ink[seen.line == line], at)
            return Alignment(*found, field.lines[line], at, shown[range(count), digits], slots)

        best = align(None)
        return best, best if typed in (None, best.digits) else align(typed)

    def learn(
        self,
        fields: Sequence[Field],
        values: Sequence[tuple[int, ...]],
        passes: np.ndarray,
        is_first: bool,
        seed: Sequence[int],
    ) -> "Reader":
        """Raise the chance of each value, in so many visits. Nobody says where its digits are."""
        if not fields:
            return self
        learner, rng = Learner(self.layers), np.random.default_rng(seed)
        usual, longest = _usual_numbers(values), max(map(len, values)) + 2
        numbers = Numbers(usual.digits[:longest], usual.lengths[: longest + 1])  # to save time
        jitter = _JITTER if is_first else _HARDER * _JITTER

        def attempt(rows: np.ndarray) -> tuple[list[np.ndarray], list[float], list[np.ndarray]]:
            """Return the network's outputs for some fields, and each one's loss and gradient."""
            X = [
                [windows(fields[row].ink, _moved(line, move)) for line in fields[row].lines]
                for row, move in zip(rows, rng.normal(0, jitter, (len(rows), 5)), strict=True)
            ]
            shown = np.vstack([some for own in X for some in own])
            if not is_first:
                shown *= (rng.random(shown.shape, np.float32) > _HIDDEN) / np.float32(1 - _HIDDEN)
            outputs = forward(learner.layers, shown)
            lines = list(map(_line_of, X))
            by_field = np.split(outputs[-1], np.cumsum(list(map(len, lines)))[:-1])
            losses, errors = [], []
            for row, scores, line in zip(rows, by_field, lines, strict=True):
                seen = Windows(scores, line, fields[row].votes)
                every, typed = sum_paths(seen, numbers), sum_paths(seen, numbers.only(values[row]))
                losses.append(every.log_weight - typed.log_weight)
                errors.append(every.shown - typed.shown)
            return outputs, losses, errors

        if is_first:
            probe = rng.permutation(len(fields))[: 4 * _BATCH]
            nats = np.median(np.divide(attempt(probe)[1], [len(values[row]) for row in probe]))
            passes = passes.clip(min(_VISITS_A_NAT * min(nats, 5) / len(fields), _MOST_PASSES))
        visits = np.repeat(range(len(fields)), (passes + rng.random(len(fields))).astype(int))
        steps = -(-min(len(visits), _MOST_VISITS) // _BATCH)
        for step, rows in enumerate(np.resize(rng.permutation(visits), (steps, _BATCH))):
            outputs, losses, errors = attempt(rows)
            plausible = np.less(losses, np.median(losses) + _IMPLAUSIBLE)
            error = np.vstack([one * kept for one, kept in zip(errors, plausible, strict=True)])
            learner.step(outputs, error, _RATE * min(1 - step / steps, (step + 1) / _WARM_UP))
        return Reader(learner.layers, usual)


def mean_reader(readers: Sequence[Reader]) -> Reader:
    """Return one reader for several that set out from the same network."""
    layers = zip(*(reader.layers for reader in readers), strict=True)
    numbers = zip(*(reader.numbers for reader in readers), strict=True)
    return Reader(
        [np.mean(one, 0) for one in layers], Numbers(*(np.mean(one, 0) for one in numbers))
    )


def _usual_numbers(values: Sequence[tuple[int, ...]]) -> Numbers:
    """Weigh digits and lengths by how often they are typed. A temperature seldom starts with 9."""
    digits, lengths = np.full((MOST_DIGITS + 1, 10), 3.0), np.full(MOST_DIGITS + 2, 0.1)
    for number in values:
        digits[range(len(number)), number[::-1]] += 1
        lengths[len(number)] += 1
    digits, lengths = digits / digits.mean(axis=1, keepdims=True), lengths / lengths.mean()
    return Numbers(*((1 - _UNUSUAL) * share + _UNUSUAL for share in (digits, lengths)))


def _moved(line: Line, by: Iterable[float]) -> Line:
    down, taller, wider, slant, slope = by
    return Line(
        line.middle + down * line.height,
        line.height * np.exp(taller),
        line.width * np.exp(wider),
        line.slant + slant,
        line.slope + slope,
    )


def _line_of(by_line: Sequence[np.ndarray]) -> np.ndarray:
    return np.repeat(range(len(by_line)), list(map(len, by_line)))
