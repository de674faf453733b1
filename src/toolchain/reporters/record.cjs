// What the reporters for node share. recorder.c has the protocol.
"use strict";
const fs = require("fs");
const path = require("path");

/** @typedef {"passed" | "failed" | "skipped"} Outcome */

/**
 * Calls `action`, whose errors must not reach the run.
 * @param {() => void} action
 * @returns {boolean} whether it ended well
 */
function safely(action) {
  try {
    action();
    return true;
  } catch (_) {
    return false;
  }
}

// Tests may replace the functions of fs, or change folder.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
const startFolder = process.cwd();

class Recording {
  /** @param {string} runner */
  constructor(runner) {
    this.runner = runner;
    this.results = openSync(path.join(__dirname, "results"), "a");
    /** @type {string | undefined} why it would be incomplete, if it ended now */
    this.stopped = `${runner} ended before its last test`;
    this.isSpoilt = false;
    this.write({ begin: true });
  }

  /** @param {object} fields */
  write(fields) {
    this.watch(() => writeSync(this.results, stringify({ runner: this.runner, ...fields }) + "\n"));
  }

  /** @param {() => void} action reads the runner's data; if it throws, the list is incomplete */
  watch(action) {
    if (!safely(action)) this.isSpoilt = true;
  }

  /** @param {string} id @param {string | undefined} file @param {Outcome} outcome */
  test(id, file, outcome) {
    this.write({ id: id.slice(0, 1000), file, outcome });
  }

  /**
   * A file that stands for its tests.
   * @param {string} file @param {Outcome} outcome @param {boolean} unloaded
   */
  file(file, outcome, unloaded) {
    this.write({ id: path.relative(startFolder, file), file, outcome, unloaded });
  }

  /** @returns {this} */
  endAtExit() {
    process.once("exit", () => {
      const spoilt = `some of ${this.runner}'s results could not be read`;
      this.write({ end: true, stopped: this.isSpoilt ? spoilt : this.stopped });
    });
    return this;
  }
}

/** Keeps the preload from the processes that tests start. @returns {void} */
function leaveTests() {
  process.env.GOALCTL_NESTED = "1";
  const preload = path.join(__dirname, "preload.cjs").replace(/["\\]/g, "\\$&");
  const rest = (process.env.NODE_OPTIONS || "").replace(`--require "${preload}"`, "").trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

/** @returns {string[] | undefined} the only test files that are wanted */
function wantedFiles() {
  const only = path.join(__dirname, "only");
  return fs.existsSync(only)
    ? fs.readFileSync(only, "utf8").split("\n").filter(Boolean)
    : undefined;
}

module.exports = { Recording, leaveTests, safely, wantedFiles };
