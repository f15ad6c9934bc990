"""Renders a handout, one step a request, so that no request costs more than two views."""

from oracle_core import Refusal
from oracle_ui.framework.components import render_notice
from oracle_ui.framework.html import format_html
from oracle_ui.framework.lesson import ClickerAction, Lesson, Step
from oracle_ui.framework.site import Site

from .. import share
from ..chart_export import export_chart
from ..messages import Message, get_text_field
from ..url_state import CHART, UrlState
from . import codec, player


def handle_handout(state: UrlState, request: Message) -> Message:
    """Render the first step of the lesson in "handout", which is step "step_number" of the handout.

    The reply's "notice" warns of QR codes that other people cannot open. "job_id" is echoed.
    """
    base_url = share.get_public_base_url(request)
    reply: Message = {"job_id": get_text_field(request, "job_id"), "notice": share.render_address_notice(base_url)}
    try:
        lesson, step = _parse_first_step(state.site, request)
    except Refusal as refusal:
        return {"handout": reply | {"text": render_notice(f"This step cannot be printed: {refusal}."), "figures": []}}
    text = format_html(
        '{text}<div class="step-qr-code">{qr_code}</div>',
        text=player.render_paragraphs(lesson, step, "note", "question", "answer"),
        qr_code=share.render_qr_code(base_url + step.link),
    )
    figures = [_export_figure(figure_state) for figure_state in _list_figure_states(state.site, step)]
    return {"handout": reply | {"text": text, "figures": figures}}


def estimate_handout_cost(state: UrlState, request: Message) -> float:
    try:
        _, step = _parse_first_step(state.site, request)
    except Refusal:
        return 0
    return sum(figure_state.estimate_cost() for figure_state in _list_figure_states(state.site, step))


def parse_step_state(site: Site, step: Step) -> UrlState:
    """Return the state that `step` opens on. It has no access to the session, and so none to an uploaded table."""
    path, _, query_string = step.link.partition("?")
    page = site.get_page(path)
    return UrlState.parse_query(site, page.bind_session({}, None) if page.bind_session else page, query_string)


def _parse_first_step(site: Site, request: Message) -> tuple[Lesson, Step]:
    lesson, number = codec.parse_lesson(request["handout"]), request.get("step_number")
    if not lesson.steps:
        raise Refusal("it has no steps")
    return lesson, codec.validate_step(site, lesson.steps[0], number if isinstance(number, int) else 1)


def _list_figure_states(site: Site, step: Step) -> list[UrlState]:
    """Return the state of `step` and, if it has actions, the state after them. Navigation actions apply to both."""
    state = parse_step_state(site, step)
    actions = player.list_valid_actions(state.page, step)
    navigations = [action for action in actions if action.key in state.page.navigation_keys]
    return [_apply_actions(state, navigations), *([_apply_actions(state, actions)] if actions != navigations else [])]


def _apply_actions(state: UrlState, actions: list[ClickerAction]) -> UrlState:
    for action in actions:
        state, _ = state.apply_edits({action.key: action.value})
    return state


def _export_figure(state: UrlState) -> Message | None:
    """Return the selected chart or, if the view has fewer tabs, the last one."""
    for number in range(int(state.values[CHART.key]), 0, -1):
        if export := export_chart(state, number, "svg"):
            return export | {"text": state.page.render_handout_text(state.select_chart(number).values)}
    return None
