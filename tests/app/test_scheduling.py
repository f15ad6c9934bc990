"""The scheduler, the shared cache and the batches of slider frames."""

import dataclasses
import gc
import threading
import time
import weakref
from unittest.mock import Mock

import numpy as np
import pytest

from oracle_ui.framework.page import PerFrameDrag, VectorizedDrag
from oracle_ui.server import scheduler
from oracle_ui.server.cache import RESERVATION_SECONDS, SharedCache, measure_nbytes, memoize
from oracle_ui.server.scheduler import LONG_JOB_MS, schedule_job
from pages.site import SITE
from tests.app.client import Client


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def start_job(cost_ms, finished):
    def run_job():
        with schedule_job(cost_ms):
            finished.append(cost_ms)

    thread = threading.Thread(target=run_job, daemon=True)
    thread.start()
    return thread


def replace_home_page(**changes):
    pages = [dataclasses.replace(SITE.pages[0], **changes), *SITE.pages[1:]]
    return dataclasses.replace(SITE, navigation={"": pages}, unlisted_pages=())


def test_waiting_jobs_run_cheapest_first():
    finished = []
    with schedule_job(1):
        threads = [start_job(cost_ms, finished) for cost_ms in (300, 100, 200, 1)]
        wait_until(lambda: len(scheduler.SHORT_JOBS._waiters) == 4)
        assert finished == []
    for thread in threads:
        thread.join(20)
    assert finished == [1, 100, 200, 300]


def test_long_job_blocks_only_other_long_jobs():
    finished = []
    with schedule_job(LONG_JOB_MS):
        long_job = start_job(LONG_JOB_MS, finished)
        start_job(1, finished).join(20)
        assert finished == [1]
    long_job.join(20)
    assert finished == [1, LONG_JOB_MS]


def test_failed_and_nested_jobs_release_the_queue():
    with pytest.raises(ZeroDivisionError), schedule_job(1), schedule_job(1):
        raise ZeroDivisionError
    finished = []
    start_job(1, finished).join(20)
    assert finished == [1]


def test_requests_wait_for_their_turn():
    clients = []
    with schedule_job(1):
        thread = threading.Thread(target=lambda: clients.append(Client()), daemon=True)
        thread.start()
        wait_until(lambda: scheduler.SHORT_JOBS._waiters)
        assert clients == []
    thread.join(20)
    assert clients


def create_handout_request(*actions):
    step = {"link": "?n=700&chart=2", "actions": [{"key": key, "value": value} for key, value in actions]}
    return {"handout": {"steps": [step]}}


@pytest.mark.parametrize(
    ("request_fields", "expected_cost_ms"),
    [
        ({"share": True}, 500),
        ({"export": "3", "format": "csv"}, 1500),
        (create_handout_request(), 1400),
        (create_handout_request(("n", "100"), ("chart", "3")), 1400 + 300),
        ({"answer_field": "feedback-0-0", "text": "1"}, 5),
    ],
)
def test_request_is_scheduled_at_the_cost_of_the_views_it_builds(request_fields, expected_cost_ms, monkeypatch):
    client = Client("?n=500", replace_home_page(estimate_cost=lambda values: values["n"] * int(values["chart"])))
    schedule = Mock(wraps=schedule_job)
    monkeypatch.setattr("oracle_ui.server.session.schedule_job", schedule)
    client.send_request(request_fields)
    schedule.assert_called_once_with(expected_cost_ms)


def test_cache_evicts_least_recently_used_entry():
    cache = SharedCache(max_bytes=25_000, idle_timeout=60)
    for key in "ab":
        cache.put(key, np.zeros(1250))
    cache.get("a")
    cache.put("c", np.zeros(1250))
    cache.put("oversized", np.zeros(10_000))
    assert [key for key in ("a", "b", "c", "oversized") if cache.get(key) is not None] == ["a", "c"]


def test_reserved_entry_is_evicted_only_when_idle_or_released():
    clock = Mock(return_value=0)
    cache = SharedCache(max_bytes=800, idle_timeout=300, clock=clock)
    assert cache.put("first", 1, 300, is_reserved=True) and cache.put("second", 2, 300, is_reserved=True)
    assert cache.put("result", 3, 200)
    assert not cache.put("third", 4, 300, is_reserved=True) and not cache.put("large result", 5, 201)
    assert len(cache) == 3  # a failed insertion evicts nothing

    clock.return_value = RESERVATION_SECONDS + 1
    cache.get("first")
    assert cache.put("third", 4, 300, is_reserved=True)
    assert [cache.get(key) for key in ("first", "second", "third")] == [1, None, 4]
    cache.release("first")
    assert cache.put("large result", 5, 500) and cache.get("first") is None


def test_large_reservations_leave_room_for_small_ones():
    cache = SharedCache(max_bytes=800, idle_timeout=300)
    assert cache.put("large", 1, 700, is_reserved=True) and not cache.put("medium", 2, 11, is_reserved=True)
    assert [cache.put(index, 3, 10, is_reserved=True) for index in range(11)] == [True] * 10 + [False]
    cache.discard("large")
    assert cache.put("medium", 2, 11, is_reserved=True)


def test_cache_frees_idle_entries_without_being_accessed():
    cache, value = SharedCache(max_bytes=10**6, idle_timeout=0.05), np.zeros(10)
    reference = weakref.ref(value)
    cache.put("key", value)
    del value
    wait_until(lambda: gc.collect(0) >= 0 and reference() is None)


def test_measure_nbytes_counts_shared_array_data_once():
    array = np.zeros(10**5)
    assert measure_nbytes({"views": [array[:1], array[1:]]}) == pytest.approx(800_000, abs=2000)


def test_memoize_caches_only_hashable_calls():
    calls = []
    double = memoize(lambda value: calls.append(value) or 2 * value)
    assert [double(3), double(3), double(4)] == [6, 6, 8] and calls == [3, 4]
    assert [double(np.ones(1))[0] for _ in range(2)] == [2, 2] and len(calls) == 4


@pytest.mark.parametrize(("frame_cost_ms", "expected_stops"), [(13, ["0.49", "0.5", "0.51"]), (40, ["0.5"]), (41, [])])
def test_prefetch_sends_nearest_frames_within_budget(frame_cost_ms, expected_stops):
    mode = VectorizedDrag(SITE.pages[0].build_view, estimate_frame_cost=lambda values: frame_cost_ms)
    client = Client("", replace_home_page(get_drag_mode=lambda values, key: mode))
    reply = client.send_request({"prefetch": "eta", "current_stop": "0.5"})["prefetch"]
    assert [stop for batch in reply["batches"] for stop in batch["stops"]] == expected_stops
    assert reply["complete"] == (expected_stops == [])
    if expected_stops:
        assert len(client.prefetch_frames("eta")) == 99


def test_setup_cost_enlarges_the_batch_and_is_scheduled(monkeypatch):
    mode = VectorizedDrag(SITE.pages[0].build_view, estimate_frame_cost=lambda values: 10, setup_cost_ms=205)
    client, schedule = Client("", replace_home_page(get_drag_mode=lambda values, key: mode)), Mock(wraps=schedule_job)
    monkeypatch.setattr("oracle_ui.server.session.schedule_job", schedule)
    (batch,) = client.send_request({"prefetch": "eta"})["prefetch"]["batches"]
    assert len(batch["stops"]) == 20
    schedule.assert_called_once_with(405)


def test_per_frame_prefetch_starts_at_the_thumb():
    site = replace_home_page(get_drag_mode=lambda values, key: PerFrameDrag(SITE.pages[0].build_view))
    distances = [round(abs(float(stop) - 0.25), 2) for stop in Client("", site).prefetch_frames("eta")]
    assert len(distances) == 99 and distances == sorted(distances)
