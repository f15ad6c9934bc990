"""Downloads the pinned npm packages and wheels into .cache/, and runs the build's external programs."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
CACHE_DIRECTORY = ROOT / ".cache" / "site"

NPM_PACKAGES = ["pyodide@314.0.8", "esbuild@0.28.2"]
WHEELS = [
    "numpy==2.6.0",
    "segno==1.6.6",
    "cachetools==8.0.5",
    "latex2mathml==3.81.1",
    "python-calamine==0.12.0",
    "arro3-core==0.9.1",
    "arro3-io==0.9.1",
]
BROWSER_TARGET = "--target=safari16.4,chrome112,firefox114"
PYODIDE_PLATFORM = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"]


class BuildError(Exception):
    """A build failure that the user can fix. Its message is printed without a traceback."""


def run_program(program: str, *arguments: str | Path, cwd: str | None = None) -> None:
    executable = shutil.which(program)
    if not executable:
        raise BuildError(f"The site needs {program}, which was not found. Install Node.js 20 or later, with its npm.")
    result = subprocess.run([executable, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        raise BuildError(f"{Path(program).name} failed:\n{result.stdout}{result.stderr}")


def run_esbuild(*arguments: str | Path, cwd: str | None = None) -> None:
    run_program(str(fetch_node_modules() / ".bin" / "esbuild"), "--minify", "--charset=utf8", *arguments, cwd=cwd)


def fetch_node_modules() -> Path:
    def install_packages(directory: Path) -> None:
        run_program(
            "npm",
            "install",
            "--prefix",
            directory,
            "--no-package-lock",
            "--ignore-scripts",
            "--no-audit",
            *NPM_PACKAGES,
        )

    return _ensure_cached("npm", NPM_PACKAGES, install_packages) / "node_modules"


def fetch_wheels() -> list[Path]:
    def download_wheels(directory: Path) -> None:
        options = ["--no-deps", "--only-binary=:all:", *PYODIDE_PLATFORM]
        run_program(sys.executable, "-m", "pip", "download", "--dest", directory, *options, *WHEELS)

    return sorted(_ensure_cached("wheels", WHEELS + PYODIDE_PLATFORM, download_wheels).glob("*.whl"))


def compute_content_hash(*contents: bytes) -> str:
    digest = hashlib.sha256()
    for content in contents:
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]


def _ensure_cached(name: str, pins: list[str], populate: Callable[[Path], None]) -> Path:
    """Return the cache directory for `pins`. It is renamed into place, so it is never seen incomplete."""
    directory = CACHE_DIRECTORY / f"{name}-{compute_content_hash(' '.join(pins).encode())}"
    if not directory.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=CACHE_DIRECTORY) as temporary_directory:
            staging_directory = Path(temporary_directory, name)
            staging_directory.mkdir()
            populate(staging_directory)
            if not directory.exists():  # a concurrent build may have finished first
                staging_directory.rename(directory)
    return directory
