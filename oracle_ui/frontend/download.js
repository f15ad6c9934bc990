// Fetches the app's own files, and names the cause when one fails.

const REQUIRED_TYPES = { js: /^(text|application)\/(x-)?(java|ecma)script$/, css: /^text\/css$/ }

// `message` is written for the visitor. `isMissing` is true if the server does not have the file.
export class DownloadError extends Error {
  constructor(url, explanation, isMissing = false) {
    super(`The file ${new URL(url).pathname.split("/").pop()} did not download. ${explanation}`)
    this.isMissing = isMissing
  }
}

function createServerError(url, problem, isMissing) {
  return new DownloadError(url, `The server ${problem}. Tell whoever runs this site.`, isMissing)
}

// Resolves to the response if its status and MIME type are usable. Otherwise rejects with a DownloadError.
export async function fetchFile(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new DownloadError(url, "The server did not answer. Check your connection.")
  })
  const { status } = response
  const type = (response.headers.get("Content-Type") ?? "no type").split(";")[0].trim().toLowerCase()
  const extension = new URL(url).pathname.split(".").pop()
  if (status === 404 || status === 410) throw createServerError(url, `does not have it (HTTP ${status})`, true)
  if (!response.ok) throw createServerError(url, `refused it (HTTP ${status})`)
  // Some servers answer a request for a missing file with their index page.
  if (type === "text/html") throw createServerError(url, "sent a web page in its place", true)
  if (REQUIRED_TYPES[extension]?.test(type) === false) {
    throw createServerError(url, `sends .${extension} files with the wrong MIME type (${type})`)
  }
  return response
}

// Downloads a zlib stream, and resolves to the result of `consume(decompressedStream)`. The format is not gzip because
// servers treat gzip files specially: they forbid them, or add a Content-Encoding. `monitor` sees the compressed bytes.
export async function fetchCompressed(url, consume, { monitor = new TransformStream(), ...options } = {}) {
  const { body } = await fetchFile(url, options)
  try {
    return await consume(body.pipeThrough(monitor).pipeThrough(new DecompressionStream("deflate")))
  } catch (error) {
    if (error.name === "CompileError") throw error
    throw new DownloadError(url, "It arrived incomplete or damaged.")
  }
}

// Browsers do not expose why a script or style sheet failed to load, so this requests `urls` again.
// Resolves to the first DownloadError, or to a generic one if all requests now succeed.
export function diagnoseLoadFailure(urls) {
  const requests = urls.map(url => fetchFile(url, { cache: "reload" }).then(response => response.arrayBuffer()))
  return Promise.all(requests).then(
    () => new DownloadError(urls[0], "The browser could not load it, or a file that it needs."),
    error => error,
  )
}
