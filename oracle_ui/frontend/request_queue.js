// The queue of requests to the server. One request is in flight at a time.

export class RequestQueue {
  inFlight = null
  edits = {} // values that are set, but not yet sent
  factories = [] // functions, each of which returns its request, or nothing, when its turn comes

  constructor(host) {
    this.host = host
  }

  // The edits that the server has not yet confirmed.
  get pendingEdits() {
    return { ...this.inFlight?.set, ...this.edits }
  }

  get busy() {
    return Boolean(this.inFlight) || this.factories.length > 0 || Object.keys(this.edits).length > 0
  }

  // `buildIdleRequest` is called if the queue is empty, and may return a request.
  sendNextRequest(buildIdleRequest) {
    if (this.inFlight) return
    const request = this.dequeueRequest() ?? buildIdleRequest()
    if (!request) return
    this.inFlight = { ...request, id: String(Math.random()), base_url: this.host.base }
    if (request.open) this.host.openUrl(request.open)
    else this.host.sendRequest(this.inFlight)
  }

  dequeueRequest() {
    if (Object.keys(this.edits).length > 0) {
      const request = { set: this.edits }
      this.edits = {}
      return request
    }
    while (this.factories.length > 0) {
      const request = this.factories.shift()()
      if (request) return request
    }
    return null
  }

  reloadPage() {
    this.inFlight = { id: "page load" }
    this.host.reloadPage()
  }

  // The request in flight will get no reply, so its edits must be sent again.
  requeueEdits() {
    this.edits = this.pendingEdits
    this.inFlight = null
  }

  clearRequests() {
    this.inFlight = null
    this.edits = {}
    this.factories = []
  }
}
