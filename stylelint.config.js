// Where one of these is missing, the page loses a nicety and nothing else.
const OPTIONAL_FEATURES = [
  "css-overflow-anchor",
  "css-overscroll-behavior",
  "css-resize",
  "css-scrollbar",
  "css-selection",
  "css-text-wrap-balance",
  "css-touch-action",
  "css3-cursors",
  "css3-cursors-grab",
  "css3-cursors-newer",
  "text-size-adjust",
]
const options = { message: "A browser in package.json's browserslist lacks this." }

export default {
  extends: "stylelint-config-recommended",
  plugins: ["stylelint-no-unsupported-browser-features"],
  rules: {
    "no-descending-specificity": null,
    "plugin/no-unsupported-browser-features": [true, { ignore: OPTIONAL_FEATURES, ignorePartialSupport: true }],
    // The plugin's data does not cover the rest.
    "at-rule-disallowed-list": [["property", "scope", "starting-style", "position-try"], options],
    "function-disallowed-list": [["light-dark", "color-mix", "round", "mod", "pow", "sqrt", "anchor"], options],
    "max-nesting-depth": [0, options],
    "property-disallowed-list": [["field-sizing", "content-visibility", "/anchor-name|position-a/", "zoom"], options],
    "selector-pseudo-class-disallowed-list": [["popover-open", "user-valid", "user-invalid", "open"], options],
    "unit-disallowed-list": [["lh", "rlh", "cap"], options],
  },
}
