import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["viz/**", "sim/web/**"], languageOptions: { globals: globals.browser } },
  { files: ["sim/web/*.js", "sim/web/page/build/**"], languageOptions: { globals: globals.node } },
  // A browser test runs in Node, and hands functions to the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
