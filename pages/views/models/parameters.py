"""The page's parameters, tabs and controls."""

from oracle_ui.framework.page import Control, More
from oracle_ui.framework.parameters import Switch, Values
from pages.parameters.shared import DELTA, EPSILON, ETA, SEED, TRUTH
from pages.views.sampling.parameters import (
    DICTIONARY_DEFAULTS,
    FAMILY,
    FIT_SEED,
    M_SLIDERS,
    N_SLIDER,
    NEW_SAMPLE,
    NOISE,
    REFIT,
    SHAPE,
    TRAIN,
    create_truth_button,
)

CURVES_TAB, SCORES_TAB, REPEATS_TAB, BOUNDS_TAB = 1, 2, 3, 4

TRAINING = Switch("training", "", "Show training")
DEFAULTS = DICTIONARY_DEFAULTS | {DELTA: 0.05, EPSILON: 0.0, ETA: 0.25, TRUTH: True, TRAINING: False}


def get_tab(values: Values) -> int:
    """Return the number of the visible chart. A larger number in a link selects the last tab."""
    return min(int(values.get("chart", CURVES_TAB)), BOUNDS_TAB if values["truth"] else SCORES_TAB)


def get_controls(values: Values) -> list[Control | More]:
    controls: list[Control] = [N_SLIDER, M_SLIDERS[values["family"]], NEW_SAMPLE, create_truth_button(values)]
    if get_tab(values) == BOUNDS_TAB:
        controls += [DELTA, ETA]
    controls += [NOISE, FAMILY, SHAPE] if values["truth"] else [NOISE, FAMILY]
    return [*controls, More([EPSILON, TRAIN, TRAINING, REFIT, SEED, FIT_SEED])]
