"""Build a `Column` from blocks of cells, so that only one block's cells exist as Python objects at a time."""

import re
from collections import defaultdict
from itertools import compress, count
from typing import Any

import numpy as np

from ...validation import Array
from ..cells import GROUPED_DIGITS, NESTED_CELL, parse_cell
from ..column import MAX_EXACT_INTEGER, STRING_DTYPE, Column, encode_words
from ..questions import quote

_AMBIGUOUS_MARK = {mark: re.compile(rf"^{GROUPED_DIGITS % f'[{mark}]'}$", re.M) for mark in ",."}
_DECIMAL_MARK = {mark: re.compile(rf"^(?!{GROUPED_DIGITS % f'[{mark}]'}$)[-+−]?\d*+[{mark}]\d", re.M) for mark in ",."}
_BLOCK_ROWS = 2**16


class ColumnBuilder:
    """Accumulates up to `capacity` cells."""

    def __init__(self, capacity: int, decimal: str | None = None, separator: str = ",") -> None:
        self.row_count = self._word_count = 0
        self._decimal, self._is_european, self._numbers = decimal, separator == ";", np.empty(capacity)
        self._codes: Array | None = None  # indices into the concatenation of `_word_blocks`
        self._word_blocks: list[Array] = []
        # Each mark that no cell has yet shown to be a decimal mark, with the first row and cell that it may group.
        self._undecided_marks: dict[str, Any] = dict.fromkeys("" if decimal else "," if separator == "," else ",.")

    def add_numbers(self, numbers: Array, mark: str = "") -> None:
        """Append `numbers`, which were written with the decimal mark `mark` if that is given."""
        if mark in self._undecided_marks and (numbers > np.floor(numbers)).any():
            del self._undecided_marks[mark]
        self._numbers[self.row_count : self.row_count + len(numbers)] = numbers
        self.row_count += len(numbers)

    def add_text(self, cells: list[str] | tuple[str, ...]) -> None:
        index_by_cell = defaultdict[str, int](count().__next__)  # each distinct cell is parsed once
        indices = np.fromiter(map(index_by_cell.__getitem__, cells), np.int32, len(cells))
        joined = "\n".join(distinct_cells := list(map(str.strip, index_by_cell)))
        self._is_european |= "," in joined
        for mark in [mark for mark in self._undecided_marks if mark in joined]:
            if _DECIMAL_MARK[mark].search(joined):
                del self._undecided_marks[mark]
            elif not self._undecided_marks[mark] and (match := _AMBIGUOUS_MARK[mark].search(joined)):
                row = np.argmax(indices == joined.count("\n", 0, match.start()))
                self._undecided_marks[mark] = self.row_count + row, match[0]
        numbers = self._parse_cells(distinct_cells, joined)
        if (is_word := ~(np.abs(numbers) < MAX_EXACT_INTEGER)).any():
            self._codes = np.full(len(self._numbers), -1, np.int32) if self._codes is None else self._codes
            codes = np.where(is_word, self._word_count + np.cumsum(is_word) - 1, -1)
            self._codes[self.row_count : self.row_count + len(cells)] = codes[indices]
            self._word_blocks.append(np.array(list(compress(distinct_cells, is_word.tolist())), STRING_DTYPE))
            self._word_count += len(self._word_blocks[-1])
        self.add_numbers(numbers[indices])

    def add_values(self, values: list[Any] | Array) -> None:
        """Append an array, or Python objects as JSON and Parquet hold them. None is an empty cell."""
        is_numeric = type(values) is np.ndarray and values.dtype.kind in "biuf"
        if (is_numeric or set(map(type, values)) <= {float, bool}) and are_exact(numbers := np.asarray(values, float)):
            return self.add_numbers(numbers)
        values = values if isinstance(values, list) else values.tolist()
        self.add_text([item if type(item) is str and item.isascii() else self._format_value(item) for item in values])

    def build(self, name: str, lines: Array | None = None, has_header: bool = True) -> Column:
        def locate(row: int) -> str:
            return f"Row {row + 1}{'' if lines is None else f' (line {lines[row]})'}, column {quote(name)}"

        numbers, message = self._numbers[: self.row_count], None
        for mark, cell in reversed(self._undecided_marks.items()):
            # Three decimals after a point are common, so 1.250 is ambiguous only with further evidence.
            if cell and (self._is_european or ((numbers >= 10) & (numbers % 1 == 0)).any()):
                message = f"{locate(cell[0])}: the “{mark}” in {quote(cell[1])} could mark decimals or thousands."
        if self._codes is None:
            return Column(name, locate, numbers, ambiguous_cell=message, has_header=has_header)
        words, new_codes = encode_words(np.concatenate(self._word_blocks))
        codes = np.append(new_codes, np.int32(-1))[self._codes[: self.row_count]]
        return Column(name, locate, numbers, codes, words, message, has_header)

    def _format_value(self, value: Any) -> str:
        if isinstance(value, list | dict | np.ndarray):
            return NESTED_CELL
        if isinstance(value, float):
            return str(value).replace(".", self._decimal or ".")
        if not isinstance(value, bytes):  # a lone surrogate, which JSON can spell, is not valid in a NumPy string
            value = str("" if value is None else value).encode(errors="backslashreplace")
        return value.decode(errors="backslashreplace")

    def _parse_cells(self, cells: list[str], joined: str) -> Array:
        """Return `parse_cell` of each cell. `float` is faster, but would read 1_2 as 12, and 1.250 as 1.25."""
        if not re.search(r"\n(?:[^a-z]|true|false)", f"\n{joined}", re.I):  # every cell starts with a letter
            return np.full(len(cells), np.nan)
        if joined[:1].isalpha() or "_" in joined or not joined.isascii() or (self._decimal == "," and "." in joined):
            return np.array([parse_cell(cell, self._decimal) for cell in cells])
        numbers, mark = [], self._decimal or ","
        for cell in cells:
            try:
                numbers.append(float(cell.replace(mark, ".")))
            except ValueError:
                numbers.append(parse_cell(cell, self._decimal))
        return np.nan_to_num(numbers, nan=np.nan, posinf=np.nan, neginf=np.nan)


def are_exact(numbers: Array) -> bool:
    """Whether all `numbers` are finite and small enough that distinct integers are distinct floats."""
    return bool(np.abs(numbers).max(initial=0) < MAX_EXACT_INTEGER)


def build_column(name: str, values: Any, lines: Array | None = None, decimal: str | None = None) -> Column:
    builder = ColumnBuilder(len(values), decimal or ".")
    for start in range(0, len(values), _BLOCK_ROWS):
        builder.add_values(values[start : start + _BLOCK_ROWS])
    return builder.build(name, lines)
