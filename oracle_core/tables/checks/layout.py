"""Infer a table's layout: whether it is long or transposed, and which columns hold its models, ids and values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...validation import Array, Refusal
from ..column import Column, count_distinct_rows
from ..options import Options
from ..questions import MAX_ANSWERS, Answer, Question, offer_filters, offer_groups, offer_names, quote, quote_names
from ..sheet import MAX_MODELS
from . import name_patterns as names
from .cell_values import shares_labels

_MAX_KEY_COLUMNS, _MAX_OFFERED_COLUMNS, _MAX_MEASURES = 30, 5, 200
_MIN_LONG_ROWS = 6  # with fewer, the structure of a long table occurs by chance


def check_long(columns: list[Column], truth: Column | None, options: Options) -> None:
    """Ask if a column seems to name each row's model. One in `leave_out` counts: dropping it would pool the models."""
    truth = truth or next((column for column in columns if names.is_truth_name(column.name)), None)
    is_narrow = len(columns) <= _MAX_KEY_COLUMNS and len(columns[0]) >= _MIN_LONG_ROWS
    is_named = {key: names.is_model_column_name(key.name) for key in columns if key.name not in options.keep}
    keys = [key for key in is_named if is_named[key] or (is_narrow and not names.is_observation_name(key.name))]
    max_model_count = min((len(columns[0]) + 1) // 2, MAX_MODELS + 1)
    keys = [key for key in keys if key is not truth and 2 <= key.distinct_count <= max_model_count]
    keys.sort(key=lambda key: (not is_named[key], not _holds_measures(key), not key.is_mostly_text, key.distinct_count))
    for key in keys:
        _check_model_column(key, is_named[key], [column for column in columns if column is not key], truth)


def _check_model_column(key: Column, is_named: bool, others: list[Column], truth: Column | None) -> None:
    explicit_ids = [other for other in others if other.is_mostly_text or names.is_observation_name(other.name)]
    texts = [other for other in [*others, truth] if other and other.is_mostly_text and key.is_mostly_text]
    if not (is_named or key.is_mostly_text or explicit_ids) or any(shares_labels(key, other) for other in texts):
        return  # results, or predicted labels
    ids = next(iter(_find_observation_columns(others, key)), None) if len(others) > 1 else None
    if (is_grid := bool(ids) and _is_crossed(key, ids)) and ids and _holds_measures(key):
        text = f"Column {quote(key.name)} names several measures: {quote_names(key.list_labels(), 4)}. Choose one."
        raise Question(text, *offer_filters(key.name, key.list_labels(), observation_column=ids.name))
    values = _rank_value_columns(rest := [other for other in others if other is not ids], rest) or rest
    results = [value for value in values if not value.is_mostly_text] or values
    has_one_value = len(results) == 1 or any(value.name.lower() == "value" for value in values)
    is_certain = is_named and has_one_value  # then no answer denies it, since that would pool the models
    is_stack = key.is_mostly_text and not ids and not np.ptp(np.bincount(key.encode()))
    if is_stack and truth and truth.distinct_count > 1:
        truths = truth.encode()[np.argsort(key.encode(), kind="stable")].reshape(key.distinct_count, -1)
        if (truths == truths[0]).all():
            is_named = is_certain = True
    holds_results = has_one_value or _is_majority(
        names.is_value_name, [column.name for column in results]
    )  # not models
    is_plausible = holds_results and (is_stack or (is_grid and (key.is_mostly_text or ids in explicit_ids)))
    if is_plausible or (is_named and (is_grid or key.is_mostly_text)):
        layout: dict[str, Any] = {"model_column": key.name} | ({"observation_column": ids.name} if ids else {})
        rows = f"each {quote(key.name)}" + (f" and {quote(ids.name)}" if ids else ", matched by order")
        offered = [value.name for value in values[:_MAX_OFFERED_COLUMNS]]
        answers = [Answer(f"It is long: {quote(name)} for {rows}", layout | {"value_column": name}) for name in offered]
        answers += [] if is_certain else [Answer("Those are not models", {"model_column": False})]
        text = f"This table looks long: each row is about one model only, which column {quote(key.name)} names"
        raise Question(f"{text} ({quote_names(key.list_labels(), 3)}).", *answers)


def check_transposed(first: Column, rest: list[Column]) -> None:
    headings, row_count = [column.name for column in rest if column.has_header], len(first)
    labels = first.list_labels() if first.is_mostly_text and first.distinct_count == row_count <= MAX_MODELS + 1 else []
    are_algorithms = _is_majority(lambda label: names.ALGORITHMS.intersection(names.split_words(label)), labels)
    is_transposed = (are_folds := _is_majority(names.FOLD_LABEL.fullmatch, headings)) or are_algorithms
    is_transposed |= bool(labels) and names.is_model_column_name(first.name)
    is_named_wide = names.is_observation_name(first.name) or _is_majority(names.is_model_name, headings)
    if len(rest) > row_count and not is_named_wide:
        are_defaults = all(name.removeprefix("V").isdigit() for name in headings)  # the column names of pandas and R
        is_transposed |= _is_majority(lambda name: name[-1].isdigit() and names.is_case_name(name), headings)
        is_transposed |= bool(labels) and (are_defaults or len(rest) > 2 * row_count)
        is_transposed |= are_defaults and len(rest) >= max(9, 3 * row_count)
    wide_answer = Answer("Each column is a model", {"models_in_rows": False})
    has_averages = is_transposed and not are_folds and _is_majority(names.is_metric_name, headings)
    if has_averages or names.are_measures(labels) or names.are_measures([first.name, *headings]):
        text = "This table seems to hold averages, or several measures. The certificate needs one measure, with a "
        raise Question(f"{text}column for each model and a row for each observation.", wide_answer)
    if is_transposed:
        text = f"With {row_count:,} rows and {len(rest) + 1:,} columns, this table seems to have a row for each model."
        text += f" The limit is {MAX_MODELS:,} models." if len(rest) >= MAX_MODELS else ""
        raise Question(text, Answer("Each row is a model", {"models_in_rows": True}), wide_answer)


def _is_majority(predicate: Callable[[str], object], labels: list[str]) -> bool:
    return 2 * len(list(filter(predicate, labels))) > len(labels)


def list_key_columns(columns: list[Column]) -> list[Column]:
    """Return the columns whose type suits an id: text, or integers other than 0/1 results."""
    keys = [key for key in columns if key.is_mostly_text or not key.has_fractions]
    keys = [key for key in keys if key.is_mostly_text or names.is_observation_name(key.name) or (key.numbers > 1).any()]
    return sorted(keys, key=lambda key: not names.is_id_name(key.name))[:_MAX_KEY_COLUMNS]


def _is_crossed(*columns: Column | None, density: float = 0.75) -> bool:
    """Whether the labels of `columns` form a grid with few gaps, and nearly every combination is in one row only."""
    keys = [column for column in columns if column]
    grid_size, row_count = math.prod(key.distinct_count for key in keys), len(keys[0])
    return density * grid_size <= row_count <= grid_size / 0.95 and count_distinct_rows(*keys) >= 0.95 * row_count


def _holds_measures(column: Column) -> bool:
    is_short_list = column.is_mostly_text and column.distinct_count <= _MAX_MEASURES
    is_named = column.name.lower() in ("measure", "metric")
    return is_short_list and (is_named or column.match_words(names.is_metric_name).mean() > 0.5)


def _find_observation_columns(columns: list[Column], model: Column | None) -> list[Column]:
    """Return the columns that could identify the observations. Of two that match the rows alike, keep the first."""
    texts = [column for column in list_key_columns(columns) if column.is_mostly_text]
    keys = [key for key in list_key_columns(columns) if key.distinct_count > 1 and not _holds_measures(key)]
    unique = [key for key in keys if _is_crossed(model, key)]
    named = [key for key in keys if names.is_observation_name(key.name)]
    candidates, distinct = [key for key in named if key in unique] or named + unique, list[Column]()
    if not candidates:  # perhaps there is a row for each measure and observation
        pairs = [(key, text) for key in keys for text in texts if _is_crossed(model, text, key, density=0.5)]
        candidates = [key for key, text in pairs if text.distinct_count < key.distinct_count or text not in keys]
    for key in candidates[:_MAX_OFFERED_COLUMNS]:
        if not any(key.distinct_count == other.distinct_count == count_distinct_rows(key, other) for other in distinct):
            distinct.append(key)
    return distinct


def infer_observation_column(columns: list[Column], model: Column | None, options: Options) -> Column | None:
    columns = [column for column in columns if column.name not in options.leave_out]
    shared = [column for column in columns if options.truth_file and column.name in options.truth_file.names]
    candidates = _find_observation_columns(shared, model) or _find_observation_columns(columns, model)
    if len(answers := offer_names("observation_column", [column.name for column in candidates])) > 1:
        raise Question("Several columns could identify the observations. Which one does?", *answers)
    return candidates[0] if candidates and (len(columns) > 1 or options.value_column) else None


def _rank_value_columns(columns: list[Column], suitable: list[Column]) -> list[Column]:
    """Return the likeliest columns of values first, if `suitable` or named so, and not named as something else."""
    fields = {other: other.name.split(".")[-1] for other in columns if other.has_header or not columns[-1].has_header}
    columns = [key for key, name in fields.items() if not (names.is_id_name(name) or names.describe_non_model(name))]
    columns = [column for column in columns if column in suitable or names.is_value_name(fields[column])]
    return sorted(columns, key=lambda column: (not names.is_value_name(fields[column]), column.is_mostly_text))


def infer_value_column(columns: list[Column], options: Options, truth: Column | None, kind: str | None) -> Column:
    """Return the only one of `columns` that can hold values of this `kind`, or ask."""
    reserved = {*options.leave_out, *options.where, options.group_column}
    columns = [other for other in columns if not (other.name in reserved or other.is_empty or other.tag)]
    if kind == "error":
        suitable = [other for other in columns if not other.has_fractions and shares_labels(other, truth or other)]
    else:
        suitable = [other for other in columns if not other.is_mostly_text or other.holds_verdicts]
    ranked = _rank_value_columns(columns, suitable)
    ranked += [other for other in suitable if options.truth_file and names.is_truth_name(other.name)]  # a submission
    rivals = [other.name for other in suitable if other not in ranked[:1] and not names.is_truth_name(other.name)]
    if len(columns) == 1 or (len(ranked) == 1 and not rivals):
        return (ranked or columns)[0]
    text = f"Which of the columns {quote_names([other.name for other in columns])} holds the models' results?"
    text += "" if ranked else " None seems to; if one does, state it as the value_column."
    raise Question(text, *offer_names("value_column", [column.name for column in ranked[:MAX_ANSWERS]]))


def check_repeats(columns: list[Column], model: Column | None, ids: Column, repeats: Array, options: Options) -> None:
    """Ask about rows that repeat a (model, id) pair, unless the ids are the groups. Without `columns`, refuse them."""
    is_repeat = (repeats > 0) & ~ids.match_labels(options.leave_out)
    if ids.name == options.group_column or not is_repeat.any():
        return
    row = int(is_repeat.argmax())
    pair = (f"model {quote(model.get_text(row))} and " if model else "") + f"observation {quote(ids.get_text(row))}"
    text = f"{ids.locate(row)}: this is a second row for {pair}. Repeated rows: {is_repeat.sum():,}."
    keys = list_key_columns(columns) + [column for column in columns if names.is_design_name(column.name)]
    keys = [key for key in keys if key.distinct_count <= min(_MAX_MEASURES, len(key) / 2)]
    if not (splitter := next((key for key in keys if count_distinct_rows(model, ids, key) == len(key)), None)):
        raise Question(text, offer_groups(ids.name)) if columns else Refusal(text)
    answers = offer_filters(splitter.name, splitter.list_labels())
    if names.is_model_name(splitter.name):
        answers = [Answer(f"{quote(splitter.name)} names the models", {"model_column": splitter.name})]
    elif names.is_design_name(splitter.name) or not splitter.is_mostly_text:
        answers.insert(0, offer_groups(ids.name))  # trials may be averaged; measures and scoring rules may not
    raise Question(f"{text} Column {quote(splitter.name)} tells them apart.", *answers)
