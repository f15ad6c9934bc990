// Caches one complete release for offline use. The build prepends RELEASE, which is also its manifest of files.
/* global RELEASE */

// Several copies of the site can share an origin, and so its caches.
const CACHE_PREFIX = `oracle-bounds ${registration.scope} `
const CACHE_NAME = CACHE_PREFIX + RELEASE.id

// Rejects error pages and truncated files, which must not be cached.
async function isIntact(path, response) {
  const digest = await crypto.subtle.digest("SHA-256", await response.clone().arrayBuffer())
  return btoa(String.fromCharCode(...new Uint8Array(digest))) === RELEASE.digests[path]
}

// The page has just downloaded most files, so the HTTP cache is tried first.
async function cacheFile(cache, path) {
  let response = (await caches.match(path)) ?? (await fetch(path, { cache: "force-cache" }))
  if (!(await isIntact(path, response))) {
    response = await fetch(path, { cache: "reload" })
    if (!(await isIntact(path, response))) throw new Error(`${path} does not match its SHA-256 digest.`)
  }
  await cache.put(path, response)
}

// A document is checked by release id, not digest, since some hosts inject markup. The query bypasses stale proxies.
async function cacheDocument(cache, path) {
  const response = await fetch(`${path}?release=${RELEASE.id}`, { cache: "no-cache" })
  const html = await response.text()
  if (!html.includes(`"${RELEASE.id}"`)) throw new Error(`${path} does not contain release id ${RELEASE.id}.`)
  await cache.put(path, new Response(html, { headers: { "Content-Type": "text/html; charset=utf-8" } }))
}

// Rejects unless every file arrives; the previous service worker then stays active.
async function cacheRelease() {
  const cache = await caches.open(CACHE_NAME)
  const files = Object.keys(RELEASE.digests).map(async path => {
    const isRequired = !RELEASE.onDemand.includes(path) || (await caches.match(path))
    if (isRequired) await cacheFile(cache, path)
  })
  const documents = Object.values(RELEASE.documents).map(path => cacheDocument(cache, path))
  await Promise.all([...files, ...documents])
}

async function installRelease() {
  try {
    await cacheRelease()
  } catch (error) {
    await caches.delete(CACHE_NAME)
    throw error
  }
  await skipWaiting()
}

// Retains the previous release's cache, for tabs that still run it.
async function activateRelease() {
  const olderCaches = (await caches.keys()).filter(name => name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME)
  await Promise.all(olderCaches.slice(0, -1).map(name => caches.delete(name)))
  await clients.claim()
}

async function serveDocument(event, path) {
  return (await caches.match(path, { cacheName: CACHE_NAME })) ?? fetch(event.request)
}

// File names are content-addressed, so a copy from any release's cache is valid.
async function serveFile(event, path) {
  const cached = await caches.match(path)
  if (cached) return cached
  const response = await fetch(event.request)
  event.waitUntil(cacheIfIntact(path, response.clone()))
  return response
}

async function cacheIfIntact(path, response) {
  const cache = await caches.open(CACHE_NAME)
  if (await isIntact(path, response)) await cache.put(path, response)
}

addEventListener("install", event => event.waitUntil(installRelease()))
addEventListener("activate", event => event.waitUntil(activateRelease()))
addEventListener("fetch", event => {
  const url = event.request.url.split(/[?#]/)[0]
  if (event.request.method !== "GET" || !url.startsWith(registration.scope)) return
  const path = url.slice(registration.scope.length)
  const pagePath = path.replace(/\/?(index\.html)?$/, "")
  if (path.startsWith("files/")) event.respondWith(serveFile(event, path))
  else if (Object.hasOwn(RELEASE.documents, pagePath))
    event.respondWith(serveDocument(event, RELEASE.documents[pagePath]))
})
