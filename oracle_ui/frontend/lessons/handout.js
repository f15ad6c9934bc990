// A lesson laid out for printing. While it is open, it is the only visible part of the app.

import { exportChartImage } from "../charts/image.js"
import { createElement } from "../dom.js"
import { selectFrame } from "../serialization.js"

const FIGURE_SIZE = { width: 960, height: 460 }

const TEMPLATE = `
  <div class="handout-toolbar actions">
    <button class="primary" data-action="print-handout">Print</button>
    <label class="switch"><input type="checkbox" data-action="toggle-handout-answers">Include the answers</label>
    <span role="status"></span>
    <button data-action="close-handout">Close</button>
  </div>
  <div class="handout-notice"></div>
  <h1 dir="auto"></h1>
  <ol></ol>`

export class Handout {
  job = null // {id, lesson, receivedCount, renderedCount}, while the handout is open

  constructor(controller) {
    this.controller = controller
    const { actions } = controller
    actions.addHandler("print-handout", () => print())
    actions.addHandler("toggle-handout-answers", ({ checked }) =>
      this.element.classList.toggle("with-answers", checked),
    )
    actions.addHandler("close-handout", () => this.closeHandout())
    addEventListener("keydown", ({ key }) => key === "Escape" && this.closeHandout())
    controller.addEventListener("reply", ({ detail: reply }) => {
      if (!this.job) return
      if (reply.page && reply.confirmed.link !== this.job.link) this.closeHandout()
      else if (reply.page)
        this.requestNextStep() // a reconnection drops the queued requests
      else if (reply.handout?.job_id === this.getRequestId()) this.appendStep(reply.handout)
    })
  }

  get isOpen() {
    return this.job !== null
  }

  showLesson(lesson) {
    const { root, confirmed } = this.controller
    this.closeHandout()
    root.querySelector("dialog[open]")?.close()
    this.job = { id: Math.random(), lesson, link: confirmed.link, receivedCount: 0, renderedCount: 0 }
    this.element = root.appendChild(createElement("section", { className: "handout", innerHTML: TEMPLATE }))
    this.element.dataset.theme = "light"
    this.element.querySelector("h1").textContent = lesson.title
    root.classList.add("showing-handout")
    scrollTo(0, 0)
    this.element.querySelector("input").focus()
    this.renderProgress()
    this.requestNextStep()
  }

  closeHandout() {
    if (!this.job) return
    this.element.querySelectorAll("img").forEach(image => URL.revokeObjectURL(image.src))
    this.element.remove()
    this.controller.root.classList.remove("showing-handout")
    this.job = null
  }

  getRequestId() {
    return `${this.job.id} ${this.job.receivedCount}`
  }

  requestNextStep() {
    const { lesson, receivedCount } = this.job
    if (receivedCount === lesson.steps.length) return
    const request = {
      handout: { has_math: lesson.has_math, steps: [lesson.steps[receivedCount]] },
      step_number: receivedCount + 1,
      job_id: this.getRequestId(),
    }
    this.controller.enqueueRequest(() => request)
  }

  // `text` and `notice` are markup from the server, which has sanitized the lesson's own words.
  async appendStep({ text, notice, figures }) {
    const { job } = this
    job.receivedCount += 1
    this.element.querySelector(".handout-notice").innerHTML = notice
    const item = this.element.querySelector("ol").appendChild(document.createElement("li"))
    item.append(createElement("div", { className: "handout-text", innerHTML: text }))
    item.classList.toggle("has-question", Boolean(item.querySelector(".step-question, .step-answer")))
    const container = item.appendChild(createElement("div", { className: "handout-figures" }))
    this.requestNextStep()
    for (const figure of figures.filter(Boolean)) container.append(await createFigure(selectFrame(figure)))
    job.renderedCount += 1
    if (job === this.job) this.renderProgress()
  }

  renderProgress() {
    const { lesson, renderedCount } = this.job
    const isComplete = renderedCount === lesson.steps.length
    this.element.querySelector('[data-action="print-handout"]').disabled = !isComplete
    this.element.querySelector('[role="status"]').textContent = isComplete
      ? ""
      : `Drawing step ${renderedCount + 1} of ${lesson.steps.length}…`
  }
}

async function createFigure({ chart, title, setting, text }) {
  const svg = await exportChartImage({ chart, title: "", setting: [], format: "svg", ...FIGURE_SIZE })
  const image = createElement("img", { src: URL.createObjectURL(svg), alt: title })
  await image.decode()
  const figure = document.createElement("figure")
  figure.append(
    createElement("h2", { textContent: title }),
    image,
    createElement("div", { className: "figure-text", innerHTML: text }),
    createElement("figcaption", { textContent: setting.join(", ") }),
  )
  return figure
}
