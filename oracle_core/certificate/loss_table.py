"""A validated table of losses, and confidence bounds on the differences between its columns."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..numerics.blocks import BLOCK_CELLS
from ..selection.tolerance import compute_admissible_mask
from ..tables import Losses
from ..validation import FLOAT32_EPSILON, POSITIVE, Array, Refusal, check_index
from .confidence_bounds import CompressedSamples
from .report import Units


class LossTable:
    """The losses of M models on n observations, checked to lie in [0, L], with their reader's metadata.

    `columns` has shape (M, n). A `level` is log(1/α)/n.
    """

    def __init__(self, losses: Any, L: float | None) -> None:
        self.columns, self.names, metadata = _unpack_losses(losses)
        self.M, self.n = self.columns.shape
        self.loss: str | None = metadata.get("loss")
        self.provenance: list[str] = list(metadata.get("provenance") or ())
        self.is_grouped = bool(metadata.get("group_column"))
        if not self.columns.min() >= 0:
            raise self._make_cell_error("losses must be numbers from 0 to L", ~(self.columns >= 0))

        is_binary = all(((column == 0) | (column == 1)).all() for column in self.columns)
        if L is None:
            L = metadata.get("L")
        if L is None and not (is_binary or metadata.get("is_rate")):
            raise self._make_cell_error(
                "L, the largest loss possible, must be stated (from the loss's definition, not from this table) "
                "unless every loss is 0 or 1",
                (self.columns != 0) & (self.columns != 1),
            )
        self.L = POSITIVE.check_scalar("L", 1 if L is None else L)
        self.max_loss = float(self.columns.max())
        if self.max_loss > self.L:
            limit = self.L * (1 + FLOAT32_EPSILON)  # float32(0.3) is above 0.3
            if self.max_loss > limit:
                raise self._make_cell_error(f"losses must lie from 0 to L = {self.L:.15g}", self.columns > limit)
            self.columns, self.max_loss = np.minimum(self.columns, self.L), self.L

        score_range = metadata.get("score_range")
        is_rate = metadata.get("is_rate") or (is_binary and metadata.get("L") in (None, 1) and self.L == 1)
        self.units = Units(score_range[1] if score_range else None, (metadata.get("L") or 1) if is_rate else None)
        # Sorted, so that rounding, and hence tie-breaking, does not depend on the row order.
        self.empirical = np.array([np.sort(column).mean() for column in self.columns])
        self.best = int(compute_admissible_mask(self.empirical, 0).argmax())
        self._cached_level: tuple[tuple[int, float], float] | None = None

    def find_index(self, parameter_name: str, model: Hashable) -> int:
        """Return the index of the column named `model` or, if there is none, `model` as an index."""
        if isinstance(self.names, list) and model in self.names:
            if (count := self.names.count(model)) > 1:
                raise Refusal(f"{parameter_name} must name one column, but {count} are called {model!r}.")
            return self.names.index(model)
        if isinstance(model, str):
            raise Refusal(f"{parameter_name} must be a column's name or index, not {model!r}.")
        return check_index(parameter_name, model, self.M)

    def bound_differences(self, model: int, levels: Array, rival_mask: Array | bool = True, sign: int = 1) -> Array:
        """Return upper bounds on `sign` · (R_model − R_j) for each model j (rows) at each of `levels` (columns).

        The rows of `model` and of the models outside `rival_mask` are −∞.
        """
        bounds = np.full((self.M, len(levels)), -np.inf)
        for rivals, differences in self._iterate_differences(model, rival_mask, sign):
            bounds[rivals] = self.L * CompressedSamples(differences).compute_upper_bounds(levels)
        return bounds

    def compute_leads(self, pick: int, levels: Array) -> tuple[Array, Array]:
        """Return each rival's lead over `pick` (−∞ if ruled out) and the may-be-best mask, of shape (M, levels)."""
        leads = self.bound_differences(self.best, levels)
        may_be_best = leads > 0
        may_be_best[self.best] = True
        if pick != self.best:
            leads = self.bound_differences(pick, levels, np.asarray(may_be_best.any(axis=1)))
        leads[~may_be_best] = -np.inf
        return leads, may_be_best

    def bound_risk(self, model: int, levels: Array) -> Array:
        """Return an upper bound on the risk of `model` at each of `levels`."""
        return self.L * CompressedSamples(self.columns[[model]] / self.L).compute_upper_bounds(levels)[0]

    def find_max_level(self, pick: int, target: float) -> float:
        """Return the largest level at which every rival is ruled out or leads `pick` by at most `target`."""
        cached = self._cached_level  # the certificates from one `certify_each` call usually share a target
        if cached is None or cached[0] != (pick, target):
            levels = self._compute_evidence(pick, target)
            if pick != self.best:
                levels = np.maximum(levels, self._compute_evidence(self.best, 0))
            cached = self._cached_level = (pick, target), float(np.delete(levels, pick).min())
        return cached[1]

    def _iterate_differences(
        self, model: int, rival_mask: Array | bool = True, sign: int = 1
    ) -> Iterator[tuple[Array, Array]]:
        """Yield batches of rival indices j, each with the rows `sign` · (ℓ_model − ℓ_j) / L."""
        all_rivals = np.flatnonzero(rival_mask & (np.arange(self.M) != model))
        batch_size = max(1, BLOCK_CELLS // self.n)
        for start in range(0, len(all_rivals), batch_size):
            rivals = all_rivals[start : start + batch_size]
            differences = self.columns[rivals]
            np.subtract(self.columns[model], differences, out=differences)
            differences /= sign * self.L
            yield rivals, differences

    def describe_evaluation(self) -> list[str]:
        """Return a report's opening sentences: M, n, the loss, and the filter, groups and missing results."""
        models = "one model" if self.M == 1 else f"M = {self.M:,} models"
        unit = ("group" if self.is_grouped else "observation") + ("" if self.n == 1 else "s")
        loss = f"{self.loss}, which" if self.loss else "a loss that"
        opening = f"We evaluated {models} on n = {self.n:,} {unit}, using {loss} lies from 0 to L = {self.L:.10g}."
        return [opening, *self.provenance]

    def describe_assumptions(self, fixed_choices: str = "n and L") -> str:
        """Return a report's closing sentence. `fixed_choices` lists what must not depend on the data."""
        return (
            f"This assumes that the {'groups' if self.is_grouped else 'observations'} are independent draws from one "
            f"distribution, that every model was fixed before they were seen, and that {fixed_choices} were fixed "
            "beforehand."
        )

    def _compute_evidence(self, model: int, lead: float) -> Array:
        evidence = np.zeros(self.M)
        for rivals, differences in self._iterate_differences(model):
            evidence[rivals] = CompressedSamples(differences).compute_evidence(lead / self.L)
        return evidence

    def _make_cell_error(self, requirement: str, is_invalid: Array) -> Refusal:
        row, column = divmod(int(is_invalid.T.argmax()), self.M)
        value = self.columns[column, row]
        content = "a missing value" if np.isnan(value) else f"{value:.15g}"
        return Refusal(
            f"{requirement}, but row {row + 1} (counting from 1) of column {self.names[column]!r} holds {content}."
        )


def _unpack_losses(losses: Any) -> tuple[Array, Sequence[Any], Mapping[str, Any]]:
    """Return the losses as an (M, n) float array, the model names, and the table's metadata."""
    if isinstance(losses, Losses):
        return np.ascontiguousarray(losses.values.T, dtype=float), losses.names, vars(losses)
    table: Array
    try:
        if isinstance(losses, np.ma.MaskedArray | list | tuple):  # a list may hold masked rows
            table = np.ma.asarray(losses, dtype=float).filled(np.nan)
        else:
            table = np.asarray(losses, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal(f"losses must be a table of numbers: {error}.") from None
    if table.ndim != 2 or not table.size:
        raise Refusal(f"losses must have one or more rows and columns, not shape {table.shape}.")
    names = list(losses.columns) if hasattr(losses, "columns") else range(table.shape[1])
    # Copy, so that mutating the caller's table does not change a certificate's later results.
    return np.array(table.T, order="C"), names, getattr(losses, "attrs", {})
