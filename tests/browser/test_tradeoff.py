import math

from playwright.sync_api import expect


def test_dragging_point_on_eta_chart_sets_eta(open_app):
    tab = open_app()
    expected = f"{(1.4 * 0.05 + 0.01 + math.log(50) / 500 * (2.5 + 2 / 3)) / 0.6:.4f}"
    tab.page.mouse.move(*tab.locate_data_point(0.25, 0.1453))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.locate_data_point(0.4, 0.1453), steps=5)
    expect(tab.lead).to_contain_text(f"at most {expected}")
    assert tab.query == {}
    tab.page.mouse.up()
    assert tab.wait_until_idle().query["eta"] == "0.4" == tab.get_input("eta").input_value()
    tab.assert_matches_reload()
