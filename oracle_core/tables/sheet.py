"""`Sheet`, a table as parsed or as arranged with a row for each observation, and the limits on its size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..validation import Array, Refusal
from .checks.name_patterns import are_measures, describe_quantity
from .column import Column, concatenate_columns, make_word_column
from .questions import quote, quote_names

EMPTY_TABLE_MESSAGE = "The table is empty: it has no rows to read."
MAX_BYTES, MAX_LOSSES, MAX_MODELS, MAX_TRANSPOSED_OBSERVATIONS = 50 * 2**20, 5_000_000, 2000, 50_000
MAX_FILTER_VALUES = 100  # a column with more labels is not proposed as a filter
MAX_FILE_COLUMNS, MAX_FILE_CELLS = 50_100, 10_500_000  # a file also holds ids, a truth and empty rows


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: list[Column]
    notes: list[str]
    lines: Array | None = None  # each row's line number in the file, from 1
    is_footer_stated: bool = False  # whether `skip_footer` was given
    empty_row_lines: Sequence[int] | Array = ()  # the skipped lines that hold only separators
    sheet_names: list[str] = field(default_factory=list)  # of a workbook
    sheet_name: str | None = None  # the one that was read
    # The options of these names, where the format implies them or `arrange_sheet` has resolved them.
    model_column: str | None = None
    observation_column: str | None = None
    value_column: str | None = None
    layout: str = "wide"  # of the source: "wide", "long" or "models_in_rows"
    side_columns: list[Column] = field(default_factory=list)  # from a pivot or a join; they cannot be models

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    @property
    def nbytes(self) -> int:  # approximate
        words = [column.words for column in self.columns if column.codes is not None]
        word_bytes = sum(4 * self.rows + part.nbytes + int(np.strings.str_len(part).sum()) for part in words)
        return 4 * self.rows + (1000 + 8 * self.rows) * len(self.columns) + word_bytes

    @property
    def unnamed_first_column(self) -> Column | None:
        return self.columns[0] if self.columns[-1].has_header and not self.columns[0].has_header else None

    def head(self, rows: int = 5, columns: int | None = None) -> list[list[str]]:
        """Return the first `rows` rows of the first `columns` columns, as text."""
        return [[column.get_text(row) for column in self.columns[:columns]] for row in range(min(rows, self.rows))]

    def get_column(self, option: str, name: object) -> Column:
        """Return the column `name`, or refuse it as the value of `option`."""
        if column := next((column for column in self.side_columns + self.columns if column.name == name), None):
            return column
        raise Refusal(f"{option} must be one of the columns ({quote_names(self.names)}), not {name!r:.60}.")

    def find_tagged(self, tag: str) -> Column | None:
        return next((column for column in self.side_columns + self.columns if column.tag == tag), None)

    def tag_column(self, tag: str, name: str) -> "Sheet":
        column = self.get_column(tag, name)
        return self.map_columns(lambda other: replace(other, tag=tag) if other is column else other)

    def map_columns(self, transform: Callable[[Column], Column]) -> "Sheet":
        columns, side_columns = (list(map(transform, part)) for part in (self.columns, self.side_columns))
        return replace(self, columns=columns, side_columns=side_columns)

    def filter_rows(self, mask: Array) -> "Sheet":
        if not mask.any():
            raise Refusal("Every row of the table was left out.")
        return self if mask.all() else replace(self.map_columns(lambda column: column.take(mask)), lines=None)


def combine_sheets(sheets: Mapping[str, Sheet]) -> Sheet:
    """Stack one sheet for each model into a long sheet, whose first column, "file", holds the keys of `sheets`.

    Columns are matched by name. If each sheet has one column that the others lack, those form the column "value".
    """
    if not sheets:
        raise Refusal("path_or_file must hold at least one file.")
    parts = [{column.name: column.prefix_positions(quote(key)) for column in sheets[key].columns} for key in sheets]
    shared_names, first = set(parts[0]).intersection(*parts), next(iter(sheets.values()))
    if all(len(part) == len(shared_names) + 1 for part in parts):
        own_names = list(dict.fromkeys(name for part in parts for name in part if name not in shared_names))
        if are_measures(own_names) or {"losses", "scores"} <= set(map(describe_quantity, own_names)):
            raise Refusal(f"The files hold different measures: {quote_names(own_names)}. Save one for every model.")
        value_name = deduplicate_names([*shared_names, "value"])[-1]
        parts = [{name if name in shared_names else value_name: part[name] for name in part} for part in parts]
    names = list(dict.fromkeys(name for part in parts for name in part))
    check_file_shape(sum(row_counts := [sheet.rows for sheet in sheets.values()]), len(names))
    columns = [make_word_column(deduplicate_names([*names, "file"])[-1], list(sheets), row_counts)]
    for name in names:
        cells = [part.get(name) or make_word_column(name, [""], n) for part, n in zip(parts, row_counts, strict=True)]
        columns.append(replace(concatenate_columns(cells), name=name))
    notes = [f"{quote(key)}: {note}" for key, sheet in sheets.items() for note in sheet.notes]
    # A file that holds several models, as model → id JSON may, keeps their names.
    has_models = any(part[first.model_column].distinct_count > 1 for part in parts if first.model_column in part)
    model_column = first.model_column if has_models else columns[0].name
    return replace(first, columns=columns, notes=notes, lines=None, empty_row_lines=(), model_column=model_column)


def deduplicate_names(names: Sequence[str], unit: str = "column") -> list[str]:
    """Give an empty name its position, and append the position to a repeated one."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"{unit} {position}"
        while name in distinct:
            name += f" ({unit} {position})"
        distinct[name] = None
    return list(distinct)


def check_byte_count(byte_count: int, verb: str = "unpacks to something") -> None:
    if byte_count > MAX_BYTES:
        raise Refusal(f"The table {verb} larger than the limit of 50 MB.")


def check_file_shape(row_count: int, column_count: int) -> None:
    """Refuse an oversized file before its cells are parsed."""
    if column_count > MAX_FILE_COLUMNS:
        limit = f"{MAX_MODELS:,} models, or {MAX_TRANSPOSED_OBSERVATIONS:,} observations if the models are in rows"
        raise Refusal(f"The table has {column_count:,} columns or more; the limit is {limit}.")
    if row_count * column_count > MAX_FILE_CELLS:
        raise Refusal(f"The table has {row_count * column_count:,} cells or more; the limit is 5 million losses.")


def check_losses_shape(row_count: int, model_count: int) -> None:
    if model_count > MAX_MODELS:
        raise Refusal(f"The table has {model_count:,} models; the limit is {MAX_MODELS:,} models.")
    if row_count * model_count > MAX_LOSSES:
        raise Refusal(f"The table has {row_count * model_count:,} losses; the limit is 5 million.")
