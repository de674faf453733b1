"""Each test of the runners that print them or write reports, by running those runners."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.listing import Checked

needs, slow = pytest.mark.needs, pytest.mark.slow


def outcomes(checked):
    return [(name, outcome) for name, _, outcome in checked.tests]


def in_reports(paths, spelling):
    def outcome(case):
        if case.find("failure") is not None or case.find("error") is not None:
            return "failed"
        skipped = case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")
        return "skipped" if skipped else "passed"

    cases = [case for path in paths for case in ElementTree.parse(path).iter("testcase")]
    return sorted((spelling.format(**case.attrib), outcome(case)) for case in cases)


PERL = """use Test::More;
ok 1, 'twice' for 1..2;
subtest parse => sub { ok 1, 'full'; ok 0, 'empty'; done_testing };
SKIP: { skip 'later', 1 }
TODO: { local $TODO = 'soon'; ok 0, 'rounds' }
done_testing;
"""


@needs("prove")
@pytest.mark.parametrize("check", ["perl t/a.t", "make test"])
def test_tap(bare, check):
    checked = Checked(bare, {"t/a.t": PERL, "Makefile": "test:\n\tprove -v t\n"}, check)
    assert outcomes(checked) == [
        ("(unnamed)", "skipped"),
        ("parse > empty", "failed"),
        ("parse > full", "passed"),
        ("rounds", "skipped"),
        ("twice", "passed"),
        ("twice", "passed"),
    ]


def test_a_check_with_more_tests_than_a_list_takes_still_counts(bare):
    checked = Checked(bare, {"a": ""}, "seq -f 'ok %.0f - a' 250001")
    assert (checked.tests, checked.run["passed"], bare.state()[0]) == (None, 250001, "complete")


GO_PARSE = """package a
import ("fmt"; "testing")
func TestParse(t *testing.T) {
    for name, ok := range map[string]bool{"empty": false, "one two": true, "full": true} {
        ok := ok
        t.Run(name, func(t *testing.T) { t.Parallel(); if !ok { t.Error("no") } })
    }
}
func TestSame(t *testing.T) { fmt.Print("no line end"); t.Log("\\n--- FAIL: TestSame (0.00s)") }
func TestLater(t *testing.T) { t.Skip() }
"""
GO_OWN = """package b
import "testing"
func TestSame(t *testing.T) { t.Run("x", func(t *testing.T) { t.Fail() }); t.Error("its own") }
"""
GO = {"go.mod": "module m\ngo 1.19\n", "a/a_test.go": GO_PARSE}


@pytest.fixture
def go(bare, tmp_path_factory):
    bare.env.update(GOPROXY="off", GOCACHE=str(tmp_path_factory.getbasetemp() / "go-cache"))
    return bare


@needs("go")
def test_go_through_a_makefile_with_flags_of_its_own(go):
    files = {
        "b/b_test.go": GO_OWN,
        "c/c_test.go": "package c\nvar _ = missing\n",
        "Makefile": "test:\n\tgo build $(GOFLAGS) ./a\n\tgo test $(GOFLAGS) ./...\n",
        "a/a.go": "package a\n",
    }
    checked = Checked(go, GO | files, "make test")
    told = go.call("go test -json ./a ./b".split(), code=1).stdout.splitlines()
    names = {"pass": "passed", "fail": "failed", "skip": "skipped"}
    own = {
        (event["Test"], "{0}/{0}_test.go".format(event["Package"][2:]), names[event["Action"]])
        for event in map(json.loads, told)
        if "Test" in event and event["Action"] in names
    }
    # Go's own JSON loses the result that follows an open line.
    own = {test for test in own if test[:2] != ("TestSame", "a/a_test.go")}
    own |= {("TestSame", "a/a_test.go", "passed"), ("m/c", None, "failed")}
    own.remove(("TestParse", "a/a_test.go", "failed"))
    assert checked.tests == sorted(own) and len(own) == 8


@needs("go")
@pytest.mark.parametrize("is_stored", [False, True])
def test_go_keeps_the_users_flags_and_builds_in_silence(go, is_stored):
    tagged = '//go:build mine\npackage a\nimport "testing"\nfunc TestMine(t *testing.T) {}\n'
    if is_stored:
        go.sh("go env -w GOFLAGS=-tags=mine")
    else:
        go.env["GOFLAGS"] = "-tags=mine"
    files = {"go.mod": GO["go.mod"], "a_test.go": tagged, "a.go": f"package a // {go.root}\n"}
    checked = Checked(go, files, "go build . && go vet . && go test")
    assert checked.tests == [("TestMine", "a_test.go", "passed")]
    assert checked.output.startswith("=== RUN")


@needs("go")
def test_allowing_a_subtest_excuses_no_sibling(go):
    allowed = "--allow-failing", "TestParse/empty"
    Checked(go, GO, "go test ./...", *allowed)
    assert go.state()[0] == "complete"
    go.write("a/a_test.go", GO_PARSE.replace('"full": true', '"full": false'))
    done = go.run(
        "review", "--judge", "checks", "--check", "go test ./...", *allowed, "Work", code=None
    )
    assert done.returncode and "TestParse/full" in done.stdout + done.stderr


@needs("go")
def test_a_go_test_has_its_file_in_a_scratch_too(go, means):
    old = 'package a\nimport "testing"\nfunc TestOld(t *testing.T) {}\n'
    go.init({"go.mod": GO["go.mod"], "a.go": "package a\nconst N = 1\n", "old_test.go": old})
    go.write("a.go", "package a\nconst N = 2\n")
    go.write("new_test.go", old.replace("Old", "New").replace("{}", "{ if N != 2 { t.Fail() } }"))
    options = "--judge", "checks", "--prove", "--scratch", means, "--check", "go test ./..."
    go.run("review", *options, "Work")
    runs = go.iterations()[-1]["runs"]
    [number] = [n for n, run in enumerate(runs, 1) if run["failing"]]
    tests = go.json("show", "1", "--tests", str(number))["tests"]
    assert {test["id"]: test["file"] for test in tests} == {
        "TestNew": "new_test.go",
        "TestOld": "old_test.go",
    }


CARGO = {
    ".gitignore": "/target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "/// ```\n/// assert_eq!(calc::one(), 1);\n/// ```\npub fn one() -> i32 { 1 }\n"
    "#[test] fn same() {}\n#[test] #[should_panic] fn panics() { panic!() }\n"
    '#[test] #[ignore = "slow"] fn later() {}\n',
    "tests/it/main.rs": "mod deep;\n#[test] fn same() { panic!() }\n",
    "tests/it/deep.rs": "#[test] fn down() {}\n",
    "check.sh": "cargo test --offline --no-fail-fast\n",
}


@needs("cargo")
def test_cargo_through_a_script(bare):
    assert Checked(bare, CARGO, "sh check.sh").tests == [
        ("deep::down", "tests/it/deep.rs", "passed"),
        ("later", None, "skipped"),
        ("panics", None, "passed"),
        ("same", None, "passed"),
        ("same", "tests/it/main.rs", "failed"),
        ("src/lib.rs - one", "src/lib.rs", "passed"),
    ]


@needs("cargo")
def test_a_crate_that_does_not_compile_stands_for_its_tests(bare):
    checked = Checked(bare, CARGO | {"src/lib.rs": "fn"}, "cargo test --offline")
    assert checked.tests == [("calc", None, "failed")]


CMAKE = """cmake_minimum_required(VERSION 3.21)
project(calc NONE)
enable_testing()
add_test(NAME "adds up" COMMAND true)
add_test(NAME divides COMMAND false)
add_test(NAME rounds COMMAND sh -c "exit 77")
add_test(NAME off COMMAND true)
set_tests_properties(rounds PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(off PROPERTIES DISABLED ON)
"""


@needs("cmake")
@pytest.mark.parametrize("run", ["cd build && ctest -j2 {}", "make -C build test ARGS='{}'"])
def test_ctest(bare, run):
    check = "cmake -B build && " + run.format("--output-junit own.xml")
    checked = Checked(bare, {"CMakeLists.txt": CMAKE, ".gitignore": "build\n"}, check)
    assert outcomes(checked) == in_reports([bare.repo / "build/own.xml"], "{name}")
    assert len(checked.tests) == 4


MESON = """project('calc')
sh = find_program('sh')
foreach name, code : {'adds up': '0', 'divides': '1', 'rounds': '77'}
  test(name, sh, args: ['-c', 'exit ' + code], suite: 'unit')
endforeach
test('known', sh, args: ['-c', 'false'], should_fail: true)
test('known', sh, args: ['-c', 'true'])
"""


@needs("meson")
@pytest.mark.parametrize("run", ["meson test -C build -v", "ninja -C build test"])
def test_meson(bare, run):
    files = {"meson.build": MESON, ".gitignore": "build\n"}
    checked = Checked(bare, files, f"meson setup build && {run}")
    names = {"OK": "passed", "FAIL": "failed", "SKIP": "skipped", "EXPECTEDFAIL": "skipped"}
    own = map(json.loads, bare.read("build/meson-logs/testlog.json").splitlines())
    assert outcomes(checked) == sorted((test["name"], names[test["result"]]) for test in own)


CMOCKA = """#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
static void adds(void **state) {}
static void divides(void **state) { fail(); }
static void rounds(void **state) { skip(); }
static void unready(void **state) {}
static int refuse(void **state) { return 1; }
int main(void) {
    const struct CMUnitTest tests[] = { cmocka_unit_test(adds), cmocka_unit_test(divides),
        cmocka_unit_test(rounds), cmocka_unit_test_setup(unready, refuse) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
"""


@needs("cc")
def test_cmocka(bare):
    check = "cc t.c $(pkg-config --cflags --libs cmocka) && ./a.out"
    assert outcomes(Checked(bare, {"t.c": CMOCKA, ".gitignore": "a.out\n"}, check)) == [
        ("adds", "passed"),
        ("divides", "failed"),
        ("rounds", "skipped"),
        ("unready", "failed"),
    ]


GTEST = """#include <gtest/gtest.h>
TEST(Calc, Adds) { printf("no line end"); }
TEST(Calc, Rounds) { GTEST_SKIP(); }
struct Odd : testing::TestWithParam<int> {};
TEST_P(Odd, Is) { EXPECT_TRUE(GetParam() % 2); }
INSTANTIATE_TEST_SUITE_P(Small, Odd, testing::Values(1, 2));
"""


@slow
@needs("c++")
def test_googletest(bare):
    build = "c++ -std=c++17 t.cc $(pkg-config --cflags --libs gtest_main)"
    files = {"t.cc": GTEST, "Makefile": f"test:\n\t{build.replace('$', '$$')}\n\t./a.out\n"}
    files[".gitignore"] = "a.out\n*.xml\n"
    checked = Checked(bare, files, "GTEST_OUTPUT=xml:own.xml make test")
    assert outcomes(checked) == in_reports([bare.repo / "own.xml"], "{classname}.{name}")
    assert len(checked.tests) == 4


JAVA_FILE = "app/src/test/java/calc/CalcTest.java"
JAVA = """package calc;
import org.junit.*;
import org.junit.runners.Parameterized;
@org.junit.runner.RunWith(Parameterized.class)
public class CalcTest {
    @Parameterized.Parameters public static Object[] all() { return new Object[] { 1, 2 }; }
    @Parameterized.Parameter public int n;
    @Test public void odd() { Assert.assertEquals(1, n % 2); }
    @Test @Ignore public void later() {}
}
"""
DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")


def plugin(name):
    folder = DEBIAN_REPOSITORY / f"org/apache/maven/plugins/maven-{name}-plugin"
    if not folder.exists():
        pytest.skip(f"Debian's {folder.name} is not installed")
    newest = max(os.listdir(folder), key=lambda version: [int(n) for n in version.split(".")])
    return f"<plugin><artifactId>{folder.name}</artifactId><version>{newest}</version></plugin>"


@pytest.fixture
def java(bare):
    bare.env["JAVA_TOOL_OPTIONS"] = f"-XX:TieredStopAtLevel=1 -Duser.home={bare.home}"
    bare.env["GRADLE_USER_HOME"] = str(bare.home / ".gradle")
    return bare


@slow
@needs("mvn")
def test_maven_in_a_folder_below(java):
    pom = (
        "<project><modelVersion>4.0.0</modelVersion><groupId>calc</groupId>"
        "<artifactId>calc</artifactId><version>1</version><properties>"
        "<maven.compiler.source>8</maven.compiler.source>"
        "<maven.compiler.target>8</maven.compiler.target></properties><dependencies><dependency>"
        "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>"
        "</dependency></dependencies><build><plugins>"
        + "".join(map(plugin, ["resources", "compiler", "surefire"]))
        + "</plugins></build></project>"
    )
    files = {"app/pom.xml": pom, JAVA_FILE: JAVA, ".gitignore": "target\n"}
    check = f"cd app && mvn -o -q -Dmaven.repo.local={DEBIAN_REPOSITORY} test"
    checked = Checked(java, files, check)
    reports = java.repo.glob("app/target/surefire-reports/*.xml")
    assert outcomes(checked) == in_reports(reports, "{classname}.{name}"), checked.output
    assert [file for _, file, _ in checked.tests] == [JAVA_FILE] * 4

    java.write(JAVA_FILE, "class")
    java.run("review", "--judge", "checks", "--scratch", "none", "--check", check, "Go", code=None)
    run = java.iterations(2)[-1]["runs"][0]
    assert (run["passed"], run["failing"]) == (0, ["calc"])


@slow
@needs("gradle")
def test_gradle_through_make(java):
    files = {
        "app/build.gradle": "apply plugin: 'java'\ndependencies { testImplementation files("
        "'/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
        JAVA_FILE: JAVA,
        "Makefile": "test:\n\tcd app && gradle --offline --no-daemon test\n",
        ".gitignore": "build\n.gradle\n",
    }
    checked = Checked(java, files, "make test")
    reports = java.repo.glob("app/build/test-results/test/*.xml")
    assert outcomes(checked) == in_reports(reports, "{classname} > {name}"), checked.output
    assert [file for _, file, _ in checked.tests] == [JAVA_FILE] * 4


REPORT = '<testsuite name="s"><testcase classname="C" name="{}" file="c.py"/></testsuite>'


def test_a_report_of_an_earlier_run_is_never_read(bare):
    folder = "build/test-results/test"
    bare.write(f"{folder}/TEST-old.xml", REPORT.format("old"))
    files = {"build.gradle": "", "new.xml": REPORT.format("new()"), ".gitignore": "build\n"}
    checked = Checked(bare, files, f"sleep 0.05; cp new.xml {folder}/TEST-new.xml")
    assert checked.tests == [("C > new", None, "passed")]


def test_a_report_that_the_user_names_gives_the_list(bare):
    files = {"c.py": "", "report": REPORT.format("adds"), ".gitignore": "*.xml\n"}
    checked = Checked(bare, files, "cp report out.xml", "--junit", "out.xml")
    assert checked.tests == [("C.adds", "c.py", "passed")]
