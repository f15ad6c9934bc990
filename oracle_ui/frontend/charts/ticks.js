// Chooses an axis's ticks, as [value, text], so that Plotly and the canvas renderer draw the same ones.

const MIN_TICK_COUNT = 3
const TOLERANCE = 1e-9

// `intervalCount` is the preferred maximum number of intervals between ticks.
export function computeTicks({ low, high, log }, intervalCount) {
  const [min, max] = [Math.min(low, high), Math.max(low, high)]
  if (!(max > min) || !Number.isFinite(max - min)) return []
  const decadeCount = log ? Math.log10(max) - Math.log10(min) : 0
  if (decadeCount < 1) return computeLinearTicks(min, max, intervalCount)
  const mantissas = decadeCount < 2 ? [1, 2, 5] : [1]
  const stride = decadeCount < 2 ? 1 : Math.ceil(decadeCount / (1.5 * intervalCount))
  const ticks = []
  for (let power = Math.floor(Math.log10(min) / stride) * stride; power <= Math.log10(max) + 1; power += stride) {
    for (const mantissa of mantissas) {
      const value = Number(`${mantissa}e${power}`)
      const text = Math.abs(power) > 3 ? formatScientific(value) : formatDecimal(value, -power)
      if (value >= min * (1 - TOLERANCE) && value <= max * (1 + TOLERANCE)) ticks.push([value, text])
    }
  }
  return ticks
}

function computeLinearTicks(min, max, intervalCount) {
  const minStep = ((max - min) / intervalCount) * (1 - TOLERANCE)
  const power = Math.floor(Math.log10(minStep))
  const mantissa = [1, 2, 5, 10].find(candidate => candidate * 10 ** power >= minStep) ?? 10
  const step = mantissa * 10 ** power
  const magnitude = Math.max(Math.abs(min), Math.abs(max))
  if (!(step > magnitude * 1e-14)) return [[min, formatScientific(min)]]
  const isScientific = magnitude >= 1e7 || magnitude < 1e-3
  const ticks = []
  for (let index = Math.ceil(min / step - TOLERANCE); index <= max / step + TOLERANCE; index++) {
    const value = Number((index * step).toPrecision(15))
    if (value === 0) ticks.push([0, "0"])
    else ticks.push([value, isScientific ? formatScientific(value) : formatDecimal(value, -power - (mantissa === 10))])
  }
  return ticks.length >= MIN_TICK_COUNT ? ticks : computeLinearTicks(min, max, 1.3 * intervalCount)
}

function formatDecimal(value, decimalCount) {
  const [whole, fraction] = value.toFixed(Math.max(0, decimalCount)).replace("-", "−").split(".")
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "")
}

// Unicode superscripts keep one font size, unlike Plotly's own exponents.
function formatScientific(value) {
  const [mantissa, exponent] = value.toExponential().split("e")
  const superscript = [...exponent.replace("+", "")].map(digit => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("")
  return `${mantissa === "1" ? "" : `${mantissa.replace("-", "−")}×`}10${superscript}`
}
