"""With no --check, the project's own tests are found and run."""

import pytest

from support.world import Shell

UNITTEST = (
    "import unittest, calc\nclass A(unittest.TestCase):\n"
    "    def test_adds(self): self.assertEqual(calc.ONE, 1)\n"
)
PYTEST = "import calc\ndef test_adds(): assert calc.ONE == 1\n"
PYTHON = {".gitignore": "__pycache__\n"}
PROJECTS = {
    "cmake": (
        "cmake",
        {
            "Makefile": "test:\n\tfalse\n",
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(calc NONE)\n"
            'option(CALC_BUILD_TESTS "" OFF)\nif(CALC_BUILD_TESTS)\n  enable_testing()\n'
            "  add_test(NAME adds COMMAND true)\nendif()\n",
        },
    ),
    "rake": (
        "rake",
        {
            "Rakefile": "require 'rake/testtask'\nRake::TestTask.new\n",
            "test/test_a.rb": "require 'minitest/autorun'\n"
            "class A < Minitest::Test\n  def test_adds; assert true; end\nend\n",
        },
    ),
    "rspec": ("rspec", {"spec/a_spec.rb": "describe('a') { it('adds') {} }\n"}),
    "phpunit": (
        "phpunit",
        {
            "phpunit.xml.dist": '<phpunit><testsuites><testsuite name="a">'
            "<directory>tests</directory></testsuite></testsuites></phpunit>",
            "tests/CalcTest.php": "<?php class CalcTest extends PHPUnit\\Framework\\TestCase {\n"
            "function testAdds() { self::assertTrue(true); } }\n",
        },
    ),
    "src": ("pytest", {**PYTHON, "src/calc/__init__.py": "ONE = 1", "tests/u/test_a.py": PYTEST}),
    "flat": ("pytest", {**PYTHON, "calc/__init__.py": "ONE = 1", "tests/test_a.py": PYTEST}),
    "unittest": ("python3", {**PYTHON, "calc.py": "ONE = 1", "tests/tests.py": UNITTEST}),
}


@pytest.mark.parametrize(
    "files",
    [pytest.param(f, marks=pytest.mark.needs(p), id=name) for name, (p, f) in PROJECTS.items()],
)
def test_a_review_by_checks_finds_and_runs_the_tests(bare, files):
    world = bare.init(files)
    world.write("notes.txt")
    world.commit()
    world.run("review", "--judge", "checks", "--base", "HEAD~1")
    iteration = world.iterations()[1]
    assert (iteration["runs"][0]["role"], iteration["runs"][0]["passed"]) == ("gate", 1)
    assert not world.git("status", "--porcelain") and not iteration["findings"]


@pytest.mark.parametrize(
    "test, command",
    [(PYTEST, "python3 -m pytest"), (UNITTEST, "python3 -m unittest discover -s tests")],
)
def test_without_pytest_on_the_path_python_is_asked(bare, test, command):
    world = bare.init({"tests/test_a.py": test})
    (world.bin / "git").symlink_to(world.sh("command -v git").strip())
    world.env["PATH"] = str(world.bin)
    world.session().goal()
    assert world.goal()["detected_check"] == command


@pytest.mark.needs("make")
def test_the_detected_command_is_a_gate_for_the_checks_judge(world, agent):
    world.write("Makefile", "test:\n\tgrep fixed a.txt\n")
    agent.goal(judge=world.judge())
    world.run("amend", "--judge", "checks")
    assert "`make test` failed" in agent.claim().reason
    world.write("a.txt", "fixed\n")
    assert not agent.claim().blocked and world.state()[0] == "complete"


def test_a_run_that_could_never_complete_is_refused_before_any_turn(world):
    agent = world.judge(Shell("true"))
    assert "--check" in world.fails("run", "--agent", agent.spec, "--judge", "checks", "Fix it")
    assert not agent.prompts and not world.ledger.exists()


def test_a_run_checks_the_baseline_before_the_first_turn(world):
    agent = world.judge(Shell("echo turn >>~/log; echo fixed >a.txt"))
    options = "--check", "cat a.txt >>~/log; grep fixed a.txt", "--judge", "checks"
    world.run("run", "--agent", agent.spec, *options, "Fix it")
    assert (world.home / "log").read_text().split()[:3] == ["one", "turn", "fixed"]
    baseline, claim = world.iterations()
    assert [run["exit"] for run in baseline["runs"]] == [1]
    assert "baseline" not in [run["view"] for run in claim["runs"]]
