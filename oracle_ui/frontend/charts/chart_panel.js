// The visible chart, with the state that outlasts a frame: fixed axes, the ghost and highlights.

import { loadPlotly, loadStyle } from "../asset_loader.js"
import { Handle } from "./handle.js"
import { attachTermHighlighting } from "./highlighting.js"
import { Plot } from "./plot.js"
import { Tooltip } from "./tooltip.js"

const serializeGhostMarks = chart => JSON.stringify(chart.marks.filter(mark => mark.ghost))

export class ChartPanel {
  assetsLoaded = Promise.all([loadPlotly(), loadStyle("styles/plot.css")])
  chart = null // to be drawn, with the axes that are fixed during a drag
  confirmedChart = null // at the last release
  previousChart = null // the last confirmed chart with the same id that differed from that one

  constructor(controller) {
    this.plot = new Plot(controller.root.querySelector(".plot"))
    this.handle = new Handle(this.plot, controller)
    this.tooltip = new Tooltip(this.plot, attachTermHighlighting(controller.root, this.plot))
    new ResizeObserver(() => this.redrawChart()).observe(this.plot.element)
    addEventListener("themechange", () => this.redrawChart())
    document.fonts.addEventListener("loadingdone", () => this.redrawChart())
  }

  // Null forgets the earlier charts, so that no ghost is drawn.
  confirmChart(chart) {
    const last = this.confirmedChart
    if (!chart || chart.id !== last?.id) this.previousChart = null
    else if (serializeGhostMarks(last) !== serializeGhostMarks(chart)) this.previousChart = last
    this.confirmedChart = chart
  }

  // `moved`: the chart is a prefetched frame. `refit`: no drag is in progress, so the axes may change.
  // Without `chart`, the last one stays, dimmed.
  showChart(chart, { moved, refit }) {
    this.plot.element.classList.toggle("pending", !chart)
    if (!chart) return
    const isFixed = axis => !refit && chart.id === this.chart?.id && !chart[axis].follows_drag
    const [x, y] = ["x", "y"].map(axis => (isFixed(axis) ? this.chart : chart)[axis])
    Object.assign(this, { chart: { ...chart, x, y }, moved, refit })
    this.drawChart()
  }

  redrawChart() {
    this.plot.invalidateMeasurements()
    this.drawChart()
  }

  async drawChart() {
    if (this.isDrawPending || !this.chart) return
    this.isDrawPending = true
    await this.assetsLoaded
    this.isDrawPending = false
    const ghost = this.moved ? this.confirmedChart : this.previousChart
    const hasGhost = ghost?.id === this.chart.id && this.chart.marks.some(mark => mark.ghost)
    this.plot.drawChart(this.chart, hasGhost ? ghost : undefined, !this.refit)
    this.handle.updatePosition()
    this.tooltip.hideTooltip()
  }
}
