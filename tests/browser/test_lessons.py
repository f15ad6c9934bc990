import json
import random
import re

import pytest
from playwright.sync_api import expect

from pages.site import SITE
from tests.app.test_lessons import create_step, encode_token, generate_prose

COUNT_BLANK_FRAMES = """() => {
  window.blankFrameCount = 0
  ;(function tick() {
    requestAnimationFrame(tick)
    const plots = [...document.querySelectorAll(".plot")].filter(plot => plot.offsetParent)
    const isDrawn = plots.length && plots.every(plot => plot.querySelector(".trace")) && document.querySelector(".lesson")
    if (!isDrawn) window.blankFrameCount++
  })()
}"""
MEASURE_SLIDE = """() => {
  const { left, top, right, bottom } = [...document.querySelectorAll(".plot")].find(plot => plot.offsetParent).getBoundingClientRect()
  const [text, headline] = [".lesson-text", ".headline"].map(selector => document.querySelector(selector))
  return {
    plot_fraction: ((Math.min(right, innerWidth) - left) * (Math.min(bottom, innerHeight) - top)) / innerWidth / innerHeight,
    overflow: Math.max(...[text, headline].map(box => box.scrollHeight - box.clientHeight)),
    hint: document.querySelector("#next-hint").textContent,
  }
}"""
ANSWER = ".lesson .step-answer"


def build_lesson_link(*steps):
    return f"?lesson={encode_token({'title': 'Week 3', 'has_math': True, 'steps': steps})}"


def press_key(tab, key):
    tab.page.keyboard.press(key)
    return tab.wait_until_idle()


def open_editor(tab, menu_item="My lessons"):
    tab.page.get_by_text("Lessons", exact=True).click()
    return tab.click_control(menu_item)


def add_view(tab, note):
    open_editor(tab, "Add this view to a lesson")
    expect(tab.page.get_by_label("Note")).to_be_focused()
    tab.page.keyboard.type(note)


def expect_steps(tab, *notes):
    expect(tab.page.locator(".draft-steps button")).to_have_text(list(notes))


def expect_drafts(tab, *labels):
    expect(tab.page.locator(".draft-list option")).to_have_text(list(labels))


def get_lesson_link(tab):
    expect(tab.page.locator(".editor .fields:not(.pending) textarea")).to_be_visible()
    return tab.read_field("Lesson link").removeprefix(tab.base)


def test_clicker_applies_actions_shows_the_answer_and_undoes_them(open_app):
    actions = [{"key": "truth", "value": "1", "label": "The truth"}, {"key": "n", "value": "41"}]
    first = create_step("models?n=30&truth=0", question="Who?", answer="Nobody.", controls=["n"], actions=actions)
    second = create_step("proofs?proof=hoeffding&step=1", question="Why?", answer="Because.")
    tab = open_app(build_lesson_link(first, second) + "&present=1")
    answer, hint = tab.page.locator(ANSWER), tab.page.locator("#next-hint")
    expect(tab.page.locator('[type="range"]:visible')).to_have_count(1)
    expect(hint).to_have_text("The truth")
    assert press_key(tab, "PageDown").query["truth"] == "1"
    tab.page.keyboard.press("PageDown")
    tab.page.wait_for_function("Number(document.querySelector('#input-n').value) > 30")
    tab.page.wait_for_url(re.compile("[?&]n=41&"))
    expect(answer).to_be_hidden()
    press_key(tab, "PageDown")
    expect(answer).to_be_visible()
    press_key(tab, "PageUp")
    expect(answer).to_be_hidden()
    assert press_key(tab, "PageUp").query["n"] == "30"
    for _ in range(3):  # starts the animation, skips to its end, and shows the answer
        tab.page.keyboard.press("PageDown")
    expect(answer).to_be_visible()
    assert tab.wait_until_idle().query["n"] == "41"

    assert press_key(tab, "PageDown").query["at"] == "2"
    expect(tab.page.get_by_role("button", name=re.compile("^Next"))).to_have_count(1)
    assert press_key(tab, ".").query["step"] == "2"
    assert tab.click_control("Back").query["step"] == "1"
    for _ in range(12):
        tab.page.keyboard.press("PageDown")
    expect(answer).to_be_visible()
    expect(hint).to_have_text("The end")
    assert int(tab.wait_until_idle().query["step"]) > 3


def test_rapid_presses_are_all_applied_without_a_blank_frame(open_app):
    steps = [create_step(f"{path}?n={number}&eta=0.25") for number, path in enumerate(["compare", ""] * 3, 501)]
    tab = open_app(build_lesson_link(*steps))
    tab.page.evaluate(COUNT_BLANK_FRAMES)
    for _ in range(5):
        tab.page.keyboard.press("PageDown")
    tab.assert_text("Step 6 of 6")
    tab.wait_until_idle().get_slider("eta").press("ArrowRight")
    assert (tab.wait_until_idle().query["eta"], tab.query["at"]) == ("0.26", "6")
    assert (press_key(tab, "PageUp").query["eta"], tab.query["at"]) == ("0.25", "5")
    tab.page.locator(".step-note").click()
    assert press_key(tab, "ArrowRight").query["at"] == "6"
    assert tab.page.evaluate("blankFrameCount") == 0
    tab.assert_matches_reload()
    assert "lesson" not in tab.click_control("Leave the lesson", "link").query and tab.query["n"] == "506"


def test_open_answer_is_closed_in_the_next_lesson(open_app):
    tab = open_app(build_lesson_link(create_step(note="שלום $n$.", question="Who?", answer="Nobody.")))
    expect(tab.page.locator(".step-note")).to_have_css("direction", "rtl")
    expect(tab.page.locator(".step-note math")).to_have_css("direction", "ltr")
    tab.page.get_by_text("Show the answer").click()
    expect(tab.page.locator(ANSWER)).to_be_visible()
    tab.follow_link("?lesson=lecture&at=1").assert_text("Step 1 of 11")
    expect(tab.page.locator(ANSWER)).to_have_count(1)
    expect(tab.page.locator(ANSWER)).to_be_hidden()


def test_editor_builds_shares_and_copies_a_lesson(open_app):
    tab = open_app().enter_value("n", "7211")
    add_view(tab, "<b>One</b>")
    tab.click_control("Close").click_control("Compare", "link")
    add_view(tab, "Two $x$")
    tab.page.get_by_label("Question").fill("Why?")
    expect(tab.page.locator(".step-preview math")).to_be_visible()
    tab.page.get_by_label("The page’s usual ones").uncheck()
    tab.page.locator('.step-controls [value="M"]').check()
    tab.click_control("Add a click").page.get_by_label("Setting", exact=True).select_option("M")
    tab.page.get_by_label("New value").fill("9")
    tab.click_control("Move up").load_url("tolerance")  # a reload
    add_view(tab, "Three")
    tab.click_control("Delete step").click_control("Delete step")
    expect_steps(tab, "Two $x$")
    expect_steps(tab.click_control("Undo").click_control("Undo"), "Two $x$", "<b>One</b>", "Three")
    link = get_lesson_link(tab)
    tab.click_control("Play it", "link").assert_text("Why?")

    student = open_app(link)
    student.assert_text("In its author’s words")
    assert "/compare" in student.page.url
    expect(student.page.locator('[type="range"]:visible')).to_have_attribute("name", "M")
    student.page.keyboard.press("PageDown")
    student.page.wait_for_url(re.compile("[?&]M=9&"))
    student.press_lesson_next().assert_text("<b>One</b>")
    expect(student.get_input("n")).to_have_value("7211")
    add_view(student, "Mine")
    student.click_control("Close").click_control("Edit a copy").click_control("Delete step").click_control(
        "Close"
    ).click_control("Edit a copy")
    expect_drafts(student, "1. Untitled (1 step)", "2. Untitled (2 steps)", "3. Untitled (3 steps)")
    student.page.get_by_label("Lesson", exact=True).and_(student.page.locator("select")).select_option(index=0)
    expect_steps(student, "Mine")


def test_legacy_drafts_are_listed_and_two_tabs_keep_both_edits(open_app):
    legacy = {
        "lesson": {"title": "New", "steps": [create_step(note="Pay $a$.")]},
        "earlier": {"title": "Old", "steps": [create_step(), create_step()]},
    }
    first = open_editor(
        open_app(script=f"localStorage.setItem('oracle-bounds:draft', {json.dumps(json.dumps(legacy))})")
    )
    expect_drafts(first, "1. Old (2 steps)", "2. New (1 step)")
    second = type(first)(first.page.context.new_page(), first.base).load_url("compare")
    add_view(second, "Second tab")
    first.page.get_by_label("Question").fill("First tab")
    expect_steps(first, "Pay $a$.", "Second tab")
    second.click_control("Pay $a$.")
    expect(second.page.get_by_label("Question")).to_have_value("First tab")
    expect_drafts(second, "1. Old (2 steps)", "2. New (2 steps)")
    get_lesson_link(second)
    second.click_control("Play it", "link").assert_text("Pay $a$.")


def test_editor_survives_a_text_selection_and_a_reconnection(open_tab, server):
    tab = open_tab(server.url)
    add_view(tab, "A note")
    get_lesson_link(tab)
    box = tab.page.get_by_label("Note").bounding_box()
    tab.page.mouse.move(box["x"] + 50, box["y"] + 10)
    tab.page.mouse.down()
    tab.page.mouse.move(2, 2, steps=3)
    tab.page.mouse.up()
    expect(tab.page.locator("dialog.editor")).to_be_visible()

    set_connection_state = "(app, state) => { app.dataset.testConnectionState = state }"
    tab.page.locator(".stApp").evaluate(set_connection_state, "PINGING_SERVER")
    tab.page.get_by_label("Note").fill("Typed offline")
    tab.page.wait_for_timeout(400)  # longer than the editor's debounce, whose request is dropped
    tab.page.locator(".stApp").evaluate(set_connection_state, "CONNECTED")
    get_lesson_link(tab)
    tab.click_control("Play it", "link").assert_text("Typed offline")


def test_lesson_file_round_trips_and_plays_beyond_the_link_limit(open_app):
    generator = random.Random(0)
    notes = [generate_prose(generator, 60) for _ in range(60)]
    steps = [
        create_step(f"compare?n={number}", note, controls=None, actions=[]) for number, note in enumerate(notes, 1)
    ]
    lesson = {"format": 2, "title": "Long", "has_math": True, "steps": steps}
    tab = open_editor(open_app())
    for text in ("n,M", json.dumps(lesson)):
        with tab.page.expect_file_chooser() as chooser:
            tab.click_control("Open a file")
        chooser.value.set_files({"name": "a.json", "mimeType": "application/json", "buffer": text.encode()})
        tab.assert_text("it is not valid JSON" if text == "n,M" else "too long for a link")
    assert json.loads(tab.download_file("Save to a file")) == lesson
    tab.click_control("Play it").assert_text("Step 1 of 60")
    for _ in range(3):
        tab.page.keyboard.press("PageDown")
    tab.assert_text("Step 4 of 60")
    tab.assert_matches_reload()
    tab.page.get_by_text("Step 4 of 60").click()
    tab.click_control("60").assert_text(notes[-1])
    assert tab.query["n"] == "60"
    expect_drafts(tab.click_control("Edit a copy"), "1. Long (60 steps)", "2. Long (60 steps)")


def test_handout_prints_every_step_with_optional_answers(open_app):
    reveal = [{"key": "truth", "value": "1"}]
    steps = [create_step("models?n=30&truth=0", "First $n$.", question="Who?", answer="Nobody.", actions=reveal)]
    steps += [create_step(page.path, f"On {page.title}.") for page in SITE.listed_pages]
    tab = open_app(build_lesson_link(*steps) + "&present=1")
    tab.page.keyboard.press("Control+p")
    expect(tab.page.locator('[data-action="print-handout"]')).to_be_enabled(timeout=90_000)
    tab.assert_text("Students cannot open this link")
    assert len(re.findall(rb"/Type /Page\b", tab.page.pdf(format="A4"))) >= len(steps) / 4
    tab.page.emulate_media(media="print")
    expect(tab.page.locator(".app :is(button, input, select, summary, .notice):visible")).to_have_count(0)
    expect(tab.page.locator(".handout .qr:visible")).to_have_count(len(steps))
    expect(tab.page.locator(".handout img:visible")).to_have_count(len(steps))
    expect(tab.page.get_by_text("Nobody.").locator("visible=true")).to_have_count(0)
    tab.page.emulate_media(media="screen")
    tab.page.get_by_label("Include the answers").check()
    expect(tab.page.locator(".handout img:visible")).to_have_count(len(steps) + 1)
    expect(tab.page.locator(".handout .step-answer")).to_be_visible()
    tab.click_control("Close").assert_text("Step 1 of")
    expect(tab.page.locator(".plot:visible")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("name", ["hoeffding", "squared"])  # together they hold every step of "lecture"
def test_clicker_alone_plays_a_lecture_whose_plots_fill_half_the_screen(open_tab, server, name):
    steps = SITE.lessons[name].build_steps()
    tab, opened_answers, failures = open_tab(server.url, f"?lesson={name}&present=1"), set(), []
    for _ in range(10 * len(steps)):
        slide, number = tab.page.evaluate(MEASURE_SLIDE), int(tab.query["at"])
        if slide["plot_fraction"] < 0.5 or slide["overflow"] > 2:
            failures.append((number, slide))
        if tab.page.locator(ANSWER).is_visible():
            opened_answers.add(number)
            last_action = steps[number - 1].actions[-1:]
            assert [tab.query[action.key] for action in last_action] == [action.value for action in last_action]
        if slide["hint"] == "The end":
            break
        tab.page.keyboard.press("PageDown")
        if slide["hint"] == "The QR code":
            expect(tab.page.get_by_role("textbox", name="Link", exact=True)).to_have_value(re.compile("seed=random"))
            tab.page.keyboard.press("PageDown")
        elif tab.page.evaluate("document.querySelector('.app.playing') !== null"):
            tab.page.keyboard.press("PageDown")  # skips to the end of the animation
        tab.wait_until_idle()
    assert failures == []
    assert opened_answers == {number for number, step in enumerate(steps, 1) if step.answer}


def test_phone_shows_the_chart_and_the_first_slider_of_each_introductory_step(open_tab, server):
    tab = open_tab(server.url, screen="phone")
    for number, step in enumerate(SITE.lessons["start"].build_steps(), 1):
        if step.controls:
            tab.follow_link(f"?lesson=start&at={number}").assert_text(f"Step {number} of")
            expect(tab.page.locator(".plot:visible")).to_be_in_viewport(ratio=1)
            expect(tab.get_slider(step.controls[0])).to_be_in_viewport(ratio=1)


def test_landscape_phone_shows_the_first_lessons_chart(open_app):
    tab = open_app("?lesson=start", screen="sideways")
    expect(tab.page.locator(".plot:visible")).to_be_in_viewport(ratio=0.9)
