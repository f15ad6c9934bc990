"""The renderer on a synthetic chart that has every mark style."""

import base64
import io
from typing import get_args
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from oracle_ui.framework.chart import Axis, Chart, Label, Mark, MarkStyle
from oracle_ui.server.serialization import encode_reply
from oracle_ui.server.view_serializer import serialize_chart

LOAD_CHART = """async bytes => {
    const { name } = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/charts/plot.js"))
    window.importModule = path => import(new URL(path, name))
    const { decodeReply, selectFrame } = await importModule("../serialization.js")
    window.chart = selectFrame(await decodeReply(Uint8Array.from(bytes)))
}"""
CREATE_PLOT = """async () => {
    const element = Object.assign(document.createElement("div"), { className: "plot", id: "synthetic" })
    element.style.cssText = "position: fixed; inset: 0; z-index: 99; width: 900px; height: 500px; background: #fff"
    window.plot = new (await importModule("plot.js")).Plot(document.querySelector(".app").appendChild(element))
}"""
EXPORT_IMAGE = """async ([name, format]) => {
    const { exportChartImage } = await importModule("image.js")
    const image = await exportChartImage({ chart, title: name, setting: [name], format })
    return new Promise(resolve => {
        Object.assign(new FileReader(), { onload: event => resolve(event.target.result) }).readAsDataURL(image)
    })
}"""


def load_chart(page, marks, labels, x_axis, y_axis):
    chart = Chart("synthetic", "", "", x_axis, y_axis, marks, labels)
    page.evaluate(LOAD_CHART, list(encode_reply(serialize_chart(chart))))


def test_canvas_matches_plotly_for_every_mark_style(open_tab, server):
    page = open_tab(server.url).page
    marks = []
    for index, style in enumerate(get_args(MarkStyle)):
        x, y = index + np.array([0.2, 0.5, 0.8]), np.array([2.0, 30.0, 9.0])
        starts = {"x0": x - 0.2, "y0": y / 1.5} if style in ("segments", "band", "rects", "shaded_rects") else {}
        marks.append(Mark(style, "oracle", x, y, term="oracle" if index % 2 else "penalty", **starts))
    labels = [Label("η* = 0.25", "ink", 3, 50, "above"), Label("far away", "winner", 9, 1e6)]
    load_chart(page, marks, labels, Axis("x", -0.5, len(marks)), Axis("y", 1, 100, log=True))
    page.evaluate(CREATE_PLOT)

    def capture_pixels(script):
        page.evaluate(script)
        return np.asarray(Image.open(io.BytesIO(page.locator("#synthetic").screenshot())).convert("L"), int)

    at_rest = capture_pixels("plot.drawChart(chart, undefined, false); plot.highlightTerms(['oracle'])")
    in_drag = capture_pixels("plot.drawChart(chart, undefined, true)")
    without_canvas = capture_pixels("plot.dragLayer.hideCanvas()")
    drawn_count = (abs(at_rest - without_canvas) > 20).sum()
    assert drawn_count > 5000
    assert (abs(at_rest - in_drag) > 20).sum() < 0.03 * drawn_count
    assert (capture_pixels("plot.drawChart(chart, undefined, false)") == at_rest).all()


def test_exports_keep_user_text_literal_and_in_order(open_tab, server):
    page = open_tab(server.url).page
    name = '<b>"a\x01&x;\u202e'
    marks, labels = [Mark("dots", "ink", 0.5, 1)], [Label(f"{name} 0.0907", "ink", 0.5, 1)]
    load_chart(page, marks, labels, Axis(name, 0, 1), Axis("", 0, 2, ticks=[(1, name)]))
    svg, png = (base64.b64decode(page.evaluate(EXPORT_IMAGE, [name, kind]).split(",")[1]) for kind in ("svg", "png"))

    elements = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    texts = ["".join(element.itertext()).replace("\u2060", "") for element in elements]
    expected = '<b>"a\ufffd&x;'
    assert texts.count(expected) == 4  # title, setting, axis title and tick
    assert f"{expected} 0.0907" in texts
    assert Image.open(io.BytesIO(png)).size == (2400, 1350)
