"""Steps on Hoeffding's bound and its optimization tolerance."""

from oracle_core import deviation_bound, hardest_gap, hoeffding_bound, optimization_gap, required_n
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.number_format import format_integer, format_parameter, format_result
from oracle_ui.framework.parameters import Values

from ..presets import HOEFFDING, build_link, build_proof_actions

_TOLERANCE: Values = HOEFFDING | {"epsilon": 0.01, "r_star": 0.1, "pick": "worst"}


def build_tolerance_step() -> Step:
    scores = (0.21, 0.17, 0.24)
    gap = format_parameter(optimization_gap(scores, 0))
    return Step(
        build_link("tolerance", {"M": 3, "epsilon": 0.03, "risks": ",".join(map(str, scores)), "pick": 1}, chart=2),
        r"A real search may stop short. We ask only that its score be within a tolerance $\varepsilon$ of the lowest. "
        f"This one stopped at {scores[0]}, and the lowest is {min(scores)}.",
        r"Which $\varepsilon$ covers it? Why not take a huge one?",
        rf"Any from {gap} up. But the bound will grow by all of $\varepsilon$.",
        controls=["epsilon"],
        actions=[ClickerAction("epsilon", gap, "Widen the band")],
    )


def build_theorem_step() -> Step:
    large_M = 1000
    before, after = (hoeffding_bound(**HOEFFDING | {"M": M}).penalty for M in (HOEFFDING["M"], large_M))
    return Step(
        build_link("tolerance", _TOLERANCE, versus="M"),
        r"With losses in $[0, 1]$ and probability at least $1 - \delta$, the excess is at most $\varepsilon$ plus a "
        f"penalty for luck. With {HOEFFDING['M']} models that penalty is {format_result(before)}.",
        f"Try {large_M:,} models. Does it double?",
        f"Not even that: {format_result(after)}. The list enters only through $\\log M$, and under a root.",
        controls=["M"],
        actions=[ClickerAction("M", str(large_M), "More models")],
    )


def build_proof_step() -> Step:
    return Step(
        build_link("proofs", {"proof": "hoeffding", "epsilon": 0.02, "delta": 0.05, "step": 1}),
        "To prove: the winner’s risk is at most the oracle’s, plus the tolerance, plus twice the luck $d$, the most "
        "that any score is off. This sample has five examples.",
        f"This sample’s luck $d$ is small. Why is the theorem’s {format_result(deviation_bound(5, 3, 0.05))}?",
        "The theorem must cover nearly every sample of five, and not just this one.",
        controls=[],
        actions=[*build_proof_actions(2, 3, 4, 5), ClickerAction("chart", "2", "The tail bound")],
    )


def build_takeover_step() -> Step:
    epsilon = _TOLERANCE["epsilon"]
    takeover_n = required_n(hoeffding_bound, epsilon, M=HOEFFDING["M"], delta=HOEFFDING["delta"])
    return Step(
        build_link("tolerance", _TOLERANCE),
        rf"The penalty falls like $1/\sqrt n$, but $\varepsilon$ stays. From {format_integer(takeover_n)} examples on, "
        r"$\varepsilon$ is the larger part.",
        r"With half this $\varepsilon$, how much later would it take over?",
        "Four times later, since halving the penalty takes four times the examples.",
        controls=["n", "epsilon"],
        actions=[
            ClickerAction("n", str(takeover_n), "More examples"),
            ClickerAction("epsilon", str(epsilon / 2), "Half the tolerance"),
        ],
    )


def build_hardest_gap_step() -> Step:
    ratio = hoeffding_bound(**HOEFFDING).excess / hardest_gap(r_star=0.3, **HOEFFDING)
    return Step(
        build_link("selection", HOEFFDING, situation="hardest", epsilon=0, r_star=0.3, chart=2),
        "Put every rival as far behind the oracle as still lets one of them win, one time in twenty. That excess is "
        f"the worst-case luck, and Hoeffding’s bound is {ratio:.2f} times as large.",
        "Could a cleverer proof bring the bound below it?",
        "No. With the rivals a little closer, one wins more than one time in twenty, and such a bound would fail.",
        controls=[],
    )
