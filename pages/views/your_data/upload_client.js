// Holds the user's files and answers while the tab is open, and sends the server whatever it lacks. See upload.py.

const INITIAL_CHUNK_BYTES = 2 ** 17
const MAX_CHUNK_BYTES = 2 ** 20
const TARGET_CHUNK_MS = 1000 // the chunk size adapts, so that a chunk takes at most about this long
const MAX_RESTARTS = 4 // of one transfer, without a result in between
const EVICTION_RISK_MS = 20_000 // after this long without a reply, the server's reservation may have lapsed
const LAST_ID_KEY = "oracle-bounds:last-table"

const STATUS_MARKUP = `
  <div class="notice upload-progress">
    <span role="status"></span><progress aria-label="Progress"></progress>
    <button data-action="upload-resume">Continue</button><button data-action="upload-cancel">Cancel</button>
  </div>
  <div class="notice upload-error" hidden>
    <span role="alert"></span><button data-action="upload-dismiss">Close</button>
  </div>`

export class UploadClient {
  upload = null // {header, bytes, answers, undoStack, restartCount, isPaused}
  chunkBytes = INITIAL_CHUNK_BYTES
  chunkInFlight = null // {startTime, end}
  deferredButton = null // clicked once the server holds the table
  lastReplyTime = 0

  constructor(controller, path) {
    Object.assign(this, { controller, path })
    controller.root.querySelector(".status-area").insertAdjacentHTML("afterbegin", STATUS_MARKUP)
    this.progressNotice = controller.root.querySelector(".upload-progress")
    this.errorNotice = controller.root.querySelector(".upload-error")
    controller.addEventListener("reply", ({ detail: reply }) => {
      if (this.isOnPage && reply.confirmed) this.handleReply(reply)
      this.renderStatus()
    })
  }

  get serverState() {
    return this.controller.confirmed.view.client_state
  }

  get isOnPage() {
    return this.controller.page.path === this.path
  }

  // A link without `source` opens the upload, unless a lesson's step refers to the example.
  get shouldRedirectToUpload() {
    return Boolean(this.upload) && this.serverState.source === "" && !this.controller.confirmed.sticky.lesson
  }

  // User actions

  async uploadFiles(files, { isPasted = false, answers = {} } = {}) {
    const error = validateFiles(files, this.serverState)
    this.showError(error)
    if (error) return
    let bytes
    try {
      bytes = new Uint8Array(await new Blob(files).arrayBuffer()) // a copy, which later edits of a file cannot change
    } catch {
      return this.showError("A file could not be opened. It may be a folder, or open in another program.")
    }
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-")
    const descriptors = files.map(({ name, size }) => ({ name, size }))
    const header = { id, replaced_id: swapLastId(id), files: descriptors, is_pasted: isPasted }
    this.upload = { header, bytes, answers, undoStack: [], restartCount: 0, isPaused: false }
    this.chunkBytes = INITIAL_CHUNK_BYTES
    this.deferredButton = null
    this.sendMessage(() => this.readChunk(0), { source: "own", model: "best", goal: "auto", chart: "1" })
  }

  addTruthFile(truthFile) {
    const { header, bytes, answers } = this.upload
    let end = 0
    const files = header.files.map(({ name, size }) => new File([bytes.subarray(end, (end += size))], name))
    const newAnswers = { ...answers, truth: null, truth_file: truthFile.name }
    this.uploadFiles([...files, truthFile], { isPasted: header.is_pasted, answers: newAnswers })
  }

  // `fields` holds a `change`, or new `answers`.
  updateAnswers(fields) {
    this.sendMessage(() => {
      this.upload.undoStack.push(this.upload.answers)
      return fields
    })
  }

  undoAnswer() {
    this.sendMessage(() => ({ answers: this.upload.undoStack.pop() ?? {} }))
  }

  showError(message) {
    this.errorNotice.hidden = !message
    this.errorNotice.firstElementChild.textContent = message
  }

  removeUpload() {
    this.upload = this.deferredButton = null
    const request = { page_message: { remove: true }, set: { source: "example", model: "best" } }
    this.controller.enqueueRequest(() => this.isOnPage && request)
    this.renderStatus()
  }

  pause() {
    if (!this.upload) return
    this.upload.isPaused = true
    this.deferredButton = null
    if (this.controller.requests.inFlight) this.controller.host.cancelRequest?.()
    this.renderStatus()
  }

  resume() {
    if (this.upload) this.upload.restartCount = 0
    this.sendMessage(() => ({}), { source: "own" })
  }

  // Returns true if `button`, which needs the table, will be clicked again once the server is known to hold it.
  deferClick(button) {
    if (!this.upload || !this.isOnPage || this.serverState.source !== "own") return false
    if (Date.now() - this.lastReplyTime < EVICTION_RISK_MS) return false
    this.deferredButton = button
    this.sendMessage(() => ({}))
    return true
  }

  // Protocol

  sendMessage(buildFields, set) {
    const { upload } = this
    if (!upload) return
    upload.isPaused = false
    this.controller.enqueueRequest(() => {
      if (upload !== this.upload || upload.isPaused || !this.isOnPage) return null
      return { page_message: { ...upload.header, answers: upload.answers, ...buildFields() }, set }
    })
    this.renderStatus()
  }

  readChunk(offset) {
    const end = Math.min(offset + this.chunkBytes, this.upload.bytes.length)
    this.chunkInFlight = { startTime: performance.now(), end }
    return { offset, chunk: encodeBase64(this.upload.bytes.subarray(offset, end)) }
  }

  handleReply(reply) {
    const { controller, upload, serverState, chunkInFlight } = this
    this.chunkInFlight = null
    this.lastReplyTime = Date.now()
    if (!upload) {
      const request = { page_message: { remove: true } }
      if (serverState.upload_id) controller.enqueueRequest(() => this.isOnPage && !this.upload && request)
      return
    }
    const isKnown = serverState.upload_id === upload.header.id
    if (isKnown) upload.answers = JSON.parse(serverState.answers)
    if (reply.page && this.shouldRedirectToUpload) return this.redirectToUpload()
    if (upload.isPaused) return
    if (!isKnown && serverState.upload_id) return this.sendChunk(0, { source: "own" }) // chosen while offline
    if (serverState.source !== "own") return
    if (!isKnown || serverState.offset !== undefined) {
      if (chunkInFlight) this.adaptChunkSize(performance.now() - chunkInFlight.startTime)
      return this.sendChunk(isKnown ? serverState.offset : 0)
    }
    upload.restartCount = 0
    if (controller.requests.busy) return
    const button = this.deferredButton
    this.deferredButton = null
    button?.click()
  }

  sendChunk(offset, set) {
    if (this.controller.requests.factories.length > 0) return // a queued request's reply carries the current `offset`
    if (offset === 0) this.upload.restartCount += 1
    if (this.upload.restartCount > MAX_RESTARTS) this.upload.isPaused = true
    else this.sendMessage(() => this.readChunk(offset), set)
  }

  adaptChunkSize(elapsedMs) {
    const size = this.chunkBytes * Math.min(2, TARGET_CHUNK_MS / (2 * elapsedMs))
    this.chunkBytes = Math.round(Math.max(INITIAL_CHUNK_BYTES / 8, Math.min(size, MAX_CHUNK_BYTES)))
  }

  // Replaces the history entry, so that Back still leaves the page.
  redirectToUpload() {
    const url = new URL(location.href)
    url.searchParams.set("source", "own")
    history.replaceState({}, "", url)
    this.controller.requests.reloadPage()
  }

  renderStatus() {
    const { upload, progressNotice, chunkInFlight } = this
    const { classList } = this.controller.root
    const serverState = this.isOnPage ? this.serverState : {}
    const isShown = Boolean(upload) && serverState.source === "own"
    const isUnknown = Boolean(upload) && serverState.upload_id !== upload.header.id
    const isSending = (isShown && serverState.offset !== undefined) || (isUnknown && (isShown || chunkInFlight))
    classList.toggle("has-upload", Boolean(upload))
    // Until the server catches up, the page would show another table's result, or ask for files that are here.
    classList.toggle("upload-out-of-sync", this.isOnPage && ((isShown && isUnknown) || this.shouldRedirectToUpload))

    if (isSending) progressNotice.dataset.state = upload.isPaused ? "paused" : "sending"
    else progressNotice.dataset.state = isShown ? "stored" : "none"
    if (!upload) return
    const bar = progressNotice.querySelector("progress")
    if (isSending && chunkInFlight?.end < upload.bytes.length) bar.value = chunkInFlight.end / upload.bytes.length
    else bar.removeAttribute("value")
    const { files } = upload.header
    const subject = files.length > 1 ? `${files.length} files` : files[0].name
    const text = `${upload.isPaused ? "Stopped reading" : "Reading"} ${stripControlCharacters(subject)}`
    if (progressNotice.firstElementChild.textContent !== text) progressNotice.firstElementChild.textContent = text
  }
}

const stripControlCharacters = text => text.replace(/[\p{C}]/gu, "")

// Returns the reason why `files` cannot be uploaded, or "".
function validateFiles(files, { max_bytes: maxBytes, max_file_count: maxFileCount }) {
  const formatSize = bytes => `${Math.ceil((10 * bytes) / 2 ** 20) / 10} MB`
  const size = files.reduce((total, file) => total + file.size, 0)
  const subject = files.length > 1 ? "These files have" : "This file has"
  if (size > maxBytes) return `${subject} ${formatSize(size)}, and the limit is ${formatSize(maxBytes)}.`
  if (files.length > maxFileCount) return `There are ${files.length} files, and the limit is ${maxFileCount}.`
  const names = files.map(file => stripControlCharacters(file.name))
  const repeatedName = names.find((name, index) => names.indexOf(name) < index)
  return repeatedName ? `A file’s name is its model’s name, so rename one of the two called “${repeatedName}”.` : ""
}

function encodeBase64(bytes) {
  let text = ""
  for (let start = 0; start < bytes.length; start += 8192) {
    text += String.fromCharCode.apply(null, bytes.subarray(start, start + 8192))
  }
  return btoa(text)
}

// The id survives a reload, so that the server can free this tab's previous upload. In another site's iframe there
// may be no storage, and then that upload expires when idle.
function swapLastId(id) {
  try {
    const lastId = sessionStorage.getItem(LAST_ID_KEY)
    sessionStorage.setItem(LAST_ID_KEY, id)
    return lastId
  } catch {
    return null
  }
}
