"""The lecturer's answer key."""

import csv
import re
from collections.abc import Sequence

from oracle_core import Refusal
from oracle_ui.framework.number_parsing import quote_input
from oracle_ui.server.chart_export import format_csv
from pages.content.homework.problem import Problem
from pages.content.homework.variants import compute_variant, normalize_name

MAX_ID_COUNT = 500
MAX_ID_LENGTH = 100
MAX_LIST_LENGTH = MAX_ID_COUNT * MAX_ID_LENGTH

_HEADER = re.compile(r"(student|user)?[-_]?(ids?|number|no\.?|name|e-?mail)|students?")
_SEPARATOR = re.compile(r"[,;\t]")


def parse_id_list(text: str) -> list[str]:
    """Return the distinct IDs in a pasted column or row, in order and without a header.

    An ID may contain spaces, so they are separators only in a single row of three or more ID-like words.
    """
    if len(text) > MAX_LIST_LENGTH:
        raise Refusal(f"The list has over {MAX_LIST_LENGTH:,} characters. Paste only the IDs, in smaller groups.")
    rows = [
        [cell.strip() for cell in next(csv.reader([_SEPARATOR.sub(",", line)], skipinitialspace=True)) if cell.strip()]
        for line in text.splitlines()
        if normalize_name(_SEPARATOR.sub("", line))
    ]
    if len(rows) > 1 and any(len(row) > 1 for row in rows):
        raise Refusal("The list has several columns. Paste only the IDs, one on each line or all on one line.")
    cells = [cell for row in rows for cell in row]
    words = cells[0].split() if len(cells) == 1 else []
    if len(words) >= 3 and all(len(word) >= 4 and re.search(r"[\d@]", word) for word in words):
        cells = words
    if cells and _HEADER.fullmatch(normalize_name(cells[0])):
        del cells[0]
    ids: dict[str, str] = {}
    for cell in cells:
        if len(cell) > MAX_ID_LENGTH:
            raise Refusal(f"{quote_input(cell)} has over {MAX_ID_LENGTH} characters. Put each ID on its own line.")
        ids.setdefault(normalize_name(cell), cell)
    if not 1 <= len(ids) <= MAX_ID_COUNT:
        raise Refusal(f"The list needs 1 to {MAX_ID_COUNT} IDs, and has {len(ids):,}.")
    return list(ids.values())


def format_answer_key(assignment: str, problems: Sequence[Problem], ids: Sequence[str]) -> str:
    """Return CSV with a row for each ID. An ID that a spreadsheet could read as a number gets a leading apostrophe."""
    rows: list[list[str | float]] = [["ID", "Variant", *(f"{i}. {item.title}" for i, item in enumerate(problems, 1))]]
    for student_id in ids:
        variant = compute_variant(assignment, student_id)
        answers = [(problem, problem.solve(**problem.draw_numbers(variant)).answer) for problem in problems]
        cells = [int(answer) if problem.is_integer else float(f"{answer:.6g}") for problem, answer in answers]
        rows.append([f"'{student_id}" if student_id[0].isdigit() else student_id, variant, *cells])
    return format_csv(rows)
