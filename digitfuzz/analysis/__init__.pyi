from ._collection import (
    as_digits as as_digits,
    find_readable as find_readable,
    gather as gather,
)
from ._compare import Comparison as Comparison, compare_runs as compare_runs
from ._explanation import (
    ON_THE_SURFACE as ON_THE_SURFACE,
    Direction as Direction,
    Explanation as Explanation,
    membership_sentences as membership_sentences,
)
from ._features import (
    ARRAY as ARRAY,
    TRANSFORMER as TRANSFORMER,
    FeatureExtractor as FeatureExtractor,
    interpret as interpret,
)
from ._fields import run_fields as run_fields
from ._model import (
    Calibration as Calibration,
    Model as Model,
    Readings as Readings,
    parameters_of as parameters_of,
    read_features as read_features,
    text_column as text_column,
)
from ._payoff import Payoff as Payoff, payoffs as payoffs
from ._pipeline import Request as Request, run_pipeline as run_pipeline
from ._reference import Fit as Fit, Reference as Reference
from ._result import Analysis as Analysis, removed_by as removed_by
from ._samples import why_unreadable as why_unreadable
from ._sentences import (
    Link as Link,
    empty_boxes as empty_boxes,
    sentences as sentences,
    warning_of as warning_of,
)
from ._spot_check import (
    spot_check_curves as spot_check_curves,
    unchecked_margins as unchecked_margins,
)
from ._tables import in_band as in_band
from ._tuning import classifier_with as classifier_with
