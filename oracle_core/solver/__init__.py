"""Searches over a dictionary that stop early: one proves a bound on its optimization gap, and one does not."""

from .certified_search import run_certified_search
from .local_search import run_local_search
from .trace import SolverTrace

__all__ = ["SolverTrace", "run_certified_search", "run_local_search"]
