"""Two extensions of the oracle inequalities: a lower bound for every selection rule, and a mixture that beats it."""

from .aggregate import Aggregate, fit_aggregate
from .bounds import compute_aggregation_bound, compute_selection_lower_bound

__all__ = ["Aggregate", "compute_aggregation_bound", "compute_selection_lower_bound", "fit_aggregate"]
