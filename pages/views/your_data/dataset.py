"""A table of losses that the page can certify, and the two that a link can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from oracle_core.tables import Losses, example_table
from oracle_ui.framework.code_export import format_python_call
from oracle_ui.framework.parameters import Values
from pages.views.sampling.fitting import fit_dictionaries, get_fit_arguments


@dataclass(frozen=True)
class Dataset:
    title: str
    model_names: list[str]
    row_count: int
    load_losses: Callable[[], Losses]  # call it only in a scheduled job, so that a waiting request holds no table
    imports: list[str]  # from oracle_core, for `code_lines`
    code_lines: list[str]  # Python that assigns `losses`
    is_percentage: bool = False  # whether a mean loss is a share of failures

    @property
    def cell_count(self) -> int:
        return self.row_count * len(self.model_names)


def wrap_losses(title: str, losses: Losses, imports: list[str], code_lines: list[str]) -> Dataset:
    is_percentage = losses.is_rate and losses.L == 1
    return Dataset(title, losses.names, len(losses.values), lambda: losses, imports, code_lines, is_percentage)


@cache
def load_example() -> Dataset:
    title = "An example, on handwritten digits"
    return wrap_losses(title, example_table(), ["example_losses"], ["losses = example_losses()"])


def build_sample(values: Values) -> Dataset:
    """Return the squared errors on the points of the Real models page. Drawing them is cheaper than certifying them,
    so they are not cached."""
    [models] = fit_dictionaries(values)

    def draw_losses() -> Losses:
        errors = models.sample(values["n"], values["seed"])[2].copy(order="F")
        note = f"These are the predictions from Real models. They and the truth lie within B = {models.B:.10g} of 0."
        return Losses(models.names, errors, models.L, [note], loss="the squared error")

    code_lines = [
        f"models = {format_python_call('fit_dictionary', get_fit_arguments(values))}",
        f"x, y = models.points({values['n']}, seed={values['seed']})",
        "predictions = dict(zip(models.names, models.predict(x).T))",
        'losses = losses_from_predictions(predictions, y, "squared", low=-models.B, high=models.B)',
    ]
    imports = ["fit_dictionary", "losses_from_predictions"]
    return Dataset("The sample from Real models", models.names, values["n"], draw_losses, imports, code_lines)
