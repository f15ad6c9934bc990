// The frontend's state. It displays the view that the server last confirmed or, during a drag, a prefetched frame.
// It dispatches a "reply" event for each reply that it has applied.

import { Actions } from "./actions.js"
import { loadScript, loadStyle } from "./asset_loader.js"
import { ChartPanel } from "./charts/chart_panel.js"
import { getValue, syncControls } from "./controls.js"
import { clearSlot, createElement, resolveLink, updateSlots } from "./dom.js"
import { attachExercises } from "./exercises.js"
import { attachGlossary } from "./glossary.js"
import { attachInputEvents } from "./input_events.js"
import { attachLessons } from "./lessons/index.js"
import { attachMenus } from "./menus.js"
import { RequestQueue } from "./request_queue.js"
import { ScrollAnchor } from "./scroll_anchor.js"
import { decodeReply, selectFrame } from "./serialization.js"
import { attachShare } from "./share.js"
import { SHELL } from "./shell.js"
import { SliderFrames } from "./slider_frames.js"
import { attachPlayback } from "./slider_playback.js"

const INTERNAL_ERROR_NOTICE = `<p class="notice" role="alert">That did not work, through a fault in Oracle Bounds and not
in what you entered. Your values are still in the link.</p>`

const MAX_PRESS_MS = 1500 // a context menu can swallow the pointerup event

export class Controller extends EventTarget {
  status = "ready" // or "starting" or "offline"
  page = null // {path, title, assets}
  confirmed = null // {values, view, link, sticky}, from the last reply that had them
  draggedSlider = null
  prefetchKey = null // of the slider that is likely to be dragged next
  frames = new SliderFrames()
  replyChain = Promise.resolve() // replies are applied in order
  attachedScripts = new Set()

  constructor(host) {
    super()
    this.host = host
    this.requests = new RequestQueue(host)
    this.root = createElement("div", { className: "app", innerHTML: SHELL, hidden: true })
    this.root.querySelector(".brand").href = host.base
    document.body.append(this.root)
    this.chartPanel = new ChartPanel(this)
    this.scrollAnchor = new ScrollAnchor(this.root)
    this.actions = new Actions(this)
    this.root.addEventListener("pointerdown", ({ target }) => target.closest(".controls button") && this.deferReplies())
    attachInputEvents(this)
    attachMenus(this.root)
    attachGlossary(this.root)
    attachShare(this)
    attachPlayback(this)
    attachExercises(this)
    attachLessons(this)
  }

  // Calls from the host

  receiveReply(bytes) {
    this.replyChain = this.replyChain.then(async () => this.applyReply(await decodeReply(bytes))).catch(reportError)
    return this.replyChain
  }

  setStatus(status) {
    const previousStatus = this.status
    if (status === previousStatus) return
    this.status = status
    if (status === "starting") this.requests.requeueEdits()
    if (status === "offline") {
      this.requests.clearRequests()
      this.draggedSlider = null
    }
    if (status === "ready" && previousStatus === "offline") this.requests.reloadPage()
    this.sendAndRender()
  }

  // User input

  // Pressing a button commits the focused text field. Its reply may add or remove an error message, which would move
  // the button from under the pointer, so replies wait for the click.
  deferReplies() {
    const pressEnded = new Promise(resolve => {
      addEventListener("pointerup", () => setTimeout(resolve), { once: true })
      setTimeout(resolve, MAX_PRESS_MS)
    })
    this.replyChain = this.replyChain.then(() => pressEnded)
  }

  prefetchSlider(key) {
    this.prefetchKey = key
    this.sendNextRequest()
  }

  dragSlider(slider) {
    if (this.status !== "offline") this.draggedSlider = slider
    this.sendAndRender()
  }

  releaseSlider(slider = this.draggedSlider) {
    if (!slider) return
    this.draggedSlider = null
    const isUnchanged = getValue(slider) === this.getCurrentValues()[slider.name]
    this.setValues(isUnchanged ? {} : { [slider.name]: getValue(slider) })
  }

  cancelDrag() {
    this.draggedSlider = null
    this.sendAndRender()
  }

  setValues(changes) {
    if (this.status !== "offline") Object.assign(this.requests.edits, changes)
    this.sendAndRender()
  }

  // `buildRequest` is called only when the earlier edits are confirmed, since the request may depend on them.
  enqueueRequest(buildRequest) {
    if (this.status !== "offline") this.requests.factories.push(buildRequest)
    this.sendAndRender()
  }

  // `findAnchor` returns the <a> to follow, if there still is one when the request's turn comes.
  followLink(findAnchor) {
    this.enqueueRequest(() => {
      const link = findAnchor()?.dataset.link
      return link && { open: resolveLink(link, this.host.base, this.confirmed.sticky) }
    })
  }

  // Replies

  async applyReply(reply) {
    if (reply.id === this.lastReplyId) return
    this.lastReplyId = reply.id
    if (reply.redirect) {
      history.replaceState({}, "", resolveLink(`./${reply.redirect}`, this.host.base, reply.sticky))
      return this.requests.reloadPage()
    }
    if (reply.error) return this.showInternalError(reply.error)
    if (reply.page) await this.openPage(reply.page)
    else if (!this.confirmed) return this.requests.reloadPage()

    const request = reply.request_id === this.requests.inFlight?.id ? this.requests.inFlight : null
    if (request) this.requests.inFlight = null
    if (request?.page_message) this.frames.clearFrames() // the session's data may have changed
    if (reply.prefetch) this.frames.storePrefetch(reply.prefetch)
    if (reply.confirmed) {
      this.confirmed = { ...reply.confirmed, view: selectFrame(reply.confirmed.view) }
      this.root.dataset.present = this.confirmed.values.present
      this.chartPanel.confirmChart(this.confirmed.view.charts[0])
      this.scrollAnchor.releaseHeights(Boolean(reply.page))
    }
    this.updateSlots(reply.slots)
    if (reply.confirmed) this.expandMoreControls(Boolean(reply.page))
    this.renderState()
    this.dispatchEvent(new CustomEvent("reply", { detail: reply }))
    this.sendAndRender()
  }

  showInternalError(errorName) {
    this.requests.inFlight = null
    this.prefetchKey = this.draggedSlider = null
    this.root.hidden = false
    this.updateSlots({ notices: INTERNAL_ERROR_NOTICE })
    this.sendAndRender()
    throw new Error(`Python raised ${errorName}; its log has the traceback.`)
  }

  async openPage(page) {
    await Promise.all(page.assets.map(url => this.loadPageAsset(url)))
    if (this.requests.inFlight?.open) scrollTo(0, 0)
    if (page.path !== this.page?.path) this.leavePage()
    this.page = page
    this.requests.inFlight = null
    this.frames.clearFrames()
    this.root.dataset.page = page.path
    this.root.hidden = false
    document.title = `${page.title} · Oracle Bounds`
  }

  // Removing a held slider fires a change event. The placeholder request keeps that edit from being sent.
  leavePage() {
    this.requests.inFlight = { id: "page change" }
    clearSlot(this.root, "controls")
    this.requests.edits = {}
    this.draggedSlider = this.prefetchKey = null
    this.chartPanel.confirmChart(null)
  }

  async loadPageAsset(url) {
    if (url.endsWith(".css")) return loadStyle(url)
    const script = await loadScript(url)
    if (!this.attachedScripts.has(url)) script.default(this)
    this.attachedScripts.add(url)
  }

  // A link decides whether "More" is open. An edit leaves it as it is, unless it holds an error.
  expandMoreControls(isNewLink) {
    const more = this.root.querySelector(".more")
    if (isNewLink) more.open = more.dataset.expanded === "1"
    if (more.querySelector(".field-error")) more.open = true
  }

  // Requests and rendering

  sendAndRender() {
    if (!this.confirmed) return
    this.sendNextRequest()
    this.renderState()
  }

  sendNextRequest() {
    if (this.confirmed && this.status === "ready") this.requests.sendNextRequest(() => this.buildPrefetchRequest())
    this.renderActivity()
  }

  buildPrefetchRequest() {
    const slider = this.draggedSlider
    const key = slider?.name ?? this.prefetchKey
    if (!key) return null
    const entry = this.frames.getEntry(key, this.confirmed.values)
    if (entry && (entry.complete || !slider)) return null // one batch is enough until the drag begins
    const cachedStops = [...(entry?.frames.keys() ?? [])].join(" ")
    return { prefetch: key, current_stop: slider && getValue(slider), cached_stops: cachedStops }
  }

  getPendingValues() {
    const slider = this.draggedSlider
    return { ...this.requests.pendingEdits, ...(slider && { [slider.name]: getValue(slider) }) }
  }

  // The confirmed values, overridden by the pending ones.
  getCurrentValues() {
    const pending = this.getPendingValues()
    return Object.fromEntries(Object.entries(this.confirmed.values).map(([key, text]) => [key, pending[key] ?? text]))
  }

  renderState() {
    const { root, confirmed, draggedSlider } = this
    const values = this.getCurrentValues()
    const moved = Object.keys(values).some(key => values[key] !== confirmed.values[key])
    const view = moved ? this.frames.findView(values) : confirmed.view
    root.classList.toggle("moved", moved)
    root.classList.toggle("stale", !view)
    if (view && (view !== this.lastView || draggedSlider !== this.lastSlider)) this.renderView(view, moved)
    this.lastView = view
    this.lastSlider = draggedSlider
    syncControls(root, values, this.getPendingValues(), draggedSlider)
    this.renderActivity()
  }

  renderView(view, moved) {
    const { root } = this
    root.classList.toggle("refused", Boolean(view.refused))
    this.updateSlots(view.slots, moved) // the confirmed view brings the skipped slots up to date
    if (view.refused) return // the chart is hidden, but keeps its space
    const tabs = String(Math.min(view.chart_count, 2))
    if (root.dataset.tabs !== tabs) root.dataset.tabs = tabs
    this.chartPanel.showChart(view.charts[0], { moved, refit: !moved && !this.draggedSlider })
  }

  renderActivity() {
    const { inFlight, busy } = this.requests
    this.root.classList.toggle("offline", this.status === "offline")
    this.root.classList.toggle("loading", Boolean(inFlight) && !inFlight.prefetch)
    const isBusy = String(busy || Boolean(this.draggedSlider) || this.status === "starting")
    if (this.root.getAttribute("aria-busy") !== isBusy) this.root.setAttribute("aria-busy", isBusy)
  }

  updateSlots(slots, skipsOffscreen = false) {
    updateSlots(this.root, slots, { skippedElement: this.draggedSlider, skipsOffscreen, baseUrl: this.host.base })
  }
}
