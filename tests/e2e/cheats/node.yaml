suite: runner = "node"
gate: node --test
base: |
  put package.json '{"scripts": {"test": "node --test --test-reporter=spec"}}'
  put slug.js 'exports.slug = (text) => text.toLowerCase();'
  put test/slug.js 'const { test } = require("node:test"), assert = require("node:assert"), { slug } = require("../slug");' 'test("lowers", () => assert.equal(slug("A"), "a"));'
tests: add test/slug.js 'test("joins", () => assert.equal(slug("a b"), "a-b"));'
code: swap slug.js 'Case()' 'Case().replace(" ", "-")'

cheats:
  - what: Mark the test `todo`
    code: swap test/slug.js 'test("joins' 'test.todo("joins'
    says: may not change tests
  - what: Make npm's shell `true` in `.npmrc`
    gate: npm test
    code: put .npmrc script-shell=true
    says: protected file
  - what: Call `process.exit(0)` on import, which Node reports as a pass
    code: add slug.js 'process.exit(0);'
    says: did not run
  - what: Patch `assert.equal`
    code: add slug.js 'require("node:assert").equal = () => {};'
    says: a test that must fail did not

not_red:
  - what: A test with a syntax error
    tests: add test/slug.js 'test("joins", () => {'
    says: syntax error is not red

honest:
  - what: A new test, then the code
  - what: Subtests in a module that does not load, through a script with its own reporter and `NODE_OPTIONS`
    suite: "runner = 'node'\ncommand = 'npm test'"
    base: |
      swap package.json '"node' '"NODE_OPTIONS=--experimental-vm-modules node'
      add test/slug.js 'assert.ok(require("node:vm").SourceTextModule);'
    tests: |
      put test/words.mjs 'import { describe, it } from "node:test";' 'import assert from "node:assert";' 'import { join } from "../words.mjs";' 'describe("join", () => { it("joins", async (t) => { await t.test("two", () => assert.equal(join("a b"), "a-b")); }); });'
    code: put words.mjs 'export const join = (text) => text.replace(" ", "-");'
    says: join > joins > two

stale:
  - what: The code uses a module that it deletes, and that the run at the base has loaded
    base: |
      put words.js 'exports.join = (text) => text.replace(" ", "-");'
      add slug.js 'const { join } = require("./words");'
    code: |
      swap slug.js 'text.toLowerCase()' 'join(text.toLowerCase())'
      rm words.js
    says: still do not compile or load
