"""The form on which the user confirms how an upload is read."""

from typing import Any

from oracle_core.tables import LOSS_ARGUMENTS, TableProposal
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html, render_user_text
from oracle_ui.framework.number_format import format_count

from .answers import Answers
from .preview import TablePreview
from .upload import Upload
from .widgets import (
    render_action,
    render_choice,
    render_key_menu,
    render_menu,
    render_message,
    render_name,
    render_notes,
    render_problem,
    render_row,
    render_text_box,
)

_MAX_LISTED = 4  # reasons and warnings under the models
_MEANINGS = {
    "scores": ("Scores", "higher is better"),
    "losses": ("Losses", "lower is better"),
    "predictions": ("Predictions", "beside the truth"),
}
_LOSSES = {
    "error": ("Right or wrong", "for labels"),
    "brier": ("Brier score", "for probabilities"),
    "log": ("Log loss", "for probabilities"),
    "absolute": ("Absolute error", "for numbers"),
    "squared": ("Squared error", "for numbers"),
}
_MISSING: dict[object, str] = {"worst": "Count as the worst possible", "drop": "Drop their rows"}
_READING_MENUS: dict[str, tuple[str, dict[object, str]]] = {
    "separator": ("Separator", {",": "Commas", ";": "Semicolons", "\t": "Tabs", "|": "Bars", " ": "Spaces"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "header": ("First row", {True: "Names", False: "Data"}),
    "encoding": (
        "Encoding",
        {"cp1252": "Windows (Western)", "cp1250": "Windows (Central European)", "cp1251": "Windows (Cyrillic)"}
        | {"utf-16": "UTF-16", "mac_roman": "Mac (Western)", "shift_jis": "Shift JIS", "gb18030": "GB 18030"},
    ),
}
_RANGE_HINT = "State what was possible before you saw these rows. Reading it off the table would void the guarantee."


def render_form(upload: Upload, preview: TablePreview) -> Html:
    settings, proposal = preview.settings, preview.proposal
    fields = [_render_files_field(upload, preview)]
    if proposal:
        fields += [
            *_render_meaning_fields(preview, has_truth_file=bool(upload.truth_file)),
            _render_models_field(preview, proposal),
            _render_observation_field(preview, proposal),
            _render_groups_field(preview),
        ]
    elif preview.head and not preview.error_answers:  # an answer may have caused the error, so it can be changed
        fields.append(_render_field("Models", _render_layout_menus(preview)))
    fields.append(_render_filter_field(preview))
    if "missing" in settings:
        fields.append(_render_field("Missing results", [_render_choices("missing", _MISSING, settings)]))
    previous = upload.previous_answers.get(upload.columns_hash) if "meaning" not in upload.answers else None
    size = f"{format_count(preview.row_count, 'row')}, {format_count(len(preview.column_names), 'column')}"
    answer_buttons = [render_choice(render_message(item.label), item.options) for item in preview.error_answers]
    # Each part keeps its position, and so its focus. The id gives the next upload new elements.
    return format_html(
        '<section class="upload-form" id="form-{id}" aria-label="Your table"><div class="heading">'
        "<h2>{title} <small>{size}</small></h2>{buttons}</div><div>{previous}</div><div>{head}</div><div>{fields}</div>"
        '<div class="form-error">{error}</div><div>{notes}</div>{options}'
        '<div class="form-footer">{confirm}</div></section>',
        id=upload.id,
        title=render_name(upload.title),
        size=size if preview.head else "",
        buttons=render_file_buttons(render_action("Undo", "undo") if upload.answers else EMPTY_HTML),
        previous=render_choice("Use the previous file’s answers", previous, css_class="primary") if previous else "",
        head=_render_head(preview),
        fields=join_html(fields),
        error=render_problem(preview.error, *answer_buttons),
        notes=render_notes(preview.notes),
        options=_render_reading_options(settings),
        confirm=_render_confirmation(preview),
    )


def render_file_buttons(*others: Html) -> Html:
    return render_row([*others, render_action("Other files", "choose"), render_action("Remove", "remove")])


def _render_field(title: str, controls: list[Html], hint: str = "", is_required: bool = False) -> Html:
    return format_html(
        '<div class="form-field" role="group" aria-label="{title}" data-required="{is_required:d}"><h3>{title}</h3>'
        '<div>{controls}<p class="hint">{hint}</p></div></div>',
        title=title,
        controls=render_row(controls),
        hint=hint,
        is_required=is_required,
    )


def _render_choices(key: str, labels: dict[Any, Any], settings: Answers) -> Html:
    """`labels` holds each value's label, or its label and a subtitle."""
    buttons = []
    for value, label in labels.items():
        if isinstance(label, tuple):
            label = format_html("<b>{name}</b> <small>{subtitle}</small>", name=label[0], subtitle=label[1])
        buttons.append(render_choice(label, {key: value}, settings.get(key) == value, "option"))
    return join_html(buttons)


def _render_head(preview: TablePreview) -> Html:
    if not preview.head:
        return EMPTY_HTML
    settings, proposal = preview.settings, preview.proposal
    roles: dict[Any, str] = dict.fromkeys(settings.get("where", {}), "filter")
    if proposal:
        roles |= dict.fromkeys(preview.models if proposal.layout == "wide" else (), "model")
        roles |= {settings.get("group_column"): "group", settings.get("observation_column"): "id"}
        roles |= {proposal.truth: "truth", proposal.model_column: "model", proposal.value_column: "result"}
    names = preview.column_names[: len(preview.head[0])]
    default = "" if not proposal else "observation" if proposal.layout == "models_in_rows" else "unused"
    labels = [roles.get(name, default) for name in names]

    def render_cells(template: str, cells: list[str]) -> Html:
        pairs = zip(labels, cells, strict=True)
        return join_html(format_html(template, role=role, text=render_name(cell, 24)) for role, cell in pairs)

    return format_html(
        '<div class="scroll table-head" tabindex="0" role="group" aria-label="The first rows">'
        "<table><thead><tr>{header}</tr></thead><tbody><tr>{rows}</tr></tbody></table></div>",
        header=render_cells('<th scope="col" data-role="{role}"><small>{role}</small>{text}</th>', names),
        rows=join_html(
            (render_cells('<td data-role="{role}">{text}</td>', row) for row in preview.head), Html("</tr><tr>")
        ),
    )


def _render_files_field(upload: Upload, preview: TablePreview) -> Html:
    controls = []
    if len(upload.file_sizes) > 1:
        options: dict[object, str] = {False: "None"} | {name: name for name in upload.file_sizes}
        controls.append(
            render_key_menu("Truth file", "truth_file", options, {"truth_file": upload.truth_file or False})
        )
    if len(preview.sheet_names) > 1:
        controls.append(render_key_menu("Sheet", "sheet", _list_names(preview.sheet_names), preview.settings))
    elif "sheet" in upload.answers:
        controls.append(render_choice("Choose another sheet", {"sheet": None}))
    return _render_field("Files", controls) if controls else EMPTY_HTML


def _render_meaning_fields(preview: TablePreview, has_truth_file: bool) -> list[Html]:
    settings = preview.settings
    meaning, loss = settings.get("meaning"), settings.get("loss")
    meanings = {"predictions": _MEANINGS["predictions"]} if has_truth_file else _MEANINGS
    fields = [_render_field("The cells are", [_render_choices("meaning", meanings, settings)], is_required=not meaning)]
    hint = "Every result is 0 or 1. Change this if other values were possible." if preview.is_binary else _RANGE_HINT
    bounds = [render_text_box("from", "low", settings), render_text_box("to", "high", settings)]
    has_range = "low" in settings and "high" in settings
    if meaning == "losses":
        controls = [_render_choices("L", {"1": "1"}, settings), render_text_box("or L =", "L", settings)]
        fields.append(_render_field("Largest loss possible", controls, hint, "L" not in settings))
    elif meaning == "scores":
        current = settings.get("low"), settings.get("high")
        presets = [
            render_choice(f"0 to {high}", {"low": "0", "high": high}, current == ("0", high), "option")
            for high in ("1", "100")
        ]
        fields.append(_render_field("Possible scores", [*presets, render_row(bounds)], hint, not has_range))
    elif meaning == "predictions":
        controls = [render_key_menu("Column", "truth", _list_names(preview.truth_columns), settings)]
        controls += [render_action("Add a truth file", "add-truth")] * (not has_truth_file)
        fields.append(_render_field("True values", controls, is_required=not settings["truth"]))
        arguments = LOSS_ARGUMENTS[loss] if loss else ()
        controls = [_render_choices("loss", _LOSSES, settings)]
        if "positive" in arguments and (preview.losses or "positive" in settings):
            controls.append(render_text_box("Probabilities of the class", "positive", {"positive": "1"} | settings))
        fields.append(_render_field("Loss", controls, is_required=not loss))
        if "cap" in arguments:
            controls = [render_row(bounds)] * ("low" in arguments)
            controls.append(render_text_box("or cap each loss at" if controls else "Cap each loss at", "cap", settings))
            title = "Possible values" if "low" in arguments else "Cap"
            fields.append(_render_field(title, controls, _RANGE_HINT, not (has_range or "cap" in settings)))
    return fields


def _render_models_field(preview: TablePreview, proposal: TableProposal) -> Html:
    settings = preview.settings
    toggles = join_html(
        render_choice(render_name(name), {"is_model": {name: not is_model}}, is_model, "toggle")
        for name, is_model in preview.is_model.items()
        if is_model or name != settings.get("observation_column")
    )
    controls = [format_html('<div class="choices toggles">{toggles}</div>', toggles=toggles)]
    if len(preview.models) > _MAX_LISTED:
        controls.append(
            render_choice("Select none", {"is_model": dict.fromkeys(preview.models, False)}, None, "link-button")
        )
    is_meaning_stated = settings.get("meaning") in ("losses", "scores") or {"meaning", "loss"} <= settings.keys()
    proposed = preview.is_model.keys() - {*settings.get("is_model", ()), settings.get("observation_column")}
    hints = dict.fromkeys(
        role.question.text if role.question else f"“{role.name[:60]}” is left out: {role.reason}."
        for role in proposal.roles
        if is_meaning_stated and role.name in proposed and (role.question or role.role != "model")
    )
    hint = render_message(" ".join([text for text in hints if text != preview.error][:_MAX_LISTED]))
    is_required = is_meaning_stated and not preview.models
    return _render_field("Models", controls + _render_layout_menus(preview), hint, is_required)


def _render_layout_menus(preview: TablePreview) -> list[Html]:
    settings = preview.settings
    value_menu = render_key_menu("Results in", "value_column", _list_names(preview.column_names), settings)
    if preview.names_models:
        return [value_menu]
    options: list[tuple[str, Answers]] = [
        ("A column for each", {"models_in_rows": False, "model_column": False}),
        ("A row for each", {"models_in_rows": True, "model_column": None}),
        *((f"Named in “{name}”", {"models_in_rows": None, "model_column": name}) for name in preview.column_names[:30]),
    ]
    if settings.get("model_column"):
        selected = {"models_in_rows": None, "model_column": settings["model_column"]}
        return [render_menu("Layout", options, selected), value_menu]
    return [render_menu("Layout", options, options[bool(settings.get("models_in_rows"))][1])]


def _render_observation_field(preview: TablePreview, proposal: TableProposal) -> Html:
    if proposal.layout == "models_in_rows":
        return _render_field("One observation", [Html("<span>Each column</span>")])
    current = preview.settings.get("observation_column") or False
    used = {*preview.models, proposal.truth, proposal.value_column}
    names = [name for name in [*proposal.observation_columns, current] if name and name not in used]
    options: dict[object, str] = {False: "Each row" if proposal.layout == "wide" else "Rows match by their order"}
    options |= {name: f"Each “{name}”" for name in names}
    changes = [(text, {"observation_column": value}) for value, text in options.items()]
    return _render_field("One observation", [render_menu("Observation", changes, {"observation_column": current})])


def _render_groups_field(preview: TablePreview) -> Html:
    labels: dict[Any, Html] = {}
    current = preview.settings.get("group_column")
    for name in dict.fromkeys([*list(preview.group_counts)[:12], *([current] if current else [])]):
        count = f" ({preview.group_counts[name]:,} groups)" if name in preview.group_counts else ""
        labels[name] = "Average each “" + render_name(str(name)) + "”" + count
    if not labels:
        return _render_field("Groups", [Html("<span>None: the observations count as independent</span>")])
    choices = _render_choices("group_column", labels | {False: "The rows are independent"}, preview.settings)
    hint = "Rows that share a passage, a patient or a series are not independent, and must be averaged."
    return _render_field("Groups", [choices], hint, preview.needs_group_choice)


def _render_filter_field(preview: TablePreview) -> Html:
    controls = [
        render_choice(render_user_text(name) + " = " + render_name(value), {"where": {name: None}}, True, "toggle")
        for name, value in preview.settings.get("where", {}).items()
    ]
    options: list[tuple[str, Answers]] = [
        (f"Only {name} = {value[:60]}", {"where": {name: value}})
        for name, values in preview.filter_values.items()
        for value in values
        if len(value) <= 500
    ]
    if options:
        controls.append(render_menu("Filter", [("Add a filter…" if controls else "All rows", {}), *options], {}))
    return _render_field("Rows used", controls) if controls else EMPTY_HTML


def _render_reading_options(settings: Answers) -> Html:
    controls = [
        *(
            render_key_menu(label, key, {None: "Detect"} | options, settings)
            for key, (label, options) in _READING_MENUS.items()
        ),
        render_key_menu("Missing results", "missing", {None: "Ask", **_MISSING}, settings),
        render_text_box("Lines to skip at the top", "skip_rows", settings),
        render_text_box("Rows to skip at the end", "skip_footer", settings),
        render_action("Clear the answers", "clear-answers"),
    ]
    template = '<details class="disclosure"><summary>More options</summary>{controls}</details>'
    return format_html(template, controls=render_row(controls))


def _render_confirmation(preview: TablePreview) -> Html:
    if not preview.losses:
        hint = "Settle the point in red first." if preview.error else "Answer the marked question first."
        return format_html('<button class="primary" aria-disabled="true">Confirm and certify</button>{hint}', hint=hint)
    row_count, model_count = preview.losses.values.shape
    rows = format_count(row_count, "group" if preview.losses.group_column else "observation")
    button = render_choice("Confirm and certify", {"is_confirmed": True}, css_class="primary")
    return button + f"{format_count(model_count, 'model')} on {rows}"


def _list_names(names: list[str]) -> dict[object, str]:
    return {name: name for name in names}
