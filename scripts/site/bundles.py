"""Splits Python and its libraries into the bundles that oracle_ui/hosts/pyodide/bundles.js downloads.

The modules that trace_imports.py finds in use ship as bytecode: in the start-up bundles if the main page imports them,
otherwise in "deferred". Every other module ships as source in "fallback", which a browser downloads only if one of them
is imported. An incomplete trace therefore costs a download, never a failure.
"""

import json
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import deflate

from .dependencies import ROOT, run_program
from .patches import patch_libraries

APP_PACKAGES = ["pages", "oracle_ui", "oracle_core"]
BUNDLE_BY_PACKAGE = dict.fromkeys(APP_PACKAGES, "app") | {
    "numpy": "numpy",
    "python_calamine": "excel",
    "arro3": "parquet",
}
ON_DEMAND_BUNDLES = ["excel", "parquet", "fallback"]
IGNORE_FRONTEND_FILES = shutil.ignore_patterns("__pycache__", "frontend", "*.js", "*.html", "*.css", "py.typed")

Files = dict[str, bytes]


@dataclass
class TraceResult:
    bundles: dict[str, Files]
    replies: dict[str, bytes]  # by page path: the full page at its defaults


def create_bundles(pyodide_directory: Path, wheels: list[Path]) -> TraceResult:
    with TemporaryDirectory() as temporary_directory:
        staging_directory = Path(temporary_directory)
        library_directory = staging_directory / "library"
        for archive in [pyodide_directory / "python_stdlib.zip", *wheels]:
            _extract_modules(archive, library_directory)
        patch_libraries(library_directory, wheels)
        for package in APP_PACKAGES:
            shutil.copytree(ROOT / package, library_directory / package, ignore=IGNORE_FRONTEND_FILES)
        run_program("node", Path(__file__).with_name("trace_imports.mjs"), pyodide_directory, staging_directory)
        library, startup, deferred, replies = (
            read_directory(staging_directory / name) for name in ("library", "startup", "deferred", "replies")
        )

    bundles = _assign_bundles(library, startup, deferred)
    lock = json.loads((pyodide_directory / "pyodide-lock.json").read_bytes())
    bundles["python"]["pyodide-lock.json"] = json.dumps({"info": lock["info"], "packages": {}}).encode()
    for script in ("pyodide.mjs", "pyodide.asm.mjs"):
        bundles["python"][script] = (pyodide_directory / script).read_bytes()
    bundles["app"]["on-demand.json"] = json.dumps(_index_lazy_modules(bundles), sort_keys=True).encode()
    return TraceResult(bundles, {name.removesuffix(".reply"): reply for name, reply in replies.items()})


def encode_bundle(files: Files) -> bytes:
    """Return the index length, a JSON index and the files, as one compressed stream, which is smaller than a zip."""
    index = json.dumps([[name, len(content)] for name, content in files.items()]).encode()
    return compress_bytes(len(index).to_bytes(4, "little") + index + b"".join(files.values()))


def compress_bytes(content: bytes) -> bytes:
    """Return a zlib stream. libdeflate's level 10 is 4% smaller than zlib's best, and faster."""
    return bytes(deflate.zlib_compress(content, 10))


def read_directory(directory: Path) -> Files:
    files = sorted(file for file in directory.rglob("*") if file.is_file())
    return {file.relative_to(directory).as_posix(): file.read_bytes() for file in files}


def _extract_modules(archive: Path, directory: Path) -> None:
    with zipfile.ZipFile(archive) as contents:
        modules = [name for name in contents.namelist() if name.endswith((".py", ".so"))]
        contents.extractall(directory, [name for name in modules if "/tests/" not in name])


def _assign_bundles(library: Files, startup: Files, deferred: Files) -> dict[str, Files]:
    bundles: dict[str, Files] = {name: {} for name in ["python", *BUNDLE_BY_PACKAGE.values(), "deferred", "fallback"]}
    for name, content in library.items():
        bundle = BUNDLE_BY_PACKAGE.get(name.split("/")[0], "python")
        compiled_name = f"{name}c" if name.endswith(".py") else name
        if compiled_name in startup:
            bundles[bundle][compiled_name] = startup[compiled_name]
        elif bundle == "app" or bundle in ON_DEMAND_BUNDLES:
            bundles[bundle][name] = content
        elif compiled_name in deferred:
            bundles["deferred"][compiled_name] = deferred[compiled_name]
        else:
            bundles["fallback"][name] = content
    return bundles


def _index_lazy_modules(bundles: dict[str, Files]) -> dict[str, str]:
    """Map each module that is absent at start-up, and each of its parent packages, to its bundle."""
    bundle_by_module: dict[str, str] = {}
    for bundle in ["deferred", *ON_DEMAND_BUNDLES]:
        for file in bundles[bundle]:
            parts = file.split(".")[0].removesuffix("/__init__").split("/")
            for depth in range(1, len(parts) + 1):
                bundle_by_module.setdefault(".".join(parts[:depth]), bundle)
    return bundle_by_module
