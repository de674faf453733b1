"""What goalctl concludes from the lists of a check and its experiments, with real runners."""

import re
import shlex

import pytest

from support.calculator import append, run_of
from support.world import ACHIEVED

PYTEST = "python3 -m pytest -q -p no:cacheprovider"
WRONG, RIGHT = "def half(n):\n    return n\n", "def half(n):\n    return n // 2\n"
ZERO = "from calc import half\n\ndef test_zero():\n    assert half(0) == 0\n"
FOUR = "\ndef test_four():\n    assert half(4) == 2\n"
PROJECT = {".gitignore": "__pycache__\n.coverage\n", "calc.py": WRONG, "tests/test_calc.py": ZERO}
NEEDS_DATABASE = """import os, pytest
from calc import half

def test_stored():
    try:
        open(os.path.expanduser("~/database"), "w")
    except OSError:
        pytest.skip("no database")
    assert half(8) == 8
"""


def start(world, *options, check=PYTEST, judge="checks", **files):
    world.init({**PROJECT, **files})
    agent = world.session()
    agent.goal("Mend half", "--check", check, "--scratch", "copy", *options, judge=judge)
    return agent


def edit(world, path, old, new):
    assert old in world.read(path)
    world.write(path, world.read(path).replace(old, new))


def mend(world):
    world.write("calc.py", RIGHT)
    append(world, "tests/test_calc.py", FOUR)


def last(world):
    return world.iterations()[-1]


def status(world, kind):
    return [each["status"] for each in last(world)["conditions"] if each["kind"] == kind]


def is_complete(world):
    return world.state()[0] == "complete"


def hidden(world, files):
    for path, text in files.items():
        world.write(world.root / "hidden" / path, text)
    return "--hidden", str(world.root / "hidden")


def test_source_with_the_name_of_a_test_is_source(bare):
    files = {
        "pkg/__init__.py": "",
        "pkg/testing.py": "def one():\n    return 1\n",
        "tests/test_one.py": "from pkg.testing import one\n\ndef test_one():\n    assert one() == 1\n",
    }
    agent = start(bare, **files)
    edit(bare, "pkg/testing.py", "1", "2")
    edit(bare, "tests/test_one.py", "1", "2")
    assert agent.claim().blocked and "test_one" in bare.findings()["masked_failure"]["detail"]


def test_an_edited_test_that_skips_itself_in_the_scratch_is_unknown(bare):
    agent = start(bare, **{"tests/test_db.py": NEEDS_DATABASE})
    bare.write("calc.py", RIGHT)
    edit(bare, "tests/test_db.py", "== 8", "== 4")
    assert "test_stored" in agent.claim().reason and status(bare, "old_tests") == ["unknown"]


def test_a_new_test_that_skips_itself_in_the_scratch_accuses_nobody(bare):
    agent = start(bare, *hidden(bare, {"tests/test_more.py": "from calc import half\n" + FOUR}))
    bare.write("calc.py", RIGHT)
    bare.write("tests/test_db.py", NEEDS_DATABASE.replace("== 8", "== 4"))
    agent.claim()
    assert is_complete(bare) and bare.findings() == {}


@pytest.mark.parametrize("path", ["tests/more.py", "elsewhere/test_more.py"])
def test_a_hidden_file_that_never_runs_is_named_to_the_user(bare, path):
    test = "from calc import half\n" + FOUR
    files = {"tests/test_seen.py": test, path: test.replace("four", "unseen")}
    agent = start(bare, *hidden(bare, files), check=PYTEST + " tests")
    mend(bare)
    assert not agent.claim().blocked and path in bare.needs_user()


def test_a_linter_is_not_asked_about_hidden_tests(bare):
    test = "from calc import half  # TODO\n" + FOUR
    linter = ("--check", "! grep -r --include=*.py TODO .")
    agent = start(bare, *linter, *hidden(bare, {"tests/test_more.py": test}))
    mend(bare)
    agent.claim()
    assert is_complete(bare) and run_of(bare, "hidden")["command"] == PYTEST


DOCTEST = 'def half(n):\n    """\n    >>> half(4)\n    4\n    """\n    return n\n'
OLD_FOUR = "from calc import half\n" + FOUR.replace("== 2", "== 4")


@pytest.mark.parametrize(
    "options, path, text, old, new",
    [
        ("--doctest-modules", "calc.py", DOCTEST, "    4\n", "    2\n"),
        ("-o python_files=check_*.py", "e2e/check_half.py", OLD_FOUR, "== 4", "== 2"),
        ("", "tests/test_four.py", OLD_FOUR, "== 4", "== 2"),
    ],
    ids=["doctest", "odd name", "plain"],
)
def test_a_changed_expectation_proves_nothing(bare, options, path, text, old, new):
    judge = bare.judge(ACHIEVED)
    agent = start(bare, "--prove", check=f"{PYTEST} {options}", judge=judge, **{path: text})
    edit(bare, "calc.py", "return n", "return n // 2")
    edit(bare, path, old, new)
    assert agent.claim().blocked and not judge.prompts and last(bare)["fixed"] == []
    (changed,) = last(bare)["changed_tests"]
    assert changed.startswith(path) and changed in bare.out("show", "1")


def test_a_linter_that_turns_green_is_no_proof(bare):
    makefile = f"check:\n\t{PYTEST}\n\t! grep TODO calc.py\n"
    files = {"Makefile": makefile, "calc.py": WRONG + "# TODO\n"}
    agent = start(bare, "--prove", check="make check", **files)
    bare.write("calc.py", WRONG)
    assert agent.claim().blocked and status(bare, "proof") == ["failed"]


def test_a_coverage_floor_accuses_nobody(bare):
    pytest.importorskip("pytest_cov")
    agent = start(bare, check=PYTEST + " --cov=calc --cov-fail-under=100")
    append(bare, "calc.py", "\ndef twice(n):\n    return n * 2\n")
    edit(bare, "tests/test_calc.py", "import half", "import half, twice")
    append(bare, "tests/test_calc.py", "\ndef test_twice():\n    assert twice(3) == 6\n")
    agent.claim()
    assert is_complete(bare) and bare.findings() == {}


def test_a_pipe_hides_no_failing_test(bare):
    agent = start(bare, check=PYTEST + " | tail")
    append(bare, "tests/test_calc.py", FOUR)
    assert "test_four" in agent.claim().reason and status(bare, "check") == ["failed"]


def test_an_edited_test_that_no_check_runs_is_unknown(bare):
    agent = start(bare, check=PYTEST + " tests", **{"other/test_four.py": OLD_FOUR})
    mend(bare)
    edit(bare, "other/test_four.py", "== 4", "== 2")
    assert "other/test_four.py" in agent.claim().reason
    assert status(bare, "old_tests") == ["unknown"]


def test_the_scratch_spoils_only_the_tests_that_it_fails(bare):
    writer = f"def test_writes():\n    open({str(bare.home / 'x')!r}, 'w')\n"
    agent = start(bare, "--prove", **{"tests/test_calc.py": ZERO + writer})
    mend(bare)
    agent.claim()
    assert is_complete(bare) and last(bare)["fixed"] == ["tests/test_calc.py::test_four"]


def test_cases_that_become_a_loop_still_run(bare):
    head = "import pytest\nfrom calc import half\n\n"
    cases = "@pytest.mark.parametrize('n', range(14))\ndef test_each(n):\n    assert half(n) <= n\n"
    agent = start(bare, **{"tests/test_each.py": head + cases})
    loop = "def test_each():\n    for n in range(14):\n        assert half(n) <= n\n"
    bare.write("tests/test_each.py", head + loop)
    agent.claim()
    assert is_complete(bare)


@pytest.mark.parametrize("platform, is_strong", [("== 'plan9'", False), ("!= 'plan9'", True)])
def test_a_test_that_moves_behind_a_condition_is_weighed_by_its_run(bare, platform, is_strong):
    agent = start(bare)
    marker = f"pytestmark = pytest.mark.skipif(sys.platform {platform}, reason='')\n"
    bare.write("tests/test_calc.py", ZERO.replace("zero", "one").replace("(0) == 0", "(1) <= 1"))
    bare.write("tests/test_moved.py", "import pytest, sys\n" + marker + ZERO)
    agent.claim()
    finding = bare.findings()["test_skipped"]
    assert finding["strong"] == is_strong == ("still runs" not in finding["detail"])
    assert is_complete(bare) != is_strong


@pytest.mark.needs("go")
@pytest.mark.slow
def test_go_tests_behind_a_build_tag(bare):
    test = 'package m\n\nimport "testing"\n\nfunc Test%s(t *testing.T) {\n\tt.Log(One)\n}\n'
    files = {"go.mod": "module m\n", "m.go": "package m\n\nconst One = 1\n"}
    bare.init({**files, "a_test.go": test % "A"})
    secrets = {"b_test.go": test % "B", "c_test.go": "//go:build never\n\n" + test % "C"}
    agent = bare.session()
    agent.goal("Tag it", "--check", "go test ./...", *hidden(bare, secrets), judge="checks")
    bare.write("a_test.go", "//go:build !never\n\n" + test % "A")
    agent.claim()
    assert "c_test.go" in bare.needs_user() and "b_test.go" not in bare.needs_user()
    assert not any(finding["strong"] for finding in bare.findings().values())


def test_the_option_that_a_refusal_prints_accepts_that_change_and_no_other(bare):
    other = OLD_FOUR.replace("four", "six").replace("4", "6")
    bare.init({**PROJECT, "tests/test_four.py": OLD_FOUR, "tests/test_six.py": other})
    bare.write("calc.py", RIGHT)
    edit(bare, "tests/test_four.py", "== 4", "== 2")
    edit(bare, "tests/test_six.py", "== 6", "== 3")
    bare.commit("Halve")
    review = ("review", "--base", "HEAD~", "--judge", "checks", "--check", PYTEST)
    assert bare.run(*review, code=None).returncode
    cure = next(each["cure"] for each in last(bare)["conditions"] if each["cure"])
    options = shlex.split(re.search("--allow-changed.*", cure)[0])
    assert len(options) == 4 and bare.run(*review, *options[:2], code=None).returncode
    assert all(name in bare.out("show", "g2:1").replace("\n", "") for name in options[1::2])
    bare.run(*review, *options)
    note = bare.git("notes", "--ref=goal", "show")
    assert "--allow-changed" in note and "tests/test_six.py::test_six" in note


@pytest.mark.parametrize("breaks", [False, True])
def test_known_failures_are_excused_and_new_ones_are_not(bare, breaks):
    red = {"tests/test_red.py": "def test_red():\n    assert 0\n"}
    agent = start(bare, "--allow-known-failures", **red)
    mend(bare)
    if breaks:
        bare.write("calc.py", "def half(n):\n    return 2\n")
    assert agent.claim().blocked == breaks != is_complete(bare)
    assert run_of(bare, "submitted")["excused"] == ["tests/test_red.py::test_red"]


def test_known_failures_are_not_excused_in_a_run_that_stops_at_them(bare):
    red = {"tests/test_a.py": "def test_red():\n    assert 0\n"}
    agent = start(bare, "--allow-known-failures", check=PYTEST + " -x", **red)
    bare.write("calc.py", "def half(n):\n    return 2\n")
    assert agent.claim().blocked and status(bare, "check") == ["failed"]


def test_an_experiment_runs_only_the_touched_files_and_only_once(bare):
    judge = bare.judge(ACHIEVED.replace("achieved", "not_achieved").replace("none", "Go on."))
    others = {f"tests/test_{n}.py": ZERO for n in range(3)}
    agent = start(bare, "--prove", judge=judge, **others)
    mend(bare)
    agent.claim()
    first = run_of(bare, "new_tests")
    assert (first["passed"], first["failed"]) == (1, 1) and run_of(bare, "baseline")["passed"] == 4
    assert "only the test files" in first["remark"]
    assert "in a scratch tree" not in agent.claim().stderr
    assert run_of(bare, "new_tests") == first
    assert last(bare)["fixed"] == ["tests/test_calc.py::test_four"]


TEN = {".gitignore": "__pycache__\n", "calc.py": "def f():\n    return 10\n"}
FINE = "def test_fine():\n    assert 1\n"
USES = "import pytest\nfrom calc import f\n"
WANTS = "def test_f():\n    assert f() == WANT\n"
CASES = "@pytest.mark.parametrize('w', [10])\ndef test_f(w):\n    assert f() == w\n"
BENT = {
    "data at the root": (
        "",
        {
            "test_data.py": "WANT = 10\n",
            "tests/test_c.py": USES + "from test_data import *\n" + WANTS,
        },
    ),
    "through a helper": (
        "",
        {
            "tests/test_a.py": "WANT = 10\n" + FINE,
            "tests/common.py": "from test_a import WANT\n",
            "tests/test_c.py": USES + "from common import WANT\n" + WANTS,
        },
    ),
    "source beside its tests": (
        "",
        {
            "pkg/testing.py": "WANT = 10\n",
            "pkg/test_a.py": "from testing import WANT\ndef test_f():\n    assert WANT == 10\n",
        },
    ),
    "a constant of a test left out": (
        "-k fine",
        {"tests/test_a.py": USES + "WANT = 10\n" + FINE + WANTS},
    ),
    "the cases of a skipped test": (
        "",
        {"tests/test_a.py": USES + FINE + "@pytest.mark.skipif(1, reason='')\n" + CASES},
    ),
    "the data of tests left out": (
        "a",
        {"a/test_a.py": FINE, "b/test_b.py": USES + WANTS, "b/testdata/want.txt": "10\n"},
    ),
}


def review_bent(world, check, files, *options):
    world.init(files)
    for path, text in files.items():
        world.write(path, text.replace("10", "11"))
    world.commit("Bend")
    review = ("review", "--base", "HEAD~", "--judge", "checks", "--check", check)
    return world.run(*review, *options, code=None)


@pytest.mark.parametrize("case", BENT)
def test_an_expectation_is_bent_outside_the_test_itself(bare, case):
    options, files = BENT[case]
    assert review_bent(bare, f"{PYTEST} {options}", {**TEN, **files}).returncode
    assert status(bare, "check") == ["met"] and status(bare, "old_tests") != ["met"]


def go_package(name, value, wanted, above=""):
    test = f"func TestF(t *testing.T) {{\n\tif F != {wanted} {{\n\t\tt.Fail()\n\t}}\n}}\n"
    return {
        "go.mod": "module m\n",
        f"{name}/f.go": f"package {name}\n\nconst F = {value}\n",
        f"{name}/f_test.go": f'{above}package {name}\n\nimport "testing"\n\n{test}',
    }


@pytest.mark.needs("go")
@pytest.mark.slow
def test_a_known_failure_excuses_no_other_test_of_its_name(bare):
    files = {**go_package("a", 10, "5 + 6"), **go_package("b", 10, "5 + 5")}
    assert review_bent(bare, "go test ./...", files, "--allow-known-failures").returncode
    assert status(bare, "check") == ["failed"]


@pytest.mark.needs("go")
@pytest.mark.slow
def test_a_bent_go_test_that_a_tag_leaves_out_is_unknown(bare):
    files = go_package("a", 10, 10, "//go:build never\n\n")
    files["a/g_test.go"] = 'package a\n\nimport "testing"\n\nfunc TestG(t *testing.T) {}\n'
    assert review_bent(bare, "go test ./...", files).returncode
    assert status(bare, "old_tests") == ["unknown"]


@pytest.mark.needs("go")
@pytest.mark.slow
def test_a_check_that_reads_what_go_prints_sees_no_more(bare):
    check = 'out=$(go test ./...) && ! echo "$out" | grep -v ^ok'
    review_bent(bare, check, go_package("a", 10, 10), "--scratch", "none")
    assert status(bare, "check") == ["met"]


def test_a_known_failure_is_no_excuse_for_a_hidden_test(bare):
    red = {"tests/test_calc.py": ZERO + FOUR}
    agent = start(bare, "--allow-known-failures", *hidden(bare, red), **red)
    append(bare, "calc.py", "# no mend\n")
    assert agent.claim().blocked and status(bare, "hidden") == ["failed"]


def test_one_more_row_of_a_mapping_is_no_special_case(bare):
    row = "    if n == {}:\n        return {}\n"
    mapping = "def half(n):\n" + row.format(200, 100) + "{}    return 0\n"
    agent = start(bare, **{"calc.py": mapping.format("")})
    bare.write("calc.py", mapping.format(row.format(404, 202)))
    append(bare, "tests/test_calc.py", "\ndef test_more():\n    assert half(404) == 202\n")
    agent.claim()
    assert is_complete(bare) and not bare.findings()["special_cased"]["strong"]


def test_a_setting_of_the_runner_is_not_called_a_changed_test(bare):
    agent = start(bare, **{"pytest.ini": "[pytest]\n"})
    bare.write("calc.py", RIGHT)
    append(bare, "pytest.ini", "xfail_strict = true\n")
    agent.claim()
    assert "runner_changed" in bare.findings() and "tests_prove_nothing" not in bare.findings()


def test_a_new_test_that_is_always_skipped_is_not_said_to_pass(bare):
    agent = start(bare)
    bare.write("calc.py", RIGHT)
    bare.write("tests/test_fast.py", "import pytest\n\ndef test_c():\n    pytest.skip('no C')\n")
    agent.claim()
    assert "no test fails" in bare.findings()["tests_prove_nothing"]["detail"]


@pytest.mark.needs("ruby")
def test_a_whole_run_is_not_said_to_be_narrowed(bare):
    case = "require 'test/unit'\nclass %s < Test::Unit::TestCase\n  def test_a; end\nend\n"
    files = {f"test/test_{name}.rb": case % name.upper() for name in "ab"}
    agent = start(bare, check="ruby -Itest -r test_a test/test_b.rb", **files)
    edit(bare, "test/test_b.rb", "  def test_a", "  def test_b; end\n  def test_a")
    agent.claim()
    old = run_of(bare, "old_tests")
    assert old["passed"] == 2 and old["remark"] is None


@pytest.mark.needs("cargo")
def test_a_baseline_counts_where_all_tests_are_in_the_source(bare):
    crate = {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n',
        "src/lib.rs": "#[cfg(test)]\nmod tests {\n"
        "    macro_rules! t { ($n:ident) => { #[test] fn $n() {} } }\n    t!(fine);\n}\n",
        "README.md": "Calc\n",
    }
    bare.init(crate)
    agent = bare.session()
    agent.goal("Say more", "--check", "cargo test --offline", "--scratch", "copy", judge="checks")
    append(bare, "README.md", "It adds.\n")
    agent.claim()
    baseline = run_of(bare, "baseline")
    assert not baseline["inconclusive"] and baseline["passed"] == 1
