import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.test_layout import VIEWS


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_reports_no_serious_violation(open_app, scheme):
    tab = open_app(color_scheme=scheme)

    def find_violations():
        found = Axe().run(tab.page, context=".app").response["violations"]
        return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]

    for link in [*VIEWS, "homework?", "?lesson=start&at=2&"]:
        tab.follow_link(link + "delta=bad").page.locator(".exercises details, .more").evaluate_all(
            "all => all.forEach(d => d.open = true)"
        )
        assert find_violations() == [], link
    for dialog in ("Share", "Theorem"):
        tab.click_control(dialog)
        assert find_violations() == [], dialog
        tab.page.keyboard.press("Escape")


def test_keyboard_reaches_every_kind_of_control(open_app):
    tab = open_app()
    keys = tab.page.keyboard

    def focus_by_tab(target):
        for _ in range(100):
            keys.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return target
        pytest.fail(f"Tab never reaches {target}")

    menu = focus_by_tab(tab.page.locator(".examples summary"))
    for key in ("Enter", "Tab", "Escape"):
        keys.press(key)
    expect(menu).to_be_focused()
    share = focus_by_tab(tab.page.get_by_role("button", name="Share"))
    keys.press("Enter")
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    keys.press("Escape")
    expect(share).to_be_focused()
    focus_by_tab(tab.lead.get_by_role("button", name="oracle"))
    keys.press("Enter")
    expect(tab.page.locator(".definition")).to_contain_text("the truly best of the M")
    focus_by_tab(tab.page.get_by_role("slider", name="M,"))
    expect(tab.page.locator(".definition")).to_have_count(0)
    for _ in range(3):
        keys.press("ArrowRight")
    assert tab.wait_until_idle().query["M"] == "8"
    focus_by_tab(tab.page.locator(".more > summary"))
    keys.press("Enter")
    focus_by_tab(tab.page.get_by_role("button", name="Pin this setting"))
    keys.press("Space")
    expect(tab.page.get_by_role("button", name="Unpin")).to_be_focused()


def test_tap_opens_definition_and_theorem(open_app):
    tab = open_app(screen="phone")
    tab.lead.get_by_text("risk", exact=True).tap()
    expect(tab.page.locator(".definition")).to_contain_text("average loss over all the cases")
    expect(tab.page.locator(".definition")).to_be_in_viewport(ratio=1)
    dialog = tab.click_control("Theorem").page.get_by_role("dialog")
    expect(dialog).to_contain_text(re.compile("i.i.d..*probability at least.*Notation.*Number of examples"))
    dialog.get_by_text("i.i.d.", exact=True).tap()
    expect(dialog.locator(".definition")).to_contain_text("Independent and identically")
