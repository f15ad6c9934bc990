"""The parameters that several pages share. Sliders, text boxes, links and examples all use these declarations."""

from dataclasses import replace

import numpy as np

from oracle_core import validation
from oracle_core.experiment import SAMPLE_SIZE
from oracle_ui.framework.parameters import Number, Parameter, Seed, Snapshot, Switch

_COARSE_MANTISSAS = (1, 1.1, 1.2, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)
_FINE_MANTISSAS = (*np.arange(1, 2, 0.05), *np.arange(2, 4, 0.1), *np.arange(4, 10, 0.25))


def make_log_stops(
    low: float, high: float, whole: bool = False, digits: tuple[float, ...] = _COARSE_MANTISSAS
) -> tuple[float, ...]:
    """Return the slider stops from `low` to `high`: each of `digits` times each power of ten."""
    stops = [float(f"{mantissa:.2f}e{power}") for power in range(-6, 8) for mantissa in digits]
    if whole:
        stops = [stop for stop in stops if stop.is_integer()]
    return tuple(stop for stop in stops if low <= stop <= high)


def make_linear_stops(low: float, high: float, step: float) -> tuple[float, ...]:
    steps = round((high - low) / step)
    return tuple(round(low + k * step, 6) for k in range(steps + 1))


_COUNT_STOPS = make_log_stops(1, 1e7, whole=True)
N = Number("n", "n", "examples", validation.COUNT, _COUNT_STOPS, True, glossary_key="example", color="penalty")
SAMPLE_N = replace(N, stops=make_log_stops(1, SAMPLE_SIZE.high, whole=True))  # where a page needs a sample or its law
M = replace(N, key="M", symbol="M", label="models tried", stops=make_log_stops(1, 1e6, True), glossary_key="model")
DELTA = Number(
    "delta",
    "δ",
    "chance of failure",
    validation.OPEN_UNIT_INTERVAL,
    make_log_stops(1e-6, 0.5),
    True,
    glossary_key="delta",
    color="penalty",
)
EPSILON = Number(
    "epsilon",
    "ε",
    "tolerance",
    validation.NON_NEGATIVE,
    make_linear_stops(0, 0.3, 0.0025),
    glossary_key="tolerance",
    color="optimization",
)
ETA = Number(
    "eta", "η", "free parameter", validation.OPEN_UNIT_INTERVAL, make_linear_stops(0.01, 0.99, 0.01), glossary_key="eta"
)
B = Number(
    "B",
    "B",
    "range of values",
    validation.HALF_WIDTH,
    make_log_stops(0.05, 5, digits=_FINE_MANTISSAS),
    True,
    glossary_key="range",
    color="penalty",
)
R_STAR = Number(
    "r_star",
    "R*",
    "the oracle’s risk",
    validation.NON_NEGATIVE,
    make_linear_stops(0, 1, 0.01),
    glossary_key="oracle",
    color="oracle",
)
SHARP = Switch("sharp", "", "Sharp form", glossary_key="sharp")
SEED = Seed("seed", "Seed", "of the sample", validation.SEED, glossary_key="seed")
TRUTH = Switch("truth", "", "Show the truth")

QUANTITIES: dict[str, Parameter] = {
    parameter.key: parameter for parameter in (N, M, DELTA, EPSILON, ETA, B, R_STAR, SHARP)
}
PIN = Snapshot("pin", "", "Pinned setting", QUANTITIES, is_sticky=True)
