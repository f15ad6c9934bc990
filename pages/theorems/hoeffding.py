"""Hoeffding's bound, for a winner whose score is within ε of the lowest."""

from oracle_core import hoeffding_bound
from oracle_ui.framework.parameters import Values

from .theorem import Term, Theorem

DEVIATION_TEMPLATE = r"\sqrt{\frac{\log(2 \cdot #M / #delta)}{2 \cdot #n}}"


def _get_penalty_template(values: Values) -> str:
    """A page without the parameter B has L = 1, and omits that factor."""
    coefficient = r"2 \cdot #L \cdot " if "B" in values else r"2 \cdot "
    return coefficient + DEVIATION_TEMPLATE


THEOREM = Theorem(
    name="Hoeffding’s bound",
    label="Hoeffding’s bound",
    short_name="Hoeffding",
    color="hoeffding",
    function=hoeffding_bound,
    keys=("n", "M", "delta", "epsilon", "r_star"),
    terms=(
        Term("oracle", "oracle’s risk", "oracle", ("r_star",), lambda _: "#r_star"),
        Term("optimization", "tolerance", "tolerance", ("epsilon",), lambda _: "#epsilon"),
        Term("penalty", "selection penalty", "penalty", ("n", "M", "delta"), _get_penalty_template),
    ),
    assumptions=r"Every [[loss]] lies between 0 and $L$, and the winner’s [[score]] is within $\varepsilon$ of "
    "the lowest.",
    remarks="Logarithms are natural.",
)
