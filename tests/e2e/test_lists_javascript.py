"""The list of a run's tests, held against what each JavaScript runner reports itself."""

import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.world import SOURCE

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PROGRAMS = CACHE / "goalctl-tests/runners/node_modules/.bin"
pytestmark = [pytest.mark.slow, pytest.mark.needs("node")]

# It also starts a suite of its own, which must stay out of the list.
SUITE = """
describe("calc", () => {
  for (const n of [1, 2]) it(`adds ${n}`, () => { if (n > 1) throw new Error("no"); });
  describe("inner", () => { it("twice", () => {}); it("twice", () => { throw new Error("no"); }); });
  it.skip("rounds", () => {});
  (it.todo || it)("later");
  it("starts a suite", () => {
    const { NODE_TEST_CONTEXT, ...env } = process.env;
    const said = require("child_process").execFileSync("node", ["--test", "inner.cjs"], { env });
    if (!said.includes("pass 1") || env.NODE_OPTIONS) throw new Error(said);
  });
});
"""
SUITE_TESTS = [
    (["calc", "adds 1"], "passed"),
    (["calc", "adds 2"], "failed"),
    (["calc", "inner", "twice"], "passed"),
    (["calc", "inner", "twice"], "failed"),
    (["calc", "rounds"], "skipped"),
    (["calc", "later"], "skipped"),
    (["calc", "starts a suite"], "passed"),
]
ALONE = 'it("stands alone", () => {});\n'
FAILS = 'it("fails", () => { throw new Error("no"); });\nit("follows", () => {});\n'
BROKEN = 'require("./missing");\n'
NODE_TEST = 'const { describe, it } = require("node:test");\n'
FILES = {
    ".gitignore": "node_modules/\nown.*\n",
    "package.json": "{}\n",
    "inner.cjs": 'require("node:test")("nested", () => {});\n',
    "a.test.js": SUITE,
    "b.test.js": ALONE,
}
UNLOADED = ("c.test.js", "c.test.js", "failed")


@pytest.fixture
def project(bare):
    if not os.access(PROGRAMS / "jest", os.X_OK):
        pytest.skip("tests/run installs the JavaScript runners")
    for name in "jest", "vitest", "mocha", "pnpm", "bun":
        (bare.bin / name).symlink_to(PROGRAMS / name)
    awkward = bare.root / 'temporary "files"'
    awkward.mkdir()
    bare.env |= {"TMPDIR": str(awkward), "NO_UPDATE_NOTIFIER": "1", "CI": "1"}
    return bare


def scripted(command):
    return {"package.json": json.dumps({"scripts": {"test": command}})}


def listed(world, files, check):
    """The check's run, its tests and its output."""
    world.init(files)
    world.write("notes.txt")
    world.run("review", "--judge", "checks", "--check", check, "It works", code=None)
    run = world.iterations()[-1]["runs"][0]
    tests = world.json("show", "--tests", "1")["tests"]
    found = sorted((test["id"], test["file"], test["outcome"]) for test in tests)
    return run, found, world.out("show", "--output", "1")


def expected(name):
    tests = [(name("a.test.js", path), "a.test.js", outcome) for path, outcome in SUITE_TESTS]
    return sorted([*tests, (name("b.test.js", ["stands alone"]), "b.test.js", "passed")])


def jest_id(file, path):
    return " › ".join(path)


def vitest_id(file, path):
    return " > ".join([file, *path])


def jest_report(world, name):
    """Vitest writes the same."""
    return sorted(
        (
            name(file, [*test["ancestorTitles"], test["title"]]),
            file,
            test["status"] if test["status"] in ("passed", "failed") else "skipped",
        )
        for result in json.loads(world.read("own.json"))["testResults"]
        for file in [Path(result["name"]).name]
        for test in result["assertionResults"]
    )


def test_jest_through_npm_with_workers_and_the_users_reporter(project):
    own = "module.exports = class { onRunComplete() { console.log('my reporter'); } };"
    files = FILES | scripted("jest -w 2 --json --outputFile own.json")
    files |= {"c.test.js": BROKEN, "mine.js": own}
    files["jest.config.js"] = "module.exports = { transform: {}, reporters: ['./mine.js'] };"
    run, tests, output = listed(project, files, "npm test")
    assert jest_report(project, jest_id) == expected(jest_id)
    assert tests == sorted([*expected(jest_id), UNLOADED])
    assert run["exit"] == 1 and "my reporter" in output and "Tests:" not in output


def test_vitest_with_reporters_in_the_command(project):
    check = (
        "vitest run --globals --testTimeout=0 --reporter=json --reporter=dot --outputFile own.json"
    )
    run, tests, output = listed(project, FILES | {"c.test.js": BROKEN}, check)
    assert jest_report(project, vitest_id) == expected(vitest_id)
    assert tests == sorted([*expected(vitest_id), UNLOADED])
    assert run["exit"] == 1 and "FAIL  a.test.js > calc > adds 2" in output


@pytest.mark.parametrize("options", ["", "--parallel --jobs 2 --no-warnings"])
def test_mocha_through_a_script(project, options):
    script = f"mocha {options} --timeout 0 -R json -O output=own.json *.test.js\n"
    run, tests, _ = listed(project, FILES | {"check.sh": script}, "sh check.sh")
    assert tests == expected(lambda file, path: " > ".join(path))
    own = json.loads(project.read("own.json"))
    assert sorted((name.replace(" > ", " "), outcome) for name, _, outcome in tests) == sorted(
        (test["fullTitle"], outcome)
        for key, outcome in {"passes": "passed", "failures": "failed", "pending": "skipped"}.items()
        for test in own[key]
    )
    assert run["exit"] == 2


def test_mocha_with_a_file_that_does_not_load(project):
    run, tests, output = listed(project, FILES | {"c.test.js": BROKEN}, "mocha *.test.js")
    assert tests == [UNLOADED] and run["exit"] == 1 and "Cannot find module" in output


def test_node_with_subtests_a_helper_and_a_reporter_in_the_command(project):
    files = FILES | {
        "a.test.js": NODE_TEST + SUITE,
        "b.test.js": NODE_TEST + ALONE,
        "c.test.js": BROKEN,
        "d.test.mjs": 'import "./helper.js";\n',
        "helper.js": NODE_TEST + 'it("parent", (t) => t.test("child", () => {}));\n',
        "e.test.js": "require('assert')(true);\n",
    }
    run, tests, output = listed(project, files, "node --test --test-reporter=tap")
    more = [("parent", "d.test.mjs", "passed"), ("child", "d.test.mjs", "passed")]
    more += [UNLOADED, ("e.test.js", "e.test.js", "passed")]
    assert tests == sorted(expected(lambda file, path: path[-1]) + more)
    own = {word: int(n) for word, n in re.findall(r"^# (\w+) (\d+)$", output, re.M)}
    outcomes = [outcome for *_, outcome in tests]
    assert [outcomes.count(outcome) for outcome in ("passed", "failed", "skipped")] == [
        own["pass"],
        own["fail"],
        own["skipped"] + own["todo"],
    ]
    assert run["exit"] == 1


def test_bun_under_an_agent_and_with_failures_repeated_at_the_end(project):
    project.env["CLAUDECODE"] = "1"
    many = "for (let n = 0; n < 21; n++) it(`n${n}`, () => {});"
    files = FILES | {"a.test.js": SUITE.replace(" || env.NODE_OPTIONS", ""), "d.test.js": many}
    check = "bun test --timeout 60000 --reporter=junit --reporter-outfile=own.xml"
    run, tests, output = listed(project, files | {"c.test.js": BROKEN}, check)
    more = [UNLOADED, *((f"n{n}", "d.test.js", "passed") for n in range(21))]
    assert tests == sorted(expected(lambda file, path: " > ".join(path)) + more)
    assert run["exit"] == 1 and "3 tests failed:" in output
    outcomes = {"failure": "failed", "error": "failed", "skipped": "skipped", None: "passed"}
    own = [
        (case.get("name"), case.get("file"), outcomes[case[0].tag if len(case) else None])
        for case in ElementTree.fromstring(project.read("own.xml")).iter("testcase")
    ]
    assert {test for test in own if test[1] != "c.test.js"} == {
        (name.split(" > ")[-1], file, outcome) for name, file, outcome in set(tests) - {UNLOADED}
    }


def test_each_package_of_a_pnpm_workspace(project):
    files = {".gitignore": "node_modules/\n", "pnpm-workspace.yaml": "packages: ['p/*']\n"}
    commands = {"b": "bun test", "c": "bun test", "j": "jest", "m": "mocha .", "n": "node --test"}
    for name, command in commands.items():
        files[f"p/{name}/package.json"] = scripted(command)["package.json"]
        files[f"p/{name}/a.test.js"] = (NODE_TEST if name == "n" else "") + ALONE
    run, tests, output = listed(project, files | {"package.json": "{}"}, "pnpm -r test")
    assert tests == [("stands alone", f"p/{name}/a.test.js", "passed") for name in commands]
    assert run["exit"] == 0 and re.search(r"^p/j test: Tests: +1 passed", output, re.M)


def told(world, command, only=None, code=1):
    """The ids that the reporters write for a command, and their reasons why it stopped."""
    folder = world.root / "reporters"
    shutil.copytree(SOURCE / "src/toolchain/reporters", folder, dirs_exist_ok=True)
    results = world.write(folder / "results", "")
    if only:
        world.write(folder / "only", f"{world.repo / only}\n")
    world.sh(command, env={"NODE_OPTIONS": f'--require "{folder}/preload.cjs"'}, code=code)
    lines = [json.loads(line) for line in results.read_text().splitlines()]
    assert sum("begin" in line for line in lines) == sum("end" in line for line in lines) > 0
    return [[line[key] for line in lines if key in line] for key in ("id", "stopped")]


@pytest.mark.parametrize(
    "command, bail",
    [
        ("jest -i", "--bail"),
        ("vitest run --globals", "--bail=1"),
        ("mocha *.test.js", "--bail"),
        ("node --test", ""),
    ],
)
def test_only_the_wanted_files_run_and_an_early_end_is_told(project, command, bail):
    is_node = command == "node --test"
    head = NODE_TEST if is_node else ""
    fails = FAILS.replace('throw new Error("no")', "process.exit(1)") if is_node else FAILS
    project.init({"package.json": "{}", "a.test.js": head + fails, "b.test.js": head + ALONE})
    assert told(project, f"{command} {bail}")[1]
    ids, stopped = told(project, command, only="b.test.js", code=0)
    assert [name.split(" > ")[-1] for name in ids] == ["stands alone"] and not stopped
    assert told(project, command, only="other.py", code=0) == [[], []]
