// The first script of every document. The build inlines it with its imports, in syntax that old browsers parse, so that
// it can report an unsupported browser or a failed download when nothing else has loaded.

import { describeMissingFeatures } from "../../../frontend/browser_support.js"
import { diagnoseLoadFailure } from "../../../frontend/download.js"
import { explainDownloadError } from "../release.js"
import { showFailure } from "../shell_status.js"

const HOST_SCRIPT = "hosts/pyodide/host.js"
const release = JSON.parse(document.getElementById("release").textContent)

// Only a browser that has module workers reads the `type` option.
function supportsModuleWorkers() {
  let wasRead = false
  const options = {
    get type() {
      wasRead = true
      return "module"
    },
  }
  if (window.Worker) new Worker("data:text/javascript,", options).terminate()
  return wasRead
}

// Resolves to the site's base URL. A relative URL would not do: servers differ on a page's trailing slash.
async function findBaseUrl() {
  const { origin, pathname } = location
  const pagePath = document.documentElement.dataset.path
  if (pagePath !== release.notFoundDocument) {
    return origin + pathname.replace(new RegExp(`/?${pagePath}/?(index\\.html)?$`), "/")
  }
  // The 404 document is served at any depth, so each ancestor directory is probed, outermost first.
  const segments = pathname.split("/")
  for (let depth = 1; depth < segments.length; depth++) {
    const base = `${origin}${segments.slice(0, depth).join("/")}/`
    const response = await fetch(base + release.scriptDirectory + HOST_SCRIPT, { method: "HEAD" }).catch(() => null)
    if (response?.ok) return base
  }
  return null
}

const getScriptUrl = name => release.base + release.scriptDirectory + name

async function reportScriptFailure() {
  const error = await diagnoseLoadFailure(release.modules.map(getScriptUrl))
  showFailure((await explainDownloadError(error, release)).message)
}

function appendToHead(tag, properties) {
  document.head.appendChild(Object.assign(document.createElement(tag), properties))
}

async function loadHost() {
  if (location.protocol === "file:") {
    return showFailure("Open this site through a web server, such as “python -m http.server”.")
  }
  const hostTests = { WebAssembly: () => Boolean(window.WebAssembly), "module workers": supportsModuleWorkers }
  const unsupportedMessage = describeMissingFeatures(hostTests)
  if (unsupportedMessage) return showFailure(unsupportedMessage)
  release.base = await findBaseUrl()
  if (!release.base) return showFailure("There is no page at this address.")

  window.oracleBoundsShell = { release, reportScriptFailure }
  appendToHead("script", { type: "module", src: getScriptUrl(HOST_SCRIPT), onerror: reportScriptFailure })
  for (const name of release.modules) appendToHead("link", { rel: "modulepreload", href: getScriptUrl(name) })
}

loadHost()
