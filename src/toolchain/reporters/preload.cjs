// Every node process of a check loads this, so it loads nothing more unless that is a test runner.
"use strict";

/**
 * Bun loads no preload, and so cannot mark what its tests start.
 * @param {number} pid @returns {boolean} whether that process or an ancestor is bun test
 */
function isUnderBunTest(pid) {
  const { readFileSync } = require("fs");
  try {
    const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    // Above the check, which is the first to have the variable, bun may be what runs goalctl.
    if (!readFileSync(`/proc/${pid}/environ`, "utf8").includes("/preload.cjs")) return false;
    if (/(^|\/)bun(\.exe)?$/.test(command[0]) && command[1] === "test") return true;
    return isUnderBunTest(Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`))[1]));
  } catch (_) {
    return false;
  }
}

/** @param {string} program @returns {string | undefined} */
function reporterFor(program) {
  if (process.execArgv.includes("--test")) return "./node_test.cjs";
  if (/\/(jest(\.js)?|scripts\/test\.js)$/.test(program)) return "./jest.cjs";
  if (/\/vitest(\.mjs)?$/.test(program)) return "./vitest.cjs";
  if (/\/(_?mocha(\.c?js)?|mocha\/lib\/cli\/cli\.c?js)$/.test(program)) return "./mocha.cjs";
}

try {
  const nested = process.env.GOALCTL_NESTED;
  const program = process.argv[1] || "";
  const reporter = !nested && reporterFor(program);
  if (nested === `node --test ${process.ppid}`) require("./node_test.cjs").watchFile(program);
  else if (reporter && !isUnderBunTest(process.ppid)) require(reporter).watch(program);
} catch (_) {
  // The run goes on, and its console is read instead.
}
