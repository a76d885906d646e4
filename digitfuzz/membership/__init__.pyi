from ._classical import (
    AffinityMembership as AffinityMembership,
    ClassCentreMembership as ClassCentreMembership,
    KernelTargetMembership as KernelTargetMembership,
    NeighbourMembership as NeighbourMembership,
    s_curve as s_curve,
)
from ._clustering import MultiSphereClustering as MultiSphereClustering
from ._cmeans import FuzzyCMeans as FuzzyCMeans
from ._neighbours import nearest as nearest
from ._sphere_membership import SphereMembership as SphereMembership, geometry as geometry
from ._spheres import Spheres as Spheres, grade as grade, rbf_gamma as rbf_gamma
from ._styles import Placing as Placing, Styles as Styles
