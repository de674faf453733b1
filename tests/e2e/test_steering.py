"""What the user types at a live goal, and what an agent does beside the plain loop."""

import pytest

from support.transcripts import Claude, Codex
from support.world import ACHIEVED, Shell, eventually, finish

BUILD = [{"id": "b1", "type": "shell", "status": "running", "description": "Build it"}]
REPORT = "<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>"


def test_a_control_acts_however_it_is_put(world, agent):
    agent.goal()
    for pause, resume in (
        ("pause please", "continue"),
        ("Please stop the goal now!", "resume it, thanks"),
        ("--pause", "keep going"),
        ("hold g1 for now", "resume 1 --max-claims 10"),
    ):
        agent.prompt(f"/goal {pause}")
        assert world.state()[0] == "paused", pause
        agent.prompt(f"/goal {resume}")
        assert world.state()[0] == "active", resume
    for words in "status?", "list", "g1":
        assert "g1 is active" in agent.prompt(f"/goal {words}").message
    for words in "cancel", "OFF", "abort this goal":
        assert "is cleared" in agent.prompt(f"/goal {words}").message
        agent.goal()
    assert len(world.goals()) == 4


def test_what_is_neither_control_nor_objective_gets_usage_and_starts_nothing(world, agent):
    for words in (
        "help",
        "--help",
        "-h",
        "help amend",
        "done",
        "reset",
        "pasue",
        "stauts g1",
        "clear --all",
    ):
        reply = agent.prompt(f"$goal {words}")
        assert "$goal amend [OPTIONS]" in reply.message and "do nothing else" in reply.context
    for words in "history", "log g1", "diff --stat", "restore g1:3", "Doctor":
        assert f"`goalctl {words.split()[0].lower()}`" in agent.prompt(f"/goal {words}").message
    assert not world.ledger.exists()


def test_an_objective_may_begin_with_a_controls_word(world, agent):
    objectives = [
        "pause the video when the tab is hidden",
        "help users reset their password",
        "cancel 3 stale orders",
        "status page",
        "amendments need a parser",
        "refactor",
    ]
    for words in *objectives, "-- history":
        agent.prompt(f"/goal {words}")
    assert [goal["objective"] for goal in world.goals()] == [*objectives, "history"]


def test_later_words_outlive_a_compaction_and_a_restart(world):
    session = Claude(world)
    session.goal("Do A and B")
    session.prompt("Skip B, add C")
    world.run("amend", "Add D")
    heard = [session.send("SessionStart", source="compact").context, session.stop().reason]
    session.end()
    heard.append(world.session("new").begin().context)
    assert all("Skip B, add C" in text and "Add D" in text for text in heard)


@pytest.mark.parametrize("failures", [1, 3], ids=["active", "judge_error"])
def test_a_kept_claim_lapses_at_a_message(world, agent, failures):
    judge = world.judge(*[Shell("exit 1")] * failures, ACHIEVED)
    agent.goal(judge=judge)
    agent.verb("done", "Done.")
    for _ in range(failures):
        agent.stop()
    agent.prompt("Also add a flag")
    world.run("resume", "g1")
    assert agent.stop().blocked and len(judge.prompts) == failures
    agent.claim()
    assert "Also add a flag" in judge.prompts[-1]


def test_a_message_during_judging_lapses_the_claim(world, agent):
    wait = Shell(f"touch ~/began; until [ -e ~/go ]; do sleep 0.02; done; echo '{ACHIEVED}'")
    agent.goal(judge=world.judge(wait))
    agent.verb("done", "Done.")
    hook = agent.stop_in_background()
    eventually((world.home / "began").exists)
    agent.prompt("Also add a flag")
    (world.home / "go").touch()
    assert "lapsed" in finish(hook).reason and world.state()[0] == "active"


@pytest.mark.parametrize("path", ["dev.log", "shots/{}.png", ".devin/goal/report.md"])
def test_an_agent_that_calls_no_tool_stalls_whatever_the_files_do(world, agent, path):
    agent.goal()
    blocks = []
    for n in range(10):
        world.write(path.format(n), f"{n}\n")
        blocks.append(agent.stop().blocked)
    assert blocks == [True] * 9 + [False] and world.state() == ("paused", "stalled")


@pytest.mark.parametrize("amends", [False, True])
def test_the_first_host_to_take_a_goal_stays_its_judge(world, amends):
    world.run("start", "Fix it")
    first = Codex(world)
    first.begin()
    if amends:
        world.run("amend", "--max-claims", "3")
    first.end()
    Claude(world, "two").begin()
    assert (world.goal()["host"], world.goal()["judge"]) == ("claude", "codex")
    world.session().prompt("/goal resume")
    assert (world.goal()["host"], world.goal()["judge"]) == ("devin", "codex")


def subagent(session, output=None, **tool_input):
    """With no `output`, another hook denies it."""
    call = {"tool_name": "run_subagent", "tool_input": {"task": "Look", **tool_input}}
    session.send("PreToolUse", **call)
    if output:
        session.send("PostToolUse", **call, tool_response={"success": False, "output": output})


def test_a_subagent_that_never_ran_does_not_free_its_parent(world, agent):
    agent.goal("Fix it", "--check", "false")
    subagent(agent, "Background subagent started with agent_id=12345678.", is_background=True)
    assert not agent.stop().blocked
    for is_background in False, True:
        subagent(agent, "Subagent failed to start.", is_background=is_background)
        assert agent.stop().blocked
    subagent(agent, is_background=True)
    assert agent.stop().blocked
    subagent(agent)
    assert "`false` failed" in agent.claim().reason and agent.stop().blocked


def test_waiting_for_a_background_task_is_no_stall(world):
    session = Claude(world)
    session.goal("Fix it", "--stall-no-progress", "3")
    session.tool()
    assert "Build it" in session.send("Stop", background_tasks=BUILD).reason
    for _ in range(4):
        reply = session.send("Stop", background_tasks=BUILD)
        assert not reply.blocked and "waits for a background task (Build it)" in reply.message
    for is_blocked in True, False, False:
        session.tool("cat build.log")
        assert session.send("Stop", background_tasks=BUILD).blocked == is_blocked
    session.prompt(REPORT)
    world.write("a.txt", "two\n")
    assert session.send("Stop", background_tasks=[{**BUILD[0], "status": "completed"}]).blocked
    assert world.state()[0] == "active" and world.goal()["messages"] == []


def test_a_background_task_holds_up_no_claim_or_limit(world):
    session = Claude(world)
    session.goal("Ship it", "--max-iterations", "2", "--check", "false")
    session.verb("done", "Done.")
    assert "`false` failed" in session.send("Stop", background_tasks=BUILD).reason
    session.send("Stop", background_tasks=BUILD)
    assert world.state() == ("paused", "max_iterations")


@pytest.mark.parametrize("folder", ["../linked", ".claude/worktrees/linked"])
@pytest.mark.parametrize("project_moves", [False, True])
def test_an_agent_in_another_work_tree_is_told_what_is_judged(world, folder, project_moves):
    session, judge = Claude(world), world.judge(ACHIEVED)
    session.goal(judge=judge)
    world.git("worktree", "add", "-q", folder)
    session.cwd = session.folder = (world.repo / folder).resolve()
    if not project_moves:
        session.env["CLAUDE_PROJECT_DIR"] = str(world.repo)
    fact = f"g1 judges only the files in '{world.repo}'"
    for target in [], ["--goal", "g1"]:
        assert fact in session.verb("done", *target, "Done.", code=1).stderr
    assert fact in session.stop().reason and judge.prompts == []
    assert "g1 is active" in session.prompt("/goal status").message
    session.cwd = session.folder = world.repo
    assert fact not in session.claim().message and world.state()[0] == "complete"


def test_a_goal_that_was_sent_to_another_work_tree_gets_no_such_word(world, agent):
    world.git("worktree", "add", "-q", "../linked")
    agent.goal("Fix it", "--dir", "../linked", judge=world.judge(ACHIEVED))
    reason = agent.stop().reason
    assert reason.count("Fix it") == 1 and "judges only" not in reason
    assert "is complete" in agent.claim("Done.", "--dir", "../linked").message


def test_the_hooks_time_out_is_mentioned_only_once_it_matters(world, agent):
    checks = [word for n in range(5) for word in ("--check", f": {n}")]
    assert "Stop hook" not in agent.goal("One", *checks, "--also-judge", "cmd:true").message
    assert "does not fit" in agent.goal("Two", "--check", ":", "--check-timeout", "1h").message
    hasty = world.session("hasty", args=("--stop-timeout", "2s"))
    hasty.goal("Three", judge="cmd:sleep 600")
    assert "--stop-timeout` gives it more" in hasty.claim("Done.", "--goal", "g3").message
