"""The server's side of the host interface. A host keeps one `Session` for each browser tab."""

import logging
import time
from dataclasses import dataclass, field, replace
from typing import Any

from oracle_ui.framework.html import sanitize_text
from oracle_ui.framework.number_parsing import quote_input
from oracle_ui.framework.page import get_asset_url
from oracle_ui.framework.site import Site, WorkedExample

from . import chart_export, exercises, links, page_layout, share
from .controls import render_controls
from .lessons import editor, handout, player
from .messages import Message, RequestHandler, get_object_field, get_text_field
from .scheduler import schedule_job
from .serialization import encode_reply
from .slider_prefetch import plan_prefetch
from .url_state import DEVICE_SEED_KEY, UrlState, ValidationError
from .view_serializer import serialize_view

# By the request field that triggers each.
_HANDLERS = {
    "share": RequestHandler(share.handle_share, lambda state, request: state.estimate_cost()),
    "export": RequestHandler(chart_export.handle_export, chart_export.estimate_export_cost),
    "handout": RequestHandler(handout.handle_handout, handout.estimate_handout_cost),
    "answer_field": RequestHandler(exercises.handle_answer),
    "draft": RequestHandler(editor.handle_draft),
    "draft_step": RequestHandler(editor.handle_draft_step),
    "lesson_file": RequestHandler(editor.handle_lesson_file),
    "current_lesson": RequestHandler(editor.handle_current_lesson),
}


class Response:
    def __init__(self, message: Message, query: str) -> None:
        self.message = message
        self.reply = encode_reply(message)  # for the frontend
        self.query = query  # the query string that the address bar should now hold


@dataclass
class Session:
    site: Site
    storage: dict[str, Any] = field(default_factory=dict)  # for `Page.bind_session`
    errors: dict[str, ValidationError] = field(default_factory=dict)  # the rejected edits that are still on screen
    example: WorkedExample | None = None  # the one that the current page was opened on

    def handle_request(self, path: str, query: str, request: object) -> Response:
        """Answer `request`, or load the whole page if it is None. An unknown `path` gets the home page."""
        message = request if isinstance(request, dict) else {}
        envelope = {"id": str(time.time_ns()), "request_id": get_text_field(message, "id")}
        try:
            state = self._parse_state(path, query, message)
            if request is None:
                return self._load_page(state, query, envelope)
            return self._update_page(state, query, message, envelope)
        except Exception as error:  # a bug: log the traceback, and tell the user that their input is not at fault
            logging.getLogger(__name__).exception("Request for /%s failed", path)
            return Response(envelope | {"error": type(error).__name__}, query)

    def _parse_state(self, path: str, query: str, request: Message) -> UrlState:
        titles = {page.path: page.title for page in self.site.pages}
        page = self.site.get_page(path if path in titles else "")
        if page.bind_session:
            page = page.bind_session(self.storage, get_object_field(request, "page_message") or None)
        state = UrlState.parse_query(self.site, page, query)
        if path in titles:
            return state
        suggestion = links.suggest_name(path.lower(), {name: f"/{name}" for name in titles if name})
        warning = f"There is no page {quote_input(sanitize_text(path))}, so this is {page.title}.{suggestion}"
        return replace(state, warnings=[warning, *state.warnings])

    def _load_page(self, state: UrlState, query: str, reply: Message) -> Response:
        page = state.page
        if page.get_hidden_keys(state.values) or DEVICE_SEED_KEY in state.query:
            query = state.query_string
        redirect = player.get_redirect_link(state)
        if redirect:
            return Response(reply | {"redirect": redirect, "sticky": state.sticky_query}, query)
        self.errors = {}
        self.example = None if state.is_initial else page_layout.find_example(state)
        with schedule_job(state.estimate_cost()):
            reply |= self._render_state(state, state.warnings)
            reply["slots"] = page_layout.render_page_slots(self.site, page.path) | reply["slots"]
            reply["page"] = {"path": page.path, "title": page.title, "assets": list(map(get_asset_url, page.assets))}
            return Response(reply, query)

    def _update_page(self, state: UrlState, query: str, request: Message, reply: Message) -> Response:
        edits = get_object_field(request, "set")
        if edits:
            state, errors = state.apply_edits({key: get_text_field(edits, key) for key in edits})
            self.errors = {key: error for key, error in self.errors.items() if key not in edits} | errors
            query = state.query_string
        has_changed = bool(edits or get_object_field(request, "page_message"))
        handlers = [handler for name, handler in _HANDLERS.items() if name in request]
        prefetch = plan_prefetch(state, request)
        cost_ms = (state.estimate_cost() if has_changed else 0) + (prefetch.cost_ms if prefetch else 0)
        cost_ms += sum(handler.estimate_cost(state, request) for handler in handlers)
        with schedule_job(cost_ms):
            reply |= self._render_state(state, warnings=[]) if has_changed else {"slots": {}}
            if "prefetch" in request:
                no_frames = {"key": get_text_field(request, "prefetch"), "batches": [], "complete": True}
                reply["prefetch"] = (
                    prefetch.build_reply() if prefetch else no_frames | {"values": state.formatted_values}
                )
            for handler in handlers:
                fields = handler.handle(state, request)
                reply |= fields | {"slots": reply["slots"] | fields.get("slots", {})}
            return Response(reply, query)

    def _render_state(self, state: UrlState, warnings: list[str]) -> Message:
        """Return the reply fields that depend on the values."""
        bar = player.render_lesson_bar(state)
        if not bar and self.example:
            bar = page_layout.render_example_bar(state, self.example)
        slots = page_layout.render_header_slots(state) | {
            "banner": bar,
            "notices": page_layout.render_warnings(warnings),
            "controls": render_controls(state, self.errors, player.get_step_control_keys(state)),
        }
        confirmed = {
            "values": state.formatted_values,
            "view": serialize_view(state.page.build_view, state.values),
            "link": state.build_link(),
            "sticky": state.sticky_query,
        }
        return {"slots": slots, "confirmed": confirmed}
