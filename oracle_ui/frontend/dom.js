// Updates the DOM in place, so that focus, scroll positions and open <details> survive.

const lastMarkup = new WeakMap() // by slot element
const OBJECT_URL_LIFETIME_MS = 60_000

const offscreenSlots = new WeakSet()
const visibilityObserver = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) {
    // A slot with `display: contents` or `none` has no box to measure.
    if (isIntersecting || target.getClientRects().length === 0) offscreenSlots.delete(target)
    else offscreenSlots.add(target)
  }
})

export const createElement = (name, properties) => Object.assign(document.createElement(name), properties)

const findSlots = (root, name) => root.querySelectorAll(`[data-slot="${name}"]`)

// A slot whose markup is null is dimmed until the next update. `skippedElement` is left untouched.
// With `skipsOffscreen`, so is a slot whose content is outside the viewport.
export function updateSlots(root, slots, { skippedElement, skipsOffscreen, baseUrl }) {
  for (const [name, markup] of Object.entries(slots)) {
    for (const slot of findSlots(root, name)) {
      slot.classList.toggle("pending", markup === null)
      if (markup === null || lastMarkup.get(slot) === markup) continue
      if (skipsOffscreen && offscreenSlots.has(slot) && slot.hasChildNodes()) continue
      if (!lastMarkup.has(slot)) visibilityObserver.observe(slot)
      lastMarkup.set(slot, markup)
      patchChildren(slot, parseMarkup(markup, baseUrl), skippedElement)
    }
  }
}

export function clearSlot(root, name) {
  for (const slot of findSlots(root, name)) {
    lastMarkup.delete(slot)
    slot.replaceChildren()
  }
}

// Returns the URL of `link` with the `sticky` values that it does not name. Naming one with an empty value drops it.
export function resolveLink(link, baseUrl, sticky = {}) {
  const url = new URL(link, baseUrl)
  const pairs = url.search.slice(1).split("&")
  for (const [key, text] of Object.entries(sticky)) {
    if (!url.searchParams.has(key)) pairs.push(`${key}=${encodeURIComponent(text)}`)
  }
  url.search = pairs.filter(pair => pair && !pair.endsWith("=")).join("&")
  return url.href
}

// The server's links are relative to `baseUrl`, and not to the current page.
function parseMarkup(markup, baseUrl) {
  const { content } = createElement("template", { innerHTML: markup })
  for (const anchor of content.querySelectorAll('a[href^="./"]')) {
    anchor.dataset.link = anchor.getAttribute("href")
    anchor.href = resolveLink(anchor.dataset.link, baseUrl)
  }
  return content
}

function patchChildren(parent, source, skippedElement) {
  const oldNodes = [...parent.childNodes]
  const newNodes = [...source.childNodes]
  newNodes.forEach((newNode, index) => {
    const oldNode = oldNodes[index]
    if (!oldNode) parent.append(newNode)
    else if (!isSameKind(oldNode, newNode)) oldNode.replaceWith(newNode)
    else if (oldNode !== skippedElement) patchNode(oldNode, newNode, skippedElement)
  })
  oldNodes.slice(newNodes.length).forEach(node => node.remove())
}

const isSameKind = (oldNode, newNode) => ["nodeName", "name", "id", "type"].every(key => oldNode[key] === newNode[key])

function patchNode(oldNode, newNode, skippedElement) {
  if (oldNode.isEqualNode(newNode)) return
  if (oldNode.nodeType !== Node.ELEMENT_NODE) {
    oldNode.data = newNode.data
    return
  }
  if (oldNode.hasAttribute("data-unmanaged") && newNode.hasAttribute("data-unmanaged")) return // a script updates it
  for (const name of oldNode.getAttributeNames()) {
    if (!newNode.hasAttribute(name) && name !== "open") oldNode.removeAttribute(name)
  }
  for (const { name, value } of newNode.attributes) {
    if (oldNode.getAttribute(name) !== value) oldNode.setAttribute(name, value)
  }
  patchChildren(oldNode, newNode, skippedElement)
}

export function saveBlob(fileName, blob) {
  const href = URL.createObjectURL(blob)
  createElement("a", { download: fileName, href }).click()
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS)
}

// Without the byte order mark, Excel does not read a CSV as UTF-8.
export const saveCsv = (fileName, text) => saveBlob(fileName, new Blob(["\ufeff", text], { type: "text/csv" }))
