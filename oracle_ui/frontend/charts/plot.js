// Draws one chart: with Plotly at rest, and on a canvas during a drag, where Plotly.react would take several frames.
// Dense marks are on canvases below both.

import { CanvasLayer } from "./canvas_layer.js"
import { drawAxes, drawLabels, drawShape } from "./canvas_renderer.js"
import { buildFigure } from "./figure.js"
import { computeGeometry } from "./geometry.js"
import { layOutLabels } from "./labels.js"
import { createShape, getAppearance, isDense, toScalar } from "./marks.js"
import { sanitizeText } from "./text.js"
import { readTheme } from "./theme.js"

const DIMMED_OPACITY = 0.35 // as in styles/plot.css

export class Plot {
  chart = null // as last drawn, with `geometry`, `shapes` and `labelLines`; null while the element is hidden
  highlightedTerms = []

  constructor(element) {
    this.element = element
    // Curves have their own layer, since they are the slowest to draw and most sliders do not move them.
    this.curveLayer = new CanvasLayer(element)
    this.denseLayer = new CanvasLayer(element)
    this.dragLayer = new CanvasLayer(element)
    this.graph = element.appendChild(Object.assign(document.createElement("div"), { className: "graph" }))
  }

  // Measuring forces a layout, so it is repeated only after a change of size, theme or font.
  invalidateMeasurements() {
    this.size = this.theme = this.axesKey = null
  }

  // `ghost` is an earlier version of the chart, or undefined.
  drawChart(chart, ghost, isDragging) {
    this.size ??= { width: this.element.clientWidth, height: this.element.clientHeight }
    if (this.size.width === 0 || this.size.height === 0) {
      this.size = this.chart = null
      return
    }
    const theme = (this.theme ??= readTheme(this.element))
    const axesKey = JSON.stringify([chart.x, chart.y])
    const geometry = axesKey === this.axesKey ? this.geometry : computeGeometry(chart, this.size, theme)
    const shapes = [...chart.marks, ...listGhostMarks(ghost)].map(mark =>
      isDense(mark) ? { mark, ...getAppearance(mark, theme), xs: [], ys: [] } : createShape(mark, geometry, theme),
    )
    const labelLines = layOutLabels([...chart.labels, ...listGhostLabels(ghost)], shapes, geometry, theme)
    Object.assign(this, { chart, axesKey, geometry, shapes, labelLines, isDragging })

    // Plotly's axis titles stay visible during a drag. If longer text above shrinks the plot, CSS moves them.
    const titlesKey = JSON.stringify([chart.x.title, chart.y.title, geometry.margin, geometry.width, theme.font])
    if (!isDragging || titlesKey !== this.titlesKey || geometry.height > this.figureHeight) this.updateFigure()
    this.titlesKey = titlesKey
    this.graph.style.setProperty("--height-change", `${geometry.height - this.figureHeight}px`)
    this.graph.classList.toggle("dragging", isDragging)
    this.paintLayers()
  }

  // Dims every mark that belongs to a term other than `terms`.
  highlightTerms(terms) {
    if (terms.join() === this.highlightedTerms.join()) return
    this.highlightedTerms = terms
    if (!this.chart || !this.size) return
    this.updateTraceClasses()
    this.paintLayers()
  }

  getOpacity({ term }) {
    return term && this.highlightedTerms.length > 0 && !this.highlightedTerms.includes(term) ? DIMMED_OPACITY : 1
  }

  updateFigure() {
    const { chart } = this
    const figure = buildFigure(chart, this.shapes, this.labelLines, this.geometry, this.theme)
    const figureKey = JSON.stringify(figure)
    if (figureKey !== this.figureKey) Plotly.react(this.graph, figure)
    Object.assign(this, { figureKey, figureHeight: figure.layout.height })
    this.element.setAttribute(
      "aria-label",
      sanitizeText(`Chart of ${chart.y.title || "each row"} against ${chart.x.title}`),
    )
    this.updateTraceClasses()
  }

  updateTraceClasses() {
    this.shapes.forEach(({ mark }, index) => {
      const trace = this.graph.querySelector(`.tracemark${index}`)
      trace?.classList.toggle("dimmed", this.getOpacity(mark) < 1)
      trace?.classList.toggle("highlighted", this.highlightedTerms.includes(mark.term))
    })
  }

  paintLayers() {
    const { geometry, theme, shapes } = this
    const marks = shapes.map(({ mark }) => mark).filter(isDense)
    const curves = marks.filter(mark => mark.style === "curves")
    const others = marks.filter(mark => mark.style !== "curves")
    this.paintDenseMarks(this.curveLayer, curves)
    this.paintDenseMarks(this.denseLayer, others)
    if (!this.isDragging) return this.dragLayer.hideCanvas()
    this.dragLayer.paintCanvas(geometry, [shapes, this.highlightedTerms], context => {
      drawAxes(context, geometry, theme)
      for (const shape of shapes) drawShape(context, shape, geometry, this.getOpacity(shape.mark))
      drawLabels(context, this.labelLines, theme)
    })
  }

  paintDenseMarks(layer, marks) {
    if (marks.length === 0) return layer.hideCanvas()
    const { geometry, theme } = this
    const inputs = marks.flatMap(mark => [
      ...[mark.style, mark.color, mark.x, mark.y, mark.x0, mark.y0],
      ...[toScalar(mark.count), toScalar(mark.size), this.getOpacity(mark)],
    ])
    layer.paintCanvas(geometry, inputs, context => {
      for (const mark of marks) drawShape(context, createShape(mark, geometry, theme), geometry, this.getOpacity(mark))
    })
  }
}

function listGhostMarks(ghost) {
  return (ghost?.marks ?? [])
    .filter(mark => mark.ghost)
    .map(mark => ({ ...mark, color: "ghost", style: ["line", "dashed"].includes(mark.style) ? "dotted" : "rings" }))
}

function listGhostLabels(ghost) {
  const point = ghost?.marks.find(mark => mark.ghost && mark.style === "point")
  if (!point || !ghost.ghost_label) return []
  const text = `before: ${ghost.ghost_label}`
  return [{ text, color: "ghost", x: point.x, y: point.y, side: "above", optional: true }]
}
