import contextlib
import io
import math
import re

import numpy as np
import pytest

from oracle_core import fit_dictionary, run_certified_search, run_local_search
from tests.app.client import Client
from tests.app.sampling import press_button

DICTIONARY = fit_dictionary(M=100, noise=0.2, family="sinusoids")


def parse_numbers(text):
    return [float(number) for number in re.findall(r"\d+\.?\d*(?:e-\d+)?", text.replace(",", ""))]


def test_page_opens_on_false_guarantee_and_one_button_certifies():
    client = Client("solver")
    assert "claims to be within 0.001 of the lowest score. The true gap is 0.2898" in client.get_text("lead")
    assert "a penalty of 0.1043 gives a bound of 0.1053" in Client("solver?chart=3").get_text("caption")
    press_button(client, "Prove the gap")
    assert "After 21 evaluations, this search has proved" in client.get_text("lead")
    assert (
        "more search gains little" in client.all_text and "gap below the penalty" in client.set_values(chart=2).all_text
    )


def test_values_of_other_pages_do_not_change_opening():
    assert Client("solver?n=50&M=3&epsilon=0.3&delta=0.5&step=2").all_text == Client("solver").all_text


def test_step_button_restarts_and_advances_to_end():
    client = Client("solver?chart=3")
    for count in range(1, 15):
        assert re.match(
            f"After {count} evaluations?, the search is still", press_button(client, "Step").get_text("lead")
        )
        assert "no bound until" in client.get_text("caption")
    assert "stopped improving" in press_button(client, "Step").get_text("lead") and client.values["evaluations"] == "15"


@pytest.mark.parametrize("examples", [1, 40, 10_000])
@pytest.mark.parametrize(
    "settings",
    [
        {"start": 0, "threshold": 0},
        {"start": 25},
        {"start": 99, "threshold": 1},
        {"rule": "certified", "requested_gap": 0, "evaluations": 100},
        {"rule": "certified", "requested_gap": 1},
        {"rule": "certified", "evaluations": 2},
        {"rule": "budget", "budget": 1},
        {"rule": "budget", "budget": 100},
    ],
    ids=str,
)
def test_text_and_exported_code_match_search_on_raw_points(settings, examples):
    client = Client("solver", examples=examples, seed=2, chart=3, **settings)
    x, y, losses = DICTIONARY.sample(examples, seed=2)
    scores, limit = losses.mean(axis=0), settings.get("budget", settings.get("evaluations", 30))
    if "rule" in settings:
        epsilon = settings.get("requested_gap", 0.01) if settings["rule"] == "certified" else 0
        trace = run_certified_search(DICTIONARY.predict(x), y, epsilon)
        claimed_gap = (trace.best_scores - trace.lower_bounds)[:limit][-1]
    else:
        claimed_gap = settings.get("threshold", 0.001)
        trace = run_local_search(scores, settings["start"], claimed_gap)
    evaluated = trace.evaluated_indices[:limit]
    selected = evaluated[scores[evaluated].argmin()]
    true_gap, excess = scores[selected] - scores.min(), DICTIONARY.risks[selected] - DICTIONARY.r_star
    penalty = 2 * 2.56 * math.sqrt(math.log(4000) / (2 * examples))

    lead, caption = client.get_text("lead"), client.get_text("caption")
    count = [len(evaluated)] if "rule" in settings else []
    assert parse_numbers(lead) == pytest.approx([*count, claimed_gap, true_gap], abs=5e-5)
    assert parse_numbers(caption) == pytest.approx([penalty, claimed_gap + penalty, excess], abs=5e-5)
    assert ("the bound is false" in caption) == (excess > claimed_gap + penalty)
    client.set_values(chart=1)
    assert ("lucky" in client.all_text) == ("rule" not in settings and true_gap == 0)
    assert ("searching still pays" in client.all_text) == ("rule" in settings and claimed_gap > penalty)
    assert client.get_mark("evaluated")["x"].tolist() == evaluated.tolist()
    assert client.get_mark("evaluated")["y"] == pytest.approx(scores[evaluated], rel=1e-6)
    if "rule" in settings:
        assert np.all(client.get_mark("proven floor")["y"] <= scores + 1e-7)

    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(client.get_share_field("Python"), {})
    assert parse_numbers(output.getvalue()) == pytest.approx([true_gap, claimed_gap + penalty], abs=1e-12)
