from ._alignment import Numbers as Numbers
from ._lines import Field as Field, prepare as prepare
from ._reader import (
    Reader as Reader,
    Reading as Reading,
    fit_reader as fit_reader,
    read_fields as read_fields,
)
from ._values import MINUS as MINUS, MOST_DIGITS as MOST_DIGITS, Number as Number, parse as parse
from ._verdicts import (
    DOUBT as DOUBT,
    FIELD_CAUSES as FIELD_CAUSES,
    NOT_ALIGNED as NOT_ALIGNED,
    FieldModel as FieldModel,
    calibrate as calibrate,
    judge_values as judge_values,
    locate as locate,
)
