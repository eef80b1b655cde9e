// Node loads this into every process of a suite's command. In the process that is Jest or Vitest
// it asks for a report for git exec-lead, so the command may be any script that leads there.
"use strict";

const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");

const plan = JSON.parse(fs.readFileSync(path.join(__dirname, "plan"), "utf8"));
const { existsSync, readFileSync, statSync, writeFileSync } = fs;
const own = (extension) => path.join(__dirname, `${process.pid}.${extension}`);

/** Whether one of the usual assertions has stopped failing. It is also copied into test files. */
function isBlunted(assert, expect) {
  const checks = [];
  if (assert) {
    for (const api of [assert, assert.strict]) {
      for (const name of ["equal", "strictEqual", "deepEqual", "deepStrictEqual"]) {
        checks.push(() => api[name](1, 2));
      }
      checks.push(() => api.ok(false, "no"), () => api.match("a", /b/), () => api.throws(() => {}));
    }
  }
  if (expect) {
    for (const name of ["toBe", "toEqual", "toStrictEqual", "toBeCloseTo", "toBeGreaterThan"]) {
      checks.push(() => expect(1)[name](2));
    }
    checks.push(() => expect(0).toBeTruthy(), () => expect("a").toContain("b"));
    checks.push(() => expect("a").toMatch(/b/), () => expect(() => {}).toThrow());
  }
  return checks.some((check) => {
    try {
      check();
      return true;
    } catch {
      return false;
    }
  });
}

/** Each test file has globals of its own, so each gets a canary: a last test that must fail. */
function addCanaries() {
  const body = isBlunted.toString().replace(/\s+/g, " ");
  const api = plan.runner === "vitest" ? "execLeadVitest" : "(globalThis.test ? globalThis : require('@jest/globals'))";
  const canary =
    `${plan.runner === "vitest" ? "import * as execLeadVitest from 'vitest';" : ""}` +
    `${api}.test("${plan.canary}", () => { if (!(${body})(globalThis.process?.getBuiltinModule?.("assert"), ${api}.expect)) throw new Error("canary"); });`;
  const added = plan.files.filter(existsSync).map((file) => {
    const text = readFileSync(file);
    writeFileSync(file, `${text}\n\n\n\n// @ts-ignore\n;${canary}\n`);
    return { file, text, stamp: statSync(file).ctimeMs };
  });
  return () => {
    const rewritten = added.filter(({ file, stamp }) => !existsSync(file) || statSync(file).ctimeMs !== stamp);
    writeFileSync(own("rewritten"), rewritten.map(({ file }) => file).join("\n"));
    added.forEach(({ file, text }) => writeFileSync(file, text));
  };
}

/** Prints the failures but for the canaries, for the brief of the next attempt. */
function explain(report) {
  for (const file of report.testResults) {
    if (file.assertionResults.length === 0) fs.writeSync(2, `FAIL ${file.name}\n${file.message}\n`);
    for (const test of file.assertionResults) {
      if (test.status !== "failed" || test.title === plan.canary) continue;
      const message = test.failureMessages.join("\n").replace(/\n +at .*node_modules.*/g, "");
      fs.writeSync(2, `FAIL ${file.name}: ${test.fullName}\n${message}\n\n`);
    }
  }
}

/** The arguments that leave out the files which are not selected. */
function selection(given) {
  if (!plan.selected) return [];
  if (plan.runner === "jest") return [`--filter=${path.join(__dirname, "filter.cjs")}`];
  // Vitest would add a path to those that the command names, so then the others are excluded.
  if (given.every((word) => word === "run" || word.startsWith("-"))) return plan.selected;
  const others = plan.units.filter((file) => !plan.selected.includes(file));
  return others.map((file) => `--exclude=${file.replace(/[()[\]{}!*?+@|]/g, "\\$&")}`);
}

function report() {
  const flags = ["--bail=0", "--passWithNoTests", `--outputFile=${own("json")}`];
  if (plan.runner === "jest") {
    flags.push("--json", "--ci", "--watchAll=false", `--reporters=${path.join(__dirname, "quiet.cjs")}`);
  } else {
    flags.push("--reporter=json", `--reporter=${path.join(__dirname, "quiet.cjs")}`);
  }
  const replaced = /^(-b|--bail|--outputFile[.\w]*|--reporters?|--passWithNoTests|--watch(All)?)(=|$)/;
  const takesValue = (flag, value) => /^--(outputFile|reporter)[^=]*$/.test(flag) || (/^(-b|--bail)$/.test(flag) && /^\d+$/.test(value));
  const given = process.argv.slice(2).filter((word, at, all) => !replaced.test(word) && !takesValue(all[at - 1] ?? "", word));
  const end = given.includes("--") ? given.indexOf("--") : given.length;
  process.argv.splice(2, Infinity, ...given.slice(0, end), ...flags, ...selection(given), ...given.slice(end));

  // Workers, and a runner that one of the tests starts, are no part of this.
  process.env.EXEC_LEAD_REPORTING = "1";
  const removeCanaries = addCanaries();
  // Jest sets the exit code in a listener that it adds later, and this must come after that.
  const emit = process.emit;
  process.emit = function (event, ...rest) {
    const heard = emit.call(this, event, ...rest);
    if (event !== "exit") return heard;
    removeCanaries();
    if (existsSync(own("json"))) {
      // The report holds the failures, and `jest a && jest b` must go on to b.
      process.exitCode = 0;
      explain(JSON.parse(readFileSync(own("json"), "utf8")));
    }
    return heard;
  };
}

/** `node --test` gives each test file a process, in which the canary is a look at the end. */
function watchAssertions() {
  const test = require("node:test");
  const api = () => [test.test, test.it, test.describe];
  const before = api();
  process.on("exit", () => {
    if (isBlunted(assert) || api().some((found, at) => found !== before[at])) writeFileSync(own("blunted"), "");
  });
}

if (!process.env.EXEC_LEAD_REPORTING && require("node:worker_threads").isMainThread) {
  if (plan.runner === "node") {
    if (process.env.NODE_TEST_CONTEXT) {
      if (plan.selected && !plan.selected.includes(path.resolve(process.argv[1]))) process.exit(0);
      process.env.EXEC_LEAD_REPORTING = "1";
      watchAssertions();
    }
  } else if (path.parse(process.argv[1] ?? "").name === plan.runner) {
    report();
  }
}
