"""Steps on why selection needs the oracle factor, and how a mixture avoids it."""

import numpy as np

from oracle_core import compute_aggregation_bound, compute_selection_lower_bound
from oracle_ui.framework.lesson import ClickerAction, Step
from oracle_ui.framework.parameters import Values

from ..presets import REAL_MODELS, build_link

_MIXTURE: Values = REAL_MODELS | {"n": 400, "delta": 0.05}


def build_averaging_steps() -> list[Step]:
    sizes, delta = np.arange(1, 1000), _MIXTURE["delta"]
    is_below = compute_aggregation_bound(sizes, 2, delta, L=1).excess < compute_selection_lower_bound(sizes, delta)
    crossing_n = sizes[np.argmax(is_below)]
    return [
        Step(
            build_link("averaging", _MIXTURE, n=30, seed=331),
            "Selection is called hard because one model gets all the weight. We now go beyond the two theorems, "
            "and spread the weight over several: a mixture.",
            "With more examples, could the mixture beat even the oracle?",
            "Yes: it is not on the list. Where two good models err in opposite directions, their average beats both.",
            controls=["n"],
            actions=[ClickerAction("n", "400", "More examples"), ClickerAction("chart", "2", "The weights")],
        ),
        Step(
            build_link("averaging", _MIXTURE, chart=3),
            "That was no fluke: over fresh samples, the mixture usually beats the oracle. The winner never can.",
            "Does averaging always pay?",
            "No. Among near-duplicates the errors point the same way, so little cancels.",
            controls=["family"],
            actions=[ClickerAction("family", "kernels", "Similar models"), ClickerAction("M", "50", "More of them")],
        ),
        Step(
            build_link("averaging", _MIXTURE, M=2, n=30, chart=4),
            r"On the hardest data, no rule that returns one model beats a floor that falls like $1/\sqrt n$. The "
            "mixture’s bound falls like $1/n$, with no factor.",
            "So could a better proof simply drop the oracle factor?",
            "No: that bound would sink below the floor. Only by leaving selection behind can the mixture do so, here "
            f"from {crossing_n} examples on.",
            controls=["n"],
            actions=[ClickerAction("n", "5000", "More examples")],
        ),
    ]
