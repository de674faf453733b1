"""Ownership, restarts, subagents, compaction and waiting."""

import subprocess
import sys

import pytest

from support.world import ACHIEVED, REJECTED, WAITING, Shell, eventually, finish


def start_under_a_host_that_dies(world, session, box=()):
    host = "import subprocess, sys; subprocess.run(['sh', '-c', '\"$0\" hook; true', sys.argv[1]])"
    payload = session.payload("UserPromptSubmit", prompt="/goal Fix the parser")
    world.call([*box, sys.executable, "-c", host, world.program], stdin=payload, env=session.env)


def test_two_goals_in_one_checkout_each_have_their_own_report_and_log(world):
    a, b = world.session("a"), world.session("b")
    first, second = world.judge(ACHIEVED), world.judge(REJECTED)
    a.goal("Write the lexer", judge=first)
    assert "shares this checkout" in b.goal("Write the docs", judge=second).message
    reports = [goal["report"] for goal in world.goals()]
    assert reports == [
        str(world.repo / ".devin/goal" / name) for name in ("report.md", "g2/report.md")
    ]
    world.write("lexer.c")
    world.commit()
    world.write(reports[0], "Lexer report")
    world.write(reports[1], "Docs report")
    for verb in ["done", "x"], ["pause"], ["clear"]:
        assert "g2 (active: Write the docs), g1 (active: Write the lexer)" in world.fails(*verb)
    a.verb("done", "--goal", "g1", "Lexed.")
    assert b.claim("Written.", "--goal", "G2").blocked and not a.stop().blocked
    assert "Lexer report" in first.prompts[0] and "Docs report" not in first.prompts[0]
    assert "Another goal was at work" in first.prompts[0]
    assert "another goal shared the checkout" in world.git("notes", "--ref=goal", "show")
    assert "No docs" in world.out("log", "g2") and "No docs" not in world.out("log", "g1")


def test_a_verb_finds_its_goal_by_the_shells_session(world):
    world.session("a").goal("One")
    world.session("b").goal("Two")
    assert "g2" in world.out("done", "x", env={"CLAUDE_CODE_SESSION_ID": "b"})


def test_another_goals_edits_do_not_void_a_verdict(world):
    a = world.session("a")
    a.goal("One", "--no-sandbox", judge=world.judge(Shell(f"echo more >>a.txt; echo '{ACHIEVED}'")))
    world.session("b").goal("Two")
    a.claim("Done.", "--goal", "g1")
    assert world.state()[0] == "complete"


def test_one_session_with_several_goals_gets_one_block(world, agent):
    for n in range(3):
        agent.goal(f"Objective {n} " + "words " * 2000)
    reason = agent.stop().reason
    assert all(f"Objective {n}" in reason and f"done --goal g{n + 1}" in reason for n in range(3))


def test_each_work_tree_has_its_own_goals(world):
    linked = world.root / "linked"
    world.git("worktree", "add", "-q", linked)
    world.session("a").goal("Here")
    there = world.session("b", linked)
    assert "shares" not in there.goal("There", judge=world.judge(ACHIEVED)).message
    world.write(linked / "b.txt")
    there.claim()
    assert [goal["objective"] for goal in world.goals()] == ["Here"]
    assert [goal["state"] for goal in world.goals(cwd=linked)] == ["complete"]
    assert "another work tree" in world.fails("restore", "g2:0")


def test_a_goal_in_another_repository_follows_its_session(world, agent):
    other = world.root / "other"
    world.git("init", "-q", other)
    assert (
        f"--goal g1 --dir {other}"
        in agent.goal("Fix it", "--dir", "../other", judge=world.judge(ACHIEVED)).context
    )
    assert agent.stop().blocked and "is active" in agent.prompt("/goal status").message
    assert not agent.claim("Done.", "--dir", other).blocked
    assert world.goal(cwd=other)["state"] == "complete" and not world.ledger.exists()


def test_the_verbs_work_from_a_subfolder_or_a_nested_repository(world, agent):
    agent.goal()
    world.git("init", "-q", "deep/nested")
    for folder in "deep", "deep/nested":
        assert "g1" in world.out("done", "x", cwd=world.repo / folder)


def test_a_repository_can_be_moved(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    world.repo = world.repo.rename(world.root / "moved")
    world.session().claim()
    assert world.state()[0] == "complete" and world.goal()["report"].startswith(str(world.repo))


def test_a_restart_adopts_the_goal_with_its_feedback(world, agent):
    agent.goal(judge=world.judge(REJECTED))
    agent.claim()
    agent.end()
    assert world.goal()["session"] is None
    fresh = world.session("fresh")
    context = fresh.begin().context
    assert (
        "Fix the parser" in context and "Write the docs." in context and "done --goal g1" in context
    )
    assert fresh.stop().blocked and not agent.stop().blocked


def test_a_dead_host_loses_its_goal_and_a_live_one_keeps_it(world):
    start_under_a_host_that_dies(world, world.session("dead"))
    assert "which has ended" in world.out("status")
    assert not world.session("running already").stop().blocked
    world.session("heir").begin()
    assert world.session("later").begin().json == {} and world.goal()["session"] == "heir"


@pytest.mark.needs("bwrap")
def test_a_goal_outlives_the_container_of_its_session(world):
    box = "bwrap --dev-bind / / --unshare-pid --proc /proc".split()
    start_under_a_host_that_dies(world, world.session("before"), box)
    assert "Fix the parser" in world.session("after").begin().context
    assert world.goal()["session"] == "after"


def test_after_an_hour_a_new_session_is_only_told_unless_the_goal_was_its_own(world, agent):
    agent.goal()
    agent.end()
    world.sql("UPDATE activity SET time = time - 3601000")
    stranger = world.session("stranger")
    assert "/goalctl resume g1" in stranger.begin().context and not stranger.stop().blocked
    assert "Fix the parser" in agent.begin().context and agent.stop().blocked


def test_resume_adopts_even_from_a_live_owner(world, agent):
    agent.goal()
    other = world.session("other")
    assert "this session has no goal" in other.prompt("/goal clear").message
    assert "Fix the parser" in other.prompt("/goal resume").context
    assert other.stop().blocked and not agent.stop().blocked


def test_a_paused_goal_is_mentioned_but_not_adopted(world, agent):
    agent.goal()
    agent.prompt("/goal pause")
    assert "/goalctl resume g1" in agent.begin().context
    agent.end()
    assert "paused" in world.session("new").begin().context and world.goal()["session"] is None
    assert "Start an agent here" in world.out("resume")
    assert "Fix the parser" in world.session("new").prompt("go").context


@pytest.mark.parametrize(
    "event",
    [lambda s: s.begin().context, lambda s: s.prompt("go").context, lambda s: s.stop().reason],
)
def test_a_goal_made_by_start_goes_to_the_next_session_however_old(world, agent, event):
    assert "none yet" in world.out("start", "--check", "true", "Fix", "the", "parser")
    world.sql("UPDATE activity SET time = 0")
    assert "Fix the parser" in event(agent) and world.goal()["session"] == "amber-kettle"
    assert not world.session("other").stop().blocked


def test_sessions_that_restart_side_by_side_get_one_goal_each(world):
    for name in "ab":
        world.session(name).goal(name)
    for name in "ab":
        world.session(name).end()
    for name in "cd":
        world.session(name).begin()
    assert [goal["session"] for goal in world.goals()] == ["c", "d"]


def subagent(session, event, output="Done.", **tool_input):
    response = (
        {"tool_response": {"success": True, "output": output}} if event == "PostToolUse" else {}
    )
    return session.send(
        event, tool_name="run_subagent", tool_input={"task": "Look", **tool_input}, **response
    )


def test_a_subagents_stop_passes_uncounted(world, agent):
    agent.goal()
    for _ in range(2):
        assert subagent(agent, "PreToolUse").json == {}
    assert agent.stop().json == agent.stop().json == {}
    for _ in range(2):
        subagent(agent, "PostToolUse")
    assert world.goal()["iterations"] == 0 and agent.stop().blocked


def test_a_subagent_that_never_stopped_leaves_no_pass_for_its_parent(world, agent):
    agent.goal()
    subagent(agent, "PreToolUse")
    subagent(agent, "PostToolUse")
    agent.send("PreToolUse", tool_name="exec", tool_input={"command": "ls"})
    assert agent.stop().blocked


def test_a_background_subagent_lets_exactly_one_stop_pass(world, agent):
    agent.goal()
    subagent(agent, "PreToolUse", is_background=True)
    subagent(agent, "PostToolUse", "Background subagent started with agent_id=12345678.")
    assert [agent.stop().blocked for _ in range(2)] == [False, True]


@pytest.mark.parametrize("event", [lambda s: s.tool(), lambda s: s.prompt("go on")])
def test_after_compaction_the_next_event_that_can_inject_does(world, agent, event):
    agent.goal()
    assert agent.send("PostCompaction", summary=None).json == {}
    assert "Fix the parser" in event(agent).context
    assert event(agent).json == {}


def test_waiting_blocks_once_and_is_no_stall(world, agent):
    agent.goal()
    for _ in range(12):
        assert (
            "is over (the build)" in agent.claim("the build", "--for", "10ms", verb="wait").reason
        )
    assert world.goal()["claims"] == 0 and world.iterations()[1]["claim"] == {
        "kind": "wait",
        "text": "the build",
    }


def test_a_wait_for_a_process_ends_with_it(world, agent):
    agent.goal()
    with subprocess.Popen(["sleep", "600"]) as build:
        agent.verb("wait", "--pid", build.pid, "the build")
        hook = agent.stop_in_background()
        eventually(lambda: world.goal()["doing"] == "waiting: the build")
        assert hook.poll() is None
        build.kill()
    assert f"Process {build.pid} has ended" in finish(hook).reason


def test_a_wait_keeps_to_the_hooks_deadline_and_gives_way_to_pause(world):
    agent = world.session(args=("--stop-timeout", "1s"))
    agent.goal()
    assert "You may wait again" in agent.claim("CI", "--for", "1h", verb="wait").reason
    agent.verb("wait", "--for", "1h", "CI")
    hook = world.session().stop_in_background()
    eventually(lambda: world.goal()["doing"])
    world.run("pause")
    assert not finish(hook).blocked


def test_waits_total_four_hours_at_most(world, agent):
    agent.goal()
    world.sql("UPDATE standing SET waited = 4 * 3600000 - 50")
    assert "used up its 4 hours" in agent.claim("CI", "--for", "1h", verb="wait").reason
    assert "used up its 4 hours" in agent.verb("wait", "--for", "1s", "CI", code=1).stderr


def test_wait_for_that_outlasts_the_hook_still_blocks_once(world):
    agent = world.session(args=("--stop-timeout", "3s"))
    agent.goal("Ship it", "--wait-for", "sleep 600", judge=world.judge(WAITING))
    assert "waited for `sleep 600`: timed out" in agent.claim().reason


@pytest.mark.needs("bwrap")
def test_a_session_that_cannot_be_seen_has_not_ended(world, agent):
    agent.goal("Fix it", "--check", "true", judge="checks")
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]
    status = world.call([*sandbox, world.program, "status"]).stdout
    assert "last heard from" in status and "has ended" not in status
    take_over = [world.program, "run", "--agent", "cmd:true", "--goal", "g1"]
    assert "is at work on g1" in world.call([*sandbox, *take_over], code=1).stderr

    # Nor has a process that the agent names by its number in there.
    world.call([*sandbox, world.program, "wait", "--pid", "1", "the build"])
    assert "cannot see process 1 " in agent.stop().reason
