"""The types of parameter. Each parses and formats its value as it is written in a link or a text box."""

import random
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from oracle_core import Refusal
from oracle_core.validation import Domain

from .number_format import format_exact, format_integer, format_parameter
from .number_parsing import parse_number, parse_number_list, quote_input

Values = dict[str, Any]  # by parameter key

RANDOM_SEED = "random"


class PartialParseError(Refusal):
    """Part of a text was invalid. `value` holds the valid part."""

    def __init__(self, reason: str, value: Any) -> None:
        super().__init__(reason)
        self.value = value


@dataclass(frozen=True, eq=False)
class Parameter:
    key: str  # its name in a link
    symbol: str
    label: str
    _: KW_ONLY
    glossary_key: str = ""  # the entry that its label opens
    color: str = "ink"  # of its slider
    is_sticky: bool = False  # its value is added to any followed link that does not name it
    is_navigation: bool = False  # it selects what is in view, so changing it does not leave a worked example

    def parse_text(self, text: str) -> Any:
        """Return the value of `text`, or raise a `Refusal` that says why it is invalid."""
        raise NotImplementedError

    def format_value(self, value: Any) -> str:
        return str(value)

    def complete_value(self, value: Any, values: Values) -> Any:
        """Return `value` with its omitted parts taken from the page's other `values`."""
        return value

    def describe_value(self, value: Any) -> str:
        """Return the setting as it is printed under an exported chart, or "" to omit it."""
        return ""


@dataclass(frozen=True, eq=False)
class Number(Parameter):
    """A text box and, if it has `stops`, a slider."""

    domain: Domain
    stops: tuple[float, ...] = ()
    log: bool = False

    def parse_text(self, text: str) -> Any:
        value = parse_number(text, self.domain.is_integer)
        if not self.domain.contains_values(value):
            raise Refusal(f"{quote_input(text)} is not {self.domain.description}")
        return int(value) if self.domain.is_integer else value

    def format_value(self, value: float) -> str:
        return format_exact(value)

    def describe_value(self, value: float | None) -> str:
        if value is None:
            return ""
        return f"{self.symbol} = {format_integer(value) if self.domain.is_integer else format_parameter(value)}"

    @cached_property
    def stop_texts(self) -> list[str]:
        return [format_exact(stop) for stop in self.stops]


class OptionalNumber(Number):
    """A number, or None for an empty text."""

    def parse_text(self, text: str) -> float | None:
        return super().parse_text(text) if text.strip() else None

    def format_value(self, value: float | None) -> str:
        return "" if value is None else super().format_value(value)


class Seed(Number):
    """A random seed. The text "random" draws a new one; in a link, it stands for the device's own seed."""

    def parse_text(self, text: str) -> float:
        return draw_seed() if text.strip().lower() == RANDOM_SEED else super().parse_text(text)


def draw_seed() -> int:
    """Return a seed from the system's entropy. Seven digits are short to type and rarely collide within a class."""
    return random.SystemRandom().randrange(10**7)


@dataclass(frozen=True, eq=False)
class Choice(Parameter):
    """A drop-down menu."""

    options: dict[str, str]  # the plain-text label of each value
    resets: dict[str, str] = field(default_factory=dict)  # the parameters that a new choice also sets, as in a link

    def parse_text(self, text: str) -> str:
        if text not in self.options:
            raise Refusal(f"{quote_input(text)} is not one of {', '.join(list(self.options)[:8])}")
        return text

    def describe_value(self, value: str) -> str:
        prefix = f"{self.label}: "
        return prefix + self.options.get(value, str(value)).removeprefix(prefix)


class Switch(Parameter):
    """A checkbox."""

    def parse_text(self, text: str) -> bool:
        if text.lower() not in ("0", "1", "false", "true"):
            raise Refusal(f"{quote_input(text)} is not 0 or 1")
        return text.lower() in ("1", "true")

    def format_value(self, value: bool) -> str:
        return str(int(value))

    def describe_value(self, value: bool) -> str:
        return self.label if value else ""


@dataclass(frozen=True, eq=False)
class NumberList(Parameter):
    """A list of numbers in one text box."""

    domain: Domain
    max_length: int

    def parse_text(self, text: str) -> tuple[float, ...]:
        numbers = parse_number_list(text)
        if not 1 <= len(numbers) <= self.max_length:
            raise Refusal(f"the list needs 1 to {self.max_length} numbers, not {len(numbers)}")
        return tuple(self.domain.check_values("each one", number) for number in numbers)

    def format_value(self, value: tuple[float, ...]) -> str:
        return ", ".join(map(format_exact, value))


@dataclass(frozen=True, eq=False)
class Grid(Parameter):
    """An editable table of numbers: one named column, then numbered ones. In a link, _ ends a cell and ~ a row."""

    domain: Domain
    max_rows: int
    max_columns: int
    row_prefix: str  # row 2 is named this prefix and "2"
    first_column_name: str
    cell_name: str  # of a cell in a numbered column
    row_noun: str  # for the buttons that add and remove a row
    column_noun: str

    @staticmethod
    def split_cells(text: str) -> list[list[str]]:
        return [row.split("_") for row in text.split("~")]

    @staticmethod
    def join_cells(cells: list[list[str]]) -> str:
        return "~".join("_".join(row) for row in cells)

    def format_cell_name(self, row: int, column: int) -> str:
        return f"{self.row_prefix}{row + 1}, " + (f"{self.cell_name} {column}" if column else self.first_column_name)

    def parse_text(self, text: str) -> tuple[tuple[float, ...], ...]:
        rows = self.split_cells(text)
        is_rectangular = all(len(row) == len(rows[0]) for row in rows)
        if not is_rectangular or len(rows) > self.max_rows or not 2 <= len(rows[0]) <= self.max_columns:
            raise Refusal(f"it needs 1 to {self.max_rows} rows of equal length, 2 to {self.max_columns} cells each")
        return tuple(
            tuple(self.parse_cell(cell, row, column) for column, cell in enumerate(cells))
            for row, cells in enumerate(rows)
        )

    def parse_cell(self, text: str, row: int, column: int) -> float:
        try:
            return Number("", "", "", self.domain).parse_text(text)
        except Refusal as refusal:
            raise Refusal(f"{self.format_cell_name(row, column)}: {refusal}") from None

    def format_value(self, value: Any) -> str:
        return self.join_cells([[format_exact(cell) for cell in row] for row in value])


@dataclass(frozen=True, eq=False)
class Snapshot(Parameter):
    """Saved values of other parameters, such as n:500,M:5."""

    fields: dict[str, Parameter]

    def parse_text(self, text: str) -> Values:
        snapshot, errors = {}, []
        for item in filter(None, text.split(",")):
            key, _, value = item.partition(":")
            if key not in self.fields:
                errors.append(f"{quote_input(item)} is not a setting such as {next(iter(self.fields))}:500")
                continue
            try:
                snapshot[key] = self.fields[key].parse_text(value)
            except Refusal as refusal:
                errors.append(f"for {key}, {refusal}")
        if errors:
            omitted_count = len(errors) - len(self.fields)
            listed = errors[: len(self.fields)] + [f"and {omitted_count:,} more"] * (omitted_count > 0)
            raise PartialParseError("; ".join(listed), snapshot)
        return snapshot

    def format_value(self, value: Values) -> str:
        return ",".join(f"{key}:{self.fields[key].format_value(value[key])}" for key in value if key in self.fields)

    def complete_value(self, value: Values, values: Values) -> Values:
        """Fill the omitted fields once, when the page opens, so that the snapshot does not follow later edits."""
        if not value:
            return value
        return {key: values[key] for key in self.fields if key in values} | value

    def describe_value(self, value: Values) -> str:
        descriptions = filter(None, (self.fields[key].describe_value(item) for key, item in value.items()))
        return f"{self.label}: {', '.join(descriptions)}" if value else ""
