// Starts Pyodide from downloaded bundles. All use of its private interfaces is here, and its version is pinned.

export const LIBRARY_DIRECTORY = "/library"

export function installFiles(fileSystem, files) {
  for (const [name, bytes] of files) {
    const path = `${LIBRARY_DIRECTORY}/${name}`
    fileSystem.mkdirTree(path.slice(0, path.lastIndexOf("/")))
    fileSystem.writeFile(path, bytes, { canOwn: true })
  }
}

const importScript = bytes => import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })))

// `interpreter` is a promise of the WebAssembly.Module; `files` holds Pyodide's scripts and standard library.
export async function startPyodide(interpreter, files) {
  const [loader, runtime, module] = await Promise.all([
    importScript(files.get("pyodide.mjs")),
    importScript(files.get("pyodide.asm.mjs")),
    interpreter,
  ])
  return new Promise((resolve, reject) => {
    // Pyodide fetches its interpreter and standard library itself, uncompressed, and hangs if that fails. So it is
    // given an empty data URL, and this override supplies the module.
    WebAssembly.instantiateStreaming = async (_, imports) => {
      const instance = WebAssembly.instantiate(module, imports)
      instance.catch(reject)
      return { module, instance: await instance }
    }
    const settings = {
      indexURL: "data:,",
      createPyodideModule: runtime.default,
      lockFileContents: new TextDecoder().decode(files.get("pyodide-lock.json")),
      fsInit: fileSystem => installFiles(fileSystem, files),
      env: { PYTHONPATH: LIBRARY_DIRECTORY, PYTHONOPTIMIZE: "2" }, // tells NumPy that docstrings are stripped
    }
    loader.loadPyodide(settings).then(resolve, reject)
  })
}
