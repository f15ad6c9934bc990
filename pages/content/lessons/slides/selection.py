"""Steps on the problem itself: the winner is not always the best model."""

from oracle_core import certify, deviation_bound, excess_law, fit_dictionary, hoeffding_bound, mean_smallest_risk
from oracle_core.tables import example_table
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.number_format import format_percent, format_result
from oracle_ui.framework.parameters import Values

from ..presets import COIN_FLIPS, HOEFFDING, REAL_MODELS, REVEAL_TRUTH, build_link, compute_selection_outcome

_CLOSE_RIVALS: Values = HOEFFDING | {"situation": "ties", "epsilon": 0, "r_star": 0.3, "gap": 0.05}


def build_vote_step() -> Step:
    outcome = compute_selection_outcome()
    return Step(
        build_link("models", REAL_MODELS, truth=0),
        f"{REAL_MODELS['M']} curves were fitted beforehand. We keep the one with the lowest score, or empirical risk, "
        f"on {REAL_MODELS['n']} fresh examples.",
        "Is the winner the truly best curve? Vote.",
        f"No. The winner is {outcome.winner_name}, and the oracle, which has the lowest risk, is "
        f"{outcome.oracle_name}. Their risks differ by {format_result(outcome.excess)}: the excess.",
        controls=["truth"],
        actions=[REVEAL_TRUTH],
    )


def build_repeats_step() -> Step:
    return Step(
        build_link("models", REAL_MODELS, chart=3),
        f"Repeat the contest on 1,000 samples of {REAL_MODELS['n']} examples. The oracle wins only "
        f"{format_percent(compute_selection_outcome().oracle_win_rate)} of the time.",
        "With more examples, which rivals still win now and then?",
        "Only those that are nearly as good. So we cannot be sure of the best model, but we can bound the excess.",
        controls=["n"],
        actions=[ClickerAction("n", "500", "More examples")],
    )


def build_own_sample_step() -> Step:
    return Step(
        build_link("selection", _CLOSE_RIVALS, truth=0, band="none", seed="random"),
        f"Your turn. Every phone gets its own sample, on which {_CLOSE_RIVALS['M']} models compete. Scan the code, "
        "make your guess, and only then show the truth.",
        "On your phone, did the best model win?",
        controls=["truth"],
        actions=[ClickerAction("share", "own", "The QR code"), REVEAL_TRUTH],
    )


def build_show_of_hands_step() -> Step:
    n, M, r_star, gap = (_CLOSE_RIVALS[key] for key in ("n", "M", "r_star", "gap"))
    probability = excess_law([r_star] + [r_star + gap] * (M - 1), n, 0).exceeds(0)
    return Step(
        build_link("selection", _CLOSE_RIVALS, chart=3),
        f"Hands up if a worse model won, and we type in the count. The exact chance is {format_percent(probability)}.",
        "So often wrong: is selection useless?",
        f"No. Every rival is only {gap} behind. We shall bound the cost of a wrong choice, and not its chance.",
        controls=["hands", "phones"],
    )


def build_winners_curse_step() -> Step:
    n, M = COIN_FLIPS["n"], COIN_FLIPS["M"]
    return Step(
        build_link("selection", COIN_FLIPS, truth=0, band="none"),
        f"Here are the scores of {M:,} other models, each on {n} examples.",
        "How good is the winner? Guess its risk.",
        "All are coin flips, with risk 0.5. Yet the winner scores "
        f"{format_result(mean_smallest_risk([0.5] * M, n))} on average: the winner’s curse.",
        controls=["truth"],
        actions=[REVEAL_TRUTH],
    )


def build_union_bound_step() -> Step:
    n, M, delta = COIN_FLIPS["n"], COIN_FLIPS["M"], COIN_FLIPS["delta"]
    return Step(
        build_link("selection", COIN_FLIPS, band="single"),
        f"By Hoeffding’s inequality, an interval of ±{format_result(deviation_bound(n, 1, delta))} is right for one "
        "model chosen in advance.",
        "Why does it miss the winner’s risk, and what would mend it?",
        r"Selection seeks out the misses. Give each model the failure chance $\delta/M$, and all intervals hold "
        f"together: ±{format_result(deviation_bound(n, M, delta))}.",
        controls=["band"],
        actions=[ClickerAction("band", "union", "All models at once")],
    )


def build_squared_loss_step() -> Step:
    dictionary = fit_dictionary(**{key: value for key, value in REAL_MODELS.items() if key != "n"})
    return Step(
        build_link("models", REAL_MODELS),
        f"Today the loss is the squared error. Every dot lies in $[-B, B]$, with $B = {dictionary.B:g}$, and every "
        "curve is clipped to that range too.",
        "How large can one loss be? And why clip the curves?",
        f"At most $L = 4B^2 = {dictionary.L:g}$. A curve that could go anywhere would have no largest loss, however "
        "tame the dots.",
        controls=[],
    )


def build_misspecification_step() -> Step:
    values: Values = REAL_MODELS | {"M": 4, "shape": "step"}
    dictionary = fit_dictionary(**{key: value for key, value in values.items() if key != "n"})
    return Step(
        build_link("models", values, chart=2),
        f"Now the truth has a jump, and our {values['M']} smooth curves cannot follow it. The oracle is only the best "
        "on the list.",
        "Will more examples bring the winner down to the noise floor?",
        f"No, only to $R^* = {format_result(dictionary.r_star)}$. The rest calls for better models. Our bounds compare "
        "the winner with $R^*$, and say nothing of how good that is.",
        controls=["n"],
        actions=[ClickerAction("n", "2000", "More examples")],
    )


def build_certificate_step() -> Step:
    table, delta = example_table(), 0.05
    n, M = table.values.shape
    certificate, hoeffding_excess = certify(table, delta=delta), hoeffding_bound(n, M, delta).excess
    return Step(
        build_link("your_data", {"delta": delta, "model": "best"}),
        "These models read real handwritten digits. A certificate that uses their losses, row by row, puts the winner "
        f"at most {100 * certificate.excess:.3g} percentage points behind the best.",
        f"Hoeffding’s bound would allow {100 * hoeffding_excess:.3g}. Why is every bar so much shorter?",
        "The good models err rarely, and mostly on the same digits. The theorem never looks at the losses.",
        controls=[],
    )
