import csv
import io

from playwright.sync_api import expect


def submit_text(field, text):
    field.fill(text)
    field.press("Enter")


def test_assignment_from_lecturer_to_student(open_app):
    tab = open_app("homework").enter_value("assignment", "Homework 1 ")
    page = tab.page
    page.get_by_label("The floor").uncheck()
    tab.wait_until_idle()
    page.locator("#id-list").fill("Student ID\nAB 123\ncd456")
    _, row, _ = csv.reader(io.StringIO(tab.download_file("Download the key").decode("utf-8-sig")))
    assert row[1] == "63327466"  # the same on every host
    tab.assert_text("Students cannot open this link")
    page.goto(tab.wait_until_idle().read_field("Link for students"))
    submit_text(page.get_by_label("Your student ID"), "ab123")
    problems = page.locator(".problems > li")
    expect(problems).to_have_count(11)
    submit_text(problems.nth(0).locator("input"), row[2])
    tab.assert_text("1 of 11")
    submit_text(problems.nth(1).locator("input"), "4^2")
    tab.assert_text("Not yet")
    problems.nth(2).locator("input").fill("0.12")

    page.reload()
    tab.assert_text("1 of 11")
    expect(problems.nth(2).locator("input")).to_have_value("0.12")
    expect(page.locator(".worked-solution")).to_have_count(1)
    tab.click_control("Give up and see the solution")
    expect(page.locator(".worked-solution")).to_have_count(2)
    assert "ab123" not in page.url
    page.get_by_role("link", name="See it on the page").first.click()
    page.wait_for_selector(".plot .trace")
    page.go_back()
    tab.assert_text("1 of 11")

    tab.click_control("Change ID")
    submit_text(page.get_by_label("Your student ID"), "cd456")
    expect(problems.nth(0).locator("input")).to_have_value("")
    tab.assert_text("0 of 11")


def test_exercise_gives_feedback_and_hides_answer(open_app):
    page = open_app().page
    page.get_by_text("Questions", exact=True).click()
    question = page.get_by_role("listitem").filter(has_text="What multiplies")
    expect(question.get_by_text("5.3333")).to_be_hidden()
    for answer, feedback in (("8/3", "now divide by"), ("<i>", "“<i>” is not a number"), ("5 1/3", "Right")):
        submit_text(question.get_by_label("Coefficient"), answer)
        expect(question).to_contain_text(feedback)
    question.get_by_text("Answer").click()
    expect(question.get_by_text("5.3333")).to_be_visible()
    question.get_by_role("link", name="Show me").click()
    expect(page.locator("#input-eta")).to_have_value("0.5")
    expect(page.locator(".lead")).to_be_in_viewport()
