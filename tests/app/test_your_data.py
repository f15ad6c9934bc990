"""The Your data page's results and form, without a browser."""

import html
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from oracle_core import certify, compare_to_baseline, fit_dictionary
from tests.app.client import Client
from tests.app.upload_client import (
    CONFIRMED_LOSSES,
    TABLES,
    UploadClient,
    assert_python_reproduces_report,
    read_csv_rows,
    read_mean_losses,
    read_pick_row,
)
from tests.harness import ROOT

CLEAN = TABLES / "clean.csv"
CLEAN_EXCESS = 0.31504902  # of forest, from the definition in docs/mathematics.md
SAMPLE_LINK = "your_data?source=models&n=60&M=7&noise=0.3&train=20&family=kernels&shape=step&seed=4&fit_seed=9"
# "new" is right on 150 of 200 rows, and "production" on 100 of those.
SOLVE_RATES = b"production,new\n" + b"1,1\n0,1\n0,0\n1,1\n" * 50


@pytest.fixture(autouse=True)
def enter_tables_directory(monkeypatch):
    monkeypatch.chdir(TABLES)


def find_page_link(client, path):
    return html.unescape(re.search(f'href="\\./({path}[^"]*)"', client.slots["pages"])[1])


def test_example_keeps_released_numbers_and_credit():
    client = Client("your_data?delta=0.05&model=best")
    assert "With 95% confidence, your pick (RBF SVM) is at most 0.408 percentage points behind" in client.get_text(
        "lead"
    )
    assert client.get_text("key-result").startswith("0.408 percentage points")
    assert "Hoeffding’s bound allows 12.24 percentage points" in client.get_text("caption")
    assert all(text in client.get_text("details") for text in ("0.00408", "0.1224", "Alpaydin"))
    contenders = [row["model"] for row in read_csv_rows(client) if row["may_be_best"] == "True"]
    assert contenders == ["RBF SVM", "extra trees", "linear SVM", "3 neighbours"]
    second_name = (ROOT / "oracle_core/data/example_losses.csv").read_text().split(",")[1]
    assert read_pick_row(Client("your_data?model=2"))["model"] == second_name
    assert "there is no model “11”" in Client("your_data?model=11").get_text("aside")
    assert "there is no model “11”" in Client("your_data?baseline=11&chart=3").get_text("aside")
    assert Client("your_data?chart=2").view["charts"][0]["id"] == "means"


@pytest.mark.parametrize(
    ("name", "steps", "excess"),
    [
        ("clean.csv", ["Losses"], CLEAN_EXCESS),
        ("scores.csv", ["Scores"], CLEAN_EXCESS),
        ("labels.csv", ["Predictions"], CLEAN_EXCESS),
        ("labels_in_words.csv", ["Predictions", {"truth": "diagnosis"}], CLEAN_EXCESS),
        ("fold_column.csv", ["Losses"], CLEAN_EXCESS),
        ("long.csv", ["It is long", "Losses"], CLEAN_EXCESS),
        ("models_in_rows.csv", ["Each row is a model", "Losses"], CLEAN_EXCESS),
        ("summary_row.csv", ["Losses", "1", "Leave out “Error rate”"], CLEAN_EXCESS),
        ("empty_column.csv", ["Losses"], CLEAN_EXCESS),
        ("clean.csv", ["Losses", {"L": "10"}], 2.53499595),
        ("probabilities.csv", ["Predictions", "Brier"], 0.29118541),
        ("probabilities.csv", ["Predictions", "Log loss", {"cap": "2"}], 0.58892191),
        ("ratings.csv", ["Predictions", {"truth": "stars"}, "Squared", {"low": "1"}, {"high": "5"}], 6.96704863),
        ("ratings.csv", ["Predictions", {"truth": "stars"}, "Absolute", {"low": "1", "high": "5,0"}], 1.64940601),
    ],
)
def test_confirmed_answers_give_reference_excess(name, steps, excess, capsys):
    client = UploadClient(TABLES / name).confirm_table(*steps)
    assert float(read_pick_row(client)["excess"]) == approx(excess)
    assert_python_reproduces_report(client, capsys)


@pytest.mark.parametrize(("meaning", "bounds"), [("Losses", "1"), ("Scores", "0 to 1")])
def test_range_must_be_stated_unless_every_result_is_binary(meaning, bounds):
    client = UploadClient(b"a,b\n" + b"0,1\n1,0\n0,0\n" * 200 + b"0,0.5\n0,1\n").answer_questions(meaning)
    assert not client.can_confirm and not client.answer_questions({"is_confirmed": True}).is_certified
    assert client.answer_questions(bounds).can_confirm and not client.is_certified


def test_changed_answer_revokes_confirmation_and_dependent_range():
    client = UploadClient(TABLES / "ratings.csv")
    client.confirm_table("Predictions", {"truth": "stars"}, "Squared", {"low": "1", "high": "5"})
    assert not client.answer_questions({"high": "6"}).is_certified and client.can_confirm
    assert not client.answer_questions("Absolute").can_confirm
    assert not client.answer_questions({"low": "1", "high": "5"}, "Scores").can_confirm


def test_long_table_reads_truth_from_fourth_column():
    wide = pd.read_csv(TABLES / "labels.csv")[["y_true", "forest", "linear"]].reset_index(names="case")
    long = wide.melt(["case", "y_true"], var_name="model", value_name="prediction").to_csv(index=False)
    client = UploadClient(long.encode()).confirm_table("It is long", "Predictions")
    assert read_mean_losses(client) == approx({"forest": 3 / 12, "linear": 8 / 12})
    assert "nothing to compare" in client.answer_questions("Review").confirm_table("linear").get_text("lead")
    assert len(read_csv_rows(client.answer_questions("Review").confirm_table("linear"))) == 2


def test_answers_apply_to_one_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as workbook:
        for name in ("clean", "scores"):
            pd.read_csv(TABLES / f"{name}.csv").to_excel(workbook, sheet_name=name, index=False)
    client = UploadClient(tmp_path / "book.xlsx").confirm_table("“clean”", "Losses")
    assert float(read_pick_row(client)["excess"]) == approx(CLEAN_EXCESS) and "sheet='clean'" in client.get_share_field(
        "Python"
    )
    assert not client.answer_questions({"sheet": "scores"}).is_certified and not client.can_confirm


def test_invalid_input_is_named_and_form_stays_usable():
    client = UploadClient(CLEAN).answer_questions("Losses")
    for text, message in [("one", "“one” is not a number"), ("0.5", "above L = 0.5"), ("1e-300", "The largest loss")]:
        assert message in client.answer_questions({"L": text}).problem and not client.can_confirm
    assert "whole number" in client.answer_questions({"L": "1", "skip_rows": "-1"}).problem
    assert client.answer_questions({"skip_rows": None}).can_confirm
    assert "empty" in UploadClient(b"").problem


def test_bad_cells_are_listed_together_and_corrected_file_reuses_answers():
    rows = b"topic,a,b,c\n" + b"".join(b"t%d,0.5,0.25,1\nt%d,0,0.5,0.5\n" % (index, index) for index in range(6))
    client = UploadClient(rows + b"t6,7,0,0\nt6,0,-1,0\nt7,0,0.5,1\n").answer_questions(
        "Losses", "1", "c", "Average each"
    )
    assert all(text in client.problem for text in ("2 cells", "7 is above L = 1", "-1 is negative"))
    client.answer_questions({"skip_footer": "3"}).upload_files(rows)
    assert not client.can_confirm
    client.confirm_table("Use the previous")
    assert read_mean_losses(client) == {"a": 0.25, "b": 0.375} and read_pick_row(client)["n"] == "6"
    assert "previous" not in client.upload_files(CLEAN).get_text("details")


def test_deselected_column_of_repeating_integers_may_mark_groups():
    client = UploadClient(b"topic,a,b\n" + b"3,0,1\n3,1,1\n9,0,0\n7,1,0\n7,0,1\n9,0,1\n3,0,0\n").answer_questions(
        "Losses", "1"
    )
    if "topic" in client.problem:
        client.answer_questions({"is_model": {"topic": False}})
    assert not client.can_confirm
    assert read_pick_row(client.confirm_table("Average each “topic”"))["n"] == "3"


def test_training_rows_must_be_filtered_out():
    rows = b"split,a,b\n" + b"train,0,0\ntest,1,0\ntrain,0,1\ntest,0,0\n" * 5
    client = UploadClient(rows).answer_questions("Losses")
    assert "training data" in client.problem and not client.answer_questions({"group_column": False}).can_confirm
    assert read_mean_losses(client.confirm_table("Use only the rows with “test”")) == {"a": 0.5, "b": 0}
    assert "Only the rows with “test” in column “split” were used." in client.get_text("details")


def test_reselecting_model_does_not_skip_its_checks():
    client = UploadClient(b"truth,a,b\n" + b"cat,cat,Cat\ndog,cat,dog\n" * 9).answer_questions("Predictions")
    assert "only in capitals" in client.problem
    assert client.answer_questions("b").can_confirm and not client.answer_questions("b").can_confirm


def test_pick_is_stored_by_name_and_kept_out_of_links():
    client = (
        UploadClient(CLEAN, **CONFIRMED_LOSSES).answer_questions({"pick": "linear"}, "Review").confirm_table("forest")
    )
    assert read_pick_row(client)["model"] == "linear"
    assert "linear" not in client.query + client.link + client.get_share_field("Link") + client.slots["pages"]
    assert "no model “linear”, so the winner is used" in client.answer_questions("Review").confirm_table(
        "linear"
    ).get_text("aside")


def test_results_use_units_of_table():
    client = UploadClient(SOLVE_RATES).confirm_table("Scores")
    assert "success rate was 75.00% on 200 rows" in client.get_text("headline")
    assert client.set_values(chart=2).get_mark("may be best")["x"][0] == approx(75)
    scores = UploadClient(b"a,b\n" + b"90,40\n70,95\n" * 20).confirm_table("Scores", "0 to 100")
    assert "mean score was 80.0000" in scores.get_text("headline") and "percentage" not in scores.all_text


def test_baseline_chart_states_smallest_advantage(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_bytes(SOLVE_RATES)
    interval = compare_to_baseline(1 - pd.read_csv("t.csv"), "production").loc["new"]
    client = UploadClient(SOLVE_RATES).confirm_table("Scores").set_values(chart=3)
    sentence = f"“new” is at least {-100 * interval.upper:.2f} percentage points better than “production”."
    assert sentence in client.get_text("caption") and sentence in client.get_text("details")
    bar = next(mark for mark in client.view["charts"][0]["marks"] if mark["style"] == "shaded_rects")
    assert [bar["x0"][0], client.get_mark("better")["x"][0], bar["x"][0]] == approx(
        [-100 * interval.upper, 25, -100 * interval.lower]
    )
    assert float(read_csv_rows(client, 3)[0]["upper"]) == approx(interval.upper)
    assert f"{interval.upper:.6f}" in assert_python_reproduces_report(client, capsys)
    assert "“production” is at least" in client.answer_questions({"baseline": "new"}).get_text("caption")


def test_projection_follows_target():
    client = UploadClient(b"a,b\n" + b"0,0\n" * 100, **CONFIRMED_LOSSES).set_values(chart=4, goal="1%")
    # The excess is 1 − 0.05^(1/n), which is at most 0.01 from n = 299 on, in every resample.
    assert "About 299 rows like these, in all, would reach 1.00 percentage points" in client.get_text("caption")
    assert "resampling gives 299 to 299" in client.get_text("caption") and 'data-text="1%"' in client.slots["controls"]
    curve = client.get_mark("projected excess")
    assert curve["y"] == approx(100 * (1 - 0.05 ** (1 / curve["x"])), rel=1e-5)
    assert "already met" in client.set_values(goal=0.03).get_text("caption")
    behind = UploadClient(CLEAN, **CONFIRMED_LOSSES, pick="linear").set_values(chart=4, goal=0.4)  # 8/12 against 3/12
    assert "trails the winner by 41.67" in behind.get_text("caption")
    assert "settled" in UploadClient(SOLVE_RATES).confirm_table("Scores").set_values(chart=4).get_text("caption")

    example = Client("your_data?chart=4")
    band, curve = example.get_mark("90% of resamples"), example.get_mark("projected excess")
    assert band["y0"][0] < curve["y"][0] == approx(0.408, abs=5e-4) and curve["y"][0] < band["y"][0]
    assert "About 1,100 rows" in example.get_text("caption")


@pytest.mark.slow
@pytest.mark.parametrize("pick", [None, 20])
def test_projection_of_large_table_matches_unpruned_api(pick):
    models = fit_dictionary(60, 25, 0.4, "kernels", "wave", seed=265)
    client = Client(
        "your_data?source=models&family=kernels&M=60&n=9000&seed=1&chart=4", model=pick + 1 if pick else "best"
    )
    curve, band = client.get_mark("projected excess"), client.get_mark("90% of resamples")
    expected = certify(models.sample(9000, seed=1)[2], pick, L=models.L).project_excess(row_counts=curve["x"])
    assert curve["y"] == approx(expected.excess, rel=1e-5)
    assert band["y"] == approx(expected.upper, rel=0.02) and band["y0"] == approx(expected.lower, rel=0.02)


def test_vacuous_bound_is_labelled():
    client = UploadClient(CLEAN, **CONFIRMED_LOSSES | {"L": "1000"}).set_values(chart=4)
    assert "says nothing" in client.get_text("lead") and "a cap on the loss" in client.get_text("details")
    assert "target 0.3000" in client.all_text  # half of the worst mean loss, 8/12


def test_single_model_gets_risk_bound():
    client = UploadClient(b"only\n" + b"0\n" * 100, **CONFIRMED_LOSSES)
    assert "the true error rate of only is at most 2.95%" in client.get_text("lead") and "excess" not in client.all_text


@pytest.mark.parametrize("chart", [1, 2, 3])
def test_many_models_chart_closest_rivals_in_every_frame(chart):
    losses = pd.DataFrame(np.random.default_rng(0).random((200, 40)) < 0.3).astype(int).add_prefix("run ")
    client = UploadClient(losses.to_csv(index=False).encode(), **CONFIRMED_LOSSES)
    leads, bars = certify(losses).leads, client.get_mark("could be ahead by")
    drawn = {name: lead / 100 for name, lead in zip(bars["items"], bars["x"], strict=True) if not np.isnan(lead)}
    assert drawn == approx({name: leads[name] for name in drawn})
    assert sorted(drawn.values()) == approx(sorted(leads.values())[-30:])
    assert [text for _, text in client.view["charts"][0]["y"]["ticks"]] == bars["items"]
    assert len(read_csv_rows(client)) == 40

    def describe_view(view):
        chart = view["charts"][0]
        return view["slots"] | {"details": ""}, chart["y"], [item["text"] for item in chart["labels"] if item["text"]]

    for stop, get_frame in list(client.set_values(chart=chart).prefetch_frames("delta").items())[::30]:
        assert describe_view(get_frame()) == describe_view(client.set_values(delta=stop).view)


def test_user_text_is_isolated_everywhere(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = "<i>x</i>,=1+1,\ufdd0a\ufdd1b\ufdd2,c\u202e\x01',שלום,g\u202e"
    rows = b"".join(b"0,1,1,%d,1,<i>\xe2\x80\xae%d\n1,0,1,0,0,z\n0,0,0,1,1,z\n" % (k % 2, k) for k in range(9))
    (tmp_path / "<i>.csv").write_bytes(names.encode() + b"\n" + rows)
    client = UploadClient(tmp_path / "<i>.csv").answer_questions("Losses")
    outputs = [client.view]
    client.confirm_table("Average each").answer_questions({"pick": "<i>x</i>", "baseline": "c\u202e\x01'"})
    for chart in range(1, 5):
        outputs += [client.set_values(chart=chart).view, client.slots["controls"], client.export_csv(chart)]
        outputs += [
            client.get_share_field("Python"),
            client.get_share_field("LaTeX"),
            client.send_request({"export": str(chart), "format": "svg"}),
        ]
        assert "<i>" not in json.dumps([outputs[0]["slots"], client.view["slots"], client.slots])
    assert not re.search("[\u202e\x01\ufdd0]", json.dumps(outputs, ensure_ascii=False, default=str))
    assert not re.search(r"(?<!\\)\\u0001", json.dumps(outputs, default=str))
    assert "<bdi>&lt;i&gt;x&lt;/i&gt;</bdi>" in client.view["slots"]["lead"]
    assert "<bdi>שלום</bdi>" in client.view["slots"]["details"] and "'=1+1" in read_mean_losses(client)
    assert_python_reproduces_report(client, capsys)


def test_sample_from_real_models_matches_api(capsys):
    models = fit_dictionary(7, 20, 0.3, "kernels", "step", seed=9)
    expected = certify(models.sample(60, seed=4)[2], pick=2, L=models.L)
    client = Client(SAMPLE_LINK + "&model=3")
    row = read_pick_row(client)
    assert row["model"] == models.names[2] and float(row["excess"]) == approx(expected.excess)
    assert_python_reproduces_report(client, capsys)

    other_page = Client(find_page_link(client, "compare")).set_values(n=10**6, M=5000)
    returned = Client(find_page_link(other_page, "your_data"))
    assert returned.get_text("lead") == client.get_text("lead") and not returned.get_text("notices")
    assert "Show the example" in Client("your_data?source=models&n=1e6").get_text("details")


def test_other_pages_values_are_ignored_and_forwarded():
    client = Client("your_data?n=1000000000&M=70000&seed=3&target=0.2&pick=2&noise=9")
    assert client.all_text == Client("your_data").all_text and not client.get_text("notices")
    assert "n=1000000000" in find_page_link(client, "compare")


@pytest.mark.slow
def test_page_imports_no_pandas_and_example_python_runs_in_any_directory(tmp_path):
    message = {"id": "a", "files": [{"name": "t.csv", "size": 8}], "offset": 0, "chunk": "YQowCjEKMAo="}
    requests = [(f"{SAMPLE_LINK.partition('?')[2]}&chart={chart}", None) for chart in range(1, 5)]
    requests += [("", None), ("source=own", {"page_message": message | {"answers": CONFIRMED_LOSSES}})]
    script = f"""
import sys, zlib
sys.path.insert(0, {str(ROOT)!r})
from oracle_ui.server.session import Session
from pages.site import SITE
for query, request in {requests!r}:
    assert b"95% confidence" in zlib.decompressobj().decompress(Session(SITE).handle_request("your_data", query, request).reply[4:])
assert "pandas" not in sys.modules
{Client("your_data").get_share_field("Python")}"""
    output = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True).stdout
    assert b"at most 0.408 percentage points above" in output
