from ._alignment import Numbers as Numbers
from ._lines import Field as Field, prepare as prepare
from ._reader import (
    Reader as Reader,
    Reading as Reading,
    fit_reader as fit_reader,
    read_fields as read_fields,
)
from ._values import (
    FIELD_CAUSES as FIELD_CAUSES,
    MOST_DIGITS as MOST_DIGITS,
    NOT_ALIGNED as NOT_ALIGNED,
    Number as Number,
    parse as parse,
)
from ._verdicts import (
    DOUBT as DOUBT,
    FieldModel as FieldModel,
    calibrate as calibrate,
    judge_values as judge_values,
    locate as locate,
)
