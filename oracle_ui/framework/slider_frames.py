"""Text for one setting, or for all the frames of a slider at once.

Under a `VectorizedDrag`, one value is a column of shape (frames, 1). Given such arrays, these functions return one
string that lists the text of every frame between markers, and the browser selects its frame's entry
(frontend/serialization.js). One expression therefore serves both a single setting and a drag.
"""

from collections.abc import Callable
from typing import TypeVar, cast, overload

import numpy as np

from oracle_core.validation import Numbers

from .html import Html, escape_html

Text = TypeVar("Text", bound=str)

# Unicode noncharacters. `sanitize_text` removes them from users' text.
LIST_START, LIST_SEPARATOR, LIST_END = "\ufdd0", "\ufdd1", "\ufdd2"


def format_per_frame(formatter: Callable[..., Text], *values: Numbers) -> Text:
    """Call `formatter` with Python scalars, once for each frame. Each of `values` is a number or a column."""
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    if not arrays:
        return formatter(*values)
    frame_count = max(array.size for array in arrays)
    frames = list(zip(*(_broadcast_to_list(value, frame_count) for value in values), strict=True))
    if frames.count(frames[0]) == frame_count:
        return formatter(*frames[0])
    return cast(Text, _encode_list([formatter(*frame) for frame in frames]))


@overload
def select_per_frame(condition: Numbers, if_true: Html, if_false: str = "") -> Html: ...
@overload
def select_per_frame(condition: Numbers, if_true: str, if_false: Html) -> Html: ...
@overload
def select_per_frame(condition: Numbers, if_true: str, if_false: str = "") -> str: ...
def select_per_frame(condition: Numbers, if_true: str, if_false: str = "") -> str:
    """Return `if_true` in the frames where `condition` holds, else `if_false`; as `Html` if either is."""
    if isinstance(if_true, Html) or isinstance(if_false, Html):
        if_true, if_false = escape_html(if_true), escape_html(if_false)
    flags = condition.ravel().tolist() if isinstance(condition, np.ndarray) else [condition]
    if all(flags):
        return if_true
    if not any(flags):
        return if_false
    return _encode_list(["?" + "".join(["1" if flag else "0" for flag in flags]), if_false, if_true])


def _encode_list(entries: list[str]) -> str:
    if Html in map(type, entries):
        return Html(f"{LIST_START}{LIST_SEPARATOR.join(map(escape_html, entries))}{LIST_END}")
    return f"{LIST_START}{LIST_SEPARATOR.join(entries)}{LIST_END}"


def _broadcast_to_list(value: Numbers, frame_count: int) -> list[Numbers]:
    entries = value.ravel().tolist() if isinstance(value, np.ndarray) else [value]
    return entries * frame_count if len(entries) == 1 else entries
