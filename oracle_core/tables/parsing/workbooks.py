"""Parse Excel and OpenDocument workbooks. The selected sheet is converted to CSV, so that it follows the same rules."""

import csv
import io
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from typing import Any
from xml.etree.ElementTree import Element, iterparse

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...validation import Refusal, check_index
from ..cells import format_cell
from ..options import Options
from ..questions import Answer, Question, offer_names, quote, quote_names
from ..sheet import EMPTY_TABLE_MESSAGE, MAX_LOSSES, Sheet, check_byte_count
from .text import parse_text

# BIFF8 records, as type, length and content.
_XLS_SHEET_START = re.compile(rb"\x09\x08\x10\x00\x00\x06\x10\x00")
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\x00\x00", re.S)
_XLS_ROW = re.compile(rb"\x08\x02\x10\x00(..).\x00.[\x00\x01]..\x00\x00..(.)\x01", re.S)
_XLS_COLUMN_INFO = re.compile(rb"\x7d\x00\x0c\x00(.\x00.[\x00\x01])....(.)", re.S)
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}%s"
_MAX_PENDING_ELEMENTS, _MAX_PART_LOOKUPS = 500_000, 4_000_000


@dataclass
class SheetScan:
    hidden_rows: list[range] = field(default_factory=list)  # numbered from 1, as are the columns
    hidden_columns: list[range] = field(default_factory=list)
    uncached_formula: tuple[int, int] | None = None  # the row and column of the first such cell
    height: int = 0  # of the rectangle from A1 to the last non-empty row and column
    width: int = 0
    character_count: int = 0  # the library copies a shared or repeated string into each cell


def parse_workbook(data: bytes, options: Options) -> Sheet:
    scans = scan_workbook(data)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        name = _select_sheet(book, sheets, options.sheet)
        scan = scans.get(name) or scans.get(names.index(name)) or SheetScan()
        if cell := scan.uncached_formula:
            advice = "Open the workbook in a spreadsheet program, recalculate it (Ctrl+Shift+F9), and save it again."
            raise Refusal(f"Cell {_format_letters(cell[1])}{cell[0]} holds a formula with no saved result. {advice}")
        text, rows, columns = _convert_to_csv(book.get_sheet_by_name(name, load_merged_cells=False), scan, options)
    notes = [f"The sheet {quote(name)} was read."] if len(names) > 1 else []
    hidden = [f"hidden rows ({len(rows):,}, from row {rows[0]})"] if rows else []
    hidden += [f"hidden columns ({len(columns):,}, from {_format_letters(min(columns))})"] if columns else []
    if hidden and options.hidden is None:
        answers = Answer("Read only the visible cells", {"hidden": "skip"}), Answer("Read all", {"hidden": "include"})
        raise Question(f"The sheet has {' and '.join(hidden)}. Are they part of the table?", *answers)
    notes += [f"The {part} were {'skipped' if options.hidden == 'skip' else 'read'}, as you asked." for part in hidden]
    sheet = parse_text(text, replace(options, separator=","), rows)
    return replace(sheet, notes=notes + sheet.notes, sheet_names=names, sheet_name=name)


def _select_sheet(book: CalamineWorkbook, sheets: list[Any], requested: str | int | None) -> str:
    names = [sheet.name for sheet in sheets]
    if isinstance(requested, str) and requested not in names:
        raise Refusal(f"sheet must be one of the workbook's sheets ({quote_names(names)}), not {requested!r:.60}.")
    if requested is not None:
        return requested if isinstance(requested, str) else names[check_index("sheet", requested, len(names))]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [name for name in names if len(names) == 1 or book.get_sheet_by_name(name, load_merged_cells=False).height]
    if len(names) == 1:
        return names[0]
    text = f"The workbook has several sheets: {quote_names(names)}. Which one holds the table?"
    raise Question(text, *offer_names("sheet", names)) if names else Refusal(EMPTY_TABLE_MESSAGE)


def _convert_to_csv(sheet: Any, scan: SheetScan, options: Options) -> tuple[bytes, list[int], set[int]]:
    """Return CSV whose line numbers are the sheet's row numbers, and the non-empty hidden rows and columns."""
    if not sheet.height:
        raise Refusal(EMPTY_TABLE_MESSAGE)
    _check_area(sheet.height * sheet.width)
    is_row_visible, is_column_visible = np.ones(sheet.end[0] + 2, bool), np.ones(sheet.end[1] + 2, bool)
    for mask, spans in ((is_row_visible, scan.hidden_rows), (is_column_visible, scan.hidden_columns)):
        for span in spans:
            mask[span.start : span.stop] = False
    hidden_rows, hidden_columns, first_column, data = [], set[int](), sheet.start[1] + 1, io.BytesIO()
    hidden_indices = np.flatnonzero(~is_column_visible[first_column:]).tolist()
    writer = csv.writer(io.TextIOWrapper(data, "utf-8", newline="", write_through=True), lineterminator="\n")
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        cells = [_format_value(value, options.decimal) for value in row[-sheet.width :]]
        hidden_columns.update(first_column + index for index in hidden_indices if cells[index])
        hidden_rows += [number] if not is_row_visible[number] and any(cells) else []
        if options.hidden == "skip":
            cells = list(compress(cells, is_column_visible[first_column:] & is_row_visible[number]))
        writer.writerow(cells if any(cells) else [])
        check_byte_count(data.tell())
    return data.getvalue(), hidden_rows, hidden_columns


def _format_value(value: Any, decimal: str | None) -> str:
    if isinstance(value, float):
        return format_cell(value).replace(".", decimal or ".")
    return value.value if isinstance(value, CellError) else " ".join(str(value).splitlines())


def _format_letters(column: int) -> str:
    return _format_letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column > 0 else ""


def scan_workbook(data: bytes) -> dict[str | int, SheetScan]:
    """Enforce the size limits, and return each sheet's scan by name; for .xls, by worksheet index."""
    # python-calamine reports neither hidden cells nor formulas without results. It stores each sheet as a dense
    # rectangle, so that a tiny file with one distant cell could exhaust the memory.
    if not data.startswith(b"PK"):
        bounds = (struct.unpack("<IIHH", record) for record in _XLS_DIMENSIONS.findall(data))
        _check_area(sum(max(bottom - top, 0) * max(right - left, 0) for top, bottom, left, right in bounds))
        return dict(enumerate(map(_scan_xls_sheet, _XLS_SHEET_START.split(data, 10_000)[1:])))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_byte_count(sum(part.file_size for part in archive.infolist()))
        if not any(path.lower().endswith(("content.xml", "workbook.xml")) for path in archive.namelist()):
            raise Refusal("This is a zip archive, but no .xlsx or .ods workbook. Unpack it, or save it as one.")
        scans = _scan_ods(archive) if "content.xml" in archive.namelist() else _scan_xlsx(archive)
    _check_area(sum(scan.height * scan.width for scan in scans.values()))
    check_byte_count(sum(scan.character_count for scan in scans.values()))
    return scans


def _check_area(cell_count: int) -> None:
    if cell_count > MAX_LOSSES:
        advice = "Look for a stray cell far from the table, or save the table alone."
        raise Refusal(f"The workbook spans {cell_count:,} cells, empty ones included; the limit is 5 million. {advice}")


def _scan_xls_sheet(data: bytes) -> SheetScan:
    rows = [int.from_bytes(row, "little") + 1 for row, flags in _XLS_ROW.findall(data) if flags[0] & 0x20]
    spans = [struct.unpack("<HH", span) for span, flags in _XLS_COLUMN_INFO.findall(data) if flags[0] & 1]
    return SheetScan([range(row, row + 1) for row in rows], [range(first + 1, last + 2) for first, last in spans])


def _iterate_elements(archive: zipfile.ZipFile, suffix: str, *tags: str) -> Iterator[tuple[str, Element]]:
    """Stream the complete elements whose local name is in `tags`, from each part whose path ends in `suffix`."""
    for path in (path for path in archive.namelist() if f"/{path.lower()}".endswith(suffix)):
        pending_count = 0
        for _, element in iterparse(archive.open(path)):
            if (pending_count := pending_count + 1) > _MAX_PENDING_ELEMENTS:
                raise ValueError("a row has too many elements")
            if (tag := element.tag.rpartition("}")[2]) in tags:
                yield tag, element
                element.clear()
                pending_count = 0


def _scan_xlsx(archive: zipfile.ZipFile) -> dict[str | int, SheetScan]:
    relationships = _iterate_elements(archive, "workbook.xml.rels", "Relationship")
    targets = {item.get("Id"): item.get("Target", "") for _, item in relationships}
    lengths = [sum(map(len, item.itertext())) for _, item in _iterate_elements(archive, "sharedstrings.xml", "si")]
    entries = [(tag, dict(item.attrib)) for tag, item in _iterate_elements(archive, "workbook.xml", "sheet", "calcPr")]
    needs_recalculation = any(entry.get("fullCalcOnLoad") in ("1", "true") for _, entry in entries)
    scans, seen = dict[str | int, SheetScan](), set[str]()
    for entry in (entry for tag, entry in entries if tag == "sheet"):
        suffix = "/" + targets[next(entry[key] for key in entry if key.endswith("}id"))].lstrip("./").lower()
        if suffix in seen or len(seen) * len(archive.filelist) > _MAX_PART_LOOKUPS:
            raise ValueError("it has too many sheets, or two that share one part")
        seen.add(suffix)
        scan = scans[entry["name"]] = SheetScan()
        row, first_formula, has_nonzero_result = 0, None, False
        for tag, element in _iterate_elements(archive, suffix, "row", "col"):
            row, column = int(element.get("r", row + (tag == "row"))), 0
            if element.get("hidden") in ("1", "true"):
                span = range(int(element.get("min", row)), int(element.get("max", row)) + 1)
                (scan.hidden_rows if tag == "row" else scan.hidden_columns).append(span)
            for cell in element:
                letters = (reference := cell.get("r", "")).rstrip("0123456789")
                row, column = int(reference[len(letters) :] or row), _parse_letters(letters[:8]) or column + 1
                content = {child.tag.rpartition("}")[2]: child.text for child in cell}
                if content:
                    scan.height, scan.width = max(scan.height, row), max(scan.width, column)
                if cell.get("t") == "s" and (index := content.get("v")):
                    scan.character_count += lengths[int(index)]
                elif "f" in content and cell.get("t") != "str":  # a string result may be empty
                    first_formula = first_formula or (row, column)
                    has_nonzero_result |= content.get("v") not in (None, "0")
                    scan.uncached_formula = scan.uncached_formula or (None if content.get("v") else (row, column))
        if needs_recalculation and not has_nonzero_result:  # XlsxWriter stores 0 as every formula's result
            scan.uncached_formula = first_formula
    return scans


@lru_cache(2**14)
def _parse_letters(letters: str) -> int:
    return 26 * _parse_letters(letters[:-1]) + ord(letters[-1].upper()) - ord("A") + 1 if letters else 0


def _scan_ods(archive: zipfile.ZipFile) -> dict[str | int, SheetScan]:
    """In this format one element may stand for a run of identical rows, columns, cells or spaces."""
    scans, scan, ends = dict[str | int, SheetScan](), SheetScan(), {"rows": 0, "columns": 0}
    for tag, element in _iterate_elements(archive, "/content.xml", "table", "table-row", "table-column"):
        if tag == "table":
            name = element.get(_ODF % ("table", "name"), "")
            scans[len(scans) if name in scans else name], scan, ends = scan, SheetScan(), {"rows": 0, "columns": 0}
            continue
        axis, column = "rows" if tag == "table-row" else "columns", 0
        span = range(ends[axis] + 1, ends[axis] + 1 + int(element.get(_ODF % ("table", f"number-{axis}-repeated"), 1)))
        ends[axis] = span.stop - 1
        if element.get(_ODF % ("table", "visibility"), "visible") != "visible":
            (scan.hidden_rows if axis == "rows" else scan.hidden_columns).append(span)
        for cell in element:
            column += (repeats := int(cell.get(_ODF % ("table", "number-columns-repeated"), 1)))
            has_value = len(cell) > 0 or any(":office:" in key for key in cell.attrib)
            if has_value or _ODF % ("table", "formula") in cell.attrib:
                scan.height, scan.width = ends["rows"], max(scan.width, column)
                scan.uncached_formula = scan.uncached_formula or (None if has_value else (span.start, column))
                length = sum(map(len, [*cell.itertext(), cell.get(_ODF % ("office", "string-value"), "")]))
                length += sum(int(run.get(_ODF % ("text", "c"), 1)) for run in cell.iter(_ODF % ("text", "s")))
                scan.character_count += length * repeats * len(span)
    return scans
