"""Assumptions: how often the bound fails when one of its conditions is violated."""

from functools import partial

from oracle_core.assumptions import SCENARIOS, ScenarioResult, simulate_scenario
from oracle_core.validation import make_integer_domain
from oracle_ui.framework.components import render_panel
from oracle_ui.framework.html import Html, format_html, join_html
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.number_format import format_integer, format_result
from oracle_ui.framework.page import Button, CodeExport, Control, KeyResult, More, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import Choice, Number, Switch, Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import SEED
from pages.theorems import THEOREMS

from .charts import build_pile_chart, build_probability_chart
from .scenarios import SCENARIO_TEXTS

MAX_SAMPLES = 1000
SCENARIO = Choice("scenario", "", "Scenario", {key: text.name for key, text in SCENARIO_TEXTS.items()}, {"fix": "0"})
SAMPLES = Number("samples", "Samples", "drawn", make_integer_domain(1, MAX_SAMPLES))
FIX = Switch("fix", "", "Apply the correction")


def get_controls(values: Values) -> list[Control | More]:
    text, sample_count = SCENARIO_TEXTS[values["scenario"]], values["samples"]
    draw_buttons = [
        Button(f"Draw {count}", {"samples": str(min(sample_count + count, MAX_SAMPLES))}, sample_count < MAX_SAMPLES)
        for count in (1, 100)
    ]
    return [
        SCENARIO,
        text.slider,
        *draw_buttons,
        Button("Start again", {"samples": "1", "seed": "random"}),
        *([FIX] if text.correction else []),
        More([SEED]),
    ]


def _simulate_samples(values: Values) -> ScenarioResult:
    setting = values[SCENARIO_TEXTS[values["scenario"]].slider.key]
    return simulate_scenario(values["scenario"], setting, values["samples"], values["seed"])


def build_view(values: Values) -> ViewModel:
    text, uncorrected = SCENARIO_TEXTS[values["scenario"]], _simulate_samples(values)
    is_corrected = values["fix"] and text.correction
    result = uncorrected.corrected if is_corrected else uncorrected
    failure_count = result.failures.sum(axis=-1, keepdims=True)
    tally = f"{format_integer(failure_count)}\xa0of\xa0{format_integer(values['samples'])}"
    color = select_per_frame(failure_count > result.delta * values["samples"], "warning", "ink")
    return ViewModel(
        key_result=KeyResult(tally, "samples break the bound", color),
        lead=format_html(
            "A [[bound]] should fail at most <b>{allowed}\xa0times\xa0in\xa0100</b>. {situation} and {handling}, "
            'it fails in <b class="{color}">{tally}</b> {noun}.',
            allowed=format_integer(100 * result.delta),
            situation=format_html(text.situation, setting=text.format_setting(values[text.slider.key])),
            handling=format_html(text.correction if is_corrected else text.mistake),
            color=color,
            tally=tally,
            noun="sample" if values["samples"] == 1 else "samples",
        ),
        charts={
            "Samples": partial(build_pile_chart, values, result),
            "Chance of failure": partial(build_probability_chart, values, result),
        },
        aside=format_html("<p><b>In practice.</b> {advice}</p>", advice=format_html(text.advice)),
        details=render_panel(
            "The experiment",
            format_html(
                "<p>Each sample has $n = #n$ rows, and the bound counts $M = #M$ models. {setup} A tie goes to a "
                "rival. A broken assumption removes the guarantee; it does not make failure certain.</p>",
                n=format_integer(uncorrected.n),
                M=format_integer(uncorrected.M),
                setup=format_html(text.setup),
            ),
        ),
    )


def render_statement() -> Html:
    return join_html(theorem.render_statement() for theorem in THEOREMS) + format_html(
        "<p>The scenario about the oracle factor tests the squared-error bound. The others test Hoeffding’s.</p>"
    )


def export_code(values: Values) -> CodeExport:
    text, result = SCENARIO_TEXTS[values["scenario"]], _simulate_samples(values)
    arguments = f"{values['scenario']!r}, {values[text.slider.key]}, trials={values['samples']}, seed={values['seed']}"
    lines = [
        "from oracle_core.assumptions import simulate_scenario",
        "",
        f"result = simulate_scenario({arguments}){'.corrected' if values['fix'] else ''}",
        'print("bound on the excess:", result.claimed_bound)',
        'print("failures:", result.failures.sum())',
        'print("exact probability:", result.failure_probability)',
    ]
    result = result.corrected if values["fix"] else result
    latex = fill_latex(
        r"R(\hat g) - R^* > #level \text{ in } #failures \text{ of } #samples \text{ samples}",
        level=format_result(result.claimed_bound),
        failures=format_integer(int(result.failures.sum())),
        samples=format_integer(values["samples"]),
    )
    return CodeExport(latex, "\n".join(lines) + "\n")


def _estimate_frame_cost(values: Values) -> float:
    if values["scenario"] == "outside":
        # Drawing the flippers' losses dominates, and all frames of a batch share it: the cap keeps them in one batch.
        return min(0.2 + 0.008 * values["samples"], 1.5)
    return 0.2 + 0.003 * values["samples"]


PAGE = Page(
    path="assumptions",
    title="Assumptions",
    question="What if an assumption is broken?",
    defaults={
        SCENARIO: "duplicates",
        **{text.slider: SCENARIOS[key].default for key, text in SCENARIO_TEXTS.items()},
        SAMPLES: 100,
        FIX: False,
        SEED: 0,
    },
    get_controls=get_controls,
    build_view=build_view,
    get_drag_mode=lambda values, key: VectorizedDrag(build_view, estimate_frame_cost=_estimate_frame_cost),
    render_statement=render_statement,
    export_code=export_code,
    estimate_cost=lambda values: 40 + 0.1 * values["samples"] if values["scenario"] == "outside" else 10,
)
