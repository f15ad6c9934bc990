// Keeps the page path and query string in step with the address bar.

const RETRY_DELAY_MS = 1000

export class Router {
  constructor(base) {
    this.base = base
    this.readUrl()
  }

  // `path` need not name a page: the session reports an unknown one.
  readUrl(href = location.href) {
    clearTimeout(this.retryTimer)
    const url = new URL(href)
    const path = url.pathname.slice(new URL(this.base).pathname.length).replace(/(^|\/)(index\.html)?$/, "")
    this.path = new URLSearchParams(`path=${path.replace(/[&+]/g, encodeURIComponent)}`).get("path") // never throws
    this.query = url.search.slice(1)
  }

  // Omits the trailing slash that a file server adds, so that the same link works on the Streamlit host.
  get href() {
    return this.base + encodeURI(this.path) + (this.query && `?${this.query}`)
  }

  // `method` is "pushState" or "replaceState". Browsers rate-limit both, and key repeat on a slider reaches the limit.
  writeUrl(method) {
    clearTimeout(this.retryTimer)
    const { href } = new URL(this.href)
    if (location.href === href) return
    try {
      history[method]({}, "", href)
    } catch {
      // At the rate limit Safari throws, and Chrome ignores the call.
    }
    if (location.href !== href) this.retryTimer = setTimeout(() => this.writeUrl(method), RETRY_DELAY_MS)
  }
}
