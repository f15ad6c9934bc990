"""Two finite-dictionary oracle inequalities, what selection really does, and a certificate from data."""

from .aggregation import Aggregate, compute_aggregation_bound, compute_selection_lower_bound, fit_aggregate
from .bounds import Bound, best_eta, deviation_bound, hoeffding_bound, loss_bound, squared_error_bound
from .bounds.inverse_problem import UnreachableTarget
from .bounds.inverses import Crossings, allowed_epsilon, allowed_M, crossings, required_n
from .certificate import Certificate, certify, compare_to_baseline
from .examples import EXAMPLES
from .models.dictionary import Dictionary, fit_dictionary
from .proofs import bernstein_ladder, pathwise_comparison
from .selection.hardest_gap import hardest_gap
from .selection.law import Law, constant_predictors_law, excess_law, mean_smallest_risk
from .selection.simulation import simulate_excess
from .selection.tolerance import is_approximate_minimizer, optimization_gap
from .solver import SolverTrace, run_certified_search, run_local_search
from .tables import Question
from .tables.readers import (
    example_losses,
    losses_from_predictions,
    read_losses,
    read_predictions,
    read_scores,
    read_squared_losses,
)
from .validation import Refusal

__all__ = [
    "Aggregate",
    "Bound",
    "Certificate",
    "Crossings",
    "Dictionary",
    "EXAMPLES",
    "Law",
    "Question",
    "Refusal",
    "SolverTrace",
    "UnreachableTarget",
    "allowed_M",
    "allowed_epsilon",
    "bernstein_ladder",
    "best_eta",
    "certify",
    "compare_to_baseline",
    "compute_aggregation_bound",
    "compute_selection_lower_bound",
    "constant_predictors_law",
    "crossings",
    "deviation_bound",
    "example_losses",
    "excess_law",
    "fit_aggregate",
    "fit_dictionary",
    "hardest_gap",
    "hoeffding_bound",
    "is_approximate_minimizer",
    "loss_bound",
    "losses_from_predictions",
    "mean_smallest_risk",
    "optimization_gap",
    "pathwise_comparison",
    "read_losses",
    "read_predictions",
    "read_scores",
    "read_squared_losses",
    "required_n",
    "run_certified_search",
    "run_local_search",
    "simulate_excess",
    "squared_error_bound",
]
