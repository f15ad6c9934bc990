"""The page's parameters, tabs and controls."""

from dataclasses import replace

from oracle_core.experiment import MAX_DISTINCT_RISKS, SAMPLE_SIZE
from oracle_core.validation import UNIT_INTERVAL, make_integer_domain
from oracle_ui.framework.page import Control, More
from oracle_ui.framework.parameters import Choice, Number, OptionalNumber, Parameter, Values
from pages.parameters import shared
from pages.parameters.shared import DELTA, EPSILON, R_STAR, SEED, TRUTH, make_linear_stops, make_log_stops
from pages.views.sampling.parameters import NEW_SAMPLE, create_truth_button

SAMPLE_TAB, CLASS_TAB = 1, 3
MAX_PHONE_COUNT = 1000

# A large n or M is expensive, so its stops are sparser.
_N_STOPS = make_log_stops(1, 9000, True) + make_log_stops(10_000, SAMPLE_SIZE.high, True, (1, 2, 5))
_M_STOPS = (*range(1, 11), 12, 16, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, MAX_DISTINCT_RISKS)


# Only the sliders are shorter here. A larger value still parses, so that it is kept for the other pages.
N = replace(shared.N, stops=_N_STOPS)
M = replace(shared.M, stops=_M_STOPS)
_COARSE_N = replace(N, stops=make_log_stops(1, SAMPLE_SIZE.high, True, (1, 2, 3, 5)))
_MAX_M_FOR_FINE_N = 200  # with more models, the frames of all of N's stops would arrive too late for a drag
GAP = Number("gap", "g", "gap to the others", UNIT_INTERVAL, make_linear_stops(0, 0.3, 0.0025), color="oracle")
SPREAD = Number("spread", "s", "spread of the risks", UNIT_INTERVAL, make_linear_stops(0, 0.7, 0.01), color="oracle")
SITUATION = Choice(
    "situation",
    "",
    "Risks",
    {
        "spread": "Evenly spread",
        "ties": "Near ties",
        "useless": "All equally useless",
        "hardest": "Worst-case luck",
        "constants": "Three constant predictors",
    },
)
BAND = Choice(
    "band",
    "",
    "Intervals",
    {"none": "None", "union": "For all models at once", "single": "For one model alone"},
    glossary_key="union",
)
GUESS = Choice("guess", "", "Guess", {"none": "None", "best": "The best won", "worse": "A worse one won"})
HANDS = OptionalNumber("hands", "Hands", "for a worse model", make_integer_domain(0, MAX_PHONE_COUNT))
PHONES = Number("phones", "Phones", "in the class", make_integer_domain(1, MAX_PHONE_COUNT))

DEFAULTS: dict[Parameter, object] = {
    N: 200,
    M: 8,
    DELTA: 0.05,
    EPSILON: 0.0,
    R_STAR: 0.3,
    SITUATION: "ties",
    GAP: 0.05,
    SPREAD: 0.3,
    SEED: 6,
    BAND: "union",
    TRUTH: True,
    GUESS: "none",
    HANDS: None,
    PHONES: 100,
}

HIDDEN_KEYS = (SITUATION.key, M.key, R_STAR.key, GAP.key, SPREAD.key)  # M too, since one situation fixes it

_WIDTH_SLIDERS = {"spread": [SPREAD], "ties": [GAP]}


def shows_class_tab(values: Values) -> bool:
    return bool(values["truth"]) and int(values.get("chart", 1)) >= CLASS_TAB


def get_controls(values: Values) -> list[Control | More]:
    new_sample = NEW_SAMPLE
    if values["guess"] != "none":
        new_sample = replace(NEW_SAMPLE, changes=NEW_SAMPLE.changes | {"guess": "none"})
    buttons = [new_sample, create_truth_button(values)]
    if not values["truth"]:  # δ and ε move the scores only at the hardest gap, which would reveal that situation
        return [N, *buttons, More([BAND, SEED])]
    situation = values["situation"]
    return [
        *([HANDS, PHONES] if shows_class_tab(values) else []),
        *([N] if situation == "constants" else [N if values["M"] <= _MAX_M_FOR_FINE_N else _COARSE_N, M]),
        *buttons,
        SITUATION,
        *_WIDTH_SLIDERS.get(situation, []),
        More([*([] if situation in ("useless", "constants") else [R_STAR]), DELTA, EPSILON, BAND, SEED]),
    ]
