import contextlib
import io
import re
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

import oracle_core
from tests.app.client import Client
from tests.harness import ROOT

DOCUMENTS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def list_frontend_files(*suffixes):
    return [path for name in ("oracle_ui", "pages") for path in (ROOT / name).rglob("*") if path.suffix in suffixes]


def run_npm(*arguments, stdin=None):
    if not shutil.which("npm") or not (ROOT / "node_modules").exists():
        pytest.skip("the JavaScript and CSS checks (sudo apt-get install npm)")
    return subprocess.run(["npm", "--silent", *arguments], cwd=ROOT, input=stdin, capture_output=True, text=True)


def test_only_streamlit_host_scripts_mention_streamlit_dom():
    for path in list_frontend_files(".js", ".css"):
        if not path.is_relative_to(ROOT / "oracle_ui/hosts"):
            assert not re.search(r"(?i:streamlit)|\.st[A-Z]\w+ ", path.read_text("utf-8")), path


def test_javascript_imports_have_no_cycle():
    imports = {
        path: {(path.parent / name).resolve() for name in re.findall(r'(?:from |import\()"(\.[^"]+)"', path.read_text("utf-8"))}
        for path in list_frontend_files(".js")
    }  # fmt: skip
    assert any(imports.values())
    TopologicalSorter(imports).prepare()  # raises CycleError


@pytest.mark.slow
def test_pages_run_without_libraries_that_pyodide_lacks():
    code = """
import json, sys, zlib
sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "scipy", "streamlit", "plotly"]))
from oracle_ui.server.session import Session
from pages.site import SITE
for page in SITE.pages:
    for request in (None, {"prefetch": "delta", "share": True, "export": "1", "format": "csv"}):
        reply = Session(SITE).handle_request(page.path, "", request).reply
        assert "error" not in json.loads(zlib.decompressobj().decompress(reply[4:]))
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_javascript_and_css_pass_formatter_and_linters():
    result = run_npm("run", "check")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "command, lines",
    [
        (
            "stylelint --formatter=unix --stdin-filename=pages/probe.css",
            ["a:has(b) { top: 0 }", "b { grid-template-rows: subgrid }", "i { color: color-mix(in srgb, red, tan) }", "p { & b { top: 0 } }"],
        ),
        (
            "eslint --stdin --stdin-filename=pages/probe.js",
            ["Array.of(1).toSorted()", "Promise.withResolvers()", "document.body.checkVisibility()", "document.querySelector('a:has(b)')", "new Map().keys().map(String)", "requestIdleCallback(alert)"],
        ),
    ],
    ids=["css", "javascript"],
)  # fmt: skip
def test_linters_reject_features_newer_than_minimum_browsers(command, lines):
    result = run_npm("exec", "--", *command.split(), stdin="\n".join(lines))
    flagged_lines = {
        int(number) for number in re.findall(r"(?:css:|^ +)(\d+):\d+", result.stdout + result.stderr, re.M)
    }
    assert flagged_lines == set(range(1, len(lines) + 1))


@pytest.mark.parametrize(
    "document", [path for path in DOCUMENTS if "```python" in path.read_text("utf-8")], ids=lambda path: path.name
)
def test_doc_examples_print_their_commented_output(document, tmp_path):
    for code in re.findall(r"```python\n(.*?)```", document.read_text("utf-8"), re.S):
        with contextlib.chdir(tmp_path), contextlib.redirect_stdout(io.StringIO()) as stdout:
            exec(code, {})
        assert stdout.getvalue().splitlines() == re.findall(r"^print\(.*\)  # (.*)", code, re.M)


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_doc_links_resolve_and_show_quoted_numbers(document):
    for line in document.read_text("utf-8").splitlines():
        for link in re.findall(r"\]\(http://127\.0\.0\.1:8501/(\S*?)\)", line):
            client = Client(link)
            assert (
                client.get_text("notices") == ""
                and client.view["charts"]
                and "cannot be opened" not in client.get_text("banner")
            )
            assert [
                number for number in re.findall(r"\*\*([^*]*\d[^*]*)\*\*", line) if number not in client.all_text
            ] == []
        for file in re.findall(r"\]\((?!http)([^)#]+)", line):
            assert (document.parent / file).exists(), file


def test_public_names_are_documented_and_functions_have_examples():
    manual = "".join(document.read_text("utf-8") for document in DOCUMENTS)
    assert [name for name in oracle_core.__all__ if f"`{name}" not in manual] == []
    functions = [getattr(oracle_core, name) for name in oracle_core.__all__ if name[0].islower()]
    assert [function.__name__ for function in functions if ">>> " not in function.__doc__] == []
