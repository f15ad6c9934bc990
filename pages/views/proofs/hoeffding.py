"""The proof of Hoeffding's bound, on a table of losses."""

import numpy as np

from oracle_core import deviation_bound
from oracle_core.proofs import Pathwise, hoeffding_tail, pathwise_frames, union_bound
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.code_export import format_python_call, format_python_script
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.parameters import Values
from pages.theorems.formula import render_numbers
from pages.theorems.hoeffding import DEVIATION_TEMPLATE, THEOREM
from pages.theorems.theorem import render_vacuous_warning

from .proof import Line, Proof, TailBound, TailStep, format_model_name

LINES = (
    Line(
        1,
        "1",
        "line 1",
        "#winner_risk",
        "Real life hides the [[winner]]’s [[risk]]. Each line will swap one piece for something at least as large.",
        reading="winner’s risk",
    ),
    Line(
        2,
        "2",
        "line 2",
        "#winner_score + #d",
        "No [[score]] lies more than $d$ from its [[risk]], so the winner’s risk is at most its score plus $d$.",
        reading="winner’s score {winner_score} + luck {d}",
    ),
    Line(
        3,
        "3",
        "line 3",
        "#min_score + #epsilon + #d",
        r"The search returns a [[score]] within the [[tolerance]] $\varepsilon$ of the lowest. No other line uses how "
        "the winner was chosen.",
        ("epsilon",),
        reading="lowest score {min_score} + tolerance + luck",
    ),
    Line(
        4,
        "4",
        "line 4",
        "#oracle_score + #epsilon + #d",
        "The [[oracle]] $g^*$ is one of the models, so its [[score]] cannot be below the lowest.",
        reading="oracle’s score {oracle_score} + tolerance + luck",
    ),
    Line(
        5,
        "5",
        "line 5",
        r"#r_star + #epsilon + 2 \cdot #d",
        "The oracle’s score is within $d$ of its risk too. This sample has $d = #d$; to cover other samples, the "
        "theorem puts $a = #a$ in its place. The tail bound shows why.",
        reading="oracle’s risk + tolerance + twice the luck",
    ),
)
_QUOTED_NAMES = ("d", "a", "winner_score", "min_score", "oracle_score")


def evaluate_proof(values: Values) -> Proof:
    risks, losses = _split_table(values)
    ladder = pathwise_frames(losses.mean(axis=0), risks, values["epsilon"])
    n, M = losses.shape
    numbers = values | {
        "n": n,
        "M": M,
        "r_star": float(risks.min()),
        "winner_risk": ladder.pick_risk,
        "winner_score": ladder.pick_empirical,
        "min_score": ladder.smallest_empirical,
        "oracle_score": ladder.oracle_empirical,
        "d": np.round(ladder.deviation, 14),
        "a": deviation_bound(n, M, values["delta"]),
    }
    return Proof(
        lines=LINES,
        ladder=ladder,
        numbers=numbers,
        reason_fields={name: format_result(numbers[name]) for name in _QUOTED_NAMES},
        idea="[[score|Scores]] lie close to [[risk|risks]], so a low score cannot hide a high risk",
        legend=format_html(
            "The <b>luck</b> $d$ is the farthest that any model’s score lies from its risk. On this sample, $d = #d$.",
            d=format_result(numbers["d"]),
        ),
        subject="risk",
        axis_start=float(risks.min()),
        tail=_build_tail_bound(numbers),
        list_quantities=lambda: _list_quantities(ladder, numbers),
    )


def estimate_frame_cost(values: Values) -> Numbers:
    return 0.15


def export_latex(proof: Proof) -> str:
    return THEOREM.format_latex(proof.numbers, "total")


def export_python(proof: Proof) -> str:
    numbers = proof.numbers
    risks, losses = _split_table(numbers)
    sample = {"losses": losses.tolist(), "risks": risks.tolist(), "epsilon": numbers["epsilon"]}
    tail_arguments = {key: numbers[key] for key in ("n", "M", "delta")}
    lines = [
        f"chain = {format_python_call('pathwise_comparison', sample)}",
        "print(*chain.rungs)  # each line",
        f"print({format_python_call('deviation_bound', tail_arguments)})  # a",
        THEOREM.format_python(numbers, "total") + "  # the theorem",
    ]
    return format_python_script(["pathwise_comparison", "deviation_bound", "hoeffding_bound"], lines)


def _split_table(values: Values) -> tuple[Array, Array]:
    """Return the M risks and the n × M losses."""
    table = np.array(values["table"])
    return table[:, 0], table[:, 1:].T


def _list_quantities(ladder: Pathwise, numbers: Values) -> list[Html]:
    index = int(ladder.deviations.argmax())
    farthest = numbers | {"score": float(ladder.empirical[index]), "risk": float(ladder.risks[index])}
    quantities = (
        (r"R_n(\hat g) = #winner_score", "the mean loss of the winner", ladder.pick),
        (r"\min R_n = #min_score", "the lowest mean loss, that of", int(ladder.empirical.argmin())),
        ("R_n(g^*) = #oracle_score", "the mean loss of the oracle", ladder.oracle),
        ("d = |#score - #risk| = #d", "the deviation of", index),
    )
    return [
        render_numbers(template, farthest, display=False) + f", {description} {format_model_name(model)}"
        for template, description, model in quantities
    ]


def _build_tail_bound(numbers: Values) -> TailBound:
    n, M, a = numbers["n"], numbers["M"], numbers["a"]
    probability, bound = hoeffding_tail(n, a), THEOREM.compute_bound(numbers)
    template = r"2 \cdot \exp(-2 \cdot #n \cdot #a^2)"
    steps = (
        TailStep(
            format_html("One model: Hoeffding’s [[tail|tail bound]]"), r"P(|R_n - R| > a) \le", template, probability
        ),
        TailStep(
            format_html("Any model: the [[union|union bound]]"),
            r"P(d > a) \le",
            r"2 \cdot #M \cdot \exp(-2 \cdot #n \cdot #a^2)",
            union_bound(probability, M),
        ),
        TailStep(format_html(r"Set that to $\delta$, and solve"), "a =", DEVIATION_TEMPLATE, a),
    )
    return TailBound(
        steps=steps,
        claim=format_html('no [[score]] is more than <b class="penalty">{a}</b> from its [[risk]]', a=format_result(a)),
        conclusion=format_html(
            r"Put $a$ in place of $d$, and the chain ends on the theorem: $R^* + \varepsilon + 2a = #total$.{warning}",
            total=format_result(bound.total),
            warning=render_vacuous_warning({}, bound),
        ),
        compute_probability=lambda deviation: hoeffding_tail(n, deviation),
        compute_deviation=lambda delta: deviation_bound(n, M, delta),
        observed_deviation=numbers["d"],
    )
