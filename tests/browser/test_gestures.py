import math

import pytest
from playwright.sync_api import expect

from pages.site import SITE

RANGE = "plot.layout.yaxis.range"
# Records the texts of each canvas's last paint.
RECORD_CANVAS_TEXTS = """{
    const prototype = CanvasRenderingContext2D.prototype, { clearRect, fillText } = prototype
    prototype.clearRect = function (...rectangle) { this.canvas.texts = []; clearRect.apply(this, rectangle) }
    prototype.fillText = function (text, x, y) { this.canvas.texts.push(text); fillText.call(this, text, x, y) }
}"""
CANVAS_TEXTS = "[...plot.parentNode.querySelectorAll('canvas:not([hidden])')].flatMap(canvas => canvas.texts)"


def format_expected_bound(n):
    return f"{5 / 3 * 0.05 + math.log(50) / n / 0.75 * (4 + 2 / 3) + 0.01 / 0.75:.4f}"


def test_drag_updates_text_and_chart_while_axes_stay_fixed(open_app):
    tab = open_app(script=RECORD_CANVAS_TEXTS)
    axis = tab.evaluate_on_plot(RANGE)
    tab.press_slider("n")
    for fraction in (0.3, 0.1):
        tab.move_pointer("n", fraction)
        value = format_expected_bound(int(tab.get_input("n").input_value()))
        expect(tab.headline).to_contain_text(value)
        expect(tab.lead).to_contain_text(f"at most {value}")
        assert f"bound {value}" in " ".join(tab.evaluate_on_plot(CANVAS_TEXTS))
    assert tab.query == {}
    assert f"bound {value} ↑" in tab.evaluate_on_plot(CANVAS_TEXTS)  # the point is above the fixed axis
    tab.page.mouse.up()
    assert tab.wait_until_idle().evaluate_on_plot(RANGE)[1] > float(value) > axis[1]
    expect(tab.page.locator(".plot").first).to_contain_text(f"bound {value}")
    assert tab.evaluate_on_plot(CANVAS_TEXTS) == []
    assert "dotted" in tab.evaluate_on_plot("plot.data.filter(trace => trace.x.length > 1).map(trace => trace.meta)")
    tab.assert_matches_reload()


def test_prefetched_frame_matches_confirmed_view_on_every_page(open_app):
    tab = open_app()
    for page in SITE.listed_pages:
        tab.load_url(page.path + ("?step=3" if page.path == "proofs" else ""))  # the line that depends on ε
        key = tab.page.locator('[type="range"]:visible').first.get_attribute("name")
        start = tab.lead.text_content()
        tab.press_slider(key)
        tab.move_pointer(key, 0.2 if page.path == "solver" else 0.6)  # its search stops halfway along the slider
        expect(tab.page.locator(".app.moved:not(.stale)")).to_be_visible()
        during = tab.lead.text_content()
        tab.page.mouse.up()
        assert start != during == tab.wait_until_idle().lead.text_content(), page.title


def test_drag_back_to_start_and_release_outside_window(open_app):
    tab = open_app("?n=7211")
    start, before = tab.locate_slider_point("n"), tab.take_snapshot()
    tab.press_slider("n")
    tab.move_pointer("n", 0.2)
    expect(tab.headline).not_to_contain_text(format_expected_bound(7211))
    tab.move_pointer("n", to=start)
    tab.page.mouse.up()
    assert tab.wait_until_idle().take_snapshot() == before and tab.query == {"n": "7211"}
    tab.press_slider("M")
    tab.move_pointer("M", to=(1400, -50))
    tab.page.mouse.up()
    assert tab.wait_until_idle().query["M"] == "1000000"
    tab.assert_matches_reload()


def test_navigation_during_drag_discards_dragged_value(open_app):
    tab = open_app("?n=300")
    tab.press_slider("n")
    tab.move_pointer("n", 0.9)
    tab.page.get_by_role("link", name="Compare").dispatch_event("click")
    expect(tab.page.get_by_role("heading", level=1)).to_contain_text("Which bound is smaller")
    tab.page.mouse.up()
    assert tab.wait_until_idle().query["n"] == "300"
    tab.assert_matches_reload()


def test_drag_through_refused_values_hides_and_restores_chart(open_app):
    tab = open_app()
    tab.press_slider("B")
    tab.move_pointer("B", 0.05)
    tab.assert_text("R* = 0.05 is above L")
    expect(tab.headline).to_be_empty()
    expect(tab.page.locator(".plot").first).to_be_hidden()
    tab.move_pointer("B", 0.6)
    expect(tab.page.locator(".plot").first).to_be_visible()
    tab.move_pointer("B", 0)
    tab.page.mouse.up()
    assert tab.wait_until_idle().query["B"] == "0.05"
    tab.assert_matches_reload()


def test_release_updates_view_without_input_events(open_app):
    tab = open_app(script="addEventListener('input', event => event.stopImmediatePropagation(), true)")
    tab.press_slider("n")
    tab.wait_until_idle().move_pointer("n", 1)  # the prefetch is done, so no reply resets the thumb
    tab.page.mouse.up()
    expect(tab.headline).to_contain_text(format_expected_bound(10**7))


def test_arrow_key_and_typing_give_same_view(open_app):
    tab = open_app()
    tab.get_slider("eta").press("ArrowRight")
    stepped = tab.wait_until_idle().take_snapshot()
    tab.page.mouse.click(*tab.locate_slider_point("eta", 0.5))
    assert tab.wait_until_idle().query["eta"] == "0.5"
    assert tab.enter_value("eta", "0.26").take_snapshot() == stepped


def test_dragging_current_point_sets_parameter(open_app):
    tab = open_app()

    def drag_handle(start, end):
        tab.page.mouse.move(*tab.locate_data_point(*start))
        tab.page.mouse.down()
        tab.page.mouse.move(*tab.locate_data_point(*end), steps=5)
        expect(tab.page.locator(".app.moved:not(.stale)")).to_be_visible()
        tab.page.mouse.up()
        return tab.wait_until_idle().query

    tab.click_control("Against n")
    assert drag_handle((500, 0.1453), (10_000, 0.1453))["n"] == "10000"
    tab.enter_value("eta", "0.5")
    tab.click_control("Frontier")
    assert drag_handle((3, 0.002086), (1.5, 0.002))["eta"] == "0.2"  # the factor (1 + η)/(1 − η) is then 1.5
    tab.click_control("Largest part")
    assert (drag_handle((0.2, 10_000), (0.21, 100))["n"], tab.query["eta"]) == ("100", "0.2")


def test_hover_shows_tooltip_and_highlights_term(open_app):
    tab = open_app()

    def get_highlights():
        cards = tab.page.locator("[data-term].highlighted").evaluate_all("all => all.map(card => card.dataset.term)")
        sliders = tab.page.locator(".control.highlighted").evaluate_all(
            "all => all.map(control => control.dataset.key)"
        )
        return cards, sliders, tab.evaluate_on_plot("[...plot.querySelectorAll('.trace.highlighted')].length")

    tab.page.mouse.move(*tab.locate_data_point(0.52, 0.2214))
    expect(tab.page.locator(".tooltip").first).to_have_text(
        "boundη, which you are free to choose: 0.52\nbound on the winner’s risk R: 0.2214"
    )
    tab.page.mouse.move(*tab.locate_data_point(0.8, 0.1))
    assert get_highlights() == (["oracle"], ["eta", "r_star"], 1)
    tab.page.locator('[data-term="penalty"]').hover()
    assert get_highlights() == (["penalty"], ["eta", "n", "M", "delta", "B"], 1)
    tab.get_slider("epsilon").hover()
    assert get_highlights() == (["optimization"], ["epsilon"], 1)
    tab.lead.hover()
    assert get_highlights() == ([], [], 0)


def test_touch_shows_tooltip_and_drags_handle_and_slider(open_app):
    tab = open_app(screen="phone")
    tab.page.touchscreen.tap(*tab.locate_data_point(0.8, 0.1))
    expect(tab.page.locator(".tooltip").first).to_contain_text("oracle term")
    tab.perform_swipe(tab.locate_data_point(0.25, 0.1453), tab.locate_data_point(0.4, 0.1453))
    assert tab.wait_until_idle().query["eta"] == "0.4" and tab.page.evaluate("scrollY") == 0
    tab.get_slider("r_star").scroll_into_view_if_needed()
    end_touch = tab.perform_swipe(
        tab.locate_slider_point("r_star"), tab.locate_slider_point("r_star", 0.5), release=False
    )
    expect(tab.page.locator(".app.moved:not(.stale)")).to_be_visible()
    expect(tab.page.locator(".plot").first).to_be_in_viewport(ratio=1)
    end_touch()
    assert float(tab.wait_until_idle().query["r_star"]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("start", ["chart", "slider"])
def test_vertical_swipe_scrolls_without_setting_values(open_app, start):
    tab = open_app(screen="phone")
    tab.get_slider("n").scroll_into_view_if_needed()
    initial_scroll = tab.page.evaluate("scrollY")
    x, y = tab.locate_data_point(0.8, 0.03) if start == "chart" else tab.locate_slider_point("n", 0.9)
    tab.perform_swipe((x, y), (x, y - 180))
    tab.page.wait_for_function(f"scrollY > {initial_scroll + 100}")
    assert tab.wait_until_idle().query == {} and tab.get_input("n").input_value() == "500"


def test_slider_keeps_screen_position_when_text_reflows(open_app):
    """At n = 1 the sentences grow by a warning, and at n = 10⁷ they lose it."""
    tab = open_app(screen="phone")
    tab.get_slider("n").scroll_into_view_if_needed()
    height = tab.locate_slider_point("n")[1]
    for fraction in (0, 1):
        tab.perform_swipe(tab.locate_slider_point("n"), tab.locate_slider_point("n", fraction))
        assert ("says nothing" in tab.wait_until_idle().lead.text_content()) == (fraction == 0)
        assert tab.locate_slider_point("n")[1] == pytest.approx(height, abs=1.5)


def test_pin_click_registers_while_field_error_clears(open_app):
    tab = open_app().enter_value("eta", "7")
    tab.page.locator(".more summary").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("η: “7” is not a number strictly between 0 and 1")
    pin = tab.page.get_by_role("button", name="Pin this setting")
    tab.get_input("eta").fill("0.3")
    pin.click(delay=500)
    assert "eta:0.3" in tab.wait_until_idle().query["pin"]
    expect(tab.page.get_by_role("button", name="Unpin")).to_be_visible()
    expect(tab.page.get_by_role("alert")).to_have_count(0)
