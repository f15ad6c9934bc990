"""Five practice problems with fixed numbers, each on the page that can check it. `lesson=homework` opens them."""

from oracle_core import allowed_M, best_eta, excess_law, hoeffding_bound, required_n
from oracle_ui.framework.lesson import Step
from oracle_ui.framework.number_format import format_integer, format_percent, format_result
from oracle_ui.framework.parameters import Values
from pages.theorems.squared_error import THEOREM

from .presets import TRADE_OFF, build_link


def build_steps() -> list[Step]:
    return [
        _build_required_n_step(),
        _build_allowed_m_step(),
        _build_best_eta_step(),
        _build_floor_step(),
        _build_wrong_choice_step(),
    ]


def _build_required_n_step() -> Step:
    setting: Values = {"M": 8, "delta": 0.05, "epsilon": 0.01}
    target = 0.05
    return Step(
        build_link("tolerance", setting, n=200, r_star=0.1, pick="worst"),
        "Take M = {M}, δ = {delta} and ε = {epsilon}. Work it out, then check it with Target.".format(**setting),
        f"How many examples bring Hoeffding’s excess to {target}? And if ε = {target}?",
        f"{format_integer(required_n(hoeffding_bound, target, **setting))}. With ε = {target}, no number will do.",
    )


def _build_allowed_m_step() -> Step:
    setting: Values = {"n": 1000, "delta": 0.1, "epsilon": 0.005}
    target = 0.12
    return Step(
        build_link("tolerance", setting, M=4, r_star=0.1, versus="M", pick="worst"),
        "You have {n:,} examples, δ = {delta} and ε = {epsilon}.".format(**setting),
        f"How many models may you try, for an excess of {target}?",
        f"{format_integer(allowed_M(hoeffding_bound, target, **setting))}.",
    )


def _build_best_eta_step() -> Step:
    eta = best_eta(**THEOREM.get_arguments(TRADE_OFF, omit="eta"))
    lowest = THEOREM.compute_bound(TRADE_OFF | {"eta": eta}).total
    return Step(
        build_link("", TRADE_OFF),
        f"The page says that η* = {format_result(eta)} is best, with a bound of {format_result(lowest)}. "
        "Derive both by calculus.",
        "Why could you not use that η on real data?",
        "It depends on R*, which you would not know.",
    )


def _build_floor_step() -> Step:
    setting, target = TRADE_OFF | {"epsilon": 0}, 0.03
    return Step(
        build_link("", setting, chart=2),
        f"Now put ε = 0, and keep η = {setting['eta']}.",
        f"Show that no number of examples brings this bound on the excess down to {target}.",
        f"It never falls below 2ηR*/(1 − η) = {format_result(THEOREM.compute_bound(setting).floor)}.",
    )


def _build_wrong_choice_step() -> Step:
    n, rivals, r_star, gap, epsilon = 200, 7, 0.3, 0.05, 0.01
    error_probability = excess_law([r_star] + [r_star + gap] * rivals, n, epsilon).exceeds(0)
    setting = {"situation": "ties", "n": n, "M": rivals + 1, "delta": 0.05, "epsilon": epsilon, "r_star": r_star}
    return Step(
        build_link("selection", setting, gap=gap, chart=2),
        f"{rivals} rivals are each {gap} worse than an oracle of risk {r_star}, with n = {n} and ε = {epsilon}. "
        f"One of them wins {format_percent(error_probability)} of the time, though δ = {setting['delta']}.",
        "Why does that contradict neither theorem?",
        f"The theorems limit the excess, which here is at most {gap}, and not the chance of a wrong choice.",
    )
