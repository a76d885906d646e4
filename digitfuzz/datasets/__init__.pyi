from ._corrections import (
    apply_corrections as apply_corrections,
    as_decisions as as_decisions,
    given_labels as given_labels,
    read_corrections as read_corrections,
)
from ._csv import to_csv as to_csv, unescape as unescape
from ._decode import decode as decode, is_picture as is_picture, reason as reason
from ._digits import Digits as Digits, concatenate as concatenate, labels_of as labels_of
from ._export import export as export
from ._files import reading as reading
from ._ids import IdIndex as IdIndex, printable as printable
from ._labels import (
    as_labels as as_labels,
    find_class as find_class,
    label_text as label_text,
    list_classes as list_classes,
)
from ._load import load as load
from ._pictures import Page as Page, Pictures as Pictures, read_pages as read_pages
from ._predictions import read_predictions as read_predictions
from ._rows import read_rows as read_rows
from ._sample import load_sample as load_sample
from ._thumbnails import check_code as check_code, thumbnail as thumbnail
from ._tree import Folder as Folder
