"""Evaluation results as tools save them: the files in tables/evaluations, and variations of each kind."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from oracle_core import Question, Refusal, certify, read_losses, read_predictions, read_scores
from oracle_core.tables import combine_sheets, preview_table, read_sheet

DIRECTORY = Path(__file__).with_name("tables") / "evaluations"
VERDICT_WORDS = [("yes", "no"), ("Correct", "Incorrect"), ("passed", "failed: timeout"), ("C", "I"), ("WAHR", "FALSCH")]
STANDARD = (12, {"alpha": 0.25, "beta": 0.5})
LABELS = {"truth": "y_true", "loss": "error"}
FORECAST = {"truth": "y", "loss": "absolute", "cap": 10}
HARNESS = {"observation_column": "doc_id", "value_column": "exact_match"}
REPEATS = {"model_column": "model", "observation_column": "id", "value_column": "score"}
SOLUTION = {"truth": "label", "loss": "error", "truth_file": DIRECTORY / "file_per_model/solution.csv"}


def find_source(pattern):
    paths = [path for path in sorted(DIRECTORY.glob(pattern)) if path.stem != "solution"]
    return paths if len(paths) > 1 else paths[0]


def open_table(table):
    return io.StringIO(table if isinstance(table, str) else table.to_csv(index=False))


def assert_means(losses, expected):
    assert (len(losses), losses.mean().to_dict()) == (expected[0], approx(expected[1], abs=1e-6))


def catch_question(read, source, **options):
    with pytest.raises(Question) as raised:
        read(source, **options)
    return raised.value


@pytest.mark.parametrize(
    ("pattern", "read", "options", "expected"),
    [
        ("byte_labels.parquet", read_predictions, {"truth": "label", "loss": "error"}, STANDARD),
        ("float_index.parquet", read_losses, {}, STANDARD),
        ("multiline_cell.csv", read_scores, {}, STANDARD),
        ("thousands_spaces.csv", read_predictions, {"truth": "actual", "loss": "absolute", "cap": 100}, (12, {"alpha": 10, "beta": 30})),
        ("forecast_intervals.csv", read_predictions, FORECAST | {"models": ["Smooth", "Naive"]}, (40, {"Smooth": 0.44, "Naive": 0.6165})),
        ("forecast_intervals.csv", read_predictions, FORECAST | {"models": ["Smooth"], "group_column": "unique_id"}, (4, {"Smooth": 0.44})),
        ("clusters.csv", read_scores, {"group_column": "passage"}, (10, {"alpha": 0.525, "beta": 0.6})),
        ("long.jsonl", read_scores, {"model_column": "model", "observation_column": "item", "value_column": "passed"}, STANDARD),
        ("nested.json", read_scores, {"value_column": "resolved"}, STANDARD),
        ("id_to_result/*", read_scores, {}, STANDARD),
        ("harness/*", read_scores, HARNESS | {"where": {"filter": "strict"}}, STANDARD),
        ("file_per_model/*", read_predictions, SOLUTION | {"observation_column": "id"}, STANDARD),
        ("file_per_model/*", read_predictions, SOLUTION, STANDARD),
        ("pass_fail_cells.csv", read_scores, {}, STANDARD),
        ("repeats.csv", read_scores, REPEATS | {"group_column": "id"}, (12, {"alpha": 0.125, "beta": 0.25})),
        ("one_missing.csv", read_scores, {"missing": "worst"}, STANDARD),
        ("one_missing.csv", read_scores, {"missing": "drop"}, (11, {"alpha": 0.181818, "beta": 0.454545})),
    ],
)  # fmt: skip
def test_file_is_read_with_stated_options(pattern, read, options, expected):
    assert_means(read(find_source(pattern), **options), expected)


@pytest.mark.parametrize(
    ("pattern", "read", "options", "message", "expected"),
    [
        ("all_failed_rows.csv", read_losses, {}, "in 6 rows", (18, {"alpha": 9 / 18, "beta": 12 / 18})),
        ("hidden_rows.xlsx", read_losses, {}, "hidden rows (6, from row 14)", STANDARD),
        ("stray_labels.csv", read_predictions, LABELS, "in 40 of 2,000 rows.\nRow 102 ", (2000, {"alpha": 0.03, "beta": 0.02})),
        ("error_count_row.csv", read_predictions, LABELS, "Line 62 (Errors", (60, STANDARD[1])),
        ("forecast_intervals.csv", read_predictions, FORECAST, "“unique_id”", (4, {"Smooth": 0.44, "Naive": 0.6165})),
        ("one_model_many_columns.csv", read_predictions, {"truth": "True_Label", "loss": "brier"}, "adds up to 1", (12, {"Probability_Yes": 0.0621333})),
        ("clusters.csv", read_scores, {}, "10 in 80 rows", (10, {"alpha": 0.525, "beta": 0.6})),
        ("stacked_without_id.csv", read_predictions, {"truth": "gold", "loss": "error"}, "looks long", STANDARD),
        ("long.jsonl", read_scores, {}, "looks long", STANDARD),
        ("nested.json", read_scores, {}, "“resolved”, “cost”", STANDARD),
        ("harness/*", read_scores, HARNESS, "“filter” tells them apart", STANDARD),
        ("per_query/*", read_scores, {}, "“column 1” tells them apart", STANDARD),
        ("per_query/alpha*", read_scores, {}, "several measures", (12, {"column 3": 0.25})),
        ("repeats.csv", read_scores, {}, "looks long", (12, {"alpha": 0.125, "beta": 0.25})),
        ("one_missing.csv", read_scores, {}, "Row 12 (line 13), column “beta”", STANDARD),
    ],
)  # fmt: skip
def test_first_answers_lead_to_expected_losses(pattern, read, options, message, expected):
    source = find_source(pattern)
    assert message in catch_question(read, source, **options).text
    for _ in range(3):
        try:
            return assert_means(read(source, **options), expected)
        except Question as question:
            options = question.answers[0].applied_to(options)
    pytest.fail(f"The options {options} still raise a question.")


def list_readings(read, source, options):
    """Return the losses at the end of every sequence of answers."""
    try:
        return [read(source, **options)]
    except Question as question:
        answers = question.answers
    return [losses for answer in answers for losses in list_readings(read, source, answer.applied_to(options))]


@pytest.mark.parametrize(
    ("pattern", "read", "options", "expected"),
    [
        ("forecast_intervals.csv", read_predictions, FORECAST, {("Smooth", "Naive")}),
        ("one_model_many_columns.csv", read_predictions, {"truth": "True_Label", "loss": "brier"}, {("Probability_Yes",), ("Probability_No",)}),
        ("stacked_without_id.csv", read_predictions, {"truth": "gold", "loss": "error"}, {("alpha", "beta")}),
        ("long.jsonl", read_scores, {}, {("alpha", "beta")}),
        ("per_query/alpha*", read_scores, {}, {("column 3",)}),
        ("resamples.csv", read_scores, {}, set()),
    ],
)  # fmt: skip
def test_no_answer_selects_wrong_models(pattern, read, options, expected):
    assert {tuple(losses) for losses in list_readings(read, find_source(pattern), options)} == expected


def test_uncached_formula_is_refused():
    with pytest.raises(Refusal, match="Cell A14 .* recalculate"):
        read_losses(DIRECTORY / "uncached_formulas.xlsx")


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (DIRECTORY / "resamples.csv", {}),
        (DIRECTORY / "resamples.csv", {"models": ["rf~Accuracy", "glm~Accuracy"]}),
        ("fold,a,b\n1,0.9,0.8\n2,0.7,0.85\n3,0.95,0.6\n", {}),
        ("fold,repeat,a\n1,1,0.9\n2,1,0.7\n1,2,0.95\n2,2,0.6\n", {}),
        ("model,Fold 1,Fold 2\na,0.9,0.8\nb,0.7,0.6\n", {"models_in_rows": True}),
    ],
)
def test_folds_are_not_observations(source, options):
    question = catch_question(read_scores, source if isinstance(source, Path) else open_table(source), **options)
    assert "not independent observations" in question.text and not question.answers


def test_skipped_lines_are_counted():
    notes = read_losses(open_table("id,a\n\nx,0\n,\n\ny,1\n,\n,\n\n")).attrs["notes"]
    assert "Rows of empty cells were passed over: 3, the first at line 4." in notes
    assert "Empty rows were passed over: 3, the first at line 2." in notes


@pytest.mark.parametrize("row", [0, 777, 19_999])
@pytest.mark.parametrize(("column", "classes"), [("a", [0, 1]), ("a", ["cat", "dog"]), ("y_true", ["cat", "dog"])])
def test_stray_label_is_found_in_any_row(row, column, classes):
    table = pd.DataFrame({"y_true": classes * 10_000, "a": classes * 10_000}, dtype=object)
    table.loc[row, column] = "timeout"
    question = catch_question(read_predictions, open_table(table), header=True, **LABELS)
    assert f"Row {row + 1} " in question.text
    assert_means(read_predictions(open_table(table), **LABELS | question.answers[-1].options), (19_999, {"a": 0}))


def test_open_ended_answers_raise_no_question():
    table = pd.DataFrame({"y_true": range(0, 400, 10), "a": [2.5, 5, 7, *range(30, 400, 10)]})
    assert_means(read_predictions(open_table(table), **LABELS), (40, {"a": 3 / 40}))


@pytest.mark.parametrize("words", VERDICT_WORDS)
def test_verdict_words_are_scores(words):
    text = (DIRECTORY / "pass_fail_cells.csv").read_text().replace("PASS", words[0]).replace("FAIL", words[1])
    assert_means(read_scores(open_table(text)), STANDARD)
    assert_means(read_scores(open_table(text), 0, 100) / 100, STANDARD)
    with pytest.raises(Refusal, match="as scores"):
        read_losses(open_table(text))


def test_verdict_column_beside_other_models_raises_question():
    table = pd.read_csv(DIRECTORY / "pass_fail_cells.csv").assign(hard=["yes", "no"] * 6)
    assert catch_question(read_scores, open_table(table)).answers[0].options == {"leave_out": ["hard"]}


def make_scores(names):
    return pd.DataFrame(np.random.default_rng(0).random((30, len(names))).round(4), columns=names)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["A", "A.q10", "B", "B.q10", "C"], ["A", "B", "C"]),
        (["rf~Accuracy", "rf~Kappa", "glm~Accuracy", "glm~Kappa"], ["rf~Accuracy", "glm~Accuracy"]),
        (["acc_rf", "f1_rf", "acc_svm", "f1_svm"], ["acc_rf", "acc_svm"]),
    ],
)
def test_recurring_suffix_offers_models(names, expected):
    assert catch_question(read_scores, open_table(make_scores(names))).answers[0].options == {"models": expected}


def test_tuning_grid_raises_no_question():
    names = "logreg_C0.01 logreg_C0.1 logreg_C1 logreg_C10 knn_1 knn_5 tree_d2 tree_d4 svm_C1 svm_C10".split()
    assert list(read_scores(open_table(make_scores(names)))) == names


def test_offered_probability_columns_match_positive_class():
    table = make_scores(["rf_p1", "glm_p1"])
    table = table.assign(rf_p0=1 - table["rf_p1"], glm_p0=1 - table["glm_p1"], y=(table.mean(axis=1) > 0.5) * 1)
    options = {"truth": "y", "loss": "brier"}
    expected = table[["rf_p1", "glm_p1"]].sub(table["y"], axis=0).to_numpy() ** 2
    answers = catch_question(read_predictions, open_table(table), **options).answers
    assert len(answers) == 2
    for answer in answers:
        assert read_predictions(open_table(table), **answer.applied_to(options)).to_numpy() == approx(expected)


def test_binary_model_is_first_offered_as_model():
    table = make_scores(["a", "b"]).assign(strict=[0, 1, 1] * 10)
    assert catch_question(read_scores, open_table(table)).answers[0].options == {"keep": ["strict"]}


def test_models_option_disables_name_checks():
    table = make_scores(["label", "time", "rf_loss", "other"])
    assert list(read_scores(open_table(table), models=["time", "label", "rf_loss"])) == ["time", "label", "rf_loss"]
    assert list(read_scores(find_source("id_to_result/*"), models=["beta"])) == ["beta"]
    for source in (open_table(table), find_source("id_to_result/*")):
        with pytest.raises(Refusal, match="models must be among"):
            read_scores(source, models=["time", "beta", "gamma"])


def test_unnamed_fractional_index_raises_question():
    text = make_scores(["x", "a", "b"]).set_index("x").rename_axis(None).to_csv()
    assert list(read_losses(open_table(text), **catch_question(read_losses, open_table(text)).answers[0].options)) == [
        "a",
        "b",
    ]


@pytest.mark.slow
def test_transposed_limit_is_inclusive():
    def make_text(count):
        return "\n".join(
            ",".join([name, *cells]) for name, cells in (("model", map("q{}".format, range(count))), ("a", "1" * count))
        )

    assert read_losses(open_table(make_text(50_000)), models_in_rows=True).shape == (50_000, 1)
    with pytest.raises(Refusal, match="50,001 observations"):
        read_losses(open_table(make_text(50_001)), models_in_rows=True)


@pytest.mark.parametrize("seed", range(8))
def test_joined_files_match_pandas(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(0, 3, (60, 3)), columns=["label", "a", "b"])
    table = table.assign(id=rng.permutation(900)[:60], site=rng.choice(list("uvwxyz"), 60), part=rng.integers(1, 3, 60))
    is_lost = rng.random(60) < 0.2
    files = {
        "a": table[~is_lost][["id", "a"]].rename(columns={"a": "label"}).sample(frac=1, random_state=seed),
        "b": table[["b", "id"]].rename(columns={"b": "label"}).sample(frac=1, random_state=seed + 1),
    }
    missing = ["worst", "drop"][seed % 2]
    losses = read_predictions(
        {name: open_table(part) for name, part in files.items()},
        "label",
        "error",
        truth_file=open_table(table[["id", "label", "site", "part"]]),
        where={"part": 2},
        group_column="site",
        missing=missing,
    )
    errors = table[["a", "b"]].ne(table["label"], axis=0).astype(float)
    errors.loc[is_lost, "a"] = 1 if missing == "worst" else np.nan
    expected = errors[table["part"] == 2].dropna().groupby(table["site"]).mean()
    assert np.array(sorted(losses.to_numpy().tolist())) == approx(np.array(sorted(expected.to_numpy().tolist())))
    summary = certify(losses).summary()
    assert len(losses.attrs["provenance"]) == 3 and all(sentence in summary for sentence in losses.attrs["provenance"])


@pytest.mark.parametrize(
    ("predictions", "truths", "message"),
    [
        ("x,1\ny,0\n", "x,1\ny,0\nz,1\n", "no row for model “a” and observation “z”"),
        ("x,1\ny,0\nz,1\n", "x,1\ny,0\n", "no row for “z” in the truth file"),
        ("x,1\ny,0\ny,1\n", "x,1\ny,0\n", "second row for model “a” and observation “y”"),
        ("x,1\ny,0\n", "x,1\ny,0\nx,0\n", "The truth file, row 3 .* second row for observation “x”"),
        ("x,1\ny,0\n", "u,1\nv,0\n", "no id in common"),
    ],
)
def test_missing_or_repeated_id_is_reported(predictions, truths, message):
    with pytest.raises(Refusal, match=message):
        read_predictions(
            {"a": open_table("id,p\n" + predictions)}, "y", "error", truth_file=open_table("id,y\n" + truths)
        )


def test_wide_predictions_are_joined_to_truth_file():
    predictions, truths = open_table("id,a,b\nx,1,0\ny,0,0\nz,1,1\n"), open_table("y,id\n0,z\n1,x\n0,y\n")
    assert read_predictions(predictions, "y", "error", truth_file=truths).to_dict("list") == {
        "a": [0, 0, 1],
        "b": [1, 0, 1],
    }


def test_files_without_ids_are_matched_by_order_only_on_request():
    def open_files():
        return {"a": open_table("score\n1\n0\n"), "b": open_table("score\n0\n0\n")}

    (answer,) = catch_question(read_scores, open_files()).answers
    assert read_scores(open_files(), **answer.options).to_dict("list") == {"a": [0, 1], "b": [1, 1]}


def open_model_files(header, *rows_by_model):
    return {name: open_table(f"{header}\n{rows}\n") for name, rows in zip("ab", rows_by_model, strict=True)}


@pytest.mark.parametrize("name", ["epoch", "latency", "train_trial_index", "doc.answer"])
def test_column_named_as_something_else_is_not_inferred_as_result(name):
    files = open_model_files(f"id,{name},verdict", "x,1,good\ny,0,bad", "x,1,bad\ny,0,bad")
    question = catch_question(read_scores, files)
    assert f"“{name}”, “verdict”" in question.text and "value_column" in question.text and not question.answers


def test_only_likely_result_columns_are_offered():
    files = open_model_files("id,epoch,scores.match.value,total_time", "x,1,C,0.5\ny,1,I,0.7", "x,1,I,0.2\ny,1,I,0.1")
    (answer,) = catch_question(read_scores, files).answers
    assert answer.options == {"value_column": "scores.match.value"}


def test_submissions_may_name_predictions_like_the_truth():
    files = open_model_files("id,label,confidence", "x,1,0.9\ny,0,0.8", "x,0,0.6\ny,0,0.7")
    losses = read_predictions(files, "label", "error", truth_file=open_table("id,label\nx,1\ny,0\n"))
    assert losses.to_dict("list") == {"a": [0, 0], "b": [1, 0]}


@pytest.mark.parametrize("names", [("acc", "error"), ("accuracy", "f1")])
def test_files_of_different_measures_are_refused(names):
    with pytest.raises(Refusal, match=f"different measures: “{names[0]}”, “{names[1]}”"):
        read_scores({name: open_table(f"id,{name}\nx,1\ny,0\n") for name in names})


def test_long_table_with_several_measures_is_not_pooled():
    text = "vendor,testIdx,success,score\n" + "".join(f"a,{row},1,1\nb,{row},{row % 2},0.5\n" for row in range(4))
    options = catch_question(read_scores, open_table(text)).answers[0].options
    assert_means(read_scores(open_table(text), **options), (4, {"a": 0, "b": 0.5}))


def test_grid_search_splits_are_not_models():
    text = "params,split0_test_score,split1_test_score\nC=1,0.8,0.7\nC=2,0.7,0.6\nC=3,0.9,0.5\n"
    options = catch_question(read_scores, open_table(text)).answers[0].options
    assert "not independent observations" in catch_question(read_scores, open_table(text), **options).text


def test_measure_is_offered_despite_measures_that_only_have_a_summary():
    rows = "".join(f"P_10,{query},0.1\nmap,{query},0.{query}\n" for query in range(301, 309))
    files = open_model_files("measure,query,value", *[f"{rows}runid,all,x\nnum_q,all,8\nmap,all,0.3"] * 2)
    assert {"where": {"measure": "map"}} in [answer.options for answer in catch_question(read_scores, files).answers]


def test_bad_cells_are_reported_together():
    with pytest.raises(Refusal) as raised:
        read_losses(open_table("a,b\n0.1,O.2\n-1,0.3\n0.2,\n" + "0.5,0.5\n0.25,7\n" * 20), L=1, missing="drop")
    lines = str(raised.value).splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("22 cells, in 22 rows, cannot be used.", "There are 12 more.", 12)
    assert "“O.2” is not a number" in lines[1] and "-1 is negative" in lines[2] and "7 is above L = 1" in lines[3]


def test_readers_do_not_invent_L():
    assert "L" not in read_losses(open_table("a\n0\n1\n")).attrs
    with pytest.raises(Refusal, match="state L"):
        read_losses(open_table("a,b\n0.5,\n0.25,0\n"), missing="worst")


def test_losses_describe_the_users_units():
    attrs = read_scores(open_table("a\n100\n0\n"), 0, 100).attrs
    assert (attrs["score_range"], attrs["is_rate"]) == ((0, 100), True)
    assert "is_rate" not in read_scores(open_table("a\n100\n30\n"), 0, 100).attrs
    assert read_scores(DIRECTORY / "clusters.csv", group_column="passage").attrs["is_rate"]


def test_preview_proposes_models_groups_and_filters():
    proposal = preview_table(
        read_sheet((DIRECTORY / "forecast_intervals.csv").read_bytes()), "predictions", loss="absolute"
    )
    assert (proposal.truth, proposal.models) == ("y", ["Smooth", "Naive"])
    assert proposal.group_columns == {"unique_id": 4, "ds": 10}
    assert proposal.filter_columns["unique_id"] == ["shop_a", "shop_b", "shop_c", "shop_d"]
    sheet = combine_sheets({path.stem: read_sheet(path.read_bytes()) for path in find_source("per_query/*")})
    proposal = preview_table(sheet, "scores")
    assert [answer.options["where"] for answer in proposal.error.answers] == [{"column 1": "AP"}, {"column 1": "RR"}]
    assert preview_table(sheet, "scores", **proposal.error.answers[0].options).models == ["alpha", "beta"]


@pytest.mark.parametrize("meaning", [None, "losses", "scores", "predictions"])
def test_preview_returns_models_or_error_for_every_fixture(meaning):
    for path in sorted([*DIRECTORY.parent.rglob("*.csv"), *DIRECTORY.rglob("*.json*")]):
        proposal = preview_table(read_sheet(path.read_bytes()), meaning)
        assert bool(proposal.roles) != bool(proposal.error), path
