from ._album import Album as Album
from ._batches import map_rows as map_rows
from ._causes import BLANK as BLANK, CAUSES as CAUSES, SEVERAL as SEVERAL
from ._find import find_ink as find_ink
from ._found import Ink as Ink
from ._recipes import (
    DEFAULT_RECIPE as DEFAULT_RECIPE,
    RECIPES as RECIPES,
    Recipe as Recipe,
    check_recipe as check_recipe,
    frames_of as frames_of,
)
from ._survey import Survey as Survey
from ._transformers import (
    DigitNormalizer as DigitNormalizer,
    GradientFeatures as GradientFeatures,
    ToneFeatures as ToneFeatures,
)
