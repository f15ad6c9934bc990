"""Typed access to the fields of a request. A request is untrusted input: a field of another type counts as absent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from oracle_ui.framework.html import sanitize_text

from .url_state import UrlState

Message = dict[str, Any]


@dataclass(frozen=True)
class RequestHandler:
    """Handles a request that changes no value."""

    handle: Callable[[UrlState, Message], Message]  # returns the fields to add to the reply; "slots" are merged
    estimate_cost: Callable[[UrlState, Message], float] = lambda state, request: 5  # milliseconds of CPU


def get_text_field(message: Message, key: str, max_length: int | None = None) -> str:
    value = message.get(key)
    return sanitize_text(value[:max_length]) if isinstance(value, str) else ""


def get_object_field(message: Message, key: str) -> Message:
    value = message.get(key)
    return value if isinstance(value, dict) else {}
