// Draws axes, shapes and labels on a canvas, at the pixels where Plotly draws the figure from figure.js.

import { TICK_LENGTH } from "./geometry.js"
import { isDense, RECTANGLE_STYLES } from "./marks.js"
import { formatFont, LABEL_WEIGHT, TEXT_WEIGHT } from "./theme.js"

const MAX_SQUARE_MARKER_SIZE = 3.5 // below this, a square looks like a circle and is much faster to rasterize

// The offsets of the tick text are Plotly's.
export function drawAxes(context, { x, y }, { font, getColor }) {
  const snapToDevicePixel = pixel => Math.round(pixel * devicePixelRatio) / devicePixelRatio
  const listGridPixels = ({ hasGrid, ticks, toPixel, minPixel, maxPixel }) =>
    (hasGrid ? ticks : []).map(([value]) => toPixel(value)).filter(at => at > minPixel + 1 && at < maxPixel - 1)

  context.fillStyle = getColor("divider")
  for (const pixel of listGridPixels(x)) context.fillRect(snapToDevicePixel(pixel - 0.5), y.minPixel, 1, y.length)
  for (const pixel of listGridPixels(y)) context.fillRect(x.minPixel, snapToDevicePixel(pixel - 0.5), x.length, 1)
  context.fillStyle = getColor("border")
  context.fillRect(x.minPixel, y.maxPixel, x.length, 1)
  for (const [value] of x.ticks)
    context.fillRect(snapToDevicePixel(x.toPixel(value) - 0.5), y.maxPixel + 1, 1, TICK_LENGTH)

  context.font = formatFont(font, TEXT_WEIGHT)
  context.fillStyle = getColor("muted")
  context.textAlign = "center"
  const baseline = y.maxPixel + TICK_LENGTH + 1 + 1.2 * font.size
  for (const [value, text] of x.ticks) context.fillText(text, x.toPixel(value), baseline)
  context.textAlign = "right"
  for (const [value, text] of y.ticks) context.fillText(text, x.minPixel - 7, y.toPixel(value) + 0.35 * font.size)
}

export function drawLabels(context, lines, { font, getColor }) {
  Object.assign(context, { font: formatFont(font, LABEL_WEIGHT), textAlign: "center", lineJoin: "round", lineWidth: 3 })
  context.strokeStyle = getColor("background")
  for (const { text, color, x, y } of lines) {
    const baseline = y + 0.25 * font.size
    context.globalAlpha = 0.75 // the halo of styles/plot.css
    context.strokeText(text, x, baseline)
    context.globalAlpha = 1
    context.fillStyle = getColor(color)
    context.fillText(text, x, baseline)
  }
}

export function drawShape(context, shape, { x, y }, opacity) {
  const { mark, line, fill, marker } = shape
  const [xs, ys] = [shape.xs.map(x.toPixel), shape.ys.map(y.toPixel)]
  context.save()
  context.globalAlpha = opacity
  if (!shape.isUnclipped) {
    context.beginPath()
    context.rect(x.minPixel, y.minPixel, x.length, y.length)
    context.clip()
  }
  if (marker) drawMarkers(context, xs, ys, marker)
  else if (isDense(mark) && RECTANGLE_STYLES.includes(mark.style)) drawRectangles(context, xs, ys, fill)
  else if (!line) drawArea(context, xs, ys, fill)
  else if (mark.style === "segments" && mark.x0 === undefined) drawVerticalSegments(context, xs, ys, line)
  else drawLines(context, xs, ys, line)
  context.restore()
}

function drawMarkers(context, xs, ys, { color, size, symbol, strokeWidth }) {
  context.fillStyle = context.strokeStyle = color
  context.lineWidth = Math.min(strokeWidth, size / 3)
  const radius = size / 2
  xs.forEach((x, index) => {
    const y = ys[index]
    if (Number.isNaN(x)) return
    if (size < MAX_SQUARE_MARKER_SIZE) return context.fillRect(x - radius, y - radius, size, size)
    context.beginPath()
    traceSymbol(context, symbol, x, y, radius)
    if (symbol === "circle") context.fill()
    else context.stroke()
  })
}

function traceSymbol(context, symbol, x, y, radius) {
  if (symbol === "diamond-open") {
    const diagonal = 1.3 * radius
    context.moveTo(x + diagonal, y)
    context.lineTo(x, y + diagonal)
    context.lineTo(x - diagonal, y)
    context.lineTo(x, y - diagonal)
    context.closePath()
  } else {
    context.arc(x, y, radius, 0, 2 * Math.PI)
  }
}

// Each rectangle is four vertices and a NaN.
function drawRectangles(context, xs, ys, color) {
  context.fillStyle = color
  for (let i = 0; i < xs.length; i += 5) context.fillRect(xs[i], ys[i], xs[i + 2] - xs[i], ys[i + 2] - ys[i])
}

// Each segment is two vertices and a NaN. A rectangle is rasterized several times faster than a stroke.
function drawVerticalSegments(context, xs, ys, { color, width }) {
  context.fillStyle = color
  for (let i = 0; i < xs.length; i += 3) context.fillRect(xs[i] - width / 2, ys[i], width, ys[i + 1] - ys[i])
}

function drawArea(context, xs, ys, color) {
  context.fillStyle = color
  context.beginPath()
  xs.forEach((x, index) => {
    if (Number.isNaN(xs[index - 1])) context.moveTo(x, ys[index])
    else context.lineTo(x, ys[index]) // a no-op for NaN
  })
  context.fill()
}

// One stroke for each subpath: a long self-intersecting path is slower to rasterize.
function drawLines(context, xs, ys, { color, width, dash }) {
  Object.assign(context, { strokeStyle: color, lineWidth: width, miterLimit: 2 })
  context.setLineDash(dash)
  context.beginPath()
  xs.forEach((x, index) => {
    if (!Number.isNaN(x)) return context.lineTo(x, ys[index])
    context.stroke()
    context.beginPath()
  })
  context.stroke()
}
