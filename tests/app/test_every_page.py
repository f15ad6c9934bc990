"""What holds on every page."""

import csv
import dataclasses
import io
import logging
import re

import numpy as np
import pytest
from pytest import approx

from oracle_core import Refusal
from oracle_ui.framework.parameters import Choice, Number, Switch
from oracle_ui.hosts.frontend_files import FRONTEND_DIRECTORY
from oracle_ui.server.serialization import encode_reply
from pages.site import SITE
from tests.app.client import Client

every_page = pytest.mark.parametrize("page", SITE.pages, ids=lambda page: page.title)
CSS_VARIABLES = set(re.findall(r"--([\w-]+):", (FRONTEND_DIRECTORY / "styles" / "colors.css").read_text("utf-8")))


def list_color_variables(chart):
    suffixes = dict.fromkeys(("curves", "band", "shaded_rects"), "-fill")
    return [item["color"] + suffixes.get(item.get("style"), "") for item in chart["marks"] + chart["labels"]]


def draw_link(page, generator, extreme=False):
    texts = {"chart": generator.integers(1, 5), "delta": 0.05}
    for parameter in page.defaults:
        if isinstance(parameter, Number) and parameter.stops and generator.random() < 0.5:
            domain, stops = parameter.domain, parameter.stops
            edges = [domain.low, domain.high, max(min(domain.high, 1), domain.low), stops[0], stops[-1]]
            texts[parameter.key] = parameter.format_value(
                generator.choice(edges if extreme else stops[: len(stops) * 2 // 3])
            )
        elif isinstance(parameter, Choice) and page.bind_session is None:
            texts[parameter.key] = generator.choice(list(parameter.options)[:5])
        elif isinstance(parameter, Switch):
            texts[parameter.key] = generator.integers(2)
    if "pin" in page.get_values() and generator.random() < 0.5:
        texts["pin"] = "M:7,r_star:0.01"
    return texts


def get_drawn_points(mark):
    """Return the coordinates of `mark` without its NaN padding."""
    columns = [np.ravel(np.asarray(mark[key], float)) for key in ("x", "y", "x0", "y0") if key in mark]
    if mark["style"] == "curves":
        return columns[1][~np.isnan(columns[1])].tolist()
    length = min([len(column) for column in columns if len(column) != 1] or [1])
    length = min(length, int(np.ravel(mark.get("count", length))[0]))
    rows = np.array([np.resize(column, length) for column in columns]).T
    return rows[~np.isnan(rows).any(axis=1)].ravel().tolist()


def assert_same_view(frame, view, compare_marks):
    for name, text in frame["slots"].items():
        assert text is None or text == view["slots"][name], name
    for frame_chart, view_chart in zip(frame["charts"], view["charts"], strict=True):
        if frame_chart is None or not compare_marks:
            continue
        assert [label["text"] for label in frame_chart["labels"]] == [label["text"] for label in view_chart["labels"]]
        for mark, other in zip(frame_chart["marks"], view_chart["marks"], strict=True):
            assert get_drawn_points(mark) == approx(get_drawn_points(other), rel=1e-6, abs=1e-30), mark["name"]


@pytest.mark.parametrize("seed", range(4))
@every_page
def test_prefetched_frames_match_confirmed_views(page, seed):
    """The pages whose marks depend on the axes, or are thinned in a drag, compare those in their own tests."""
    generator = np.random.default_rng(seed)
    client = Client(page.path, **(draw_link(page, generator) if seed else {}))
    for key in client.sliders:
        frames = client.prefetch_frames(key)
        stops = next(
            parameter
            for parameter in [*page.iter_controls(page.get_values()), *page.defaults]
            if getattr(parameter, "key", "") == key
        ).stops
        assert seed or len(frames) == len(stops), key
        for stop in generator.choice(list(frames), 3) if frames else ():
            reloaded = Client(f"{page.path}?{client.query}").set_values(**{key: stop})
            assert_same_view(frames[stop](), reloaded.view, page.path in ("", "tolerance"))


@pytest.mark.parametrize("page", SITE.listed_pages, ids=lambda page: page.title)
def test_valid_settings_give_a_view_or_a_refusal(page):
    generator, chart_count = np.random.default_rng(7), 0
    for attempt in range(90):
        link = draw_link(page, generator, extreme=attempt % 3 > 0)
        client = Client(page.path, **link)
        assert not re.search(r"\b(nan|inf)\b", client.all_text), link
        assert set(re.findall(r'data-glossary-key="(\w+)"', str(client.slots) + str(client.view["slots"]))) <= set(
            SITE.glossary
        )
        if not client.view["charts"]:
            assert re.search("above L|above 1|limit|at most|up to|too extreme", client.all_text), link
        for chart in client.view["charts"]:
            assert all(chart[axis]["low"] < chart[axis]["high"] for axis in "xy"), link
            assert set(list_color_variables(chart)) <= CSS_VARIABLES, link  # Plotly would pick a colour of its own
            chart_count += 1
        if client.view["charts"] and attempt % 5 == 0:
            cells = {
                cell
                for row in csv.reader(io.StringIO(client.export_csv(client.view["selected_chart"])))
                for cell in row
            }
            assert len(cells) > 4 and not cells & {"nan", "inf"}, link
    assert chart_count > 30


def test_encode_reply_omits_row_padding():
    rows = np.where(np.arange(1000) < np.array([[2], [1000], [3]]), np.arange(1000.0), np.nan)
    assert len(encode_reply({"x": rows})) < 4200


@pytest.mark.parametrize(
    ("error", "is_bug"), [(ValueError("shapes (2,) and (3,)"), True), (Refusal("No <such> n."), False)]
)
def test_refusal_is_displayed_and_other_errors_are_logged(error, is_bug, caplog):
    def fail(values):
        raise error

    site = dataclasses.replace(
        SITE, navigation={"": [dataclasses.replace(SITE.pages[0], build_view=fail), *SITE.pages[1:]]}, unlisted_pages=()
    )
    client = Client("compare", site)
    with caplog.at_level(logging.ERROR):
        reply = client.session.handle_request("", "", None).message
    assert ("error" in reply, "Traceback" in caplog.text) == (is_bug, is_bug)
    assert "shapes" not in str(reply) and ("No &lt;such&gt; n." in str(reply)) != is_bug
