import pytest
from playwright.sync_api import expect


def test_navigation_and_table_edits(open_app):
    tab = open_app("proofs?epsilon=0.02").click_control("Next →").click_control("Next →").click_control("← Back")
    assert tab.query["step"] == "2"
    expect(tab.page.locator(".chain button > b")).to_have_count(2)
    cell = tab.open_more().page.get_by_label("g2, risk")
    for text, expected in (("7", "g2, risk: “7” is not"), ("0,36", "0.3600")):
        cell.fill(text)
        cell.press("Enter")
        tab.assert_text(expected)
    tab.page.get_by_label("g1, loss 1").fill("2")
    tab.page.get_by_label("g3, loss 5").fill("0.9")
    tab.click_control("+ example")
    expect(tab.page.locator(".grid [aria-invalid]")).to_have_value("2")
    tab.page.get_by_label("g1, loss 1").fill("0.1")
    tab.click_control("− model").click_control("+ model").assert_matches_reload()
    assert tab.query["table"] == "0.3_0.1_0.4_0.2_0.4_0.3_0.3" + "~0.36_0.4_0.2_0.4_0.2_0.4_0.4" * 2

    tab.page.get_by_label("Proof", exact=True).select_option("squared")
    tab.assert_text("climbs from the winner’s excess")
    tab.wait_until_idle().page.locator(".chain li button").last.click()
    tab.assert_text("Why line 7?")
    tab.wait_until_idle().click_control("Next →").assert_text("The solid curve falls to")


def test_lines_align_with_bars_and_highlight_them(open_app):
    page = open_app("proofs?proof=squared&step=7").open_more().page
    get_centers = "nodes => nodes.map(node => node.getBoundingClientRect()).map(box => box.top + box.height / 2)"
    line_centers = page.locator(".chain li").evaluate_all(get_centers)
    tick_centers = page.locator(".plot .ytick").evaluate_all(get_centers)
    assert len(line_centers) == 8
    assert line_centers == pytest.approx(sorted(tick_centers), abs=3)
    assert page.locator(".chain button").evaluate_all("nodes => nodes.every(n => n.scrollWidth <= n.clientWidth)")
    page.locator(".chain li").nth(3).hover()
    expect(page.locator(".control.highlighted")).to_have_attribute("data-key", "M")
    expect(page.locator(".plot .highlighted")).to_have_count(1)


def test_phone_shows_current_line_chart_and_slider_on_first_screen(open_app):
    page = open_app("proofs?proof=squared&step=6", screen="phone").page
    expect(page.locator(".chain button:visible")).to_have_count(1)
    for selector in (".chain button:visible", ".reason", ".plot", "[data-clicker=next]", "[type=range]"):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
