"""--allow-failing excuses the named tests, and only in a run that reached all the others."""

import json

import pytest

from support.world import ACHIEVED

UNPLANNED = "echo 'ok 1 - adds'; echo 'not ok 2 - known_bad'; exit 1"
TAP = "echo 1..2; " + UNPLANNED
LOST = "cannot tell what"
UNIT = {"unit.sh": TAP}
CRATE = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "#[test] fn known_bad() { panic!() }\n",
    "tests/api.rs": "#[test] fn adds() {}\n",
}
PYTHON = {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "test_a.py": "def test_known_bad(): assert 0\ndef test_adds(): pass\n",
}
PHP = {
    ".gitignore": ".phpunit*\n",
    "CalcTest.php": "<?php class CalcTest extends PHPUnit\\Framework\\TestCase {\n"
    "function test_known_bad() { self::fail(); }\nfunction testAdds() { self::assertTrue(true); } }\n",
}


def go(failure):
    return {
        "go.mod": "module calc\n",
        "a_test.go": 'package calc\nimport "testing"\n'
        f"func Test_known_bad(t *testing.T) {{ {failure} }}\nfunc TestAdds(t *testing.T) {{}}\n",
    }


def npm(**scripts):
    return {**UNIT, "package.json": json.dumps({"scripts": scripts})}


def make(text, **more):
    return {**UNIT, "Makefile": text, **more}


def ci(first):
    return f"import os\nexit(any(os.system(suite) for suite in [{first!r}, 'sh more.sh']))\n"


def case(program, files, check, reason=None):
    return pytest.param(files, check, reason, marks=pytest.mark.needs(program), id=check)


@pytest.mark.parametrize(
    "files, check, reason",
    [
        case("sh", UNIT, "cd . && sh unit.sh"),
        case("sh", UNIT, "sh unit.sh && sh more.sh", "what follows 'sh unit.sh'"),
        case("sh", {"unit.sh": "echo 1..3; " + UNPLANNED}, "sh unit.sh", "its plan"),
        case("sh", {"unit.sh": UNPLANNED}, "sh ./unit.sh", LOST),
        case("python3", {**UNIT, "tap.py": ci("sh unit.sh")}, "python3 tap.py", LOST),
        case("python3", {**UNIT, "tap.py": ci("sh unit.sh")}, "python3 tap.py unit.sh", LOST),
        case("pytest", {**PYTHON, "ci.py": ci("pytest")}, "python3 ci.py", LOST),
        case("pytest", {**PYTHON, "t.sh": "set -e\n# All.\nexec pytest\n"}, "sh t.sh"),
        case(
            "pytest", {**PYTHON, "t.sh": "set -e\npytest\nlint\n"}, "sh ./t.sh", "follows 'pytest'"
        ),
        case("pytest", make("test: a\r\n\t@pytest -q\n\na:\n\ttrue\n", **PYTHON), "make -s test"),
        case(
            "sh",
            {"test_a.sh": TAP, "all.sh": "set -e\nsh test_a.sh\nsh test_b.sh\n"},
            "sh all.sh",
            LOST,
        ),
        case("cargo", CRATE, "cargo test --offline", "--no-fail-fast"),
        case("cargo", CRATE, "cargo test --offline --no-fail-fast"),
        case("pytest", PYTHON, "pytest"),
        case("pytest", {**PYTHON, "pytest.ini": "[pytest]\naddopts = -x\n"}, "pytest", "-x"),
        case("go", go("t.Fail()"), "go test ./..."),
        case("go", go("t.Fail()"), "go test -failfast ./...", "-failfast"),
        case("go", go("panic(1)"), "go test", "panic"),
        case("phpunit", PHP, "phpunit CalcTest.php"),
        case(
            "phpunit",
            {**PHP, "phpunit.xml": '<phpunit stopOnFailure="true"/>'},
            "phpunit CalcTest.php",
            "stopOnFailure in phpunit.xml",
        ),
        case("npm", npm(test="echo built && sh unit.sh"), "npm test"),
        case("npm", npm(test="sh unit.sh && eslint ."), "npm test", "what follows"),
        case("npm", npm(test="sh unit.sh", posttest="eslint ."), "npm -s test", "what follows"),
        case("make", make("test:\n\t@sh unit.sh\n"), "make test"),
        case("make", make("all:\n\ttrue\ntest: all\n\ttest \\\n\t1\n\tsh unit.sh\n"), "make test"),
        case("make", make("all:\n\ttrue\n"), "make && sh unit.sh"),
        case("make", make("test:\n\t@sh unit.sh\n\t@lint\n"), "make test", "follows 'sh unit.sh'"),
        case("make", make("T = a b\nall: $(T)\na:\n\tsh unit.sh\nb:\n\tlint\n"), "make", LOST),
        case("make", make("test: a\n\tlint\na:\n\tsh unit.sh\n"), "make test", LOST),
        case("make", make("test::\n\tsh unit.sh\ntest::\n\tlint\n"), "make test", LOST),
        case("make", make("test:\n\tsh unit.sh\nifndef A\n\tlint\nendif\n"), "make test", LOST),
        case("make", {"t/unit.sh": TAP, "t/Makefile": "a:\n\tsh unit.sh\n"}, "make -C t a"),
        case(
            "make",
            make("all:\n\ttrue\nunit:\n\tsh unit.sh\n"),
            "make && make unit",
            "follows 'make'",
        ),
        case("make", make("unit:\n\tsh unit.sh\n"), "make unit && lint", "follows 'make unit'"),
        case("make", make("test:\n\tsh unit.sh && lint\n"), "make test", "what follows"),
        case(
            "make",
            make("test:\n\t$(MAKE) -C t\n", **{"t/Makefile": "a:\n\tsh ../unit.sh\n\tlint\n"}),
            "make test",
            LOST,
        ),
    ],
)
def test_an_allowance_needs_a_whole_run(bare, files, check, reason):
    world = bare.init(files)
    agent = world.session()
    names = ("known_bad", "test_known_bad", "Test_known_bad")
    allowances = [word for name in names for word in ("--allow-failing", name)]
    agent.goal("Fix it", "--check", check, *allowances, judge=world.judge(ACHIEVED))
    reply = agent.claim()
    run = world.iterations()[1]["runs"][0]
    assert run["failed"] == 1 and run["failing"][0].endswith("known_bad")
    if reason:
        assert reason in run["cut_short"] and reply.blocked
    else:
        assert run["cut_short"] is None and world.state()[0] == "complete"


def test_known_failures_are_held_to_the_same_terms(bare):
    world = bare.init({**UNIT, "ci.py": ci("sh unit.sh")})
    agent = world.session()
    agent.goal("Fix it", "--check", "python3 ci.py", "--allow-known-failures", judge="checks")
    world.write("more.sh", "exit 1")
    assert agent.claim().blocked and LOST in world.iterations()[1]["runs"][0]["cut_short"]


def test_run_tells_what_could_be_allowed_and_what_was(world):
    world.init(UNIT)
    agent = "run", "--agent", "cmd:echo two >a.txt"
    words = "--judge", "checks", "--check", "sh unit.sh", "--max-claims", "1", "Fix it"
    shown = world.fails(*agent, *words, code=4)
    assert "you can allow them with `goalctl amend g1 --allow-known-failures`" in shown
    world.run("amend", "g1", "--allow-known-failures", "--max-claims", "2")
    done = world.run(*agent, "--goal", "g1")
    assert "allowed to fail: known_bad." in done.stderr
    assert "but for any failures that the user allows" in done.stdout
