"""The Real models page. Expected values come from a refit with NumPy's polyfit, and from the theorems by hand."""

import html
import math
import random
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest
from pytest import approx

from oracle_core import Dictionary, certify, fit_dictionary
from oracle_ui.framework.number_format import format_result
from pages.views.models import PAGE
from tests.app.client import Client, extract_text
from tests.app.sampling import get_key_result, get_points, list_batch_sizes, press_button, read_csv_rows
from tests.app.test_every_page import assert_same_view

GRID = np.linspace(-1, 1, 201)
TRUE_CURVES = {"wave": 0.6 * np.sin(1.25 * np.pi * GRID), "step": np.where(np.arange(201) < 100, -0.6, 0.6)}
NOISE_FLOOR = 0.4**2 / 3
HEAVIEST_LINK = "models?family=kernels&M=200&n=10000"


def refit_polynomials(M=10, shape="wave", **values):
    """Return the scores, risks and training errors of M polynomials, computed from the drawn points alone."""
    client = Client("models", M=M, shape=shape, training=1, **values)
    examples, training = get_points(client, "example").T, get_points(client, "training point").T
    fits = [np.polynomial.Polynomial.fit(*training, degree) for degree in range(M)]

    def compute_errors(x, y):
        return np.array([np.mean((np.clip(fit(x), -1, 1) - y) ** 2) for fit in fits])

    return compute_errors(*examples), compute_errors(GRID, TRUE_CURVES[shape]) + NOISE_FLOOR, compute_errors(*training)


def find_link(client, label):
    return html.unescape(re.search(f'href="./([^"]*)">{label}<', client.view["slots"]["details"])[1])


def test_page_opens_on_a_winner_that_is_not_the_oracle():
    scores, risks, _ = refit_polynomials()
    assert (scores.argmin(), risks.argmin()) == (8, 5)
    client = Client("models")
    assert get_key_result(client) == f"{risks[8] - risks[5]:.4f}"
    assert re.search(r"Not this time.*winner \(degree 8\).*oracle \(degree 5\).*0\.0459", client.get_text("lead"))
    assert client.get_mark("true curve")["y"] == approx(TRUE_CURVES["wave"], abs=1e-6)
    model_names = client.get_mark("model")["items"]
    client.set_values(chart=2)
    assert client.get_mark("score")["y"] == approx(scores, rel=1e-4)
    assert client.get_mark("risk")["y"] == approx(risks, rel=1e-4)
    assert client.get_mark("score")["items"] == model_names


@pytest.mark.parametrize(
    ("chart", "shows_bounds"), [("chart=1", False), ("chart=3", False), ("chart=4", True), ("chart=5", True)]
)
def test_bounds_and_their_sliders_appear_only_on_the_bounds_tab(chart, shows_bounds):
    client = Client(f"models?{chart}")
    assert [key in client.sliders for key in ("delta", "eta")] == [shows_bounds] * 2
    assert ("Hoeffding" in client.all_text) == shows_bounds


@pytest.mark.parametrize(("values", "is_misspecified"), [({}, False), ({"shape": "step", "M": 4, "n": 2000}, True)])
def test_risk_splits_into_noise_approximation_and_excess(values, is_misspecified):
    scores, risks, _ = refit_polynomials(**values)
    risk = risks[scores.argmin()]
    parts = [NOISE_FLOOR, risks.min() - NOISE_FLOOR, risk - risks.min()]
    client = Client("models", chart=2, **values)
    expected = "risk, {:.4f}, is {:.4f} noise + {:.4f} approximation + {:.4f} excess.".format(risk, *parts)
    assert expected in client.get_text("caption")
    assert get_points(client, "noise floor σ²/3") == approx(np.array([[NOISE_FLOOR, 0]]))
    assert ("calls for better models" in client.get_text("caption")) == is_misspecified


def test_winner_is_the_worst_model_within_the_tolerance():
    scores, risks, _ = refit_polynomials(n=2000)
    admissible = np.flatnonzero(scores <= scores.min() + 0.04)
    worst = admissible[risks[admissible].argmax()]
    assert worst != scores.argmin()
    lead = Client("models", n=2000, epsilon=0.04).get_text("lead")
    assert f"{len(admissible)} score within the tolerance, and the winner (degree {worst}) is the worst" in lead


@pytest.mark.parametrize("seed", range(12))
def test_reveal_keeps_every_model_that_the_hidden_view_named(seed):
    """n = 1 gives exact ties between clipped curves."""
    generator = random.Random(seed)
    values = {"seed": seed, "n": generator.choice([1, 30, 300]), "epsilon": generator.choice([0, 0.002, 0.02])}
    client = Client("models", truth=0, train=generator.choice([8, 25]), **values)
    role, name = re.fullmatch(r".* (winner|lowest score): (degree \d+) *", client.all_text).groups()
    assert ("winner (" in client.get_text("lead")) == (role == "winner")
    labels = re.findall(r"(winner|lowest score): (degree \d+)", press_button(client, "Show the truth").all_text)
    assert (role, name) in labels or labels == [("winner", name)]


@pytest.mark.parametrize("seed", range(10))
def test_lead_agrees_with_the_table(seed):
    generator = random.Random(seed)
    client = Client(
        "models", seed=seed, fit_seed=seed, epsilon=generator.choice([0, 0.01]), M=generator.choice([1, 4, 12])
    )
    rows = re.findall(
        r"(degree \d+) (winner)? ?(?:oracle)? ?[\d.]+ [\d.]+ [\d.]+ ([\d.e-]+)", client.get_text("details")
    )
    ((name, _, excess),) = [row for row in rows if row[1]]
    lead = client.get_text("lead")
    assert get_key_result(client) == excess and excess in lead and f"winner ({name})" in lead
    assert lead.startswith("Not this time" if float(excess) > 0 else "This time, yes")


def test_selection_by_training_error_overfits():
    _, risks, training_errors = refit_polynomials()
    client = Client("models", training=1, chart=2)
    assert client.get_mark("training error")["y"] == approx(training_errors, rel=1e-4)
    assert f"pick degree 9, with an excess of {risks[9] - risks.min():.4f}" in client.get_text("caption")


def test_larger_n_extends_the_sample():
    small, large = get_points(Client("models"), "example"), get_points(Client("models", n=5000), "example")
    assert (len(small), len(large)) == (30, 5000)
    assert np.array_equal(small, large[:30])


@pytest.mark.parametrize(
    ("label", "key", "changed_mark"), [("New sample", "seed", "example"), ("Refit", "fit_seed", "model")]
)
def test_button_draws_a_fresh_seed_for_its_own_sample(label, key, changed_mark):
    original, clients = Client("models"), [press_button(Client("models"), label) for _ in range(3)]
    assert len({client.values[key] for client in clients}) > 1
    assert f"{key}={clients[0].values[key]}" in clients[0].query
    for name in ("model", "example"):
        assert np.array_equal(clients[0].get_mark(name)["y"], original.get_mark(name)["y"]) == (name != changed_mark)


def test_shared_random_link_keeps_the_models():
    client = Client("models")
    client.send_request({"share": True, "base_url": "https://example.org/", "random_seed": True})
    assert "&amp;seed=random" in client.slots["share"] and "fit_seed=265" in client.slots["share"]


def test_bounds_are_the_theorems_at_the_real_values():
    r_star = refit_polynomials()[1].min()
    hoeffding = 2 * 4 * math.sqrt(math.log(2 * 10 / 0.1) / (2 * 5000)) + 0.01
    terms = 1.2 / 0.8 * r_star, 4 * math.log(10 / 0.1) / (5000 * 0.8) * (1 / 0.2 + 2 / 3), 0.01 / 0.8
    client = Client("models", n=5000, delta=0.1, eta=0.2, epsilon=0.01, chart=4)
    assert f"Hoeffding’s bound {hoeffding:.4f}" in client.all_text
    assert f"Squared-error bound {sum(terms) - r_star:.4f}" in client.all_text
    assert get_points(client, "Hoeffding’s bound")[0, 0] == approx(hoeffding)
    assert f"{sum(terms):.4f}" in client.get_text("details")
    tradeoff = Client(find_link(client, "Open these values in Trade-off"))
    assert all(f"{value:.4f}" in tradeoff.all_text for value in (*terms, sum(terms)))


def test_bound_above_the_worst_model_is_flagged_as_vacuous():
    client = Client("models", chart=4)
    assert "These bounds say nothing" in client.get_text("caption")
    assert "nothing" not in client.set_values(n=2000).get_text("caption")


def test_repeats_match_an_independent_simulation():
    client, generator = Client("models", chart=3), np.random.default_rng(1)
    models = fit_dictionary(seed=265)
    indices = generator.integers(201, size=(4000, 30))
    y = TRUE_CURVES["wave"][indices] + generator.uniform(-0.4, 0.4, indices.shape)
    winners = ((models.predictions[:, indices] - y) ** 2).mean(axis=2).argmin(axis=0)
    win_rates = client.get_mark("wins")["y"] / 100
    assert win_rates == approx(np.bincount(winners, minlength=10) / 4000, abs=0.05)
    assert f"In {round(1000 * (1 - win_rates[5]))} of 1,000" in client.get_text("caption")

    excesses = np.sort(np.repeat(models.risks - models.r_star, np.rint(1000 * win_rates).astype(int)))
    assert f"at most {excesses[949]:.4f}." in client.set_values(chart=4).get_text("caption")
    for x, percentage in get_points(client, "repeats with a larger excess")[::2]:
        assert percentage == approx(100 * np.mean(excesses > x * 1.00001), abs=1e-4)


def test_link_to_your_data_reproduces_the_certificate():
    client = Client("models", n=2000, epsilon=0.04, seed=3, fit_seed=4, shape="step", delta=0.1, chart=4)
    path, _, query = find_link(client, "Send these predictions to Your data").partition("?")
    sent = dict(parse_qsl(query))
    assert (path, sent["source"]) == ("your_data", "models")
    models = fit_dictionary(
        int(sent["M"]), int(sent["train"]), float(sent["noise"]), sent["family"], sent["shape"], int(sent["fit_seed"])
    )
    _, _, losses = models.sample(int(sent["n"]), int(sent["seed"]))
    excess = format_result(certify(losses, int(sent["model"]) - 1, float(sent["delta"]), L=4).excess)
    assert f"no more than {excess}" in client.get_text("details")
    assert re.search(f"degree 4.*{excess}", Client(f"{path}?{query}").get_text("lead"))


@pytest.mark.parametrize(
    "values", [{}, {"family": "kernels", "M": 40, "n": 700, "epsilon": 0.01, "seed": 1}, {"n": 10**6}]
)
def test_exported_python_prints_the_displayed_numbers(values, capsys):
    client = Client("models", **values)
    displayed = client.all_text + client.set_values(chart=3).all_text + client.set_values(chart=4).all_text
    exec(client.get_share_field("Python"), {})
    printed = capsys.readouterr().out
    names = re.findall(r"(?:degree|bandwidth) \S+", printed)
    numbers = [
        format_result(float(text)) for text in re.findall(r"\d\S*", re.sub(r"(degree|bandwidth) \S+", "", printed))
    ]
    assert (len(names), len(numbers)) == (2, 10)
    assert [text for text in (*names, *numbers) if text not in displayed] == []
    assert all(bound in client.get_share_field("LaTeX") for bound in numbers[-2:])


@pytest.mark.parametrize("chart", [1, 4])
def test_hidden_view_reveals_no_risk_and_no_shape(chart):
    values = {"shape": "step", "epsilon": 0.1, "training": 1}
    risks = Client("models", chart=2, **values).get_mark("risk")["y"]
    client = press_button(Client("models", chart=chart, **values), "Hide the truth")
    exports = [
        client.send_request({"export": number, "format": kind})["export"] for number in "12" for kind in ("csv", "svg")
    ]
    client.get_share_field("Link")
    markup = [client.slots[name] for name in ("controls", "pages", "share")]
    everything = " ".join(
        [client.query, client.link, client.all_text, *markup, *(str(item.get("setting")) for item in exports)]
    )
    assert not re.search(
        r"shape|a step|=step|R\*|your_data\?source|true curve|winner \(|winner:", everything, re.IGNORECASE
    )
    assert not any(format_result(risk) in extract_text(everything) for risk in risks)
    series = {row[0] for row in read_csv_rows(client, 1)}
    assert series == {"model", "example", "lowest score", "training point", "lowest training error"}
    assert client.send_request({"export": "3", "format": "csv"})["export"] is None
    marks = client.view["charts"][0]["marks"]
    assert not any(mark["color"] == "oracle" for mark in marks)
    assert all(np.isnan(mark["y"]).all() for mark in marks if mark["name"] == "winner")
    assert press_button(Client(client.link), "Show the truth").values["shape"] == "step"


def test_hidden_costs_do_not_depend_on_the_true_curve():
    values = {"family": "kernels", "M": 30, "n": 3000, "truth": 0, "chart": 4}
    costs = {PAGE.estimate_cost(PAGE.get_values(shape=shape, **values)) for shape in TRUE_CURVES}
    wave, step = (list_batch_sizes(Client("models", shape=shape, **values), "noise") for shape in TRUE_CURVES)
    assert len(costs) == 1 and wave == step and len(wave) > 1


def test_values_past_the_limits_are_clamped_with_a_notice():
    client = Client("models", n=10**6, M=50)
    assert "cannot reach n = 1,000,000 and M = 50, so it shows n = 10,000 and M = 12" in client.get_text("headline")
    assert (client.values["n"], client.values["M"]) == ("1000000", "50")
    assert "n = 10,000 and M = 12" in client.send_request({"export": "1", "format": "svg"})["export"]["title"]
    lead = client.get_text("lead")
    press_button(client, "Use that")
    assert (client.values["n"], client.values["M"], client.get_text("lead")) == ("10000", "12", lead)
    assert "cannot reach" not in client.all_text


def test_change_of_family_resets_M():
    client = Client("models", family="kernels", M=200)
    assert len(client.get_mark("model")["items"]) == 200
    assert "Of 10 models" in client.set_values(family="polynomials").get_text("lead")


@pytest.mark.parametrize("chart", [4, 5])
def test_heaviest_bounds_tab_simulates_once_and_sends_small_frames(chart, monkeypatch):
    calls, run_repeats = [], Dictionary.run_repeats
    monkeypatch.setattr(Dictionary, "run_repeats", lambda *arguments: calls.append(1) or run_repeats(*arguments))
    client = Client(HEAVIEST_LINK, chart=chart, seed=9000 + chart)
    monkeypatch.setattr("pages.views.models.model_selection.certify", pytest.fail)
    for key in ("delta", "eta", "n", "epsilon"):
        assert len(list_batch_sizes(client, key)) == 1 and client.size < 50_000
    assert Client(client.link).all_text == client.all_text and calls == [1]


def test_heaviest_picture_is_thinned_in_a_drag():
    client = Client(HEAVIEST_LINK)
    (batch,) = client.send_request({"prefetch": "noise"})["prefetch"]["batches"]
    assert 1 < len(batch["stops"]) < 15 and client.size < 400_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "query", ["training=1&epsilon=0.01", "chart=2&training=1", "family=kernels&M=7&chart=4&epsilon=0.01", "truth=0"]
)
def test_frames_match_confirmed_views(query):
    client = Client(f"models?{query}")
    for key in client.sliders:
        frames = client.prefetch_frames(key)
        stops = sorted((stop for stop in frames if float(stop) <= 2000), key=float)  # a drag thins larger samples
        for stop in (stops[0], stops[len(stops) // 3], stops[-1]):
            frame, view = frames[stop](), Client(f"models?{query}").set_values(**{key: stop}).view
            assert (frame["charts"][0] is None) == ("chart=4" in query and key not in ("delta", "eta"))
            assert_same_view(frame, view, compare_marks=True)


@pytest.mark.slow
def test_extreme_settings_give_a_view_or_a_refusal():
    choices = {
        "n": [1, 2, 300, 10**12],
        "M": [1, 2, 12, 31],
        "delta": [5e-324, 1e-12, 0.05, 0.999999],
        "epsilon": [0, 0, 1e-300, 0.1, 1e300],
        "eta": [1e-300, 0.25, 0.25, 0.999999],
        "noise": [0, 1e-200, 0.4, 2],
        "train": [1, 2, 25, 1000],
        "family": ["polynomials", "kernels"],
        "shape": ["wave", "step", "line"],
        "truth": [1, 1, 0],
        "training": [0, 1],
        "chart": [1, 2, 3, 4],
    }
    generator, view_count = random.Random(0), 0
    for _ in range(80):
        client = Client("models", **{key: generator.choice(options) for key, options in choices.items()})
        assert not re.search(r"\b(nan|inf)\b", client.all_text), client.query
        view_count += not client.view.get("refused")
    assert view_count > 60
