"""Numerical evaluation of both proofs: their tail bounds, and the value of every line on one sample."""

from .bernstein import BernsteinLadder, bernstein_frames, bernstein_ladder
from .ladder import Ladder
from .pathwise import Pathwise, pathwise_comparison, pathwise_frames
from .tails import bernstein_allowance, bernstein_deviation, bernstein_tail, hoeffding_tail, union_bound

__all__ = [
    "BernsteinLadder",
    "Ladder",
    "Pathwise",
    "bernstein_allowance",
    "bernstein_deviation",
    "bernstein_frames",
    "bernstein_ladder",
    "bernstein_tail",
    "hoeffding_tail",
    "pathwise_comparison",
    "pathwise_frames",
    "union_bound",
]
