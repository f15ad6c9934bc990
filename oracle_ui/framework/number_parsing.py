"""Parses normalized numbers and lists of numbers, in the common notations."""

import re
import reprlib
import unicodedata

from oracle_core import Refusal

_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:(?P<mark>[, '’\u202f\xa0])\d{3})+")


def parse_number(text: str, is_integer: bool = False) -> float:
    """Parse 0.03, 0,03, 3e-2, 3%, 3/100, ½ or 7 211. With `is_integer`, 7,211 is unambiguous and accepted too."""
    normalized = _remove_digit_grouping(text.strip().replace("−", "-"), is_integer)
    numerator, slash, denominator = normalized.replace(",", ".").partition("/")
    try:
        number = _parse_decimal(numerator.strip())
        if slash:
            number /= float(denominator)
    except (ValueError, ZeroDivisionError):
        raise Refusal(f"{quote_input(text)} is not a number") from None
    return number + 0.0  # adding 0 turns −0 into 0


def parse_number_list(text: str) -> list[float]:
    """Split at spaces, semicolons or commas. A lone comma inside an item without a point is a decimal mark."""
    items = [item.strip(",") for item in re.split(r"[;\s]+", text.strip("[]() "))]
    items = [item for item in items if item]
    has_decimal_commas = len(items) > 1 and "." not in text
    numbers = []
    for item in items:
        if re.fullmatch("[01],[01]", item) and not has_decimal_commas:
            as_decimal, as_list = item.replace(",", "."), item.replace(",", ", ")
            raise Refusal(f"“{item}” could be one number or two: write “{as_decimal}” or “{as_list}”")
        is_comma_separated = "." in item or item.count(",") > 1
        numbers += [parse_number(part) for part in (item.split(",") if is_comma_separated else [item])]
    return numbers


def quote_input(text: str) -> str:
    """Return `text` shortened and quoted, for an error message."""
    if not text.strip():
        return "an empty entry"
    return f"“{reprlib.repr(text)[1:-1]}”"


def _remove_digit_grouping(normalized: str, is_integer: bool) -> str:
    grouped = _GROUPED_DIGITS.fullmatch(normalized)
    if grouped and not is_integer and normalized.count(",") == 1:
        raise Refusal(
            f"“{normalized}” could be {normalized.replace(',', '')} or {normalized.replace(',', '.')}: write one"
        )
    if grouped:
        return normalized.replace(grouped["mark"], "")
    if is_integer and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", normalized):
        raise Refusal(f"“{normalized}” is ambiguous: write it without the point")
    return normalized


def _parse_decimal(text: str) -> float:
    if text.endswith("%"):
        return float(text[:-1].strip() + "e-2")  # dividing by 100 could round twice
    if text and "VULGAR FRACTION" in unicodedata.name(text[-1], ""):
        integer_part = text[:-1].strip() or "0"
        if integer_part.isdecimal():
            return float(integer_part) + unicodedata.numeric(text[-1])
    return float(text)
