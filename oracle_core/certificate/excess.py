"""`certify`: a confidence bound on a model's excess risk, from a table of losses."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..bounds.inverse_problem import UnreachableTarget
from ..display import DisplayMixin, format_decimal
from ..validation import COUNT, MAX_COUNT, OPEN_UNIT_INTERVAL, POSITIVE, Array, Numbers, Refusal
from .confidence_bounds import compute_log_threshold
from .loss_table import LossTable
from .projection import Projection, compute_projection
from .report import Units, format_confidence, format_model_name, format_model_names, join_sentences

if TYPE_CHECKING:
    from pandas import DataFrame

_DEFAULT_ROW_COUNT_POINTS = 16
_MAX_ROW_COUNT_POINTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(DisplayMixin):
    """The result of `certify`. Models are names if the table has them, otherwise zero-based indices."""

    pick: Any
    excess: float  # with probability 1 − δ, R(pick) − R* is at most this
    risk: float  # an upper bound on R(pick), with its own failure probability δ
    may_be_best: list[Any]
    empirical: Array  # each model's mean loss
    gap: float  # the pick's mean loss minus the minimum
    mean_loss: float  # the pick's mean loss
    delta: float
    n: int
    M: int
    L: float
    loss: str | None  # a description of the loss, if the table has one
    _table: LossTable
    _pick_index: int
    _leads: Array  # per model; −∞ for the pick and for the models ruled out

    @property
    def units(self) -> Units:
        """The conversion from losses to the user's units."""
        return self._table.units

    @property
    def leads(self) -> dict[Any, float]:
        """For each rival not ruled out, largest first: the bound on the pick's excess if that rival is the best.

        These are not simultaneous intervals for all pairs; see `compare_to_baseline` for intervals.
        """
        rivals = np.argsort(-self._leads, kind="stable")[: np.isfinite(self._leads).sum()]
        return {self._table.names[j]: float(self._leads[j]) for j in rivals.tolist()}

    @property
    def says_nothing(self) -> bool:
        """Whether `excess` reaches L or exceeds every mean loss (unless all are 0). If M = 1: whether `risk` ≥ L."""
        if self.M == 1:
            return self.risk >= self.L
        return bool(self.excess >= self.L or self.excess > self.empirical.max() > 0)

    @property
    def advice(self) -> str:
        """Why the bound is vacuous, and what would help. Empty unless `says_nothing`."""
        if not self.says_nothing:
            return ""
        if self.M == 1 or self.excess >= self.L:
            reason = "it is the largest loss possible"
        else:
            reason = f"it is above even the worst model's mean loss, {format_decimal(self.empirical.max())}"
        remedy = "More rows would help."
        if 0 < self._table.max_loss < self.L / 2:
            remedy = (
                f"The bound must allow for a rare loss as large as {self.L:,.10g}, far above any in the table. "
                "More rows would help, and so would a narrower range or a cap on the loss, chosen without looking at "
                "these rows."
            )
        return f"This bound says nothing useful: {reason}. {remedy}"

    def rows_needed(self, excess: float) -> int:
        """Return the fewest rows like these, in total, that would certify `excess`: a projection, not a guarantee.

        K is proportional to the number of rows, so n′ rows have this table's certificate at the level log(1/α)/n′.
        Raises `UnreachableTarget` for a target at or below `gap`. See `project_excess` for the uncertainty.

        Examples
        --------
        >>> certify(np.zeros((100, 2))).rows_needed(0.01)
        299
        """
        target = POSITIVE.check_scalar("excess", excess)
        log_threshold = self._get_log_threshold()
        if target >= self.L:
            return 1
        level = self._table.find_max_level(self._pick_index, target) if target > self.gap else 0
        if level * MAX_COUNT <= log_threshold:
            raise UnreachableTarget(
                f"No number of rows like these, up to 10¹², brings the excess to {target:.6g}. "
                f"It falls only toward the pick's gap, {self.gap:.6g}."
            )
        return math.ceil(log_threshold / level)

    def project_excess(self, target: float | None = None, row_counts: Numbers = None, seed: int = 0) -> Projection:
        """Project the excess against the number of rows, with a 90% bootstrap range from 200 resamples.

        The pick is the same in every resample. The range is approximate, and cannot reflect losses that the table
        does not contain.

        Parameters
        ----------
        target : float, optional
            The excess for which to compute `Projection.rows_range`.
        row_counts : array_like, optional
            Up to 200 numbers of rows. By default 16, in equal ratios from n to 100·n, widened to include
            `rows_needed(target)` and ten times that.
        seed : int
            Fixes the resamples.

        Examples
        --------
        >>> certify(np.zeros((100, 2))).project_excess(0.01, row_counts=[100, 1000]).excess.round(4).tolist()
        [0.0295, 0.003]
        """
        log_threshold = self._get_log_threshold()
        if target is not None:
            target = POSITIVE.check_scalar("target", target)
        if row_counts is None:
            try:
                needed = self.n if target is None else self.rows_needed(target)
            except UnreachableTarget:
                needed = self.n
            first, last = min(self.n, needed), min(max(100 * self.n, 10 * needed), MAX_COUNT)
            row_counts = np.unique(np.geomspace(float(first), float(last), _DEFAULT_ROW_COUNT_POINTS).round())
        row_counts = COUNT.check_vector("row_counts", row_counts)
        if len(row_counts) > _MAX_ROW_COUNT_POINTS:
            raise Refusal(f"row_counts must hold at most {_MAX_ROW_COUNT_POINTS} values, not {len(row_counts):,}.")
        return compute_projection(self._table, self._pick_index, log_threshold, row_counts, target, seed)

    def summary(self) -> str:
        """Return a paragraph for a report: the table and its preparation, the result in its units, the assumptions."""
        units, confidence = self.units, format_confidence(self.delta)
        limit, direction = ("at least", "below") if units.is_higher_better else ("at most", "above")
        risk_claim = f"its {units.population_name} is {limit} {units.format_mean(self.risk)}"
        if self.M == 1:
            result = f"{confidence}, {risk_claim}."
        else:
            result = (
                f"{confidence}, its {units.population_name} is at most {units.format_difference(self.excess)} "
                f"{direction} that of the best of these models, and {len(self.may_be_best):,} of the {self.M:,} may "
                f"still be the best: {format_model_names(self.may_be_best)}. "
                f"A second bound, which has its own chance δ of failing, says that {risk_claim}."
            )
        mean = f"The {units.name} of {format_model_name(self.pick)} was {units.format_mean(self.mean_loss)}."
        return join_sentences(
            [*self._table.describe_evaluation(), mean, result, self.advice, self._table.describe_assumptions()]
        )

    def to_frame(self) -> "DataFrame":
        """Return one row per model, the lowest mean loss first. Only a rival that may be best has a `lead`."""
        import pandas

        is_pick, is_rival = np.arange(self.M) == self._pick_index, np.isfinite(self._leads)
        leads = pandas.array(np.where(is_rival, self._leads, np.nan), dtype="Float64")
        may_be_best = np.where(is_pick, self.pick in self.may_be_best, is_rival)
        columns = {"empirical_risk": self.empirical, "pick": is_pick, "may_be_best": may_be_best, "lead": leads}
        index = pandas.Index(self._table.names, name="model", tupleize_cols=False)
        return pandas.DataFrame(columns, index).sort_values("empirical_risk", kind="stable")

    def _get_log_threshold(self) -> float:
        if self.M == 1:
            raise UnreachableTarget("With one model there is nothing to compare, so there is no excess to reduce.")
        return compute_log_threshold(self.M - 1, self.delta)

    def _get_display_fields(self) -> dict[str, Any]:
        results = ["excess", "risk", "may_be_best"] if self.M > 1 else ["risk"]
        warnings = ["says_nothing"] if self.says_nothing else []
        return {name: getattr(self, name) for name in ["pick", *warnings, *results, "n", "M", "delta", "L"]}


def certify(losses: Any, pick: Hashable | None = None, delta: float = 0.05, L: float | None = None) -> Certificate:
    """Bound how far a model's risk is above that of the best model in a table of losses.

    Parameters
    ----------
    losses : array, DataFrame or Losses
        One row for each of n i.i.d. observations and one column for each of M models, which were fixed before the
        rows were seen. A missing, masked or out-of-range loss raises `Refusal` with its row and column.
    pick : name or index, optional
        The model to certify. By default, the first with the lowest mean loss.
    delta : float
        The probability that the certificate is wrong.
    L : float, optional
        The largest loss possible, known beforehand. By default the table's own (``attrs["L"]``). One of the two is
        required unless every loss is 0 or 1. A loss that exceeds L only by float32 rounding counts as L.

    Examples
    --------
    >>> certify([[0, 0], [0, 1], [1, 1], [0, 0]] * 25)
    Certificate(pick=0, excess=0, risk=0.3778, may_be_best=[0], n=100, M=2, delta=0.05, L=1)
    """
    return certify_each(losses, [OPEN_UNIT_INTERVAL.check_scalar("delta", delta)], pick, L)[0]


def certify_each(
    losses: Any, deltas: Numbers, pick: Hashable | None = None, L: float | None = None
) -> list[Certificate]:
    """Run `certify` at each of `deltas`, in one vectorized pass.

    Examples
    --------
    >>> [round(certificate.excess, 4) for certificate in certify_each(np.zeros((100, 2)), [0.01, 0.05])]
    [0.045, 0.0295]
    """
    deltas = OPEN_UNIT_INTERVAL.check_vector("deltas", deltas)
    table = LossTable(losses, L)
    index = table.best if pick is None else table.find_index("pick", pick)
    leads, may_be_best = table.compute_leads(index, compute_log_threshold(max(table.M - 1, 1), deltas) / table.n)
    excesses = np.maximum(leads.max(axis=0), 0)
    risks = table.bound_risk(index, compute_log_threshold(table.M, deltas) / table.n)
    return [
        Certificate(
            pick=table.names[index],
            excess=float(excesses[k]),
            risk=float(risks[k]),
            may_be_best=[table.names[j] for j in np.flatnonzero(may_be_best[:, k]).tolist()],
            empirical=table.empirical,
            gap=float(table.empirical[index] - table.empirical[table.best]),
            mean_loss=float(table.empirical[index]),
            delta=delta,
            n=table.n,
            M=table.M,
            L=table.L,
            loss=table.loss,
            _table=table,
            _pick_index=index,
            _leads=leads[:, k],
        )
        for k, delta in enumerate(deltas.tolist())
    ]
