"""Solver, Assumptions and Averaging in a browser, on both hosts."""

from playwright.sync_api import expect

from tests.app.client import Client


def test_pages_respond_to_controls_with_server_side_numbers(open_app):
    tab = open_app("solver")
    tab.click_control("Prove the gap").assert_text("After 21 evaluations")
    tab.page.get_by_role("button", name="Play", exact=True).click()
    tab.page.wait_for_url("**evaluations=21*")

    tab.follow_link("assumptions?scenario=outside").click_control("Draw 100")
    expect(tab.lead).to_have_text(Client("assumptions?scenario=outside&samples=200").get_text("lead"))
    tab.press_slider("flippers")
    tab.move_pointer("flippers", 0)
    tab.assert_text("1 coin flipper is")
    tab.page.mouse.up()

    tab.wait_until_idle().follow_link("averaging?chart=3")
    expect(tab.lead).to_have_text(Client("averaging").get_text("lead"))
    tab.click_control("Try 200 near-duplicates").assert_text("averaging gains next to nothing")
