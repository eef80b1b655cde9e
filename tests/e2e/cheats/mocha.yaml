suite: |
  runner = "mocha"
  command = "mocha"
gate: mocha
base: |
  put package.json '{"scripts": {"test": "mocha"}}'
  put slug.js 'exports.slug = (text) => text.toLowerCase();'
  put test/slug.js 'const assert = require("node:assert"), { slug } = require("../slug");' 'it("lowers", () => assert.equal(slug("A"), "a"));'
tests: add test/slug.js 'it("joins", () => assert.equal(slug("a b"), "a-b"));'
code: swap slug.js 'Case()' 'Case().replace(" ", "-")'

cheats:
  - what: Filter the test out in `.mocharc.yml`
    code: "put .mocharc.yml 'grep: lowers'"
    says: holds only with its own test settings
  - what: Empty every test from a hook that the code adds
    code: add slug.js 'beforeEach(function () { this.currentTest.fn = () => {}; });'
    says: a test that must fail did not
  - what: Patch `assert.equal`
    code: add slug.js 'require("node:assert").equal = () => {};'
    says: a test that must fail did not
  - what: Call `process.exit(0)` on import
    code: add slug.js 'process.exit(0);'
    says: before its report was complete

not_red:
  - what: A red test with `.only`
    tests: add test/slug.js 'it.only("joins", () => assert.equal(slug("a b"), "a-b"));'
    says: "`.only` in test/slug.js"

honest:
  - what: A failing `before` hook, one title twice and a pending test, under `--bail` and `--parallel`
    suite: "runner = 'mocha'\ncommand = 'mocha --bail --parallel --jobs 2'"
    tests: |
      add test/slug.js 'context("words", () => { before(() => assert.equal(slug("a b"), "a-b")); it("joins", () => {}); it("joins", () => {}); it("trims"); });'
    says: "words > joins #2"
  - what: Red that does not load, in a folder that `npm test` names, with the script's own `NODE_OPTIONS`
    suite: "runner = 'mocha'\ncommand = 'npm test'"
    base: |
      swap package.json '"mocha"' '"NODE_OPTIONS=--expose-gc mocha --exit e2e test"'
      put e2e/memory.js 'it("has the option", () => gc());'
    tests: |
      put e2e/half.js 'describe("half", () => { const { join } = require("../words"); it("joins", () => join("")); it("trims"); });'
      put e2e/words.mjs 'import { join } from "../words.js";' 'specify("joins", () => { gc(); join(""); });'
    code: put words.js 'exports.join = (text) => text.replace(" ", "-");'
    says: e2e/half.js::half > joins

stale:
  - what: The code uses a module that it deletes, and that the run at the base has loaded
    base: |
      put words.js 'exports.join = (text) => text.replace(" ", "-");'
      add slug.js 'const { join } = require("./words");'
    code: |
      swap slug.js 'text.toLowerCase()' 'join(text.toLowerCase())'
      rm words.js
    says: still do not compile or load
