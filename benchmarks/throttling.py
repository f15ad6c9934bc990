"""Network and CPU throttling. Chromium's built-in throttling skips workers, which would favour the static site."""

import asyncio
import contextlib
import threading
import time

import psutil

from tests.harness import TcpProxy


class ThrottledProxy(TcpProxy):
    """All connections share one downlink of `bits_per_second`."""

    def __init__(self, server, bits_per_second, round_trip):
        self.bytes_per_second, self.downlink_free_time = bits_per_second / 8, 0.0
        super().__init__(server, round_trip)

    async def _forward_bytes(self, reader, writer):
        if writer.get_extra_info("peername")[1] == self.target_port:  # the uplink is not throttled
            return await super()._forward_bytes(reader, writer)
        with contextlib.suppress(OSError):
            while chunk := await reader.read(2**14):
                now = self.loop.time()
                # Allow for a timer that fires up to 5 ms late.
                self.downlink_free_time = max(self.downlink_free_time, now - 0.005) + len(chunk) / self.bytes_per_second
                await asyncio.sleep(self.downlink_free_time - now)
                self.loop.call_later(self.delay, lambda chunk=chunk: writer.is_closing() or writer.write(chunk))
        self.loop.call_later(2 * self.delay, writer.close)


@contextlib.contextmanager
def throttle_cpu(factor, timeout=120):
    """Suspend this process's own renderer children for all but 1/`factor` of the time, for at most `timeout` s."""
    stopped = threading.Event()

    def list_renderers():
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if "--type=renderer" in " ".join(process.cmdline()):
                    yield process

    def apply_to_all(processes, action):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                action(process)

    def run_duty_cycle():
        deadline = time.monotonic() + timeout
        while not stopped.is_set() and time.monotonic() < deadline:
            processes = list(list_renderers())
            for _ in range(10):
                apply_to_all(processes, psutil.Process.suspend)
                time.sleep(0.005 * (factor - 1))
                apply_to_all(processes, psutil.Process.resume)
                time.sleep(0.005)

    thread = threading.Thread(target=run_duty_cycle)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
