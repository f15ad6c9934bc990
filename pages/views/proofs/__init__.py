"""Proofs: a chain of inequalities on one sample, revealed line by line with the slack of each."""

from dataclasses import replace
from pathlib import Path

from oracle_core import EXAMPLES
from oracle_core.experiment import CANDIDATE_COUNT
from oracle_core.validation import UNIT_INTERVAL, make_integer_domain
from oracle_ui.framework.components import render_panel
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.page import Button, CodeExport, Control, DragMode, More, Page, VectorizedDrag, ViewModel
from oracle_ui.framework.parameters import RANDOM_SEED, Choice, Grid, Number, Values
from pages.parameters import shared
from pages.parameters.shared import DELTA, EPSILON, ETA, R_STAR, SAMPLE_N, SEED, make_linear_stops, make_log_stops
from pages.theorems.hoeffding import THEOREM as HOEFFDING
from pages.theorems.squared_error import THEOREM as SQUARED_ERROR

from . import chain, hoeffding, squared_error, tail_bound, waterfall
from .proof import Proof
from .squared_error_lines import LINES as SQUARED_ERROR_LINES

PROOF_MODULES = {"hoeffding": hoeffding, "squared": squared_error}

PROOF = Choice(
    "proof",
    "",
    "Proof",
    {"hoeffding": HOEFFDING.label, "squared": SQUARED_ERROR.label},
    resets={"step": "1", "chart": "1"},
)
STEP = Number("step", "Step", "", make_integer_domain(1, len(SQUARED_ERROR_LINES)), is_navigation=True)
TABLE = Grid(
    "table",
    "Table",
    "each model’s risk and losses",
    UNIT_INTERVAL,
    max_rows=12,
    max_columns=31,
    row_prefix="g",
    first_column_name="risk",
    cell_name="loss",
    row_noun="model",
    column_noun="example",
    glossary_key="loss",
)
M = replace(shared.M, stops=make_log_stops(1, CANDIDATE_COUNT.high, whole=True))
GAP = Number("gap", "g", "gap to the others", UNIT_INTERVAL, make_linear_stops(0, 0.3, 0.0025), color="oracle")

_EXAMPLE = EXAMPLES["pathwise"].settings
_EXAMPLE_TABLE = tuple(zip(_EXAMPLE["risks"], *_EXAMPLE["losses"], strict=True))
# The winner is not the oracle, and neither has the largest deviation, so every line has a non-zero slack.
_INITIAL_TABLE = ((0.3, 0.4, 0.2, 0.5, 0.35, 0.3), (0.35, 0.3, 0.1, 0.4, 0.2, 0.3), (0.45, 0.6, 0.7, 0.5, 0.55, 0.5))


def build_view(values: Values) -> ViewModel:
    proof = _evaluate_proof(values)
    tail = tail_bound.render_steps(proof) + format_html("<p>{conclusion}</p>", conclusion=proof.tail.conclusion)
    details = chain.render_details(proof) + render_panel("From one model to all of them", tail)
    return replace(_build_first_screen(proof, values), details=details)


def _evaluate_proof(values: Values) -> Proof:
    proof: Proof = PROOF_MODULES[values["proof"]].evaluate_proof(values)
    return proof


def _is_chain_selected(values: Values) -> bool:
    return bool(values.get("chart", "1") == "1")


def _build_first_screen(proof: Proof, values: Values) -> ViewModel:
    """Return the view without its details, which slider frames omit."""
    index = proof.find_line_index(values["step"])
    if _is_chain_selected(values):
        result, lead = chain.build_key_result(proof, index), chain.render_lead(proof, index)
        headline = chain.render_lines(proof, index)
    else:
        result, lead = tail_bound.build_key_result(proof), tail_bound.render_lead(proof)
        headline = tail_bound.render_steps(proof)
    return ViewModel(
        key_result=result,
        lead=lead,
        headline=headline,
        aside=proof.legend,
        charts={
            "The lines": lambda: waterfall.build_chart(proof, index),
            "Tail bound": lambda: tail_bound.build_chart(proof),
        },
        details=None,
    )


def _get_drag_mode(values: Values, key: str) -> DragMode:
    return VectorizedDrag(
        lambda frames: _build_first_screen(_evaluate_proof(frames), frames),
        squared_error.is_infeasible if values["proof"] == "squared" else None,
        PROOF_MODULES[values["proof"]].estimate_frame_cost,
    )


def _get_controls(values: Values) -> list[Control | More]:
    sliders, collapsed = ([EPSILON], [DELTA]) if _is_chain_selected(values) else ([DELTA], [EPSILON])
    if values["proof"] == "squared":
        new_sample = Button("New sample", {"seed": RANDOM_SEED})
        return [PROOF, *sliders, SAMPLE_N, ETA, new_sample, More([M, *collapsed, R_STAR, GAP, SEED])]
    return [PROOF, *sliders, More([*collapsed, TABLE])]


def _render_statement() -> Html:
    remark = format_html(
        "<p>On this page $L = 1$. A chain checks one sample; only the tail bound speaks of chance.</p>"
    )
    return HOEFFDING.render_statement() + SQUARED_ERROR.render_statement() + remark


def _render_handout_text(values: Values) -> Html:
    proof = _evaluate_proof(values)
    if _is_chain_selected(values):
        return chain.render_numbered_lines(proof, proof.find_line_index(values["step"]))
    return tail_bound.render_handout_text(proof)


def _export_code(values: Values) -> CodeExport:
    proof, module = _evaluate_proof(values), PROOF_MODULES[values["proof"]]
    return CodeExport(f"{chain.export_latex(proof)}\n\n{module.export_latex(proof)}", module.export_python(proof))


PAGE = Page(
    path="proofs",
    title="Proofs",
    question="What does each line of the proof add?",
    defaults={
        SAMPLE_N: 200,
        M: 8,
        DELTA: 0.05,
        EPSILON: _EXAMPLE["epsilon"],
        ETA: 0.25,
        R_STAR: 0.3,
        PROOF: "hoeffding",
        STEP: 1,
        TABLE: _EXAMPLE_TABLE,
        GAP: 0.05,
        SEED: 6,
    },
    initial_values={"table": _INITIAL_TABLE, "epsilon": 0.05, "step": 2},  # line 2 is the first inequality
    get_controls=_get_controls,
    build_view=build_view,
    get_drag_mode=_get_drag_mode,
    render_statement=_render_statement,
    render_handout_text=_render_handout_text,
    export_code=_export_code,
    estimate_cost=lambda values: 12,
    assets=(Path(__file__).with_name("proofs.css"),),
)
