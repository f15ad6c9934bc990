// The worker that runs Python. Its first message holds the release; each later one is a request, handled in order.

import { DownloadError } from "../../frontend/download.js"
import { downloadFiles, downloadInterpreter } from "./bundles.js"
import { explainDownloadError } from "./release.js"
import { LIBRARY_DIRECTORY, installFiles, startPyodide } from "./runtime.js"

const CREATE_BRIDGE = `
import gc
gc.disable()  # imports allocate many objects and leave no garbage
from oracle_ui.hosts.pyodide.bridge import Bridge
from pages.site import SITE
gc.freeze()
gc.enable()
Bridge(SITE, "${LIBRARY_DIRECTORY}")
`
const COMPILE_ERROR_MESSAGE = "This browser cannot run Oracle Bounds: its WebAssembly is too old, or is turned off."

let release, pyodide, bridge, deferredInstalled
const installedOnDemand = new Set()
const getBundleUrl = name => release.base + release.bundles[name].path

// Returns an `onProgress` callback that reports the downloaded fraction of the named bundles.
function createProgressReporter(...names) {
  const totalBytes = names.reduce((sum, name) => sum + release.bundles[name].size, 0)
  let receivedBytes = 0
  postMessage({ progress: 0 })
  return byteCount => {
    receivedBytes += byteCount
    postMessage({ progress: receivedBytes / totalBytes })
  }
}

async function startPython(message) {
  release = message.release
  // A killed worker fires no event, but releases its locks.
  navigator.locks?.request(message.lockName, () => new Promise(() => postMessage({ hasLock: true }))).catch(() => {})

  const onProgress = createProgressReporter("interpreter", "python", "numpy", "app")
  const interpreter = downloadInterpreter(getBundleUrl("interpreter"), onProgress)
  const standardLibrary = downloadFiles(getBundleUrl("python"), onProgress)
  const runtime = standardLibrary.then(files => startPyodide(interpreter, files))
  // On a slow network these would compete with the first two, so they download while Python boots.
  const packages = Promise.all([interpreter, standardLibrary]).then(() =>
    Promise.all(["numpy", "app"].map(name => downloadFiles(getBundleUrl(name), onProgress))),
  )
  const deferred = packages.then(() => downloadFiles(getBundleUrl("deferred"), () => {}))
  deferred.catch(() => {}) // reported below, unless start-up fails first
  const [startedRuntime, fileMaps] = await Promise.all([runtime, packages])
  pyodide = startedRuntime
  for (const files of fileMaps) installFiles(pyodide.FS, files)
  deferredInstalled = deferred.then(files => installFiles(pyodide.FS, files)).catch(reportFailure)
  bridge = pyodide.runPython(CREATE_BRIDGE)
}

// Repeats the request after installing each bundle that it turns out to import from.
async function handleRequest({ navigationId, path, query, request }) {
  const downloadErrors = {}
  for (;;) {
    const proxy = bridge.handle_request(path, query, JSON.stringify(request), JSON.stringify(downloadErrors))
    const { required_bundle: bundle, ...response } = proxy.toJs({ dict_converter: Object.fromEntries })
    proxy.destroy()
    if (!bundle) return postMessage({ response: { navigationId, isFullPage: !request, ...response } })
    if (installedOnDemand.has(bundle)) throw new Error(`Bundle "${bundle}" lacks a module that its index lists.`)
    await deferredInstalled // the on-demand bundles import from it
    try {
      if (bundle !== "deferred") {
        installFiles(pyodide.FS, await downloadFiles(getBundleUrl(bundle), createProgressReporter(bundle)))
      }
      installedOnDemand.add(bundle)
    } catch (error) {
      if (!(error instanceof DownloadError)) throw error
      downloadErrors[bundle] = (await explainDownloadError(error, release)).message // not fatal: the page shows it
    }
  }
}

async function describeFailure(error) {
  if (error instanceof WebAssembly.CompileError) return { kind: "fatal", message: COMPILE_ERROR_MESSAGE }
  if (!(error instanceof DownloadError)) return { kind: "crash" }
  const { message, isOutdated } = await explainDownloadError(error, release)
  return { kind: isOutdated ? "fatal" : "download", message }
}

async function reportFailure(error) {
  console.error(error)
  postMessage({ failure: await describeFailure(error) })
  return new Promise(() => {}) // blocks the queue: the host resends its request to the next worker
}

let queue = Promise.resolve()
onmessage = ({ data }) => {
  queue = queue.then(() => (data.release ? startPython(data) : handleRequest(data))).catch(reportFailure)
}
