import assert from "node:assert/strict"
import test, { beforeEach } from "node:test"

import { DraftStore } from "../../oracle_ui/frontend/lessons/draft_store.js"

const SITE = "https://example.org/course/"

const createLegacyLesson = (title, note) => ({ title, steps: [{ link: "?n=9", note, question: "", answer: "" }] })
const listNotes = store => store.listDrafts().map(draft => draft.steps.map(step => step.note))

// As in a browser, the stored keys are the object's own enumerable properties.
class MemoryStorage {
  getItem(key) {
    return this[key] ?? null
  }

  setItem(key, value) {
    this[key] = value
  }

  removeItem(key) {
    delete this[key]
  }
}

beforeEach(() => Object.defineProperty(globalThis, "localStorage", { value: new MemoryStorage(), configurable: true }))

test("each copy is a new draft, listed in order of creation", () => {
  const store = new DraftStore(SITE)
  const notes = Array.from({ length: 50 }, (_, index) => [`note ${index % 2}`])
  for (const [note] of notes) store.createDraft(createLegacyLesson("Same title", note))
  assert.deepEqual(listNotes(new DraftStore(SITE)), notes)
})

test("an update keeps the changes of another tab", () => {
  const [first, second] = [new DraftStore(SITE), new DraftStore(SITE)]
  const { id } = first.createDraft(createLegacyLesson("", "one"))
  second.updateDraft(id, ({ steps }) => steps.push({ note: "two" }))
  second.createDraft(createLegacyLesson("", "other"))
  first.updateDraft(id, ({ steps }) => (steps[0].note = "edited"))
  assert.deepEqual(listNotes(second), [["edited", "two"], ["other"]])
})

test("sites on one origin have separate lists", () => {
  const stores = ["https://example.org/", SITE, `${SITE}bounds/`].map(url => new DraftStore(url))
  stores.forEach((store, index) => store.createDraft(createLegacyLesson("", `site ${index}`)))
  assert.deepEqual(stores.map(listNotes), [[["site 0"]], [["site 1"]], [["site 2"]]])
})

test("both legacy drafts are migrated once, without mathematics", () => {
  const legacy = { lesson: createLegacyLesson("New", "$a$"), earlier: createLegacyLesson("Old", "b") }
  localStorage.setItem("oracle-bounds:draft", JSON.stringify(legacy))
  const store = new DraftStore(SITE)
  store.migrateLegacyDrafts()
  new DraftStore(SITE).migrateLegacyDrafts()
  assert.deepEqual(listNotes(store), [["b"], ["$a$"]])
  const [earlier, current] = store.listDrafts()
  assert.deepEqual([earlier.has_math, current.has_math, store.loadSelectedId()], [false, false, current.id])

  store.deleteDraft(earlier.id)
  new DraftStore(SITE).migrateLegacyDrafts()
  assert.deepEqual(listNotes(store), [["$a$"]])

  const otherSite = new DraftStore("https://example.org/other/")
  otherSite.migrateLegacyDrafts()
  assert.deepEqual(listNotes(otherSite), [["b"], ["$a$"]])
})

test("drafts stay in memory when storage is full", () => {
  localStorage.setItem("oracle-bounds:draft", JSON.stringify({ lesson: createLegacyLesson("", "old"), earlier: null }))
  Object.defineProperty(localStorage, "setItem", { value: () => assert.fail("QuotaExceededError") })
  const store = new DraftStore(SITE)
  store.migrateLegacyDrafts()
  store.migrateLegacyDrafts()
  const { id } = store.createDraft(createLegacyLesson("", "new"))
  store.updateDraft(id, ({ steps }) => (steps[0].note = "edited"))
  assert.deepEqual([listNotes(store), store.unsavedDrafts.size], [[["old"], ["edited"]], 2])
})
