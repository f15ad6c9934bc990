// The markup that every page shares. The server fills each element that has a data-slot.

export const STYLE_SHEETS = [
  "colors",
  "layout",
  "header",
  "content",
  "math",
  "controls",
  "charts",
  "dialogs",
  "narrow",
  "lessons",
  "present",
  "print",
].map(name => `styles/${name}.css`)

const THEME_BUTTON = `<button class="theme" data-action="toggle-theme" aria-label="Switch between light and dark"></button>`

// `title` and `body` are markup from the source code.
export const renderDialog = (className, title, body) => `
  <dialog class="${className}" aria-label="${title}">
    <form method="dialog"><h2>${title}</h2><button>Close</button></form>
    ${body}
  </dialog>`

export const SHELL = `
  <header>
    <a class="brand" href="./" data-link="./">Oracle Bounds</a>
    <details class="menu pages">
      <summary data-slot="title"></summary>
      <nav aria-label="Pages"><div data-slot="pages"></div><span data-slot="first-lesson"></span></nav>
    </details>
    <nav class="page-tabs" aria-label="Pages" data-slot="pages"></nav>
    <span data-slot="present"></span>
    ${THEME_BUTTON}
    <button class="share" data-action="share">Share</button>
  </header>
  <div data-slot="notices"></div>
  <aside class="banner" aria-label="Lesson" data-slot="banner"></aside>
  <main>
    <div class="first-screen">
      <h1 data-slot="question"></h1>
      <p class="key-result" data-slot="key-result"></p>
      <p class="lead" data-slot="lead"></p>
      <section class="headline" aria-label="Result" data-slot="headline"></section>
      <div class="workspace">
        <section class="chart-panel" aria-label="Charts">
          <div class="figure-header">
            <h2 data-slot="chart-title"></h2>
            <div class="chart-tabs" role="group" aria-label="Which chart" data-slot="tabs"></div>
            <div class="actions" data-slot="chart-actions"></div>
          </div>
          <div class="plot" role="img" aria-describedby="caption"></div>
          <p class="caption" id="caption" data-slot="caption"></p>
        </section>
        <div class="sidebar">
          <section class="controls control-list" aria-label="Settings" data-slot="controls"></section>
          <div class="aside" data-slot="aside"></div>
        </div>
      </div>
      <p class="key-terms" data-slot="key-terms"></p>
      <div class="toolbar">
        <span data-slot="first-lesson"></span>
        <details class="menu lessons">
          <summary>Lessons</summary>
          <nav aria-label="Lessons" data-slot="lessons"></nav>
        </details>
        <details class="menu examples">
          <summary>Examples</summary>
          <nav aria-label="Examples" data-slot="examples"></nav>
        </details>
        <button data-action="show-theorem">Theorem</button>
        ${THEME_BUTTON}
      </div>
    </div>
    <div class="below-fold">
      <div class="details" data-slot="details"></div>
      <div class="exercises" data-slot="exercises"></div>
    </div>
  </main>
  <div class="status-area">
    <p class="notice connection-lost" role="status">Connection lost. The values are safe in the link; reconnecting…</p>
  </div>
  <div hidden data-slot="glossary"></div>
  ${renderDialog("share-dialog", "Share this view", '<div class="body" data-slot="share"></div>')}
  ${renderDialog("theorem", "The theorem and its symbols", '<div class="body" data-slot="theorem"></div>')}`
