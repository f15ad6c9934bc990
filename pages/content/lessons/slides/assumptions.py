"""Steps that each break one assumption, and then correct the bound."""

from collections.abc import Sequence

from oracle_core.assumptions import simulate_scenario
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.number_format import format_percent

from ..presets import build_link


def build_omitted_tolerance_step() -> Step:
    tolerance = 0.05
    return _build_scenario_step(
        "no_tolerance",
        "tolerance",
        (0, tolerance),
        r"Each dot is one sample, and turns red if the bound fails. This one leaves out $\varepsilon$, while the "
        "search gets sloppier.",
        rf"At $\varepsilon = {tolerance}$, does it still fail at most 5 times in 100?",
        rf"No, it fails {_format_failure_rate('no_tolerance', tolerance)} of the time. Adding $\varepsilon$ mends it.",
    )


def build_duplicates_step() -> Step:
    copies = 10
    return _build_scenario_step(
        "duplicates",
        "copies",
        (1, copies),
        "The bound counts independent examples. Keep the number of rows, but let each example appear $k$ times. It "
        "should fail, as a red dot, on at most 5 samples in 100.",
        f"What goes wrong at $k = {copies}$?",
        f"It fails {_format_failure_rate('duplicates', copies)} of the time. With $n/k$ in place of $n$, it holds.",
    )


def build_outside_model_step() -> Step:
    flipper_count = 400
    return _build_scenario_step(
        "outside",
        "flippers",
        (1, flipper_count),
        "Take some coin flippers, invert those that scored badly, and let all vote. The vote is a new model, built "
        "after seeing the examples.",
        "It is still a coin flip. Can it win?",
        f"With {flipper_count} flippers, nearly always. It was not on the list, so the union bound never covered it. "
        "Test it on fresh examples.",
    )


def build_omitted_factor_step() -> Step:
    r_star = 0.3
    return _build_scenario_step(
        "no_factor",
        "oracle_risk",
        (0.001, r_star),
        "It is tempting to claim $R^*$ plus the penalty, and to drop the oracle factor. That bound should fail, "
        "as a red dot, on at most 10 samples in 100.",
        "Is that safe as $R^*$ grows?",
        f"No. At $R^* = {r_star}$ it fails {_format_failure_rate('no_factor', r_star)} of the time. A larger risk "
        "makes noisier scores, and the factor pays for that.",
    )


def build_unbounded_loss_step() -> Step:
    loss_size = 400
    return _build_scenario_step(
        "unbounded",
        "loss_size",
        (1, loss_size),
        "The bound assumes that no loss passes 1. Let a rival’s losses grow larger and rarer, while its risk stays "
        "the same.",
        "Would the sample warn us?",
        f"Often not. At a loss of {loss_size} the bound fails {_format_failure_rate('unbounded', loss_size)} of the "
        "time: just when the sample holds no large loss at all.",
    )


def _build_scenario_step(scenario: str, key: str, settings: Sequence[float], *texts: str) -> Step:
    """Return a step that plays the slider `key` between the two `settings`, and then applies the correction."""
    safe, broken = settings
    note, question, answer = texts
    actions = [ClickerAction(key, str(broken), "Break it"), ClickerAction("fix", "1", "Repair it")]
    link = build_link("assumptions", {"scenario": scenario, key: safe})
    return Step(link, note, question, answer, [key, "fix"], actions)


def _format_failure_rate(scenario: str, setting: float) -> str:
    return format_percent(simulate_scenario(scenario, setting).failure_probability)
