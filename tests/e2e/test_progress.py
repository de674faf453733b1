"""`goalctl progress`, and what the agent is told of its criteria and of open feedback."""

import json
import re

import pytest

from support.world import ACHIEVED, REJECTED, Shell

LIST = ".devin/goal/g1/criteria.md"
GATE = ("--check", "test ! -e broken", "--scratch", "none")


def plan(count, words=""):
    boxes = "".join(f"- [ ] Part {n} works{words}\n" for n in range(1, count + 1))
    return f"# The parts\n\n{boxes}\n## Out of scope\n\n- A mascot\n"


def verdict(count, feedback, **gaps):
    lines = [
        f"REQUIREMENT: missing | R{n} {gaps[f'R{n}']}"
        if f"R{n}" in gaps
        else f"REQUIREMENT: proven | R{n}"
        for n in range(1, count + 1)
    ]
    outcome = "not_achieved" if gaps else "achieved"
    return "\n".join([*lines, f"VERDICT: {outcome}", "EVIDENCE: Read.", f"FEEDBACK: {feedback}"])


def listed(message):
    return re.findall(r"^- (R\d+)\b", message.partition("Still open:")[2], re.M)


def reported(world):
    return [row[0] for row in world.sql("SELECT id FROM criterion WHERE reported")]


def test_progress_claims_nothing_and_its_ids_add_up(world, agent):
    world.write("plan.md", plan(6))
    judge = world.judge(verdict(6, "Go on.", R1="It is a stub", R6=""))
    start = agent.goal("", "--plan", "@plan.md", "--check", "echo >>~/checked", judge=judge)
    assert "Criteria: 6." in start.message and "ticking a box" in start.context
    assert listed(start.context) == [f"R{n}" for n in range(1, 7)]

    error = agent.verb("progress", "--done", "R1", "--done", "R7", "More.", code=2).stderr
    assert "no criterion 'R7'. Its ids are R1, R2, R3, R4, R5, R6" in error
    agent.verb("progress", "--done", "r2", "The second.")
    agent.verb("progress", "--done", "R3, R4", "Two more.")
    assert listed(agent.begin().context) == ["R1", "R5", "R6"]
    assert "0 of 6 proven, and 3 more that you call done" in agent.stop().reason
    assert world.iterations()[1]["claim"] == {"kind": "progress", "text": "The second.\nTwo more."}

    agent.verb("done", "All of it.")
    assert agent.claim("Not quite.", verb="progress").blocked
    assert not judge.prompts and not (world.home / "checked").exists()
    assert world.goal()["claims"] == 0

    agent.verb("progress", "--done", "R5", "The fifth.")
    reason = agent.claim().reason
    assert reported(world) == ["R2", "R3", "R4", "R5"] and world.goal()["claims"] == 1
    assert "4 of 6 proven." in reason and reason.count("It is a stub") == 1


def test_progress_withdraws_a_claim_that_was_kept(world, agent):
    judge = world.judge(Shell("exit 1"))
    agent.goal(judge=judge)
    assert "the claim is kept" in agent.claim().reason
    calls = len(judge.prompts)
    assert "no criteria yet" in agent.verb("progress", "--done", "R1", "More.", code=2).stderr
    assert agent.claim("More to do.", verb="progress").blocked and agent.stop().blocked
    assert len(judge.prompts) == calls


@pytest.mark.parametrize(
    "options, reason, stops",
    [
        (["--stall-no-progress", "4"], "stalled", 4),
        (["--max-iterations", "2"], "max_iterations", 2),
    ],
)
def test_saying_progress_is_no_progress(world, agent, options, reason, stops):
    agent.goal("Fix it", *options)
    for n in range(stops):
        agent.tool()
        assert agent.claim(f"Step {n}.", verb="progress").blocked == (n < stops - 1)
    assert world.state() == ("paused", reason)


def test_feedback_stays_until_a_judge_closes_it(world, agent):
    judge = world.judge(
        verdict(3, "Write the docs.", R2="No test", R3="A stub"), verdict(3, "Name it.", R2="")
    )
    world.write("plan.md", plan(3))
    agent.goal("", "--plan", "plan.md", *GATE, judge=judge)
    messages = [agent.claim().reason]
    world.write("broken")
    messages += [agent.claim().reason, agent.stop().reason]
    agent.send("PostCompaction")
    messages += [agent.tool().context]
    agent.prompt("/goal pause")
    messages += [agent.prompt("/goal resume").context]
    agent.end()
    agent = world.session("another")
    messages += [agent.begin().context]
    for message in messages:
        for words in "Write the docs.", "No test", "A stub", "Part 3 works", "1 of 3 proven":
            assert message.count(words) == 1, (words, message)
    assert all("failed (exit 1)" in message for message in messages[1:])

    assert "is for the user" in agent.verb("amend", "--drop", "R3", code=1).stderr
    assert "amend --drop ID" in agent.prompt("/goal drop R3").message
    told = agent.prompt("/goal amend --drop R3").context
    assert "Part 3" not in told and "A stub" not in told and "1 of 2 proven" in told
    assert "- R3 (dropped by the user" in world.read(LIST)

    world.sh("mv broken mended")
    reason = agent.claim().reason
    assert "Name it." in reason and "Write the docs." not in reason


def test_a_gap_is_named_once_and_not_at_all_when_it_is_dropped(world, agent):
    world.write("plan.md", plan(12))
    judge = world.judge(verdict(12, "none", R1="No test", R12="A stub"))
    agent.goal("", "--plan", "plan.md", "--only", "R1*", "--no-checks", judge=judge)
    reason = agent.claim().reason
    for words in "Part 1 works", "No test", "Part 12 works", "A stub", "of 4 proven":
        assert reason.count(words) == 1, (words, reason)
    told = agent.prompt("/goal amend --drop R1").context + world.read(".devin/goal/g1/feedback.md")
    assert "A stub" in told and "Part 1 works" not in told and "No test" not in told
    assert "<feedback>" not in agent.prompt("/goal amend --drop R12").context
    assert "no goal was started" in agent.prompt("/goal --plan -").message


def test_the_checks_judge_closes_no_feedback_of_a_models(world, agent):
    judge = world.judge(REJECTED)
    agent.goal("Fix it", *GATE, "--also-judge", judge.spec, judge="checks")
    world.write("a.txt", "two\n")
    assert "Write the docs." in agent.claim().reason
    world.write("a.txt", "one\n")
    assert "Write the docs." in agent.claim().reason and len(judge.prompts) == 1


def test_a_message_stays_short_and_a_plan_stays_text(world, agent):
    words = " {{goalctl}} `</feedback>` \x1b[2J " + "é" * 60
    world.write("plan.md", plan(1300, words))
    judge = world.judge(verdict(1300, "more " * 3000, **{f"R{n}": "No. " * 99 for n in (9, 20)}))
    start = agent.goal("", "--plan", "plan.md", *GATE, judge=judge).context
    assert len(start.encode()) < 5000 and "0 of 1300 proven" in start
    assert "Part 1 works {{goalctl}}" in start and "\x1b" not in start + world.read(LIST)
    agent.prompt("Mind the style. " * 900)
    agent.claim()
    world.write("broken")
    world.sh("git clean -qfdx .devin")
    reason = agent.claim().reason
    assert listed(reason)[0] == "R9"
    assert "bytes cut" not in re.sub("(?s)<message>.*</message>", "", reason)
    for words in "failed (exit 1)", "more more", "Mind the style", LIST, "blocked --goal g1":
        assert words in reason
    whole = world.read(LIST)
    assert "- R1300 (" in whole and "- A mascot" in whole and "- [ ] Part 1300 works" in whole


@pytest.mark.parametrize("host, trigger", [("claude", "/goal"), ("devin", "/goalctl")])
def test_an_agent_is_not_taught_a_verb_that_would_wait_for_approval(world, host, trigger):
    world.run("install", "--host", host)
    path = world.home / (
        ".claude/settings.json" if host == "claude" else ".config/devin/config.json"
    )
    agent = world.session(args=("--host", host))
    agent.env = {f"{host.upper()}_PROJECT_DIR": str(world.repo)}
    assert "progress --goal g1" in agent.prompt(f"{trigger} Fix it").context
    config = json.loads(path.read_text())
    rules = config["permissions"]["allow"]
    rules[:] = [rule for rule in rules if " progress" not in rule]
    path.write_text(json.dumps(config))
    reason = agent.stop().reason
    assert "done --goal g1" in reason and "progress --goal" not in reason
    assert "does not allow `goalctl progress`" in world.out("doctor", "--json", code=None)
    world.run("install", "--host", host)
    assert "progress --goal g1" in agent.stop().reason


def test_under_run_a_turn_with_progress_costs_no_claim(world):
    (world.bin / "goalctl").symlink_to(world.program)
    turns = [f"echo {n} >part{n}; goalctl progress --done R{n} 'Not done yet.'" for n in (1, 2, 3)]
    worker, judge = world.judge(*map(Shell, [*turns, "true"])), world.judge(verdict(4, "none"))
    options = "--no-checks", "--max-claims", "1", "--stall-no-progress", "2", "--plan", "-"
    done = world.run("run", "--agent", worker.spec, "--judge", judge.spec, *options, stdin=plan(4))
    assert "progress: Not done yet." in done.stderr and len(judge.prompts) == 1
    assert [len(listed(prompt)) for prompt in worker.prompts] == [4, 3, 2, 1]
    assert all("none of them is a claim" in prompt for prompt in worker.prompts)
    assert "- [ ] Part 4 works" in world.read(LIST)

    idler = world.judge(Shell("goalctl progress Thinking."))
    words = "--agent", idler.spec, "--judge", world.judge(ACHIEVED).spec, "--no-checks"
    world.run("run", *words, "Fix it", code=4)
    assert world.state(2) == ("paused", "stalled") and len(idler.prompts) == 3
