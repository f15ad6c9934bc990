"""The Python side of worker.js: one session, and an import hook for the bundles that download on demand."""

import json
import sys
from pathlib import Path
from typing import Any

from oracle_core import Refusal
from oracle_ui.framework.site import Site
from oracle_ui.server.session import Session


class BundleRequired(BaseException):
    """Aborts a request until a bundle is installed. Not an `Exception`, so that no handler on the stack catches it."""


class BundleDownloadError(Refusal, ConnectionError):
    """A bundle failed to download. As a `ConnectionError`, a page can tell it from a fault in the user's input."""


class BundleFinder:
    """The last entry of `sys.meta_path`: records which bundle holds a module that no other finder has."""

    def __init__(self, bundle_by_module: dict[str, str]) -> None:
        self.bundle_by_module = bundle_by_module
        self.required_bundle: str | None = None
        self.download_errors: dict[str, str] = {}  # message by bundle name, for the current request

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        bundle = self.bundle_by_module.get(name)
        if bundle in self.download_errors:
            cause = self.download_errors[bundle]
            raise BundleDownloadError(
                f"Your file was not opened, because this site’s reader for it is missing. {cause}"
            )
        if bundle:
            self.required_bundle = bundle
            raise BundleRequired(name)


class Bridge:
    def __init__(self, site: Site, library_directory: str) -> None:
        self.session = Session(site)
        self.finder = BundleFinder(json.loads(Path(library_directory, "on-demand.json").read_bytes()))
        sys.meta_path.append(self.finder)

    def handle_request(self, path: str, query: str, request_json: str, download_errors_json: str) -> dict[str, Any]:
        """Return `reply` and `query`; or `required_bundle`, which the caller installs before it repeats the call."""
        self.finder.download_errors = json.loads(download_errors_json)
        if self.finder.required_bundle:
            self.finder.required_bundle = None
            sys.path_importer_cache.clear()  # it caches directory listings
        try:
            response = self.session.handle_request(path, query, json.loads(request_json))
        except BaseException:  # an extension module may have replaced BundleRequired with its own error
            if not self.finder.required_bundle:
                raise
        if self.finder.required_bundle:
            return {"required_bundle": self.finder.required_bundle}
        return {"reply": response.reply, "query": response.query}
