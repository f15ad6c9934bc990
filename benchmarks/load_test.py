"""One server process under a class's load."""

import asyncio
import statistics
from pathlib import Path
from time import perf_counter

import numpy as np
import psutil

from benchmarks.report import format_ratio, print_header, print_row
from benchmarks.simulated_client import SimulatedClient
from pages.site import SITE
from tests.harness import QUIET_FLAGS, ROOT, Server

TEXTBOOK_APP = Path(__file__).with_name("textbook_app.py")
VISITOR_COUNT = 30
WORKLOAD_TIMEOUT_SECONDS = 60
MAX_CLASS_SIZE = 600

# By page path: the queries that cost the server most. `{k}` is the visitor's number, which defeats the shared cache.
# A page without an entry gets DEFAULT_COSTLY_QUERY.
DEFAULT_COSTLY_QUERY = "n=10000{k:02}&M=1000"
COSTLIEST_QUERIES = {
    "assumptions": ["scenario=outside&flippers=500&samples=1000&seed={k}"],
    "averaging": ["family=kernels&M=200&n=10000&solver_gap=0&seed={k}&chart=3"],
    "compare": ["r_star=0.5&delta=1e-300&n=1000000&M=1{k:02}"],
    "models": [
        "family=kernels&M=200&n=10000&seed={k}&chart=4",
        "family=kernels&M=200&n=10000&seed={k}&chart=5",
    ],
    "selection": ["situation=spread&n=9999{k:02}&M=1000&r_star=0.5&spread=0.01&epsilon=0.1"],
    "proofs": ["proof=squared&M=1000&seed={k}"],
    "your_data": [
        "source=models&family=kernels&M=200&n=10000&seed={k}&chart=1",
        "source=models&family=kernels&M=200&n=10000&seed={k}&chart=4",
    ],
}


def read_cpu_ms(server):
    return 1000 * sum(psutil.Process(server.process.pid).cpu_times()[:2])


async def measure_under_load(server, workload):
    """Await `workload` while a bystander drags on the home page.

    Returns its result, the server's peak resident memory in MB, and the bystander's latencies in seconds.
    """
    process, peak_bytes = psutil.Process(server.process.pid), 0
    bystander = SimulatedClient(server)
    await bystander.connect()
    task = asyncio.ensure_future(asyncio.wait_for(workload, WORKLOAD_TIMEOUT_SECONDS))

    async def sample_memory():
        nonlocal peak_bytes
        while not task.done():
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            await asyncio.sleep(0.01)

    async def drag_repeatedly():
        while not task.done():
            await bystander.drag_random_slider(perf_counter(), seconds=0.3)

    try:
        result, _, _ = await asyncio.gather(task, sample_memory(), drag_repeatedly())
    finally:
        bystander.disconnect()
    return result, peak_bytes / 1e6, bystander.latencies


async def open_and_hover(server, link):
    """Open `link`, and hover over each slider. Returns whether the page showed a result, not a refusal or "busy"."""
    client = SimulatedClient(server, link)
    await client.connect()
    try:
        view = client.decode_reply()["confirmed"]["view"]
        for key in client.stops_by_slider:
            await client.send_request({"prefetch": key})
            client.decode_reply()
    finally:
        client.disconnect()
    return bool(view["charts"]) and not view.get("refused")


async def print_costly_link_table(_browser):
    """All links share one process, so each peak includes what the earlier links left in the caches."""

    async def run_visitors(server, link):
        return await asyncio.gather(*(open_and_hover(server, link.format(k=k)) for k in range(1, VISITOR_COUNT + 1)))

    print_header(f"{VISITOR_COUNT} visitors", "Served", "Seconds", "Peak MB (500)", "Bystander’s longest wait, s (1)")
    with Server(flags=QUIET_FLAGS) as server:
        for page in SITE.listed_pages:
            queries = COSTLIEST_QUERIES.get(page.path, [DEFAULT_COSTLY_QUERY])
            for query in queries:
                name, start = page.title + (f", {query.split('&')[-1]}" if len(queries) > 1 else ""), perf_counter()
                try:
                    served, peak_mb, latencies = await measure_under_load(
                        server, run_visitors(server, f"{page.path}?{query}")
                    )
                    print_row(name, sum(served), perf_counter() - start, peak_mb, max(latencies))
                except TimeoutError:
                    print_row(name, "timed out", perf_counter() - start, "", "")


async def measure_drag_cost(server, path, repeat_count=3):
    """Return the server's CPU ms and the kB sent for one drag (all frames and the release), averaged over sliders."""
    client = SimulatedClient(server, path)
    await client.connect()
    initial_query, costs = client.query, []
    for key, stops in client.stops_by_slider.items():
        stop, cpu_ms, received_bytes = stops[len(stops) // 2], read_cpu_ms(server), client.received_bytes
        for _ in range(repeat_count):
            client.query = initial_query
            await client.prefetch_frames(key, stop, perf_counter(), seconds=3)
            await client.send_request({"set": {key: stop}})
        costs.append((read_cpu_ms(server) - cpu_ms, (client.received_bytes - received_bytes) / 1000))
    client.disconnect()
    return np.mean(costs, axis=0) / repeat_count if costs else None


async def measure_textbook_move_ms(move_count=20):
    with Server(TEXTBOOK_APP, flags=QUIET_FLAGS) as server:
        client = SimulatedClient(server)
        await client.connect()
        cpu_ms = read_cpu_ms(server)
        for _ in range(move_count):
            await client.drag_random_slider(perf_counter(), seconds=0)
        client.disconnect()
        return (read_cpu_ms(server) - cpu_ms) / move_count


async def print_drag_cost_table(_browser):
    baseline_ms = await measure_textbook_move_ms()
    print_header("One drag", "Server CPU, ms", f"÷ textbook move ({baseline_ms:.0f} ms)", "kB")
    with Server(flags=QUIET_FLAGS) as server:
        for page in SITE.pages:
            if (cost := await measure_drag_cost(server, page.path)) is not None:
                print_row(page.title, cost[0], format_ratio(cost[0], baseline_ms), cost[1])


async def simulate_class(server, student_count, seconds):
    """Each student drags every 2 to 3 s. Returns the 95th percentile of latency in seconds, and CPU ms per drag."""

    async def drag_periodically(client):
        due_time = start + client.rng.uniform(0, 2.5)
        while max(due_time, perf_counter() - 3) < start + seconds:
            await client.drag_random_slider(due_time)
            due_time += client.rng.uniform(2, 3)

    clients = [SimulatedClient(server, f"?n={100 + seed}", seed) for seed in range(student_count)]
    await asyncio.gather(*(client.connect() for client in clients))
    cpu_ms, start = read_cpu_ms(server), perf_counter()
    await asyncio.gather(*map(drag_periodically, clients))
    cpu_ms = read_cpu_ms(server) - cpu_ms
    for client in clients:
        client.disconnect()
    latencies = [latency for client in clients for latency in client.latencies]
    return statistics.quantiles(latencies, n=20)[-1], cpu_ms / sum(client.drag_count for client in clients)


async def print_capacity_table(_browser):
    """Bisect for the largest class, below 1.3 times the size that would saturate one core."""
    print_header("Home page", "Students held with 95% of replies under 0.5 s")
    for name, script in {"Textbook": TEXTBOOK_APP, "Oracle Bounds": ROOT / "app.py"}.items():
        with Server(script, flags=QUIET_FLAGS) as server:
            _, drag_ms = await simulate_class(server, 10, seconds=5)
            low, high = 0, min(round(1.3 * 2500 / drag_ms), MAX_CLASS_SIZE)
            for _ in range(5):
                size = max(2, (low + high) // 2)
                latency, _ = await simulate_class(server, size, seconds=10)
                low, high = (size, high) if latency < 0.5 else (low, size)
            print_row(name, low)
