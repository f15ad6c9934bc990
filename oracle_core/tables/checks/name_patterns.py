"""What a name suggests. These patterns only prompt questions and order their answers; `models` disables them."""

import re
from collections.abc import Callable

FOLD_LABEL = re.compile(r"(?:fold|resample|bootstrap|split)[ _.-]?\d+(?:[ _.-]?rep[a-z]*[ _.-]?\d+|_test_\D+)?", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_INDEX_NAME = re.compile(r"row([ _.]?(no|number|names?))?|no\.?|unnamed: [\d.]+|level_\d|\.\.\.1|#|__index_.*", re.I)


def split_words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name[:80]))


def _make_predicate(vocabulary: str) -> Callable[[str], bool]:
    """From "keywords / qualifiers", match a name with a keyword and no other word: `target_encoder` is no `target`."""
    keywords, qualifiers = (words.split() for words in vocabulary.split("/"))
    required = {*keywords, *(f"{word}s" for word in keywords)}
    allowed = required.union(qualifiers, "id idx index no nr num number name names value values".split())
    return lambda name: allowed.issuperset(words := split_words(name)) and not required.isdisjoint(words)


is_fold_name = _make_predicate("fold kfold resample / cv k test")
is_design_name = _make_predicate(
    "fold kfold seed weight wt split repeat repetition replicate rep epoch state run trial iteration iter step batch "
    "group / cv k random rng sample case row obs instance test"
)
is_cost_name = _make_predicate(
    "time runtime latency elapsed duration seconds date year timestamp memory cost tokens length size "
    "/ s ms sec mb n fit score train training test predict inference total wall cpu input output"
)
is_model_name = _make_predicate(
    "model method algorithm algo classifier clf regressor learner estimator system candidate variable approach config "
    "llm arch architecture backbone net network provider / type"
)
is_case_name = _make_predicate(
    "case obs observation sample example item instance question q query topic row image img doc patient subject point "
    "task / test"
)
is_value_name = _make_predicate(
    "loss error err score correct value prediction pred predicted probability prob result match passed resolved acc "
    "success / y abs squared exact is"
)
is_metric_name = _make_predicate(
    "accuracy acc auc roc precision recall sensitivity specificity kappa mcc rmse mse mae mape mean std sd avg average "
    "f loss score time ap map rr mrr ndcg recip measure metric "
    "/ train test val valid validation cv macro weighted balanced error fit split rank column cut"
)
is_summary_name = _make_predicate(
    "total subtotal sum mean average avg median std sd stdev deviation variance count overall min max wins summe "
    "mittelwert moyenne / grand standard dev loss risk error score accuracy rank"
)
_is_statistic_name = _make_predicate(
    "min max best worst oracle std sd diff difference rank residual total sum / abs loss error score test"
)
_is_target_name = _make_predicate(
    "y ytrue ytest true truth groundtruth gt gold label target actual observed class response outcome expected "
    "reference answer / ground test val valid real correct obs standard encoded key"
)
_NON_MODELS = {
    "a fold, a seed or a weight": is_design_name,
    "a time, a date or a size": is_cost_name,
    "something worked out from the other columns": _is_statistic_name,
}
_QUANTITIES = {
    "losses": "loss error err mse mae rmse nll logloss brier wer wrong incorrect",
    "scores": "score acc accuracy correct auc bleu rouge dice iou reward",
    "probabilities": "prob probs proba probability confidence",
    "predictions": "pred preds prediction predictions predicted yhat",
}
ALGORITHMS = set(
    "svm svc knn nn forest rf tree xgboost xgb lightgbm catboost boost boosting adaboost logistic regression "
    "ridge lasso bayes mlp cnn lstm resnet vgg vit bert roberta gpt llama baseline".split()
)


def describe_non_model(name: str) -> str | None:
    """Return what `name` suggests that a column holds in place of a model. One of a series, "run 1", is a model."""
    matches = (text for text, predicate in _NON_MODELS.items() if predicate(name) and not name[-1].isdigit())
    return "the true values" if is_truth_name(name) else next(matches, None)


def describe_quantity(name: str) -> str:
    """Return what the first or last word of `name`, as in rf_acc or pred_rf, says that a column holds, or ""."""
    first, *rest = split_words(name) or [""]
    if rest and rest[-1] in "time latency ms seconds std sd se lower upper lo hi residual rank".split():
        return "times, spreads or ranks"
    return next((text for text, keywords in _QUANTITIES.items() if {first, *rest[-1:]} & set(keywords.split())), "")


def are_measures(labels: list[str]) -> bool:
    """Whether `labels` name several measures. "loss 1" and "loss 2" name one."""
    measures = [split_words(label) for label in labels if is_metric_name(label)]
    return len(set(measures)) >= 2 and 2 * len(measures) > len(labels)


def is_truth_name(name: str) -> bool:
    first, *rest = split_words(name) or [""]
    is_flag = first == "is" and len(rest) == 1 and rest[0] not in ("correct", "wrong", "error")  # is_fraud
    return _is_target_name(name) or first in ("true", "actual", "observed") or is_flag


def is_id_name(name: str) -> bool:
    return split_words(f"x {name}")[-1] in ("id", "idx", "index", "qid", "uid") or bool(_INDEX_NAME.fullmatch(name))


def is_observation_name(name: str) -> bool:
    return is_id_name(name) or is_case_name(name)


def is_model_column_name(name: str) -> bool:
    return is_model_name(name) and not name[-1].isdigit()  # "model 1" is a model
