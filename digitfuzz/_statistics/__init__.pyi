from ._band import (
    MOST_REVIEWED as MOST_REVIEWED,
    Band as Band,
    BandRequest as BandRequest,
    decision_values as decision_values,
    in_band as in_band,
    set_band as set_band,
    set_band_by_chances as set_band_by_chances,
)
from ._chances import (
    class_chances as class_chances,
    fit_sharpness as fit_sharpness,
    surprise as surprise,
)
from ._differences import excess_chances as excess_chances, mean_differences as mean_differences
from ._folds import FEWEST_WRITERS as FEWEST_WRITERS, Folds as Folds, assign_folds as assign_folds
from ._intervals import (
    CONFIDENCE as CONFIDENCE,
    count_named as count_named,
    design_effect as design_effect,
    difference_interval as difference_interval,
    effect_of as effect_of,
    error_interval as error_interval,
    units as units,
)
from ._outliers import (
    Neighbourhood as Neighbourhood,
    OutlierScale as OutlierScale,
    is_harder as is_harder,
    neighbourhood_of as neighbourhood_of,
)
from ._swaps import (
    count_readings as count_readings,
    find_mixed as find_mixed,
    find_swaps as find_swaps,
)
