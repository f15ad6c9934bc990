"""Pyodide, whose default integer has 32 bits, produces the same replies as CPython."""

import json
import re
import zlib

import numpy as np
import pytest

from oracle_ui.framework.parameters import Number
from oracle_ui.server import links
from oracle_ui.server.session import Session
from pages.site import SITE
from tests.browser.tab import Tab
from tests.harness import ROOT
from tests.site.helpers import list_fetched_bundles
from tests.static_host import StaticHost

START_SECOND_WORKER = """async clientSource => {
    const { release } = window.oracleBoundsShell
    const hostUrl = release.base + release.scriptDirectory + "hosts/pyodide/host.js"
    const source = clientSource.replace("import.meta.url", JSON.stringify(hostUrl))
    const { WorkerClient } = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })))
    const listener = { onProgress() {} }
    const worker = new WorkerClient(release, listener)
    window.sendRequest = message => new Promise((resolve, reject) => {
        listener.onResponse = ({ reply, query }) => resolve([reply.toHex(), query])
        listener.onFailure = reject
        worker.sendMessage(message)
    })
}"""
LARGE_QUERIES = [
    "n=1000000000000&M=1000000000000",
    "n=1000000000000",
    "n=3000000000&M=7",
    "n=70000&M=40000&seed=2147483647",
]
SEEDED_QUERIES = ["seed=1&n=37", "seed=12345&n=2000&M=20&epsilon=0.02", "seed=7&n=100000"]


@pytest.fixture(scope="module")
def compare_replies(browser):
    with StaticHost() as site, browser.new_context(service_workers="block") as context:
        page = Tab(context.new_page(), site.url).load_url("").page
        page.evaluate(START_SECOND_WORKER, (ROOT / "oracle_ui/hosts/pyodide/worker_client.js").read_text("utf-8"))
        session = Session(SITE)

        def compare_request(link, request=None):
            path, _, query = link.replace("seed=random", "seed=5").partition("?")  # each Python would draw its own
            reply, new_query = page.evaluate("sendRequest", {"path": path, "query": query, "request": request})
            expected = session.handle_request(path, query, request)
            actual = decode_reply(bytes.fromhex(reply))
            assert "error" not in actual, (link, request)
            assert_replies_equal(actual, decode_reply(expected.reply), f"/{link} {request}")
            assert new_query == expected.query
            assert "fallback" not in list_fetched_bundles(site), (link, request)  # that bundle is unavailable offline
            return actual

        yield compare_request


def decode_reply(reply):
    end = 4 + int.from_bytes(reply[:4], "little")

    def decode_array(fields):
        descriptor = fields.get("array")
        if not descriptor:
            return fields
        count = sum(descriptor["lengths"]) if "lengths" in descriptor else descriptor["rows"] * descriptor["length"]
        return np.frombuffer(reply, f"<f{descriptor['bytes']}", count, end + descriptor["start"])

    return json.loads(zlib.decompress(reply[4:end]), object_hook=decode_array) | {"id": None}


def assert_replies_equal(actual, expected, context):
    """Text must match exactly. Chart coordinates may differ by floating-point rounding."""
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys(), context
        for key in expected:
            assert_replies_equal(actual[key], expected[key], f"{context} {key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), context
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_replies_equal(actual_item, expected_item, context)
    elif isinstance(expected, np.ndarray | float):
        np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-12, err_msg=context)
    elif isinstance(expected, str):
        assert round_long_decimals(actual) == round_long_decimals(expected), context
    else:
        assert actual == expected, context


def round_long_decimals(text):
    """Round the full-precision numbers that a link may contain to 10 significant digits."""
    return re.sub(r"\d\.\d{13,}", lambda number: f"{float(number[0]):.10g}", text)


def compare_each_chart(compare_replies, link):
    for chart in range(1, 5):
        compare_replies(f"{link}&chart={chart}")


@pytest.mark.parametrize("page", SITE.pages, ids=lambda page: page.title)
@pytest.mark.parametrize("query", ["", *LARGE_QUERIES, *SEEDED_QUERIES])
def test_pages_match_cpython(compare_replies, page, query):
    compare_each_chart(compare_replies, f"{page.path}?{query}")


def test_example_bound_matches_reference(compare_replies):
    reply = compare_replies("?n=500&M=5&delta=0.1&epsilon=0&eta=0.25&B=0.5&r_star=0.05")
    assert "0.1320" in reply["confirmed"]["view"]["slots"]["headline"]


def test_examples_and_lessons_match_cpython(compare_replies):
    for example in SITE.examples:
        compare_replies(links.build_preset_link(SITE, example.preset))
    for name, lesson in SITE.lessons.items():
        for at in range(1, len(lesson.build_steps()) + 1):
            compare_replies(compare_replies(f"?lesson={name}&at={at}")["redirect"] + f"&lesson={name}&at={at}")


@pytest.mark.parametrize("page", SITE.pages, ids=lambda page: page.title)
def test_slider_extremes_match_cpython(compare_replies, page):
    compare_replies(page.path)
    for slider in page.defaults:
        if isinstance(slider, Number) and slider.stops:
            for end in (min(slider.stops), max(slider.stops)):
                compare_replies(page.path, {"set": {slider.key: slider.format_value(end)}})


@pytest.mark.parametrize("page", SITE.pages, ids=lambda page: page.title)
def test_share_and_export_match_cpython(compare_replies, page):
    compare_replies(page.path, {"share": "", "base_url": "https://example.org/bounds/"})
    compare_replies(page.path, {"export": "1", "format": "svg"})
