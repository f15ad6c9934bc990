import contextlib
import io
import re

import numpy as np
import pytest

from oracle_core.assumptions import simulate_scenario
from pages.views.assumptions.scenarios import SCENARIO_TEXTS
from tests.app.client import Client
from tests.app.test_every_page import get_drawn_points


def parse_tally(client):
    failures, samples = re.search(r"fails in ([\d,]+) of ([\d,]+)", client.get_text("lead")).groups()
    return int(failures.replace(",", "")), int(samples.replace(",", ""))


def get_dot_heights(client, color):
    marks = [mark for mark in client.view["charts"][0]["marks"] if (mark["style"], mark["color"]) == ("dots", color)]
    return [y for mark in marks for y in get_drawn_points(mark)[1::2]]


@pytest.mark.parametrize(
    ("scenario", "expected_texts"),
    [
        ("valid", ["at most 5 times in 100", "1 in 2,350,000", "at most 0.0774"]),
        ("no_tolerance", ["at most 5 times in 100", "13%", "at most 0.0774"]),
        ("no_factor", ["at most 10 times in 100", "65.5%", "at most 0.00243"]),
        ("duplicates", ["at most 5 times in 100", "23.8%", "at most 0.0774"]),
        ("unbounded", ["at most 5 times in 100", "36.8%", "at most 0.0936"]),
        ("outside", ["at most 5 times in 100", "estimated", "at most 0.2200"]),
    ],
)
def test_scenario_opens_on_reference_setting_whatever_other_pages_set(scenario, expected_texts):
    client = Client("assumptions", scenario=scenario, epsilon=0.3, r_star=0.05, gap=0.5, n=7)
    shown = client.all_text + client.set_values(chart=2).all_text
    assert [text for text in expected_texts if text not in shown] == []
    assert ("In the long run" in shown) == (scenario != "outside")
    assert len(client.sliders) == 1 and "In practice" in client.get_text("aside")


@pytest.mark.parametrize("fix", [0, 1])
@pytest.mark.parametrize("scenario", SCENARIO_TEXTS)
def test_tally_caption_and_dots_agree_at_extreme_settings(scenario, fix):
    slider = SCENARIO_TEXTS[scenario].slider
    for setting, samples in (
        (slider.domain.low, 1),
        (slider.stops[len(slider.stops) // 2], 101),
        (slider.domain.high, 60),
    ):
        client = Client("assumptions", scenario=scenario, fix=fix, samples=samples, **{slider.key: setting})
        failure_count, sample_count = parse_tally(client)
        bound = next(np.ravel(mark["y"])[0] for mark in client.view["charts"][0]["marks"] if mark["style"] == "hline")
        red, grey, blue = (get_dot_heights(client, color) for color in ("warning", "muted", "oracle"))
        assert (len(red), len(red + grey + blue), sample_count) == (failure_count, samples, samples)
        rival_gap = simulate_scenario(scenario, setting, trials=1).rival_gap
        assert red + grey == pytest.approx([rival_gap] * len(red + grey)) and not any(blue)
        assert all(y > bound for y in red) and all(y < bound for y in grey)
        assert not failure_count or "past the bound" in client.all_text
        assert not (fix and failure_count)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(client.get_share_field("Python"), {})
        assert f"failures: {failure_count}\n" in output.getvalue()


def test_drawing_one_sample_keeps_earlier_ones():
    counts = [parse_tally(Client("assumptions", samples=samples))[0] for samples in range(1, 25)]
    assert set(np.diff(counts)) == {0, 1}


def test_changing_scenario_removes_correction():
    client = Client("assumptions?fix=1")
    assert parse_tally(client) == (0, 100) and "counted only once" in client.get_text("lead")
    assert parse_tally(client.set_values(scenario="no_factor"))[0] > 50
