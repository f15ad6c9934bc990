"""The lines of the squared-error proof."""

from pages.theorems.squared_error import get_coefficient_template

from .proof import Line


def get_allowance_template(variance: str = r"#L \cdot #S", q: str = "#q") -> str:
    """Return Bernstein's allowance, given the templates of its variance and its rate."""
    return rf"\sqrt{{2 \cdot {variance} \cdot {q}}} + 2 \cdot #L \cdot {q} / 3"


def _get_solved_template(is_sharp: bool) -> str:
    penalty = r"#L \cdot #q \cdot " + get_coefficient_template(is_sharp)
    return rf"\left[#epsilon + 2 \cdot #eta \cdot #r_star + {penalty}\right] / (1 - #eta)"


LINES = (
    Line(
        1,
        "1",
        "excess",
        "#winner_risk - #r_star",
        r"Let $D$ be the [[winner]]’s [[loss]] minus the [[oracle]]’s. Its true mean is the [[excess]] $\Delta$, and "
        "its mean on the sample is $D_n$. Here each loss is 0 or 1, so $L = 1$.",
        ("r_star", "gap"),
    ),
    Line(
        8,
        "2a",
        "Bernstein",
        "#difference + " + get_allowance_template("#variance", "#q_single"),
        r"Bernstein’s [[tail|tail bound]] keeps $\Delta$ near $D_n$ when the [[variance]] $V$ of $D$ is small. With "
        r"$q_1 = \log(1/\delta)/n$ it fails with chance at most $\delta$, but only for one model named in advance.",
        ("n", "delta"),
        "a tail bound for one model need not hold for the winner",
    ),
    Line(
        2,
        "2b",
        "variance bound",
        "#difference + " + get_allowance_template(q="#q_single"),
        r"Two losses $a$ and $b$ lie between 0 and $L$, so $(a - b)^2 \le a^2 + b^2 \le L(a + b)$. Take means on both "
        r"sides: $V \le E[D^2] \le L(R(\hat g) + R^*) = LS$. Here that is $#variance \le #variance_bound$.",
        ("r_star", "gap"),
    ),
    Line(
        3,
        "3",
        "union bound",
        "#difference + " + get_allowance_template(),
        r"The [[union|union bound]] gives each model a chance of $\delta/M$ to fail, which turns $q_1$ into "
        r"$q = \log(M/\delta)/n$. Now the line covers whichever model wins.",
        ("M",),
    ),
    Line(
        4,
        "4",
        "tolerance",
        "#epsilon + " + get_allowance_template(),
        r"The oracle’s score is no lower than the lowest, so the winner’s is at most $\varepsilon$ above it: "
        r"$D_n \le \varepsilon$.",
        ("epsilon",),
    ),
    Line(
        5,
        "5",
        "no root",
        r"#epsilon + #eta \cdot (2 \cdot #r_star + #excess) + #L \cdot #q \cdot " + get_coefficient_template(True),
        r"The excess hides under the root, in $S = 2R^* + \Delta$. To free it, use $2\sqrt{uv} \le u + v$ with "
        r"$u = \eta S$ and $v = Lq/(2\eta)$. Now $\Delta$ stands on both sides.",
        ("eta",),
    ),
    Line(
        6,
        "6",
        "sharp form",
        _get_solved_template(is_sharp=True),
        r"Move $\eta\Delta$ to the left and divide by $1 - \eta$, to get the [[sharp|sharp form]]. The division falls "
        r"on $\varepsilon$ too, which [[extension|extends the theorem]]: $\varepsilon/(1 - \eta) = #optimization$.",
        ("eta",),
        "this is one of the samples on which the sharp form fails",
    ),
    Line(
        7,
        "7",
        "stated form",
        _get_solved_template(is_sharp=False),
        r"Writing $1/\eta$ for $1/(2\eta)$ is tidier, and looser. Add $R^*$ to both sides, and the "
        r"[[factor|oracle factor]] $(1 + \eta)/(1 - \eta)$ appears.",
        ("eta",),
    ),
)
