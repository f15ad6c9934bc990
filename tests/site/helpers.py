import shutil
import threading
from pathlib import Path

from tests.harness import ROOT

EXAMPLE_QUERY = "?n=500&M=5&delta=0.1&epsilon=0&eta=0.25&B=0.5&r_star=0.05"  # its bound is 0.1320
DEFAULT_BOUND = "0.1453"
STARTUP_BUNDLES = {"interpreter", "python", "numpy", "app", "deferred"}


def list_fetched_bundles(site):
    names = {path.removesuffix(".bin").rsplit("-", 1)[-1] for path in site.requests if path.endswith(".bin")}
    return {name for name in names if name != "page" and not name.endswith("plotly")}


def read_requested_file(request):
    return Path(request.translate_path(request.path)).read_bytes()


def fail_requests(site, suffix, status=503):
    site.interceptor = lambda request: request.path.split("?")[0].endswith(suffix) and request.send_content(b"", status)


def block_requests(site, suffix):
    """Delay responses for paths that end in `suffix` until the returned function is called."""
    unblocked = threading.Event()

    def wait_if_blocked(request):
        if request.path.endswith(suffix):
            unblocked.wait(60)

    site.interceptor = wait_if_blocked
    return unblocked.set


def wait_until_cached(tab):
    tab.page.wait_for_function("navigator.serviceWorker.controller?.state === 'activated'")


def locate_status(tab):
    return tab.page.locator("#startup p:visible")


def click_retry(tab):
    tab.page.get_by_role("button", name="Try again").click()
    return tab.wait_until_idle()


def copy_source(directory):
    for name in ("oracle_core", "oracle_ui", "pages", "scripts"):
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    (directory / ".cache").symlink_to(ROOT / ".cache")
    return directory
