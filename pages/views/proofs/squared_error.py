"""The proof of the squared-error bound, on a seeded sample of 0/1 losses."""

from dataclasses import replace

import numpy as np

from oracle_core import Refusal
from oracle_core.experiment import CANDIDATE_COUNT, SAMPLE_SIZE, tied_risks
from oracle_core.proofs import BernsteinLadder, bernstein_deviation, bernstein_frames, bernstein_tail, union_bound
from oracle_core.sample import Sample, draw_sample
from oracle_core.validation import Numbers
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_integer, format_parameter, format_result
from oracle_ui.framework.parameters import Values
from oracle_ui.server.cache import memoize
from pages.theorems.squared_error import THEOREM, TOLERANCE_TEMPLATE

from .proof import Proof, TailBound, TailStep, render_definition, render_evaluation, render_symbols
from .squared_error_lines import LINES, get_allowance_template

_SAMPLE_KEYS = ("M", "r_star", "gap", "n", "seed")


def evaluate_proof(values: Values) -> Proof:
    _require_feasible(values)
    sample = _draw_sample(*(values[key] for key in _SAMPLE_KEYS))
    n, delta = values["n"], values["delta"]
    ladder = bernstein_frames(sample.empirical, sample.risks, n, delta, values["eta"], values["epsilon"])
    # The core's ladder starts from the variance bound. Line 2a, with the true variance, precedes that.
    exact_variance_rung = ladder.empirical_difference + bernstein_deviation(n, 1, delta, ladder.variance)
    rungs = np.hstack([ladder.stack_columns([ladder.excess, exact_variance_rung]), ladder.rungs[..., 1:]])
    numbers = values | {
        "L": 1,
        "winner_risk": ladder.pick_risk,
        "winner_score": ladder.pick_empirical,
        "oracle_score": ladder.oracle_empirical,
        "excess": ladder.excess,
        "difference": ladder.empirical_difference,
        "variance": ladder.variance,
        "S": ladder.risk_sum,
        "q_single": ladder.q_single,
        "q": ladder.q_union,
    }
    return Proof(
        lines=LINES,
        ladder=replace(ladder, rungs=rungs),
        numbers=numbers,
        reason_fields={
            name: format_result(getattr(ladder, name)) for name in ("variance", "variance_bound", "optimization")
        },
        idea="Small [[risk|risks]] make [[score|scores]] vary little, which leaves little room for luck",
        legend=format_html(
            r"$\Delta$: the excess.<br>$D_n$: the winner’s score minus the oracle’s.<br>"
            r"$S = R(\hat g) + R^*$, $q = \log(M/\delta)/n$."
        ),
        subject="excess",
        axis_start=0,
        tail=_build_tail_bound(ladder, numbers),
        list_quantities=lambda: _list_quantities(ladder, numbers),
    )


def is_infeasible(values: Values) -> Numbers:
    """Return whether some model's risk would exceed 1."""
    gap = np.where(values["M"] > 1, values["gap"], 0)
    rival_risk = np.round(np.minimum(values["r_star"], 1) + gap, 14)  # as `tied_risks` rounds it
    return (values["r_star"] > 1) | (rival_risk > 1)


def estimate_frame_cost(values: Values) -> Numbers:
    """Return the milliseconds for each frame. A batch is padded to its largest M, and redraws only a changed sample."""
    redraws_sample = any(np.ndim(values[key]) for key in _SAMPLE_KEYS)
    return 0.25 + min(np.max(values["M"]), CANDIDATE_COUNT.high) * (0.0018 if redraws_sample else 0.0003)


def export_latex(proof: Proof) -> str:
    return THEOREM.format_latex(proof.numbers, "excess")


def export_python(proof: Proof) -> str:
    numbers = proof.numbers
    arguments = ", ".join(f"{key}={numbers[key]!r}" for key in ("n", "delta", "eta", "epsilon"))
    return (
        "from oracle_core import bernstein_ladder\n"
        "from oracle_core.experiment import tied_risks\n"
        "from oracle_core.proofs import bernstein_deviation\n"
        "from oracle_core.sample import draw_sample\n\n"
        f"risks = tied_risks(M={numbers['M']}, r_star={numbers['r_star']}, gap={numbers['gap']})\n"
        f"sample = draw_sample(risks, n={numbers['n']}, seed={numbers['seed']})\n"
        f"chain = bernstein_ladder(sample.empirical, sample.risks, {arguments})\n"
        f"allowance = bernstein_deviation(n={numbers['n']}, M=1, delta={numbers['delta']}, variance=chain.variance)\n"
        "print(chain.excess, chain.empirical_difference + allowance, *chain.rungs[1:])  # each line\n"
        "print(chain.allowance_union)  # the deviation\n"
    )


@memoize
def _draw_sample(M: Numbers, r_star: Numbers, gap: Numbers, n: Numbers, seed: int) -> Sample:
    return draw_sample(tied_risks(M, r_star, gap), n, seed)


def _require_feasible(values: Values) -> None:
    for key, noun, domain in (("n", "examples", SAMPLE_SIZE), ("M", "models", CANDIDATE_COUNT)):
        if np.any(values[key] > domain.high):
            raise Refusal(
                f"This proof draws a sample, which can have at most {format_integer(domain.high)} {noun}. Lower {key}."
            )
    if np.any(is_infeasible(values)):
        raise Refusal(
            f"R* = {format_parameter(values['r_star'])} and a gap of {format_parameter(values['gap'])} would put a "
            "risk above 1, the largest possible loss. Lower one of them."
        )


def _list_quantities(ladder: BernsteinLadder, numbers: Values) -> list[Html]:
    variance = render_definition(
        "variance", r"#winner_risk \cdot (1 - #winner_risk) + #r_star \cdot (1 - #r_star)", numbers
    )
    return [
        render_definition("difference", "#winner_score - #oracle_score", numbers),
        format_html("$V = 0$, as the oracle won") if ladder.pick == ladder.oracle else variance,
        render_definition("S", "#winner_risk + #r_star", numbers),
        render_definition("q_single", r"\log(1 / #delta) / #n", numbers),
        render_definition("q", r"\log(#M / #delta) / #n", numbers),
        render_symbols(TOLERANCE_TEMPLATE)
        + render_evaluation("{} = " + TOLERANCE_TEMPLATE, numbers, ladder.optimization),
    ]


def _build_tail_bound(ladder: BernsteinLadder, numbers: Values) -> TailBound:
    n, M, variance, allowance = numbers["n"], numbers["M"], ladder.variance_bound, ladder.allowance_union
    probability, template = bernstein_tail(n, allowance, variance), r"\exp(-#n \cdot #q)"
    steps = (
        TailStep(
            format_html("One model: Bernstein’s [[tail|tail bound]]"), r"P(\Delta - D_n > a) \le", template, probability
        ),
        TailStep(
            format_html("Any model: the [[union|union bound]]"),
            r"P(\text{any of them}) \le",
            rf"#M \cdot {template}",
            union_bound(probability, M),
        ),
        TailStep(
            format_html(r"That is $\delta$ at $q = \log(M/\delta)/n$"), "a =", get_allowance_template(), allowance
        ),
    )
    return TailBound(
        steps=steps,
        claim=format_html(
            "the scores understate no model’s [[excess]] by more than its allowance: "
            '<b class="penalty">{a}</b> for this [[winner]]',
            a=format_result(allowance),
        ),
        conclusion=format_html(
            r"That is the allowance in line 3. Each model has its own $S = 2R^* + \Delta$, and so its own $a$; the "
            "curves use the winner’s, $S = #S$.",
            S=format_result(ladder.risk_sum),
        ),
        compute_probability=lambda deviation: bernstein_tail(n, deviation, variance),
        compute_deviation=lambda delta: bernstein_deviation(n, M, delta, variance),
        observed_deviation=ladder.excess - ladder.empirical_difference,
    )
