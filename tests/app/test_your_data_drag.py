"""A drag of δ on large tables."""

import numpy as np
import pytest

from oracle_core.tables import Losses
from oracle_ui.framework.page import DeferredDrag
from pages.views.your_data.cost import choose_drag_mode
from pages.views.your_data.dataset import wrap_losses
from tests.app.client import Client


def collect_texts(view):
    labels = [label["text"] for chart in view["charts"] for label in chart["labels"] if label["text"]]
    return view["slots"] | {"details": ""}, labels, [chart["y"] for chart in view["charts"]]


@pytest.mark.parametrize(("chart", "pick"), [(1, "best"), (2, "7"), (3, "200")])
def test_frames_of_largest_sample_show_released_digits(chart, pick):
    client = Client(f"your_data?source=models&family=kernels&M=200&n=10000&chart={chart}&model={pick}&baseline=90")
    frames = client.prefetch_frames("delta", max_requests=1)
    assert len(frames) == 115
    for stop in list(frames)[::114]:
        assert collect_texts(frames[stop]()) == collect_texts(client.set_values(delta=stop).view)


@pytest.mark.parametrize(("shape", "deferred_charts"), [((100_000, 5), ""), ((2500, 2000), ""), ((1_000_000, 5), "3")])
def test_drag_is_deferred_only_for_baseline_of_tallest_table(shape, deferred_charts):
    losses = Losses([str(index) for index in range(shape[1])], np.broadcast_to(0.0, shape), 1, [])
    modes = {chart: choose_drag_mode(wrap_losses("", losses, [], []), chart, print) for chart in "1234"}
    assert "".join(chart for chart, mode in modes.items() if isinstance(mode, DeferredDrag)) == deferred_charts
