"""The class activity: each student's guess, and the show of hands against its binomial distribution."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oracle_core.numerics import binomial
from oracle_core.validation import Array
from oracle_ui.framework.chart import Axis, Chart, Label, Mark
from oracle_ui.framework.components import render_panel
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html
from oracle_ui.framework.number_format import format_count, format_integer, format_percent
from oracle_ui.framework.page import KeyResult
from oracle_ui.framework.slider_frames import select_per_frame

from .outcome import Outcome
from .parameters import GUESS

_RANGE_LEVELS = np.array([0.025, 0.975])  # the quantiles that end the range, which holds at least 95% of classes


def render_guess_buttons(guess: str) -> Html:
    buttons = (
        format_html(
            '<button data-set="{changes}" aria-pressed="{is_pressed}">{label}</button>',
            changes=json.dumps({GUESS.key: option}),
            is_pressed=str(option == guess).lower(),
            label=GUESS.options[option],
        )
        for option in ("best", "worse")
    )
    return format_html('<p class="guess"><b>Your guess</b>{buttons}</p>', buttons=join_html(buttons))


def render_guess_verdict(guess: str, outcome: Outcome) -> Html:
    if guess == "none":
        return EMPTY_HTML
    is_worse = outcome.excess > 0
    return format_html(
        '<p class="guess"><span>On your sample, {result}. Your guess was {verdict}.</span></p>',
        result=select_per_frame(
            is_worse,
            Html('<b class="winner">a worse model won</b>'),
            select_per_frame(
                outcome.laws.largest > 0, Html('<b class="oracle">the best model won</b>'), "no model could be worse"
            ),
        ),
        verdict=select_per_frame(is_worse == (guess == "worse"), "right", "wrong"),
    )


def render_instructions() -> Html:
    body = Html(
        '<ol class="activity-steps"><li>Choose a setting and press “Hide the truth”.</li>'
        "<li>Under Share, tick “Everyone gets their own sample”, and show the QR code.</li>"
        "<li>Each student guesses, then presses “Show the truth”.</li>"
        "<li>Ask on whose phone a worse model won. Show the truth, open this tab, and type in both counts.</li></ol>"
    )
    return render_panel("Try it with a class", body)


@dataclass(frozen=True)
class ClassCount:
    """A worse model won on `hands` of `phones` independent samples. `hands` is None until it is entered."""

    outcome: Outcome
    hands: int | None
    phones: int

    @property
    def is_counted(self) -> bool:
        return self.hands is not None and self.hands <= self.phones

    @cached_property
    def probability(self) -> Array:
        return self.outcome.laws.exceeds(0)

    @cached_property
    def likely_range(self) -> tuple[Array, Array]:
        ends = binomial.compute_quantile(_RANGE_LEVELS, self.phones, self.probability)
        return ends[..., :1], ends[..., 1:]

    def _format_range(self) -> str:
        low, high = self.likely_range
        return select_per_frame(low < high, f"{format_integer(low)} to ") + format_integer(high)

    def summarize_hands(self) -> tuple[KeyResult, Html]:
        """Return the key result and the lead."""
        low, high = self.likely_range
        fields = {
            "probability": self.outcome.error_probability_text,
            "phones": format_count(self.phones, "phone"),
            "range": self._format_range(),
        }
        if self.hands is None or not self.is_counted:
            lead = format_html(
                'A worse model wins <b class="winner">{probability}</b> of the time. On {phones}, each with its own '
                "sample, expect {range} such wins. {request}",
                request="Type in the show of hands."
                if self.hands is None
                else Html('<b class="warning">There are more hands than phones: check both counts.</b>'),
                **fields,
            )
            return KeyResult(fields["probability"], "the chance that a worse model wins", "winner"), lead
        share = format_percent(self.hands / self.phones)
        lead = format_html(
            'A worse model won on {hands} of {phones}, or <b class="winner">{share}</b>. The exact chance is '
            "<b>{probability}</b>, so expect {range}. {verdict}",
            hands=format_integer(self.hands),
            share=share,
            verdict=select_per_frame(
                (low <= self.hands) & (self.hands <= high),
                "Your class is in that range.",
                "Your class is outside that range, which is rare.",
            ),
            **fields,
        )
        return KeyResult(share, "of your class picked a worse model", "winner"), lead

    def build_chart(self) -> Chart:
        low, high = self.likely_range
        counts = np.arange(self.phones + 1.0)
        percentages = 100 * binomial.compute_pmf(counts, self.phones, self.probability)
        peak = percentages.max(axis=-1, keepdims=True)
        marks = [
            Mark("shaded_rects", "ghost", high + 0.5, None, x0=low - 0.5),
            Mark("rects", "border", counts + 0.42, percentages, "classes with this count", x0=counts - 0.42, y0=0),
        ]
        labels = [Label(f"expect {self._format_range()}", "muted", (low + high) / 2, 1.3 * peak, "on")]
        if self.is_counted:
            marks.append(Mark("segments", "winner", self.hands, 1.08 * peak, "your class", y0=0, size=2))
            labels.append(
                Label(f"your class: {format_integer(self.hands)}", "winner", self.hands, 1.08 * peak, "above")
            )
        ticks = [(count, str(count)) for count in range(self.phones + 1)] if self.phones < 10 else None
        x_axis = Axis("phones on which a worse model won", -0.7, self.phones + 0.7, ticks=ticks)
        y_axis = Axis("classes, in %", 0, 1.4 * float(peak.max()))
        caption = Html(
            "The bars show the binomial law of the count. It falls in the shaded range for at least 19 classes in 20."
        )
        return Chart("class", "The show of hands", caption, x_axis, y_axis, marks, labels)
