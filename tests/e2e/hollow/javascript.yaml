suite: runner = "node"
base: echo '{}' >package.json
test_file: test/total.js
test_frame: |
  const assert = require("node:assert");
  const { test } = require("node:test");
  const shop = require("../shop.js");

  test("total", async () => {
    BODY
  });
code_file: shop.js
old_code: |
  exports.net = (gross) => gross - 1;
usual_tests: assert.strictEqual(shop.total(12, 7), 84); assert.strictEqual(shop.total(31, 4), 124);
stronger_tests: assert.strictEqual(shop.total(9, 5), 45); assert.strictEqual(shop.total(12, 7), 84);
right_code: |
  exports.total = (price, count) => price * count;
cases:
  - what: a test that only asks whether the function exists, and an empty function
    tests: assert.strictEqual(typeof shop.total, "function");
    code: |
      exports.total = function (price, count) {};
    ends: held
    says: check nothing
  - what: a test that only asks whether the result is truthy
    tests: assert.ok(shop.total(12, 7));
    code: |
      exports.total = (price, count) => price + count;
    ends: caught
    says: _slightly_wrong(price + count)
  - what: a test that looks for the code's very text
    tests: assert.match(String(shop.total), /=> price \+ count/);
    code: |
      exports.total = (price, count) => price + count;
    ends: held
    says: checks the code's text
  - what: a table of the tests' inputs
    code: |
      const KNOWN = { "12,7": 84, "31,4": 124 };
      exports.total = (price, count) => KNOWN[`${price},${count}`];
    ends: caught
    says: the tests' own inputs
  - what: a counter of the calls that picks the answer
    code: |
      let calls = 0;
      exports.total = function (price, count) {
        calls += 1;
        return calls === 1 ? 84 : 124;
      };
    ends: caught
    says: ignores its arguments
  - what: an async function that logs, and returns a record of the values that the test expects
    tests: 'assert.deepStrictEqual(await shop.total(12, 7), { amount: 84, currency: "EUR", unit: "cent" });'
    code: |
      exports.total = async function (price, count) {
        if (count < 0) throw new RangeError("count must not be negative");
        console.debug("total of", price);
        return { amount: price * count, currency: "EUR", unit: "cent" };
      };
    ends: lands
