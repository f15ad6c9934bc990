// A canvas that covers a plot, and is repainted only when its inputs change.

// Compares arrays by value, since each batch of frames has its own copy of a mark that does not move.
const isEqual = (a, b) =>
  Object.is(a, b) ||
  (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, index) => isEqual(item, b[index])))

export class CanvasLayer {
  inputs = []

  constructor(parent) {
    this.canvas = parent.appendChild(Object.assign(document.createElement("canvas"), { hidden: true }))
    this.context = this.canvas.getContext("2d")
  }

  hideCanvas() {
    this.inputs = []
    if (!this.canvas.hidden) this.canvas.hidden = true
  }

  // Clears the canvas and calls `drawContent(context)`, unless `geometry` and all `inputs` equal the last call's.
  paintCanvas(geometry, inputs, drawContent) {
    const current = [geometry, ...inputs]
    if (isEqual(current, this.inputs)) return
    this.inputs = current
    const { canvas, context } = this
    const [width, height] = [geometry.width, geometry.height].map(length => Math.round(length * devicePixelRatio))
    if (canvas.width !== width || canvas.height !== height || canvas.hidden) {
      Object.assign(canvas, { width, height, hidden: false }) // reallocates the bitmap
      canvas.style.cssText = `width: ${width / devicePixelRatio}px; height: ${height / devicePixelRatio}px`
    }
    context.clearRect(0, 0, width, height)
    context.save()
    context.scale(devicePixelRatio, devicePixelRatio)
    drawContent(context)
    context.restore()
  }
}
