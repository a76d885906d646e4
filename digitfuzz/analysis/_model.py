"""The trained model, and its verdicts on digits whose labels it does not see."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..datasets import Digits
from ..membership._styles import Styles
from ..svm import fuzzy_degree
from ..svm._contests import Contest as Outputs
from ..svm._hyperplanes import Hyperplanes
from ._pictures import Album
from ._verdicts import FAR, Yardstick


@dataclass(frozen=True)
class Model:
    """Everything that prediction needs."""

    classes: np.ndarray
    features: str
    hyperplanes: Hyperplanes
    zero_width: float
    styles: Styles
    yardstick: Yardstick

    def decision(self, outputs: Outputs) -> np.ndarray:
        """Return eq 27 to six places, without rounding any digit out of the band."""
        exact = fuzzy_degree(outputs.centre, outputs.spread, self.zero_width)
        return np.where(exact % 1 == 0, exact, exact.round(6).clip(1e-6, 1 - 1e-6))

    def names(self, codes: np.ndarray) -> pd.Series:
        """Return classes as a column in which some may go missing."""
        return pd.Series(
            self.classes[codes], dtype="Int64" if self.classes.dtype.kind == "i" else None
        )

    def predict(self, digits: Digits) -> pd.DataFrame:
        """Return a row for each digit."""
        album = Album.of(digits.images, -1)
        rows = np.flatnonzero(album.has_ink())
        X = album.features(rows, self.features)
        outputs = self.hyperplanes.outputs(X).predicted
        decision = self.decision(outputs)
        far = self.yardstick.excess(self.styles.place(X, outputs.own).distance, outputs.own) > FAR
        table = pd.DataFrame(
            {
                "predicted": self.names(outputs.own),
                "rival": self.names(outputs.rival),
                "decision": decision,
                "verdict": np.select([far, decision < 1], ["outlier", "ambiguous"], "clear"),
            }
        )
        table = table.set_axis(rows).reindex(range(len(digits))).fillna({"verdict": "unreadable"})
        table.insert(0, "id", digits.ids)
        return table
