import base64
import dataclasses
import html
import json
import random
import re
import zlib

import pytest

from oracle_core import Refusal
from oracle_ui.server.lessons import codec
from pages.site import SITE
from tests.app.client import Client, extract_text

# Released lessons (docs/lessons.md). Every later release must open them whole: add, never edit.
FORMAT_1 = "1.eNqrVirJLMlJVbJSck5MO7xSSUepuCS1oFjJKrpaKSczLxsoYZ9na25kaKiWnJFYVGJrBFSSl18C0uFSlJiukKfwqGGKQnFOfnlOpR5QrrA0tbgkMz8PKA_kJeYVl6cWgdi1OnADk_NzCxKLUu1TSxJtDfRMEQb65OdnKySWKJzbjmZSeEa-QnlmXrE9spGeJQopqQWpeSnFCvl5Cnl6SrWxtQBvkUO6"
FORMAT_2 = "2.eJwtjNEKwjAMRX-lhD6KDHEggvgFPvvgpsQa2GiXjDYTZPjvtkXylHPvPSvoqIHgaOBK5M0eNgYGTI8JdchU40KZJKU55fe2QhjZl7qTacZIZz4dmjJi0aqxfN9Z4yRpMl1n220JnbBGCVUBDH1G6HQU_ks9fcqWS_eNYammtmmqOeCTQgEXiWReqAjfPt8PwK43qg"
BASE_URL = "https://example.org/a/course/bounds/"


def encode_token(data, version=2):
    """Follows docs/lessons.md, and shares no code with the codec."""
    raw = data if isinstance(data, bytes) else json.dumps(data).encode()
    return f"{version}." + base64.urlsafe_b64encode(zlib.compress(raw)).decode().rstrip("=")


def create_step(link="?n=9", note="A note.", **fields):
    return {"link": link, "note": note, "question": "", "answer": ""} | fields


def open_step(**fields):
    return Client(lesson=encode_token({"has_math": True, "steps": [create_step(**fields)]}))


def get_actions(client):
    return json.loads(html.unescape(re.search('data-actions="([^"]*)"', client.slots["banner"])[1]))


def list_visible_keys(client):
    return set(re.findall(r' name="(\w+)"', client.slots["controls"].partition('<details class="more"')[0]))


def request_draft(steps, step_number=1):
    draft = {"title": "Week 3", "has_math": True, "steps": steps}
    return Client().send_request({"draft": draft, "step_number": step_number, "base_url": BASE_URL})


def render_link_panel(steps):
    return html.unescape(request_draft(steps)["slots"]["draft-link"])


def generate_prose(generator, word_count):
    """Random words compress worse than real ones."""
    letters, weights = "etaoinshrdlucmfwypvb", range(20, 0, -1)
    return " ".join("".join(generator.choices(letters, weights, k=generator.randint(2, 8))) for _ in range(word_count))


def test_released_format_1_lesson_opens_whole():
    first, second = (Client(lesson=FORMAT_1, at=number) for number in (1, 2))
    assert (first.path, first.values["n"], first.values["chart"]) == ("", "7211", "2")
    for text in ("Café", "Step 1 of 2", "In its author’s words", "Drag n — slowly."):
        assert text in first.get_text("banner")
    assert (second.path, second.values["eta"]) == ("compare", "0.5")
    assert "Look at η. Who wins? Show the answer It depends on n." in second.get_text("banner")


def test_released_format_2_lesson_opens_whole():
    client = Client(lesson=FORMAT_2)
    assert (client.path, client.values["n"], list_visible_keys(client)) == ("compare", "80", {"n"})
    assert "<msup><mi>n</mi><mn>2</mn></msup>" in client.slots["banner"] and "costs $5" in client.get_text("banner")
    assert get_actions(client) == [{"key": "n", "value": "5000", "label": "More data"}]


def test_format_1_dollar_signs_stay_text_in_a_copy():
    note = r"Pay $a$ or \$b."
    token = encode_token({"has_math": True, "steps": [create_step(note=note, controls=[])]}, version=1)
    client = Client(lesson=token)
    assert note in client.get_text("banner") and "eta" in list_visible_keys(client)
    copy = client.send_request({"current_lesson": "copy"})["current_lesson"]["lesson"]
    panel = client.send_request({"draft": copy, "base_url": BASE_URL})["slots"]["draft-link"]
    assert note in Client(lesson=re.search(r"lesson=(2\.[\w-]+)", panel)[1]).get_text("banner")


def test_step_shows_only_its_controls_and_keeps_the_others_under_more():
    client = open_step(controls=["eta", "no_such_key"])
    assert list_visible_keys(client) == list_visible_keys(client.set_values(eta=0.3)) == {"eta"}
    assert set(client.sliders) == set(Client().sliders)
    assert list_visible_keys(open_step(controls=[])) == set()


def test_actions_are_normalized_and_invalid_ones_skipped():
    values = [("n", "1e3"), ("n", "-1"), ("lesson", "start"), ("seed", "Random"), ("chart", "2")]
    client = open_step(link="models", actions=[{"key": key, "value": value} for key, value in values])
    assert [list(action.values()) for action in get_actions(client)] == [
        ["n", "1000", "n = 1,000"],
        ["seed", "random", "New sample"],
        ["chart", "2", "Chart: 2"],
    ]


def test_edit_under_a_lesson_keeps_the_step_in_the_link():
    client = Client(lesson="start", at=7).set_values(n=99)
    reopened = Client(f"{client.path}?{client.query}")
    assert reopened.values["n"] == "99" and "Step 7 of" in reopened.get_text("banner")
    assert client.get_share_field("Link").endswith("&lesson=start&at=7")


@pytest.mark.parametrize(
    ("text", "expected"), [("0", 1), ("x", 1), ("99", 2), ("9" * 5000, 1)], ids="0 x 99 long".split()
)
def test_step_number_is_clamped(text, expected):
    assert f"Step {expected} of 2" in Client(lesson=FORMAT_1, at=text).get_text("banner")


def test_thirty_steps_of_two_sentences_fit_in_a_link():
    generator = random.Random(0)
    paths = ["", "models", "selection", "tolerance", "compare", "proofs"]
    views = [Client(path, delta=generator.randint(1, 99) / 1000).link for path in paths * 5]
    steps = [create_step(view, f"{generate_prose(generator, 14)}. {generate_prose(generator, 14)}.") for view in views]
    link = re.search(rf"{BASE_URL}(\?lesson=[^<]*)", render_link_panel(steps))[1]
    last = Client(link.replace("&at=1", "&at=30"))
    assert steps[-1]["note"] in last.get_text("banner") and len(last.query) < 7900
    copy = last.send_request({"current_lesson": "copy"})["current_lesson"]["lesson"]
    assert [step["note"] for step in copy["steps"]] == [step["note"] for step in steps]


def test_lesson_beyond_the_link_limit_plays_one_step_per_link():
    generator = random.Random(0)
    steps = [create_step(f"compare?n={number}", generate_prose(generator, 80)) for number in range(1, 101)]
    panel = render_link_panel(steps)
    assert "web servers pass 8,000" in panel and 'data-action="play-draft"' in panel and "lesson=" not in panel
    client = Client(present=1)
    client.send_request({"draft_step": {"id": "abc", "steps": steps}, "step_number": 57, "base_url": BASE_URL})
    reopened = Client(f"{client.path}?{client.query}")
    assert (reopened.path, reopened.values["n"], reopened.values["present"]) == ("compare", "57", "1")
    assert "Step 57 of 100" in reopened.get_text("banner") and steps[56]["note"] in reopened.get_text("banner")
    assert 'data-draft-id="abc"' in reopened.slots["banner"] and len(reopened.query) < 1000


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"note": "x" * 601}, "the note of step 2 has 601 characters"),
        ({"actions": [{"key": "n", "value": "many"}]}, "in click 1 of step 2, “many”"),
        ({"actions": [{"key": "m", "value": "1"}]}, "the page has no setting “m”"),
        ({"actions": [{"key": "n", "value": "1"}] * 21}, "step 2 has 21 clicks"),
    ],
)
def test_invalid_draft_gets_a_message_and_no_link(fields, message):
    panel = render_link_panel([create_step(), create_step(**fields)])
    assert message in panel and "Your draft is safe" in panel and "lesson=" not in panel


@pytest.mark.parametrize("path", [page.path for page in SITE.pages])
def test_editor_gets_a_preview_and_the_options_of_each_page(path):
    reply = request_draft([create_step(), create_step(path, "$n$")], step_number=2)
    assert "<mi>n</mi>" in reply["slots"]["step-preview"] and "QR code of the link" in reply["slots"]["draft-link"]
    client, options = Client(path), reply["step_options"]
    assert set(client.sliders) <= dict(options["controls"]).keys()
    assert {parameter["key"] for parameter in options["parameters"]} == client.values.keys() ^ {"present", "share"}


def test_lesson_file_opens_even_beyond_a_limit():
    steps = [create_step(note="x" * 601, controls=["n"], actions=[{"key": "n", "value": "5", "label": ""}])] * 101
    lesson = {"title": "Café", "has_math": True, "steps": steps}
    reply = Client().send_request({"lesson_file": json.dumps({"format": 2} | lesson, indent=2).replace("\n", "\r\n")})
    assert reply["opened_lesson"] == lesson | {"excerpt": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"steps": [', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"cells": []}', "not a lesson"),
        ('{"format": 3, "steps": []}', "lesson format 3"),
        ('{"format": 2, "steps": [1]}', "damaged"),
    ],
    ids=lambda text: text[:14],
)
def test_invalid_lesson_file_is_refused_with_its_cause(text, message):
    assert message in Client().send_request({"lesson_file": text})["lesson_file_error"]


def request_handout(step):
    return Client().send_request(
        {"handout": {"has_math": True, "steps": [step]}, "step_number": 4, "base_url": BASE_URL}
    )["handout"]


def test_handout_has_the_text_a_qr_code_and_the_figures_around_the_actions():
    step = create_step("compare?n=80", "$n$", question="Why?", answer="So.", actions=[{"key": "n", "value": "900"}])
    handout = request_handout(step)
    assert extract_text(handout["text"]) == "n Why? So." and "QR code of the link" in handout["text"]
    before, after = handout["figures"]
    assert "n = 80" in before["setting"] and "n = 900" in after["setting"] and before["chart"]["marks"]


def test_handout_shows_a_proof_at_its_last_line():
    figures = request_handout(create_step("proofs?step=1", actions=[{"key": "step", "value": "5"}]))["figures"]
    expected, initial = (request_handout(create_step(f"proofs?step={step}"))["figures"] for step in (5, 1))
    assert repr(figures) == repr(expected) != repr(initial)


def test_handout_survives_a_step_without_a_figure():
    assert request_handout(create_step("?r_star=5&B=0.5"))["figures"] == [None]
    assert request_handout(create_step("compare?n=9&chart=6"))["figures"][0]["chart"]["marks"]
    assert "step 4 leads to “nowhere”" in request_handout(create_step("nowhere"))["text"]


@pytest.mark.parametrize("version", [1, 2])
def test_markup_in_a_lesson_stays_text(version):
    markup = '<img src=x onerror="alert(1)">'
    text = markup + "\ufdd0\ud800"
    step = create_step(note=text, question=text, answer=text, actions=[{"key": "n", "value": "5", "label": text}])
    client = Client(lesson=encode_token({"title": text, "has_math": True, "steps": [step]}, version))
    assert "<img" not in client.slots["banner"] and client.get_text("banner").count(markup) == 4
    assert "In its author’s words" in client.get_text("banner") and client.slots["banner"].count(
        '<p class="step-note" dir="auto">'
    )


@pytest.mark.parametrize(
    "link", ["https://example.org/", "//example.org", "javascript:alert(1)", "../compare", "/compare"]
)
def test_step_link_outside_the_site_is_refused(link):
    client = open_step(link=link)
    assert client.path == "" and "which is not a page of this app" in client.get_text("banner")


def test_step_link_cannot_replace_the_lesson():
    client = open_step(link="compare?lesson=start&at=4&n=9&next=//example.org")
    assert "A note." in client.get_text("banner") and "example.org" not in client.query and client.values["n"] == "9"


@pytest.mark.parametrize(
    ("token", "message"),
    [
        (FORMAT_1[:-9], "cut short"),
        (FORMAT_1[:-1], "cut short"),
        (FORMAT_1[:30] + "AAAA" + FORMAT_1[34:], "damaged"),
        ("3" + FORMAT_1[1:], "lesson format 3"),
        ("strat", "“strat” is neither one of start, "),
        (encode_token(b" " * 5_000_000), "unpacks to more than 200 kB"),
        (encode_token(b"[" * 100_000), "damaged"),
        ("1." + "A" * 9000, "longer than 8,000"),
        (encode_token({"steps": [create_step()] * 101}), "1 to 100 steps"),
        (encode_token({"steps": [create_step()], "excerpt": {"number": 1, "step_count": 10**9}}), "damaged"),
    ],
    ids=lambda text: text[:12],
)
def test_invalid_lesson_is_reported_and_the_page_still_works(token, message):
    client = Client(lesson=token, n=9)
    assert message in client.get_text("banner") and client.values["n"] == "9" and client.view["charts"]


def test_fuzzed_token_decodes_or_is_refused():
    generator, decoded_count = random.Random(0), 0
    junk = [None, 1.5, True, "", "?", "compare", "proofs?table=%", "\ud800", [], {}, [[]], "x" * 700]

    def corrupt(value):
        if generator.random() < 0.05:
            return generator.choice(junk)
        if isinstance(value, dict):
            return {key: corrupt(item) for key, item in value.items()}
        return [corrupt(item) for item in value] if isinstance(value, list) else value

    step = create_step(controls=["n"], actions=[{"key": "n", "value": "5"}])
    for _ in range(2000):
        lesson = {"title": "A title", "has_math": True, "steps": [step] * generator.randint(0, 3)}
        lesson["excerpt"] = generator.choice([None, {"draft_id": "a", "number": 2, "step_count": 3}])
        token = encode_token(corrupt(lesson), generator.choice([1, 2]))
        if generator.random() < 0.3:
            index = generator.randrange(len(token))
            replacement = generator.choice(["", "A", "=", "é", ".", " "])
            token = token[:index] + replacement + token[index + generator.choice([0, 1, 999]) :]
        try:
            decoded = codec.decode_lesson(SITE, token)
        except Refusal:
            continue
        decoded_count += 1
        assert codec.decode_lesson(SITE, codec.encode_lesson(decoded)) == decoded
    assert 200 < decoded_count < 1800


def test_handout_figure_carries_the_pages_text_for_its_chart():
    page = dataclasses.replace(SITE.get_page(""), render_handout_text=lambda values: f"{values['n']} {values['chart']}")
    client = Client("", dataclasses.replace(SITE, navigation={"": [page, *SITE.pages[1:]]}))
    step = create_step("?n=80", actions=[{"key": "chart", "value": "2"}])
    figures = client.send_request({"handout": {"steps": [step]}})["handout"]["figures"]
    assert [figure["text"] for figure in figures] == ["80 1", "80 2"]


@pytest.mark.parametrize(("step", "expected_line_count"), [(1, 1), (5, 5)])
def test_handout_prints_the_formulas_of_a_proof_up_to_its_line(step, expected_line_count):
    (figure,) = request_handout(create_step(f"proofs?step={step}"))["figures"]
    assert figure["text"].count('class="formula"') == expected_line_count <= figure["text"].count("<math")
