// The frontend's entry point. A host calls `startFrontend(host)` once, with:
//
//   host.base                  the app's base URL, ending in /
//   host.local                 whether Python runs on this device
//   host.sendRequest(request)  send a request to the session
//   host.openUrl(href)         push href onto the history, and request that full page
//   host.reloadPage()          request the full page for the current URL
//   host.cancelRequest()       optional: abort the request in progress
//
// It then passes each reply to `controller.receiveReply(bytes)`, and reports "ready", "starting" or "offline" to
// `controller.setStatus`.

import { Controller } from "./controller.js"
import { loadFont, loadPlotly, loadStyle, showLoadError } from "./asset_loader.js"
import { describeMissingFeatures } from "./browser_support.js"
import { STYLE_SHEETS } from "./shell.js"
import { applyTheme } from "./theme.js"

export async function startFrontend(host) {
  applyTheme()
  const unsupportedMessage = describeMissingFeatures()
  while (unsupportedMessage) await showLoadError(unsupportedMessage)
  loadPlotly()
  await Promise.all([...STYLE_SHEETS.map(loadStyle), loadFont()])
  return new Controller(host)
}
