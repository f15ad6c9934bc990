"""Filter a sheet, pivot or transpose it to one column for each model, and join the truth file."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..validation import Array, Refusal
from .cells import ABSENT_CELL
from .checks import layout
from .checks.name_patterns import is_model_name
from .column import Column, concatenate_columns, count_repeats, encode_jointly, encode_rows, factorize, make_word_column
from .options import Options
from .questions import LEFT_OUT_NOTE, Answer, Question, quote, quote_names
from .sheet import MAX_TRANSPOSED_OBSERVATIONS, Sheet, check_file_shape, check_losses_shape, deduplicate_names


def arrange_sheet(sheet: Sheet, options: Options, truth_name: str | None, kind: str | None) -> Sheet:
    """Return `sheet` with a row for each observation, and the truth and the ids tagged. Ask if that is ambiguous."""
    unstated = [name for name in ("model_column", "observation_column") if getattr(options, name) is None]
    options = replace(options, **{name: getattr(sheet, name) for name in unstated if not options.models_in_rows})
    truth_file = options.truth_file
    own_truth, joined_names = (None, set(truth_file.names) - set(sheet.names)) if truth_file else (truth_name, set())
    sheet = _filter_rows(sheet, {name: options.where[name] for name in options.where if name not in joined_names})
    if options.models_in_rows:
        table = _transpose_sheet(sheet, options)
    elif options.model_column or options.value_column:
        table = _pivot_sheet(_select_models(sheet, options, own_truth), options, own_truth, kind)
    else:
        table = _accept_wide_sheet(sheet, options, own_truth)
    table = table.tag_column("truth", own_truth) if own_truth else table
    table = _join_truth(table, truth_file, truth_name, options) if truth_file else table
    ids, columns = table.find_tagged("observation"), sheet.columns + table.columns + table.side_columns
    names = {*options.leave_out, *options.keep} - {column.name for column in columns}  # what remains must be ids
    if names and table.layout == "long":  # `_select_models` has dropped the rows of these models
        names -= set(sheet.get_column("model_column", table.model_column).list_labels())
    if unknown := names - set(ids.take(ids.match_labels(names)).list_labels() if ids and names else ()):
        raise Refusal(f"No column is called {quote(min(unknown))}. The columns are: {quote_names(table.names)}.")
    return _drop_labelled_rows(table, ids, ids.match_labels(names - set(options.keep))) if ids else table


def _filter_rows(sheet: Sheet, where: dict[str, list[str]]) -> Sheet:
    for name, values in where.items():
        column = sheet.get_column("Each key of where", name)
        if not (mask := column.match_labels(values)).any():
            raise Refusal(f"Column {quote(name)} holds {quote_names(column.list_labels())}, not {quote_names(values)}.")
        sheet = sheet.filter_rows(mask)
    return sheet


def _drop_labelled_rows(sheet: Sheet, labels: Column, mask: Array) -> Sheet:
    note = f"The rows of {quote_names(labels.take(mask).list_labels())} were left out: you asked for that."
    return replace(sheet.filter_rows(~mask), notes=[*sheet.notes, note]) if mask.any() else sheet


def _accept_wide_sheet(sheet: Sheet, options: Options, truth_name: str | None) -> Sheet:
    """Ask if the sheet seems to have another layout, unless `models` names its columns. Tag the ids."""
    columns = [column for column in sheet.columns if column.name not in (truth_name, options.group_column)]
    if min(len(columns), sheet.rows) > 1 and not (options.models and set(options.models) <= set(sheet.names)):
        if options.model_column is None:
            layout.check_long(columns, sheet.get_column("truth", truth_name) if truth_name else None, options)
        if options.models_in_rows is None:
            layout.check_transposed(columns[0], [other for other in columns[1:] if other.name not in options.leave_out])
    if not (options.observation_column or options.truth_file) or not (ids := _select_ids(sheet, None, [], options)):
        return replace(sheet, observation_column=None)
    layout.check_repeats(sheet.columns, None, ids, count_repeats(ids.encode()), options)
    return replace(sheet.tag_column("observation", ids.name), observation_column=ids.name)


def _transpose_sheet(sheet: Sheet, options: Options) -> Sheet:
    if options.observation_column or options.value_column:
        raise Refusal("A table is long or has its models in rows, so do not give the options of both.")
    check_losses_shape(1, sheet.rows - 1)  # one row may be the truth
    key = sheet.get_column("model_column", options.model_column or sheet.names[0])
    has_names = options.model_column or key.tag == "index" or key is sheet.unnamed_first_column
    has_names = has_names or is_model_name(key.name) or (key.is_mostly_text and key.distinct_count == len(key))
    reasons = {column.name: "it is empty" for column in sheet.columns if column.is_empty}
    reasons |= dict.fromkeys(sorted({*options.leave_out, *options.where} & set(sheet.names)), "you asked for that")
    cases = [column for column in sheet.columns if not (has_names and column is key) and column.name not in reasons]
    if not 0 < len(cases) <= MAX_TRANSPOSED_OBSERVATIONS:
        raise Refusal(f"The rows have {len(cases):,} observations, and need from 1 to {MAX_TRANSPOSED_OBSERVATIONS:,}.")
    names = deduplicate_names([key.get_text(row) if has_names else "" for row in range(sheet.rows)], "row")
    cells = replace(concatenate_columns(cases), has_header=True, tag="model")
    models = [replace(cells.take(np.arange(row, len(cells), sheet.rows)), name=name) for row, name in enumerate(names)]
    ids = replace(make_word_column("", [case.name for case in cases]), tag="observation")
    notes = sheet.notes + [LEFT_OUT_NOTE.format(name, reason) for name, reason in reasons.items()]
    model_column = key.name if has_names else None
    return Sheet(models, notes, model_column=model_column, layout="models_in_rows", side_columns=[ids])


def _select_models(sheet: Sheet, options: Options, truth_name: str | None) -> Sheet:
    """Drop the rows of unselected models before the pivot, so that their gaps and repeats do not matter."""
    model = sheet.get_column("model_column", options.model_column)
    if options.models and not model.match_labels(options.models).any():
        raise Refusal(f"models must be among {quote_names(model.list_labels())}, not {options.models!r:.60}.")
    is_unlisted = ~model.match_labels([*options.models, truth_name or options.models[0]]) if options.models else False
    return _drop_labelled_rows(sheet, model, model.match_labels(options.leave_out) | is_unlisted)


def _select_ids(sheet: Sheet, model: Column | None, used: list[Column | None], options: Options) -> Column | None:
    if options.observation_column is None:
        return layout.infer_observation_column(
            [column for column in sheet.columns if column not in used], model, options
        )
    return sheet.get_column("observation_column", options.observation_column) if options.observation_column else None


def _pivot_sheet(sheet: Sheet, options: Options, truth_name: str | None, kind: str | None) -> Sheet:
    model = sheet.get_column("model_column", options.model_column)
    truth = sheet.get_column("truth", truth_name) if truth_name in sheet.names else None
    value = sheet.get_column("value_column", options.value_column) if options.value_column else None
    check_losses_shape(1, model.distinct_count - 1)  # one model may be the truth
    ids = _select_ids(sheet, model, [model, truth, value], options)
    others = [column for column in sheet.columns if column not in (model, value, ids)]
    value = value or layout.infer_value_column([other for other in others if other is not truth], options, truth, kind)
    if len({model, value, ids or 0, truth or 1}) < 4:
        raise Refusal("The columns of the models, the observations, the values and the truth must all differ.")
    for key in filter(None, [model, ids]):
        if (is_empty := key.match_labels([""])).any():
            raise Refusal(f"{key.locate(int(is_empty.argmax()))}: the cell is empty.")
    model_numbers, model_rows = factorize(model.encode())
    repeats = count_repeats((id_keys := encode_rows(ids)) * len(model_rows) + model_numbers)
    if ids:
        layout.check_repeats(sheet.columns, model, ids, repeats, options)
    else:  # rows are matched by order, which takes equal row counts, and a truth to verify it or consent
        text, counts = "No column identifies the observations", np.bincount(model_numbers)
        if np.ptp(counts):
            raise Refusal(f"{text}, and the models have from {counts.min():,} to {counts.max():,} rows. Add their ids.")
        if options.observation_column is None and len(counts) > 1 and not (truth and truth.distinct_count > 1):
            answer = Answer("They are in the same order", {"observation_column": False})
            raise Question(f"{text}. Are they in the same order for every model? If not, add their ids.", answer)
    # A row of the result is an id and its repetition number. Without ids, the repetition number is all there is.
    positions, first_rows = factorize(id_keys * sheet.rows + repeats)
    check_file_shape(len(first_rows), len(model_rows))
    source_rows = np.full((len(model_rows), len(first_rows)), -1, np.int32)
    source_rows[model_numbers, positions] = np.arange(sheet.rows)

    side_columns = [replace(ids.take(first_rows), tag="observation")] if ids else []
    for column in (column for column in others if column is not value):
        if not (is_conflict := (keys := column.encode()) != keys[first_rows][positions]).any():
            side_columns.append(replace(column.take(first_rows), tag=""))
        elif column is truth or column.name == options.group_column:
            row, subject = int(is_conflict.argmax()), "truth" if column is truth else "group"
            here, there = (quote(column.get_text(index)) for index in (row, first_rows[positions[row]]))
            subject += f" of observation {quote(ids.get_text(row)) if ids else positions[row] + 1}"
            raise Refusal(f"{column.locate(row)}: the {subject} is {here} here, but {there} above.")
    names = deduplicate_names([model.get_text(row) for row in model_rows], "model")
    models = [
        replace(value.take_with_gaps(rows, partial(_locate_gap, name, ids and side_columns[0])), name=name, tag="model")
        for name, rows in zip(names, source_rows, strict=True)
    ]
    note = f"Only column {quote(value.name)} was read, with the rows matched by {quote(ids.name) if ids else 'order'}."
    table = Sheet(models, [*sheet.notes, note], layout="long", side_columns=side_columns, value_column=value.name)
    return replace(table, model_column=model.name, observation_column=ids.name if ids else None)


def _locate_gap(name: str, ids: Column | None, row: int) -> str:
    return f"model {quote(name)} and observation {quote(ids.get_text(row)) if ids else row + 1}"


def _join_truth(table: Sheet, sheet: Sheet, truth_name: str | None, options: Options) -> Sheet:
    """Outer-join the truth file `sheet` by id, so that an id that either side lacks is a missing result."""
    if not (own_ids := table.find_tagged("observation")):
        raise Refusal("truth_file is joined by id, so the predictions need a column of ids (observation_column).")
    sheet = sheet.map_columns(lambda column: column.prefix_positions("The truth file"))
    sheet = sheet.tag_column("truth", truth_name) if truth_name else sheet
    others = [name for name in sheet.names if name != truth_name]
    key = sheet.get_column("The id in the truth file", others[0] if len(others) == 1 else own_ids.name)
    layout.check_repeats([], None, key, count_repeats(key.encode()), Options())
    own_keys, truth_keys = encode_jointly(own_ids, key)
    if len(unpredicted := np.flatnonzero(~np.isin(truth_keys, own_keys))) == len(key):
        examples = quote_names([own_ids.get_text(0), key.get_text(0)])
        raise Refusal(f"The predictions and the truth file have no id in common. Their first ids are {examples}.")
    row_by_key = np.full(len(own_keys) + len(key), -1, np.int32)
    row_by_key[truth_keys] = np.arange(len(key))
    ids = concatenate_columns([own_ids, key.take(unpredicted)])
    truth_rows = np.append(row_by_key[own_keys], unpredicted)
    own_rows = np.append(np.arange(table.rows), np.full(len(unpredicted), -1))
    table = table.map_columns(
        lambda own: ids if own is own_ids else own.take_with_gaps(own_rows, partial(_locate_gap, own.name, ids))
    )
    sheet = sheet.map_columns(
        lambda other: other.take_with_gaps(truth_rows, lambda row: f"{quote(ids.get_text(row))} in the truth file")
    )
    side_columns = [column for column in sheet.columns if column.name != key.name] + table.side_columns
    notes = table.notes + [f"The truth file: {note}" for note in sheet.notes]
    where = {name: [*options.where[name], ABSENT_CELL] for name in options.where if name in others}
    # An id without a truth passes the filter, so that it is still reported.
    return _filter_rows(replace(table, notes=notes, lines=None, side_columns=side_columns), where)
