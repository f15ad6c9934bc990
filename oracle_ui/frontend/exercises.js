// Submits the answers typed into the exercises at the foot of a page. The server's feedback fills the form's slot.

export function attachExercises(controller) {
  controller.root.addEventListener("submit", event => {
    const slot = event.target.dataset.answerField
    if (!slot) return
    event.preventDefault()
    controller.enqueueRequest(() => ({ answer_field: slot, text: event.target.querySelector("input").value }))
  })
  controller.root.addEventListener("input", ({ target }) => {
    const slot = target.form?.dataset.answerField
    if (slot) controller.updateSlots({ [slot]: "" })
  })
}
