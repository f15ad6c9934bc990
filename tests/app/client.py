"""A client for tests without a browser. It reads each reply as it is passed to the encoder, so it decodes nothing."""

import html
import re
from dataclasses import is_dataclass
from urllib.parse import parse_qsl, urlencode

import numpy as np

from oracle_ui.framework.slider_frames import LIST_END, LIST_SEPARATOR, LIST_START
from oracle_ui.server.session import Session
from pages.site import SITE


def select_frame(node, frame=0):
    """Return `node` at one slider frame, as plain containers. tests/frontend compares this with the browser's result."""

    def select_entry(match):
        entries = match[1].split(LIST_SEPARATOR)
        return entries[1 + int(entries[0][frame + 1])] if match[1].startswith("?") else entries[frame]

    if isinstance(node, np.ndarray):
        rows = np.atleast_2d(node.astype(float))
        return rows[frame if len(rows) > 1 else 0]
    if is_dataclass(node):
        node = {key: item for key, item in vars(node).items() if item is not None}
    if isinstance(node, dict):
        return {key: select_frame(item, frame) for key, item in node.items()}
    if isinstance(node, list | tuple):
        return [select_frame(item, frame) for item in node]
    while isinstance(node, str) and LIST_START in node:
        node = re.sub(f"{LIST_START}([^{LIST_START}{LIST_END}]*){LIST_END}", select_entry, node)
    return str(node) if isinstance(node, str) else node


def extract_text(markup):
    """Return the visible text of `markup`, with single spaces."""
    joined = re.sub(
        r'</?(b|a|i|bdi|math|mi|mn|mo|mrow|mtext|msub|msup|mover)\b[^>]*>|<span class="glossary-term"[^>]*>((?:(?!</span>).)*)</span>',
        r"\2",
        markup or "",
    )
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", joined)).split())


class Client:
    """One session. `link` is a page's path and query."""

    def __init__(self, link="", site=SITE, **values):
        self.path, _, self.query = link.partition("?")
        self.query = "&".join(filter(None, [self.query, urlencode(values)]))
        self.session, self.slots = Session(site), {}
        self.send_request(None)

    def send_request(self, request):
        response = self.session.handle_request(self.path, self.query, request)
        self.query, self.size = response.query, len(response.reply)
        reply = {key: item if key == "prefetch" else select_frame(item) for key, item in response.message.items()}
        assert "error" not in reply, (self.path, self.query, request)
        if "redirect" in reply:
            self.path, _, query = reply["redirect"].partition("?")
            self.query = f"{urlencode(reply['sticky'])}&{urlencode(parse_qsl(query))}"
            return self.send_request(None)
        self.slots |= reply["slots"]
        if "confirmed" in reply:
            self.values, self.view = reply["confirmed"]["values"], reply["confirmed"]["view"]
            self.link = reply["confirmed"]["link"]
        return reply

    def set_values(self, **texts):
        self.send_request({"set": {key: str(text) for key, text in texts.items()}})
        return self

    @property
    def errors(self):
        """The messages under the controls that hold rejected input."""
        return extract_text(" ".join(re.findall(r'<p class="field-error".*?</p>', self.slots["controls"])))

    def get_text(self, slot):
        return extract_text((self.slots | self.view["slots"])[slot])

    @property
    def all_text(self):
        """All the text of the view, with the charts' labels."""
        labels = [label["text"] for chart in self.view["charts"] for label in chart["labels"]]
        return " ".join([*map(extract_text, self.view["slots"].values()), *labels])

    @property
    def sliders(self):
        return re.findall(r'type="range" name="(\w+)"', self.slots["controls"])

    def get_mark(self, name):
        return next(mark for mark in self.view["charts"][0]["marks"] if mark["name"] == name)

    def prefetch_frames(self, key, max_requests=200):
        """Each stop of a slider, with a function that gives its view."""
        views = {}
        for _ in range(max_requests):
            prefetch = self.send_request({"prefetch": key, "cached_stops": " ".join(views)})["prefetch"]
            for batch in prefetch["batches"]:
                for number, stop in enumerate(batch["stops"]):
                    views[stop] = lambda view=batch["view"], number=number: select_frame(view, number)
            if prefetch["complete"]:
                break
        return views

    def get_share_field(self, name):
        """A field of the Share dialog."""
        self.send_request({"share": True, "base_url": "https://example.org/"})
        return html.unescape(re.search(f'aria-label="{name}">([^<]*)</textarea>', self.slots["share"])[1])

    def export_csv(self, chart):
        return self.send_request({"export": str(chart), "format": "csv"})["export"]["text"]
