"""A simulated browser tab that speaks Streamlit's websocket protocol, to the app or to the textbook baseline."""

import asyncio
import json
import random
import re
import time
import zlib

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

TIMEOUT_SECONDS = 60
# A random drag stays within these ranges, outside which most settings are refused and cost nothing.
DRAG_RANGES = {"B": (0.5, 5), "r_star": (0, 0.7)}


class SimulatedClient:
    """`latencies` holds each request's seconds from when it was due, so a slow server does not lower the load."""

    def __init__(self, server, link="", seed=0):
        self.server, self.rng = server, random.Random(seed)
        self.path, _, self.query = link.partition("?")
        self.latencies, self.received_bytes, self.drag_count = [], 0, 0
        self.stops_by_slider = {}  # the app's sliders, by key
        self._native_sliders, self._widget_values, self._cached_hashes = {}, {}, set()
        self._page_hash = self._fragment_id = self._component_id = self._last_slider = ""

    async def connect(self):
        """Open the websocket and load the page."""
        url = f"ws://127.0.0.1:{self.server.port}/_stcore/stream"
        options = {"proxy": None, "max_size": None, "ping_interval": None, "open_timeout": TIMEOUT_SECONDS}
        self._socket = await connect(url, subprotocols=["streamlit"], **options)
        await self.send_request()
        self.received_bytes = 0
        if self._component_id:
            for tag in re.findall(r"<input[^>]*data-stops[^>]*>", self.decode_reply()["slots"]["controls"]):
                attributes = dict(re.findall(r'([\w-]+)="([^"]*)"', tag))
                self.stops_by_slider[attributes["name"]] = attributes["data-stops"].split()

    def disconnect(self):
        self._socket.transport.abort()

    def decode_reply(self):
        """Return the JSON part of the app's latest reply."""
        reply = json.loads(zlib.decompressobj().decompress(self._reply[4:]))
        if "error" in reply:
            raise RuntimeError(f"The server raised {reply['error']} for /{self.path}?{self.query}")
        return reply

    async def send_request(self, request=None):
        """Rerun the script with `request`, and wait until it finishes."""
        message = BackMsg()
        rerun = message.rerun_script
        rerun.query_string, rerun.page_name, rerun.page_script_hash = self.query, self.path, self._page_hash
        rerun.fragment_id = self._fragment_id
        rerun.cached_message_hashes.extend(self._cached_hashes)
        for widget_id, value in self._widget_values.items():
            rerun.widget_states.widgets.add(id=widget_id, double_array_value={"data": [value]})
        if request:
            events = json.dumps([{"event": "request", "value": request}])
            rerun.widget_states.widgets.add(
                id=_make_trigger_id(self._component_id, "events"), json_trigger_value=events
            )
        await self._socket.send(message.SerializeToString())
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while self._handle_message(await self._socket.recv()) != "script_finished":
                pass

    async def send_request_at(self, due_time, request=None):
        await asyncio.sleep(due_time - time.perf_counter())
        await self.send_request(request)
        self.latencies.append(time.perf_counter() - due_time)

    async def drag_random_slider(self, due_time, seconds=1):
        """Drag a slider other than the previous one, so that no frames are reused."""
        self.drag_count += 1
        if not self._component_id:
            slider = self.rng.choice(list(self._native_sliders.values()))
            step_count = round((slider.max - slider.min) / slider.step)
            self._widget_values[slider.id] = round(slider.min + self.rng.randint(0, step_count) * slider.step, 9)
            return await self.send_request_at(due_time + seconds)
        keys = list(self.stops_by_slider)
        key = self._last_slider = self.rng.choice([key for key in keys if key != self._last_slider] or keys)
        low, high = DRAG_RANGES.get(key, (-float("inf"), float("inf")))
        stop = self.rng.choice([stop for stop in self.stops_by_slider[key] if low <= float(stop) <= high])
        await self.prefetch_frames(key, stop, due_time, seconds)
        await self.send_request_at(due_time + seconds, {"set": {key: stop}})

    async def prefetch_frames(self, key, current_stop, due_time, seconds):
        """Request the slider's frames until the server has sent all, or `seconds` have passed."""
        cached_stops, request_time = [], due_time
        while request_time <= due_time + seconds:
            request = {"prefetch": key, "current_stop": current_stop, "cached_stops": " ".join(cached_stops)}
            await self.send_request_at(request_time, request)
            prefetch = self.decode_reply()["prefetch"]
            cached_stops += [stop for batch in prefetch["batches"] for stop in batch["stops"]]
            if prefetch["complete"]:
                break
            request_time = time.perf_counter()

    def _handle_message(self, data):
        self.received_bytes += len(data)
        message = ForwardMsg.FromString(data)
        kind, element = message.WhichOneof("type"), message.delta.new_element
        if message.metadata.cacheable and not element.HasField("bidi_component"):
            self._cached_hashes.add(message.hash)
        if kind == "navigation":
            self._page_hash = message.navigation.page_script_hash
        elif kind == "page_info_changed":
            self.query = message.page_info_changed.query_string
        elif element.HasField("exception"):
            raise RuntimeError(element.exception.message)
        elif element.HasField("slider"):
            self._native_sliders[element.slider.id] = element.slider
        elif element.HasField("bidi_component"):
            self._component_id, self._fragment_id = element.bidi_component.id, message.delta.fragment_id
            self._reply = element.bidi_component.bytes
        return kind
