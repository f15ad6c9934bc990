"""The Streamlit host on a network that is slow, or that fails."""

import pytest
from playwright.sync_api import expect

from tests.harness import Server, TcpProxy


@pytest.fixture
def slow_proxy(server):
    with TcpProxy(server, round_trip=0.08) as proxy:
        yield proxy


def test_consecutive_drags_survive_latency(open_tab, slow_proxy):
    tab = open_tab(slow_proxy.url)
    for key, fraction in (("n", 1), ("eta", 0.5), ("n", 0)):
        tab.press_slider(key)
        tab.move_pointer(key, fraction)
        tab.page.mouse.up()
    assert (tab.wait_until_idle().query["n"], tab.query["eta"]) == ("1", "0.5")
    tab.assert_matches_reload()


def test_disconnection_cancels_drag(open_tab, slow_proxy):
    tab = open_tab(slow_proxy.url).enter_value("n", "300")
    tab.press_slider("n")
    tab.move_pointer("n", 0.9)
    expect(tab.lead).not_to_contain_text("on 300 examples")
    slow_proxy.disconnect()
    tab.assert_text("Connection lost")
    tab.move_pointer("n", 0.8)
    tab.page.mouse.up()
    expect(tab.lead).to_contain_text("on 300 examples")
    slow_proxy.is_accepting = True
    assert tab.wait_until_idle().enter_value("M", "6").query["n"] == "300"
    tab.assert_matches_reload()


def test_values_survive_server_restart(open_tab):
    with Server() as server:
        tab = open_tab(server.url, "compare", screen="phone").enter_value("n", "7211")
        server.stop()
        tab.assert_text("Connection lost")
        server.start()
        assert tab.wait_until_idle().enter_value("eta", "0.3").query["n"] == "7211"
        tab.assert_matches_reload()


def test_deep_link_opens_on_cold_server_under_sub_path(open_tab):
    with Server(sub_path="course/bounds", ORACLE_BOUNDS_URL="https://example.org/bounds") as server:
        tab = open_tab(server.url, "tolerance?n=7211&M=8&delta=0.05&epsilon=0.01")
        tab.assert_text("0.0500")
        tab.click_control("Trade-off", "link").click_control("Compare", "link")
        assert tab.page.url.startswith(server.url + "compare?") and tab.query["n"] == "7211"
        assert tab.click_control("Share").read_field("Link").startswith("https://example.org/bounds/compare?")
        expect(tab.page.get_by_text("Students cannot open")).to_have_count(0)


@pytest.mark.parametrize("file", ["plotly.bin", "layout.css"])
def test_failed_download_is_retried(open_tab, server, file):
    tab, failed = open_tab(server.url, wait=False), []
    tab.page.route(f"**/{file}", lambda route: (failed.append(file), route.abort()), times=1)
    tab.load_url("").assert_text("0.1453")
    assert failed == [file]


@pytest.mark.parametrize("file", ["plotly.bin", "layout.css", "controller.js"])
def test_persistent_download_failure_is_reported(open_tab, server, file):
    tab = open_tab(server.url, wait=False)
    tab.page.route(f"**/{file}", lambda route: route.abort())
    tab.page.goto(server.url)
    expect(tab.page.get_by_text("did not download")).to_be_visible()
    tab.page.unroute(f"**/{file}")
    tab.page.get_by_text("Try again").click()
    tab.wait_until_idle().assert_text("0.1453")
    expect(tab.page.get_by_text("did not download")).to_be_hidden()


def test_rerun_during_loading_starts_one_frontend(open_tab, server):
    tab, held_routes = open_tab(server.url, wait=False), []
    tab.page.route("**/layout.css", lambda route: held_routes.append(route))
    with tab.page.expect_request("**/layout.css"):
        tab.page.goto(server.url)
    for scheme in ("dark", "light"):
        tab.page.emulate_media(color_scheme=scheme)
        tab.page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
        tab.page.wait_for_timeout(500)
    held_routes[0].continue_()
    tab.wait_until_idle().enter_value("M", "10").assert_text("0.1540")
    expect(tab.root).to_have_count(1)
