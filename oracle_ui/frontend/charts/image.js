// Exports a chart as SVG or PNG: in the light theme, with its title and setting, and with the page's font embedded.

import { FONT, loadPlotly } from "../asset_loader.js"
import { buildFigure } from "./figure.js"
import { computeGeometry } from "./geometry.js"
import { layOutLabels } from "./labels.js"
import { createShape } from "./marks.js"
import { escapeForPlotly, sanitizeText, wrapText } from "./text.js"
import { createTextMeasurer, readTheme } from "./theme.js"

const PADDING = 24
const TITLE_SIZE = 28
const LINE_SPACING = 1.3 // Plotly's, in em
const MAX_SETTING_LINES = 6
const PNG_SCALE = 2
const LABEL_HALO = ".textpoint text { paint-order: stroke; stroke: #fff; stroke-width: 4px; stroke-opacity: 0.75 }"

// Returns a Blob. `setting` is a list of texts such as "n = 500"; `format` is "svg" or "png".
export async function exportChartImage({ chart, title, setting, format, width = 1200, height = 675 }) {
  await loadPlotly()
  const figure = buildExportFigure(chart, title, setting, { width, height })
  const dataUrl = await Plotly.toImage(figure, { format: "svg", width, height })
  const style = `<style>${await buildFontFace()} ${LABEL_HALO}</style>`
  const svg = decodeURIComponent(dataUrl.slice(dataUrl.indexOf(",") + 1)).replace(">", `>${style}`)
  const image = new Blob([svg], { type: "image/svg+xml" })
  return format === "svg" ? image : convertToPng(image)
}

function buildExportFigure(chart, title, setting, { width, height }) {
  const themeProbe = Object.assign(document.createElement("div"), { className: "chart-export" })
  themeProbe.dataset.theme = "light"
  const theme = readTheme(document.body.appendChild(themeProbe))
  const titleFont = { ...theme.font, size: TITLE_SIZE, weight: 700 }
  const settingFont = { ...theme.font, color: theme.getColor("muted") }
  const maxWidth = width - 2 * PADDING
  const titleWords = sanitizeText(title).split(" ").filter(Boolean)
  const titleLines = wrapText(titleWords, " ", maxWidth, createTextMeasurer(titleFont, 700))
  const settingLines = wrapText(setting.map(sanitizeText), ",  ", maxWidth, theme.measureText)
  if (settingLines.length > MAX_SETTING_LINES) settingLines.splice(MAX_SETTING_LINES - 1, Infinity, "…")

  const settingTop = PADDING + LINE_SPACING * TITLE_SIZE * titleLines.length
  const headingBottom = settingTop + LINE_SPACING * theme.font.size * settingLines.length
  const top = Math.round(headingBottom > PADDING ? headingBottom + PADDING : PADDING)
  const geometry = computeGeometry(chart, { width, height, top, padding: PADDING }, theme)
  const shapes = chart.marks.map(mark => createShape(mark, geometry, theme))
  const figure = buildFigure(chart, shapes, layOutLabels(chart.labels, shapes, geometry, theme), geometry, theme)
  figure.layout.paper_bgcolor = "#fff"
  figure.layout.annotations = [
    buildHeading(titleLines, titleFont, PADDING, geometry),
    buildHeading(settingLines, settingFont, settingTop, geometry),
  ].filter(heading => heading.text) // Plotly fills an empty annotation with a placeholder
  themeProbe.remove()
  return figure
}

function buildHeading(lines, font, top, { margin }) {
  const topLeft = { xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "left", yanchor: "top", align: "left" }
  const text = lines.map(escapeForPlotly).join("<br>")
  return { ...topLeft, text, font, xshift: PADDING - margin.l, yshift: margin.t - top, showarrow: false }
}

async function buildFontFace() {
  const file = await (await fetch(FONT.url)).blob()
  const dataUrl = await new Promise(resolve => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result) })
    reader.readAsDataURL(new Blob([file], { type: "font/woff2" }))
  })
  return `@font-face { font-family: "${FONT.family}"; font-weight: 200 900; src: url(${dataUrl}) }`
}

async function convertToPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) })
  await image.decode()
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.width * PNG_SCALE,
    height: image.height * PNG_SCALE,
  })
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  URL.revokeObjectURL(image.src)
  return new Promise(resolve => canvas.toBlob(resolve))
}
