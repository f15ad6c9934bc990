"""A first visit to the static site, beside one to the Streamlit app."""

import statistics

from benchmarks.report import format_ratio, print_header, print_row
from benchmarks.throttling import ThrottledProxy, throttle_cpu
from tests.harness import QUIET_FLAGS, Server
from tests.static_host import StaticHost

VISIT_COUNT = 3

# Records in `times` the first animation frame that has a chart, and the first in which it answers a slider.
RECORD_TIMES = """{
  const selectors = { chart: ".app .trace", live: '.app[aria-busy="false"] .trace' }
  window.times = {}
  ;(function poll() {
    for (const [name, selector] of Object.entries(selectors)) {
      if (document.querySelector(selector)) times[name] ??= performance.now() / 1000
    }
    if (!times.live) requestAnimationFrame(poll)
  })()
}"""


async def time_first_visit(browser, url, wait_for_cache=False):
    async with await browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        await page.add_init_script(RECORD_TIMES)
        await page.goto(url, wait_until="commit")
        await page.wait_for_function("window.times?.live", timeout=90_000, polling=200)
        if wait_for_cache:
            await page.wait_for_function("navigator.serviceWorker.controller?.state === 'activated'", polling=200)
        return await page.evaluate("times")


async def time_throttled_visit(browser, server):
    with ThrottledProxy(server, bits_per_second=10e6, round_trip=0.04) as proxy, throttle_cpu(factor=4):
        return await time_first_visit(browser, proxy.url)


async def print_tables(browser):
    with StaticHost() as site, Server(flags=QUIET_FLAGS) as server:
        await time_first_visit(browser, server.url)  # warms up the server's imports
        await time_first_visit(browser, site.url, wait_for_cache=True)
        download_mb = site.sent_bytes / 1e6
        visits = [[await time_first_visit(browser, host.url) for host in (server, site)] for _ in range(VISIT_COUNT)]
        throttled_visits = [[await time_throttled_visit(browser, host) for host in (server, site)]]

    print_header("First visit", "Streamlit app", "Static site", "Ratio")
    for name, event, pairs in [
        ("chart, s", "chart", visits),
        ("live chart, s", "live", visits),
        ("live chart, throttled, s", "live", throttled_visits),
    ]:
        baseline, static = (statistics.median(times[event] for times in host) for host in zip(*pairs, strict=True))
        print_row(name, baseline, static, format_ratio(static, baseline))
    print_row("download, MB", "", download_mb, "")
