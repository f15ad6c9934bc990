import csv
import io

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.app.upload_client import EVALUATIONS, TABLES
from tests.harness import Server, TcpProxy

ROWS = ["0.2;0.4;0.6", "0.4;0.2;0.4", "0.2;0.4;0.6", "0.4;0.2;0.4", "0.3;0.4;0.5"] * 40
CLEAN_LEAD = "(forest) is at most 31.50 percentage points behind"
DROP_FILES = """files => {
    const dataTransfer = new DataTransfer()
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
    document.querySelector(".lead").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }))
}"""
# From now on, records in `sawExample` whether any frame displays the example.
WATCH_FOR_EXAMPLE = """() => {
    const headline = document.querySelector(".headline")
    function checkFrame() {
        window.sawExample ||= headline.innerText.includes("An example")
        requestAnimationFrame(checkFrame)
    }
    checkFrame()
}"""


def upload_bytes(page, content, name="t.csv"):
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def click_answers(page, *names):
    for name in names:
        page.get_by_role("button", name=name).click()


def type_answer(tab, label, text):
    tab.page.get_by_label(label, exact=True).fill(text)
    tab.page.get_by_label(label, exact=True).press("Enter")
    tab.wait_until_idle()


def certify_scores(tab):
    upload_bytes(tab.page, (TABLES / "scores.csv").read_bytes())
    click_answers(tab.page, "Scores higher", "Confirm")
    tab.assert_text(CLEAN_LEAD)
    return tab


def test_dropped_workbook_takes_two_clicks(open_app, host):
    workbook = io.BytesIO()
    pd.read_csv(TABLES / "labels.csv").to_excel(workbook, index=False)
    tab = open_app("your_data")
    tab.assert_text("never written to disk" if isinstance(host, Server) else "never leave this device")
    tab.page.evaluate(DROP_FILES, [["labels.xlsx", list(workbook.getvalue())]])
    tab.assert_text("12 rows")
    tab.page.get_by_role("button", name="Predictions beside").dblclick()
    click_answers(tab.page, "Confirm")
    tab.assert_text(CLEAN_LEAD)
    expect(tab.lead).to_be_in_viewport()
    tab.page.evaluate("() => { const now = Date.now; Date.now = () => now() + 60_000 }")  # Share now resynchronizes
    python = tab.click_control("Share").read_field("Python")
    assert "read_predictions('labels.xlsx', truth='y_true', loss='error', models=['forest'," in python


def test_several_files_give_decision(open_app):
    tab = open_app("your_data")
    files = [[path.name, list(path.read_bytes())] for path in sorted((EVALUATIONS / "harness").iterdir())]
    tab.page.evaluate(DROP_FILES, files)
    click_answers(tab.page, "“resps”", "Undo", "“exact_match”", "with “strict”", "Scores higher", "Confirm")
    tab.assert_text("2 files: the pick’s success rate was 75.00% on 12 rows")
    tab.click_control("Against a baseline").page.get_by_label("Baseline", exact=True).select_option(label="beta")
    tab.assert_text("“alpha” may be up to")
    tab.click_control("Rows needed").assert_text("rows like these, in all, would reach")

    directory = EVALUATIONS / "file_per_model"
    tab.page.locator("[type=file]").set_input_files([directory / "alpha.csv", directory / "beta.csv"])
    click_answers(tab.page, "Predictions beside")
    with tab.page.expect_file_chooser() as picker:
        click_answers(tab.page, "Add a truth file")
    picker.value.set_files(directory / "solution.csv")
    tab.assert_text("2 models on 12 observations")
    tab.click_control("Confirm and certify").assert_text("3 files: the pick’s error rate was 25.00% on 12 rows")


def test_upload_survives_navigation_but_not_reload(open_app):
    tab = open_app("your_data?model=9")
    upload_bytes(tab.page, "\r\n".join(["g1;gé;g3", *ROWS]).replace(".", ",").encode())
    click_answers(tab.page, "Losses lower")
    type_answer(tab, "or L =", "0.5")
    tab.assert_text("Row 1 (line 2), column “g3”: 0.6 is above L = 0.5")
    type_answer(tab, "or L =", "1")
    tab.click_control("Confirm and certify").assert_text("With 95% confidence, your pick (g1) is at most")
    tab.page.get_by_label("Your pick", exact=True).select_option(label="gé")
    tab.assert_text("With 95% confidence, your pick (gé) is at most 0.0543 behind the best of these 3 models")
    assert tab.wait_until_idle().query == {
        "delta": "0.05",
        "model": "best",
        "baseline": "1",
        "goal": "auto",
        "source": "own",
    }

    tab.page.evaluate(WATCH_FOR_EXAMPLE)
    tab.click_control("Compare", "link").click_control("Your data", "link").assert_text("(gé) is at most 0.0543")
    tab.follow_link("your_data").assert_text("(gé) is at most 0.0543")
    assert tab.wait_until_idle().query["source"] == "own" and not tab.page.evaluate("window.sawExample")

    tab.page.reload()
    tab.assert_text("Your table is needed again")
    certify_scores(tab).page.get_by_role("button", name="Remove").dblclick()
    tab.assert_text("An example")


def test_pasted_predictions_are_scored(open_app):
    tab = open_app("your_data").click_control("Paste")
    tab.page.get_by_label("The table's cells").fill("y\tf\tg\n1\t0.5\t-1\n-1\t-1\t0")
    click_answers(tab.page, "Read it", "Predictions beside", "Squared error")
    type_answer(tab, "from", "-1")
    type_answer(tab, "to", "1")
    tab.click_control("Confirm and certify")
    expect(tab.page.get_by_label("Every model")).to_contain_text("f0.1250yesyour pickg2.5000")


def test_phone_shows_errors_in_viewport_and_resets_options_for_next_file(open_app, tmp_path):
    tab = open_app("your_data", screen="phone")
    with open(tmp_path / "large.csv", "wb") as file:
        file.truncate(51 * 2**20)
    tab.page.locator("[type=file]").set_input_files(tmp_path / "large.csv")
    expect(tab.page.get_by_text("has 51 MB, and the limit is 50 MB")).to_be_in_viewport()

    upload_bytes(tab.page, "\n".join(["é;b;c", *ROWS]).encode("cp1252"))
    expect(tab.page.locator(".refusal")).to_be_in_viewport(ratio=1)
    tab.page.get_by_text("More options").click()
    tab.page.get_by_label("Encoding", exact=True).select_option(label="Windows (Western)")
    type_answer(tab, "Rows to skip at the end", "3")
    tab.click_control("Losses lower is better").click_control("1").click_control("Confirm and certify").assert_text(
        "on 197 rows"
    )

    upload_bytes(tab.page, "\n".join(["é;b;c", *ROWS]).encode(), "next.csv")
    tab.assert_text("200 rows, 3 columns")
    expect(tab.page.get_by_role("button", name="Losses lower")).to_have_attribute("aria-pressed", "false")
    expect(tab.page.locator("#answer-skip_footer")).to_have_value("")
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.click_control("Use the previous file’s answers").click_control("Confirm and certify").assert_text("on 200 rows")


def test_names_stay_text(open_app):
    names = ["<b>x</b>", "$a$", "[x](y)", "=1+1", "⟦a¦b⟧&"]
    tab = open_app("your_data")
    upload_bytes(tab.page, "\n".join([";".join(names), *(f"{row};0.8;0.9" for row in ROWS)]).encode())
    tab.click_control("Losses lower is better").click_control("1").click_control("Confirm and certify").assert_text(
        "(<b>x</b>) is at most"
    )
    expect(tab.page.locator(".plot").first.locator(".ytick")).to_have_text(names)
    rows = list(csv.DictReader(io.StringIO(tab.download_file("Download CSV").decode("utf-8-sig"))))
    assert [row["model"] for row in rows] == ["<b>x</b>", "$a$", "[x](y)", "'=1+1", "⟦a¦b⟧&"]
    assert float(rows[0]["empirical_risk"]) == pytest.approx(0.3)


def test_upload_is_resent_to_restarted_server(open_tab):
    with Server() as server:
        tab = certify_scores(open_tab(server.url, "your_data"))
        tab.page.evaluate(WATCH_FOR_EXAMPLE)
        server.stop()
        tab.assert_text("Connection lost")
        server.start()
        expect(tab.page.locator(".connection-lost")).to_be_hidden(timeout=70_000)
        tab.wait_until_idle().enter_value("delta", "0.5").enter_value("delta", "0.05").assert_text(CLEAN_LEAD)
        assert not tab.page.evaluate("window.sawExample")


def test_slow_upload_shows_progress_and_can_be_cancelled(open_tab, server):
    with TcpProxy(server, round_trip=0.3) as network:
        tab = open_tab(network.url, "your_data")
        upload_bytes(tab.page, "\n".join(["a;b;c", *ROWS * 2000]).encode())
        expect(tab.page.get_by_role("progressbar")).to_be_visible()
        tab.click_control("Cancel").assert_text("Stopped reading t.csv")
        tab.click_control("Continue").assert_text("400,000 rows")


def test_upload_works_in_cross_origin_iframe(browser, host):
    with browser.new_context() as context:
        parent = context.new_page()
        parent.goto(host.url.replace("127.0.0.1", "localhost") + "_stcore/health")  # any page of another origin
        parent.set_content(f'<iframe src="{host.url}your_data?embed=true" width="1200" height="700"></iframe>')
        frame = parent.frame_locator("iframe")
        expect(frame.locator(".app[aria-busy=false] .headline")).to_contain_text("An example", timeout=60_000)
        upload_bytes(frame, (TABLES / "labels.csv").read_bytes())
        click_answers(frame, "Predictions beside", "Confirm")
        expect(frame.locator(".lead")).to_contain_text(CLEAN_LEAD)


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux can limit another process.")
def test_large_upload_is_never_written_to_disk(open_tab):
    with Server() as server:
        tab = open_tab(server.url, "your_data")
        psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))  # any write to a file now fails
        upload_bytes(tab.page, "\n".join(["a;b;c", *ROWS * 1000]).encode())
        tab.click_control("Losses lower is better").click_control("1").click_control("Confirm and certify").assert_text(
            "on 200,000 rows"
        )
