"""The readers' options, validated. docs/tables.md describes each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np

from ..validation import Refusal, make_integer_domain
from .questions import parse_names
from .sheet import Sheet

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}


@dataclass
class Options:
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    skip_footer: int | None = None
    encoding: str = "utf-8-sig"
    sheet: str | int | None = None
    hidden: str | None = None
    multiline_cells: bool | None = None
    # The options of stage 2 start here.
    models: list[str] = field(default_factory=list)
    leave_out: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    model_column: str | Literal[False] | None = None  # False: the table is not long
    observation_column: str | Literal[False] | None = None  # False: the models' rows are matched by order
    value_column: str | None = None
    models_in_rows: bool | None = None
    group_column: str | Literal[False] | None = None  # False: the rows are independent
    where: dict[str, list[str]] = field(default_factory=dict)
    missing: str | None = None
    missing_values: list[str] = field(default_factory=list)
    truth_file: Sheet | None = None


_OPTION_NAMES = tuple(option.name for option in fields(Options))
READING_OPTIONS = _OPTION_NAMES[: _OPTION_NAMES.index("models")]
ARRANGEMENT_OPTIONS = _OPTION_NAMES[len(READING_OPTIONS) :]
_CHOICES: dict[str, list[Any]] = dict.fromkeys(("header", "multiline_cells", "models_in_rows"), [True, False])
_CHOICES |= {"separator": list(SEPARATORS), "decimal": [".", ","]}
_CHOICES |= {"hidden": ["skip", "include"], "missing": ["worst", "drop"]}
_TYPES: dict[str, tuple[Any, str]] = {
    "sheet": (str | int | np.integer, "a name or an index"),
    "where": (Mapping, "a dict from a column's name to a value"),
    "truth_file": (Sheet, "a Sheet from read_sheet"),
}


def parse_options(options: Mapping[str, Any]) -> Options:
    """Validate keyword arguments. One that is None takes its default."""
    if unknown := [name for name in options if name not in _OPTION_NAMES]:
        raise Refusal(f"There is no option called {unknown[0]}. The options are: {', '.join(_OPTION_NAMES)}.")
    parsed = Options(**{name: _parse_option(name, value) for name, value in options.items() if value is not None})
    if options.get("models") is not None and not parsed.models:
        raise Refusal("models must name at least one model.")
    if parsed.missing_values and not parsed.missing:
        raise Refusal("missing_values needs missing='worst' or missing='drop'.")
    return parsed


def _parse_option(name: str, value: Any) -> Any:
    if name in ("skip_rows", "skip_footer"):
        return int(make_integer_domain(0, 10_000).check_scalar(name, value))
    if name in ("models", "leave_out", "keep", "missing_values"):
        return parse_names(name, value)
    if name == "where" and isinstance(value, Mapping):
        lists = {key: items if isinstance(items, list | tuple | set) else [items] for key, items in value.items()}
        return {key: [str(item).strip() for item in items] for key, items in lists.items()}
    expected_type, text = ((), f"one of {_CHOICES[name]}") if name in _CHOICES else _TYPES.get(name, (str, "a name"))
    is_choice = isinstance(value, str | int | np.bool_) and value in _CHOICES.get(name, ())
    if is_choice or isinstance(value, expected_type) or (value is False and name.endswith("_column")):
        return value
    raise Refusal(f"{name} must be {text}, not {value!r:.60}.")
