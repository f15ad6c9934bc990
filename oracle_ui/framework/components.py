"""Reusable pieces of markup. An argument that is a plain string is escaped; pass `Html` for markup."""

import json
from collections.abc import Iterable, Sequence

from .html import EMPTY_HTML, Html, format_html, join_html, render_math


def render_glossary_term(key: str, content: str = "") -> Html:
    """Return a term that opens the glossary entry `key`. In a template, write `[[key]]` instead."""
    return format_html(f"[[{key}|{{content}}]]", content=content or key)


def render_colored_text(color: str, content: str) -> Html:
    """Return `content` in bold, in a color that frontend/styles/colors.css defines."""
    return format_html('<b class="{color}">{content}</b>', color=color, content=content)


def render_symbol(symbol: str) -> Html:
    """Typeset a one-letter symbol, with an optional asterisk, as mathematics, and any other as a bold word."""
    if len(symbol.removesuffix("*")) == 1:
        return render_math(symbol.replace("*", "^*"))
    return format_html("<b>{symbol}</b>", symbol=symbol)


def render_panel(title: str, body: Html) -> Html:
    return format_html('<section class="panel"><h2>{title}</h2>{body}</section>', title=title, body=body)


def render_notice(content: str) -> Html:
    return format_html('<p class="notice" role="alert">{content}</p>', content=content)


def render_table(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """Return a scrollable table, which screen readers announce as `name`."""
    return format_html(
        '<div class="scroll" tabindex="0" role="group" aria-label="{name}">'
        "<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>",
        name=name,
        header=join_html(format_html('<th scope="col">{cell}</th>', cell=cell) for cell in header),
        body=join_html(format_html("<tr><td>{row}</td></tr>", row=join_html(row, Html("</td><td>"))) for row in rows),
    )


def render_button(label: str, enabled: bool = True, **changes: str) -> Html:
    """Return a button that sets parameters. `changes` holds their values as they are written in a link."""
    return format_html(
        '<button data-set="{changes}"{disabled}>{label}</button>',
        changes=json.dumps(changes if enabled else {}, ensure_ascii=False),
        disabled=EMPTY_HTML if enabled else Html(' aria-disabled="true"'),  # `disabled` would drop the keyboard focus
        label=label,
    )


def render_play_button(label: str, key: str, start: str = "", end: str = "") -> Html:
    """Return a button that animates the slider `key` from `start` to `end`, or pauses it.

    `start` defaults to the current value (the first stop, once at `end`), and `end` to the last stop.
    """
    return format_html(
        '<button data-action="play" data-key="{key}" data-start="{start}" data-end="{end}">{label}</button>',
        key=key,
        start=start,
        end=end,
        label=label,
    )


def render_link_button(label: str, link: str) -> Html:
    """Return a button that opens `link`, the path and query of one of the app's pages."""
    return format_html('<a class="button" href="./{link}">{label}</a>', link=link, label=label)
