"""Renders a page's controls. An input's `name` is its parameter's key."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence

from oracle_core import Refusal
from oracle_ui.framework.components import render_button, render_glossary_term, render_link_button, render_symbol
from oracle_ui.framework.html import EMPTY_HTML, Html, escape_html, format_html, join_html
from oracle_ui.framework.page import Button, Control, More, get_control_keys
from oracle_ui.framework.parameters import Choice, Grid, Number, Parameter, Seed, Switch

from . import links
from .url_state import UrlState, ValidationError

_CHARACTERS_PER_ROW = 36  # of a textarea


def render_controls(
    state: UrlState, errors: Mapping[str, ValidationError], step_keys: Collection[str] | None = None
) -> Html:
    """Render the visible controls, then the others under "More".

    `step_keys`, the keys that a lesson step names, overrides the page's choice of the visible controls.
    """
    page = state.page
    items = page.get_controls(state.values)
    visible: list[Control] = [item for item in items if not isinstance(item, More)]
    collapsed = [control for item in items if isinstance(item, More) for control in item.controls]
    if step_keys is not None:
        every = visible + collapsed
        visible = [control for control in every if set(get_control_keys(control)) & set(step_keys)]
        collapsed = [control for control in every if control not in visible]
    reset = render_link_button("Reset", links.build_link(page.path, {}, state.site.sticky_keys))
    return format_html(
        '{visible}<details class="more" data-expanded="{is_expanded:d}"><summary>More</summary>'
        '<div class="control-list">{collapsed}{reset}</div></details>',
        visible=join_html(_render_control(control, state, errors) for control in visible),
        collapsed=join_html(_render_control(control, state, errors) for control in collapsed),
        is_expanded=step_keys is None and _is_any_set(collapsed, state),
        reset=reset,
    )


def render_select(parameter: Choice) -> Html:
    options = join_html(
        format_html('<option value="{value}">{label}</option>', value=value, label=label)
        for value, label in parameter.options.items()
    )
    template = '<select name="{key}" aria-label="{label}">{options}</select>'
    return format_html(template, key=parameter.key, label=parameter.label, options=options)


def _is_any_set(controls: Sequence[Control], state: UrlState) -> bool:
    """Whether any of `controls` is off both its default and its initial value. A seed differs in every sample."""
    keys = {key for control in controls for key in get_control_keys(control)}
    return any(
        state.page_query[parameter.key]
        not in (state.page.initial_query[parameter.key], parameter.format_value(default))
        for parameter, default in state.page.defaults.items()
        if parameter.key in keys and not isinstance(parameter, Seed)
    )


def _render_control(control: Control, state: UrlState, errors: Mapping[str, ValidationError]) -> Html:
    if isinstance(control, Button):
        return render_button(control.label, control.enabled, **control.changes)
    if not isinstance(control, Parameter):
        return escape_html(control)
    key, value, error = control.key, state.values[control.key], errors.get(control.key)
    label = render_glossary_term(control.glossary_key, control.label) if control.glossary_key else control.label
    if isinstance(control, Switch):
        checkbox = format_html('<input type="checkbox" name="{key}" aria-label="{name}">', key=key, name=control.label)
        if control.glossary_key:  # a click on the term must open its definition, and not toggle the checkbox
            return format_html('<div class="switch"><label>{box}</label>{label}</div>', box=checkbox, label=label)
        return format_html('<label class="switch">{box}{label}</label>', box=checkbox, label=label)
    if isinstance(control, Choice):
        kind, field = "choice", render_select(control)
    else:
        label = render_symbol(control.symbol) + " " + label
        kind, field = _render_text_field(control, value, error)
    return format_html(
        '<div class="control {kind} {color}" data-key="{key}"><span class="name">{label}</span>{field}{error}</div>',
        kind=kind,
        color=control.color,
        key=key,
        label=label,
        field=field,
        error=_render_error(control, value, error) if error else "",
    )


def _render_text_field(parameter: Parameter, value: object, error: ValidationError | None) -> tuple[str, Html]:
    """Return the control's CSS class and its inputs. After an `error`, they keep the rejected text."""
    key, text = parameter.key, error.text if error else parameter.format_value(value)
    invalid = format_html(' aria-invalid="true" aria-describedby="error-{key}"', key=key) if error else EMPTY_HTML
    if isinstance(parameter, Grid):
        return "wide", _render_grid(parameter, text, invalid)
    attributes = format_html(
        'id="input-{key}" name="{key}" data-text="{text}" aria-label="{symbol}, {label}" autocomplete="off"{invalid}',
        key=key,
        text=text,
        symbol=parameter.symbol,
        label=parameter.label,
        invalid=invalid,
    )
    if not isinstance(parameter, Number):
        rows = min(1 + len(text) // _CHARACTERS_PER_ROW, 4)
        return "wide", format_html('<textarea {attributes} rows="{rows}"></textarea>', attributes=attributes, rows=rows)
    text_box = format_html('<input type="text" inputmode="decimal" {attributes}>', attributes=attributes)
    return ("slider", text_box + _render_slider(parameter, value)) if parameter.stops else ("number", text_box)


def _render_error(parameter: Parameter, value: object, error: ValidationError) -> Html:
    current = parameter.format_value(value)
    fallback = "The last valid table is in use." if isinstance(parameter, Grid) else f"Still using {current[:40]}."
    return format_html(
        '<p class="field-error" role="alert" id="error-{key}">{name}: {reason}. {fallback}</p>',
        key=parameter.key,
        name=parameter.symbol or parameter.label,
        reason=error.reason.removesuffix("."),
        fallback=fallback if current else "",
    )


def _render_slider(parameter: Number, value: object) -> Html:
    """A `value` between two stops is inserted as a stop of its own, so the slider never changes a typed value."""
    assert isinstance(value, int | float)
    stops = list(parameter.stop_texts)
    if value not in parameter.stops:
        stops.insert(bisect_left(parameter.stops, value), parameter.format_value(value))
    return format_html(
        '<input type="range" name="{key}" min="0" max="{last}" data-stops="{stops}" aria-label="{symbol}, {label}">',
        key=parameter.key,
        last=len(stops) - 1,
        stops=" ".join(stops),
        symbol=parameter.symbol,
        label=parameter.label,
    )


def _render_grid(grid: Grid, text: str, invalid: Html) -> Html:
    """The resize buttons act on `text` as typed, so one invalid cell does not discard the others."""
    cells = grid.split_cells(text)
    header = [grid.first_column_name, *map(str, range(1, len(cells[0])))]
    rows = (
        format_html(
            '<tr><th scope="row">{name}</th>{cells}</tr>',
            name=f"{grid.row_prefix}{row + 1}",
            cells=join_html(_render_cell(grid, cell, row, column, invalid) for column, cell in enumerate(texts)),
        )
        for row, texts in enumerate(cells)
    )
    resizes = (
        (f"+ {grid.row_noun}", [*cells, cells[-1]], len(cells) < grid.max_rows),
        (f"− {grid.row_noun}", cells[:-1], len(cells) > 1),
        (f"+ {grid.column_noun}", [[*row, row[-1]] for row in cells], len(cells[0]) < grid.max_columns),
        (f"− {grid.column_noun}", [row[:-1] for row in cells], len(cells[0]) > 2),
    )
    return format_html(
        '<div class="scroll"><table class="grid"><thead><tr><td></td>{header}</tr></thead><tbody>{rows}</tbody>'
        '</table></div><div class="resize">{buttons}</div>',
        header=join_html(format_html('<th scope="col">{name}</th>', name=name) for name in header),
        rows=join_html(rows),
        buttons=join_html(
            render_button(label, enabled, **{grid.key: grid.join_cells(resized)}) for label, resized, enabled in resizes
        ),
    )


def _render_cell(grid: Grid, text: str, row: int, column: int, invalid: Html) -> Html:
    try:
        grid.parse_cell(text, row, column)
    except Refusal:
        pass
    else:
        invalid = EMPTY_HTML
    return format_html(
        '<td><input type="text" name="{key}" data-text="{text}" aria-label="{name}" inputmode="decimal" '
        'autocomplete="off"{invalid}></td>',
        key=grid.key,
        text=text,
        name=grid.format_cell_name(row, column),
        invalid=invalid,
    )
