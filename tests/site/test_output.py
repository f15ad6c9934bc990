"""A build removes and overwrites only what an earlier build wrote."""

import json

import pytest

from scripts.site import build
from scripts.site.bundles import read_directory
from scripts.site.dependencies import BuildError
from scripts.site.output import list_built_files, write_build
from tests.static_host import build_site_once

DOCUMENT = b'<script type="application/json" id="release">{}</script>'
USER_FILES = {
    ".git/HEAD": b"ref",
    "CNAME": b"example.org",
    "files/syllabus.pdf": b"PDF",
    "compare/notes.txt": b"notes",
    "404.html": b"The course's own page",
}


def create_build(assets, pages, **extra_fields):
    """Without `extra_fields`, the manifest has exactly the fields that release 2.0 wrote."""
    documents = {page: f"{page}/index.html".lstrip("/") for page in pages}
    manifest = {"id": "0", "documents": documents, "digests": dict.fromkeys(assets, ""), "onDemand": []} | extra_fields
    files = dict.fromkeys([*assets, "licences.txt"], b"built") | dict.fromkeys(documents.values(), DOCUMENT)
    return files | {"service-worker.js": f"const RELEASE = {json.dumps(manifest)}\n\n// script".encode()}


OLD_BUILD = create_build(["files/aa-app.pack", "files/bb/board/static/board.js"], ["", "compare", "removed"])
NEW_BUILD = create_build(["files/cc-app.bin"], ["", "compare"], uncached=["licences.txt"])


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


@pytest.mark.parametrize("earlier_build", [{}, OLD_BUILD, NEW_BUILD], ids=["none", "2.0", "current"])
def test_rebuild_replaces_earlier_build_and_keeps_user_files(tmp_path, earlier_build):
    write_files(tmp_path, earlier_build | USER_FILES)
    write_build(tmp_path, NEW_BUILD)
    assert read_directory(tmp_path) == NEW_BUILD | USER_FILES
    assert not (tmp_path / "removed").exists() and not (tmp_path / "files/bb").exists()


@pytest.mark.parametrize(
    "existing",
    [
        {"index.html": b"Mine"},
        {"service-worker.js": b"Mine"},
        {"compare": b"Mine"},
        OLD_BUILD | {"index.html": b"Mine"},
    ],
    ids=["document", "service worker", "file in place of directory", "replaced document"],
)
def test_conflict_with_user_file_changes_nothing(tmp_path, existing):
    write_files(tmp_path, existing)
    with pytest.raises(BuildError, match="Nothing was written"):
        write_build(tmp_path, NEW_BUILD)
    assert read_directory(tmp_path) == existing


def test_manifest_entry_outside_directory_is_ignored(tmp_path):
    write_files(tmp_path, {"thesis.tex": b"Years of work"})
    write_files(tmp_path / "site", {"service-worker.js": create_build(["../thesis.tex"], [])["service-worker.js"]})
    write_build(tmp_path / "site", NEW_BUILD)
    assert (tmp_path / "thesis.tex").exists()


def test_own_404_document_is_kept(tmp_path, monkeypatch):
    write_files(tmp_path, USER_FILES)
    monkeypatch.setattr(build, "_assemble_files", lambda include_404: {"404.html": DOCUMENT} if include_404 else {})
    build.build_site(tmp_path)
    assert read_directory(tmp_path) == USER_FILES


@pytest.mark.browser
def test_manifest_lists_every_built_file():
    assert list_built_files(build_site_once()) == set(read_directory(build_site_once()))
