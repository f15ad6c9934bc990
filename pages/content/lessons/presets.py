"""Settings that several steps share. A step's link and its numbers are computed from the same values."""

from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

from oracle_core import fit_dictionary
from oracle_ui.framework.lesson import ClickerAction
from oracle_ui.framework.parameters import Values

REAL_MODELS: Values = {"n": 30, "M": 10, "noise": 0.4, "train": 25, "seed": 265}
COIN_FLIPS: Values = {"situation": "useless", "n": 200, "M": 1000, "delta": 0.05, "epsilon": 0, "seed": 6}
HOEFFDING: Values = {"n": 200, "M": 8, "delta": 0.05}
TRADE_OFF: Values = {"n": 500, "M": 5, "delta": 0.1, "epsilon": 0.01, "eta": 0.25, "B": 0.5, "r_star": 0.05}

REVEAL_TRUTH = ClickerAction("truth", "1", "The truth")


@dataclass(frozen=True)
class SampleOutcome:
    """The result of selecting among the models of `REAL_MODELS`."""

    winner_name: str
    oracle_name: str
    excess: float
    oracle_win_rate: float  # over repeated samples


def build_link(path: str, values: Values, **overrides: object) -> str:
    return f"{path}?{urlencode(values | overrides)}"


def build_proof_actions(*steps: int) -> list[ClickerAction]:
    """Return an action for each of these values of the Proofs page's `step`."""
    return [ClickerAction("step", str(step), "The next line") for step in steps]


@cache
def compute_selection_outcome() -> SampleOutcome:
    n, M, noise, train, seed = REAL_MODELS.values()
    dictionary = fit_dictionary(M=M, train=train, noise=noise, seed=seed)
    winner = dictionary.winner(dictionary.validation_errors(n, seed), 0)
    return SampleOutcome(
        winner_name=dictionary.names[winner],
        oracle_name=dictionary.names[dictionary.oracle],
        excess=float(dictionary.risks[winner] - dictionary.r_star),
        oracle_win_rate=1 - dictionary.repeat(n, seed=seed).exceeds(0),
    )
