"""The page keeps no state: homework.js sends the ID or the progress with each message, and gets a view of it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from oracle_core import Refusal
from oracle_core.validation import make_integer_domain
from oracle_ui.framework.components import render_panel
from oracle_ui.framework.html import Html, format_html, join_html, render_user_text
from oracle_ui.framework.page import CodeExport, Control, DeferredDrag, KeyResult, Page, ViewModel
from oracle_ui.framework.parameters import OptionalNumber, Parameter, Switch, Values
from oracle_ui.server.links import build_link
from oracle_ui.server.messages import Message, get_object_field, get_text_field
from oracle_ui.server.share import get_public_base_url, render_address_notice, render_copy_field
from pages.content.homework.problem import Problem
from pages.content.homework.problems import PROBLEMS
from pages.content.homework.variants import VARIANT_COUNT, compute_variant, normalize_name
from pages.theorems import THEOREMS

from .answer_key import MAX_ID_COUNT, MAX_ID_LENGTH, MAX_LIST_LENGTH, format_answer_key, parse_id_list
from .worksheet import render_problem

_MAX_NAME_LENGTH = 60


class AssignmentName(Parameter):
    def parse_text(self, text: str) -> str:
        if not normalize_name(text) or len(text) > _MAX_NAME_LENGTH:
            raise Refusal(f"it needs 1 to {_MAX_NAME_LENGTH} characters")
        return " ".join(text.split())


ASSIGNMENT = AssignmentName("assignment", "Name", "of the assignment")
SOLUTIONS = Switch("solutions", "", "Show worked solutions")
STUDENT = Switch("student", "", "Student’s view")
VARIANT = OptionalNumber("variant", "Variant", "to open without an ID", make_integer_domain(0, VARIANT_COUNT - 1))
PROBLEM_SWITCHES = [Switch(problem.key, "", problem.title) for problem in PROBLEMS]

_DISCLAIMER = Html(
    "<p><small>Different numbers stop students from copying answers. This is not an exam: a determined student can "
    "compute the answers, or the key, with this very app.</small></p>"
)
_ID_FORM = """<form data-homework="id"><label>Your student ID <input type="text" id="student-id" autocomplete="off"
autocapitalize="off" maxlength="{max_length}" required></label><button>Start</button>
<small>Case and spaces do not matter. Your ID and answers are saved only in this browser.</small></form>"""
_SUBMISSION = """<div class="submission"><p><span{hidden}>ID <b><bdi data-unmanaged id="shown-id"></bdi></b> ·
</span>variant {variant}</p><button data-action="print-homework">Print or save as PDF</button>
<button data-action="change-id"{hidden}>Change ID</button>
</div><p class="input-help"><small>You may type 5 1/3, 4^2 or sqrt(log(40)/200). Logarithms are natural. Answers count
within 0.5%, and whole numbers exactly. The Theorem button states both bounds.</small></p>
<ol class="problems">{items}</ol>"""
_LINK_PANEL = """<p>Choose a name and the problems first: the name changes everyone’s numbers.</p>
{notice}{field}<p><a class="button" href="./{link}">Open it as a student</a></p>"""
_KEY_PANEL = """<form data-homework="key"><label for="id-list">Paste up to {max_count} IDs, as one column or separated
by commas.</label><textarea id="id-list" rows="5" spellcheck="false" data-unmanaged></textarea>
<button>Download the key (CSV)</button><output>{status}</output></form>"""


def _is_student_view(values: Values) -> bool:
    return values[STUDENT.key] or values[VARIANT.key] is not None


def _get_controls(values: Values) -> list[Control]:
    return [] if _is_student_view(values) else [ASSIGNMENT, SOLUTIONS, Html("<h2>Problems</h2>"), *PROBLEM_SWITCHES]


def _build_view(message: Message, base_url: str, values: Values) -> ViewModel:
    problems = [problem for problem in PROBLEMS if values[problem.key]]
    if not problems:
        raise Refusal("This assignment has no problems. Choose at least one.")
    if _is_student_view(values):
        return _build_student_view(message, values, problems)
    return _build_lecturer_view(message, base_url, values, problems)


def _build_lecturer_view(message: Message, base_url: str, values: Values, problems: list[Problem]) -> ViewModel:
    status = ""
    client_state: dict[str, Any] = {"needs_base_url": not base_url}
    if "id_list" in message:
        text = message["id_list"]  # `get_text_field` would remove the carriage returns that can separate IDs
        lines = text[: MAX_LIST_LENGTH + 1].replace("\r", "\n") if isinstance(text, str) else ""
        try:
            ids = parse_id_list(get_text_field({"lines": lines}, "lines"))
            client_state["key_csv"] = format_answer_key(values[ASSIGNMENT.key], problems, ids)
            status = f"Distinct IDs in the key: {len(ids)}."
        except Refusal as refusal:
            status = str(refusal)
    return ViewModel(
        Html("Send everyone the same link. Each student types an ID, gets their own numbers, and is checked at once."),
        {},
        render_panel("Share the assignment", _render_student_link(base_url, values))
        + render_panel("The answer key", format_html(_KEY_PANEL, max_count=MAX_ID_COUNT, status=status) + _DISCLAIMER),
        client_state=client_state,
        key_result=KeyResult(f"{len(problems)} of {len(PROBLEMS)}", "problems chosen"),
    )


def _render_student_link(base_url: str, values: Values) -> Html:
    link = build_link(PAGE.path, PAGE.format_values(values | {STUDENT.key: True}))
    return format_html(
        _LINK_PANEL,
        notice=base_url and render_address_notice(base_url),
        field=base_url and render_copy_field("Link for students", base_url + link, rows=3),
        link=link,
    )


def _build_student_view(message: Message, values: Values, problems: list[Problem]) -> ViewModel:
    assignment = values[ASSIGNMENT.key]
    client_state: dict[str, Any] = {"assignment": normalize_name(assignment), "has_message": bool(message)}
    student_id = get_text_field(message, "student_id", MAX_ID_LENGTH)
    if normalize_name(student_id):
        client_state["computed_variant"] = compute_variant(assignment, student_id)
    linked_variant = client_state["linked_variant"] = values[VARIANT.key]
    variant, right_count = message.get("variant") if linked_variant is None else linked_variant, 0
    if type(variant) is int and 0 <= variant < VARIANT_COUNT:
        progress = get_object_field(message, "progress")
        results = [
            render_problem(problem, variant, get_object_field(progress, problem.key), values[SOLUTIONS.key])
            for problem in problems
        ]
        right_count = sum(is_right for _, is_right in results)
        hidden = "" if linked_variant is None else " hidden"
        body = format_html(_SUBMISSION, variant=variant, hidden=hidden, items=join_html(item for item, _ in results))
    else:
        body = format_html(_ID_FORM, max_length=MAX_ID_LENGTH)
    return ViewModel(
        format_html(
            "<b>{name}.</b> {source} determines your numbers.",
            name=render_user_text(assignment),
            source="Your ID" if linked_variant is None else "This link’s variant",
        ),
        {},
        body,
        details=_DISCLAIMER,
        client_state=client_state,
        key_result=KeyResult(f"{right_count} of {len(problems)}", "answered correctly", "optimization"),
    )


def _refuse_export(values: Values) -> CodeExport:
    raise Refusal("An assignment has no formula or code to export.")


def _bind_session(storage: dict[str, Any], message: Message | None) -> Page:
    """`storage` holds only the base URL, so that the server keeps neither an ID nor an answer."""
    message = message or {}
    if "base_url" in message:
        storage["base_url"] = get_public_base_url(message)
    build_view = partial(_build_view, message, storage.get("base_url", ""))
    return replace(PAGE, build_view=build_view, estimate_cost=lambda values: 400 if "id_list" in message else 10)


PAGE: Page = Page(
    path="homework",
    title="Homework",
    question="Homework with your own numbers",
    defaults={
        ASSIGNMENT: "Homework 1",
        SOLUTIONS: True,
        STUDENT: False,
        VARIANT: None,
        **dict.fromkeys(PROBLEM_SWITCHES, True),
    },
    get_controls=_get_controls,
    build_view=partial(_build_view, {}, ""),
    get_drag_mode=lambda values, key: DeferredDrag(),
    render_statement=lambda: join_html(theorem.render_statement() for theorem in THEOREMS),
    export_code=_refuse_export,
    assets=(Path(__file__).with_name("homework.css"), Path(__file__).with_name("homework.js")),
    bind_session=_bind_session,
)
