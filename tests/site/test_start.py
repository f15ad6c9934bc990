"""The static site's start-up, and its failures."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from pages.site import SITE
from tests.site.helpers import (
    DEFAULT_BOUND,
    EXAMPLE_QUERY,
    STARTUP_BUNDLES,
    block_requests,
    click_retry,
    fail_requests,
    list_fetched_bundles,
    locate_status,
    read_requested_file,
)
from tests.static_host import StaticHost


@pytest.fixture
def start_visit(open_tab, site):
    def open_without_waiting(link="", **options):
        tab = open_tab(site.url, wait=False, **options)
        tab.page.goto(site.url + link, wait_until="commit")
        return tab

    return open_without_waiting


def test_splash_screen_needs_no_script(site, start_visit):
    unblock = block_requests(site, ".js")
    page = start_visit("compare").page
    expect(page.get_by_role("heading", name=SITE.get_page("compare").question)).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_visible()
    unblock()


def test_prerendered_page_shows_before_python_and_keeps_early_edit(site, start_visit):
    unblock = block_requests(site, "interpreter.bin")
    tab = start_visit()
    tab.assert_text(DEFAULT_BOUND)
    expect(tab.page.locator(".plot .trace").first).to_be_attached()
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    tab.get_input("epsilon").fill("0")
    tab.get_input("epsilon").press("Enter")
    unblock()
    tab.wait_until_idle().assert_text("0.1320")
    expect(tab.page.get_by_role("progressbar")).to_be_hidden()


def test_link_with_query_skips_prerendered_page(site, start_visit):
    record_headlines = "window.seen = ''; new MutationObserver(() => (seen += document.querySelector('.headline')?.textContent)).observe(document, {subtree: true, childList: true})"
    unblock = block_requests(site, "interpreter.bin")
    tab = start_visit(EXAMPLE_QUERY, script=record_headlines)
    expect(tab.root).to_be_attached()
    tab.page.wait_for_function("window.Plotly")
    unblock()
    seen = tab.wait_until_idle().page.evaluate("seen")
    assert "0.1320" in seen and DEFAULT_BOUND not in seen


@pytest.mark.parametrize("sub_path", ["", "tolerance"])
def test_url_is_normalized(open_tab, sub_path):
    with StaticHost(sub_path) as site:
        tab = open_tab(site.url, wait=False, service_workers="block")
        for link, expected in {"tolerance/index.html?n=7211": "tolerance?n=7211", "index.html": ""}.items():
            assert tab.load_url(link).page.url == site.url + expected
            expect(tab.root).to_have_attribute("data-page", expected.split("?")[0])


def test_navigation_reuses_worker(open_tab, site):
    tab = open_tab(site.url)
    [worker] = tab.page.workers
    for page in SITE.pages:
        expect(tab.follow_link(page.path).root).to_have_attribute("data-page", page.path)
    tab.page.go_back()
    expect(tab.root).to_have_attribute("data-page", SITE.pages[-2].path)
    assert tab.page.workers == [worker]
    assert list_fetched_bundles(site) == STARTUP_BUNDLES


def test_url_catches_up_after_history_rate_limit(open_tab, site):
    tab = open_tab(site.url)
    tab.page.evaluate("() => { history.pushState = () => { throw new DOMException('Too often', 'SecurityError') } }")
    tab.enter_value("n", "900").enter_value("M", "7")
    tab.page.evaluate("delete history.pushState")
    tab.page.wait_for_function("location.search")
    assert (tab.query["n"], tab.query["M"]) == ("900", "7")


def expect_failure_then_recovery(site, tab, *phrases):
    alert = tab.page.locator('[data-when="failed"]:visible, body > [role=alert]')
    for phrase in phrases:
        expect(alert).to_contain_text(phrase)
    expect(alert).not_to_contain_text("updated")
    assert ("connection" in alert.inner_text()) == ("connection" in phrases)
    site.interceptor = None
    click_retry(tab).assert_text("0.1320")
    expect(alert).to_have_count(0)


@pytest.mark.parametrize(
    "file, status, cause",
    [
        ("interpreter.bin", 503, "refused it (HTTP 503)"),
        ("app.bin", 404, "does not have it (HTTP 404)"),
        ("deferred.bin", 403, "refused it (HTTP 403)"),
        ("host.js", 404, "does not have it (HTTP 404)"),
        ("/worker.js", 503, "refused it (HTTP 503)"),
        ("start.js", 404, "does not have it (HTTP 404)"),
        ("plotly.bin", 403, "refused it (HTTP 403)"),
    ],
)
def test_http_error_names_file_and_status(site, start_visit, file, status, cause):
    fail_requests(site, file, status)
    expect_failure_then_recovery(site, start_visit(EXAMPLE_QUERY, service_workers="block"), file.strip("/"), cause)


@pytest.mark.parametrize(
    "suffix, content_type, cause",
    [
        (".js", "text/plain", "sends .js files with the wrong MIME type (text/plain)"),
        (".css", "text/plain", "sends .css files with the wrong MIME type (text/plain)"),
        ("numpy.bin", "text/html", "sent a web page in its place"),
    ],
)
def test_wrong_mime_type_is_named(site, start_visit, suffix, content_type, cause):
    site.interceptor = lambda request: (
        request.path.endswith(suffix)
        and request.send_content(read_requested_file(request), headers={"Content-Type": content_type})
    )
    expect_failure_then_recovery(site, start_visit(EXAMPLE_QUERY, service_workers="block"), cause)


@pytest.mark.parametrize("file", ["interpreter.bin", "numpy.bin"])
def test_truncated_download_is_reported(site, start_visit, file):
    site.interceptor = lambda request: (
        request.path.endswith(file) and request.send_content(read_requested_file(request)[:500_000])
    )
    expect_failure_then_recovery(site, start_visit(EXAMPLE_QUERY), file, "incomplete")


def test_dropped_connection_is_reported(site, start_visit):
    site.interceptor = lambda request: request.path.endswith("app.bin")
    expect_failure_then_recovery(site, start_visit(EXAMPLE_QUERY), "app.bin", "connection")


def test_missing_file_is_reported_as_update_if_server_has_new_release(site, start_visit):
    def serve_new_release(request):
        if request.path.endswith("service-worker.js"):
            return request.send_content(b'const RELEASE = {"id": "another"}')
        return request.path.endswith("app.bin") and request.send_content(b"", 404)

    site.interceptor = serve_new_release
    tab = start_visit(EXAMPLE_QUERY)
    expect(locate_status(tab)).to_contain_text("has been updated")
    site.interceptor = None
    with tab.page.expect_navigation():
        tab.page.get_by_role("button", name="Try again").click()
    tab.wait_until_idle().assert_text("0.1320")


def test_not_found_document_opens_main_page_under_sub_path(open_tab, site):
    def serve_404_document(request):
        is_missing = not Path(request.translate_path(request.path)).exists()
        document = (site.directory / "404.html").read_bytes()
        return is_missing and request.send_content(document, 404, {"Content-Type": "text/html"})

    site.interceptor = serve_404_document
    tab = open_tab(site.url, wait=False, service_workers="block")
    for path in ("tolerence", "week/2/compare"):
        tab.load_url(path + EXAMPLE_QUERY).assert_text(path)
        tab.assert_text("0.1320")
        assert tab.page.url == site.url + EXAMPLE_QUERY


@pytest.mark.parametrize(
    "script, feature",
    [
        ("delete window.WebAssembly", "WebAssembly"),
        ("delete window.DecompressionStream", "DecompressionStream"),
        ("delete window.MathMLElement", "MathML"),
        ("Worker = class { terminate() {} }", "module workers"),
    ],
)
def test_unsupported_browser_is_told_the_missing_feature(site, start_visit, script, feature):
    tab = start_visit(script=script)
    expect(locate_status(tab)).to_contain_text(f"it lacks {feature}. Use Safari 16.4, Chrome 112, Firefox 114")
    expect(tab.page.get_by_role("button", name="Try again")).to_be_visible()
    assert list_fetched_bundles(site) == set()


def test_noscript_message_shows_without_javascript(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(site.url)
        expect(page.locator("noscript p")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_be_hidden()


def test_file_url_asks_for_web_server(open_tab, site):
    tab = open_tab("", wait=False)
    tab.page.goto((site.directory / "index.html").as_uri())
    expect(locate_status(tab)).to_contain_text("through a web server")
