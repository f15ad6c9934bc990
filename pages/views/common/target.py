"""A target for the excess, and the n, M or ε that alone would meet it."""

import numpy as np

from oracle_core import Bound, allowed_epsilon, allowed_M, required_n
from oracle_core.validation import MAX_COUNT, POSITIVE, Numbers
from oracle_ui.framework.chart import Chart, Label, Mark
from oracle_ui.framework.components import render_button, render_colored_text, render_panel, render_table
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_compared, format_integer, format_parameter, format_rounded_down
from oracle_ui.framework.parameters import OptionalNumber, Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.theorems.theorem import Theorem

TARGET = OptionalNumber("target", "Target", "for the excess", POSITIVE, glossary_key="excess")


class TargetSolution:
    """The three inverses of `theorem`. With no target in `values`, they solve for `fallback`, and draw nothing."""

    def __init__(self, theorem: Theorem, values: Values, bound: Bound, fallback: float) -> None:
        self.theorem, self.values, self.bound = theorem, values, bound
        self.is_requested = values["target"] is not None
        self.excess = values["target"] or fallback
        function = theorem.function
        self.n = required_n(function, self.excess, otherwise=0, **theorem.get_arguments(values, omit="n"))
        self.M = allowed_M(function, self.excess, otherwise=0, **theorem.get_arguments(values, omit="M"))
        self.epsilon = allowed_epsilon(
            function, self.excess, otherwise=-1, **theorem.get_arguments(values, omit="epsilon")
        )

    def _render_verdict(self) -> Html:
        unreachable = select_per_frame(
            self.excess <= self.bound.floor,
            format_html(
                "<b>No $n$ will do</b>: this bound always allows more than {floor}.",
                floor=format_compared(self.bound.floor, self.excess),
            ),
            Html("That takes <b>more than 10¹²</b> examples."),
        )
        reachable = format_html("That takes <b>$n$ ≥ {n}</b>.", n=format_integer(self.n))
        return format_html(
            "The bound on the excess, {excess}, {verdict} the target of {target}. {requirement}",
            excess=format_compared(self.bound.excess, self.excess),
            verdict=select_per_frame(self.bound.excess <= self.excess, "meets", "misses"),
            target=format_parameter(self.excess),
            requirement=select_per_frame(self.n > 0, reachable, unreachable),
        )

    def draw_target(self, chart: Chart, key: str) -> None:
        """Add the target's line and verdict to a `chart` of the bound against `key`, and any solution for `key`."""
        if not self.is_requested:
            return
        chart.caption += " " + self._render_verdict()
        y = self.values["r_star"] + self.excess
        chart.marks.append(Mark("hline", "muted", None, y, "R* + the target"))
        chart.labels.append(Label("R* + target", "muted", None, y, "above"))
        solutions = {
            "n": (self.n, self.n > 0, f"n ≥ {format_integer(self.n)}"),
            "M": (self.M, self.M > 0, f"M ≤ {format_integer(self.M)}"),
            "epsilon": (self.epsilon, self.epsilon >= 0, f"ε ≤ {format_rounded_down(self.epsilon)}"),
        }
        if key in solutions:
            solution, exists, condition = solutions[key]
            x = np.where(exists & (solution <= chart.x.high), solution, np.nan)
            chart.marks.append(Mark("diamond", "muted", x, y, "reaches the target"))
            chart.labels.append(Label(f"met if {condition}", "muted", x, y, "below"))

    def render_solutions(self) -> Html:
        n_reason = select_per_frame(
            self.excess <= self.bound.floor, "no amount of data is enough", "it would take more than 10¹²"
        )
        M_reason = f"even one model leaves {self._format_excess_with(M=1)}"
        epsilon_reason = f"even an exact search leaves {self._format_excess_with(epsilon=0)}"
        M_text = select_per_frame(self.M >= MAX_COUNT, "at least ") + format_integer(self.M)
        epsilon_text = format_rounded_down(self.epsilon)
        rows = [
            _build_row("Examples needed", self.n > 0, format_integer(self.n), "or any more", n_reason),
            _build_row("Models allowed", self.M > 0, M_text, "or any fewer", M_reason),
            _build_row("Tolerance allowed", self.epsilon >= 0, epsilon_text, "or any less", epsilon_reason),
        ]
        body = format_html(
            "<p>{verdict} Each row changes one setting, and leaves the others as they are.</p>{table}{button}",
            verdict=self._render_verdict(),
            table=render_table("Ways to the target", ("Setting", "Limit", "Note"), rows),
            button=""
            if self.is_requested
            else render_button("Set this target", target=TARGET.format_value(self.excess)),
        )
        return render_panel(f"Three ways to an excess of {format_parameter(self.excess)}", body)

    def _format_excess_with(self, **changes: int) -> str:
        return format_compared(self.theorem.compute_bound(self.values | changes).excess, self.excess)


def _build_row(name: str, exists: Numbers, limit: str, note: str, reason: str) -> tuple[str, str, str]:
    limit_cell = render_colored_text("ink", select_per_frame(exists, limit, "none"))
    return name, limit_cell, select_per_frame(exists, note, reason)
