"""The built-in lessons: every step works on its page, and quotes the right numbers."""

import html
import json
import re

import pytest

from pages.site import SITE
from tests.app.client import Client

LESSON_NAMES = ["start", "hoeffding", "squared", "lecture"]


def join_texts(step):
    return f"{step.note} {step.question} {step.answer}"


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSON_NAMES)
def test_every_step_opens_a_chart_with_its_controls_and_actions(name):
    steps = SITE.lessons[name].build_steps()
    for number, step in enumerate(steps, 1):
        client = Client(lesson=name, at=number, present=1)
        assert client.path == step.link.partition("?")[0] and client.view["charts"] and client.get_text("notices") == ""
        bar = client.get_text("banner")
        assert f"Step {number} of {len(steps)}" in bar and "$" not in bar and "\\" not in bar
        visible_controls = html.unescape(client.slots["controls"].partition('<details class="more"')[0])
        assert [key for key in step.controls if f'"{key}"' not in visible_controls] == [], number
        actions = json.loads(html.unescape(re.search('data-actions="([^"]*)"', client.slots["banner"])[1]))
        assert len(actions) == len(step.actions), number
        for action in (action for action in actions if action["key"] != "share"):
            assert client.values[action["key"]] != action["value"], number
            client.set_values(**{action["key"]: action["value"]})
            assert client.values[action["key"]] == action["value"] and client.view["charts"], number


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("start", ["0.3859", "0.1453", "0.0953", "0.2014", "0.1429"]),
        ("hoeffding", ["47.1%", "0.3859", "0.0960", "0.04", "0.2402", "115,367", "2.10", "0.1043", "13%", "23.8%"]),
        ("squared", ["0.1320", "0.1917", "0.2083", "0.1303", "0.0333", "80 to 6,749", "36.8%", "65.5%", "180", "12.2"]),
        ("lecture", ["0.3859", "0.0960", "0.04", "0.6919", "115,367", "2.10", "0.0267", "0.1917", "0.2083", "80 to 6,749"]),
    ],
)  # fmt: skip
def test_lesson_quotes_the_reference_values(name, numbers):
    text = " ".join(map(join_texts, SITE.lessons[name].build_steps()))
    assert [number for number in numbers if number not in text] == []


@pytest.mark.parametrize(
    ("name", "number"),
    [
        *(("start", number) for number in (3, 5, 7, 9)),
        *(("hoeffding", number) for number in (1, 2, 4, 8, 12, 14, 15, 16, 17)),
        *(("squared", number) for number in (2, 3, 4, 10, 11, 15)),
    ],
)
def test_step_and_its_page_show_the_same_numbers(name, number):
    step, client = SITE.lessons[name].build_steps()[number - 1], Client(lesson=name, at=number)
    page_text = client.all_text + "".join(
        client.set_values(**{action.key: action.value}).all_text for action in step.actions
    )
    quoted = re.findall(r"\d\.\d{4,}|[\d.]+%|[\d.]+ percentage points|degree \d+", join_texts(step))
    assert quoted and [text for text in quoted if text not in page_text] == []


def test_released_lecture_keeps_the_order_of_its_pages():
    paths = [step.link.partition("?")[0] for step in SITE.lessons["lecture"].build_steps()]
    assert ",".join(paths) == "models,models,selection,selection,tolerance,proofs,tolerance,selection,proofs,,compare"
