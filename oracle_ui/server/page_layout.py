"""The markup around the view model. The browser puts each piece into the slot of that name (frontend/shell.js)."""

from collections.abc import Sequence
from functools import cache

from oracle_ui.framework.components import render_button, render_glossary_term, render_table
from oracle_ui.framework.html import EMPTY_HTML, Html, escape_html, format_html, join_html, render_math
from oracle_ui.framework.page import Page
from oracle_ui.framework.site import GlossaryEntry, Site, WorkedExample

from . import exercises, links
from .lessons import player
from .url_state import LESSON_KEYS, UrlState


@cache
def render_page_slots(site: Site, path: str) -> dict[str, Html]:
    """Return the slots that depend only on the page."""
    page = site.get_page(path)
    statement = page.render_statement()
    return {
        "title": escape_html(page.title),
        "question": escape_html(page.question),
        "examples": _render_example_menu(site),
        "key-terms": _render_key_terms(site),
        "glossary": join_html(_render_definition(key, entry) for key, entry in site.glossary.items()),
        "theorem": format_html("<div>{left}</div><div>{right}</div>", left=statement, right=_render_notation(site)),
        "exercises": exercises.render_exercises(site, path),
        **player.render_menu_slots(site),
    }


def render_header_slots(state: UrlState) -> dict[str, Html]:
    """Return the header's slots, which depend on the values."""
    groups = (
        format_html(
            '<div class="page-group" role="group" aria-label="{name}"><small>{name}</small>{links}</div>',
            name=name,
            links=join_html(_render_page_link(state, page) for page in pages),
        )
        for name, pages in state.site.navigation.items()
    )
    label, present = ("Stop presenting", "0") if state.values["present"] else ("Present", "1")
    return {"pages": join_html(groups), "present": render_button(label, present=present)}


def render_warnings(warnings: Sequence[str]) -> Html:
    if not warnings:
        return EMPTY_HTML
    return format_html(
        '<div class="notice link-warnings" role="alert"><div tabindex="0">{warnings}</div>'
        '<button data-action="dismiss-notices" aria-label="Close the warning">×</button></div>',
        warnings=join_html(format_html("<p>{warning}</p>", warning=warning) for warning in warnings),
    )


def find_example(state: UrlState) -> WorkedExample | None:
    """Return the worked example whose values `state` has, if any."""
    ignored_keys = state.page.navigation_keys
    for example in state.site.examples:
        if example.preset.path == state.page.path and all(
            key in ignored_keys or state.values[key] == value for key, value in example.preset.values.items()
        ):
            return example
    return None


def render_example_bar(state: UrlState, example: WorkedExample) -> Html:
    """The bar remains after the values leave `example`, so that the layout does not shift under the pointer."""
    text = example.conclusion
    if find_example(state) is not example:
        link = links.build_preset_link(state.site, example.preset)
        text = format_html('You have moved on from it. <a href="./{link}">Go back</a>', link=link)
    return format_html('<p class="example"><b>Example: {title}.</b> {text}</p>', title=example.title, text=text)


def _render_page_link(state: UrlState, page: Page) -> Html:
    return format_html(
        '<a href="./{link}"{current}>{title}</a>',
        link=state.build_link_to(page),
        current=Html(' aria-current="page"' if page.path == state.page.path else ""),
        title=page.title,
    )


def _render_example_menu(site: Site) -> Html:
    return join_html(
        format_html(
            '<a href="./{link}">{title} <small>{page}</small></a>',
            link=links.build_preset_link(site, example.preset, LESSON_KEYS),
            title=example.title,
            page=site.get_page(example.preset.path).title,
        )
        for example in site.examples
    )


def _render_key_terms(site: Site) -> Html:
    terms = (
        format_html(
            "<span><b>{term}</b>: {text}</span>", term=render_glossary_term(key, entry.name), text=entry.summary
        )
        for key, entry in site.glossary.items()
        if entry.summary
    )
    return join_html(terms, " ")


def _render_definition(key: str, entry: GlossaryEntry) -> Html:
    return format_html(
        '<p data-definition="{key}"><b>{name}{symbol}.</b> {definition}{formal_term}</p>',
        key=key,
        name=entry.name,
        symbol=" (" + render_math(entry.symbol) + ")" if entry.symbol and not entry.symbol_name else "",
        definition=format_html(entry.definition),
        formal_term=entry.formal_term and format_html(" <small>Formal term: {term}.</small>", term=entry.formal_term),
    )


def _render_notation(site: Site) -> Html:
    rows = [
        (render_math(entry.symbol), render_glossary_term(key, entry.symbol_name or entry.name), entry.formal_term)
        for key, entry in site.glossary.items()
        if entry.symbol
    ]
    return Html("<h3>Notation</h3>") + render_table("Notation", ("Symbol", "Meaning", "Formal term"), rows)
