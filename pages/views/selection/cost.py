"""Estimates of CPU time in milliseconds. They order requests and size batches, and never affect a result."""

import numpy as np

from oracle_core.validation import Numbers
from oracle_ui.framework.parameters import Values

from .parameters import M, N, shows_class_tab
from .situation import TRIAL_COUNT, Situation

_LAW_MS = 2.3e-4  # for each count in each likely winner's range
_HARDEST_GAP_MS = 1.3e-3  # times √n
_TRIAL_MS = 7e-5  # for each model in each simulated sample
_SCORE_MS = 1.5e-3  # to draw and encode one model's score
_CLASS_COUNT_MS = 2e-4  # for each bar of the class's binomial distribution


def estimate_view_cost(values: Values) -> float:
    situation = Situation.from_values(values)
    if situation.n > N.stops[-1] or situation.M > M.stops[-1]:  # refused at once
        return 3
    cost = 3 + _estimate_sample_cost(situation)
    if values["truth"]:
        cost += 5 + _estimate_law_cost(situation) + _TRIAL_MS * TRIAL_COUNT * situation.M
    return float(cost)


def estimate_frame_cost(values: Values) -> Numbers:
    situation = Situation.from_values(values)
    cost = 0.05 + _estimate_sample_cost(situation)
    if values["truth"] and situation.normalize_delta().is_dragged:  # otherwise the law is memoized
        cost = cost + _estimate_law_cost(situation)
    return cost + (_CLASS_COUNT_MS * values["phones"] if shows_class_tab(values) else 0)


def _estimate_sample_cost(situation: Situation) -> Numbers:
    """This uses only n and the number of scores, so that neither delays nor batch sizes reveal a hidden truth."""
    return _HARDEST_GAP_MS * np.sqrt(situation.n) + _SCORE_MS * situation.M


def _estimate_law_cost(situation: Situation) -> Numbers:
    """The sums run over O(√n) counts for each distinct risk that has a chance to win, twice if ε > 0."""
    root_n, contender_count = np.sqrt(situation.n), 2
    if situation.name == "spread":
        reach = np.minimum(situation.epsilon, 1) + 6 / root_n
        contender_count = situation.M * reach / np.maximum(situation.width, reach)
    return _LAW_MS * (root_n + 6) * contender_count * np.where(situation.epsilon > 0, 2, 1)
