// Runs trace_imports.py in Pyodide, on the staging directory that bundles.py has prepared.

import { readFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"

const [pyodideDirectory, stagingDirectory] = process.argv.slice(2)
const { loadPyodide } = await import(pathToFileURL(join(pyodideDirectory, "pyodide.mjs")))

// Bytecode without column numbers is a quarter smaller.
const options = {
  env: { PYTHONNODEBUGRANGES: "1", PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", PYTHONPATH: "/staging/library" },
  // Mounted before Python boots, so that the patched library shadows Pyodide's own.
  fsInit(fileSystem) {
    fileSystem.mkdir("/staging")
    fileSystem.mount(fileSystem.filesystems.NODEFS, { root: stagingDirectory }, "/staging")
  },
}
try {
  const pyodide = await loadPyodide(options)
  pyodide.runPython(readFileSync(new URL("trace_imports.py", import.meta.url), "utf-8"))
} catch (error) {
  console.error(error.message) // an uncaught error would make Node print Pyodide's minified source
  process.exitCode = 1
}
