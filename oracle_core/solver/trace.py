"""The record of one search."""

from dataclasses import dataclass
from typing import Any

from ..display import DisplayMixin
from ..validation import Array


@dataclass(frozen=True, eq=False, repr=False)
class SolverTrace(DisplayMixin):
    """The evaluations of one search, in order. Every array has one entry per evaluation.

    Attributes
    ----------
    evaluated_indices : ndarray of int
        The index of the candidate evaluated. No index repeats.
    best_scores : ndarray
        The lowest empirical risk found so far.
    selected_index : int
        The first evaluated candidate that attains `best_scores[-1]`.
    lower_bounds : ndarray or None
        A proven lower bound on the lowest empirical risk of the whole dictionary. None for a local search.
    """

    evaluated_indices: Array
    best_scores: Array
    selected_index: int
    lower_bounds: Array | None = None

    @property
    def certified_gap(self) -> float | None:
        """An ε for which the selected candidate is a proven ε-approximate minimizer. None for a local search."""
        if self.lower_bounds is None:
            return None
        return float(self.best_scores[-1] - self.lower_bounds[-1])

    def _get_display_fields(self) -> dict[str, Any]:
        summary = {"selected_index": self.selected_index, "certified_gap": self.certified_gap}
        return summary | super()._get_display_fields()
