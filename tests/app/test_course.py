import html
import re

import pytest

from oracle_ui.server import exercises, links
from pages.site import SITE
from tests.app.client import Client

# The results as the two notes print them.
EXAMPLES = {
    "A gap from three risks": "is 0.0400 above the lowest, so it qualifies",
    "Evaluating Hoeffding’s bound": "0.2502",
    "The proof on five observations": "0.36",
    "Choosing a tolerance, ε = 0.005": "0.0986",
    "Choosing a tolerance, ε = 0.2": "0.2936",
    "Three constant predictors": "1.6235",
    "Oracle risk against selection cost": "0.7927",
    "Choosing η, η = 0.25": "0.1320",
    "Choosing η, η = 0.5": "0.1917",
}


@pytest.mark.parametrize("title", EXAMPLES)
def test_example_link_shows_result_and_conclusion(title):
    href = re.search(f'href="./([^"]*)">{title} <small', Client().slots["examples"])[1]
    client = Client(html.unescape(href))
    assert EXAMPLES[title] in client.all_text and "does not qualify" not in client.all_text
    assert client.get_text("banner").startswith(f"Example: {title}.") and client.get_text("notices") == ""
    assert "You have moved on" in client.set_values(epsilon=0.3).get_text("banner")


@pytest.mark.parametrize("path", [page.path for page in SITE.pages if page not in SITE.unlisted_pages])
def test_initial_view_has_no_warning(path):
    client = Client(path)
    assert client.get_text("notices") == "" and "does not" not in client.get_text("lead") and client.view["charts"]


def test_demonstration_link_opens_chart():
    assert (len(SITE.questions), len(SITE.pitfalls)) == (15, 10)
    for item in (item for item in [*SITE.questions, *SITE.pitfalls] if item.demonstration):
        client = Client(links.build_preset_link(SITE, item.demonstration))
        assert client.view["charts"] and client.get_text("notices") == "", item.prompt


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("Smallest ε", "0,03", "Right."),
        ("Smallest ε", "3", "add the % sign"),
        ("Smallest ε", "-0.03", "check the sign"),
        ("Factor", "½", "Right."),
        ("Factor", "1/4", "square root"),
        ("L", "16", "Right."),
        ("L", "4^2", "Right."),
        ("Ratio", "3.16", "Right."),
        ("Proven gap", "0.04", "Right."),
        ("Coefficient", "5 1/3", "Right."),
        ("L", "4", "now square that"),
        ("L", "1/16", "one divided by"),
        ("Added", "log 2", "Right."),
        ("Added", "0.69", "Right."),
        ("Added", "0.7", "Close, but"),
        ("Added", "0.301", "base 10"),
        ("Oracle factor", "3", "Right."),
        ("Oracle factor", "7", "Not yet. Try again."),
        ("Coefficient", "5⅓", "Right."),
        ("Coefficient", "10/3", "sharp form"),
        ("Coefficient", "<i>", "“<i>” is not a number"),
    ],
)
def test_answer_feedback(name, typed, expected):
    slot = next(slot for slot, field in exercises.index_fields_by_slot(SITE).items() if field.label == name)
    client = Client()
    client.send_request({"answer_field": slot, "text": typed})
    assert expected in client.get_text(slot)
