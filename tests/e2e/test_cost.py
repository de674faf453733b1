"""Tokens, working time and --max-tokens."""

import json
import os
import shlex

import pytest

from support.transcripts import Claude, Codex
from support.world import ACHIEVED, REJECTED


@pytest.fixture(params=[Claude, Codex])
def session(request, world):
    return request.param(world)


def tokens(world, n=1):
    return world.goal(n)["tokens"]["agent"]


def test_only_what_the_goal_spent_counts_and_each_answer_once(world, session):
    before = session.spend(5000)
    session.goal(judge="checks")
    assert world.goal()["tokens"] == {"agent": None, "judge": None}
    session.append(before.replace('"timestamp"', '"was"'))
    first = session.spend(100)
    session.stop()
    assert tokens(world) == 100

    second = session.lines(20)
    session.append(first + 'not JSON "usage" "token_count"\n' + second[:50])
    session.stop()
    session.append(second[50:])
    session.prompt("/goal pause")
    assert tokens(world) == 120

    session.prompt("What is the time?")
    session.spend(7000)
    world.run("resume")
    session.spend(30)
    session.stop()
    assert tokens(world) == 150


def test_a_transcript_is_read_from_where_it_was_left(world, session):
    session.goal()
    session.spend(100)
    session.stop()
    text = session.transcript.read_text()
    session.transcript.write_text(text.replace(": 9", ": 8").replace("msg_", "msg-"))
    session.spend(20)
    session.stop()
    assert tokens(world) == 120
    session.transcript.write_text(session.lines(11))
    session.stop()
    assert tokens(world) == 131


def test_an_answer_that_is_written_after_the_last_stop_counts_and_the_next_turn_does_not(
    world, session
):
    session.goal(judge=world.judge(ACHIEVED))
    session.spend(100)
    late = session.lines(20)
    session.claim()
    session.append(late)
    session.spend(4000)
    session.end()
    assert (world.state()[0], tokens(world)) == ("complete", 120)
    assert world.sql("SELECT * FROM bookmark") == []


def test_each_session_that_has_the_goal_adds_to_it(world):
    first, second = Claude(world), Codex(world, "two")
    second.spend(9000)
    first.spend(8000)
    world.run("start", "Fix it")
    first.prompt("Go")
    first.spend(100)
    first.spend(40, world.home / "one/subagents/agent-a1.jsonl")
    first.stop()
    second.prompt("/goal resume")
    first.spend(3000)
    second.spend(20)
    for session in first, second:
        session.stop()
    assert tokens(world) == 160


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: None])
def test_a_transcript_that_cannot_be_read_counts_nothing(world, make):
    session = Claude(world)
    make(session.transcript)
    session.goal()
    assert session.stop().blocked and tokens(world) is None


def test_max_tokens_pauses_and_resume_gives_as_many_again(world, session):
    started = session.goal("Fix it", "--max-tokens", "1000", "--stall-idle", "0", judge="checks")
    assert "cannot be enforced" not in started.message
    for _ in range(2):
        session.spend(999)
        assert session.stop().blocked
        session.spend(11)
        assert "--max-tokens" in session.stop().message
        assert world.state() == ("paused", "max_tokens")
        session.prompt("/goal resume")
    assert tokens(world) == 2020


def test_it_warns_where_max_tokens_cannot_be_enforced(world, agent):
    said = agent.goal("Fix it", "--max-tokens", "9", "--also-judge", "cmd:true").message
    assert "devin does not tell" in said and "the judge 'cmd:true', which does not tell" in said
    assert "enforced" not in agent.goal("Another", judge="cmd:true").message
    assert "devin does not tell" in world.run("amend", "g2", "--max-tokens", "9").stderr
    world.install_devin()
    assert "session of Devin" in world.run("start", "--max-tokens", "9", "A third").stderr
    assert "devin does not tell" in world.session("new").begin().message


def claude_output(reply):
    usage = {"input_tokens": 50, "cache_read_input_tokens": 3, "output_tokens": 7}
    return json.dumps({"type": "result", "result": reply, "usage": usage})


def codex_output(reply):
    usage = {"input_tokens": 53, "cached_input_tokens": 3, "output_tokens": 7}
    events = [
        {"type": "thread.started"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": ACHIEVED}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": reply}},
        {"type": "turn.completed", "usage": usage},
    ]
    return "\n".join(map(json.dumps, events))


@pytest.mark.parametrize("judge, output", [("claude", claude_output), ("codex", codex_output)])
def test_a_judges_tokens_count_towards_the_limit(world, agent, judge, output):
    world.program_in_bin(judge, f"cat >/dev/null; printf '%s\\n' {shlex.quote(output(REJECTED))}")
    agent.goal("Fix it", "--max-tokens", "100", judge=judge)
    assert "Write the docs." in agent.claim().reason
    assert world.out("show", "1", "--reply") == REJECTED
    world.run("rejudge", "1", code=None)
    assert world.goal()["tokens"] == {"agent": None, "judge": 60}
    world.write("b.txt")
    agent.claim()
    assert (world.state(), world.goal()["tokens"]["judge"]) == (("paused", "max_tokens"), 120)


def test_working_time_leaves_out_every_rest(world, agent):
    def hours_after(event):
        world.sql("UPDATE activity SET time = time - 3600000")
        event()
        return round(world.goal()["seconds"] / 3600)

    world.run("start", "--stall-idle", "0", "Fix it")
    assert hours_after(agent.begin) == 0
    assert hours_after(agent.tool) == 1
    assert hours_after(agent.stop) == 2
    for rest in (
        lambda: agent.prompt("Your turn died, so go on"),
        lambda: agent.prompt("/goal amend Also this"),
        lambda: world.run("pause"),
        lambda: world.run("amend", "And this"),
        lambda: world.run("resume"),
        lambda: (agent.end(), agent.begin()),
    ):
        assert hours_after(rest) == 2
    assert hours_after(agent.stop) == 3
