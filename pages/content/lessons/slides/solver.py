"""Steps on where the optimization tolerance comes from: a search that stops early."""

from oracle_core import fit_dictionary, hoeffding_bound, run_certified_search, run_local_search
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.parameters import Values

from ..presets import build_link

_SAMPLE: Values = {"examples": 10_000, "seed": 0}
_LOCAL: Values = _SAMPLE | {"rule": "small_change", "start": 50, "threshold": 0.001}
_CERTIFIED: Values = _SAMPLE | {"rule": "certified", "requested_gap": 0.01}
_LUCKY_START = 25
_MODEL_COUNT = 100


def build_solver_steps() -> list[Step]:
    n, seed, threshold = _SAMPLE["examples"], _SAMPLE["seed"], _LOCAL["threshold"]
    dictionary = fit_dictionary(M=_MODEL_COUNT, noise=0.2, family="sinusoids")  # the page's fixed dictionary
    scores = dictionary.validation_errors(n, seed)
    local = run_local_search(scores, _LOCAL["start"], threshold)
    x, y = dictionary.points(n, seed)
    certified = run_certified_search(dictionary.predict(x), y, _CERTIFIED["requested_gap"])
    certified_gap, evaluation_count = certified.certified_gap or 0, len(certified.evaluated_indices)
    penalty = hoeffding_bound(n, _MODEL_COUNT, 0.05, L=dictionary.L).penalty
    return [
        Step(
            build_link("solver", _LOCAL, evaluations=1),
            rf"Where does $\varepsilon$ come from? This search walks downhill among {_MODEL_COUNT} models, and stops "
            f"when a move gains less than {threshold}.",
            rf"May we put $\varepsilon = {threshold}$ in the bound?",
            f"No. It stops {format_result(scores[local.selected_index] - scores.min())} above the lowest score. "
            "A small change proves nothing about the gap.",
            controls=["evaluations"],
            actions=[ClickerAction("evaluations", str(len(local.evaluated_indices)), "Run the search")],
        ),
        Step(
            build_link("solver", _LOCAL),
            "Move the start, and the same rule finds the lowest score.",
            "Could the search itself know that it was lucky?",
            "No. It sees only its own dots, and both runs end on a small change. A lower valley could lie anywhere.",
            controls=["start"],
            actions=[ClickerAction("start", str(_LUCKY_START), "Move the start")],
        ),
        Step(
            build_link("solver", _CERTIFIED, evaluations=1),
            "Similar models have similar scores, so each evaluation proves a floor under its neighbours. This search "
            "always tries the lowest floor next.",
            r"Which $\varepsilon$ can it vouch for?",
            f"The best score found minus the lowest floor: {format_result(certified_gap)}, after {evaluation_count} "
            r"evaluations. The theorem allows an $\varepsilon$ that depends on the data.",
            controls=["evaluations"],
            actions=[ClickerAction("evaluations", str(evaluation_count), "Run the search")],
        ),
        Step(
            build_link("solver", _CERTIFIED, chart=2),
            f"The best score and the floor close in on each other. The penalty for luck is {format_result(penalty)}, "
            "however long we search.",
            "Is it worth searching to the end?",
            f"Hardly: the bound would fall by {format_result(certified_gap)}. Once the gap is well below the penalty, "
            "spend the effort on data.",
            controls=["requested_gap"],
            actions=[ClickerAction("requested_gap", "0", "Search to the end")],
        ),
    ]
