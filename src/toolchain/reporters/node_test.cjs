// Listens to the stream that feeds node's reporters, since --test-reporter would clash with the
// user's. Each file's process tells its own tests: the stream only says where a test was declared,
// which may be a helper.
"use strict";
const fs = require("fs");
const path = require("path");
const { Readable } = require("stream");
const { Recording, leaveTests, safely, wantedFiles } = require("./record.cjs");

/**
 * @typedef {object} Result
 * @property {string} name
 * @property {string} [file]
 * @property {number} nesting
 * @property {unknown} [skip]
 * @property {unknown} [todo]
 * @property {{type?: string, error?: {failureType?: string}}} details
 */

const RUNNER = "node --test";

/**
 * Node gives no handle on the stream, so it is known by its first event.
 * @param {(stream: Readable) => void} listen @returns {void}
 */
function findStream(listen) {
  const inherited = Object.getPrototypeOf(Readable.prototype);
  Readable.prototype.emit = function (event, ...details) {
    if (typeof event === "string" && event.startsWith("test:")) {
      delete Readable.prototype.emit;
      safely(() => listen(this));
    }
    return inherited.emit.call(this, event, ...details);
  };
}

/**
 * @param {Readable} stream @param {Recording} recording
 * @param {(result: Result, outcome: "passed" | "failed") => void} take @returns {void}
 */
function onResult(stream, recording, take) {
  stream.on("test:pass", (result) => recording.watch(() => take(result, "passed")));
  stream.on("test:fail", (result) => recording.watch(() => take(result, "failed")));
}

/** In the process of one test file. @param {string} program @returns {void} */
exports.watchFile = (program) => {
  leaveTests();
  const file = fs.realpathSync(program);
  const wanted = wantedFiles();
  if (wanted && !wanted.includes(file)) process.exit(0);
  findStream((stream) => {
    const recording = new Recording(RUNNER).endAtExit();
    let waiting = 0;
    /** @param {number} change */
    const count = (change) => {
      waiting += change;
      recording.stopped =
        waiting > 0 ? `${path.basename(file)} ended before its last test` : undefined;
    };
    count(0);
    stream.on("test:enqueue", () => count(1));
    onResult(stream, recording, ({ name, skip, todo, details }, outcome) => {
      count(-1);
      const isSkipped = [skip, todo].some((mark) => mark !== undefined && mark !== false);
      const failsItself = details.error && details.error.failureType !== "subtestsFailed";
      if (details.type !== "suite" || failsItself)
        recording.test(name, file, isSkipped ? "skipped" : outcome);
    });
  });
};

/** In the process that starts the others; it tells the files that stand for a test. @returns {void} */
exports.watch = () => {
  const options = [...process.execArgv, process.env.NODE_OPTIONS].join(" ");
  if (/test-isolation[= ]none/.test(options)) return leaveTests();
  process.env.GOALCTL_NESTED = `${RUNNER} ${process.pid}`;
  const wanted = wantedFiles();
  findStream((stream) => {
    const recording = new Recording(RUNNER).endAtExit();
    const loaded = new Set();
    stream.on("test:plan", ({ nesting }) => nesting || (recording.stopped = undefined));
    onResult(stream, recording, ({ name, file, nesting }, outcome) => {
      if (nesting || path.resolve(name) !== file) loaded.add(file);
      else if (!wanted || wanted.includes(file))
        recording.file(file, outcome, outcome === "failed" && !loaded.has(file));
    });
  });
};
