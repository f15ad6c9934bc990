"""Trade-off, Tolerance and Compare. Expected values are derived here, or were computed with 40 digits."""

import math
import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from pages.content.glossary import GLOSSARY
from tests.app.client import Client

NUMBER = r"[\d.]+(?:e-?\d+)?"


def compute_parts(n=500, M=5, delta=0.1, epsilon=0.01, eta=0.25, L=1, r_star=0.05, c=1):
    """Return the oracle factor's share of the excess, the penalty and the tolerance term."""
    return 2 * eta * r_star / (1 - eta), L * np.log(M / delta) / n / (1 - eta) * (c / eta + 2 / 3), epsilon / (1 - eta)


def format_total(**setting):
    return f"{0.05 + sum(compute_parts(**setting)):.4f}"


def get_chart(client):
    (chart,) = client.view["charts"]
    return chart


def list_label_texts(client):
    return [label["text"] for label in get_chart(client)["labels"]]


def draw_settings(count):
    generator = np.random.default_rng(5)
    choices = {
        "n": [1, 30, 500, 7000, 100_000],
        "M": [1, 2, 5, 150],
        "delta": [1e-6, 0.05, 0.5],
        "epsilon": [0, 0.01, 0.2],
        "eta": [0.02, 0.25, 0.8],
        "r_star": [0, 0.05, 0.6],
    }
    return [{key: generator.choice(options).item() for key, options in choices.items()} for _ in range(count)]


@pytest.mark.parametrize(
    ("link", "slot", "expected"),
    [
        ("", "lead", "Try 5 models on 500 examples, and keep the winner. If the oracle, the truly best one, has a risk of 0.05"),
        ("", "lead", "at least 9 times in 10 the winner’s risk is at most 0.1453."),
        ("?M=1&n=1&delta=0.03", "lead", "Try 1 model on 1 example,"),
        ("?M=1&n=1&delta=0.03", "lead", "at least 97% of the time"),
        ("?n=1", "lead", "That says nothing: no risk can pass 1."),
        ("?n=1", "headline", "24.4381"),
        ("?n=170000&r_star=0&epsilon=0", "key-result", "0.000143 "),
        ("?n=400000&r_star=0&epsilon=0", "key-result", "0.0000609 "),
        ("?n=1e12&r_star=0&epsilon=0", "key-result", "2.434e-11"),
        ("?epsilon=0&target=0.05", "caption", "n ≥ 1,461"),
        ("?target=0.04", "caption", "No n will do: this bound always allows more than 0.0467"),
        ("?n=1e7", "details", "Models allowed at least 10¹²"),
        ("", "caption", "=0.2014, gives 0.1429"),
        ("?eta=0.201386", "caption", "No η does better"),
        ("?chart=2", "caption", "the bound allows an excess above 0.0467"),
        ("?chart=2&r_star=0&epsilon=0", "caption", "Here it is all of the excess."),
        ("?chart=2&against=M", "caption", f"Ten times as many would lift the bound to {format_total(M=50)}"),
        ("?chart=2&against=delta", "caption", f"this chance would lift the bound to {format_total(delta=0.01)}"),
        ("?chart=2&against=epsilon", "caption", "has a bound of 0.1320"),
        ("?chart=2&against=B", "caption", f"Twice the range would lift the bound to {format_total(L=4)}"),
        ("?chart=4", "caption", "0.0487 comes from the penalty, 0.0333 from the oracle factor and 0.0133 from the tolerance"),
        ("?chart=4", "caption", "it is the penalty up to 730 examples."),
        ("?chart=4&r_star=0&epsilon=0", "caption", "is the penalty up to at least 10¹² examples"),
        ("tolerance", "key-result", "0.0500"),
        ("tolerance", "caption", f"larger of the two once you have {math.ceil(2 * math.log(320) / 0.05**2):,} examples"),
        ("tolerance?epsilon=0", "lead", "This search is exact"),
        ("tolerance?target=0.05&n=7210", "caption", "The bound on the excess, 0.050001, misses the target of 0.05. That takes n ≥ 7,211."),
        ("tolerance?target=0.05&n=7211", "caption", "The bound on the excess, 0.049998, meets"),
        ("tolerance?n=1000&M=4&delta=0.1&target=0.12", "details", "Tolerance allowed 0.02638 "),
        ("tolerance?chart=2", "caption", "holds 3 of the 8 listed scores. Model 2 is 0.0400 above the lowest, so it qualifies"),
        ("tolerance?chart=2&epsilon=0.03", "caption", "does not qualify. With ε that large, the bound would be 0.3802"),
        ("tolerance?chart=2&epsilon=0.04", "caption", "2 of the 3 listed scores. Model 1 is 0.0400 above the lowest, so it qualifies"),
        ("tolerance?chart=2&epsilon=0.04&risks=0.21001,0.17", "caption", "is 0.04001 above the lowest, so it does not"),
        ("tolerance?chart=2&epsilon=0.04&M=2", "caption", "so it qualifies. Raise M to 3 to cover it."),
        ("tolerance?chart=2&M=3&pick=4", "caption", "the list ends at 3"),
        ("compare", "lead", "the squared-error bound is the smaller: 0.0820, against Hoeffding’s 0.1357."),
        ("compare?n=6750", "lead", "Hoeffding’s bound is the smaller until you tune η"),
        ("compare?n=20", "lead", "Hoeffding’s bound is the smaller: 0.6786, against squared error’s"),
        ("compare?n=2", "lead", "both say nothing"),
        ("compare?n=200&M=8&delta=0.05&r_star=0.3", "details", "Hoeffding’s bound 0.2402 2.1 "),
        ("compare?n=200&M=8&delta=0.05&r_star=0.3&slopes=0", "caption", "can really cost 0.1143"),
        ("compare?n=2e6&slopes=0", "caption", "The grey region is computed up to 1,000,000 examples"),
        ("compare?slopes=1", "caption", "levels off at 0.0333; with the best η, for n from 67 to at least 10¹²"),
        ("", "details", "The oracle factor is 1.6667, and the largest loss is L=4B2=1."),
        ("compare", "caption", "for n from 80 to 6,749"),
        ("compare?r_star=0.9", "caption", "beats Hoeffding for no n"),
    ],
)  # fmt: skip
def test_slot_contains_expected_sentence(link, slot, expected):
    assert expected in Client(link).get_text(slot)


@pytest.mark.parametrize("path", ["", "tolerance", "compare"])
def test_lead_quotes_key_result(path):
    for setting in draw_settings(6):
        client = Client(path, **setting)
        assert client.get_text("key-result").split()[0] in re.findall(rf"{NUMBER}(?<!\.)", client.get_text("lead")), (
            setting
        )


@pytest.mark.parametrize(("sharp", "c"), [(0, 1), (1, 0.5)])
def test_eta_caption_states_where_penalty_turns(sharp, c):
    etas = np.linspace(0.01, 0.99, 98_001)
    expected = etas[compute_parts(eta=etas, c=c)[1].argmin()]
    client = Client(sharp=sharp, n=77, r_star=0.4, eta=expected + 0.001)
    assert f"Above {expected:.4f}, raising it shrinks no term" in client.get_text("caption")
    assert "Raising it shrinks the penalty" in client.set_values(eta=expected - 0.001).get_text("caption")


def test_glossary_states_saving_of_sharp_form():
    etas = np.linspace(1e-6, 1 - 1e-6, 101)
    savings = 1 - compute_parts(eta=etas, c=0.5)[1] / compute_parts(eta=etas)[1]
    assert f"penalty by {savings.min():.0%} to {savings.max():.0%}" in GLOSSARY["sharp"].definition


def test_notation_table_gives_formal_terms():
    assert all(entry.formal_term for entry in GLOSSARY.values() if entry.symbol)
    table = Client().get_text("theorem")
    for term in ("empirical risk", "population risk", "dictionary", "hard selection", "optimization tolerance"):
        assert term in table


def test_band_heights_equal_terms():
    client = Client()
    share, penalty, tolerance = compute_parts(eta=client.get_mark("bound")["x"])
    for name, height in (("oracle term", 0.05 + share), ("selection penalty", penalty), ("tolerance term", tolerance)):
        assert client.get_mark(name)["y"] - client.get_mark(name)["y0"] == approx(height, rel=1e-3), name
    bands = [mark["name"] for mark in get_chart(client)["marks"] if mark["style"] == "band"]
    assert bands == ["oracle term", "tolerance term", "selection penalty"]
    assert re.search("0.0833 {}.*0.0133 {}.*0.0487 {}.*0.1453".format(*bands), client.get_text("headline"))
    assert client.set_values(chart=2).get_mark("the oracle’s risk R*")["y"] == 0.05 == client.get_mark("excess")["y0"]
    assert client.get_mark("excess")["y"] == approx(0.14534961962)


@pytest.mark.parametrize(("path", "fallback"), [("", 0.12), ("tolerance", 0.3)])
def test_target_is_drawn_only_when_set(path, fallback):
    client = Client(path).set_values(n=300)
    assert "R* + target" not in list_label_texts(client) and "target" not in client.query
    assert f"Three ways to an excess of {fallback}" in client.get_text("details")
    assert "R* + target" in list_label_texts(client.set_values(target=fallback))
    assert "R* + target" in list_label_texts(Client(path, target=fallback))
    assert "R* + target" not in list_label_texts(client.set_values(target="")) and not client.errors


@pytest.mark.parametrize(
    ("key", "expected"), [("n", 7211), ("M", 8), ("epsilon", 0.05 - math.sqrt(2 * math.log(320) / 7211))]
)
def test_target_solution_is_marked_on_its_axis(key, expected):
    client = Client("tolerance", n=7211, target=0.05, versus=key)
    assert client.get_mark("reaches the target")["x"] == approx([expected], rel=1e-5)


@pytest.mark.parametrize(
    "link",
    [
        *(f"?chart={chart}&target=0.12&pin=M:50" for chart in (1, 2, 3)),
        "tolerance?target=0.05",
        "tolerance?chart=2",
        "compare?slopes=1",
        "proofs",
        "proofs?chart=2",
    ],
)
def test_diamonds_and_dashed_lines_have_labels(link):
    """Each has a label of its own color, anchored on it or within the offset that clears a curve."""
    chart = get_chart(Client(link))
    marks = [mark for mark in chart["marks"] if mark["style"] in ("diamond", "hline", "vline", "dashed", "dotted")]
    assert marks

    def is_anchored(label, mark):
        if mark["style"] in ("dashed", "dotted"):
            order = np.argsort(mark["x"])
            return 1 / 1.5 < np.interp(label.get("x", 0), mark["x"][order], mark["y"][order]) / label["y"] < 1.5
        return all(np.allclose(label.get(axis, np.nan), mark[axis], rtol=1e-5) for axis in "xy" if axis in mark)

    for mark in marks:
        labels = [label for label in chart["labels"] if label["text"] and label["color"] == mark["color"]]
        assert any(is_anchored(label, mark) for label in labels), mark["name"]


@pytest.mark.parametrize("setting", [{}, {"epsilon": 0.2, "n": 40}, {"r_star": 0, "epsilon": 0}])
def test_equal_bound_line_is_tangent_to_frontier_at_best_eta(setting):
    client, values = Client(chart=3, **setting), {"r_star": 0.05, "epsilon": 0.01} | setting
    curve, line, best = (client.get_mark(name) for name in ("frontier", "the same bound as at η*", "the best η"))
    min_total = values["r_star"] + sum(compute_parts(eta=np.linspace(0.001, 0.5, 200_001), **setting)).min()
    totals = values["r_star"] * line["x"] + line["y"] + values["epsilon"] * (line["x"] + 1) / 2
    assert totals[:-1] == approx(min_total, rel=1e-4) and (curve["y"] >= line["y"] * (1 - 1e-6)).all()
    assert np.interp(best["x"], line["x"], line["y"]) == approx(best["y"], rel=1e-4)


def contains_point(band, x, y):
    low, high = (np.interp(x, band["x"], np.resize(band[end], len(band["x"]))) for end in ("y0", "y"))
    return band["x"][0] <= x <= band["x"][-1] and low <= y <= high


@pytest.mark.parametrize("setting", [{}, {"epsilon": 0.06}, {"r_star": 0}, {"epsilon": 0}])
def test_map_color_matches_largest_part(setting):
    bands = get_chart(Client(chart=4, **setting))["marks"][:3]
    generator, checked_count = np.random.default_rng(0), 0
    for eta, n in zip(generator.uniform(0.02, 0.95, 300), 10 ** generator.uniform(0.1, 6.9, 300), strict=True):
        parts = dict(zip(("oracle", "penalty", "optimization"), compute_parts(n=n, eta=eta, **setting), strict=True))
        second, first = sorted(parts.values())[1:]
        if first > 1.1 * second:
            assert [band["color"] for band in bands if contains_point(band, eta, n)] == [max(parts, key=parts.get)]
            checked_count += 1
    assert checked_count > 200


@pytest.mark.parametrize(("M", "expected"), [(3, []), (8, ["5 more, not listed"]), (5000, ["4,997 more, not listed"])])
def test_tolerance_accounts_for_every_model_without_inventing_scores(M, expected):
    client = Client("tolerance?chart=2&epsilon=1&risks=0.21,0.17,0.24&pick=worst", M=M)
    assert client.get_mark("qualifies")["y"].tolist() == pytest.approx([0.21, 0.17, 0.24])
    assert (
        re.findall(r"[\d,]+ more, not listed", client.all_text) == expected and "Model 3 is 0.0700" in client.all_text
    )


def test_compare_lead_agrees_with_all_curves():
    etas = np.linspace(1e-4, 0.5, 20_000)
    for setting in draw_settings(25):
        client = Client("compare", **setting)
        hoeffding = setting["epsilon"] + math.sqrt(2 * math.log(2 * setting["M"] / setting["delta"]) / setting["n"])
        squared, tuned = sum(compute_parts(**setting)), sum(compute_parts(**setting | {"eta": etas})).min()
        lead = client.get_text("lead")
        assert ("Hoeffding’s bound is the smaller" in lead) == (hoeffding < squared), setting
        assert ("until you tune" in lead) == (tuned < hoeffding < squared), setting
        assert float(client.get_text("key-result").split()[0]) == approx(min(hoeffding, squared), rel=6e-3)
        assert not client.get_mark("worst-case luck, at your n")["y"] > min(hoeffding, tuned), setting


def test_hardest_gap_curve_is_selected_with_probability_delta():
    L, r_star, rival_count = 4, 0.2, 4
    curve = Client("compare", B=1, r_star=r_star).get_mark("worst-case luck")
    for n, gap in zip(curve["x"][2:-1].astype(int), curve["y"][2:-1], strict=True):
        counts = np.arange(n + 1)
        no_rival_wins = stats.binom.sf(counts, n, (r_star + gap) / L) ** rival_count
        assert stats.binom.pmf(counts, n, r_star / L) @ (1 - no_rival_wins) == approx(0.1, rel=1e-4), n


@pytest.mark.parametrize(
    ("r_star", "expected"),
    [
        (0.05, {"squared": ["0", "−0.5", "−1"], "hoeffding": ["−0.5"], "muted": ["−0.5"]}),
        (0, {"squared": ["−1", "−1", "−1"], "hoeffding": ["−0.5"], "muted": ["−1"]}),
    ],
)
def test_compare_labels_known_rates(r_star, expected):
    slopes = {}
    for label in get_chart(Client("compare", r_star=r_star))["labels"]:
        if "slope" in label["text"]:
            slopes.setdefault(label["color"], []).append(label["text"].split()[-1])
    assert slopes == expected


def test_compare_sends_fewer_frames_when_hardest_gap_is_costly():
    def count_frames(link):
        return len(Client(link).send_request({"prefetch": "M"})["prefetch"]["batches"][0]["stops"])

    assert 3 * count_frames("compare?n=1000000&r_star=0.5&delta=1e-100") < count_frames("compare")


@pytest.mark.parametrize("key", ["n", "eta", "M", "delta", "r_star", "epsilon", "B"])
def test_compare_frames_extrapolate_only_end_of_hardest_gap_curve(key):
    frames = Client("compare").prefetch_frames(key)
    for stop in list(frames)[5:90:28]:
        [frame_chart], client = frames[stop]()["charts"], Client("compare").set_values(**{key: stop})
        assert [label["text"] for label in frame_chart["labels"]] == list_label_texts(client)
        for mark, expected in zip(frame_chart["marks"], get_chart(client)["marks"], strict=True):
            is_extrapolated = mark["name"] in ("worst-case luck", "no valid bound is here") and key not in ("n", "eta")
            tolerances = np.where(is_extrapolated & (np.asarray(expected["x"]) > 1e5), 0.1, 1e-6)  # 0.1 is 5 px
            assert mark["x"] == approx(expected["x"], rel=1e-6)
            assert np.allclose(mark["y"], expected["y"], tolerances, 0, equal_nan=True), (stop, mark["name"])


@pytest.mark.parametrize(("B", "r_star", "L"), [(0.5, 0.3, 1), (1, 1.2, 4)])
def test_compare_labels_hardest_gap_on_loss_scale(B, r_star, L):
    client = Client("compare?n=200&M=8&delta=0.05&slopes=0", B=B, r_star=r_star)
    assert f"luck {L * 0.11432154:.4f}" in list_label_texts(client)


def test_hardest_gap_curve_spans_n_axis():
    client = Client("compare")
    axis = get_chart(client)["x"]
    assert client.get_mark("worst-case luck")["x"][[0, -1]].tolist() == [axis["low"], axis["high"]]


def test_released_compare_link_marks_crossings():
    marks = get_chart(Client("compare?n=500&M=5&delta=0.1&epsilon=0&eta=0.25&B=0.5&r_star=0.05&sharp=0"))["marks"]
    assert np.hstack([mark["x"] for mark in marks if mark["name"] == "the bounds cross"]).tolist() == [80, 6749]
