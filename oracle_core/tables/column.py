"""A column of numbers and dictionary-encoded words, so that every check can afford to cover all rows."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from ..validation import Array
from .cells import ABSENT_CELL, format_cell, parse_cell, parse_verdict

STRING_DTYPE, SAMPLE_SIZE = np.dtypes.StringDType(), 1000  # that many evenly spaced rows decide a majority
MAX_EXACT_INTEGER = 2.0**53  # from here on, distinct ids may round to one float, so their text is stored too


@dataclass(frozen=True, eq=False)
class Column:
    """Two cells hold the same label if they are the same word, or the same number (1, 1.0 and True are)."""

    name: str
    locate: Callable[[int], str]  # from a row index to the cell's position in the file, for messages
    numbers: Array  # NaN where the cell is not a number
    codes: Array | None = None  # each cell's index into `words`, or −1 for a number; None if all are numbers
    words: Array = field(default_factory=lambda: np.array([], STRING_DTYPE))  # distinct; each occurs in some row
    ambiguous_cell: str | None = None  # the message about a cell that may be 1.25 or 1250
    has_header: bool = True
    tag: str = ""  # its role, where that is known: "index", "model", "truth" or "observation"

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def distinct_count(self) -> int:
        return len(self.words) + len(np.unique(self.numbers if self.codes is None else self.numbers[self.codes < 0]))

    @cached_property
    def is_mostly_text(self) -> bool:
        return self.codes is not None and bool(np.isnan(self.numbers).mean() > 0.5) and not self.is_empty

    @cached_property
    def has_fractions(self) -> bool:
        return bool((self.numbers > np.floor(self.numbers)).any())

    @property
    def is_empty(self) -> bool:
        return len(self.words) == 1 and self.words[0] == "" and self.distinct_count == 1

    @property
    def is_counter(self) -> bool:
        return len(self) > 3 and not self.has_fractions and bool((np.diff(self.numbers) == 1).all())

    @property
    def holds_verdicts(self) -> bool:
        sample = self.take(np.arange(0, len(self), len(self) // SAMPLE_SIZE + 1))
        return bool(sample.match_words(lambda word: parse_verdict(word) is not None).mean() > 0.5)

    def get_text(self, row: int) -> str:
        code = -1 if self.codes is None else self.codes[row]
        return format_cell(self.numbers[row]) if code < 0 else str(self.words[code])

    def list_labels(self) -> list[str]:
        """Return the distinct labels as text, in order of appearance."""
        return [self.get_text(row) for row in factorize(self.encode())[1].tolist()]

    def match_words(self, predicate: Callable[[str], bool], max_length: float = np.inf) -> Array:
        """Return the mask of rows that hold a word, of up to `max_length` characters, for which `predicate` is true."""
        is_match = np.append(np.strings.str_len(self.words) <= max_length, False)
        is_match[is_match] = list(map(predicate, self.words[is_match[:-1]].tolist()))
        return np.zeros(len(self), bool) if self.codes is None else is_match[self.codes]

    def match_keywords(self, keywords: Collection[str]) -> Array:
        """Return the mask of rows that hold one of the lower-case `keywords`, in any letter case."""
        return self.match_words(lambda word: word.lower() in keywords, max(map(len, keywords)))

    def match_labels(self, labels: Collection[str]) -> Array:
        """Return the mask of rows that hold one of `labels`."""
        mask = self.match_words(set(labels).__contains__, max(map(len, labels), default=-1))
        numbers = [number for number in map(parse_cell, labels) if abs(number) < MAX_EXACT_INTEGER]
        return mask | np.isin(self.numbers, numbers) if numbers else mask

    def encode(self) -> Array:
        """Return an integer for each row, from 0 to `distinct_count` − 1, equal where the labels are equal."""
        keys = np.full(len(self), -1, np.int32) if self.codes is None else self.codes.copy()
        keys[keys < 0] = len(self.words) + np.unique(self.numbers[keys < 0], return_inverse=True)[1]
        return keys

    def take(self, rows: Array) -> "Column":
        """Return the cells at `rows`, which is a mask or an array of indices."""
        rows, locate = np.flatnonzero(rows) if rows.dtype == bool else rows, self.locate
        taken = replace(self, locate=lambda row: locate(int(rows[row])), numbers=self.numbers[rows])
        if self.codes is None:
            return taken
        used_codes, inverse = np.unique(np.append(self.codes[rows], -1), return_inverse=True)
        codes = inverse[:-1].astype(np.int32) - 1 if len(used_codes) > 1 else None
        return replace(taken, codes=codes, words=self.words[used_codes[1:]])

    def take_with_gaps(self, rows: Array, locate_gap: Callable[[int], str], word: str = ABSENT_CELL) -> "Column":
        """Like `take`, but where `rows[i]` is −1 the cell is `word`, at the position `locate_gap(i)`."""
        if not len(gaps := np.flatnonzero(rows < 0)):
            return self.take(rows)
        filler = replace(make_word_column("", [word], len(gaps)), locate=lambda index: locate_gap(int(gaps[index])))
        order = np.argsort(np.argsort(rows < 0, kind="stable"))
        return concatenate_columns([self.take(rows[rows >= 0]), filler]).take(order)

    def prefix_positions(self, file_name: str) -> "Column":
        locate, cell = self.locate, self.ambiguous_cell and f"{file_name}: {self.ambiguous_cell}"
        return replace(self, locate=lambda row: f"{file_name}, r{locate(row)[1:]}", ambiguous_cell=cell)


def encode_words(words: Array) -> tuple[Array, Array]:
    """Return the sorted distinct `words`, and the index of each word among them."""
    keys, width = words, int(np.strings.str_len(words).max(initial=1))
    with suppress(UnicodeError):  # ASCII of a fixed width sorts four times as fast
        keys = words.astype(f"S{width}") if SAMPLE_SIZE < len(words) <= 2**25 // width else words
    # `return_index` selects the stable sort. NumPy's quicksort of strings can crash on partly sorted input.
    _, first_indices, codes = np.unique(keys, return_index=True, return_inverse=True)
    return words[first_indices], codes.astype(np.int32)


def make_word_column(name: str, words: Sequence[str], repeats: int | Sequence[int] = 1) -> Column:
    """Return the column `np.repeat(words, repeats)`, without parsing any word as a number."""
    distinct_words, codes = encode_words(np.array(words, STRING_DTYPE))
    codes = np.repeat(codes, repeats)
    return Column(name, lambda row: f"Row {row + 1}", np.full(len(codes), np.nan), codes, distinct_words)


def concatenate_columns(columns: Sequence[Column]) -> Column:
    """Stack `columns`, under the name and the tag of the first."""
    starts = [0, *accumulate(map(len, columns))]
    locators = [column.locate for column in columns]  # `locate` must not keep the columns' arrays alive

    def locate(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return locators[index](row - starts[index])

    words, new_codes = encode_words(np.concatenate([column.words for column in columns]))
    codes, offset = np.full(starts[-1], -1, np.int32), 0
    for start, column in zip(starts, columns, strict=False):
        if column.codes is not None:
            codes[start : start + len(column)] = np.where(column.codes < 0, -1, new_codes[column.codes + offset])
            offset += len(column.words)
    numbers, first = np.concatenate([column.numbers for column in columns]), columns[0]
    cell = next((column.ambiguous_cell for column in columns if column.ambiguous_cell), None)
    return Column(first.name, locate, numbers, codes if offset else None, words, cell, first.has_header, first.tag)


def encode_jointly(first: Column, second: Column) -> list[Array]:
    """Return `encode()` of both columns, with keys that are comparable between them."""
    return np.split(concatenate_columns([first, second]).encode(), [len(first)])


def encode_rows(*columns: Column | None) -> Array:
    """Return a key for each row of up to three columns, ignoring None."""
    keys: Array = np.zeros(1, np.int64)
    for column in filter(None, columns):
        keys = keys * column.distinct_count + column.encode()
    return keys


def count_distinct_rows(*columns: Column | None) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(encode_rows(*columns)))))


def count_repeats(keys: Array) -> Array:
    """Return, for each key, the number of equal keys before it."""
    order, repeats = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int32)
    repeats[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return repeats


def factorize(keys: Array) -> tuple[Array, Array]:
    """Number the distinct `keys` in order of appearance. Return each row's number and each number's first row."""
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first_rows)
    return np.argsort(order).astype(np.int32)[inverse], first_rows[order]
