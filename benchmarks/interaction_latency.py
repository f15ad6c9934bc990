"""Chart updates per second during a slider drag in Chromium, relative to two plain canvases in the same run."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.report import format_ratio, print_header, print_row
from pages.site import SITE
from tests.harness import QUIET_FLAGS, Server

DRAG_SECONDS = 3
VISIT_COUNT = 3
HOVER_MS = 250
POINTER_RATE_HZ = 125  # as a USB mouse; at 60 Hz, jitter against the screen would leave some frames without a move
MOVES_PER_SWEEP = 70
THUMB_WIDTH = 18
TIMEOUT_MS = 60_000
VIEWPORT = {"width": 1280, "height": 720}
BASELINE_URL = Path(__file__).with_name("plain_canvases.html").as_uri()

# By page path: the query with the most to compute and draw, and the sliders to drag there.
HEAVY_DRAGS = {
    "models": ("family=kernels&M=200&n=10000", ["n", "noise"]),
    "selection": ("situation=spread&n=200&M=1000&r_star=0.3&spread=0.18", ["n"]),
    "proofs": ("proof=squared&M=1000", ["n"]),
    "assumptions": ("scenario=outside&flippers=500&samples=1000", ["flippers"]),
    "averaging": ("family=kernels&M=200&n=10000", ["n"]),
    "your_data": ("source=models&family=kernels&M=200&n=10000", ["delta"]),
}


@dataclass
class DragResult:
    slider_key: str
    updates_per_second: float
    cpu_ms_per_update: float  # of the page's main thread


async def find_slider(page, key=None):
    """Return the visible slider named `key`, by default n or else the first one."""
    named = page.locator(f'input[type="range"][name="{key or "n"}"]:visible')
    return named.first if await named.count() else page.locator('input[type="range"]:visible').first


async def measure_drag(page, slider):
    """Hover over `slider`, then drag it back and forth, by at least one stop in each pointer event."""
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable", {"timeDomain": "threadTicks"})
    await slider.scroll_into_view_if_needed()
    box = await slider.bounding_box()
    last_index, start_index = await slider.evaluate("slider => [Number(slider.max), slider.valueAsNumber]")
    step = 1 / min(last_index, MOVES_PER_SWEEP)

    def locate_pointer(move_index):
        fraction = 1 - abs(1 - (start_index / last_index + move_index * step) % 2)
        x = box["x"] + THUMB_WIDTH / 2 + fraction * (box["width"] - THUMB_WIDTH)
        return {"x": x, "y": box["y"] + box["height"] / 2}

    async def read_counters():
        metrics = {item["name"]: item["value"] for item in (await session.send("Performance.getMetrics"))["metrics"]}
        return *await page.evaluate("[probe.updateCount, performance.now() / 1000]"), metrics["TaskDuration"]

    await page.mouse.move(**locate_pointer(0))
    await page.wait_for_timeout(HOVER_MS)
    await page.mouse.down()
    before, start_time, moves = await read_counters(), time.perf_counter(), []
    for move_index in range(1, DRAG_SECONDS * POINTER_RATE_HZ + 1):  # like a real mouse, it never waits for the page
        event = {"type": "mouseMoved", "button": "left", "buttons": 1, **locate_pointer(move_index)}
        moves.append(asyncio.create_task(session.send("Input.dispatchMouseEvent", event)))
        await asyncio.sleep(start_time + move_index / POINTER_RATE_HZ - time.perf_counter())
    after = await read_counters()
    await asyncio.gather(*moves)
    await page.mouse.up()
    update_count, seconds, cpu_seconds = (end - start for start, end in zip(before, after, strict=True))
    key = await slider.get_attribute("name")
    return DragResult(key, update_count / seconds, 1000 * cpu_seconds / max(update_count, 1))


async def measure_url(browser, url, slider_key=None):
    """Return the DragResult of a first visit to `url`."""
    async with await browser.new_context(viewport=VIEWPORT) as context:
        page = await context.new_page()
        await page.add_init_script(path=Path(__file__).with_name("probe.js"))
        await page.goto(url)
        if url != BASELINE_URL:
            await page.wait_for_selector('.app[aria-busy="false"] .trace', state="attached", timeout=TIMEOUT_MS)
        await page.wait_for_timeout(1000)
        return await measure_drag(page, await find_slider(page, slider_key))


async def measure_visits(browser, url, slider_key=None):
    results = [await measure_url(browser, url, slider_key) for _ in range(VISIT_COUNT)]
    return sorted(results, key=lambda result: result.updates_per_second)[VISIT_COUNT // 2]


async def print_tables(browser):
    baseline_rate = (await measure_visits(browser, BASELINE_URL)).updates_per_second

    def format_result(result):
        return f"{format_ratio(result.updates_per_second, baseline_rate)} ({result.slider_key})"

    print(f"\nTwo plain canvases: {baseline_rate:.1f} updates a second.")
    print_header("Drag", "CPU per update, ms", "Rate ÷ plain canvases (target 0.85)", "Heaviest setting (0.5)")
    with Server(flags=QUIET_FLAGS) as server:
        for page in SITE.listed_pages:
            url = server.url + page.path
            heavy_query, heavy_keys = HEAVY_DRAGS.get(page.path, ("", []))
            default = await measure_visits(browser, url)
            heavy = [format_result(await measure_visits(browser, f"{url}?{heavy_query}", key)) for key in heavy_keys]
            print_row(page.title, default.cpu_ms_per_update, format_result(default), ", ".join(heavy))
