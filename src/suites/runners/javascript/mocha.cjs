// Makes Mocha load every file, run every selected test, and write a report in the form of Jest's.
// The project's own reporter stays. With `--parallel`, each worker reports the files that it ran.
"use strict";

const assert = require("node:assert");
const { Buffer } = require("node:buffer");
const { existsSync, readFileSync, writeFileSync, writeSync } = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { setTimeout } = require("node:timers");
const { pathToFileURL } = require("node:url");
const { inspect } = require("node:util");

const { isBlunted, isChaiBlunted } = require("./assertions.cjs");
const { startReporting } = require("./launch.cjs");

/** The lists in which a suite keeps what a file adds to it. */
const SUITE_LISTS = ["suites", "tests", "_onlySuites", "_onlyTests", "_beforeAll", "_beforeEach", "_afterEach", "_afterAll"];
/** A call that makes Mocha leave out the other tests of every file. */
const ONLY = /^\s*(describe|context|suite|it|specify|test)\.only\(/m;
/** How long a process may live on after a failure, which often leaves a server or a timer open. */
const LINGER_MS = 3000;

const suitesIn = (suite) => [suite, ...suite.suites.flatMap(suitesIn)];
const testsIn = (suite) => suitesIn(suite).flatMap((each) => each.tests);
// Mocha has a method for this only since version 4. Older versions also lack what is called with `?.` below.
const titlesOf = (suite) => (suite.root ? [] : [...titlesOf(suite.parent), suite.title]);

/** The file that `file` was compiled from, if its source map names just one. Otherwise `file`. */
function sourceOf(file) {
  try {
    const [, link] = readFileSync(file, "utf8").match(/^\/\/# sourceMappingURL=(\S+)\s*$/m);
    const inline = link.split(";base64,")[1];
    const mapFile = inline ? file : path.resolve(file, "..", link);
    const map = JSON.parse(inline ? Buffer.from(inline, "base64") : readFileSync(mapFile));
    const source = path.resolve(mapFile, "..", map.sourceRoot ?? "", map.sources[0]);
    return map.sources.length === 1 && existsSync(source) ? source : file;
  } catch {
    return file;
  }
}

/** The Chai that `file` would import, if there is one. */
async function chaiOf(file) {
  try {
    const chai = await import(pathToFileURL(Module.createRequire(file).resolve("chai")));
    return chai.expect ? chai : chai.default;
  } catch {
    return undefined;
  }
}

/** One run of one instance of Mocha. */
class Run {
  static count = 0;

  constructor(plan, Mocha, mocha) {
    this.plan = plan;
    this.Mocha = Mocha;
    this.mocha = mocha;
    this.stem = path.join(__dirname, `${process.pid}-${++Run.count}`);
    this.units = new Map();
    /** The files that did not load, or had an error outside their tests. */
    this.broken = new Set();
    /** For each test that is to run, its status and its number of tries. */
    this.results = new Map();
    this.failedHooks = [];
    this.canaries = new Set();
    // The report stays empty, and so incomplete, unless the run comes to its end.
    this.write("json", "");
  }

  write(extension, text) {
    writeFileSync(`${this.stem}.${extension}`, text);
  }

  unitOf(file = "") {
    if (!this.units.has(file)) this.units.set(file, sourceOf(path.resolve(file)));
    return this.units.get(file);
  }

  isSelected(file) {
    return !this.plan.selected || this.plan.selected.includes(this.unitOf(file));
  }

  /** Has Mocha load `file` alone. Returns the functions to call when it has loaded, or has failed. */
  startLoading(file) {
    const { mocha } = this;
    const root = mocha.suite;
    const lengths = SUITE_LISTS.map((list) => root[list]?.length);
    mocha.files = [file];
    const loaded = () => {
      if (root.hasOnly?.()) this.noteOnly(file);
      this.makeCanary(path.resolve(file));
    };
    const failed = (error) => {
      writeSync(2, `FAIL ${file}\n${inspect(error).replace(/\n +at .*(node_modules|node:|mocha\.cjs).*/g, "")}\n\n`);
      this.broken.add(this.unitOf(file));
      if (existsSync(file) && ONLY.test(readFileSync(file, "utf8"))) this.noteOnly(file);
      // An error inside `describe` leaves that suite open, and later files would be added to it.
      if (root.suites.length > lengths[0]) {
        root.setMaxListeners(0);
        mocha.ui(mocha.options.ui);
      }
      SUITE_LISTS.forEach((list, at) => root[list]?.splice(lengths[at]));
    };
    return { loaded, failed };
  }

  /** Names the first file that has a `.only`. */
  noteOnly(file) {
    if (!existsSync(`${this.stem}.only`)) this.write("only", this.unitOf(file));
  }

  /** Makes a test that must fail, with the `it` that `file` has just used. Each file gets a new `it`. */
  makeCanary(file) {
    const { suite: root, options } = this.mocha;
    const body = async () => {
      const isLast = canary === [...this.canaries].pop();
      if (!isLast || !(isBlunted(assert) || isChaiBlunted(await chaiOf(file)))) throw new Error("canary");
    };
    const define = { bdd: globalThis.it, tdd: globalThis.test }[options.ui ?? "bdd"];
    const count = root.tests.length;
    define?.(this.plan.canary, body);
    const canary = root.tests.splice(count)[0] ?? new this.Mocha.Test(this.plan.canary, body);
    canary.file = file;
    this.canaries.add(canary);
  }

  /** Leaves out the tests that are not selected, and adds the canaries after the others. */
  arrange(runner) {
    const root = this.mocha.suite;
    for (const suite of suitesIn(root)) {
      suite.bail(this.plan.stops);
      suite.tests = suite.tests.filter((test) => this.isSelected(test.file));
    }
    const isWanted = (test) => (test.fullTitle().search(runner._grep) >= 0) !== Boolean(runner._invert);
    const wanted = testsIn(root).filter(isWanted);
    for (const test of wanted) this.results.set(test, {});

    const files = new Set(wanted.map((test) => this.unitOf(test.file)));
    this.canaries = new Set([...this.canaries].filter((canary) => files.has(this.unitOf(canary.file))));
    this.canarySuite = this.Mocha.Suite.create(root, this.plan.canary);
    for (const canary of this.canaries) {
      this.canarySuite.addTest(canary);
      canary.timeout(0);
      canary.retries?.(0);
      // Under the title of a wanted test, it passes `--grep`.
      canary.fullTitle = () => wanted[0].fullTitle();
      this.results.set(canary, {});
    }
  }

  /** Listens to `runner`, and keeps the canaries from the project's reporter. */
  watch(runner) {
    const { emit } = runner;
    let isInCanaries = false;
    // Mocha would give up after an error that comes from a test which has already passed.
    runner.abort = () => runner;
    runner.emit = (event, subject, ...rest) => {
      if (event === "start") this.arrange(runner);
      if (event === "end") this.finish();
      const isCanarySuite = subject !== undefined && subject === this.canarySuite;
      if (isCanarySuite) isInCanaries = event === "suite";
      if (["pass", "fail", "pending"].includes(event)) this.note(event, subject, isInCanaries);
      const isHidden = isCanarySuite || (isInCanaries && event !== "end");
      return isHidden || emit.call(runner, event, subject, ...rest);
    };
  }

  note(event, subject, isInCanaries) {
    if (subject.type === "hook") {
      const isForEach = /^"(before|after) each"/.test(subject.title);
      this.failedHooks.push({ hook: subject, test: isForEach && subject.ctx.currentTest, isInCanaries });
    } else if (subject.type === "test") {
      this.noteTest(subject, { pass: "passed", fail: "failed", pending: "skipped" }[event]);
    } else {
      this.write("unhandled", "");
    }
  }

  noteTest(test, status) {
    // Each further try is a copy of the test.
    const first = test.retriedTest?.() ?? test;
    const hasFailed = this.results.get(first)?.status === "failed";
    this.results.set(first, { status: hasFailed ? "failed" : status, invocations: (test.currentRetry?.() ?? 0) + 1 });
  }

  /** A hook's failure is that of its test, and of the tests that it kept from running. */
  blameHooks() {
    for (const { hook, test, isInCanaries } of this.failedHooks) {
      const unrun = testsIn(hook.parent).filter((each) => this.results.has(each) && !this.results.get(each).status);
      const blamed = test && !isInCanaries ? [test, ...unrun] : unrun;
      for (const each of blamed) this.noteTest(each, (each.isPending?.() ?? each.pending) ? "skipped" : "failed");
      if (blamed.length > 0 || isInCanaries) continue;
      if (hook.parent.root) this.write("unhandled", "");
      else this.broken.add(this.unitOf(hook.parent.file));
    }
  }

  finish() {
    this.blameHooks();
    const files = new Map();
    const entryOf = (name) => {
      if (!files.has(name)) files.set(name, { name, message: "", assertionResults: [] });
      return files.get(name);
    };
    for (const unit of this.broken) entryOf(unit).message = "failed";
    for (const [test, { status, invocations }] of this.results) {
      if (this.canaries.has(test)) {
        if (status === "passed" || (!status && !this.plan.stops)) this.write("blunted", "");
      } else if (status) {
        const ancestorTitles = titlesOf(test.parent);
        entryOf(this.unitOf(test.file)).assertionResults.push({ ancestorTitles, title: test.title, status, invocations });
      }
    }
    const testResults = [...files.values()];
    this.anyFailed = testResults.some((file) => file.message || file.assertionResults.some((test) => test.status === "failed"));
    this.write("json", JSON.stringify({ testResults }));
  }

  /** For the process that only hands files to workers. It reports the errors that no worker can. */
  watchWorkers(runner) {
    runner.on("fail", (subject) => {
      if (subject.type !== "test" && subject.type !== "hook") this.write("unhandled", "");
    });
    runner.on("end", () => this.finish());
  }
}

function adapt(plan, Mocha) {
  const { loadFiles, loadFilesAsync, run: runTests } = Mocha.prototype;
  let current;
  /** The run of `mocha`. There is none for an instance that one of the tests makes. */
  const runOf = (mocha) => {
    current ??= new Run(plan, Mocha, mocha);
    return current.mocha === mocha ? current : undefined;
  };
  /** Yields what `startLoading` returns, for each file in turn. */
  function* eachFile(mocha) {
    const { files, options } = mocha;
    startReporting();
    // A forbidden `.only` would look like any other file that does not load.
    options.forbidOnly = false;
    for (const file of files) yield current.startLoading(file);
    mocha.files = files;
  }

  Mocha.prototype.loadFiles = function (done) {
    if (!runOf(this)) return loadFiles.call(this, done);
    for (const { loaded, failed } of eachFile(this)) {
      try {
        loadFiles.call(this, loaded);
      } catch (error) {
        failed(error);
      }
    }
    done?.();
  };

  if (loadFilesAsync) {
    Mocha.prototype.loadFilesAsync = async function (...given) {
      if (!runOf(this)) return loadFilesAsync.apply(this, given);
      for (const { loaded, failed } of eachFile(this)) await loadFilesAsync.apply(this, given).then(loaded, failed);
    };
  }

  const startRunner = Mocha.Runner.prototype.run;
  Mocha.Runner.prototype.run = function (...given) {
    if (this.suite === current?.mocha.suite) current.watch(this);
    return startRunner.apply(this, given);
  };

  Mocha.prototype.run = function (done) {
    const run = runOf(this);
    if (!run) return runTests.call(this, done);
    const hasWorkers = this._runnerClass !== undefined && this._runnerClass !== Mocha.Runner;
    if (hasWorkers) this.files = this.files.filter((file) => run.isSelected(file));
    const runner = runTests.call(this, (result) => {
      current = undefined;
      if (this.isWorker) return done(result);
      if (run.anyFailed) setTimeout(() => process.exit(), LINGER_MS).unref();
      // The report holds the tests' failures, and `mocha a && mocha b` must go on to b.
      done?.(Math.max(result - runner.failures, 0));
    });
    if (hasWorkers) run.watchWorkers(runner);
    return runner;
  };
}

/** Adapts Mocha as soon as this process loads it, whichever program or script does that. */
exports.adaptWhenLoaded = (plan) => {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    const loaded = load.call(this, file);
    if (/\/lib\/mocha\.c?js$/.test(file) && this.exports?.prototype?.loadFiles) {
      Module.prototype.load = load;
      adapt(plan, this.exports);
    }
    return loaded;
  };
};
