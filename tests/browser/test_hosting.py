import contextlib
import random
import re
import shutil
import string
import subprocess
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

from oracle_ui.framework.lesson import Lesson, Step
from oracle_ui.server.lessons import codec
from tests.harness import ROOT, Server, find_free_port, wait_until_healthy


@pytest.fixture(scope="module")
def proxy(browser, tmp_path_factory):
    """The shipped nginx config on loopback ports, below an operator's own header and log, with a course site beside it."""
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("the hosting tests (sudo apt-get install nginx-light)")
    directory, port, course_port = tmp_path_factory.mktemp("nginx"), find_free_port(), find_free_port()
    with contextlib.ExitStack() as stack:
        replicas = [stack.enter_context(Server(sub_path="bounds")) for _ in range(3)]
        ports = (replica.port for replica in replicas)
        config = re.sub(r":850\d", lambda _: f":{next(ports)}", (ROOT / "hosting/nginx.conf").read_text())
        temp_paths = "".join(
            f"{kind}_temp_path {directory};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (directory / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {directory}/pid; events {{}} http {{ {temp_paths}\n"
            f"access_log {directory}/access.log; add_header Strict-Transport-Security max-age=60;\n"
            + config.replace("listen 80", f"listen 127.0.0.1:{port}").replace("/var/log/nginx", str(directory))
            + f"server {{ listen 127.0.0.1:{course_port}; default_type text/html; return 200 Course; }} }}"
        )
        process = subprocess.Popen([nginx, "-c", directory / "nginx.conf", "-e", directory / "error.log"])
        stack.callback(process.wait)
        stack.callback(process.terminate)
        url = f"http://127.0.0.1:{port}/bounds/"
        wait_until_healthy(url + "_stcore/health", process)
        yield SimpleNamespace(url=url, course_port=course_port, replicas=replicas, log_directory=directory)


def test_proxy_keeps_operator_headers_and_pins_browser_to_one_replica(browser, proxy):
    with browser.new_context() as context:
        responses = [context.request.get(proxy.url + "pinned") for _ in range(12)]
    assert {response.headers["strict-transport-security"] for response in responses} == {"max-age=60"}
    log = (proxy.log_directory / "oracle-bounds.log").read_text()
    assert len(set(re.findall(r'/pinned" .* (127\.0\.0\.1:\d+)', log))) == 1


def test_deep_link_drag_and_downloads_through_proxy(open_tab, proxy):
    tab = open_tab(proxy.url, "tolerance?n=7211")
    tab.assert_text("bound 0.1500")
    tab.press_slider("n")
    tab.move_pointer("n", 0)
    tab.assert_text("That says nothing")
    tab.page.mouse.up()
    tab.wait_until_idle().click_control("Share")
    assert tab.read_field("Link").startswith(proxy.url + "tolerance?n=1&")
    assert b"<svg" in tab.download_file("Chart 2 as SVG") and b"qualifies,2,0.17" in tab.download_file("Chart 2 as CSV")


def test_longest_lesson_link_passes_proxy_and_is_not_logged(open_tab, proxy):
    rng = random.Random(0)
    steps = [Step("compare?n=9", "".join(rng.choices(string.ascii_letters, k=500))) for _ in range(15)]
    encoded_lesson = codec.encode_lesson(Lesson("Long", steps))
    assert 7300 < len(encoded_lesson) < 7900
    open_tab(proxy.url, f"?lesson={encoded_lesson}").press_lesson_next().assert_matches_reload()
    logs = "".join(file.read_text() for file in proxy.log_directory.glob("*.log"))
    assert "/bounds/compare" in logs and encoded_lesson[:40] not in logs


@pytest.mark.parametrize("course_host", ["127.0.0.1", "localhost"], ids=["another origin", "another site"])
def test_iframe_embedding(browser, open_tab, proxy, course_host):
    snippet = open_tab(proxy.url, "compare?n=900&slopes=0").click_control("Share").read_field("For a course site")
    with browser.new_context() as context:
        course = context.new_page()
        course.goto(f"http://{course_host}:{proxy.course_port}/")
        course.set_content(snippet)
        frame = course.frame_locator("iframe")
        expect(frame.locator(".plot").first).to_contain_text("0.1012")
        frame.locator("#input-n").fill("1800")
        frame.get_by_role("link", name="Tolerance").click()
        expect(frame.locator(".plot").first).to_contain_text("bound 0.1215")
        assert "embed=true" in course.frames[1].evaluate("location.search")


def test_open_page_fails_over_to_another_replica(open_tab, proxy):
    tab = open_tab(proxy.url).enter_value("n", "7211")
    tab.page.evaluate("window.notReloaded = true")

    def count_connections(replica):
        return sum(c.status == "ESTABLISHED" for c in psutil.Process(replica.process.pid).net_connections())

    with tab.page.expect_websocket():
        max(proxy.replicas, key=count_connections).stop()
    assert tab.wait_until_idle().enter_value("M", "6").query["n"] == "7211" and tab.page.evaluate("window.notReloaded")
    tab.assert_matches_reload()


def test_streamlit_host_reports_unknown_path(open_tab, server):
    tab = open_tab(server.url, "tolerence?epsilon=0")
    tab.assert_text("tolerence")
    expect(tab.root).to_have_attribute("data-page", "")
    assert tab.enter_value("M", "6").query["epsilon"] == "0"


def test_streamlit_host_reports_unsupported_browser(open_tab, server):
    tab = open_tab(server.url, script="delete window.MathMLElement", wait=False)
    tab.page.goto(server.url)
    expect(tab.page.get_by_role("alert")).to_contain_text("it lacks MathML. Use Safari 16.4, Chrome 112, Firefox 114")
