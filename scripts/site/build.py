"""Assembles the static site.

Everything but the HTML documents and the service worker is in files/, under a content-addressed name. A document
references the files of its own release, so no cache can mix two releases.
"""

import json
import shutil
import zipfile
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from oracle_ui.framework.page import Page, get_asset_url
from oracle_ui.hosts.frontend_files import FRONTEND_DIRECTORY, PLOTLY_FILE, collect_frontend_files
from pages.site import SITE

from . import plotly_js
from .bundles import ON_DEMAND_BUNDLES, Files, compress_bytes, create_bundles, encode_bundle, read_directory
from .dependencies import BROWSER_TARGET, ROOT, compute_content_hash, fetch_node_modules, fetch_wheels, run_esbuild
from .output import LICENCES, MANIFEST_PREFIX, SERVICE_WORKER, is_foreign_file, list_built_files, write_build

HOST_DIRECTORY = ROOT / "oracle_ui" / "hosts" / "pyodide"
SHELL_DIRECTORY = HOST_DIRECTORY / "shell"
STARTUP_SCRIPTS = ["hosts/pyodide/host.js", "hosts/pyodide/worker.js", "frontend/start.js"]
BUNDLE_OPTIONS = [
    BROWSER_TARGET,
    "--bundle",
    "--format=esm",
    "--splitting",
    "--chunk-names=frontend/[name]-[hash]",
    "--external:*.svg",
    "--external:*.woff2",
]
NOT_FOUND_DOCUMENT = "404.html"


def build_site(output_directory: Path) -> None:
    """Write the site to `output_directory`. A 404.html that the user put there takes the place of the site's own."""
    has_own_404 = is_foreign_file(output_directory, NOT_FOUND_DOCUMENT, list_built_files(output_directory))
    write_build(output_directory, _assemble_files(include_404=not has_own_404))


def _assemble_files(include_404: bool) -> Files:
    pyodide_directory, wheels = fetch_node_modules() / "pyodide", fetch_wheels()
    trace = create_bundles(pyodide_directory, wheels)
    assets: Files = {}

    def add_binary(name: str, content: bytes) -> str:
        path = f"files/{compute_content_hash(content)}-{name}.bin"  # an extension that every server serves unchanged
        assets[path] = content
        return path

    bundles = {name: encode_bundle(files) for name, files in trace.bundles.items()}
    bundles["interpreter"] = compress_bytes((pyodide_directory / "pyodide.asm.wasm").read_bytes())
    scripts, bootstrap = _build_scripts(), _build_bootstrap()
    script_directory = f"files/{compute_content_hash(*map(str.encode, scripts), *scripts.values())}/"
    assets |= {script_directory + name: content for name, content in scripts.items()}

    release: dict[str, Any] = {
        "bundles": {name: {"path": add_binary(name, data), "size": len(data)} for name, data in bundles.items()},
        "pages": {},
        "scriptDirectory": script_directory,
        "modules": [name for name in scripts if name.endswith(".js") and "/views/" not in name],
        "notFoundDocument": NOT_FOUND_DOCUMENT,
    }
    for page in SITE.pages:
        prerendered = add_binary("page", trace.replies[page.path])
        release["pages"][page.path] = {"title": page.title, "question": page.question, "prerendered": prerendered}
    release["id"] = compute_content_hash(*map(str.encode, assets), *read_directory(SHELL_DIRECTORY).values())

    document_paths = {page.path: Path(page.path, "index.html").as_posix() for page in SITE.pages}
    documents = {
        document_paths[page.path]: _render_document(page, page.path, release, bootstrap) for page in SITE.pages
    }
    uncached = {LICENCES: _collect_licences(wheels)}
    if include_404:
        uncached[NOT_FOUND_DOCUMENT] = _render_document(SITE.get_page(""), NOT_FOUND_DOCUMENT, release, bootstrap)
    manifest = {
        "id": release["id"],
        "documents": document_paths,
        "digests": {path: b64encode(sha256(content).digest()).decode() for path, content in assets.items()},
        "onDemand": [release["bundles"][name]["path"] for name in ON_DEMAND_BUNDLES],
        "uncached": list(uncached),
    }
    service_worker = f"{MANIFEST_PREFIX}{json.dumps(manifest)}\n\n{_read_shell_file(SERVICE_WORKER)}"
    return assets | documents | uncached | {SERVICE_WORKER: service_worker.encode()}


def _build_scripts() -> Files:
    """Return the frontend's and the host's files, with the scripts bundled by entry point.

    Entry points keep their paths. Shared modules become chunks in frontend/, so each is instantiated once, and
    `import.meta.url` resolves as in the source.
    """
    sources = {f"hosts/pyodide/{file.name}": file for file in sorted(HOST_DIRECTORY.glob("*.js"))}
    sources |= {f"frontend/{name}": file for name, file in collect_frontend_files(SITE).items()}
    page_assets = {f"frontend/{get_asset_url(asset)}" for page in SITE.pages for asset in page.assets}
    entry_points = sorted({*STARTUP_SCRIPTS, *page_assets, *(name for name in sources if name.endswith(".css"))})
    with TemporaryDirectory() as staging_directory, TemporaryDirectory() as output_directory:
        for name, file in sources.items():  # a page's script imports by URL path, not by source path
            Path(staging_directory, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, Path(staging_directory, name))
        # A chunk's hash covers its sources' paths relative to `cwd`, and the build must be reproducible.
        run_esbuild(*entry_points, *BUNDLE_OPTIONS, f"--outdir={output_directory}", cwd=staging_directory)
        bundled = read_directory(Path(output_directory))
    copied = {name: file.read_bytes() for name, file in sources.items() if file.suffix not in (".js", ".css")}
    return copied | bundled | {f"frontend/{PLOTLY_FILE}": compress_bytes(plotly_js.build_scatter_only())}


def _build_bootstrap() -> str:
    with TemporaryDirectory() as directory:
        output = Path(directory, "bootstrap.js")
        run_esbuild(SHELL_DIRECTORY / "bootstrap.js", "--bundle", "--target=es2015", f"--outfile={output}")
        return output.read_text("utf-8")


def _read_shell_file(name: str) -> str:
    return (SHELL_DIRECTORY / name).read_text("utf-8")


def _render_document(page: Page, path: str, release: dict[str, Any], bootstrap: str) -> bytes:
    document = Template(_read_shell_file("page.html")).substitute(
        title=escape(page.title),
        question=escape(page.question),
        path=path,
        icon="data:image/svg+xml," + quote((FRONTEND_DIRECTORY / "icon.svg").read_bytes()),
        release=f'<script type="application/json" id="release">{json.dumps(release)}</script>',
        style=f"<style>\n{_read_shell_file('shell.css')}</style>",
        script=f"<script>\n{bootstrap}</script>",
    )
    return document.encode()


def _collect_licences(wheels: list[Path]) -> bytes:
    texts = [
        "This site carries Pyodide (Mozilla Public License 2.0; its source is at github.com/pyodide/pyodide), which "
        "holds CPython (Python Software Foundation License); plotly.js (MIT License); and these Python packages."
    ]
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as contents:
            texts.append("===== " + " ".join(wheel.name.split("-")[:2]))
            notices = [name for name in contents.namelist() if "LICENSE" in name]
            texts += [contents.read(name).decode() for name in notices]
    return "\n\n".join(texts).encode()
