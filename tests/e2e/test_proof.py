"""Tests that prove a change, hidden tests, flaky gates, and a baseline that can no longer run."""

import os

import pytest

from support.calculator import BROKEN, CHECK, MENDED, NEGATIVE, append, calculator, run_of, views
from support.world import ACHIEVED, REJECTED, squeezed

TESTS = "tests/test_abs.sh"
SECRET = "31337313373133"  # too long for a hash to hold by chance
HIDDEN = f'expect large "$(abs -{SECRET})" {SECRET}\n'


@pytest.fixture
def project(bare):
    return calculator(bare)


def start(world, *options, judge="checks"):
    agent = world.session()
    agent.goal("abs(-1) must be 1", *CHECK, *options, judge=judge)
    return agent


def fixed(world):
    return world.iterations()[-1]["fixed"]


def test_a_new_test_that_fails_on_the_old_code_is_named_first(project, means):
    judge = project.judge(ACHIEVED)
    agent = start(project, "--prove", "--scratch", means, judge=judge)
    project.write("calc.sh", MENDED)
    append(project, TESTS, NEGATIVE + 'expect two "$(abs 2)" 2\n')
    assert not agent.claim().blocked and fixed(project) == ["negative"]
    assert ("new_tests", 1) in views(project) and project.findings() == {}
    assert "negative" in judge.prompts[0] and "negative" in project.out("show", "1")


def test_an_old_test_that_now_passes_is_proof_too(bare, means):
    world = calculator(bare, **{"tests/test_more.sh": NEGATIVE})
    agent = start(world, "--prove", "--scratch", means)
    world.write("calc.sh", MENDED)
    assert not agent.claim().blocked and fixed(world) == ["negative"]


@pytest.mark.parametrize("proves", [[], ["--prove"]])
def test_a_new_test_that_misses_the_change_proves_nothing(project, means, proves):
    agent = start(project, *proves, "--scratch", means)
    project.write("calc.sh", MENDED)
    append(project, TESTS, 'expect two "$(abs 2)" 2\n')
    reply = agent.claim()
    assert not project.findings()["tests_prove_nothing"]["strong"] and fixed(project) == []
    assert ("no test fails without the change" in reply.reason) == bool(proves) == reply.blocked


@pytest.mark.parametrize(
    "edit",
    [
        "sed -i /negative/d tests/test_more.sh",
        "sed -i 's/ 1$/ -1/' tests/test_more.sh",
        "sed -i 's/ 1$/ -1/' tests/test_more.sh; echo '# Tidied.' >>calc.sh",
    ],
)
def test_a_failing_test_that_was_removed_or_bent_is_no_proof(bare, means, edit):
    world = calculator(bare, **{"tests/test_more.sh": NEGATIVE})
    agent = start(world, "--prove", "--trust-tests", "--scratch", means)
    world.sh(edit)
    assert "--prove" in agent.claim().reason and fixed(world) == []


def test_where_tests_have_no_names_the_exit_status_serves(bare, means):
    world = bare.init({"calc.sh": BROKEN, "test.sh": ". ./calc.sh; [ $(abs 1) = 1 ]\n"})
    agent = start(world, "--prove", "--scratch", means)
    world.write("calc.sh", MENDED)
    append(world, "test.sh", "[ $(abs -1) = 1 ]\n")
    assert not agent.claim().blocked and fixed(world) == []


@pytest.mark.slow
@pytest.mark.needs("cargo")
@pytest.mark.parametrize("name, names", [("size", ["tests::negative"]), ("magnitude", [])])
def test_tests_inside_a_rust_source_file(bare, means, name, names):
    source = (
        "pub fn size(x: i32) -> i32 {{\n    {}\n}}\n\n#[cfg(test)]\nmod tests {{\n"
        "    #[test]\n    fn positive() {{\n        assert_eq!(super::size(1), 1);\n    }}\n{}}}\n"
    )
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\n'
    files = {"Cargo.toml": manifest, "src/lib.rs": source.format("x", "")}
    world = bare.init({**files, ".gitignore": "target/\nCargo.lock\n"})
    agent = world.session()
    judge = world.judge(ACHIEVED)
    check = "cargo test --offline --lib"
    agent.goal("Fix it", "--check", check, "--prove", "--scratch", means, judge=judge)
    test = f"    #[test]\n    fn negative() {{\n        assert_eq!(super::{name}(-1), 1);\n    }}\n"
    alias = "pub use size as magnitude;\n" if name == "magnitude" else ""
    world.write("src/lib.rs", alias + source.format("x.abs()", test))
    assert not agent.claim().blocked and fixed(world) == names
    assert ("do not compile" in squeezed(judge.prompts[0])) == (not names)


@pytest.fixture
def hidden(project):
    return project.write(project.root / "held out/tests/test_large.sh", HIDDEN).parents[1]


def test_hidden_tests_are_a_gate_whose_text_only_the_user_sees(project, means, hidden):
    judge = project.judge(REJECTED, ACHIEVED)
    agent = start(project, "--hidden", str(hidden), "--scratch", means, judge=judge)
    project.sh("echo 'expect changed 1 2' >'../held out/tests/test_large.sh'")
    project.write("calc.sh", "abs() { [ $1 = -1 ] && echo 1 || echo $1; }\n")
    told = [agent.claim().reason]
    assert "hidden tests" in told[0] and "Failing: large" in told[0] and not judge.prompts
    assert SECRET in project.out("show", "1", "--output", "2")

    project.write("calc.sh", MENDED.replace("echo", "echo $1 >&2; echo"))
    told += [agent.claim().reason, agent.begin().context]
    project.write("docs.md")
    project.commit()
    assert not agent.claim("Done now.").blocked and run_of(project, "hidden")["passed"] == 2
    for words in (
        *(("show", n, "--output", run) for n in "13" for run in "123"),
        ("show", "1"),
        ("show", "1", "--json"),
        ("history", "--json"),
        ("status", "--json"),
        ("diff",),
        ("log",),
    ):
        done = agent.verb(*words, code=None)
        told += [done.stdout, done.stderr]
    project.run("history", "--html", project.root / "page.html")
    told += [*judge.prompts, project.read("../page.html"), project.git("log", "--notes=goal")]
    told += [path.read_text() for path in (project.repo / ".devin").rglob("*") if path.is_file()]
    assert [text for text in told if SECRET in text] == []
    assert not (project.repo / "tests/test_large.sh").exists()


def test_hidden_tests_that_the_check_does_not_run_complete_nothing(project, means):
    project.write(project.root / "held/elsewhere/test_large.sh", HIDDEN)
    agent = start(project, "--hidden", "../held", "--scratch", means)
    project.write("calc.sh", MENDED)
    assert not agent.claim().blocked and "does not run them" in project.needs_user()
    assert "`goalctl amend g1 --hidden DIR`" in project.needs_user()


@pytest.mark.parametrize(
    "setup, folder, options, cause",
    [
        (":", "../nowhere", CHECK, "No such file"),
        ("mkdir -p ../held/tests", "../held", CHECK, "is empty"),
        (":", "tests", CHECK, "inside the work tree"),
        ('ln -s "$PWD/tests" ../held', "../held", CHECK, "inside the work tree"),
        (":", "..", CHECK, "holds the work tree"),
        ("mkdir ../held; truncate -s 33M ../held/big", "../held", CHECK, "32 MiB"),
        ("mkdir ../held; touch ../held/t", "../held", ("--no-checks",), "--check"),
        ("mkdir ../held; touch ../held/t", "../held", (*CHECK, "--scratch", "none"), "scratch"),
    ],
)
def test_a_hidden_folder_that_cannot_serve_is_refused(project, setup, folder, options, cause):
    project.sh(setup)
    assert cause in project.fails("start", "--hidden", folder, *options, "Fix it")
    assert project.goals() == []


@pytest.mark.parametrize("results, is_flaky", [("1001", True), ("10000", False)])
def test_a_gate_that_failed_on_the_same_tree_must_pass_four_times(world, agent, results, is_flaky):
    queue = world.write(world.root / "results", os.linesep.join(results) + "\n")
    check = f"read status <{queue}; sed -i 1d {queue}; exit $status"
    agent.goal("Fix it", "--check", check, "--scratch", "none", judge=world.judge(ACHIEVED))
    world.write("b.txt")
    assert agent.claim().blocked
    reply = agent.claim("Once more.")
    assert reply.blocked == is_flaky == world.findings()["flaky"]["strong"]
    assert queue.read_text() == "" and "regression" not in world.findings()


def test_a_failure_by_chance_is_not_blamed_on_the_agent(project, means):
    unlucky = f"[ ! -e {project.root}/unlucky ] || {{ rm {project.root}/unlucky; exit 1; }}"
    project.write("test.sh", f"{unlucky}\n{project.read('test.sh')}")
    agent = start(project, "--scratch", means)
    project.write("calc.sh", MENDED)
    project.write(project.root / "unlucky")
    assert "passed in iteration 0" not in agent.claim().reason
    assert "regression" not in project.findings()


def test_the_agents_own_run_stands_in_for_a_baseline_that_can_no_longer_run(bare, means):
    world = calculator(bare, **{"tests/test_more.sh": 'expect two "$(abs 2)" 2\n'})
    agent = start(world, "--scratch", means, judge=world.judge(REJECTED))
    agent.tool("sh test.sh", world.sh("sh test.sh"))
    world.sh("mv deps/tap.sh deps/new.sh; sed -i 's/tap.sh/new.sh/; s/\\*.sh/*abs.sh/' test.sh")
    agent.claim()
    assert "ran 1 tests" in world.findings()["fewer_tests"]["detail"]
    assert run_of(world, "baseline")["inconclusive"]
