"""Moving one parameter of the classifier, while the folds and all other settings stay."""

from collections.abc import Iterator, Mapping, Sequence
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
from ._data import Fold, experiment, listed, preparing
from ._result import ERROR, UNTUNED, Result, in_percent, noise_name, undecided
from ._search import fit_in_turn, tuned
from ._significance import LEVEL, error_of, tests_of
from ._wrong_labels import KINDS, check_noise

_BAND = 0.05  # the share of digits that the band holds before anything is moved
_COUNTS = ["digits", "errors", "in_band", "errors_in_band"]


class Sweep(Result):
    """What `sweep` found; see there."""

    def plot_galleries(self, figure: Any = None, *, ids: bool = True) -> Any:
        """Draw the band's digits at each value side by side, with `plot_gallery`'s options."""
        if self._picture is None:
            raise InputError("galleries need pictures, and this sweep was of X and y")
        galleries = [
            (name, plotting.Scored.of(outputs, width, self._picture))
            for (name, outputs), width in zip(self._outputs, self.table.zero_width, strict=True)
        ]
        return plotting.plot_galleries(galleries, ids=ids, figure=figure)


def sweep(
    digits: Any,
    pair: Any,
    parameter: str,
    values: Sequence[Any],
    *,
    params: Mapping[str, Any] | None = None,
    tune: bool = False,
    noise: float | Sequence[float] = 0.0,
    noise_kind: str = "random",
    repeats: int = 1,
    cv: Any = 5,
    features: Any = None,
    groups: Any = None,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Sweep:
    """Move one parameter of the classifier or its membership, and hold everything else.

    The classifier is that of `analyze`. At each level of noise, C and gamma are chosen within the
    first training part, and the band is set to hold 5% of the digits. Then only the parameter
    moves. That part's digits are scored in other folds, so the errors are a little low;
    `compare_classifiers` gives a fair one.

    Parameters
    ----------
    digits, pair, noise, noise_kind, features, groups, seed, jobs, scheduler, progress
        As for `compare_classifiers`.
    parameter : str
        As for `set_params`, such as "vagueness", "membership" or "membership__lambda1".
    values : list
    params : dict, optional
        Other parameters to fix, as for `analyze`. ``{"zero_width": None}`` is the paper's band.
    tune : bool, default=False
        Choose C and gamma again for each value, unless they are fixed or swept.
    repeats : int, default=1
        How often the folds are dealt, each time with other wrong labels.
    cv : int or scikit-learn splitter, default=5
        The folds; by writer where writers are known.

    Returns
    -------
    result
        Its `table` has a row a noise and value: value, noise, error, band_share, support_vectors,
        C, gamma, zero_width, margin_errors, fuzzy_width, training_error, the counts over all folds
        digits, errors, in_band and errors_in_band, and the error's 95% interval low and high.
        `folds` has each fold's, and `changed` is as for `compare_classifiers`. Print it for the
        finding, or call ``plot(ax=None)`` or ``plot_galleries()``.
    """
    values, params = listed("values", values), dict(params or {})
    check_noise(shares := list(dict.fromkeys(listed("noise", noise))), noise_kind)
    for value in values:  # so that a fault costs no work
        classifier_with(params | {parameter: value}, seed)
    shared = digits, pair, features, groups, seed, jobs, scheduler, progress, repeats
    with experiment(*shared, noise_kind) as (data, runner):
        splits = data.splits(cv, seed, repeats)
        with preparing(runner):
            noisy = data.noisy_folds(splits, shares, noise_kind, seed)
        tested, misread, outputs, measures = np.concatenate([t for _, t in splits]), {}, [], []
        for share, folds in noisy.items():
            folds = [fold.dense() for fold in folds]
            scores = _at_one_level(folds, parameter, values, params, tune, seed, runner)
            for place, by_fold in enumerate(scores):
                misread[share, place] = [output.misread.to_numpy() for output, _ in by_fold]
                output = pd.concat(output for output, _ in by_fold).assign(id=data.ids[tested])
                outputs.append(output.set_axis(tested)[~pd.Index(tested).duplicated()])
                measures.append(pd.DataFrame([measure for _, measure in by_fold]))

    by_place = pd.concat(measures, keys=range(len(measures)), names=[None, "fold"])
    dtype = None if all(isinstance(value, Real) for value in values) else object
    named = pd.DataFrame({"value": pd.Series(values * len(shares), dtype=dtype)})
    named["noise"] = np.repeat(shares, len(values))
    table = named.join(by_place.groupby(level=0).mean())
    table = table.assign(**by_place[_COUNTS].groupby(level=0).sum())
    errors = pd.DataFrame(error_of(rows, splits, data.writers) for rows in misread.values())
    table = table.assign(**errors, band_share=table.in_band / table.digits)
    names = [_name(values[k]) + f", {noise_name(share)}" * bool(share) for share, k in misread]
    tests = tests_of(misread, combinations(range(len(values)), 2), splits, data.writers)
    untuned = parameter.startswith("membership") and len(values) > 1 and (not tune or "C" in params)
    setting = data.in_words(splits) + f", with labels made wrong {KINDS[noise_kind]}" * any(shares)
    return Sweep(
        [f"{parameter}, on {setting}:", *_findings(table, names, tests), *[UNTUNED] * untuned],
        _chart(table, names, parameter, data.noun),
        table=table,
        folds=named.join(by_place.reset_index("fold")).reset_index(drop=True),
        changed=data.changed(noisy),
        untuned=untuned,
        _picture=data.picture,
        _outputs=[(f"{parameter} = {name}", one) for name, one in zip(names, outputs, strict=True)],
    )


def _findings(table: pd.DataFrame, names: list[str], tests: pd.DataFrame) -> Iterator[str]:
    shown = table[["error", "low", "high", "band_share", "support_vectors", "C", "gamma"]]
    formats = ["{:.2%}"] * 3 + ["{:.1%}", "{:.0f}", "{:.3g}", "{:.3g}"]
    yield shown.set_axis(names).to_string(formatters=[one.format for one in formats])
    for share, found in tests[tests.p_value < LEVEL].groupby("noise"):
        places = sorted(set(found["first"].where(found.difference > 0, found["second"])))
        worse = ", ".join(_name(table.value[k]) for k in places)
        yield f"With {noise_name(share)}, the error is higher at {worse} than at another value."
    yield from undecided(tests)


def _chart(table: pd.DataFrame, names: list[str], parameter: str, noun: str) -> tuple:
    if table.value.dtype == object or table.value.nunique() == 1:
        return in_percent(names, table.noise, table), ERROR
    if table.noise.nunique() > 1:
        return in_percent(table.noise.map(noise_name), table.value, table), parameter, ERROR
    band = pd.DataFrame(
        {"series": "In the band", "x": table.value, "error": 100 * table.band_share}
    )
    return pd.concat([in_percent("Error", table.value, table), band]), parameter, f"% of the {noun}"


def _at_one_level(
    folds: list[Fold],
    parameter: str,
    values: list[Any],
    params: dict[str, Any],
    tune: bool,
    seed: int,
    runner: Runner,
) -> list[Sequence[tuple[pd.DataFrame, dict]]]:
    """Return the outputs and the measures of each value on each fold."""

    def scored(title: str, classifier: Any, settings: list[dict]) -> list:
        tasks = ((classifier, settings, fold) for fold in folds)
        return list(zip(*runner.map(title, _score, tasks, len(folds)), strict=True))

    with runner.step("C and gamma"):
        base = tuned(classifier_with(params, seed), params, folds[0], seed)
    if "zero_width" not in params and parameter != "zero_width":
        start = pd.concat(output for output, _ in scored("The band", base, [{}])[0])
        base.set_params(zero_width=_zero_width(start))
    settings = [{parameter: value} for value in values]
    if tune:
        moved = (classifier_with(params | setting, seed) for setting in settings)
        tasks = ((one, [*params, parameter], folds[0], seed) for one in moved)
        chosen = runner.map("C and gamma", tuned, tasks, len(values))
        settings = [{"C": c.C, "gamma": c.gamma} | s for c, s in zip(chosen, settings, strict=True)]
    return scored(parameter, base, settings)


def _score(classifier: Any, settings: list[dict], fold: Fold) -> list[tuple[pd.DataFrame, dict]]:
    scores = []
    for model in fit_in_turn(classifier, settings, fold.X, fold.y):
        misread = model.predict(fold.X_test) != fold.y_test
        codes = np.searchsorted(model.classes_, fold.y_test)
        output = hyperplanes_of(model).outputs(fold.X_test, codes).labelled
        width = model.margin_width if model.zero_width is None else model.zero_width
        inside = in_band(decision_values(output.centre, output.spread, width))
        columns = {
            "label": fold.y_test,
            "rival": model.classes_[output.rival],
            "centre": output.centre,
            "spread": output.spread,
            "misread": misread,
        }
        at_bound = (model.kinds_ == "margin-error").reshape(len(fold.y), -1).any(axis=1)
        measures = {
            "error": misread.mean(),
            "band_share": inside.mean(),
            "support_vectors": len(model.support_),
            "C": model.C,
            "gamma": model.gamma_,
            "zero_width": width,
            "margin_errors": at_bound.sum(),
            "fuzzy_width": model.fuzzy_width_,
            "training_error": 1 - model.score(fold.X, fold.y),
            "digits": len(misread),
            "errors": misread.sum(),
            "in_band": inside.sum(),
            "errors_in_band": np.sum(misread & inside),
        }
        scores.append((pd.DataFrame(columns), measures))
    return scores


def _zero_width(outputs: pd.DataFrame) -> float:
    centre, spread, misread = (outputs[name].to_numpy() for name in ("centre", "spread", "misread"))
    unused = np.zeros(len(centre))  # the chances of a misreading play no part in a given share
    return set_band(BandRequest(_BAND), centre, spread, unused, misread, 1.0).zero_width


def _name(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return getattr(value, "__name__", None) or " ".join(str(value).split())
