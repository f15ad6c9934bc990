"""The page's numbers as LaTeX and as Python."""

from oracle_ui.framework.code_export import format_python_call, format_python_script
from oracle_ui.framework.html import Html
from oracle_ui.framework.page import CodeExport
from oracle_ui.framework.parameters import Values
from pages.theorems import THEOREMS
from pages.views.sampling.fitting import get_fit_arguments
from pages.views.sampling.parameters import clamp_to_limits

from .model_selection import TRIAL_COUNT, ModelSelection


def export_code(values: Values) -> CodeExport:
    if not values["truth"]:
        note = Html("The link keeps the truth hidden. LaTeX and Python would give it away, so they wait for it.")
        return CodeExport("", "", note)
    values = ModelSelection(clamp_to_limits(values)).bound_values
    n, seed, delta, epsilon = values["n"], values["seed"], values["delta"], values["epsilon"]
    lines = [
        f"models = {format_python_call('fit_dictionary', get_fit_arguments(values))}",
        f"scores = models.validation_errors(n={n}, seed={seed})",
        f"winner = models.winner(scores, epsilon={epsilon})",
        'print("winner:", models.names[winner], scores[winner], models.risks[winner])',
        'print("oracle:", models.names[models.oracle], scores[models.oracle], models.r_star)',
        'print("excess:", models.risks[winner] - models.r_star)',
        "",
        f"law = models.repeat(n={n}, epsilon={epsilon}, trials={TRIAL_COUNT}, seed={seed})",
        f'print("repeats:", law.mean, law.quantile(1 - {delta}))',
        f"x, y, losses = models.sample(n={n}, seed={seed})",
        f'print("certificate:", certify(losses, winner, delta={delta}, L=models.L).excess)',
        *(theorem.format_python(values, "excess") for theorem in THEOREMS),
    ]
    imports = ["certify", "fit_dictionary", *(theorem.function.__name__ for theorem in THEOREMS)]
    latex = "\n\n".join(theorem.format_latex(values, "excess", measured=("r_star", "L")) for theorem in THEOREMS)
    return CodeExport(latex, format_python_script(imports, lines))
