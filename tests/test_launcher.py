"""The launcher never looks up the machine's address. The lookups are mocked, and no server starts."""

import json
import os
import re
import subprocess
import sys
import tomllib
from unittest.mock import Mock

import pytest
from streamlit import net_util
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from oracle_ui import cli
from tests.harness import ROOT

HOST = "127.0.0.1:8501"


def test_cross_origin_websocket_triggers_no_address_lookup(monkeypatch):
    lookup = Mock(return_value=None)
    monkeypatch.setattr(net_util, "get_external_ip", lookup)
    monkeypatch.setattr(net_util, "get_internal_ip", lookup)
    monkeypatch.setattr(cli, "_print_url_when_ready", Mock())
    monkeypatch.setattr(sys, "argv", ["oracle-bounds"])
    assert not _is_origin_allowed("https://other.invalid", HOST)
    assert lookup.call_count == 2  # without the launcher, Streamlit calls both
    lookup.reset_mock()

    allowed = []
    origins = ["https://other.invalid", f"http://{HOST}"]
    monkeypatch.setattr(cli.cli, "main", lambda *_, **__: allowed.extend(_is_origin_allowed(o, HOST) for o in origins))
    cli.main()
    assert allowed == [False, True]
    lookup.assert_not_called()


@pytest.mark.parametrize("target", ["run", "dev"])
def test_makefile_starts_server_through_launcher(target):
    commands = subprocess.check_output(["make", "--dry-run", target], cwd=ROOT, text=True)
    assert "-m oracle_ui.cli" in commands and "streamlit" not in commands


def test_dockerfile_and_console_script_start_server_through_launcher():
    [command] = re.findall(r"^(?:CMD|ENTRYPOINT) (.*)", (ROOT / "Dockerfile").read_text(), re.M)
    assert json.loads(command)[:3] == ["python", "-m", "oracle_ui.cli"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["scripts"] == {"oracle-bounds": "oracle_ui.cli:main"}


@pytest.mark.slow
def test_streamlit_host_limits_blas_to_one_thread():
    code = (
        "import oracle_ui.hosts.streamlit, threadpoolctl as t; print({p['num_threads'] for p in t.threadpool_info()})"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True) == "{1}\n"
