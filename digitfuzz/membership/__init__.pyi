from ._clustering import FuzzyCMeans as FuzzyCMeans, MultiSphereClustering as MultiSphereClustering
from ._given import ConstantMembership as ConstantMembership, as_membership as as_membership
from ._memberships import (
    AffinityMembership as AffinityMembership,
    AgreementMembership as AgreementMembership,
    ClassCentreMembership as ClassCentreMembership,
    KernelTargetMembership as KernelTargetMembership,
    NeighbourMembership as NeighbourMembership,
    SphereMembership as SphereMembership,
    geometry as geometry,
    s_curve as s_curve,
)
from ._neighbours import nearest as nearest
from ._spheres import (
    Placing as Placing,
    Spheres as Spheres,
    Styles as Styles,
    grade as grade,
    rbf_gamma as rbf_gamma,
)

__all__: list[str]
