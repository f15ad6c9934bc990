// Counts the animation frames in which a canvas is repainted, which is how a chart follows a drag.
{
  const probe = (window.probe = { updateCount: 0 })
  let isRepainted = false
  const { clearRect } = CanvasRenderingContext2D.prototype
  CanvasRenderingContext2D.prototype.clearRect = function (...rectangle) {
    isRepainted = true
    clearRect.apply(this, rectangle)
  }

  function countUpdate() {
    requestAnimationFrame(countUpdate)
    if (isRepainted) probe.updateCount++
    isRepainted = false
  }
  countUpdate()
}
