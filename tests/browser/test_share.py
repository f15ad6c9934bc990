import csv
import io

import pytest
from playwright.sync_api import expect


def test_share_dialog_exports_chart(open_app):
    tab = open_app("compare", color_scheme="dark").click_control("Share")
    assert (
        tab.read_field("Link")
        == tab.base + "compare?n=500&M=5&delta=0.1&epsilon=0&eta=0.25&B=0.5&r_star=0.05&sharp=0&slopes=0"
    )
    tab.assert_text("Students cannot open this link")
    assert tab.page.locator(".qr svg").bounding_box()["height"] > 580
    assert tab.download_file("Chart 1 as PNG").startswith(b"\x89PNG")
    rows = list(csv.reader(io.StringIO(tab.download_file("Chart 1 as CSV").decode("utf-8-sig"))))
    assert [float(row[2]) for row in rows if row[0].endswith("0.25, at your n")] == [pytest.approx(0.0820163, abs=1e-7)]

    svg = tab.download_file("Chart 1 as SVG").decode()
    for element in (
        "The bounds against n",
        "n = 500",
        "R* = 0.05",
        "Hoeffding",
        "data:font/woff2",
        "rgb(255, 255, 255)",
    ):
        assert element in svg
    assert "rgb(236, 234, 229)" not in svg  # the dark theme's ink
    slide = tab.page.context.new_page()
    slide.set_content(f"<body style='margin: 0'>{svg}")
    slide.evaluate("document.fonts.ready")
    clipped = "all => all.map(t => t.getBoundingClientRect()).filter(b => b.left < 0 || b.top < 0 || b.right > 1200 || b.bottom > 675)"
    assert slide.locator("text").evaluate_all(clipped) == []


def test_back_closes_share_dialog(open_app):
    tab = open_app().click_control("Compare", "link").click_control("Share")
    tab.page.go_back()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    assert "compare" not in tab.wait_until_idle().click_control("Share").read_field("Link")
