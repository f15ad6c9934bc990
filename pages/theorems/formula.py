r"""Renders one LaTeX template in symbols, with numbers, or for export.

A template writes each quantity as a placeholder (`#n`) and each product with `\cdot`, which the symbolic form omits.
"""

import re
from collections.abc import Iterable, Mapping

from oracle_core.validation import Numbers
from oracle_ui.framework.html import Html, format_html, join_html, render_math
from oracle_ui.framework.mathml import fill_latex, list_placeholders
from oracle_ui.framework.number_format import format_exact, format_integer, format_parameter
from oracle_ui.framework.slider_frames import format_per_frame

SYMBOLS = {"delta": r"\delta", "epsilon": r"\varepsilon", "eta": r"\eta", "r_star": "R^*"}  # others are their names
_COUNT_NAMES = ("n", "M")


def substitute_symbols(template: str, symbols: Mapping[str, str] = SYMBOLS) -> str:
    """Return the LaTeX of `template` with each placeholder replaced by its symbol."""
    return re.sub(r"#([A-Za-z_]+)", lambda match: symbols.get(match[1], match[1]), template).replace(r"\cdot ", "")


def render_numbers(template: str, numbers: Mapping[str, Numbers], display: bool = True) -> Html:
    """Typeset `template` with `numbers`, which may be columns, in its placeholders."""
    texts = {
        name: format_integer(numbers[name])
        if name in _COUNT_NAMES
        else format_per_frame(_format_operand, numbers[name])
        for name in list_placeholders(template)
    }
    return render_math(template, display, **texts)


def export_numbers(template: str, numbers: Mapping[str, float]) -> str:
    """Return the LaTeX of `template` with the exact `numbers` in its placeholders."""
    return fill_latex(template, **{name: format_exact(numbers[name]) for name in list_placeholders(template)})


def render_formula(parts: Iterable[Html]) -> Html:
    """Return a paragraph that may wrap between `parts`."""
    return format_html('<p class="formula">{parts}</p>', parts=join_html(parts, " "))


def round_significant(value: float, digit_count: int) -> float:
    return float(f"{value:.{digit_count}g}") + 0.0  # adding 0.0 turns −0.0 into 0.0


def _format_operand(value: float) -> str:
    """Format `value` to seven digits. A power of ten is bracketed, since 5/1×10⁻⁶ would be misread."""
    text = format_parameter(round_significant(value, 7))
    return f"({text})" if "e" in text else text
