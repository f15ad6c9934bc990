"""The description of a bound, and the markup and exports that are generated from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from oracle_core import Bound, Refusal, best_eta, loss_bound
from oracle_core.bounds import exceeds_loss_bound
from oracle_core.validation import Numbers
from oracle_ui.framework.code_export import format_python_call, format_python_script
from oracle_ui.framework.components import render_glossary_term
from oracle_ui.framework.html import Html, format_html, join_html, render_math
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.number_format import format_confidence, format_parameter, format_result
from oracle_ui.framework.page import CodeExport
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import select_per_frame

from .formula import SYMBOLS, export_numbers, render_formula, render_numbers, round_significant, substitute_symbols

Quantity = Literal["total", "excess"]

SUM_STYLE_SHEET = Path(__file__).with_name("sum.css")  # a page that calls `render_sum` lists it in `Page.assets`


@dataclass(frozen=True)
class Term:
    """One summand of a bound."""

    color: Literal["oracle", "optimization", "penalty"]  # also names its field of `Bound`
    name: str
    glossary_key: str
    slider_keys: tuple[str, ...]  # the parameters that it depends on
    get_template: Callable[[Values], str]  # its LaTeX (see formula.py), given a page's values

    def get_value(self, bound: Bound) -> Numbers:
        return bound.oracle_term if self.color == "oracle" else getattr(bound, self.color)


@dataclass(frozen=True)
class Theorem:
    """A bound. Its methods take a page's values: without "B", L is 1, and without "eta", η is tuned."""

    name: str  # inside a sentence
    label: str  # as a heading
    short_name: str  # on a chart
    color: str
    function: Callable[..., Bound]
    keys: tuple[str, ...]  # the arguments of `function`, except L
    terms: tuple[Term, ...]  # as written, and as stacked from the bottom. Only the last shrinks with n.
    assumptions: str  # a `format_html` template; so is `remarks`
    remarks: str

    @property
    def is_tunable(self) -> bool:
        return "eta" in self.keys

    def get_arguments(self, values: Values, omit: str = "") -> Values:
        """Return the keyword arguments of `function`, except the one named `omit`."""
        completed = {"eta": None, "sharp": False} | values
        return {key: completed[key] for key in self.keys if key != omit} | {"L": get_loss_bound(values)}

    def compute_bound(self, values: Values) -> Bound:
        return self.function(**self.get_arguments(values))

    def render_statement(self) -> Html:
        parts = [render_math(substitute_symbols(template), True) for template in self._list_templates({"B": None})]
        return format_html(
            r"<h3>{label}</h3><p>The $n$ [[example|examples]] are [[iid|i.i.d.]], and the $M$ [[model|models]] were "
            r"fixed before those examples were seen. {assumptions} Then, with probability at least $1 - \delta$, the "
            r"[[risk]] of the [[winner]] $\hat g$ satisfies</p>{formula}<p>{remarks}</p>",
            label=self.label,
            assumptions=format_html(self.assumptions),
            formula=render_formula(parts),
            remarks=format_html(self.remarks),
        )

    def render_sum(self, values: Values, bound: Bound) -> Html:
        """Return the bound on one line: each term's formula above its value and name, then the total."""
        symbols = SYMBOLS | {"L": "4B^2"}  # so that every symbol has a slider
        summands = (
            format_html(
                '<div class="summand {color}" data-term="{color}" data-uses="{keys}"><span class="symbols">{symbols}'
                '</span><span class="annotation"><b>{value}</b> {name}</span></div>',
                color=term.color,
                keys=" ".join(term.slider_keys),
                symbols=render_math(substitute_symbols(term.get_template(values), symbols), True),
                value=format_result(term.get_value(bound)),
                name=render_glossary_term(term.glossary_key, term.name),
            )
            for term in self.terms
        )
        return format_html(
            r'<div class="bound-sum"><div class="summand subject"><span class="symbols">$R(\hat g)$</span>'
            '<span class="annotation">winner’s risk</span></div><span class="operator subject">≤</span>{summands}'
            '<span class="operator">=</span><div class="summand total"><b class="value">{total}</b>'
            '<span class="annotation">[[bound]]</span></div></div>',
            summands=join_html(summands, Html('<span class="operator">+</span>')),
            total=format_result(bound.total),
        )

    def render_substitution(self, values: Values) -> Html:
        """Return the formula with the numbers of `values` in it, and its result."""
        arguments = self.get_arguments(self._resolve_eta(values))
        parts = [render_numbers(template, arguments) for template in self._list_templates(values)]
        total = render_math(r"{} \approx #total", total=format_result(self.compute_bound(values).total))
        return format_html(
            '<div class="scroll" tabindex="0" role="group" aria-label="{label}">{formula}</div>'
            "<p>This holds with probability at least {confidence}. The terms are added before they are rounded.</p>",
            label=self.label,
            formula=render_formula([*parts, total]),
            confidence=format_confidence(values["delta"]),
        )

    def format_latex(self, values: Values, quantity: Quantity, measured: Sequence[str] = ()) -> str:
        """Return the formula with its numbers, as LaTeX. The `measured` arguments are rounded to six digits."""
        values = self._resolve_eta(values)
        arguments = self.get_arguments(values)
        numbers = arguments | {key: round_significant(arguments[key], 6) for key in measured}
        terms = " + ".join(term.get_template(values) for term in self.terms)
        template = rf"R(\hat g) - R^* \le {terms} - #r_star" if quantity == "excess" else rf"R(\hat g) \le {terms}"
        result = format_result(getattr(self.compute_bound(values), quantity))
        return export_numbers(template, numbers) + fill_latex(r" \approx #result", result=result)

    def format_python(self, values: Values, quantity: Quantity) -> str:
        return f"print({format_python_call(self.function.__name__, self.get_arguments(values))}.{quantity})"

    def _list_templates(self, values: Values) -> list[str]:
        """Return the inequality in parts, between which a line may break."""
        first, *others = (rf"\class{{{term.color}}}{{{term.get_template(values)}}}" for term in self.terms)
        return [rf"R(\hat g) \le {first}", *(f"{{}} + {template}" for template in others)]

    def _resolve_eta(self, values: Values) -> Values:
        """Return `values` with a tuned η replaced by its value, to six digits. They must then be scalars."""
        if not self.is_tunable or values.get("eta") is not None:
            return values
        return values | {"eta": round_significant(best_eta(**self.get_arguments(values, omit="eta")), 6)}


def export_bound_code(bounds: Sequence[tuple[Theorem, Values]], quantity: Quantity) -> CodeExport:
    """Return the LaTeX and Python for each of `bounds`."""
    latex = [theorem.format_latex(values, quantity) for theorem, values in bounds]
    lines = [theorem.format_python(values, quantity) for theorem, values in bounds]
    imports = [theorem.function.__name__ for theorem, _ in bounds]
    return CodeExport("\n\n".join(latex), format_python_script(imports, lines))


def get_loss_bound(values: Values) -> Numbers:
    return loss_bound(values["B"]) if "B" in values else 1


def is_infeasible(values: Values) -> Numbers:
    return exceeds_loss_bound(values["r_star"], get_loss_bound(values))


def require_feasible(values: Values) -> None:
    """Raise a `Refusal` if R* exceeds L."""
    if np.any(is_infeasible(values)):
        name = "L = 4B²" if "B" in values else "L"
        raise Refusal(
            f"R* = {format_parameter(values['r_star'])} is above {name} = {format_parameter(get_loss_bound(values))}, "
            "the largest possible loss. No risk can be that high, so there is no bound to show."
        )


def render_vacuous_warning(values: Values, bound: Bound) -> Html:
    """Return a warning in the frames where `bound` is at least L."""
    L = get_loss_bound(values)
    warning = format_html(' <b class="warning">That says nothing: no risk can pass {L}.</b>', L=format_parameter(L))
    return select_per_frame(bound.total >= L, warning)
