import re

from playwright.sync_api import expect


def test_home_page_shows_bound_and_navigation(open_app):
    tab = open_app()
    for text in ("0.0833", "0.0487", "0.0133", "0.1453"):
        expect(tab.headline).to_contain_text(text)
    tab.assert_text("The oracle factor is 1.6667")
    tab.assert_text("The tolerance term is an extension")
    expect(tab.page.get_by_text("Deploy")).to_be_hidden()
    expect(tab.page.locator(".page-tabs a")).to_have_count(10)
    expect(tab.page.get_by_role("link", name="Your data")).to_be_in_viewport(ratio=1)
    expect(tab.page.get_by_label("Sharp form")).to_be_hidden()
    assert tab.query == {}
    tab.click_control("Use the best η").assert_text("does better than this one")
    tab.enter_value("epsilon", "0").enter_value("eta", "1/4").open_more().page.get_by_label("Sharp form").check()
    expect(tab.headline).to_contain_text("0.1112")


def test_example_sets_values_and_keeps_pin(open_app):
    tab = open_app("?sharp=1&epsilon=0.3&r_star=0.9")  # a link that sets a collapsed control opens More
    tab.click_control("Pin this setting")
    pin, menu = tab.query["pin"], tab.page.get_by_text("Examples", exact=True).first
    for title, result in (("Three constant predictors", "1.6235"), ("Evaluating Hoeffding’s bound", "0.3502")):
        menu.click()
        tab.page.get_by_role("link", name=title).click()
        expect(tab.page.locator(".banner")).to_contain_text(title)
        expect(tab.wait_until_idle().headline).to_contain_text(result)
        tab.assert_text("the pinned bound is")
        expect(menu).to_be_focused()
    assert tab.query["pin"] == pin and tab.open_more().click_control("Reset", "link").query == {}


def test_navigation_carries_values_only_after_an_edit(open_app):
    tab = open_app().click_control("Selection", "link")
    expect(tab.get_input("delta")).to_have_value("0.05")
    tab.click_control("Trade-off", "link").enter_value("eta", "0.4").click_control("Selection", "link")
    expect(tab.get_input("delta")).to_have_value("0.1")
    tab.click_control("Compare", "link")
    expect(tab.get_input("eta")).to_have_value("0.4")
    tab.page.go_back()
    expect(tab.page.locator(".page-tabs [aria-current]")).to_have_text("Selection")


def test_navigation_carries_uncommitted_input(open_app):
    tab = open_app()
    tab.get_input("n").fill("7211")
    tab.click_control("Compare", "link")
    assert "/compare" in tab.page.url and tab.query["n"] == "7211"


def test_navigation_keeps_values_above_page_limit(open_app):
    tab = open_app("selection?n=5000000&M=2000")
    tab.assert_text("5,000,000")
    tab.open_more().enter_value("delta", "0.2").click_control("Tolerance", "link")
    assert (tab.query["n"], tab.query["M"], tab.query["delta"]) == ("5000000", "2000", "0.2")


def test_link_warnings_cover_nothing_and_can_be_closed(open_app):
    tab = open_app("?n=<b>abc</b>&amp;B=0.7&detla=0.01&utm_source=mail")
    expect(tab.page.get_by_role("alert")).to_contain_text(
        re.compile("Did you mean delta.*n was not used: “<b>abc</b>”")
    )
    expect(tab.get_input("B")).to_have_value("0.7")
    warning = tab.page.get_by_role("alert").bounding_box()
    assert warning["y"] + warning["height"] <= tab.page.locator(".app main").bounding_box()["y"]
    expect(tab.click_control("Close the warning").page.get_by_role("alert")).to_have_count(0)
    expect(tab.follow_link("?n=x").enter_value("M", "6").page.get_by_role("alert")).to_have_count(0)


def test_typed_values_are_exact_and_invalid_input_is_kept(open_app):
    tab = (
        open_app("tolerance")
        .open_more()
        .enter_value("n", "7,211")
        .enter_value("delta", "1.23456789012e-9")
        .enter_value("risks", "0,1")
        .enter_value("M", "6")
    )
    assert (tab.query["n"], tab.query["delta"], tab.query["M"]) == ("7211", "1.23456789012e-9", "6")
    assert tab.get_input("delta").evaluate("box => box.scrollWidth <= box.clientWidth")
    expect(tab.page.get_by_role("alert")).to_contain_text("“0,1” could be one number or two")
    expect(tab.get_input("risks")).to_have_value("0,1")
    tab.enter_value("risks", "0, 1").assert_matches_reload()


def test_random_seed_survives_reload_and_new_sample_replaces_it(open_app):
    tab = open_app("models?seed=random")
    seed = tab.query["seed"]
    assert seed.isdecimal()
    tab.assert_matches_reload()
    assert tab.click_control("New sample").query["seed"] not in (seed, str(int(seed) + 1))
    tab.click_control("Share").page.get_by_label("Everyone gets their own sample").check()
    assert "seed=random" in tab.wait_until_idle().read_field("Link")
