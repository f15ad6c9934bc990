"""The Python worker: crashes, cancellation, and bundles that download on demand."""

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from tests.site.helpers import (
    STARTUP_BUNDLES,
    click_retry,
    fail_requests,
    list_fetched_bundles,
    locate_status,
    wait_until_cached,
)

LOSSES = {"Forêt": [0.125, 0.25, 0.375] * 100, "Tree": [0.5, 0.75, 1.0] * 100}
ROWS = [list(LOSSES), *zip(*LOSSES.values(), strict=True)]
CSV = "".join(f"{first},{second}\n" for first, second in ROWS)


@pytest.fixture
def files(tmp_path):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.save(tmp_path / "losses.xlsx")
    pq.write_table(pa.table(LOSSES), tmp_path / "losses.parquet")
    (tmp_path / "other.csv").write_text(CSV, "utf-8")
    (tmp_path / "losses.csv").write_text(CSV, "utf-8-sig")
    return tmp_path


def upload_file(tab, file):
    tab.page.locator("[type=file]").set_input_files(file)


def certify_upload(tab, file, is_uploaded=False):
    if not is_uploaded:
        upload_file(tab, file)
    lead = tab.page.locator(".lead")
    expect(tab.page.locator(".upload-form h2")).to_contain_text(f"{file.name} 300 rows", timeout=60_000)
    for name in ("Losses lower is better", "1", "Confirm and certify"):
        tab.click_control(name)
    expect(lead).to_contain_text("Forêt")
    return lead.inner_text()


def crash_worker(tab, script="close()"):
    [worker] = tab.page.workers
    with worker.expect_event("close"):
        worker.evaluate(f"setTimeout(() => {{ {script} }})")


@pytest.mark.parametrize(
    "script", ["close()", "throw new RangeError('Out of memory')"], ids=["silently", "with an error"]
)
def test_crashed_worker_restarts_with_current_values(open_tab, site, script):
    tab = open_tab(site.url).enter_value("epsilon", "0")
    tab.page.evaluate("window.notReloaded = true")
    crash_worker(tab, script)
    expect(locate_status(tab)).to_contain_text("Starting again")
    tab.wait_until_idle().assert_text("0.1320")
    assert tab.enter_value("M", "6").query["epsilon"] == "0" and tab.page.evaluate("window.notReloaded")


def test_edit_in_flight_survives_worker_crash(open_tab, site):
    tab = open_tab(site.url)
    tab.page.workers[0].evaluate("() => { onmessage = ({ data }) => close() }")
    tab.enter_value("epsilon", "0").assert_text("0.1320")


def test_repeated_crashes_show_message_and_retry(open_tab, site):
    tab = open_tab(site.url, script="Date.now = () => 1").enter_value(
        "epsilon", "0"
    )  # a frozen clock keeps all crashes within a minute
    for _ in range(2):
        with tab.page.expect_worker():
            crash_worker(tab)
        tab.wait_until_idle()
    crash_worker(tab)
    expect(locate_status(tab)).to_contain_text("keeps stopping")
    click_retry(tab).assert_text("0.1320")


def test_upload_stays_on_device_and_readers_load_on_demand(open_tab, site, files):
    tab = open_tab(site.url, "your_data")
    tab.assert_text("never leave")
    wait_until_cached(tab)
    sent = []
    tab.page.context.on("request", lambda request: request.post_data_buffer and sent.append(request.url))
    lead = certify_upload(tab, files / "losses.csv")
    for encoding, button in {"cp1252": "Windows (Western)", "utf-16": "UTF-16", "mac-roman": "Mac"}.items():
        file = files / f"{encoding}.csv"
        file.write_text(CSV, encoding)
        upload_file(tab, file)
        expect(tab.page.locator(".upload-form h2")).to_have_text(file.name)
        tab.click_control(button)
        assert certify_upload(tab, file, is_uploaded=True) == lead
    assert list_fetched_bundles(site) == STARTUP_BUNDLES
    assert certify_upload(tab, files / "losses.xlsx") == lead
    assert list_fetched_bundles(site) == STARTUP_BUNDLES | {"excel"}
    assert certify_upload(tab, files / "losses.parquet") == lead
    assert list_fetched_bundles(site) == STARTUP_BUNDLES | {"excel", "parquet"}
    assert sent == [] and not any("For" in path or "losses" in path for path in site.requests)

    site.stop()
    tab.page.context.new_cdp_session(tab.page).send("Network.clearBrowserCache")
    assert certify_upload(tab.load_url("your_data"), files / "losses.xlsx") == lead


def test_failed_reader_download_is_not_blamed_on_workbook(open_tab, site, files):
    tab = open_tab(site.url, "your_data")
    fail_requests(site, "excel.bin")
    upload_file(tab, files / "losses.xlsx")
    tab.assert_text("excel.bin did not download. The server refused it (HTTP 503)")
    lead = certify_upload(tab, files / "losses.csv")
    site.interceptor = None
    assert certify_upload(tab, files / "losses.xlsx") == lead


def test_upload_is_resent_after_worker_crash(open_tab, site, files):
    tab = open_tab(site.url, "your_data")
    lead = certify_upload(tab, files / "losses.csv")
    crash_worker(tab)
    expect(locate_status(tab)).to_contain_text("Starting again")
    tab.wait_until_idle().enter_value("delta", "0.2").enter_value("delta", "0.05")
    expect(tab.page.locator(".lead")).to_have_text(lead, use_inner_text=True)


def test_slow_upload_shows_progress_and_can_be_cancelled(open_tab, site, files):
    tab = open_tab(site.url, "your_data")
    lead = certify_upload(tab, files / "losses.csv")
    [worker] = tab.page.workers
    worker.evaluate("() => { onmessage = () => { for (const end = Date.now() + 60_000; Date.now() < end; ); } }")
    upload_file(tab, files / "other.csv")
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    with worker.expect_event("close"):
        tab.page.get_by_role("button", name="Cancel").click()
    tab.assert_text("Stopped reading other.csv")
    expect(locate_status(tab)).to_have_count(0, timeout=60_000)
    assert certify_upload(tab.click_control("Continue"), files / "other.csv", is_uploaded=True) == lead


def test_untraced_import_downloads_fallback_bundle(open_tab, site, next_release):
    site.directory = next_release
    tab = open_tab(site.url)
    assert "fallback" not in list_fetched_bundles(site)
    tab.enter_value("epsilon", "0").assert_text("0.1320")
    assert "fallback" in list_fetched_bundles(site)
