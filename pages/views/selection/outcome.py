"""Everything that is computed for a situation whose truth is shown."""

from functools import cached_property, reduce

import numpy as np

from oracle_core.selection.simulation import Trials
from oracle_core.validation import Numbers
from oracle_ui.framework.number_format import format_percent
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from pages.theorems import THEOREMS
from pages.theorems.theorem import Theorem
from pages.views.sampling.level_markers import ExcessLevel

from .observed_scores import take_per_frame
from .situation import Situation

MIN_PROBABILITY = 1e-11  # the law is accurate to about 1e-12


class Outcome:
    """One sample's winner, and the exact law of the excess over all samples."""

    def __init__(self, situation: Situation, seed: int) -> None:
        self.situation, self.seed = situation, seed
        self.sample = situation.draw_sample(seed)
        self.winner = self.sample.selected(situation.epsilon)
        self.excess = take_per_frame(self.sample.risks, self.winner) - situation.r_star
        self.laws = situation.normalize_delta().compute_laws()
        self.quantile_delta = np.maximum(situation.delta, MIN_PROBABILITY)
        self.quantile = self.laws.upper_quantile(self.quantile_delta)
        self.bounds = [
            ExcessLevel(name, theorem.color, theorem.compute_bound(values).excess)
            for name, theorem, values in list_bound_forms(situation)
        ]
        self.tightest_bound = reduce(np.minimum, (bound.excess for bound in self.bounds))

    @cached_property
    def error_probability_text(self) -> str:
        """How often a worse model wins."""
        return self.format_tail_probability(0)

    def run_trials(self) -> Trials:
        """Simulate the selection. No value may be a column."""
        return self.situation.normalize_delta().run_trials(self.seed)

    def format_tail_probability(self, level: Numbers) -> str:
        """Format the probability that the excess is above `level`."""
        return select_per_frame(level < self.laws.largest, format_probability(self.laws.exceeds(level)), "0%")


def list_bound_forms(situation: Situation) -> list[tuple[str, Theorem, Values]]:
    """Return the name, theorem and values of each bound, with its sharp form if it has one. η is tuned."""
    forms = [(theorem.label, theorem, situation.bound_values) for theorem in THEOREMS]
    sharp_values = situation.bound_values | {"sharp": True}
    return forms + [
        (f"Sharp {theorem.label.lower()}", theorem, sharp_values) for theorem in THEOREMS if "sharp" in theorem.keys
    ]


def format_probability(probability: Numbers) -> str:
    return format_per_frame(
        lambda value: format_percent(value) if value > MIN_PROBABILITY else f"under {format_percent(MIN_PROBABILITY)}",
        probability,
    )
