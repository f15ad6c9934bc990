"""Number formats. Each function but `format_exact` takes a number, or a column of them (see slider_frames.py)."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial, wraps

from oracle_core.validation import MAX_COUNT

from .slider_frames import format_per_frame

_ROUND_UP_FACTOR = 1 + 1e-14  # rounds 15/800 = 0.01875 up, as on paper, though its float lies just below
_MAX_EXTRA_DIGITS = 12
_FREQUENCY_PHRASES = {0.5: "half the time", 0.2: "4 times in 5", 0.1: "9 times in 10", 0.05: "19 times in 20"}


def _accept_columns(formatter: Callable[..., str]) -> Callable[..., str]:
    """Let `formatter`, which takes scalars, take a column in place of any of them."""
    return wraps(formatter)(partial(format_per_frame, formatter))


def format_exact(value: float) -> str:
    """Return the shortest text that parses back to `value`."""
    return _shorten_exponent(repr(float(value)).removesuffix(".0"))


@_accept_columns
def format_result(value: float) -> str:
    """Format a result with four decimals, and never fewer than three significant digits."""
    return _format_digits(value)


def _format_digits(value: float, extra_digits: int = 0) -> str:
    magnitude = abs(value)
    if 0.01 <= magnitude < 1e7:
        return f"{value * _ROUND_UP_FACTOR:.{4 + extra_digits}f}"
    if 1e-5 <= magnitude < 0.01:
        decimals = 2 - math.floor(math.log10(magnitude * _ROUND_UP_FACTOR))
        return f"{value * _ROUND_UP_FACTOR:.{decimals + extra_digits}f}"
    if magnitude == 0:
        return "0.0000"
    return _shorten_exponent(f"{value:.{3 + extra_digits}e}")


@_accept_columns
def format_compared(value: float, other: float) -> str:
    """Format a result with enough digits that its order relative to `other` stays visible."""
    if abs(value - other) <= 1e-13 * abs(other) or abs(value - other) > 0.02 * abs(other):
        return _format_digits(value)  # equal up to rounding error, or distinct in the default format
    for extra_digits in range(_MAX_EXTRA_DIGITS):
        text = _format_digits(value, extra_digits)
        displayed = float(text)
        keeps_order = displayed > other if value > other else displayed < other
        if keeps_order and text != _format_digits(other, extra_digits):
            return text
    return format_exact(value)


@_accept_columns
def format_rounded_down(value: float) -> str:
    """Format an upper limit to four significant digits, rounded down so that the text is itself within the limit."""
    if value < 1e-300:
        return "0"
    unit = 10.0 ** (math.floor(math.log10(value)) - 3)
    return _shorten_exponent(f"{math.floor(value / unit) * unit:.4g}")


@_accept_columns
def format_parameter(value: float) -> str:
    """Format a parameter's value with up to ten significant digits and no trailing zeros."""
    return _shorten_exponent(f"{value:.10g}")


@_accept_columns
def format_integer(value: float) -> str:
    return f"{value:,.0f}" if value < MAX_COUNT else "10¹²"


@_accept_columns
def format_count(count: float, noun: str) -> str:
    """Format a count with its noun: "1 model", "1,000 models"."""
    return f"1 {noun}" if count == 1 else f"{format_integer(count)} {noun}s"


@_accept_columns
def format_percent(fraction: float) -> str:
    """Format a percentage to three significant digits; a fraction below 1 never gives 100%."""
    if 0.9995 <= fraction < 1:
        return "over 99.9%"
    return _shorten_exponent(f"{100 * fraction:.3g}") + "%"


@_accept_columns
def format_confidence(delta: float) -> str:
    """Format 1 − δ as a percentage, such as "95%"."""
    if delta < 1e-9:
        return f"1 − {format_parameter(delta)}"
    percentage = (1 - Decimal(repr(float(delta)))) * 100  # in binary, the subtraction would expose δ's rounding error
    return _shorten_exponent(f"{float(percentage):.12g}") + "%"


@_accept_columns
def format_frequency(delta: float) -> str:
    """Format 1 − δ as a phrase to follow "at least": "9 times in 10", or "97% of the time"."""
    return _FREQUENCY_PHRASES.get(delta) or f"{format_confidence(delta)} of the time"


def _shorten_exponent(text: str) -> str:
    if "e" not in text:
        return text
    digits, exponent = text.split("e")
    return f"{digits}e{int(exponent)}"
