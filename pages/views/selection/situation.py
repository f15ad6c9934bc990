"""The models' true risks under the page's values, and the core's calls for them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oracle_core import Refusal, deviation_bound, hardest_gap
from oracle_core.experiment import CONSTANT_RISKS, spread_risks, tied_risks
from oracle_core.law_batch import Laws, constant_predictors_laws, excess_laws
from oracle_core.sample import Sample, draw_constant_predictors, draw_sample
from oracle_core.selection.simulation import Trials, run_constant_predictor_trials, run_trials
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.number_format import format_integer, format_parameter
from oracle_ui.framework.parameters import Values
from oracle_ui.server.cache import memoize

from .parameters import M, N

TRIAL_COUNT = 2000
COIN_FLIP_RISK = 0.5


@dataclass(frozen=True)
class Situation:
    """One setting, or the frames of a drag if a field is a column."""

    name: str
    n: Numbers
    M: Numbers
    r_star: Numbers
    width: Numbers  # the worst risk minus the best, where a slider sets that; otherwise 0
    delta: Numbers
    epsilon: Numbers

    @classmethod
    def from_values(cls, values: Values) -> "Situation":
        overrides: dict[str, Values] = {
            "spread": {"width": values["spread"]},
            "ties": {"width": values["gap"]},
            "useless": {"r_star": COIN_FLIP_RISK},
            "hardest": {},
            "constants": {"M": len(CONSTANT_RISKS), "r_star": float(CONSTANT_RISKS.min())},
        }
        fields = {key: values[key] for key in ("n", "M", "r_star", "delta", "epsilon")} | {"width": 0.0}
        return cls(values["situation"], **fields | overrides[values["situation"]])

    @property
    def bound_values(self) -> Values:
        """The values that a theorem takes."""
        return {"n": self.n, "M": self.M, "delta": self.delta, "epsilon": self.epsilon, "r_star": self.r_star}

    @property
    def is_dragged(self) -> bool:
        return any(isinstance(value, np.ndarray) for value in (self.width, *self.bound_values.values()))

    @property
    def is_impossible(self) -> Numbers:
        """Whether some risk would exceed 1."""
        max_risk = np.round(np.minimum(self.r_star, 1) + self.width, 14)
        return (self.r_star > 1) | ((self.M > 1) & (max_risk > 1))

    def check_limits(self) -> None:
        """Raise a `Refusal` if n or M exceeds the page's limit, or a risk exceeds 1."""
        for slider, value in ((N, self.n), (M, self.M)):
            if np.any(value > slider.stops[-1]):
                raise Refusal(
                    f"{slider.symbol} = {format_integer(value)} is past this page’s limit of "
                    f"{format_integer(slider.stops[-1])}. It is kept for the other pages; lower it to go on here."
                )
        if np.any(self.is_impossible):
            r_star = format_parameter(self.r_star)
            if self.name == "hardest":
                raise Refusal(f"R* = {r_star} is above 1, the largest loss here. Lower it.")
            raise Refusal(f"R* = {r_star} and {format_parameter(self.width)} more would put a risk above 1.")

    @cached_property
    def hardest_gap(self) -> Numbers:
        return hardest_gap(**self.bound_values)

    @cached_property
    def risks(self) -> Array:
        if self.name == "constants":
            return CONSTANT_RISKS
        if self.name == "spread":
            return spread_risks(self.M, self.r_star, self.width)
        return tied_risks(self.M, self.r_star, self.hardest_gap if self.name == "hardest" else self.width)

    def normalize_delta(self) -> "Situation":
        """Return a situation with the same risks that is equal for every δ. Only the hardest gap depends on δ."""
        return self if self.name == "hardest" else replace(self, delta=0.5)

    def compute_half_width(self, band: str) -> Numbers:
        """Return the half-width of each model's interval. It is that of "union" if no interval is drawn."""
        return deviation_bound(self.n, 1 if band == "single" else self.M, self.delta)

    def draw_sample(self, seed: int) -> Sample:
        if self.name == "constants":
            return draw_constant_predictors(self.n, seed)
        return draw_sample(self.risks, self.n, seed)

    @memoize
    def compute_laws(self) -> Laws:
        if self.name == "constants":
            return constant_predictors_laws(self.n, self.epsilon)
        return excess_laws(self.risks, self.n, self.epsilon)

    @memoize
    def run_trials(self, seed: int) -> Trials:
        if self.name == "constants":
            return run_constant_predictor_trials(self.n, self.epsilon, TRIAL_COUNT, seed)
        return run_trials(self.risks, self.n, self.epsilon, TRIAL_COUNT, seed)
