// Sanitizes, escapes and fits the text of charts, any of which may contain a name from a user's file.

const BIDI_CONTROLS = /\p{Bidi_Control}/gu
const LINE_BREAKS = /[\t\n\r\p{Zl}\p{Zp}]/gu
const INVALID_CHARACTERS = /[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu // includes all that XML forbids
// The blocks that Unicode reserves for right-to-left scripts.
const RTL = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]"
const RTL_RUN = new RegExp(`${RTL}(?:[^\\p{L}\\p{N}]*${RTL})*`, "gu")

// Returns one line that is valid in XML, and in which no character can reorder the text beside it. Idempotent.
export function sanitizeText(text) {
  return text
    .replace(BIDI_CONTROLS, "")
    .replace(LINE_BREAKS, " ")
    .replace(INVALID_CHARACTERS, "\ufffd")
    .replace(RTL_RUN, "\u2067$&\u2069")
}

// Plotly parses a subset of HTML. Its SVG export decodes entities a second time, so a word joiner breaks them up.
export function escapeForPlotly(text) {
  return sanitizeText(text)
    .replace(/&(?=[\w#]+;)/g, "&\u2060")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
}

// Elides the middle, since the names of related models often differ only at the end.
export function truncateText(text, maxWidth, measureWidth) {
  const width = measureWidth(text)
  if (width <= maxWidth) return text
  const characters = [...text]
  for (let keptCount = Math.ceil((characters.length * maxWidth) / width); keptCount > 1; keptCount--) {
    const head = characters.slice(0, Math.ceil(keptCount / 2)).join("")
    const truncated = sanitizeText(`${head}…${characters.slice(-Math.floor(keptCount / 2)).join("")}`)
    if (measureWidth(truncated) <= maxWidth) return truncated
  }
  return "…"
}

// Joins `parts` with `separator` into lines of at most `maxWidth` pixels. A wider part is truncated.
export function wrapText(parts, separator, maxWidth, measureWidth) {
  const lines = []
  for (const part of parts) {
    const extended = lines.at(-1) + separator + part
    if (lines.length > 0 && measureWidth(extended) <= maxWidth) lines[lines.length - 1] = extended
    else lines.push(truncateText(part, maxWidth, measureWidth))
  }
  return lines
}
