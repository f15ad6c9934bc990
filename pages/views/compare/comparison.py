"""The quantities that Compare shows: both bounds, and the hardest gap on the same scale."""

from dataclasses import dataclass

import numpy as np

from oracle_core import Bound, hardest_gap
from oracle_core.experiment import SAMPLE_SIZE
from oracle_core.validation import Array, Numbers, unwrap_scalar
from oracle_ui.framework.parameters import Values
from oracle_ui.server.cache import memoize
from pages.theorems import hoeffding, squared_error
from pages.theorems.theorem import get_loss_bound

HOEFFDING, SQUARED_ERROR = hoeffding.THEOREM, squared_error.THEOREM
TUNED: Values = {"eta": None}
# A point costs about √n, so the grid is sparse at large n, where the curve is nearly straight on log axes.
GAP_GRID = np.array([1, 2, 4, 10, 30, 100, 300, 1e3, 1e4, 1e5, 1e6])
_GAP_KEYS = ("M", "delta", "r_star", "epsilon", "B")  # with n, all that the hardest gap depends on


@dataclass(frozen=True)
class Comparison:
    hoeffding: Bound
    squared: Bound
    tuned: Bound  # the squared-error bound at the best η
    hardest_gap: Numbers  # NaN where n exceeds `SAMPLE_SIZE`
    gap_curve: Array  # the hardest gap at each n of `GAP_GRID`


def compute_comparison(values: Values) -> Comparison:
    arguments = [values[key] for key in _GAP_KEYS]
    return Comparison(
        HOEFFDING.compute_bound(values),
        SQUARED_ERROR.compute_bound(values),
        SQUARED_ERROR.compute_bound(values | TUNED),
        np.where(
            values["n"] <= SAMPLE_SIZE.high, _compute_gap(_replace_unsupported_n(values["n"]), *arguments), np.nan
        ),
        _compute_gap_curve(values),
    )


def _compute_gap_curve(values: Values) -> Array:
    """In slider frames that each need their own curve, the last and costliest point is extrapolated.

    The gap minus ε is then close to a power of n. The slider's release replaces the frame by the exact curve.
    """
    arguments = [values[key] for key in _GAP_KEYS]
    if not any(map(np.ndim, arguments)):
        return np.asarray(_compute_gap(tuple(GAP_GRID), *arguments))
    # One call would pad the short sums of small n to the length of the others.
    gaps = np.hstack([_compute_gap(tuple(part), *arguments) for part in np.split(GAP_GRID[:-1], [6])])
    previous, last = gaps[:, -2:-1] - values["epsilon"], gaps[:, -1:] - values["epsilon"]
    ratio = np.clip(np.divide(last, previous, out=np.ones_like(last), where=previous != 0), 0, 1)
    return np.hstack([gaps, values["epsilon"] + last * ratio])


def estimate_cost(values: Values) -> float:
    return 6 + 2 * float(_estimate_gap_cost(values, SAMPLE_SIZE.high))


def estimate_frame_cost(values: Values) -> Numbers:
    """Return the milliseconds for each frame. A drag on n reuses the cached curve, and one on η the point as well."""
    point_cost = _estimate_gap_cost(values, _replace_unsupported_n(values["n"]))
    if any(np.ndim(values[key]) for key in _GAP_KEYS):
        return 0.45 + point_cost + 2 * _estimate_gap_cost(values, GAP_GRID[-2])
    return 0.2 + (point_cost if np.ndim(values["n"]) else 0)


def _replace_unsupported_n(n: Numbers) -> Numbers:
    """Return `n`, or 1 where it exceeds `SAMPLE_SIZE`. The result is float, since Pyodide's default int has 32 bits."""
    return unwrap_scalar(np.where(n <= SAMPLE_SIZE.high, n, 1.0))


def _estimate_gap_cost(values: Values, n: Numbers) -> Numbers:
    """Return the milliseconds for one hardest gap, which sums over the likely range of the oracle's loss count."""
    probability = np.minimum(values["r_star"] / get_loss_bound(values), 1)
    return np.sqrt(n * probability * (1 - probability) * (28 - np.log(values["delta"]))) / 900


@memoize
def _compute_gap(n: Numbers, M: Numbers, delta: Numbers, r_star: Numbers, epsilon: Numbers, B: Numbers) -> Numbers:
    """Return the hardest gap for losses that are 0 or L, by scaling the problem to L = 1."""
    L = get_loss_bound({"B": B})
    return L * hardest_gap(n, M, delta, np.minimum(r_star / L, 1), np.minimum(epsilon, L) / L)
