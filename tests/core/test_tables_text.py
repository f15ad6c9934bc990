import csv
import io
import random
from functools import partial

import numpy as np
import pandas as pd
import pytest

from oracle_core import Question, Refusal, read_losses, read_predictions, read_scores, read_squared_losses
from oracle_core.tables import ARRANGEMENT_OPTIONS, READING_OPTIONS, read_sheet

CLEAN = pd.DataFrame({"a": [0.25, 0.5, 0, 1, 0.125], "bé": [0.1, 0.3, 0.75, 0, 0.2], "c d": [0.7, 0, 0.6, 0.4, 1]})
CSV = CLEAN.to_csv(index=False)


def read_text(text, **options):
    return read_losses(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def list_cells(column):
    return column.numbers.tolist() if column.codes is None else column.words[column.codes].tolist()


def format_with_savetxt(**options):
    np.savetxt(out := io.StringIO(), CLEAN, **options)
    return out.getvalue()


NAMED = {
    "clean": CSV,
    "pandas index": CLEAN.to_csv(),
    "shuffled index": CLEAN.set_axis([40, 7, 19, 3, 8]).to_csv(),
    "R write.csv": CLEAN.set_axis(list("12345")).to_csv(quoting=2),
    "R write.table": CLEAN.set_axis(list("12345")).to_csv(quoting=2, sep=" ", index_label=False),
    "R with decimal commas": CLEAN.set_axis(list("12345")).to_csv(sep=" ", index_label=False, decimal=","),
    "a last id of digits": CLEAN.set_axis(["a1", "b2", "c3", "d4", "12345"]).to_csv(index_label="uid"),
    "two comment lines": format_with_savetxt(delimiter=",", header="run 1, of 2, in all\na,bé,c d"),
    "text ids": CLEAN.set_axis([f"img_{k}" for k in range(5)]).to_csv(index_label="file"),
    "numeric ids": CLEAN.set_axis([901, 17, 45, 3, 88]).to_csv(index_label="Patient ID"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "tabs": CLEAN.to_csv(sep="\t"),
    "byte-order mark": "\ufeff" + CSV,
    "fullwidth digits": CSV.replace("0.25", "０．２５"),
    "CRLF": CSV.replace("\n", "\r\n"),
    "blank lines": "\n" + CSV.replace("\n", "\n\n  \n"),
    "padding beside ids": CLEAN.to_csv() + ",,,\n,,,\n",
    "padded rows and columns": CSV.replace("\n", ",\n") + ",,,\n,,,\n",
    "spaces": CSV.replace(",", " , "),
    "trailing separators": CSV.replace("\n", ",\n"),
    "text over several lines": CLEAN.assign(text=[f'Good, "fine"\r\n\nNo. {k}' for k in range(5)]).to_csv(index=False),
    "a name over two lines": CSV.replace("c d", '"c\nd"'),
    "a header of two rows": "case,a,Others,\n,,bé,c d\n" + CLEAN.set_axis(list("vwxyz")).to_csv(header=False),
    "printed by pandas": CLEAN.rename(columns={"c d": '"c d"'}).to_string(),
    "names of files": CLEAN.assign(file=[f"scan_{k}.5.png" for k in range(5)]).to_csv(index=False),
    "an index saved twice": CLEAN.set_axis([40, 7, 19, 3, 8]).rename_axis("Unnamed: 0.1").reset_index().to_csv(),
    "no last newline": CSV.strip(),
    "title": "Validation losses\n\n" + CSV,
    "padded title": "Validation losses,,\n,,\n" + CSV,
    "savetxt with a header": format_with_savetxt(delimiter=",", header="a,bé,c d"),
}
UNNAMED = {
    "no header": CLEAN.to_csv(index=False, header=False),
    "index without header": CLEAN.to_csv(header=False),
    "pandas without names": pd.DataFrame(CLEAN.to_numpy()).to_csv(),
    "savetxt": format_with_savetxt(),
    "trailing spaces": format_with_savetxt(newline=" \n"),
    "an index under numbers": CLEAN.set_axis([1, 0.1, 0.5], axis=1).to_csv(),
    "quoted numbers as names": CLEAN.set_axis(["1", "0.1", "0.5"], axis=1).to_csv(index=False, quoting=2),
    "lined up": format_with_savetxt(fmt="%9.3f"),
    "spaces and decimal commas": format_with_savetxt(fmt="%.3f").replace(".", ","),
}


@pytest.mark.parametrize("name", NAMED)
def test_read_losses_accepts_export_variants(name):
    pd.testing.assert_frame_equal(read_text(NAMED[name]), CLEAN)


@pytest.mark.parametrize("name", UNNAMED)
def test_read_losses_accepts_headerless_variants(name):
    assert read_text(UNNAMED[name]).to_numpy().tolist() == CLEAN.to_numpy().tolist()


def test_read_losses_accepts_paths_and_streams(tmp_path):
    (path := tmp_path / "losses.csv").write_text(CSV, encoding="utf-8")
    for source in (path, str(path), io.StringIO(CSV)):
        assert read_losses(source).equals(CLEAN)


def test_read_losses_handles_edge_cases():
    assert read_text("a,b\nTrue,FALSE\nfalse,True\n").to_numpy().tolist() == [[1, 0], [0, 1]]
    assert read_text("my model\n0.5\n0.25\n").to_dict("list") == {"my model": [0.5, 0.25]}
    assert read_text("0.5,0.25").shape == (1, 2) and read_text("0.5").shape == (1, 1)
    assert read_text(",0\n0,0.5\n1,0.25\n2,0\n").to_dict("list") == {"0": [0.5, 0.25, 0]}
    assert list(read_text("none,l1,fold\n0.1,0.2,3\n", leave_out="fold")) == ["none", "l1"]
    assert read_text("a;b\n1.234,5;2 100\n", decimal=",").to_numpy().tolist() == [[1234.5, 2100]]
    assert read_text("1,0\n0,1\n").shape == (2, 2)
    assert list(read_text("a,a\n0,1\n")) == ["a", "a (column 2)"]


def test_skipped_columns_and_lines_are_noted():
    assert read_text(NAMED["text ids"]).attrs["notes"] == ["Column “file” was left out: it holds text, not numbers."]
    assert read_text("a\n0\n\n1\n").attrs["notes"] == ["Empty rows were passed over: 1, the first at line 3."]
    assert "Validation losses" in read_text(NAMED["title"]).attrs["notes"][0]


@pytest.mark.parametrize(
    ("text", "message", "options", "shape"),
    [
        ("0,1,2\n0.5,0.25,0.1\n", "look like names", {"header": True}, (1, 3)),
        ("0.01,0.1,1\n0,1,0\n1,1,0\n", "look like names", {"header": True}, (2, 3)),
        ("0,1\n1,1\n0,0\n", "look like names", {"header": False}, (3, 2)),
        ("0\n0.51\n0.25\n", "name that pandas gives", {"header": True}, (2, 1)),
        ("O.1\n0.2\n0.3\n", "mistyped number", {"header": True}, (2, 1)),
        ("My results\n0.1,0.2\n0.3,0.4\n", "lines to skip", {"skip_rows": 1}, (2, 2)),
        ("a;b\n1.234;870\n950;2.300\n", "decimals or thousands", {"decimal": ","}, (2, 2)),
        ("a\tb\n1,234.5\t0.2\n2,100.25\t3\n", "set the decimal mark", {"decimal": "."}, (2, 2)),
        ("base,10\n0.5,0.2\n", "mixes numbers", {"header": True}, (1, 2)),
        ("Run 3,2026\n" + CSV, "skip", {"skip_rows": 1}, (5, 3)),
        ("loss\n0,5\n0,25\n", "decimal comma", {"separator": ";"}, (2, 1)),
        ("a;b\n1,250;3\n2,500;4\n", "decimals or thousands", {"decimal": "."}, (2, 2)),
        ("a,b\n0.1,yes\n0.2,no\n0,no\n", "holds words", {"leave_out": ["b"]}, (3, 1)),
        (CSV.encode("cp1252"), "encoding", {"encoding": "cp1252"}, (5, 3)),
        (CSV.encode("utf-16"), "encoding", {"encoding": "utf-16"}, (5, 3)),
    ],
)
def test_ambiguous_text_raises_until_option_is_set(text, message, options, shape):
    with pytest.raises(ValueError, match=message):
        read_text(text)
    assert read_text(text, **options).shape == shape


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n0.1,0.2\n\n0.3,\n", r"Row 2 \(line 4\), column “b”: the cell is empty"),
        ("a,b\n0.1,0.2\n \n0.3,O.4\n0,0\n", r"Row 2 \(line 4\), column “b”: “O.4” is not a number"),
        ("a,b\n0.1,0.2\n0.3,O.4\n", "column “b”: “O.4” is not a number"),
        ("a,b\n0.1,NA\n0.3,NA\n0.2,NA\n", "Row 1 .* “NA” marks a missing value"),
        ("a,b\nnan,nan\n0.3,0.1\n", "Row 1 .* “nan” marks a missing value"),
        ("a,b\n0.1,10%\n0.3,20%\n0.2,5%\n", "“10%” is not a number"),
        ("a,b\n0.1,\n0.3,\n0,\n0,1\n", "column “b”: the cell is empty"),
        ("a,b\n0.1,-0.2\n", "Row 1 .* column “b”: -0.2 is negative"),
        ("a,b\n0.1,0.2\n1.5,0\n", "Row 2 .* column “a”: 1.5 is above L = 1"),
        ("a,b\n0.1,0.2\n0.3\n0.1,0.1\n", "Line 3 has 1 cells"),
        ("id,a\nx,0.1\ny,0.3\nMean,0.2\n", "Line 4 .* summary"),
        ("id,a\nx,0.1\ny,0.3\nMean loss,0.2\nn,2\n", "Line 4 .* summary"),
        ('a,note\n0,ok\n1,"hi\n1,x\n0,y\n', "several lines, from line 3"),
        ('a,note\n0,"\n1,x\n0,"\n', "several lines, from line 2"),
        ('a,note\n0,"hi\n1,x\n0,bye"\n', "several lines, from line 2"),
        ('"model,b\n0.1,0.2\n0.3,0.4\n', "quote is left open"),
        ("a\tb\n3\t1\t0\n1\t0\t1\n7\t2\t2\n", "has 2 cells, but the rows under it have 3"),
        ("a,b\n0,tensor(0.2)\n1,tensor(0.3)\n0,tensor(0.1)\n", "Row 1 .* is not a number"),
        ("a,b,c\n0.1,O.2,0.3\n", "“O.2” is not a number"),
        ('a\n0.1\n""\n0.3\n', r"line 3\), column “a”: the cell is empty"),
        ("a,b\n", "no rows"),
        (" \n", "empty"),
    ],
)
def test_invalid_text_error_reports_position(text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text, L=1)


@pytest.mark.parametrize(
    ("row", "rows", "message"),
    [
        ("0.5," * 2000 + "0.5", 2, "2,000 models"),
        ("0,0,0,0,0", 1_000_001, "5 million"),
        ("0." + "1" * 98, 530_000, "50 MB"),
    ],
    ids=["models", "cells", "bytes"],
)
def test_oversized_text_is_refused(row, rows, message):
    with pytest.raises(ValueError, match=message):
        read_text((row + "\n") * rows)


@pytest.mark.parametrize("row", [0, 300, 60_000])
@pytest.mark.parametrize(
    ("separator", "cell", "decimal"), [(",", '"1,250"', "."), ("\t", "1,250", "."), (";", "1.250", ",")]
)
def test_thousands_separator_raises_question_in_any_row(row, separator, cell, decimal):
    lines = [f"{k % 7}{separator}0" for k in range(row + 20)]
    lines[row] = f"{cell}{separator}0"
    text = "\n".join([f"a{separator}b", *lines])
    with pytest.raises(Question, match=f"Row {row + 1} .* decimals or thousands"):
        read_text(text)
    assert read_text(text, decimal=decimal, leave_out="b")["a"][row] == 1250


def test_missing_first_value_has_no_skip_rows_hint():
    with pytest.raises(Refusal, match="“NaN” marks a missing value.\n"):
        read_text("a,b\nNaN,0.1\n0.2,0.3\n0.4,0.5\n")


def test_quoted_numeric_first_row_is_data():
    assert read_text('"0,2","0,5"\n0,1\n"0,3",1\n').to_numpy().tolist() == [[0.2, 0.5], [0, 1], [0.3, 1]]


def test_first_row_of_labels_raises_header_question():
    with pytest.raises(Question, match="same words"):
        read_sheet("cat,cat,dog\ndog,cat,dog\ncat,dog,dog\n")


@pytest.mark.parametrize(
    "cell",
    ["1" * 100_000 + "x", "1,234" * 20_000 + "x", "#" + "a" * 100_000, "-." * 50_000 + "1x", "9" * 200_000],
    ids=range(5),
)
def test_long_cell_error_reports_line(cell):
    """A pattern that backtracks would take minutes here."""
    with pytest.raises(Refusal, match="[Ll]ine 3"):
        read_text(f"a;b\n0.5;0.5\n{cell};0.25\n0.1;0.1\n")


@pytest.mark.parametrize("option", READING_OPTIONS + ARRANGEMENT_OPTIONS)
def test_invalid_option_value_raises_refusal(option):
    assert read_text(CSV, **{option: None}).equals(CLEAN)
    for value in (-1, 2.5, "?" if option != "truth_file" else b"?", [3], np.zeros(2), object()):
        with pytest.raises(Refusal):
            read_text(CSV, **{option: value})


CELLS = ["0.1", "0", "1"] * 5 + ["2", "a", "b c", "", '"', "NA", "0,5", "# ", "True", "é", "-1", " ", "id", "inf"]
CELLS += [
    "1.250",
    '"a"',
    '"a,b;c"',
    '""',
    '"a""b"',
    '"1"',
    ' "a"',
    "a ",
    "1_0",
    "1e400",
    "1e308",
    "model",
    "y",
    "mean",
    "long word " * 3,
    "1" * 20,
    "\r",
    "\x0c",
]


def make_random_text(choose):
    separator, width = choose(",;\t |"), choose([1, 2, 2, 3, 4])
    pools = [[choose(CELLS) for _ in range(choose([1, 2, 3]))] for _ in range(width)]
    rows = [[choose(pool) for pool in pools] for _ in range(choose([1, 2, 4, 10]))]
    header = choose([[], [["y", "model", "c", "d"][:width]]])
    return "\n".join(map(separator.join, header + rows))


@pytest.mark.slow
def test_fuzzed_text_yields_losses_or_refusal():
    choose, tables = random.Random(1).choice, 0
    readers = [read_losses, read_scores, partial(read_predictions, truth="y", loss="error")]
    readers += [partial(read_predictions, truth="y", loss=loss, cap=2) for loss in ("log", "squared")]
    options = [{}, {}, {"header": True}, {"header": False}, {"separator": " "}, {"skip_footer": 1}, {"decimal": ","}]
    options += [{"missing": "drop"}, {"missing": "worst"}, {"group_column": "y"}, {"where": {"y": 0}}, {"models": "c"}]
    options += [{"model_column": "model"}, {"observation_column": "model", "group_column": "model", "missing": "drop"}]
    options += [{"models_in_rows": True}, {"model_column": "model", "observation_column": "y", "value_column": "c"}]
    for _ in range(3000):
        text = make_random_text(choose)
        try:
            table = choose(readers)(io.StringIO(text), **choose(options))
        except Refusal:
            continue
        tables += 1
        values = table.to_numpy()
        assert values.size and np.isfinite(values).all() and values.min() >= 0, text
        assert values.max() <= table.attrs.get("L", np.inf), text
    assert tables > 100


@pytest.mark.slow
def test_loadtxt_path_matches_csv_path(monkeypatch):
    def parse_outcome(text):
        try:
            sheet = read_sheet(text)
        except Refusal as refusal:
            return str(refusal)
        return sheet.head(20), sheet.notes, [(column.ambiguous_cell, column.words.tolist()) for column in sheet.columns]

    choose = random.Random(2).choice
    expected = {text: parse_outcome(text) for text in (make_random_text(choose) for _ in range(2000))}
    monkeypatch.setattr("oracle_core.tables.parsing.text._load_block", lambda *_: False)
    assert [text for text in expected if parse_outcome(text) != expected[text]] == []


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
@pytest.mark.parametrize("has_ids", [False, True])
def test_exported_numbers_round_trip_with_gaps(decimal, quoting, has_ids):
    """The first blocks have no gap, so `np.loadtxt` reads them, and `csv` the last. Some ids look like decimals."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12_000, 3)).round(5), columns=list("abc"))
    table.iloc[-50::7, 1] = np.nan
    ids = [f"v{row},{row % 7}" for row in range(len(table))]
    text = (table.assign(id=ids) if has_ids else table).to_csv(index=False, sep=";", decimal=decimal, quoting=quoting)
    sheet = read_sheet(text)
    np.testing.assert_array_equal([column.numbers for column in sheet.columns[:3]], table.T)
    assert not has_ids or list_cells(sheet.columns[3]) == ids


@pytest.mark.parametrize("prefix", ["case", "cäse"])
def test_multi_block_file_round_trips(prefix):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.random(30_000), "b": rng.integers(0, 3, 30_000).astype(float)})
    ids = [f"{prefix}{'s' * (k // 1000)}{k}" for k in range(30_000)]
    sheet = read_sheet(table.assign(case=ids).to_csv(index=False).replace("\n", "\n\n", 5))
    assert [list_cells(sheet.columns[k]) for k in range(3)] == [table["a"].tolist(), table["b"].tolist(), ids]
    assert sheet.lines[-1] == 30_006


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
@pytest.mark.parametrize("index", [0, 150, 300])
def test_wide_mixed_file_round_trips(index, quoting):
    table = pd.DataFrame(np.random.default_rng(0).uniform(0.1, 1, (300, 300)).round(6)).add_prefix("m")
    table.iloc[200, 7] = 5e-5
    table.insert(index, "case", [f"case, {k}" for k in range(300)])
    sheet = read_sheet(table.to_csv(index=False, quoting=quoting))
    assert {column.name: list_cells(column) for column in sheet.columns} == table.to_dict("list")


@pytest.mark.parametrize("digits", range(1, 19))
@pytest.mark.parametrize("separator", ",\t| ")
def test_parsed_decimals_match_float(digits, separator):
    rng = random.Random(digits)

    def make_cell(has_point):
        figures = "".join(rng.choices("0123456789", k=rng.randint(1, digits)))
        return f"{rng.randrange(10)}.{figures}" if has_point else figures[:15]

    rows = [["0.5", "1", "0.25"]] + [[make_cell(True), make_cell(False), make_cell(True)] for _ in range(300)]
    sheet = read_sheet("\n".join(map(separator.join, rows)), header=False, decimal=".")
    for k, column in enumerate(sheet.columns):
        assert column.numbers.tolist() == [float(row[k]) for row in rows]


def test_read_squared_losses_checks_range():
    text = "f,y,g\n0.5,1,-1\n0,-0.5,0.5\n"
    assert read_squared_losses(io.StringIO(text), "y", 1).to_dict("list") == {"f": [0.25, 0.25], "g": [4, 1]}
    with pytest.raises(ValueError, match="Row 1 .* column “y”: 1 is outside"):
        read_squared_losses(io.StringIO(text), "y", 0.9)
