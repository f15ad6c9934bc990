import random
from xml.etree import ElementTree

import numpy as np
import pytest

from oracle_ui.framework.html import Html, format_html, join_html, render_math, render_user_text
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from tests.app.client import select_frame

BOLD = Html("<b>x</b>")


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (format_html('<p title="{a}">{b}{c:.1f}</p>', a='"<', b=BOLD, c=1), '<p title="&quot;&lt;"><b>x</b>1.0</p>'),
        (format_html("{a}", a="$x$ [[risk]] {a}"), "$x$ [[risk]] {a}"),
        (BOLD + "<", "<b>x</b>&lt;"),
        ("<" + BOLD, "&lt;<b>x</b>"),
        (join_html([BOLD, "<"], "&"), "<b>x</b>&amp;&lt;"),
        (select_per_frame(False, BOLD, "<"), "&lt;"),
    ],
)
def test_plain_strings_are_escaped(actual, expected):
    assert type(actual) is Html and actual == expected


def test_per_frame_text_keeps_its_type():
    column = np.array([[0], [1]])
    for text in (select_per_frame(column, BOLD, "<"), format_per_frame(lambda flag: BOLD if flag else "<", column)):
        assert [select_frame(format_html("{text}", text=text), frame) for frame in (0, 1)] == ["&lt;", BOLD]
    assert type(select_per_frame(column, "<", ">")) is str


def test_render_math_fills_placeholders_for_each_frame():
    numbers = format_per_frame(str, np.array([[-0.5], [1e-9]]))
    mathml = render_math(r"\class{penalty}{\frac{#a}{\sqrt{#ab}}}", a=numbers.replace("e-09", "e-9"), ab="1,000")
    roots = [ElementTree.fromstring(select_frame(mathml, frame)) for frame in (0, 1)]
    assert [[node.text for node in root.iter("mn")] for root in roots] == [["−0.5", "1,000"], ["1×10⁻⁹", "1,000"]]
    assert roots[0].find(".//*[@class='penalty']/mfrac//msqrt") is not None


def test_fill_latex_drops_colors_and_writes_powers_of_ten():
    latex = fill_latex(r"\class{penalty}{\frac{#n}{#delta}}", n="1,000", delta="2e-9")
    assert latex == r"{\frac{1{,}000}{(2 \times 10^{-9})}}"


def test_render_user_text_gives_one_well_formed_text_node():
    generator = random.Random(0)
    alphabet = "ab<>&\"'א\x00\x08\x1b\x7f\u202e\u2066\u2069\ufdd0\ufdd1\ufdd2\uffff\ud800"
    for _ in range(500):
        text = "".join(generator.choices(alphabet, k=12))
        element = ElementTree.fromstring(render_user_text(text))
        assert (element.tag, len(element)) == ("bdi", 0)
        assert (element.text or "") == "".join(character for character in text if character in "ab<>&\"'א")
