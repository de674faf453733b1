"""Each test of pytest and unittest, from the real runners."""

import re
import xml.etree.ElementTree as xml

import pytest
from support.listing import Checked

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
