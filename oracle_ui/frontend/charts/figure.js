// Builds the Plotly figure that shows a chart at rest and in exports. canvas_renderer.js draws the same picture.

import { TICK_LENGTH } from "./geometry.js"
import { escapeForPlotly } from "./text.js"
import { LABEL_WEIGHT } from "./theme.js"

const TRANSPARENT = "rgba(0,0,0,0)"

// `labelLines` is the result of layOutLabels. Trace k has the class `tracemark${k}`.
export function buildFigure(chart, shapes, labelLines, geometry, theme) {
  const { width, height, margin, x, y } = geometry
  const xAxisLine = { showline: true, linecolor: theme.getColor("border"), tickcolor: theme.getColor("border") }
  return {
    data: [...shapes.map(buildTrace), buildLabelTrace(labelLines, geometry, theme)],
    layout: {
      width,
      height,
      margin,
      font: theme.font,
      showlegend: false,
      xaxis: { ...buildAxis(chart.x, x, width, theme), ...xAxisLine, ticks: "outside", ticklen: TICK_LENGTH },
      yaxis: { ...buildAxis(chart.y, y, height, theme), ticklabelstandoff: 6 },
      paper_bgcolor: TRANSPARENT,
      plot_bgcolor: TRANSPARENT,
    },
    config: { staticPlot: true, typesetMath: false },
  }
}

// Plotly omits a trace with no points.
const toTraceValues = values => (values.length > 0 ? values.map(value => (Number.isNaN(value) ? null : value)) : [null])

function buildTrace({ mark, xs, ys, line, fill, marker, isUnclipped }, index) {
  const trace = { x: toTraceValues(xs), y: toTraceValues(ys), uid: `mark${index}`, meta: mark.style }
  if (marker) {
    const { color, symbol, size, strokeWidth: width } = marker
    const style = { color, symbol, size, line: { color, width } }
    return { ...trace, mode: "markers", marker: style, cliponaxis: !isUnclipped }
  }
  if (!line) return { ...trace, mode: "lines", line: { width: 0, simplify: false }, fill: "toself", fillcolor: fill }
  const dash = line.dash.map(length => `${length}px`).join(",") || "solid"
  return { ...trace, mode: "lines", line: { ...line, dash, simplify: false } }
}

function buildLabelTrace(lines, { x, y }, { getColor }) {
  return {
    mode: "text",
    x: toTraceValues(lines.map(line => x.toValue(line.x))),
    y: toTraceValues(lines.map(line => y.toValue(line.y))),
    text: lines.map(line => escapeForPlotly(line.text)),
    textfont: { color: lines.map(line => getColor(line.color)), weight: LABEL_WEIGHT },
    cliponaxis: false,
    uid: "labels",
  }
}

function buildAxis({ title, log }, scale, figureLength, { font, getColor, measureText }) {
  // A title is centered on its axis, and shrinks until it fits into the figure.
  const center = (scale.minPixel + scale.maxPixel) / 2
  const titleSize = font.size * Math.min(1, (2 * Math.min(center, figureLength - center) - 4) / measureText(title))
  return {
    title: { text: escapeForPlotly(title), standoff: 0.4 * font.size, font: { ...font, size: titleSize } },
    type: log ? "log" : "linear",
    range: scale.range,
    tickmode: "array",
    tickvals: scale.ticks.map(([value]) => value),
    ticktext: scale.ticks.map(([, text]) => escapeForPlotly(text)),
    tickangle: 0,
    ticklabeloverflow: "allow",
    tickfont: { color: getColor("muted") },
    zeroline: false,
    showgrid: scale.hasGrid,
    gridcolor: getColor("divider"),
  }
}
