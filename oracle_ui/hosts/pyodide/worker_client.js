// The main thread's handle on one Python worker (worker.js).

export class WorkerClient {
  hasStarted = false
  hasResponded = false
  isTerminated = false
  started = new Promise(resolve => (this.resolveStarted = resolve)) // settles once the worker's scripts have run
  lockName = `oracle-bounds-worker-${Math.random()}`

  // `listener` has onResponse(response), onProgress(fraction) and onFailure({ kind, message }). After a failure, the
  // worker is terminated and no callback is called again.
  constructor(release, listener) {
    this.listener = listener
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" })
    this.worker.onmessage = ({ data }) => this.handleMessage(data)
    this.worker.onerror = event => {
      event.preventDefault()
      this.reportFailure({ kind: this.hasStarted ? "crash" : "script" })
    }
    this.worker.postMessage({ release, lockName: this.lockName })
  }

  sendMessage(message) {
    this.worker.postMessage(message)
  }

  terminate() {
    this.isTerminated = true
    this.worker.terminate()
  }

  handleMessage({ response, failure, hasLock, progress }) {
    if (this.isTerminated) return
    this.hasStarted = true
    this.resolveStarted()
    this.hasResponded ||= Boolean(response)
    if (response) this.listener.onResponse(response)
    else if (failure) this.reportFailure(failure)
    else if (hasLock) navigator.locks.request(this.lockName, () => this.reportFailure({ kind: "crash" }))
    else this.listener.onProgress(progress)
  }

  reportFailure(failure) {
    if (this.isTerminated) return
    this.terminate()
    this.listener.onFailure(failure)
  }
}
