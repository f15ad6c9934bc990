"""Applies the answers to a parsed table: the proposals that the form shows, and the losses or the next question."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oracle_core import Refusal
from oracle_core.tables import (
    ARRANGEMENT_OPTIONS,
    MAX_MODELS,
    Answer,
    Column,
    Losses,
    LossValues,
    Predictions,
    Question,
    Scores,
    Sheet,
    TableProposal,
    preview_table,
    to_losses,
)
from oracle_core.validation import LOSS_BOUND

from .answers import Answers, parse_meaning_arguments
from .widgets import shorten_text

_HEAD_SHAPE = 4, 30
_MAX_COLUMNS = MAX_MODELS + 100
_MAX_NAME_LENGTH = 500
_MAX_FILTER_COLUMNS = 20
_MEANING_TYPES: dict[str, Any] = {"losses": LossValues, "scores": Scores, "predictions": Predictions}


@dataclass
class TablePreview:
    """Everything that the form and the result need. It holds no reference to the sheet."""

    settings: Answers  # the answers, completed by the proposals
    row_count: int = 0
    column_names: list[str] = field(default_factory=list)
    head: list[list[str]] = field(default_factory=list)
    sheet_names: list[str] = field(default_factory=list)
    names_models: bool = False  # whether the format names the models, so that no other layout is valid
    truth_columns: list[str] = field(default_factory=list)
    proposal: TableProposal | None = None  # None until the layout is resolved
    is_model: dict[str, bool] = field(default_factory=dict)  # for each column or name that could be one
    group_counts: dict[str, int] = field(default_factory=dict)  # by candidate column
    filter_values: dict[str, list[str]] = field(default_factory=dict)  # by candidate column
    is_binary: bool = False  # whether every result is 0 or 1
    notes: list[str] = field(default_factory=list)
    error: str = ""
    error_answers: list[Answer] = field(default_factory=list)
    arguments: dict[str, Any] = field(default_factory=dict)  # of the reader's stage 2, but for `truth_file`
    losses: Losses | None = None  # None until every question is answered

    @property
    def models(self) -> list[str]:
        return [name for name, is_model in self.is_model.items() if is_model]

    @property
    def needs_group_choice(self) -> bool:
        return bool(self.group_counts) and "group_column" not in self.settings

    def record_error(self, refusal: Refusal) -> None:
        self.error = refusal.text if isinstance(refusal, Question) else str(refusal)
        answers = refusal.answers if isinstance(refusal, Question) else ()
        self.error_answers = [Answer(answer.label, self._translate_options(answer.options)) for answer in answers]
        refusal.__traceback__ = refusal.__context__ = None  # their frames hold the sheet in a reference cycle

    def _translate_options(self, options: Answers) -> Answers:
        """Express an answer that selects models through `is_model`, so that the form's buttons can undo it."""
        options = dict(options)
        if "models" in options:
            selected = set(options.pop("models"))
            options["is_model"] = {name: name in selected for name in self.is_model}
        elif options.get("leave_out") and self.is_model.keys() >= set(options["leave_out"]):
            options["is_model"] = dict.fromkeys(options.pop("leave_out"), False)
        elif options.keys() & {"leave_out", "keep"} and self.proposal and self.proposal.layout == "wide":
            options["observation_column"] = self.settings.get("observation_column")  # the answer may name an id
        return options


def build_preview(sheet: Sheet, truth_sheet: Sheet | None, answers: Answers) -> TablePreview:
    preview = TablePreview(
        answers | {"sheet": sheet.sheet_name} | ({"meaning": "predictions"} if truth_sheet else {}),
        sheet.rows,
        sheet_names=sheet.sheet_names,
        names_models=bool(sheet.model_column),
        notes=sheet.notes,
    )
    options = {key: answers[key] for key in ARRANGEMENT_OPTIONS if key in answers and key != "truth_file"}
    try:
        preview.column_names = _check_name_lengths(sheet.names[:_MAX_COLUMNS])
        preview.head = [[shorten_text(cell, 24) for cell in row] for row in sheet.head(*_HEAD_SHAPE)]
        preview.truth_columns = _check_name_lengths((truth_sheet or sheet).names[:_MAX_COLUMNS])
        _add_proposals(preview, sheet, options | {"truth_file": truth_sheet})
        _compute_losses(preview, sheet, truth_sheet)
    except Refusal as refusal:
        preview.record_error(refusal)
    return preview


def _add_proposals(preview: TablePreview, sheet: Sheet, options: dict[str, Any]) -> None:
    settings = preview.settings
    meaning = settings.get("meaning", "predictions")  # until it is stated, look for a truth and for labels
    truth, loss = (settings.get(key) if meaning == "predictions" else None for key in ("truth", "loss"))
    proposal = preview_table(sheet, meaning, truth, loss, **options)
    if proposal.error:
        raise proposal.error
    preview.proposal, settings["truth"] = proposal, proposal.truth
    columns = {column.name: column for column in sheet.columns}
    _check_name_lengths([role.name for role in proposal.roles])
    reserved = {proposal.truth}
    if proposal.layout == "wide":
        reserved |= {proposal.observation_column, settings.get("group_column"), *settings.get("where", {})}
    elif not options["truth_file"]:  # the truth may be listed among the models
        preview.truth_columns = [role.name for role in proposal.roles] + preview.truth_columns * (
            proposal.layout == "long"
        )
    exceptions = settings.get("is_model", {})
    preview.is_model = {
        role.name: exceptions.get(role.name, role.role == "model")
        for role in proposal.roles[:_MAX_COLUMNS]
        if role.name not in reserved
    }
    models = set(preview.models)

    if proposal.layout == "long":
        keys = ("model_column", "observation_column", "value_column")
        settings |= {key: getattr(proposal, key) for key in keys if getattr(proposal, key)}
        results = [columns[settings["value_column"]]]
    elif proposal.layout == "wide":
        results = [columns[name] for name in models]
        unused = [name for name in proposal.observation_columns if name not in {*models, *reserved}]
        ids = [proposal.observation_column, *(name for name in unused if columns[name].distinct_count == sheet.rows)]
        if any(ids):
            settings.setdefault("observation_column", next(filter(None, ids)))
    else:
        results = [column for column in sheet.columns if column.name != proposal.model_column]
    preview.is_binary = bool(models) and all(map(_is_binary, results))
    if preview.is_binary and meaning != "predictions":
        settings |= {"L": "1", "low": "0", "high": "1"} | settings
    if proposal.truth and models and not any(column.has_fractions for column in results):
        settings.setdefault("loss", "error")

    # A column that the user deselects may mark groups too, unless it has no more values than a result would have.
    result_count = max(2, columns[proposal.truth].distinct_count if proposal.truth in columns else 0)
    deselected = [columns[name] for name in proposal.models if proposal.layout == "wide" and name not in models]
    group_counts = proposal.group_columns | {
        column.name: column.distinct_count
        for column in deselected
        if not column.has_fractions and result_count < column.distinct_count < sheet.rows
    }
    preview.group_counts = {
        name: count
        for name, count in group_counts.items()
        if name not in models and not (name in columns and columns[name].codes is None and _is_binary(columns[name]))
    }
    used = {*models, proposal.truth, settings.get("observation_column"), *settings.get("where", {})}
    filters = [(name, values) for name, values in proposal.filter_columns.items() if name not in used]
    preview.filter_values = dict(filters[:_MAX_FILTER_COLUMNS])

    # Selecting models does not settle a question about training rows, or about the class of a probability.
    for role in proposal.roles:
        keys_set = {key for answer in (role.question.answers if role.question else ()) for key in answer.options}
        if role.question and ("where" in keys_set or "positive" in keys_set - settings.keys()):
            raise role.question


def _compute_losses(preview: TablePreview, sheet: Sheet, truth_sheet: Sheet | None) -> None:
    settings = {key: value for key, value in preview.settings.items() if value is not None}
    meaning_arguments = parse_meaning_arguments(settings)
    if meaning_arguments is None or not preview.models:
        return
    meaning = _MEANING_TYPES[settings["meaning"]](**meaning_arguments)
    LOSS_BOUND.check_scalar("The largest loss", meaning.L)
    options = {"models": preview.models} | {key: settings[key] for key in ARRANGEMENT_OPTIONS if key in settings}
    options.pop("truth_file", None)
    losses = to_losses(sheet, meaning, **options, truth_file=truth_sheet)
    if not preview.needs_group_choice:
        preview.arguments, preview.losses = meaning_arguments | options, losses
        preview.notes = [note for note in losses.notes if " was left out: " not in note]  # the form shows those


def _is_binary(column: Column) -> bool:
    numbers = column.numbers
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())


def _check_name_lengths(names: list[str]) -> list[str]:
    longest = max(names, key=len, default="")
    if len(longest) > _MAX_NAME_LENGTH:
        raise Refusal(f"A name has over {_MAX_NAME_LENGTH} characters: “{longest[:24]}…”. Is there a header?")
    return names
