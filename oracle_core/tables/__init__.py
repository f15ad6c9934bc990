"""Read tables in two stages: `read_sheet` parses a file, and `to_losses` interprets its cells."""

from .checks.columns import Role
from .column import Column
from .loss_specs import LOSS_ARGUMENTS, LOSS_NAMES, LossValues, Predictions, Scores
from .losses import to_losses
from .options import ARRANGEMENT_OPTIONS, READING_OPTIONS
from .preview import TableProposal, preview_table, propose_roles, shape_question
from .questions import Answer, Question
from .readers import example_table
from .scoring import Losses
from .sheet import MAX_BYTES, MAX_MODELS, Sheet, combine_sheets
from .sources import load_source, load_truth_file, module_needed, read_sheet
