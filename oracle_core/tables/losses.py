"""Stage 2: from a sheet, or from predictions in memory, to losses."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..validation import Refusal
from .checks.cell_values import shares_labels
from .checks.columns import assign_roles, check_roles
from .checks.rows import check_rows, find_group_columns, make_group_question
from .column import Column
from .loss_specs import Meaning, Predictions
from .options import Options, parse_options
from .parsing.column_builder import build_column
from .questions import LEFT_OUT_NOTE, Question, quote, quote_names
from .reshape import arrange_sheet
from .scoring import Losses, average_groups, resolve_missing, score_models
from .sheet import Sheet, check_losses_shape


def to_losses(sheet: Sheet, meaning: Meaning, /, **options: Any) -> Losses:
    """Return the losses that `sheet` holds. Only the options in `ARRANGEMENT_OPTIONS` affect the result."""
    parsed, truth_name = parse_options(options), meaning.truth if isinstance(meaning, Predictions) else None
    if parsed.truth_file and not truth_name:
        raise Refusal("truth_file applies only to predictions.")
    table = arrange_sheet(sheet, parsed, truth_name, meaning.kind)
    group = table.get_column("group_column", parsed.group_column) if parsed.group_column else None
    roles, models = assign_roles(table, parsed, meaning.kind)
    check_losses_shape(table.rows, len(models))
    check_rows(sheet, table, models, parsed)
    groups = find_group_columns(table, models, parsed.leave_out) if parsed.group_column is None else []
    flagged = [] if parsed.models else check_roles(table, models, parsed, meaning.kind)
    group_names = [column.name for column in groups]
    if groups and not (parsed.models or any(role.role == "truth" or role.name in group_names for role in flagged)):
        raise make_group_question(groups, len(models))  # before an answer that sets `models`, which ends all checks
    if flagged and flagged[0].question:
        raise flagged[0].question
    notes = [LEFT_OUT_NOTE.format(role.name, role.reason) for role in roles if role.role == "left out"]
    if not models:
        text = "No column of numbers was found. Read labels as predictions, or check the separator."
        text = f"The table needs predictions beside the truth, {quote(truth_name)}." if truth_name else text
        raise Refusal(" ".join([text, *notes[:4]]))
    if groups:
        notes.append(f"The rows count as independent, although values repeat in {quote_names(group_names)}.")
    if len(lines := sheet.empty_row_lines) and _may_hide_failures(table, models) and not (group or parsed.where):
        models = [_append_empty_cells(model, sheet) for model in models]
    elif len(lines):
        notes.append(f"Rows of empty cells were passed over: {len(lines):,}, the first at line {lines[0]}.")
    losses = score_models(models, table.find_tagged("truth"), meaning, parsed)
    losses = replace(losses, notes=table.notes + notes + losses.notes)
    for name, values in parsed.where.items():
        losses = losses.add_provenance(f"Only the rows with {quote_names(values)} in column {quote(name)} were used.")
    losses, is_kept = resolve_missing(losses, parsed.missing)
    return average_groups(losses, group.take(is_kept)) if group else losses


def _may_hide_failures(table: Sheet, models: list[Column]) -> bool:
    """Whether a row of empty cells may be one on which every model failed: no id or truth would remain in it."""
    others = [other for other in set(table.columns) - set(models) if other.is_mostly_text or not other.has_fractions]
    has_ids = any(other.is_mostly_text or other.distinct_count == len(other) > 1 for other in others)
    is_padded = any(other.is_empty and not other.has_header for other in others)  # as a spreadsheet exports it
    return table.layout == "wide" and not (table.find_tagged("truth") or has_ids or is_padded)


def _append_empty_cells(model: Column, sheet: Sheet) -> Column:
    lines, rows = sheet.empty_row_lines, np.append(np.arange(len(model)), np.full(len(sheet.empty_row_lines), -1))
    return model.take_with_gaps(rows, lambda row: f"Line {lines[row - len(model)]}, column {quote(model.name)}", "")


def score_arrays(predictions: Any, truth: Any, meaning: Predictions) -> Losses:
    """Return the losses of `predictions`. Every column is a model, and only `positive` can answer a question."""
    has_names = isinstance(predictions, Mapping) or (hasattr(predictions, "columns") and hasattr(predictions, "items"))
    items = list(predictions.items() if has_names else enumerate(_convert_to_array("predictions", predictions, 2).T))
    if isinstance(truth, str):
        if [name for name, _ in items].count(truth) != 1:
            raise Refusal(f"truth must be the true values, or the name of one column, not {truth!r:.60}.")
        items, truth = [item for item in items if item[0] != truth], dict(items)[truth]
    if not items:
        raise Refusal("predictions must have one or more columns beside the truth.")
    target = replace(build_column("truth", _convert_to_array("truth", truth, 1)), tag="truth")
    models = [build_column(str(name), _convert_to_array(quote(str(name)), cells, 1)) for name, cells in items]
    for model, (_, cells) in zip(models, items, strict=True):
        subject, has_text = f"Column {quote(model.name)}", model.is_mostly_text or target.is_mostly_text
        if len(model) != len(target):
            raise Refusal(f"{subject} has {len(model):,} predictions, but the truth has {len(target):,}.")
        if meaning.loss == "error" and has_text and not shares_labels(model, target):
            examples = f"it starts with {quote(model.get_text(0))}, and the truth with {quote(target.get_text(0))}"
            raise Refusal(f"{subject} holds none of the truth's labels: {examples}.")
        are_series = hasattr(cells, "iloc") and hasattr(truth, "iloc")
        if are_series and not cells.index.equals(truth.index) and cells.index.isin(truth.index).all():
            raise Refusal(f"{subject} has the truth's index in a different order. Reindex it, or pass arrays.")
    try:
        losses = score_models(models, target, meaning, Options(keep=[column.name for column in [*models, target]]))
    except Question as question:
        raise question if "positive" in question.answers[0].options else Refusal(question.text) from None
    return replace(losses, names=[name for name, _ in items])


def _convert_to_array(name: str, values: Any, ndim: int) -> Any:
    try:
        array = np.asanyarray(values)  # preserves a mask
    except ValueError as error:
        raise Refusal(f"{name} must have rows of one length: {error}") from None
    if array.ndim != ndim or not array.size:
        raise Refusal(f"{name} must be a non-empty array of dimension {ndim}, not of shape {array.shape}.")
    return array
