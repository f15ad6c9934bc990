"""From one model to all of them: a tail bound, its union over M, and the deviation at which that equals δ."""

import numpy as np

from oracle_core.proofs import union_bound
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Handle, Label, Mark, round_axis_limit
from oracle_ui.framework.html import Html, format_html, join_html
from oracle_ui.framework.number_format import format_frequency, format_integer, format_parameter, format_result
from oracle_ui.framework.page import KeyResult
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import DELTA

from .navigation import render_navigation
from .proof import Proof, render_evaluation, render_symbols

_GRID = np.r_[np.linspace(0, 1.3, 27), 1.5, 1.75, 2, 2.5, 3]  # multiples of the solved deviation
_MIN_PROBABILITY = 1e-300  # the axis is logarithmic


def build_key_result(proof: Proof) -> KeyResult:
    deviation = proof.tail.compute_deviation(proof.numbers["delta"])
    return KeyResult(format_result(deviation), "the allowance for luck", "penalty")


def render_lead(proof: Proof) -> Html:
    M = proof.numbers["M"]
    return format_html(
        "Bound the chance that one [[model]] is very lucky{union}. Then, at least {frequency}, {claim}.",
        union=select_per_frame(M > 1, f", and multiply it by {format_integer(M)} to cover them all"),
        frequency=format_frequency(proof.numbers["delta"]),
        claim=proof.tail.claim,
    )


def render_steps(proof: Proof) -> Html:
    items = (
        format_html(
            '<li><b>{title}</b><span class="claim">{claim}</span><span class="evaluation">{evaluation}</span></li>',
            title=step.title,
            claim=render_symbols(f"{step.prefix} {step.template}", display=True),
            evaluation=render_evaluation(step.template, proof.numbers, step.value),
        )
        for step in proof.tail.steps
    )
    return format_html('<ol class="tail-steps">{items}</ol>', items=join_html(items))


def render_handout_text(proof: Proof) -> Html:
    return join_html(
        format_html("<p>{title}: {claim}</p>", title=step.title, claim=render_symbols(f"{step.prefix} {step.template}"))
        for step in proof.tail.steps
    )


def build_chart(proof: Proof) -> Chart:
    tail, M, delta = proof.tail, proof.numbers["M"], proof.numbers["delta"]
    solution = tail.compute_deviation(delta)
    deviations = solution * _GRID
    probabilities = tail.compute_probability(deviations)
    observed = np.where(tail.observed_deviation >= 0, tail.observed_deviation, np.nan)
    marks = [
        Mark("hline", "muted", None, delta, "chance of failure δ"),
        Mark("dotted", "ink", deviations, _mask_underflow(probabilities), "one model"),
        Mark("line", "penalty", deviations, _mask_underflow(union_bound(probabilities, M)), "any of the M models"),
        Mark("vline", "winner", observed, None, "this sample’s deviation"),
        Mark("point", "penalty", solution, delta, "the union bound meets δ"),
    ]
    # One curve is labelled below δ and the other above it, so that the labels cannot collide.
    single_x, union_x = 0.95 * solution, tail.compute_deviation(np.minimum(np.sqrt(delta), 0.7))
    union_text = select_per_frame(M > 1, f"any of the {format_integer(M)}")
    labels = [
        Label(f"a = {format_result(solution)}", "penalty", solution, delta, "above"),
        Label("one model", "ink", single_x, _mask_underflow(tail.compute_probability(single_x)), "left"),
        Label(union_text, "penalty", union_x, union_bound(tail.compute_probability(union_x), M), "right"),
        Label(f"δ = {format_parameter(delta)}", "muted", None, delta, "above"),
        Label(f"this sample: {format_result(tail.observed_deviation)}", "winner", observed, delta / M / 4, "right"),
    ]
    return Chart(
        f"tails-of-{len(proof.lines)}",
        "From one model to all of them",
        format_html(r"The solid curve falls to $\delta$ at $a$. ") + tail.conclusion,
        Axis("deviation a", 0, round_axis_limit(1.5 * float(np.max(solution)))),
        Axis("bound on the chance P", max(float(np.min(delta / M)) / 10, _MIN_PROBABILITY), 1, log=True),
        marks,
        labels,
        handles=[Handle(DELTA, "y")],
        actions=render_navigation({"chart": "1"}, {}),
    )


def _mask_underflow(probabilities: Array) -> Array:
    return np.where(probabilities > _MIN_PROBABILITY, probabilities, np.nan)
