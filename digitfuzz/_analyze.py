"""`analyze`, the way into the analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ._checks import InputError, check_number
from ._origin import origin_of
from ._parallel import running
from ._statistics import BandRequest
from ._storage import read_reference
from .analysis import Analysis, Cases, Request, as_digits, gather, kind_of
from .datasets import Digits
from .preprocessing import DEFAULT_RECIPE, RECIPES, WHOLE

_READY_READER = partial(read_reference, "auto")


def analyze(
    digits: Any,
    pair: Sequence[Any] | None = None,
    *,
    test: Any = None,
    review: float | None = None,
    max_error: float | None = None,
    corrections: Any = None,
    features: Any = "auto",
    params: Mapping[str, Any] | None = None,
    predictions: Any = None,
    reference: Any = "auto",
    fields: bool = False,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Analysis:
    """Find which classes are confused, and which digits a person should check.

    Training digits are scored out of fold, by writer if writers are known. Test digits are
    scored by a final model. Both learn each digit's best label, and not always the given one.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes
        With all, some or none of their labels. Those of the "test" split are only scored.
    pair : two labels, optional
        By default all classes are analysed.
    test : Digits or path, optional
        Test digits, in place of any that `digits` has.
    review : float, optional
        The share of digits that the fuzzy band should hold. By default it holds those with a
        real chance of being misread, however many they are.
    max_error : float, optional
        Instead, the error that may remain outside the band, with 95% confidence. If the data
        cannot support it, ``summary["band"]["supported"]`` is False and the band holds 5%.
    corrections : path, dict, DataFrame or a list of these, optional
        A label, "drop" or "keep" for some ids, from which the run learns about the others too.
        docs/decisions.md says how several combine. The source data is not changed.
    features : str, transformer, table, array or path, default="auto"
        The recipes are "tone", "whole", "gradient" and "pixels". "whole" adds a view of the whole
        picture to "tone", and "auto" takes it if it helps in the folds.
        A table has a row for each id. A bare array has a row for each digit before any correction,
        test digits last. Either is used as it is. A transformer is fitted inside each fold. It is
        given each digit as 32 × 32 normalised pixels in a row or, if it begins with
        `DigitNormalizer` or `ToneFeatures`, the pictures themselves.
    params : dict, optional
        Parameters of `FuzzyHyperplaneSVC` to fix, as for `set_params`. Unless fixed, C, gamma,
        zero_width and membership__lambda1 are chosen from the training digits.
    predictions : dict, DataFrame or path, optional
        Your own model's class, or its probability of each class, for some or all ids.
    reference : "auto", None, Analysis or a run's folder, default="auto"
        A model from elsewhere; by default the ready reader. Its readings are evidence on each
        label, and it reads digits from whose labels there is too little to learn.
    fields : bool, default=False
        Each picture shows a number of several digits, and its label is the value as typed. The
        digits are located and analysed, and ``result.fields`` judges the values. Corrections are
        then by field. See docs/fields.md.
    seed : int, default=0
        The same seed gives the same tables, whatever `jobs` and `scheduler` are.
    jobs : int, default=-1
        Threads; -1 uses every core.
    scheduler : str, optional
        The address of a Dask scheduler whose workers have this version of digitfuzz.
    progress : bool, default=False
        Show progress on standard error.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> from digitfuzz import load_sample
    >>> result = analyze(load_sample().subset(slice(1000)), pair=(2, 7), params={"vagueness": 0.3})
    >>> result.classifier.vagueness, len(result.samples)
    (0.3, 216)
    """
    params, kind = dict(params or {}), kind_of("field" if fields else "digit")
    band = BandRequest(review, max_error, params.get("zero_width"))
    request = _request(band, features, params, predictions, seed, reference)
    with running(jobs, scheduler, progress) as runner:
        digits, test = as_digits(digits, fields), None if test is None else as_digits(test, fields)
        if digits.labels is None and corrections is None and not fields:
            _check_without_labels(digits, request)
        collection = gather(digits, test, pair, corrections, kind.spelling)
        run, cases = kind.analyse(collection, request, runner)
    options = {"pair": pair, "review": review, "max_error": max_error, "features": features}
    options |= {"params": params, "predictions": predictions, "reference": reference, "seed": seed}
    options |= {"fields": True} if fields else {}
    summary = run.summary | {"kind": kind.noun, "origin": origin_of(digits, test, options)}
    return Analysis.of(replace(run, summary=summary), cases)


def examine(
    digits: Digits, corrections: Any, *, reference: Any, fields: bool, seed: int
) -> tuple[Cases, pd.DataFrame]:
    """Do as much of `analyze` as a review needs. Return the cases, and the decisions."""
    kind = kind_of("field" if fields else "digit")
    request = _request(BandRequest(), "auto", {}, None, seed, reference)
    with running(-1, None, False) as runner:
        collection = gather(digits, None, None, corrections, kind.spelling)
        cases = kind.examine(collection, request, runner)
    return cases, cases.accepted(collection.decisions)


def _request(
    band: BandRequest, features: Any, params: dict, predictions: Any, seed: int, reference: Any
) -> Request:
    check_number("seed", seed, least=0, below=2**32, whole=True)
    opened = read_reference(reference)
    return Request(band, features, params, predictions, seed, opened, _READY_READER)


def _check_without_labels(digits: Digits, request: Request) -> None:
    """Refuse what would have no effect, since that is a sign that labels were expected."""
    is_recipe = isinstance(request.features, str) and request.features in RECIPES
    causes = {
        "there is no reference to read them": request.reference is None,
        "--predictions needs them": request.predictions is not None,
        "--set needs them": set(request.params) - {"zero_width"},
        "--features needs them": is_recipe and request.features not in (DEFAULT_RECIPE, WHOLE),
    }
    for cause in filter(causes.get, causes):
        raise InputError(
            f"{digits.source}: the digits have no labels, and {cause}; if they are in another "
            "file, give --labels FILE, and if in the files' names, --pattern such as '{label}_*'"
        )
