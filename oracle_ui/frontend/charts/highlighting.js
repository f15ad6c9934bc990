// Links a term's element, its marks and its sliders: pointing at one highlights the others.

// Returns a function that highlights the given terms.
export function attachTermHighlighting(root, plot) {
  const listTermElements = () => [...root.querySelectorAll("[data-term]")]
  const getSliderKeys = element => element.dataset.uses?.split(" ") ?? []

  function highlightTerms(terms, sliderKeys) {
    const elements = listTermElements()
    const highlighted = elements.filter(element => terms.includes(element.dataset.term))
    const keys = sliderKeys ?? highlighted.flatMap(getSliderKeys)
    elements.forEach(element => element.classList.toggle("highlighted", highlighted.includes(element)))
    for (const control of root.querySelectorAll(".control[data-key]")) {
      control.classList.toggle("highlighted", highlighted.length > 0 && keys.includes(control.dataset.key))
    }
    plot.highlightTerms(terms)
  }

  function handlePointerOver({ target }) {
    if (target.closest(".plot")) return // Tooltip finds the mark
    const element = target.closest("[data-term]")
    if (element) return highlightTerms([element.dataset.term])
    const key = target.closest(".control[data-key]")?.dataset.key
    const dependents = listTermElements().filter(candidate => getSliderKeys(candidate).includes(key))
    const terms = dependents.map(dependent => dependent.dataset.term)
    highlightTerms(terms, [key])
  }

  root.addEventListener("pointerover", handlePointerOver)
  root.addEventListener("focusin", handlePointerOver)
  return highlightTerms
}
