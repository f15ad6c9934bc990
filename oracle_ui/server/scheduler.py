"""Runs requests one at a time, the cheapest first, so that working memory is bounded and cheap requests wait little."""

import heapq
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONG_JOB_MS = 400  # from this estimate on, a job uses a separate queue, so that no short job waits behind it
_TRIM_AFTER_MS = 25
# A job is ordered by its arrival time plus this multiple of its cost, so cheap jobs go first but none starves.
_COST_WEIGHT = 200


class JobQueue:
    """A mutex that is granted in order of priority. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiters: list[tuple[float, int, threading.Event]] = []
        self._is_held = False

    def acquire(self, cost_ms: float) -> None:
        granted = threading.Event()
        with self._lock:
            if not self._is_held:
                self._is_held = True
                return
            heapq.heappush(self._waiters, (time.monotonic() + _COST_WEIGHT * cost_ms / 1000, id(granted), granted))
        granted.wait()

    def release(self) -> None:
        with self._lock:
            if self._waiters:
                heapq.heappop(self._waiters)[-1].set()
            else:
                self._is_held = False


SHORT_JOBS, LONG_JOBS = JobQueue(), JobQueue()
_thread_state = threading.local()


@contextmanager
def schedule_job(cost_ms: float) -> Iterator[None]:
    """Block until it is the turn of a job with this estimated CPU time. A nested call is part of the outer job."""
    if getattr(_thread_state, "is_in_job", False):
        yield
        return
    queue = LONG_JOBS if cost_ms >= LONG_JOB_MS else SHORT_JOBS
    queue.acquire(cost_ms)
    _thread_state.is_in_job = True
    try:
        yield
    finally:
        _thread_state.is_in_job = False
        queue.release()
        if cost_ms >= _TRIM_AFTER_MS:
            trim_heap()


def trim_heap() -> None:
    """Return freed memory to the system. glibc keeps it per thread, and a host may start a thread for each request."""
    call_glibc("malloc_trim", 0)


def call_glibc(function_name: str, *arguments: int) -> None:
    """Call a function of glibc's allocator. With another C library, do nothing."""
    if sys.platform == "linux":
        import ctypes

        if function := getattr(ctypes.pythonapi, function_name, None):
            function(*arguments)
