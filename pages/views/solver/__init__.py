"""Solver: the gap that a stopped search claims, beside its true gap."""

from dataclasses import replace
from functools import partial

from oracle_core.models.dictionary import SAMPLE_SIZE
from oracle_core.validation import UNIT_INTERVAL, make_integer_domain
from oracle_ui.framework.code_export import format_python_call, format_python_script
from oracle_ui.framework.components import render_play_button
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.number_format import format_count, format_parameter, format_result
from oracle_ui.framework.page import Button, CodeExport, Control, KeyResult, More, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Choice, Number, Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import SEED, N, make_linear_stops, make_log_stops
from pages.theorems import hoeffding

from .charts import MIN_AXIS_EVALUATIONS, build_bound_chart, build_landscape_chart, build_progress_chart
from .search import (
    DICTIONARY_ARGUMENTS,
    FAILURE_PROBABILITY,
    MODEL_COUNT,
    SearchState,
    compute_search_state,
    get_dictionary,
    get_limit_key,
    get_requested_gap,
)

# Navigation carries shared keys between pages. These keys are unique, so the page always opens on a false guarantee.
RULE = Choice(
    "rule",
    "",
    "Stop at",
    {"small_change": "a small change", "budget": "a budget", "certified": "a certified gap"},
    {"evaluations": str(MIN_AXIS_EVALUATIONS)},
)
EVALUATIONS = Number(
    "evaluations", "k", "evaluations allowed", make_integer_domain(1, MODEL_COUNT), glossary_key="evaluation"
)
BUDGET = replace(EVALUATIONS, key="budget", label="budget of evaluations")
START = Number("start", "j", "starting model", make_integer_domain(0, MODEL_COUNT - 1), make_linear_stops(0, 99, 1))
THRESHOLD = Number(
    "threshold", "ε", "a small change", UNIT_INTERVAL, make_log_stops(1e-4, 0.1), True, color="optimization"
)
REQUESTED_GAP = Number(
    "requested_gap",
    "ε",
    "gap to certify",
    UNIT_INTERVAL,
    make_linear_stops(0, 0.4, 0.01),
    glossary_key="certified_gap",
    color="optimization",
)
EXAMPLES = replace(N, key="examples", domain=SAMPLE_SIZE, stops=make_log_stops(100, SAMPLE_SIZE.high))


def get_controls(values: Values) -> list[Control | More]:
    state, key = compute_search_state(values), get_limit_key(values)
    count, run_length = state.evaluation_count.item(), state.run_length.item()
    stops = make_linear_stops(1, max(run_length, MIN_AXIS_EVALUATIONS), 1)
    is_local = values["rule"] == "small_change"
    return [
        replace(BUDGET if key == BUDGET.key else EVALUATIONS, stops=stops),
        render_play_button("Play", key, "1", str(run_length)),
        Button("Step", {key: str(count % run_length + 1)}),
        *([Button("Prove the gap", {"rule": "certified"})] if is_local else []),
        RULE,
        *{"small_change": [START], "budget": [], "certified": [REQUESTED_GAP]}[values["rule"]],
        More([*([THRESHOLD] if is_local else []), EXAMPLES, SEED, Button("New sample", {"seed": "random"})]),
    ]


def build_view(values: Values) -> ViewModel:
    state = compute_search_state(values)
    claimed_gap = format_result(state.claimed_gap) if state.is_certified else format_parameter(values["threshold"])
    return ViewModel(
        key_result=KeyResult(
            format_result(state.true_gap), format_html("the true [[gap]] to the lowest score"), "winner"
        ),
        lead=_render_lead(state, claimed_gap),
        charts={
            "Landscape": partial(build_landscape_chart, state),
            "Progress": partial(build_progress_chart, state),
            "The bound": partial(build_bound_chart, state),
        },
    )


def _render_lead(state: SearchState, claimed_gap: str) -> Html:
    fields = {
        "count": format_count(state.evaluation_count, "evaluation"),
        "claim": format_html('within <b class="optimization">{gap}</b> of the lowest [[score]]', gap=claimed_gap),
    }
    if state.is_certified:
        opening = format_html("Yes, with a proof. After {count}, this search has proved that it is {claim}.", **fields)
    else:
        opening = select_per_frame(
            state.has_claim,
            format_html("Not without a proof. This search stopped improving, so it claims to be {claim}.", **fields),
            format_html("After {count}, the search is still looking for the lowest [[score]].", **fields),
        )
    return opening + format_html(' The true gap is <b class="winner">{gap}</b>.', gap=format_result(state.true_gap))


def render_statement() -> Html:
    return hoeffding.THEOREM.render_statement() + format_html(
        r"""<p>A search may work out $\varepsilon$ from the data, but must prove it. A small step proves nothing.</p>
        <h3>How the certified search proves it</h3>
        <p>Let $d_{jk}$ be the largest distance between the predictions of two models, which is known without the
        answers. By the triangle inequality, evaluating $g_j$ puts a floor under every other score:</p>
        <p class="formula">$$R_n(g_k) \ge \max(0, \sqrt{R_n(g_j)} - d_{jk})^2$$</p>
        <p>The best score found, minus the lowest floor, is a valid $\varepsilon$. This is branch and bound. It saves
        evaluations, and not time: at this size the distances cost more than the scores.</p>
        <p>Here the models are $M = #M$ waves $0.6 \sin(\theta \pi x)$, the truth is such a wave plus noise, the loss is
        the squared error, $L = #L$ and $\delta = #delta$.</p>""",
        M=str(MODEL_COUNT),
        L=format_parameter(get_dictionary().L),
        delta=format_parameter(FAILURE_PROBABILITY),
    )


def export_code(values: Values) -> CodeExport:
    state, n, seed = compute_search_state(values), values["examples"], values["seed"]
    count = state.evaluation_count.item()
    lines = [
        f"models = {format_python_call('fit_dictionary', DICTIONARY_ARGUMENTS)}",
        f"scores = models.validation_errors(n={n}, seed={seed})",
    ]
    if state.is_certified:
        search = "run_certified_search"
        lines += [
            f"x, y = models.points(n={n}, seed={seed})",
            f"trace = {search}(models.predict(x), y, epsilon={get_requested_gap(values)})",
            f"epsilon = (trace.best_scores - trace.lower_bounds)[{count - 1}]",
        ]
    else:
        search = "run_local_search"
        lines += [
            f"epsilon = {values['threshold']}  # claimed, and not proved",
            f"trace = {search}(scores, start_index={values['start']}, min_improvement=epsilon)",
        ]
    lines += [
        f'print("true gap:", scores[trace.evaluated_indices[:{count}]].min() - scores.min())',
        f"bound = hoeffding_bound({n}, {MODEL_COUNT}, {FAILURE_PROBABILITY}, epsilon, L=models.L)",
        'print("bound on the excess:", bound.excess)',
    ]
    latex = fill_latex(r"R_n(\hat g) - \min_g R_n(g) = #gap", gap=format_result(state.true_gap))
    return CodeExport(latex, format_python_script(["fit_dictionary", "hoeffding_bound", search], lines))


def _estimate_frame_cost(values: Values) -> float:
    return 0.15 if values["rule"] == "small_change" else 0.9


PAGE = Page(
    path="solver",
    title="Solver",
    question="Can you trust a search that stops early?",
    defaults={
        RULE: "small_change",
        EVALUATIONS: MIN_AXIS_EVALUATIONS,
        BUDGET: 10,
        START: 50,
        THRESHOLD: 0.001,
        REQUESTED_GAP: 0.01,
        EXAMPLES: 10_000,
        SEED: 0,
    },
    get_controls=get_controls,
    build_view=build_view,
    get_drag_mode=lambda values, key: VectorizedDrag(build_view, estimate_frame_cost=_estimate_frame_cost),
    render_statement=render_statement,
    export_code=export_code,
)
