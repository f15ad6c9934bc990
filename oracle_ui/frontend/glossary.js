// Opens a glossary term's definition beside it, by tap, click or keyboard.

const MARGIN_PX = 8

export function attachGlossary(root) {
  const popover = Object.assign(document.createElement("div"), { className: "definition", id: "definition" })
  popover.setAttribute("role", "status")
  let openTerm = null

  function closePopover() {
    openTerm?.removeAttribute("aria-describedby")
    openTerm = null
    popover.remove()
  }

  function togglePopover(term) {
    const wasOpen = term === openTerm
    closePopover()
    if (wasOpen) return
    openTerm = term
    term.setAttribute("aria-describedby", popover.id)
    const layer = term.closest("dialog") ?? root // a dialog covers all that is outside it
    layer.append(popover)
    popover.innerHTML = root.querySelector(`[data-definition="${term.dataset.glossaryKey}"]`).innerHTML
    positionPopover(popover, term)
  }

  addEventListener("click", ({ target }) => {
    const term = target.closest?.(".glossary-term")
    if (term) togglePopover(term)
    else if (!popover.contains(target)) closePopover()
  })
  addEventListener("keydown", event => {
    if (event.target.matches?.(".glossary-term") && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault()
      togglePopover(event.target)
    } else if (openTerm && event.key === "Escape") {
      event.preventDefault() // close the definition, and not the dialog around it
      closePopover()
    } else if (event.key === "Tab") {
      closePopover()
    }
  })
  addEventListener("scroll", () => openTerm && positionPopover(popover, openTerm), { capture: true })
  root.addEventListener("input", closePopover)
}

function positionPopover(popover, term) {
  const box = term.getBoundingClientRect()
  const maxLeft = document.documentElement.clientWidth - popover.offsetWidth - MARGIN_PX
  const fitsBelow = box.bottom + popover.offsetHeight + MARGIN_PX < innerHeight
  const top = fitsBelow ? box.bottom + 4 : box.top - popover.offsetHeight - 4
  popover.style.left = `${Math.max(MARGIN_PX, Math.min(box.left, maxLeft))}px`
  popover.style.top = `${top}px`
}
