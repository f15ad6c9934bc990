"""The bar that plays a lesson over the live page. frontend/lessons/player.js handles its Back and Next buttons."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from urllib.parse import parse_qsl

from oracle_core import Refusal
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html, render_user_text
from oracle_ui.framework.lesson import ClickerAction, Lesson, Step
from oracle_ui.framework.number_parsing import quote_input
from oracle_ui.framework.page import Page
from oracle_ui.framework.parameters import RANDOM_SEED, Choice, Parameter
from oracle_ui.framework.site import Site

from .. import links
from ..url_state import CHART, LESSON_KEYS, UrlState
from . import codec
from .text import render_lesson_text

UNTITLED = "A lesson"
# An action with this key opens the Share dialog instead of setting a value, and only in Present mode.
SHARE = Choice("share", "", "QR code", {"same": "this view", "own": "a sample each"})


def load_lesson(state: UrlState) -> Lesson | None:
    """Return the lesson that the link names, or None if it names none or an invalid one."""
    try:
        return _load_named_lesson(state.site, state.query["lesson"]) if state.query.get("lesson") else None
    except Refusal:
        return None


def get_redirect_link(state: UrlState) -> str:
    """Return the link of the current step if the URL names a lesson but sets no value, and "" otherwise."""
    lesson = load_lesson(state)
    if lesson is None or not state.is_initial:
        return ""
    number, step = _get_current_step(state, lesson)
    return build_step_link(state.site, step, number)


def get_step_control_keys(state: UrlState) -> Sequence[str] | None:
    """Return the keys of the controls that the current step shows, or None for the page's own choice."""
    lesson = load_lesson(state)
    return _get_current_step(state, lesson)[1].controls if lesson else None


def build_step_link(site: Site, step: Step, number: int) -> str:
    """Return the link of `step`, with the sticky parameters cleared. The browser adds `lesson`."""
    path, _, query_string = step.link.partition("?")
    page, query = site.get_page(path), dict(parse_qsl(query_string))
    if not any(parameter.key in query for parameter in page.defaults):
        query = page.format_values(page.get_values()) | query
    return links.build_link(path, query | {"at": str(number)}, site.sticky_keys)


def list_action_parameters(page: Page) -> list[Parameter]:
    return [*page.defaults, CHART, SHARE]


def resolve_action(page: Page, action: ClickerAction) -> ClickerAction:
    """Return `action` with its value in canonical form and a label. Raise a `Refusal` if `page` cannot apply it."""
    parameter = next((item for item in list_action_parameters(page) if item.key == action.key), None)
    if parameter is None:
        raise Refusal(f"the page has no setting {quote_input(action.key)}")
    value = parameter.parse_text(action.value)
    if action.value.strip().lower() == RANDOM_SEED:
        return ClickerAction(action.key, RANDOM_SEED, action.label or "New sample")
    return ClickerAction(action.key, parameter.format_value(value), action.label or parameter.describe_value(value))


def list_valid_actions(page: Page, step: Step, is_presenting: bool = False) -> list[ClickerAction]:
    """Return the resolved actions of `step`, without those that the editor would have reported."""
    actions = []
    for action in step.actions:
        try:
            actions.append(resolve_action(page, action))
        except Refusal:
            continue
    return [action for action in actions if is_presenting or action.key != SHARE.key]


def render_lesson_bar(state: UrlState) -> Html:
    name = state.query.get("lesson")
    if not name:
        return EMPTY_HTML
    exit_button = format_html(
        '<a class="button lesson-exit" href="./{link}&amp;lesson=&amp;at=" aria-label="Leave the lesson">×</a>',
        link=state.build_link(),
    )
    try:
        lesson = _load_named_lesson(state.site, name)
    except Refusal as refusal:
        template = '<p class="notice" role="alert">This link’s lesson cannot be opened: {reason}. {exit_button}</p>'
        return format_html(template, reason=str(refusal), exit_button=exit_button)
    number, step = _get_current_step(state, lesson)
    is_on_step_page = step.link.partition("?")[0] == state.page.path
    actions = list_valid_actions(state.page, step, state.values["present"]) if is_on_step_page else []
    return format_html(
        '<div class="lesson" data-number="{number}" data-draft-id="{draft_id}" data-actions="{actions}">'
        '<div class="lesson-heading"><b>{title}</b>{step_menu}<small>{attribution}<span class="lesson-tools">'
        '<button class="link-button" data-action="print-lesson">Print</button> '
        '<button class="link-button" data-action="copy-lesson">Edit a copy</button></span></small></div>'
        '<div class="lesson-text" aria-live="polite">{text}</div>'
        '<div class="lesson-navigation"><button data-action="lesson-back">Back</button>'
        '<button class="primary" data-action="lesson-next">Next '
        '<small id="next-hint" dir="auto" data-unmanaged></small></button>{exit_button}</div></div>',
        number=number,
        draft_id=lesson.excerpt.draft_id if lesson.excerpt else "",
        actions=json.dumps([asdict(action) for action in actions], ensure_ascii=False),
        title=render_user_text(lesson.title or UNTITLED),
        step_menu=_render_step_menu(state.site, lesson, number),
        attribution="" if name.lower() in state.site.lessons else "In its author’s words. ",
        text=render_paragraphs(lesson, step, "note", "question") + _render_answer(lesson, step),
        exit_button=exit_button,
    )


def render_paragraphs(lesson: Lesson, step: Step, *field_names: str) -> Html:
    """Return a paragraph, with its own text direction, for each of these fields of `step` that is not empty."""
    return join_html(
        format_html('<p class="step-{name}" dir="auto">{text}</p>', name=name, text=text)
        for name in field_names
        if (text := render_lesson_text(getattr(step, name), lesson.has_math))
    )


def render_menu_slots(site: Site) -> dict[str, Html]:
    """Return the Lessons menu, and the button that offers the first lesson."""
    targets = [
        (links.build_link("", {"lesson": name, "at": "1"}, site.sticky_keys), lesson.title)
        for name, lesson in site.lessons.items()
    ]
    targets += [(links.build_link(page.path, {}, LESSON_KEYS), page.title) for page in site.unlisted_pages]
    menu = format_html(
        '<div>{items}</div><div class="current-lesson-tools"><button data-action="print-lesson">Print this lesson'
        '</button><button data-action="copy-lesson">Edit a copy of this lesson</button></div>'
        '<button data-action="add-step">Add this view to a lesson</button>'
        '<button data-action="open-editor">My lessons</button>',
        items=join_html(
            format_html('<a href="./{link}">{title}</a>', link=link, title=title) for link, title in targets
        ),
    )
    link, title = targets[0]
    first = format_html('<a class="button primary" href="./{link}">{title}</a>', link=link, title=title)
    return {"lessons": menu, "first-lesson": first}


@lru_cache(16)
def _load_named_lesson(site: Site, name: str) -> Lesson:
    built_in = site.lessons.get(name.lower())
    return Lesson(built_in.title, built_in.build_steps()) if built_in else codec.decode_lesson(site, name)


def _get_current_step(state: UrlState, lesson: Lesson) -> tuple[int, Step]:
    """Return the number in the link's `at`, clamped to the lesson, and that step."""
    if lesson.excerpt:
        return lesson.excerpt.number, lesson.steps[0]
    text = state.query.get("at", "")
    number = min(max(int(text), 1), len(lesson.steps)) if text.isdecimal() and len(text) < 9 else 1
    return number, lesson.steps[number - 1]


def _render_step_menu(site: Site, lesson: Lesson, current_number: int) -> Html:
    if lesson.excerpt:
        items = [
            format_html('<button data-action="open-draft-step" data-step="{number}">{number}</button>', number=number)
            for number in range(1, lesson.excerpt.step_count + 1)
        ]
    else:
        template = '<a href="./{link}" data-step="{number}">{number}</a>'
        items = [
            format_html(template, link=build_step_link(site, step, number), number=number)
            for number, step in enumerate(lesson.steps, 1)
        ]
    return format_html(
        '<details class="menu step-menu"><summary>Step {number} of {count}</summary>'
        '<nav aria-label="Steps">{items}</nav></details>',
        number=current_number,
        count=len(items),
        items=join_html(items),
    )


def _render_answer(lesson: Lesson, step: Step) -> Html:
    template = '<details class="answer-toggle"><summary>Show the answer</summary>{answer}</details>'
    return format_html(template, answer=render_paragraphs(lesson, step, "answer")) if step.answer else EMPTY_HTML
