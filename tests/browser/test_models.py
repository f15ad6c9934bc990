"""Real models in a browser."""

from playwright.sync_api import expect


def test_drag_of_n_updates_the_winner_before_the_release(open_app):
    tab = open_app("models")
    tab.assert_text("winner (degree 8)")
    tab.press_slider("n")
    tab.move_pointer("n", 1)
    tab.assert_text("winner (degree 5) comes closest to the 10,000 examples")
    expect(tab.page.locator(".key-result > b")).to_have_text("0.0000")
    assert tab.query == {}
    tab.page.mouse.up()
    assert tab.wait_until_idle().query["n"] == "10000"
    tab.assert_matches_reload()


def test_phone_shows_answer_chart_and_slider_on_the_first_screen(open_app):
    tab = open_app("models", screen="phone")
    for link in (
        "models",
        "models?chart=4",
        "models?truth=0",
        "selection",
        "selection?truth=0",
        "solver",
        "assumptions",
        "averaging",
    ):
        tab.follow_link(link)
        for selector in (".first-screen > h1", ".key-result", ".plot:visible", '[type="range"]'):
            expect(tab.page.locator(selector).first).to_be_in_viewport(ratio=1)
        assert tab.page.locator(".plot:visible").bounding_box()["height"] >= 240
