import json
import re
import subprocess
import sys
import zipfile
import zlib

import pytest

from scripts.site import build, dependencies, plotly_js
from scripts.site.bundles import read_directory
from tests.harness import ROOT
from tests.site.helpers import copy_source
from tests.static_host import build_site_once

pytestmark = pytest.mark.browser  # shares one build with the browser tests


def list_bundle_files(*bundles):
    names = []
    for bundle in bundles:
        [file] = build_site_once().glob(f"files/*-{bundle}.bin")
        content = zlib.decompress(file.read_bytes())
        names += [name for name, _ in json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")])]
    return names


def run_build(output_directory, source_directory, **options):
    command = [sys.executable, "-m", "scripts.site", output_directory]
    return subprocess.run(command, cwd=source_directory, capture_output=True, text=True, **options)


def test_every_library_module_is_in_exactly_one_bundle():
    shipped = list_bundle_files("python", "numpy", "deferred", "fallback", "excel", "parquet")
    modules = [re.sub(r"\.pyc$", ".py", name) for name in shipped if name.endswith((".py", ".pyc", ".so"))]
    archives = [dependencies.fetch_node_modules() / "pyodide/python_stdlib.zip", *dependencies.fetch_wheels()]
    names = [name for archive in archives for name in zipfile.ZipFile(archive).namelist()]
    modules.remove("compile_cache.py")
    assert sorted(modules) == sorted(name for name in names if name.endswith((".py", ".so")) and "/tests/" not in name)


def test_startup_bundles_hold_bytecode_only():
    shipped = list_bundle_files("python", "numpy", "app", "deferred")
    assert [name for name in shipped if name.endswith(".py")] == []
    assert {"encodings/cp1252.pyc", "encodings/mac_roman.pyc", "segno/encoder.pyc", "csv.pyc"} <= set(shipped)


def test_script_bundles_are_reproducible():
    [script_directory] = [path for path in build_site_once().glob("files/*") if path.is_dir()]
    assert build._build_scripts() == read_directory(script_directory)


def test_plotly_js_is_trimmed_from_python_package_version():
    [file] = build_site_once().glob("files/*/frontend/plotly.bin")
    shipped, full_source = zlib.decompress(file.read_bytes()).decode(), plotly_js.read_full_source()
    version = re.search(r"plotly\.js v(\S+)", full_source)[1]
    assert f'"{version}"' in shipped and "MIT license" in shipped
    assert len(shipped) < len(full_source) / 3


def test_no_file_is_gzip_or_contains_build_path():
    """Servers forbid gzip files or add a Content-Encoding to them, by extension or by magic number."""
    for file in build_site_once().rglob("*.*"):
        content = file.read_bytes()
        assert file.suffix in {".html", ".js", ".css", ".bin", ".woff2", ".svg", ".txt", ".md"}
        assert not content.startswith(b"\x1f\x8b")
        if file.suffix == ".bin" and not file.stem.endswith("-page"):
            content = zlib.decompress(content)
        assert str(ROOT / "pages").encode() not in content


def test_build_reports_missing_npm(tmp_path):
    source = copy_source(tmp_path)
    (source / ".cache").unlink()
    result = run_build(tmp_path / "site", source, env={"PATH": str(tmp_path)})
    assert result.returncode == 1
    assert result.stderr == "The site needs npm, which was not found. Install Node.js 20 or later, with its npm.\n"


def test_build_fails_if_page_raises_in_pyodide(tmp_path):
    build_site_once()
    source = copy_source(tmp_path)
    with (source / "oracle_ui/server/session.py").open("a") as file:
        file.write("\nSession._load_page = lambda *_: __import__('pandas')\n")
    result = run_build(tmp_path / "site", source)
    assert result.returncode == 1 and "No module named 'pandas'" in result.stderr
    assert not (tmp_path / "site").exists()
