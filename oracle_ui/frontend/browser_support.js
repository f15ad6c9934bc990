// Feature detection for the minimum browser versions, which `browserslist` in package.json also states.

const FEATURE_TESTS = {
  DecompressionStream: () => Boolean(window.DecompressionStream),
  MathML: () => Boolean(window.MathMLElement),
  "modal dialogs": () => Boolean(window.HTMLDialogElement) && "inert" in HTMLElement.prototype,
  "container queries": () => CSS.supports("container-type", "inline-size"),
}

// Returns a message that names the missing features, or null if the browser has all, those of `hostTests` included.
export function describeMissingFeatures(hostTests = {}) {
  const missing = Object.entries({ ...FEATURE_TESTS, ...hostTests }).filter(([, isSupported]) => !isSupported())
  if (missing.length === 0) return null
  return (
    `This browser cannot run Oracle Bounds: it lacks ${missing.map(([name]) => name).join(", ")}. ` +
    "Use Safari 16.4, Chrome 112, Firefox 114 or anything later."
  )
}
