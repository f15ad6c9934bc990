"""The checks for non-model columns and non-observation rows, and plain tables that must not trigger them."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest

from oracle_core import Question, read_losses, read_predictions, read_scores

random = np.random.default_rng(0)
n, NAMES = 60, ["rf", "xgb", "logreg"]
IDS = [f"s{k}" for k in range(n)]
Y = random.integers(0, 2, n)
LOSSES = pd.DataFrame(random.beta(2, 5, (n, 3)).round(4), columns=NAMES)
ERRORS = pd.DataFrame(random.random((n, 3)) < 0.3, columns=NAMES).astype(int)
LABELS = ERRORS.ne(Y, axis=0).astype(int)
TIMES, COUNTS = random.random(n).round(3) / 10, random.permutation(9000)[:n]

read_labels = partial(read_predictions, truth="y", loss="error")
read_probabilities = partial(read_predictions, truth="y", loss="brier")


def open_table(table):
    return io.StringIO(table if isinstance(table, str) else table.to_csv(index=False))


def catch_question(read, table):
    with pytest.raises(Question) as raised:
        read(open_table(table))
    return raised.value


NAMED = ["time_s", "fit_time", "elapsed (s)", "latency_ms", "std", "oracle", "abs_diff", "rf_time", "rf_std", "rf_acc"]
NON_MODEL_COLUMNS = [(read_losses, LOSSES, name, TIMES) for name in NAMED]
NON_MODEL_COLUMNS += [
    (read_losses, ERRORS, name, Y) for name in ("run", "batch", "expected", "responses", "true_mood", "is_fraud")
]
NON_MODEL_COLUMNS += [
    (read_losses, LOSSES, "VBS", LOSSES.min(axis=1)),
    (read_losses, LOSSES, "all", LOSSES.mean(axis=1).round(4)),
    (read_losses, LOSSES, "churn", Y),
    (read_losses, LOSSES, "subject", COUNTS),
    (read_losses, ERRORS, "subject", COUNTS),
    (read_losses, ERRORS, "difficulty", TIMES),
    (read_scores, LOSSES, "churn", Y),
    (read_scores, LOSSES, "rf_loss", TIMES),
    (read_labels, LABELS.assign(y=Y), "survived", Y),
    (read_labels, LABELS.assign(y=Y), "rf_correct", 1 - ERRORS["rf"]),
    (read_probabilities, LOSSES.assign(y=Y), "rf_pred", LABELS["rf"]),
    (read_probabilities, LOSSES.assign(y=Y), "rf_upper", LOSSES["rf"] + 0.1),
]


@pytest.mark.parametrize(
    ("read", "table", "name", "cells"), NON_MODEL_COLUMNS, ids=[case[2] for case in NON_MODEL_COLUMNS]
)
def test_non_model_column_raises_question(read, table, name, cells):
    extended = table.assign(**{name: cells})
    answers = {option: answer for answer in catch_question(read, extended).answers for option in answer.options}
    leave_out, keep = answers["leave_out"], answers["keep"]
    assert read(open_table(extended), **leave_out.options).equals(read(open_table(table)))
    assert list(read(open_table(extended), **keep.options)) == [*NAMES, name]


@pytest.mark.parametrize(
    ("read", "table", "words"),
    [
        (read_losses, ERRORS.add_suffix("_correct"), "held scores"),
        (read_losses, LABELS.add_prefix("pred_"), "held predictions"),
        (read_scores, LOSSES.add_suffix(" loss"), "held losses"),
        (read_probabilities, pd.DataFrame({"y": Y, "p0": 1 - TIMES, "p1": TIMES}), "adds up to 1"),
        (read_losses, LOSSES.set_axis(["loss", "val_loss", "val_accuracy"], axis=1), "several measures"),
        (
            read_scores,
            LOSSES.set_axis(["fit_time", "split0_test_score", "mean_test_score"], axis=1),
            "several measures",
        ),
        (read_scores, LOSSES[:3].set_axis(["Accuracy", "Recall", "F1"]).to_csv(), "several measures"),
        (read_scores, "Model,Accuracy\na,0.9\nb,0.8\n", "averages"),
        (read_scores, ",iris,wine\nSVM,0.9,0.8\nkNN,0.7,0.6\nours,0.5,1\n", "a row for each model"),
        (read_scores, LOSSES.set_axis(["Fold 1", "Fold 2", "Fold 3"], axis=1), "a row for each model"),
        (read_losses, LOSSES.melt(var_name="arch", value_name="loss").assign(x=0.5), "looks long"),
        (read_losses, LOSSES.melt(var_name="engine")[:-7], "repeat in column “engine”: it has 3 in 173"),
        (read_losses, LOSSES.melt(var_name="engine").assign(note="ok"), "looks long"),
        (read_losses, LOSSES.assign(case=IDS).melt("case")[["case", "value"]][:-1], "repeat in column “case”"),
        (read_losses, pd.concat([LOSSES.assign(patient_id=IDS)] * 2), "“patient_id”: it has 60 in 120 rows"),
        (read_losses, LOSSES.assign(part=["train", "val", "test"] * 20), "training data"),
        (read_losses, ERRORS.assign(gpt="pass"), "holds words"),
        (read_losses, LOSSES.set_axis(["Mean", *IDS[1:]]).to_csv(), "Line 2 .* summary"),
        (read_losses, LOSSES.set_axis([*IDS[:20], "Subtotal", *IDS[21:]]).to_csv(), "Line 22 .* summary"),
        (read_losses, LOSSES.set_axis([*IDS[1:], "Avg. rank"]).to_csv(), "Line 61 .* summary"),
        (read_losses, pd.concat([LOSSES.set_axis(IDS), LOSSES.agg(["min", "max"])]).to_csv(), "Line 62 .* summary"),
    ],
    ids=range(21),
)
def test_suspicious_table_raises_question_until_answered(read, table, words):
    options = {}
    with pytest.raises(Question, match=words):
        read(open_table(table))
    for _ in range(5):
        try:
            assert len(read(open_table(table), **options)) >= 2
            return
        except Question as question:
            options = question.answers[-1].applied_to(options)
    pytest.fail("The answers do not settle it.")


@pytest.mark.parametrize(
    ("read", "table"),
    [
        (read_losses, LOSSES.set_axis(["time_series_forest", "mean", "label_propagation"], axis=1)),
        (read_losses, LOSSES.set_axis(["rank_svm", "class_weighted", "gpt-4 (0-shot)"], axis=1)),
        (read_losses, LOSSES.set_axis(["run 1", "run 2", "run 3"], axis=1)),
        (read_losses, LOSSES.set_axis(["f1", "f2", "f3"], axis=1)),
        (read_losses, LOSSES.set_axis(["loss1", "loss2", "rf_brier_loss"], axis=1)),
        (read_losses, LOSSES.assign(PassengerId=COUNTS, run_id="a1", file=[f"max_{k}" for k in range(n)])),
        (read_losses, LOSSES.assign(xgb=LOSSES["rf"])),
        (read_losses, LOSSES.assign(rf=LOSSES.min(axis=1) / 2)),
        (read_losses, ERRORS.assign(rf=0)),
        (read_scores, ERRORS.add_prefix("is_correct_")),
        (read_labels, LABELS.add_prefix("y_pred_").assign(y=Y)),
        (read_probabilities, LOSSES.assign(y=Y, rf=0).add_suffix("_score").rename(columns={"y_score": "y"})),
    ],
    ids=range(12),
)
def test_plain_table_raises_no_question(read, table):
    assert read(open_table(table)).shape == (n, 3)


def test_groups_are_asked_about_before_a_column_of_other_values():
    table = ERRORS.assign(passage=[f"p{row // 6}" for row in range(n)], votes=COUNTS % 7)
    assert catch_question(read_losses, table).answers[0].options == {"group_column": "passage"}


def test_single_model_with_ids_raises_no_question():
    table = LOSSES[["rf"]].assign(file=IDS, dataset="digits", remark=[""] * (n - 2) + ["check"] * 2)
    assert read_losses(open_table(table)).shape == (n, 1)
