"""Inputs of the seven worked examples. No result is stored."""

from dataclasses import dataclass
from typing import Any

from .display import DisplayMixin


@dataclass(frozen=True, repr=False)
class ExampleInputs(DisplayMixin):
    """The inputs of a worked example.

    Attributes
    ----------
    title : str
    settings : dict
        The arguments that all its cases share.
    variants : tuple of dict
        Additional arguments of each case. The default is one case with none.
    """

    title: str
    settings: dict[str, Any]
    variants: tuple[dict[str, Any], ...] = ({},)

    def cases(self) -> list[dict[str, Any]]:
        """Return `settings` merged with each of the `variants`.

        Examples
        --------
        >>> [case["eta"] for case in EXAMPLES["tuning"].cases()]
        [0.25, 0.5]
        """
        return [self.settings | variant for variant in self.variants]


_PATHWISE_LOSSES = (  # a row for each observation, a column for each candidate
    (0.2, 0.4, 0.6),
    (0.4, 0.2, 0.4),
    (0.2, 0.4, 0.6),
    (0.4, 0.2, 0.4),
    (0.3, 0.4, 0.5),
)

EXAMPLES = {
    "gap": ExampleInputs(
        title="A gap from three risks",
        settings={"risks": (0.21, 0.17, 0.24), "pick": 0, "epsilon": 0.04},
    ),
    "hoeffding": ExampleInputs(
        title="Evaluating Hoeffding’s bound",
        settings={"n": 200, "M": 8, "delta": 0.05, "epsilon": 0.01},
    ),
    "pathwise": ExampleInputs(
        title="The proof on five observations",
        settings={"losses": _PATHWISE_LOSSES, "risks": (0.30, 0.34, 0.50), "pick": 1, "epsilon": 0.02},
    ),
    "tolerance": ExampleInputs(
        title="Choosing a tolerance",
        settings={"n": 1000, "M": 4, "delta": 0.1},
        variants=({"epsilon": 0.005}, {"epsilon": 0.2}),
    ),
    "constants": ExampleInputs(
        title="Three constant predictors",
        settings={"n": 100, "M": 3, "delta": 0.05, "eta": 0.5, "B": 1, "r_star": 0.25},
    ),
    "separation": ExampleInputs(
        title="Oracle risk against selection cost",
        settings={"n": 200, "M": 10, "delta": 0.05, "eta": 0.25, "B": 1, "r_star": 0.08},
    ),
    "tuning": ExampleInputs(
        title="Choosing η",
        settings={"n": 500, "M": 5, "delta": 0.1, "B": 0.5, "r_star": 0.05},
        variants=({"eta": 0.25}, {"eta": 0.5}),
    ),
}
