"""Excel, OpenDocument and Parquet, and the limits on what they unpack to."""

import io
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl.chart
import pandas as pd
import pyarrow.parquet
import pytest
import xlwt

from oracle_core import Question, Refusal, read_losses, read_predictions
from oracle_core.tables import module_needed, read_sheet
from oracle_core.tables.parsing.parquet import inspect_parquet
from oracle_core.tables.parsing.workbooks import scan_workbook

FIXTURE_DIRECTORY = Path(__file__).with_name("tables")
CLEAN = pd.read_csv(FIXTURE_DIRECTORY / "clean.csv").astype(float)
WORKBOOKS = ["xlsx", "ods", "xls"]


def save_table(kind, top=0, left=0, **sheets):
    out = io.BytesIO()
    if kind == "parquet":
        next(iter(sheets.values())).to_parquet(out)
    elif kind == "xls":
        book = xlwt.Workbook()
        for name, table in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate([list(table), *table.astype(object).to_numpy().tolist()]):
                for j, cell in enumerate(row):
                    sheet.write(top + i, left + j, None if pd.isna(cell) else cell)
        book.save(out)
    else:
        with pd.ExcelWriter(out, engine={"xlsx": "openpyxl", "ods": "odf"}[kind]) as writer:
            for name, table in sheets.items():
                table.to_excel(writer, sheet_name=name, index=False, startrow=top, startcol=left)
    return io.BytesIO(out.getvalue())


def edit_archive(file, part, old, new):
    out = io.BytesIO()
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as copy:
        assert old in source.read(part)
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return io.BytesIO(out.getvalue())


@pytest.mark.parametrize("kind", [*WORKBOOKS, "parquet"])
def test_binary_formats_match_csv(kind):
    words = save_table(kind, data=pd.read_csv(FIXTURE_DIRECTORY / "labels_in_words.csv"))
    assert module_needed(words.getvalue()[:8]) == ("arro3.io" if kind == "parquet" else "python_calamine")
    pd.testing.assert_frame_equal(read_predictions(words, "diagnosis", "error"), CLEAN)
    numbers = pd.DataFrame({"a, é": [1.234, 870, 1 / 3], "b": [True, False, True], "c": [2, 0, 7]})
    for decimal in (None, ","):
        assert read_losses(save_table(kind, data=numbers), decimal=decimal).to_dict("list") == numbers.to_dict("list")
    summarised = pd.read_csv(FIXTURE_DIRECTORY / "summary_row.csv")
    with pytest.raises(Question, match="Error rate"):
        read_losses(save_table(kind, data=summarised))
    pd.testing.assert_frame_equal(read_losses(save_table(kind, data=summarised), skip_footer=1), CLEAN)
    with pytest.raises(Refusal, match="Row 2.*“b”: the cell is empty"):
        read_losses(save_table(kind, data=pd.DataFrame({"a": [0.5, 0.25], "b": [0.5, None]})))


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_sheet_option_selects_worksheet(kind):
    data = save_table(kind, first=CLEAN[:3], empty=pd.DataFrame(), last=CLEAN).getvalue()
    with pytest.raises(Question) as raised:
        read_sheet(data)
    assert [answer.options for answer in raised.value.answers] == [{"sheet": "first"}, {"sheet": "last"}]
    sheet = read_sheet(data, sheet="last")
    assert (sheet.rows, sheet.sheet_names, read_sheet(data, sheet=0).rows) == (12, ["first", "empty", "last"], 3)
    assert read_sheet(save_table(kind, empty=pd.DataFrame(), last=CLEAN).getvalue()).sheet_name == "last"
    assert read_losses(io.BytesIO(data), sheet="last").equals(CLEAN)
    with pytest.raises(Refusal, match="sheet must be one of"):
        read_sheet(data, sheet="other")


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_offset_table_reports_sheet_row_numbers(kind):
    pd.testing.assert_frame_equal(read_losses(save_table(kind, top=3, left=2, data=CLEAN)), CLEAN)
    with pytest.raises(Refusal, match=r"Row 1 \(line 5\), column “linear”"):
        read_losses(save_table(kind, top=3, left=2, data=CLEAN), L=0.5, leave_out=["forest", "boosting"])


def test_parquet_column_types_are_converted():
    table = CLEAN.astype({"forest": "int8", "boosting": "float32", "linear": "category"}).set_axis(range(40, 4, -3))
    table = table.assign(
        when=pd.date_range("2020-01-01", periods=12, tz="UTC"), tokens=[[1, 2]] * 12, raw=[b"\xff"] * 12
    )
    losses = read_losses(save_table("parquet", data=table.sample(frac=1, random_state=0)))
    assert losses.sum().to_dict() == CLEAN.sum().to_dict()


def test_distant_cell_exceeds_area_limit():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 0.5, 1
    book.save(new := io.BytesIO())
    old_book = xlwt.Workbook()
    sheet = old_book.add_sheet("data")
    sheet.write(0, 0, 0.5), sheet.write(65535, 255, 1)
    old_book.save(old := io.BytesIO())
    for file in (new, old):
        with pytest.raises(Refusal, match="spans .* cells"):
            read_sheet(file.getvalue())


def test_ods_repeated_rows_count_unless_empty():
    row, end = b"<table:table-row>", b"</table:table>"
    many = b'<table:table-row table:number-rows-repeated="1000000">'
    with pytest.raises(Refusal, match="spans .* cells"):
        read_losses(edit_archive(save_table("ods", data=CLEAN), "content.xml", row, many))
    padding = many + b'<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    assert read_losses(edit_archive(save_table("ods", data=CLEAN), "content.xml", end, padding + end)).shape == (12, 3)


@pytest.mark.slow
def test_limits_apply_to_decompressed_content():
    padded = edit_archive(
        save_table("xlsx", data=CLEAN), "xl/worksheets/sheet1.xml", b"<sheetData>", b" " * 2**26 + b"<sheetData>"
    )
    one_long_text = pd.DataFrame({"text": ["x" * 30_000] * 2000, "a": 0.5})
    for file in (
        padded,
        save_table("xlsx", data=one_long_text),
        save_table("parquet", data=one_long_text.astype("category")),
    ):
        assert len(file.getvalue()) < 2**20
        with pytest.raises(Refusal, match="unpacks to .* 50 MB"):
            read_losses(file)
    with pytest.raises(Refusal, match="5 million"):
        read_losses(save_table("parquet", data=pd.DataFrame(np.zeros((110_000, 100), bool)).add_prefix("m")))


@pytest.mark.parametrize("kind", [*WORKBOOKS, "parquet"])
@pytest.mark.slow
def test_corrupted_file_yields_losses_or_refusal(kind):
    whole, rng, refused = save_table(kind, data=CLEAN).getvalue(), random.Random(0), 0
    for k in range(60):
        data = bytearray(whole[: rng.randrange(8, len(whole))] if k % 2 else whole)
        data[rng.randrange(5, len(data))] ^= 1 << rng.randrange(8)
        try:
            assert np.isfinite(read_losses(io.BytesIO(data)).to_numpy()).all()
        except Refusal:
            refused += 1
    assert refused >= 20


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_sheet_areas_are_summed(kind):
    def save_sheets(count):
        book = openpyxl.Workbook() if kind == "xlsx" else xlwt.Workbook()
        for index in range(count):  # each spans 3 million cells
            if kind == "xlsx":
                sheet = book.create_sheet(f"s{index}")
                sheet.cell(1, 1, 0.5), sheet.cell(30_000, 100, 1)
            else:
                sheet = book.add_sheet(f"s{index}")
                sheet.write(0, 0, 0.5), sheet.write(29_999, 99, 1)
        book.save(file := io.BytesIO())
        return file.getvalue()

    assert scan_workbook(save_sheets(1))
    with pytest.raises(Refusal, match="spans 6,000,000 cells"):
        read_sheet(save_sheets(2))


def save_with_hidden_cells(kind):
    """CLEAN on the second sheet, from B2, with row 4 and column D ("linear") hidden."""
    if kind == "ods":
        file = save_table(kind, top=1, left=1, other=CLEAN[:3], data=CLEAN)
        with zipfile.ZipFile(file) as archive:
            old = archive.read("content.xml").partition(b'table:name="data">')[2]
        rows = old.split(b"<table:table-row")
        rows[4] = b' table:visibility="filter"' + rows[4]
        columns = (
            b'<table:table-column table:number-columns-repeated="3"/><table:table-column table:visibility="collapse"/>'
        )
        return edit_archive(file, "content.xml", old, columns + b"<table:table-row".join(rows)).getvalue()
    if kind == "xlsx":
        book = openpyxl.load_workbook(save_table(kind, top=1, left=1, other=CLEAN[:3], data=CLEAN))
        book["data"].row_dimensions[4].hidden = book["data"].column_dimensions["D"].hidden = True
    else:
        book = xlwt.Workbook()
        book.add_sheet("other").write(0, 0, 1)
        sheet = book.add_sheet("data")
        for row, cells in enumerate([list(CLEAN), *CLEAN.to_numpy().tolist()], 1):
            for column, cell in enumerate(cells, 1):
                sheet.write(row, column, cell)
        sheet.row(3).hidden = sheet.col(3).hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_hidden_rows_and_columns_raise_question(kind):
    data = save_with_hidden_cells(kind)
    with pytest.raises(Question, match=r"hidden rows \(1, from row 4\) and hidden columns \(1, from D\)"):
        read_sheet(data, sheet="data")
    assert read_losses(io.BytesIO(data), sheet="data", hidden="include").equals(CLEAN)
    visible = read_losses(io.BytesIO(data), sheet="data", hidden="skip")
    assert visible.to_dict("list") == CLEAN.drop(index=1, columns="linear").to_dict("list")
    assert not any("Empty rows" in note for note in visible.attrs["notes"])
    assert read_sheet(data, sheet="other").rows


def test_chart_sheet_is_ignored():
    book = openpyxl.load_workbook(save_table("xlsx", data=CLEAN))
    book.create_chartsheet("chart").add_chart(openpyxl.chart.BarChart())
    book.save(file := io.BytesIO())
    assert read_losses(io.BytesIO(file.getvalue())).equals(CLEAN)


def test_formula_is_read_only_with_cached_result():
    file, part = save_table("xlsx", data=CLEAN), "xl/worksheets/sheet1.xml"
    cached = edit_archive(file, part, b"<v>1</v>", b"<f>2-1</f><v>1</v>")
    assert read_losses(cached).equals(CLEAN)
    placeholder = edit_archive(file, part, b"<v>1</v>", b"<f>2-1</f><v>0</v>")  # as XlsxWriter saves a formula
    with pytest.raises(Refusal, match="Cell C2 holds a formula"):
        read_losses(placeholder)


def test_parquet_limits_are_decided_from_metadata(monkeypatch):
    wide = pyarrow.table({f"m{index}": [True] * 100 for index in range(2501)})
    indices = pyarrow.array([0] * 300)
    repeated = pyarrow.table({"text": pyarrow.DictionaryArray.from_arrays(indices, ["x" * 1_400_000]), "a": indices})
    monkeypatch.setattr("arro3.io.read_parquet", lambda *_, **__: pytest.fail("The pages were decoded."))
    for table, message in ((wide, "2,501 columns"), (repeated, "unpacks to .* 50 MB")):
        pyarrow.parquet.write_table(table, file := io.BytesIO(), store_schema=False)
        with pytest.raises(Refusal, match=message):
            read_sheet(file.getvalue())


def test_parquet_batch_size_bounds_repeated_text():
    table = pd.DataFrame({"text": ["x" * 1_400_000] + ["y"] * 299, "a": 0.5})
    row_count, batch_size = inspect_parquet(table.to_parquet())
    assert row_count == 300 and 10**7 < batch_size * 1_400_000 <= 50 * 2**20


def test_nested_parquet_cell_is_refused_as_label():
    table = pd.DataFrame({"y": [[1], [2]], "a": [[2], [1]]})
    with pytest.raises(Refusal, match="Row 1, column “y”: the cell holds a list or a record"):
        read_predictions(save_table("parquet", data=table), "y", "error", models=["a"])


def test_float32_loss_equal_to_L_is_accepted():
    table = pd.DataFrame({"a": [0.3, 0, 0.1]}, dtype="float32")
    for file in (save_table("parquet", data=table), io.StringIO(table.astype(float).to_csv(index=False))):
        assert read_losses(file, L=0.3)["a"].max() == 0.3
    with pytest.raises(Refusal, match="0.30001 is above L = 0.3"):
        read_losses(io.StringIO("a\n0.30001\n"), L=0.3)


def test_text_reader_imports_only_numpy():
    code = (
        "import sys; from oracle_core import certify; from oracle_core.tables import example_table;"
        "found = certify(example_table()); found.summary(), found.rows_needed(0.001);"
        "print({'pandas', 'pyarrow', 'scipy', 'arro3', 'python_calamine'} & {*sys.modules})"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=FIXTURE_DIRECTORY.parents[2], text=True).strip()
        == "set()"
    )
    assert module_needed(b"PAR1,PAR2\n0,1") is None
