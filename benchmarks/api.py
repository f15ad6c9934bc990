"""The Python API, beside a naive implementation of the same computation."""

import numpy as np

import oracle_core as core
from benchmarks.report import format_ratio, print_header, print_row
from benchmarks.timing import measure_cpu_seconds

TRIAL_COUNT = 2000
SAMPLED_FRACTION = 0.02  # of the trials that a baseline runs; its time is scaled up


def print_tables():
    sample_sizes, risks = np.arange(1, 10_001), np.linspace(0.3, 0.32, 50)
    rng, dictionary = np.random.default_rng(0), core.fit_dictionary(M=200, family="kernels")

    def select_from_raw_losses(_):
        return (rng.random((len(risks), 10_000)) < risks[:, None]).sum(axis=1).argmin()

    def estimate_loop_seconds(function, call_count):
        indices = range(1, 1 + round(call_count * SAMPLED_FRACTION))
        return measure_cpu_seconds(lambda: list(map(function, indices))) / SAMPLED_FRACTION

    cases = {
        "10,000 bounds": (
            lambda: core.squared_error_bound(sample_sizes, 5, 0.1, None, 1, 0.05),
            estimate_loop_seconds(lambda n: core.squared_error_bound(n, 5, 0.1, None, 1, 0.05), len(sample_sizes)),
        ),
        "`excess_law`, 50 models": (
            lambda: core.excess_law(risks, 10_000),
            estimate_loop_seconds(select_from_raw_losses, TRIAL_COUNT),
        ),
        "1,000 repeats, 200 kernels": (
            lambda: dictionary.repeat(10_000),
            estimate_loop_seconds(lambda seed: dictionary.sample(10_000, seed)[2].mean(axis=0).argmin(), 1000),
        ),
    }
    print_header("Call", "CPU, ms", "÷ naive loop")
    for name, (function, baseline_seconds) in cases.items():
        seconds = measure_cpu_seconds(function)
        print_row(name, 1000 * seconds, format_ratio(seconds, baseline_seconds))
