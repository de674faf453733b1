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
  else if (vitest.state.getUnhandledErrors().length && !vitest.config.dangerouslyIgnoreUnhandledErrors)
    recording.stopped = "it also failed for an unhandled error outside its tests";
}

/** @param {any} vitest @param {string[]} wanted @returns {void} */
function narrow(vitest, wanted) {
  const find = vitest.specifications.getRelevantTestSpecifications.bind(vitest.specifications);
  vitest.specifications.getRelevantTestSpecifications = async (...filters) =>
    (await find(...filters)).filter((found) => wanted.includes(found.moduleId));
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

/** No public module exports the class. @param {string} program @returns {Promise<void>} */
async function findVitest(program) {
  const dist = path.join(path.dirname(fs.realpathSync(program)), "dist");
  const chunks = ["chunks", "vendor"].map((name) => path.join(dist, name)).find(fs.existsSync);
  for (const name of fs.readdirSync(chunks).filter((name) => /^cli-api\..*\.js$/.test(name)))
    for (const value of Object.values(await import(pathToFileURL(path.join(chunks, name)).href)))
      if (typeof value === "function" && value.name === "Vitest") listen(value.prototype);
}

/** @param {string} program @returns {void} */
exports.watch = (program) => {
  const { runMain } = Module;
  Module.runMain = (...args) => {
    const run = () => runMain(...args);
    findVitest(program).then(run, run);
  };
};
