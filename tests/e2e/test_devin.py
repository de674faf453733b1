"""What is peculiar to Devin, as the stand-in has it."""

import re

import pytest

FIX = "echo two >a.txt"
RUN = "run", "--agent", "devin", "--check", "grep two a.txt", "--max-iterations", "3"


@pytest.mark.parametrize(
    "host, word", [("devin", "/goalctl"), ("claude", "/goal"), ("codex", "$goal")]
)
def test_every_message_has_the_word_that_reaches_goalctl(world, host, word):
    session = world.session(args=("--host", host))

    def said(prompt):
        fields = {"prompt": prompt, "transcript_path": None, "cwd": str(world.repo)}
        return session.send("UserPromptSubmit", **fields).message

    assert "has started" in said("/goal --judge checks --check true Fix it")
    texts = [said("/goal pause"), said("/goal help")]
    session.send("SessionEnd", transcript_path=None, cwd=str(world.repo))
    for text in *texts, world.out("status"):
        assert set(re.findall(r"[/$]goal(?:ctl)?(?=\s+resume)", text)) == {word}


@pytest.mark.parametrize("version", ["3000.11.3", "3000.13.4", "3000.15.14"])
@pytest.mark.parametrize("login", [True, False], ids=["print", "acp"])
def test_the_judge_keeps_out_of_the_daemon_and_imports_nothing(world, agent, version, login):
    asked = world.install_devin(version=version, login=login, acp_login=True)
    for top in ".codex", ".kiro":
        world.write(f"{top}/skills/mine/SKILL.md")
    agent.goal("Fix it", "--no-checks", "--no-sandbox")
    agent.claim()
    runs = [entry for entry in asked() if "run" in entry]
    assert [run["run"] for run in runs] == ["print"] + ["acp"] * (not login)
    assert all(run["loaded"] == [] for run in runs) and world.state()[0] == "complete"
    assert "sidekick" in runs[0]["config"]["disabled_tools"]
    assert not (world.repo / "edited-by-the-judge").exists()


@pytest.mark.parametrize("brings_config", [False, True])
def test_the_worker_keeps_its_mode_in_every_turn_and_out_of_the_daemon(world, brings_config):
    asked = world.install_devin(trusted=True, turns=[[], [FIX]])
    config = world.write(
        world.home / ".config/devin/config.json",
        '{"process_model": "daemon", "shell": {"setup_complete": true}}',
    )
    own = [f"--agent-arg=--config={config}"] * brings_config
    world.run(*RUN, *own, "--agent-arg=--permission-mode=dangerous", "Mend the parser")
    assert [entry["run"] for entry in asked()] == ["print"] * 3
    assert "Mend the parser" in asked()[1]["prompt"] and world.goal()["tokens"]["agent"] == 2 * 107


def test_an_untrusted_folder_is_not_retried_and_the_cure_works(world):
    world.install_devin(turns=[[FIX]])
    done = world.run(*RUN, "Fix it", code=4)
    assert "trying again" not in done.stdout + done.stderr
    [cure] = set(re.findall(r"--agent-arg=--respect\S+false", done.stdout))
    world.run(*RUN, cure, "--agent-arg=--permission-mode=dangerous", "Fix it")


@pytest.mark.parametrize("given", [{}, {"block": True}, {"block": False}], ids=str)
def test_a_sidekick_hands_back_and_its_parent_is_held(world, agent, given):
    agent.goal()
    call = {"tool_name": "sidekick", "tool_input": given}
    agent.send("PreToolUse", **call)
    if given.get("block", True):
        assert not agent.stop().blocked
        agent.send("PostToolUse", **call, tool_response={"output": "It is ported."})
    else:
        agent.send("PostToolUse", **call, tool_response={"output": "Sidekick handoff started."})
        assert not agent.stop().blocked
    assert world.goal()["iterations"] == 0 and agent.stop().blocked


def test_doctor_sees_hooks_that_miss_the_sidekick(world):
    world.install_devin()
    world.run("install")
    world.sh("sed -i 's/|sidekick//' ~/.config/devin/config.json")
    assert "lacks PreToolUse" in str(world.json("doctor", code=1))
    world.run("install")
    assert "lacks" not in str(world.json("doctor", code=None))
