"""The trained model, and its verdicts on digits whose labels it does not see."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ..datasets import Digits
from ..membership import Styles
from ..preprocessing import Album
from ..svm import Hyperplanes
from ._band import decision_values
from ._evidence import examine
from ._features import Describer, as_features
from ._judge import Calibration, verdicts
from ._samples import class_column, text_column


@dataclass(frozen=True)
class Model:
    """Everything that prediction needs."""

    classes: np.ndarray
    describer: Describer
    hyperplanes: Hyperplanes
    styles: Styles
    calibration: Calibration
    zero_width: float

    def predict(self, digits: Digits, features: Any = None) -> pd.DataFrame:
        """Return a row for each digit. Ready-made `features` replace the describer's."""
        album = Album.of(digits.images, self.describer.framing, -1)
        rows, width = np.flatnonzero(album.has_ink()), self.hyperplanes.vectors.shape[1]
        if features is not None:
            X = as_features(features, [len(digits)])[rows]
        elif len(rows):
            X = self.describer.features(digits, album, rows, -1)
        else:
            X = np.empty((0, width))
        if X.shape[1] != width:
            raise InputError(f"the run was trained on {width} features, not {X.shape[1]}")
        evidence = examine(self.hyperplanes, self.styles, X)
        predicted = evidence.outputs.predicted
        strangeness = self.calibration.strangeness(evidence, album.causes[rows])
        table = pd.DataFrame(
            {
                "predicted": class_column(self.classes, predicted.own),
                "rival": class_column(self.classes, predicted.rival),
                "decision": decision_values(predicted, self.zero_width),
                "verdict": verdicts(evidence, self.zero_width, strangeness > 0.5),
                "p_misread": self.calibration.p_misread(evidence, strangeness).round(6),
            }
        )
        table = table.set_axis(rows).reindex(range(len(digits))).fillna({"verdict": "unreadable"})
        table.insert(0, "id", digits.ids)
        return table.assign(cause=text_column(album.causes))
