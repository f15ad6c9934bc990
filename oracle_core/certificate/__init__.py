"""Confidence statements about models, computed from their table of losses."""

from .baseline import BaselineComparison, compare_to_baseline, compute_baseline_comparisons
from .excess import Certificate, certify, certify_each
from .projection import Projection
from .report import Units

__all__ = [
    "BaselineComparison",
    "Certificate",
    "Projection",
    "Units",
    "certify",
    "certify_each",
    "compare_to_baseline",
    "compute_baseline_comparisons",
]
