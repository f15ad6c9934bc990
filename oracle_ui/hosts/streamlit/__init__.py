"""The Streamlit host: one component carries the frontend's requests and replies. host.js is its browser side."""

import hashlib
import mimetypes
import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qsl, urlencode

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2 import component
from streamlit.runtime.scriptrunner import get_script_run_ctx
from threadpoolctl import threadpool_limits

from oracle_ui.framework.site import Site
from oracle_ui.hosts.frontend_files import FRONTEND_DIRECTORY, PLOTLY_FILE, collect_frontend_files
from oracle_ui.server.session import Session

_HOST_DIRECTORY = Path(__file__).parent
_RESERVED_QUERY_KEYS = ("embed", "embed_options")  # Streamlit preserves these itself, and rejects writes to them

# Idle BLAS threads spin on a busy server, at up to five times the CPU. The imports above have loaded NumPy's BLAS.
threadpool_limits(1, user_api="blas")


def run_page(site: Site, path: str) -> None:
    """Run the page at `path`. Each Streamlit entry script calls this once."""
    icon = (FRONTEND_DIRECTORY / "icon.svg").read_text()
    st.set_page_config(f"{site.get_page(path).title} · Oracle Bounds", layout="wide", page_icon=icon)
    # For an unknown path Streamlit runs the main script, and only the run context retains the requested name.
    context = get_script_run_ctx()
    st.session_state["full_page_path"] = path or (context and context.pages_manager.intended_page_name) or ""
    _handle_request(site, path)


@st.fragment
def _handle_request(site: Site, path: str) -> None:
    """Answer the component's pending request. After a full script run, reply with the full page."""
    session = st.session_state.setdefault("session", Session(site))
    request = st.session_state.get("frontend", {}).get("request")
    full_page_path = st.session_state.pop("full_page_path", None)
    query = urlencode(st.query_params.to_dict())

    response = session.handle_request(path, query, request) if request else None
    if full_page_path is not None or response is None:
        response = session.handle_request(full_page_path or path, response.query if response else query, None)

    pairs = parse_qsl(response.query, keep_blank_values=True)
    query_params = {key: text for key, text in pairs if key not in _RESERVED_QUERY_KEYS}
    if query_params != st.query_params.to_dict():
        st.query_params.from_dict(query_params)
    _register_component(site).mount(key="frontend", data=response.reply, on_request_change=lambda: None)


@dataclass
class _RegisteredComponent:
    mount: Callable[..., Any]
    directory: TemporaryDirectory[str]

    def has_files(self) -> bool:
        """False once the operating system has purged the temporary directory."""
        return Path(self.directory.name, PLOTLY_FILE).exists()


@st.cache_resource(show_spinner=False, validate=_RegisteredComponent.has_files)
def _register_component(_site: Site) -> _RegisteredComponent:
    """Serve the frontend as static files, since Streamlit resends a component's inline code with every rerun."""
    directory = TemporaryDirectory(prefix="oracle-bounds-")
    for name, file in collect_frontend_files(_site).items():
        Path(directory.name, name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, Path(directory.name, name))
    shutil.copy(_HOST_DIRECTORY / "host.js", directory.name)
    # Streamlit would gzip plotly.js for each visitor, at 0.3 s of CPU. It skips files of a compressed MIME type.
    plotly_js = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
    Path(directory.name, PLOTLY_FILE).write_bytes(zlib.compress(plotly_js.read_bytes(), 5))
    mimetypes.add_type("application/gzip", Path(PLOTLY_FILE).suffix)

    digest = hashlib.sha256()  # the URL changes with the content, so no browser cache mixes two releases
    for file in sorted(Path(directory.name).rglob("*.*")):
        digest.update(file.read_bytes())
    component_name = declare_component(digest.hexdigest()[:10], path=directory.name).name
    loader = (_HOST_DIRECTORY / "loader.js").read_text("utf-8").replace("COMPONENT_NAME", component_name)
    return _RegisteredComponent(component("frontend", js=loader, isolate_styles=False), directory)
