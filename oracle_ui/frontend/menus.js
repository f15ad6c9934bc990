// A menu closes on a choice, on a click elsewhere and on Escape. If the focus was inside, it goes back to the menu.

export function attachMenus(root) {
  const findOpenMenus = () => root.querySelectorAll(".menu[open]")

  function closeMenu(menu, restoreFocus) {
    menu.open = false
    if (restoreFocus) menu.querySelector("summary").focus({ preventScroll: true })
  }

  // Runs in the capture phase, so that a dialog opened by a menu item returns the focus to the menu when it closes.
  function handleClick({ target }) {
    for (const menu of findOpenMenus()) {
      if (!menu.contains(target)) closeMenu(menu, false)
      else if (target.closest("a, button")) closeMenu(menu, true)
    }
  }

  addEventListener("click", handleClick, { capture: true })
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape") findOpenMenus().forEach(menu => closeMenu(menu, true))
  })
}
