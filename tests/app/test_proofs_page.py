"""The Proofs page. Expected values are derived here from the sample's scores."""

import contextlib
import csv
import io
import json
import math
import random
import re
import tracemalloc
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

from tests.app.client import Client, extract_text

EXAMPLE = "proofs?proof=hoeffding&epsilon=0.02&delta=0.05"
SQUARED = "proofs?proof=squared&n=200&M=8&delta=0.05&epsilon=0.02&eta=0.25&r_star=0.3&gap=0.05&seed=6"
FALLING = "proofs?proof=squared&n=50&M=1000&delta=0.9&epsilon=0&r_star=0.4&gap=0.1&seed=0"
SQUARED_STEPS = [1, 8, 2, 3, 4, 5, 6, 7]  # in the order of the lines

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def compute_squared_lines():
    """Seed 6 gives the winner a score of 0.275 and the oracle 0.285."""
    S, variance, q_single, q = 0.65, 0.35 * 0.65 + 0.3 * 0.7, math.log(20) / 200, math.log(160) / 200
    allowance = math.sqrt(2 * S * q) + 2 * q / 3
    return [
        0.05,
        -0.01 + math.sqrt(2 * variance * q_single) + 2 * q_single / 3,
        -0.01 + math.sqrt(2 * S * q_single) + 2 * q_single / 3,
        -0.01 + allowance,
        0.02 + allowance,
        0.02 + 0.25 * S + q * (2 + 2 / 3),
        (0.02 + 0.15 + q * (2 + 2 / 3)) / 0.75,
        (0.02 + 0.15 + q * (4 + 2 / 3)) / 0.75,
    ]


def convert_mathml(element):
    """Return a MathML element as the text of an arithmetic expression."""
    parts = [convert_mathml(child) for child in element]
    parts = ["".join(parts)] if element.tag == "msqrt" else parts  # its children form an implicit row
    templates = {"mfrac": "(({})/({}))", "msup": "({})**({})", "msqrt": "sqrt({})"}
    return templates[element.tag].format(*parts) if element.tag in templates else (element.text or "") + "".join(parts)


def evaluate_expression(text):
    python = text.translate(str.maketrans("−·×[]⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-**()-0123456789", ",")).replace("*10-", "e-")
    return eval(python, {"sqrt": math.sqrt, "log": math.log, "exp": math.exp})


def list_numeric_equations(markup):
    """Return the two sides of each equation in `markup` that has numbers only, and an operation on its left."""
    text = re.sub("<math.*?</math>", lambda match: convert_mathml(ElementTree.fromstring(match[0])), markup)
    equations = []
    for fragment in re.split(r"<[^>]*>|, ", text):
        *_, left, right = ["", *fragment.split("=")]
        if re.search(r"\d.*[-−+·/]", left) and not re.search(
            r"[^\W\d⁰¹²³⁴⁵⁶⁷⁸⁹]|\|", re.sub("sqrt|log|exp", "", left + right)
        ):
            equations.append((left, right))
    return equations


def list_line_values(client):
    return re.findall(r"<b>([-\d.]+)</b></button>", client.view["slots"]["headline"])


def get_current_line(client):
    return extract_text(re.search('aria-current="step">(.*?)</button>', client.view["slots"]["headline"])[1])


def get_button_changes(client, direction):
    markup = client.view["slots"]["chart-actions"]
    return json.loads(unescape(re.search(f'data-clicker="{direction}" data-set="([^"]*)"', markup)[1]))


def list_coordinates(chart):
    numbers = np.hstack([mark.get(field, []) for mark in chart["marks"] for field in ("x", "y", "x0", "y0")])
    return numbers[~np.isnan(numbers)]


def draw_links(count):
    generator = random.Random(3)
    for _ in range(count):
        shared = f"delta={generator.choice([1e-6, 0.03, 0.5])}&epsilon={generator.choice([0, 0.0125, 0.3])}"
        rows = ["_".join(f"{generator.random():.3f}" for _ in range(8)) for _ in range(generator.randint(1, 5))]
        yield f"proofs?{shared}&table={'~'.join(rows)}"
        choices = {"n": [1, 7, 3500, 10**6], "M": [1, 3, 1000], "eta": [0.01, 0.37, 0.9], "r_star": [0, 0.13, 0.7]}
        setting = "&".join(f"{key}={generator.choice(options)}" for key, options in choices.items())
        yield f"proofs?proof=squared&{shared}&{setting}&seed={generator.randrange(99)}"


@pytest.mark.parametrize(
    ("link", "steps", "expected"),
    [
        ("proofs", range(1, 6), [0.35, 0.26 + 0.12, 0.26 + 0.05 + 0.12, 0.35 + 0.05 + 0.12, 0.3 + 0.05 + 0.24]),
        (EXAMPLE, range(1, 6), [0.34, 0.34, 0.34, 0.34, 0.36]),
        (SQUARED, SQUARED_STEPS, compute_squared_lines()),
    ],
)
def test_next_reveals_one_line_at_a_time(link, steps, expected):
    client, slacks = Client(link).set_values(step=1), np.diff(expected)
    assert get_button_changes(client, "back") == {}
    for count, step in enumerate(steps, 1):
        chart = client.view["charts"][0]
        assert client.values["step"] == str(step)
        assert list_line_values(client) == [f"{value:.4f}" for value in expected[:count]]
        bars = [mark for mark in chart["marks"] if mark["style"] == "shaded_rects"]
        assert [bar["x0"] for bar in bars] == approx(expected[: count - 1])
        assert [bar["x"] for bar in bars] == approx(expected[1:count])
        assert [label["text"] for label in chart["labels"]] == [
            f"{expected[0]:.4f}",
            *(f"+{slack:.4f}" for slack in slacks[: count - 1]),
            f"goal {expected[-1]:.4f}",
        ]
        assert count == 1 or client.get_text("caption").endswith(f"{expected[count - 1]:.4f}.")
        assert ("Press Next" in client.get_text("headline")) == (count < len(expected) - 1)
        assert client.get_text("headline").count("the goal") == (count < len(expected))
        key_result = f"+{slacks[count - 2]:.4f}" if count > 1 else f"{expected[0]:.4f}"
        assert client.get_text("key-result").startswith(key_result) and key_result in client.get_text("lead")
        assert count == 1 or get_button_changes(client, "back") == {"step": str(steps[count - 2])}
        client.set_values(**get_button_changes(client, "next"))

    assert "tail bound" in client.get_text("headline") and get_button_changes(client, "next") == {}
    assert len(list_line_values(client.set_values(**get_button_changes(client, "back")))) == len(expected)
    rows = list(csv.DictReader(io.StringIO(client.export_csv(1))))
    assert [float(row["value"]) for row in rows] == approx(expected)
    assert [float(row["slack"]) for row in rows] == approx([0, *slacks])


def test_initial_table_has_distinct_visible_slacks():
    client = Client("proofs")
    axis = client.view["charts"][0]["x"]
    fractions = np.sort(np.diff(client.get_mark("value of the line")["x"])) / (axis["high"] - axis["low"])
    assert np.diff([0, *fractions]).min() > 0.03


def test_released_links_keep_their_numbers():
    example, squared = Client(EXAMPLE, step=5), Client(SQUARED, step=6)
    assert "a=0.6919" in example.get_text("headline")
    assert "The proof on five observations" in example.get_text("banner")
    assert "ε/(1−η)=0.0267" in squared.get_text("headline")


@pytest.mark.parametrize(
    ("link", "step", "number", "expected"),
    [
        (EXAMPLE, 2, "2", "≤Rn(gˆ)+d winner’s score 0.3200 + luck 0.0200 0.3400"),
        (EXAMPLE, 4, "4", "≤Rn(g∗)+ε+d oracle’s score 0.3000 + tolerance + luck 0.3400"),
        (EXAMPLE, 7, "5", "≤R∗+ε+2d oracle’s risk + tolerance + twice the luck 0.3600"),
        (SQUARED, 2, "2b", "2LSq1 +2Lq1/3 0.1395"),
        (SQUARED, 3, "3", "0.1885"),
        (SQUARED, 5, "5", "0.2502"),
        (SQUARED, 7, "7", "0.3846"),
    ],
)
def test_released_step_selects_same_line(link, step, number, expected):
    line = get_current_line(Client(link, step=step))
    assert line.startswith(f"{number} ") and line.endswith(expected)


def test_variance_line_gives_its_derivation():
    headline = Client(SQUARED, step=2).get_text("headline")
    assert "(a−b)2≤a2+b2≤L(a+b)" in headline and "0.4375≤0.6500" in headline


def test_details_derive_each_quantity():
    details = Client(SQUARED).get_text("details")
    for expected in ("0.275−0.285=−0.01", "0.35+0.3=0.65", "log(1/0.05)/200=0.01497866", "0.3·(1−0.3)=0.4375"):
        assert expected in details
    details = Client(EXAMPLE).get_text("details")
    assert "d=|0.32−0.34|=0.02" in details and "g2 0.3400 0.3200 0.0200 winner" in details


def test_score_table_marks_oracle_and_winner():
    client = Client("proofs")
    assert "g1 0.3000 0.3500 0.0500 oracle g2 0.3500 0.2600 0.0900 winner g3 0.4500" in client.get_text("details")
    assert "0.5700 0.1200 winner" in client.set_values(epsilon=0.4).get_text("details")
    assert "g1 0.3000 0.3000 0.0000 oracle" in Client(EXAMPLE).get_text("details")  # no rounding residue


@pytest.mark.parametrize("link", ["proofs", SQUARED, FALLING, *draw_links(8)])
def test_displayed_arithmetic_gives_displayed_result(link):
    equations = list_numeric_equations(Client(link).view["slots"]["details"])
    assert len(equations) >= (16 if "squared" in link else 7)
    for left, right in equations:
        assert evaluate_expression(left) == approx(evaluate_expression(right), rel=5e-3, abs=1e-7), left
        assert evaluate_expression(left) == approx(evaluate_expression(right), abs=1e-4), left


def test_hoeffding_union_bound_equals_delta_at_allowance():
    client = Client(EXAMPLE, chart=2)
    single, union = client.get_mark("one model"), client.get_mark("any of the M models")
    assert single["y"] == approx(2 * np.exp(-10 * single["x"] ** 2), rel=1e-4)
    assert union["y"] == approx(3 * single["y"])
    point = client.get_mark("the union bound meets δ")
    assert (point["x"], point["y"]) == approx((math.sqrt(math.log(120) / 10), 0.05))
    assert "0.6919" in client.get_text("lead") and "0.6919" in client.get_text("key-result")
    assert "+2a=1.7038. That says nothing" in client.get_text("caption")


def test_bernstein_union_bound_equals_delta_at_allowance():
    client = Client(SQUARED, chart=2)
    single, union = client.get_mark("one model"), client.get_mark("any of the M models")
    q = -np.log(single["y"]) / 200
    assert single["x"] == approx(np.sqrt(1.3 * q) + 2 * q / 3, rel=1e-4)
    assert union["y"] == approx(8 * single["y"])
    assert client.get_mark("the union bound meets δ")["x"] == approx(compute_squared_lines()[4] - 0.02)
    assert client.get_mark("this sample’s deviation")["x"] == approx([0.06])


def test_switching_proof_resets_step_and_chart():
    client = Client(SQUARED, step=4, chart=2).set_values(proof="hoeffding")
    assert (client.values["step"], client.view["selected_chart"]) == ("1", 1)


def test_falling_line_is_reported():
    client = Client(FALLING, step=8)
    values = client.get_mark("value of the line")["x"]
    assert "It falls: a tail bound for one model need not hold" in client.get_text("lead")
    assert f"adds −{values[0] - values[1]:.4f}" in client.get_text("lead")
    assert ">" in get_current_line(client) and "&>" in client.get_share_field("LaTeX")


def test_failure_of_sharp_form_is_reported():
    client = Client("proofs?proof=squared&n=30&M=2&delta=0.99&epsilon=0&eta=0.1&r_star=0.1&gap=0.2&seed=64&step=6")
    assert (0.02 + math.log(2 / 0.99) / 30 * (5 + 2 / 3)) / 0.9 < 0.2  # the rival's excess
    assert "one of the samples on which the sharp form fails" in client.get_text("lead")
    assert get_current_line(client).startswith("6 Δ >")
    assert get_current_line(client.set_values(step=4)).startswith("4 ⋯ ≤")  # above line 3, but still below Δ


def test_only_lines_with_a_stated_reason_can_fall():
    for link in [FALLING, *draw_links(12)]:
        slacks = np.diff(Client(link).get_mark("value of the line")["x"])
        assert set(np.flatnonzero(slacks < -1e-6) + 1) <= ({1, 6} if "squared" in link else set()), link


@pytest.mark.parametrize(
    ("change", "cause"), [("r_star=0.96", "above 1"), ("n=2000000", "1,000,000 examples"), ("M=1001", "1,000 models")]
)
def test_infeasible_sample_is_refused(change, cause):
    client = Client(f"proofs?proof=squared&{change}")
    assert client.view["refused"]
    assert cause in client.get_text("lead")


@pytest.mark.parametrize("link", ["proofs", SQUARED])
def test_exported_code_matches_displayed_lines(link):
    client, output = Client(link).set_values(step=7), io.StringIO()
    with contextlib.redirect_stdout(output):
        exec(client.get_share_field("Python"), {})
    numbers = [f"{float(text):.4f}" for text in output.getvalue().split()]
    lines = list_line_values(client)
    assert len(lines) >= 5 and numbers[: len(lines)] == lines
    assert all(text in client.all_text for text in numbers)
    assert all(text in client.get_share_field("LaTeX") for text in lines)


@pytest.mark.slow
@pytest.mark.parametrize("link", ["proofs?step=3", f"{SQUARED}&step=5", "proofs?proof=squared&r_star=0.98&M=1&chart=2"])
def test_slider_frames_match_confirmed_views(link):
    client = Client(link)
    for key in client.sliders:
        frames = client.prefetch_frames(key)
        for stop in list(frames)[:: len(frames) // 4]:
            frame, view = frames[stop](), Client(link).set_values(**{key: stop}).view
            assert frame["slots"] | {"details": ""} == view["slots"] | {"details": ""}, (key, stop)
            for frame_chart, view_chart in zip(frame["charts"], view["charts"], strict=True):
                assert list_coordinates(frame_chart) == approx(list_coordinates(view_chart), rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("key", ["n", "M", "gap", "epsilon"])
def test_prefetch_with_many_models_is_bounded(key):
    client = Client("proofs?proof=squared&M=1000&step=7")
    tracemalloc.start()
    batches = client.send_request({"prefetch": key})["prefetch"]["batches"]
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(batches[0]["stops"]) > 10 and peak_bytes < 15e6 and client.size < 30e3
