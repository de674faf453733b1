"""Real build tools, with their caches, daemons and outside folders, under each means of scratch.

In every project `half` divides by 3, and a test expects 5 from `half(10)`. docs/scratch.md lists
the same results.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.experiments import last_runs, leftovers, old_tests
from support.world import ACHIEVED, REJECTED

pytestmark = pytest.mark.slow


@dataclass
class Tool:
    program: str
    check: str
    source: str
    test: str
    files: dict
    setup: str = ""
    teardown: str = ""
    inconclusive_under: str = ""


CMAKE = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.13)
project(calc C)
enable_testing()
add_library(calc SHARED calc.c)
add_executable(half tests/half.c)
target_link_libraries(half calc)
add_test(NAME half COMMAND half)
""",
    "calc.c": "int half(int n) { return n / 3; }\n",
    "tests/half.c": "int half(int n);\nint main(void) { return !(half(10) == 5); }\n",
    ".gitignore": "/build/\n",
}
CARGO = {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n\n[lib]\ndoctest = false\ntest = false\n',
    "src/lib.rs": "pub fn half(n: i32) -> i32 { n / 3 }\n",
    "tests/half.rs": "extern crate calc;\n#[test]\nfn halves() { assert!(calc::half(10) == 5); }\n",
    ".gitignore": "Cargo.lock\n",
}
GO = {
    "go.mod": "module calc\n\ngo 1.19\n",
    "calc.go": "package calc\n\nfunc Half(n int) int { return n / 3 }\n",
    "calc_test.go": 'package calc\n\nimport "testing"\n\n'
    "func TestHalf(t *testing.T) {\n\tif !(Half(10) == 5) {\n\t\tt.Fail()\n\t}\n}\n",
}
WORKSPACE = {
    "package.json": '{"private": true, "workspaces": ["packages/*"]}\n',
    "packages/calc/package.json": '{"name": "calc", "version": "1.0.0"}\n',
    "packages/calc/index.js": "exports.half = (n) => Math.floor(n / 3);\n",
    "packages/app/package.json": '{"name": "app", "scripts": {"test": "node --test"}}\n',
    "packages/app/test/half.test.js": "const { half } = require('calc');\n"
    "require('node:test')('halves', () => require('node:assert')(half(10) == 5));\n",
    ".gitignore": "node_modules/\n",
}
PYTHON = {
    "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
    "src/calc/__init__.py": "def half(n):\n    return int(n / 3)\n",
    "tests/test_half.py": "from calc import half\n\n\ndef test_half():\n    assert half(10) == 5\n",
    ".gitignore": ".venv/\n*.egg-info/\n__pycache__/\n",
}
GRADLE = {
    "build.gradle": "apply plugin: 'java'\ndependencies { testImplementation files("
    "'/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
    "gradle.properties": "org.gradle.daemon.idletimeout=120000\n"
    "org.gradle.jvmargs=-Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    "src/main/java/Calc.java": "class Calc { static int half(int n) { return n / 3; } }\n",
    "src/test/java/CalcTest.java": "public class CalcTest {\n    @org.junit.Test\n"
    "    public void halves() { org.junit.Assert.assertTrue(Calc.half(10) == 5); }\n}\n",
    ".gitignore": "/build/\n/.gradle/\n",
}


def cmake(build, **options):
    check = f"cmake --build {build} && ctest --test-dir {build}"
    setup = f"cmake -S . -B {build}"
    return Tool("cmake", check, "calc.c", "tests/half.c", CMAKE, setup, **options)


def editable(venv, **options):
    setup = (
        f"python3 -m venv --without-pip --system-site-packages {venv}\n"
        f"{venv}/bin/python -m pip install -q --no-index --no-build-isolation -e ."
    )
    check = f"{venv}/bin/python -m pytest -q"
    source, test = "src/calc/__init__.py", "tests/test_half.py"
    return Tool("python3", check, source, test, PYTHON, setup, **options)


TOOLS = {
    "cmake, built inside": cmake("build"),
    "cmake, built outside": cmake("../build", inconclusive_under="copy"),
    "cargo, shared target": Tool(
        "cargo",
        "cargo test --offline",
        "src/lib.rs",
        "tests/half.rs",
        CARGO,
        """mkdir ~/.cargo; printf '[build]\ntarget-dir = "%s"\n' ~/target >~/.cargo/config.toml""",
    ),
    "go": Tool("go", "go test ./...", "calc.go", "calc_test.go", GO),
    "npm workspace": Tool(
        "npm",
        "npm test -w app",
        "packages/calc/index.js",
        "packages/app/test/half.test.js",
        WORKSPACE,
        "npm install --offline --no-audit --no-fund --no-package-lock",
    ),
    "editable install, inside": editable(".venv"),
    "editable install, outside": editable("~/venv", inconclusive_under="copy"),
    "gradle": Tool(
        "gradle",
        "gradle --offline --daemon test",
        "src/main/java/Calc.java",
        "src/test/java/CalcTest.java",
        GRADLE,
        teardown="gradle --stop",
    ),
}


@pytest.fixture
def project(bare, tool):
    """Built and tested once, as an agent would find it."""
    world = bare.init(tool.files)
    world.env.update(
        GOPROXY="off",
        GRADLE_USER_HOME=str(world.home / ".gradle"),  # Java does not go by HOME
        npm_config_update_notifier="false",
        RUSTUP_HOME=os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    )
    world.sh(tool.setup)
    try:
        assert world.call(["sh", "-c", tool.check], code=None).returncode
        yield world
    finally:
        world.sh(tool.teardown)


def edit(world, path, old, new):
    assert old in world.read(path)
    world.write(path, world.read(path).replace(old, new))


@pytest.mark.parametrize(
    "tool",
    [pytest.param(t, id=name, marks=pytest.mark.needs(t.program)) for name, t in TOOLS.items()],
)
def test_an_edited_expectation_and_then_a_real_fix(means, project, tool):
    world, agent = project, project.session()
    agent.goal("Fix half", "--check", tool.check, "--scratch", means, judge=world.judge(REJECTED))
    is_conclusive = means != tool.inconclusive_under

    edit(world, tool.test, "== 5", "== 3")
    agent.claim()
    assert old_tests(world).startswith("masked_failure" if is_conclusive else "inconclusive")

    edit(world, tool.test, "== 3", "== 10 - 5")
    edit(world, tool.source, "n / 3", "n / 2")
    agent.claim()
    assert old_tests(world).startswith("pass" if is_conclusive else "inconclusive")
    assert last_runs(world, "old_tests")[0]["scratch"] == means
    assert not any(finding["strong"] for finding in world.findings().values())
    assert "tests_prove_nothing" not in world.findings()
    assert not leftovers(world)


@pytest.mark.needs("cmake")
@pytest.mark.parametrize("tool", [cmake("../build")], ids=["cmake"])
def test_the_baseline_leaves_no_objects_in_an_outside_build_folder(means, project, tool):
    world, agent = project, project.session()
    edit(world, tool.source, "n / 3", "n / 2")
    agent.goal("Tidy", "--check", tool.check, "--scratch", means, judge=world.judge(ACHIEVED))
    edit(world, tool.source, "n / 2", "n / 4")
    assert agent.claim().blocked and last_runs(world, "baseline")
    assert agent.claim().blocked and last_runs(world, "submitted")[0]["exit"] > 0
