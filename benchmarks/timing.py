"""The timing helper that all benchmarks of Python calls share."""

import time
import timeit


def measure_cpu_seconds(function, repeat_count=3):
    """Return the minimum process CPU time of `function()` over `repeat_count` calls."""
    return min(timeit.repeat(function, timer=time.process_time, repeat=repeat_count, number=1))
