// Keeps a student's ID and progress in browser storage, and sends them to the page, which grades and renders them.

import { saveCsv } from "../../dom.js"
import { buildSiteKey, loadSetting, saveSetting } from "../../storage.js"

const STORAGE_WARNING = `<p class="notice" role="alert">This browser does not allow saving, so a reload will lose your
answers. Print them before you leave.</p>`

export default function attachHomework(controller) {
  const { root, actions } = controller
  const unsavedValues = new Map() // by storage key, if the browser refused the write
  let assignment
  let student = null // {id, variant}
  let submittedId

  const buildKey = name => buildSiteKey(controller.host.base, `homework ${assignment} ${name}`)
  const loadValue = name => unsavedValues.get(buildKey(name)) ?? loadSetting(buildKey(name))
  // By problem key: {answer, draft, is_revealed}. It is read on each use, since another tab may have changed it.
  const loadProgress = () => loadValue(student.variant) ?? {}
  const sendMessage = message => controller.enqueueRequest(() => ({ page_message: message }))
  const sendProgress = () => sendMessage({ variant: student?.variant ?? null, progress: student && loadProgress() })

  function saveValue(name, value) {
    if (saveSetting(buildKey(name), value)) return unsavedValues.delete(buildKey(name))
    unsavedValues.set(buildKey(name), value)
    controller.updateSlots({ notices: STORAGE_WARNING })
  }

  function updateProgress(element, changes) {
    const key = element.closest("[data-problem]").dataset.problem
    const progress = loadProgress()
    saveValue(student.variant, { ...progress, [key]: { ...progress[key], ...changes } })
  }

  function setStudent(newStudent) {
    student = newStudent
    saveValue("student", student)
    sendProgress()
  }

  function restoreFields() {
    const shownId = root.querySelector("#shown-id")
    if (!shownId || !student) return
    shownId.textContent = student.id
    const progress = loadProgress()
    for (const item of root.querySelectorAll("[data-problem]")) {
      const input = item.querySelector("input")
      const text = input.readOnly ? input.defaultValue : (progress[item.dataset.problem]?.draft ?? "")
      if (input.value !== text) input.value = text
      item.classList.toggle("unchecked", text !== input.defaultValue)
    }
  }

  controller.addEventListener("reply", ({ detail: reply }) => {
    if (controller.page.path !== "homework" || !reply.confirmed) return
    const state = controller.confirmed.view.client_state
    if (state.needs_base_url) sendMessage({ base_url: controller.host.base })
    if (state.key_csv) {
      saveCsv("homework-key.csv", state.key_csv)
      sendMessage({ variant: null }) // replaces the host's copy of the last request, which holds the IDs
    } else if ("computed_variant" in state) {
      setStudent({ id: submittedId, variant: state.computed_variant })
    } else if (state.assignment && !state.has_message) {
      assignment = state.assignment
      student = state.linked_variant === null ? loadValue("student") : { id: "", variant: state.linked_variant }
      if (student) sendProgress()
    }
    restoreFields()
  })

  root.addEventListener("submit", event => {
    const form = event.target
    if (!form.dataset.homework) return
    event.preventDefault()
    const text = form.querySelector("input, textarea").value
    if (form.dataset.homework === "key") {
      sendMessage({ id_list: text })
    } else if (form.dataset.homework === "id") {
      submittedId = text.trim()
      sendMessage({ student_id: text })
    } else {
      updateProgress(form, { answer: text, draft: text })
      sendProgress()
    }
  })
  root.addEventListener("input", ({ target }) => {
    if (target.form?.dataset.homework !== "answer") return
    updateProgress(target, { draft: target.value })
    restoreFields()
  })

  actions.addHandler("reveal-solution", button => {
    updateProgress(button, { is_revealed: true })
    sendProgress()
  })
  actions.addHandler("change-id", () => setStudent(null))
  actions.addHandler("print-homework", () => print())
}
