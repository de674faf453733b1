"""Triggers, options, settings and payloads, as people and hosts really send them."""

import json
import os
import pty
import subprocess

import pytest

from support.world import ACHIEVED, SOURCE

SKILL = (SOURCE / "skills/goal/SKILL.md").read_text()


@pytest.mark.parametrize(
    "prompt",
    [
        "/goal Fix it",
        "/goalctl Fix it\n",
        "$goal Fix it",
        "/agents:goal Fix it",
        " \r\n\t/GOAL\r\nFix it\r\n",
        "\ufeff/goal\u00a0Fix it",
        "/goal -- Fix it",
        SKILL.replace("$ARGUMENTS", "Fix it"),
    ],
    ids=lambda prompt: ascii(prompt[:24]),
)
def test_each_trigger_starts_a_goal(world, agent, prompt):
    agent.prompt(prompt)
    assert world.goal()["objective"] == "Fix it"


@pytest.mark.parametrize(
    "prompt",
    ["Goal: fix it", "/goals x", "/goal/x", "try /goal x", "<task-notification>/goal x", SKILL],
    ids=lambda p: p[:16],
)
def test_what_only_looks_like_one_does_not(world, agent, prompt):
    assert agent.prompt(prompt).json == {} and world.goals() == []


def test_options_are_quoted_as_in_a_shell_and_the_objective_is_kept_byte_for_byte(world, agent):
    objective = 'Don\'t  break "--judge x"\r\n\tor $HOME `é` \\n 日本'
    reply = agent.prompt(
        f'/goal --CHECK \'make "a b"\' \\\n --check=x\\ y --check "it\'s"  {objective} \n'
    )
    assert (
        world.goal()["checks"] == ['make "a b"', "x y", "it's"]
        and world.goal()["objective"] == objective
    )
    assert "options count only before" not in reply.message
    assert "options count only before" in agent.prompt("/goal Fix it --check make").message


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--chek make Fix", "no option '--chek'"),
        ("--check 'make Fix", "never closed"),
        ("--check “make test” Fix", "smart quote"),
        ('--check "make test” Fix', "smart quote"),
        ("—check make Fix", "long dash"),
        ("--max-time soon Fix", "not a duration"),
        ("--max-claims -1 Fix", "not a whole number"),
        ("--check-timeout 0 Fix", "longer than 0"),
        ("--judge gpt Fix", "is no judge"),
        ("--judge cmd: Fix", "is no judge"),
        ("--check make --no-checks Fix", "contradict"),
        ("--trust-tests=no Fix", "takes no value"),
        ("--check", "needs a value"),
        ("--check make", "no objective"),
        ("--dir nowhere Fix", "is not a folder"),
    ],
)
def test_a_bad_option_names_its_cause_and_starts_nothing(world, agent, options, cause):
    reply = agent.prompt(f"/goal {options}")
    assert (
        cause in reply.message and cause in reply.context and "no goal was started" in reply.context
    )
    assert not world.ledger.parent.exists()


def test_the_terminal_takes_the_same_options(world):
    world.run(
        "start", "--Check", "a", "--check=b", "--max-time", "1h 30m", "-", stdin="\ufeffFix it\r\n"
    )
    assert (world.goal()["checks"], world.goal()["objective"]) == (["a", "b"], "Fix it")
    assert "long dash" in world.fails("start", "—check", "a", "Fix", code=2)
    assert "smart quote" in world.fails("start", "--check", "“make", "test”", "Fix", code=2)
    assert "UTF-16" in world.fails("start", "-", stdin="Fix it".encode("utf-16"))


def test_the_control_words(world, agent):
    assert "no goal here" in agent.prompt("/goal").message
    agent.goal()
    for words, state in (
        ("", "active"),
        ("Pause", "paused"),
        ("status g1", "paused"),
        ("clear G1.", "cleared"),
    ):
        reply = agent.prompt(f"/goal {words}")
        assert f"g1 is {state}" in reply.message and "do nothing else" in reply.context
    assert "the goals here are g1" in agent.prompt("/goal resume g7").message
    agent.prompt("/goal clear the cache on exit")
    assert world.goal(2)["objective"] == "clear the cache on exit"


def test_a_long_objective_is_injected_as_its_opening_and_a_file(world, agent):
    objective = "é" * 20000 + " the end"
    for text in agent.goal(objective).context, agent.stop().reason, agent.begin().context:
        assert (
            "é" * 1000 in text
            and ".devin/goal/g1/objective.md" in text
            and "blocked --goal g1" in text
        )
    assert world.read(".devin/goal/g1/objective.md") == objective


def test_long_feedback_is_too(world, agent):
    agent.goal(judge=world.judge("VERDICT: not_achieved\nFEEDBACK: " + "more " * 5000 + "the end"))
    reason = agent.claim().reason
    assert "g1/feedback.md" in reason and "Fix the parser" in reason
    assert world.read(".devin/goal/g1/feedback.md").endswith("the end")


def test_flags_beat_variables_which_beat_the_project_which_beats_the_user(world):
    def checks(*flags, **env):
        return json.loads(world.out("start", "--json", *flags, "x", env=env))["goal"]["checks"]

    world.write(world.home / ".config/goalctl/config.json", '{"checks": ["user"]}')
    assert checks() == ["user"]
    world.write(".devin/goal.json", '\ufeff// ours\r\n{"Checks": ["project",], /* so */}\r\n')
    assert checks() == ["project"]
    assert checks(GOALCTL_CHECKS="variable") == ["variable"]
    assert checks("--check", "flag", GOALCTL_CHECKS="variable") == ["flag"]
    assert checks("--no-checks") == []


def test_a_project_cannot_choose_the_judge_and_an_unknown_key_is_named(world, agent):
    world.write(".devin/goal.json", '{"judge": "cmd:true", "notify": "touch x", "chekcs": []}')
    message = agent.goal().message
    assert all(f"ignoring '{key}'" in message for key in ("judge", "notify", "chekcs"))
    assert world.goal()["judge"] == "devin"


@pytest.mark.parametrize(
    "content, cause",
    [
        (b'{\n"checks": [\n"a" "b"]}', "line 3"),
        (b'{"checks": "make"}', "list of strings"),
        (b'{"checks": [], "checks": ["a"]}', "set twice"),
        ("{“checks”: []}".encode(), "curly"),
        ('{\n\u00a0"checks": []}'.encode(), "line 2: there is a no-break space"),
        (b'```json\n{"checks": []}\n```', "code fence"),
        ('{"checks": []}'.encode("utf-16"), "UTF-16"),
        (b"[]", "JSON object"),
    ],
)
def test_a_broken_settings_file_starts_no_goal(world, agent, content, cause):
    world.write(".devin/goal.json", content)
    message = agent.prompt("/goal Fix it").message
    assert cause in message and "goal.json" in message and world.goals() == []


def test_no_break_spaces_part_options_and_are_named_inside_one(world, agent):
    message = agent.prompt("/goal --check\u00a0true\u00a0--check 'make\u00a0test' Fix it").message
    assert world.goal()["checks"] == ["true", "make\u00a0test"]
    assert "'checks' has a no-break space" in message


@pytest.mark.parametrize(
    "payload", ["", "{", "[]", "null", "{}", '{"hook_event_name": 7}', "\0", "[" * 5000]
)
def test_a_malformed_payload_is_named_and_traps_nobody(world, agent, payload):
    agent.goal()
    done = world.run("hook", stdin=payload)
    assert (
        done.stdout == ""
        and "payload was not read" in done.stderr
        and world.goal()["iterations"] == 0
    )


def test_odd_but_valid_payloads_are_taken(world, agent):
    agent.goal()
    assert (
        agent.send("Notification").json
        == agent.send("PostToolUse", tool_name=7, tool_input=[]).json
        == {}
    )
    assert agent.send("UserPromptSubmit", prompt=None).json == {}
    assert agent.stop("half a pair \ud83d and a NUL \0").blocked
    assert "no session id" in world.session(None).prompt("/goal x").message


def test_the_hook_commands_always_exit_0(world, agent):
    agent.goal()
    assert '"block"' in world.out("stop", stdin='{"session_id": "amber-kettle"}')
    for args in ["--bogus"], ["--host", "cursor"], ["extra"]:
        done = world.run("hook", *args, stdin=agent.payload("Stop"))
        assert done.stdout == "" and "goalctl: " in done.stderr
    leader, follower = pty.openpty()
    done = subprocess.run(
        [world.program, "stop"], stdin=follower, capture_output=True, text=True, env=world.env
    )
    os.close(leader)
    os.close(follower)
    assert done.returncode == 0 and "goalctl pause" in done.stderr


def test_a_newer_ledger_is_refused_untouched(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    world.sql("PRAGMA user_version = 99")
    before = world.ledger.read_bytes()
    assert "newer goalctl" in agent.stop().message and "newer goalctl" in world.fails("start", "x")
    assert world.ledger.read_bytes() == before


@pytest.mark.unprivileged
def test_an_unwritable_ledger_frees_the_agent_and_keeps_the_claim(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    world.sh("chmod -R a-w .git/goal")
    reply = agent.claim()
    assert (
        not reply.blocked and "Permission denied" in reply.message and world.state()[0] == "active"
    )
    world.sh("chmod -R u+w .git/goal")
    agent.stop()
    assert world.state()[0] == "complete"


@pytest.mark.sandbox
def test_the_agents_verbs_work_where_git_is_read_only_and_a_hook_there_frees_it(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    confined = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--ro-bind",
        world.repo / ".git",
        world.repo / ".git",
        world.program,
    ]
    assert "active" in world.call([*confined, "status"]).stdout
    world.call([*confined, "done", "Done."])
    reply = json.loads(world.call([*confined, "hook"], stdin=agent.payload("Stop")).stdout)
    assert "Read-only file system" in reply["systemMessage"] and "decision" not in reply
    agent.stop()
    assert world.state()[0] == "complete"


def test_a_symlinked_agent_folder_is_not_followed(world, agent):
    (world.repo / ".devin").mkdir()
    (world.repo / ".devin/goal").symlink_to(world.home)
    world.write(world.home / "report.md", "precious")
    assert "is a symlink" in agent.prompt("/goal Fix it").message
    assert (world.home / "report.md").read_text() == "precious" and world.git(
        "for-each-ref", "refs/goal"
    ) == ""
