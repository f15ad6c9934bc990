"""Selection in a browser."""

import math

from playwright.sync_api import expect


def test_hidden_truth_is_absent_from_the_screen_and_the_url(open_app):
    tab = open_app("selection?situation=useless&n=200&M=1000&seed=6")
    tab.assert_text("0.3859")
    tab.click_control("Hide the truth").assert_matches_reload()
    expect(tab.page.locator(".plot").first).to_contain_text("winner: model 918")
    expect(tab.page.get_by_role("button", name="Many samples")).to_have_count(0)
    for hidden_text in ("useless", "0.3859", "coin flip"):
        assert hidden_text not in tab.root.inner_text() + tab.page.url
    tab.click_control("Show the truth").assert_text("0.3859")


def test_drag_of_M_to_a_thousand_matches_the_release(open_app):
    tab = open_app("selection")
    tab.press_slider("M")
    tab.move_pointer("M", 1)
    expect(tab.lead).to_contain_text(f"allows up to {2 * math.sqrt(math.log(2000 / 0.05) / 400):.4f}")
    lead = tab.lead.inner_text()
    assert tab.query == {}
    tab.page.mouse.up()
    assert tab.wait_until_idle().query["M"] == "1000" and tab.lead.inner_text() == lead
    assert tab.evaluate_on_plot("plot.layout.xaxis.range[1]") > 1000


def test_class_activity_from_guess_to_show_of_hands(open_app):
    tab = open_app("selection?n=200&truth=0&seed=random")
    tab.click_control("A worse one won")
    expect(tab.page.get_by_role("button", name="A worse one won")).to_have_attribute("aria-pressed", "true")
    tab.click_control("Show the truth").assert_text("Your guess was")
    tab.click_control("Your class").enter_value("phones", "118").enter_value("hands", "52")
    tab.assert_text("A worse model won on 52 of 118 phones, or 44.1%. The exact chance is 47.1%, so expect 45 to 66.")
    tab.assert_matches_reload()
