// Shows the values of the element under a pointer or a tap, and highlights its term and its item.

import { clampToRange } from "./geometry.js"
import { findHit, locateElement } from "./hit_testing.js"
import { isDrawn, listElements } from "./marks.js"
import { sanitizeText } from "./text.js"

const SVG_NAMESPACE = "http://www.w3.org/2000/svg"

export class Tooltip {
  constructor(plot, highlightTerms) {
    Object.assign(this, { plot, highlightTerms })
    const { element } = plot
    const overlay = element.appendChild(document.createElementNS(SVG_NAMESPACE, "svg"))
    overlay.classList.add("overlay")
    this.itemOutline = overlay.appendChild(document.createElementNS(SVG_NAMESPACE, "path"))
    this.pointOutline = overlay.appendChild(document.createElementNS(SVG_NAMESPACE, "path"))
    this.box = element.appendChild(Object.assign(document.createElement("div"), { className: "tooltip", hidden: true }))

    element.addEventListener("pointermove", event => {
      if (event.pointerType !== "touch" && event.buttons === 0) this.showAtPointer(event)
    })
    element.addEventListener("click", event => this.showAtPointer(event))
    element.addEventListener("pointerleave", event => {
      if (event.pointerType !== "touch") this.clearHighlights()
    })
    addEventListener("pointerdown", ({ target }) => {
      if (!this.box.hidden && !element.contains(target)) this.clearHighlights()
    })
  }

  hideTooltip() {
    if (this.box.hidden && !this.itemOutline.hasAttribute("d")) return
    this.box.hidden = true
    this.pointOutline.removeAttribute("d")
    this.itemOutline.removeAttribute("d")
  }

  clearHighlights() {
    this.hideTooltip()
    this.highlightTerms([])
  }

  showAtPointer(event) {
    const { chart, geometry, element } = this.plot
    if (!chart) return
    const bounds = element.getBoundingClientRect()
    const pointer = [event.clientX - bounds.left, event.clientY - bounds.top]
    const hit = findHit(pointer, chart, geometry)
    if (!hit) return this.clearHighlights()
    const item = hit.mark.items[hit.element.itemIndex]
    this.highlightTerms(hit.mark.term ? [hit.mark.term] : [])
    this.outlineItem(item)
    this.pointOutline.setAttribute("d", hit.position ? formatCirclePath(hit.position, 5) : "")
    this.showBox(hit, item, pointer)
  }

  showBox({ mark, element }, item, [x, y]) {
    const { chart, geometry } = this.plot
    const title = document.createElement("b")
    title.textContent = sanitizeText([item, mark.name].filter(Boolean).join(": "))
    const lines = [formatCoordinate(chart.x, element.x0, element.x), formatCoordinate(chart.y, element.y0, element.y)]
    this.box.replaceChildren(title, lines.filter(Boolean).map(sanitizeText).join("\n"))
    this.box.hidden = false
    const { offsetWidth: width, offsetHeight: height } = this.box
    const left = clampToRange(x - width / 2, 0, geometry.width - width)
    const top = y - height - 18 >= 0 ? y - height - 18 : clampToRange(y + 22, 0, geometry.height - height)
    this.box.style.transform = `translate(${left}px, ${top}px)`
  }

  outlineItem(name) {
    const { chart, geometry } = this.plot
    const marks = name && chart ? chart.marks.filter(mark => mark.items.includes(name)) : []
    this.itemOutline.setAttribute("d", marks.map(mark => formatItemPath(mark, name, geometry)).join(""))
  }
}

const formatCirclePath = ([x, y], radius) =>
  `M${x - radius},${y}a${radius},${radius} 0 1 0 ${2 * radius},0a${radius},${radius} 0 1 0 ${-2 * radius},0`

function formatItemPath(mark, name, geometry) {
  const itemIndex = mark.items.indexOf(name)
  const points = listElements(mark)
    .filter(element => element.itemIndex === itemIndex && isDrawn(element))
    .map(element => locateElement(element, geometry))
  if (points.length === 0) return ""
  return points.length > 1 ? `M${points.join("L")}` : formatCirclePath(points[0], 8)
}

// A value on a tick, or a bar that is centered on one, takes the tick's text. Empty text marks a layout position.
function formatCoordinate(axis, start, end) {
  if (end === undefined) return ""
  const prefix = axis.title ? `${axis.title}: ` : ""
  const isRange = start !== undefined && start !== end
  const [center, tolerance] = isRange ? [(start + end) / 2, 1e-4 * Math.abs(end - start)] : [end, 0]
  const tick = isRange && start === 0 ? null : axis.ticks?.find(([value]) => Math.abs(value - center) <= tolerance)
  if (tick) return tick[1] && prefix + tick[1]
  return prefix + (isRange ? `${formatValue(start)} to ${formatValue(end)}` : formatValue(end))
}

function formatValue(value) {
  const magnitude = Math.abs(value)
  if (magnitude !== 0 && (magnitude < 1e-5 || magnitude >= 1e13)) return value.toExponential(3)
  return value.toLocaleString("en-US", { maximumSignificantDigits: magnitude >= 1000 ? 7 : 4 })
}
