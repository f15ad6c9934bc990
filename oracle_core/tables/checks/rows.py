"""Detect rows that are not independent observations: summaries, folds of a cross-validation, and groups."""

from typing import Any

import numpy as np

from ...validation import Array
from ..cells import ABSENT_CELL, MISSING_MARKERS, NESTED_CELL
from ..column import Column, count_distinct_rows
from ..options import Options
from ..questions import MAX_ANSWERS, Answer, Question, offer_groups, offer_leave_out, quote, quote_names
from ..sheet import Sheet
from . import name_patterns as names

_MAX_CLOSING_ROWS = _MIN_PATTERN_ROWS = 8
_AS_OBSERVATION = "It is an observation"
_MEAN_LABELS = {"mean", "average", "avg", "overall", "total", "subtotal"}


def check_rows(source: Sheet, table: Sheet, models: list[Column], options: Options) -> None:
    """Raise a `Question` about summaries or folds in `table`, which was arranged from `source`."""
    if not source.is_footer_stated:
        if table.layout == "models_in_rows" and not options.models:  # there, a summary passes as a model
            _check_summaries(source, [column for column in source.columns if not column.is_mostly_text], options, True)
        is_aligned = table.layout == "wide" or table.model_column == source.model_column  # with the end of the file
        _check_summaries(table, models, options, is_aligned and not options.where)
    columns = [column for column in table.columns + table.side_columns if column.tag != "model"]
    repetitions = [column for column in columns if names.is_design_name(column.name)][:MAX_ANSWERS]
    for folds in filter(_holds_folds, columns):
        is_unique = any(count_distinct_rows(folds, other) == len(folds) for other in [folds, *repetitions])
        if is_unique and folds.name not in options.leave_out + options.keep:  # no answer makes folds independent
            text = f"Each row seems to be a fold of a cross-validation ({quote_names(folds.list_labels(), 2)}). Folds "
            text += "share their training data, so they are not independent observations. Use a held-out test set."
            raise Question(text)


def _holds_folds(column: Column) -> bool:
    are_labels = column.is_mostly_text and all(map(names.FOLD_LABEL.fullmatch, column.words))
    return len(column) > 1 and (are_labels or (names.is_fold_name(column.name) and not column.has_fractions))


def find_group_columns(table: Sheet, models: list[Column], excluded_names: list[str]) -> list[Column]:
    """Return the columns that are not models and whose values repeat."""
    groups, used = [], set(models)
    for column in table.columns + table.side_columns:
        is_used = column in used or column.tag not in ("", "index") or column.name in excluded_names
        if is_used or column.has_fractions or not 2 <= column.distinct_count < len(column) or _holds_folds(column):
            continue
        labelled = column.take(~column.match_labels(["", ABSENT_CELL, NESTED_CELL]))
        is_measured = names.is_truth_name(column.name) or names.is_cost_name(column.name) and not column.is_mostly_text
        if not is_measured and 2 * len(labelled) > len(column) and 2 <= labelled.distinct_count < len(labelled):
            groups.append(column)
    return groups


def make_group_question(groups: list[Column], model_count: int) -> Question:
    first, group_names = groups[0], [column.name for column in groups]
    text = f"Values repeat in column {quote(first.name)}: it has {first.distinct_count:,} in {len(first):,} rows. "
    text += "Rows that share a passage, a patient or a series are not independent, and must be averaged."
    text += " If the rows are of several models, state the table as long." if model_count == 1 else ""
    label = "The rows are of one model, and independent" if model_count == 1 else "The rows are independent"
    return Question(text, *map(offer_groups, group_names[:MAX_ANSWERS]), Answer(label, {"leave_out": group_names}))


def _check_summaries(table: Sheet, models: list[Column], options: Options, can_skip_footer: bool) -> None:
    """Ask about a row of means, totals or counts, which would make a certificate too tight."""
    ids, model_set = table.find_tagged("observation"), set(models)
    labels = [other for other in table.columns + table.side_columns if other not in model_set and len(other.words)]
    numbers = np.array([model.numbers for model in models]).reshape(len(models), table.rows)
    first_fractions = (numbers > np.floor(numbers)).argmax(axis=1)
    closing_rows = range(max(1, table.rows - _MAX_CLOSING_ROWS), table.rows)
    reasons = {row: _explain_summary(numbers, row, labels, first_fractions) for row in closing_rows}
    if (key := ids or table.columns[0]) in labels:  # a row of means may also open the table, or close a section
        for row in np.flatnonzero(key.match_keywords(_MEAN_LABELS))[:_MAX_CLOSING_ROWS].tolist():
            if ((numbers == numbers[:, [row]]).sum(axis=1) == 1).any():
                reasons[row] = "it is labelled as one"
    for row in filter(reasons.get, reasons):
        text = f"looks like a summary, not an observation: {reasons[row]}."
        if not ids:
            position = f"Row {row + 1}" if table.lines is None else f"Line {table.lines[row]}"
            cells, count = ", ".join(column.get_text(row) for column in table.columns[:6]), table.rows - row
            skip = Answer("Skip it" if count == 1 else f"Skip the last {count} rows", {"skip_footer": count})
            answers = [skip] if can_skip_footer and row in closing_rows else []
            raise Question(f"{position} ({cells[:60]}) {text}", *answers, Answer(_AS_OBSERVATION, {"skip_footer": 0}))
        if (name := ids.get_text(row)) not in options.keep:
            raise Question(f"{quote(name)} {text}", offer_leave_out(name), Answer(_AS_OBSERVATION, {"keep": [name]}))


def _explain_summary(numbers: Array, row: int, labels: list[Column], first_fractions: Array) -> str | None:
    """Return why `row` of `numbers` (models × rows) looks like a summary of the rows before it, or None."""
    is_number = ~np.isnan(numbers[:, row])
    previous, last = numbers[slice(None) if is_number.all() else is_number, :row], numbers[is_number, row]
    is_repeated = bool((previous == last[:, None]).all(axis=0).any())
    for column in labels if len(last) else ():
        if names.is_summary_name(label := column.get_text(row)) and not label[-1].isdigit() and not is_repeated:
            return "it is labelled as one"
        is_word = np.isnan(column.numbers[row]) and label.lower() not in MISSING_MARKERS
        if is_word and row >= 3 and not np.isnan(column.numbers[:row]).any():
            return f"it has {quote(label)} in column {quote(column.name)}, where every row before it has a number"
    if row >= 2 and 2 * len(last) > len(numbers) and last.any() and (len(last) > 1 or row == numbers.shape[1] - 1):
        if np.isnan(previous).all():
            return "it holds numbers, and nothing before it does"
        if not is_repeated and _matches_statistic(np.nanmean, previous, last):
            return "it equals the mean of those before it"
        if _matches_statistic(np.nansum, previous, last) and (last > np.fmax.reduce(previous, axis=1)).any():
            return "it equals the sum of those before it"
    is_first_fraction = row >= _MIN_PATTERN_ROWS and 2 * (first_fractions == row).sum() > len(numbers)
    return "it holds fractions, and nothing before it does" if is_first_fraction else None


@np.errstate(over="ignore", invalid="ignore")
def _matches_statistic(statistic: Any, previous: Array, last: Array) -> bool:
    """Whether each of `last` is `statistic` of its row of `previous`, up to rounding that cannot match by chance."""
    for values, value in zip(previous, last.tolist(), strict=True):
        digit_count = len(np.format_float_positional(value).partition(".")[2])
        tolerance = min(0.5 * 10.0**-digit_count, max(0.005, abs(value) / 100)) + 1e-6 * abs(value)
        if np.isnan(values).all() or not abs(statistic(values) - value) <= tolerance:
            return False
    return True
