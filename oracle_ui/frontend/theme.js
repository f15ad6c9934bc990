// Light or dark: the system's choice, unless the user has switched away from it.

import { loadSetting, saveSetting } from "./storage.js"

const darkModeQuery = matchMedia("(prefers-color-scheme: dark)")
const getSystemTheme = () => (darkModeQuery.matches ? "dark" : "light")
let override = loadSetting("theme")

export function applyTheme(theme = override ?? getSystemTheme()) {
  document.documentElement.dataset.theme = theme
  dispatchEvent(new Event("themechange"))
}

export function toggleTheme() {
  const nextTheme = document.documentElement.dataset.theme === "dark" ? "light" : "dark"
  override = nextTheme === getSystemTheme() ? null : nextTheme
  saveSetting("theme", override)
  applyTheme()
}

darkModeQuery.addEventListener("change", () => applyTheme())
addEventListener("beforeprint", () => applyTheme("light")) // the dark theme's pale text would be on white paper
addEventListener("afterprint", () => applyTheme())
