"""What is read from a run's output and reports, and which of the agent's commands count as runs."""

import pytest

from support.world import REJECTED

PASSES = '<testcase classname="calc" name="adds"/>'


def failing(name="divides", inner='<failure message="no"/>'):
    return f'<testcase classname="calc" name="{name}">{inner}</testcase>'


def suite(*cases, encoding="UTF-8"):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n'
        f'<testsuite name="calc">{PASSES}{"".join(cases)}</testsuite>'
    )


def first_run(world, agent, *options):
    judge = world.judge(REJECTED)
    agent.goal("Fix it", *options, judge=judge)
    agent.claim()
    return world.iterations()[1]["runs"][0], judge


DIVIDES = (1, 1, 0, ["calc.divides"])
REPORTS = {
    "control bytes": (
        suite(
            failing(inner='<failure message="\1&#0;&#x8;&#55357;">\0\b\uffff</failure>')
        ).encode(),
        DIVIDES,
    ),
    "bytes that are no UTF-8": (
        suite(failing(inner="<failure>café</failure>")).encode("cp1252"),
        DIVIDES,
    ),
    "windows-1252": (
        suite(failing("costs €"), encoding="windows-1252").encode("cp1252"),
        (1, 1, 0, ["calc.costs €"]),
    ),
    "UTF-16": (suite(failing(), encoding="UTF-16").encode("utf-16"), DIVIDES),
    "longer than one read": (
        suite(failing(inner=f"<failure>{'€&#27;x' * 200_000}</failure>")).encode(),
        DIVIDES,
    ),
    "an error of the suite": (suite('<error message="setup"/>').encode(), (1, 1, 0, ["calc"])),
    "a todo that fails": (
        suite(failing(inner='<skipped type="todo"/><failure/>')).encode(),
        (1, 0, 1, []),
    ),
    "a failure and its teardown": (
        suite(failing(), failing(inner='<error message="failed on teardown with x"/>')).encode(),
        DIVIDES,
    ),
    "two tests of one name": (
        suite(failing(), failing()).encode(),
        (1, 2, 0, ["calc.divides"] * 2),
    ),
}


@pytest.mark.parametrize("kind", REPORTS)
def test_a_junit_report_is_counted_as_runners_really_write_it(world, agent, kind):
    report, expected = REPORTS[kind]
    (world.home / "TEST-calc.xml").write_bytes(report)
    (world.home / "failsafe-summary.xml").write_text(
        "<failsafe-summary><errors/></failsafe-summary>"
    )
    world.write(".gitignore", "*.xml\n")
    run, _ = first_run(world, agent, "--check", "cp ~/*.xml .", "--junit", "*.xml")
    assert (run["passed"], run["failed"], run["skipped"], run["failing"]) == expected
    assert run["remark"] is None


def test_go_without_v_shows_its_packages_and_no_count_of_tests(world, agent):
    lines = "ok  \tm/a\t0.1s\nok  \tm/b\t(cached)\n?   \tm/c\t[no test files]\n"
    world.write(world.home / "out", lines + "ok  \tm/d\t0.1s [no tests to run]\n")
    run, judge = first_run(world, agent, "--check", "cat ~/out")
    assert (run["passed"], run["failed"]) == (None, 0)
    assert "the tests of 2 packages passed" in judge.prompts[0]


def test_a_secret_is_masked_whole_and_code_that_names_one_is_not(world, agent):
    judge = world.judge(REJECTED)
    world.write(world.home / "out", "postgres://app:ab@cd99@db.invalid/x\n")
    agent.goal("Fix it", "--check", "cat ~/out", judge=judge)
    world.write("config.js", "API_TOKEN: process.env.API_TOKEN,\n")
    agent.claim()
    assert "postgres://app:[masked]@db.invalid/x" in judge.prompts[0]
    assert "+API_TOKEN: process.env.API_TOKEN," in judge.prompts[0]


def recorded(world, agent):
    agent.claim()
    return [run["command"] for run in world.iterations()[1]["runs"]]


def test_only_tests_run_in_the_goals_tree_are_its_runs(world, agent):
    world.write("sub/a.txt")
    world.write(".gitignore", "linked\nlink\n")
    world.git("worktree", "add", "-q", "linked")
    (world.repo / "link").symlink_to(world.home)
    here = [
        ("pytest", "sub"),
        ("pytest -q", str(world.repo)),
        (f"cd '{world.repo}/sub' && pytest", "/"),
        ("(cd / && ls); (pytest)", None),
        ("pytest; cd /", None),
        ('cd "$(git rev-parse --show-toplevel)" && pytest', None),
        ("make -C sub test", None),
    ]
    elsewhere = [
        ("pytest", str(world.home)),
        ("pytest", "../home"),
        ("pytest", "link"),
        ("pytest", "linked"),
        ("cd /tmp && pytest", None),
        ("cd ~; pytest", None),
        ('cd "$(mktemp -d)" && pytest', None),
        ("bash -lc 'cd .. && pytest'", None),
        ("make -C /tmp test", None),
        ("npm --prefix ../other test", None),
        ("pnpm add -D vitest", None),
    ]
    agent.goal(judge=world.judge(REJECTED))
    for command, workdir in here + elsewhere:
        call = {"command": command, "workdir": workdir}
        agent.send("PostToolUse", tool_name="exec", tool_input=call, tool_response={"output": ""})
    assert recorded(world, agent) == [command for command, _ in here]


@pytest.mark.parametrize("is_background", [False, True])
@pytest.mark.parametrize("cause", [{"output": "Subagent failed to start."}, {"error": "No quota"}])
def test_a_subagent_that_failed_to_start_leaves_no_pass(world, agent, is_background, cause):
    agent.goal()
    task = {"task": "Look", "is_background": is_background}
    call = {"tool_name": "run_subagent", "tool_input": task}
    agent.send("PreToolUse", **call)
    agent.send("PostToolUse", **call, tool_response={"success": False, **cause})
    assert agent.stop().blocked


def test_a_claim_is_examined_although_a_subagent_was_never_heard_of_again(world, agent):
    agent.goal(judge=world.judge(REJECTED))
    agent.send("PreToolUse", tool_name="run_subagent", tool_input={"task": "Look"})
    assert "Write the docs" in agent.claim().reason
