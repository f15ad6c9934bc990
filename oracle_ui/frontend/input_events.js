// Translates input events on the controls into calls on the controller.

import { dirtyFields, getValue, isSlider, isTextField } from "./controls.js"
import { isPlaying } from "./slider_playback.js"

const HOVER_DELAY_MS = 50 // a pointer that only passes over a slider triggers no prefetch

export function attachInputEvents(controller) {
  const addListener = (type, listener) => controller.root.addEventListener(type, listener)
  let hoverTimer
  let isKeyRepeating = false

  function commitValue(control) {
    dirtyFields.delete(control)
    controller.setValues({ [control.name]: getValue(control) })
  }

  addListener("pointerover", ({ target }) => {
    clearTimeout(hoverTimer)
    const key = isSlider(target) ? target.name : target.dataset.sliderKey
    if (key) hoverTimer = setTimeout(() => controller.prefetchSlider(key), HOVER_DELAY_MS)
    else controller.prefetchSlider(null)
  })
  addListener("focusin", ({ target }) => {
    if (isSlider(target)) controller.prefetchSlider(target.name)
  })
  addListener("focusout", ({ target }) => dirtyFields.delete(target))

  addListener("keydown", event => {
    isKeyRepeating = event.repeat
    if (event.key === "Enter" && event.target.matches("textarea[name]")) {
      event.preventDefault()
      commitValue(event.target)
    }
  })
  addListener("input", ({ target }) => {
    if (isSlider(target)) controller.dragSlider(target)
    else if (isTextField(target)) dirtyFields.add(target)
  })
  addListener("change", ({ target }) => {
    if (!target.name) return
    if (!isSlider(target)) commitValue(target)
    else if (!isKeyRepeating) controller.releaseSlider(target)
  })

  // A drag that ends where it began fires no change event.
  for (const type of ["pointerup", "keyup", "blur"]) {
    addEventListener(type, () => {
      isKeyRepeating = false
      if (!isPlaying()) controller.releaseSlider()
    })
  }
  addEventListener("pointercancel", () => controller.cancelDrag()) // the touch on a slider became a scroll
}
