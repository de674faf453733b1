// Listens to what vitest tells its reporters, since --reporter would replace the user's.
"use strict";
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { pathToFileURL } = require("url");
const { Recording, leaveTests, safely, wantedFiles } = require("./record.cjs");

/**
 * A test, a suite or a file.
 * @typedef {object} Task
 * @property {string} name
 * @property {string} mode
 * @property {Task[]} [tasks]
 * @property {{state: string, errors?: object[]}} [result]
 * @property {string} [filepath]
 * @property {string} [projectName]
 */

/**
 * @param {Recording} recording @param {Task} task @param {string} id @param {string} file
 * @returns {void}
 */
function recordTask(recording, task, id, file) {
  const { state = task.mode, errors = [] } = task.result || {};
  if (task.tasks) {
    for (const inner of task.tasks) recordTask(recording, inner, `${id} > ${inner.name}`, file);
    if (errors.length && task.filepath) recording.file(file, "failed", !task.tasks.length);
    else if (errors.length) recording.test(id, file, "failed");
  } else if (state === "pass" || state === "fail") {
    recording.test(id, file, state === "pass" ? "passed" : "failed");
  } else if (state === "skip" || state === "todo") {
    recording.test(id, file, "skipped");
  } else {
    recording.stopped = "vitest did not run every test";
  }
}

/** @param {Recording} recording @param {any} vitest @returns {void} */
function recordRun(recording, vitest) {
  recording.stopped = undefined;
  for (const file of vitest.state.getFiles()) {
    const project = file.projectName ? `|${file.projectName}| ` : "";
    recordTask(recording, file, project + file.name, file.filepath);
  }
  if (vitest.config.bail && vitest.state.getCountOfFailedTests() >= vitest.config.bail)
    recording.stopped = "vitest stopped at a failure; turn its bail setting off";
  else if (
    vitest.state.getUnhandledErrors().length &&
    !vitest.config.dangerouslyIgnoreUnhandledErrors
  )
    recording.stopped = "it also failed for an unhandled error outside its tests";
}

/** @param {any} vitest @param {string[]} wanted @returns {void} */
function narrow(vitest, wanted) {
  const owner = vitest.specifications || vitest; // it moved in version 3
  const filter = owner.filterTestsBySource.bind(owner);
  owner.filterTestsBySource = (found) =>
    filter(found.filter((one) => wanted.includes(one.moduleId || one[1])));
  vitest.config.passWithNoTests = true;
}

/** @param {any} prototype of the class Vitest @returns {void} */
function listen(prototype) {
  const { start, report } = prototype;
  if (!start || !report) return;
  /** @type {Recording | undefined} */
  let recording;
  prototype.start = function (...filters) {
    safely(() => {
      // With no test file, it may report nothing.
      process.once("exit", (code) => {
        if (code === 0 && recording && !this.state.getFiles().length) recording.stopped = undefined;
      });
      recording = new Recording("vitest").endAtExit();
      leaveTests();
      const wanted = wantedFiles();
      if (wanted) narrow(this, wanted);
    });
    return start.apply(this, filters);
  };
  prototype.report = function (event, ...details) {
    const ended = recording;
    if (ended && (event === "onTestRunEnd" || event === "onFinished")) {
      recording = undefined;
      ended.watch(() => recordRun(ended, this));
    }
    return report.call(this, event, ...details);
  };
}

/**
 * Before version 3 no module exports the class, but VitestPlugin makes one, which sets its `mode`.
 * @param {() => Promise<unknown>} plugin @returns {any} the class
 */
function classMadeBy(plugin) {
  let made;
  Object.defineProperty(Object.prototype, "mode", {
    configurable: true,
    set() {
      if (this.constructor.name === "Vitest") made = this.constructor;
    },
  });
  try {
    plugin().catch(() => {});
  } finally {
    delete Object.prototype.mode;
  }
  return made;
}

/** No public module exports the class. @param {string} program @returns {Promise<void>} */
async function findVitest(program) {
  const dist = path.join(path.dirname(fs.realpathSync(program)), "dist");
  const chunks = ["chunks", "vendor"].map((name) => path.join(dist, name)).find(fs.existsSync);
  const chunk = fs.readdirSync(chunks).find((name) => /^cli-api\..*\.js$/.test(name));
  const exported = Object.values(await import(pathToFileURL(path.join(chunks, chunk)).href));
  const named = (/** @type {string} */ name) => exported.find((value) => value.name === name);
  listen((named("Vitest") || classMadeBy(named("VitestPlugin"))).prototype);
}

/** @param {string} program @returns {void} */
exports.watch = (program) => {
  const { runMain } = Module;
  Module.runMain = (...args) => {
    const run = () => runMain(...args);
    findVitest(program).then(run, run);
  };
};
