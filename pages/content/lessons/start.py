"""Start here: five minutes, from no knowledge. Released links name the steps by number, so only append to them."""

from oracle_core import best_eta, mean_smallest_risk
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.number_format import format_frequency, format_percent, format_result
from pages.theorems.squared_error import THEOREM

from .presets import COIN_FLIPS, REAL_MODELS, TRADE_OFF, build_link, compute_selection_outcome


def build_steps() -> list[Step]:
    return [*_build_problem_steps(), *_build_bound_steps(), *_build_practice_steps()]


def _build_problem_steps() -> list[Step]:
    outcome, n = compute_selection_outcome(), REAL_MODELS["n"]
    lowest_score = mean_smallest_risk([0.5] * COIN_FLIPS["M"], COIN_FLIPS["n"])
    return [
        Step(
            build_link("models", REAL_MODELS, truth=0),
            f"The dots are {n} examples. Each curve is a model: a guess, made beforehand, at the pattern behind them. "
            "The higher its degree, the more it can bend. Which should we keep?",
            controls=[],
        ),
        Step(
            build_link("models", REAL_MODELS, truth=0, chart=2),
            "A model’s score is how far it misses the dots, squared and averaged. We keep the lowest: the winner.",
            "Will the winner also do best on dots that we have not seen?",
            "Not always. A score is partly luck, and the next step shows how it went here.",
            controls=[],
        ),
        Step(
            build_link("models", REAL_MODELS, chart=2),
            "We made these dots, so we know each model’s risk: its score on endless new ones. The model with the "
            f"lowest risk, $R^*$, is called the oracle. Here that is {outcome.oracle_name}. The winner, "
            f"{outcome.winner_name}, is worse by {format_result(outcome.excess)}: its excess.",
            controls=[],
        ),
        Step(
            build_link("models", REAL_MODELS, chart=2),
            "Add examples: drag $n$, or press Next. The scores settle onto the risks, and in the end the oracle wins.",
            controls=["n"],
            actions=[ClickerAction("n", "2000", "Add examples")],
        ),
        Step(
            build_link("models", REAL_MODELS, chart=3),
            f"Was that bad luck rare? Here the contest is run 1,000 times, each on {n} new examples. The oracle wins "
            f"only {format_percent(outcome.oracle_win_rate)} of the time.",
            controls=["n"],
        ),
        Step(
            build_link("selection", COIN_FLIPS, M=5, seed=20, band="none"),
            "Now every model just flips a coin, so each has a risk of 0.5. Try more of them, and watch the winner.",
            "Is the winner getting better?",
            f"No, only luckier. The best of {COIN_FLIPS['M']:,} scores {format_result(lowest_score)} on average, and "
            "is still a coin flip.",
            controls=["M"],
            actions=[ClickerAction("M", str(COIN_FLIPS["M"]), "Add models")],
        ),
    ]


def _build_bound_steps() -> list[Step]:
    bound = THEOREM.compute_bound(TRADE_OFF)
    tuned_eta = best_eta(**THEOREM.get_arguments(TRADE_OFF, omit="eta"))
    tuned = THEOREM.compute_bound(TRADE_OFF | {"eta": tuned_eta})
    return [
        Step(
            build_link("", TRADE_OFF, chart=2),
            "In real life the risks are hidden, but a theorem gives a bound: a ceiling on the winner’s risk that holds "
            f"at least {format_frequency(TRADE_OFF['delta'])}. Here it is {format_result(bound.total)}, which is "
            f"{format_result(bound.excess)} above the oracle’s risk.",
            controls=["n"],
        ),
        Step(
            build_link("", TRADE_OFF, chart=2),
            "The bound has three terms: blue for the oracle’s risk, enlarged a little; green for a search that "
            "stops early; orange for luck. Add examples: only the orange term shrinks.",
            controls=["n"],
            actions=[ClickerAction("n", "20000", "Add examples")],
        ),
        Step(
            build_link("", TRADE_OFF),
            r"The number $\eta$ is yours to choose. It trades the blue term against the orange one, and "
            rf"$\eta^* = {format_result(tuned_eta)}$ gives the lowest bound, {format_result(tuned.total)}.",
            r"With more examples, does $\eta^*$ move left or right?",
            "Left. There is less luck to pay for, so the blue term matters more.",
            controls=["eta", "n"],
            actions=[ClickerAction("n", "5000", "Add examples")],
        ),
    ]


def _build_practice_steps() -> list[Step]:
    return [
        Step(
            build_link("your_data", {"delta": 0.05, "model": "best"}),
            "With real results in hand, one can say far more. These ten models read handwritten digits, and only a "
            "few may still be the best. The page takes a spreadsheet of your own, too.",
            controls=[],
        ),
        Step(
            build_link("assumptions", {"scenario": "duplicates", "copies": 1}),
            "Every bound has conditions, such as independent examples. Each dot here is one sample. Copy the "
            "examples, and dots turn red where the bound fails. The menu holds more ways to break it.",
            controls=["copies", "scenario"],
            actions=[ClickerAction("copies", "10", "Copy them")],
        ),
    ]
