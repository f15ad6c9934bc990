"""The squared-error bound, with its oracle factor."""

from oracle_core import squared_error_bound
from oracle_ui.framework.parameters import Values

from .theorem import Term, Theorem

TOLERANCE_TEMPLATE = r"\frac{#epsilon}{1 - #eta}"
_ORACLE_TEMPLATE = r"\frac{1 + #eta}{1 - #eta} \cdot #r_star"
_PENALTY_KEYS = ("n", "M", "delta", "eta", "B")


def get_coefficient_template(is_sharp: bool) -> str:
    """Return the bracket in the penalty, which is all that differs between the sharp and the stated form."""
    divisor = r"2 \cdot #eta" if is_sharp else "#eta"
    return rf"\left(\frac{{1}}{{{divisor}}} + \frac{{2}}{{3}}\right)"


def _get_penalty_template(values: Values) -> str:
    scale = r"\frac{#L \cdot \log(#M / #delta)}{#n \cdot (1 - #eta)} \cdot "
    return scale + get_coefficient_template(values.get("sharp", False))


THEOREM = Theorem(
    name="the squared-error bound",
    label="Squared-error bound",
    short_name="Squared error",
    color="squared",
    function=squared_error_bound,
    keys=("n", "M", "delta", "eta", "r_star", "epsilon", "sharp"),
    terms=(
        Term("oracle", "oracle term", "factor", ("eta", "r_star"), lambda _: _ORACLE_TEMPLATE),
        Term("optimization", "tolerance term", "tolerance", ("epsilon", "eta"), lambda _: TOLERANCE_TEMPLATE),
        Term("penalty", "selection penalty", "penalty", _PENALTY_KEYS, _get_penalty_template),
    ),
    assumptions=r"The true values and every prediction lie between $-B$ and $B$, so no squared [[loss]] passes "
    r"$L = 4B^2$. The winner’s [[score]] is within $\varepsilon$ of the lowest. Choose any $\eta$ between 0 and 1.",
    remarks=r"The theorem is stated for $\varepsilon = 0$; the tolerance term is an [[extension]]. Its proof ends "
    r"on the [[sharp|sharp form]], which has $1/(2\eta)$ in place of $1/\eta$. Logarithms are natural.",
)
