"""The writing styles of each class: its spheres, less those that bad digits grew."""

from dataclasses import dataclass

import numpy as np

from ._growing import grow
from ._neighbours import agreement
from ._spheres import Spheres

_NEIGHBOURS, _POOL = 15, 3000  # that vote on a row, and the rows among which they are sought


@dataclass(frozen=True)
class Placing:
    """Where rows lie among the spheres of their class."""

    reach: np.ndarray
    """The least distance to an owned centre in that sphere's radii, which gives the membership."""
    sphere: np.ndarray
    """Which sphere that is."""
    distance: np.ndarray
    """To the nearest owned centre."""
    home: np.ndarray
    """The sphere with the nearest centre, owned or not."""


@dataclass(frozen=True)
class Styles:
    """The spheres of all classes; `owner` is each one's class, numbered from 0."""

    spheres: Spheres
    owner: np.ndarray
    agreement: np.ndarray
    """The share of its members' nearest neighbours that carry its label."""
    disowned: np.ndarray

    def place(self, X: np.ndarray, codes: np.ndarray) -> Placing:
        """Compare each row with the spheres of its class."""
        (reach, distance), (giver, home) = np.empty((2, len(X))), np.empty((2, len(X)), int)
        for code in np.unique(codes):
            rows, own = codes == code, np.flatnonzero(self.owner == code)
            spheres = self.spheres.select(own)
            D = spheres.distances(X[rows])
            home[rows] = own[D.argmin(axis=1)]
            radii = np.where(self.disowned[own], np.inf, D / spheres.radii)
            reach[rows], giver[rows] = radii.min(axis=1), own[radii.argmin(axis=1)]
            distance[rows] = D[:, ~self.disowned[own]].min(axis=1)
        return Placing(reach, giver, distance, home)


def find_styles(
    X: np.ndarray,
    codes: np.ndarray,
    gamma: float,
    rng: np.random.RandomState,
    outside: float,
    max_samples: int,
    min_share: float,
) -> Styles:
    """Grow each class's spheres, and disown those that are tiny or lie among another class.

    Without that, bad digits grow a sphere of their own and look typical in it.
    """
    order = rng.permutation(len(X))
    # The same number from each class, or a large class would outvote a small one everywhere.
    counts = np.bincount(codes)
    quota = min(_POOL // len(counts), max(2 * counts.min(), 3 * _NEIGHBOURS))
    by_class = [order[codes[order] == code] for code in range(len(counts))]
    pool = np.concatenate([rows[:quota] for rows in by_class])
    parts, shares, disowned = [], [], []
    for rows in by_class:
        rows = rows[:max_samples]
        votes = agreement(X, codes, rows, pool, min(_NEIGHBOURS, len(rows) // 2))
        # Rows that lie among another class are grown apart, or they would stretch good spheres.
        sides = [rows[side] for side in (votes >= 0.5, votes < 0.5) if side.any()]
        spheres = Spheres.join([grow(X[side].astype(float), gamma, outside) for side in sides])
        D = spheres.distances(X[rows])
        kept, cells, size = np.unique(D.argmin(axis=1), return_inverse=True, return_counts=True)
        # A lone stray's sphere has no radius, however many rows it happens to be nearest to.
        lone = np.count_nonzero(D[:, kept] <= 2 * spheres.radii[kept], axis=0) < 2
        share = np.bincount(cells, votes) / size
        bad = (size < max(min_share * len(rows), 3)) | (share < 0.5) | lone
        if bad.all():  # a class must keep a sphere
            bad[(size * (share + 0.01)).argmax()] = False
        parts.append(spheres.select(kept))
        shares.append(share)
        disowned.append(bad)
    owner = np.repeat(np.arange(len(counts)), [len(share) for share in shares])
    return Styles(Spheres.join(parts), owner, np.concatenate(shares), np.concatenate(disowned))
