import pytest
from playwright.sync_api import expect

from tests.browser.tab import Tab
from tests.harness import Server

expect.set_options(timeout=15_000)

SIZES = {"desktop": (1280, 720), "phone": (360, 780), "sideways": (740, 360)}


@pytest.fixture(scope="session")
def server(browser):
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def static_site(browser):
    from tests.static_host import StaticHost

    with StaticHost() as running:
        yield running


@pytest.fixture(params=["streamlit", "static"])
def host(request):
    """Every test that uses `open_app` runs against both hosts."""
    return request.getfixturevalue("server" if request.param == "streamlit" else "static_site")


@pytest.fixture
def open_tab(browser):
    """Opens links in fresh tabs, and fails on any script error, traceback or outside request in them."""
    tabs = []

    def open_new_tab(base, link="", screen="desktop", script="", wait=True, **options):
        size = dict(zip(("width", "height"), SIZES[screen], strict=True))
        touch = screen != "desktop"
        context = browser.new_context(viewport=size, has_touch=touch, is_mobile=touch, **options)
        context.add_init_script(script)
        tabs.append(Tab(context.new_page(), base))
        return tabs[-1].load_url(link) if wait else tabs[-1]

    yield open_new_tab
    errors = [f for tab in tabs for f in tab.errors + tab.page.get_by_test_id("stException").all_text_contents()]
    for tab in tabs:
        tab.page.context.close()
    assert errors == []


@pytest.fixture
def open_app(open_tab, host):
    return lambda link="", **options: open_tab(host.url, link, **options)
