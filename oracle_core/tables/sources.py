"""Stage 1: detect the format of each file from its first bytes, and parse it into a `Sheet`."""

import codecs
import io
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import IO, Any

import numpy as np

from ..validation import Refusal
from .options import Options, parse_options
from .parsing.json_records import JSON_START, parse_json
from .parsing.text import parse_text
from .questions import Answer, Question, quote
from .sheet import MAX_BYTES, Sheet, check_byte_count, check_file_shape, check_losses_shape, combine_sheets

File = str | os.PathLike[str] | IO[Any]
Source = File | Sequence[File] | Mapping[str, File]
_WORKBOOK_SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCODINGS = {"UTF-8": "utf-8-sig", "Windows (Western)": "cp1252", "UTF-16": "utf-16", "Mac": "mac-roman"}


def module_needed(data: bytes | str) -> str | None:
    """Return the extra module that parses `data`, from its first 8 bytes: "python_calamine", "arro3.io" or None."""
    if isinstance(data, bytes | bytearray) and data.startswith(_WORKBOOK_SIGNATURES):
        return "python_calamine"
    return "arro3.io" if data[:5] == b"PAR1\x15" else None


def read_sheet(data: bytes | str, **options: Any) -> Sheet:
    """Parse the bytes of a file, or pasted text. Only the options in `READING_OPTIONS` affect the result."""
    parsed, module = parse_options(options), module_needed(data)
    check_byte_count(len(data), "is")
    if isinstance(data, str):
        data, parsed.encoding = data.encode(errors="replace"), "utf-8"
    if module == "python_calamine":
        from .parsing.workbooks import parse_workbook  # lazy: the static site downloads the library on demand

        return _call_library(parse_workbook, data, parsed)
    data = data if module else _transcode_to_utf8(data, parsed.encoding)
    is_json = parsed.separator is None and bool(JSON_START.match(data))
    if parsed.sheet is not None and not is_json:
        raise Refusal("sheet is for Excel, OpenDocument and JSON files, and this is none of them.")
    if not (module or is_json):
        return parse_text(data, parsed)
    if parsed.skip_rows or parsed.header is False:
        raise Refusal("JSON and Parquet files name their own columns, so skip_rows and header=False do not apply.")
    if is_json:
        sheet = parse_json(data, parsed)
    else:
        from .parsing.parquet import parse_parquet  # lazy, as above

        sheet = _call_library(parse_parquet, data, parsed)
    if parsed.skip_footer:
        sheet = sheet.filter_rows(np.arange(sheet.rows) < sheet.rows - parsed.skip_footer)
        sheet.notes.append(f"Rows skipped at the end, as you asked: {parsed.skip_footer:,}.")
    return replace(sheet, is_footer_stated=parsed.skip_footer is not None)


def _transcode_to_utf8(data: bytes, encoding: str) -> bytes:
    """Return `data` as UTF-8 with no byte-order mark and with "\\n" line endings, or ask for its encoding."""
    with suppress(ValueError, LookupError):
        stream = io.TextIOWrapper(io.BytesIO(data), encoding)
        if b"\0" not in (text := b"".join(block.encode() for block in iter(lambda: stream.read(2**17), ""))):
            return data if text == data else text.removeprefix(codecs.BOM_UTF8)
    fault = f"This is not a workbook, a Parquet file, or text in the encoding {encoding.removesuffix('-sig')[:40]}."
    answers = (Answer(label, {"encoding": other}) for label, other in _ENCODINGS.items() if other != encoding)
    raise Question(f"{fault} If it is a table, save it as UTF-8 CSV, or set its encoding.", *answers)


def _call_library(parse: Callable[[bytes, Options], Sheet], data: bytes, options: Options) -> Sheet:
    """Turn any error of a library into a `Refusal`, including a Rust panic, which is a `BaseException`."""
    try:
        return parse(data, options)
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise Refusal(f"This file cannot be read; it may be damaged or have a password ({error!s:.100}).") from None


def load_source(source: Source, options: Mapping[str, Any]) -> Sheet:
    """Parse the readers' argument `path_or_file`: one file, or one file for each model."""
    if not isinstance(source, list | tuple | Mapping):
        return read_sheet(_read_bytes(source), **options)
    files = dict(source) if isinstance(source, Mapping) else dict(zip(_name_models(source), source, strict=True))
    check_losses_shape(1, len(files))
    sheets, byte_count, cell_count = dict[str, Sheet](), 0, 0
    for name, file in zip(map(str, files), files.values(), strict=True):
        check_byte_count(byte_count := byte_count + len(data := _read_bytes(file)), "is")
        try:
            sheets[name] = read_sheet(data, **options)
        except Refusal as error:  # the arguments of a `Question` are its text and its answers
            raise type(error)(f"{quote(name)}: {error.args[0]}", *error.args[1:]) from None
        check_file_shape(cell_count := cell_count + sheets[name].rows * len(sheets[name].columns), 1)
    return combine_sheets(sheets)


def load_truth_file(file: File | Sheet, options: Mapping[str, Any]) -> Sheet:
    """Parse the option `truth_file`. Of the other `options`, only `encoding` and `decimal` apply to it."""
    try:
        shared_options = {name: options.get(name) for name in ("encoding", "decimal")}
        return file if isinstance(file, Sheet) else read_sheet(_read_bytes(file), **shared_options)
    except Refusal as error:
        hint = "\nGive the option as truth_file=read_sheet(data, ...)." if isinstance(error, Question) else ""
        raise Refusal(f"The truth file: {error}{hint}") from None


def _name_models(files: Sequence[Any]) -> list[str]:
    """Name each model by its file's stem or, if the stems collide, by its directory."""
    locations = [file if isinstance(file, str | os.PathLike) else getattr(file, "name", None) for file in files]
    paths = [PurePath(os.path.abspath(item)) for item in locations if isinstance(item, str | os.PathLike)]
    for names in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if len(set(names)) == len(files):
            return names
    raise Refusal("The files do not have distinct names, so give path_or_file as a dict from model name to file.")


def _read_bytes(file: Any) -> bytes | str:
    """Read a path or an open file, up to one byte past `MAX_BYTES`."""
    if isinstance(file, str | os.PathLike):
        with open(file, "rb") as stream:
            return stream.read(MAX_BYTES + 1)
    if not hasattr(file, "read"):
        raise Refusal(f"A file must be a path or an open file, not {type(file).__name__}.")
    return file.read(MAX_BYTES + 1)
