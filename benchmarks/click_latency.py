"""The time from a click on a slider's track to a changed chart, beside the textbook app."""

import statistics

from benchmarks.load_test import TEXTBOOK_APP
from benchmarks.report import format_ratio, print_header, print_row
from tests.harness import QUIET_FLAGS, ROOT, Server

CLICK_COUNT = 7
HOVER_MS = 250

# Sets `latency` to the ms from the next pointerdown to the first frame with new SVG curves or a repainted canvas.
START_TIMER = """() => {
  const readCurves = () => [...document.querySelectorAll(".js-plotly-plot .trace path")].map(p => p.getAttribute("d")).join()
  const [initialCurves, initialCount] = [readCurves(), probe.updateCount]
  window.latency = null
  addEventListener("pointerdown", ({ timeStamp }) => requestAnimationFrame(function poll() {
    const hasChanged = probe.updateCount > initialCount || ![initialCurves, ""].includes(readCurves())
    if (hasChanged) window.latency = performance.now() - timeStamp
    else requestAnimationFrame(poll)
  }), { capture: true, once: true })
}"""  # noqa: E501


async def measure_click_ms(browser, script, slider_selector):
    with Server(script, flags=QUIET_FLAGS) as server:
        async with await browser.new_page(viewport={"width": 1600, "height": 1000}) as page:
            await page.add_init_script(path=ROOT / "benchmarks/probe.js")
            await page.goto(server.url)
            await page.wait_for_selector(".js-plotly-plot .trace", state="attached", timeout=60_000)
            latencies = []
            for index in range(CLICK_COUNT):
                await page.wait_for_timeout(1000)
                track = await page.locator(slider_selector).bounding_box()
                knob = await page.locator('input[type=range]:is([aria-label^="δ"], [aria-label^=delta])').bounding_box()
                fraction = 0.3 + 0.37 * index % 0.6
                await page.mouse.move(track["x"] + fraction * track["width"], knob["y"] + knob["height"] / 2)
                await page.wait_for_timeout(HOVER_MS)
                await page.evaluate(START_TIMER)
                await page.mouse.down()
                await page.mouse.up()
                latencies.append(await (await page.wait_for_function("window.latency", polling=100)).json_value())
            return statistics.median(latencies)


async def print_tables(browser):
    baseline_ms = await measure_click_ms(browser, TEXTBOOK_APP, ".stSlider:has([aria-label^=delta])")
    app_ms = await measure_click_ms(browser, ROOT / "app.py", "input[type=range][name=delta]")
    print_header("Trade-off", "Textbook", "Oracle Bounds", "Ratio (0.5)")
    print_row("click to chart, ms", baseline_ms, app_ms, format_ratio(app_ms, baseline_ms))
