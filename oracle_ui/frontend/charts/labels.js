// Positions labels inside the plot area, never over one another and, where possible, clear of lines and markers.

import { clampToRange } from "./geometry.js"
import { toScalar } from "./marks.js"
import { sanitizeText, wrapText } from "./text.js"

const MAX_OBSTACLE_VERTICES = 420 // no label could avoid a longer path
const OBSTACLE_SPACING = 7
const MAX_OPTIONAL_COST = 14 // above this, an optional label is omitted
const LABEL_GAP = 8

// Candidates for each `side`, as [dx, dy, cost] with dy upwards. A label beside a band must keep the band's height.
// prettier-ignore
const DIRECTIONS = {
  on: [[0, 0, 0]],
  right: [[1, 0, 0], [-1, 0, 1]],
  left: [[-1, 0, 0], [1, 0, 1]],
  above: [[0, 1, 0], [1, 1, 1], [-1, 1, 2], [0, -1, 11], [1, -1, 12], [-1, -1, 13]],
  below: [[0, -1, 0], [-1, -1, 1], [1, -1, 2], [0, 1, 11], [-1, 1, 12], [1, 1, 13]],
}
const LINE_SHIFTS = [0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2, -2, 3, -3, 4, -4, -5]

// Returns a { text, color, x, y } for each line of text, with its center in pixels. Earlier labels have priority.
// A label is omitted if the plot area has no free space for it.
export function layOutLabels(labels, shapes, geometry, { font, measureLabel }) {
  const obstacles = sampleObstacles(shapes, geometry)
  const lineHeight = 1.2 * font.size
  const maxWidth = geometry.x.length - 4
  const boxes = []
  return labels.flatMap(label => {
    const [xValue, yValue] = [toScalar(label.x) ?? geometry.x.high, toScalar(label.y) ?? geometry.y.high]
    if (!label.text || !Number.isFinite(xValue) || !Number.isFinite(yValue)) return []
    const anchor = { x: geometry.x.toClampedPixel(xValue), y: geometry.y.toClampedPixel(yValue) }
    const arrow = getOverflowArrow(geometry.toScreen(xValue, yValue), anchor)
    const text = sanitizeText(label.text) + arrow
    const lines = measureLabel(text) <= maxWidth ? [text] : wrapText(text.split(" "), " ", maxWidth, measureLabel)
    const size = { width: Math.max(...lines.map(measureLabel)), height: lines.length * lineHeight, lineHeight }
    const nearby = obstacles.filter(
      ({ x, y }) => Math.abs(x - anchor.x) < size.width + 20 && Math.abs(y - anchor.y) < 6 * size.height,
    )
    const box =
      findBestBox(generateAdjacentBoxes(label, anchor, size, geometry), boxes, nearby) ??
      findBestBox(generateGridBoxes(anchor, size, geometry), boxes, nearby)
    if (!box || (label.optional && (box.cost > MAX_OPTIONAL_COST || arrow))) return []
    boxes.push(box)
    const firstY = box.y - (size.height - lineHeight) / 2
    return lines.map((line, index) => ({
      text: sanitizeText(line),
      color: label.color,
      x: box.x,
      y: firstY + index * lineHeight,
    }))
  })
}

// The direction in which a label's point lies outside the plot area.
function getOverflowArrow([x, y], anchor) {
  if (y < anchor.y - 1) return " ↑"
  if (y > anchor.y + 1) return " ↓"
  return x > anchor.x + 1 ? " →" : ""
}

function createBox(x, y, { width, height }, geometry, cost) {
  return {
    x: clampToRange(x, geometry.x.minPixel + width / 2 + 4, geometry.x.maxPixel - width / 2),
    y: clampToRange(y, geometry.y.minPixel + height / 2, geometry.y.maxPixel - height / 2),
    width,
    height,
    cost,
  }
}

function* generateAdjacentBoxes(label, anchor, size, geometry) {
  const { width, height, lineHeight } = size
  const clearance = height / 2 + (label.x === undefined ? 0.1 : 0.55) * lineHeight // a level line has no marker
  for (const [dx, dy, directionCost] of DIRECTIONS[label.side]) {
    const x = anchor.x + dx * (width / 2 + (dy ? 0.35 : 0.8) * lineHeight)
    for (const shift of LINE_SHIFTS) {
      const cost = directionCost + (dy ? 6 : 16) * Math.abs(shift)
      yield createBox(x, anchor.y - dy * clearance - shift * lineHeight, size, geometry, cost)
    }
  }
}

function* generateGridBoxes(anchor, size, geometry) {
  const step = size.lineHeight / 2
  for (let y = geometry.y.minPixel; y <= geometry.y.maxPixel; y += step) {
    for (let x = geometry.x.minPixel; x <= geometry.x.maxPixel; x += 2 * step) {
      yield createBox(x, y, size, geometry, Math.hypot(x - anchor.x, y - anchor.y))
    }
  }
}

function findBestBox(candidates, occupied, obstacles) {
  let best = null
  for (const box of candidates) {
    if (best && box.cost >= best.cost) continue
    const intersectsBox = ({ x, y }, width, height) =>
      Math.abs(x - box.x) < (width + box.width) / 2 && Math.abs(y - box.y) < (height + box.height) / 2
    if (occupied.some(other => intersectsBox(other, other.width + LABEL_GAP, other.height - 0.01))) continue
    box.cost += Math.min(12, 4 * obstacles.filter(point => intersectsBox(point, 5, 0)).length)
    if (!best || box.cost < best.cost) best = box
  }
  return best
}

// Returns points, OBSTACLE_SPACING pixels apart, along every line, and one at every marker.
function sampleObstacles(shapes, geometry) {
  const points = []
  for (const { xs, ys, line, fill } of shapes) {
    if (fill || xs.length > MAX_OBSTACLE_VERTICES) continue
    let previous = null
    xs.forEach((xValue, index) => {
      const [x, y] = [geometry.x.toClampedPixel(xValue), geometry.y.toClampedPixel(ys[index])]
      const start = (line && previous) || { x, y }
      previous = Number.isNaN(x + y) ? null : { x, y }
      const stepCount = previous ? Math.ceil(Math.hypot(x - start.x, y - start.y) / OBSTACLE_SPACING) || 1 : 0
      for (let step = 0; step < stepCount; step++) {
        points.push({ x: x + ((start.x - x) * step) / stepCount, y: y + ((start.y - y) * step) / stepCount })
      }
    })
  }
  return points.filter(({ y }) => y > geometry.y.minPixel && y < geometry.y.maxPixel)
}
