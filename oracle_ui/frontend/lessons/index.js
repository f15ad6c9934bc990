// Connects the lesson player, the editor and the handout to the controller.

import { DraftStore } from "./draft_store.js"
import { LessonEditor } from "./editor.js"
import { Handout } from "./handout.js"
import { LessonPlayer } from "./player.js"

export function attachLessons(controller) {
  const store = new DraftStore(controller.host.base)
  const player = new LessonPlayer(controller, store)
  const handout = new Handout(controller)
  const editor = new LessonEditor(controller, store, handout)

  const consumers = { copy: lesson => editor.addLesson(lesson), print: lesson => handout.showLesson(lesson) }
  function useCurrentLesson(purpose) {
    if (player.draft) consumers[purpose](player.draft)
    else controller.enqueueRequest(() => ({ current_lesson: purpose }))
  }

  controller.actions.addHandler("copy-lesson", () => useCurrentLesson("copy"))
  controller.actions.addHandler("print-lesson", () => useCurrentLesson("print"))
  controller.addEventListener("reply", ({ detail: { current_lesson: reply } }) => {
    if (reply) consumers[reply.purpose](reply.lesson)
  })
  addEventListener("keydown", event => {
    if (event.key !== "p" || !(event.ctrlKey || event.metaKey) || !player.bar || handout.isOpen) return
    event.preventDefault() // the browser would print only the current step
    useCurrentLesson("print")
  })
}
