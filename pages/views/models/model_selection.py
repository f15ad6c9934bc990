"""The selection among the fitted models on one sample, for one setting or for the frames of a drag."""

import numpy as np

from oracle_core import certify, fit_dictionary
from oracle_core.models.dictionary import Repeats
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import format_per_frame
from oracle_ui.server.cache import memoize
from pages.views.sampling.fitting import fit_dictionaries, get_fit_arguments

TRIAL_COUNT = 1000


class ModelSelection:
    """Each array has one row for each frame, or one row for all of them. M is the same in every frame.

    `winner` is the admissible model with the highest risk, so it depends on the truth if `is_contested`.
    `lowest_scorer` never does.
    """

    def __init__(self, values: Values) -> None:
        self.values = values
        self.dictionaries = fit_dictionaries(values)
        self.names = self.dictionaries[0].names
        self.risks = np.array([dictionary.risks for dictionary in self.dictionaries])
        self.training_errors = np.array([dictionary.training_errors for dictionary in self.dictionaries])

        scores, admissible_masks, winners = [], [], []
        for dictionary in self.dictionaries:
            scores.append(dictionary.validation_errors(values["n"], values["seed"]))
            admissible_masks.append(dictionary.find_admissible_mask(scores[-1], values["epsilon"]))
            winners.append(dictionary.winner(scores[-1], values["epsilon"]))
        self.scores = np.vstack(scores)
        self.admissible_count = np.vstack(admissible_masks).sum(axis=1, keepdims=True)
        self.is_contested = self.admissible_count > 1

        self.winner = np.reshape(winners, (-1, 1))
        self.lowest_scorer = self.scores.argmin(axis=1, keepdims=True)
        self.oracle = self.risks.argmin(axis=1, keepdims=True)
        self.training_winner = self.training_errors.argmin(axis=1, keepdims=True)

        self.r_star = self.risks.min(axis=1, keepdims=True)
        self.noise_floor = values["noise"] ** 2 / 3
        self.approximation = np.maximum(np.round(self.r_star - self.noise_floor, 15), 0)  # without rounding error
        self.excess = self.get_risk(self.winner) - self.r_star
        self.max_excess = self.risks.max(axis=1, keepdims=True) - self.r_star

    @property
    def shows_winner(self) -> Array:
        """Whether the winner can be named without revealing a hidden truth."""
        return ~self.is_contested | self.values["truth"]

    @property
    def shows_lowest_scorer(self) -> Array:
        """Whether the lowest-scoring model needs a mark of its own."""
        return self.is_contested & ((self.winner != self.lowest_scorer) | (not self.values["truth"]))

    @property
    def bound_values(self) -> Values:
        """The page's values with B and R*, as a theorem takes them."""
        B = np.array([[dictionary.B] for dictionary in self.dictionaries])
        return self.values | {"B": _squeeze_scalar(B), "r_star": _squeeze_scalar(self.r_star)}

    def format_name(self, index: Array) -> str:
        return format_per_frame(self.names.__getitem__, index)

    def get_risk(self, index: Array) -> Array:
        return np.take_along_axis(self.risks, index, axis=1)

    def get_score(self, index: Array) -> Array:
        return np.take_along_axis(self.scores, index, axis=1)

    def get_curve(self, index: Array) -> Array:
        if len(self.dictionaries) == 1:
            return self.dictionaries[0].predictions[index[:, 0]]
        return np.array([fit.predictions[row] for fit, row in zip(self.dictionaries, index[:, 0], strict=True)])

    def run_repeats(self) -> Repeats:
        """Repeat the selection on `TRIAL_COUNT` new samples. Only δ and η may be columns."""
        values = self.values
        return _run_repeats(values["n"], values["epsilon"], values["seed"], **get_fit_arguments(values))

    def compute_certificate(self) -> float:
        """Return this sample's bound on the winner's excess. No value may be a column."""
        values = self.values
        return _certify_winner(
            values["n"], values["delta"], self.winner.item(), values["seed"], **get_fit_arguments(values)
        )


# These take the arguments of the fit, since a `Dictionary` in a cache key would be retained without being counted.
@memoize
def _run_repeats(n: int, epsilon: float, sample_seed: int, **fit_arguments: Numbers) -> Repeats:
    return fit_dictionary(**fit_arguments).run_repeats(n, epsilon, TRIAL_COUNT, sample_seed)


@memoize
def _certify_winner(n: int, delta: float, winner: int, sample_seed: int, **fit_arguments: Numbers) -> float:
    dictionary = fit_dictionary(**fit_arguments)
    _, _, losses = dictionary.sample(n, sample_seed)
    return certify(losses, winner, delta, dictionary.L).excess


def _squeeze_scalar(column: Array) -> Numbers:
    return column.item() if column.size == 1 else column
