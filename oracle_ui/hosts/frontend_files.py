"""The static files that a host serves to the browser."""

from pathlib import Path

from oracle_ui.framework.page import get_asset_url
from oracle_ui.framework.site import Site

FRONTEND_DIRECTORY = Path(__file__).parents[1] / "frontend"
PLOTLY_FILE = "plotly.bin"  # zlib-compressed plotly.js, which each host adds beside the frontend's files


def collect_frontend_files(site: Site) -> dict[str, Path]:
    """Map each URL path, relative to the frontend's root, to its file.

    All scripts and style sheets in the directory of a page's `assets` are included, so that they can import each other.
    """
    files = {file.relative_to(FRONTEND_DIRECTORY).as_posix(): file for file in FRONTEND_DIRECTORY.rglob("*.*")}
    for directory in {asset.parent for page in site.pages for asset in page.assets}:
        files |= {get_asset_url(file): file for file in directory.iterdir() if file.suffix in (".js", ".css")}
    return dict(sorted(files.items()))
