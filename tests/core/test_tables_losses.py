"""Stage 2: scores, predictions, long and transposed tables, and summary rows."""

import io
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from oracle_core import (
    Question,
    Refusal,
    certify,
    example_losses,
    losses_from_predictions,
    read_losses,
    read_predictions,
    read_scores,
)
from oracle_core.tables import LossValues, Predictions, propose_roles, read_sheet, shape_question, to_losses

FIXTURE_DIRECTORY = Path(__file__).with_name("tables")
CLEAN = pd.read_csv(FIXTURE_DIRECTORY / "clean.csv").astype(float)
LONG = {"model_column": "model", "observation_column": "case", "value_column": "loss"}


def open_table(table, **options):
    return io.StringIO(table if isinstance(table, str) else table.to_csv(**{"index": False, **options}))


def catch_question(read, source, *arguments, **options):
    with pytest.raises(Question) as raised:
        read(source, *arguments, **options)
    return raised.value


def assert_same_table(found, expected):
    assert found.to_dict("list") == expected.to_dict("list") and list(found) == list(expected)


@pytest.mark.parametrize(
    ("name", "read", "options"),
    [
        ("clean", read_losses, {}),
        ("scores", read_scores, {}),
        ("labels", read_predictions, {"truth": "y_true", "loss": "error"}),
        ("labels_in_words", read_predictions, {"truth": "diagnosis", "loss": "error"}),
        ("fold_column", read_losses, {"leave_out": ["fold"]}),
        ("long", read_losses, LONG),
        ("models_in_rows", read_losses, {"models_in_rows": True}),
        ("summary_row", read_losses, {"skip_footer": 1}),
        ("summary_row_unlabelled", read_losses, {"skip_footer": 1}),
        ("text_ends_in_all", read_losses, {}),
        ("empty_column", read_losses, {}),
    ],
)
def test_fixture_matches_clean_table(name, read, options):
    losses = read(FIXTURE_DIRECTORY / f"{name}.csv", **options)
    assert_same_table(losses, CLEAN)
    found = certify(losses)
    assert (found.pick, found.excess) == ("forest", approx(0.31504902, abs=5e-9))


@pytest.mark.parametrize(
    ("name", "words", "proposal"),
    [
        ("labels", "y_true", {"truth": "y_true"}),
        ("labels_in_words", "diagnosis", {"truth": "diagnosis"}),
        ("probabilities", "label", {"truth": "label"}),
        ("fold_column", "fold", {"leave_out": ["fold"]}),
        ("long", "looks long", LONG),
        ("long_two_models", "looks long", LONG),
        ("models_in_rows", "a row for each model", {"models_in_rows": True}),
        ("summary_row", "Line 14 (Error rate", {"skip_footer": 1}),
        ("summary_row_unlabelled", "Line 14 (0.25", {"skip_footer": 1}),
        ("timeouts", "Row 1 (line 2), column “forest”: “timeout”", {"missing": "worst"}),
    ],
)
def test_ambiguous_fixture_raises_question(name, words, proposal):
    question = catch_question(read_losses, FIXTURE_DIRECTORY / f"{name}.csv")
    assert words in question.text and "=" not in question.text
    assert question.answers[0].options == proposal
    assert all(f"{option}={value!r}" in str(question) for option, value in proposal.items())


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("labels", (12, 4)),
        ("fold_column", (12, 4)),
        ("models_in_rows", (3, 12)),
        ("summary_row", (13, 3)),
    ],
)
def test_last_answer_overrides_check(name, shape):
    options = catch_question(read_losses, FIXTURE_DIRECTORY / f"{name}.csv").answers[-1].options
    assert read_losses(FIXTURE_DIRECTORY / f"{name}.csv", **options).shape == shape


def test_applied_to_accumulates_answers():
    text, options = "fold,seed,a\n0,1,0.5\n1,1,0.25\n0,1,0\n", {}
    for _ in range(2):
        options = catch_question(read_losses, open_table(text), **options).answers[0].applied_to(options)
    assert options == {"leave_out": ["fold", "seed"]} and list(read_losses(open_table(text), **options)) == ["a"]


def test_remaining_fixtures_are_read_or_refused():
    assert_same_table(read_losses(FIXTURE_DIRECTORY / "long_two_models.csv", **LONG), CLEAN.iloc[:, :2])
    assert read_losses(FIXTURE_DIRECTORY / "empty_column.csv").attrs["notes"] == [
        "Column “comment” was left out: it is empty."
    ]
    assert "line 14" in read_losses(FIXTURE_DIRECTORY / "summary_row.csv", skip_footer=1).attrs["notes"][0]
    for averages in (
        FIXTURE_DIRECTORY / "already_averaged.csv",
        open_table("set,a\nx,0.2 ± 0.1\ny,0.3 ± 0.1\n"),
        open_table("model,accuracy,f1\na,0.9,0.8\nb,0.7,0.6\n"),
    ):
        with pytest.raises(Refusal, match="averages.* a row for each observation"):
            read_losses(averages)


@pytest.mark.parametrize(
    ("name", "arguments", "L", "excess"),
    [
        ("probabilities", {"truth": "label", "loss": "brier"}, 1, 0.29118541),
        ("probabilities", {"truth": "label", "loss": "log", "cap": 2}, 2, 0.58892191),
        ("ratings", {"truth": "stars", "loss": "squared", "low": 1, "high": 5}, 16, 6.96704863),
        ("ratings", {"truth": "stars", "loss": "absolute", "low": 1, "high": 5}, 4, 1.64940601),
    ],
)
def test_prediction_losses_match_reference_excess(name, arguments, L, excess):
    losses = read_predictions(FIXTURE_DIRECTORY / f"{name}.csv", **arguments)
    assert (losses.attrs["L"], certify(losses).excess) == (L, approx(excess, abs=5e-9))
    pd.testing.assert_frame_equal(
        losses_from_predictions(pd.read_csv(FIXTURE_DIRECTORY / f"{name}.csv"), **arguments), losses
    )


def test_certify_uses_stated_L():
    assert certify(read_losses(FIXTURE_DIRECTORY / "clean.csv", L=10)).excess == approx(2.53499595, abs=5e-9)
    assert certify(read_losses(FIXTURE_DIRECTORY / "clean.csv", L=10), L=1).excess == approx(0.31504902, abs=5e-9)
    assert read_scores(open_table("a\n2\n5\n"), 1, 5).attrs["L"] == 4


def test_capped_losses_are_counted():
    losses = losses_from_predictions({"a": [0, 0.5, 1]}, [1, 1, 1], "log", cap=3)
    assert losses["a"].tolist() == approx([3, math.log(2), 0]) and losses.attrs["capped"] == 1
    losses = read_predictions(open_table("y,a\n0,1e200\n1,3\n"), "y", "squared", cap=9)
    assert losses["a"].tolist() == [9, 4] and losses.attrs["notes"] == ["Of 2 losses, 1 met the cap of 9."]


@pytest.mark.parametrize("classes", [("ill", "well"), ("-1", "1"), ("1", "2")])
def test_positive_class_must_be_stated(classes):
    text = f"y,a\n{classes[0]},0.75\n{classes[1]},0.5\n"
    answers = catch_question(read_predictions, open_table(text), "y", "brier").answers
    losses = [read_predictions(open_table(text), "y", "brier", **answer.options)["a"].tolist() for answer in answers]
    assert losses == [[1 / 16, 1 / 4], [9 / 16, 1 / 4]]


def test_numeric_labels_match_by_value():
    text = "y,a,b\n1,1.0,True\n0,1,FALSE\n1,01,false\n"
    assert read_predictions(open_table(text), "y", "error").to_dict("list") == {"a": [0, 1, 0], "b": [0, 0, 1]}
    text = "y,a\n9007199254740993,9007199254740992\n9007199254740992,9007199254740992\n"
    assert read_predictions(open_table(text), "y", "error", keep="a")["a"].tolist() == [1, 0]
    assert read_predictions(open_table("y,a\nnone,none\nmild,none\n"), "y", "error", header=True)["a"].tolist() == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("y,a\n0,0.2\n1,0.9\n", {}, "Row 1 .* 0.2 is not a label"),
        ("y,a\n0,-1\n1,1\n0,-1\n", {}, "labels that the truth never has, such as “-1”"),
        ("y,a\nill,0\nwell,1\n", {}, "labels that the truth never has"),
        ("y,a\n" + "positive,positive\nnegative,positive\n" * 300 + "negative,Negative\n", {}, "Row 601 .* capitals"),
        ("y,a\nill,ill\nIll.,ill\nwell,ill\n", {}, "Row 2 .* “y”: “Ill.” differs"),
        ("y,a\ncat,cat\ndog,cat\ny,a\ndog,dog\n", {"header": True}, "Row 3 .* repeats the header"),
        ("y,a\ncat,cat\ndog,\n", {}, "Row 2 .* “a”: the cell is empty"),
        ("y,a\ncat,cat\nNA,NA\ndog,dog\n", {}, "Row 2 .* “y”: “NA” marks a missing value"),
        ("y,a\n0,0.5\n1,0.5\n2,0.1\n", {"loss": "brier"}, "two classes"),
        ("y,a\n0,0.5\n1,1.5\n", {"loss": "brier"}, "Row 2 .* 1.5 is outside the range from 0 to 1"),
        ("y,a\ncat,0.5\ndog,0.5\n", {"loss": "brier", "positive": "cow"}, "positive must be"),
        ("y,a\n0,1\n", {"loss": "log"}, "state a cap"),
        ("y,a\n0,1\n", {"loss": "squared"}, "state a range"),
        ("y,a\n0,1\n", {"loss": "squared", "low": 0}, "high must be"),
        ("y,a\n0,1\n", {"loss": "absolute", "low": 1, "high": 1}, "low must be below"),
        ("y,a\n0,1\n", {"cap": 2}, "cap does not apply"),
        ("y,a\n0,1\n", {"loss": "hinge"}, "loss must be"),
        ("z,a\n0,1\n", {}, "truth must be one of the columns"),
        ("y,a\n1,1\n2,2\n3,3\n3,4\n", {"loss": "absolute", "cap": 4}, "counts the rows, but it also follows"),
    ],
)
def test_invalid_predictions_are_refused(text, arguments, message):
    with pytest.raises(Refusal, match=message):
        read_predictions(open_table(text), **{"truth": "y", "loss": "error", **arguments})


@pytest.mark.parametrize(("classes", "rows_each"), [(300, 20), (150_000, 1)])
def test_many_sorted_classes_are_scored(classes, rows_each):
    truth = np.repeat([f"class number {k}" for k in range(classes)], rows_each)
    losses = read_predictions(
        open_table(pd.DataFrame({"y": truth, "a": np.roll(truth, 1), "b": truth})), "y", "error", keep=["a", "b"]
    )
    assert losses.sum().to_dict() == {"a": classes, "b": 0} and not any("“b”" in note for note in losses.attrs["notes"])


def test_losses_from_predictions_validates_arrays():
    assert losses_from_predictions([["a", "b"], ["b", "b"]], ["a", "b"], "error").to_dict("list") == {
        0: [0, 0],
        1: [1, 0],
    }
    frame = pd.DataFrame({"a": [0, 1]})
    for predictions, truth, message in (
        (frame, [0], "has 2 predictions, but the truth has 1"),
        (frame, pd.Series([0, 1], index=[1, 0]), "different order"),
        (frame, ["no", "yes"], "none of the truth's labels"),
        (frame, [0, None], "Row 2.* empty"),
        ({"a": [0, np.nan]}, [0, 1], "Row 2.* missing"),
        (np.ma.array([[0], [1]], mask=[[0], [1]]), [0, 1], "Row 2.* empty"),
    ):
        with pytest.raises(Refusal, match=message):
            losses_from_predictions(predictions, truth, "error")


def make_random_losses(seed):
    random = np.random.default_rng(seed)
    n, M = random.integers(12, 300), random.integers(2, 6)
    values = random.random((n, M)).round(4) if seed % 2 else (random.random((n, M)) < 0.3).astype(float)
    return pd.DataFrame(values, columns=["ridge", "target_encoder", "weight_decay", "svm", "knn 5"][:M]), random


@pytest.mark.parametrize("seed", range(24))
def test_shuffled_long_table_is_pivoted(seed):
    wide, random = make_random_losses(seed)
    model, case, value = [("model", "case", "loss"), ("variable", "index", "value"), ("Verfahren", "Bild", "x")][
        seed % 3
    ]
    cases = [f"c{k}" if seed % 4 else k for k in range(len(wide))]
    long = wide.assign(**{case: cases}).melt(case, var_name=model, value_name="v").rename(columns={"v": value})
    long = long.sample(frac=1, random_state=seed)[random.permutation(long.columns)]
    text = long.to_csv(index=seed % 5 == 0, sep=",;\t"[seed % 3])
    options = catch_question(read_losses, open_table(text)).answers[0].options
    assert options == {"model_column": model, "observation_column": case, "value_column": value}
    order = [cases.index(name) for name in long[case].unique()]
    assert_same_table(read_losses(open_table(text), **options)[list(wide)], wide.iloc[order])


def test_long_table_with_numeric_models_or_no_ids_is_detected():
    long = pd.read_csv(FIXTURE_DIRECTORY / "long.csv").rename(columns={"model": "alpha"})
    assert "looks long" in catch_question(read_losses, open_table(long[["alpha", "loss"]])).text
    long["alpha"] = long["alpha"].map({"forest": 0.01, "boosting": 0.1, "linear": 1})
    losses = read_losses(open_table(long), **catch_question(read_losses, open_table(long)).answers[0].options)
    assert_same_table(losses, CLEAN.set_axis(["0.01", "0.1", "1"], axis=1))


def test_long_table_truth_must_be_consistent():
    wide = pd.read_csv(FIXTURE_DIRECTORY / "labels_in_words.csv")
    long = wide.melt(["case", "diagnosis"], var_name="model", value_name="guess")
    options = catch_question(read_predictions, open_table(long), "diagnosis", "error").answers[0].options
    assert_same_table(read_predictions(open_table(long), "diagnosis", "error", **options), CLEAN)
    long.loc[13, "diagnosis"] = "ill"
    with pytest.raises(Refusal, match="truth of observation “case02”"):
        read_predictions(open_table(long), "diagnosis", "error", **options)


def test_missing_and_repeated_pairs_are_reported():
    long = pd.read_csv(FIXTURE_DIRECTORY / "long.csv")
    with pytest.raises(Refusal, match="no row for model “forest” and observation “case03”"):
        read_losses(open_table(long.drop(2)), **LONG)
    with pytest.raises(Refusal, match="line 38.* second row for model “forest” and observation “case03”"):
        read_losses(open_table(pd.concat([long, long[2:3]])), **LONG)
    assert list(read_losses(open_table(long.drop(2)), leave_out="forest", **LONG)) == ["boosting", "linear"]
    for options in ({}, {"leave_out": ["model"]}):
        assert "looks long" in catch_question(read_losses, open_table(long[["model", "loss"]]), **options).text


@pytest.mark.parametrize("seed", range(12))
def test_transposed_table_is_detected(seed):
    wide, _ = make_random_losses(seed)
    text = wide.set_axis([f"img{k}" if seed % 3 else k for k in range(len(wide))]).T.to_csv()
    assert_same_table(
        read_losses(open_table(text), **catch_question(read_losses, open_table(text)).answers[0].options), wide
    )


def test_transposed_table_handles_truth_width_and_summary():
    transposed = pd.read_csv(FIXTURE_DIRECTORY / "labels_in_words.csv", index_col=0).T
    assert_same_table(
        read_predictions(open_table(transposed, index=True), "diagnosis", "error", models_in_rows=True), CLEAN
    )
    tall = pd.concat([CLEAN] * 300, ignore_index=True)
    assert_same_table(read_losses(open_table(tall.T, index=True), models_in_rows=True), tall)
    text = CLEAN.T.assign(avg=CLEAN.mean()).to_csv()
    assert catch_question(read_losses, open_table(text), models_in_rows=True).answers[0].options == {
        "leave_out": ["avg"]
    }


@pytest.mark.parametrize("seed", range(24))
def test_closing_summary_rows_are_detected(seed):
    wide, _ = make_random_losses(seed)
    closing = [[wide.mean()], [wide.sum()], [wide.mean().round(2)], [wide.mean(), wide.std()]][seed // 2 % 4]
    text = pd.concat([wide, pd.DataFrame(closing)]).to_csv(index=False)
    options = catch_question(read_losses, open_table(text)).answers[0].options
    assert options == {"skip_footer": len(closing)}
    assert_same_table(read_losses(open_table(text), **options), wide)


@pytest.mark.parametrize("seed", range(60))
def test_plain_table_raises_no_question(seed):
    wide, _ = make_random_losses(seed)
    wide.iloc[-1] = 0 if seed % 3 else wide.iloc[-1]
    ids = [f"text {k}" for k in range(len(wide) - 1)] + ["all"]
    assert_same_table(read_losses(open_table(wide.assign(word=ids) if seed % 4 else wide)), wide)


@pytest.mark.parametrize(
    "name", ["y", "Label", "ground_truth", "trueLabel", "y_test", "target", "cv_fold", "Seed", "sample_weight"]
)
def test_non_model_name_raises_question(name):
    table = CLEAN.assign(**{name: [0, 1] * 6})
    assert f"“{name}”" in catch_question(read_losses, open_table(table)).text
    assert_same_table(read_losses(open_table(table), keep=name), table)


@pytest.mark.parametrize("failures", [1, 6, 11])
def test_model_with_failures_is_not_dropped_as_text(failures):
    table = CLEAN.assign(forest=[0] * (12 - failures) + ["out of memory"] * failures)
    with pytest.raises(Refusal, match=f"Row {13 - failures} .* “forest”"):
        read_losses(open_table(table))


def test_sheet_is_reusable_across_meanings():
    sheet = read_sheet((FIXTURE_DIRECTORY / "labels.csv").read_bytes())
    assert (sheet.names[0], sheet.rows, sheet.head(1)) == ("y_true", 12, [["0", "0", "0", "1"]])
    assert 12 * 4 * 8 <= sheet.nbytes < 10_000 and shape_question(sheet) is None
    assert [role.role for role in propose_roles(sheet)] == ["truth", "model", "model", "model"]
    assert propose_roles(sheet, "y_true", "error", leave_out=["linear"])[3].role == "left out"
    assert to_losses(sheet, LossValues(1), keep=["y_true"]).values.shape == (12, 4)
    losses = to_losses(sheet, Predictions("y_true", "error"))
    assert losses.values.tolist() == CLEAN.to_numpy().tolist()
    assert certify(losses).excess == approx(0.31504902, abs=5e-9)


def test_example_losses_ignores_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = certify(example_losses(), pick="logistic")
    assert (found.n, found.may_be_best) == (800, ["RBF SVM", "linear SVM", "3 neighbours", "extra trees"])
