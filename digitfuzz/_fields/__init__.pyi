from ._course import FOLDS as FOLDS, Course as Course, ease as ease
from ._lines import Field as Field, prepare as prepare
from ._model import (
    FieldModel as FieldModel,
    predictions as predictions,
    read_reader as read_reader,
    reader_arrays as reader_arrays,
)
from ._reader import mean_reader as mean_reader
from ._values import (
    BLANK as BLANK,
    MOST_DIGITS as MOST_DIGITS,
    digits_of as digits_of,
    parse as parse,
)
from ._verdicts import (
    DOUBT as DOUBT,
    NOT_ALIGNED as NOT_ALIGNED,
    calibrate as calibrate,
    judge as judge,
    weigh as weigh,
)
