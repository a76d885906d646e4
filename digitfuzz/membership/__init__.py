"""Ways to give each training sample a membership of its class."""

from ._classical import (
    AffinityMembership,
    ClassCentreMembership,
    KernelTargetMembership,
    NeighbourMembership,
    s_curve,
)
from ._clustering import MultiSphereClustering
from ._cmeans import FuzzyCMeans
from ._sphere_membership import SphereMembership

__all__ = [
    "AffinityMembership",
    "ClassCentreMembership",
    "FuzzyCMeans",
    "KernelTargetMembership",
    "MultiSphereClustering",
    "NeighbourMembership",
    "SphereMembership",
    "s_curve",
]
