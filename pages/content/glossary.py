"""Every technical term, defined once. An entry with a symbol is also a row of the notation table."""

from oracle_ui.framework.site import GlossaryEntry

GLOSSARY = {
    "example": GlossaryEntry(
        "Examples",
        "The cases on which the models are compared, each with its right answer. Together they are the sample, and "
        "$n$ is how many there are.",
        "n",
        "Number of examples",
        formal_term="observations",
    ),
    "model": GlossaryEntry(
        "Models",
        "The rules for making a prediction that you choose among. $M$ is how many there are. They must be fixed "
        "before the examples are seen.",
        "M",
        "Number of models",
        formal_term="candidates in the dictionary",
    ),
    "loss": GlossaryEntry(
        "Loss",
        "How badly a model did on one example: for instance 1 for a wrong answer and 0 for a right one, or the square "
        "of its miss. $L$ is the largest that a loss can be.",
        "L",
        "Largest possible loss",
        formal_term="bounded loss",
    ),
    "score": GlossaryEntry(
        "Score",
        "A model’s average loss on the $n$ examples. It estimates the risk, with some luck mixed in. Lower is better, "
        "unless a page says that a table’s scores run the other way.",
        "R_n",
        formal_term="empirical risk",
        summary="error on the examples",
    ),
    "risk": GlossaryEntry(
        "Risk",
        "A model’s average loss over all the cases that it could ever meet. It is what you care about, and in real "
        "life you never get to see it.",
        "R",
        formal_term="population risk",
        summary="true error",
    ),
    "winner": GlossaryEntry(
        "Winner",
        "The model that you keep: the one with the lowest score or, given a tolerance, one within that of it.",
        r"\hat g",
        formal_term="empirical minimizer, chosen by hard selection",
        summary="model with the lowest score",
    ),
    "oracle": GlossaryEntry(
        "Oracle",
        "The model that you would keep if you could see every risk: the truly best of the $M$. Its risk is $R^*$. "
        "It need not be a good model, only the best on the list.",
        "R^*",
        "The oracle’s risk",
        formal_term="dictionary oracle risk",
        summary="model with the lowest risk",
    ),
    "excess": GlossaryEntry(
        "Excess",
        "How much higher the winner’s risk is than the oracle’s: the price of choosing by score.",
        r"R(\hat g) - R^*",
        formal_term="excess risk",
        summary="winner’s risk minus oracle’s",
    ),
    "bound": GlossaryEntry(
        "Bound",
        "A ceiling on the winner’s risk, in terms of the oracle’s. It holds unless the sample was unlucky.",
        formal_term="oracle inequality",
    ),
    "delta": GlossaryEntry(
        "Chance of failure",
        r"How often a bound is allowed to be wrong. With $\delta = 0.1$ it holds for at least 9 samples in 10, and you "
        "cannot tell whether yours is one of them.",
        r"\delta",
        formal_term="failure probability",
    ),
    "tolerance": GlossaryEntry(
        "Tolerance",
        "How far above the lowest score the winner’s may be, because the search stopped early. With "
        r"$\varepsilon = 0$ the search is exact.",
        r"\varepsilon",
        formal_term="optimization tolerance",
    ),
    "penalty": GlossaryEntry(
        "Selection penalty",
        "What a bound allows for luck: among many models, a worse one may happen to score best. It grows slowly with "
        "the number of models, and shrinks with more examples.",
        formal_term="selection penalty, or statistical term",
    ),
    "factor": GlossaryEntry(
        "Oracle factor",
        r"The number $(1 + \eta)/(1 - \eta)$, always above 1, by which the squared-error bound multiplies the oracle’s "
        "risk. The product is the oracle term.",
        formal_term="multiplicative factor of the oracle approximation term",
    ),
    "eta": GlossaryEntry(
        "Free parameter",
        r"A number between 0 and 1 that you are free to choose. It changes the bound, and not the winner. Near 0 the "
        r"oracle factor is near 1, but the penalty is large; near 1 both are large. The best choice is $\eta^*$.",
        r"\eta",
        formal_term="tuning parameter",
    ),
    "range": GlossaryEntry(
        "Range of values",
        "Every true value and every prediction lies between $-B$ and $B$. A miss is then at most $2B$, so a squared "
        "loss is at most $L = 4B^2$.",
        "B",
        formal_term="bound on responses and predictions",
    ),
    "sharp": GlossaryEntry(
        "Sharp form",
        r"The squared-error bound as its proof leaves it, with $1/(2\eta)$ in place of $1/\eta$. That cuts the "
        "selection penalty by 30% to 50%, and leaves the other two terms as they are.",
    ),
    "extension": GlossaryEntry(
        "An extension",
        "The squared-error theorem is stated for an exact search. Running its proof with a tolerance adds "
        r"$\varepsilon/(1 - \eta)$; adding a plain $\varepsilon$ would be false.",
    ),
    "iid": GlossaryEntry(
        "I.i.d.",
        "Independent and identically distributed: each example is drawn afresh from the same source as future cases.",
    ),
    "seed": GlossaryEntry(
        "Seed", "The number that fixes the random draws, so that a link shows everyone the same sample."
    ),
    "deviation": GlossaryEntry("Deviation", "How far a model’s score lies from its risk, in either direction."),
    "union": GlossaryEntry(
        "Union bound",
        "The chance that at least one of $M$ things goes wrong is at most the sum of their chances. Giving each model "
        r"$\delta/M$ therefore covers all of them at once, the winner included.",
    ),
    "tail": GlossaryEntry("Tail bound", "A limit on the chance that an average lands far from its mean."),
    "slack": GlossaryEntry("Slack", "How much one line of a proof exceeds the line before, on this sample."),
    "variance": GlossaryEntry("Variance", "The average squared distance of a random number from its mean."),
    "hardest": GlossaryEntry(
        "Worst-case luck",
        "What luck can really cost. Put every other model the same distance behind the oracle, as far as still lets "
        r"one of them win with chance $\delta$. That distance is a real excess, so no valid bound can be lower.",
        formal_term="hardest gap",
    ),
    "curse": GlossaryEntry(
        "Winner’s curse",
        "The lowest of several scores is too good to be true on average, since good luck is part of why it won.",
    ),
    "certificate": GlossaryEntry(
        "Certificate",
        "A bound on the excess that is worked out from the losses themselves, and not from $n$ and $M$ alone. It is "
        "often far smaller than the two theorems’.",
    ),
    "lead": GlossaryEntry(
        "Lead", "If this rival is truly the best, your pick’s risk is at most this much higher than its risk."
    ),
    "training": GlossaryEntry(
        "Training points",
        "The separate points to which the models were fitted, before the $n$ examples were drawn. A model’s error on "
        "them tends to flatter it, because it has seen the answers.",
    ),
    "noise": GlossaryEntry("Noise", "The random part of each value, which no model can predict."),
    "gap": GlossaryEntry(
        "Gap",
        "How far the score of the model that a search returns lies above the lowest score of all. Any number proved "
        r"to be at least this large may serve as the tolerance $\varepsilon$.",
        formal_term="optimization gap",
    ),
    "evaluation": GlossaryEntry(
        "Evaluation", "Working out one model’s score. A search tries to find a low score with few of them."
    ),
    "local_minimum": GlossaryEntry(
        "Local minimum",
        "A model that scores better than its neighbours on the list, though a model farther away may score far better.",
    ),
    "certified_gap": GlossaryEntry(
        "Certified gap",
        "The best score found, minus a floor that no model’s score can lie below. The search has proved it, so it is "
        r"a valid tolerance $\varepsilon$.",
    ),
    "mixture": GlossaryEntry(
        "Mixture",
        "A weighted average of the models’ predictions. Its weights are at least 0 and add up to 1. It need not be on "
        "the list, so it can beat the oracle, and its excess is then negative.",
        r"\lambda",
        "The mixture’s weights",
        formal_term="aggregate",
    ),
    "duality_gap": GlossaryEntry(
        "Duality gap",
        "A number that the mixture’s solver computes as it goes, and that proves how near its objective is to the "
        r"lowest possible. It is the $\varepsilon$ of the mixture’s bound.",
    ),
}
