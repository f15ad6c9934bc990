"""Validation of a table of predictions and its responses."""

import numpy as np

from .validation import Array, Domain, Numbers, Refusal

MAX_CANDIDATES = 2000  # the solvers hold an M × M array
_VALUE = Domain("a number from −1e50 to 1e50", -1e50, 1e50)  # fourth powers stay finite


def check_regression_data(predictions: Numbers, response: Numbers) -> tuple[Array, Array]:
    """Return `predictions` as an n × M float array and `response` as n floats, or raise `Refusal`."""
    predictions, response = check_predictions(predictions), _VALUE.check_vector("response", response)
    if predictions.ndim != 2 or len(predictions) != len(response):
        raise Refusal(
            f"predictions must have shape (n, M), where n = len(response) = {len(response):,}; "
            f"got shape {predictions.shape}."
        )
    if not 1 <= predictions.shape[1] <= MAX_CANDIDATES:
        raise Refusal(f"predictions must have 1 to {MAX_CANDIDATES:,} columns, not {predictions.shape[1]:,}.")
    return predictions, response


def check_predictions(predictions: Numbers) -> Array:
    """Return `predictions` as a float array of any shape, or raise `Refusal` for an entry out of range."""
    return np.asarray(_VALUE.check_values("predictions", predictions))
