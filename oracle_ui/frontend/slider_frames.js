// Cache of the prefetched frames of each slider. An entry is valid only while all other parameters keep their values.

import { selectFrame } from "./serialization.js"

const serializeOtherValues = (key, values) => JSON.stringify({ ...values, [key]: null })

export class SliderFrames {
  entries = new Map() // parameter key -> { otherValues, frames: Map(stop -> { view, frameIndex }), complete }

  clearFrames() {
    this.entries.clear()
  }

  storePrefetch({ key, values, batches, complete }) {
    const entry = this.getEntry(key, values) ?? { otherValues: serializeOtherValues(key, values), frames: new Map() }
    entry.complete = complete
    for (const { stops, view } of batches) {
      stops.forEach((stop, frameIndex) => entry.frames.set(stop, { view, frameIndex }))
    }
    this.entries.set(key, entry)
  }

  // Returns the entry of slider `key`, or null if it was computed for other `values`.
  getEntry(key, values) {
    const entry = this.entries.get(key)
    return entry?.otherValues === serializeOtherValues(key, values) ? entry : null
  }

  // Returns the view at `values`, or null if no slider has that frame. Repeated calls return the same object.
  findView(values) {
    for (const key of this.entries.keys()) {
      const frame = this.getEntry(key, values)?.frames.get(values[key])
      if (!frame) continue
      if (frame !== this.lastFrame) this.lastView = selectFrame(frame.view, frame.frameIndex)
      this.lastFrame = frame
      return this.lastView
    }
    return null
  }
}
