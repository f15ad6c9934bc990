"""The mixture and the winner on the page's samples, for one setting or for every frame of a drag."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from oracle_core import Dictionary
from oracle_core.aggregation import compute_aggregation_bound
from oracle_core.aggregation.simulation import AggregationTrials, simulate_aggregation
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import select_per_frame
from oracle_ui.server.cache import memoize
from pages.views.sampling.fitting import fit_dictionaries

TRIAL_COUNT = 100
_MIN_RELATIVE_GAIN = 1e-3  # of R*; a smaller difference between two risks is reported as negligible


@dataclass(frozen=True, eq=False)
class MixtureComparison:
    """Each array has one row per frame, or one row for all. M in `values` is a scalar."""

    values: Values

    @cached_property
    def dictionaries(self) -> list[Dictionary]:
        return fit_dictionaries(self.values)

    @cached_property
    def sample(self) -> AggregationTrials:
        """The outcome on the sample that the picture shows."""
        return self._simulate_trials(1)

    @cached_property
    def repeats(self) -> AggregationTrials:
        return self._simulate_trials(TRIAL_COUNT)

    @property
    def L(self) -> Array:
        return np.array([[dictionary.L] for dictionary in self.dictionaries])

    def format_verdict(self, gain: Array) -> str:
        """Complete "Here averaging …", where `gain` is the winner's risk minus the mixture's."""
        r_star = np.array([[dictionary.r_star] for dictionary in self.dictionaries])
        is_negligible = np.abs(gain) <= _MIN_RELATIVE_GAIN * r_star + 1e-12
        return select_per_frame(
            is_negligible, "gains next to nothing", select_per_frame(gain > 0, "pays", "does worse")
        )

    def compute_bound(self, n: Numbers, epsilon: Numbers = 0) -> Array:
        """Return the aggregation bound on the mixture's excess."""
        return compute_aggregation_bound(n, self.values["M"], self.values["delta"], self.L, 0, epsilon).excess

    def _simulate_trials(self, trials: int) -> AggregationTrials:
        n, seed, epsilon = self.values["n"], self.values["seed"], self.values["solver_gap"]
        simulate = _simulate_memoized if len(self.dictionaries) == 1 else simulate_aggregation
        results = [simulate(dictionary, n, trials, seed, epsilon) for dictionary in self.dictionaries]
        return AggregationTrials(
            *(np.concatenate([getattr(result, field.name) for result in results]) for field in fields(results[0]))
        )


_simulate_memoized = memoize(simulate_aggregation)


def estimate_trial_cost(values: Values) -> Numbers:
    """Return the milliseconds of CPU to fit the mixture on one sample, excluding the draws."""
    return 0.025 + 3e-5 * values["M"] ** 2
