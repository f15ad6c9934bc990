// Run by test_javascript.py, which writes the cases with the Python encoder.

import assert from "node:assert/strict"
import { Buffer } from "node:buffer"
import { readFileSync } from "node:fs"
import { env } from "node:process"
import test from "node:test"

import { decodeReply, selectFrame } from "../../oracle_ui/frontend/serialization.js"
import { SliderFrames } from "../../oracle_ui/frontend/slider_frames.js"

const parseNumbers = (key, value) =>
  Array.isArray(value) && key !== "expectedFrames" && key ? value.map(Number) : value
const cases = JSON.parse(readFileSync(env.CASES_FILE, "utf8"), parseNumbers)

// A host may pass a view that starts at any offset of a larger buffer.
const decodeCase = ({ reply }) => decodeReply(Uint8Array.from([0, ...Buffer.from(reply, "base64")]).subarray(1))
const decodeValue = async name => (await decodeCase(cases.find(testCase => testCase.name === name))).value

for (const testCase of cases) {
  test(`decodeReply restores ${testCase.name}`, async () => {
    const { value } = await decodeCase(testCase)
    const frames = testCase.expectedFrames.map((_, frameIndex) => selectFrame(value, frameIndex))
    assert.deepEqual(frames, testCase.expectedFrames)
  })
}

test("SliderFrames returns a frame only while the other values are unchanged", async () => {
  const view = { lead: await decodeValue("text per frame") }
  const frames = new SliderFrames()
  const values = { eta: "1", n: "5" }
  frames.storePrefetch({ key: "eta", values, batches: [{ stops: ["1", "2", "3"], view }], complete: false })
  frames.storePrefetch({ key: "eta", values, batches: [{ stops: ["4"], view: { lead: "last" } }], complete: true })

  assert.deepEqual(frames.findView({ eta: "2", n: "5" }), { lead: "η = 2.0" })
  assert.deepEqual(frames.findView({ eta: "4", n: "5" }), { lead: "last" })
  assert.equal(frames.getEntry("eta", values).complete, true)
  assert.equal(frames.findView({ eta: "9", n: "5" }), null)
  assert.equal(frames.findView({ eta: "2", n: "6" }), null)
  frames.clearFrames()
  assert.equal(frames.findView(values), null)
})
