import assert from "node:assert/strict"
import test from "node:test"

import { computeGeometry } from "../../oracle_ui/frontend/charts/geometry.js"
import { findHit } from "../../oracle_ui/frontend/charts/hit_testing.js"
import { layOutLabels } from "../../oracle_ui/frontend/charts/labels.js"
import { escapeForPlotly, sanitizeText } from "../../oracle_ui/frontend/charts/text.js"
import { computeTicks } from "../../oracle_ui/frontend/charts/ticks.js"

const measureWidth = text => 7 * text.length
const THEME = { font: { size: 14 }, measureText: measureWidth, measureLabel: measureWidth }
const PHONE = { width: 336, height: 240 }
const AXES = { x: { title: "x", low: 0, high: 10 }, y: { title: "y", low: 0, high: 10 } }

// Park-Miller generator of numbers in (0, 1).
const createRandom = seed => () => (seed = (seed * 48271) % 2147483647) / 2147483647

test("sanitizeText removes bidi controls, replaces what XML forbids and isolates right-to-left runs", () => {
  assert.equal(sanitizeText("a\u202eb 0.0907"), "ab 0.0907")
  assert.equal(sanitizeText("a\u0001\uffff\ud800\nb 😀"), "a\ufffd\ufffd\ufffd b 😀")
  assert.equal(sanitizeText("אב גד: 0.1 to 0.2"), "\u2067אב גד\u2069: 0.1 to 0.2")
  assert.equal(sanitizeText(sanitizeText("אב 1")), "\u2067אב\u2069 1")
})

test("escapeForPlotly leaves no tag or entity", () => {
  assert.equal(escapeForPlotly("<b>R&D &nbsp;"), "&lt;b&gt;R&amp;D &amp;\u2060nbsp;")
})

test("computeTicks chooses round values", () => {
  const listTexts = (low, high, log) => computeTicks({ low, high, log }, 5).map(([, text]) => text)
  assert.deepEqual(listTexts(0, 0.25), ["0", "0.05", "0.10", "0.15", "0.20", "0.25"])
  assert.deepEqual(listTexts(-1.02, 1.02), ["−1.0", "−0.5", "0", "0.5", "1.0"])
  assert.deepEqual(listTexts(0, 3000), ["0", "1,000", "2,000", "3,000"])
  assert.deepEqual(listTexts(0, 3e-6), ["0", "10⁻⁶", "2×10⁻⁶", "3×10⁻⁶"])
  assert.deepEqual(listTexts(0.1, 2, true), ["0.1", "0.2", "0.5", "1", "2"])
  assert.deepEqual(listTexts(1, 1e12, true), ["1", "100", "10⁴", "10⁶", "10⁸", "10¹⁰", "10¹²"])
  assert.deepEqual(listTexts(1, 1), [])
})

test("every axis has at least two ticks, whose texts state their values", () => {
  const random = createRandom(1)
  const parseTick = text => {
    const [, mantissa, exponent] = text.match(/^(?:(.*)×)?10([⁻⁰¹²³⁴-⁹]+)$/) ?? []
    const ascii = exponent ? `${mantissa ?? 1}e${exponent.normalize("NFKC")}` : text
    return Number(ascii.replaceAll("−", "-").replaceAll(",", ""))
  }
  for (let trial = 0; trial < 2000; trial++) {
    const log = random() < 0.5
    const low = 10 ** (40 * random() - 20)
    const axis = { low, high: low * (1 + 10 ** (12 * random() - 4)), log }
    const ticks = computeTicks(axis, 3 + 4 * random())
    assert.ok(ticks.length >= 2 && ticks.length <= 12, JSON.stringify([axis, ticks]))
    for (const [value, text] of ticks) assert.equal(parseTick(text), value)
  }
})

test("tick texts do not overlap, and a long row name leaves room for the plot", () => {
  const ticks = Array.from({ length: 11 }, (_, value) => [value, `tick ${value}`])
  const rows = [[5, `${"long ".repeat(40)}v2`]]
  const { x, y } = computeGeometry({ x: { ...AXES.x, ticks }, y: { ...AXES.y, title: "", ticks: rows } }, PHONE, THEME)
  const pixels = x.ticks.filter(([, text]) => text).map(([value]) => x.toPixel(value))
  assert.ok(pixels.length >= 3)
  pixels.slice(1).forEach((pixel, index) => assert.ok(pixel - pixels[index] >= measureWidth("tick 0")))
  assert.match(y.ticks[0][1], /^long .*….* v2$/)
  assert.ok(x.length > PHONE.width / 2)
})

test("labels stay inside the plot area and never overlap", () => {
  const random = createRandom(2)
  const geometry = computeGeometry(AXES, PHONE, THEME)
  for (let trial = 0; trial < 300; trial++) {
    const [x, y] = [14 * random() - 2, 14 * random() - 2]
    const labels = Array.from({ length: 1 + (trial % 20) }, (_, index) => ({
      text: `#${index}${" word".repeat(Math.floor(12 * random() ** 3))}`,
      x: x + random(),
      y: y + random(),
      side: ["on", "left", "right", "above", "below"][index % 5],
    }))
    const lines = layOutLabels(labels, [], geometry, THEME)
    assert.ok(lines.filter(({ text }) => text.startsWith("#")).length >= Math.min(labels.length, 4))
    const boxes = lines.map(line => ({ ...line, radius: measureWidth(line.text) / 2 }))
    boxes.forEach((box, index) => {
      assert.ok(box.x - box.radius >= geometry.x.minPixel && box.x + box.radius <= geometry.x.maxPixel + 1e-9)
      assert.ok(box.y - 7 >= geometry.y.minPixel && box.y + 7 <= geometry.y.maxPixel)
      for (const other of boxes.slice(0, index)) {
        assert.ok(Math.abs(box.x - other.x) >= box.radius + other.radius || Math.abs(box.y - other.y) >= 14)
      }
    })
  }
})

test("a bar is hit over its whole area", () => {
  const geometry = computeGeometry(AXES, { width: 800, height: 600 }, THEME)
  function findItem(marks, x, y) {
    const hit = findHit(geometry.toScreen(x, y), { marks }, geometry)
    return hit && [hit.mark.name, hit.element.itemIndex]
  }
  const horizontal = { style: "shaded_rects", name: "", x0: 0, x: [8, 6], y0: [1, 4], y: [3, 6] }
  const tips = { style: "dots", name: "lead", x: [8, 6], y: [2, 5] }
  assert.deepEqual(findItem([horizontal, tips], 0.1, 2.9), ["lead", 0])
  assert.deepEqual(findItem([horizontal, tips], 3, 4.1), ["lead", 1])
  assert.equal(findItem([horizontal, tips], 7, 5), null)
  assert.equal(findItem([horizontal], 3, 5), null)
  assert.deepEqual(findItem([{ ...horizontal, name: "bar" }], 3, 5), ["bar", 1])

  const vertical = { style: "shaded_rects", name: "", x0: [1, 3], x: [3, 5], y0: 0, y: [9, 4] }
  assert.deepEqual(findItem([vertical, { ...tips, x: [2, 4], y: [9, 4] }], 2.9, 1), ["lead", 0])
  const thin = { style: "rects", name: "thin", x0: 5, x: 5.001, y0: 0, y: 9 }
  assert.deepEqual(findItem([thin], 5.05, 1), ["thin", 0])
})
