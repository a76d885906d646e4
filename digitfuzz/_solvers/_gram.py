"""A kernel matrix that need not be formed: rows are computed in blocks and kept in a ring."""

import numpy as np

from .._compile import compiled
from .._threads import in_parts
from ._kernels import Kernel, check_overflow, squared_norms

_MOST_ROWS = 256  # at once; enough for BLAS, and soon back in Python for Ctrl-C
_MOST_FORMED = 2048  # samples, whose whole matrix takes 32 MB


class Gram:
    """The kernel matrix of the rows of X, in X's precision and within `megabytes`.

    Three quarters of the memory hold rows. The rest is for the square block of a working
    set, which has at most `largest_block` variables.
    """

    def __init__(self, X: np.ndarray, kernel: Kernel, megabytes: float = 200) -> None:
        self.X, self.kernel, self.megabytes = X, kernel, megabytes
        entries = megabytes * 2**20 / X.itemsize
        self.largest_block = int(max((entries / 8) ** 0.5, 16))
        self._n_slots = int(min(max(0.75 * entries / len(X), 1), len(X)))
        self._store: _Ring | _Table | None = None
        self._whole: np.ndarray | None = None

    @classmethod
    def of_matrix(cls, K: np.ndarray) -> "Gram":
        """Wrap a matrix that is already formed; each sample stands for its own index."""

        def look_up(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
            return K[np.ix_(rows[:, 0].astype(int), columns[:, 0].astype(int))]

        return cls(np.arange(len(K), dtype=float)[:, None], Kernel(look_up))

    def __len__(self) -> int:
        return len(self.X)

    def in_double(self) -> "Gram":
        """Return the same matrix with float64 rows."""
        return Gram(self.X.astype(np.float64), self.kernel, self.megabytes)

    def part(self, samples: np.ndarray) -> "Gram":
        """Return the matrix of some samples. The parts of a small matrix share its values."""
        part = Gram(self.X[samples], self.kernel, self.megabytes)
        if len(self) <= _MOST_FORMED:
            part._store = _Table(self.whole(), samples)
        return part

    def whole(self) -> np.ndarray:
        """Return the matrix of a few samples, in float64 whatever X's precision."""
        if self._whole is None and isinstance(self._store, _Table):
            self._whole = self._store.block(np.arange(len(self)))
        elif self._whole is None:
            X = self.X.astype(np.float64, copy=False)
            self._whole = self.kernel(X, X)
        return self._whole

    def block(self, samples: np.ndarray) -> np.ndarray:
        """Return the square block of `samples`, without computing their whole rows."""
        return self._rows().block(samples)

    def combine(self, samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return two rows of weights @ the rows of the distinct `samples`, summed in float64."""
        return self._rows().combine(samples, weights)

    def _rows(self) -> "_Ring | _Table":
        if self._store is None:
            self._store = _Ring(self.X, self.kernel, self._n_slots)
        return self._store


class _Table:
    """Some samples' part of a matrix that has been formed."""

    def __init__(self, matrix: np.ndarray, places: np.ndarray) -> None:
        self._matrix, self._places = matrix, places

    def block(self, samples: np.ndarray) -> np.ndarray:
        places = self._places[samples]
        return self._matrix[places].take(places, axis=1)

    def combine(self, samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (weights @ self._matrix[self._places[samples]]).take(self._places, axis=1)


class _Ring:
    """The rows that were computed last."""

    def __init__(self, X: np.ndarray, kernel: Kernel, n_slots: int) -> None:
        # The RBF kernel is the same around any origin, and is rounded least around the mean.
        self._X = X - X[:: len(X) // 64 + 1].mean(axis=0) if kernel.form == "rbf" else X
        self._kernel = kernel
        self._norms = squared_norms(self._X)
        self._rows = np.empty((n_slots, len(X)), X.dtype)  # costs nothing until written
        self._slot_of = np.full(len(X), -1)
        self._sample_in = np.full(n_slots, -1)
        self._next = 0

    def block(self, samples: np.ndarray) -> np.ndarray:
        slots = self._slot_of[samples]
        block = np.empty((len(samples), len(samples)), self._X.dtype)

        def gather(part: slice) -> None:
            _gather(self._rows, slots[part], samples, block[part])

        in_parts(gather, len(samples), _MOST_ROWS)
        if (slots < 0).any():
            # A sample comes twice if both its variables do. Those without a row go first.
            keys, place = np.unique(samples - len(self._X) * (slots < 0), return_inverse=True)
            X = self._X[keys]
            fresh = self._kernel(X[: np.count_nonzero(keys < 0)], X, self._norms[keys])
            check_overflow(fresh.diagonal().max())
            _gather(fresh, np.where(slots < 0, place, -1), place, block)
        return block

    def combine(self, samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sums = np.zeros((2, len(self._X)))
        slots = self._slot_of[samples]
        held = slots >= 0
        _accumulate(self._rows, slots[held], weights.compress(held, axis=1), sums)
        missing = np.flatnonzero(~held)
        while len(missing):
            size = min(_MOST_ROWS, len(self._rows) - self._next)
            batch, missing = missing[:size], missing[size:]
            _accumulate(
                self._rows, self._compute(samples[batch]), weights.take(batch, axis=1), sums
            )
        return sums

    def _compute(self, samples: np.ndarray) -> np.ndarray:
        """Write rows over the oldest ones, and return their slots."""
        slots = self._next + np.arange(len(samples))
        evicted = self._sample_in[slots]
        self._slot_of[evicted[evicted >= 0]] = -1
        self._sample_in[slots] = -1
        self._kernel(
            self._X[samples], self._X, self._norms, out=self._rows[slots[0] : slots[-1] + 1]
        )
        self._sample_in[slots], self._slot_of[samples] = samples, slots
        self._next = (slots[-1] + 1) % len(self._rows)
        return slots


@compiled
def _gather(rows: np.ndarray, slots: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(slots)):
        slot = slots[i]
        if slot >= 0:
            for j in range(len(columns)):
                out[i, j] = rows[slot, np.uintp(columns[j])]


@compiled
def _accumulate(rows: np.ndarray, slots: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    # Four rows a pass, since the time goes into reading and writing the sums. A last pass
    # that has fewer repeats a row, with no weight.
    last = len(slots) - 1
    for i in range(0, len(slots), 4):
        i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        s0, s1, s2, s3 = slots[i], slots[i1], slots[i2], slots[i3]
        u0, t0 = weights[0, i], weights[1, i]
        u1, t1 = weights[0, i1] * (i1 - i), weights[1, i1] * (i1 - i)
        u2, t2 = weights[0, i2] * (i2 - i1), weights[1, i2] * (i2 - i1)
        u3, t3 = weights[0, i3] * (i3 - i2), weights[1, i3] * (i3 - i2)
        for j in range(sums.shape[1]):
            k0, k1, k2, k3 = rows[s0, j], rows[s1, j], rows[s2, j], rows[s3, j]
            sums[0, j] += u0 * k0 + u1 * k1 + u2 * k2 + u3 * k3
            sums[1, j] += t0 * k0 + t1 * k1 + t2 * k2 + t3 * k3
