from ._corrections import read_corrections as read_corrections
from ._decisions import (
    DROP as DROP,
    KEEP as KEEP,
    LOG as LOG,
    UNDO as UNDO,
    about as about,
    answers_of as answers_of,
    apply_decisions as apply_decisions,
    as_decisions as as_decisions,
    class_of as class_of,
    dated as dated,
    decide as decide,
    lacking as lacking,
    sides as sides,
    spelt as spelt,
    standing as standing,
    withdrawals as withdrawals,
)
from ._digits import (
    Digits as Digits,
    concatenate as concatenate,
    fingerprint as fingerprint,
    labels_of as labels_of,
    renamed as renamed,
    typed_values as typed_values,
    with_labels as with_labels,
    with_test as with_test,
)
from ._export import Exported as Exported, Layout as Layout, write_export as write_export
from ._features import as_matrix as as_matrix, read_features as read_features
from ._files import printable as printable, reading as reading
from ._join import IdIndex as IdIndex
from ._labels import (
    Classes as Classes,
    as_labels as as_labels,
    find_class as find_class,
    label_text as label_text,
    list_classes as list_classes,
)
from ._load import load as load, load_sample as load_sample
from ._pictures import (
    Images as Images,
    check_code as check_code,
    is_readable as is_readable,
    read_pages as read_pages,
    thumbnail as thumbnail,
)
from ._predictions import read_predictions as read_predictions
from ._readers._tree import Folder as Folder, check_apart as check_apart
from ._tables import read_rows as read_rows, to_csv as to_csv, unescape as unescape
