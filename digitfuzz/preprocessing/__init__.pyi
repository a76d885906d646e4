from ._gradients import gradients as gradients
from ._ink._find import find_ink as find_ink, shrunk as shrunk
from ._ink._lines import hough as hough
from ._ink._result import (
    BLANK as BLANK,
    CAUSES as CAUSES,
    CLIPPED as CLIPPED,
    CROWDED as CROWDED,
    SEVERAL as SEVERAL,
    Ink as Ink,
)
from ._pictures import Pictures as Pictures, Survey as Survey
from ._recipes import (
    DEFAULT_RECIPE as DEFAULT_RECIPE,
    RECIPES as RECIPES,
    WHOLE as WHOLE,
    Recipe as Recipe,
    check_recipe as check_recipe,
    frames_of as frames_of,
    map_rows as map_rows,
)
from ._transformers import (
    DigitNormalizer as DigitNormalizer,
    GradientFeatures as GradientFeatures,
    ToneFeatures as ToneFeatures,
)
