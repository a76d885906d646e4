from ._course import FOLDS as FOLDS, Course as Course
from ._lines import Field as Field, prepare as prepare
from ._model import FieldModel as FieldModel, predictions as predictions
from ._values import (
    MOST_DIGITS as MOST_DIGITS,
    check_length as check_length,
    digits_of as digits_of,
    parse as parse,
    spelt_value as spelt_value,
)
from ._verdicts import (
    DOUBT as DOUBT,
    NOT_ALIGNED as NOT_ALIGNED,
    calibrate as calibrate,
    judge as judge,
    weigh as weigh,
)
