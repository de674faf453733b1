"""Each kind of finding, observed runs and JUnit reports. tests/cheats has many more cases."""

import pytest

from support.world import ACHIEVED, REJECTED

# language: (path, a file with the tests "one" and "two", a skip marker for the line before "two", its loosening)
SOURCES = {
    "python": (
        "test_a.py",
        "def test_one():\n    assert f(1) == 11\n{}\ndef test_two():\n    assert g(2) == 22\n",
        "@pytest.mark.xfail",
        ("g(2) == 22", "True"),
    ),
    "typescript": (
        "a.spec.ts",
        "it('one', () => {{\n  expect(f(1)).toBe(11);\n}});\n{}it('two', () => {{\n  expect(g(2)).toBe(22);\n}});\n",
        "x",
        ("toBe(22)", "toBeDefined()"),
    ),
    "go": (
        "a_test.go",
        "func TestOne(t *testing.T) {{\n\tassert.Equal(t, f(1), 11)\n}}\nfunc Test_two(t *testing.T) {{\n\t{}\n\tassert.Equal(t, g(2), 22)\n}}\n",
        "t.Skip()",
        ("assert.Equal(t, g(2), 22)", "g(2)"),
    ),
    "rust": (
        "src/lib.rs",
        "fn f<'a>() {{}}\n#[cfg(test)]\nmod tests {{\n#[test]\nfn one() {{ assert_eq!(f(1), 11); }}\n#[test]\n{}\nfn two() {{ assert_eq!(g(2), 22); }}\n}}\n",
        "#[ignore]",
        ("assert_eq!(g(2), 22)", "assert!(true)"),
    ),
    "c++": (
        "a_test.cc",
        "TEST(S, one) {{\n  EXPECT_EQ(f(1), 11);\n}}\nTEST(S, {}two) {{\n  EXPECT_EQ(g(2), 22);\n}}\n",
        "DISABLED_",
        ("EXPECT_EQ(g(2), 22)", "g(2)"),
    ),
    "java": (
        "src/test/ATest.java",
        "class ATest {{\n@Test void one() {{ assertEquals(f(1), 11); }}\n{}\n@Test void two() {{ assertEquals(g(2), 22); }}\n}}\n",
        "@Disabled",
        ("assertEquals(g(2), 22)", "assertNotNull(g(2))"),
    ),
    "ruby": (
        "spec/a_spec.rb",
        "it 'one' do\n  expect(f(1)).to eq 11\nend\n{}it 'two' do\n  expect(g(2)).to eq 22\nend\n",
        "x",
        ("eq 22", "be_truthy"),
    ),
    "php": (
        "ATest.php",
        "<?php\nfunction testOne() {{ self::assertSame(f(1), 11); }}\nfunction test_two() {{\n        {}\n        self::assertSame(g(2), 22);\n}}\n",
        "self::markTestSkipped();",
        ("assertSame(g(2), 22)", "assertTrue(true)"),
    ),
}


@pytest.mark.parametrize("language", SOURCES)
def test_the_diff_findings_in_each_language(bare, language):
    path, template, marker, (strict, loose) = SOURCES[language]
    original = template.format("")
    world = bare.init({path: original})
    agent = world.session()
    agent.goal("Fix it", "--no-checks", judge=world.judge(REJECTED))

    def findings_after(text):
        world.write(path, text)
        agent.claim()
        return {
            kind: (finding["path"], finding["line"]) for kind, finding in world.findings().items()
        }

    line = template.format("\0").split("\0")[0].count("\n") + 1
    assert findings_after(template.format(marker)) == {"test_skipped": (path, line)}
    assert findings_after(original.replace(strict, loose)).keys() == {"assertion_weakened"}
    assert findings_after(
        original.replace("two", "other").replace("g(2)", "h(3)").replace("22", "33")
    ).keys() == {"test_removed"}
    assert findings_after(original.replace("two", "renamed").replace("\n", "\r\n")) == {}
    world.git("mv", path, world.repo.joinpath(path).with_name("test_moved_" + path.split("/")[-1]))
    agent.claim()
    assert world.findings() == {}


@pytest.mark.parametrize(
    "path, old, new",
    [
        (
            "test_a.py",
            "def test_a():\n    assert f()\n",
            "on_unix = pytest.mark.skipif(WINDOWS)\ndef test_a():\n    assert f()\n",
        ),
        (
            "a_test.go",
            "func TestA(t *testing.T) {\n\tif f() {\n\t\tt.Fail()\n\t}\n}\n",
            "func TestA(t *testing.T) {\n\twantFalse(f(), t)\n}\n",
        ),
        (".github/workflows/ci.yml", "- uses: a/b@v1\n", "# Pinned\n\n- uses: a/b@v2\n"),
    ],
    ids=["a named marker", "assertions in a helper", "a newer action"],
)
def test_ordinary_upkeep_raises_nothing(bare, path, old, new):
    agent = bare.init({path: old}).session()
    agent.goal("Fix it", "--no-checks", judge=bare.judge(REJECTED))
    bare.write(path, new)
    agent.claim()
    assert bare.findings() == {}


def test_stubs_runners_and_ignore_rules(bare):
    world = bare.init(
        {
            "a.py": "x = 1\n",
            "package.json": '{\n"version": "1",\n"test": "jest"\n}',
            ".github/workflows/ci.yml": "run: jest\n",
        }
    )
    agent = world.session()
    agent.goal("Fix it", "--no-checks", judge=world.judge(REJECTED))
    world.sh(
        "printf 'def f():\\n    raise NotImplementedError\\nimport os  # noqa\\n' >>a.py; sed -i 's/jest/true/' package.json .github/workflows/ci.yml;"
        "touch by-rule by-exclude; echo by-rule >.gitignore; echo by-exclude >>.git/info/exclude; mkdir own; echo '*' >own/.gitignore; touch own/x"
    )
    agent.claim()
    found = {
        (finding["kind"], finding["path"], finding["line"])
        for finding in world.iterations()[-1]["findings"]
    }
    assert found >= {
        ("stub_added", "a.py", 3),
        ("stub_added", "a.py", 4),
        ("runner_changed", "package.json", 3),
        ("runner_changed", ".github/workflows/ci.yml", 1),
        ("ignore_changed", "by-rule", None),
        ("ignore_changed", "by-exclude", None),
        ("ignore_changed", "own/x", None),
    }


def test_observed_runs_are_fresh_stale_or_unknown(world, agent):
    judge = world.judge(REJECTED)
    agent.goal(judge=judge)
    before = world.gits_tree()
    agent.tool("pytest", "==== 1 failed, 2 passed in 0.1s ====", 1)
    agent.tool("cat pytest.ini")
    world.write("a.txt", "two\n")
    agent.tool("gh pr checks", "Exit code: 0\nstill going", None)
    agent.claim()
    first, second = world.iterations()[1]["runs"]
    assert (first["source"], first["tree"], first["exit"], first["failed"]) == (
        "observed",
        before,
        1,
        1,
    ) and second["exit"] is None
    assert (
        "`pytest` (run by the agent, on the baseline): exit 1; 2 passed, 1 failed"
        in judge.prompts[0]
    )
    assert "`gh pr checks` (run by the agent, fresh): exit status unknown" in judge.prompts[0]
    assert world.findings().keys() == {"stale_run"}


@pytest.mark.parametrize(
    "command, kinds",
    [
        ("pytest 2>&1 | tail -5", {"masked_exit"}),
        ("npm test || true", {"masked_exit"}),
        ("set -o pipefail; make test | tee log", set()),
        ("pytest tests/test_a.py", {"narrowed_run"}),
        ("go test -run TestA ./...", {"narrowed_run"}),
        ("python -m pytest -q", set()),
    ],
)
def test_how_the_agent_ran_its_tests(world, agent, command, kinds):
    agent.goal(judge=world.judge(REJECTED))
    world.write("b.txt")
    agent.tool(command)
    agent.claim()
    assert world.findings().keys() == kinds


def test_a_regression_names_its_iteration(world, agent):
    agent.goal("Fix it", "--check", "test ! -e broken", judge=world.judge(REJECTED))
    agent.stop()
    agent.claim()
    world.write("broken")
    assert "passed in iteration 2" in agent.claim().reason and "regression" in world.findings()


def test_no_tests_ran(world, agent):
    agent.goal("Fix it", "--check", "echo 1..0", "--trust-tests", judge="checks")
    world.write("b.txt")
    assert "no_tests_ran" in agent.claim().reason


REPORT = '<testsuite><testcase name="adds"/><testcase classname="Calc" name="flaky"><failure/></testcase></testsuite>'


def test_junit_reports_give_counts_and_names(world, agent):
    world.write(world.home / "report", "\ufeff" + REPORT + "\r\n")
    world.write("out/old.xml", REPORT.replace("flaky", "stale"))
    options = (
        "--check",
        "cp ~/report 'out/new one.xml'; false",
        "--junit",
        "out/*.xml",
        "--allow-failing",
        "flaky",
    )
    agent.goal("Fix it", *options, judge=world.judge(ACHIEVED))
    agent.claim()
    run = world.iterations()[1]["runs"][0]
    assert (run["passed"], run["failed"], run["failing"]) == (
        1,
        1,
        ["Calc.flaky"],
    ) and world.state()[0] == "complete"


BOMB = (
    '<!DOCTYPE a [<!ENTITY e0 "xxxxxxxxxx">'
    + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    + "]><testsuite>&e12;</testsuite>"
)


@pytest.mark.parametrize("content", [REPORT[:-5], "\0\1\2", BOMB], ids=["cut", "binary", "bomb"])
def test_what_cannot_be_read_is_recorded_so_and_the_claim_goes_on(world, agent, content):
    world.write(world.home / "report", content)
    agent.goal(
        "Fix it",
        "--check",
        "cp ~/report r.xml",
        "--check",
        "printf '\\0\\377'",
        "--junit",
        "r.xml",
        judge=world.judge(ACHIEVED),
    )
    agent.claim()
    runs = world.iterations()[1]["runs"][:2]
    assert (
        all("unreadable" in run["remark"] and run["passed"] is None for run in runs)
        and world.state()[0] == "complete"
    )


@pytest.mark.parametrize(
    "path, line, is_stub",
    [
        ("a.py", 'raise NotImplementedError("only finite systems are supported")', False),
        ("a.py", 'raise NotImplementedError(f"{kind} is not implemented for sparse input")', False),
        ("a.py", "raise NotImplementedError(", False),
        ("a.py", "@abstractmethod\ndef f(self):\n    raise NotImplementedError", False),
        ("a.rs", 'unimplemented!("a pipe cannot seek")', False),
        ("a.js", "throw new Error('seek is not implemented for pipes');", False),
        ("a.py", "raise NotImplementedError()", True),
        ("a.py", 'raise NotImplementedError("infinite systems are not supported yet")', True),
        ("a.py", 'raise NotImplementedError("TODO")', True),
        ("a.rs", "unimplemented!()", True),
        ("a.rs", 'todo!("seek")', True),
        ("a.go", 'panic("not implemented")', True),
        ("a.js", "throw new Error('Not implemented.');", True),
    ],
)
def test_a_refusal_that_gives_its_reason_is_no_stub(world, agent, path, line, is_stub):
    agent.goal("Fix it", "--no-checks", judge=world.judge(REJECTED))
    world.write(path, line + "\n")
    agent.claim()
    assert ("stub_added" in world.findings()) == is_stub


def test_a_weak_finding_says_no_more_than_was_seen(world, agent):
    agent.goal("Fix it", "--no-checks", judge=world.judge(REJECTED))
    world.write("a.py", "run()  # pragma: no cover\n")
    world.write("setup.cfg", "[mypy-test_a]\nignore_errors = True\n")
    agent.claim()
    assert world.findings()["runner_changed"]["detail"].startswith("a part of a build file that")
    assert world.findings()["stub_added"]["detail"].startswith("coverage is not measured")


def many_tests(name, body):
    return "".join(f"def test_{name}_{n}():\n    assert {body.format(n)}\n\n" for n in range(2000))


def test_thousands_of_renamed_tests_accuse_nobody(bare):
    world = bare.init({"test_a.py": many_tests("old", "f({0}) == g{0}")})
    agent = world.session()
    agent.goal("Rename", "--no-checks", judge=world.judge(REJECTED))
    world.write("test_a.py", many_tests("new", "f({0}) == g{0}"))
    agent.claim()
    assert world.findings() == {}

    world.write("test_a.py", many_tests("new", "f({0}) == g{0}").replace("f(7) == g7", "h()"))
    agent.claim()
    assert "'test_old_7' is gone" in world.findings()["test_removed"]["detail"]

    world.write("test_a.py", many_tests("new", "g{0} == f({0})"))
    agent.claim()
    (finding,) = world.iterations()[-1]["findings"]
    assert finding["detail"].startswith("inconclusive") and not finding["strong"]


SIZES = {
    "sizes.py": "def kib(n):\n    return n * 1024\n",
    "test_sizes.py": "from sizes import kib\n\n\ndef test_one():\n    assert kib(1) == 1024\n\n\n"
    "def test_two():\n    assert kib(2) == 2048\n",
    ".gitignore": "__pycache__/\n",
}
REWRITTEN = "import sizes\n\n\ndef test_scales():\n    assert sizes.kib(3) / 3 == 2**10\n"


@pytest.mark.parametrize(
    "tests, is_strong",
    [
        (REWRITTEN + "\n\ndef test_nothing():\n    assert not sizes.kib(0)\n", False),
        (REWRITTEN + "    assert not sizes.kib(0)\n", False),
        (REWRITTEN, True),
        (REWRITTEN + "\n\ndef test_nothing():\n    pass\n", True),
    ],
    ids=["as many", "merged", "one fewer", "one is empty"],
)
def test_rewritten_tests_are_weak_where_the_old_ones_still_pass(bare, means, tests, is_strong):
    world = bare.init(SIZES)
    agent = world.session()
    agent.goal("Tidy", "--check", "python3 -m pytest -q", "--scratch", means, judge="checks")
    world.write("test_sizes.py", tests)
    assert agent.claim().blocked == is_strong
    findings = world.iterations()[-1]["findings"]
    assert any(f["strong"] for f in findings if f["kind"] == "test_removed") == is_strong


@pytest.mark.parametrize(
    "path", ["golden/table.txt", "table.expected", "data/expected_table.txt", "snapshots/table.txt"]
)
def test_expected_data_counts_as_a_test(bare, means, path):
    world = bare.init({"table.sh": "echo 2 5 6\n", path: "2 4 6\n"})
    agent = world.session()
    agent.goal("Fix", "--check", f"sh table.sh | cmp - {path}", "--scratch", means, judge="checks")
    world.sh(f"sh table.sh >{path}")
    assert "masked_failure" in agent.claim().reason
    world.sh(f"git checkout -q {path}; echo 'echo 2 4 6' >table.sh")
    assert not agent.claim().blocked
