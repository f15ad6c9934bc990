// The dialog that lists and edits the user's lessons. The user's text enters the DOM only as values and text nodes.

import { createElement, saveBlob } from "../dom.js"
import { renderDialog } from "../shell.js"
import { createStep } from "./draft_store.js"
import { createOptions, readControlChoices, renderActionRows, renderControlChoices } from "./step_options.js"

const FILE_FORMAT = 2
const MAX_FILE_BYTES = 2_000_000
const DEBOUNCE_MS = 250

const TEMPLATE = `
  <div class="draft-toolbar actions">
    <select class="draft-list" aria-label="Lesson"></select>
    <button data-action="create-draft">New lesson</button>
    <button data-action="open-lesson-file">Open a file</button>
    <button data-action="save-lesson-file" data-needs-draft>Save to a file</button>
    <button data-action="print-draft" data-needs-draft>Print</button>
    <button data-action="delete-draft" data-needs-draft>Delete lesson</button>
    <button data-action="undo-deletion">Undo</button>
    <p class="notice draft-error" role="alert"></p>
  </div>
  <div class="body">
    <div class="draft-outline">
      <label data-needs-draft>Title <input type="text" class="draft-title" dir="auto" autocomplete="off"></label>
      <ol class="draft-steps" data-needs-draft></ol>
      <button data-action="add-step">Add this view</button>
      <small>To add another, close this, set up any page, and choose Lessons, then “Add this view to a lesson”.
        Your lessons stay in this browser.</small>
    </div>
    <div class="step-form">
      <div class="actions">
        <a class="step-link"></a>
        <button data-action="move-step" data-offset="-1" aria-label="Move up">↑</button>
        <button data-action="move-step" data-offset="1" aria-label="Move down">↓</button>
        <button data-action="delete-step">Delete step</button>
      </div>
      <label>Note <textarea data-part="note" dir="auto" rows="3" placeholder="What to do here, and what to notice"></textarea></label>
      <label>Question <input type="text" data-part="question" dir="auto" placeholder="Optional"></label>
      <label>Answer <textarea data-part="answer" dir="auto" rows="2" placeholder="Shown on request"></textarea></label>
      <label class="switch"><input type="checkbox" class="draft-has-math">In this lesson, $…$ is mathematics in LaTeX</label>
      <div class="step-preview" role="group" aria-label="Preview" data-slot="step-preview"></div>
      <fieldset><legend>Controls to show</legend><div class="step-controls actions"></div></fieldset>
      <fieldset>
        <legend>Clicks: each press of Next plays a slider, or changes a setting</legend>
        <ol class="step-actions"></ol>
        <button data-action="add-action">Add a click</button>
      </fieldset>
    </div>
    <div class="fields" data-slot="draft-link"></div>
  </div>`

export class LessonEditor {
  draftId = null
  stepId = null
  stepOptions = null // from the server, for the step with the link `stepOptions.link`
  undoStack = [] // functions, each of which restores a deleted step or draft

  constructor(controller, store, handout) {
    Object.assign(this, { controller, store })
    controller.root.insertAdjacentHTML("beforeend", renderDialog("editor", "My lessons", TEMPLATE))
    this.dialog = controller.root.lastElementChild

    const handlers = {
      "open-editor": () => this.openDialog(),
      // Queued, so that the step includes any edit that is not yet confirmed.
      "add-step": () => controller.enqueueRequest(() => void setTimeout(() => this.addCurrentView())),
      "create-draft": () => this.addLesson({}),
      "delete-draft": () => this.deleteDraft(),
      "open-lesson-file": () => this.chooseFile(),
      "save-lesson-file": () => this.saveFile(),
      "print-draft": () => handout.showLesson(this.draft),
      "play-draft": () => this.playDraft(),
      "select-step": ({ dataset }) => this.selectStep(this.draftId, dataset.stepId),
      "move-step": ({ dataset }) => this.moveStep(Number(dataset.offset)),
      "delete-step": () => this.deleteStep(),
      "undo-deletion": () => this.undoStack.pop()?.(),
      "add-action": () => this.addAction(),
      "delete-action": button => this.deleteAction(button),
    }
    for (const [name, handler] of Object.entries(handlers)) controller.actions.addHandler(name, handler)
    this.dialog.addEventListener("input", ({ target }) => this.handleInput(target))
    controller.addEventListener("reply", ({ detail }) => this.handleReply(detail))
    addEventListener(
      "storage",
      () => this.dialog.open && this.selectStep(this.draftId, this.stepId, { persist: false }),
    )
  }

  get draft() {
    return this.store.getDraft(this.draftId)
  }

  get step() {
    return this.draft?.steps.find(step => step.id === this.stepId)
  }

  findElement(selector) {
    return this.dialog.querySelector(selector)
  }

  openDialog() {
    if (this.dialog.open) return
    this.store.migrateLegacyDrafts()
    this.dialog.showModal()
    this.selectStep(this.draftId ?? this.store.loadSelectedId(), this.stepId)
  }

  // An id that no longer exists selects the newest draft, or the first step.
  selectStep(draftId, stepId, { persist = true } = {}) {
    const draft = this.store.getDraft(draftId) ?? this.store.listDrafts().at(-1)
    this.draftId = draft?.id ?? null
    this.stepId = (draft?.steps.find(step => step.id === stepId) ?? draft?.steps[0])?.id ?? null
    if (persist) this.store.saveSelectedId(this.draftId)
    this.renderDraft()
    this.renderStepOptions()
    this.requestLink()
  }

  // Changes

  addLesson(lesson) {
    this.openDialog()
    this.selectStep(this.store.createDraft(lesson).id)
    this.findElement(".draft-title").focus()
  }

  addCurrentView() {
    this.openDialog()
    const { id } = this.draft ?? this.store.createDraft()
    const step = createStep({ link: this.controller.confirmed.link })
    this.store.updateDraft(id, ({ steps }) => steps.push(step))
    this.selectStep(id, step.id)
    this.findElement('[data-part="note"]').focus()
  }

  deleteDraft() {
    const { draft } = this
    this.store.deleteDraft(draft.id)
    this.undoStack.push(() => {
      this.store.saveDraft(draft)
      this.selectStep(draft.id)
    })
    this.selectStep(null)
  }

  // Calls `mutate(step, index, steps)` with the stored version of the selected step.
  updateStep(mutate) {
    this.store.updateDraft(this.draftId, ({ steps }) => {
      const index = steps.findIndex(step => step.id === this.stepId)
      if (index >= 0) mutate(steps[index], index, steps)
    })
  }

  moveStep(offset) {
    this.updateStep((step, index, steps) => steps.splice(Math.max(index + offset, 0), 0, ...steps.splice(index, 1)))
    this.selectStep(this.draftId, this.stepId)
  }

  deleteStep() {
    const { draftId } = this
    this.updateStep((step, index, steps) => {
      steps.splice(index, 1)
      this.stepId = (steps[index] ?? steps.at(-1))?.id
      this.undoStack.push(() => {
        this.store.updateDraft(draftId, draft => draft.steps.splice(index, 0, step))
        this.selectStep(draftId, step.id)
      })
    })
    this.selectStep(draftId, this.stepId)
  }

  addAction() {
    const { key, value } = this.stepOptions.parameters[0]
    this.updateStep(({ actions }) => actions.push({ key, value, label: "" }))
    this.selectStep(this.draftId, this.stepId)
    this.findElement(".step-actions > :last-child select").focus()
  }

  deleteAction(button) {
    this.updateStep(({ actions }) => actions.splice(getRowIndex(button), 1))
    this.selectStep(this.draftId, this.stepId)
    this.findElement('[data-action="add-action"]').focus()
  }

  handleInput(input) {
    const { value, dataset } = input
    if (input.matches(".draft-list")) return this.selectStep(value)
    if (input.matches(".draft-title")) this.store.updateDraft(this.draftId, draft => (draft.title = value))
    if (input.matches(".draft-has-math"))
      this.store.updateDraft(this.draftId, draft => (draft.has_math = input.checked))
    if (dataset.part) this.updateStep(step => (step[dataset.part] = value))
    if (dataset.field) this.updateAction(input)
    if (input.matches(".step-controls input")) this.updateControls(input)
    this.renderDraft()
    this.controller.updateSlots({ "draft-link": null }) // the previous link must not be copied meanwhile
    clearTimeout(this.debounceTimer)
    this.debounceTimer = setTimeout(() => this.requestLink(), DEBOUNCE_MS)
  }

  updateAction(input) {
    const index = getRowIndex(input)
    const parameter =
      input.dataset.field === "key" && this.stepOptions.parameters.find(({ key }) => key === input.value)
    const changes = parameter ? { key: parameter.key, value: parameter.value } : { [input.dataset.field]: input.value }
    this.updateStep(({ actions }) => Object.assign(actions[index] ?? {}, changes))
    if (!parameter) return
    this.renderStepOptions()
    this.findElement(".step-actions").children[index]?.firstElementChild.focus()
  }

  updateControls(checkbox) {
    const container = this.findElement(".step-controls")
    this.updateStep(step => (step.controls = readControlChoices(container)))
    if (checkbox.value) return
    this.renderStepOptions()
    container.querySelector("input").focus()
  }

  // Files and requests

  saveFile() {
    const { title, has_math, steps } = this.draft
    const omitIds = (key, value) => (key === "id" ? undefined : value)
    const text = JSON.stringify({ format: FILE_FORMAT, title, has_math, steps }, omitIds, 2)
    const name = title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "untitled"
    saveBlob(`${name}.lesson.json`, new Blob([text], { type: "application/json" }))
  }

  chooseFile() {
    const input = createElement("input", { type: "file", accept: ".json,application/json" })
    input.addEventListener("change", async () => {
      const [file] = input.files
      if (file.size > MAX_FILE_BYTES) return this.showFileError(`it is larger than ${MAX_FILE_BYTES / 1e6} MB`)
      const text = await file.text()
      this.controller.enqueueRequest(() => ({ lesson_file: text }))
    })
    input.click()
  }

  playDraft() {
    const { controller, draft } = this
    this.dialog.close()
    controller.enqueueRequest(() => ({ draft_step: draft, step_number: 1 }))
  }

  requestLink() {
    const { controller } = this
    clearTimeout(this.debounceTimer)
    this.debounceTimer = null
    if (!this.step) return controller.updateSlots({ "draft-link": "" })
    controller.updateSlots({ "draft-link": null })
    controller.enqueueRequest(() => {
      const { draft } = this
      const index = draft?.steps.findIndex(step => step.id === this.stepId)
      return index >= 0 ? { draft, step_number: index + 1 } : null
    })
  }

  handleReply(reply) {
    if (reply.opened_lesson) this.addLesson(reply.opened_lesson)
    if (reply.lesson_file_error) this.showFileError(reply.lesson_file_error)
    if (reply.page && this.dialog.open) this.requestLink() // a reconnection drops the queued requests
    if (!reply.slots["draft-link"]) return
    if (!this.step) this.controller.updateSlots({ "draft-link": "" })
    else if (this.debounceTimer) this.controller.updateSlots({ "draft-link": null }) // the text has changed since
    if (reply.step_options && reply.step_options.link !== this.stepOptions?.link) {
      this.stepOptions = reply.step_options
      this.renderStepOptions()
    }
  }

  // Rendering

  showFileError(reason) {
    this.findElement(".draft-error").textContent = `That file cannot be opened: ${reason}.`
  }

  renderDraft() {
    const { draft, step, store } = this
    const choices = store.listDrafts().map(({ id, title, steps }, index) => {
      return [id, `${index + 1}. ${title || "Untitled"} (${steps.length} ${steps.length === 1 ? "step" : "steps"})`]
    })
    const list = this.findElement(".draft-list")
    list.replaceChildren(...createOptions(choices))
    Object.assign(list, { value: this.draftId, hidden: !draft })
    this.dialog.querySelectorAll("[data-needs-draft]").forEach(element => (element.hidden = !draft))
    this.findElement('[data-action="undo-deletion"]').hidden = this.undoStack.length === 0
    this.findElement(".draft-error").textContent =
      store.unsavedDrafts.size > 0 ? "This browser will not keep your changes. Save to a file before you leave." : ""
    this.findElement(".step-form").hidden = !step
    if (!draft) return
    setValue(this.findElement(".draft-title"), draft.title)
    this.findElement(".draft-has-math").checked = draft.has_math
    this.renderOutline(draft.steps)
    if (!step) return
    for (const field of this.dialog.querySelectorAll("[data-part]")) setValue(field, step[field.dataset.part])
    const link = this.findElement(".step-link")
    link.textContent = `Open this view of ${this.getPageTitle(step)}`
    link.dataset.link = `./${step.link}${step.link.includes("?") ? "&" : "?"}lesson=&at=`
    link.href = this.controller.host.base + step.link
  }

  // Reuses the buttons, so that the focused one keeps the focus.
  renderOutline(steps) {
    const list = this.findElement(".draft-steps")
    while (list.children.length > steps.length) list.lastChild.remove()
    steps.forEach((step, index) => {
      if (!list.children[index])
        list.insertAdjacentHTML("beforeend", '<li><button data-action="select-step" dir="auto">')
      const button = list.children[index].firstChild
      button.textContent = step.note || step.question || this.getPageTitle(step)
      button.dataset.stepId = step.id
      button.setAttribute("aria-current", step.id === this.stepId)
    })
  }

  renderStepOptions() {
    const { step, stepOptions } = this
    const isAvailable = Boolean(step) && step.link === stepOptions?.link
    this.dialog.querySelectorAll("fieldset").forEach(fieldset => (fieldset.hidden = !isAvailable))
    if (!isAvailable) return
    renderControlChoices(this.findElement(".step-controls"), step, stepOptions)
    renderActionRows(this.findElement(".step-actions"), step, stepOptions)
  }

  getPageTitle({ link }) {
    const path = link.split("?")[0]
    const tabs = [...this.controller.root.querySelectorAll(".page-tabs a")]
    return tabs.find(tab => tab.dataset.link.split("?")[0] === `./${path}`)?.textContent ?? path
  }
}

function getRowIndex(element) {
  const row = element.closest("li")
  return [...row.parentNode.children].indexOf(row)
}

// Assigning an equal value would move the caret.
function setValue(field, value) {
  if (field.value !== value) field.value = value
}
