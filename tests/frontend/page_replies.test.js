// Run by test_javascript.py: the decoder restores every page's real reply to what the Python tests see.

import assert from "node:assert/strict"
import { Buffer } from "node:buffer"
import { readFileSync } from "node:fs"
import { env } from "node:process"
import test from "node:test"

import { decodeReply, selectFrame } from "../../oracle_ui/frontend/serialization.js"

// The encoder may round to single precision, and drop a row's trailing NaNs.
function assertRowMatches(actual, expected, path) {
  assert.ok(actual.length <= expected.length, path)
  expected.forEach((number, index) => {
    assert.ok(Object.is(Math.fround(actual[index] ?? NaN), Math.fround(number)), `${path}[${index}]`)
  })
}

function assertMatches(actual, expected, path) {
  if (expected?.numbers) return assertRowMatches([actual].flat(), expected.numbers.map(Number), path)
  if (expected === null || typeof expected !== "object") return assert.equal(actual, expected, path)
  assert.deepEqual(Object.keys(actual), Object.keys(expected), path)
  for (const key of Object.keys(expected)) assertMatches(actual[key], expected[key], `${path}.${key}`)
}

for (const { name, reply, frames } of JSON.parse(readFileSync(env.CASES_FILE, "utf8"))) {
  test(`decodeReply restores the slider frames of ${name}`, async () => {
    const { view } = (await decodeReply(Buffer.from(reply, "base64"))).prefetch.batches[0]
    for (const [index, expected] of Object.entries(frames)) {
      assertMatches(selectFrame(view, Number(index)), expected, `frame ${index}`)
    }
  })
}
