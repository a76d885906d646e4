"""Moving one parameter of the classifier, while the folds and all other settings stay."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .. import plotting
from .._checks import InputError
from .._parallel import Runner
from .._statistics import BandRequest, decision_values, in_band, set_band
from ..analysis import classifier_with
from ..svm import hyperplanes_of
from ._data import Data, Fold, Split, experiment, listed, prepared
from ._search import fit_in_turn, tuned
from ._significance import LEVEL, holm, paired_test

_BAND = 0.05  # the share of digits that the band holds before anything is moved
_COUNTS = ["digits", "errors", "in_band", "errors_in_band"]


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """What `sweep` found; see there."""

    table: pd.DataFrame
    folds: pd.DataFrame
    _parameter: str
    _data: Data
    _outputs: list[pd.DataFrame]
    """For each value, what the classifier said of each row that it had not seen."""
    _finding: str

    def __repr__(self) -> str:
        shown = self.table[["error", "band_share", "support_vectors", "C", "gamma"]]
        formats = ["{:.2%}", "{:.1%}", "{:.0f}", "{:.3g}", "{:.3g}"]
        shown = shown.set_axis(self._names())
        text = shown.to_string(formatters=[one.format for one in formats])
        return f"{self._parameter}, on {self._data}:\n{text}\n{self._finding}"

    def plot(self, ax: Any = None) -> Any:
        """Draw the error and the band's share against the parameter.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw, in your own style.

        Returns
        -------
        Figure
        """
        values = self.table.value.tolist()
        x = values if all(isinstance(value, Real) for value in values) else self._names()
        curves = {"Error": self.table.error, "In the band": self.table.band_share}
        curves = {name: 100 * shares for name, shares in curves.items()}
        label = f"% of the {self._data.noun}"
        return plotting.plot_curves(x, curves, self._parameter, label, ax=ax)

    def plot_galleries(self, figure: Any = None) -> Any:
        """Draw the digits in the fuzzy band at each value, side by side.

        Parameters
        ----------
        figure : Figure or SubFigure, optional
            Where to draw, in your own style.

        Returns
        -------
        Figure
        """
        if self._data.picture is None:
            raise InputError("galleries need pictures, and this sweep was of X and y")
        galleries = [
            (
                f"{self._parameter} = {name}",
                plotting.Scored.of(outputs, np.unique(self._data.y), width, self._data.picture),
            )
            for name, outputs, width in zip(
                self._names(), self._outputs, self.table.zero_width, strict=True
            )
        ]
        return plotting.plot_galleries(galleries, figure=figure)

    def _names(self) -> list[str]:
        return list(map(_name, self.table.value))


def sweep(
    digits: Any,
    pair: Any,
    parameter: str,
    values: Sequence[Any],
    *,
    params: Mapping[str, Any] | None = None,
    tune: bool = False,
    cv: Any = 5,
    features: Any = None,
    groups: Any = None,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Sweep:
    """Move one parameter of the classifier or its membership, and hold everything else.

    The classifier is that of `analyze`. First C and gamma are chosen on the folds, and the band
    is set to hold 5% of the digits. Then only the parameter moves. Since the same folds choose
    and score, the errors are a little low; `compare_classifiers` gives a fair one.

    Parameters
    ----------
    digits : Digits, anything that `load` takes, or X
        Of digits, the training split is used, and copies count once.
    pair : two labels, None for all classes, or the y of X
    parameter : str
        As for `set_params`, such as "vagueness", "membership" or "membership__lambda1".
    values : list
    params : dict, optional
        Other parameters to fix, as for `analyze`. ``{"zero_width": None}`` is the paper's band.
    tune : bool, default=False
        Choose C and gamma again for each value, unless they are fixed or swept.
    cv : int or scikit-learn splitter, default=5
        The folds; by writer where writers are known.
    features : recipe's name, transformer or array, optional
        As for `analyze`, and learnt anew from each training part. X is used as it is, unless
        this is a transformer such as a scaler.
    groups : array, optional
        The writer of each row, if the digits do not say.
    seed, jobs, scheduler, progress
        As for `analyze`.

    Returns
    -------
    result
        Its `table` has a row a value: value, error, band_share, support_vectors, C, gamma,
        zero_width, margin_errors, fuzzy_width and training_error, and then the counts digits,
        errors, in_band and errors_in_band. `folds` has the same for each fold. Print it for the
        finding, or call ``plot(ax=None)`` or ``plot_galleries(figure=None)``.
    """
    values, params = listed("values", values), dict(params or {})
    for value in values:  # so that a fault costs no work
        classifier_with(params | {parameter: value}, seed)
    shared = digits, pair, features, groups, seed, jobs, scheduler, progress
    with experiment(*shared) as (data, runner):
        splits = data.splits(cv, seed)
        parts = prepared(runner, (data.fold(*split) for split in splits))
        tested = [pd.Series(data.ids[test], test) for _, test in splits]
        base = tuned(classifier_with(params, seed), params, parts, runner)
        held = {"C": base.C, "gamma": base.gamma} | params
        if "zero_width" not in params and parameter != "zero_width":
            start = pd.concat(_out_of_fold([base], parts, tested, runner, "The band")[0][0])
            held["zero_width"] = _zero_width(start)
        classifiers = [classifier_with(held | {parameter: value}, seed) for value in values]
        if tune:
            fixed = [*params, parameter]
            classifiers = [tuned(one, fixed, parts, runner) for one in classifiers]
        outputs, measures = _out_of_fold(classifiers, parts, tested, runner, parameter)

    folds = pd.concat(list(map(pd.DataFrame, measures)), keys=range(len(values)))
    by_value = folds.groupby(level=0)
    table = by_value.mean().assign(**by_value[_COUNTS].sum())
    table = table.assign(error=table.errors / table.digits, band_share=table.in_band / table.digits)
    named = pd.Series(values, dtype=None if all(isinstance(v, Real) for v in values) else object)
    table.insert(0, "value", named)
    folds = folds.rename_axis(["value", "fold"]).reset_index()
    folds["value"] = named[folds.value].reset_index(drop=True)
    finding = _finding(values, outputs, splits, data)
    return Sweep(table, folds, parameter, data, list(map(pd.concat, outputs)), finding)


def _out_of_fold(
    classifiers: list[Any], folds: list[Fold], ids: list[pd.Series], runner: Runner, title: str
) -> tuple[list[Sequence[pd.DataFrame]], list[Sequence[dict]]]:
    """Return the outputs and the measures of each classifier on each fold."""
    tasks = ((classifiers, *both) for both in zip(folds, ids, strict=True))
    by_fold = runner.map(title, _score, tasks, len(folds))
    outputs, measures = zip(*by_fold, strict=True)
    return list(zip(*outputs, strict=True)), list(zip(*measures, strict=True))


def _score(
    classifiers: list[Any], fold: Fold, ids: pd.Series
) -> tuple[list[pd.DataFrame], list[dict]]:
    settings = [one.get_params(deep=False) | {"warm_start": True} for one in classifiers]
    outputs, measures = [], []
    for model in fit_in_turn(classifiers[0], settings, fold.X, fold.y):
        misread = model.predict(fold.X_test) != fold.y_test
        codes = np.searchsorted(model.classes_, fold.y_test)
        output = hyperplanes_of(model).outputs(np.asarray(fold.X_test), codes).labelled
        width = model.margin_width if model.zero_width is None else model.zero_width
        inside = in_band(decision_values(output.centre, output.spread, width))
        columns = {
            "id": ids.to_numpy(),
            "label": fold.y_test,
            "rival": model.classes_[output.rival],
            "centre": output.centre,
            "spread": output.spread,
            "misread": misread,
        }
        outputs.append(pd.DataFrame(columns, index=ids.index))
        at_bound = (model.kinds_ == "margin-error").reshape(len(fold.y), -1).any(axis=1)
        measures.append(
            {
                "error": misread.mean(),
                "band_share": inside.mean(),
                "support_vectors": len(model.support_),
                "C": model.C,
                "gamma": model.gamma_,
                "zero_width": width,
                "margin_errors": at_bound.sum(),
                "fuzzy_width": model.fuzzy_width_,
                "training_error": 1 - model.score(fold.X, fold.y),
                "digits": len(ids),
                "errors": misread.sum(),
                "in_band": inside.sum(),
                "errors_in_band": np.sum(misread & inside),
            }
        )
    return outputs, measures


def _zero_width(outputs: pd.DataFrame) -> float:
    centre, spread, misread = (outputs[name].to_numpy() for name in ("centre", "spread", "misread"))
    unused = np.zeros(len(centre))  # the chances of a misreading play no part in a given share
    return set_band(BandRequest(_BAND), centre, spread, unused, misread, 1.0).zero_width


def _finding(
    values: list[Any], outputs: list[Sequence[pd.DataFrame]], splits: Sequence[Split], data: Data
) -> str:
    """Say which values err more than another, allowing for the number of comparisons."""
    if len(values) < 2 or len(splits) < 2:
        return "There is too little here to test."
    misread = [[fold.misread.to_numpy() for fold in folds] for folds in outputs]
    pairs = list(combinations(range(len(values)), 2))
    tests = np.array([paired_test(misread[a], misread[b], splits, data.writers) for a, b in pairs])
    worse = {
        pair[int(difference < 0)]
        for pair, difference, p_value in zip(pairs, tests[:, 0], holm(tests[:, 1]), strict=True)
        if p_value < LEVEL
    }
    if not worse:
        return f"These {len(splits)} folds show no difference in error beyond chance."
    names = ", ".join(_name(values[k]) for k in sorted(worse))
    return f"Beyond chance, the error is higher at {names} than at some other value."


def _name(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())
