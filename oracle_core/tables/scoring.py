"""Compute the losses from the models' columns, and apply the options `missing` and `group_column`."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..display import DisplayMixin
from ..validation import FLOAT32_EPSILON, Array, Refusal
from .cells import ABSENT_CELL, is_invalid_result, needs_decimal_mark, parse_verdict
from .checks.cell_values import CellErrors, compare_labels, encode_positive_class
from .column import Column, factorize
from .loss_specs import PROBABILITY_LOSSES, Meaning, Predictions, compute_losses
from .options import Options
from .questions import Answer, Question, quote, quote_names

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Losses(DisplayMixin):
    """A table that `certify` accepts, without pandas."""

    names: list[Any]
    values: Array  # n × M
    L: float | None  # None if it was not stated
    notes: list[str]
    capped: int = 0  # the number of cells that met the cap
    loss: str | None = None  # its description
    score_range: tuple[float, float] | None = None  # (low, high) of scores; a score is high − loss
    is_rate: bool = False  # whether every result, before grouping, is right or wrong: a loss of 0 or L
    provenance: list[str] = field(default_factory=list)  # the notes on the filter, missing results and groups
    group_column: str | None = None  # if set, a row is the mean of one group

    def to_frame(self) -> "DataFrame":
        """Return a DataFrame that shares `values`. Its `attrs` hold `notes`, and each other field that is set."""
        from pandas import DataFrame

        frame = DataFrame(self.values, columns=self.names, copy=False)
        fields = {key: value for key, value in vars(self).items() if key not in ("names", "values") and value}
        frame.attrs = {"notes": []} | fields
        return frame

    def add_provenance(self, sentence: str, **changes: Any) -> "Losses":
        return replace(self, notes=[*self.notes, sentence], provenance=[*self.provenance, sentence], **changes)


def score_models(models: list[Column], truth: Column | None, meaning: Meaning, options: Options) -> Losses:
    """Return the losses, with NaN for each missing result that `options.missing` permits."""
    errors, notes, capped = CellErrors(options.missing), list[str](), 0
    values = np.empty((len(models), len(models[0])))  # each model's losses are contiguous, as `certify` needs them
    if truth and meaning.kind == "error":
        notes = compare_labels(models, truth, values, options, errors)
    else:
        if truth and isinstance(meaning, Predictions) and meaning.loss in PROBABILITY_LOSSES:
            targets: Any = encode_positive_class(truth, meaning.positive, options, errors)
        else:
            targets = truth and _read_numbers(truth, meaning, options, errors)
        for row, model in zip(values, models, strict=True):
            row[:] = compute_losses(meaning, _read_numbers(model, meaning, options, errors), targets)
        errors.raise_if_any()
    if isinstance(meaning, Predictions) and meaning.cap is not None:
        capped = int(np.count_nonzero(values >= meaning.cap))
        np.minimum(values, meaning.cap, out=values)
        notes.append(f"Of {values.size:,} losses, {capped:,} met the cap of {meaning.cap:.15g}.")
    if words := sorted(errors.missing_words - {"", ABSENT_CELL}):
        notes.append(f"These cells were read as missing results: {quote_names(words, 6)}.")
    are_binary = (((row == 0) | (row == (meaning.L or 1)) | np.isnan(row)).all() for row in values)
    is_rate = meaning.kind in ("losses", "scores", "error") and all(are_binary)
    names, score_range = [model.name for model in models], meaning.range if meaning.kind == "scores" else None
    return Losses(names, values.T, meaning.L, notes, capped, meaning.description, score_range, is_rate)


def _read_numbers(column: Column, meaning: Meaning, options: Options, errors: CellErrors) -> Array:
    """Return the numbers of `column`, with NaN for the other cells, and add its bad cells to `errors`."""
    ambiguity = column.ambiguous_cell
    for row in np.flatnonzero(column.match_words(needs_decimal_mark))[:1].tolist():
        ambiguity = f"{column.locate(row)}: {quote(column.get_text(row))} is a number only if its digits are grouped."
    if ambiguity:
        answers = Answer("A point marks decimals", {"decimal": "."}), Answer("A comma marks decimals", {"decimal": ","})
        raise Question(f"{ambiguity} Please set the decimal mark.", *answers)
    low, high = meaning.range
    values = np.clip(column.numbers, low, high)
    is_outside = np.abs(column.numbers - values) > FLOAT32_EPSILON * np.abs(values)  # float32 rounding is clipped
    if meaning.kind == "scores":
        values[column.match_words(lambda word: parse_verdict(word) is False)] = low
        values[column.match_words(lambda word: parse_verdict(word) is True)] = high
    values[is_listed := column.match_labels(options.missing_values)] = np.nan
    is_invalid = np.isnan(values) & column.match_words(is_invalid_result) & ~is_listed
    errors.add_missing(column, np.isnan(values) & ~is_invalid)
    errors.add_invalid(column, is_invalid)
    below = above = f"is outside the range from {low:.15g} to {high:.15g}"
    if meaning.kind == "losses":
        below, above = "is negative, and a loss cannot be", f"is above L = {high:.15g}"
    errors.add_invalid(column, is_outside & (column.numbers < values), below)
    errors.add_invalid(column, is_outside & (column.numbers > values), above)
    return values


def resolve_missing(losses: Losses, missing: str | None) -> tuple[Losses, Array]:
    """Fill or drop the NaNs of `losses`. Also return the mask of the rows that remain."""
    if (is_missing := np.isnan(losses.values)).any() and missing == "worst":
        if losses.L is None and not losses.is_rate:
            raise Refusal("missing='worst' gives a missing result the loss L, so state L.")
        losses.values[is_missing] = losses.L or 1  # without a stated L, every other loss is 0 or 1
        counts = f"{is_missing.sum():,} of {is_missing.size:,}"
        losses = losses.add_provenance(f"Missing results count as the worst possible: {counts}.")
    if (is_kept := ~np.isnan(losses.values.max(axis=1))).all():
        return losses, is_kept
    if not is_kept.any():
        raise Refusal("Every row lacks a result for some model, so missing='drop' leaves none.")
    sentence = f"Rows with a missing result were dropped: {(~is_kept).sum():,} of {len(is_kept):,}. "
    sentence += "The result is about the rows that all models answered."
    return losses.add_provenance(sentence, values=np.asfortranarray(losses.values[is_kept])), is_kept


def average_groups(losses: Losses, group: Column) -> Losses:
    """Average the losses within each label of `group`. A row with no label is a group of its own."""
    is_unlabelled = group.match_labels(["", ABSENT_CELL])
    numbers, _ = factorize(np.where(is_unlabelled, -1 - np.arange(len(group)), group.encode()))
    sizes = np.bincount(numbers)
    means = np.array([np.bincount(numbers, weights=row) / sizes for row in losses.values.T])
    np.minimum(means, losses.values.max(), out=means)  # rounding must not lift a mean above L
    sentence = f"The {len(group):,} rows were averaged within {len(sizes):,} groups by column {quote(group.name)}. "
    sentence += "The result is about the mean over groups."
    sentence += f" Rows with no group count as one each: {is_unlabelled.sum():,}." if is_unlabelled.any() else ""
    return losses.add_provenance(sentence, values=means.T, group_column=group.name)
