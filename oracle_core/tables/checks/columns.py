"""Assign each column a role, and question it: by its name and values, and by the structure among the columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...validation import Array, Refusal
from ..cells import ABSENT_CELL, VERDICT_PAIRS, is_malformed_number
from ..column import SAMPLE_SIZE, Column, encode_jointly
from ..loss_specs import PROBABILITY_LOSSES
from ..options import Options
from ..questions import MAX_ANSWERS, Answer, Question, offer_filters, offer_groups, offer_leave_out, quote, quote_names
from ..sheet import Sheet
from . import name_patterns as names
from .cell_values import shares_labels

_MAX_FAILURE_WORDS = 10
_MIN_PATTERN_ROWS, _MAX_PATTERN_ROWS = 10, 10_000  # in fewer rows a pattern occurs by chance; in more it is no surer
_MIN_RUNNER_UP_ERRORS = 3  # on a small test set, one good model is often perfect and the next errs once or twice
_SUM_TOLERANCE = 0.0101  # for probabilities rounded to two decimals
_DELIMITER = re.compile(r"[-_~:/ (]+|(?<!\d)\.|\.(?!\d)")
_NUMBER_IN_NAME = re.compile(r"\d[\d.]*(?:e-?\d+)?")
_FRACTIONS, _BINARY, _INTEGERS = "fractions", "only 0 and 1", "only whole numbers"

# Some columns' names, a predicate that sets them apart, and the answers if they are not to leave them out or keep them.
_Findings = Iterator[tuple[list[str], str, list[Answer]]]


@dataclass(frozen=True)
class Role:
    name: str  # of the column
    role: str  # "model", "truth" or "left out"
    reason: str  # a clause, such as "it counts the rows"
    question: Question | None = None  # raised by `to_losses`, unless an option names the column


def assign_roles(table: Sheet, options: Options, kind: str | None) -> tuple[list[Role], list[Column]]:
    """Return a role for each of `table.columns`, and the models. With `options.models`, no heuristic runs."""
    reserved = {other.name: "it identifies the observations" for other in table.columns if other.tag == "observation"}
    if table.layout == "wide":
        reserved |= {**dict.fromkeys(options.where, "it is the filter"), options.group_column or "": "it marks groups"}
    available = {other.name: other for other in table.columns if other.tag != "truth" and other.name not in reserved}
    listed, kept, truth = set(options.models), set(options.keep), table.find_tagged("truth")
    if unknown := listed - {*available, *options.leave_out}:
        raise Refusal(f"models must be among {quote_names(list(available))}, not {quote(min(unknown))}.")
    reserved |= dict.fromkeys(options.leave_out, "you asked for that")

    def assign_role(column: Column) -> Role:
        name = column.name
        if column.tag != "truth" and (name in reserved or (listed and name not in listed)):
            return Role(name, "left out", reserved.get(name, "it is not among the models that you listed"))
        if column.tag == "truth" or name in listed or name in kept:
            return Role(name, "truth" if column.tag == "truth" else "model", "you said so")
        reason = None if column.tag == "model" else _explain_non_model(column, table, truth, kind)
        return Role(name, "left out", reason) if reason else Role(name, "model", "it holds results")

    roles = list(map(assign_role, table.columns))
    model_names = dict.fromkeys(role.name for role in roles if role.role == "model")
    return roles, [available[name] for name in dict.fromkeys(options.models or model_names) if name in model_names]


def _explain_non_model(column: Column, table: Sheet, truth: Column | None, kind: str | None) -> str | None:
    if column.tag == "index" or column.is_empty:
        return "it is empty" if column.is_empty else "the file marks it as the index"
    if column.codes is not None and _is_text(column):
        if kind == "error" and truth:
            return None if shares_labels(column, truth, True) else "it holds text that is none of the truth's labels"
        return None if kind in ("scores", None) and column.holds_verdicts else "it holds text, not numbers"
    if len(table.columns) == 1 or column.has_fractions or names.describe_non_model(column.name):
        return None
    is_unnamed = column is table.unnamed_first_column
    if (is_unnamed or names.is_id_name(column.name)) and ((column.numbers > 1).any() or len(column) <= 2):
        return "it is an unnamed index" if is_unnamed else "its name and its whole numbers mark it as an id"
    follows_truth = truth and (truth.numbers == column.numbers).mean() >= 0.5
    return "it counts the rows" if column.is_counter and not follows_truth else None


def _is_text(column: Column) -> bool:
    """Whether `column` is text, as opposed to numbers with some bad cells."""
    rows = np.flatnonzero(np.isnan(column.numbers) & ~column.match_labels(["", ABSENT_CELL]))
    number_count, sample = np.isfinite(column.numbers).sum(), column.take(rows[:: len(rows) // SAMPLE_SIZE + 1])
    if 2 * number_count >= len(rows) or sample.match_words(is_malformed_number).mean() >= 0.5:
        return False
    # Among ids, a few may happen to be digits. Among numbers, a few words such as "timeout" recur.
    return not (number_count and len(column.words) <= min(_MAX_FAILURE_WORDS, len(rows) / 2))


def check_roles(table: Sheet, models: list[Column], options: Options, kind: str | None) -> list[Role]:
    """Return the flagged columns in the order in which to ask, each with the role that the first answer gives it."""
    truth, rejected = table.find_tagged("truth"), set[str]()
    settled = {*options.keep, *options.leave_out, *options.where, options.group_column}

    def make_roles(findings: _Findings) -> list[Role]:
        roles = list[Role]()
        for column_names, predicate, answers in findings:
            if flagged := [name for name in column_names if name not in settled]:
                removal = [] if len(flagged) == len(models) > 1 else [offer_leave_out(*flagged)]
                text = f"{'Each of the columns' if flagged[1:] else 'Column'} {quote_names(flagged, 4)} {predicate}."
                question = Question(text, *(answers or [*removal, _offer_keep(flagged)]))
                first = question.answers[0].options
                proposal = dict.fromkeys(first.get("models", first.get("keep", ())), "model")
                proposal[first.get("truth")] = "truth"
                roles += [Role(name, proposal.get(name, "left out"), f"it {predicate}", question) for name in flagged]
        rejected.update(role.name for role in roles if role.role != "model")
        return roles

    roles = make_roles(_check_each_column(table, set(models), truth, kind))
    compared = [model for model in models if model.name not in rejected]
    outliers = make_roles(_find_outliers(compared, truth, kind))
    # An answer about the structure sets `models`, which ends all checks, so it must omit the outliers already.
    accepted = [model.name for model in compared if model.name not in rejected]
    return roles + make_roles(_find_structure(compared, accepted, truth, kind)) + outliers


def _offer_keep(columns: list[str]) -> Answer:
    return Answer(f"{quote(columns[0])} is a model" if len(columns) == 1 else "Keep them as models", {"keep": columns})


def _check_each_column(table: Sheet, models: set[Column], truth: Column | None, kind: str | None) -> _Findings:
    texts = [text for text in table.columns if text.is_mostly_text and 2 <= text.distinct_count < len(text)]
    for column in (column for column in table.columns if column.tag in ("", "model")):
        name, is_model, description = column.name, column in models, names.describe_non_model(column.name)
        leave_out = [offer_leave_out(name), _offer_keep([name])] if is_model else [offer_leave_out(name)]
        as_truth = [] if truth else [Answer("It is the truth, and the others are predictions", {"truth": name})]
        if names.is_truth_name(name) and (is_model or column in texts):
            yield [name], "is named like the true values, not a model", as_truth + leave_out
        elif is_model and description:
            as_groups = [offer_groups(name)] if table.layout == "wide" and re.search("(?i)group|batch", name) else []
            yield [name], f"is named like {description}, not a model", as_groups + leave_out
        elif is_model and column is table.unnamed_first_column:
            yield [name], "has no name, like an index", leave_out
        elif is_model and truth and column.tag != "model" and column.is_counter:
            yield [name], "counts the rows, but it also follows the truth", leave_out
        elif is_model:
            continue
        elif column in texts and (is_training := column.match_keywords({"train", "training"})).any():
            filters = offer_filters(name, column.take(~is_training).list_labels())
            yield [name], "marks some rows as training data", filters or leave_out
        elif kind != "error" and column.holds_verdicts:
            yield [name], "holds words such as pass and fail. If it is a model, read the table as scores", leave_out
        elif not truth and column in texts[:1] and any(shares_labels(column, other) for other in texts[1:]):
            yield [name], "holds words that other columns hold too, as labels are", as_truth + leave_out


def _find_outliers(models: list[Column], truth: Column | None, kind: str | None) -> _Findings:
    by_quantity, by_type = defaultdict(list), defaultdict(list)
    for model in models:
        by_quantity[names.describe_quantity(model.name)].append(model.name)
        if kind != "error" and (not truth or model.has_fractions or model.distinct_count > 1):
            by_type[_describe_values(model)].append(model)  # but not a constant prediction, which is a usual baseline
    expected = kind if kind in ("losses", "scores") else "predictions"
    allowed = {"", expected} if kind in ("losses", "scores", "error") else {"", expected, "probabilities", "scores"}
    for quantity in (quantity for quantity in by_quantity if kind and quantity not in allowed):
        yield by_quantity[quantity], f"is named as if it held {quantity}, but the table is being read as {expected}", []
    has_enough_rows = len(models) > 1 and len(models[0]) >= _MIN_PATTERN_ROWS
    if truth and has_enough_rows:
        counts = sorted((np.not_equal(*encode_jointly(model, truth)).sum(), model.name) for model in models)
        if counts[0][0] == 0 and counts[1][0] >= _MIN_RUNNER_UP_ERRORS:
            yield [counts[0][1]], "is perfect in every row, unlike the others, as a copy of the truth is", []
    # An id, a count or a truth under any name shows in its type of values.
    if "" not in by_type and (has_enough_rows or any(key.startswith("the words") for key in by_type)):
        usual = max([_FRACTIONS, _BINARY, _INTEGERS, *by_type], key=lambda key: len(by_type.get(key, ())))
        for key, (first, *rest) in by_type.items():
            flagged = [column.name for column in [first, *rest] if key != usual]
            answers = [offer_leave_out(*flagged), _offer_keep(flagged)]
            if key == _BINARY and not truth:  # a strict scorer, more likely than not
                answers.reverse()
            elif key == _INTEGERS and not (truth or rest) and first.distinct_count < len(first):
                answers.insert(0, offer_groups(first.name))
            yield flagged, f"holds {key}, where other models hold {usual}", answers
    if not truth and has_enough_rows and len(models) > 2 and _FRACTIONS in by_type:
        values = np.array([model.numbers[:_MAX_PATTERN_ROWS] for model in models]) * (-1 if kind == "scores" else 1)
        best = (values := np.clip(values[:, ~np.isnan(values).any(axis=0)], -1e300, 1e300)).min(axis=0)
        summaries = {"mean": values.mean(axis=0)}  # a column of means does not change the mean
        summaries |= {"best": best} if ((values == best).sum(axis=0) > 1).all() and (best % 1).any() else {}
        tolerance = 0.001 * (values.max(axis=0) - best).sum() / max(len(best), 1)
        for name, summary in summaries.items():
            if len(matches := np.flatnonzero((abs(values - summary) <= tolerance).all(axis=1))) == 1:
                yield [models[matches[0]].name], f"equals the {name} of the others in each row", []


def _describe_values(column: Column) -> str:
    """Return the type of the values, or "" if the column has cells to be corrected first."""
    if column.is_mostly_text or column.ambiguous_cell:
        pairs = (pair for pair in VERDICT_PAIRS if column.match_keywords(pair.lower().split("/")).any())
        return next((f"the words {pair}" for pair in pairs), "")
    return _FRACTIONS if column.has_fractions else _INTEGERS if (abs(column.numbers - 0.5) > 1).any() else _BINARY


def _find_structure(models: list[Column], accepted: list[str], truth: Column | None, kind: str | None) -> _Findings:
    """Find models with several columns each. An offered selection holds only names in `accepted`."""

    def offer_models(dropped: set[str], label: str | None = None) -> list[Answer]:
        listed = quote_names(selection := [name for name in accepted if name not in dropped], 4)
        text = f"Use {listed}, as the probability of {quote(label)}" if label else f"The models are {listed}"
        return [Answer(text, {"models": selection} | ({"positive": label} if label else {}))] if selection else []

    if groups := _find_unit_sums(models):
        flagged = [column.name for group in groups for column in group]
        answers = [*offer_models(set(flagged)), _offer_keep(sorted(flagged))]
        if kind in PROBABILITY_LOSSES and truth and all(len(group) == 2 for group in groups):
            answers, dropped = [], {*flagged, *(model.name for model in models if not model.has_fractions)}
            for label in sorted(truth.list_labels(), reverse=True)[:2]:  # "1" and "Yes" come first
                answers += offer_models(dropped - {_match_class(group, truth, label) for group in groups}, label)
        yield flagged, "seems to be one of a model's class probabilities, since every row adds up to 1", answers
    elif grid := _find_suffix_grid([model.name for model in models]):
        dropped = {name for row in grid.values() for name in row.values()}
        suffixes = list(dict.fromkeys(suffix for row in grid.values() for suffix in row))
        selections = [{row.get(key, "") for row in grid.values()} for key in ([""] if "" in suffixes else suffixes)]
        if all(names.is_metric_name(stem) or names.describe_quantity(stem) for stem in grid):  # acc_rf, f1_rf
            selections = [set(row.values()) for row in grid.values()]
        selections = [chosen for chosen in selections[:MAX_ANSWERS] if chosen.intersection(accepted)]
        answers = [answer for chosen in selections for answer in offer_models(dropped - chosen)]
        if not any(names.is_metric_name(suffix) or names.describe_quantity(f"x {suffix}") for suffix in suffixes):
            answers.append(_offer_keep(sorted(dropped)))
        predicate = "has a name and an ending that both recur, as if a model had interval bounds or several measures"
        yield [model.name for model in models if model.name in dropped], predicate, answers


def _find_unit_sums(models: list[Column]) -> list[list[Column]]:
    """Return disjoint sets of columns that sum to 1 in every row: any pair, or a run of adjacent columns."""

    def is_unit(sums: Array) -> Array:
        return ~(np.abs(sums - 1) > _SUM_TOLERANCE).any(axis=-1) & ~np.isnan(sums).all(axis=-1)

    columns = [model for model in models if model.has_fractions and len(model) >= _MIN_PATTERN_ROWS // 2]
    columns = [other for other in columns if 0 <= np.nanmin(other.numbers) < np.nanmax(other.numbers) <= 1]
    head = np.array([column.numbers[:20] for column in columns])  # selects the candidates; all rows then decide
    groups, used = [], set[int]()
    for start in range(len(columns) - 1):
        pairs = [[start, start + 1 + other] for other in np.flatnonzero(is_unit(head[start] + head[start + 1 :]))[:3]]
        ends = start + 1 + np.flatnonzero(is_unit(head[start : start + 100].cumsum(axis=0)))
        for indices in pairs + [list(range(start, end)) for end in ends[ends > start + 2][:1]]:
            if used.isdisjoint(indices) and is_unit(np.sum([columns[index].numbers for index in indices], axis=0)):
                groups.append([columns[index] for index in indices])
                used.update(indices)
    return groups


def _match_class(columns: list[Column], truth: Column, label: str) -> str:
    """Name the column that is the probability of `label`: by its name, else by its covariance with that class."""
    pattern, is_class = re.compile(rf"(?:(?<![a-z\d])|^p){re.escape(label)}\W*$", re.I), truth.match_labels([label])
    weights = is_class - is_class.mean()
    return max(columns, key=lambda other: (bool(pattern.search(other.name)), np.nansum(other.numbers * weights))).name


def _find_suffix_grid(column_names: list[str]) -> dict[str, dict[str, str]]:
    """Return stem → suffix → name for stems that share suffixes, except a tuning grid's: C1 and C10, for example."""
    grid: dict[str, dict[str, str]] = defaultdict(dict)
    for name in column_names:
        grid[name][""] = name
        for delimiter in _DELIMITER.finditer(name[:200]):
            grid[name[: delimiter.start()]][name[delimiter.end() :]] = name
    for _ in range(2):  # the first pass removes stems, which can make further suffixes unique
        counts = Counter(suffix for row in grid.values() for suffix in row)
        grid = {stem: {suffix: row[suffix] for suffix in row if counts[suffix] > 1} for stem, row in grid.items()}
        grid = {stem: row for stem, row in grid.items() if len({_NUMBER_IN_NAME.sub("#", key) for key in row}) > 1}
    return grid if len(grid) > 1 else {}
