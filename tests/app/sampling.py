"""Helpers for the tests of Real models and Selection."""

import csv
import html
import io
import json
import re

import numpy as np

from tests.app.test_every_page import get_drawn_points


def press_button(client, label):
    markup = client.slots["controls"] + (client.view["slots"]["headline"] or "")
    changes = re.search(f'data-set="([^"]*)"[^>]*>{label}<', markup)[1]
    return client.set_values(**json.loads(html.unescape(changes)))


def get_points(client, name):
    """Return a row for each drawn point of the mark `name`: those of x, y, x0 and y0 that it has."""
    mark = client.get_mark(name)
    return np.reshape(get_drawn_points(mark), (-1, sum(key in mark for key in ("x", "y", "x0", "y0"))))


def get_key_result(client):
    return client.get_text("key-result").split()[0]


def read_csv_rows(client, chart_number):
    return list(csv.reader(io.StringIO(client.export_csv(chart_number))))[1:]


def list_batch_sizes(client, key):
    """Return the number of frames in each reply while all frames of the slider `key` are fetched."""
    sizes, cached_stops = [], []
    for _ in range(200):
        reply = client.send_request({"prefetch": key, "cached_stops": " ".join(cached_stops)})["prefetch"]
        stops = [stop for batch in reply["batches"] for stop in batch["stops"]]
        sizes.append(len(stops))
        cached_stops += stops
        if reply["complete"]:
            return sizes
    raise AssertionError(f"The prefetch of {key} did not complete in 200 requests.")
