// The Your data page: accepts files by drop, file picker or paste, and sends the form's changes.

import { UploadClient } from "./upload_client.js"

const PATH = "your_data"
const MAX_FITTED_CHART_ROWS = 12 // with more, the chart is taller than the window

const MARKUP = `
  <input type="file" multiple hidden aria-label="Files of results">
  <dialog class="paste-dialog" aria-label="Paste a table">
    <form method="dialog"><h2>Paste a table</h2><button>Close</button></form>
    <div class="body">
      <textarea rows="8" wrap="off" aria-label="The table's cells" placeholder="Copy the cells, with their header"></textarea>
      <button class="primary" data-action="upload-submit-text">Read it</button>
    </div>
  </dialog>`

export default function attachPage(controller) {
  const { root } = controller
  root.insertAdjacentHTML("beforeend", MARKUP)
  root.dataset.python = controller.host.local ? "local" : "remote"
  const client = new UploadClient(controller, PATH)
  attachFileInputs(controller, client)
  attachForm(controller, client)
  attachViewUpdates(controller)
}

function attachFileInputs({ root, actions }, client) {
  const picker = root.querySelector('[type="file"]')
  const dialog = root.querySelector(".paste-dialog")
  const textArea = dialog.querySelector("textarea")
  const uploadText = text => client.uploadFiles([new File([text], "pasted.csv")], { isPasted: true })

  // Without `multiple`, the picker is choosing a truth file.
  actions.addHandler("upload-choose", () => Object.assign(picker, { multiple: true }).click())
  actions.addHandler("upload-add-truth", () => Object.assign(picker, { multiple: false }).click())
  picker.addEventListener("change", () => {
    const files = [...picker.files]
    if (files.length > 0 && picker.multiple) client.uploadFiles(files)
    else if (files.length > 0) client.addTruthFile(files[0])
    Object.assign(picker, { value: "", multiple: true }) // so that a corrected file can be chosen again
  })

  actions.addHandler("upload-paste", () => dialog.showModal())
  actions.addHandler("upload-submit-text", () => {
    if (!textArea.value.trim()) return textArea.focus()
    uploadText(textArea.value)
    textArea.value = ""
    dialog.close()
  })
  addEventListener("paste", ({ target, clipboardData }) => {
    if (!client.isOnPage || target.closest?.("input, textarea, dialog")) return
    const text = clipboardData.getData("text/plain") // preferred, since a spreadsheet also offers an image
    if (/[\r\n]/.test(text.trim())) uploadText(text)
    else if (clipboardData.files.length > 0) client.uploadFiles([...clipboardData.files])
  })

  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, event => {
      if (!client.isOnPage || !event.dataTransfer?.types.includes("Files")) return
      event.preventDefault()
      root.classList.toggle("drag-over", type === "dragover")
      if (type === "drop" && event.dataTransfer.files.length > 0) client.uploadFiles([...event.dataTransfer.files])
    })
  }
}

function attachForm({ root, actions }, client) {
  const sendChange = change => client.updateAnswers({ change })
  actions.addHandler("upload-answer", ({ dataset }) => sendChange(JSON.parse(dataset.change)))
  actions.addHandler("upload-clear-answers", () => client.updateAnswers({ answers: {} }))
  actions.addHandler("upload-undo", () => client.undoAnswer())
  actions.addHandler("upload-remove", () => client.removeUpload())
  actions.addHandler("upload-resume", () => client.resume())
  actions.addHandler("upload-cancel", () => client.pause())
  actions.addHandler("upload-dismiss", () => client.showError(""))
  actions.addHandler("upload-scroll", () => root.querySelector(".drop-zone").scrollIntoView({ block: "end" }))

  root.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-value]")) return
    const key = target.dataset.answer
    sendChange(key ? { [key]: target.value.trim() || null } : JSON.parse(target.value))
  })

  // The second click of a double click is dropped, since another answer may have moved under the pointer.
  let wasFormClick = false
  function filterClick(event) {
    if (event.detail <= 1) wasFormClick = Boolean(event.target.closest('[data-action^="upload-"]'))
    const exportButton = event.target.closest('[data-action="share"], [data-action="export"]')
    if ((event.detail > 1 && wasFormClick) || (exportButton && client.deferClick(exportButton))) {
      event.stopPropagation()
      event.preventDefault()
    }
  }
  root.addEventListener("click", filterClick, { capture: true })
}

function attachViewUpdates(controller) {
  const { root } = controller
  let previous = {}
  controller.addEventListener("reply", ({ detail: reply }) => {
    if (controller.page.path !== PATH || !reply.confirmed) return
    const { client_state: state, chart_count: chartCount } = controller.confirmed.view
    root.dataset.source = state.source
    root.style.setProperty("--chart-row-count", state.chart_row_count ?? 0)
    root.classList.toggle("tall-chart", state.chart_row_count > MAX_FITTED_CHART_ROWS)
    if (state.offset !== undefined) return
    if (!controller.requests.busy) syncFormControls(root)

    const error = root.querySelector(".form-error .refusal")
    const field = root.querySelector('.form-field[data-required="1"]')
    const current = { step: `${state.upload_id} ${chartCount > 0}`, prompt: (error ?? field?.firstChild)?.textContent }
    if (previous.step && current.step !== previous.step) scrollTo(0, 0)
    if (current.step !== previous.step || current.prompt !== previous.prompt) {
      const element = error ?? field
      element?.scrollIntoView({ block: "nearest" })
    }
    previous = current
  })
}

// `data-value` is the server's value for a control.
function syncFormControls(root) {
  for (const control of root.querySelectorAll("[data-value]")) {
    const isBeingEdited = control === document.activeElement && control.dataset.answer
    if (!isBeingEdited) control.value = control.dataset.value
  }
}
