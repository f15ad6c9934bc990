"""Uploads through the Your data page's own protocol: each format's scaling, and many uploads at the size limit."""

import asyncio
import base64
import json
import secrets
import time

import numpy as np
import psutil

from benchmarks.load_test import measure_under_load, read_cpu_ms
from benchmarks.report import print_header, print_row
from benchmarks.simulated_client import SimulatedClient
from tests.harness import QUIET_FLAGS, Server

CHUNK_BYTES = 2**20
ROW_COUNTS = (1000, 10_000, 100_000)
LOSSES = {"meaning": "losses", "L": "1"}
SCORES = {"meaning": "scores"}


def encode_csv(cells):
    """`cells` is an array of bytes: rows × models × the width of a cell with its separator."""
    cells[..., -1] = ord(",")
    cells[:, -1, -1] = ord("\n")
    header = ",".join(f"model {index}" for index in range(cells.shape[1]))
    return {"table.csv": header.encode() + b"\n" + cells.tobytes()}


def make_decimal_table(row_count, model_count):
    cells = np.random.default_rng(2).integers(ord("0"), ord("9") + 1, (row_count, model_count, 10), np.uint8)
    cells[..., :2] = list(b"0.")
    return encode_csv(cells), LOSSES


def make_label_table(row_count, model_count):
    words = np.array([list(b"sunshine "), list(b"rainfall "), list(b"overcast ")], np.uint8)
    cells = words[np.random.default_rng(2).integers(0, 3, (row_count, model_count))]
    return encode_csv(cells), {"meaning": "predictions", "truth": "model 0", "loss": "error"}


def make_format_cases(row_count):
    """Return the files and answers of each format, for two models on `row_count` observations."""
    ids, models = [f"task-{index}" for index in range(row_count)], ("alpha", "beta")
    truth, *passed = (np.random.default_rng(3).random((3, row_count)) < 0.7).tolist()
    results = {model: dict(zip(ids, values, strict=True)) for model, values in zip(models, passed, strict=True)}
    records = [
        {"model": model, "id": key, "passed": value} for model in models for key, value in results[model].items()
    ]
    nested = {model: {key: {"passed": value} for key, value in results[model].items()} for model in models}
    labels = results | {"solution": dict(zip(ids, truth, strict=True))}
    label_files = {
        f"{name}.csv": "id,label\n" + "".join(f"{key},{'Yes' if value else 'No'}\n" for key, value in values.items())
        for name, values in labels.items()
    }
    cases = {
        "JSON Lines": ({"t.jsonl": "\n".join(map(json.dumps, records))}, SCORES | {"model_column": "model"}),
        "Nested JSON": ({"t.json": json.dumps(nested)}, SCORES),
        "A JSON file a model": ({f"{model}.json": json.dumps(results[model]) for model in models}, SCORES),
        "CSVs and a truth file": (label_files, {}),
    }
    return {
        name: ({key: text.encode() for key, text in files.items()}, answers) for name, (files, answers) in cases.items()
    }


async def upload_files(server, files, answers):
    """Upload from a new tab. Returns True if the table is certified, and False if the server is busy."""
    client = SimulatedClient(server, "your_data?source=own")
    await client.connect()
    data = next(iter(files.values())) if len(files) == 1 else b"".join(files.values())
    descriptors = [{"name": name, "size": len(content)} for name, content in files.items()]
    header = {"id": secrets.token_hex(), "files": descriptors, "answers": answers | {"is_confirmed": True}}
    offset = 0
    for _ in range(4 * len(data) // CHUNK_BYTES + 4):
        chunk = base64.b64encode(data[offset : offset + CHUNK_BYTES]).decode()
        await client.send_request({"page_message": header | {"offset": offset, "chunk": chunk}})
        view = client.decode_reply()["confirmed"]["view"]
        offset = view["client_state"].get("offset")
        if offset is None:
            break
    client.disconnect()
    if not view["charts"] and "busy" not in view["slots"]["lead"]:
        raise RuntimeError(f"The upload was neither certified nor refused as busy: {view['slots']}")
    return bool(view["charts"])


async def measure_upload(server, case):
    """Return the server's CPU ms, and the MB by which its peak memory exceeds its memory beforehand."""
    process = psutil.Process(server.process.pid)
    start_ms, start_bytes = read_cpu_ms(server), process.memory_info().rss
    task, peak_bytes = asyncio.ensure_future(upload_files(server, *case)), start_bytes
    while not task.done():  # each request of the task has a timeout
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        await asyncio.sleep(0.005)
    if not task.result():
        raise RuntimeError("The server was busy.")
    return read_cpu_ms(server) - start_ms, (peak_bytes - start_bytes) / 1e6


async def print_format_table():
    cases = [make_format_cases(row_count) for row_count in ROW_COUNTS]
    print_header("Upload to certificate: server CPU ms, added MB", *(f"{count:,} rows" for count in ROW_COUNTS))
    for name in cases[0]:
        with Server(flags=QUIET_FLAGS) as server:
            await upload_files(server, *cases[0][name])  # so that imports are not measured
            print_row(name, *["{:.0f}, {:.0f}".format(*await measure_upload(server, case[name])) for case in cases])


async def print_load_table():
    tall, wide = make_decimal_table(10**6, 5), make_decimal_table(2500, 2000)
    cases = [make_label_table(800_000, 7), tall, wide] * 3 + [tall]

    async def upload_concurrently(server):
        return await asyncio.gather(*(upload_files(server, *case) for case in cases))

    print_header("Uploads of 50 MB", "Certified", "Told “busy”", "Seconds", "Peak MB (500)", "Bystander’s wait, s (1)")
    with Server(flags=QUIET_FLAGS) as server:
        start = time.perf_counter()
        outcomes, peak_mb, latencies = await measure_under_load(server, upload_concurrently(server))
        seconds = time.perf_counter() - start
    print_row("Ten at once", sum(outcomes), outcomes.count(False), seconds, peak_mb, max(latencies))


async def print_tables(_browser):
    await print_format_table()
    await print_load_table()
