"""Each scenario's slider and wording. oracle_core.assumptions holds its numbers."""

from dataclasses import dataclass

from oracle_core.assumptions import SCENARIOS
from oracle_core.validation import Domain, Numbers
from oracle_ui.framework.number_format import format_parameter
from oracle_ui.framework.parameters import Number
from oracle_ui.framework.slider_frames import select_per_frame
from pages.parameters.shared import make_linear_stops, make_log_stops


@dataclass(frozen=True)
class ScenarioText:
    """The texts after `slider` are `format_html` templates. In `situation`, `{setting}` is the slider's value."""

    name: str
    slider: Number
    situation: str  # the opening clause of the lead
    mistake: str  # the clause that follows it
    correction: str  # replaces `mistake` once the correction is applied; empty if nothing is broken
    advice: str
    setup: str
    unit: tuple[str, str] = ("", "")  # follows the slider's value: singular and plural
    curve_note: str = ""  # plain text, appended to "The uncorrected curve is exact"

    def format_setting(self, setting: Numbers) -> str:
        return f"{format_parameter(setting)}{select_per_frame(setting == 1, *self.unit)}"


# Navigation carries shared keys such as epsilon between pages. These keys are unique, so no other page presets them.
SCENARIO_TEXTS = {
    "valid": ScenarioText(
        "Nothing is broken",
        Number(
            "rival_gap",
            "g",
            "the rivals’ excess",
            Domain("a number from 0.03 to 0.11", 0.03, 0.11),  # the axis is fixed during a drag
            make_linear_stops(0.03, 0.11, 0.002),
        ),
        "When the rivals are {setting} behind the [[oracle]]",
        "every assumption holds",
        "",
        "Fix the models first, test on independent examples, and know the largest loss. A close rival may still "
        "win, but then it costs little.",
        "The oracle has risk 0.3, and its nine rivals share one higher risk. Losses are 0 or 1, and independent.",
    ),
    "no_tolerance": ScenarioText(
        "The tolerance is left out",
        Number(
            "tolerance",
            "ε",
            "tolerance",
            SCENARIOS["no_tolerance"].domain,
            make_linear_stops(0, 0.1, 0.002),
            glossary_key="tolerance",
            color="optimization",
        ),
        "When the search may stop {setting} above the lowest [[score]]",
        "the bound ignores that",
        "the bound adds that on",
        r"Add to the bound the gap that your search has proved, $\varepsilon$, or search to the end.",
        "The oracle has risk 0.3, and its nine rivals 0.38. The search returns the worst model within its tolerance.",
    ),
    "no_factor": ScenarioText(
        "The oracle factor is left out",
        Number(
            "oracle_risk",
            "R*",
            "the oracle’s risk",
            SCENARIOS["no_factor"].domain,
            make_log_stops(0.001, 0.5),
            True,
            glossary_key="oracle",
            color="oracle",
        ),
        "When the oracle’s risk is {setting}",
        "the bound drops the [[factor]] that multiplies it",
        "the bound keeps the [[factor]] that multiplies it",
        "Quote the penalty only together with its oracle factor. Dropping the factor is harmless only when the best "
        "model is nearly perfect.",
        r"Four rivals lie 0.0025 behind the oracle. The bound is the squared-error penalty alone, at $\eta = 1/4$.",
    ),
    "duplicates": ScenarioText(
        "Examples are duplicated",
        Number("copies", "k", "copies of each example", SCENARIOS["duplicates"].domain, make_linear_stops(1, 25, 1)),
        "When each test [[example]] appears {setting}",
        "the copies are counted as independent",
        "is counted only once",
        "Count independent examples, not rows. Remove duplicates, and average rows that share a patient, a passage "
        "or a series.",
        "The oracle has risk 0.3, and its nine rivals 0.38. Only $n/k$ of the rows are independent.",
        (" time", " times"),
    ),
    "unbounded": ScenarioText(
        "A loss is too large",
        Number(
            "loss_size",
            "L",
            "the rival’s largest loss",
            SCENARIOS["unbounded"].domain,
            make_log_stops(1, 1000),
            True,
            glossary_key="loss",
        ),
        "When a [[loss]] can reach {setting}",
        "the bound assumes at most 1",
        "the bound allows for that",
        "Never read the largest loss off the sample, which may miss it. Cap the loss, or clip the predictions, by a "
        "rule fixed beforehand.",
        "The oracle always loses 0.2. Its rival loses either $L$ or nothing, so rarely that its risk stays 0.4.",
        curve_note=", and jagged since rare losses come in whole numbers",
    ),
    "outside": ScenarioText(
        "Tuned on the test set",
        Number("flippers", "m", "coin flippers", SCENARIOS["outside"].domain, (1, *make_linear_stops(20, 500, 20))),
        "When a useless vote of {setting} is tuned on the [[example|examples]]",
        "then judged on the same ones",
        "then judged on fresh ones",
        "Whatever you build after looking at the test set is a new model. Test it on examples that it has not seen.",
        "The oracle has risk 0.25. Flippers that score worse than 1/2 are inverted, and then all vote. The vote "
        "scores well, yet its risk is 1/2. The correction compares it with the oracle on a fresh sample.",
        (" coin flipper", " coin flippers"),
    ),
}
