"""The chain of inequalities as text: the lines up to the current one, its reason, and every line with its numbers."""

import numpy as np

from oracle_ui.framework.components import render_colored_text, render_panel, render_table
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html
from oracle_ui.framework.mathml import fill_latex, list_placeholders
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.page import KeyResult
from oracle_ui.framework.slider_frames import select_per_frame
from pages.theorems.formula import export_numbers, render_formula, round_significant

from .proof import Proof, format_model_name, render_evaluation, render_symbols

_MAX_LISTED_MODELS = 50
_NEXT_HINT = "Press Next to see this line"
_LEFT_SIDES = {"risk": r"R(\hat g)", "excess": r"\Delta"}


def get_term(index: int) -> str:
    """Return the name that links line `index` to its bar, for highlighting."""
    return f"line-{index + 1}"


def build_key_result(proof: Proof, index: int) -> KeyResult:
    if index == 0:
        return KeyResult(format_result(proof.get_value(0)), f"the winner’s {proof.subject}, at the start")
    return KeyResult(format_slack(proof, index), f"added to the bound by line {proof.lines[index].number}")


def format_slack(proof: Proof, index: int) -> str:
    slack = proof.get_slack(index)
    return select_per_frame(slack >= 0, "+", "−") + format_result(abs(slack))


def render_lead(proof: Proof, index: int) -> Html:
    line = proof.lines[index]
    failure = format_html(' <b class="warning">It falls: {failure}.</b>', failure=line.failure)
    return format_html(
        "{idea}. The proof climbs from the [[winner]]’s {subject} to the [[bound]], one inequality at a time. "
        "Line {number} {verb} <b>{value}</b>.{failure}",
        idea=format_html(proof.idea),
        subject=proof.subject,
        number=line.number,
        verb=format_html("[[slack|adds]]") if index else "starts at",
        value=build_key_result(proof, index).value,
        failure=select_per_frame(index > 0 and proof.get_slack(index) < 0, failure),
    )


def render_lines(proof: Proof, current_index: int) -> Html:
    """Return a row for each line, and the reason for line `current_index`. proofs.css lays them out."""
    rows = (
        format_html(
            '<li data-term="{term}" data-uses="{keys}">'
            """<button data-set='{{"step": "{step}"}}'{current}><small>{number}</small>{content}</button></li>""",
            term=get_term(index),
            keys=" ".join(line.slider_keys),
            step=line.step,
            current=Html(' aria-current="step"' if index == current_index else ""),
            number=line.number,
            content=_render_row(proof, index, current_index),
        )
        for index, line in enumerate(proof.lines)
    )
    return format_html(
        '<div class="chain"><ol>{rows}</ol></div><p class="reason"><b>{title}</b> {reason}</p>',
        title=f"Why line {proof.lines[current_index].number}?" if current_index else "The start.",
        rows=join_html(rows),
        reason=format_html(proof.lines[current_index].reason, **proof.reason_fields),
    )


def _render_row(proof: Proof, index: int, current_index: int) -> Html:
    """Of the lines after `current_index`, only the last is shown, as the goal."""
    line, is_revealed = proof.lines[index], index <= current_index
    if not is_revealed and line is not proof.lines[-1]:
        return format_html('<span class="hint">{hint}</span>', hint="…" if index > current_index + 1 else _NEXT_HINT)
    return format_html(
        '<span class="claim"><span class="left-side">{left_side}</span>{claim}<small>{reading}</small></span>{value}',
        left_side=_render_left_side(proof, index),
        claim=_render_claim(proof, index),
        reading=format_html(line.reading, **proof.reason_fields),
        value=format_html("<b>{value}</b>", value=format_result(proof.get_value(index)))
        if is_revealed
        else Html('<span class="hint">the goal</span>'),
    )


def render_caption(proof: Proof, index: int) -> Html:
    """Return the value of line `index` and, unless its row reads it in words, its numbers."""
    if index == 0:
        return format_html(
            r"Here the winner $\hat g$ is {winner}, and the oracle is {oracle}.",
            winner=format_model_name(proof.ladder.pick),
            oracle=format_model_name(proof.ladder.oracle),
        )
    line, value = proof.lines[index], proof.get_value(index)
    return format_html(
        '<span class="evaluation">This line equals {value}.</span>',
        value=format_result(value) if line.reading else render_evaluation(line.template, proof.numbers, value),
    )


def render_numbered_lines(proof: Proof, last_index: int) -> Html:
    """Return each line up to `last_index` in symbols, with its numbers, and its value."""
    formulas = []
    for index, line in enumerate(proof.lines[: last_index + 1]):
        numbers = "{} = " + line.template if " " in line.template else "{}"  # a single symbol has no operation to show
        parts = (
            format_html("<small>{number}</small>", number=line.number),
            _render_left_side(proof, index),
            _render_claim(proof, index),
            render_evaluation(numbers, proof.numbers, proof.get_value(index)),
        )
        formulas.append(render_formula(parts))
    return join_html(formulas)


def render_details(proof: Proof) -> Html:
    quantities = join_html(format_html("<li>{item}</li>", item=item) for item in proof.list_quantities())
    lines = format_html(
        '<div class="lines" tabindex="0" role="group" aria-label="Lines">{rows}</div>',
        rows=render_numbered_lines(proof, len(proof.lines)),
    )
    return (
        render_panel("The sample", _render_sample(proof))
        + render_panel("Every line with its numbers", lines)
        + render_panel("The quantities", format_html('<ul class="quantities">{items}</ul>', items=quantities))
    )


def export_latex(proof: Proof) -> str:
    left_side = {"risk": r"R(\hat g)", "excess": r"R(\hat g) - R^*"}[proof.subject]
    rows = [left_side + fill_latex(" &= #value", value=format_result(proof.get_value(0)))]
    for index, line in enumerate(proof.lines[1:], 1):
        numbers = {name: round_significant(proof.numbers[name], 7) for name in list_placeholders(line.template)}
        relation = r"&\le " if proof.get_slack(index) >= 0 else "&> "
        result = fill_latex(r" \approx #value", value=format_result(proof.get_value(index)))
        rows.append(relation + export_numbers(line.template, numbers) + result)
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _render_left_side(proof: Proof, index: int) -> Html:
    """Return the chain's left side, or an ellipsis where an earlier line fell, so that "left side ≤ line" is false."""
    left_side = render_symbols(_LEFT_SIDES[proof.subject])
    if index == 0:
        return left_side
    is_below_start = proof.get_value(index) < proof.get_value(0) - 1e-12
    return select_per_frame(is_below_start & (proof.get_slack(index) >= 0), render_symbols(r"\cdots"), left_side)


def _render_claim(proof: Proof, index: int) -> Html:
    """Return line `index` in symbols, after its relation to the previous line."""
    template = proof.lines[index].template
    if index == 0:
        return render_symbols("{} = " + template) if " " in template else EMPTY_HTML
    holds, fails = render_symbols(r"{} \le " + template), render_symbols("{} > " + template)
    return select_per_frame(proof.get_slack(index) >= 0, holds, fails)


def _render_sample(proof: Proof) -> Html:
    ladder = proof.ladder
    indices = np.union1d(np.arange(min(ladder.M, _MAX_LISTED_MODELS)), [ladder.pick, ladder.oracle]).tolist()
    columns = [column.round(14) for column in (ladder.risks, ladder.empirical, ladder.deviations)]
    rows = []
    for index in indices:
        roles = [role for role, holder in (("winner", ladder.pick), ("oracle", ladder.oracle)) if holder == index]
        role_cell = join_html((render_colored_text(role, role) for role in roles), " and ")
        rows.append((format_model_name(index), *(format_result(float(column[index])) for column in columns), role_cell))
    header = ("Model", *map(format_html, ("[[risk|Risk]] $R$", "[[score|Score]] $R_n$", "$|R_n - R|$")), "Role")
    return render_table("Scores", header, rows) + format_html(
        r"<p>Any score within $\varepsilon$ of the lowest may win; this page assumes the worst.{note}</p>",
        note=f" After the first {_MAX_LISTED_MODELS}, models without a role are omitted." * (len(indices) < ladder.M),
    )
