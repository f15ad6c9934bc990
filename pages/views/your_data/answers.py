"""The user's answers about an upload. The browser stores them, and sends them with each message."""

from typing import Any

from oracle_core import Refusal
from oracle_core.tables import ARRANGEMENT_OPTIONS, LOSS_ARGUMENTS, LOSS_NAMES, READING_OPTIONS, Answer
from oracle_ui.framework.number_parsing import parse_number

# The readers' arguments, with numbers as typed, and: `meaning`; `is_model`, the exceptions to the proposed models;
# `truth_file`, a file's name or False; and `DISPLAY_KEYS`. In a change, None removes a key.
Answers = dict[str, Any]

DISPLAY_KEYS = ("pick", "baseline", "is_confirmed")  # they do not affect the losses
_MAX_ANSWERS_LENGTH = 2_000_000
_NUMBER_NAMES = {"L": "The largest loss", "low": "The lowest value", "high": "The highest value", "cap": "The cap"}
_COUNT_NAMES = {"skip_rows": "Lines to skip at the top", "skip_footer": "Rows to skip at the end"}
_LIST_KEYS = ("leave_out", "keep", "missing_values")
_DICT_VALUE_TYPES: dict[str, Any] = {"is_model": bool, "where": str | None}
_KEYS = {
    *("meaning", "truth", "loss", "positive", "is_model"),
    *(*_NUMBER_NAMES, *DISPLAY_KEYS, *READING_OPTIONS, *ARRANGEMENT_OPTIONS),
} - {"models"}
_NAME_KEYS = ("is_model", "leave_out", "keep", "truth", "positive", "pick", "baseline", "group_column")
_LAYOUT_KEYS = ("models_in_rows", "model_column", "observation_column", "value_column")
# The answers that a new value of each key invalidates.
_DEPENDENT_KEYS = {
    "sheet": tuple(_KEYS),
    "meaning": ("loss", "positive", "keep", *_NUMBER_NAMES),
    "loss": ("positive", "keep", *_NUMBER_NAMES),
    "truth": ("positive", "keep"),
    "value_column": ("keep", "positive", *_NUMBER_NAMES),
    "missing": ("missing_values",),
    "observation_column": ("leave_out", "keep"),
    "truth_file": (*_NAME_KEYS, *_LAYOUT_KEYS, "where"),
    **dict.fromkeys(("models_in_rows", "model_column"), (*_NAME_KEYS, *_LAYOUT_KEYS)),
    **dict.fromkeys(("separator", "header", "skip_rows", "encoding"), (*_NAME_KEYS, *_LAYOUT_KEYS, "where")),
}


def apply_change(answers: Answers, change: Answers) -> Answers:
    """Return `answers` updated by `change`. Both are untrusted. A change to the reading revokes the confirmation."""
    answers, change = _drop_invalid(answers), _drop_invalid(change)
    stale_keys = {name for key in change if change[key] != answers.get(key) for name in _DEPENDENT_KEYS.get(key, ())}
    if change.keys() - DISPLAY_KEYS:
        stale_keys.add("is_confirmed")
    answers = {key: value for key, value in answers.items() if key not in stale_keys}
    merged = Answer("", change).applied_to(answers)
    if change.get("is_model"):
        merged["is_model"] = (answers.get("is_model") or {}) | change["is_model"]
    merged["where"] = {name: value for name, value in (merged.get("where") or {}).items() if value is not None}
    return {key: value for key, value in merged.items() if value not in (None, "", [], {})}


def select_reusable(answers: Answers) -> Answers:
    """Return the answers that suit any file with the same columns. Those about rows and cells are asked again."""
    excluded = (*READING_OPTIONS, *_LIST_KEYS, "truth_file", "is_confirmed")
    return {key: value for key, value in answers.items() if key not in excluded}


def parse_reading_options(answers: Answers) -> dict[str, Any]:
    options = {key: answers[key] for key in READING_OPTIONS if key in answers}
    for key in _COUNT_NAMES.keys() & options:
        count = _parse_number(_COUNT_NAMES[key], options[key], is_integer=True)
        if not (count.is_integer() and 0 <= count <= 10_000):
            raise Refusal(f"{_COUNT_NAMES[key]}: this must be a whole number from 0 to 10,000.")
        options[key] = int(count)
    return options


def parse_meaning_arguments(answers: Answers) -> dict[str, Any] | None:
    """Return the arguments of the reader that `meaning` names, or None while a required one is missing."""
    meaning, loss = answers.get("meaning"), answers.get("loss")
    parsed = answers | {key: _parse_number(name, answers[key]) for key, name in _NUMBER_NAMES.items() if key in answers}
    required = {"losses": {"L"}, "scores": {"low", "high"}}.get(meaning or "", {"truth", "loss"})
    optional = LOSS_ARGUMENTS[loss] if meaning == "predictions" and loss else ()
    if "low" in optional and answers.keys() & {"low", "high"}:
        required |= {"low", "high"}
    elif "cap" in optional:
        required.add("cap")
    if not meaning or required - answers.keys():
        return None
    keys = ("truth", "loss", *_NUMBER_NAMES, "positive")
    return {key: parsed[key] for key in keys if key in parsed and key in {*required, *optional}}


def _drop_invalid(answers: Answers) -> Answers:
    if len(str(answers)) > _MAX_ANSWERS_LENGTH:
        return {}
    return {key: value for key, value in answers.items() if key in _KEYS and (value is None or _is_valid(key, value))}


def _is_valid(key: str, value: object) -> bool:
    """Check the type of `value`. The readers check the rest, and refuse with a message."""
    if key in _LIST_KEYS:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if key in _DICT_VALUE_TYPES:
        return isinstance(value, dict) and all(isinstance(item, _DICT_VALUE_TYPES[key]) for item in value.values())
    if key in ("meaning", "loss"):
        return value in (tuple(LOSS_NAMES) if key == "loss" else ("losses", "scores", "predictions"))
    return isinstance(value, str if key in ("truth", "pick", "baseline", "positive") else str | int)


def _parse_number(name: str, text: object, is_integer: bool = False) -> float:
    try:
        return parse_number(str(text)[:500], is_integer)
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}.") from None
