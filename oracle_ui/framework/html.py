"""A string type for markup. Plain strings are escaped wherever they are combined with it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from .mathml import convert_latex, list_placeholders, typeset_number

_TEMPLATE_SYNTAX = re.compile(r"(\$\$?)(.+?)\1|\[\[(\w+)(?:\|(.+?))?\]\]", re.DOTALL)
# Control characters but tab and newline, bidirectional controls, surrogates, and noncharacters (see slider_frames.py).
_UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)


class Html(str):
    """Markup that is safe to insert in the page. Build it with `format_html`.

    An f-string or `str.join` over `Html` values returns a plain `str`, which mypy rejects where `Html` is required.
    """

    __slots__ = ()

    def __add__(self, other: str) -> "Html":
        return Html(str.__add__(self, escape_html(other)))

    def __radd__(self, other: str) -> "Html":
        return escape_html(other) + self


EMPTY_HTML = Html("")


def escape_html(content: str) -> Html:
    """Return `content` unchanged if it is `Html`, and escaped otherwise."""
    return content if isinstance(content, Html) else Html(escape(content))


def format_html(template: str, /, **values: str | float) -> Html:
    r"""Fill `template`, which is markup from the source code and never an f-string, with escaped `values`.

    In `template`, `{name}` is a value; `[[key]]` or `[[key|text]]` is a glossary term; `$...$` is inline LaTeX and
    `$$...$$` full-size LaTeX, in which `#name` is a value that holds a formatted number.

    >>> format_html("<b>{name}</b>", name="a < b")
    '<b>a &lt; b</b>'
    """
    format_string, math_names = _compile_template(template)
    fields: dict[str, object] = {
        name: escape_html(item) if isinstance(item, str) else item for name, item in values.items()
    }
    fields |= {f"math_{name}": typeset_number(str(fields[name])) for name in math_names}
    return Html(format_string.format_map(fields))


def join_html(items: Iterable[str], separator: str = "") -> Html:
    """Concatenate `items`, escaping those that are plain strings."""
    return Html(escape_html(separator).join(map(escape_html, items)))


def render_math(latex: str, /, display: bool = False, **numbers: str) -> Html:
    """Typeset `latex`, with its `#name` placeholders filled from `numbers`, which may vary per slider frame."""
    return format_html(f"$${latex}$$" if display else f"${latex}$", **numbers)


def sanitize_text(text: str) -> str:
    """Remove the characters of a user's `text` that would break XML, reorder adjacent text or select a slider frame."""
    return _UNSAFE_CHARACTERS.sub("", text)


def render_user_text(text: str) -> Html:
    """Return a user's `text` sanitized, escaped and isolated, so that its direction cannot affect its neighbours."""
    return format_html("<bdi>{text}</bdi>", text=sanitize_text(text))


@lru_cache(4096)
def _compile_template(template: str) -> tuple[str, tuple[str, ...]]:
    """Return `template` as a `str.format` string, and the names of the placeholders in its formulas."""
    math_names: list[str] = []

    def expand_match(match: re.Match[str]) -> str:
        delimiter, latex, key, text = match.groups()
        if key:
            label = _TEMPLATE_SYNTAX.sub(expand_match, text or key)
            return f'<span class="glossary-term" role="button" tabindex="0" data-glossary-key="{key}">{label}</span>'
        math_names.extend(list_placeholders(latex))
        return convert_latex(latex, display=delimiter == "$$")

    return _TEMPLATE_SYNTAX.sub(expand_match, template), tuple(math_names)
