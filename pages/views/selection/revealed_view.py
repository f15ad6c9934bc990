"""The page with the truth shown."""

from oracle_core.law_batch import mean_smallest_risks
from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.number_format import format_frequency, format_integer, format_result
from oracle_ui.framework.page import CodeExport, KeyResult, ViewModel
from oracle_ui.framework.parameters import Values
from oracle_ui.framework.slider_frames import select_per_frame
from pages.theorems.theorem import export_bound_code

from .class_activity import ClassCount, render_guess_verdict
from .details import render_details
from .distribution_chart import build_distribution_chart
from .observed_scores import ObservedScores
from .outcome import Outcome, list_bound_forms
from .parameters import SAMPLE_TAB, shows_class_tab
from .sample_chart import build_sample_chart
from .situation import COIN_FLIP_RISK, Situation


def build_view(values: Values) -> ViewModel:
    situation = Situation.from_values(values)
    situation.check_limits()
    outcome = Outcome(situation, values["seed"])
    observed = ObservedScores(outcome.sample.empirical, situation, values["band"])
    class_count = ClassCount(outcome, values["hands"], values["phones"])
    if shows_class_tab(values):
        key_result, lead = class_count.summarize_hands()
    elif situation.name == "useless":
        key_result, lead = _summarize_winners_curse(situation, observed)
    elif int(values.get("chart", SAMPLE_TAB)) == SAMPLE_TAB:
        key_result, lead = _summarize_sample(outcome, observed)
    else:
        key_result, lead = _summarize_excess(outcome)
    return ViewModel(
        lead=lead,
        charts={
            "One sample": lambda: build_sample_chart(outcome, observed),
            "Many samples": lambda: build_distribution_chart(outcome),
            "Your class": class_count.build_chart,
        },
        headline=render_guess_verdict(values["guess"], outcome),
        details=None if situation.is_dragged else render_details(outcome, observed, shows_class_tab(values)),
        key_result=key_result,
    )


def export_code(values: Values) -> CodeExport:
    situation = Situation.from_values(values)
    situation.check_limits()
    return export_bound_code([(theorem, values) for _, theorem, values in list_bound_forms(situation)], "excess")


def _summarize_sample(outcome: Outcome, observed: ObservedScores) -> tuple[KeyResult, Html]:
    excess = format_result(outcome.excess)
    contested = select_per_frame(outcome.situation.epsilon > 0, "within the tolerance", "on a tie")
    lead = format_html(
        '{verdict} the [[excess]] is <b class="winner">{excess}</b> in this sample. The theory’s [[bound]] '
        "allows up to <b>{bound}</b>.",
        verdict=select_per_frame(
            outcome.excess > 0,
            f"Model {format_integer(outcome.winner + 1)} is not the best, but it won "
            f"{select_per_frame(observed.admissible_count > 1, contested, 'by luck')}, so",
            select_per_frame(outcome.laws.largest > 0, "The best model won, so", "No model is worse than another, so"),
        ),
        excess=excess,
        bound=format_result(outcome.tightest_bound),
    )
    return KeyResult(excess, format_html("the winner’s [[excess]] risk"), "winner"), lead


def _summarize_excess(outcome: Outcome) -> tuple[KeyResult, Html]:
    # Under worst-case luck the quantile is 0, though any smaller gap would be the quantile.
    gap = outcome.situation.hardest_gap * (outcome.situation.name == "hardest")
    value = select_per_frame(gap > 0, format_result(gap), format_result(outcome.quantile))
    fields = {
        "value": value,
        "probability": outcome.error_probability_text,
        "frequency": format_frequency(outcome.quantile_delta),
    }
    hardest_lead = format_html(
        'In [[hardest|worst-case luck]], every other model trails the best by <b class="winner">{value}</b>, and one '
        "of them still wins {probability} of the time.",
        **fields,
    )
    lead = format_html(
        "Over many samples, a worse model wins {probability} of the time, but the [[excess]] stays within "
        '<b class="winner">{value}</b> at least {frequency}.',
        **fields,
    )
    bound = format_html(" The tightest [[bound]] allows <b>{bound}</b>.", bound=format_result(outcome.tightest_bound))
    label = select_per_frame(gap > 0, "the excess under worst-case luck", "the most that luck usually costs")
    return KeyResult(value, label, "winner"), select_per_frame(gap > 0, hardest_lead, lead) + bound


def _summarize_winners_curse(situation: Situation, observed: ObservedScores) -> tuple[KeyResult, Html]:
    mean = format_result(mean_smallest_risks(situation.risks, situation.n))
    lead = format_html(
        'Every model is a coin flip, with a true [[risk]] of <b class="oracle">{risk}</b>, so none is worse. The '
        'lowest [[score]] is {lowest} here and <b class="winner">{mean}</b> on average: {moral}.',
        risk=COIN_FLIP_RISK,
        lowest=format_result(observed.lowest),
        mean=mean,
        moral=select_per_frame(situation.M > 1, format_html("the [[curse|winner’s curse]]"), "no choice, no curse"),
    )
    return KeyResult(mean, "the lowest score, on average", "winner"), lead
