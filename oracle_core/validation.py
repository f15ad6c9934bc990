"""Argument validation: numeric domains, shape checks, and the exception that they raise."""

import itertools
import math
import reprlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Any  # a number, or an array of them: mypy cannot follow broadcasting

MAX_COUNT = 10**12
FLOAT32_EPSILON = 2.0**-23  # relative tolerance for a value at the end of its range that was stored as float32


class Refusal(ValueError):
    """Invalid input. The message names the argument and its value, and can be displayed to the user.

    Examples
    --------
    >>> OPEN_UNIT_INTERVAL.check_values("delta", 5)
    Traceback (most recent call last):
    oracle_core.validation.Refusal: delta must be a number strictly between 0 and 1, not 5.
    """


@dataclass(frozen=True)
class Domain:
    """The closed interval [`low`, `high`] of valid values. Error messages quote `description`."""

    description: str
    low: float
    high: float
    is_integer: bool = False

    def contains_values(self, value: Numbers) -> Numbers:
        """Return whether each value is in the domain; False for NaN."""
        is_in_range = (self.low <= value) & (value <= self.high)
        if self.is_integer:
            return is_in_range & (value == np.floor(value))
        return is_in_range

    def check_values(self, name: str, value: Numbers) -> Numbers:
        """Return `value` as a float or a float array; raise `Refusal` for its first invalid entry.

        Integers are converted too: floats are exact up to 10¹², whereas a 32-bit integer overflows.
        """
        if type(value) not in (float, int):
            return self._check_array(name, value)
        # Fast path for Python scalars: a tenth of the cost of `_check_array`.
        if not self.low <= value <= self.high or (self.is_integer and value % 1 != 0):
            raise self.make_error(name, value)
        return float(value)

    def check_scalar(self, name: str, value: Numbers) -> float:
        """Like `check_values`, but reject arrays."""
        checked = self.check_values(name, value)
        if not isinstance(checked, float):
            raise Refusal(f"{name} must be a single number, not {reprlib.repr(value)}.")
        return checked

    def check_vector(self, name: str, values: Numbers) -> Array:
        """Like `check_values`, but require a non-empty one-dimensional array."""
        checked = self.check_values(name, values)
        if np.ndim(checked) != 1 or len(checked) == 0:
            raise Refusal(f"{name} must be a list of one or more numbers, not {reprlib.repr(values)}.")
        return checked

    def make_error(self, name: str, value: object) -> Refusal:
        """Create the `Refusal` for an invalid `value` of the argument `name`."""
        return Refusal(f"{name} must be {self.description}, not {_format_value(value)}.")

    def _check_array(self, name: str, value: Numbers) -> Numbers:
        try:
            array = np.asarray(value)
        except ValueError:  # ragged nested list
            raise self.make_error(name, value) from None
        if array.dtype.kind not in "iuf":
            raise self.make_error(name, value)
        array = array.astype(float, copy=False)
        is_valid = self.contains_values(array)
        if not is_valid.all():
            raise self.make_error(name, get_first_match(~is_valid, array))
        return array if array.ndim else float(array)


def make_integer_domain(low: int, high: int) -> Domain:
    """Create the domain of the integers from `low` to `high`, inclusive."""
    return Domain(f"a whole number from {low:,} to {high:,}", low, high, is_integer=True)


_SMALLEST_FLOAT = math.ulp(0)
COUNT = Domain("a whole number from 1 to 10¹²", 1, MAX_COUNT, is_integer=True)
OPEN_UNIT_INTERVAL = Domain("a number strictly between 0 and 1", _SMALLEST_FLOAT, math.nextafter(1, 0))
UNIT_INTERVAL = Domain("a number from 0 to 1", 0, 1)
NON_NEGATIVE = Domain("a number from 0 to 1e300", 0, 1e300)
POSITIVE = Domain("a number above 0, up to 1e300", _SMALLEST_FLOAT, 1e300)
HALF_WIDTH = Domain("a number from 1e-100 to 1e100", 1e-100, 1e100)  # so that 4B² is a LOSS_BOUND
# Below 1e-250, L·log(M/δ)/n can underflow and lose precision.
LOSS_BOUND = Domain("a number from 1e-250 to 1e300", 1e-250, 1e300)
SEED = make_integer_domain(0, 2**32 - 1)


def check_index(name: str, index: Numbers, count: int) -> int:
    """Return `index` as an int; raise `Refusal` unless 0 ≤ `index` < `count`."""
    return int(make_integer_domain(0, count - 1).check_scalar(name, index))


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value`; raise `Refusal` unless it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        choice_list = ", ".join(repr(choice) for choice in choices)
        raise Refusal(f"{name} must be one of {choice_list}, not {_format_value(value)}.")
    return value


def check_boolean(name: str, value: object) -> bool:
    """Return `value` as a bool; only True, False, 1 and 0 are accepted."""
    if not np.isscalar(value) or value not in (True, False):
        raise Refusal(f"{name} must be True or False, not {_format_value(value)}.")
    return bool(value)


def check_shapes(**checked: Numbers) -> None:
    """Raise `Refusal`, naming the first incompatible pair, unless the arrays broadcast."""
    shapes = {name: value.shape for name, value in checked.items() if isinstance(value, np.ndarray)}
    for first, second in itertools.combinations(shapes, 2):
        for first_size, second_size in zip(shapes[first][::-1], shapes[second][::-1], strict=False):
            if first_size != second_size and 1 not in (first_size, second_size):
                raise Refusal(
                    f"{first} and {second} must have shapes that broadcast, not {shapes[first]} and {shapes[second]}."
                )


def is_all_true(condition: Numbers) -> bool:
    """Equivalent to `np.all`, with a fast path for scalars."""
    return bool(condition.all() if isinstance(condition, np.ndarray) else condition)


def is_any_true(condition: Numbers) -> bool:
    """Equivalent to `np.any`, with a fast path for scalars."""
    return bool(condition.any() if isinstance(condition, np.ndarray) else condition)


def get_first_match(condition: Numbers, values: Numbers) -> float:
    """Return the first element of `values`, broadcast against `condition`, where `condition` is true."""
    return np.broadcast_to(values, np.shape(condition))[condition].flat[0].item()


def unwrap_scalar(value: Numbers) -> Numbers:
    """Convert a zero-dimensional NumPy value to a Python scalar; return other values unchanged."""
    if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
        return value.item()
    return value


def _format_value(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 1024:  # `repr` raises ValueError for very large integers
        return "a number of over 300 digits"
    return reprlib.repr(value)
