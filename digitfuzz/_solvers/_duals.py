"""Each model's dual, written as a `Programme`. Labels y are ±1."""

import numpy as np

from .._compile import compiled
from ._gram import Gram
from ._programme import Programme

# A sum this little too large is left alone: scaling would take every variable off its bound.
_ROUNDING = 1 + 1e-12


def fuzzy_dual(
    K: Gram,
    A: Gram,
    y: np.ndarray,
    box: np.ndarray,
    budget: float,
    margin_width: float,
    warm: np.ndarray | None = None,
) -> Programme:
    """The fuzzy hyperplane (eq 28), with a = (y∘α₁, y∘α₂) and V the budget.

    maximise   Σ(α₁+α₂) + I_w·Σt − ½uᵀKu − tᵀAt/(2V),   u = y∘(α₁+α₂),  t = α₁−α₂
    such that  Σu = 0,   Σt ≤ V,   0 ≤ α₁, α₂ ≤ box
    """
    sign, group = np.concatenate([y, y]), np.concatenate([y, -y])
    lower, upper, start = _box(sign, np.concatenate([box, box]), warm)
    if warm is not None and (spent := (group * start).sum()) > budget * _ROUNDING:
        start *= budget / spent
    return Programme(
        K, A, sign + margin_width * group, group, lower, upper, start, 1 / budget, budget
    )


def margin_dual(
    K: Gram, y: np.ndarray, box: np.ndarray, warm: np.ndarray | None = None
) -> Programme:
    """The ordinary soft margin, with a = y∘α.

    maximise  Σα − ½aᵀKa   such that  Σa = 0,   0 ≤ α ≤ box
    """
    return Programme(K, K, y, np.ones(len(y)), *_box(y, box, warm))


def parametric_dual(
    K: Gram, y: np.ndarray, box: np.ndarray, least: float, start: np.ndarray
) -> Programme:
    """The parametric margin of par-ν-SVC, with a = y∘α and t = −α. It is not concave.

    maximise  −½aᵀKa + αᵀKα/(2·least)   such that  Σa = 0,   Σα ≥ least,   0 ≤ α ≤ box
    """
    lower, upper, _ = _box(y, box, None)
    return Programme(K, K, np.zeros(len(y)), -y, lower, upper, start, -1 / least, -least)


def sphere_dual(K: Gram, outside: float, members: np.ndarray) -> Programme:
    """The smallest sphere that leaves at most a share `outside` of m members out; k(x, x) = 1.

    maximise  −½βᵀKβ   such that  Σβ = 1,   0 ≤ β ≤ 1/(outside·m),   β = 0 for other samples

    It starts from the first of the `members`, so those that may well lie outside go first.
    """
    box = min(1.0, 1 / (outside * len(members)))
    zeros, upper, start = np.zeros((3, len(K)))
    upper[members], start[members] = box, np.clip(1 - box * np.arange(len(members)), 0, box)
    return Programme(K, K, zeros, np.ones(len(K)), zeros, upper, start)


def _box(
    sign: np.ndarray, box: np.ndarray, warm: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the bounds of sign∘α, and a start near `warm` that is inside them and sums to 0."""
    bound = sign * box
    lower, upper = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
    if warm is None:
        return lower, upper, np.zeros(len(sign))
    start = np.minimum(np.maximum(warm, lower), upper)
    _balance(start)
    return lower, upper, start


@compiled
def _balance(a: np.ndarray) -> None:
    """Scale down the positive or the negative entries, so that all sum to 0."""
    positive, negative = 0.0, 0.0
    for i in range(len(a)):
        positive += a[i] if a[i] > 0 else 0.0
        negative -= a[i] if a[i] < 0 else 0.0
    for i in range(len(a)):
        own, other = (positive, negative) if a[i] > 0 else (negative, positive)
        if own > other * _ROUNDING:
            a[i] *= other / own
