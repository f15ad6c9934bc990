"""Proposals for a form in which the user confirms how a sheet is to be read."""

from dataclasses import dataclass, field
from typing import Any

from ..validation import Refusal
from .checks.columns import Role, assign_roles, check_roles
from .checks.layout import list_key_columns
from .checks.name_patterns import is_truth_name
from .checks.rows import find_group_columns
from .options import Options, parse_options
from .questions import Question
from .reshape import arrange_sheet
from .sheet import MAX_FILTER_VALUES, MAX_MODELS, Sheet


@dataclass
class TableProposal:
    """How the reader would take a sheet. It holds no reference to the sheet."""

    error: Refusal | None = None  # a problem with the layout; until it is resolved, only `truth` is set
    truth: str | None = None  # as stated, or the only column that is named like one
    layout: str = "wide"  # or "long", or "models_in_rows"
    model_column: str | None = None
    observation_column: str | None = None
    value_column: str | None = None
    roles: list[Role] = field(default_factory=list)  # in the wide layout one for each column, else for each model
    observation_columns: list[str] = field(default_factory=list)  # candidates
    group_columns: dict[str, int] = field(default_factory=dict)  # candidates, with their numbers of groups
    filter_columns: dict[str, list[str]] = field(default_factory=dict)  # candidates, with their values

    @property
    def models(self) -> list[str]:
        return [role.name for role in self.roles if role.role == "model"]


def preview_table(
    sheet: Sheet, /, meaning: str | None = None, truth: str | None = None, loss: str | None = None, **options: Any
) -> TableProposal:
    """Propose how to read `sheet` as "losses", "scores" or "predictions". The option `models` is ignored."""
    source, stated_truth = options.get("truth_file") or sheet, truth
    names = [name for name in source.names if is_truth_name(name) and name != options.get("value_column")]
    truth = names[0] if truth is None and meaning in (None, "predictions") and len(names) == 1 else truth
    kind = meaning if meaning in ("losses", "scores") else loss or ("error" if truth else None)
    try:
        parsed = parse_options(options | {"models": None})
        table = arrange_sheet(sheet, parsed, truth if meaning else stated_truth, kind)
    except Refusal as error:
        return TableProposal(error.with_traceback(None), truth)  # a traceback would keep the sheet alive
    keys = table.model_column, table.observation_column, table.value_column
    proposal = TableProposal(None, truth, table.layout, *keys, _propose_roles(table, parsed, kind))
    proposal.observation_columns = [key.name for key in list_key_columns(sheet.columns) if key.name != keys[0]]
    used = set(proposal.models if table.layout == "wide" else [table.model_column, table.value_column])
    groups = find_group_columns(table, [column for column in table.columns if column.name in used], [])
    proposal.group_columns = {group.name: group.distinct_count for group in groups}
    for column in dict.fromkeys(sheet.columns[:MAX_MODELS] + source.columns[:MAX_MODELS]):
        is_candidate = column.name not in used and not column.has_fractions
        if is_candidate and 2 <= column.distinct_count <= min(MAX_FILTER_VALUES, len(column) - 1):
            proposal.filter_columns[column.name] = column.list_labels()
    return proposal


def propose_roles(sheet: Sheet, /, truth: str | None = None, loss: str | None = None, **options: Any) -> list[Role]:
    """Return the role that `to_losses` would give each column; in a long or transposed table, each model."""
    parsed = parse_options(options)  # the layout is the subject of `shape_question`, so it defaults to wide here
    parsed.model_column = parsed.model_column or sheet.model_column or False
    parsed.models_in_rows = bool(parsed.models_in_rows)
    return _propose_roles(arrange_sheet(sheet, parsed, truth, loss), parsed, loss)


def shape_question(sheet: Sheet, /, truth: str | None = None, **options: Any) -> Question | None:
    """Return the question that `to_losses` would ask about the layout: whether the sheet is long, for example."""
    try:
        arrange_sheet(sheet, parse_options(options), truth, None)
    except Question as question:
        return question.with_traceback(None)
    return None


def _propose_roles(table: Sheet, options: Options, kind: str | None) -> list[Role]:
    """Return `assign_roles`, amended by the first answer to each question about the columns."""
    assigned, models = assign_roles(table, options, kind)
    roles = {role.name: role for role in assigned}
    for role in [] if options.models else check_roles(table, models[: MAX_MODELS + 1], options, kind):
        if not roles[role.name].question or roles[role.name].role == "model":
            roles[role.name] = role
    return list(roles.values())
