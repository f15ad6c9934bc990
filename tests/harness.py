"""Loopback servers and a browser, for the tests and the benchmarks."""

import asyncio
import contextlib
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[1]
QUIET_FLAGS = ["--logger.level=error"]
CHROMIUM = {
    "executable_path": next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None),
    "args": [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--no-first-run",
    ],
}


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_healthy(url, process):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        with contextlib.suppress(OSError):
            return opener.open(url, timeout=1).close()
        if process.poll() is not None:
            break
        time.sleep(0.1)
    process.kill()
    raise RuntimeError(f"{url} did not respond within 60 s, or its process exited")


class Server(contextlib.AbstractContextManager):
    """A Streamlit process on a free loopback port."""

    def __init__(self, script=ROOT / "app.py", sub_path="", command=None, cwd=None, flags=(), **environment):
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}/{sub_path}".rstrip("/") + "/"
        self.cwd, self.environment = cwd or script.parent, os.environ | environment
        self.command = [
            *(command or [sys.executable, "-m", "streamlit", "run", script, "--server.address=127.0.0.1"]),
            f"--server.port={self.port}",
            f"--server.baseUrlPath={sub_path}",
            "--server.headless=true",
            "--browser.gatherUsageStats=false",
            *flags,
        ]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=self.cwd, env=self.environment, stdout=subprocess.DEVNULL)
        wait_until_healthy(self.url + "_stcore/health", self.process)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def __exit__(self, *_):
        self.stop()


class TcpProxy(contextlib.AbstractContextManager):
    """A TCP proxy in front of `server` that adds `round_trip` seconds of latency. `disconnect` drops its connections."""

    def __init__(self, server, round_trip=0.0):
        self.target_port, self.delay, self.writers, self.is_accepting = server.port, round_trip / 2, set(), True
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        listening = asyncio.start_server(self._accept_connection, "127.0.0.1", 0)
        self.listener = asyncio.run_coroutine_threadsafe(listening, self.loop).result()
        self.url = f"http://127.0.0.1:{self.listener.sockets[0].getsockname()[1]}/"

    async def _accept_connection(self, reader, writer):
        if not self.is_accepting:
            return writer.close()
        upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", self.target_port)
        self.writers |= {writer, upstream_writer}
        await asyncio.gather(self._forward_bytes(reader, upstream_writer), self._forward_bytes(upstream_reader, writer))

    async def _forward_bytes(self, reader, writer):
        with contextlib.suppress(OSError):
            while chunk := await reader.read(2**20):
                self.loop.call_later(self.delay, lambda chunk=chunk: writer.is_closing() or writer.write(chunk))
        self.loop.call_later(2 * self.delay, writer.close)

    def disconnect(self):
        self.is_accepting = False
        self.loop.call_soon_threadsafe(lambda: [writer.transport.abort() for writer in self.writers])

    def __exit__(self, *_):
        self.disconnect()
        self.loop.call_soon_threadsafe(self.listener.close)
