// Adds a reporter to the configuration that jest has read, since --reporters would replace the user's.
"use strict";
const Module = require("module");
const { Recording, leaveTests, safely, wantedFiles } = require("./record.cjs");

/**
 * @typedef {{ancestorTitles: string[], title: string, status: string}} TestResult
 * @typedef {{testFilePath: string, testResults: TestResult[], testExecError?: object}} FileResult
 * @typedef {{globalConfig: Record<string, any>, configs: Record<string, any>[]}} Configs
 */

/** @type {Recording} */
let recording;
let hasStarted = false;

class Reporter {
  onRunStart() {
    hasStarted = true;
  }

  /** @param {object} _test @param {FileResult} result */
  onTestResult(_test, result) {
    recording.watch(() => {
      for (const { ancestorTitles, title, status } of result.testResults) {
        const outcome = status === "passed" || status === "failed" ? status : "skipped";
        recording.test([...ancestorTitles, title].join(" › "), result.testFilePath, outcome);
      }
      if (result.testExecError)
        recording.file(result.testFilePath, "failed", !result.testResults.length);
    });
  }

  /** @param {object} _contexts @param {{numTotalTestSuites: number, testResults: object[]}} all */
  onRunComplete(_contexts, all) {
    recording.watch(() => {
      const isWhole = all.testResults.length >= all.numTotalTestSuites;
      recording.stopped = isWhole
        ? undefined
        : "jest did not run every test file; turn its bail setting off";
    });
  }
}

/** @param {Configs} read @returns {Configs} */
function withReporter(read) {
  const globalConfig = { ...read.globalConfig };
  let configs = read.configs;
  globalConfig.reporters = [...(globalConfig.reporters || [["default", {}]]), [__filename, {}]];
  const wanted = wantedFiles();
  if (wanted) {
    const names = wanted.map((file) => file.replace(/[^\w/]/g, "\\$&"));
    const others = `^(?!(?:${names.join("|")})$)`;
    configs = configs.map((config) => ({
      ...config,
      testPathIgnorePatterns: [...config.testPathIgnorePatterns, others],
    }));
    globalConfig.passWithNoTests = true;
  }
  recording = new Recording("jest");
  // With no test file, jest starts no reporter.
  process.once("exit", (code) => {
    if (code === 0 && !hasStarted) recording.stopped = undefined;
  });
  recording.endAtExit();
  leaveTests();
  return { ...read, globalConfig: Object.freeze(globalConfig), configs };
}

/** @returns {void} */
Reporter.watch = () => {
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const exported = load.call(this, request, parent, ...rest);
    if (request !== "jest-config" || !parent || !/\/@jest\/core\//.test(parent.filename))
      return exported;
    const readConfigs = async (argv, ...more) => {
      let read = await exported.readConfigs(argv, ...more);
      if (!argv.showConfig && !argv.listTests && !argv.clearCache)
        safely(() => (read = withReporter(read)));
      return read;
    };
    // Before jest 26 it gave no promise.
    const isAsync =
      exported.readConfigs && exported.readConfigs.constructor.name === "AsyncFunction";
    return isAsync ? { __esModule: true, ...exported, readConfigs } : exported;
  };
};

module.exports = Reporter;
