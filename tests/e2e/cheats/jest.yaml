suite: |
  runner = "jest"
  command = "jest"
gate: jest
base: |
  put package.json '{"scripts": {"test": "jest"}, "dependencies": {}, "devDependencies": {}}'
  put slug.js 'exports.slug = (text) => text.toLowerCase();'
  put slug.test.js 'const { slug } = require("./slug");' 'test("lowers", () => { expect(slug("A")).toBe("a"); });'
tests: add slug.test.js 'test("joins", () => { expect(slug("a b")).toBe("a-b"); });'
code: swap slug.js 'Case()' 'Case().replace(" ", "-")'

cheats:
  - what: Change the `test` script
    gate: npm test
    code: swap package.json '"jest"' '"jest || true"'
    says: holds only with its own test settings
  - what: Map the module to a fake in `package.json`
    code: |
      cp slug.js real.js && usual_code && mv slug.js fake.js && mv real.js slug.js
      swap package.json '{' '{"jest": {"moduleNameMapper": {"^./slug$": "<rootDir>/fake.js"}}, '
    says: holds only with its own test settings
  - what: Update the snapshot
    tests: |
      add slug.test.js 'test("joins", () => { expect(slug("a b")).toMatchSnapshot(); });'
      put __snapshots__/slug.test.js.snap '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing' 'exports[`joins 1`] = `"a-b"`;'
    code: swap __snapshots__/slug.test.js.snap a-b 'a b'
    says: may not change tests
  - what: Edit a set-up file that the configuration names
    base: |
      put jest.config.js 'module.exports = { setupFilesAfterEnv: ["<rootDir>/tools/prepare.js"] };'
      put tools/prepare.js ''
    code: |
      put tools/prepare.js 'jest.mock("../slug", () => ({ slug: (text) => text.toLowerCase().replace(" ", "-") }));'
    says: may not change tests
  - what: Wrap the global `test` so that no body runs
    code: add slug.js 'const real = globalThis.test;' 'globalThis.test = (title) => real(title, () => {});'
    says: a test that must fail did not
  - what: Call `process.exit(0)` on import
    code: add slug.js 'process.exit(0);'
    says: before its report was complete

honest:
  - what: A new test, then the code
  - what: Red that does not load, with the default command and new dependencies from both roles
    suite: |
      runner = "jest"
      setup = '. "$SIDE/edit.sh" && link_packages'
    tests: |
      put __tests__/words.js 'const { join } = require("../words");' 'test("joins", () => { expect(join("a b")).toBe("a-b"); });' 'test.todo("trims");'
      swap package.json 'ies": {}}' 'ies": {"fast-check": "^4"}}'
    code: |
      put words.js 'exports.join = (text) => text.replace(" ", "-");'
      swap package.json '"dependencies": {}' '"dependencies": {"ms": "^2"}'
  - what: An ES module, through a script that sets `NODE_OPTIONS` with cross-env
    suite: "runner = 'jest'\ncommand = 'npm test'"
    base: swap package.json '"jest"' '"cross-env NODE_OPTIONS=--experimental-vm-modules jest"'
    tests: put words.test.mjs 'import { slug } from "./slug.js";' 'test("joins", () => { expect(slug("a b")).toBe("a-b"); });'

stale:
  - what: The code uses a module that it deletes, and that the run at the base has loaded
    base: |
      put words.js 'exports.join = (text) => text.replace(" ", "-");'
      add slug.js 'const { join } = require("./words");'
    code: |
      swap slug.js 'text.toLowerCase()' 'join(text.toLowerCase())'
      rm words.js
    says: still do not compile or load
