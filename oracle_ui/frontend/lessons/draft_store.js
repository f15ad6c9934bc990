// The user's lessons, in localStorage. A draft is a lesson in format 2 with an `id` on itself and on each step.
// Each draft has its own key, and each change is applied to a fresh read of it, so tabs do not overwrite each other.

import { buildSiteKey, listSettingKeys, loadSetting, saveSetting } from "../storage.js"

const LEGACY_KEY = "draft" // {lesson, earlier}, in format 1, shared by all sites on the origin

let lastTimestamp = 0

// Ids sort in order of creation.
function createId() {
  lastTimestamp = Math.max(Date.now(), lastTimestamp + 1)
  return `${lastTimestamp.toString(36)}-${Math.random().toString(36).slice(2, 8)}`
}

const isLesson = value => Array.isArray(value?.steps)

export function createStep({ link, note = "", question = "", answer = "", controls = null, actions = [] }) {
  return { id: createId(), link, note, question, answer, controls, actions }
}

export class DraftStore {
  unsavedDrafts = new Map() // by id: the drafts whose last write the browser refused
  migratedTexts = [] // the JSON of each legacy draft that has been added

  constructor(baseUrl) {
    this.draftKeyPrefix = buildSiteKey(baseUrl, "lesson:")
    this.selectionKey = buildSiteKey(baseUrl, "selected-lesson")
    this.migrationKey = buildSiteKey(baseUrl, "migrated-lessons")
  }

  listDrafts() {
    const ids = new Set([...listSettingKeys(this.draftKeyPrefix), ...this.unsavedDrafts.keys()])
    return [...ids].sort().flatMap(id => this.getDraft(id) ?? [])
  }

  getDraft(id) {
    const draft = this.unsavedDrafts.get(id) ?? loadSetting(this.draftKeyPrefix + id)
    return isLesson(draft) ? draft : null
  }

  createDraft({ title = "", has_math = true, steps = [] } = {}) {
    const draft = { id: createId(), title, has_math, steps: steps.map(createStep) }
    this.saveDraft(draft)
    return draft
  }

  // Calls `mutate` with the stored draft, if it still exists, and saves the result.
  updateDraft(id, mutate) {
    const draft = this.getDraft(id)
    if (!draft) return
    mutate(draft)
    this.saveDraft(draft)
  }

  saveDraft(draft) {
    if (saveSetting(this.draftKeyPrefix + draft.id, draft)) this.unsavedDrafts.delete(draft.id)
    else this.unsavedDrafts.set(draft.id, draft)
  }

  deleteDraft(id) {
    this.unsavedDrafts.delete(id)
    saveSetting(this.draftKeyPrefix + id, null)
  }

  loadSelectedId() {
    return loadSetting(this.selectionKey)
  }

  saveSelectedId(id) {
    saveSetting(this.selectionKey, id)
  }

  // Adds each legacy draft once. The legacy key is left in place, since another site on this origin may still use it.
  migrateLegacyDrafts() {
    const { earlier, lesson } = loadSetting(LEGACY_KEY) ?? {}
    const migratedTexts = new Set([...(loadSetting(this.migrationKey) ?? []), ...this.migratedTexts])
    for (const legacy of [earlier, lesson].filter(isLesson)) {
      const text = JSON.stringify(legacy)
      if (migratedTexts.has(text) || (legacy.steps.length === 0 && !legacy.title)) continue
      const { id } = this.createDraft({ ...legacy, has_math: false })
      this.saveSelectedId(id)
      this.migratedTexts = [...migratedTexts.add(text)]
      if (this.unsavedDrafts.size === 0) saveSetting(this.migrationKey, this.migratedTexts)
    }
  }
}
