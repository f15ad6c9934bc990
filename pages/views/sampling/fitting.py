"""Fits the dictionary that a page's values describe."""

from dataclasses import replace

import numpy as np

from oracle_core import Dictionary, fit_dictionary
from oracle_core.validation import Numbers
from oracle_ui.framework.parameters import Values
from oracle_ui.server.cache import memoize

_fit_memoized = memoize(fit_dictionary)


def get_fit_arguments(values: Values) -> Values:
    """Return the keyword arguments of `fit_dictionary`."""
    return {key: values[key] for key in ("M", "train", "noise", "family", "shape")} | {"seed": values["fit_seed"]}


def fit_dictionaries(values: Values) -> list[Dictionary]:
    """Return one dictionary for each frame if noise or train is a column, else a list of one memoized dictionary.

    M must be a scalar within its limit.
    """
    arguments = get_fit_arguments(values)
    for key in ("noise", "train"):
        if np.ndim(values[key]):
            return [fit_dictionary(**arguments | {key: value}) for value in values[key].ravel().tolist()]
    return [replace(_fit_memoized(**arguments))]  # a copy, so that its cached properties do not grow the cache entry


def estimate_fit_cost(values: Values) -> Numbers:
    """Return the milliseconds of CPU for one dictionary."""
    return 0.4 + values["M"] * (0.018 + 7e-6 * values["train"])
