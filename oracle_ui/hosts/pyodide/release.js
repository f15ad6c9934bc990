// Compares the running release with the one on the server, and registers shell/service-worker.js.

const SERVICE_WORKER = "service-worker.js"
const OUTDATED_MESSAGE = "The site has been updated since you opened it. Reload the page to get the new version."

// Resolves to { message, isOutdated } for a DownloadError. A missing file counts as an update only if the server now
// has a release other than `release.id`.
export async function explainDownloadError(error, release) {
  const isOutdated = Boolean(error.isMissing) && (await hasNewRelease(release).catch(() => false))
  return { message: isOutdated ? OUTDATED_MESSAGE : error.message, isOutdated }
}

async function hasNewRelease({ base, id }) {
  const script = await (await fetch(base + SERVICE_WORKER, { cache: "no-store" })).text()
  return script.startsWith("const RELEASE") && !script.includes(`"${id}"`)
}

export async function registerServiceWorker(base) {
  try {
    const registration = await navigator.serviceWorker.register(base + SERVICE_WORKER)
    // If the site was removed, its cached copy must not shadow whatever is at that URL now.
    const { status } = await fetch(base + SERVICE_WORKER, { method: "HEAD", cache: "no-store" })
    if (status === 404) await registration.unregister()
    else await registration.update()
  } catch {
    // Offline, or not a secure context. The site works without a service worker.
  }
}
