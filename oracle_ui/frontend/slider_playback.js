// Animates a slider through its stops, as if it were dragged.

import { waitMs } from "./asset_loader.js"
import { findNearestIndex } from "./charts/geometry.js"
import { findSlider, getStops } from "./controls.js"

const DURATION_MS = 4000
const MAX_STOP_MS = 350
const POLL_MS = 16

let playback = null // {slider}, while one is playing

export function attachPlayback(controller) {
  controller.actions.addHandler("play", async button => {
    if (playback) return stopPlayback(controller)
    const { key, start, end } = button.dataset
    await playSlider(controller, key, { start, end })
  })
  // Any other press takes over from the animation.
  controller.root.addEventListener("pointerdown", ({ target }) => {
    if (!target.closest('[data-action="play"]')) stopPlayback(controller)
  })
}

export const isPlaying = () => playback !== null

export function stopPlayback(controller) {
  if (!playback) return
  const { slider } = playback
  playback = null
  controller.root.classList.remove("playing")
  if (controller.draggedSlider === slider) controller.releaseSlider()
}

// Moves the slider `key` from the stop nearest to `start` to the one nearest to `end`, which are values as in a link.
// `end` defaults to the last stop, and `start` to the current stop or, once that is the end, the first.
export async function playSlider(controller, key, { start, end } = {}) {
  stopPlayback(controller)
  const slider = findSlider(controller.root, key)
  if (!slider) return
  const stops = getStops(slider).map(Number)
  const last = end ? findNearestIndex(stops, Number(end)) : stops.length - 1
  const current = slider.valueAsNumber
  const defaultFirst = current === last ? 0 : current
  const first = start ? findNearestIndex(stops, Number(start)) : defaultFirst
  const stepCount = Math.abs(last - first)
  const stopMs = Math.min(MAX_STOP_MS, DURATION_MS / stepCount)

  const thisPlayback = (playback = { slider })
  const isActive = () => playback === thisPlayback && controller.draggedSlider === slider
  controller.root.classList.add("playing")
  for (let step = 0; step <= stepCount; step++) {
    slider.value = first + step * Math.sign(last - first)
    controller.dragSlider(slider)
    await waitMs(stopMs)
    while (isActive() && controller.root.classList.contains("stale") && controller.requests.busy) await waitMs(POLL_MS)
    if (!isActive()) break
  }
  if (playback === thisPlayback) stopPlayback(controller)
}
