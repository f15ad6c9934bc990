"""The panels below the first screen, and the statement of the experiment."""

import numpy as np

from oracle_core.selection.simulation import Trials, compute_failure_interval
from oracle_ui.framework.components import render_panel, render_table
from oracle_ui.framework.html import Html, format_html, join_html
from oracle_ui.framework.number_format import format_integer, format_parameter, format_percent, format_result
from pages.theorems import THEOREMS

from .class_activity import render_instructions
from .observed_scores import MAX_TABLE_ROWS, ObservedScores
from .outcome import MIN_PROBABILITY, Outcome, format_probability
from .situation import TRIAL_COUNT


def render_statement() -> Html:
    return format_html(
        "<h3>The experiment</h3><p>Each model’s [[loss|losses]] are independent and 0 or 1, so $L = 1$. (The three "
        "constant predictors say 0, ½ and 1 about one shared coin flip, and pay the squared miss.) Of the models "
        "within the [[tolerance]] of the lowest score, the <b>worst</b> is made the winner, since the theorems must "
        r"cover that choice. So ties go against the oracle. A bound that has an $\eta$ gets the best one.</p>"
        "<p>[[hardest|Worst-case luck]] is the worst of one family of risks. Other risks may be worse still.</p>"
    ) + join_html(theorem.render_statement() for theorem in THEOREMS)


def render_details(outcome: Outcome, observed: ObservedScores, shows_class_tab: bool) -> Html:
    trials = outcome.run_trials()
    return join_html(
        [
            render_instructions() if shows_class_tab else "",
            _render_bounds_panel(outcome),
            _render_failures_panel(outcome, trials, observed),
            _render_law_panel(outcome, trials),
            _render_sample_panel(outcome, observed),
        ]
    )


def _render_bounds_panel(outcome: Outcome) -> Html:
    gap, max_excess = outcome.situation.hardest_gap, outcome.laws.largest.item()
    rows = (
        (
            bound.name,
            format_result(bound.excess),
            f"{bound.excess / gap:,.2f} times worst-case luck" if gap else "–",
            "says nothing: every model meets it" if bound.excess >= max_excess else "",
        )
        for bound in outcome.bounds
    )
    explanation = format_html(
        "<p>No bound that always holds can allow less than [[hardest|worst-case luck]], {gap}. The "
        r"[[sharp|sharp form]] is the squared-error bound as its proof leaves it, and both have their best $\eta$.</p>",
        gap=format_result(gap),
    )
    table = render_table("The bounds", ("Bound", "Excess allowed", "How loose", "Remark"), rows)
    return render_panel("What each bound allows", table + explanation)


def _render_failures_panel(outcome: Outcome, trials: Trials, observed: ObservedScores) -> Html:
    miss_rate = np.mean(trials.deviation > observed.half_width)
    events = [(f"Some interval of ±{format_result(observed.half_width)} misses", miss_rate, "–")]
    levels = [(f"{bound.name} fails", bound.excess) for bound in outcome.bounds]
    for name, level in [*levels, ("The winner is worse than the oracle", 0)]:
        events.append((name, trials.law.exceeds(level), outcome.format_tail_probability(level)))
    counts = np.round([TRIAL_COUNT * rate for _, rate, _ in events])
    lows, highs = compute_failure_interval(counts, TRIAL_COUNT)
    rows = (
        (name, format_integer(count), f"{format_percent(low)} to {format_percent(high)}", exact_probability)
        for (name, _, exact_probability), count, low, high in zip(events, counts, lows, highs, strict=True)
    )
    explanation = format_html(
        r"<p>A bound may fail with a [[delta|chance]] of $\delta = #delta$. A count of zero does not prove that it "
        "never does: read its interval. A bound can hold even when a model’s interval misses.</p>",
        delta=format_parameter(outcome.situation.delta),
    )
    table = render_table("Failures", ("Event", "Count", "95% interval for its chance", "Exact chance"), rows)
    return render_panel(f"Failures in {format_integer(TRIAL_COUNT)} simulated samples", table + explanation)


def _render_law_panel(outcome: Outcome, trials: Trials) -> Html:
    laws = outcome.laws
    rows = (
        (
            format_result(laws.excess[index]),
            format_probability(laws.probability[index]),
            format_percent(trials.law.probability[index]),
        )
        for index in np.sort(np.argsort(-laws.probability, kind="stable")[:MAX_TABLE_ROWS])
    )
    title = "How often each excess occurs"
    if len(laws.excess) > MAX_TABLE_ROWS:
        title += f": the {MAX_TABLE_ROWS} likeliest (the CSV has all)"
    body = render_table("The law", ("Excess", "Exact chance", "Simulated"), rows)
    if laws.exceeds(0).item() > MIN_PROBABILITY:
        body += format_html("<p>The mean excess is {mean}.</p>", mean=format_result(laws.mean))
    return render_panel(title, body)


def _render_sample_panel(outcome: Outcome, observed: ObservedScores) -> Html:
    risks, winner = outcome.sample.risks.tolist(), outcome.winner.item()
    roles = ["oracle" if risk == outcome.situation.r_star else "" for risk in risks]
    roles[winner] = "winner, oracle" if roles[winner] else "winner"
    return observed.render_table_panel({"True risk": list(map(format_result, risks)), "Role": roles})
