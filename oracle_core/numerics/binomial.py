"""The binomial distribution S ~ Binomial(n, risk) without SciPy. Arguments broadcast; counts are floats."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..validation import Array, Numbers

BELOW_ONE = 1 - 2**-53  # the largest float under 1
_MIN_PROBABILITY = 1e-307  # replaces a probability of 0, so that every logarithm is finite
_LOG_DECAY = 38.0  # a tail integral is truncated where its integrand has decayed by e⁻³⁸ = 3e-17
_QUADRATURE_BATCH_SIZE = 1024  # 1024 × 32 nodes fit in the CPU cache
_ROOTS, _WEIGHTS = np.polynomial.legendre.leggauss(32)
_NODES = (_ROOTS[:, None] + 1) / 2  # mapped from [−1, 1] to [0, 1]
_STIRLING_TABLE = np.array([0] + [math.log(math.factorial(k) / k**k) + k for k in range(1, 21)])


def _compute_tail_radius(n: Numbers, risk: Numbers, exponent: Numbers) -> Numbers:
    """Return the deviation from the mean that has one-sided probability below exp(−`exponent`), by Bernstein."""
    return np.sqrt(2 * n * risk * (1 - risk) * exponent) + 2 * exponent / 3


def compute_min_count(n: Numbers, risk: Numbers, exponent: Numbers) -> Numbers:
    """Return a count k with P(S < k) ≤ exp(−`exponent`)."""
    return np.maximum(np.floor(n * risk - _compute_tail_radius(n, risk, exponent)), 0)


def compute_max_count(n: Numbers, risk: Numbers, exponent: Numbers) -> Numbers:
    """Return a count k with P(S > k) ≤ exp(−`exponent`)."""
    return np.minimum(np.ceil(n * risk + _compute_tail_radius(n, risk, exponent)), n)


def compute_pmf(count: Numbers, n: Numbers, risk: Numbers) -> Array:
    """Return P(S = `count`), for 0 ≤ `count` ≤ `n`."""
    return np.exp(_compute_log_pmf(count, n, *_compute_p_and_q(risk)))


def compute_cdf(count: Numbers, n: Numbers, risk: Numbers) -> Array:
    """Return P(S ≤ `count`) for any integer `count`, with full relative accuracy in the tail."""
    return _compute_cdf(count, n, *_compute_p_and_q(risk))


def compute_upper_tail(count: Numbers, n: Numbers, risk: Numbers) -> Array:
    """Return P(S ≥ `count`) for any integer `count`, with full relative accuracy in the tail."""
    p, q = _compute_p_and_q(risk)
    return _compute_cdf(n - count, n, q, p)


@dataclass(frozen=True, eq=False)
class CountWindow:
    """Consecutive counts along the last axis. The recurrence is 20 times faster than evaluating each count."""

    first: Array
    n: Array
    log_coefficients: Array  # log C(n, count) − log C(n, first), which every risk shares

    @classmethod
    def from_start(cls, first: Array, width: int, n: Array) -> "CountWindow":
        """Create the window of `width` counts from `first`. The last axis of `first` and of `n` has length 1."""
        later_counts = first + np.arange(1.0, width)
        with np.errstate(divide="ignore"):  # counts above n have probability 0
            log_ratios = np.log(np.maximum(n + 1 - later_counts, 0) / later_counts)
        log_first = np.where(first <= n, 0, -np.inf)
        return cls(first, n, np.concatenate([log_first, log_ratios], axis=-1).cumsum(axis=-1))

    @property
    def offsets(self) -> Array:
        """The offset of each count from `first`."""
        return np.arange(self.log_coefficients.shape[-1], dtype=float)

    def compute_pmf(self, risk: Array) -> Array:
        """Return P(S = s) for each count s."""
        p, q = _compute_p_and_q(risk)
        logs = self.offsets * np.log(p / q)
        logs += self.log_coefficients
        logs += _compute_log_pmf(np.minimum(self.first, self.n), self.n, p, q)
        return np.exp(logs, out=logs)

    def compute_cdf(self, risk: Array, pmf: Array) -> Array:
        """Return P(S ≤ s) for s = `first` − 1 and each count, given the `pmf` at the same `risk`."""
        cdf = np.concatenate([compute_cdf(self.first - 1, self.n, risk), pmf], axis=-1)
        np.cumsum(cdf, axis=-1, out=cdf)
        np.copyto(cdf[..., 1:], 1, where=self.offsets >= self.n - self.first)
        return cdf


def compute_quantile(level: Numbers, n: Numbers, risk: Numbers) -> Array:
    """Return the smallest count with P(S ≤ count) ≥ `level`, for `level` > 0."""
    z = np.vectorize(NormalDist().inv_cdf, otypes=[float])(np.minimum(level, BELOW_ONE))
    skew = (1 - 2 * risk) * (z**2 - 1) / 6
    guess = np.round(n * risk + z * np.sqrt(n * risk * (1 - risk)) + skew)  # Cornish–Fisher estimate
    counts = np.where(risk > 0, np.clip(guess, 0, n), 0)
    is_random = np.broadcast_to(risk > 0, counts.shape)
    count, level, n, risk = (part[is_random] for part in np.broadcast_arrays(counts, level, n, risk))

    cdf = compute_cdf(count, n, risk)
    too_low = np.flatnonzero(cdf < level)
    too_high = np.flatnonzero((cdf - compute_pmf(count, n, risk) >= level) & (count > 0))
    while too_low.size:
        count[too_low] += 1
        too_low = too_low[compute_cdf(count[too_low], n[too_low], risk[too_low]) < level[too_low]]
    while too_high.size:
        count[too_high] -= 1
        too_high = too_high[compute_cdf(count[too_high] - 1, n[too_high], risk[too_high]) >= level[too_high]]
    counts[is_random] = count
    return counts


def _compute_p_and_q(risk: Numbers) -> tuple[Array, Array]:
    """Return p and q = 1 − p, both positive. Recomputing p as 1 − q would lose precision for small p."""
    return np.maximum(risk, _MIN_PROBABILITY), np.maximum(1 - risk, _MIN_PROBABILITY)


def _compute_log_pmf(count: Numbers, n: Numbers, p: Array, q: Array) -> Array:
    """Return log P(S = `count`) in Loader's saddle-point form, which avoids cancellation between the factorials."""
    remainders = (
        _compute_stirling_remainder(n) - _compute_stirling_remainder(count) - _compute_stirling_remainder(n - count)
    )
    return remainders - _compute_deviance(count, n * p) - _compute_deviance(n - count, n * q)


def _compute_stirling_remainder(k: Numbers) -> Array:
    """Return log k! − (k log k − k): tabulated for small k, otherwise from Stirling's series."""
    max_tabulated = len(_STIRLING_TABLE) - 1
    tabulated = _STIRLING_TABLE[np.minimum(k, max_tabulated).astype(np.intp)]
    large = np.maximum(k, float(max_tabulated))
    x = 1 / large**2
    series = (1 / 12 - x * (1 / 360 - x * (1 / 1260 - x * (1 / 1680 - x / 1188)))) / large
    return np.where(k <= max_tabulated, tabulated, np.log(2 * np.pi * large) / 2 + series)


def _compute_deviance(count: Numbers, mean: Array) -> Array:
    """Return count · log(count / mean) − (count − mean), with 0 · log 0 = 0."""
    return count * np.log1p((np.maximum(count, 1) - mean) / mean) - (count - mean)


def _compute_cdf(count: Numbers, n: Numbers, p: Array, q: Array) -> Array:
    count, n, p, q = np.broadcast_arrays(count, n, p, q)
    cdf = np.where(count < 0, 0.0, 1.0)
    is_interior = (count >= 0) & (count < n)
    if is_interior.any():
        count, n, p, q = count[is_interior], n[is_interior], p[is_interior], q[is_interior]
        # Compute the tail that lies away from the mean. An upper tail of S is a lower tail of n − S.
        is_lower = count + 1 <= (n + 1) * p
        tail_count = np.where(is_lower, count, n - 1 - count)
        tail = _integrate_lower_tail(tail_count, n, np.where(is_lower, p, q), np.where(is_lower, q, p))
        cdf[is_interior] = np.where(is_lower, tail, 1 - tail)
    return cdf


def _integrate_lower_tail(count: Array, n: Array, p: Array, q: Array) -> Array:
    """P(S ≤ k) = P(S = k) · (n − k) · ∫₀¹ (1 + vq/p)ᵏ (1 − v)ⁿ⁻ᵏ⁻¹ dv, for k below the mean.

    The integrand decays smoothly from 1, so 32-point Gauss–Legendre quadrature suffices for every n.
    """
    # The log integrand is below −_LOG_DECAY from the positive root of nq·v²/2 + slope·v − p·_LOG_DECAY.
    slope = (n - 1) * p - count - q * _LOG_DECAY
    end = 2 * p * _LOG_DECAY / np.maximum(slope + np.sqrt(slope**2 + 2 * n * p * q * _LOG_DECAY), 2 * p * _LOG_DECAY)
    integral = np.empty(len(count))
    for start in range(0, len(count), _QUADRATURE_BATCH_SIZE):
        batch = slice(start, start + _QUADRATURE_BATCH_SIZE)
        v = _NODES * end[batch]
        logs = count[batch] * np.log1p(v * (q[batch] / p[batch])) + (n[batch] - 1 - count[batch]) * np.log1p(-v)
        integral[batch] = end[batch] * np.einsum("i,ij->j", _WEIGHTS / 2, np.exp(logs))
    return np.exp(_compute_log_pmf(count, n, p, q)) * (n - count) * integral
