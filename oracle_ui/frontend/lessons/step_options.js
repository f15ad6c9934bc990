// The editor's fields for the controls that a step shows and the actions that its clicker applies.
// `options` is the server's {controls: [[key, label]], parameters: [{key, label, value, choices}]}.

import { createElement } from "../dom.js"

const ACTION_ROW = `
  <select data-field="key" aria-label="Setting"></select>
  <select data-field="value" aria-label="New value"></select>
  <input type="text" data-field="value" aria-label="New value">
  <input type="text" data-field="label" dir="auto" aria-label="Label on Next" placeholder="Label (optional)">
  <button data-action="delete-action" aria-label="Delete this click">×</button>`

export function renderControlChoices(container, step, options) {
  const createCheckbox = (key, text, checked) => {
    const label = createElement("label", { className: "switch" })
    label.append(createElement("input", { type: "checkbox", value: key, checked }), text)
    return label
  }
  const choices = step.controls ? options.controls : []
  container.replaceChildren(
    createCheckbox("", "The page’s usual ones", !step.controls),
    ...choices.map(([key, label]) => createCheckbox(key, label, step.controls.includes(key))),
  )
}

// Returns the value of `step.controls` that the checkboxes in `container` stand for.
export function readControlChoices(container) {
  const keys = [...container.querySelectorAll(":checked")].map(checkbox => checkbox.value)
  return keys.includes("") ? null : keys
}

export function renderActionRows(list, step, { parameters }) {
  const keyChoices = parameters.map(({ key, label }) => [key, label])
  const createRow = action => {
    const row = createElement("li", { innerHTML: ACTION_ROW })
    const [keySelect, valueSelect, valueInput] = row.children
    const choices = parameters.find(({ key }) => key === action.key)?.choices ?? []
    keySelect.append(...createOptions(keyChoices))
    valueSelect.append(...createOptions(choices))
    row.removeChild(choices.length > 0 ? valueInput : valueSelect)
    for (const field of row.querySelectorAll("[data-field]")) field.value = action[field.dataset.field] ?? ""
    return row
  }
  list.replaceChildren(...step.actions.map(createRow))
}

export const createOptions = choices => choices.map(([value, label]) => new Option(label, value))
