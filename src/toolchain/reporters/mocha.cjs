// Listens to mocha's runner, since mocha takes only one reporter.
"use strict";
const fs = require("fs");
const { createRequire } = require("module");
const { Recording, leaveTests, safely, wantedFiles } = require("./record.cjs");

/** @typedef {{titlePath: () => string[], file?: string, type?: string}} Runnable */

const OUTCOMES = { pass: "passed", fail: "failed", pending: "skipped" };

/** @type {Recording | undefined} */
let recording;

/** @returns {void} */
function begin() {
  recording = recording || new Recording("mocha").endAtExit();
  leaveTests();
}

/** @param {any} runner @param {boolean} bails @returns {void} */
function listen(runner, bails) {
  /** @type {string | undefined} */
  let stopped;
  let told = 0;
  for (const [event, outcome] of Object.entries(OUTCOMES))
    runner.on(event, (/** @type {Runnable} */ test) =>
      recording.watch(() => {
        recording.test(test.titlePath().join(" > "), test.file || undefined, outcome);
        told++;
        if (event !== "fail") return;
        if (bails) stopped = "mocha stopped at a failure; turn its bail setting off";
        else if (test.type !== "test") stopped = "mocha failed outside a test, and left tests out";
      }),
    );
  runner.once("end", () => {
    recording.stopped = stopped || (told < runner.total ? "mocha left tests out" : undefined);
  });
}

/**
 * Every file is still loaded, since one may hold hooks for the others.
 * @param {any} root the suite @param {string[]} wanted @returns {void}
 */
function narrow(root, wanted) {
  if (root.hasOnly()) return;
  root.suites = root.suites.filter((suite) => wanted.includes(suite.file));
  root.tests = root.tests.filter((test) => wanted.includes(test.file));
}

/** @param {string} program @returns {void} */
exports.watch = (program) => {
  const exported = createRequire(fs.realpathSync(program))("mocha");
  const { prototype } = exported.Mocha || exported;
  const { loadFilesAsync, run } = prototype;
  if (!loadFilesAsync || !run) return;

  prototype.loadFilesAsync = async function (...args) {
    /** @type {string | undefined} */
    let loading;
    safely(() => {
      begin();
      this.suite.on("pre-require", (_context, file) => (loading = file));
    });
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      if (loading) {
        recording.file(loading, "failed", true);
        recording.stopped = "mocha runs no test if a file does not load";
      }
      throw error;
    }
  };

  prototype.run = function (...args) {
    safely(() => {
      begin();
      const wanted = wantedFiles();
      if (wanted && !this.options.failZero) narrow(this.suite, wanted);
    });
    const runner = run.apply(this, args);
    if (recording) recording.watch(() => listen(runner, Boolean(this.suite.bail())));
    return runner;
  };
};
