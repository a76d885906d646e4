"""A classifier's parameters as plain JSON values, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_FIRST = ("C", "gamma", "vagueness", "margin_width", "zero_width")


def parameters_of(classifier: Any) -> dict[str, Any]:
    """Return the parameters in `set_params` form, with an estimator or function as its name."""
    params = classifier.get_params()
    return {name: _plain(params[name]) for name in dict.fromkeys([*_FIRST, *params])}


def classifier_from(settings: Mapping[str, Any]) -> Any:
    """Return the unfitted classifier, less any membership or kernel that was the user's own."""
    from .. import membership, svm  # here, so that opening a run does not wait for scikit-learn

    classifier = svm.FuzzyHyperplaneSVC()
    for name, value in sorted(settings.items(), key=lambda item: "__" in item[0]):
        if name == "membership":
            value = getattr(membership, value)() if value in membership.__all__ else None
        elif name == "kernel" and value == "VagueSigmoidKernel":
            value = svm.VagueSigmoidKernel()
        elif name == "class_weight" and isinstance(value, list):
            value = dict(value)
        elif isinstance(value, list):
            value = tuple(value)
        if name in classifier.get_params():
            classifier.set_params(**{name: value})
    return classifier


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):  # as pairs, since JSON's keys are all text
        return _plain(list(value.items()))
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if value is None or isinstance(value, str | int | float):
        return value
    return getattr(value, "__name__", type(value).__name__)
