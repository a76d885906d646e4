from ._band import (
    BandRequest as BandRequest,
    decision_values as decision_values,
    in_band as in_band,
)
from ._chances import fit_chances as fit_chances
from ._collection import gather as gather, no_decisions as no_decisions, with_test as with_test
from ._compare import Comparison as Comparison, compare_findings as compare_findings
from ._features import ARRAY as ARRAY, TRANSFORMER as TRANSFORMER, Describer as Describer
from ._findings import F as F, Findings as Findings
from ._investigate import Request as Request, investigate as investigate
from ._judge import Calibration as Calibration
from ._model import Model as Model
from ._payoff import Payoff as Payoff, payoffs as payoffs
from ._samples import text_column as text_column, why_unreadable as why_unreadable
from ._strangeness import Yardstick as Yardstick
from ._words import sentences as sentences
