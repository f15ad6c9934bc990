import random
import re
from html.parser import HTMLParser

import pytest
from latex2mathml import commands

from oracle_ui.server.lessons.text import render_lesson_text

ELEMENTS = {"code", "math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"}
ELEMENTS |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
ATTRIBUTES = {"accent", "displaystyle", "fence", "largeop", "movablelimits", "stretchy", "linethickness", "lspace"}
ATTRIBUTES |= {"maxsize", "minsize", "rspace", "width", "columnalign", "form", "mathvariant", "scriptlevel"}


class MarkupCollector(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.open_tags, self.text = [], [], ""
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.open_tags.append(tag)

    def handle_endtag(self, tag):
        assert self.open_tags.pop() == tag

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$x^2$", "<math><mrow><msup><mi>x</mi><mn>2</mn></msup></mrow></math>"),
        ("a < $b<c$", "a &lt; <math><mrow><mi>b</mi><mo>&lt;</mo><mi>c</mi></mrow></math>"),
        (r"$\text{<b>x</b>}$", "<math><mrow><mtext>&lt;b&gt;x&lt;/b&gt;</mtext></mrow></math>"),
        ("$5% #n$", "<math><mrow><mn>5</mn><mi>%</mi><mi>#</mi><mi>n</mi></mrow></math>"),
        ("$$n$$", '<math displaystyle="true"><mrow><mi>n</mi></mrow></math>'),
        ("$n$, so", '<span class="nowrap"><math><mrow><mi>n</mi></mrow></math>,</span> so'),
        ("It costs $5 or $10, US$3 or US$4.", "It costs $5 or $10, US$3 or US$4."),
        (r"\$x\$ and a \ too", r"$x$ and a \ too"),
        ("{title} [[risk]] {0.__class__}", "{title} [[risk]] {0.__class__}"),
    ],
)
def test_render_lesson_text_output(text, expected):
    assert render_lesson_text(text, has_math=True) == expected


def test_text_without_math_keeps_dollar_signs_and_backslashes():
    assert render_lesson_text(r"$x$ \$ $$y$$ <", has_math=False) == r"$x$ \$ $$y$$ &lt;"


@pytest.mark.parametrize(
    "latex",
    [
        r"R(\hat g) \le R^* + \varepsilon + 2\sqrt{\frac{\log(2M/\delta)}{2n}}",
        r"\Pr\left(\max_{g \in \mathcal{G}} |R_n(g) - R(g)| > a\right) \leq 2M\exp(-2na^2)",
        r"\operatorname{Var}(D_f) \le \mathbb{E}[D_f^2] \quad \text{for all } f",
        r"\widehat R_n = \tfrac1n \sum_{i=1}^n \ell(g, Z_i), \; \dots",
        r"\begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}",
    ],
)
def test_course_notation_is_typeset(latex):
    assert render_lesson_text(f"${latex}$", has_math=True).startswith("<math>")


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"\href{javascript:x}{y}", r"\href is not supported"),
        (r"\style{position:fixed}{y}", r"\style is not supported"),
        (r"\class{tray}{y}", r"\class is not supported"),
        (r"\unicode{x202E}", r"\unicode is not supported"),
        (r"\def\a{\a\a}\a", r"\def is not supported"),
        (r"\newcommand{\a}{\a\a}\a", r"\newcommand is not supported"),
        (r"\sideset{_a}{_b}{" * 15 + "x" + "}" * 15, r"\sideset is not supported"),
        (r"\begin{skew}x\end{skew}", r"\begin{skew} is not supported"),
        (r"\left(x", "it is not valid LaTeX"),
        (r"\sqrt{" * 40 + "x" + "}" * 40, "it is nested too deeply"),
        ("x" * 301, "it is longer than 300 characters"),
    ],
    ids=lambda text: text[:12],
)
def test_rejected_formula_is_shown_as_source(latex, reason):
    parsed = MarkupCollector(render_lesson_text(f"${latex}$", has_math=True))
    assert parsed.tags == [("code", {"class": "invalid-formula", "data-reason": reason})]
    assert parsed.text == f"${latex}$"


def test_fuzzed_text_yields_only_allowed_markup():
    generator = random.Random(0)
    every_command = [value for name, value in vars(commands).items() if name.isupper() and isinstance(value, str)]
    structure = [*"{}^_&$#%<>\"'[] x1", r"\\", r"\frac", r"\sqrt", r"\hat", r"\left", r"\right", r"\text{", r"\big"]
    markup = ["<b>", "</math>", "<img src=x onerror=y>", '<mi href="x" style="y" width="99em">', "</mi>", "<!--"]
    markup += ["<![CDATA[", "&#x202E;", "&#xFDD0;", "&lt;", "\u202e", "\ud800", r"\\text{", "</mtext>", "<mtext>"]
    formula_count = 0
    for _ in range(3000):
        pools = generator.choices([every_command, structure, markup], [1, 6, 2], k=generator.randint(1, 10))
        pieces = [generator.choice(pool) for pool in pools]
        text = "$" + "".join(piece + generator.choice(["", "", "{x}"]) for piece in pieces) + "$"
        rendered = render_lesson_text(text, has_math=True)
        parsed = MarkupCollector(rendered)
        assert parsed.open_tags == [] and not re.search("<[!?]|[\u202e\ufdd0\ud800]", rendered), text
        assert len(rendered) < 100 * len(text), text
        for tag, attributes in parsed.tags:
            allowed = {"class", "data-reason"} if tag == "code" else ATTRIBUTES
            assert tag in ELEMENTS and attributes.keys() <= allowed and attributes.get("width") != "99em", text
        formula_count += "<math" in rendered
    assert formula_count > 500
