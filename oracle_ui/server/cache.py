"""The one cache that all sessions share. It is bounded in bytes."""

import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from operator import attrgetter
from typing import Any, ParamSpec, TypeVar

import numpy as np
from cachetools import TTLCache

from .scheduler import call_glibc, trim_heap

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_CACHE_BYTES = 128 * 10**6
IDLE_TIMEOUT_SECONDS = 300
RESERVATION_SECONDS = 30
# Entries above _SMALL_ENTRY_SHARE of the cache may together reserve _MAX_RESERVED_SHARE of it, so small ones still fit.
_SMALL_ENTRY_SHARE = 1 / 80
_MAX_RESERVED_SHARE = 7 / 8
_MAX_RETAINED_BYTES = 4 * 10**6
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


@dataclass
class _Entry:
    value: Any
    nbytes: int
    is_reserved: bool
    last_used: float


class SharedCache:
    """Evicts the least recently used entries when full, and those unused for `idle_timeout` seconds. Thread-safe.

    An entry that is costly to restore, such as an upload, can be reserved: no other entry displaces it until it has
    been unused for `RESERVATION_SECONDS`.
    """

    def __init__(self, max_bytes: int, idle_timeout: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._entries: TTLCache[Hashable, _Entry] = TTLCache(max_bytes, idle_timeout, clock, attrgetter("nbytes"))
        self._clock = clock
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def __len__(self) -> int:
        with self._lock:
            return len(self._entries)

    def get(self, key: Hashable) -> Any:
        """Return the value of `key` and restart its idle time, or return None."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            entry.last_used = self._clock()
            self._entries[key] = entry
            return entry.value

    def put(self, key: Hashable, value: Any, nbytes: int | None = None, is_reserved: bool = False) -> bool:
        """Store `value` and return True, unless reserved entries leave no room. It must not grow beyond `nbytes`."""
        entry = _Entry(value, measure_nbytes(value) if nbytes is None else nbytes, is_reserved, self._clock())
        with self._lock:
            self._entries.pop(key, None)
            if not self._make_room(entry):
                return False
            self._entries[key] = entry
            self._start_timer()
            return True

    def release(self, key: Hashable) -> None:
        """End the reservation of `key`, if it has one."""
        with self._lock:
            if entry := self._entries.get(key):
                entry.is_reserved = False

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def _make_room(self, new_entry: _Entry) -> bool:
        """Evict entries until `new_entry` fits. If it cannot, evict none and return False."""
        entries, capacity = self._entries, self._entries.maxsize
        if not new_entry.is_reserved and entries.currsize + new_entry.nbytes <= capacity:
            return True
        with entries.timer:  # no entry expires during the scan
            by_age = sorted(entries.items(), key=lambda item: item[1].last_used)
            cutoff = self._clock() - RESERVATION_SECONDS
            evictable = {key: entry for key, entry in by_age if not entry.is_reserved or entry.last_used < cutoff}
            reserved_bytes = sum(entry.nbytes for key, entry in by_age if key not in evictable)
            is_large = new_entry.is_reserved and new_entry.nbytes > _SMALL_ENTRY_SHARE * capacity
            if reserved_bytes + new_entry.nbytes > capacity * (_MAX_RESERVED_SHARE if is_large else 1):
                return False
            for key in evictable:
                if entries.currsize + new_entry.nbytes <= capacity:
                    break
                del entries[key]
        return True

    def _start_timer(self) -> None:
        """TTLCache frees expired entries only when it is used. Pyodide has no threads, and serves a single user."""
        if self._timer is None and sys.platform != "emscripten":
            self._timer = threading.Timer(self._entries.ttl / 10, self._evict_idle_entries)
            self._timer.daemon = True
            self._timer.start()

    def _evict_idle_entries(self) -> None:
        with self._lock:
            self._entries.expire()
            self._timer = None
            if self._entries:
                self._start_timer()
        trim_heap()


# Make glibc return large blocks to the system when they are freed, so that the cache bounds resident memory. By default
# both thresholds grow with the largest block freed, and `malloc_trim` does not release what a thread's arena retains.
call_glibc("mallopt", _M_TRIM_THRESHOLD, _MAX_RETAINED_BYTES)
call_glibc("mallopt", _M_MMAP_THRESHOLD, _MAX_RETAINED_BYTES)
CACHE = SharedCache(MAX_CACHE_BYTES, IDLE_TIMEOUT_SECONDS)


def memoize(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the results of `function` in `CACHE`. A call with an unhashable argument (an array) is not cached."""

    @wraps(function)
    def call_cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = function, args, tuple(kwargs.items())
        try:
            hash(key)
        except TypeError:
            return function(*args, **kwargs)
        result = CACHE.get(key)
        if result is None:
            result = function(*args, **kwargs)
            CACHE.put(key, result)
        return result

    return call_cached


def measure_nbytes(value: object) -> int:
    """Return the approximate memory that `value` holds through its containers, attributes and arrays."""
    total, seen_ids, stack = 0, set(), [value]
    while stack:
        item = stack.pop()
        if id(item) in seen_ids or callable(item):
            continue
        seen_ids.add(id(item))
        total += sys.getsizeof(item)  # includes an array's data, unless it is a view
        if isinstance(item, np.ndarray):
            stack.append(item.base)
        elif isinstance(item, list | tuple | set | dict):
            stack += item.values() if isinstance(item, dict) else item
        else:
            stack += getattr(item, "__dict__", {}).values()
    return total
