"""`analyze`, the way into the analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ._checks import check_number
from ._parallel import running
from ._rounds import origin_of
from ._statistics import BandRequest
from ._storage import read_reference
from .analysis import Analysis, Request, as_digits, gather, run_fields, run_pipeline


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
    scored by a final model, in which suspect digits count for less.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes
        At least five a class. Those of the "test" split are only scored. Digits without labels
        are read by the `reference`.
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
        A new label, "drop" or "keep" for some ids. In a list of rounds, later ones win. The
        source data is not changed.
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
        A model from elsewhere; by default the ready reader. It reads digits that have no labels,
        and gives a second opinion on those that have.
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
    params = dict(params or {})
    band = BandRequest(review, max_error, params.get("zero_width"))
    check_number("seed", seed, least=0, below=2**32, whole=True)
    with running(jobs, scheduler, progress) as runner:
        digits, test = as_digits(digits), None if test is None else as_digits(test)
        collection = gather(digits, test, pair, corrections, fields)
        request = Request(band, features, params, predictions, seed, read_reference(reference))
        result = (run_fields if fields else run_pipeline)(collection, request, runner)
    options = {"pair": pair, "review": review, "max_error": max_error, "features": features}
    options |= {"params": params, "predictions": predictions, "reference": reference, "seed": seed}
    options |= {"fields": True} if fields else {}
    return replace(result, summary=result.summary | {"origin": origin_of(digits, test, options)})
