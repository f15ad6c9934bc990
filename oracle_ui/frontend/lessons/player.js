// Back and Next, by button, clicker or arrow key. Next applies the step's actions one at a time (without any, it
// presses the page's own [data-clicker="next"] button while that is enabled), shows the answer, and opens the next
// step. Back undoes these in reverse order.

import { findSlider } from "../controls.js"
import { resolveLink } from "../dom.js"
import { playSlider, stopPlayback } from "../slider_playback.js"

const SHARE_KEY = "share" // of the action that shows the QR code
const CLICKER_KEYS = { PageDown: "next", PageUp: "back" }
const ARROW_KEYS = { ArrowRight: "next", ArrowLeft: "back" }
const THIRD_BUTTON_KEYS = { ".": "next", b: "next" } // what a clicker sends to blank a slide
const USES_ARROW_KEYS = "input, select, textarea, .scroll"
const USES_CHARACTER_KEYS = 'input:not([type="range"], [type="checkbox"]), select, textarea'

export class LessonPlayer {
  appliedActions = [] // {index, key, previousValue}, since the step was opened
  animatedAction = null

  constructor(controller, store) {
    Object.assign(this, { controller, store, root: controller.root })
    controller.actions.addHandler("lesson-back", () => this.makeMove("back"))
    controller.actions.addHandler("lesson-next", () => this.makeMove("next"))
    controller.actions.addHandler("open-draft-step", ({ dataset }) =>
      controller.enqueueRequest(() => this.buildStepRequest(Number(dataset.step))),
    )
    controller.addEventListener("reply", ({ detail: reply }) => {
      if (reply.page) this.resetStep()
      if (reply.confirmed) this.renderButtons()
    })
    this.root.addEventListener("toggle", ({ target }) => target === this.answer && this.renderButtons(), {
      capture: true,
    })
    addEventListener("keydown", event => this.handleKey(event))
  }

  get bar() {
    return this.root.querySelector(".banner .lesson")
  }

  get answer() {
    return this.root.querySelector(".banner .answer-toggle")
  }

  get actions() {
    return JSON.parse(this.bar?.dataset.actions ?? "[]")
  }

  // The stored lesson of which the link holds one step, if this browser has it.
  get draft() {
    return this.bar?.dataset.draftId ? this.store.getDraft(this.bar.dataset.draftId) : null
  }

  resetStep() {
    this.appliedActions = []
    this.animatedAction = null
    this.answer?.removeAttribute("open")
    this.bar?.querySelector(".lesson-text").scrollTo(0, 0)
  }

  handleKey(event) {
    const { root } = this
    const isPresentingSequence = root.dataset.present === "1" && root.querySelector("[data-clicker]")
    if (!(this.bar || isPresentingSequence) || root.matches(".showing-handout")) return
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return
    const dialog = root.querySelector("dialog[open]")
    if (dialog?.matches(".share-dialog") && event.key in CLICKER_KEYS) {
      event.preventDefault()
      dialog.close()
    }
    if (dialog) return
    const direction = {
      ...CLICKER_KEYS,
      ...(!event.target.matches?.(USES_ARROW_KEYS) && ARROW_KEYS),
      ...(!event.target.matches?.(USES_CHARACTER_KEYS) && THIRD_BUTTON_KEYS),
    }[event.key]
    if (!direction) return
    event.preventDefault() // a focused slider would move on PageDown
    this.makeMove(direction)
  }

  makeMove(direction) {
    const { controller, animatedAction } = this
    if (animatedAction) {
      controller.cancelDrag() // so that the intermediate value is not sent
      stopPlayback(controller)
      this.finishAnimation(animatedAction)
      if (direction === "next") return
    }
    controller.enqueueRequest(() => {
      const request = this.planMove(direction)?.applyMove()
      this.renderButtons()
      return request
    })
  }

  // Returns {label, applyMove} for one press, or null at an end of the lesson. `applyMove` may return a request.
  planMove(direction) {
    const isNext = direction === "next"
    const move = isNext
      ? this.planAction() || this.planPageButton(direction) || this.planAnswer(true)
      : this.planAnswer(false) || this.planUndo() || this.planPageButton(direction)
    if (move) return move
    const number = Number(this.bar?.dataset.number) + (isNext ? 1 : -1)
    return this.hasStep(number) ? { label: `Step ${number}`, applyMove: () => this.buildStepRequest(number) } : null
  }

  // Skips the actions whose values are already set, such as by hand.
  planAction() {
    const values = this.controller.getCurrentValues()
    if (this.animatedAction) values[this.animatedAction.key] = this.animatedAction.value
    const lastIndex = this.appliedActions.at(-1)?.index ?? -1
    const index = this.actions.findIndex(({ key, value }, index) => index > lastIndex && values[key] !== value)
    if (index < 0) return null
    const action = this.actions[index]
    const applyMove = () => {
      const { key, value } = action
      this.appliedActions.push({ index, key, previousValue: values[key] })
      if (key === SHARE_KEY) return { share: true, random_seed: value === "own" }
      if (!findSlider(this.root, key) || this.controller.requests.factories.length > 0) return { set: { [key]: value } }
      this.animatedAction = action
      queueMicrotask(() => this.animateSlider(action, values[key])) // the request queue is not reentrant
    }
    return { label: action.label, applyMove }
  }

  planAnswer(isOpen) {
    const { answer } = this
    const applyMove = () => {
      answer.open = isOpen
      if (isOpen) answer.scrollIntoView({ block: "nearest" })
    }
    return answer?.open === !isOpen && { label: "The answer", applyMove }
  }

  planUndo() {
    const applyMove = () => {
      const { key, previousValue } = this.appliedActions.pop()
      return key === SHARE_KEY ? null : { set: { [key]: previousValue } }
    }
    return this.appliedActions.length > 0 && { applyMove }
  }

  planPageButton(direction) {
    const button = this.root.querySelector(`[data-clicker="${direction}"]:not([aria-disabled])`)
    const applyMove = () => ({ set: JSON.parse(button.dataset.set) })
    return button && this.actions.length === 0 && { label: "The next line", applyMove }
  }

  async animateSlider(action, start) {
    await playSlider(this.controller, action.key, { start, end: action.value })
    if (this.animatedAction !== action) return
    if (this.controller.draggedSlider)
      this.animatedAction = null // the user has taken over
    else this.finishAnimation(action)
  }

  // The action's value may lie between two stops of the slider.
  finishAnimation({ key, value }) {
    this.animatedAction = null
    if (this.controller.getCurrentValues()[key] !== value) this.controller.setValues({ [key]: value })
  }

  hasStep(number) {
    if (this.bar?.dataset.draftId) return Boolean(this.draft?.steps[number - 1])
    return Boolean(this.bar?.querySelector(`[data-step="${number}"]`))
  }

  buildStepRequest(number) {
    const { host, confirmed } = this.controller
    if (!this.hasStep(number)) return null
    if (this.draft) return { draft_step: this.draft, step_number: number }
    const { link } = this.bar.querySelector(`[data-step="${number}"]`).dataset
    return { open: resolveLink(link, host.base, confirmed.sticky) }
  }

  renderButtons() {
    const { bar } = this
    this.root.classList.toggle("in-lesson", Boolean(bar))
    this.root.classList.toggle("slide", Boolean(bar) && this.root.dataset.present === "1")
    if (!bar) return
    for (const direction of ["back", "next"]) {
      const button = bar.querySelector(`[data-action="lesson-${direction}"]`)
      if (this.planMove(direction)) button.removeAttribute("aria-disabled")
      else button.setAttribute("aria-disabled", "true")
    }
    const endHint = bar.dataset.draftId && !this.draft ? "Needs the lesson’s file" : "The end"
    bar.querySelector("#next-hint").textContent = this.planMove("next")?.label ?? endHint
  }
}
