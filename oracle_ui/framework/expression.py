"""Evaluates a typed answer, such as 5 1/3, 4^2 or sqrt(log(2)/8).

The parser is recursive descent over floats, so `MAX_EXPRESSION_LENGTH` bounds its time and its recursion depth.
"""

import math
import re

from oracle_core import Refusal

from .number_parsing import parse_number, quote_input

MAX_EXPRESSION_LENGTH = 100

_FUNCTIONS = {"log": math.log, "ln": math.log, "sqrt": math.sqrt, "√": math.sqrt, "exp": math.exp}
_OPERATOR_SPELLINGS = str.maketrans({"−": "-", "×": "*", "·": "*", "÷": "/", "²": "^2", "³": "^3"})
_MIXED_NUMBER = re.compile(r"(\d+) +(\d+/\d+)(?![\d.,])")
_TOKEN = re.compile(
    rf"""{_MIXED_NUMBER.pattern.replace(" ", "[ ]")}
    | [1-9]\d{{0,2}} (?:[,\ '’\u202f\xa0]\d{{3}})+ (?![\d.,])  # digit groups
    | (?:\d+\ ?)? [¼-¾⅐-⅞]
    | (?:\d+(?:[.,]\d*)? | \.\d+) (?:e[+-]?\d+ | \ ?%)?
    | log(?:10|2)(?=\() | {"|".join(_FUNCTIONS)} | \S  # log10( must not be read as log(10) times the rest""",
    re.VERBOSE,
)


def evaluate_expression(text: str, is_integer: bool = False) -> float:
    """Return the finite value of `text`, or raise a `Refusal`. With `is_integer`, 7,211 is read as 7211."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise Refusal(f"an answer may have at most {MAX_EXPRESSION_LENGTH} characters")
    normalized = text.lower().translate(_OPERATOR_SPELLINGS).replace("**", "^")
    parser = _ExpressionParser([match[0] for match in _TOKEN.finditer(normalized)], is_integer)
    try:
        value = parser.parse_sum()
    except Refusal:  # an ambiguous number, which has its own message
        raise
    except (ValueError, ArithmeticError):
        value = math.nan
    if parser.tokens or not math.isfinite(value):
        raise Refusal(f"{quote_input(text)} is not a number. Write one such as 0.5, 1/2, 4^2 or log 2")
    return value


class _ExpressionParser:
    """Each method consumes one grammar rule from the start of `tokens`, and returns its value."""

    def __init__(self, tokens: list[str], is_integer: bool) -> None:
        self.tokens = tokens
        self.is_integer = is_integer and len(tokens) == 1  # an operand may be fractional

    def accept_token(self, *expected: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in expected else ""

    def parse_sum(self) -> float:
        value = self.parse_product()
        while operator := self.accept_token("+", "-"):
            value += self.parse_product() * (1 if operator == "+" else -1)
        return value

    def parse_product(self) -> float:
        value = self.parse_power()
        while self.tokens and self.tokens[0] in ("*", "/", "(", *_FUNCTIONS):
            is_division = self.accept_token("*", "/") == "/"
            operand = self.parse_power()
            value = value / operand if is_division else value * operand
        return value

    def parse_power(self) -> float:
        if sign := self.accept_token("+", "-"):
            return self.parse_power() * (1 if sign == "+" else -1)
        base = self.parse_atom()
        return math.pow(base, self.parse_power()) if self.accept_token("^") else base

    def parse_atom(self) -> float:
        if name := self.accept_token(*_FUNCTIONS):
            return _FUNCTIONS[name](self.parse_atom() if self.tokens[:1] == ["("] else self.parse_power())
        if self.accept_token("("):
            value = self.parse_sum()
            if not self.accept_token(")"):
                raise ValueError("unclosed parenthesis")
            return value
        token = self.tokens.pop(0) if self.tokens else ""
        if mixed := _MIXED_NUMBER.fullmatch(token):
            numerator, denominator = mixed[2].split("/")
            return int(mixed[1]) + int(numerator) / int(denominator)
        if not re.match(r"\.?[\d¼-¾⅐-⅞]", token):
            raise ValueError("expected a number")
        return parse_number(token, self.is_integer)
