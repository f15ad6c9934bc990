"""JSON and JSON Lines: layouts, limits, and a seeded fuzz of the flattening."""

import io
import json
import random

import pandas as pd
import pytest

from oracle_core import Question, Refusal, read_scores
from oracle_core.tables import read_sheet

SCORES = pd.DataFrame({"a": [1, 0, 0.5], "b": [0.25, 1, 0]}, index=["x", "y", "z"])
RECORDS = SCORES.reset_index(names="id").to_dict("records")
LAYOUTS = {
    "records": json.dumps(RECORDS, indent=2),
    "lines": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "columns": json.dumps(SCORES.to_dict("list")),
    "id, model": SCORES.to_json(orient="index"),
    "model, id": SCORES.to_json(orient="columns"),
    "model, id, fields": json.dumps({name: {key: {"eval": {"score": [value]}} for key, value in SCORES[name].items()} for name in SCORES}),
    "columns and data": SCORES.to_json(orient="split"),
    "wrapped": json.dumps({"version": 2, "results": RECORDS}),
    "byte-order mark": "\ufeff" + json.dumps(RECORDS),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_matches_dataframe(layout):
    assert read_scores(io.BytesIO(LAYOUTS[layout].encode())).to_dict("list") == (1 - SCORES).to_dict("list")


def test_sheet_option_selects_top_level_key():
    text = json.dumps({"config": {"seed": 1, "shots": 5}, "results": {"x": True, "y": False}})
    with pytest.raises(Question) as raised:
        read_sheet(text)
    assert read_sheet(text, **raised.value.answers[1].options).head() == [["x", "1"], ["y", "0"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\n "b": }', "invalid JSON at line 2, character 7"),
        ('{"a": 1}\n{"a": 0}\n{"a": ', "invalid JSON at line 3"),
        ("{'a': 1}", "invalid JSON at line 1"),
        ('{"a": ' + "9" * 5000 + "}", "invalid JSON"),
        ('{"x": 1, "y": 0, "x": 0}', "key 'x' occurs 2 times"),
        ('[{"a.b": 1, "a": {"b": 0}}]', "two fields whose dotted name is 'a.b'"),
        ("[" * 100_000, "more than 32 levels"),
        ("[" + "0," * 1_000_000 + "0]", "over 1,000,000 values"),
        ('{"a": 0}\n' * 2_000_001, "over 2,000,000 values"),
        (json.dumps([{"k" * 501: 1}]), "over 500 characters"),
        (json.dumps([{f"f{index}": 1} for index in range(4000)]), "cells or more"),
        ('// run 3\n{"a": 1}\n{"a": 0}', "invalid JSON at line 1"),
        ('```json\n{"a": 1}\n```', "invalid JSON at line 1"),
        ("[]", "empty"),
        ("{}", "empty"),
    ],
    ids=range(15),
)
def test_invalid_json_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        read_sheet(text)


def test_brackets_in_strings_do_not_count_as_depth():
    assert read_sheet(json.dumps([{"text": '\\"[{' * 100, "a": 1}] * 2)).rows == 2


def make_value(rng, depth, leaves, containers):
    if not depth or rng.random() < 0.4:
        return rng.choice(leaves)
    children = [make_value(rng, depth - 1, leaves, containers) for _ in range(rng.randrange(4))]
    return children if rng.choice(containers) is list else dict(zip(rng.sample("abcde", 3), children, strict=False))


@pytest.mark.parametrize("seed", range(20))
def test_flattening_matches_json_normalize(seed):
    rng = random.Random(seed)
    records = [{"n": row, "r": make_value(rng, 4, ["word", "é", 0.25, 7], [dict])} for row in range(8)]
    expected = pd.json_normalize(records).map(lambda cell: "" if pd.isna(cell) else str(cell).removesuffix(".0"))
    sheet = read_sheet("\n".join(map(json.dumps, records)) if seed % 2 else json.dumps(records))
    assert pd.DataFrame(sheet.head(8), columns=sheet.names).to_dict("list") == expected.to_dict("list")


def test_fuzzed_json_yields_losses_or_refusal():
    rng, table_count = random.Random(0), 0
    leaves = [0, 1, 0.5, True, None, "pass", "a\nb", "\ud800", "\0", "", float("nan"), float("inf"), 10**400]
    for _ in range(1500):
        pool = rng.sample(leaves, 2)
        text = "\n".join(json.dumps(make_value(rng, 4, pool, [dict, dict, list])) for _ in range(rng.choice([1, 1, 4])))
        try:
            values = read_scores(io.StringIO(text[: rng.choice([None] * 9 + [-3])]), missing="worst").to_numpy()
        except Refusal:
            continue
        table_count += 1
        assert values.size and ((values >= 0) & (values <= 1)).all(), text
    assert table_count > 50
