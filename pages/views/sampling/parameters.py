"""The parameters of a fitted dictionary, their limits, and the buttons that draw a sample or reveal the truth."""

from dataclasses import replace

import numpy as np

from oracle_core import validation
from oracle_core.models import dictionary
from oracle_core.models.families import FAMILIES
from oracle_ui.framework.components import render_button
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html
from oracle_ui.framework.number_format import format_integer
from oracle_ui.framework.page import Button
from oracle_ui.framework.parameters import RANDOM_SEED, Choice, Number, Parameter, Seed, Values
from pages.parameters.shared import SEED, M, N, make_linear_stops, make_log_stops

MAX_SAMPLE_SIZE = int(dictionary.SAMPLE_SIZE.high)

NOISE = Number(
    "noise", "σ", "noise", dictionary.NOISE, make_linear_stops(0, 0.8, 0.02), glossary_key="noise", color="muted"
)
TRAIN = Number(
    "train",
    "m",
    "training points",
    dictionary.TRAINING_SIZE,
    make_log_stops(5, 500, True),
    True,
    glossary_key="training",
    color="training",
)
# A change of family resets M to a value that both families allow.
FAMILY = Choice("family", "", "Models", {"polynomials": "Polynomials", "kernels": "Kernels"}, {"M": "10"})
SHAPE = Choice("shape", "", "True curve", {"wave": "A wave", "step": "A step", "line": "A line"})
FIT_SEED = Seed("fit_seed", "Seed", "of the training points", validation.SEED, glossary_key="seed")

DICTIONARY_DEFAULTS: dict[Parameter, object] = {
    N: 30,
    M: 10,
    NOISE: 0.4,
    TRAIN: 25,
    FAMILY: "polynomials",
    SHAPE: "wave",
    SEED: 265,
    FIT_SEED: 265,
}

_MANTISSAS = (*make_linear_stops(1, 1.9, 0.1), *make_linear_stops(2, 3.8, 0.2), *make_linear_stops(4, 9.5, 0.5))
N_SLIDER = replace(N, stops=make_log_stops(1, MAX_SAMPLE_SIZE, True, _MANTISSAS))
M_SLIDERS = {
    name: replace(M, stops=make_log_stops(1, FAMILIES[name].max_candidates, True, _MANTISSAS))
    for name in FAMILY.options
}

NEW_SAMPLE = Button("New sample", {SEED.key: RANDOM_SEED})
REFIT = Button("Refit", {FIT_SEED.key: RANDOM_SEED})


def create_truth_button(values: Values) -> Button:
    return Button("Hide the truth", {"truth": "0"}) if values["truth"] else Button("Show the truth", {"truth": "1"})


def find_exceeded_limits(values: Values) -> dict[str, int]:
    """Return the limit of n and of M where the value, which may come from another page, exceeds it."""
    limits = {"n": MAX_SAMPLE_SIZE, "M": FAMILIES[values["family"]].max_candidates}
    return {key: limit for key, limit in limits.items() if np.any(values[key] > limit)}


def clamp_to_limits(values: Values) -> Values:
    return values | find_exceeded_limits(values)


def format_limits(values: Values) -> str:
    """Return the clamped values, such as "n = 10,000 and M = 12", or "" if there are none."""
    return " and ".join(f"{key} = {format_integer(limit)}" for key, limit in find_exceeded_limits(values).items())


def render_limit_notice(values: Values) -> Html:
    """Return a notice that names the clamped values, with a button that adopts them. It is empty if there are none."""
    limits = find_exceeded_limits(values)
    if not limits:
        return EMPTY_HTML
    return format_html(
        '<p class="notice">{subject} cannot reach {requested}, so it shows {clamped}. {button}</p>',
        subject=f"With {values['family']} this page" if "M" in limits else "This page",
        requested=" and ".join(f"{key} = {format_integer(values[key])}" for key in limits),
        clamped=format_limits(values),
        button=render_button("Use that", True, **{key: str(limit) for key, limit in limits.items()}),
    )
