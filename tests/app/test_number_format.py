import random
from fractions import Fraction

import pytest

from oracle_ui.framework.number_format import format_compared, format_confidence, format_result, format_rounded_down


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0.0000"), (15 / 800, "0.0188"), (0.01, "0.0100"), (0.00408, "0.00408"), (0.001, "0.00100"), (-0.0021, "-0.00210")]
    + [(0.00014318, "0.000143"), (0.00006085, "0.0000609"), (2.4341e-11, "2.434e-11"), (16144, "16144.0000"), (3e9, "3.000e9")],
)  # fmt: skip
def test_format_result_matches_examples(value, text):
    assert format_result(value) == text


def test_format_result_keeps_three_significant_digits():
    generator = random.Random(0)
    for _ in range(3000):
        value = 10 ** generator.uniform(-12, 9)
        assert float(format_result(value)) == pytest.approx(value, rel=5.001e-3)
        assert len(format_result(value).split("e")[0].replace(".", "").lstrip("0")) >= 3
        assert value * 0.999 <= float(format_rounded_down(value)) <= value


def test_format_compared_preserves_order():
    generator = random.Random(1)
    for _ in range(3000):
        other = float(f"{10 ** generator.uniform(-8, 3):.{generator.choice([1, 2, 7])}g}")
        value = other * (1 + generator.choice([-1, 1]) * 10 ** generator.uniform(-12, -1))
        displayed = float(format_compared(value, other))
        assert displayed != other and (displayed > other) == (value > other)
    assert format_compared(0.32 - 0.30, 0.02) == "0.0200"


@pytest.mark.parametrize(
    ("delta", "expected"),
    [(0.05, "95%"), (0.999999, "0.0001%"), (0.9999999, "1e-5%"), (1e-9, "99.9999999%"), (1e-10, "1 − 1e-10")],
)
def test_format_confidence_matches_examples(delta, expected):
    assert format_confidence(delta) == expected


def test_format_confidence_has_no_rounding_residue():
    generator = random.Random(2)
    for _ in range(2000):
        small = Fraction(generator.randrange(1, 1000), 10 ** generator.randrange(3, 10))
        for delta in (small, 1 - small):
            assert Fraction(format_confidence(float(delta)).removesuffix("%")) == 100 * (1 - delta)
