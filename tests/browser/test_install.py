import json
import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.harness import ROOT, Server


def run_command(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_command_serves_app_on_loopback(open_tab, tmp_path, route):
    source, target = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".git", ".venv", ".*cache", "node_modules", "__pycache__")
    )
    shutil.rmtree(source / "site", ignore_errors=True)
    if route == "wheel":
        run_command(sys.executable, "-m", "build", "--outdir", tmp_path, source)  # builds the wheel from the sdist
        package = next(tmp_path.glob("*.whl"))
    else:
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
            run_command("git", *command.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    run_command(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, package)
    shutil.rmtree(source)
    assert {path.name.split("-")[0] for path in target.iterdir()} == {
        "bin",
        "oracle_bounds",
        "oracle_core",
        "oracle_ui",
    }
    with Server(command=[target / "bin/oracle-bounds"], cwd=tmp_path, PYTHONPATH=os.fspath(target)) as server:
        listening = [c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        tab = open_tab(server.url, "your_data")
        tab.assert_text("RBF SVM")
        assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(251, 250, 247)"
        tab.follow_link("").assert_text("0.1453")


def test_dockerfile_files_and_command_serve_app(open_tab, tmp_path):
    """Replays the Dockerfile's COPY and CMD instructions without an engine. A last option keeps it on loopback."""
    dockerfile = (ROOT / "Dockerfile").read_text()
    for name in re.findall(r"^COPY (\S+)", dockerfile, re.M):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    _, *arguments = json.loads(re.search(r"^CMD (.*)", dockerfile, re.M)[1])
    with Server(command=[sys.executable, *arguments, "--server.address=127.0.0.1"], cwd=tmp_path) as server:
        open_tab(server.url).assert_text("0.1453")
