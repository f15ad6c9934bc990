from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect


class Tab:
    """Drives the app in one browser tab."""

    def __init__(self, page, base):
        self.page, self.base, self.errors = page, base, []
        self.root, self.headline = page.locator(".app"), page.get_by_label("Result", exact=True)
        self.lead = page.locator(".lead")
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", self._record_external_request)

    def _record_external_request(self, request):
        if urlsplit(request.url.removeprefix("blob:")).hostname not in ("127.0.0.1", None):
            self.errors.append(request.url)

    def load_url(self, link):
        self.page.goto(self.base + link)
        return self.wait_until_idle()

    def follow_link(self, link):
        """Follow `link` as an in-app link, which is much faster than a page load."""
        self.root.evaluate(
            """(root, link) => {
                const anchor = root.appendChild(document.createElement("a"))
                anchor.dataset.link = `./${link}`
                anchor.click()
                anchor.remove()
            }""",
            link
            + ("&" if "?" in link else "?")
            + "&".join(f"{key}=" for key in ("present", "lesson", "at") if f"{key}=" not in link),
        )
        return self.wait_until_idle()

    def wait_until_idle(self):
        idle = '.app[aria-busy="false"]:not(.stale, .offline, .moved)'
        ready = idle + ':is(.refused, [data-tabs="0"], :has(.plot .trace))'
        self.page.wait_for_selector(ready, state="attached")
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))

    def get_input(self, key):
        return self.page.locator(f"#input-{key}")

    def get_slider(self, key):
        return self.page.locator(f'[type="range"][name="{key}"]')

    def enter_value(self, key, text):
        self.get_input(key).fill(text)
        self.get_input(key).press("Enter")
        return self.wait_until_idle()

    def click_control(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        return self.wait_until_idle()

    def press_lesson_next(self):
        self.page.locator('[data-action="lesson-next"]').click()
        return self.wait_until_idle()

    def open_more(self):
        if self.page.locator(".more").get_attribute("open") is None:
            self.page.locator(".more > summary").click()
        return self

    def locate_slider_point(self, key, fraction=None):
        """Return the screen point at `fraction` of the slider's track, or that of its thumb."""
        slider = self.get_slider(key)
        box = slider.bounding_box()
        fraction = slider.evaluate("s => s.value / s.max") if fraction is None else fraction
        thumb = 18 if box["height"] < 40 else 26
        return box["x"] + thumb / 2 + fraction * (box["width"] - thumb), box["y"] + box["height"] / 2

    def press_slider(self, key):
        self.page.mouse.move(*self.locate_slider_point(key))
        self.page.mouse.down()

    def move_pointer(self, key, fraction=None, to=None):
        self.page.mouse.move(*(to or self.locate_slider_point(key, fraction)), steps=4)

    def perform_swipe(self, start, end, release=True):
        touch = self.page.context.new_cdp_session(self.page)
        for k in range(11):
            x, y = (a + (b - a) * k / 10 for a, b in zip(start, end, strict=True))
            event = {"type": "touchMove" if k else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            touch.send("Input.dispatchTouchEvent", event)

        def end_touch():
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        return end_touch() if release else end_touch

    def assert_text(self, text):
        expect(self.root).to_contain_text(text, use_inner_text=True)

    def evaluate_on_plot(self, expression):
        return self.page.locator(".graph").evaluate(f"plot => {expression}")

    def locate_data_point(self, x, y):
        """Return the screen point of the data point (x, y), by Plotly's own scales."""
        return self.evaluate_on_plot(
            f"""(({{ xaxis, yaxis }}, box) => [box.left + xaxis._offset + xaxis.d2p({x}), box.top + yaxis._offset + yaxis.d2p({y})])(
                plot._fullLayout, plot.getBoundingClientRect())""",
        )

    def read_field(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True).input_value()

    def download_file(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return Path(download.value.path()).read_bytes()

    def take_snapshot(self):
        """Return all displayed content that depends on the values."""
        return self.page.evaluate(
            """() => [
                ...[...document.querySelectorAll(".controls input")].map(i => i.dataset.stops?.split(" ")[i.value] ?? i.value),
                ...[...document.querySelectorAll(".key-result, .lead, .headline, .aside, .details")].map(e => e.textContent),
                ...[...document.querySelectorAll("[data-slot^=caption]")].filter(e => e.checkVisibility({ visibilityProperty: true })).map(e => e.textContent),
                ...[...document.querySelectorAll(".js-plotly-plot")].filter(p => p.checkVisibility({ visibilityProperty: true })).map(p => [p.layout.yaxis.range, p.data.slice(0, 3).map(t => t.y)]),
            ]"""
        )

    def assert_matches_reload(self):
        """Assert that reloading the URL displays the same content."""
        snapshot = self.wait_until_idle().take_snapshot()
        self.page.reload()
        assert self.wait_until_idle().take_snapshot() == snapshot
