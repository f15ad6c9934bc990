"""Writes a build into a directory, and removes or overwrites only the files of an earlier build.

The first line of a build's service worker is its manifest: `const RELEASE = {JSON}`.
"""

import contextlib
import json
from pathlib import Path

from .bundles import Files
from .dependencies import BuildError

SERVICE_WORKER = "service-worker.js"
LICENCES = "licences.txt"
MANIFEST_PREFIX = "const RELEASE = "


def list_built_files(output_directory: Path) -> set[str]:
    """Return the relative paths that the last build wrote to `output_directory`; empty if it holds no build."""
    try:
        first_line = (output_directory / SERVICE_WORKER).read_text("utf-8").partition("\n")[0]
        manifest = json.loads(first_line.removeprefix(MANIFEST_PREFIX))
        # Release 2.0 wrote no "uncached" list.
        names = {SERVICE_WORKER, *manifest["digests"], *manifest["documents"].values()}
        names.update(manifest.get("uncached", [LICENCES]))
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    root = output_directory.resolve()
    return {name for name in names if _is_build_output(root / name, root)}


def _is_build_output(file: Path, root: Path) -> bool:
    """False for a manifest entry outside `root`, and for a document that the user has replaced with their own."""
    if not file.is_file() or not file.parent.resolve().is_relative_to(root):
        return False
    return file.suffix != ".html" or b'id="release"' in file.read_bytes()


def is_foreign_file(output_directory: Path, name: str, built_files: set[str]) -> bool:
    """Return whether writing `name` would overwrite a file outside `built_files`, or pass through a file or symlink."""
    file = output_directory / name
    parents = [output_directory / parent for parent in Path(name).parents[:-1]]
    is_blocked = any(parent.is_symlink() or parent.is_file() for parent in parents)
    return is_blocked or file.is_symlink() or file.is_dir() or (file.exists() and name not in built_files)


def write_build(output_directory: Path, files: Files) -> None:
    built_files = list_built_files(output_directory)
    conflicts = [name for name in files if is_foreign_file(output_directory, name, built_files)]
    if conflicts:
        raise BuildError(
            f"Nothing was written: {output_directory / conflicts[0]} is in the way, and no earlier build wrote it. "
            "Move it, or name another directory."
        )
    for name in built_files - files.keys():
        (output_directory / name).unlink()
        with contextlib.suppress(OSError):  # stops at the first directory that is not empty
            for parent in Path(name).parents[:-1]:
                (output_directory / parent).rmdir()
    # The manifest goes first, so that it lists every file of an interrupted build.
    for name in sorted(files, key=lambda name: name != SERVICE_WORKER):
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (output_directory / name).write_bytes(files[name])
