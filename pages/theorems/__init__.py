"""The two bounds: their formulas, statements and exports."""

from . import hoeffding, squared_error

THEOREMS = [hoeffding.THEOREM, squared_error.THEOREM]
