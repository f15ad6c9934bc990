import os

import pytest
from playwright.sync_api import sync_playwright

from tests.harness import CHROMIUM


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM["executable_path"]:
        pytest.skip("the browser tests (sudo apt-get install chromium)")
    with sync_playwright() as playwright, playwright.chromium.launch(**CHROMIUM) as chromium:
        yield chromium


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[-1]}"
    return report


def pytest_unconfigure(config):
    """Print the skip reasons last. Each names what did not run, and the command that installs its dependency."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    skipped = terminal.stats.get("skipped", []) if terminal else []
    reasons = sorted({report.longrepr[-1].removeprefix("Skipped: ") for report in skipped})
    if reasons:
        terminal.write_line(f"SKIPPED {len(skipped)} tests: {'; '.join(reasons)}", yellow=True, bold=True)
