"""Steps on the squared-error bound."""

from oracle_core import best_eta, crossings
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.number_format import format_integer, format_result
from oracle_ui.framework.parameters import Values
from pages.theorems.squared_error import THEOREM

from ..presets import HOEFFDING, TRADE_OFF, build_link, build_proof_actions

_EXACT_SEARCH: Values = TRADE_OFF | {"epsilon": 0}


def build_theorem_step() -> Step:
    small_eta = 0.05
    before, after = (THEOREM.compute_bound(_EXACT_SEARCH | {"eta": eta}) for eta in (0.25, small_eta))
    return Step(
        build_link("", _EXACT_SEARCH),
        r"With probability at least $1 - \delta$, the winner’s risk is at most $R^*$ times a factor, plus a penalty "
        r"that falls like $1/n$. We may choose $\eta$.",
        r"A small $\eta$ brings the factor near 1. Why not take it tiny?",
        rf"The penalty grows like $1/\eta$. At $\eta = {small_eta}$ the bound has risen from "
        f"{format_result(before.total)} to {format_result(after.total)}.",
        controls=["eta"],
        actions=[ClickerAction("eta", str(small_eta), "A smaller η")],
    )


def build_best_eta_step() -> Step:
    arguments = THEOREM.get_arguments(_EXACT_SEARCH, omit="eta")
    at_half, lowest = (THEOREM.compute_bound(_EXACT_SEARCH | {"eta": eta}).total for eta in (0.5, None))
    large_n = 10 * arguments["n"]
    return Step(
        build_link("", _EXACT_SEARCH, eta=0.5),
        rf"At $\eta = 0.5$ the bound is {format_result(at_half)}. At the bottom of the valley, "
        rf"$\eta^* = {format_result(best_eta(**arguments))}$, it is {format_result(lowest)}.",
        r"With ten times the examples, is $\eta^*$ smaller or larger? Vote.",
        f"Smaller: {format_result(best_eta(**arguments | {'n': large_n}))}. The penalty has shrunk, so the factor "
        r"matters more. But $\eta^*$ needs $R^*$, which in practice is unknown.",
        controls=["n"],
        actions=[ClickerAction("n", str(large_n), "Ten times the examples")],
    )


def build_floor_step() -> Step:
    floor = THEOREM.compute_bound(_EXACT_SEARCH).floor
    return Step(
        build_link("", _EXACT_SEARCH, chart=2),
        rf"Keep $\eta = {_EXACT_SEARCH['eta']}$, and add examples. Ten times the examples make a tenth of the penalty.",
        "Does the bound come down to $R^*$?",
        rf"No. The factor does not depend on $n$, so it leaves an excess of $2\eta R^*/(1 - \eta)$, which is "
        f"{format_result(floor)}.",
        controls=["n"],
        actions=[ClickerAction("n", "1000000", "A million examples")],
    )


def build_dictionary_size_step() -> Step:
    M = _EXACT_SEARCH["M"]
    before, after = (THEOREM.compute_bound(_EXACT_SEARCH | {"M": count}).penalty for count in (M, 2 * M))
    return Step(
        build_link("", _EXACT_SEARCH, against="M", chart=2),
        f"With {M} models the penalty is {format_result(before)}. It must cover every model at once, since any of "
        "them might win.",
        "What does doubling the list cost? And doubling it again?",
        rf"The same each time: {format_result(after - before)}. The penalty grows with $\log M$, so it is a straight "
        "line on this axis.",
        controls=["M"],
        actions=[ClickerAction("M", str(2 * M), "Double it"), ClickerAction("M", str(4 * M), "Double it again")],
    )


def build_proof_step() -> Step:
    values: Values = HOEFFDING | {"epsilon": 0.02, "eta": 0.25, "r_star": 0.3}
    tolerance_term = THEOREM.compute_bound(values).optimization
    return Step(
        build_link("proofs", values, proof="squared", gap=0.05, seed=6, step=1),
        "The proof. Bernstein’s inequality uses the variance, which is small when the risks are.",
        r"Line 5, “no root”, only loosens the bound. Why bring in $\eta$ there?",
        r"The excess stands under the root, and $\eta$ frees it. The price is a division by $1 - \eta$, which turns "
        rf"$\varepsilon = {values['epsilon']}$ into {format_result(tolerance_term)}.",
        controls=[],
        actions=build_proof_actions(8, 2, 3, 4, 5, 6, 7),  # step 8 is line 2a
    )


def build_comparison_step() -> Step:
    interval = crossings(**THEOREM.get_arguments(_EXACT_SEARCH, omit="n"))
    return Step(
        build_link("compare", _EXACT_SEARCH),
        r"This penalty falls like $1/n$, and Hoeffding’s only like $1/\sqrt n$. Yet at this $\eta$ it is the better "
        f"bound only from {format_integer(interval.first)} to {format_integer(interval.last)} examples.",
        "Why does it lose again with many examples?",
        "The oracle factor never goes away. It multiplies $R^*$, so with a perfect oracle it costs nothing.",
        controls=["r_star"],
        actions=[ClickerAction("r_star", "0", "A perfect oracle")],
    )


def build_actual_excess_step() -> Step:
    values = {"situation": "spread", "n": 200, "M": 10, "delta": 0.05, "epsilon": 0, "r_star": 0.3, "spread": 0.18}
    return Step(
        build_link("selection", values, chart=2),
        "The bars show the excess that luck really causes, and the lines show what the bounds allow.",
        "Why do the bounds lie so far out?",
        "They must hold for every list of models, the hardest included. Here most rivals are too far behind to win, "
        "and the close ones cost little.",
        controls=["n"],
        actions=[ClickerAction("n", "2000", "More examples")],
    )
