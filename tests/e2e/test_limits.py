"""Each limit, at it and past it, under a cap on memory and processor time."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support.world import ACHIEVED, GOALCTL, REJECTED, Shell, World

KIB, MIB = 1 << 10, 1 << 20
IS_SANITIZED = re.search(rb"lib[at]san", GOALCTL.read_bytes()) is not None


def capped(world):
    """A sanitizer reserves terabytes, and so cannot run under a cap on memory."""
    memory = "" if IS_SANITIZED else f"ulimit -d {768 * KIB}; "
    world.program = world.write(
        world.root / "capped", f'#!/bin/sh\n{memory}ulimit -t 120; exec "{GOALCTL}" "$@"\n', 0o755
    )
    return world


@pytest.fixture
def world(bare):
    return capped(bare.init())


def test_the_payload(world, agent):
    agent.goal()
    payload = agent.payload("Stop", last_assistant_message="@")
    at_the_limit = payload.replace("@", "x" * (64 * MIB - len(payload) + 1))
    assert '"block"' in world.out("hook", stdin=at_the_limit)
    assert "bytes cut" in world.json("show", "1")["last_message"]
    past_it = world.run("hook", stdin=at_the_limit + " ")
    assert past_it.stdout == "" and "larger than 64 MiB" in past_it.stderr
    assert "million values" in world.run("hook", stdin="[" + "0," * 30_000_000 + "0]").stderr


def test_the_objective(world, agent):
    judge = world.judge(REJECTED)
    assert "longer than 256 KiB" in agent.prompt("/goal " + "x" * (256 * KIB + 1)).message
    assert "longer than 256 KiB" in world.fails("start", "-", stdin="x" * MIB)
    agent.goal("x" * 256 * KIB, judge=judge)
    agent.claim()
    assert len(world.goal()["objective"]) == 256 * KIB and len(judge.prompts[0]) <= 128 * KIB
    assert "judge/g1/objective.txt" in judge.prompts[0]


def test_the_claim_and_the_report(world, agent):
    judge = world.judge(REJECTED)
    agent.goal(judge=judge)
    assert "longer than 1 MiB" in agent.verb("done", "-", stdin="x" * (MIB + 1), code=1).stderr
    world.write(".devin/goal/report.md", "r" * MIB)
    agent.verb("done", "-", stdin="\1" * MIB)
    agent.stop()
    assert (
        len(world.iterations()[1]["claim"]["text"]) == MIB
        and world.out("show", "1", "--report") == "r" * MIB
    )
    assert len(judge.prompts[0]) <= 128 * KIB
    os.truncate(world.repo / ".devin/goal/report.md", 1 << 33)
    agent.stop()
    assert world.out("show", "2", "--report").endswith("[The report was cut at 1 MiB.]")
    world.sh("rm .devin/goal/report.md; mkfifo .devin/goal/report.md .devin/goal/g1/claim.json")
    assert agent.stop().blocked


@pytest.mark.parametrize(
    "filler", ["yes 'a line of output'", "tr '\\0' x </dev/zero", "cat /dev/urandom"]
)
def test_stored_output(world, agent, filler):
    flood = f"{filler} | head -c {20 * MIB}; echo"
    agent.goal(
        "Fix it",
        "--check",
        f"echo the head; {flood}; echo 'not ok 1 - needle'; {flood}; echo the tail; false",
        "--no-sandbox",
    )
    assert "needle" in agent.claim().reason
    output = world.out("show", "1", "--output", "1")
    assert len(os.fsencode(output)) <= 8 * MIB and "bytes cut here" in output
    assert output.startswith("the head\n") and output.endswith("the tail\n")


def test_the_judges_reply(world, agent):
    def reply_of(size):
        return Shell(
            f"yes thinking | head -c {size - len(ACHIEVED) - 1}; echo; printf %s '{ACHIEVED}'"
        )

    agent.goal(judge=world.judge(reply_of(4 * MIB + 1), reply_of(4 * MIB)))
    assert "longer than 4 MiB" in agent.claim().reason
    agent.stop()
    assert world.state()[0] == "complete" and len(world.out("show", "2", "--reply")) == 4 * MIB


@pytest.mark.skipif(IS_SANITIZED, reason="it takes minutes under a sanitizer")
@pytest.mark.slow
def test_the_number_of_files(tmp_path):
    memory = Path("/dev/shm")
    folder = tempfile.mkdtemp(
        dir=memory
        if os.access(memory, os.W_OK) and os.statvfs(memory).f_ffree > 1_100_000
        else tmp_path
    )
    try:
        world = capped(World(folder))
        world.git("init", "-q")
        for outer in range(100):
            (world.repo / str(outer)).mkdir()
            first = world.write(f"{outer}/0", "")
            for inner in range(1, 10000):
                os.link(first, f"{first.parent}/{inner}")
        assert len(world.json("snapshot")["tree"]) == 40
        world.write("one more")
        assert "over 1000000 files" in world.session().prompt("/goal Fix it").message
    finally:
        shutil.rmtree(folder)
