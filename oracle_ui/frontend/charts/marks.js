// The appearance and the path of each mark style in framework/chart.py. Both renderers draw from these.

const MAX_SVG_ELEMENTS = 80
const DENSE_STYLES = ["dots", "small_dots", "rings", "segments", "rects", "shaded_rects"]
export const RECTANGLE_STYLES = ["rects", "shaded_rects"]

const createLine = (color, width, dash = []) => ({ line: { color, width, dash } })
const createMarker = (color, symbol, size, strokeWidth = 0) => ({ marker: { color, symbol, size, strokeWidth } })

// `scale` grows with the font size and with the mark's own `size`. Symbols have Plotly's names.
const APPEARANCES = {
  line: ({ color, scale }) => createLine(color, 2.25 * scale),
  thin: ({ color, scale }) => createLine(color, scale),
  dashed: ({ color, scale }) => createLine(color, 1.75 * scale, [7, 5]),
  dotted: ({ color, scale }) => createLine(color, 1.75 * scale, [2, 4]),
  curves: ({ fillColor, scale }) => createLine(fillColor, Math.min(scale, 1)), // wider strokes rasterize 8 times slower
  hline: ({ color, scale }) => createLine(color, 1.2 * scale, [5, 4]),
  vline: ({ color, scale }) => createLine(color, 1.2 * scale, [5, 4]),
  segments: ({ color, scale }) => createLine(color, 1.5 * scale),
  band: ({ fillColor }) => ({ fill: fillColor }),
  shaded_rects: ({ fillColor }) => ({ fill: fillColor }),
  rects: ({ color }) => ({ fill: color }),
  dots: ({ color, scale }) => createMarker(color, "circle", 9 * scale),
  small_dots: ({ color, scale }) => createMarker(color, "circle", 4 * scale),
  rings: ({ color, scale }) => createMarker(color, "circle-open", 10 * scale, 1.75),
  diamond: ({ color, scale }) => createMarker(color, "diamond-open", 10 * scale, 1.75),
  large_ring: ({ color, scale }) => ({ ...createMarker(color, "circle-open", 21 * scale, 2), isUnclipped: true }),
  point: ({ color, scale }) => ({ ...createMarker(color, "circle", 13 * scale), isUnclipped: true }),
}

const toArray = value => (Array.isArray(value) ? value : [value])
export const toScalar = value => (Array.isArray(value) ? value[0] : value)

// Returns one of { line }, { fill } and { marker }.
export function getAppearance(mark, { font, getColor }) {
  const scale = Math.sqrt(font.size / 14) * (toScalar(mark.size) ?? 1)
  return APPEARANCES[mark.style]({ color: getColor(mark.color), fillColor: getColor(`${mark.color}-fill`), scale })
}

function countElements(mark) {
  const lengths = [mark.x, mark.y, mark.x0, mark.y0].map(value => toArray(value).length).filter(length => length !== 1)
  return Math.min(lengths.length > 0 ? Math.min(...lengths) : 1, toScalar(mark.count) ?? Infinity)
}

// A dense mark has too many elements for SVG, so it is drawn on a canvas even at rest.
export const isDense = mark =>
  mark.style === "curves" || (DENSE_STYLES.includes(mark.style) && countElements(mark) > MAX_SVG_ELEMENTS)

// Returns the mark's elements as { x, y, x0, y0, itemIndex }. A scalar coordinate is broadcast.
export function listElements(mark) {
  const [xs, ys, x0s, y0s] = [mark.x, mark.y, mark.x0, mark.y0].map(toArray)
  if (mark.style === "curves") {
    return ys.map((y, index) => ({ x: xs[index % xs.length], y, itemIndex: Math.floor(index / xs.length) }))
  }
  const getEntry = (values, index) => values[values.length === 1 ? 0 : index]
  const elements = []
  for (let index = 0, count = countElements(mark); index < count; index++) {
    elements.push({
      x: getEntry(xs, index),
      y: getEntry(ys, index),
      x0: getEntry(x0s, index),
      y0: getEntry(y0s, index),
      itemIndex: index,
    })
  }
  return elements
}

const isValid = coordinate => coordinate === undefined || Number.isFinite(coordinate)
export const isDrawn = ({ x, y, x0, y0 }) => isValid(x) && isValid(y) && isValid(x0) && isValid(y0)

// Returns the vertices { xs, ys } in data units. NaN separates subpaths.
export function computePath(mark, { x: xScale, y: yScale }) {
  const [xs, ys] = [[], []]
  function addVertex(x, y) {
    const isFinite = Number.isFinite(x) && Number.isFinite(y)
    xs.push(isFinite ? x : NaN)
    ys.push(isFinite ? y : NaN)
  }
  function addSegment(x0, y0, x, y) {
    xs.push(x0, x, NaN)
    ys.push(y0, y, NaN)
  }
  function addRectangle({ x = xScale.high, x0 = xScale.low, y = yScale.high, y0 = yScale.low }) {
    xs.push(x0, x, x, x0, NaN)
    ys.push(y0, y0, y, y, NaN)
  }
  const clampToAxis = (scale, value) => scale.toValue(scale.toClampedPixel(value))
  const elements = listElements(mark)
  const drawn = elements.filter(isDrawn)

  switch (mark.style === "band" && mark.x === undefined ? "rects" : mark.style) {
    case "hline":
      drawn.forEach(({ y }) => addSegment(xScale.low, y, xScale.high, y))
      break
    case "vline":
      drawn.forEach(({ x, y = yScale.high }) => addSegment(x, yScale.low, x, y))
      break
    case "segments":
      drawn.forEach(({ x, y, x0 = x, y0 = y }) => addSegment(x0, y0, x, y))
      break
    case "shaded_rects":
    case "rects":
      drawn.forEach(addRectangle)
      break
    case "band":
      drawn.forEach(({ x, y = yScale.high }) => addVertex(x, y))
      drawn.reverse().forEach(({ x, y0 = yScale.low }) => addVertex(x, y0))
      break
    case "curves":
      elements.forEach(({ x, y, itemIndex }, index) => {
        addVertex(x, y)
        if (elements[index + 1]?.itemIndex !== itemIndex) addVertex(NaN, NaN)
      })
      break
    case "dashed":
    case "dotted": {
      // Dashes far above the plot area are invisible, but would still be rasterized.
      const ceiling = elements.length > 2 ? yScale.toValue(yScale.minPixel - 2 * yScale.length) : Infinity
      elements.forEach(({ x, y }) => addVertex(x, Math.min(y, ceiling)))
      break
    }
    case "large_ring":
    case "point": // stays at the edge when it leaves the axes
      drawn.forEach(({ x, y }) => addVertex(clampToAxis(xScale, x), clampToAxis(yScale, y)))
      break
    default:
      elements.forEach(({ x, y }) => addVertex(x, y))
  }
  return { xs, ys }
}

// A shape is all that a renderer needs to draw a mark.
export const createShape = (mark, geometry, theme) => ({
  mark,
  ...getAppearance(mark, theme),
  ...computePath(mark, geometry),
})
