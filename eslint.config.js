import js from "@eslint/js"
import compat from "eslint-plugin-compat"
import esX from "eslint-plugin-es-x"
import globals from "globals"

const message = "A browser in package.json's browserslist lacks this."
// The two plugins do not see these: eslint-plugin-compat cannot tell which object a method is called on.
const UNSUPPORTED_METHODS = ["checkVisibility", "showPopover", "hidePopover", "togglePopover", "startViewTransition"]
const UNSUPPORTED_STATIC_METHODS = ["URL.canParse", "URL.parse", "AbortSignal.any", "Array.fromAsync"]
const UNSUPPORTED_SYNTAX = [
  ":matches(Literal[value=/:has\\(/], TemplateElement[value.raw=/:has\\(/])",
  "MemberExpression[object.callee.property.name=/^(keys|values|entries)$/][object.arguments.length=0][property.name!=next]",
]

// Without types, the rules for iterator helpers would flag every array's `map`. UNSUPPORTED_SYNTAX covers those.
const es2022Rules = Object.entries(esX.configs["flat/restrict-to-es2022"].rules).filter(
  ([name]) => !/iterator-prototype|findlast/.test(name),
)

export default [
  { ignores: [".venv/", ".cache/", "site/"] },
  js.configs.recommended,
  { rules: { "no-nested-ternary": "error", "no-sequences": ["error", { allowInParentheses: false }] } },
  { files: ["scripts/**", "tests/**"], languageOptions: { globals: globals.node } },
  { files: ["benchmarks/**", "tests/**"], languageOptions: { globals: { ...globals.browser, Plotly: "readonly" } } },
  { files: ["oracle_ui/hosts/pyodide/**"], languageOptions: { globals: globals.serviceworker } },
  {
    files: ["oracle_ui/**", "pages/**"],
    languageOptions: { ecmaVersion: 2022, globals: { ...globals.browser, Plotly: "readonly" } },
    plugins: { compat, "es-x": esX },
    settings: { lintAllEsApis: true, "es-x": { aggressive: true } },
    rules: {
      ...Object.fromEntries(es2022Rules),
      "compat/compat": "error",
      "no-restricted-syntax": ["error", ...UNSUPPORTED_SYNTAX.map(selector => ({ selector, message }))],
      "no-restricted-properties": [
        "error",
        ...UNSUPPORTED_METHODS.map(property => ({ property, message })),
        ...UNSUPPORTED_STATIC_METHODS.map(name => name.split(".")).map(([object, property]) => ({ object, property })),
      ],
    },
  },
]
