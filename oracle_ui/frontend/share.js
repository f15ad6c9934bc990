// The Share dialog: opening it, copying its fields and downloading a chart.

import { exportChartImage } from "./charts/image.js"
import { saveBlob, saveCsv } from "./dom.js"
import { selectFrame } from "./serialization.js"

const COPIED_LABEL_MS = 1500

export function attachShare(controller) {
  const { actions, root } = controller
  const dialog = root.querySelector(".share-dialog")

  actions.addHandler("share", ({ checked = false }) =>
    controller.enqueueRequest(() => ({ share: true, random_seed: checked })),
  )
  actions.addHandler("export", ({ dataset }) =>
    controller.enqueueRequest(() => ({ export: dataset.chart, format: dataset.format })),
  )
  actions.addHandler("copy", copyField)

  controller.addEventListener("reply", ({ detail: reply }) => {
    if (reply.confirmed) dialog.close() // its link describes the previous state, such as after Back
    if (reply.slots.share && !dialog.open) {
      dialog.querySelectorAll("[type=checkbox]").forEach(checkbox => (checkbox.checked = checkbox.defaultChecked))
      dialog.showModal()
    }
    if (reply.export) downloadChart(reply.export)
  })
}

async function downloadChart(chartExport) {
  const { name, format, text } = chartExport
  if (format === "csv") saveCsv(name, text)
  else saveBlob(name, await exportChartImage(selectFrame(chartExport)))
}

function copyField(button) {
  button.parentNode.querySelector("textarea").select()
  document.execCommand("copy") // navigator.clipboard is missing on plain http and in most iframes
  button.textContent = "Copied"
  setTimeout(() => (button.textContent = "Copy"), COPIED_LABEL_MS)
}
