"""Text and notebook representations of result objects, and the formatting that they share."""

import dataclasses
import html
import re
from typing import Any

import numpy as np

_MAX_REPR_LENGTH = 300
_MAX_ITEM_COUNT = 6
_MAX_EXACT_LENGTH = 8  # floats with a repr up to this long, such as a δ of 0.999999, are not rounded
_MAX_TEXT_LENGTH = 200

# C0 and C1 controls, line and paragraph separators, bidirectional controls, surrogates, and XML's noncharacters.
_UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class DisplayMixin:
    """Give a dataclass a short `repr` and an HTML table for notebooks.

    Declare the dataclass with ``repr=False``; otherwise its generated `__repr__` overrides this one.
    """

    def _get_display_fields(self: Any) -> dict[str, Any]:
        """Return the values to display, most important first. The default is every public dataclass field."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self) if field.name[0] != "_"}

    def __repr__(self) -> str:
        items: list[str] = []
        for name, value in self._get_display_fields().items():
            item = f"{name}={_format_value(value)}"
            if items and len(", ".join([*items, item])) > _MAX_REPR_LENGTH:
                items.append("…")
                break
            items.append(item)
        return f"{type(self).__name__}({', '.join(items)})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{html.escape(name)}</th><td>{html.escape(_format_value(value))}</td></tr>"
            for name, value in self._get_display_fields().items()
        )
        return f"<table><caption>{type(self).__name__}</caption>{rows}</table>"


def replace_control_characters(text: str) -> str:
    """Replace each control or bidirectional formatting character in `text` with U+FFFD.

    Examples
    --------
    >>> replace_control_characters("a\\u202eb\\n")
    'a�b�'
    """
    return _UNSAFE_CHARACTERS.sub("\ufffd", text)


def format_decimal(value: float) -> str:
    """Format `value` with four decimals and at least three significant digits."""
    if value == 0 or 0.01 <= abs(value) < 1e9:
        return f"{value:.4f}"
    return f"{value:#.3g}"


def _format_value(value: Any) -> str:
    """Format one field. Large arrays are reduced to their shape, and long lists and strings are truncated."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > 2 * _MAX_ITEM_COUNT:
            return f"<array of shape {value.shape}>"
        if value.ndim:
            return f"[{', '.join(map(_format_value, value.tolist()))}]"
        value = value.item()
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text if len(text) <= _MAX_EXACT_LENGTH else format_decimal(value)
    if isinstance(value, list | tuple):
        omitted_count = len(value) - _MAX_ITEM_COUNT
        suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
        return f"[{', '.join(map(_format_value, value[:_MAX_ITEM_COUNT]))}{suffix}]"
    text = replace_control_characters(repr(value))
    return text if len(text) <= _MAX_TEXT_LENGTH else f"{text[:_MAX_TEXT_LENGTH]}…"
