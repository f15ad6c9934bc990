"""The lesson editor's request handlers. Drafts are stored only in the browser (frontend/lessons/draft_store.js)."""

from dataclasses import asdict, replace

from oracle_core import Refusal
from oracle_ui.framework.components import render_link_button, render_notice
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html
from oracle_ui.framework.lesson import Excerpt, Lesson, Step
from oracle_ui.framework.page import Button, get_control_keys
from oracle_ui.framework.parameters import Choice, Parameter, Switch
from oracle_ui.framework.site import Site

from .. import share
from ..messages import Message, get_object_field, get_text_field
from ..url_state import UrlState
from . import codec, player
from .handout import parse_step_state

_RESERVED_LINK_LENGTH = len("&lesson=&present=1&embed=true&device=1234567")


def handle_draft(state: UrlState, request: Message) -> Message:
    """Return the link of the request's "draft", and the preview and the options of its step "step_number"."""
    site = state.site
    try:
        lesson = codec.parse_lesson(request["draft"])
        number = _get_step_number(request, lesson)
        step = codec.validate_step(site, lesson.steps[number - 1], number)
    except Refusal as refusal:
        return {"slots": {"draft-link": _render_draft_error(refusal), "step-preview": EMPTY_HTML}}
    slots = {
        "draft-link": _render_link_panel(site, lesson, share.get_public_base_url(request)),
        "step-preview": player.render_paragraphs(lesson, step, "note", "question", "answer"),
    }
    return {"slots": slots, "step_options": {"link": lesson.steps[number - 1].link} | _list_step_options(site, step)}


def handle_draft_step(state: UrlState, request: Message) -> Message:
    """Redirect to a link that holds only step "step_number" of the draft in "draft_step"."""
    try:
        lesson = codec.validate_lesson(state.site, codec.parse_lesson(request["draft_step"]))
        number = _get_step_number(request, lesson)
        draft_id = get_text_field(get_object_field(request, "draft_step"), "id")
        excerpt = replace(
            lesson, steps=[lesson.steps[number - 1]], excerpt=Excerpt(draft_id, number, len(lesson.steps))
        )
        token = codec.encode_lesson(excerpt)
        link_length = _compute_link_length(state.site, excerpt, share.get_public_base_url(request), token)
        if link_length > codec.MAX_LINK_LENGTH:
            raise Refusal(f"step {number} alone needs a link of {link_length:,} characters")
    except Refusal as refusal:
        return {"slots": {"notices": render_notice(f"The lesson cannot be played: {refusal}.")}}
    link = player.build_step_link(state.site, excerpt.steps[0], number)
    return {"redirect": f"{link}&lesson={token}", "sticky": state.sticky_query}


def handle_lesson_file(state: UrlState, request: Message) -> Message:
    try:
        return {"opened_lesson": asdict(codec.parse_lesson_file(get_text_field(request, "lesson_file")))}
    except Refusal as refusal:
        return {"lesson_file_error": str(refusal)}


def handle_current_lesson(state: UrlState, request: Message) -> Message:
    """Return the lesson that is playing. The request's value, "copy" or "print", is echoed."""
    lesson = player.load_lesson(state)
    purpose = get_text_field(request, "current_lesson")
    return {"current_lesson": {"purpose": purpose, "lesson": asdict(lesson)}} if lesson else {}


def _get_step_number(request: Message, lesson: Lesson) -> int:
    number = request.get("step_number", 1)
    if type(number) is not int or not 1 <= number <= len(lesson.steps):
        raise Refusal("it has no such step")
    return number


def _render_link_panel(site: Site, lesson: Lesson, base_url: str) -> Html:
    try:
        lesson = codec.validate_lesson(site, lesson)
        _check_actions(site, lesson)
    except Refusal as refusal:
        return _render_draft_error(refusal)
    token = codec.encode_lesson(lesson)
    link_length = _compute_link_length(site, lesson, base_url, token)
    try:
        if link_length > codec.MAX_LINK_LENGTH:
            raise Refusal(f"it needs {link_length:,} characters, and web servers pass {codec.MAX_LINK_LENGTH:,}")
        codec.decode_lesson(site, token)  # applies the limit on the decompressed size
    except Refusal as refusal:
        return format_html(
            '<button class="primary" data-action="play-draft">Play it</button>'
            "<p>This lesson is too long for a link: {reason}. It plays in this browser all the same. To pass it on, "
            "save it to a file, which others open under Lessons, then My lessons.</p>",
            reason=str(refusal),
        )
    link = f"?lesson={token}&at=1"
    return format_html(
        "{play_button}<p>One link carries the whole lesson. It fills {fraction:.0%} of the room in a link.</p>"
        "{notice}{field}{qr_code}",
        play_button=render_link_button("Play it", link + "".join(f"&{key}=" for key in site.sticky_keys)),
        fraction=link_length / codec.MAX_LINK_LENGTH,
        notice=share.render_address_notice(base_url),
        field=share.render_copy_field("Lesson link", base_url + link),
        qr_code=share.render_qr_code(base_url + link),
    )


def _render_draft_error(refusal: Refusal) -> Html:
    return render_notice(f"There is no link yet: {refusal}. Your draft is safe.")


def _check_actions(site: Site, lesson: Lesson) -> None:
    for number, step in enumerate(lesson.steps, 1):
        for action_number, action in enumerate(step.actions, 1):
            try:
                player.resolve_action(site.get_page(step.link.partition("?")[0]), action)
            except Refusal as refusal:
                raise Refusal(f"in click {action_number} of step {number}, {refusal}") from None


def _compute_link_length(site: Site, lesson: Lesson, base_url: str, token: str) -> int:
    """Return the length of the longest URL during playback, which holds a step's values as well as `token`."""
    step_length = max(len(player.build_step_link(site, step, codec.MAX_STEP_COUNT)) for step in lesson.steps)
    return len(base_url) + step_length + _RESERVED_LINK_LENGTH + len(token)


def _list_step_options(site: Site, step: Step) -> Message:
    """Return the controls that `step` can show, and the parameters that its actions can set."""
    state = parse_step_state(site, step)
    labels: dict[str, str] = {}
    for control in state.page.iter_controls(state.values):
        if isinstance(control, Parameter | Button):
            label = _format_label(control) if isinstance(control, Parameter) else control.label
            labels = dict.fromkeys(get_control_keys(control), label) | labels
    parameters = [
        {
            "key": parameter.key,
            "label": _format_label(parameter),
            "value": state.formatted_values.get(parameter.key, "same"),
            "choices": _list_choices(parameter),
        }
        for parameter in player.list_action_parameters(state.page)
    ]
    return {"controls": list(reversed(labels.items())), "parameters": parameters}


def _format_label(parameter: Parameter) -> str:
    return ", ".join(filter(None, (parameter.symbol, parameter.label)))


def _list_choices(parameter: Parameter) -> list[tuple[str, str]]:
    if isinstance(parameter, Switch):
        return [("1", "on"), ("0", "off")]
    return list(parameter.options.items()) if isinstance(parameter, Choice) else []
