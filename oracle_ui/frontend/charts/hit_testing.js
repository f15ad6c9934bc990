// Finds the element of a mark under a pointer.

import { clampToRange, findNearestIndex } from "./geometry.js"
import { computePath, isDrawn, listElements, RECTANGLE_STYLES } from "./marks.js"

const HIT_RADIUS = 16
const MIN_BAR_THICKNESS = 12
const LINE_PENALTY = 3 // a marker has priority over the line through it
const AREA_STYLES = ["band", ...RECTANGLE_STYLES]
const LINE_STYLES = ["line", "thin", "dashed", "dotted", "curves"]

// Returns { mark, element, position } for the nearest named element within HIT_RADIUS or else the topmost area,
// or null. `position` is in pixels, and undefined for an area.
export function findHit(pointer, chart, geometry) {
  const { x, y } = geometry
  if (pointer[0] < x.minPixel - 6 || pointer[0] > x.maxPixel + 6 || pointer[1] > y.maxPixel + 6) return null
  const pointMarks = chart.marks.filter(mark => mark.name && !AREA_STYLES.includes(mark.style))
  let nearest = null
  for (const mark of pointMarks) {
    const hit = findNearestElement(pointer, mark, geometry)
    if (hit && hit.distance <= (nearest?.distance ?? HIT_RADIUS)) nearest = hit
  }
  let area = null
  for (const mark of chart.marks.filter(({ style }) => AREA_STYLES.includes(style))) {
    const isCurved = mark.style === "band" && mark.x !== undefined
    area = (isCurved ? findBandHit(pointer, mark, geometry) : findBarHit(pointer, mark, pointMarks, geometry)) ?? area
  }
  return nearest && (!area || nearest.distance < HIT_RADIUS / 2) ? nearest : area
}

export const locateElement = ({ x, y }, geometry) => geometry.toScreen(x ?? geometry.x.high, y ?? geometry.y.high)

function findNearestElement(pointer, mark, geometry) {
  const isLine = LINE_STYLES.includes(mark.style)
  let nearest = null
  let previous = null
  for (const element of listElements(mark)) {
    const current = isDrawn(element) ? { mark, element, position: locateElement(element, geometry) } : null
    if (current) {
      const isJoined =
        isLine && previous && (mark.style !== "curves" || previous.element.itemIndex === element.itemIndex)
      const start = isJoined ? previous.position : locateStart(mark, element, geometry)
      const projection = projectOntoSegment(pointer, start, current.position)
      const distance = projection.distance + (isLine ? LINE_PENALTY : 0)
      if (!nearest || distance < nearest.distance) {
        nearest = { ...(isJoined && projection.fraction < 0.5 ? previous : current), distance }
      }
    }
    previous = current
  }
  return nearest
}

function locateStart(mark, element, { toScreen, x, y }) {
  if (mark.style === "hline") return toScreen(x.low, element.y)
  if (mark.style === "vline") return toScreen(element.x, y.low)
  return toScreen(element.x0 ?? element.x, element.y0 ?? element.y)
}

function projectOntoSegment([x, y], [x0, y0], [x1, y1]) {
  const [dx, dy] = [x1 - x0, y1 - y0]
  const fraction = clampToRange(((x - x0) * dx + (y - y0) * dy) / (dx ** 2 + dy ** 2) || 0, 0, 1)
  return { distance: Math.hypot(x - x0 - fraction * dx, y - y0 - fraction * dy), fraction }
}

// An unnamed bar stands for the named element at its tip. Without one, only a solid bar is a hit.
function findBarHit(pointer, mark, pointMarks, geometry) {
  const bars = listElements(mark)
    .filter(isDrawn)
    .map(element => ({ element, corners: locateCorners(element, geometry) }))
  const bar =
    bars.find(({ corners }) => isInRectangle(pointer, corners, 0)) ??
    bars.find(({ corners }) => isInRectangle(pointer, corners, MIN_BAR_THICKNESS))
  if (!bar) return null
  const hit = { mark, element: bar.element }
  if (mark.name) return hit
  if (mark.x === undefined || mark.y === undefined) return null // a background
  return findTipElement(bar.corners, pointMarks, geometry) ?? (mark.style === "rects" ? hit : null)
}

function locateCorners(element, geometry) {
  return [
    geometry.toScreen(element.x0 ?? geometry.x.low, element.y0 ?? geometry.y.low),
    locateElement(element, geometry),
  ]
}

function isInRectangle(point, [start, end], minSize) {
  const getRadius = axis => Math.max(Math.abs(end[axis] - start[axis]), minSize) / 2
  return [0, 1].every(axis => Math.abs(point[axis] - (start[axis] + end[axis]) / 2) <= getRadius(axis))
}

// The tip is the corner (x, y), or the middle of either edge that meets there.
function findTipElement([[x0, y0], [x1, y1]], pointMarks, geometry) {
  const isTip = ([x, y]) =>
    Math.min(Math.hypot(x - x1, y - (y0 + y1) / 2), Math.hypot(x - (x0 + x1) / 2, y - y1), Math.hypot(x - x1, y - y1)) <
    0.1
  for (const mark of pointMarks) {
    const element = listElements(mark).find(candidate => isTip(locateElement(candidate, geometry)))
    if (element) return { mark, element, position: locateElement(element, geometry) }
  }
  return null
}

function findBandHit(pointer, mark, geometry) {
  if (!mark.name) return null
  const { xs, ys } = computePath(mark, geometry)
  const vertices = xs.map((x, index) => geometry.toScreen(x, ys[index]))
  if (!isInPolygon(pointer, vertices)) return null
  const elements = listElements(mark).filter(isDrawn)
  const pixels = elements.map(element => geometry.x.toPixel(element.x))
  return { mark, element: elements[findNearestIndex(pixels, pointer[0])] }
}

// Even-odd rule.
function isInPolygon([x, y], vertices) {
  let crossingCount = 0
  vertices.forEach(([x1, y1], index) => {
    const [x2, y2] = vertices.at(index - 1)
    if (y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)) crossingCount++
  })
  return crossingCount % 2 === 1
}
