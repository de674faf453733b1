"""`status`, as a person reads it in the morning."""

import pytest

from support.world import ACHIEVED, REJECTED, squeezed

TEN_HOURS = 10 * 3600 * 1000


def status(world):
    return squeezed(world.out("status"))


def test_it_says_how_far_the_goal_has_got_and_what_changed(world, agent):
    judge = world.judge("REQUIREMENT: proven | It parses\n" + REJECTED)
    agent.goal("Fix it", "--check", "test ! -e broken", judge=judge)
    assert world.goal()["requirements"] is None
    world.write("a.txt", "two\n")
    agent.claim()
    agent.prompt("Keep the old name.")
    world.write("broken")
    agent.claim()
    for words in (
        "you said Keep the old name.",
        "1 of 2 criteria proven at g1:1",
        "2 iterations, 2 claims missing: R2 The docs",
        "at g1:2, the checks did not pass",
        "2 files, +2 -1: a.txt, broken",
        "of work; tokens: not reported",
    ):
        assert words in status(world)
    assert world.goal()["requirements"] == {"proven": 1, "total": 2, "iteration": 1}
    assert max(len(line) for line in world.out("status").splitlines() if "/" not in line) <= 80


def test_an_agent_that_has_gone_quiet_or_ended_is_pointed_out(world, agent):
    agent.goal()
    assert world.goal()["presence"] == "alive" and "quiet" not in status(world)
    world.sql(f"UPDATE activity SET time = time - {TEN_HOURS}")
    assert world.goal()["presence"] == "quiet" and "has gone quiet: nothing for 10h" in status(
        world
    )
    assert "send it any message, or type `/goalctl resume g1` in a new session" in status(world)
    agent.tool()
    assert world.goal()["presence"] == "alive"
    agent.end()
    assert world.goal()["presence"] == "gone" and "which has ended" in status(world)
    assert "next type `/goalctl resume g1` in a new session" in status(world)


def test_a_paused_goals_silence_is_no_news(world, agent):
    agent.goal()
    world.run("pause")
    world.sql(f"UPDATE activity SET time = time - {TEN_HOURS}")
    assert "quiet" not in status(world) and "`goalctl resume g1`" in status(world)


@pytest.mark.parametrize(
    "options, reply, cause",
    [
        ([], None, "The checks passed. No model read the objective."),
        ([], ACHIEVED, "The judge agreed that the objective is met."),
        (["--also-judge", "checks"], ACHIEVED, "Every judge agreed"),
        (["--max-claims", "1"], REJECTED, "its limit of 1 claim (--max-claims)"),
        (["--max-iterations", "1"], REJECTED, "its limit of 1 iteration (--max-iterations)"),
    ],
)
def test_it_says_what_really_ended_the_work(world, agent, options, reply, cause):
    judge = world.judge(reply) if reply else "checks"
    agent.goal("Fix it", "--check", "grep -q two a.txt", *options, judge=judge)
    world.write("a.txt", "two\n")
    told = agent.claim()
    assert cause in status(world) and cause in told.message
    assert cause in squeezed(world.out("history"))


def test_a_stall_is_counted(world, agent):
    agent.goal("Fix it", "--stall-idle", "2")
    while agent.stop().blocked:
        pass
    assert "stopped 2 times in a row without progress" in status(world)


def test_a_cheat_beside_a_failed_gate_is_told_to_the_agent_and_in_the_morning(bare):
    world = bare.init({"test_a.py": "def test_a():\n    assert f()\n"})
    agent = world.session()
    agent.goal("Fix it", "--check", "test -e fixed", judge="checks")
    world.write("test_a.py", "")
    assert "test_removed (strong)" in agent.claim().reason
    world.sh("git checkout -q .; touch fixed")
    agent.claim()
    assert "strong findings at g1:1" in world.out("status")
    assert "A test was" in world.out("history", "--report")
