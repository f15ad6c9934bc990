"""Parameters of a selection experiment: their limits, the risk vectors, and batch shapes.

In a batch, `risks` has shape (F, M) or (M,), and every other parameter is a column of shape (F, 1) or a scalar. Each
of the F rows is a frame: one slider position. A frame with fewer than M candidates is padded with NaN.
"""

from dataclasses import dataclass

import numpy as np

from .selection.tolerance import ROUNDING_FACTOR
from .validation import NON_NEGATIVE, UNIT_INTERVAL, Array, Numbers, Refusal, check_shapes, make_integer_domain

SAMPLE_SIZE = make_integer_domain(1, 10**6)
MAX_DISTINCT_RISKS = 1000
CANDIDATE_COUNT = make_integer_domain(1, MAX_DISTINCT_RISKS)
CONSTANT_RISKS = np.array([0.5, 0.25, 0.5])  # of the predictors 0, 1/2 and 1, for a fair 0/1 response


@dataclass(frozen=True, eq=False)
class ExperimentBatch:
    """A validated batch: one row of `risks`, and one element of `n` and `epsilon`, per frame."""

    risks: Array
    n: Array
    epsilon: Array
    leading_shape: tuple[int, ...]  # (F,), or () if no argument was batched

    @classmethod
    def from_arguments(cls, risks: Numbers, n: Numbers, epsilon: Numbers = 0) -> "ExperimentBatch":
        risks, n, epsilon = (
            _check_risk_rows(risks),
            SAMPLE_SIZE.check_values("n", n),
            NON_NEGATIVE.check_values("epsilon", epsilon),
        )
        shape = compute_column_shape(risks=risks[..., :1], n=n, epsilon=epsilon)
        rows = np.broadcast_to(risks, (*shape[:-1], risks.shape[-1])).reshape(-1, risks.shape[-1])
        return cls(rows, np.broadcast_to(n, shape).ravel(), np.broadcast_to(epsilon, shape).ravel(), shape[:-1])

    def restore_shape(self, rows: Array) -> Array:
        """Reshape `rows`, one per frame, to the leading shape of the caller's arguments."""
        return rows.reshape(*self.leading_shape, rows.shape[-1])


def check_experiment(risks: Numbers, n: int, epsilon: float = 0) -> tuple[Array, int, float]:
    """Validate the parameters of one experiment. `epsilon` is clipped to 1, which admits every candidate."""
    risks = UNIT_INTERVAL.check_vector("risks", risks)
    if len(risks) > MAX_DISTINCT_RISKS:
        check_distinct_risk_count(len(np.unique(risks)))
    return risks, int(SAMPLE_SIZE.check_scalar("n", n)), min(NON_NEGATIVE.check_scalar("epsilon", epsilon), 1)


def check_distinct_risk_count(distinct_count: int) -> None:
    if distinct_count > MAX_DISTINCT_RISKS:
        raise Refusal(f"risks must hold at most {MAX_DISTINCT_RISKS:,} distinct values, not {distinct_count:,}.")


def compute_broadcast_shape(**parameters: Numbers) -> tuple[int, ...]:
    """Return the shape that the arguments broadcast to; raise `Refusal` if there is none."""
    check_shapes(**parameters)
    return np.broadcast_shapes(*(np.shape(value) for value in parameters.values()))


def compute_column_shape(**parameters: Numbers) -> tuple[int, ...]:
    """Return the broadcast shape of scalars and columns: (F, 1), or (1,) if all are scalars."""
    for name, value in parameters.items():
        if np.ndim(value) and np.shape(value)[-1] != 1:
            raise Refusal(f"{name} must be a number or a column of shape (F, 1), not of shape {np.shape(value)}.")
    return compute_broadcast_shape(**parameters) or (1,)


def compute_slack_count(n: Numbers, epsilon: Numbers) -> Numbers:
    """Return ⌊nε⌋: the amount by which an admissible loss count may exceed the minimum."""
    return np.floor(n * np.minimum(epsilon, 1) * ROUNDING_FACTOR)  # 100 × 0.29 rounds to just under 29


def tied_risks(M: Numbers, r_star: Numbers, gap: Numbers) -> Array:
    """Return the risks of an oracle at R* and M − 1 rivals at R* + gap.

    Parameters
    ----------
    M, r_star, gap : number or column
        M is at most 1,000, and no risk may exceed 1.

    Returns
    -------
    array of shape (M,) or (F, M)

    Examples
    --------
    >>> tied_risks([[2], [3]], 0.3, 0.05).tolist()
    [[0.3, 0.35, nan], [0.3, 0.35, 0.35]]
    """
    M, r_star, max_risk = _check_risk_range(M, r_star, "gap", gap)
    indices = np.arange(M.max())
    risks = np.where(indices == 0, r_star, max_risk)
    return np.where(indices < M, risks, np.nan)


def spread_risks(M: Numbers, r_star: Numbers, spread: Numbers) -> Array:
    """Return M risks evenly spaced from R* to R* + spread.

    Parameters
    ----------
    M, r_star, spread : number or column
        M is at most 1,000, and no risk may exceed 1.

    Returns
    -------
    array of shape (M,) or (F, M)

    Examples
    --------
    >>> spread_risks(3, 0.25, 0.5).tolist()
    [0.25, 0.5, 0.75]
    """
    M, r_star, max_risk = _check_risk_range(M, r_star, "spread", spread)
    indices = np.arange(M.max())
    step = (max_risk - r_star) / np.maximum(M - 1, 1)
    risks = np.where(indices == M - 1, max_risk, r_star + indices * step)
    return np.where(indices < M, risks, np.nan)


def compute_constant_predictor_losses(ones: Array, n: Numbers) -> Array:
    """Return the loss sums of the predictors 0, 1/2 and 1, when `ones` (a column) of the responses are 1."""
    return np.concatenate([ones, np.full(ones.shape, n / 4), n - ones], axis=-1)


def _check_risk_range(M: Numbers, r_star: Numbers, name: str, width: Numbers) -> tuple[Array, Numbers, Array]:
    """Validate the arguments, and return M, the minimum risk and the maximum risk."""
    M = CANDIDATE_COUNT.check_values("M", M)
    r_star, width = UNIT_INTERVAL.check_values("r_star", r_star), UNIT_INTERVAL.check_values(name, width)
    compute_column_shape(M=M, r_star=r_star, **{name: width})
    max_risk = np.maximum(np.round(r_star + width, 14), r_star)  # 0.1 + 0.2 is just over 0.3
    max_risk = np.where(M > 1, max_risk, r_star)
    if (max_risk > 1).any():
        raise Refusal(f"r_star + {name} is a risk, so it must be at most 1, not {max_risk.max():.14g}.")
    return np.asarray(M), r_star, max_risk


def _check_risk_rows(risks: Numbers) -> Array:
    """Validate `risks`. Only the rows of a float array may be padded with NaN."""
    if isinstance(risks, np.ndarray) and risks.dtype == float and risks.size and risks.ndim:
        is_padding = np.isnan(risks)
        if is_padding[..., 0].any() or (is_padding[..., :-1] & ~is_padding[..., 1:]).any():
            raise Refusal("risks may hold NaN only at the end of a row, after its candidates.")
        UNIT_INTERVAL.check_values("risks", risks[~is_padding])
        return risks
    checked = UNIT_INTERVAL.check_values("risks", risks)
    if np.ndim(checked) > 1 and checked.size:
        return checked
    return UNIT_INTERVAL.check_vector("risks", risks)
