"""Renders the questions and pitfalls at the foot of a page, and the feedback on a typed answer."""

import math
from functools import cache

from oracle_core import Refusal
from oracle_ui.framework.components import render_link_button
from oracle_ui.framework.exercise import AnswerField, Exercise
from oracle_ui.framework.expression import evaluate_expression
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html
from oracle_ui.framework.number_format import format_parameter
from oracle_ui.framework.site import Site

from . import links
from .messages import Message, get_text_field
from .url_state import UrlState

_NEAR_MISS_TOLERANCE = 0.1  # relative


@cache
def render_exercises(site: Site, path: str) -> Html:
    html = EMPTY_HTML
    for title, exercises in (("Questions", site.questions), ("Pitfalls: what is wrong here?", site.pitfalls)):
        items = join_html(_render_exercise(site, item, i) for i, item in enumerate(exercises) if item.path == path)
        if items:
            html += format_html(
                '<details class="disclosure" id="{id}"><summary>{title}</summary><ol>{items}</ol></details>',
                id=f"fold-{title[0]}-{path}",  # unique to the page, so that another page's list starts closed
                title=title,
                items=items,
            )
    return html


@cache
def index_fields_by_slot(site: Site) -> dict[str, AnswerField]:
    """Return every answer field, by the name of the slot that shows its feedback."""
    return {
        _format_slot_name(question_index, field_index): field
        for question_index, question in enumerate(site.questions)
        for field_index, field in enumerate(question.fields)
    }


def _render_feedback(field: AnswerField, text: str) -> Html:
    try:
        value = evaluate_expression(text)
    except Refusal as refusal:
        reason = str(refusal)
        return format_html("{reason}.", reason=reason[0].upper() + reason[1:])
    if _is_match(value, field.expected):
        return Html("Right.")
    for mistake, hint in field.hints.items():
        if _is_match(value, mistake):
            return "Not yet. " + format_html(hint)
    if _is_match(-value, field.expected):
        return Html("Nearly: check the sign.")
    if _is_match(value * field.expected, 1):
        return Html("Nearly: that is one divided by the answer.")
    if _is_match(value / 100, field.expected):
        return Html("Nearly: if that is a percentage, add the % sign.")
    if math.isclose(value, field.expected, rel_tol=_NEAR_MISS_TOLERANCE):
        return Html("Close, but not the same to two digits. Round only at the end, or write it as a fraction.")
    return Html("Not yet. Try again.")


def _is_match(value: float, expected: float) -> bool:
    """Whether `value` is within 0.25% of `expected`, or equals it rounded to two significant digits."""
    return math.isclose(value, expected, rel_tol=2.5e-3) or value == float(f"{expected:.2g}")


def _format_slot_name(question_index: int, field_index: int) -> str:
    return f"feedback-{question_index}-{field_index}"


def _render_exercise(site: Site, exercise: Exercise, index: int) -> Html:
    forms = (
        format_html(
            '<form data-answer-field="{slot}"><label>{label} <input type="text" autocomplete="off"></label>'
            '<button>Check</button><output data-slot="{slot}"></output></form>',
            slot=_format_slot_name(index, field_index),
            label=format_html(field.label),
        )
        for field_index, field in enumerate(exercise.fields)
    )
    values = {f"value_{i}": format_parameter(round(field.expected, 4)) for i, field in enumerate(exercise.fields, 1)}
    preset = exercise.demonstration
    return format_html(
        "<li><p>{prompt}</p>{forms}<details><summary>Answer</summary><p>{answer}</p></details>{link}</li>",
        prompt=format_html(exercise.prompt),
        forms=join_html(forms),
        answer=format_html(exercise.answer, **values),
        link=render_link_button("Show me", links.build_preset_link(site, preset)) if preset else "",
    )


def handle_answer(state: UrlState, request: Message) -> Message:
    slot = get_text_field(request, "answer_field")
    field = index_fields_by_slot(state.site).get(slot)
    return {"slots": {slot: _render_feedback(field, get_text_field(request, "text", 1000))}} if field else {}
