// Updates shell/page.html: the splash screen that precedes the first page, and the status box.

const splash = document.getElementById("splash")
const statusBox = document.getElementById("startup")

export function showSplash({ title, question }) {
  document.getElementById("splash-title").textContent = title
  document.getElementById("splash-question").textContent = question
  splash.hidden = false
}

export function hideSplash() {
  splash.hidden = true
}

// `state` is "starting", "fetching", "restarting", "failed" or "ready".
export function showState(state) {
  statusBox.dataset.state = state
}

// `fraction` is the downloaded share. The last tenth of the bar stands for Python's start-up.
export function showProgress(fraction) {
  if (statusBox.dataset.state === "ready") showState("fetching")
  statusBox.querySelector("progress").value = 0.9 * fraction
}

export function showFailure(message, retry = () => location.reload()) {
  statusBox.querySelector('[data-when="failed"]').textContent = message
  statusBox.querySelector("button").onclick = retry
  showState("failed")
}
