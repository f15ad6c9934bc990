// The Streamlit host's browser side. All assumptions about Streamlit's DOM are here, and the browser tests cover each.
// The component only transports messages. The app's root is a sibling of Streamlit's, so no rerun can remove it.

import { startFrontend } from "./start.js"

const REPLY_TIMEOUT_MS = 8000
const streamlitApp = document.querySelector(".stApp")
const isConnected = () => streamlitApp.dataset.testConnectionState === "CONNECTED"
const isRunning = () => streamlitApp.dataset.testScriptState !== "notRunning"

let setTrigger // sends a value to Python; replaced at each mount
let replyTimer

// Reloads the page's state if Streamlit goes idle without a reply, which would block the request queue.
function startReplyTimer() {
  clearTimeout(replyTimer)
  replyTimer = setTimeout(
    () => (isConnected() && !isRunning() ? host.reloadPage() : startReplyTimer()),
    REPLY_TIMEOUT_MS,
  )
}

const host = {
  base: new URL("../..", import.meta.url).href,
  local: false,

  sendRequest(request) {
    setTrigger("request", request)
    startReplyTimer()
  },

  openUrl(href) {
    const url = new URL(href)
    for (const [key, value] of new URLSearchParams(location.search)) {
      if (key === "embed" || key === "embed_options") url.searchParams.append(key, value)
    }
    history.pushState({}, "", url)
    host.reloadPage()
  },

  // On popstate Streamlit runs the page that the URL names, with the URL's values.
  reloadPage() {
    dispatchEvent(new PopStateEvent("popstate"))
    startReplyTimer()
  },
}

document.getElementById("root").style.display = "none"
// For an unknown path Streamlit has opened a modal dialog, which would cover the session's more specific notice.
document.querySelector('.stDialog [aria-label="Close"]')?.click()

const controllerReady = startFrontend(host).then(controller => {
  const observer = new MutationObserver(() => controller.setStatus(isConnected() ? "ready" : "offline"))
  observer.observe(streamlitApp, { attributeFilter: ["data-test-connection-state"] })
  return controller
})

let lastReply

export default function mountComponent({ data, setTriggerValue }) {
  setTrigger = setTriggerValue
  if (data === lastReply) return // Streamlit mounts again when its theme changes
  lastReply = data
  clearTimeout(replyTimer)
  controllerReady.then(controller => controller.receiveReply(data))
}
