import pytest

from pages.site import SITE
from tests.site.firefox import FIREFOX, Firefox
from tests.site.helpers import EXAMPLE_QUERY

pytestmark = pytest.mark.browser

IDLE = """document.querySelector('.app[aria-busy="false"]:not(.stale, .moved) .plot .trace')"""
IDLE_WITHOUT_CHART = """document.querySelector('.app[aria-busy="false"][data-tabs="0"]')"""
HEADLINE = "document.querySelector('.headline').textContent"


def test_drag_and_offline_navigation_in_firefox(site, tmp_path):
    if not FIREFOX:
        pytest.skip("the Firefox test (sudo apt-get install firefox-esr)")
    with Firefox(tmp_path) as firefox:

        def get_center(selector):
            box = firefox.evaluate_expression(f"document.querySelector('{selector}').getBoundingClientRect()")
            return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

        def press_mouse(x, y):
            firefox.perform_mouse_actions({"type": "pointerMove", "x": x, "y": y}, {"type": "pointerDown", "button": 0})

        def release_mouse():
            firefox.perform_mouse_actions({"type": "pointerUp", "button": 0})

        firefox.load_url(site.url + EXAMPLE_QUERY)
        firefox.wait_until(f"{IDLE} && {HEADLINE}.includes('0.1320')")

        x, y = get_center("[type=range][name=n]")
        press_mouse(x, y)
        firefox.perform_mouse_actions({"type": "pointerMove", "x": x + 60, "y": y, "duration": 200})
        firefox.wait_until(f"!{HEADLINE}.includes('0.1320')")  # before the release
        release_mouse()
        firefox.wait_until(f"{IDLE} && new URLSearchParams(location.search).get('n') > 500")

        firefox.wait_until("navigator.serviceWorker.controller?.state === 'activated'")
        site.stop()
        firefox.load_url(site.url)
        firefox.wait_until(IDLE)
        for page in SITE.pages:
            firefox.load_url(site.url + page.path)
            ready = IDLE_WITHOUT_CHART if page in SITE.unlisted_pages else IDLE
            firefox.wait_until(f"""{ready}?.closest('[data-page="{page.path}"]')""")
        assert firefox.script_errors == []
