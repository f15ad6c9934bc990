"""Check the cells, so that a missing result, a misspelt label or a failed run never passes as a model's error."""

import unicodedata
from itertools import islice
from typing import Any

import numpy as np

from ...validation import Array, Refusal
from ..cells import ABSENT_CELL, AVERAGE, MISSING_MARKERS, NESTED_CELL, is_malformed_number, parse_cell, parse_verdict
from ..column import Column, encode_jointly
from ..options import Options
from ..questions import Answer, Question, offer_leave_out, offer_names, quote, quote_names

_POSSIBLE_CLASSES = {"none", "None", "na", "Na", "?"}  # missing-value markers that a truth of words may have as a class
_MAX_NORMALIZED_WORDS, _MAX_MISSING_VALUES = 10_000, 100
MAX_REPORTED_CELLS = 10
_REMEDIES = {"worst": "Count a missing result as the worst possible", "drop": "Drop the rows that lack a result"}


class CellErrors:
    """Collects the missing and invalid cells of all columns, so that one refusal reports them together."""

    def __init__(self, missing: str | None) -> None:
        self._missing = missing  # the reader's option
        self._errors: list[tuple[Column, Array, str]] = []  # with the fault of a number, or "" for words
        self._remedies = set(_REMEDIES)  # the values of `missing` that resolve every error so far
        self.missing_words: set[str] = set()  # the text of the cells that `missing` has resolved

    def add_missing(self, column: Column, mask: Array) -> None:
        # Without a truth, no model is better or worse. Without any result, a column is not a model.
        remedies = set() if mask.all() else {"drop"} if column.tag == "truth" else set(_REMEDIES)
        if self._missing in remedies:
            self.missing_words.update(column.take(mask).list_labels())
        elif mask.any():
            self._remedies &= remedies
            self._errors.append((column, mask, ""))

    def add_invalid(self, column: Column, mask: Array, fault: str = "") -> None:
        if mask.any():
            self._remedies.clear()
            self._errors.append((column, mask, fault))

    def raise_if_any(self) -> None:
        if not self._errors:
            return
        rows = np.flatnonzero(np.any([mask for _, mask, _ in self._errors], axis=0)).tolist()
        cells = (_describe_cell(other, row, fault) for row in rows for other, mask, fault in self._errors if mask[row])
        lines, row_count = list(islice(cells, MAX_REPORTED_CELLS)), len(rows)
        cell_count = sum(np.count_nonzero(mask) for _, mask, _ in self._errors)
        if cell_count > 1:
            lines.insert(0, f"{cell_count:,} cells, in {row_count:,} row{'s' * (row_count > 1)}, cannot be used.")
        if cell_count > MAX_REPORTED_CELLS:
            lines.append(f"There are {cell_count - MAX_REPORTED_CELLS:,} more.")
        answers = [Answer(label, {"missing": value}) for value, label in _REMEDIES.items() if value in self._remedies]
        for name in [other.name for other, mask, _ in self._errors if mask.mean() > 0.5 and other.tag != "truth"][:1]:
            lines.append(f"If {quote(name)} is not a model, leave it out.")
            answers.append(offer_leave_out(name))
        raise Question("\n".join(lines), *answers) if answers else Refusal("\n".join(lines))


def _describe_cell(column: Column, row: int, number_fault: str) -> str:
    position, cell = column.locate(row), column.get_text(row)
    fault = f"{position}: {quote(cell)} is not a number."
    is_only_word = row == 0 and np.isnan(column.numbers).sum() == 1 and not is_malformed_number(cell)
    rules = [
        (number_fault, f"{position}: {column.numbers[row]:.15g} {number_fault}."),
        (cell == ABSENT_CELL, f"There is no row for {position}."),
        (cell == "", f"{position}: the cell is empty."),
        (cell == NESTED_CELL, f"{position}: the cell holds a list or a record, not a single value."),
        (cell.lower() in MISSING_MARKERS, f"{position}: {quote(cell)} marks a missing value."),
        (AVERAGE.fullmatch(cell), f"{fault} These are averages, and the certificate needs a row for each observation."),
        (cell.endswith("%"), f"{fault} Remove the percent signs, and state the range."),
        (parse_verdict(cell) is not None, f"{fault} Words such as pass and fail are read as scores."),
        (is_only_word, f"{fault} If the table starts lower down, set the number of lines to skip."),
    ]
    return next((message for applies, message in rules if applies), fault)


def shares_labels(column: Column, other: Column, ignore_spelling: bool = False) -> bool:
    """Whether the columns have a label in common, other than an empty cell."""
    shorter, longer = sorted([column.words.tolist(), other.words.tolist()], key=len)
    if ignore_spelling and len(longer) <= _MAX_NORMALIZED_WORDS:
        shorter, longer = map(_normalize_word, shorter), map(_normalize_word, longer)
    shares_words = not (set(shorter) - {"", NESTED_CELL}).isdisjoint(longer)
    return shares_words or bool(np.isin(column.numbers, np.unique(other.numbers)).any())


def encode_positive_class(truth: Column, positive: Any, options: Options, errors: CellErrors) -> Array:
    """Return 1 in the rows of class `positive`, 0 in those of the other class, and NaN in the missing ones."""
    is_missing = _find_missing(truth, truth, options, errors)
    errors.raise_if_any()
    classes = sorted(truth.take(~is_missing).list_labels())
    text = f"The truth, {quote(truth.name)}, has {quote_names(classes, 6)}."
    if len(classes) > 2:
        raise Refusal(f"{text} Probabilities need a truth with two classes.")
    if positive is None and not set(classes) <= {"0", "1"}:
        raise Question(f"{text} Which class are the probabilities of?", *offer_names("positive", classes))
    is_positive = truth.match_labels([label := "1" if positive is None else str(positive).strip()]) & ~is_missing
    if not is_positive.any() and set(map(parse_cell, [*classes, label])) != {0, 1}:  # class 0 or 1 may be absent
        raise Refusal(f"{text} positive must be one of those, not {positive!r:.60}.")
    return np.where(is_missing, np.nan, is_positive)


def compare_labels(models: list[Column], truth: Column, out: Array, options: Options, errors: CellErrors) -> list[str]:
    """Write each model's 0/1 losses to its row of `out`, with NaN where one is missing. Return notes."""
    lacks_truth = _find_missing(truth, truth, options, errors)
    is_predicted = lacks_truth.copy()  # for each row, whether any model predicts its class in any row
    strays = []  # for each column, the cells whose label the other side never has
    for row, model in zip(out, models, strict=True):
        is_missing = _find_missing(model, truth, options, errors) | lacks_truth
        truth_keys, keys = encode_jointly(truth, model)
        row[:] = np.where(is_missing, np.nan, keys != truth_keys)
        is_predicted |= np.bincount(keys, minlength=truth_keys.max() + 1)[truth_keys] > 0
        if (is_stray := (np.bincount(truth_keys, minlength=keys.max() + 1)[keys] == 0) & ~is_missing).any():
            strays.append(model.take(is_stray))
    errors.raise_if_any()
    for index in np.flatnonzero(truth.match_labels([truth.name]) & models[0].match_labels([models[0].name]))[:1]:
        raise Refusal(f"{models[0].locate(int(index))}: this row repeats the header. Delete it.")
    spellings = {_normalize_word(word): word for word in truth.words.tolist()}
    notes = [note for column in [truth, *strays] for note in _check_spelling(column, spellings, options)]
    if len(truth) >= 8 and (is_stray := ~is_predicted & (np.bincount(truth_keys)[truth_keys] == 1)).any():
        strays.append(truth.take(is_stray))
    return notes + [note for cells in strays for note in _check_strays(cells, truth, options)]


def _find_missing(column: Column, truth: Column, options: Options, errors: CellErrors) -> Array:
    classes = _POSSIBLE_CLASSES.intersection(truth.words.tolist()) if truth.is_mostly_text else set()
    errors.add_invalid(column, is_nested := column.match_labels([NESTED_CELL]))
    is_missing = column.match_words(lambda word: word.lower() in MISSING_MARKERS and word not in classes)
    is_missing |= column.match_labels(options.missing_values)
    if options.missing and truth.codes is None:  # among numbered classes, any word marks a failure
        is_missing |= np.isnan(column.numbers) & ~is_nested
    errors.add_missing(column, is_missing)
    return is_missing


def _check_spelling(column: Column, spellings: dict[str, str], options: Options) -> list[str]:
    if not (is_variant := column.match_words(lambda word: spellings.get(_normalize_word(word), word) != word)).any():
        return []
    row = int(is_variant.argmax())
    variant, original = quote(column.get_text(row)), quote(spellings[_normalize_word(column.get_text(row))])
    text = f"{column.locate(row)}: {variant} differs from the truth's {original} only in capitals or punctuation."
    if column.name not in options.keep:
        raise Question(f"{text} Spell each class one way.", Answer("Count them as different", {"keep": [column.name]}))
    return [f"{text} They count as different."]


def _check_strays(cells: Column, truth: Column, options: Options) -> list[str]:
    """Ask about `cells`, whose labels the other side never has. Among open-ended answers, that is ordinary."""
    has_few_classes = truth.distinct_count <= max(2, len(truth) // 4)
    is_odd = has_few_classes or (cells.is_mostly_text and not truth.is_mostly_text)
    subject = "that occur only once and that no model predicts" if cells.tag == "truth" else "that the truth never has"
    text = f"Column {quote(cells.name)} holds labels {subject}, such as {quote(cells.get_text(0))}, "
    text += f"in {len(cells):,} of {len(truth):,} rows."
    if cells.has_fractions and has_few_classes and not truth.has_fractions:
        row = int((cells.numbers > np.floor(cells.numbers)).argmax())
        text = f"{cells.locate(row)}: {cells.get_text(row)} is not a label like the truth's. Probabilities take the "
        text += "Brier or log loss, and numbers the absolute or squared loss."
        raise Question(text, offer_leave_out(cells.name))
    if cells.tag != "truth":
        is_odd |= len(cells) == len(truth) or np.bincount(cells.encode()).max() >= max(3, len(truth) / 100)
    if not is_odd or cells.name in options.keep:
        return [f"{text} They count as errors."] if is_odd or cells.tag != "truth" else []
    answers = [offer_leave_out(cells.name)] if 2 * len(cells) > len(truth) and cells.tag != "truth" else []
    answers.append(Answer("Count those as errors", {"keep": [cells.name]}))
    if len(cells) < len(truth) and cells.distinct_count <= _MAX_MISSING_VALUES and options.missing != "worst":
        label = "They are missing results: drop those rows"
        answers.append(Answer(label, {"missing": "drop", "missing_values": cells.list_labels()}))
    classes = quote_names(sorted(truth.list_labels()), 6)
    raise Question(f"{text}\n{cells.locate(0)} is the first. The truth has {classes}.", *answers)


def _normalize_word(word: str) -> str:
    """Remove the differences of case, Unicode form, spacing and outer punctuation."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).strip(".!'\"") or word
