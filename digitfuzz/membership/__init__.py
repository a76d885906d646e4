"""Ways to give each training sample a membership of its class."""

import lazy_loader

__all__ = [
    "AffinityMembership",
    "AgreementMembership",
    "ClassCentreMembership",
    "ConstantMembership",
    "FuzzyCMeans",
    "KernelTargetMembership",
    "MultiSphereClustering",
    "NeighbourMembership",
    "SphereMembership",
    "s_curve",
]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
