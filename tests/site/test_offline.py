"""The service worker: offline use, and release updates."""

from pages.site import SITE
from tests.site.helpers import EXAMPLE_QUERY, fail_requests, list_fetched_bundles, wait_until_cached
from tests.static_host import build_site_once

UPDATE_SERVICE_WORKER = """async () => {
    const registration = await navigator.serviceWorker.ready
    await registration.update()
    const worker = registration.installing ?? registration.waiting ?? registration.active
    while (!["activated", "redundant"].includes(worker.state)) await new Promise(done => (worker.onstatechange = done))
}"""


def detect_new_release(tab):
    """Return whether the JavaScript, and the Python, are those of `next_release`."""
    return tab.page.evaluate("Boolean(window.isNew)"), "What is new?" in tab.root.locator("h1").text_content()


def test_every_page_opens_offline_after_one_visit(open_tab, site):
    tab = open_tab(site.url)
    wait_until_cached(tab)
    site.stop()
    tab.page.context.new_cdp_session(tab.page).send("Network.clearBrowserCache")
    tab.load_url("tolerance?n=7211").assert_text("7,211")
    for page in SITE.pages:
        assert tab.follow_link(page.path).root.get_attribute("data-page") == page.path
    tab.load_url(EXAMPLE_QUERY).assert_text("0.1320")
    assert tab.click_control("Share").page.locator(".share-dialog svg").first.is_visible()


def test_first_visit_is_under_9_mb_and_second_is_cached(open_tab, site):
    tab = open_tab(site.url)
    wait_until_cached(tab)
    assert 5e6 < site.sent_bytes < 9e6
    site.sent_bytes = 0
    tab.page.context.new_cdp_session(tab.page).send("Network.clearBrowserCache")
    tab.load_url("compare").page.evaluate(UPDATE_SERVICE_WORKER)
    assert site.sent_bytes < 100e3


def test_release_update_is_atomic(open_tab, site, next_release):
    tab = open_tab(site.url, EXAMPLE_QUERY)
    wait_until_cached(tab)
    site.directory, site.requests = next_release, []

    fail_requests(site, "app.bin")
    tab.page.evaluate(UPDATE_SERVICE_WORKER)
    assert detect_new_release(tab.load_url(EXAMPLE_QUERY)) == (False, False)
    tab.page.evaluate(UPDATE_SERVICE_WORKER)

    site.interceptor = None
    tab.page.evaluate(UPDATE_SERVICE_WORKER)
    assert list_fetched_bundles(site) == {"app"}  # Python and NumPy did not change
    site.stop()

    # An open tab keeps its release, even across a worker restart.
    with tab.page.expect_worker():
        tab.page.workers[0].evaluate("setTimeout(close)")
    assert detect_new_release(tab.wait_until_idle()) == (False, False)
    assert detect_new_release(tab.load_url(EXAMPLE_QUERY)) == (True, True)


def test_stale_document_aborts_release_update(open_tab, site, next_release):
    def send_old_page(request):
        old_page = (build_site_once() / "compare/index.html").read_bytes()
        return "compare/index.html" in request.path and request.send_content(old_page)

    tab = open_tab(site.url)
    wait_until_cached(tab)
    site.directory, site.interceptor = next_release, send_old_page
    tab.page.evaluate(UPDATE_SERVICE_WORKER)
    assert detect_new_release(tab.load_url(EXAMPLE_QUERY)) == (False, False)


def test_service_worker_unregisters_after_site_is_removed(open_tab, site, tmp_path):
    tab = open_tab(site.url)
    wait_until_cached(tab)
    (tmp_path / "index.html").write_text("Something else")
    site.directory = tmp_path
    tab.load_url("").page.evaluate(
        "async () => { for (let k = 0; k < 300 && await navigator.serviceWorker.getRegistration(); k++) await new Promise(done => setTimeout(done, 50)) }"
    )
    tab.page.goto(site.url + "?afresh")
    assert tab.page.inner_text("body") == "Something else"
