// The margins, scales and ticks of a chart at a given size.

import { sanitizeText, truncateText } from "./text.js"
import { computeTicks } from "./ticks.js"

export const TICK_LENGTH = 4
const MAX_TICK_WIDTH_FRACTION = 0.4
const MAX_PIXEL = 1e6 // canvas paths have single precision

export const clampToRange = (value, low, high) => Math.max(low, Math.min(high, value))

export function findNearestIndex(numbers, target) {
  const distances = numbers.map(number => Math.abs(number - target))
  return distances.indexOf(Math.min(...distances))
}

// `start` and `end` are the screen coordinates of the axis's `low` and `high` values.
function createScale({ low, high, log }, start, end) {
  const transformValue = value => (log ? Math.log10(Math.max(value, Number.MIN_VALUE)) : value)
  const range = [transformValue(low), transformValue(high)]
  const slope = (end - start) / (range[1] - range[0])
  const [minPixel, maxPixel] = [Math.min(start, end), Math.max(start, end)]
  const toPixel = value => clampToRange(start + (transformValue(value) - range[0]) * slope, -MAX_PIXEL, MAX_PIXEL)
  const toClampedPixel = value => clampToRange(toPixel(value), minPixel, maxPixel)
  function toValue(pixel) {
    const transformed = range[0] + (pixel - start) / slope
    return log ? 10 ** transformed : transformed
  }
  return { low, high, range, minPixel, maxPixel, length: maxPixel - minPixel, toPixel, toClampedPixel, toValue }
}

// `padding` surrounds the axes and their text on the left, right and bottom; `top` is the whole top margin.
export function computeGeometry(chart, { width, height, top = 8, padding = 0 }, { font, measureText }) {
  const bottom = Math.round((chart.x.title ? 3.1 : 1.9) * font.size) + padding
  const y = createScale(chart.y, height - bottom, top)
  const yTicks = listTicks(chart.y, y, 3.4 * font.size).map(([value, text]) => [
    value,
    truncateText(text, MAX_TICK_WIDTH_FRACTION * width, measureText),
  ])
  y.ticks = hideOverlappingTicks(yTicks, y, () => 0.9 * font.size, height)

  // The minimum keeps the plot area in place when computed ticks gain a digit.
  const tickWidth = Math.max(chart.y.ticks ? 0 : measureText("0.00"), ...yTicks.map(([, text]) => measureText(text)))
  const left = Math.ceil(tickWidth + 10 + (chart.y.title ? 1.7 * font.size : 0)) + padding
  const right = Math.round(1.4 * font.size) + padding
  const x = createScale(chart.x, left, width - right)
  const xTicks = listTicks(chart.x, x, Math.max(3.6 * font.size, x.length / 7))
  x.ticks = hideOverlappingTicks(xTicks, x, text => measureText(text) + 0.4 * font.size, width + 0.2 * font.size)

  // A chart of named rows is read along x, and any other along y.
  x.hasGrid = Boolean(chart.y.ticks) && !chart.y.title
  y.hasGrid = !x.hasGrid
  const toScreen = (xValue, yValue) => [x.toPixel(xValue), y.toPixel(yValue)]
  return { width, height, margin: { l: left, r: right, t: top, b: bottom }, x, y, toScreen }
}

function listTicks(axis, scale, minSpacing) {
  if (!axis.ticks) return computeTicks(axis, clampToRange(scale.length / minSpacing, 3, 7))
  return axis.ticks
    .filter(([value]) => Math.abs(scale.toPixel(value) - scale.toClampedPixel(value)) < 0.01)
    .map(([value, text]) => [value, sanitizeText(text)])
}

// Keeps the text of every k-th labelled tick, for the least k without overlaps, unless it would pass `maxPixel`.
function hideOverlappingTicks(ticks, scale, measureExtent, maxPixel) {
  const spans = ticks
    .filter(([, text]) => text)
    .map(([value, text]) => ({ value, center: scale.toPixel(value), radius: measureExtent(text) / 2 }))
  const hasOverlap = (a, b) => b && Math.abs(a.center - b.center) < a.radius + b.radius
  let stride = 1
  while (spans.some((span, index) => index % stride === 0 && hasOverlap(span, spans[index + stride]))) stride++
  const visible = spans.filter(({ center, radius }, index) => index % stride === 0 && center + radius <= maxPixel)
  return ticks.map(([value, text]) => [value, visible.some(span => span.value === value) ? text : ""])
}
