// JSON values in localStorage. A browser may deny access, as it does inside another site's iframe.

const PREFIX = "oracle-bounds:"

// Returns null if `key` is absent, or if storage is unavailable.
export function loadSetting(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key))
  } catch {
    return null
  }
}

// Returns whether the write succeeded. A null `value` removes the key.
export function saveSetting(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key)
    else localStorage.setItem(PREFIX + key, JSON.stringify(value))
    return true
  } catch {
    return false
  }
}

// Returns the rest of every key that starts with `keyPrefix`.
export function listSettingKeys(keyPrefix) {
  const prefix = PREFIX + keyPrefix
  try {
    return Object.keys(localStorage).flatMap(key => (key.startsWith(prefix) ? key.slice(prefix.length) : []))
  } catch {
    return []
  }
}

// Sites on one origin share localStorage, so a key for a site's own data includes its base path.
export const buildSiteKey = (baseUrl, key) => `site:${new URL(baseUrl).pathname} ${key}`
