// Keeps the controls still under the pointer while the text above them changes length.
// During an interaction a text box may grow but not shrink, and the page scrolls by as much as it grows.

const TEXT_BOXES = ".key-result, .lead, .caption, .headline"

function lockMinHeight(box) {
  box.style.minHeight = `${box.getBoundingClientRect().height}px`
}

export class ScrollAnchor {
  isInteracting = false // whether the last press was on the controls or on a chart's handle

  constructor(root) {
    this.root = root
    this.sidebar = root.querySelector(".sidebar")
    this.boxes = root.querySelectorAll(TEXT_BOXES)
    const observer = new ResizeObserver(entries => this.handleResize(entries))
    for (const element of [...this.boxes, root.querySelector(".banner")]) observer.observe(element)

    for (const type of ["pointerdown", "keydown"]) root.addEventListener(type, ({ target }) => this.handlePress(target))
    let width = innerWidth
    addEventListener("resize", () => {
      if (innerWidth !== width) this.releaseHeights(true) // a phone's height alone changes as it scrolls
      width = innerWidth
    })
  }

  handlePress(target) {
    this.isInteracting = Boolean(target.closest(".sidebar, .handle"))
    this.sidebarTop = this.measureSidebarTop()
    if (this.isInteracting) this.boxes.forEach(lockMinHeight)
  }

  measureSidebarTop() {
    return this.sidebar.getBoundingClientRect().top + scrollY
  }

  handleResize(entries) {
    for (const { target } of entries) {
      if (target.matches(".banner")) this.root.style.setProperty("--banner-height", `${target.offsetHeight}px`)
      else if (this.isInteracting) lockMinHeight(target)
    }
    if (!this.isInteracting) return
    const top = this.measureSidebarTop()
    scrollBy(0, top - this.sidebarTop)
    this.sidebarTop = top
  }

  // Lets the boxes shrink again. Without `force`, an interaction in progress keeps them locked.
  releaseHeights(force) {
    if (force) this.isInteracting = false
    if (!this.isInteracting) this.boxes.forEach(box => (box.style.minHeight = ""))
  }
}
