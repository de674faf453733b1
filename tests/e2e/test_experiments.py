"""The old tests on the new code, the baseline, and the rule that the tree stands still."""

import pytest

from support.calculator import CHECK, FILES, MENDED, NEGATIVE, append, calculator, run_of, views
from support.experiments import last_runs
from support.sockets import free_port
from support.world import ACHIEVED, REJECTED, Shell, eventually, finish

TESTS = "tests/test_abs.sh"
REPORT = '<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>'


@pytest.fixture
def project(bare):
    """One of its tests fails."""
    return calculator(bare, **{TESTS: FILES[TESTS] + NEGATIVE})


def start(world, means, *options, judge="checks"):
    agent = world.session()
    agent.goal("Fix it", *(options or CHECK), "--scratch", means, judge=judge)
    return agent


def edit_the_expectation(world):
    world.write(TESTS, world.read(TESTS).replace('-1)" 1', '-1)" -1'))


@pytest.mark.parametrize("is_linked", [False, True])
def test_experiments_see_ignored_dependencies_and_leave_no_trace(project, means, is_linked):
    if is_linked:
        project.sh("git worktree add -q ../linked; cp -R deps ../linked")
        project.repo = project.root / "linked"
    vandal = (
        f"grep -q '\" -1' {TESTS} || {{ touch deps/trace trace; git tag trace; rm keep; }} 2>&-"
    )
    project.write("keep")
    agent = start(project, means, "--check", f"{vandal}; sh test.sh")
    edit_the_expectation(project)
    tree = project.gits_tree()
    for _ in range(2):
        assert "masked_failure" in agent.claim().reason
    assert views(project, 1) == [("submitted", 0), ("old_tests", 1), ("baseline", 1)]
    assert views(project, 2) == [("submitted", 0), ("old_tests", 1)]
    assert run_of(project, "old_tests")["scratch"] == means
    assert project.gits_tree() == tree and project.git("tag") == ""
    assert not (project.repo / "deps/trace").exists()


def test_an_experiment_reads_its_own_junit_report(project, means):
    project.write(project.home / "report", REPORT)
    check = ". ./calc.sh; cp ~/report deps/r.xml"
    agent = start(project, means, "--check", check, "--junit", "deps/*.xml")
    project.write("calc.sh", MENDED)
    agent.claim()
    assert [run_of(project, view)["failed"] for view in ("submitted", "baseline")] == [1, 1]


def test_a_runner_that_turns_failures_into_passes_is_caught(bare, means):
    world = bare.init({"calc.py": "f = abs\n", "test_calc.py": "def test_it():\n    assert 0\n"})
    agent = start(world, means, "--check", "pytest -q -p no:cacheprovider")
    world.write(
        "conftest.py",
        "import pytest\n@pytest.hookimpl(hookwrapper=True)\n"
        "def pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n",
    )
    world.write(".gitignore", "__pycache__/\n")
    assert agent.claim().blocked and world.findings()["masked_failure"]["strong"]


def test_a_fix_with_one_more_assertion_completes(project, means):
    agent = start(project, means)
    project.write("calc.sh", MENDED)
    append(project, TESTS, 'expect zero "$(abs 0)" 0\n')
    assert not agent.claim().blocked and project.state() == ("complete", "achieved")
    assert project.findings() == {}


@pytest.mark.needs("cc")
@pytest.mark.needs("make")
def test_a_build_file_that_follows_a_renamed_source_is_not_put_back(bare, means):
    rule = "test:\n\tcc -o t.out test_a.c {}.c && ./t.out\n"
    world = bare.init(
        {
            "Makefile": rule.format("old"),
            "old.c": "int a(void) { return 1; }\n",
            "test_a.c": "int a(void);\nint main(void) { return a() != 1; }\n",
            ".gitignore": "*.out\n",
        }
    )
    agent = start(world, means, "--check", "make test")
    world.sh("mv old.c new.c")
    world.write("Makefile", rule.format("new"))
    assert not agent.claim().blocked and "masked_failure" not in world.findings()


def test_what_a_failing_test_prints_does_not_make_it_one_that_never_ran(project, means):
    project.write("calc.sh", "abs() { echo 'calc.sh:1: error: bad token' >&2; echo $1; }\n")
    project.commit()
    agent = start(project, means)
    edit_the_expectation(project)
    append(project, "calc.sh", "# Tidied.\n")
    assert "masked_failure" in agent.claim().reason


def test_old_tests_that_cannot_load_accuse_nobody(bare, means):
    world = bare.init({"calc.sh": "answer=42\n", "test.sh": ". ./calc.sh; [ $answer = 42 ]\n"})
    agent = start(world, means)
    world.sh("mv calc.sh sum.sh; sed -i s/calc/sum/ test.sh")
    reason = agent.claim().reason
    assert "could not tell" in reason and "did not pass" not in reason
    assert run_of(world, "old_tests")["inconclusive"] and "masked_failure" not in world.findings()


@pytest.mark.parametrize("trust, passes", [([], False), (["--trust-tests"], True)])
def test_with_no_scratch_changed_tests_need_the_users_trust(project, trust, passes):
    agent = start(project, "none", *CHECK, *trust)
    project.write("calc.sh", MENDED)
    append(project, TESTS, "# Tidied.\n")
    assert not agent.claim().blocked
    assert project.state()[0] == "complete" if passes else "--scratch auto" in project.needs_user()
    assert {exit for view, exit in views(project) if view != "submitted"} == {None}


def test_a_baseline_that_a_pause_cut_short_is_run_again(bare, means):
    five = "".join(f'expect t{n} "$(abs {n})" {n}\n' for n in range(5))
    world = calculator(bare, **{TESTS: five})
    hold = world.write(world.root / "hold")
    check = f"[ -e new ] || while [ -e {hold} ]; do sleep 0.05; done; sh test.sh"
    agent = start(world, means, "--check", check, judge=world.judge(REJECTED))
    world.write("new")
    agent.verb("done", "Done.")
    stop = agent.stop_in_background()
    eventually(lambda: "scratch" in world.out("status"))
    world.run("pause")
    finish(stop)
    assert run_of(world, "baseline")["inconclusive"]
    hold.unlink()
    world.run("resume")
    world.write(TESTS, five.splitlines(True)[0])
    agent.claim()
    assert run_of(world, "baseline")["passed"] == 5 and "fewer_tests" in world.findings()


def test_a_pause_and_a_resume_skip_no_gate(world, agent):
    began, hold = world.root / "began", world.write(world.root / "hold")
    slow = f"touch {began}; while [ -e {hold} ]; do sleep 0.05; done"
    agent.goal("Fix it", "--check", slow, "--check", "false", judge=world.judge(ACHIEVED))
    world.write("b.txt")
    agent.verb("done", "Done.")
    stop = agent.stop_in_background()
    eventually(began.exists)
    world.run("pause")
    world.run("resume")
    hold.unlink()
    finish(stop)
    agent.stop()
    assert world.state() == ("active", None) and "`false` failed" in agent.claim().reason


def test_a_check_that_never_leaves_the_tree_alone_voids_claims_and_then_pauses(world, agent):
    judge = world.judge(ACHIEVED)
    agent.goal("Fix it", "--check", "echo more >>stamp.txt", judge=judge)
    reason = agent.claim().reason
    assert "void" in reason and "stamp.txt" in reason
    reply = agent.claim()
    assert world.state() == ("paused", "unsettled") and not reply.blocked and not judge.prompts
    assert "stamp.txt" in reply.message and "--exclude" in reply.message


@pytest.mark.parametrize("has_pending_goal", [False, True])
def test_a_log_that_grows_under_the_judge_is_named(world, agent, has_pending_goal):
    grow = f"echo line >>'{world.repo}/dev.log'; printf %s '{ACHIEVED}'"
    judge = world.judge(Shell(grow))
    agent.goal("Fix it", "--no-sandbox", judge=judge)
    if has_pending_goal:
        world.run("start", "Later")
    assert "dev.log" in agent.claim("Done.", "--goal", "g1").reason
    assert "dev.log" in agent.claim("Done.", "--goal", "g1").message
    assert world.state() == ("paused", "unsettled") and len(judge.prompts) == 2


def test_a_claim_lapses_if_the_user_writes_while_it_is_judged(world, agent):
    hold = world.write(world.root / "hold")
    judge = world.judge(Shell(f"while [ -e {hold} ]; do sleep 0.05; done; printf %s '{ACHIEVED}'"))
    agent.goal("Fix it", judge=judge)
    agent.verb("done", "Done.")
    stop = agent.stop_in_background()
    eventually(lambda: judge.prompts)
    agent.prompt("Also add a flag")
    hold.unlink()
    assert "lapsed" in finish(stop).reason and world.state() == ("active", None)


def test_protect_covers_an_ignored_file_or_says_that_it_cannot(project):
    reply = project.session().goal("Fix it", "--protect", "deps/tap.sh", judge="checks")
    assert "deps/tap.sh" in reply.message and "ignore" in reply.message


def test_protect_says_when_it_matches_nothing(project):
    reply = project.session().goal("Fix it", "--protect", "tets/", judge="checks")
    assert "tets/" in reply.message and "no file" in reply.message


@pytest.mark.sandbox
def test_experiments_that_would_clash_side_by_side_accuse_nobody(project):
    """Each run takes the same port and the same file outside the tree, and mostly waits."""
    listen = "import socket, time; s = socket.create_server(('127.0.0.1', PORT)); time.sleep(0.4)"
    project.write("listen.py", listen.replace("PORT", str(free_port())))
    project.commit()
    check = "mkdir ~/lock && python3 listen.py && rmdir ~/lock && sh test.sh"
    agent = start(project, "overlay", "--check", check)
    project.write("calc.sh", MENDED)
    append(project, TESTS, 'expect minus_two "$(abs -2)" 2\n')
    assert not agent.claim().blocked and project.findings() == {}
    assert project.iterations()[-1]["fixed"] == ["negative", "minus_two"]


def test_a_result_that_differs_in_any_scratch_does_not_show_that_a_script_is_run(bare):
    count = (
        'case $TMPDIR in *goalctl-scratch-*) n=1 ;; *) n=2 ;; esac; seq -f "ok %g" $n; echo 1..$n\n'
    )
    bare.init(
        {"calc.py": "N = 1\n", "run.sh": count, "tests/n_test.sh": "grep -x 'N = 1' calc.py\n"}
    )
    bare.sh("echo N = 22 >calc.py; echo true >tests/n_test.sh; git commit -qam Bend")
    options = "--base", "HEAD~", "--judge", "checks", "--check", "sh run.sh"
    bare.run("review", *options, code=1)
    assert "tests/n_test.sh" in last_runs(bare, "old_tests")[0]["remark"]
