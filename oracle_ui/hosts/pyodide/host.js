// The static site's host: it relays requests and replies between the controller and a Python worker.

import { fetchFile } from "../../frontend/download.js"
import { registerServiceWorker } from "./release.js"
import { Router } from "./router.js"
import { hideSplash, showFailure, showProgress, showSplash, showState } from "./shell_status.js"
import { WorkerClient } from "./worker_client.js"

const MAX_CRASHES_PER_MINUTE = 2
const CRASH_MESSAGE = "The calculation keeps stopping. This device may be short of memory."

const { release, reportScriptFailure } = window.oracleBoundsShell // set by shell/bootstrap.js
const router = new Router(release.base)

let worker, controller
let isLive = false // whether the controller shows a reply of the current worker
let navigationId = 0 // incremented by each full-page request; a response with an older id is stale
let crashTimes = []

const isKnownPath = () => Object.hasOwn(release.pages, router.path)

// `request` is null for the full page.
function sendRequest(request) {
  if (!request) navigationId += 1
  worker.sendMessage({ navigationId, path: router.path, query: router.query, request })
}

function loadCurrentUrl() {
  router.readUrl()
  sendRequest(null)
  if (!isLive) showPrerenderedPage()
}

// The build renders each page at its defaults. Any other URL shows the splash screen until Python responds.
async function showPrerenderedPage() {
  const page = release.pages[isKnownPath() ? router.path : ""]
  const startedAt = navigationId
  showSplash(page)
  if (router.query || !isKnownPath()) return
  try {
    const reply = new Uint8Array(await (await fetchFile(release.base + page.prerendered)).arrayBuffer())
    await controllerReady
    if (worker.hasResponded || startedAt !== navigationId) return
    await controller.receiveReply(reply)
    if (startedAt === navigationId) hideSplash()
  } catch {
    // Not fatal: the worker renders the page, or reports its own failure.
  }
}

async function handleResponse(response) {
  await controllerReady
  if (response.navigationId !== navigationId) return
  const isEdit = isLive && response.query !== router.query && !response.isFullPage
  if (!isKnownPath()) router.path = "" // the session has fallen back to the main page
  router.query = response.query
  router.writeUrl(isEdit ? "pushState" : "replaceState")
  await controller.receiveReply(response.reply)
  if (response.navigationId !== navigationId || worker.isTerminated) return // for example, after a redirect
  showState("ready")
  if (isLive) return
  isLive = true
  hideSplash()
  controller.setStatus("ready")
  registerServiceWorker(release.base)
}

// `kind` is "crash", "script" (worker.js did not load), "download" (a retry may succeed) or "fatal" (needs a reload).
function handleFailure({ kind, message }) {
  isLive = false
  controller?.setStatus("starting")
  if (kind === "crash") {
    crashTimes = [...crashTimes.filter(time => time > Date.now() - 60_000), Date.now()]
    if (crashTimes.length <= MAX_CRASHES_PER_MINUTE) startWorker("restarting")
    else showFailure(CRASH_MESSAGE, cancelAndRestart)
  } else if (kind === "script") reportScriptFailure()
  else if (kind === "download") showFailure(message, () => startWorker("starting"))
  else showFailure(message)
}

function startWorker(state) {
  worker?.terminate()
  isLive = false
  showState(state)
  worker = new WorkerClient(release, { onResponse: handleResponse, onFailure: handleFailure, onProgress: showProgress })
  sendRequest(null)
}

// Interrupting Python needs cross-origin isolation headers, so the worker is replaced instead.
function cancelAndRestart() {
  controller?.setStatus("offline") // discards the request in flight, which "starting" alone would resend
  controller?.setStatus("starting")
  startWorker("restarting")
}

async function startController() {
  await worker.started // otherwise the worker's script would queue behind the frontend's style sheets
  const { startFrontend } = await import("../../frontend/start.js")
  controller = await startFrontend({
    base: release.base,
    local: true,
    sendRequest,
    openUrl(href) {
      router.readUrl(href)
      router.writeUrl("pushState")
      sendRequest(null)
    },
    reloadPage: loadCurrentUrl,
    cancelRequest: cancelAndRestart,
  })
  controller.setStatus("starting")
}

startWorker("starting")
const controllerReady = startController().catch(error => {
  console.error(error)
  worker.terminate()
  reportScriptFailure()
  return new Promise(() => {}) // browsers cache a failed import, so only a reload can recover
})
showPrerenderedPage()
addEventListener("popstate", loadCurrentUrl)
