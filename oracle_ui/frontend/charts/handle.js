// Makes a chart's current point draggable. It sets the parameter's own slider, so the two cannot differ.

import { findSlider, getStops } from "../controls.js"
import { findNearestIndex } from "./geometry.js"
import { toScalar } from "./marks.js"

const DRAG_THRESHOLD_PIXELS = 4

export class Handle {
  drag = null

  constructor(plot, controller) {
    Object.assign(this, { plot, controller })
    this.element = Object.assign(document.createElement("div"), { className: "handle", hidden: true })
    plot.element.append(this.element)
    this.element.addEventListener("pointerdown", event => this.startDrag(event))
    this.element.addEventListener("pointermove", event => this.continueDrag(event))
    this.element.addEventListener("lostpointercapture", () => (this.drag = null))
  }

  updatePosition() {
    const { chart, geometry } = this.plot
    const point = chart?.handles.length > 0 && chart.marks.find(mark => mark.style === "point")
    this.element.toggleAttribute("hidden", !point)
    if (!point) return
    const [x, y] = [geometry.x.toClampedPixel(toScalar(point.x)), geometry.y.toClampedPixel(toScalar(point.y))]
    this.element.style.transform = `translate(${x}px, ${y}px)`
    this.element.dataset.sliderKey = chart.handles[0].key
  }

  startDrag(event) {
    event.preventDefault()
    this.element.setPointerCapture(event.pointerId)
    this.drag = { startX: event.clientX, startY: event.clientY, geometry: this.plot.geometry, handle: null }
  }

  continueDrag(event) {
    if (!this.drag) return
    this.drag.handle ??= this.selectHandle(event.clientX - this.drag.startX, event.clientY - this.drag.startY)
    const { handle } = this.drag
    const slider = handle && findSlider(this.controller.root, handle.key)
    if (!slider) return
    slider.value = getStops(slider).indexOf(this.findNearestStop(event, slider))
    this.controller.dragSlider(slider)
  }

  // A point with a handle on each axis is locked to the axis of its first movement.
  selectHandle(dx, dy) {
    if (Math.hypot(dx, dy) < DRAG_THRESHOLD_PIXELS) return null
    const axis = Math.abs(dx) >= Math.abs(dy) ? "x" : "y"
    const { handles } = this.plot.chart
    return handles.find(handle => handle.axis === axis) ?? handles[0]
  }

  findNearestStop(event, slider) {
    const { handle, geometry } = this.drag
    const box = this.plot.element.getBoundingClientRect()
    const pointer = { x: event.clientX - box.left, y: event.clientY - box.top }
    const stops = handle.stops?.split(" ") ?? getStops(slider)
    const positions = handle.stop_positions ?? stops.map(Number)
    return stops[findNearestIndex(positions.map(geometry[handle.axis].toPixel), pointer[handle.axis])]
  }
}
