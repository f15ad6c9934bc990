"""Types and validation shared by both proofs. A ladder is a chain of inequalities; `rungs` holds its values.

In a batch of F frames, a parameter is a scalar or an F × 1 column, and the risks have shape (M,) or (F, M), padded
with NaN. A result that is a scalar for one sample is then an F × 1 column.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..display import DisplayMixin
from ..selection.tolerance import select_candidate
from ..validation import UNIT_INTERVAL, Array, Domain, Numbers, Refusal, check_shapes


@dataclass(frozen=True, eq=False, repr=False)
class SelectionOutcome(DisplayMixin):
    """The risks in one sample, with the selected candidate and the oracle.

    Attributes
    ----------
    empirical, risks, deviations : ndarray
        For each candidate: Rₙ, R and |Rₙ − R|.
    M, epsilon
        The number of candidates, and the tolerance.
    pick, pick_risk, pick_empirical
        The selected candidate's index, R and Rₙ.
    oracle, r_star, oracle_empirical
        The same for the candidate with the smallest R.
    smallest_empirical
        The smallest Rₙ.
    """

    empirical: Array
    risks: Array
    deviations: Array
    M: Numbers
    epsilon: Numbers
    pick: Numbers
    pick_risk: Numbers
    pick_empirical: Numbers
    oracle: Numbers
    r_star: Numbers
    oracle_empirical: Numbers
    smallest_empirical: Numbers

    def broadcast_to_frames(self, values: Numbers) -> Numbers:
        """Return `values` as a Python scalar for one sample, or as an F × 1 column for F frames."""
        return _broadcast_to_frames(values, self.risks)

    def stack_columns(self, values: list[Numbers]) -> Array:
        """Stack K `values` into shape (K,) for one sample, or (F, K) for F frames."""
        return np.hstack([self.broadcast_to_frames(value) for value in values])


@dataclass(frozen=True, eq=False, repr=False)
class Ladder(SelectionOutcome):
    """A chain of inequalities: where the proof's event holds, `rungs` is non-decreasing."""

    rungs: Array

    @property
    def slack(self) -> Array:
        """The differences between consecutive `rungs`; those within rounding error are exactly 0."""
        steps = np.diff(self.rungs)
        rounding = 1e-13 * np.abs(self.rungs).max(axis=-1, keepdims=True)
        return np.where(np.abs(steps) < rounding, 0.0, steps)

    def _get_display_fields(self) -> dict[str, Any]:
        return {"rungs": self.rungs, "slack": self.slack} | super()._get_display_fields()


def build_selection_outcome(
    empirical: Array, risks: Array, epsilon: Numbers, pick: int | None = None
) -> SelectionOutcome:
    """Select from validated, equally padded arrays. `pick` defaults to the worst candidate within `epsilon`."""
    is_padding = np.isnan(risks)
    masked_empirical = np.where(is_padding, np.inf, empirical)
    picks = select_candidate(masked_empirical, risks, epsilon) if pick is None else pick
    picks = np.expand_dims(picks, -1)
    oracles = np.where(is_padding, np.inf, risks).argmin(axis=-1, keepdims=True)
    per_frame = {
        "M": np.count_nonzero(~is_padding, axis=-1, keepdims=True),
        "epsilon": epsilon,
        "pick": picks,
        "pick_risk": np.take_along_axis(risks, picks, -1),
        "pick_empirical": np.take_along_axis(empirical, picks, -1),
        "oracle": oracles,
        "r_star": np.take_along_axis(risks, oracles, -1),
        "oracle_empirical": np.take_along_axis(empirical, oracles, -1),
        "smallest_empirical": masked_empirical.min(axis=-1, keepdims=True),
    }
    fields = {name: _broadcast_to_frames(values, risks) for name, values in per_frame.items()}
    return SelectionOutcome(empirical, risks, np.abs(empirical - risks), **fields)


def check_column(name: str, value: Numbers, domain: Domain) -> Numbers:
    """Validate that `value` is a scalar or an F × 1 column in `domain`."""
    checked = domain.check_values(name, value)
    if np.ndim(checked) > 0 and np.shape(checked)[1:] != (1,):
        raise Refusal(f"{name} must be a number or a column of numbers, not of shape {np.shape(checked)}.")
    return checked


def check_frames(empirical: Numbers, risks: Numbers, **parameters: Numbers) -> tuple[Array, Array]:
    """Validate `empirical` and `risks`, and broadcast them against each other and the validated `parameters`."""
    empirical, risks = _check_rows("empirical", empirical), _check_rows("risks", risks)
    count, empirical_count = risks.shape[-1], empirical.shape[-1]
    if empirical_count != count:
        raise Refusal(f"empirical must hold one value for each of the {count} risks, not {empirical_count}.")
    check_shapes(empirical=empirical, risks=risks, **parameters)
    is_padding = np.isnan(empirical) | np.isnan(risks)
    if is_padding.all(axis=-1).any():
        raise Refusal("empirical and risks must leave at least one candidate in every frame.")
    shape = np.broadcast(is_padding, *parameters.values()).shape
    is_padding = np.full(shape, is_padding)
    return np.where(is_padding, np.nan, empirical), np.where(is_padding, np.nan, risks)


def _check_rows(name: str, values: Numbers) -> Array:
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind in "iuf":
        UNIT_INTERVAL.check_values(name, values[~np.isnan(values)])
        return values.astype(float)
    return UNIT_INTERVAL.check_vector(name, values)


def _broadcast_to_frames(values: Numbers, risks: Array) -> Numbers:
    if risks.ndim == 1:
        return np.asarray(values).item()
    return np.full((len(risks), 1), values)
