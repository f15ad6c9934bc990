"""Parse delimited text with `np.loadtxt` and `csv`. Every skipped line is counted in a note."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ...validation import Array, Refusal
from ..cells import NUMBER_LIKE
from ..options import SEPARATORS, Options
from ..questions import Answer, Question, quote
from ..sheet import EMPTY_TABLE_MESSAGE, Sheet, check_file_shape, deduplicate_names
from .column_builder import ColumnBuilder, are_exact
from .text_layout import infer_layout, split_line, split_lines

# In characters. A small block stays in the CPU cache, but each block costs one call for each column.
_BLOCK_SIZE, _BLOCK_SIZE_PER_COLUMN, _MAX_BLOCK_SIZE = 2**17, 2**11, 2**22
_CONTENT = re.compile(r"[^\s,;|\"]")
_QUOTED_CELL = re.compile(rb'(?<![^,;\t|\n]) ?"((?:[^"]++|"")*+)"(?![^,;\t|\n])')
_ALL_BUT_QUOTE_AND_NEWLINE = bytes(set(range(256)) - set(b'"\n'))
_POSSIBLE_THOUSANDS = re.compile(r"\.(?<!\D0\.)\d{3}(?!\d)")  # matches 1.250, but not 0.250
_FLOAT = re.compile(r"[-+]?[\d.]++(?:[eE][-+]?\d++)?")
_MAX_FOOTER_LINES = 5


def parse_text(original: bytes, options: Options, hidden_lines: Sequence[int] = ()) -> Sheet:
    """Parse UTF-8 text. The blank lines numbered in `hidden_lines` stand for a workbook's hidden rows."""
    data = _join_multiline_cells(original, bool(options.multiline_cells))
    check_file_shape(last_line := data.count(b"\n") + (not data.endswith(b"\n")), 1)
    notes = [f"Lines skipped at the top, as you asked: {options.skip_rows:,}."] if options.skip_rows else []
    if options.skip_footer and (footer := deque(_iterate_non_empty(data, 1, last_line), options.skip_footer)):
        last_line, position = footer[0][0] - 1, f"from line {footer[0][0]} ({quote(footer[0][1])})"
        notes.append(f"Rows skipped at the end, as you asked: {len(footer):,}, {position}.")
    head = _iterate_non_empty(data, options.skip_rows + 1, last_line)
    separator, names, first_line = infer_layout(head, options, notes)
    check_file_shape(capacity := last_line - first_line + 1, len(names))
    builders = [ColumnBuilder(capacity, options.decimal, separator) for _ in names]

    cell_counts = np.zeros(last_line + 1, np.int32)  # by line number; negative if all of the line's cells are empty
    for start, lines in _iterate_blocks(data, first_line, last_line, len(names)):
        is_loaded = _load_block(lines, builders, separator, options.decimal)
        counts = len(names) if is_loaded else _parse_block(data, start, lines, builders, separator)
        cell_counts[start : start + len(lines)] = counts
    if not len(line_numbers := np.flatnonzero(cell_counts > 0).astype(np.int32)):
        raise Refusal(EMPTY_TABLE_MESSAGE)
    empty_row_lines = np.flatnonzero(cell_counts == -max(len(names), 2)).astype(np.int32)
    skipped = first_line + np.flatnonzero(cell_counts[first_line:] <= 0)
    if len(blank := skipped[~np.isin(skipped, np.append(hidden_lines, empty_row_lines))]):
        notes.append(f"Empty rows were passed over: {len(blank):,}, the first at line {blank[0]}.")
    if data != original:
        notes.append("Line breaks in quoted cells were read as spaces, so a line here is a row of the table.")
    items = zip(builders, deduplicate_names(names), names, strict=True)
    columns = [builder.build(name, line_numbers, bool(heading)) for builder, name, heading in items]
    return Sheet(columns, notes, line_numbers, options.skip_footer is not None, empty_row_lines)


def _join_multiline_cells(data: bytes, is_confirmed: bool) -> bytes:
    """Replace the line breaks in quoted cells with spaces. Unless `is_confirmed`, ask if they may enclose rows."""
    if b'"' not in data or b'"' not in data.translate(None, _ALL_BUT_QUOTE_AND_NEWLINE).replace(b'""', b""):
        return data  # every line has an even number of quotes
    joined = bytearray(data)
    for start, end in (cell.span() for cell in _QUOTED_CELL.finditer(data) if b"\n" in cell[1]):
        if not is_confirmed and _encloses_rows(data, start, end):
            number, answer = data.count(b"\n", 0, start) + 1, Answer("It is one cell", {"multiline_cells": True})
            raise Question(f"A quoted cell runs over several lines, from line {number}, that look like rows.", answer)
        joined[start:end] = data[start:end].replace(b"\n", b" ")
    return bytes(joined)


def _encloses_rows(data: bytes, start: int, end: int) -> bool:
    """Whether each line that `data[start:end]` spans is a row by itself, as it is between two stray quotes."""
    lines = data[data.rfind(b"\n", 0, start) + 1 : data.find(b"\n", end) + 1 or None].decode().split("\n")[:1000]
    separator = (data[max(start - 1, 0) : start].strip(b"\n") or data[end : end + 1] or b"\n").decode()
    rows = [line.split(separator) for line in lines if line]
    are_aligned = len(set(map(len, rows))) == 1
    return are_aligned and any(all(map(NUMBER_LIKE.fullmatch, cells)) for cells in zip(*rows, strict=True))


def _iterate_blocks(data: bytes, first: int, last: int, column_count: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines from `first` to `last` in blocks, each with the number of its first line."""
    block_size = min(_BLOCK_SIZE + column_count * _BLOCK_SIZE_PER_COLUMN, _MAX_BLOCK_SIZE)
    stream, start = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n"), 1
    while start <= last and (block := stream.read(block_size)):
        if len(rest_of_line := stream.readline(_MAX_BLOCK_SIZE)) == _MAX_BLOCK_SIZE:
            raise Refusal("This is not a table: one of its lines has over 4 million characters.")
        lines = (block + rest_of_line).removesuffix("\n").split("\n")
        if selected := lines[max(first - start, 0) : last - start + 1]:
            yield max(first, start), selected
        start += len(lines)


def _iterate_non_empty(data: bytes, first: int, last: int) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line from `first` to `last` that holds more than separators."""
    for start, lines in _iterate_blocks(data, first, last):
        yield from ((number, line) for number, line in enumerate(lines, start) if line and _CONTENT.search(line))


def _load_block(lines: list[str], builders: list[ColumnBuilder], separator: str, decimal: str | None) -> bool:
    """Fast path: append `lines` with `np.loadtxt`. Return False, having appended nothing, if `csv` is needed."""
    text, mark = "\n".join(["", *lines]), "."
    if separator != "," and decimal != "." and "," in text and re.fullmatch(rf"[-+\deE,\n{separator}]*+", text):
        text, mark = text.replace(",", "."), ","
    may_be_grouped = decimal is None and separator != "," and _POSSIBLE_THOUSANDS.search(text)
    if may_be_grouped or (decimal or mark) != mark or ' "' in text or lines[-1].count('"') % 2:
        return False
    first_row = split_line((lines := text.split("\n")[1:] if mark == "," else lines)[0], separator)
    texts = {index: list[str]() for index, cell in enumerate(first_row) if not _FLOAT.fullmatch(cell)}
    if len(texts) == len(first_row) or (texts and mark == ","):
        return False
    converters: Any = {index: cells.append for index, cells in texts.items()}  # these leave NaN in the table
    try:
        table = np.loadtxt(lines, float, None, separator.strip(" ") or None, converters, ndmin=2, quotechar='"')
    except ValueError:
        return False
    if table.shape != (len(lines), len(builders)) or not are_exact(np.delete(table, list(texts), axis=1)):
        return False
    for index, (builder, numbers) in enumerate(zip(builders, table.T, strict=True)):
        builder.add_text(texts[index]) if index in texts else builder.add_numbers(numbers, mark)
    return True


def _parse_block(data: bytes, start: int, lines: list[str], builders: list[ColumnBuilder], separator: str) -> Array:
    """Append `lines` with `csv`. Return each line's cell count, negated if all of its cells are empty."""
    width, lines = len(builders), [line.strip(" ") for line in lines] if separator == " " else lines
    if len(rows := split_lines([*lines, ""], separator)[:-1]) != len(lines):  # an open quote consumes the next line
        number, line = next(item for item in enumerate(lines, start) if len(split_lines([item[1], ""], separator)) < 2)
        if len(line) > csv.field_size_limit():
            raise Refusal(f"Line {number} has a cell of over {csv.field_size_limit():,} characters: “{line[:40]}…”.")
        raise Refusal(f"A quoted cell runs over several lines, from line {number}, and may hide rows. Close its quote.")
    is_filled = np.fromiter(map(bool, map(str.strip, map("".join, rows))), bool, len(rows))
    if width == 1:  # pandas writes NaN as "", which is a row with an empty cell
        is_filled |= [line == '""' for line in lines]
    counts = np.fromiter(map(len, rows), np.int32, len(rows))
    for index in np.flatnonzero(is_filled & (counts != width))[:1].tolist():
        text = f"Line {start + index} has {counts[index]} cells where the others have {width}, "
        text += f"separated by {SEPARATORS[separator]}: {quote(lines[index])}."
        footer_length = len(deque(_iterate_non_empty(data, start + index, len(data)), _MAX_FOOTER_LINES + 1))
        answer = Answer(f"The table ends above line {start + index}", {"skip_footer": footer_length})
        raise Question(text, answer) if 0 < footer_length <= _MAX_FOOTER_LINES else Refusal(text)
    for builder, cells in zip(builders, zip(*compress(rows, is_filled.tolist()), strict=True), strict=False):
        builder.add_text(cells)
    return np.where(is_filled, counts, -counts)
