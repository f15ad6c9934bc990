"""Parse Parquet files with arro3, in batches of bounded size, once their metadata is within the limits."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from operator import length_hint
from typing import Any

import arro3.io
from arro3.core import DataType, Table

from ...validation import Refusal
from ..cells import NESTED_CELL
from ..options import Options
from ..sheet import (
    EMPTY_TABLE_MESSAGE,
    MAX_BYTES,
    MAX_MODELS,
    Sheet,
    check_byte_count,
    check_file_shape,
    deduplicate_names,
)
from .column_builder import ColumnBuilder, are_exact

MAX_PARQUET_COLUMNS = 2500  # arro3 allocates a decoder and its buffers for each
_MAX_FOOTER_BYTES, _MAX_BATCH_CELLS, _MERGED_BATCH_BYTES = 2**22, 2**18, 2**21
_BYTE_ARRAY, _FIXED_LENGTH_BYTE_ARRAY, _DELTA_BYTE_ARRAY = 6, 7, 7  # two physical types, and an encoding


def parse_parquet(data: bytes, options: Options) -> Sheet:
    row_count, batch_size = inspect_parquet(data)
    reader = arro3.io.read_parquet(io.BytesIO(data), batch_size=batch_size)
    names, metadata = reader.schema.names, reader.schema.metadata_str
    index_names = json.loads(metadata.get("pandas", "{}")).get("index_columns", [])
    builders, byte_count = [ColumnBuilder(row_count, options.decimal) for _ in names], 0
    for batch in _merge_batches(reader):
        for builder, cells in zip(builders, batch.columns, strict=True):
            check_byte_count(byte_count := byte_count + _append_cells(builder, cells))
    if not builders or not builders[0].row_count:
        raise Refusal(EMPTY_TABLE_MESSAGE)
    items = zip(names, deduplicate_names([name.strip() for name in names]), builders, strict=True)
    columns = [replace(part.build(label), tag="index" if name in index_names else "") for name, label, part in items]
    return Sheet(sorted(columns, key=lambda column: not column.tag), [])  # pandas stores its index last


def _merge_batches(reader: Any) -> Iterator[Any]:
    """Merge small batches up to `_MERGED_BATCH_BYTES`, since each batch costs a Python call for each column."""
    is_size_known = not any(map(DataType.is_dictionary, reader.schema.types))  # `nbytes` counts a repeated value once
    pending, byte_count = [], 0
    for batch in reader:
        pending.append(batch)
        if (byte_count := byte_count + batch.nbytes) >= _MERGED_BATCH_BYTES or not is_size_known:
            yield from Table.from_batches(pending).combine_chunks().to_batches()
            pending, byte_count = [], 0
    yield from Table.from_batches(pending).combine_chunks().to_batches() if pending else ()


def _append_cells(builder: ColumnBuilder, cells: Any) -> int:
    """Append an Arrow array, and return the size of its text or nested values."""
    cells = cells.cast(cells.type.value_type) if DataType.is_dictionary(cells.type) else cells
    is_numeric = DataType.is_numeric(cells.type) or DataType.is_boolean(cells.type)
    if is_numeric and not cells.null_count and are_exact(numbers := cells.cast(DataType.float64()).to_numpy()):
        builder.add_numbers(numbers)
        return 0
    builder.add_values(values := [NESTED_CELL] * len(cells) if DataType.is_nested(cells.type) else cells.to_pylist())
    return cells.nbytes if DataType.is_nested(cells.type) else sum(map(length_hint, values))


def inspect_parquet(data: bytes) -> tuple[int, int]:
    """Return the row count, and a batch size in rows at which a batch's text is at most about `MAX_BYTES`."""
    # arro3 does not expose the metadata. Its structs are read here as dicts, keyed by the field ids of parquet.thrift.
    if data[-4:] != b"PAR1" or (footer_size := int.from_bytes(data[-8:-4], "little")) > len(data):
        raise ValueError("the footer is missing")
    stream, is_small = io.BytesIO(data), footer_size <= _MAX_FOOTER_BYTES
    footer = _read_struct(stream, len(data) - 8 - footer_size) if is_small else {2: []}
    leaves = [element for element in footer[2][1:] if not element.get(5)]  # schema elements without children
    if not is_small or len(leaves) > MAX_PARQUET_COLUMNS:
        size = f"{len(leaves):,} columns" if is_small else "over 4 MB of metadata, for its columns and row groups"
        limit = f"{MAX_MODELS:,} models, and {MAX_PARQUET_COLUMNS:,} columns in this format"
        raise Refusal(f"The Parquet file has {size}; the limit is {limit}. With the models in rows, save it as CSV.")
    check_file_shape(row_count := sum(group[3] for group in footer[4]), len(leaves))
    value_count = text_bytes = page_bytes = max_row_bytes = 0
    for group in footer[4]:
        row_bytes = 0
        for leaf, chunk in zip(leaves, (column[3] for column in group[1]), strict=True):
            value_count, page_bytes = value_count + chunk[5], page_bytes + chunk[6]
            if chunk[1] == _FIXED_LENGTH_BYTE_ARRAY:
                text_bytes += leaf[2] * chunk[5]
            elif chunk[1] == _BYTE_ARRAY:
                text_bytes += chunk.get(16, {}).get(1, 0)  # unencoded_byte_array_data_bytes, which is optional
                # A value that is stored once, in a dictionary page (field 7) or as a prefix, is copied into each row.
                page = _read_struct(stream, chunk.get(11) or chunk[9]) if chunk[5] else {}
                max_length = chunk[6] if _DELTA_BYTE_ARRAY in chunk[2] else page[2] if 7 in page else 0
                row_bytes += max_length * chunk[5] // max(group[3], 1)
        max_row_bytes = max(max_row_bytes, row_bytes)
    check_file_shape(value_count, 1)
    check_byte_count(max(text_bytes, page_bytes // 2))
    return row_count, max(1, min(_MAX_BATCH_CELLS // max(len(leaves), 1), MAX_BYTES // max(max_row_bytes, 1)))


def _read_struct(stream: io.BytesIO, offset: int) -> dict[int, Any]:
    """Decode a struct in Thrift's compact protocol."""
    stream.seek(offset)
    fields, field_id = {}, 0
    while header := stream.read(1)[0]:
        delta, type_id = divmod(header, 16)
        field_id = field_id + delta if delta else _read_value(stream, 4)
        fields[field_id] = type_id == 1 if type_id <= 2 else _read_value(stream, type_id)
    return fields


def _read_value(stream: io.BytesIO, type_id: int) -> Any:
    if 4 <= type_id <= 6:  # a zigzag integer
        value = _read_varint(stream)
        return (value >> 1) ^ -(value & 1)
    if type_id == 12:
        return _read_struct(stream, stream.tell())
    if type_id in (9, 10):  # a list or a set
        size, element_type = divmod(stream.read(1)[0], 16)
        size = _read_varint(stream) if size == 15 else size
        return [_read_value(stream, element_type) for _ in range(min(size, _MAX_FOOTER_BYTES))]
    return stream.read(_read_varint(stream) if type_id == 8 else {1: 1, 2: 1, 3: 1, 7: 8}[type_id])


def _read_varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        value |= ((byte := stream.read(1)[0]) & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("an integer in the metadata is too long")
