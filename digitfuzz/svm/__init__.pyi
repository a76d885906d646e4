from ._baselines import (
    FuzzySVC as FuzzySVC,
    ParametricMarginSVC as ParametricMarginSVC,
    WithinClassScatterSVC as WithinClassScatterSVC,
)
from ._folds import (
    Fitted as Fitted,
    PairFolds as PairFolds,
    Weighting as Weighting,
    as_classifier as as_classifier,
    check_parameters as check_parameters,
    fit_folds as fit_folds,
    held_out_margins as held_out_margins,
    hyperplanes_of as hyperplanes_of,
    kernel_variance as kernel_variance,
    make_problem as make_problem,
    restore as restore,
)
from ._hyperplane_svc import FuzzyHyperplaneSVC as FuzzyHyperplaneSVC
from ._hyperplanes import (
    ByRow as ByRow,
    Hyperplanes as Hyperplanes,
    Outputs as Outputs,
    PairOutput as PairOutput,
    fuzzy_degree as fuzzy_degree,
)
from ._vague_kernel import (
    VagueSigmoidKernel as VagueSigmoidKernel,
    vague_points as vague_points,
    vague_similarity as vague_similarity,
)
from ._vague_svc import VagueSigmoidSVC as VagueSigmoidSVC
