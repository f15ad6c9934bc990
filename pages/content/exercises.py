"""The questions and pitfalls, each with the path of the page that lists it."""

import math
from typing import Any

from oracle_core import Bound, hoeffding_bound, loss_bound, optimization_gap, squared_error_bound
from oracle_ui.framework.exercise import AnswerField, Exercise
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.page import Preset


def _compute_bound(**changes: Any) -> Bound:
    """Return a squared-error bound. With no `changes`, L log(M/δ)/n is 1, so the penalty equals its coefficient."""
    setting: dict[str, Any] = {"n": 1, "M": 1, "delta": 1 / math.e, "eta": 0.5, "L": 1, "r_star": 0}
    return squared_error_bound(**setting | changes)


_UNIT_BOUND = _compute_bound()
_ROUNDING_BOUND = _compute_bound(n=200, M=10, delta=0.05, eta=0.25, L=4, r_star=0.08)

QUESTIONS = [
    Exercise(
        "tolerance",
        r"A search hands back a model that scored 0.18. The lowest score was 0.15. How small may $\varepsilon$ be?",
        "{value_1}: the gap itself. Any larger tolerance is true too, and says less.",
        [
            AnswerField(
                "Smallest ε",
                optimization_gap([0.18, 0.15], 0),
                {
                    0.18: r"That is the model’s score; $\varepsilon$ is a distance.",
                    0.2: r"$\varepsilon$ is a difference of scores, not a ratio.",
                },
            )
        ],
        Preset("tolerance", {"M": 2, "risks": (0.18, 0.15), "pick": "1", "epsilon": 0.03}, chart=2),
    ),
    Exercise(
        "selection",
        "The data chose the winner. Why may we still trust its interval?",
        "The union bound’s intervals hold for all $M$ models at once, so they hold for whichever is chosen. Intervals "
        "made for one model do not: among many models some stray outside theirs, and selection seeks those out.",
        demonstration=Preset("selection", {"situation": "useless", "n": 200, "M": 1000, "band": "single"}),
    ),
    Exercise(
        "tolerance",
        "Which part of the bound would a perfect search remove, and which part would stay?",
        r"It would remove $\varepsilon$. The penalty would stay: it pays for scores that differ from the risks.",
        demonstration=Preset("tolerance", {"epsilon": 0, "pin": {"epsilon": 0.1}}),
    ),
    Exercise(
        "tolerance",
        r"Keep $M$ and $\delta$, and collect four times the data. By what factor is the penalty multiplied?",
        r"{value_1}. It falls like $1/\sqrt{n}$, towards 0, while $\varepsilon$ stays where it is.",
        [
            AnswerField(
                "Factor",
                hoeffding_bound(800, 8, 0.05).penalty / hoeffding_bound(200, 8, 0.05).penalty,
                {0.25: "$n$ stands under a square root.", 2: "That is what the penalty is divided by."},
            )
        ],
        Preset("tolerance", {"n": 800, "pin": {"n": 200}}),
    ),
    Exercise(
        "tolerance",
        r"A search stops because its last step hardly changed anything. Has it earned a small $\varepsilon$?",
        r"No. $\varepsilon$ measures the distance to the lowest score, and a slow stretch can lie far above that.",
        demonstration=Preset("solver"),
    ),
    Exercise(
        "",
        "True values and predictions both stay within $[-2, 2]$. How large can a squared loss be?",
        "{value_1}. The two can be $2B = 4$ apart, and $L$ is the square of that.",
        [
            AnswerField(
                "L",
                loss_bound(2),
                {4: "The two can be 4 apart; now square that.", 8: "Square all of $2B$, not $B$ alone."},
            )
        ],
        Preset("", {"B": 2}),
    ),
    Exercise(
        "",
        "Whose risk is $R^*$, and why might some other way of predicting do better?",
        "It belongs to the best of the $M$ models. The best of all predictions is the conditional mean, and nothing "
        "says that the dictionary holds it.",
    ),
    Exercise(
        "",
        r"Double the number of models and keep $n$. How much is added to $\log(M/\delta)$?",
        r"$\log 2$ = {value_1}, whatever $M$ was. The penalty grows by a fixed amount; it does not double.",
        [
            AnswerField(
                "Added",
                _compute_bound(M=2).penalty / _UNIT_BOUND.penalty - 1,
                {
                    math.log10(2): "That is the logarithm to base 10; here logarithms are natural.",
                    1: "That is the logarithm to base 2; here logarithms are natural.",
                    2: "$M$ is multiplied by 2. What does that add to its logarithm?",
                },
            )
        ],
        Preset("", {"M": 10, "pin": {"M": 5}}),
    ),
    Exercise(
        "",
        "You know that the true values are bounded. What else must you know before you use $L = 4B^2$?",
        "That the predictions are bounded too. One wild prediction makes a squared loss as large as you like.",
        demonstration=Preset("assumptions", {"scenario": "unbounded"}),
    ),
    Exercise(
        "",
        r"Put $\eta = 1/2$. What multiplies $R^*$, and what multiplies $L \log(M/\delta)/n$?",
        "$(1 + 1/2)/(1 - 1/2)$ = {value_1}, and $(2 + 2/3)/(1 - 1/2) = 16/3$ = {value_2}.",
        [
            AnswerField(
                "Oracle factor", _UNIT_BOUND.oracle_factor, {1.5: r"That is $1 + \eta$; now divide by $1 - \eta$."}
            ),
            AnswerField(
                "Coefficient",
                _UNIT_BOUND.penalty,
                {
                    10 / 3: r"That is the sharp form’s, with $1/(2\eta)$. The stated bound has $1/\eta$.",
                    8 / 3: r"That is $1/\eta + 2/3$; now divide by $1 - \eta$.",
                    14 / 3: r"Dividing by $1 - \eta$ doubles the 2/3 as well.",
                },
            ),
        ],
        Preset("", {"eta": 0.5}),
    ),
    Exercise(
        "solver",
        r"A search’s best score is 0.31, and it has proved that no model scores below 0.27. What is its $\varepsilon$?",
        "{value_1}: the best score minus the proven lower bound. The true gap may be smaller, but is unknown.",
        [AnswerField("Proven gap", optimization_gap([0.31, 0.27], 0), {0.27: "That bounds the scores, not the gap."})],
        Preset("solver", {"rule": "budget"}),
    ),
    Exercise(
        "solver",
        "The penalty is 0.10 and the proven gap 0.01. By how much could more searching lower the bound?",
        "By 0.01 at most. Searching shrinks only the gap; the penalty needs more examples.",
        demonstration=Preset("solver", {"rule": "certified"}, chart=3),
    ),
    Exercise(
        "assumptions",
        "A test set of 2,000 rows holds each example 10 times. By what factor is Hoeffding’s penalty too small "
        "if you count rows?",
        r"$\sqrt{10}$ = {value_1}. There are only 200 independent examples.",
        [
            AnswerField(
                "Ratio",
                hoeffding_bound(200, 10, 0.05).penalty / hoeffding_bound(2000, 10, 0.05).penalty,
                {10: "$n$ stands under a square root."},
            )
        ],
        Preset("assumptions", {"scenario": "duplicates"}),
    ),
    Exercise(
        "averaging",
        r"A fair coin gives $Y = \pm 1/2$. Two models always predict $1/2$ and $-1/2$. Under squared loss, what is "
        "the excess of their average?",
        "Each model has risk 1/2. Their average predicts 0 and has risk 1/4, so its excess is −1/4.",
        demonstration=Preset("averaging", {"n": 400}),
    ),
    Exercise(
        "averaging",
        "With 100 times the data, what divides the floor for selection, and what divides the mixture’s penalty?",
        r"About 10, and 100: the floor falls like $1/\sqrt{n}$, and the mixture’s penalty like $1/n$.",
        demonstration=Preset("averaging", chart=4),
    ),
]

PITFALLS = [
    Exercise(
        "proofs",
        "“One loss in the table is far from the risk, so the deviation is large.”",
        "A single loss may land anywhere from 0 to 1. Hoeffding’s inequality concerns the average of all $n$.",
    ),
    Exercise(
        "tolerance",
        r"“The search was nearly exact, so I can leave $\varepsilon$ out.”",
        r"Without $\varepsilon$ the bound covers only the lowest score. A rival just inside the "
        r"window can win every time.",
        demonstration=Preset("assumptions", {"scenario": "no_tolerance"}),
    ),
    Exercise(
        "tolerance",
        r"“My solver’s stopping threshold is my $\varepsilon$.”",
        "Only if it proves a gap to the lowest score, as a duality gap does. A step size proves none.",
        demonstration=Preset("solver"),
    ),
    Exercise(
        "selection",
        "“I adjusted the winner a little afterwards; the bound still covers it.”",
        "The union bound paid for $M$ fixed models. The adjusted one is not among them, and needs its own guarantee.",
        demonstration=Preset("assumptions", {"scenario": "outside"}),
    ),
    Exercise(
        "selection",
        "“The theorem is proved, so the intervals hold on every sample.”",
        r"They may fail on a share $\delta$ of samples, and you cannot tell which. Checking one "
        r"sample is a different claim.",
        demonstration=Preset(
            "selection", {"situation": "useless", "n": 200, "M": 1, "delta": 0.5, "seed": 34, "band": "union"}
        ),
    ),
    Exercise(
        "compare",
        "“$R^*$ is the noise that no model could remove.”",
        "It is only the best risk in this dictionary. A poor dictionary has a large $R^*$, which "
        "lifts the curve as well.",
        demonstration=Preset("compare", {"r_star": 0.3, "pin": {"r_star": 0.05}}),
    ),
    Exercise(
        "your_data",
        "“My true values lie in $[-1, 1]$, so $L = 4$.”",
        "Only if every model’s predictions are kept within $[-1, 1]$ too. Clip them, by a rule fixed beforehand.",
        demonstration=Preset("assumptions", {"scenario": "unbounded"}),
    ),
    Exercise(
        "compare",
        "“The squared-error bound is $R^*$ plus a penalty that vanishes like $1/n$.”",
        r"$R^*$ is multiplied by $(1 + \eta)/(1 - \eta)$, which is above 1. At a fixed $\eta$ the "
        r"bound levels off, and above $R^*$.",
        demonstration=Preset("assumptions", {"scenario": "no_factor"}),
    ),
    Exercise(
        "",
        r"“At $\eta = 1/2$ the penalty’s coefficient is 10/3.”",
        r"The factor $1/(1 - \eta) = 2$ multiplies both $1/\eta$ and 2/3, which makes 16/3.",
        demonstration=Preset("", {"eta": 0.5}),
    ),
    Exercise(
        "",
        f"“{format_result(_ROUNDING_BOUND.oracle_term)} + {format_result(_ROUNDING_BOUND.penalty)} "
        "gives the bound to four decimals.”",
        f"Rounded terms can add up wrongly. Add first: the bound is {format_result(_ROUNDING_BOUND.total)}.",
        demonstration=Preset("", {"n": 200, "M": 10, "delta": 0.05, "epsilon": 0, "B": 1, "r_star": 0.08}),
    ),
]
