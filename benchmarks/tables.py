"""CPU time to read each file format, at three sizes and at the size limit."""

import csv
import io
import json
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.report import print_header, print_row
from benchmarks.timing import measure_cpu_seconds
from oracle_core import read_losses, read_predictions, read_scores

ROW_COUNTS = (1_000, 10_000, 100_000)
MODEL_NAMES = [f"model {index}" for index in range(5)]


def make_scores(row_count):
    values = np.random.default_rng(1).beta(2, 5, (row_count, len(MODEL_NAMES))).round(4)
    return pd.DataFrame(values, columns=MODEL_NAMES)


def make_scores_with_ids(row_count):
    return make_scores(row_count).assign(id=[f"case{index}" for index in range(row_count)])


def bind_reader(reader, data, **options):
    return lambda: reader(io.BytesIO(data), **options)


def prepare_csv(row_count, **options):
    return bind_reader(read_losses, make_scores(row_count).to_csv(index=False, **options).encode())


def prepare_quoted_ids(row_count):
    table = make_scores_with_ids(row_count).sample(frac=1, random_state=0)
    return bind_reader(read_losses, table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode())


def prepare_long_table(row_count):
    data = make_scores_with_ids(row_count).melt("id", var_name="model").to_csv(index=False).encode()
    return bind_reader(read_losses, data, model_column="model", observation_column="id", value_column="value")


def prepare_labels(row_count):
    labels = np.random.default_rng(2).choice(np.array(["cat", "dog", "bird", "horse"], object), (row_count, 6))
    data = "\n".join(map(",".join, [["truth", *MODEL_NAMES], *labels.tolist()])).encode()
    return bind_reader(read_predictions, data, truth="truth", loss="error")


def prepare_parquet(row_count):
    return bind_reader(read_scores, make_scores_with_ids(row_count).to_parquet())


def prepare_workbook(row_count):
    make_scores(row_count).to_excel(file := io.BytesIO(), index=False)
    return bind_reader(read_scores, file.getvalue())


def prepare_json_lines(row_count):
    return bind_reader(read_scores, make_scores_with_ids(row_count).to_json(orient="records", lines=True).encode())


def prepare_json_files(row_count):
    results = make_scores_with_ids(row_count).set_index("id").to_dict()
    files = {name: json.dumps(result).encode() for name, result in results.items()}
    return lambda: read_scores({name: io.BytesIO(data) for name, data in files.items()})


# Each format's setup, and its row count at the size limit if that is quick enough to generate.
FORMATS = {
    "CSV of numbers": (prepare_csv, 1_000_000),
    "CSV with decimal commas": (partial(prepare_csv, sep=";", decimal=","), 1_000_000),
    "CSV with quoted ids": (prepare_quoted_ids, 1_000_000),
    "CSV, long": (prepare_long_table, 400_000),
    "CSV of labels": (prepare_labels, 1_000_000),
    "Parquet with ids": (prepare_parquet, 1_000_000),
    "JSON Lines": (prepare_json_lines, 330_000),
    "JSON, a file a model": (prepare_json_files, None),
    "Excel": (prepare_workbook, None),
}


def print_tables():
    print_header("Reading 5 models, CPU ms", *(f"{count:,} rows" for count in ROW_COUNTS), "At the limit")
    for name, (prepare, max_row_count) in FORMATS.items():
        measure = partial(measure_milliseconds, prepare)
        print_row(name, *map(measure, ROW_COUNTS), measure(max_row_count) if max_row_count else "")


def measure_milliseconds(prepare, row_count):
    return 1000 * measure_cpu_seconds(prepare(row_count), repeat_count=3 if row_count < 100_000 else 1)
