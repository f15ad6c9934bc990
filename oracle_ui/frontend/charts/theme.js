// The colors, font and text metrics that CSS gives to a chart.

export const TEXT_WEIGHT = 400
export const LABEL_WEIGHT = 600

export const formatFont = ({ size, family }, weight) => `${weight} ${size}px ${family}`

export function readTheme(element) {
  const style = getComputedStyle(element)
  const colors = new Map()
  function getColor(name) {
    if (!colors.has(name)) colors.set(name, style.getPropertyValue(`--${name}`).trim())
    return colors.get(name)
  }
  const font = { family: style.fontFamily, size: parseFloat(style.fontSize), color: getColor("ink") }
  return {
    getColor,
    font,
    measureText: createTextMeasurer(font, TEXT_WEIGHT),
    measureLabel: createTextMeasurer(font, LABEL_WEIGHT),
  }
}

export function createTextMeasurer(font, weight) {
  const context = document.createElement("canvas").getContext("2d")
  context.font = formatFont(font, weight)
  return text => context.measureText(text).width
}
