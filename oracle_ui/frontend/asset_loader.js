// Loads the frontend's style sheets, scripts and font. A failed load is retried, and then reported to the user.

import { DownloadError, diagnoseLoadFailure, fetchCompressed, fetchFile } from "./download.js"

export const FONT = { family: "Oracle Sans", url: new URL("font/SourceSans3.woff2", import.meta.url) }
const RETRY_DELAYS_MS = [300, 1200]
const FONT_TIMEOUT_MS = 1500

export const waitMs = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds))
const loadsByPath = new Map()

// Calls `load(url, attemptIndex)` until it succeeds: after each of RETRY_DELAYS_MS, and then at the user's request.
async function loadWithRetry(url, load) {
  for (let attemptIndex = 0; ; attemptIndex++) {
    try {
      return await load(url, attemptIndex)
    } catch (error) {
      if (attemptIndex < RETRY_DELAYS_MS.length) await waitMs(RETRY_DELAYS_MS[attemptIndex])
      else await showLoadError((error instanceof DownloadError ? error : await diagnoseLoadFailure([url])).message)
    }
  }
}

function loadOnce(path, load) {
  if (!loadsByPath.has(path)) loadsByPath.set(path, loadWithRetry(new URL(path, import.meta.url), load))
  return loadsByPath.get(path)
}

let pendingRetry

// Resolves when the user presses "Try again". The styles are inline, since a style sheet may be what failed.
export function showLoadError(message) {
  pendingRetry ??= new Promise(resolve => {
    const alert = document.createElement("p")
    alert.setAttribute("role", "alert")
    alert.style.cssText =
      "position: fixed; inset: 64px 16px auto; z-index: 99; padding: 16px; border: 2px solid #b3261e;" +
      "border-radius: 8px; background: #fff; color: #1c2026; font: 17px sans-serif"
    const button = Object.assign(document.createElement("button"), { textContent: "Try again" })
    button.style.cssText = "min-height: 44px; margin-left: 12px; padding: 0 14px; background: #eee; color: inherit"
    button.onclick = () => {
      alert.remove()
      pendingRetry = null
      resolve()
    }
    alert.append(message, button)
    document.body.append(alert)
  })
  return pendingRetry
}

function waitForLoad(element) {
  return new Promise((onload, onerror) => Object.assign(element, { onload, onerror }))
}

export function loadStyle(path) {
  let previousLink = null
  return loadOnce(path, async href => {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href })
    // A retry replaces the failed element, which preserves the cascade order.
    if (previousLink) previousLink.replaceWith(link)
    else document.head.append(link)
    previousLink = link
    await waitForLoad(link)
    // For a wrong MIME type, Chrome fires `load` and leaves the sheet empty.
    if (!link.sheet?.cssRules.length) await fetchFile(href, { cache: "reload" })
  })
}

export function loadScript(path) {
  // Browsers cache a failed import by URL, so each retry adds a new fragment.
  return loadOnce(path, (url, attemptIndex) => import(url + (attemptIndex ? `#${attemptIndex}` : "")))
}

export function loadPlotly() {
  return loadOnce("plotly.bin", async (url, attemptIndex) => {
    const cache = attemptIndex ? "reload" : "force-cache"
    const code = await fetchCompressed(url, stream => new Response(stream).blob(), { cache })
    const src = URL.createObjectURL(new Blob([code], { type: "text/javascript;charset=utf-8" }))
    await waitForLoad(document.head.appendChild(Object.assign(document.createElement("script"), { src })))
    URL.revokeObjectURL(src)
  })
}

// Resolves after FONT_TIMEOUT_MS at the latest, and never rejects: the fallback font is usable.
export function loadFont() {
  const face = new FontFace(FONT.family, `url(${FONT.url})`, { weight: "200 900", display: "swap" })
  document.fonts.add(face)
  return Promise.race([face.load().catch(() => {}), waitMs(FONT_TIMEOUT_MS)])
}
