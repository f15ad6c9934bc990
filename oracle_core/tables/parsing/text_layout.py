"""Infer the separator, the header and the first data line from the head of a text file."""

import csv
import re
from collections.abc import Iterator
from statistics import mode

import numpy as np

from ...validation import Refusal
from ..cells import NUMBER_LIKE, parse_cell
from ..options import SEPARATORS, Options
from ..questions import Answer, Question, quote
from ..sheet import EMPTY_TABLE_MESSAGE, check_file_shape

_MAX_HEADER_COLUMNS = 200
_SPACED_DECIMAL_COMMAS = re.compile(r"-?\d++(,\d++)?+ -?\d++(,\d++)?+")
_ONE_NUMBER = re.compile(r"-?\d++(,\d++(e[-+]?\d++)?)?", re.I)


def infer_layout(source: Iterator[tuple[int, str]], options: Options, notes: list[str]) -> tuple[str, list[str], int]:
    """Return the separator, the names ("" where the file has none), and the line number at which the data start."""
    head, size, separator, header = dict[int, str](), 0, options.separator, options.header
    for number, line in source:  # fewer lines suffice if they are long
        head[number], size = line, size + len(line)
        if len(head) >= (3 if size > 2**20 else 10 if size > 2**16 else 60):
            break
    if not head:
        raise Refusal(EMPTY_TABLE_MESSAGE)
    line_numbers, lines = list(head), list(head.values())
    if len(lines) > 1 and lines[0][:4] == "sep=" and lines[0][4:] in SEPARATORS:  # a hint for Excel
        separator, line_numbers, lines = separator or lines[0][4:], line_numbers[1:], lines[1:]
    texts = [line.removeprefix("# ") for line in lines]  # numpy.savetxt comments its header out
    separator = separator or _infer_separator(texts)
    rows = [split_line(line, separator) for line in texts]
    check_file_shape(1, width := mode(map(len, reversed(rows))))
    while len(rows) > 1 and (_is_title(rows[0], rows[1], width) or lines[0][:2] == lines[1][:2] == "# "):
        notes.append(f"The title above the table was skipped: {quote(lines[0][:60].strip(separator))}.")
        del line_numbers[0], lines[0], rows[0]
    if header is not False and len(rows) > 2 and _is_upper_header(rows[0], rows[1]):
        notes.append(f"The names were read from two rows, starting with {quote(lines[0])}.")
        header, rows[1] = True, [lower or upper for upper, lower in zip(rows[0], rows[1], strict=True)]
        del line_numbers[0], lines[0], rows[0]
    names, *body = rows
    # Quotes mark the first row as text, unless the next has them too, or they protect a decimal comma.
    is_quoted = lines[0].count('"') >= 2 * len(names) and "," not in "".join(names)
    if header is None and not (body and is_quoted and not lines[1].rstrip().endswith('"')):
        header = _is_header(rows, width, line_numbers[0])
    if header is not None and not header:
        notes.append("The first row was read as data.")
        return separator, [""] * width, line_numbers[0]
    if not body:
        raise Refusal("The table has a header but no rows of numbers under it.")
    for line in (line for number, line in head.items() if number <= line_numbers[0] and line.count('"') % 2):
        raise Refusal(f"A quote is left open in {quote(line)}. Close it, or take the line break out of that name.")
    if len(names) == width - 1 and not any(row[-1] for row in body):
        names = [*names, ""]
    elif len(names) == width - 1 and (lines[1].startswith('"') or _are_row_names(body, must_count=True)):
        names = ["", *names]  # R names every column but that of its row names
    if len(names) < width or any(names[width:]):
        text = f"The header {quote(lines[0])} has {len(names)} cells, but the rows under it have {width}. "
        text += "If it is a title, set the number of lines to skip; if numbers hold commas, set the separator."
        raise Question(text, Answer("It is a title", {"skip_rows": line_numbers[0]}))
    if all(map(NUMBER_LIKE.fullmatch, filter(None, names))):
        notes.append(f"The first row was read as names: {quote(lines[0])}.")
    return separator, names[:width], line_numbers[0] + 1


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell exceeds `csv.field_size_limit`, as a wide line does under the wrong separator
        return []


def split_line(line: str, separator: str) -> list[str]:
    return [cell.strip() for row in split_lines([line.strip(" ")], separator) for cell in row] or [line]


def _infer_separator(lines: list[str]) -> str:
    candidates = (mark for mark in SEPARATORS if mode(len(split_line(line, mark)) for line in reversed(lines)) > 1)
    if (separator := next(candidates, ";")) != ",":
        return separator
    if all(_SPACED_DECIMAL_COMMAS.fullmatch(" ".join(line.rsplit(maxsplit=2)[-2:])) for line in lines[1:] or lines):
        return " "  # the commas are decimal marks
    body = lines if _ONE_NUMBER.fullmatch(lines[0]) or "," in lines[0] else lines[1:]
    if all(map(_ONE_NUMBER.fullmatch, body)) and not all(re.fullmatch("[01],[01]", line) for line in body):
        answers = Answer("Two columns", {"separator": ","}), Answer("One number", {"separator": ";"})
        raise Question(f"{quote(body[-1])} could be two columns, or one number with a decimal comma.", *answers)
    return separator


def _is_upper_header(upper: list[str], lower: list[str]) -> bool:
    """Whether the rows are a header with merged cells: the first name spans both, a heading the last columns."""
    has_merged_cells = bool(upper[0] and lower[-1]) and not lower[0] and not upper[-1]
    return has_merged_cells and len(upper) == len(lower) and not any(map(NUMBER_LIKE.fullmatch, upper + lower))


def _is_title(row: list[str], next_row: list[str], width: int) -> bool:
    is_single_cell = bool(row[0]) and not any(row[1:])
    # One name short is a header over an index.
    is_shorter = sum(map(bool, row)) < sum(map(bool, next_row)) - 1 or (is_single_cell and any(next_row[1:]))
    precedes_header = is_shorter and not any(map(NUMBER_LIKE.fullmatch, next_row))
    return (precedes_header or (is_single_cell and width > 2)) and not any(map(NUMBER_LIKE.fullmatch, row))


def _is_header(rows: list[list[str]], width: int, line: int) -> bool:
    """Whether `rows[0]`, at line number `line`, is a header. Raise `Question` if that is ambiguous."""
    first, *body = (row[:_MAX_HEADER_COLUMNS] for row in rows)
    if body and not first[0] and all(first[1:]) and _are_row_names(body):
        return True  # the empty corner above an index
    columns = [(cell, [row[index] for row in body if index < len(row)]) for index, cell in enumerate(first)]
    numeric = [(cell, rest) for cell, rest in columns if any(map(NUMBER_LIKE.fullmatch, rest))]
    cells, below = [cell for cell, _ in numeric] or first, [cell for _, rest in numeric for cell in rest]
    numbers = [cell for cell in cells if NUMBER_LIKE.fullmatch(cell) and (cell != "none" or len(set(cells)) == 1)]
    later_cells = {cell for row in body if row != first for cell in row if cell}
    if len(cells) == 1 and not numbers and re.fullmatch(r"[-.,Oo]*+\d[-\d.,Oo]*+", cells[0]):
        ambiguity = "could be a name or a mistyped number"
    elif not numbers and 2 * sum(cell in later_cells for cell in first) > len(first):
        ambiguity = "holds the same words as the rows under it"
    elif not numbers or (len(rows[0]) == width - 1 and not NUMBER_LIKE.fullmatch(rows[0][-1])):
        return True
    elif len(numbers) < len(cells) and all(cells) and (body or len(numbers) < len(cells) - 1):
        ambiguity = "mixes numbers and other cells"
    elif body and len(set(numbers)) == len(numbers) > 1 and (_is_counter(numbers) or _are_unlike(cells, below)):
        ambiguity = "is all numbers, but they look like names"
    elif first == ["0"] and body and all("." in row[0] for row in body):
        ambiguity = "could be a loss or the name that pandas gives a column"
    else:
        return False
    text = f"The first row ({', '.join(first[:6])[:60]}) {ambiguity}. Is it a header, data, or a title to skip?"
    answers = Answer("It holds names", {"header": True}), Answer("It holds data", {"header": False})
    raise Question(text, *answers, Answer("It is a title", {"skip_rows": line}))


def _are_row_names(body: list[list[str]], must_count: bool = False) -> bool:
    """Whether the first column is text or distinct integers; with `must_count`, those must count from 0 or 1."""
    if not any(map(NUMBER_LIKE.fullmatch, cells := [row[0] for row in body])):
        return all(cells)
    return _is_counter(cells) if must_count else all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def _is_counter(cells: list[str]) -> bool:
    return any(cells == [str(index + origin) for index in range(len(cells))] for origin in (0, 1))


def _are_unlike(cells: list[str], below: list[str]) -> bool:
    """Whether the numbers in `cells` differ in value or in length from those `below`, as hyperparameters would."""
    values, later_values = list(map(parse_cell, cells)), list(map(parse_cell, below))
    if not below or np.isnan(values + later_values).any():
        return False
    if set(later_values) <= {0, 1}:
        return not set(values) <= {0, 1}
    is_shorter = sum(map(len, cells)) / len(cells) + 1.5 < sum(map(len, below)) / len(below)
    is_grid = values in (sorted(values), sorted(values)[::-1]) and (is_shorter or max(values) > 2 * max(later_values))
    return is_grid or max(map(len, cells)) + 3 < min(map(len, below))
