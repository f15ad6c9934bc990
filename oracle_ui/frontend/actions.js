// Dispatches clicks. A button names its handler in data-action, or the values that it sets in data-set.

import { toggleTheme } from "./theme.js"

export class Actions {
  handlers = new Map()

  constructor(controller) {
    this.controller = controller
    const { root } = controller
    root.addEventListener("pointerdown", ({ target }) => (this.pressedElement = target))
    root.addEventListener("click", event => this.handleClick(event))

    this.addHandler("toggle-theme", toggleTheme)
    this.addHandler("show-theorem", () => root.querySelector("dialog.theorem").showModal())
    this.addHandler("dismiss-notices", () => controller.updateSlots({ notices: "" }))
  }

  // `handler` gets the clicked element.
  addHandler(name, handler) {
    this.handlers.set(name, handler)
  }

  handleClick(event) {
    const { controller } = this
    if (event.target.nodeName === "DIALOG") {
      // The backdrop was clicked, unless this is the end of a text selection that began inside the dialog.
      if (this.pressedElement === event.target) event.target.close()
      return
    }
    const target = event.target.closest("a, button, [data-action]")
    if (!target) return
    const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey
    if (target.dataset.link && !opensNewTab) {
      event.preventDefault()
      target.closest("dialog")?.close()
      controller.followLink(() => target)
    } else if (target.dataset.set) {
      controller.enqueueRequest(() => ({ set: JSON.parse(target.dataset.set ?? "{}") }))
    } else {
      this.handlers.get(target.dataset.action)?.(target)
    }
  }
}
