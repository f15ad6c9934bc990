// Downloads and unpacks the bundles that scripts/site/bundles.py writes.

import { fetchCompressed } from "../../frontend/download.js"

const STALL_TIMEOUT_MS = 30_000

// Streams the decompressed bytes to `consume`, and calls `onProgress(byteCount)` for each compressed chunk.
async function downloadStream(url, onProgress, consume) {
  const abortController = new AbortController()
  let stallTimer
  const resetStallTimer = () => {
    clearTimeout(stallTimer)
    stallTimer = setTimeout(() => abortController.abort(), STALL_TIMEOUT_MS)
  }
  const monitor = new TransformStream({
    transform(chunk, output) {
      resetStallTimer()
      onProgress(chunk.length)
      output.enqueue(chunk)
    },
    flush: () => clearTimeout(stallTimer),
  })

  resetStallTimer()
  try {
    return await fetchCompressed(url, consume, { monitor, signal: abortController.signal, priority: "low" })
  } finally {
    clearTimeout(stallTimer)
  }
}

// Resolves to a WebAssembly.Module, which is compiled during the download.
export function downloadInterpreter(url, onProgress) {
  const headers = { "Content-Type": "application/wasm" }
  return downloadStream(url, onProgress, stream => WebAssembly.compileStreaming(new Response(stream, { headers })))
}

// Resolves to a Map from file name to bytes.
export async function downloadFiles(url, onProgress) {
  const buffer = await downloadStream(url, onProgress, stream => new Response(stream).arrayBuffer())
  const indexLength = new DataView(buffer).getUint32(0, true)
  const index = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, indexLength)))
  const files = new Map()
  let offset = 4 + indexLength
  for (const [name, length] of index) {
    files.set(name, new Uint8Array(buffer, offset, length))
    offset += length
  }
  return files
}
