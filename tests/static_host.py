"""Serves the static site on a loopback port, as `python -m http.server` does."""

import atexit
import contextlib
import functools
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.harness import ROOT


def build_site(output_directory, source_directory=ROOT):
    command = [sys.executable, "-m", "scripts.site", output_directory]
    subprocess.run(command, cwd=source_directory, check=True, stdout=subprocess.DEVNULL)
    return output_directory


@functools.cache
def build_site_once():
    if not shutil.which("npm"):
        pytest.skip("the static site's tests (sudo apt-get install npm)")
    directory = Path(tempfile.mkdtemp(prefix="oracle-bounds-site-"))
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return build_site(directory)


class StaticHost(contextlib.AbstractContextManager):
    """`requests` lists the requested paths, and `sent_bytes` counts the file contents served.

    A test may change `directory`, and set `interceptor` to a function that receives each request's handler and returns
    True if it has responded.
    """

    def __init__(self, sub_path="", directory=None):
        self.directory = directory or build_site_once()
        self.prefix = f"/{sub_path}".rstrip("/")
        self.requests, self.sent_bytes, self.interceptor = [], 0, None
        self.server = _FileServer(("127.0.0.1", 0), functools.partial(_RequestHandler, self))
        self.port = self.server.server_port
        self.url = f"http://127.0.0.1:{self.port}{self.prefix}/"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def __exit__(self, *_):
        self.stop()


class _FileServer(ThreadingHTTPServer):
    request_queue_size = 64


class _RequestHandler(SimpleHTTPRequestHandler):
    def __init__(self, host, *arguments):
        self.host = host
        with contextlib.suppress(ConnectionError):  # the tab closed during a download
            super().__init__(*arguments, directory=host.directory)

    def send_head(self):
        self.host.requests.append(self.path)
        if self.host.interceptor and self.host.interceptor(self):
            return None
        if not self.path.startswith(self.host.prefix + "/"):
            return self.send_error(404)
        return super().send_head()

    def send_content(self, content, status=200, headers=None):
        """For interceptors: respond with `content`, and return True."""
        self.send_response(status)
        for name, value in ({"Cache-Control": "no-store"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)
        return True

    def translate_path(self, path):
        return super().translate_path(path.removeprefix(self.host.prefix))

    def copyfile(self, source, target):
        content = source.read()
        self.host.sent_bytes += len(content)
        target.write(content)

    def log_message(self, *_):
        pass
