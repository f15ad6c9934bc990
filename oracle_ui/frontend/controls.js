// Reads and writes the values of the controls, as they are written in a link.

export const findSlider = (root, key) => root.querySelector(`[type="range"][name="${CSS.escape(key)}"]`)
export const getStops = slider => slider.dataset.stops.split(" ")
export const isSlider = element => element.type === "range"
export const isTextField = element => element.dataset?.text !== undefined

// The text fields that hold uncommitted typing, which a reply must not overwrite.
export const dirtyFields = new WeakSet()

export function getValue(control) {
  if (isSlider(control)) return getStops(control)[control.value]
  if (control.type === "checkbox") return control.checked ? "1" : "0"
  const grid = control.closest(".grid")
  return grid ? getGridValue(grid) : control.value
}

// In a link, _ ends a cell and ~ a row.
function getGridValue(grid) {
  const getCells = row => [...row.querySelectorAll("input")].map(cell => cell.value.replace(/[_~]/g, "?"))
  return [...grid.tBodies[0].rows].map(row => getCells(row).join("_")).join("~")
}

export function syncControls(root, values, pendingValues, draggedSlider) {
  for (const control of root.querySelectorAll("[name]")) {
    const text = values[control.name]
    if (text === undefined) continue
    if (isSlider(control)) syncSlider(control, text, control === draggedSlider)
    else if (isTextField(control)) syncTextField(control, text, control.name in pendingValues)
    else if (control.type === "checkbox") control.checked = text === "1"
    else if (control.type === "radio") control.checked = text === control.value
    else if (control.value !== text) control.value = text
  }
}

function syncSlider(slider, text, isDragged) {
  const index = getStops(slider).indexOf(text)
  if (!isDragged && index >= 0) slider.value = index
  if (slider.getAttribute("aria-valuetext") === text) return // a write costs a restyle, even of the same value
  slider.setAttribute("aria-valuetext", text)
  slider.style.setProperty("--fraction", slider.value / slider.max)
}

// data-text holds the server's text for the field: its value, or the rejected input.
function syncTextField(field, text, isPending) {
  if (dirtyFields.has(field) || (isPending && field.closest(".grid"))) return
  const displayed = isPending ? text : field.dataset.text
  if (field.value !== displayed) field.value = displayed
  field.style.setProperty("--length", displayed.length)
}
