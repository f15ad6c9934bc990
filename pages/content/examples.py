"""The worked examples: a preset and a conclusion for each. Their numbers come from the core."""

from oracle_core import EXAMPLES, optimization_gap, pathwise_comparison
from oracle_ui.framework.number_format import format_parameter, format_result
from oracle_ui.framework.page import Preset
from oracle_ui.framework.site import WorkedExample
from pages.theorems import hoeffding, squared_error

_SCORES = (0.21, 0.14, 0.18, 0.1, 0.25, 0.12, 0.19, 0.23)  # for Tolerance, where an example lists no scores


def _build_gap_example() -> WorkedExample:
    example = EXAMPLES["gap"]
    risks, pick = example.settings["risks"], example.settings["pick"]
    gap = format_parameter(optimization_gap(risks, pick))
    conclusion = f"The search stopped {gap} above the lowest score. Lower ε at all, and that model no longer qualifies."
    values = example.settings | {"pick": str(pick + 1), "M": len(risks)}
    return WorkedExample(example.title, Preset("tolerance", values, chart=2), conclusion)


def _build_pathwise_example() -> WorkedExample:
    example = EXAMPLES["pathwise"]
    ladder = pathwise_comparison(**example.settings)
    table = tuple(zip(example.settings["risks"], *example.settings["losses"], strict=True))
    values = {"proof": "hoeffding", "table": table, "epsilon": example.settings["epsilon"], "step": len(ladder.rungs)}
    deviation = format_parameter(ladder.deviation)
    conclusion = f"This sample’s own luck, {deviation}, closes the chain. That is a check, not a guarantee."
    return WorkedExample(example.title, Preset("proofs", values), conclusion)


def _build_bound_examples(name: str, *conclusions: str) -> list[WorkedExample]:
    """Return an example for each variant of `EXAMPLES[name]`. A conclusion may use its arguments and `Bound` fields."""
    example = EXAMPLES[name]
    examples = []
    for case, variant, conclusion in zip(example.cases(), example.variants, conclusions, strict=True):
        if "eta" in case:
            preset, theorem = Preset("", case | {"epsilon": 0.0, "sharp": False}), squared_error.THEOREM
        else:
            preset = Preset("tolerance", case | {"r_star": 0.1, "risks": _SCORES[: case["M"]]})
            theorem = hoeffding.THEOREM
        numbers = {field: format_result(value) for field, value in vars(theorem.compute_bound(preset.values)).items()}
        title = example.title
        for key, value in variant.items():
            title += f", {'η' if key == 'eta' else 'ε'} = {value}"
        examples.append(WorkedExample(title, preset, conclusion.format(**case, **numbers)))
    return examples


WORKED_EXAMPLES = [
    _build_gap_example(),
    *_build_bound_examples(
        "hoeffding",
        "The bound allows {penalty} for luck, and only {optimization} for stopping early: an excess of {excess}.",
    ),
    _build_pathwise_example(),
    *_build_bound_examples(
        "tolerance",
        "A tight tolerance adds little: of an excess of {excess}, the penalty is {penalty}.",
        "The penalty is still {penalty}, but the loose tolerance drives the excess to {excess}.",
    ),
    *_build_bound_examples(
        "constants", "A bound of {total} is true but useless: none of the predictions 0, ½ and 1 has a risk above ½."
    ),
    *_build_bound_examples(
        "separation",
        "The oracle’s risk of {r_star} is inflated to {oracle_term}, and having to find that model adds {penalty}.",
    ),
    *_build_bound_examples(
        "tuning",
        "The smaller η has the larger penalty, {penalty}, and yet the smaller bound, {total}.",
        "The penalty falls to {penalty}, but the oracle factor lifts the bound to {total}. Compare whole bounds.",
    ),
]
