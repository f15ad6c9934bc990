"""Runs the frontend's unit tests in Node's test runner, with replies made by the Python encoder."""

import base64
import json
import math
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from oracle_ui.framework.chart import Axis, Mark
from oracle_ui.framework.slider_frames import format_per_frame, select_per_frame
from oracle_ui.server.serialization import encode_reply
from pages.site import SITE
from tests.app.client import Client, select_frame

TEST_FILES = sorted(Path(__file__).parent.glob("*.test.js"))
NAN = math.nan


def create_case(name, value, expected_frames):
    """`expected_frames` holds the decoded `value` at each frame, with numbers as texts for JavaScript's `Number`."""
    reply = base64.b64encode(encode_reply({"before": np.arange(3.0), "value": value})).decode()
    return {"name": name, "reply": reply, "expectedFrames": expected_frames}


def format_rows(rows):
    return [[json.dumps(float(number)) for number in row] for row in rows]


def generate_decoder_cases():
    arrays = {
        "one row per frame": [[1, 2, 3], [4, 5, 6.5]],
        "identical rows": [[1, NAN], [1, NAN], [1, NAN]],
        "rows that differ only in the middle": [[1, 2], [3, 4], [1, 2]],
        "constant rows": [[1, 1, 1], [2, 2, 2]],
        "double precision": [[1e300, 0.1], [1e-300, -math.inf]],
    }
    for name, rows in arrays.items():
        yield create_case(name, np.array(rows, float), format_rows(rows))
    ragged = [[1] + [NAN] * 9, [1, NAN, 3] + [NAN] * 7, list(range(10))]
    yield create_case("trailing NaNs", np.array(ragged), format_rows([[1], [1, NAN, 3], range(10)]))
    yield create_case("a row for all frames", np.array([1.5, 2]), format_rows([[1.5, 2]] * 3))

    generator = np.random.default_rng(0)
    for index in range(30):
        rows = generator.normal(size=generator.integers(1, 9, 2)) * 10.0 ** generator.integers(-30, 30)
        rows[generator.random(rows.shape) < 0.2] = NAN
        yield create_case(f"random array {index}", rows, format_rows(rows.astype(np.float32)))

    column = np.array([[1.0], [2.0], [3.0]])
    numbers = format_per_frame("{:.1f}".format, column)
    yield create_case("text per frame", f"η = {numbers}", ["η = 1.0", "η = 2.0", "η = 3.0"])
    nested = select_per_frame(column > 1, f"above: {numbers}", "below")
    yield create_case("nested choice", nested, ["below", "above: 2.0", "above: 3.0"])
    yield create_case("lone surrogate", "a\ud800b", ["a?b"])

    fields = {"style": "point", "color": "ink", "name": "", "term": "", "items": [], "ghost": False}
    expected = [fields | {"x": [str(x)], "y": ["NaN"]} for x in (1, 2, 3)]
    yield create_case("mark with a scalar NaN", Mark("point", "ink", column, NAN), expected)
    axis = {"title": "n", "low": 1, "high": 2.5, "log": False, "follows_drag": False}
    yield create_case("axis with NumPy scalars", Axis("n", np.int64(1), np.float32(2.5)), [axis])


def generate_page_cases():
    """Yield each page's first batch of slider frames, with the frames as the tests in tests/app read them."""
    for page in SITE.listed_pages:
        client = Client(page.path)
        response = client.session.handle_request(page.path, "", {"prefetch": client.sliders[0]})
        batch = response.message["prefetch"]["batches"][0]
        frames = {index: select_frame(batch["view"], index) for index in (0, len(batch["stops"]) - 1)}
        yield {"name": page.title, "reply": base64.b64encode(response.reply).decode(), "frames": frames}


def format_array(values):
    return {"numbers": format_rows([np.ravel(values)])[0]}


def run_node_suite(test_file, cases, directory):
    cases_file = directory / "cases.json"
    # JSON has no NaN or infinity, so a scalar one is written as an array of one, as the encoder does.
    cases = json.loads(json.dumps(list(cases), default=format_array), parse_constant=lambda text: {"numbers": [text]})
    cases_file.write_text(json.dumps(cases))
    environment = os.environ | {"CASES_FILE": str(cases_file)}
    result = subprocess.run(["node", "--test", test_file], env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


CASE_GENERATORS = {"serialization.test.js": generate_decoder_cases, "page_replies.test.js": generate_page_cases}


@pytest.mark.parametrize("test_file", TEST_FILES, ids=lambda file: file.name)
def test_node_suite_passes(test_file, tmp_path):
    run_node_suite(test_file, CASE_GENERATORS.get(test_file.name, list)(), tmp_path)
