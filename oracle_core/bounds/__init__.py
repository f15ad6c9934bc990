"""The oracle inequalities, term by term. Every argument broadcasts.

To add a bound, write a function that calls `check_bound_parameters`, computes its terms, and passes them to
`build_bound`. The inverses accept any such function.

Results have a relative error below 1e-9 on the whole domain, down to δ = 1e-300. A result that would overflow raises
`Refusal`; a term below 1e-300 may underflow to 0.
"""

from .base import Bound, exceeds_loss_bound, loss_bound
from .hoeffding import deviation_bound, hoeffding_bound
from .squared_error import best_eta, squared_error_bound

__all__ = [
    "Bound",
    "best_eta",
    "deviation_bound",
    "exceeds_loss_bound",
    "hoeffding_bound",
    "loss_bound",
    "squared_error_bound",
]
