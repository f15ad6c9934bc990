"""Argument validation and predicates for solving a bound for one of its parameters."""

import inspect
import reprlib
from collections.abc import Callable

import numpy as np

from ..validation import POSITIVE, Array, Numbers, Refusal, check_shapes, get_first_match, is_all_true, unwrap_scalar
from .base import Bound

BoundFunction = Callable[..., Bound]


class UnreachableTarget(Refusal):
    """No valid parameter value meets the target excess."""


class InverseProblem:
    """The inequality `bound(**rest).excess` ≤ `excess`, in the parameter named `unknown`.

    `optimal_value` is the value of `unknown` that minimizes the excess, so it decides whether a solution exists.
    If none does and `otherwise` is None, the constructor raises `UnreachableTarget`.
    """

    def __init__(
        self,
        bound: BoundFunction,
        unknown: str,
        optimal_value: int,
        excess: Numbers,
        otherwise: float | None,
        rest: dict[str, Numbers],
    ) -> None:
        target = POSITIVE.check_values("excess", excess)
        if unknown in rest:
            raise Refusal(f"{unknown} must be omitted: this function solves for it.")
        if otherwise is not None and not _is_number(otherwise):
            raise Refusal(f"otherwise must be a single number, not {reprlib.repr(otherwise)}.")
        self.optimal_bound = _call_bound_checked(bound, rest | {unknown: optimal_value})
        if isinstance(target, np.ndarray):
            check_shapes(excess=target, **{name: np.asarray(value) for name, value in rest.items()})

        self.bound, self.unknown, self.optimal_value = bound, unknown, optimal_value
        self.otherwise, self.rest = otherwise, rest
        self.is_reachable = np.less_equal(self.optimal_bound.excess, target)
        self.target = np.full(self.is_reachable.shape, target)  # broadcast to the result's shape
        if otherwise is None and not is_all_true(self.is_reachable):
            raise self._make_unreachable_error()

    def compute_excess(self, values: Array) -> Array:
        return self.bound(**self.rest, **{self.unknown: values}).excess

    def meets_target(self, values: Array) -> Array:
        return self.compute_excess(values) <= self.target

    def misses_target(self, values: Array) -> Array:
        return self.compute_excess(values) > self.target

    def apply_fallback(self, solution: Array) -> Numbers:
        """Return `solution`, with `otherwise` wherever the target is unreachable."""
        if self.otherwise is None:
            return unwrap_scalar(solution)
        return unwrap_scalar(np.where(self.is_reachable, solution, self.otherwise))

    def _make_unreachable_error(self) -> UnreachableTarget:
        """Describe the first unreachable target."""
        fields = self.target, self.optimal_bound.excess, self.optimal_bound.floor
        target, excess, floor = (get_first_match(~self.is_reachable, field) for field in fields)
        reason = f"the floor is {excess:.6g}, at {self.unknown} = {self.optimal_value}"
        if self.unknown == "n":
            reason = "it would take n above 10¹²" if target > floor else f"the floor is {floor:.6g}, however large n is"
        return UnreachableTarget(f"No {self.unknown} gives excess = {target:.6g}: {reason}.")


def _is_number(value: object) -> bool:
    return np.isscalar(value) and np.asarray(value).dtype.kind in "iuf"


def _call_bound_checked(bound: BoundFunction, arguments: dict[str, Numbers]) -> Bound:
    """Call the user's `bound`; raise `Refusal` unless it accepts `arguments` and returns a `Bound`."""
    if not callable(bound):
        raise _make_bound_error(bound)
    try:
        result = bound(**arguments)
    except TypeError:
        _check_arguments(bound, arguments)  # `inspect.signature` is slow, so only after a failure
        raise  # the signature matches, so the TypeError came from inside `bound`
    if not isinstance(result, Bound):
        raise _make_bound_error(bound)
    return result


def _check_arguments(bound: BoundFunction, arguments: dict[str, Numbers]) -> None:
    try:
        signature = inspect.signature(bound)
    except ValueError:  # some built-in functions have no signature
        raise _make_bound_error(bound) from None
    try:
        signature.bind_partial(**arguments)  # reports an unexpected argument before a missing one
        signature.bind(**arguments)
    except TypeError as error:
        raise Refusal(f"bound = {_get_function_name(bound)} cannot take these arguments: {error}.") from None


def _make_bound_error(bound: object) -> Refusal:
    return Refusal(
        f"bound must be a function that returns a Bound, such as hoeffding_bound, not {_get_function_name(bound)}."
    )


def _get_function_name(bound: object) -> str:
    return getattr(bound, "__name__", reprlib.repr(bound))
