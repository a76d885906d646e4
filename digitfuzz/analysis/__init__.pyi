from ._cases import (
    Beliefs as Beliefs,
    Cases as Cases,
    draw_order as draw_order,
    kind_of as kind_of,
    next_draw as next_draw,
)
from ._collection import (
    Collection as Collection,
    Request as Request,
    as_digits as as_digits,
    check_classes as check_classes,
    find_readable as find_readable,
    gather as gather,
    why_unreadable as why_unreadable,
)
from ._compare import Comparison as Comparison, compare_runs as compare_runs
from ._evidence import Examined as Examined, examine as examine
from ._explanation import Direction as Direction, Explanation as Explanation
from ._features import (
    ARRAY as ARRAY,
    TRANSFORMER as TRANSFORMER,
    FeatureExtractor as FeatureExtractor,
    interpret as interpret,
)
from ._findings import in_brief as in_brief, to_check as to_check
from ._model import (
    Calibration as Calibration,
    Model as Model,
    Readings as Readings,
    class_column as class_column,
    parameters_of as parameters_of,
    read_features as read_features,
    text_column as text_column,
)
from ._payoff import Payoff as Payoff, payoffs as payoffs
from ._pipeline import run_pipeline as run_pipeline
from ._reference import Fit as Fit, Reference as Reference
from ._result import Analysis as Analysis
from ._run import Removed as Removed, Run as Run
from ._summary import Finding as Finding, Rank as Rank
from ._tuning import classifier_with as classifier_with
from ._typicality import (
    ON_THE_SURFACE as ON_THE_SURFACE,
    membership_sentences as membership_sentences,
)
from ._wording import words as words
