"""What the agent is told."""

import re

import pytest

from support.world import REJECTED, squeezed


def test_the_agent_is_told_how_to_leave_evidence(world, agent):
    start = agent.goal().context
    advice = "Before you change anything, run the checks", "add a test that fails", "formatter"
    assert all(words in start for words in advice)
    assert not re.search("Proof:|Hidden tests:|Protected|said this since|\n\n\n", start)
    agent.stop()
    assert [words in agent.begin().context for words in advice] == [False, True, True]


@pytest.mark.scratch
def test_the_agent_is_told_of_every_gate_and_judge(world, agent):
    options = "--check", "true", "--prove", "--also-judge", "checks"
    start = agent.goal("Fix it", *options, judge="cmd:false").context
    assert "Judge: cmd:false, and then checks (all must agree)" in start
    assert "Proof: at least one test must fail without your change" in start
    world.write("b.txt")
    assert "Add a test, where a check runs it, that fails on the code" in agent.claim().reason


def after_compaction(agent):
    agent.send("PostCompaction", summary=None)
    return agent.tool().context


def after_restart(agent):
    agent.end()
    return agent.world.session("new").begin().context


@pytest.mark.parametrize("remind", [after_compaction, after_restart, lambda s: s.stop().reason])
def test_what_the_user_said_later_comes_with_every_reminder(world, agent, remind):
    agent.goal("Do A and B")
    agent.prompt("Skip B, add C")
    agent.prompt("And {{objective}} \033[2J")
    text = remind(agent)
    messages = re.findall(r"<message>\n(.*)\n</message>", text)
    assert "Do A and B" in text and messages == ["Skip B, add C", "And {{objective}} \\x1b[2J"]
    assert "the user's later words hold" in squeezed(text)
    assert not re.search("not [^.]*narrow the objective", text)


@pytest.mark.parametrize("last", ["The last word", "The last word" + ", at length" * 2000])
def test_what_does_not_fit_is_in_files_and_the_newest_words_stay(world, agent, last):
    agent.goal("Fix it. " * 2000, judge=world.judge(REJECTED + "More. " * 2000))
    for n in range(4):
        agent.prompt(f"Message {n}." + " Go on." * 200)
    agent.prompt(last)
    text = agent.claim().reason
    assert "The last word" in text and "Message 0." not in text
    assert "Write the docs" in text and "Fix it." in text and " blocked --goal g1" in text
    _, _, additions = (world.read(path) for path in re.findall(r"all of it in (.*)\]", text))
    assert "Message 0." in additions and last in additions
