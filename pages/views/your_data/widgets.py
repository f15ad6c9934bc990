"""The markup of users' text and of the form's controls. No control has a `name`: your_data.js sends its changes."""

import json
import re
from collections.abc import Iterable, Sequence

from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html, render_user_text, sanitize_text

from .answers import Answers

_MAX_NOTES = 20


def render_name(name: str, max_length: int = 40) -> Html:
    return render_user_text(shorten_text(name, max_length))


def shorten_text(text: str, max_length: int) -> str:
    """Elide the middle, since names often differ only at one end."""
    return text if len(text) <= max_length else f"{text[: max_length // 2]}…{text[1 - max_length // 2 :]}"


def render_message(text: str) -> Html:
    """Render a sentence from oracle_core, isolating the user's text that it quotes."""
    parts = re.split("(?<=“)([^”]*)(?=”)", text)
    return join_html(render_user_text(part) if index % 2 else sanitize_text(part) for index, part in enumerate(parts))


def render_notes(notes: Sequence[str]) -> Html:
    if len(notes) > _MAX_NOTES:  # the last ones concern the cap, the filter, the missing results and the groups
        notes = [*notes[: _MAX_NOTES - 5], f"There are {len(notes) - _MAX_NOTES:,} more notes.", *notes[-5:]]
    return join_html(format_html('<p class="note">{note}</p>', note=render_message(note)) for note in notes)


def render_problem(text: str, *buttons: Html) -> Html:
    template = '<div class="refusal" role="alert"><p>{text}</p>{buttons}</div>'
    return format_html(template, text=render_message(text), buttons=render_row(buttons)) if text else EMPTY_HTML


def render_row(controls: Iterable[str]) -> Html:
    return format_html('<div class="choices">{controls}</div>', controls=join_html(controls))


def render_action(label: str, action: str, css_class: str = "") -> Html:
    template = '<button class="{css_class}" data-action="upload-{action}">{label}</button>'
    return format_html(template, label=label, action=action, css_class=css_class)


def render_choice(label: str, change: Answers, is_pressed: bool | None = None, css_class: str = "") -> Html:
    """Return a button that applies `change`. Its JSON is ASCII, so that any name survives the round trip."""
    return format_html(
        '<button class="{css_class}" data-action="upload-answer" data-change="{change}"{state}>'
        "<span>{label}</span></button>",
        css_class=css_class,
        change=json.dumps(change),
        state={None: "", True: Html(' aria-pressed="true"'), False: Html(' aria-pressed="false"')}[is_pressed],
        label=label,
    )


def render_menu(label: str, options: Sequence[tuple[str, Answers]], selected: Answers) -> Html:
    """Return a menu of (plain text, change) pairs. If `selected` is none of the changes, it shows "Choose…"."""
    if all(change != selected for _, change in options):
        options, selected = [("Choose…", {}), *options], {}
    items = (
        format_html('<option value="{value}">{text}</option>', value=json.dumps(change), text=sanitize_text(text))
        for text, change in options
    )
    template = '<select data-value="{value}" aria-label="{label}">{items}</select>'
    return format_html(template, value=json.dumps(selected), label=label, items=join_html(items))


def render_key_menu(label: str, key: str, options: dict[object, str], answers: Answers) -> Html:
    """Return a labelled menu for the answer `key`. `options` holds the text of each value."""
    menu = render_menu(label, [(text, {key: value}) for value, text in options.items()], {key: answers.get(key)})
    return format_html("<label>{label} {menu}</label>", label=label, menu=menu)


def render_text_box(label: str, key: str, answers: Answers) -> Html:
    return format_html(
        '<label>{label} <input type="text" id="answer-{key}" data-answer="{key}" data-value="{value}" '
        'autocomplete="off"></label>',
        label=label,
        key=key,
        value=sanitize_text(str(answers.get(key, ""))),
    )
