"""The twelve problems. Their ranges keep every variant solvable, and every listed mistake distinct from the answer."""

import math

from oracle_core import (
    allowed_M,
    best_eta,
    compute_aggregation_bound,
    deviation_bound,
    hoeffding_bound,
    loss_bound,
    optimization_gap,
    required_n,
    squared_error_bound,
)

from .problem import Problem, Solution


def _list_thousandths(first: int, last: int, step: int = 1) -> list[float]:
    return [numerator / 1000 for numerator in range(first, last + 1, step)]


_SIZES = {"n": range(400, 2001, 20), "M": range(4, 41), "delta": (0.01, 0.02, 0.05, 0.1)}
_EPSILONS = _list_thousandths(10, 30)
_ETAS = _list_thousandths(100, 500, 50)
_ORACLE_RISKS = _list_thousandths(100, 240, 10)

_OMITTED_EPSILON = r"The tolerance $\varepsilon$ is missing."
_OMITTED_DIVISOR = r"Divide by $1 - \eta$ as well."
_ROUNDED_DOWN = "That is one too few: round up, or the target is missed."
_SINGLE_DEVIATION = "The deviation is paid twice: once for the winner and once for the oracle."
_PENALTY_STEP = r"The penalty is $$2\sqrt{\frac{\log(2 \cdot #M / #delta)}{2 \cdot #n}} = #step$$."


def _solve_gap(first: float, lowest: float, returned: float, last: float) -> Solution:
    risks = (first, lowest, returned, last)
    gap = optimization_gap(risks, 2)
    mistakes = [
        (returned, "That is the model’s score. The tolerance is a difference of two scores."),
        (returned - last, "Compare with the lowest score, not with the next best."),
    ]
    return Solution(gap, mistakes, {"M": 4, "risks": risks, "pick": 3, "epsilon": round(gap, 3), "chart": 2})


def _solve_deviation(n: int, M: int, delta: float) -> Solution:
    radius = deviation_bound(n, M, delta)
    mistakes = [
        (deviation_bound(n, 1, delta), "That covers one model. The union bound must cover all $M$."),
        (deviation_bound(n, M, 2 * delta), "A score can err in both directions, so the logarithm has $2M$."),
        (radius / math.sqrt(math.log(10)), "Use the natural logarithm, not base 10."),
        (2 * radius, "That is the interval’s full width."),
    ]
    return Solution(radius, mistakes, {"n": n, "M": M, "delta": delta})


def _solve_hoeffding(**numbers: float) -> Solution:
    bound = hoeffding_bound(**numbers)
    mistakes = [
        (bound.total - bound.optimization, _OMITTED_EPSILON),
        (bound.total - bound.penalty / 2, _SINGLE_DEVIATION),
        (bound.excess, "That is the excess. Add $R^*$ for the risk."),
    ]
    return Solution(bound.total, mistakes, numbers, bound.penalty)


def _solve_sample_size(target: float, M: int, delta: float, epsilon: float) -> Solution:
    n = required_n(hoeffding_bound, target, M=M, delta=delta, epsilon=epsilon)
    mistakes = [
        (n - 1, _ROUNDED_DOWN),
        (required_n(hoeffding_bound, target, M=M, delta=delta), _OMITTED_EPSILON),
        (math.ceil(n / 4), _SINGLE_DEVIATION),
    ]
    return Solution(n, mistakes, {"n": n, "M": M, "delta": delta, "epsilon": epsilon, "target": target})


def _solve_model_count(target: float, n: int, delta: float, epsilon: float) -> Solution:
    M = allowed_M(hoeffding_bound, target, n=n, delta=delta, epsilon=epsilon)
    mistakes = [
        (M + 1, "That is one too many: round down, or the target is missed."),
        (allowed_M(hoeffding_bound, target, n=n, delta=delta), _OMITTED_EPSILON),
        (allowed_M(hoeffding_bound, target, n=n, delta=2 * delta, epsilon=epsilon), "The logarithm has $2M$, not $M$."),
    ]
    return Solution(M, mistakes, {"n": n, "M": M, "delta": delta, "epsilon": epsilon, "target": target, "versus": "M"})


def _solve_squared_penalty(n: int, M: int, delta: float, eta: float, B: float) -> Solution:
    L = loss_bound(B)
    penalty = squared_error_bound(n, M, delta, eta, L, 0).penalty
    mistakes = [
        (penalty / 4, "A prediction and a true value can be $2B$ apart, so $L = 4B^2$."),
        (penalty * (1 - eta), _OMITTED_DIVISOR),
        (squared_error_bound(n, 2 * M, delta, eta, L, 0).penalty, "This bound’s logarithm has $M$, not $2M$."),
    ]
    return Solution(penalty, mistakes, {"n": n, "M": M, "delta": delta, "eta": eta, "B": B}, L)


def _solve_squared_bound(n: int, M: int, delta: float, eta: float, r_star: float, epsilon: float) -> Solution:
    bound = squared_error_bound(n, M, delta, eta, 1, r_star, epsilon)
    mistakes = [
        (bound.total - bound.oracle_term + r_star, "$R^*$ is multiplied by the oracle factor."),
        (bound.total - bound.optimization, _OMITTED_EPSILON),
        (bound.total * (1 - eta), _OMITTED_DIVISOR),
    ]
    link_values = {"n": n, "M": M, "delta": delta, "eta": eta, "r_star": r_star, "epsilon": epsilon, "B": 0.5}
    return Solution(bound.total, mistakes, link_values, bound.penalty)


def _solve_floor(eta: float, r_star: float, epsilon: float) -> Solution:
    bound = squared_error_bound(1, 1, 0.5, eta, 1, r_star, epsilon)  # the floor does not depend on n, M or delta
    mistakes = [
        (bound.floor + r_star, "That is the limit of the bound. Subtract $R^*$ for the excess."),
        (bound.floor - bound.optimization, _OMITTED_EPSILON),
        (bound.floor * (1 - eta), _OMITTED_DIVISOR),
    ]
    return Solution(bound.floor, mistakes, {"eta": eta, "r_star": r_star, "epsilon": epsilon, "B": 0.5, "chart": 2})


def _solve_best_eta(n: int, M: int, delta: float, r_star: float) -> Solution:
    eta = best_eta(n, M, delta, 1, r_star)
    u = eta / (1 - eta)
    mistakes = [
        (u, r"That is $u$. Convert it back to $\eta$."),
        (best_eta(n, M, delta, 1, r_star / 2), "The oracle factor is $1 + 2u$, so $R^*$ enters twice."),
    ]
    link_values = {"n": n, "M": M, "delta": delta, "r_star": r_star, "eta": round(eta, 4), "epsilon": 0, "B": 0.5}
    return Solution(eta, mistakes, link_values, u)


def _solve_early_stop(n: int, M: int, delta: float, best: float, lower: float, improvement: float) -> Solution:
    bound = hoeffding_bound(n, M, delta, optimization_gap([best, lower], 0))
    mistakes = [
        (bound.penalty + improvement, "The last improvement proves nothing about the gap to the lowest score."),
        (bound.penalty + lower, "The gap is the best score minus the proven lower bound."),
    ]
    link_values = {"n": n, "M": M, "delta": delta, "epsilon": round(bound.optimization, 3)}
    return Solution(bound.excess, mistakes, link_values, bound.penalty)


def _solve_duplicates(rows: int, copies: int, M: int, delta: float) -> Solution:
    penalty = hoeffding_bound(rows // copies, M, delta).penalty
    invalid_penalty = hoeffding_bound(rows, M, delta).penalty
    mistakes = [
        (invalid_penalty, "Copies are not independent. Count the distinct examples."),
        (invalid_penalty * copies, "$n$ stands under a square root."),
        (penalty / 2, _SINGLE_DEVIATION),
    ]
    return Solution(penalty, mistakes, {"n": rows // copies, "M": M, "delta": delta, "epsilon": 0}, rows // copies)


def _solve_mixture(target: float, M: int, delta: float) -> Solution:
    n = required_n(compute_aggregation_bound, target, M=M, delta=delta, L=1)
    mistakes = [
        (n - 1, _ROUNDED_DOWN),
        (math.ceil(5 * math.log(M / delta) / target), "This bound’s logarithm has $M^2$."),
    ]
    # Only kernels allow every M. L = 4(0.6 + noise)² cannot be 1, so this noise makes it a whole multiple.
    return Solution(n, mistakes, {"n": n, "M": M, "delta": delta, "family": "kernels", "noise": 0.4, "chart": 4})


PROBLEMS = [
    Problem(
        key="p1",
        title="The smallest tolerance",
        path="tolerance",
        options={
            "first": _list_thousandths(270, 350),
            "lowest": _list_thousandths(60, 140),
            "returned": _list_thousandths(200, 260),
            "last": _list_thousandths(150, 190),
        },
        prompt="Four models score {first}, {lowest}, {returned} and {last}, and a search returns the third. "
        r"What is the smallest [[tolerance]] $\varepsilon$ that it meets?",
        steps=[r"Subtract the lowest score: $\varepsilon = #returned - #lowest = #answer$."],
        solve=_solve_gap,
    ),
    Problem(
        key="p2",
        title="Intervals for all models",
        path="selection",
        options={**_SIZES},
        prompt="You score $M = #M$ models on $n = #n$ examples, with losses from 0 to 1. By Hoeffding’s inequality and "
        r"the union bound, all scores are within $a$ of their risks, except with probability $\delta = #delta$. "
        "Find $a$.",
        steps=[
            r"Set $2M \exp(-2na^2) = \delta$.",
            r"Then $$a = \sqrt{\frac{\log(2 \cdot #M / #delta)}{2 \cdot #n}} = #answer$$.",
        ],
        solve=_solve_deviation,
    ),
    Problem(
        key="p3",
        title="Hoeffding’s bound",
        path="tolerance",
        options={**_SIZES, "epsilon": _EPSILONS, "r_star": _ORACLE_RISKS},
        prompt=r"Losses lie from 0 to 1, with $n = #n$, $M = #M$, $\delta = #delta$, $\varepsilon = #epsilon$ and "
        "$R^* = #r_star$. What is Hoeffding’s bound on the [[winner]]’s [[risk]]?",
        steps=[_PENALTY_STEP, "The bound is $#r_star + #step + #epsilon = #answer$."],
        solve=_solve_hoeffding,
    ),
    Problem(
        key="p4",
        title="Examples needed",
        path="tolerance",
        options={"target": _list_thousandths(60, 150, 5), "M": _SIZES["M"], "delta": (0.05, 0.1), "epsilon": _EPSILONS},
        prompt=r"Losses lie from 0 to 1, with $M = #M$, $\delta = #delta$ and $\varepsilon = #epsilon$. What is the "
        "smallest $n$ at which Hoeffding’s bound promises an [[excess]] of at most {target}?",
        steps=[
            r"The penalty may be at most $#target - #epsilon$.",
            r"So $$n \ge \frac{2 \log(2 \cdot #M / #delta)}{(#target - #epsilon)^2}$$. Round up: $n = #answer$.",
        ],
        solve=_solve_sample_size,
        is_integer=True,
    ),
    Problem(
        key="p5",
        title="Models allowed",
        path="tolerance",
        options={
            "target": _list_thousandths(135, 150),
            "n": range(900, 1201, 10),
            "delta": (0.05, 0.1),
            "epsilon": _list_thousandths(5, 15),
        },
        prompt=r"Losses lie from 0 to 1, with $n = #n$, $\delta = #delta$ and $\varepsilon = #epsilon$. What is the "
        "largest $M$ at which Hoeffding’s bound promises an [[excess]] of at most {target}?",
        steps=[
            r"Solve for the logarithm: $\log(2M / #delta) \le #n \cdot (#target - #epsilon)^2 / 2$.",
            "Exponentiate, and round down: $M = #answer$.",
        ],
        solve=_solve_model_count,
        is_integer=True,
    ),
    Problem(
        key="p6",
        title="The squared-error penalty",
        path="",
        options={**_SIZES, "eta": _ETAS, "B": (0.6, 0.75, 0.8, 1.2, 1.5)},
        prompt="True values and predictions lie in $[-#B, #B]$. What is the penalty in the squared-error bound, with "
        r"$n = #n$, $M = #M$, $\delta = #delta$ and $\eta = #eta$?",
        steps=[
            r"The largest loss is $L = 4 \cdot {#B}^2 = #step$.",
            r"The penalty is $$\frac{1/#eta + 2/3}{1 - #eta} \cdot \frac{#step \log(#M / #delta)}{#n}$$ $= #answer$.",
        ],
        solve=_solve_squared_penalty,
    ),
    Problem(
        key="p7",
        title="The squared-error bound",
        path="",
        options={**_SIZES, "eta": _ETAS, "r_star": _ORACLE_RISKS, "epsilon": _EPSILONS},
        prompt=r"Take $L = 1$, $n = #n$, $M = #M$, $\delta = #delta$, $\eta = #eta$, $\varepsilon = #epsilon$ and "
        "$R^* = #r_star$. What is the squared-error bound on the [[winner]]’s [[risk]]?",
        steps=[
            r"The penalty is $$\frac{1/#eta + 2/3}{1 - #eta} \cdot \frac{\log(#M / #delta)}{#n}$$ $= #step$.",
            r"The bound is $$\frac{1 + #eta}{1 - #eta} \cdot #r_star + #step + \frac{#epsilon}{1 - #eta}$$ "
            "$= #answer$.",
        ],
        solve=_solve_squared_bound,
    ),
    Problem(
        key="p8",
        title="The floor",
        path="",
        options={"eta": _ETAS, "r_star": _ORACLE_RISKS, "epsilon": _EPSILONS},
        prompt=r"Keep $\eta = #eta$, $\varepsilon = #epsilon$ and $R^* = #r_star$, and let $n$ grow without limit. "
        "What [[excess]] does the squared-error bound promise in the limit?",
        steps=[
            "The penalty vanishes. Subtract $R^*$ from the other two terms.",
            r"That leaves $$\frac{2 \cdot #eta \cdot #r_star + #epsilon}{1 - #eta} = #answer$$.",
        ],
        solve=_solve_floor,
    ),
    Problem(
        key="p9",
        title="The best balance",
        path="",
        options={**_SIZES, "r_star": _ORACLE_RISKS},
        prompt=r"Take $L = 1$, $n = #n$, $M = #M$, $\delta = #delta$, $\varepsilon = 0$ and $R^* = #r_star$. Which "
        r"$\eta$ minimizes the squared-error bound? It helps to substitute $u = \eta/(1 - \eta)$.",
        steps=[
            r"With $q = \log(#M / #delta) / #n$, the bound is a constant plus $(2R^* + 5q/3)u + q/u$.",
            r"Its derivative is zero at $$u = \sqrt{\frac{q}{2 \cdot #r_star + 5q/3}}$$ $= #step$.",
            r"So $\eta = u/(1 + u) = #answer$.",
        ],
        solve=_solve_best_eta,
    ),
    Problem(
        key="p10",
        title="A search stopped early",
        path="tolerance",
        options={
            **_SIZES,
            "best": _list_thousandths(300, 350),
            "lower": _list_thousandths(220, 280),
            "improvement": _list_thousandths(1, 5),
        },
        prompt="A search stops at a score of {best}, after a last improvement of {improvement}. It has proved that no "
        r"model scores below {lower}. With losses from 0 to 1, $n = #n$, $M = #M$ and $\delta = #delta$, what "
        "[[excess]] does Hoeffding’s bound promise?",
        steps=[_PENALTY_STEP, "Add the proven gap: $#step + (#best - #lower) = #answer$."],
        solve=_solve_early_stop,
    ),
    Problem(
        key="p11",
        title="Duplicated examples",
        path="tolerance",
        options={"rows": range(1200, 9001, 120), "copies": (2, 3, 5, 6, 8, 10), "M": _SIZES["M"], "delta": (0.05, 0.1)},
        prompt="A test set has {rows} rows, but holds each of its independent examples {copies} times. With losses "
        r"from 0 to 1, $M = #M$ and $\delta = #delta$, what is the valid penalty in Hoeffding’s bound?",
        steps=[
            "There are $n = #rows / #copies = #step$ independent examples.",
            r"The penalty is $$2\sqrt{\frac{\log(2 \cdot #M / #delta)}{2 \cdot #step}} = #answer$$.",
        ],
        solve=_solve_duplicates,
    ),
    Problem(
        key="p12",
        title="Examples for a mixture",
        path="averaging",
        options={"target": _list_thousandths(10, 60), "M": _SIZES["M"], "delta": _SIZES["delta"]},
        prompt=r"An exactly fitted mixture has an [[excess]] of at most $5L \log(M^2/\delta)/n$. With $L = 1$, "
        r"$M = #M$ and $\delta = #delta$, what is the smallest $n$ that promises an excess of at most {target}?",
        steps=[r"Solve for $n$: $$n \ge \frac{5 \log({#M}^2 / #delta)}{#target}$$. Round up: $n = #answer$."],
        solve=_solve_mixture,
        link_note="That page has $L = 4$, so its bound at your $n$ is four times your target.",
        is_integer=True,
    ),
]
