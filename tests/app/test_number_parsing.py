import math

import pytest

from oracle_core import Refusal
from oracle_ui.framework.expression import evaluate_expression
from oracle_ui.framework.number_parsing import parse_number, parse_number_list


@pytest.mark.parametrize("text", ["0.03", "0,03", " 3e-2", "3%", "3 %", "3/100", ".03", "0,030"])
def test_parse_number_accepts_common_notations(text):
    assert parse_number(text) == 0.03


def test_parse_number_accepts_only_unambiguous_digit_groups():
    assert [parse_number(text, is_integer=True) for text in ("7,211", "7 211", "1,000,000", "1e3")] == [
        7211,
        7211,
        1e6,
        1e3,
    ]
    for text, is_integer in (("1,500", False), ("1.000", True)):
        with pytest.raises(Refusal, match="could be|ambiguous"):
            parse_number(text, is_integer)


@pytest.mark.parametrize("text", ["0.21, 0.17", "0.21,0.17", "0,21; 0,17", "0,21, 0,17", "[0.21 0.17]", "0.21\t0.17,"])
def test_parse_number_list_accepts_common_separators(text):
    assert parse_number_list(text) == [0.21, 0.17]


@pytest.mark.parametrize("text", ["0,1", "1,0", "[0,1]", "0.5 0,1"])
def test_parse_number_list_rejects_ambiguous_comma(text):
    with pytest.raises(Refusal, match="one number or two"):
        parse_number_list(text)


def test_parse_number_list_resolves_comma_from_context():
    assert [parse_number_list(text) for text in ("0, 1", "0,1; 0,2", "0,1,0", "0,25")] == [
        [0, 1],
        [0.1, 0.2],
        [0, 1, 0],
        [0.25],
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [("log 2", math.log(2)), ("LN(2)", math.log(2)), ("log(4/2)", math.log(2)), ("1/2", 0.5), ("½", 0.5), ("1/√4", 0.5)]
    + [("5⅓", 16 / 3), ("sqrt(1/4)", 0.5), ("50%", 0.5), ("log(4)/2", math.log(2))]
    + [("5 1/3", 16 / 3), ("-1½", -1.5), ("4^2", 16), ("4²", 16), ("2**9", 512), ("-2^2", -4), ("2^3^2", 512)]
    + [("1 - 2 - 3", -4), ("8/4/2", 1), ("2√9 + 1", 7), ("2^-1", 0.5), ("0,125", 0.125), ("3e-2", 0.03)],
)  # fmt: skip
def test_evaluate_expression_returns_value(text, value):
    assert evaluate_expression(text) == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "log",
        "log 0",
        "log -1",
        "1/0",
        "exp 1e9",
        "__import__('os')",
        "9^9^9^9",
        "(-8)^0.5",
        "nan",
        "1e999",
        "(1",
        "1 2",
        "1 1/0",
        "log10(5)",
        "(" * 100,
    ],
)
def test_evaluate_expression_rejects_invalid_text(text):
    with pytest.raises(Refusal, match="is not a number"):
        evaluate_expression(text)
