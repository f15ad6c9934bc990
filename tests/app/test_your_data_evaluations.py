"""Evaluation results as they are commonly saved, taken through the form."""

import random

import pytest
from pytest import approx

from tests.app.upload_client import (
    EVALUATIONS,
    TABLES,
    UploadClient,
    assert_python_reproduces_report,
    read_mean_losses,
    read_pick_row,
)

STANDARD = 12, {"alpha": 0.25, "beta": 0.5}
# The file; the steps, each (text of the question, answer) if the form must ask; and n and the mean losses.
CASES = [
    ("byte_labels.parquet", ["Predictions"], STANDARD),
    ("float_index.parquet", ["Losses", "1"], STANDARD),
    ("all_failed_rows.csv", ["Losses", ("in 6 rows", "Drop the rows")], STANDARD),
    ("all_failed_rows.csv", ["Losses", ("in 6 rows", "Count a missing")], (18, {"alpha": 9 / 18, "beta": 12 / 18})),
    ("hidden_rows.xlsx", [("hidden rows (6", "Read only the visible"), "Losses"], STANDARD),
    ("stray_labels.csv", ["Predictions", ("in 40 of 2,000 rows", "They are missing")], (1960, None)),
    ("error_count_row.csv", ["Predictions", ("Errors, 15, 30", "Skip it")], (60, STANDARD[1])),
    ("multiline_cell.csv", ["Scores"], STANDARD),
    ("thousands_spaces.csv", ["Predictions", "Absolute", {"cap": "100"}], (12, {"alpha": 10, "beta": 30})),
    *(
        ("forecast_intervals.csv", ["Predictions", "Absolute", {"cap": "10"}, ("", label)], (n, means))
        for means in [{"Smooth": 0.44, "Naive": 0.6165}]
        for label, n in [("The rows are independent", 40), ("Average each “unique_id”", 4)]
    ),
    (
        "one_model_many_columns.csv",
        ["Predictions", "Brier", ("class probabilities", "Use “Probability_Yes”")],
        (12, {"Probability_Yes": 0.0621333}),
    ),
    ("clusters.csv", ["Scores", ("", "Average each “passage”")], (10, {"alpha": 0.525, "beta": 0.6})),
    ("stacked_without_id.csv", [("column “tag” names", "It is long"), "Predictions"], STANDARD),
    ("long.jsonl", [("looks long", "It is long"), "Scores"], STANDARD),
    ("nested.json", [("results?", "“resolved”"), "Scores"], STANDARD),
    ("id_to_result", ["Scores"], STANDARD),
    ("harness", [("", "“exact_match”"), ("", "Use only the rows with “strict”"), "Scores"], STANDARD),
    ("file_per_model", [], STANDARD),
    ("per_query", [("", "Use only the rows with “AP”"), "Scores", "0 to 1", ("“all”", "Leave out")], STANDARD),
    ("pass_fail_cells.csv", ["Scores"], STANDARD),
    ("repeats.csv", ["It is long", ("“epoch”", "Average"), "Scores"], (12, {"alpha": 0.125, "beta": 0.25})),
    ("one_missing.csv", ["Scores", ("Row 12", "Count a missing")], STANDARD),
    ("one_missing.csv", ["Scores", ("Row 12", "Drop the rows")], (11, {"alpha": 2 / 11, "beta": 5 / 11})),
]
REFUSALS = [
    ("uncached_formulas.xlsx", [], "Cell A14 holds a formula"),
    ("resamples.csv", ["Scores", "0 to 1"], "not independent observations"),
]


def enter_directory(path, monkeypatch):
    monkeypatch.chdir(path if path.is_dir() else path.parent)


def test_every_evaluation_file_has_case():
    assert {case[0] for case in CASES + REFUSALS} == {path.name for path in EVALUATIONS.iterdir()} - {"README.md"}


@pytest.mark.parametrize(("name", "steps", "expected"), CASES, ids=[case[0] for case in CASES])
def test_form_gives_expected_losses(name, steps, expected, capsys, monkeypatch):
    client, (n, means) = UploadClient(EVALUATIONS / name), expected
    for step in steps:
        if isinstance(step, tuple):
            assert step[0] in client.problem and not client.can_confirm
        client.answer_questions(step[1] if isinstance(step, tuple) else step)
        assert not client.is_certified
    pick = read_pick_row(client.confirm_table())
    assert int(pick["n"]) == n
    assert read_mean_losses(client) == approx(means, abs=1e-7) if means else pick["model"] == "alpha"
    enter_directory(EVALUATIONS / name, monkeypatch)
    assert_python_reproduces_report(client, capsys)
    statements = {"where": "Only the rows with", "group_column": "averaged within", "missing": "issing result"}
    assert all(text in client.get_text("details") for key, text in statements.items() if client.answers.get(key))


@pytest.mark.parametrize(("name", "steps", "message"), REFUSALS)
def test_unusable_file_cannot_be_confirmed(name, steps, message):
    client = UploadClient(EVALUATIONS / name).answer_questions(*steps)
    assert message in client.problem and not client.answer_questions({"is_confirmed": True}).is_certified


def test_queries_are_never_offered_as_models():
    client = UploadClient(EVALUATIONS / "per_query")
    changes = client.list_changes() + client.answer_questions("Use only", "Scores").list_changes()
    assert {name for _, change in changes for name in change.get("is_model", ())} == {"alpha", "beta"}
    assert not any("model_column" in change for _, change in changes)


def test_truth_file_can_be_chosen_and_unmatched_id_is_named():
    files = {path.name: path.read_bytes() for path in sorted((EVALUATIONS / "file_per_model").iterdir())}
    files["test.csv"] = files.pop("solution.csv")
    assert read_mean_losses(UploadClient(files).confirm_table("test.csv")) == STANDARD[1]
    del files["beta.csv"]
    assert read_mean_losses(UploadClient(files).confirm_table("test.csv")) == {"prediction": 0.25}
    files["alpha.csv"] = files["alpha.csv"].replace(b"task-7,", b"task-77,")
    assert "“task-77”" in UploadClient(files).answer_questions("test.csv").problem


@pytest.mark.slow
def test_random_answers_give_form_or_reproducible_certificate(capsys, monkeypatch):
    generator, certificate_count = random.Random(1), 0
    keys = "L low high cap positive pick baseline truth loss meaning skip_rows skip_footer header separator encoding "
    keys += "sheet model_column value_column observation_column models_in_rows leave_out keep decimal where is_model "
    keys += "missing missing_values group_column truth_file models hidden"
    values = ["1", "5", "0", "-1", "nan", "1e400", "", "forest", "\ud800", "\0", 3, True, False, None, [], ["x"], {}]
    values += [{"alpha": "1"}, {"alpha": True}, "alpha", "id", 0.5]
    for path in sorted([*TABLES.glob("*.csv"), *EVALUATIONS.iterdir()]):
        enter_directory(path, monkeypatch)
        client = UploadClient(path)
        for _ in range(30):
            buttons = client.list_changes(includes_menus=False)
            draw = generator.random()
            if client.can_confirm and draw < 0.4:
                assert_python_reproduces_report(
                    client.confirm_table().set_values(chart=generator.randint(1, 4)), capsys
                )
                certificate_count += 1
            elif draw < 0.85 and (changes := buttons if draw < 0.75 else client.list_changes()):
                client.answer_questions(generator.choice(changes)[1])
            elif draw < 0.95 and buttons:
                client.answer_questions({generator.choice(keys.split()): generator.choice(values)})
            else:
                client.synchronize_upload(answers={})
    assert certificate_count > 50
