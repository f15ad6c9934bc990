"""The state of the search after the evaluations allowed, for one setting or for every frame of a drag."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from oracle_core import Dictionary, fit_dictionary, hoeffding_bound
from oracle_core.solver import run_local_search
from oracle_core.solver.certified_search import run_branch_and_bound
from oracle_core.validation import Array, Numbers
from oracle_ui.framework.parameters import Values

MODEL_COUNT = 100
FAILURE_PROBABILITY = 0.05
_DECIMALS = 14  # a gap is rounded, so that floating-point error is not shown as one
DICTIONARY_ARGUMENTS: Values = {"M": MODEL_COUNT, "noise": 0.2, "family": "sinusoids"}


@cache
def get_dictionary() -> Dictionary:
    return fit_dictionary(**DICTIONARY_ARGUMENTS)


def _list_observed_curves(examples: Numbers, seed: int) -> list[Array]:
    """Return, for each sample size in `examples`, the models' predictions at the distinct inputs observed."""
    dictionary = get_dictionary()
    x, _ = dictionary.points(int(np.max(examples)), seed)
    inputs, first_indices = np.unique(x, return_index=True)
    predictions = dictionary.predict(inputs)
    return [predictions[first_indices < size].T for size in np.ravel(examples)]


@dataclass(frozen=True, eq=False)
class SearchState:
    """Each array has one row per frame. A history has one column per evaluation shown, and is padded with NaN."""

    is_certified: bool
    scores: Array  # of every model, evaluated or not
    score_floors: Array  # each model's proven lower bound; NaN for a local search
    evaluation_count: Array
    run_length: Array  # the evaluations after which the stopping rule ends the search
    penalty: Numbers
    index_history: Array  # of the model evaluated
    score_history: Array
    best_score_history: Array
    claimed_gap_history: Array  # NaN while a local search is running
    excess_history: Array  # of the best model so far

    def get_latest(self, history: Array) -> Array:
        """Return the entry of `history` at the last evaluation shown, as a column."""
        return np.take_along_axis(history, self.evaluation_count - 1, axis=1)

    @property
    def best_score(self) -> Array:
        return self.get_latest(self.best_score_history)

    @property
    def best_index(self) -> Array:
        return np.take_along_axis(self.index_history, np.nanargmin(self.score_history, axis=1, keepdims=True), 1)

    @property
    def lowest_score(self) -> Array:
        return self.scores.min(axis=1, keepdims=True)

    @property
    def true_gap(self) -> Array:
        return (self.best_score - self.lowest_score).round(_DECIMALS)

    @property
    def claimed_gap(self) -> Array:
        return self.get_latest(self.claimed_gap_history)

    @property
    def has_claim(self) -> Array:
        return ~np.isnan(self.claimed_gap)

    @property
    def excess(self) -> Array:
        return self.get_latest(self.excess_history)

    @property
    def bound(self) -> Array:
        """Hoeffding's bound on the excess, with the claimed gap as ε."""
        return self.claimed_gap + self.penalty


def get_limit_key(values: Values) -> str:
    """Return the key of the parameter that limits the number of evaluations shown."""
    return "budget" if values["rule"] == "budget" else "evaluations"


def get_requested_gap(values: Values) -> Numbers:
    return values["requested_gap"] if values["rule"] == "certified" else 0


def compute_search_state(values: Values) -> SearchState:
    dictionary, is_certified = get_dictionary(), values["rule"] != "small_change"
    all_scores = np.atleast_2d(dictionary.validation_errors(values["examples"], values["seed"]))
    tolerance = get_requested_gap(values) if is_certified else values["threshold"]
    settings = list(np.broadcast(np.arange(len(all_scores))[:, None], values["start"], tolerance))
    curves = _list_observed_curves(values["examples"], values["seed"]) if is_certified else []
    indices = np.zeros((len(settings), MODEL_COUNT), np.intp)
    claimed_gaps = np.full(indices.shape, np.nan)
    floor_histories, run_lengths = [], []
    for row, (sample_index, start_index, row_tolerance) in enumerate(settings):
        if is_certified:
            trace, floors = run_branch_and_bound(all_scores[sample_index], curves[sample_index], row_tolerance)
            claimed_gaps[row, : len(floors)] = (trace.best_scores - floors.min(axis=1)).round(_DECIMALS)
        else:
            trace = run_local_search(all_scores[sample_index], int(start_index), float(row_tolerance))
            floors = np.full((len(trace.best_scores), 1), np.nan)
            claimed_gaps[row, len(floors) - 1] = row_tolerance
        indices[row, : len(floors)] = trace.evaluated_indices
        floor_histories.append(floors)
        run_lengths.append([len(floors)])

    counts = np.minimum(run_lengths, values[get_limit_key(values)]).astype(np.intp)
    run_indices = np.broadcast_to(np.arange(len(settings)), len(counts))
    column_count = counts.max()
    indices = indices[run_indices, :column_count]
    padding = np.where(np.arange(column_count) < counts, 0, np.nan)
    score_history = np.take_along_axis(all_scores, indices, axis=1) + padding
    best_scores = np.minimum.accumulate(score_history, axis=1)
    is_improvement = np.diff(best_scores, axis=1, prepend=np.inf) < 0
    best_columns = np.maximum.accumulate(is_improvement * np.arange(column_count), axis=1)
    return SearchState(
        is_certified=is_certified,
        scores=all_scores,
        score_floors=np.array(
            [floor_histories[run][count - 1] for run, count in zip(run_indices, counts.flat, strict=True)]
        ),
        evaluation_count=counts,
        run_length=np.array(run_lengths),
        penalty=hoeffding_bound(values["examples"], MODEL_COUNT, FAILURE_PROBABILITY, L=dictionary.L).penalty,
        index_history=indices + padding,
        score_history=score_history,
        best_score_history=best_scores,
        claimed_gap_history=claimed_gaps[run_indices, :column_count] + padding,
        excess_history=dictionary.risks[np.take_along_axis(indices, best_columns, 1)] - dictionary.r_star + padding,
    )
