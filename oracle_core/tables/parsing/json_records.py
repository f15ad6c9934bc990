"""Parse JSON and JSON Lines with the `json` module, and flatten the records into columns with dotted names."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from ...validation import Refusal
from ..cells import NESTED_CELL
from ..options import Options
from ..questions import MAX_ANSWERS, Question, offer_names, quote, quote_names
from ..sheet import EMPTY_TABLE_MESSAGE, Sheet, check_file_shape, deduplicate_names
from .column_builder import build_column

MAX_JSON_DEPTH, MAX_FIELD_NAME_LENGTH = 32, 500
MAX_DOCUMENT_VALUES, MAX_JSON_LINES_VALUES = 1_000_000, 2_000_000  # a document is decoded whole, so it costs more
# JSON after a comment or a Markdown fence matches too, so that it is reported as invalid JSON.
JSON_START = re.compile(rb'\s*+(?:(?://|#|```)[^\n]*+\s*+)*+(?:\{|\[\s*+(?:[-\d"{\[\]]|true|false|null))')
_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))


def parse_json(data: bytes, options: Options) -> Sheet:
    _check_size(data, MAX_JSON_LINES_VALUES)
    notes, lines, first_lines = list[str](), None, list(islice(filter(bytes.strip, io.BytesIO(data)), 2))
    with suppress(Refusal):  # in JSON Lines, the first line is a complete value
        if len(first_lines) == 2 and _decode(first_lines[0], 1) is not None:
            lines = np.flatnonzero(np.fromiter(map(bytes.isspace, io.BytesIO(data)), bool) == 0) + 1
    records = (_decode(line.rstrip(), number) for number, line in enumerate(io.BytesIO(data), 1) if line.strip())
    keys, values = _find_records(_decode(data, 1), options.sheet, notes) if lines is None else ({}, records)
    if not (fields := _flatten_records(values)):
        raise Refusal(EMPTY_TABLE_MESSAGE)
    # A field keeps its name where that collides with the name of a key column.
    names = deduplicate_names([name.encode(errors="backslashreplace").decode() for name in [*fields, *keys]])
    items = zip(names[len(fields) :] + names[: len(fields)], [*keys.values(), *fields.values()], strict=True)
    columns = [build_column(name, cells, lines, options.decimal) for name, cells in items]
    key_names = dict(zip(keys, names[len(fields) :], strict=True))
    return Sheet(columns, notes, lines, model_column=key_names.get("model"), observation_column=key_names.get("id"))


def _check_size(data: bytes, max_values: int) -> None:
    """Enforce `max_values` and `MAX_JSON_DEPTH` before `json` allocates anything."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    symbols = np.frombuffer(unescaped.translate(None, _ALL_BUT_STRUCTURE), np.uint8)
    symbols = symbols[~np.logical_xor.accumulate(symbols == ord('"')) & (symbols != ord('"'))]  # outside strings
    is_opening, is_comma = (symbols == ord("[")) | (symbols == ord("{")), symbols == ord(",")
    if np.count_nonzero(is_opening | is_comma) > max_values:
        raise Refusal(f"The JSON holds over {max_values:,} values. Save only the fields that are needed, or CSV.")
    if np.cumsum(2 * is_opening[~is_comma][: 2 * max_values].astype(np.int32) - 1).max(initial=0) > MAX_JSON_DEPTH:
        raise Refusal(f"The JSON is invalid, or nested more than {MAX_JSON_DEPTH} levels deep.")


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`object_pairs_hook`: refuse a repeated key, of which `json` would silently keep the last."""
    if len(result := dict(pairs)) < len(pairs):
        ((key, count),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {ascii(key)[:60]} occurs {count:,} times in one object")
    return result


_DECODER = json.JSONDecoder(object_pairs_hook=_build_object)


def _decode(data: bytes, first_line: int) -> Any:
    if len(data) > MAX_DOCUMENT_VALUES:  # a value takes at least one byte
        _check_size(data, MAX_DOCUMENT_VALUES)
    try:
        return _DECODER.decode(data.decode())
    except json.JSONDecodeError as error:
        position = f"line {first_line + error.lineno - 1}, character {error.colno}"
        raise Refusal(f"The file is invalid JSON at {position}: {error.msg.removesuffix(' at')}.") from None
    except ValueError as error:
        raise Refusal(f"The file is invalid JSON: {str(error).partition(';')[0]}.") from None


def _find_records(document: Any, key: Any, notes: list[str]) -> tuple[dict[str, list[str]], Iterable[Any]]:
    """Return the key columns ("model", "id") and the records. Of two levels of keys, the larger holds the ids."""
    if key is not None:
        if not (isinstance(document, dict) and isinstance(document.get(key), dict | list)):
            raise Refusal(f"sheet must be a top-level key that holds a list or an object, not {key!r:.60}.")
        notes.append(f"The JSON under the key {quote(key)} was read.")
        document = document[key]
    if isinstance(document, list):
        return {}, document
    if isinstance(names := document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        names = deduplicate_names(list(map(str, names)))  # as pandas, MLflow and Weights & Biases save a table
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return {}, (dict(zip(names, row, strict=True)) for row in rows)
    parts = {name: part for name, part in document.items() if part is not None}
    kinds = {type(part) if isinstance(part, dict | list) else None for part in parts.values()}
    ids = Counter(inner for part in parts.values() for inner in part) if kinds == {dict} else Counter()
    tables = [name for name, part in parts.items() if isinstance(part, dict | list) and len(part) > 1]
    # Parts that are unlike each other wrap a table in metadata.
    if 0 < len(tables) <= MAX_ANSWERS and (len(kinds) > 1 or (len(parts) > 1 and ids and max(ids.values()) == 1)):
        if len(tables) == 1:
            return _find_records(document, tables[0], notes)
        text = f"The JSON has several parts: {quote_names(tables)}. Which one holds the results?"
        raise Question(text, *offer_names("sheet", tables))
    if kinds == {list} and len(tables) == len(parts):
        if isinstance(parts[tables[0]][0], dict):  # model → records
            return {"model": [name for name in parts for _ in parts[name]]}, chain.from_iterable(parts.values())
        if len(set(map(len, parts.values()))) > 1:
            raise Refusal(f"The JSON lists {quote_names(tables, 4)} differ in length, so they are not columns.")
        return {}, (dict(zip(parts, row, strict=True)) for row in zip(*parts.values(), strict=True))
    if len(ids) <= len(parts):  # id → result, or id → fields
        return {"id": list(document)}, document.values()
    if any(isinstance(record, dict) for part in parts.values() for record in part.values()):  # model → id → fields
        keys = {"model": [name for name in parts for _ in parts[name]], "id": [*chain.from_iterable(parts.values())]}
        return keys, (record for part in parts.values() for record in part.values())
    check_file_shape(len(ids), len(parts))
    return {"id": list(ids)}, ({name: part.get(inner) for name, part in parts.items()} for inner in ids)


def _add_fields(fields: dict[str, list[Any]], record: dict[str, Any], prefix: str, row: int) -> None:
    for key, value in record.items():
        if len(name := prefix + key) > MAX_FIELD_NAME_LENGTH:
            raise Refusal(f"A JSON field's name has over {MAX_FIELD_NAME_LENGTH} characters: {ascii(name)[:60]}.")
        while type(value) is list:
            value = value[0] if len(value) == 1 else NESTED_CELL
        if type(value) is dict:
            _add_fields(fields, value, f"{name}.", row)
            continue
        if len(values := fields.setdefault(name, [])) != row or not row:
            if len(values) > row:
                raise Refusal(f"Record {row + 1} has two fields whose dotted name is {ascii(name)[:60]}.")
            check_file_shape(row + 1, len(fields))
            values += [None] * (row - len(values))
        values.append(value)


def _flatten_records(records: Iterable[Any]) -> dict[str, list[Any]]:
    """Return each field's values, with None where a record lacks it. A record that is a scalar is the field "value"."""
    fields, row = dict[str, list[Any]](), -1
    for row, record in enumerate(records):
        _add_fields(fields, record if type(record) is dict else {} if record is None else {"value": record}, "", row)
    check_file_shape(row + 1, len(fields))
    return {name: values + [None] * (row + 1 - len(values)) for name, values in fields.items()}
