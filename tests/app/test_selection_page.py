"""The Selection page: its numbers, the class activity, the hidden truth, and its cost."""

import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.stats import beta, binom

from oracle_core.sample import Sample
from pages.views.selection import PAGE, situation
from pages.views.selection.parameters import SITUATION
from tests.app.client import Client
from tests.app.sampling import get_key_result, get_points, list_batch_sizes, press_button, read_csv_rows
from tests.app.test_every_page import assert_same_view

TIES_ERROR_PROBABILITY = 0.4709668279  # at n = 200, M = 8, R* = 0.3, gap = 0.05


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("situation=useless&n=200&M=1000&delta=0.05&epsilon=0&seed=6", "0.3859 on average"),
        ("situation=useless&M=8", "0.4497 on average"),
        ("situation=useless&M=1", "0.5000 on average: no choice, no curse"),
        ("situation=useless&n=200&M=1000&delta=0.05&epsilon=0&seed=6&band=single", "±0.0960"),
        ("situation=hardest&n=200&M=8&delta=0.05&epsilon=0&r_star=0.3", "0.2402 2.10 times worst-case luck"),
        ("situation=hardest&chart=2", "trails the best by 0.1143, and one of them still wins 5% of the time"),
        ("situation=hardest&M=1&chart=2", "a worse model wins 0%"),
        ("situation=ties&n=200&M=8&delta=0.05&epsilon=0.01&r_star=0.3&gap=0.05", "a worse model wins 57.5%"),
        ("n=200", "a worse model wins 47.1%"),
        ("situation=constants&n=100", "a worse model wins 5.64e-5%"),
        ("n=1000000", "a worse model wins under 1e-9%"),
        ("M=1&chart=2", "a worse model wins 0%"),
        ("n=2", "says nothing"),
        ("n=5000000", "n = 5,000,000 is past this page’s limit of 1,000,000"),
        ("M=1001", "M = 1,001 is past this page’s limit of 1,000"),
        ("r_star=0.99", "R* = 0.99 and 0.05 more would put a risk above 1"),
        ("situation=hardest&r_star=2", "R* = 2 is above 1"),
    ],
)
def test_reference_values_and_refusals(query, text):
    assert text in Client(f"selection?{query}").all_text


def test_page_opens_on_a_lucky_winner_and_a_distribution_of_many_bars():
    client = Client("selection")
    scores, risks = get_points(client, "score")[:, 1], get_points(client, "true risk")[:, 1]
    winner = scores.argmin()
    assert get_points(client, "winner")[0, 0] == winner + 1 != risks.argmin() + 1 == get_points(client, "oracle")[0, 0]
    assert get_key_result(client) == f"{risks[winner] - risks.min():.4f}" and not len(get_points(client, "interval"))
    assert re.search(f"Model {winner + 1} is not the best.* by luck.* allows up to 0.2270", client.get_text("lead"))
    assert get_points(client, "the bound on the winner’s risk")[0, 0] == approx(risks.min() + 0.2270, abs=5e-5)
    assert len(get_points(client.set_values(chart=2), "a worse model wins")) == 9
    assert get_key_result(client) == "0.0600" and "allows 0.2270" in client.get_text("lead")


@pytest.mark.parametrize("seed", range(12))
def test_lead_quotes_the_key_result_and_the_tightest_bound(seed):
    generator = np.random.default_rng(seed)
    n, M, r_star = int(10 ** generator.uniform(1, 4)), generator.integers(2, 30), generator.choice([0, 0.05, 0.5])
    epsilon, spread = generator.choice([0, 0.02]), generator.choice([0.1, 0.5])
    client = Client(
        "selection?situation=spread&chart=2", n=n, M=M, r_star=r_star, epsilon=epsilon, spread=spread, seed=seed
    )

    def compute_sharp_excess(eta):
        return (2 * eta * r_star + math.log(M / 0.05) / n * (1 / (2 * eta) + 2 / 3) + epsilon) / (1 - eta)

    sharp = minimize_scalar(compute_sharp_excess, bounds=(1e-6, 0.5), options={"xatol": 1e-9}).fun
    tightest = min(sharp, epsilon + 2 * math.sqrt(math.log(2 * M / 0.05) / (2 * n)))
    within, allowed = re.search(
        r"within (\S+) at least 19 times in 20.* allows (\S+)\.$", client.get_text("lead")
    ).groups()
    assert within == get_key_result(client) and float(within) <= float(allowed) == approx(tightest, abs=5.1e-5)
    assert (client.get_text("details").count("says nothing") == 3) == (tightest >= spread)


@pytest.mark.parametrize(("band", "union_size"), [("union", 1000), ("single", 1)])
def test_intervals_that_miss_their_risk_are_marked(band, union_size):
    client = Client("selection?situation=useless&M=1000", band=band)
    half_width = math.sqrt(math.log(2 * union_size / 0.05) / 400)
    scores = get_points(client, "score")[:, 1]
    assert get_points(client, "interval") == approx(np.c_[1:1001, scores + half_width, scores - half_width], abs=1e-6)
    misses = np.flatnonzero(abs(scores - 0.5) > half_width) + 1
    assert get_points(client, "interval that misses")[:, 0].tolist() == misses.tolist()
    assert (len(misses) > 0) == (band == "single")


def test_distribution_matches_an_enumeration():
    client = Client("selection?situation=spread&n=12&M=3&r_star=0.2&spread=0.4&epsilon=0.1&delta=0.3&chart=2")
    counts = np.indices((13, 13, 13)).reshape(3, -1).T
    weights = binom.pmf(counts, 12, [0.2, 0.4, 0.6]).prod(axis=1)
    winners = np.where(counts <= counts.min(axis=1, keepdims=True) + 1, [0, 1, 2], 0).max(axis=1)
    probabilities = np.bincount(winners, weights)
    bars = np.vstack([get_points(client, name) for name in ("the best wins", "a worse model wins")])
    assert (bars[:, 0] + bars[:, 2]) / 2 == approx([0, 0.2, 0.4], abs=1e-6)
    assert bars[:, 1] == approx(probabilities) and not bars[:, 3].any()
    assert client.view["charts"][0]["y"]["low"] == 0
    tails = [probabilities[1:].sum(), probabilities[2], 0]
    assert tails[0] > 0.3 > tails[1] and get_points(client, "70% stay within")[0, 0] == approx(0.2)
    hoeffding = 2 * math.sqrt(math.log(6 / 0.3) / 24) + 0.1
    assert client.get_mark("Hoeffding’s bound")["style"] == "vline" and get_points(client, "Hoeffding’s bound")[
        0, 0
    ] == approx(hoeffding)
    rows = read_csv_rows(client, 2)
    assert [float(row[2]) for row in rows[:3]] == approx(tails)
    assert float(next(row for row in rows if row[0] == "Hoeffding’s bound")[1]) == approx(hoeffding)


@pytest.mark.parametrize("M", [2, 21, 22, 137])
def test_grouped_bars_sum_to_one(M):
    client = Client("selection?situation=spread&n=20&spread=0.1&chart=2", M=M)
    worse, best = (get_points(client, name)[:, 1] for name in ("a worse model wins", "the best wins"))
    assert len(worse) <= 20 and worse.sum() + best.sum() == approx(1, abs=1e-6)


def test_failure_counts_have_clopper_pearson_intervals():
    details = Client("selection?n=200").get_text("details")
    count, low, high = re.search(r"worse than the oracle ([\d,]+) (\S+)% to (\S+)% 47.1%", details).groups()
    count = int(count.replace(",", ""))
    assert abs(count - TIES_ERROR_PROBABILITY * 2000) < 100
    expected = beta.ppf(0.025, count, 2001 - count), beta.ppf(0.975, count + 1, 2000 - count)
    assert (float(low), float(high)) == approx(100 * np.array(expected), abs=0.051)
    assert "Hoeffding’s bound fails 0 0% to 0.184% 0%" in details


@pytest.mark.parametrize("query", ["situation=useless&r_star=0.1", "situation=constants", "truth=0&band=single"])
def test_exported_python_and_latex_give_the_displayed_numbers(query, capsys):
    client = Client(f"selection?{query}")
    exec(client.get_share_field("Python"), {})
    printed = [f"{float(line):.4f}" for line in capsys.readouterr().out.split()]
    assert printed and all(
        number in client.all_text and number in client.get_share_field("LaTeX") for number in printed
    )


def rescale_to_axis(chart, axis):
    """In a drag of M, the models are drawn on an axis from 0 to 1."""
    assert (chart["x"]["low"], chart["x"]["high"]) == (0, 1)
    for mark in chart["marks"]:
        if "x" in mark:
            mark["x"] = axis["low"] + mark["x"] * (axis["high"] - axis["low"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "query",
    [
        *(f"situation={name}&epsilon=0.01&chart={chart}" for name in SITUATION.options for chart in (1, 2)),
        "truth=0",
        "chart=3&hands=40&guess=best",
    ],
)
def test_frames_match_confirmed_views(query):
    link = f"selection?{query}&n=30&M=12&delta=0.5&band=single&r_star=0.6"
    client = Client(link)
    for key in client.sliders:
        frames = client.prefetch_frames(key)
        stops = sorted(frames, key=float)
        for stop in (stops[0], stops[len(stops) // 3], stops[-1]):
            frame, view = frames[stop](), Client(link).set_values(**{key: stop}).view
            if key == "M" and view["charts"] and view["charts"][0]["x"]["title"] == "model":
                rescale_to_axis(frame["charts"][0], view["charts"][0]["x"])
            assert_same_view(frame, view, compare_marks=True)


# The class activity


@pytest.mark.parametrize(
    ("hands", "verdict"), [(52, "is in"), (45, "is in"), (66, "is in"), (44, "is outside"), (67, "is outside")]
)
def test_show_of_hands_is_compared_with_the_binomial_range(hands, verdict):
    client = Client(Client("selection?n=200&chart=3").set_values(hands=hands, phones=118).link)
    low, high = binom.ppf([0.025, 0.975], 118, TIES_ERROR_PROBABILITY)
    lead = client.get_text("lead")
    assert f"won on {hands} of 118 phones, or {get_key_result(client)}" in lead
    assert float(get_key_result(client).removesuffix("%")) == approx(100 * hands / 118, abs=0.05)
    assert f"47.1%, so expect {low:.0f} to {high:.0f}. Your class {verdict} that range" in lead
    expected = 100 * binom.pmf(np.arange(119), 118, TIES_ERROR_PROBABILITY)
    assert get_points(client, "classes with this count")[:, 1] == approx(expected, rel=1e-5)
    assert get_points(client, "your class")[0, 0] == hands


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("n=200", "Type in the show of hands"),
        ("hands=101", "more hands than phones"),
        ("situation=useless&hands=0", "so expect 0. Your class is in"),
        ("epsilon=1&hands=1&phones=1", "so expect 1. Your class is in"),
    ],
)
def test_show_of_hands_edge_cases(query, text):
    assert text in Client(f"selection?chart=3&{query}").get_text("lead")


@pytest.mark.slow
def test_phones_report_a_worse_winner_with_the_exact_probability():
    link = "selection?n=20&M=4&gap=0.1&guess=worse"
    hands = sum("a worse model won" in Client(link, seed=seed).get_text("headline") for seed in range(200))
    probability = float(get_key_result(Client(link, chart=3)).removesuffix("%")) / 100
    assert binom.ppf(0.005, 200, probability) <= hands <= binom.ppf(0.995, 200, probability)


@pytest.mark.parametrize(("label", "verdict"), [("A worse one won", "right"), ("The best won", "wrong")])
def test_guess_is_judged_at_the_reveal_and_cleared_by_a_new_sample(label, verdict):
    client = press_button(press_button(Client("selection"), "Hide the truth"), label)
    assert not re.search("right|wrong", client.all_text)
    client = press_button(Client(client.link), "Show the truth")
    assert client.get_text("headline") == f"On your sample, a worse model won. Your guess was {verdict}."
    press_button(client, "New sample")
    assert client.get_text("headline") == "" and client.values["seed"] != "309"


# The hidden truth


@pytest.mark.parametrize("seed", range(12))
def test_reveal_picks_a_winner_that_the_hidden_view_marked(seed):
    client = Client("selection?truth=0&n=20", seed=seed, epsilon=0.05 * (seed % 2))
    candidates = get_points(client, "may win")[:, 0].tolist()
    assert (f"model {candidates[0]:.0f} wins" in client.get_text("lead")) == (len(candidates) == 1)
    assert get_points(client.set_values(truth=1), "winner")[0, 0] in candidates


def collect_everything_shown(client):
    """Return all replies as text, without the hidden-parameter token and the QR code, which encodes it."""
    client.send_request({"share": True, "base_url": "https://example.org/"})
    shown = [client.slots, client.view, client.link, client.query]
    if client.view["charts"]:
        shown += [
            client.send_request({"export": number, "format": kind})["export"]
            for number in "12"
            for kind in ("csv", "svg")
        ]
    shown += [build_frame() for build_frame in list(client.prefetch_frames("n").values())[::20]]
    return re.sub(r"sealed=[\w-]+|<svg.*?</svg>", "", repr(shown))


@pytest.mark.parametrize("seed", range(3))
def test_different_truths_with_equal_scores_give_equal_replies(seed, monkeypatch):
    generator = np.random.default_rng(seed)
    scores = generator.integers(10, 14, 3) / 50  # close enough for ties, and for the tolerance to matter

    def draw_fixed_scores(self, seed):
        shape = np.broadcast_shapes(np.shape(self.n), (3,))
        return Sample(np.broadcast_to(self.risks, shape), np.broadcast_to(scores, shape))

    monkeypatch.setattr(situation.Situation, "draw_sample", draw_fixed_scores)
    replies = set()
    for name in SITUATION.options:
        truth = dict(zip(("r_star", "gap", "spread"), generator.uniform(0, 0.5, 3).round(3), strict=True))
        truth |= {"situation": name, "M": 77 if name == "constants" else 3}
        replies.add(collect_everything_shown(Client("selection?truth=0&n=50&epsilon=0.05&chart=3", **truth)))
    assert len(replies) == 1 and f"{scores.min():.4f}" in replies.pop()


def test_hidden_costs_do_not_depend_on_the_truth():
    costs, batch_sizes = set(), set()
    for index, name in enumerate(("spread", "ties", "useless", "hardest")):
        values = {"truth": 0, "n": 50_000, "M": 500, "situation": name, "r_star": index / 10, "spread": 0.001}
        costs.add(PAGE.estimate_cost(PAGE.get_values(**values)))
        batch_sizes.add(tuple(list_batch_sizes(Client("selection", **values), "n")))
    assert len(costs) == len(batch_sizes) == 1 and len(batch_sizes.pop()) > 1


def test_hidden_refusal_reveals_nothing_and_names_a_button():
    first, second = (Client(f"selection?truth=0&{query}") for query in ("r_star=0.99", "situation=useless&M=5000"))
    assert collect_everything_shown(first) == collect_everything_shown(second)
    assert "Show the truth" in first.get_text("lead") and "Show the truth" in first.get_text("controls")


@pytest.mark.parametrize("name", SITUATION.options)
def test_hiding_and_showing_preserves_values_and_scores(name):
    client = Client("selection", situation=name, M=100, r_star=0.123)
    values, scores = client.values, get_points(client, "score")
    student = Client(client.set_values(truth=0).link)
    assert not re.search(f"{name}|0.123", student.query + client.query)
    assert np.array_equal(get_points(student, "score"), scores)
    assert student.set_values(truth=1).values == values


# Cost


def test_law_is_computed_once_for_all_sessions_and_every_delta(monkeypatch):
    sample_sizes, excess_laws = [], situation.excess_laws

    def record_call(risks, n, epsilon):
        sample_sizes.append(n)
        return excess_laws(risks, n, epsilon)

    monkeypatch.setattr(situation, "excess_laws", record_call)
    link = "selection?situation=spread&n=987654&M=100&r_star=0.5&spread=0.01"
    with ThreadPoolExecutor(10) as pool:
        leads = set(pool.map(lambda _: Client(link).get_text("lead"), range(10), timeout=60))
    Client(link).set_values(delta=0.2, band="single", seed=9).prefetch_frames("delta")
    assert len(leads) == 1 and sample_sizes == [987654]


@pytest.mark.parametrize(
    ("query", "min_count", "max_count"),
    [("", 121, 121), ("situation=spread&M=1000", 2, 30), ("situation=spread&n=1000000&M=1000&spread=0.01", 0, 0)],
)
def test_batch_size_falls_with_the_cost_of_a_frame(query, min_count, max_count):
    batches = Client(f"selection?{query}").send_request({"prefetch": "epsilon"})["prefetch"]["batches"]
    assert min_count <= sum(len(batch["stops"]) for batch in batches) <= max_count


def test_slider_with_one_costly_frame_is_deferred():
    client = Client("selection?situation=spread&n=200&M=1000&r_star=0.5&spread=0.01&epsilon=0.1")
    assert list_batch_sizes(client, "n") == [0]
    assert 20 < sum(list_batch_sizes(client.set_values(spread=0.18, epsilon=0), "n")) < 30
