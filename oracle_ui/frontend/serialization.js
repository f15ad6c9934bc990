// Decodes the replies of server/serialization.py, and selects one slider frame from a batch.

export async function decodeReply(bytes) {
  const jsonEnd = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true)
  const stream = new Blob([bytes.subarray(4, jsonEnd)]).stream().pipeThrough(new DecompressionStream("deflate"))
  const json = await new Response(stream).text()
  const buffer = new DataView(bytes.buffer, bytes.byteOffset + jsonEnd, bytes.byteLength - jsonEnd)
  return JSON.parse(json, (_, value) => (value?.array?.bytes ? new FrameArray(buffer, value.array) : value))
}

// An array with one row for each frame, or a single row for all frames. Rows are decoded lazily and cached, so a
// shared row is the same object in every frame, and the renderer can skip it.
class FrameArray {
  decodedRows = []

  constructor(buffer, descriptor) {
    this.buffer = buffer
    this.descriptor = descriptor
  }

  getRow(frameIndex) {
    const rowIndex = this.descriptor.rows > 1 ? frameIndex : 0
    return (this.decodedRows[rowIndex] ??= this.decodeRow(rowIndex))
  }

  decodeRow(rowIndex) {
    const { start, bytes, length, lengths, repeat } = this.descriptor
    const firstIndex = lengths ? lengths.slice(0, rowIndex).reduce((sum, count) => sum + count, 0) : rowIndex * length
    const row = Array.from({ length: lengths ? lengths[rowIndex] : length }, (_, index) => {
      const offset = start + (firstIndex + index) * bytes
      return bytes === 4 ? this.buffer.getFloat32(offset, true) : this.buffer.getFloat64(offset, true)
    })
    return repeat ? Array(repeat).fill(row[0]) : row
  }
}

// Returns a copy of `node` in which every array and every per-frame text is replaced by its value at `frameIndex`.
export function selectFrame(node, frameIndex = 0) {
  if (node instanceof FrameArray) return node.getRow(frameIndex)
  if (typeof node === "string") return selectText(node, frameIndex)
  if (Array.isArray(node)) return node.map(item => selectFrame(item, frameIndex))
  if (node === null || typeof node !== "object") return node
  return Object.fromEntries(Object.entries(node).map(([key, item]) => [key, selectFrame(item, frameIndex)]))
}

// framework/slider_frames.py encodes one text per frame as OPEN a NEXT b NEXT c CLOSE, and a choice of two texts as
// OPEN ?0110 NEXT ifFalse NEXT ifTrue CLOSE, with one flag per frame. Lists nest, so the innermost are replaced first.
const INNERMOST_LIST = /\ufdd0([^\ufdd0\ufdd2]*)\ufdd2/g
const NEXT = "\ufdd1"

function selectText(text, frameIndex) {
  const selected = text.replace(INNERMOST_LIST, (_, list) => {
    const entries = list.split(NEXT)
    if (!list.startsWith("?")) return entries[frameIndex]
    const [flags, ifFalse, ifTrue] = entries
    return flags[frameIndex + 1] === "1" ? ifTrue : ifFalse
  })
  return selected === text ? text : selectText(selected, frameIndex)
}
