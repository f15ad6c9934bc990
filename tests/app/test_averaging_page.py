import contextlib
import io
import math
import re

import numpy as np
import pytest

from oracle_core import fit_aggregate, fit_dictionary
from tests.app.client import Client


def parse_decimals(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+(?:e-\d+)?", text.replace("−", "-"))]


def test_page_opens_on_mixture_that_beats_winner_and_more_examples_beat_oracle():
    client = Client("averaging?chart=3")
    winner, mixture = parse_decimals(client.get_text("headline"))
    assert 0 < mixture < winner and "many samples averaging pays" in client.all_text
    lead = client.set_values(n=400).get_text("lead")
    assert "beats even the oracle" in lead and parse_decimals(lead)[0] < 0


@pytest.mark.parametrize("settings", [{"family": "kernels", "M": 200}, {"M": 1}, {"solver_gap": 1}], ids=str)
def test_negligible_gain_is_reported(settings):
    client = Client("averaging", chart=3, **settings)
    assert "Here averaging gains next to nothing" in client.get_text("lead")
    assert "many samples averaging gains next to nothing" in client.all_text


@pytest.mark.parametrize("seed", range(24))
def test_text_marks_and_exported_code_match_fit_on_raw_points(seed):
    generator = np.random.default_rng(seed)
    n, M, noise = int(generator.choice([1, 8, 60, 10_000])), int(generator.choice([1, 5, 12])), [0, 0.4, 2][seed % 3]
    client = Client("averaging", n=n, M=M, noise=noise, seed=seed, solver_gap=1e-10)
    dictionary = fit_dictionary(M=M, noise=noise, seed=265)
    x, y, losses = dictionary.sample(n, seed)
    curve = fit_aggregate(dictionary.predict(x), y, 1e-10).predict(dictionary.predictions.T)
    mixture = np.mean((curve - dictionary.truth) ** 2) + noise**2 / 3 - dictionary.r_star
    winner = dictionary.risks[losses.mean(axis=0).argmin()] - dictionary.r_star
    bound = 5 * 4 * (0.6 + noise) ** 2 * math.log(M**2 / 0.05) / n

    lead = client.get_text("lead")
    assert parse_decimals(lead) == pytest.approx([mixture], abs=5e-5)
    assert parse_decimals(client.get_text("headline")) == pytest.approx([winner, mixture], abs=5e-5)
    widths = [float(width) for width in re.findall(r"width:([\d.]+)%", client.view["slots"]["headline"])]
    assert np.multiply(widths, max(winner, mixture, 0) / 70) == pytest.approx([winner, max(mixture, 0)], abs=1e-4)
    is_negligible = abs(mixture - winner) <= 1e-3 * dictionary.r_star
    assert ("next to nothing" in lead) == is_negligible
    assert ("does worse" in lead) == (mixture > winner and not is_negligible)
    assert ("beats even the oracle" in lead) == (mixture < -1e-12)
    assert client.get_mark("mixture")["y"] == pytest.approx(curve, abs=1e-5)
    assert client.set_values(chart=4).get_mark("this n")["y"] == pytest.approx(bound, rel=1e-6)
    assert client.set_values(chart=2).get_mark("weight")["y"] @ dictionary.predictions == pytest.approx(curve, abs=1e-5)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(client.get_share_field("Python"), {})
    assert float(output.getvalue().split()[1]) == pytest.approx(mixture)


def test_rate_curves_have_labelled_slopes_and_cross_at_reference_size():
    client = Client("averaging?chart=4&M=2&n=179")
    for name, expected_slope in (("floor for selection", -0.5), ("bound for the mixture", -1)):
        mark = client.get_mark(name)
        assert np.polyfit(np.log(mark["x"][-10:]), np.log(mark["y"][-10:]), 1)[0] == pytest.approx(expected_slope, 1e-3)
    assert "That is more" in client.all_text
    assert "That is less" in client.set_values(n=180).all_text
    assert "no floor" in client.set_values(delta=0.5).all_text


def test_repeats_tab_prefetches_a_fraction_of_the_frames_of_n():
    curves, repeats = (Client("averaging", chart=chart).prefetch_frames("n") for chart in (1, 3))
    assert repeats.keys() < curves.keys() and 4 * len(repeats) < len(curves) and {"1", "10000"} <= repeats.keys()


def test_values_beyond_limits_are_clamped_with_notice():
    assert "so it shows n = 10,000 and M = 12" in Client("averaging?n=1e9&M=1e6").get_text("headline")


def test_statement_is_labelled_as_extension_with_credit_and_four_steps():
    statement = Client("averaging").slots["theorem"]
    assert statement.count("Extension") == 2 and statement.count("<b>Step") == 4 and "Rigollet" in statement
