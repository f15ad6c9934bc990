"""Grades and renders one student's problems."""

import math
from dataclasses import dataclass

from oracle_core import Refusal
from oracle_ui.framework.components import render_link_button
from oracle_ui.framework.expression import MAX_EXPRESSION_LENGTH, evaluate_expression
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html
from oracle_ui.framework.number_format import format_parameter
from oracle_ui.server.links import build_link
from oracle_ui.server.messages import Message, get_text_field
from pages.content.homework.problem import Problem, Solution


@dataclass(frozen=True)
class Grade:
    status: str  # "unanswered", "invalid", "wrong", "right" or "revealed"
    feedback: Html = EMPTY_HTML


def grade_answer(problem: Problem, solution: Solution, text: str) -> Grade:
    if not text.strip():
        return Grade("unanswered")
    try:
        value = evaluate_expression(text, problem.is_integer)
    except Refusal as refusal:
        reason = str(refusal)
        return Grade("invalid", format_html("{reason}.", reason=reason[0].upper() + reason[1:]))
    if problem.is_match(value, solution.answer):
        return Grade("right", Html("Right."))
    for mistake, hint in solution.mistakes:
        if problem.is_match(value, mistake):
            return Grade("wrong", "Not yet. " + format_html(hint))
    if problem.is_integer and not value.is_integer():
        return Grade("wrong", Html("Not yet. The answer is a whole number."))
    if math.isclose(value, solution.answer, rel_tol=0.03):
        return Grade("wrong", Html("Close. Keep more digits, and round only at the end."))
    return Grade("wrong", Html("Not yet. Try again."))


def render_problem(problem: Problem, variant: int, progress: Message, shows_solutions: bool) -> tuple[Html, bool]:
    """Return the problem's list item, and whether it is answered correctly.

    `progress` is the browser's record: `answer`, the last text checked, and `is_revealed`.
    """
    numbers = problem.draw_numbers(variant)
    solution = problem.solve(**numbers)
    answer = get_text_field(progress, "answer", MAX_EXPRESSION_LENGTH + 1)
    grade = grade_answer(problem, solution, answer)
    if grade.status == "wrong" and shows_solutions and progress.get("is_revealed") is True:
        grade = Grade("revealed", Html("Not right; solution shown."))
    is_final = grade.status in ("right", "revealed")
    texts = {name: format_parameter(number) for name, number in numbers.items()}
    follow_up = EMPTY_HTML
    if is_final:
        follow_up = _render_steps(problem, solution, texts) if shows_solutions else EMPTY_HTML
        follow_up += render_link_button("See it on the page", _build_demonstration_link(problem, solution))
        follow_up += format_html(" <small>{note}</small>", note=format_html(problem.link_note))
    elif grade.status == "wrong" and shows_solutions:
        follow_up = Html('<button data-action="reveal-solution">Give up and see the solution</button>')
    item = format_html(
        '<li id="{key}-{variant}" data-problem="{key}" data-status="{status}"><h2>{title}</h2><p>{prompt}</p>'
        '<form data-homework="answer"><input type="text" aria-label="Answer: {title}" autocomplete="off" '
        'autocapitalize="off" value="{answer}"{readonly}><button>Check</button><small>{precision}</small>'
        "<output>{feedback}</output></form>{follow_up}</li>",
        key=problem.key,
        variant=variant,
        status=grade.status,
        title=problem.title,
        prompt=format_html(problem.prompt, **texts),
        answer=answer,
        readonly=Html(" readonly" if is_final else ""),
        precision="A whole number" if problem.is_integer else "Three significant digits",
        feedback=grade.feedback,
        follow_up=follow_up,
    )
    return item, grade.status == "right"


def _render_steps(problem: Problem, solution: Solution, texts: dict[str, str]) -> Html:
    answer = f"{solution.answer:.0f}" if problem.is_integer else f"{solution.answer:.4g}"
    texts = texts | {"step": f"{solution.intermediate:.5g}", "answer": answer}
    steps = join_html(format_html("<p>{step}</p>", step=format_html(step, **texts)) for step in problem.steps)
    return format_html('<div class="worked-solution">{steps}</div>', steps=steps)


def _build_demonstration_link(problem: Problem, solution: Solution) -> str:
    query = {
        key: ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for key, value in solution.link_values.items()
    }
    return build_link(problem.path, query, ["pin"])
