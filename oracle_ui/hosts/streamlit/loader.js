// Streamlit resends this with every reply, so it only imports host.js.
const url = new URL("component/COMPONENT_NAME/host.js", performance.getEntriesByType("navigation")[0].name).href

function showError(error, { parentElement }) {
  const problem = error instanceof SyntaxError ? "is too new for this browser" : "did not download"
  parentElement.innerHTML = '<a href="">Try again</a>'
  parentElement.prepend(`Part of Oracle Bounds ${problem} (${error.message}). `)
}

// The server has restarted with a different frontend, and a second one must not start beside the first.
const isOutdated = (window.oracleBoundsHostUrl ??= url) !== url
if (isOutdated) location.reload()
const host = isOutdated ? {} : await import(url).catch(error => ({ default: showError.bind(null, error) }))
export default host.default ?? (() => {})
