"""Prints the tables of docs/performance.md."""

import argparse
import asyncio
import time

from playwright.async_api import async_playwright

from benchmarks import api, click_latency, interaction_latency, load_test, startup, tables, upload
from tests.harness import CHROMIUM

SECTIONS = {
    "drag": interaction_latency.print_tables,
    "click": click_latency.print_tables,
    "cost": load_test.print_drag_cost_table,
    "load": load_test.print_costly_link_table,
    "startup": startup.print_tables,
    "upload": upload.print_tables,
    "tables": lambda _browser: asyncio.to_thread(tables.print_tables),
    "api": lambda _browser: asyncio.to_thread(api.print_tables),
}
OPTIONAL_SECTIONS = {"capacity": load_test.print_capacity_table}  # takes three minutes, so it runs only when named


async def run_sections(names):
    async with async_playwright() as playwright, await playwright.chromium.launch(**CHROMIUM) as browser:
        for name in names:
            start = time.perf_counter()
            await (SECTIONS | OPTIONAL_SECTIONS)[name](browser)
            print(f"\n<!-- {name}: {time.perf_counter() - start:.0f} s -->", flush=True)


known_names = [*SECTIONS, *OPTIONAL_SECTIONS]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", default=list(SECTIONS), help=", ".join(known_names))
section_names = parser.parse_args().sections
if unknown_names := set(section_names) - set(known_names):
    parser.error(f"unknown sections {sorted(unknown_names)}; choose from {known_names}")
asyncio.run(run_sections(section_names))
