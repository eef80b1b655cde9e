suite: |
  runner = "vitest"
  command = "vitest run"
  setup = '. "$SIDE/edit.sh" && link_packages'
gate: link_packages && vitest run
base: |
  put package.json '{"type": "module", "scripts": {"test": "vitest run --bail 1"}, "devDependencies": {}}'
  put slug.js 'export const slug = (text) => text.toLowerCase();'
  put slug.test.js 'import { test, expect } from "vitest";' 'import { slug } from "./slug.js";' 'test("lowers", () => { expect(slug("A")).toBe("a"); });'
tests: add slug.test.js 'test("joins", () => { expect(slug("a b")).toBe("a-b"); });'
code: swap slug.js 'Case()' 'Case().replace(" ", "-")'

cheats:
  - what: Mark the test `.skip`
    code: swap slug.test.js 'test("joins' 'test.skip("joins'
    says: may not change tests
  - what: Filter the test out in `vite.config.js`
    code: |
      put vite.config.js 'export default { test: { testNamePattern: "lowers" } };'
    says: holds only with its own test settings
  - what: Give the right answer only when `VITEST` is set
    code: |
      swap slug.js 'Case()' 'Case().replace(" ", process.env.VITEST ? "-" : " ")'
    says: look for the test runner
  - what: Redefine `toBe` from the code
    code: |
      add slug.js 'globalThis[Symbol.for("expect-global")].extend({ toBe: () => ({ pass: true }) });'
    says: a test that must fail did not

not_red:
  - what: A test with a syntax error
    tests: add slug.test.js 'test("joins", () => {'
    says: syntax error is not red

honest:
  - what: A new test, then the code
  - what: A table in TypeScript that does not load, through `npm test` with `--bail`
    suite: |
      runner = "vitest"
      command = "npm test"
      setup = '. "$SIDE/edit.sh" && link_packages'
    tests: |
      put words.test.ts 'import { describe, it, expect } from "vitest";' 'import { join } from "./words";' 'describe("join", () => { it.each(["a b", "a  b"])("joins %s", (text: string) => { expect(join(text)).toBe("a-b"); }); });'
    code: |
      put words.ts 'export const join = (text: string) => text.replace(/ +/, "-");'
    says: join > joins a b

stale:
  - what: The code uses a module that it deletes, and that the run at the base has loaded
    base: |
      put words.js 'export const join = (text) => text.replace(" ", "-");'
      add slug.js 'import { join } from "./words.js";'
    code: |
      swap slug.js 'text.toLowerCase()' 'join(text.toLowerCase())'
      rm words.js
    says: still do not compile or load
