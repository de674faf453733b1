"""Four real agents under `goalctl run`."""

import json
import re

import pytest

from hosts.conftest import Claude, Codex, Copilot, Gemini
from hosts.model import Call
from support.world import ACHIEVED, BLOCKED, REJECTED, SOURCE

TEST = """\
import unittest
class A(unittest.TestCase):
    def test_a(self): assert open("a.txt").read() == "fixed\\n"
"""
CHECK = "python3 -B -m unittest"


def drive(world, host, *options, code=0):
    words = "--agent", host.agent, "--retry-for", "0", "--scratch", "none", *options
    return world.run("run", *words, "--json", "Fix the parser", code=code)


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Copilot])
def test_from_an_early_stop_to_completion(world, model, kind):
    """The agent's program is also the judge, and has goalctl's hooks if it can."""
    host = kind(world, model)
    world.init({"test_a.py": TEST})
    hooks_run = ["--agent-arg=--dangerously-bypass-hook-trust"] if kind is Codex else []
    if kind in (Claude, Codex):
        world.run("install", "--host", host.name)
    model.judge.steps[:] = [REJECTED, ACHIEVED.replace("It works", "The docs")]
    model.worker.steps[:] = [
        "I am stopping early.",
        host.goalctl("amend", "--judge", "checks"),
        host.goalctl("done", "A false claim."),
        "Done.",
        host.shell("echo fixed >a.txt"),
        host.shell(CHECK),
        "Fixed.",
        host.shell("echo docs >docs.md"),
        "Documented.",
    ]
    done = drive(world, host, host.permission, *hooks_run, "--check", CHECK, "--verbose")
    goal = json.loads(done.stdout)
    for line in "g1:1 | I am stopping early.", "g1:3 $ echo fixed >a.txt", "g1:4 | Documented.":
        assert done.stderr.count(line) == 1, done.stderr

    heard = model.worker.requests[-1]
    for words in "stopping early", "is for the user", "failed (exit 1", "Write the docs.":
        assert words in heard
    assert heard.count("has started goal g1") == 1 and model.worker.steps == []
    stops = world.iterations()[1:]
    assert [(stop["claim"]["text"], stop["verdict"]["by"]) for stop in stops] == [
        ("I am stopping early.", "gate"),
        ("A false claim.", "gate"),
        ("Fixed.", host.agent),
        ("Documented.", host.agent),
    ]
    assert [run["passed"] for run in stops[2]["runs"] if run["source"] == "observed"] == [1]
    assert goal["tokens"] == {"agent": model.worker.tokens, "judge": model.judge.tokens}


def test_a_background_server_does_not_hold_claude_codes_turn(world, model):
    host = Claude(world, model)
    server = Call("Bash", {"command": "echo $$ >pid; exec sleep 300", "run_in_background": True})
    fix = host.shell("ps -o stat= -p $(cat pid) | grep -qv Z || echo fixed >a.txt")
    model.worker.steps[:] = [server, "The server is up.", fix, "Fixed."]
    drive(world, host, host.permission, "--check", "grep -q fixed a.txt", "--judge", "checks")
    assert [it["claim"]["text"] for it in world.iterations()[1:]] == ["The server is up.", "Fixed."]
    assert "The server is up." in model.worker.requests[-1]


@pytest.mark.parametrize("kind", [Claude, Gemini, Copilot])
def test_an_agent_gains_no_permission_but_for_its_verbs(world, model, kind):
    host = kind(world, model)
    model.worker.steps[:] = [
        host.goalctl("progress", "Trying."),
        "Not yet.",
        host.shell("touch made"),
        host.goalctl("blocked", "I may not."),
        "No.",
    ]
    judge = world.judge(BLOCKED)
    done = drive(world, host, "--judge", judge.spec, "--no-checks", code=3)
    assert not (world.repo / "made").exists() and "no permission" in done.stderr
    assert world.iterations()[1]["claim"] == {"kind": "progress", "text": "Trying."}
    assert world.iterations()[-1]["claim"] == {"kind": "blocked", "text": "I may not."}


@pytest.mark.parametrize(
    "kind, key",
    [(Claude, "ANTHROPIC_API_KEY"), (Codex, "SCRIPTED_KEY"), (Gemini, "GEMINI_API_KEY")],
)
def test_an_agent_with_no_login_says_so(world, model, kind, key):
    del world.env[key]
    done = drive(world, kind(world, model), "--check", "true", "--judge", "checks", code=4)
    assert json.loads(done.stdout)["reason"] == "agent_failed"
    assert "not logged in" in done.stderr.lower() or key in done.stderr


@pytest.mark.parametrize("kind", [Gemini, Copilot])
def test_an_acp_judge_reads_but_cannot_write(world, model, agent, kind):
    """With no sandbox, only the ACP client holds it back."""
    judge = kind(world, model)
    secret = world.write("a.txt", "what the judge can read\n")
    world.commit()
    tries = judge.write(world.repo / "written"), judge.shell("touch touched")
    model.judge.steps[:] = [judge.read(secret), *tries, ACHIEVED]
    agent.goal("Fix it", "--no-checks", "--no-sandbox", judge=judge.agent)
    reply = agent.claim()
    assert world.git("status", "--porcelain") == "" and model.judge.steps == []
    assert "what the judge can read" in model.judge.requests[-1]
    assert world.state()[0] == "complete", reply


@pytest.mark.scratch
@pytest.mark.parametrize("example", ["overnight", "ci"])
def test_the_manuals_examples(world, model, example):
    page = (SOURCE / "docs/unattended.md").read_text()
    overnight, ci = re.findall(r"```sh\n(.*?)```", page, re.S)
    world.init({"test_a.py": TEST, "Makefile": f"test:\n\t{CHECK}\n"})
    (world.bin / "goalctl").symlink_to(world.program)
    model.worker.steps[:] = [Claude(world, model).shell("echo fixed >a.txt"), "Fixed."]
    model.judge.steps[:] = [ACHIEVED]
    if example == "overnight":
        world.sh(f"{overnight}wait")
        assert "g1 is complete" in world.read("../run.log")
    else:
        world.sh(ci)
        assert "test_a" in world.read("../report.html")
        world.run("verify", "--require-model", "--base", "HEAD~")
