"""Ways to give each training sample a membership of its class."""

from typing import TYPE_CHECKING

from .._lazy import importer

if TYPE_CHECKING:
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
__getattr__ = importer(
    __name__,
    {
        "_classical": "AffinityMembership ClassCentreMembership KernelTargetMembership "
        "NeighbourMembership s_curve",
        "_clustering": "MultiSphereClustering",
        "_cmeans": "FuzzyCMeans",
        "_sphere_membership": "SphereMembership",
    },
)
__dir__ = __all__.copy
