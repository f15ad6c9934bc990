import contextlib
import csv
import io
import re

import numpy as np
import pytest
from pytest import approx

from pages.site import SITE
from tests.app.client import Client


def run_script(python, directory):
    with contextlib.chdir(directory), contextlib.redirect_stdout(io.StringIO()) as out:
        exec(python, {})
    return out.getvalue()


def evaluate_latex(latex):
    for old, new in ((r"\\(cdot|times)", "*"), (r"\\(left|right)", ""), (r"\^", "**"), ("}{", ")/(")):
        latex = re.sub(old, new, latex)
    python = latex.translate(str.maketrans("{}", "()")).replace(r"\frac", "").replace("\\", "")
    return eval(python, {"log": np.log, "sqrt": np.sqrt})


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("", ["0.1453"]),
        ("?sharp=1&epsilon=0", ["0.1112"]),
        ("tolerance?n=200&r_star=0.3&epsilon=0", ["0.5402"]),
        ("compare", ["0.1357", "0.0820", "0.0803"]),
        ("compare?delta=1e-9&epsilon=0.01&sharp=1&B=1", None),
    ],
)
def test_exported_code_matches_displayed_bounds(link, expected, tmp_path):
    client = Client(link)
    slot, pattern = ("details", r"<td>(\d\.\d{4})<") if "compare" in link else ("headline", r'"value">([\d.]+)<')
    on_screen = re.findall(pattern, client.view["slots"][slot])
    formulas = [
        re.fullmatch(r".*\\le (.*) \\approx (.*)", line) for line in client.get_share_field("LaTeX").split("\n\n")
    ]
    assert on_screen and on_screen == (expected or on_screen)
    assert [
        f"{float(number):.4f}" for number in run_script(client.get_share_field("Python"), tmp_path).split()
    ] == on_screen
    assert (
        [f"{evaluate_latex(formula[1]):.4f}" for formula in formulas]
        == [formula[2] for formula in formulas]
        == on_screen
    )


@pytest.mark.parametrize("page", SITE.listed_pages, ids=lambda page: page.title)
def test_shared_link_reopens_same_view(page):
    client = Client(page.path, present=1).set_values(chart=2)
    link = client.get_share_field("Link")
    assert link.startswith(f"https://example.org/{page.path}?") and "present" not in link
    assert Client(link.removeprefix("https://example.org/")).all_text == client.all_text


EXPORTED_SETTINGS = {
    "models": "n = 30; M = 10; Seed = 265; Show the truth; σ = 0.4; Models: Polynomials; True curve: A wave; ε = 0; m = 25; Seed of the training points = 265",
    "selection": "n = 200; M = 10; Seed = 309; Show the truth; Risks: Evenly spread; s = 0.18; R* = 0.3; δ = 0.05; ε = 0; Intervals: None",
    "": "η = 0.25; n = 500; M = 5; δ = 0.1; ε = 0.01; B = 0.5; R* = 0.05",
    "tolerance": "ε = 0.05; n = 1,000; M = 8; δ = 0.05; R* = 0.1; It stops at: the worst that qualifies",
    "compare": "n = 500; R* = 0.05; η = 0.25; M = 5; δ = 0.1; ε = 0; B = 0.5",
    "proofs": "Proof: Hoeffding’s bound; ε = 0.05; δ = 0.05",
    "solver": "k = 30; Stop at: a small change; j = 50; ε = 0.001; n = 10,000; Seed = 0",
    "assumptions": "Scenario: Examples are duplicated; k = 10; Samples = 100; Seed = 0",
    "averaging": "n = 30; M = 10; Models: Polynomials; Seed = 331; True curve: A wave; σ = 0.4; m = 25; ε = 1e-12; δ = 0.05; Seed of the training points = 265",
    "your_data": "δ = 0.05; Your pick: The winner",
}
EXTRA_SETTINGS_BY_CHART = {
    ("models", 4): "; δ = 0.05; η = 0.25",
    ("selection", 3): "; Phones = 100",
    ("your_data", 3): "; Baseline: RBF SVM",
}


@pytest.mark.parametrize("page", SITE.listed_pages, ids=lambda page: page.title)
def test_chart_export_has_title_and_setting(page):
    client = Client(page.path)
    for number in range(1, client.view["chart_count"] + 1):
        export = client.send_request({"export": str(number), "format": "svg"})["export"]
        assert export["title"] and export["chart"]["marks"]
        expected = EXPORTED_SETTINGS[page.path] + EXTRA_SETTINGS_BY_CHART.get((page.path, number), "")
        assert sorted(export["setting"]) == sorted(expected.split("; ")), number


@pytest.mark.parametrize(
    ("base_url", "link", "local"),
    [
        ("http://localhost:8501/", "http://localhost:8501/?n=500&", True),
        ("http://[::1]:8501/", "http://[::1]:8501/?n=500&", True),
        ("https://example.org/a/b/", "https://example.org/a/b/?n=500&", False),
        ("https://example.streamlit.app/~/+/", "https://example.streamlit.app/?n=500&", False),
    ],
)
def test_shared_link_uses_browser_base_url(base_url, link, local):
    dialog = Client().send_request({"share": True, "base_url": base_url})["slots"]["share"]
    assert f">{link}" in dialog and ("Students cannot" in dialog) == local


@pytest.mark.parametrize(
    ("link", "chart"), [("?pin=M:9", 1), ("", 2), ("", 3), ("", 4), ("tolerance", 1), ("tolerance", 2), ("compare", 1)]
)
def test_chart_csv_contains_every_mark(link, chart):
    client = Client(link).set_values(chart=chart)
    rows = list(csv.reader(io.StringIO(client.export_csv(chart))))[1:]
    for mark in client.view["charts"][0]["marks"]:
        ends = np.broadcast_arrays(*(np.ravel(mark[key]) for key in ("x", "y", "x0", "y0") if key in mark))
        drawn = np.transpose(ends)[~np.isnan(ends).any(axis=0)].tolist()
        saved = [[float(cell) for cell in row[1:5] if cell] for row in rows if row[0] == mark["name"]]
        assert all(approx(point, rel=1e-6) in saved for point in drawn), mark["name"]


def test_chart_export_describes_pinned_setting():
    setting = Client("?pin=n:900,M:9").send_request({"export": "1", "format": "svg"})["export"]["setting"]
    assert "n = 500" in setting and [part for part in setting if part.startswith("Pinned setting: n = 900, M = 9")]


@pytest.mark.parametrize("path", ["models", "selection"])
def test_share_offers_a_sample_for_each_device(path):
    request = {"share": True, "base_url": "https://example.org/", "random_seed": True}
    dialog = Client(path).send_request(request)["slots"]["share"]
    assert "Everyone gets their own sample" in dialog and "&amp;seed=random" in dialog
    assert "own sample" not in Client("compare").send_request(request)["slots"]["share"]


@pytest.mark.parametrize(
    ("public_url", "expected_base_url", "has_notice"),
    [("", "http://localhost:8501/", True), ("https://example.org/bounds", "https://example.org/bounds/", False)],
)
@pytest.mark.parametrize("source", ["share", "lesson", "handout", "homework"])
def test_link_for_other_people_uses_public_url_or_warns(source, public_url, expected_base_url, has_notice, monkeypatch):
    monkeypatch.setenv("ORACLE_BOUNDS_URL", public_url)
    monkeypatch.setattr("oracle_ui.server.share.render_qr_code", lambda link: link)
    address, lesson = {"base_url": "http://localhost:8501/"}, {"steps": [{"link": "compare?n=9"}]}
    requests = {"share": {"share": True}, "lesson": {"draft": lesson}, "handout": {"handout": lesson}}
    client = Client("homework")
    if source == "homework":
        client.send_request({"page_message": address})
        text = client.set_values(p1=0).get_text("headline")
        assert f"{expected_base_url}homework?assignment=Homework+1&solutions=1&student=1&p1=0&" in text
    else:
        text = str(client.send_request(requests[source] | address))
    assert expected_base_url in text and ("localhost" in text) == ("Students cannot open" in text) == has_notice
