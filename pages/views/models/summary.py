"""The text above the chart: the key result and the lead."""

from oracle_core.validation import Array
from oracle_ui.framework.components import render_glossary_term
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_count, format_integer, format_result
from oracle_ui.framework.page import KeyResult
from oracle_ui.framework.slider_frames import select_per_frame

from .model_selection import ModelSelection


def build_key_result(selection: ModelSelection) -> KeyResult:
    value = format_result(selection.excess) if selection.values["truth"] else "?"
    return KeyResult(value, format_html("the winner’s [[excess]] risk"), "winner")


def render_lead(selection: ModelSelection) -> Html:
    values = selection.values
    fields = {
        "models": format_count(values["M"], "model"),
        "examples": format_count(values["n"], "example"),
        "admissible": format_integer(selection.admissible_count),
        "qualify": select_per_frame(
            values["epsilon"] > 0, format_html("score within the [[tolerance]]"), "tie for the lowest score"
        ),
    }
    if not values["truth"]:
        uncontested = format_html(
            "Of {models}, the {winner} comes closest to the {examples}. Would it also do best on new ones? "
            "As in real life, the truth is hidden.",
            winner=_render_role("winner", selection, selection.lowest_scorer),
            **fields,
        )
        contested = format_html(
            "Of {models}, {admissible} {qualify}, so any of them may be picked. How much could the worst of them "
            "cost? As in real life, the truth is hidden.",
            **fields,
        )
        return select_per_frame(selection.is_contested, contested, uncontested)

    fields |= {
        "winner": _render_role("winner", selection, selection.winner),
        "oracle": _render_role("oracle", selection, selection.oracle),
        "excess": format_html('<b class="winner">{excess}</b>', excess=format_result(selection.excess)),
    }
    winner = select_per_frame(
        selection.is_contested,
        format_html("Of {models}, {admissible} {qualify}, and the {winner} is the worst of those", **fields),
        format_html("Of {models}, the {winner} comes closest to the {examples}", **fields),
    )
    return select_per_frame(
        selection.excess > 0,
        format_html(
            "Not this time. {clause}. The truly best model, the {oracle}, beats it by {excess}.",
            clause=winner,
            **fields,
        ),
        format_html(
            "This time, yes. {clause}. It is truly the best, so its excess is {excess}.", clause=winner, **fields
        ),
    )


def _render_role(role: str, selection: ModelSelection, index: Array) -> Html:
    template = '<b class="{role}">{term}</b> <span class="nowrap">({name})</span>'
    return format_html(template, role=role, term=render_glossary_term(role), name=selection.format_name(index))
