// Every node process of a check loads this, so it loads nothing more unless that is a test runner.
"use strict";

try {
  const nested = process.env.GOALCTL_NESTED;
  const program = process.argv[1] || "";
  if (nested === `node --test ${process.ppid}`) {
    require("./node_test.cjs").watchFile(program);
  } else if (nested) {
    // A suite that a test started.
  } else if (process.execArgv.includes("--test")) {
    require("./node_test.cjs").watchRun();
  } else if (/\/(jest(\.js)?|scripts\/test\.js)$/.test(program)) {
    require("./jest.cjs").watch();
  } else if (/\/vitest(\.mjs)?$/.test(program)) {
    require("./vitest.cjs").watch(program);
  } else if (/\/(_?mocha(\.c?js)?|mocha\/lib\/cli\/cli\.c?js)$/.test(program)) {
    require("./mocha.cjs").watch(program);
  }
} catch (_) {
  // The run goes on, and its console is read instead.
}
