import pytest

from tests.browser.conftest import open_tab  # noqa: F401
from tests.site.helpers import copy_source
from tests.static_host import StaticHost, build_site, build_site_once

UNTRACED_IMPORTS = """
def _import_on_edit(self, path, query, request, handle_request=Session.handle_request):
    for name in ("mailbox", "numpy.fft") if request else ():
        __import__(name)
    return handle_request(self, path, query, request)

Session.handle_request = _import_on_edit
"""


@pytest.fixture
def site():
    """A file server for one test, with the site under a sub-path."""
    with StaticHost("course/bounds") as host:
        yield host


@pytest.fixture(scope="session")
def next_release(tmp_path_factory):
    """A build whose Python and JavaScript differ, and in which an edit imports modules that the trace cannot find."""
    build_site_once()
    source = copy_source(tmp_path_factory.mktemp("source"))
    additions = {
        "pages/site/__init__.py": 'object.__setattr__(SITE.get_page(""), "question", "What is new?")',
        "oracle_ui/frontend/start.js": "window.isNew = true",
        "oracle_ui/server/session.py": UNTRACED_IMPORTS,
    }
    for name, code in additions.items():
        with (source / name).open("a") as file:
            file.write(f"\n{code}\n")
    return build_site(source / "site", source)
