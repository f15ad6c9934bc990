"""Classify and parse the text of a cell. Every pattern takes time linear in the length of the cell."""

import math
import re

ABSENT_CELL = "(no row)"  # fills a position for which a join or a pivot found no row
NESTED_CELL = "(nested)"  # replaces a list or a record
MISSING_MARKERS = {"", ABSENT_CELL, *"na nan <na> n/a #n/a null none ? #value! #div/0! #ref! #name? #num!".split()}
VERDICT_PAIRS = "pass/fail passed/failed yes/no correct/incorrect C/I right/wrong success/failure wahr/falsch".split()
_VERDICTS = {word: index == 0 for pair in VERDICT_PAIRS for index, word in enumerate(pair.split("/"))}

GROUPED_DIGITS = r"[-+]?[1-9]\d{0,2}(?:%s\d{3})++"  # 1,250 or 1.250.000; the placeholder is the thousands separator
_UNSIGNED = r"(?:\d++(?:[.,]\d*+)?+|[.,]\d++)(?:e[-+]?\d++)?+"
_NUMBER = re.compile(rf"[-+−]?{_UNSIGNED}", re.I | re.A)
_SPACES = "' \u00a0\u202f\u2009’"  # thousands separators that are never decimal marks
_THOUSANDS = {None: f"[{_SPACES}]", ".": f"[,{_SPACES}]", ",": f"[.{_SPACES}]"}  # by decimal mark
_GROUPED = {mark: re.compile(rf"{GROUPED_DIGITS % _THOUSANDS[mark]}(?:[{mark or '.,'}]\d*+)?") for mark in _THOUSANDS}
_ASCII_DIGITS = str.maketrans("−－．０１２３４５６７８９", "--.0123456789")
_BOOLEANS = {"true": 1.0, "false": 0.0}
_MARKER = r"true|false|[-+]?inf|nan?|#?n/a|null|none|#\w.*[!?]|[-?.]"
# A number, perhaps with a unit, or a marker that stands for one: not a name.
NUMBER_LIKE = re.compile(rf"[$€£(<>']?[-+−–]?{_UNSIGNED}\s*+[%)€]?|{_MARKER}|{_GROUPED[None].pattern}", re.I)
# A mean with its spread: 0.25(0.03) or 0.25 ± 0.03.
AVERAGE = re.compile(rf"{_UNSIGNED} ?%? ?(?:\(±? ?{_UNSIGNED} ?%?\)|(?:±|\+/?-|\$?\\pm\$?) ?{_UNSIGNED} ?%?)", re.I)
# A number with a wrapper or a typo: [0.1, tensor(0.2), O.4. A file name such as scan_1.5.png does not match.
_FRACTION = rf"{GROUPED_DIGITS % f'[.,{_SPACES}]'}(?:[.,]\d+)?|[\dO]+[.,]\d++(?:e[-+]?\d+)?"
_WRAPPED_NUMBER = re.compile(rf"(?=.{{,80}}$)(?:\D*(?:{_FRACTION})(?!\.[a-z])\D*|[\[\" ]*\d+[\]\"]*)")


def parse_cell(cell: str, decimal: str | None = None) -> float:
    """Return the finite number that `cell` spells, or NaN. With `decimal` None, either mark is a decimal mark."""
    if cell[:1].isalpha():
        return _BOOLEANS.get(cell.lower(), math.nan)
    cell = cell if cell.isascii() else cell.translate(_ASCII_DIGITS)
    if _GROUPED[decimal].fullmatch(cell):
        cell = re.sub(_THOUSANDS[decimal], "", cell)
    if not _NUMBER.fullmatch(cell) or (decimal == "." and "," in cell):
        return math.nan
    return number if math.isfinite(number := float(cell.replace(",", "."))) else math.nan


def parse_verdict(word: str) -> bool | None:
    """Return True for a word such as "PASS", False for one such as "failed: timeout" or "I", and otherwise None."""
    return _VERDICTS.get(word.partition(":")[0].lower() if len(word) > 1 else word)


def format_cell(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")  # adding 0 turns −0 into 0


def is_malformed_number(cell: str) -> bool:
    """Whether `cell`, which `parse_cell` rejected, was intended as a number."""
    is_identifier = re.fullmatch(r"[\w/-]{9,}", cell)  # such as the hash 12345e6789
    return not is_identifier and any(pattern.fullmatch(cell) for pattern in (NUMBER_LIKE, _WRAPPED_NUMBER, AVERAGE))


def is_invalid_result(word: str) -> bool:
    """Whether `word`, among numbers, is a result in the wrong form. Other words, such as "timeout", mark none."""
    is_marker = word.lower() in MISSING_MARKERS or word == "-"
    return not is_marker and (word == NESTED_CELL or parse_verdict(word) is not None or is_malformed_number(word))


def needs_decimal_mark(word: str) -> bool:
    """Whether `word`, such as 1,234.5, is a number only under a stated decimal mark."""
    return math.isnan(parse_cell(word)) and not all(math.isnan(parse_cell(word, mark)) for mark in ".,")
