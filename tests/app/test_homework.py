import csv
import hashlib
import html
import io
import re
from math import ceil, floor, isclose, log, sqrt

import numpy as np
import pytest

from oracle_core import Refusal
from pages.content.homework.problems import PROBLEMS
from pages.content.homework.variants import compute_variant
from pages.views.homework.answer_key import parse_id_list
from pages.views.homework.worksheet import grade_answer
from tests.app.client import Client

every_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.key)
ETA_GRID = np.geomspace(0.01, 0.9, 20_000)


def compute_penalty(n, M, delta):
    return sqrt(2 * log(2 * M / delta) / n)


def compute_squared_bound(n, M, delta, eta, r_star=0, epsilon=0, B=0.5):
    return ((1 + eta) * r_star + (1 / eta + 2 / 3) * 4 * B * B * log(M / delta) / n + epsilon) / (1 - eta)


REFERENCE_FORMULAS = {
    "p1": lambda returned, **others: returned - min(others.values()),
    "p2": lambda **sizes: compute_penalty(**sizes) / 2,
    "p3": lambda r_star, epsilon, **sizes: r_star + epsilon + compute_penalty(**sizes),
    "p4": lambda target, M, delta, epsilon: ceil(2 * log(2 * M / delta) / (target - epsilon) ** 2),
    "p5": lambda target, n, delta, epsilon: floor(delta / 2 * np.exp(n * (target - epsilon) ** 2 / 2)),
    "p6": compute_squared_bound,
    "p7": compute_squared_bound,
    "p8": lambda **numbers: compute_squared_bound(1e30, 2, 0.1, **numbers) - numbers["r_star"],
    "p9": lambda **numbers: ETA_GRID[compute_squared_bound(eta=ETA_GRID, **numbers).argmin()],
    "p10": lambda best, lower, improvement, **sizes: best - lower + compute_penalty(**sizes),
    "p11": lambda rows, copies, M, delta: compute_penalty(rows / copies, M, delta),
    "p12": lambda target, M, delta: ceil(5 * log(M * M / delta) / target),
}


def send_answer(client, key, answer, variant=7, **fields):
    client.send_request({"page_message": {"variant": variant, "progress": {key: {"answer": answer, **fields}}}})
    return re.search(f'<li id="{key}-.*?</li>', client.view["slots"]["headline"], re.DOTALL)[0]


@pytest.mark.parametrize("variants", [range(30), pytest.param(range(30, 3000), marks=pytest.mark.slow)])
@every_problem
def test_answer_matches_reference_and_differs_from_mistakes(problem, variants):
    for variant in variants:
        numbers = problem.draw_numbers(variant)
        solution, expected = problem.solve(**numbers), REFERENCE_FORMULAS[problem.key](**numbers)
        assert 0 < solution.answer == pytest.approx(expected, rel=2e-4 if problem.key == "p9" else 1e-12), numbers
        text = str(expected) if problem.is_integer else f"{solution.answer:.3g}"
        assert grade_answer(problem, solution, text).status == "right", numbers
        for mistake, _ in solution.mistakes:
            assert not isclose(mistake, expected, rel_tol=0 if problem.is_integer else 0.011), numbers


def test_variants_are_pinned():
    assert compute_variant("Homework 1", "AB 123") == compute_variant(" homework1", "ａb123\u200b") == 63327466
    assert PROBLEMS[2].draw_numbers(7) == {"n": 720, "M": 12, "delta": 0.01, "epsilon": 0.015, "r_star": 0.24}
    numbers = [problem.draw_numbers(variant) for problem in PROBLEMS[:12] for variant in range(50)]
    assert hashlib.sha256(repr(numbers).encode()).hexdigest()[:16] == "8da8a310125cdcc4"


@every_problem
def test_solution_and_link_are_hidden_until_answered(problem):
    client, solution = Client("homework?student=1"), problem.solve(**problem.draw_numbers(7))
    for mistake, _ in solution.mistakes:
        item = send_answer(client, problem.key, str(mistake))
        assert "Not yet" in item and "Try again" not in item and "href" not in item and "worked-solution" not in item
    item = send_answer(client, problem.key, str(solution.answer))
    assert "worked-solution" in item and "#" not in re.sub(r"&#\w+;", "", item)
    assert client.get_text("key-result").startswith("1 of 12")


@pytest.mark.parametrize("variant", range(3))
@every_problem
def test_linked_page_shows_the_students_answer(problem, variant):
    numbers = problem.draw_numbers(variant)
    answer = REFERENCE_FORMULAS[problem.key](**numbers)
    item = send_answer(Client("homework?student=1"), problem.key, str(answer), variant)
    target = Client(html.unescape(re.search(r'href="\./([^"]*)"', item)[1]))
    assert target.get_text("notices") == "" and "cannot reach" not in target.all_text and target.view["charts"]
    for key in numbers.keys() & target.values.keys():
        assert float(target.values[key]) == numbers[key], key
    if problem.key == "p12":
        assert "four times" in item and int(target.values["n"]) == answer
        answer = 4 * 5 * log(numbers["M"] ** 2 / numbers["delta"]) / answer
    shown = [float(text.replace(",", "")) for text in re.findall(r"\d[\d,]*(?:\.\d+)?", target.all_text)]
    assert pytest.approx(answer, abs=1e-4) in shown


@pytest.mark.parametrize("solutions", [0, 1])
def test_revealing_needs_permission_and_scores_nothing(solutions):
    client = Client("homework?student=1", solutions=solutions)
    assert ("worked-solution" in send_answer(client, "p1", "9", is_revealed=True)) == bool(solutions)
    assert client.get_text("key-result").startswith("0 of 12")


@pytest.mark.parametrize(
    "text", ["007\nab 1", "Student ID\r\n007\r\n\r\nab 1\r\nAB1\r\n", "007, ab 1,", '"007"; "ab 1"', "007,\nab 1,\n"]
)
def test_parse_id_list_accepts_pasted_layouts(text):
    assert parse_id_list(text) == ["007", "ab 1"]


@pytest.mark.parametrize(
    ("text", "reason"), [(" ", "has 0"), ("1\tx\n2\ty", "several columns"), (",".join(map(str, range(501))), "has 501")]
)
def test_parse_id_list_rejects_invalid_list(text, reason):
    with pytest.raises(Refusal, match=reason):
        parse_id_list(text)


def test_parse_id_list_splits_at_spaces_only_between_whole_ids():
    assert parse_id_list("s1001 s1002 s1003") == ["s1001", "s1002", "s1003"]
    assert parse_id_list("123 456 789") == ["123 456 789"]


def test_key_matches_student_view_and_keeps_ids_as_text():
    lecturer, student = Client("homework?p1=0"), Client("homework?p1=0&student=1")
    lecturer.send_request({"page_message": {"id_list": "007\r=1+1"}})
    header, first, second = csv.reader(io.StringIO(lecturer.view["client_state"]["key_csv"]))
    assert (len(header), first[0], second[0]) == (13, "'007", "'=1+1")
    student.send_request({"page_message": {"student_id": "007"}})
    variant = student.view["client_state"]["computed_variant"]
    assert first[1] == str(variant) and "Right." in send_answer(student, "p2", first[2], variant)
    assert student.session.storage == lecturer.session.storage == {} and "007" not in student.query + lecturer.query


def test_variant_link_opens_the_worksheet_of_that_variant():
    by_id = Client("homework?student=1")
    by_id.send_request({"page_message": {"variant": 123}})
    linked = Client("homework?variant=123")
    assert linked.get_text("notices") == "" and linked.get_text("headline") == by_id.get_text("headline")
    assert "variant 123" in linked.get_text("headline") != Client("homework?variant=124").get_text("headline")
    assert "variant was not used" in Client("homework?variant=-1").get_text("notices")
