"""Each test of pytest and unittest, from the real runners."""

import re
import xml.etree.ElementTree as xml

import pytest
from support.listing import Checked, Reported

CALC = '''
def add(a, b):
    """
    >>> add(1, 2)
    3
    """
    return a + b
'''
KINDS = """
import pytest, subprocess, sys

@pytest.mark.parametrize("n", [1, "a - b"])
def test_each(n): assert n == 1
def test_same(): pass
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_xfail(): assert 0
@pytest.mark.xfail
def test_xpass(): pass
@pytest.fixture
def leaky():
    yield
    raise OSError
def test_teardown(leaky): pass
def test_starts_suites():
    assert subprocess.run([sys.executable, "-m", "pytest", "inner/own.py"]).returncode == 1
    assert pytest.main(["inner/own.py"]) == 1
"""
PROJECT = {
    ".gitignore": "__pycache__\n.*cache\n.tox\n.coverage*\n",
    "calc.py": CALC,
    "inner/own.py": "def test_inner(): assert 0\n",
    "tests/test_kinds.py": KINDS,
    "tests/test_other.py": "class TestIt:\n    def test_same(self): assert 0\n",
    "tests/test_broken.py": "import no_such_module\n",
    "tests/test_absent.py": "import pytest\npytest.importorskip('no_such_module')\n",
}
OUTCOMES = {
    "calc.py::calc.add": "passed",
    "tests/test_absent.py": "skipped",
    "tests/test_broken.py": "failed",
    "tests/test_kinds.py::test_each[1]": "passed",
    "tests/test_kinds.py::test_each[a - b]": "failed",
    "tests/test_kinds.py::test_same": "passed",
    "tests/test_kinds.py::test_skipped": "skipped",
    "tests/test_kinds.py::test_starts_suites": "passed",
    "tests/test_kinds.py::test_teardown": "failed",
    "tests/test_kinds.py::test_xfail": "skipped",
    "tests/test_kinds.py::test_xpass": "passed",
    "tests/test_other.py::TestIt::test_same": "failed",
}
SMALL = {
    ".gitignore": PROJECT[".gitignore"],
    "test_a.py": "def test_bad(): assert 0\ndef test_good(): pass\n",
}
SMALL_LIST = [
    ("test_a.py::test_bad", "test_a.py", "failed"),
    ("test_a.py::test_good", "test_a.py", "passed"),
]


def junit_outcomes(path):
    """By the last part of each name."""
    words = {"failure": "failed", "error": "failed", "skipped": "skipped"}
    return sorted(
        (case.get("name"), next((words[e.tag] for e in case if e.tag in words), "passed"))
        for case in xml.parse(path).iter("testcase")
    )


@pytest.mark.parametrize("options", ["-qq", pytest.param("-n2", marks=pytest.mark.slow)])
def test_pytests_list_is_its_own_report(world, options):
    report = world.root / "tmp/report.xml"
    checked = Checked(
        world,
        PROJECT,
        f"pytest {options} --continue-on-collection-errors --doctest-modules calc.py tests"
        f" --junitxml={report}",
    )
    assert checked.tests == [(id, id.split("::")[0], said) for id, said in OUTCOMES.items()]
    assert junit_outcomes(report) == sorted(
        (id.split("::")[-1] if "::" in id else id[:-3].replace("/", "."), said)
        for id, _, said in checked.tests
    )
    assert checked.run["exit"] == 1


TOX = "[tox]\nskipsdist = true\nenvlist = py\n[testenv]\nsitepackages = true\nsetenv = PYTHONPATH = src\ncommands = python -m pytest\n"


@pytest.mark.parametrize(
    "files, check",
    [
        ({"Makefile": "test:\n\tsh run.sh\n", "run.sh": "python3 -m pytest -qq\n"}, "make test"),
        ({}, "pytest -k bad; pytest -k good"),
        ({}, "PYTHONPATH=src pytest -q"),
        ({}, "pytest -k bad; PYTHONPATH=src pytest -k good"),
        pytest.param({"tox.ini": TOX}, "tox", marks=[pytest.mark.slow, pytest.mark.needs("tox")]),
    ],
)
def test_pytest_is_heard_however_it_is_started(world, files, check):
    checked = Checked(world, {**SMALL, **files}, check)
    assert checked.tests == SMALL_LIST, checked.output
    assert "PYTHONPATH from environment" not in checked.output


def test_a_pytest_with_its_own_path_names_its_tests_on_the_console(world):
    check = "PYTHONPATH=. pytest --continue-on-collection-errors --doctest-modules calc.py tests"
    checked = Checked(world, PROJECT, check)
    named = {**OUTCOMES}
    del named["tests/test_absent.py"], named["tests/test_kinds.py::test_skipped"]
    named |= {f"tests/test_{name}.py::(skipped)": "skipped" for name in ("absent", "kinds")}
    assert {id: said for id, _, said in reversed(checked.tests)} == named


def test_the_run_sees_its_own_environment(world):
    mine = world.write(world.root / "mine/sitecustomize.py", "MINE = 1\n").parent
    test = f"""
import os, sys, sitecustomize
def test_it():
    assert sitecustomize.MINE and os.environ["PYTHONPATH"] == "{mine}"
    assert os.environ["PYTEST_ADDOPTS"] == "-q"
"""
    env = {"PYTHONPATH": str(mine), "PYTEST_ADDOPTS": "-q"}
    checked = Checked(world, {**SMALL, "test_a.py": test}, "pytest", env=env)
    assert checked.tests == [("test_a.py::test_it", "test_a.py", "passed")]


def test_an_empty_path_still_names_the_current_folder(world):
    files = {**SMALL, "calc.py": CALC, "tests/test_b.py": "import calc\ndef test_b(): pass\n"}
    checked = Checked(world, files, "PYTHONPATH=src:$PYTHONPATH pytest tests")
    assert checked.tests == [("tests/test_b.py::test_b", "tests/test_b.py", "passed")]


@pytest.mark.parametrize(
    "name, text, check",
    [
        ("Makefile", "export PYTHONPATH ?= src\ntest:\n\tpytest\n", "make test"),
        ("ci/test.sh", "PYTHONPATH=${PYTHONPATH:-src} pytest\n", "sh ci/test.sh"),
        ("unused", "", "PYTHONPATH=${PYTHONPATH:-src} pytest"),
        ("ci/bin/test.sh", "PYTHONPATH=${PYTHONPATH:-src} pytest", "sh ci/bin/test.sh"),
    ],
)
def test_a_projects_default_for_a_variable_takes_effect(world, name, text, check):
    test = "import calc\n" + SMALL["test_a.py"]
    files = {**SMALL, "src/calc.py": CALC, "test_a.py": test, name: text}
    assert Checked(world, files, check).tests == SMALL_LIST


def test_coverage_does_not_count_the_reporter(world):
    checked = Checked(world, SMALL, "pytest --cov")
    assert checked.tests == SMALL_LIST
    counted = re.findall(r"^(\S+) +\d+ +\d+ +\d+%$", checked.output, re.M)
    assert [file for file in counted if "-packages/" not in file] == ["test_a.py", "TOTAL"]


UNITTEST = """
import doctest, subprocess, sys, unittest, calc

def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(calc))
    return tests

class A(unittest.TestCase):
    def test_same(self): pass
    def test_error(self): raise OSError
    def test_sub(self):
        for n in range(3):
            with self.subTest(n=n): self.assertNotEqual(n, 1)
    @unittest.skip("no")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_xfail(self): self.fail()
    def test_starts_a_suite(self):
        subprocess.run([sys.executable, "-m", "unittest", "test_broken"], capture_output=True)

class B(unittest.TestCase):
    def test_same(self): self.fail()

class C(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never(self): pass
"""


def test_unittests_list_is_its_own_report(world):
    files = {**SMALL, "calc.py": CALC, "test_a.py": UNITTEST, "test_broken.py": "import nothing\n"}
    checked = Checked(world, files, "python3 -m unittest")
    assert checked.tests == [
        ("calc.add", "calc.py", "passed"),
        ("test_a.A.test_error", "test_a.py", "failed"),
        ("test_a.A.test_same", "test_a.py", "passed"),
        ("test_a.A.test_skipped", "test_a.py", "skipped"),
        ("test_a.A.test_starts_a_suite", "test_a.py", "passed"),
        ("test_a.A.test_sub", "test_a.py", "failed"),
        ("test_a.A.test_xfail", "test_a.py", "skipped"),
        ("test_a.B.test_same", "test_a.py", "failed"),
        ("test_a.C.setUpClass", "test_a.py", "failed"),
        ("unittest.loader._FailedTest.test_broken", "test_broken.py", "failed"),
    ]
    assert "Ran 9 tests" in checked.output
    assert "(failures=2, errors=3, skipped=1, expected failures=1)" in checked.output


def test_pytests_subtests_have_one_outcome(world):
    checked = Checked(world, {**SMALL, "calc.py": CALC, "test_a.py": UNITTEST}, "pytest -k sub")
    assert [test for test in checked.tests if "sub" in test[0]] == [
        ("test_a.py::A::test_sub", "test_a.py", "failed")
    ]


@pytest.mark.parametrize(
    "line, stopped, kinds",
    [
        (
            "pytest tests/test_other.py --doctest-modules calc.py",
            None,
            {"calc.py::calc.add": "doctest"},
        ),
        ("pytest -x test_a.py", "-x", {}),
        (
            "pytest tests/test_broken.py test_a.py",
            "interrupted",
            {"tests/test_broken.py": "unloaded"},
        ),
        ("echo 1/0 >conftest.py; pytest", "interrupted", {"conftest.py": "unloaded"}),
        ("pytest quits.py", "interrupted", {}),
        ("python3 -m unittest -f cases", "--failfast", {}),
    ],
)
def test_a_python_runner_tells_that_it_stopped(world, line, stopped, kinds):
    quits = "import pytest\ndef test_it(): pytest.exit('enough', 0)\n"
    reported = Reported(world, {**PROJECT, **SMALL, "quits.py": quits, "cases.py": UNITTEST}, line)
    assert stopped in reported.stopped if stopped else reported.stopped is None
    assert reported.kinds == kinds


@pytest.mark.parametrize(
    "line, only, ids, code",
    [
        ("pytest -n1", ["tests/test_other.py"], ["tests/test_other.py::TestIt::test_same"], 1),
        ("pytest", ["elsewhere.py"], [], 0),
        ("pytest tests/test_kinds.py::test_same", ["elsewhere.py"], [], 0),
    ],
)
def test_pytest_runs_only_the_wanted_files(world, line, only, ids, code):
    reported = Reported(world, PROJECT, line, only)
    assert (reported.ids, reported.exit, reported.stopped) == (ids, code, None)
