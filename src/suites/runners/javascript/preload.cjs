// Node loads this into every process of a suite's command. In the process that is the runner, it
// has a report written for git exec-lead. So the command may be any script that starts the runner
// in the end.
"use strict";

const assert = require("node:assert");
const { ChildProcess } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const { isBlunted } = require("./assertions.cjs");
const { passOn, startReporting } = require("./launch.cjs");

const plan = JSON.parse(fs.readFileSync(path.join(__dirname, "plan"), "utf8"));
const { existsSync, readFileSync, statSync, writeFileSync } = fs;
const outputFile = (extension) => path.join(__dirname, `${process.pid}.${extension}`);

/**
 * Adds a canary to each test file: a last test that must fail. Every file needs one, because every
 * file has globals of its own. Returns the function that removes them again.
 */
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
    writeFileSync(outputFile("rewritten"), rewritten.map(({ file }) => file).join("\n"));
    added.forEach(({ file, text }) => writeFileSync(file, text));
  };
}

/** Prints the failures, except those of the canaries, for the brief of the next attempt. */
function printFailures(report) {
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
function selectionArguments(given) {
  if (!plan.selected) return [];
  if (plan.runner === "jest") return [`--filter=${path.join(__dirname, "filter.cjs")}`];
  // Vitest runs the union of all the paths that it is given. So if the command names paths of its
  // own, the files that are not selected are excluded instead.
  if (given.every((word) => word === "run" || word.startsWith("-"))) return plan.selected;
  const others = plan.units.filter((file) => !plan.selected.includes(file));
  return others.map((file) => `--exclude=${file.replace(/[()[\]{}!*?+@|]/g, "\\$&")}`);
}

function setUpReport() {
  const flags = ["--bail=0", "--passWithNoTests", `--outputFile=${outputFile("json")}`];
  if (plan.runner === "jest") {
    flags.push("--json", "--ci", "--watchAll=false", `--reporters=${path.join(__dirname, "quiet.cjs")}`);
  } else {
    flags.push("--reporter=json", `--reporter=${path.join(__dirname, "quiet.cjs")}`);
  }
  const replaced = /^(-b|--bail|--outputFile[.\w]*|--reporters?|--passWithNoTests|--watch(All)?)(=|$)/;
  const takesValue = (flag, value) => /^--(outputFile|reporter)[^=]*$/.test(flag) || (/^(-b|--bail)$/.test(flag) && /^\d+$/.test(value));
  const given = process.argv.slice(2).filter((word, at, all) => !replaced.test(word) && !takesValue(all[at - 1] ?? "", word));
  const end = given.includes("--") ? given.indexOf("--") : given.length;
  process.argv.splice(2, Infinity, ...given.slice(0, end), ...flags, ...selectionArguments(given), ...given.slice(end));

  startReporting();
  const removeCanaries = addCanaries();
  // Jest sets the exit code in an exit listener that it adds later. Wrapping `emit` runs after it.
  const emit = process.emit;
  process.emit = function (event, ...rest) {
    const heard = emit.call(this, event, ...rest);
    if (event !== "exit") return heard;
    removeCanaries();
    if (existsSync(outputFile("json"))) {
      // The report holds the failures, and `jest a && jest b` must go on to b.
      process.exitCode = 0;
      printFailures(JSON.parse(readFileSync(outputFile("json"), "utf8")));
    }
    return heard;
  };
}

/** `node --test` runs each file in a process of its own, so the assertions are checked at its exit. */
function watchAssertions() {
  const test = require("node:test");
  const api = () => [test.test, test.it, test.describe];
  const before = api();
  process.on("exit", () => {
    if (isBlunted(assert) || api().some((found, at) => found !== before[at])) writeFileSync(outputFile("blunted"), "");
  });
}

/** `node --test` starts Node for every file. For one that is not selected, a far cheaper program does as well. */
function skipOtherFiles() {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (command) {
    const isOfTestFile = command.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    if (!isOfTestFile || command.args.some((word) => plan.selected.includes(path.resolve(word)))) {
      return spawn.call(this, command);
    }
    return spawn.call(this, { ...command, file: "/bin/sh", args: ["sh", "-c", ""] });
  };
}

if (!process.env.EXEC_LEAD_REPORTING && require("node:worker_threads").isMainThread) {
  passOn();
  if (plan.runner === "mocha") {
    require("./mocha.cjs").adaptWhenLoaded(plan);
  } else if (plan.runner === "node") {
    if (process.env.NODE_TEST_CONTEXT) {
      if (plan.selected && !plan.selected.includes(path.resolve(process.argv[1]))) process.exit(0);
      startReporting();
      watchAssertions();
    } else if (plan.selected) {
      skipOtherFiles();
    }
  } else if (path.parse(process.argv[1] ?? "").name === plan.runner) {
    setUpReport();
  }
}
