"""The certificates of one dataset, for one δ or for every frame of a drag."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from oracle_core import Certificate, UnreachableTarget, hoeffding_bound
from oracle_core.certificate import BaselineComparison, certify_each, compute_baseline_comparisons
from oracle_core.validation import Array
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import Text, format_per_frame

from .dataset import Dataset

MAX_CHART_ROWS = 31


class LossAnalysis:
    """Lists have an entry, and arrays a row, for each frame. `certificate` is the first frame's."""

    def __init__(self, dataset: Dataset, pick: str | None, baseline: str | None, values: Values) -> None:
        self.dataset, self.names, self.losses = dataset, dataset.model_names, dataset.load_losses()
        self.delta, self._requested_target = values["delta"], values["goal"]
        self.is_drag = isinstance(self.delta, np.ndarray)
        self.certificates = certify_each(self.losses, np.ravel(self.delta), pick)
        self.certificate = self.certificates[0]
        self.units = self.certificate.units
        self.row_noun = "group" if self.losses.group_column else "row"
        indices = {name: index for index, name in enumerate(self.names)}
        self.pick_index, self.baseline_index = indices[self.certificate.pick], indices[baseline] if baseline else 0
        self.indices_by_mean = np.argsort(self.certificate.empirical, kind="stable")
        self.leads = np.full((len(self.certificates), len(indices)), np.nan)  # NaN for the pick, and if ruled out
        self.may_be_best = np.zeros(self.leads.shape, bool)
        for frame, certificate in enumerate(self.certificates):
            leads = certificate.leads
            self.leads[frame, [indices[name] for name in leads]] = list(leads.values())
            self.may_be_best[frame, [indices[name] for name in certificate.may_be_best]] = True

    @cached_property
    def baseline_chart_mask(self) -> Array:
        """The models that the baseline chart draws: the pick, the baseline, and those with the lowest mean loss."""
        indices = dict.fromkeys([self.pick_index, self.baseline_index, *self.indices_by_mean[:MAX_CHART_ROWS].tolist()])
        return np.isin(np.arange(len(self.names)), list(indices)[:MAX_CHART_ROWS])

    @cached_property
    def comparisons(self) -> list[BaselineComparison]:
        """During a drag, only the models in `baseline_chart_mask` have finite intervals."""
        mask = self.baseline_chart_mask if self.is_drag else True
        return compute_baseline_comparisons(self.losses, self.baseline_index, np.ravel(self.delta), model_mask=mask)

    @cached_property
    def hoeffding_excess(self) -> float:
        """A column during a drag."""
        certificate = self.certificate
        excess: float = hoeffding_bound(
            certificate.n, certificate.M, self.delta, certificate.gap, L=certificate.L
        ).excess
        return excess

    @cached_property
    def target(self) -> float | None:
        """The excess that the projection aims for, or None if there is no excess to reduce."""
        if self.certificate.M == 1 or self.certificate.excess <= 0:
            return None
        return self._requested_target or _choose_round_target(self.certificate)

    @cached_property
    def rows_needed(self) -> int | None:
        try:
            return self.certificate.rows_needed(self.target) if self.target else None
        except UnreachableTarget:
            return None

    def format_frames(self, formatter: Callable[[int], Text]) -> Text:
        """Call `formatter` with the index of each frame."""
        return format_per_frame(formatter, np.arange(len(self.certificates))[:, None])

    def format_difference(self, loss_difference: float) -> str:
        """Format a difference in the user's units, without the name of the unit."""
        return self.units.format_difference(loss_difference).partition(" ")[0]


def _choose_round_target(certificate: Certificate) -> float:
    """Return a round number about halfway from the excess down to the gap, which is its lower limit."""
    start, worst_mean = certificate.excess, float(certificate.empirical.max())
    if certificate.gap < worst_mean < start:  # a target above the worst mean would still be vacuous
        start = worst_mean
    width = start - certificate.gap
    if width <= 1e-9 * certificate.excess or width < 1e-290:
        return certificate.excess
    return round(certificate.gap + width / 2, -math.floor(math.log10(width / 2)))
