"""`goalctl run`, with scripted agents. tests/hosts has the real ones."""

import fcntl
import json
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

import pytest

from support.world import (
    ACHIEVED,
    BLOCKED,
    CRASH,
    REJECTED,
    SUPPORT,
    WAITING,
    Shell,
    eventually,
    is_running,
)

GATE = ("--check", "grep -q fixed a.txt", "--scratch", "none")
BY_CHECKS = (*GATE, "--judge", "checks")
FIX = "echo fixed >a.txt"
TEST_FILE = "import unittest\nclass A(unittest.TestCase):\n  def test_a(self): pass\n"
# It leaves one process in its group and one in a session of its own, and then says so in ~/pids.
HANG = (
    f"sleep 300 & a=$!; {shlex.quote(sys.executable)} -c 'import os, time; os.setsid(); "
    "time.sleep(300)' & echo $$ $a $! >~/draft; mv ~/draft ~/pids; wait"
)


@pytest.fixture(autouse=True)
def goalctl_on_path(world):
    (world.bin / "goalctl").symlink_to(world.program)


def shell_agent(world, *lines):
    """A cmd: agent that runs one line in each turn, and then repeats the last."""
    return world.judge(*map(Shell, lines))


class AcpAgent:
    def __init__(self, world, *turns):
        self.folder = world.root / "acp"
        world.write(self.folder / "turns.json", json.dumps(turns))
        words = sys.executable, SUPPORT / "acp_agent.py", self.folder
        self.spec = "acp:" + shlex.join(map(str, words))

    @property
    def prompts(self):
        return [path.read_text() for path in sorted(self.folder.glob("prompt*"))]

    @property
    def sessions(self):
        return (self.folder / "sessions").read_text().count("opened")


def drive(world, agent, *options, code=0, objective=("Fix the parser",)):
    spec = getattr(agent, "spec", agent)
    return world.run("run", "--agent", spec, *options, *objective, code=code)


def go_on(world, agent, *options, code=0):
    return drive(world, agent, *options, "--goal", "g1", code=code, objective=())


@contextmanager
def in_background(world, agent, *options, **streams):
    process = subprocess.Popen(
        [world.program, "run", "--agent", getattr(agent, "spec", agent), *options, "Fix it"],
        cwd=world.repo,
        env=world.env,
        text=True,
        **{
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            # A suite that a shell started with & would hand down an ignored SIGINT.
            "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **streams,
        },
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def ending(process):
    output = process.communicate(timeout=60)[0]
    assert not CRASH.search(output), output
    return process.returncode, output


def await_pids(world):
    eventually((world.home / "pids").exists)
    return (world.home / "pids").read_text().split()


def await_their_end(pids):
    eventually(lambda: not any(map(is_running, pids)))


def claims(world):
    return [it["claim"] and it["claim"]["kind"] for it in world.iterations()[1:]]


# ---- The loop


def test_from_a_red_gate_and_a_rejection_to_completion(world):
    agent = shell_agent(
        world,
        'cmp "$prompt" "$GOALCTL_PROMPT_FILE" && echo Nothing to do.',
        f"{FIX}; goalctl done 'I fixed it.'",
        "echo docs >docs.md; echo Documented.",
    )
    done = drive(world, agent, *GATE, "--judge", world.judge(REJECTED, ACHIEVED).spec)
    assert "goal g1 is complete after 3 iterations" in done.stdout
    said = [it["claim"]["text"] for it in world.iterations()[1:]]
    assert said == ["Nothing to do.", "I fixed it.", "Documented."]
    assert all("Fix the parser" in prompt for prompt in agent.prompts)
    assert "failed (exit 1)" in agent.prompts[1] and "Write the docs." in agent.prompts[2]
    assert re.search(
        r"^\d\d:\d\d:\d\d g1:2 \(\w+\) not achieved: Write the docs", done.stderr, re.M
    )
    assert "\033" not in done.stderr and "\r" not in done.stderr
    assert world.git("status", "--porcelain").split() == ["M", "a.txt", "??", "docs.md"]


def test_json_is_the_goal_alone(world):
    done = drive(world, "cmd:echo noise; " + FIX, *BY_CHECKS, "--json")
    assert json.loads(done.stdout) == world.goal() and world.state()[0] == "complete"


@pytest.mark.parametrize(
    "line, verdict, code, state",
    [
        ("goalctl blocked 'I need the key.'", BLOCKED, 3, ("blocked", "agent_blocked")),
        ("true", REJECTED, 4, ("paused", "stalled")),
        ("true", WAITING, 5, ("waiting", "outside_event")),
    ],
    ids=["blocked", "paused", "waiting"],
)
def test_each_ending_has_its_status_and_says_how_to_go_on(world, line, verdict, code, state):
    options = "--judge", world.judge(verdict).spec, "--stall-no-progress", "2"
    of_run = "--agent-arg=-x", "--fresh", "--idle-timeout", "0", "--verbose"
    done = drive(world, f"cmd:{line} #", *options, *of_run, code=code)
    assert world.state() == state
    again = shlex.split(done.stdout.split("To go on: ")[1])
    assert again[2:] == ["--agent", f"cmd:{line} #", *of_run, "--goal", "g1"]


def test_a_failing_judge_is_asked_again_with_no_more_turns(world):
    agent, judge = shell_agent(world, FIX), world.judge(*[Shell("exit 9")] * 3, ACHIEVED)
    assert "status 9" in drive(world, agent, "--judge", judge.spec, code=6).stdout
    go_on(world, agent)
    assert len(agent.prompts) == 1 and len(judge.prompts) == 4


def test_what_a_turn_leaves_running_can_be_waited_for_and_ends_with_the_run(world):
    build = f"until [ -e ~/said ]; do sleep 0.05; done; sleep 2; {FIX}"
    agent = shell_agent(
        world,
        f"({build}) >/dev/null 2>&1 & goalctl wait --pid $! Building; touch ~/said",
        "sleep 300 >/dev/null 2>&1 & echo $! >~/pids",
    )
    drive(world, agent, *BY_CHECKS)
    assert claims(world) == ["wait", "done"]
    await_their_end(await_pids(world))


def test_arguments_reach_the_agent_as_typed(world):
    line = f"cmd:{FIX}; printf '[%s]'"
    drive(world, line, *BY_CHECKS, "--agent-arg", "a b", "--agent-arg=$HOME'")
    assert world.iterations()[1]["claim"]["text"] == "[a b][$HOME']"


def test_a_goal_that_was_started_for_a_session_can_be_driven(world):
    world.run("start", *GATE, "Fix it")
    assert "--judge" in go_on(world, f"cmd:{FIX}", code=2).stderr
    world.run("clear")
    world.run("start", *BY_CHECKS, "Fix it")
    world.run("-C", world.repo, "run", "--agent", f"cmd:{FIX}", "--goal", "g2", cwd="/")
    assert world.state(2)[0] == "complete"


@pytest.mark.parametrize(
    "words, code, message",
    [
        (["Fix it"], 2, "needs --agent"),
        (["--agent", "gemini", "Fix it"], 2, "'gemini' is no agent"),
        (["--agent", "acp: ", "Fix it"], 2, "is no agent"),
        (["--agent", "acp:x"], 2, "no objective"),
        (["--agent", "cmd:true", "Fix it"], 2, "cannot be its own judge"),
        (["--agent", "acp:x", "--retry-for", "ever", "Fix it"], 2, "--retry-for"),
        (["--agent", "acp:x", "--goal", "g1", "--max-claims", "3"], 2, "goalctl amend"),
        (["--agent", "acp:x", "--goal", "g1"], 1, "cannot find the goal 'g1'"),
        (["--agent", "Claude", "Fix it"], 1, "cannot find the agent 'claude'"),
    ],
)
def test_a_run_that_cannot_work_starts_no_goal(world, words, code, message):
    assert message in world.fails("run", *words, code=code)
    assert world.goals() == []


# ---- Who may steer


def test_the_users_verbs_refuse_in_the_agents_shell(world):
    verbs = "amend --judge checks", "clear", "pause", "run --agent cmd:true --goal g1", "review"
    tries = "".join(f"goalctl {verb} 2>&1; " for verb in verbs)
    drive(world, f"cmd:{tries} {FIX}", *BY_CHECKS)
    assert world.iterations()[1]["claim"]["text"].count("is for the user") == len(verbs)


def test_installed_hooks_have_no_second_effect(world):
    world.run("start", "Another goal, which waits for a session")
    session = world.session()
    events = session.payload("SessionStart"), session.payload("Stop")
    hooks = "".join(f"echo {shlex.quote(event)} | goalctl hook >>~/replies; " for event in events)
    drive(world, f"cmd:{hooks} {FIX}", *BY_CHECKS)
    assert (world.home / "replies").read_text() == ""
    assert [goal["iterations"] for goal in world.goals()] == [0, 1]


def test_an_amendment_during_a_turn_is_heard_before_any_claim(world):
    wait = "touch ~/began; until [ -e ~/amended ]; do sleep 0.05; done"
    agent = shell_agent(world, f"{FIX}; {wait}; goalctl done Fixed.", "true")
    with in_background(world, agent, *BY_CHECKS) as process:
        eventually((world.home / "began").exists)
        world.run("amend", "--check", "test -e a.txt", "Keep it short")
        (world.home / "amended").touch()
        assert ending(process)[0] == 0
    assert claims(world) == [None, "done"]
    assert "Keep it short" in agent.prompts[1] and "test -e a.txt" in agent.prompts[1]


@pytest.mark.parametrize("verb, code", [("pause", 4), ("clear", 1)])
def test_the_user_ends_a_turn_from_another_terminal(world, verb, code):
    with in_background(world, f"cmd:{HANG}", *BY_CHECKS) as process:
        pids = await_pids(world)
        assert "another `goalctl run` is at work" in go_on(world, "cmd:true", code=1).stderr
        world.run(verb)
        assert ending(process)[0] == code
    await_their_end(pids)


@pytest.mark.parametrize("during", ["turn", "check", "judge"])
def test_ctrl_c_ends_what_runs_and_pauses(world, during):
    lines = {"turn": "true", "check": "true", "judge": "true"}
    lines[during] = "echo $$ >~/draft; mv ~/draft ~/pids; exec sleep 300"
    options = "--check", lines["check"], "--judge", f"cmd:{lines['judge']}", "--scratch", "none"
    with in_background(world, f"cmd:{lines['turn']}", *options) as process:
        pids = await_pids(world)
        process.send_signal(signal.SIGTERM if during == "judge" else signal.SIGINT)
        code, output = ending(process)
    assert code == 4 and "--goal g1" in output and world.state() == ("paused", "user")
    await_their_end(pids)


def test_a_killed_run_leaves_no_process_and_can_go_on(world):
    agent = shell_agent(world, "true", f"{FIX}; goalctl done Unfinished; {HANG}", "echo Finished.")
    with in_background(world, agent, *BY_CHECKS) as process:
        pids = await_pids(world)
        process.kill()
    await_their_end(pids)
    assert world.state()[0] == "active"
    go_on(world, agent)
    assert "Fix it" in agent.prompts[2] and "failed (exit 1)" in agent.prompts[2]
    assert world.iterations()[-1]["claim"]["text"] == "Finished."


# ---- Agents that fail

LOGIN_ERROR = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "Sign in first"}}
CLAUDE_ERROR = {"type": "result", "is_error": True, "result": "Not logged in"}
CODEX_ERROR = {"type": "turn.failed", "error": {"message": "401 Unauthorized"}}


@pytest.mark.parametrize(
    "kind, script, message",
    [
        ("cmd:", "no-such-agent", "not found"),
        ("cmd:", "goalctl done Fixed.; kill -9 $$", "status 137"),
        ("cmd:", "yes", "more than 256 MiB"),
        ("cmd:", "yes >&2", "more than 256 MiB"),
        ("acp:", "no-such-agent", "not found"),
        ("acp:", "echo Usage: agent", "left before it had answered"),
        ("acp:", "cat /dev/zero", "said too much"),
        ("acp:", f"echo '{json.dumps(LOGIN_ERROR)}'; sleep 300", "not logged in: Sign in first"),
        ("acp:", """echo '{"jsonrpc": "2.0", "id'; sleep 300""", "not JSON"),
        ("claude", f"echo '{json.dumps(CLAUDE_ERROR)}'", "Not logged in"),
        ("claude", "echo Done.", "no result"),
        ("codex", f"echo '{json.dumps(CODEX_ERROR)}'; exit 1", "401 Unauthorized"),
        ("codex", f"echo '{json.dumps(CODEX_ERROR)}'; sleep 300", "an error: 401 Unauthorized"),
        ("codex", "echo Done.", "before its turn was complete"),
    ],
)
def test_a_failed_turn_is_no_claim_though_the_checks_would_pass(world, kind, script, message):
    world.write("a.txt", "fixed\n")
    if not kind.endswith(":"):
        world.program_in_bin(kind, script)
    spec = kind + script * kind.endswith(":")
    assert message in drive(world, spec, *BY_CHECKS, "--retry-for", "0", code=4).stdout
    assert world.state() == ("paused", "agent_failed") and claims(world) == []


def test_a_failing_agent_is_retried_three_times_with_growing_pauses(world):
    agent = shell_agent(world, "echo Out of credit >&2; exit 1")
    done = drive(world, agent, *BY_CHECKS, code=4)
    assert re.findall(r"trying again in (\w+)", done.stderr) == ["1s", "2s", "4s"]
    assert len(agent.prompts) == 4 and "Out of credit" in done.stdout


def test_the_claim_of_a_failed_turn_is_dropped_and_a_good_turn_ends_the_streak(world):
    agent = shell_agent(
        world, "goalctl done Early; exit 1", "echo One", "exit 1", f"{FIX}; echo Two"
    )
    done = drive(world, agent, *BY_CHECKS, "--retry-for", "1h")
    assert re.findall(r"trying again in (\w+)", done.stderr) == ["1s", "1s"]
    assert [it["claim"]["text"] for it in world.iterations()[1:]] == ["One", "Two"]


def test_retrying_ends_with_its_time(world):
    agent = shell_agent(world, "exit 1")
    drive(world, agent, *BY_CHECKS, "--retry-for", "1s", code=4)
    assert len(agent.prompts) == 2 and world.state() == ("paused", "agent_failed")


@pytest.mark.parametrize(
    "kind, limit, reason",
    [
        ("cmd:", "--turn-timeout", "agent_failed"),
        ("acp:", "--turn-timeout", "agent_failed"),
        ("cmd:", "--idle-timeout", "agent_failed"),
        ("acp:", "--idle-timeout", "agent_failed"),
        ("cmd:", "--max-time", "max_time"),
    ],
)
def test_an_agent_that_hangs_is_ended(world, kind, limit, reason):
    line = f"trap '' TERM; {FIX}; {HANG}"
    done = drive(world, kind + line, *BY_CHECKS, limit, "4s", "--retry-for", "0", code=4)
    assert world.state() == ("paused", reason) and limit in done.stdout.split("To go on")[0]
    await_their_end(await_pids(world))


def test_what_an_agent_says_is_masked_and_stays_text(world):
    world.env["DEPLOY_TOKEN"] = "hunter2hunter2"
    agent = AcpAgent(world, [["run", "echo hunter2hunter2 \033[2J"], ["exit", "hunter2hunter2"]])
    done = drive(world, agent, *BY_CHECKS, "--retry-for", "0", code=4)
    shown = done.stdout + done.stderr
    assert "agent: echo [masked]" in shown and "hunter2" not in shown and "\033" not in shown


def test_output_on_either_stream_is_a_sign_of_life(world):
    dots = "for n in $(seq 16); do printf .; sleep 0.3; done"
    agent = f"cmd:{dots}; {dots} >&2; {FIX}"
    drive(world, agent, *BY_CHECKS, "--idle-timeout", "4s", "--retry-for", "0")


def test_a_slow_reader_costs_neither_the_last_words_nor_the_agents_jobs(world):
    job = "(until [ -e ~/asked ]; do sleep 0.05; done; touch ~/alive) >/dev/null 2>&1 &"
    words = f"yes {'x' * 99} | head -n 3000; echo Last words."
    check = "grep -q fixed a.txt && touch ~/asked && until [ -e ~/alive ]; do sleep 0.05; done"
    options = "--verbose", "--judge", "checks", "--check", check, "--scratch", "none"
    agent = f"cmd:{FIX}; {job} touch ~/began; {words}"
    with in_background(world, agent, *options, "--no-sandbox") as process:
        eventually((world.home / "began").exists)
        time.sleep(3)  # as a pager does, and for longer than goalctl listens after an exit
        code, shown = ending(process)
    assert code == 0 and shown.count("x" * 99) == 3000
    assert world.iterations()[1]["claim"]["text"].endswith("Last words.")


def test_verbose_shows_words_as_they_come_and_only_as_text(world):
    world.env.update(DEPLOY_TOKEN="hunter2hunter2", SIGNING_KEY="firsthalf1234\nsecondhalf5678")
    agent = shell_agent(
        world,
        "echo Begun; until [ -e ~/seen ]; do sleep 0.05; done; printf hunter2; sleep 0.1; "
        r"printf 'hunter2\n::error::a\r\033[2J\0\377\ngoalctl: b ##[error]c ##vso[d]\n'; "
        'echo "$SIGNING_KEY"; printf "\\0\\n-----BEGIN PRIVATE KEY-----\\n"; sleep 0.1; '
        f"echo {'MIIEvQ' * 10}; sleep 0.1; echo -----END PRIVATE KEY-----; "
        f"head -c 200000 /dev/zero; echo; seq 11000; {FIX}",
    )
    log = world.root / "log"
    with open(log, "w") as file, in_background(
        world, agent, *BY_CHECKS, "--verbose", stderr=file
    ) as process:
        eventually(lambda: "g1:1 | Begun\n" in log.read_text())
        (world.home / "seen").touch()
        assert ending(process)[0] == 0
    shown = log.read_bytes().decode()
    for line in "[masked]", ": :error::a\\x0d", "goalctl: b ## [error]c ## vso[d]", "(a long line":
        assert f" g1:1 | {line}" in shown
    assert not re.search(r"hunter2|half|MIIE|[\0\r\033]|\| 11000", shown) and "left out" in shown
    assert all(re.match(r"\d\d:\d\d:\d\d g1:", line) for line in shown.splitlines()[1:])


# ---- Agents that stay after their result


def prints(*lines):
    return "".join(f"echo {shlex.quote(json.dumps(line))}; " for line in lines)


def claude_says(text):
    message = {"content": [{"type": "text", "text": text}]}
    result = {"type": "result", "result": text, "session_id": "s1"}
    return prints({"type": "assistant", "message": message}, result)


RESULTS = {
    "claude": claude_says("Fixed."),
    "codex": prints(
        {"type": "thread.started", "thread_id": "s1"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Fixed."}},
        {"type": "turn.completed"},
    ),
    "devin": 'printf Fixed.; while [ "$1" != --export ]; do shift; done; { '
    + prints({"session_id": "s1", "steps": [{"source": "agent", "message": "Fixed."}]})
    + '} >"$2"; ',
}


@pytest.mark.parametrize(
    "kind, stay",
    [("claude", HANG), ("codex", HANG), ("devin", HANG), ("claude", f"({HANG}) &")],
    ids=["claude", "codex", "devin", "child"],
)
def test_a_turn_is_over_at_its_result(world, kind, stay):
    """The second turn succeeds only in the first one's session, with its processes gone."""
    gone = '! ps -o stat= -p "$(cat ~/pids)" | grep -qv Z'
    world.program_in_bin(
        kind,
        f"""case "$*" in
        *version*) ;;
        *"resume s1"*) [ -e ~/saved ] && {gone} && {FIX}; {RESULTS[kind]} ;;
        *) {RESULTS[kind]} sleep 0.5; touch ~/saved; trap '' TERM; {stay} ;;
        esac""",
    )
    done = drive(world, kind, *BY_CHECKS, "--retry-for", "0", "--verbose")
    assert [it["claim"]["text"] for it in world.iterations()[1:]] == ["Fixed."] * 2
    assert done.stderr.count("| Fixed.\n") == 2 and len(await_pids(world)) == 3


@pytest.mark.parametrize(
    "before, after",
    [("", prints({"type": "system", "subtype": "init"})), ("goalctl wait --pid $$ Tests;", "")],
    ids=["works again", "waits"],
)
def test_a_result_that_is_not_the_last_word_ends_nothing(world, before, after):
    last = f"sleep 4; {FIX}; goalctl done Second.; {claude_says('Bye.')}"
    world.program_in_bin("claude", f"{before} {claude_says('First.')} {after} {last}")
    drive(world, "claude", *BY_CHECKS, "--max-iterations", "1")
    assert world.iterations()[1]["claim"]["text"] == "Second."


# ---- ACP


@pytest.mark.parametrize("options, sessions", [((), 1), (("--fresh",), 3)], ids=["kept", "fresh"])
def test_an_acp_agent_works_and_its_tests_and_tokens_are_recorded(world, options, sessions):
    world.init({"test_a.py": TEST_FILE})
    agent = AcpAgent(
        world,
        [["run", "python3 -B -m unittest"], ["stop", "max_tokens"]],
        [["print", "A banner."], ["say", "All done."]],
        [["run", FIX]],
    )
    drive(world, agent, *BY_CHECKS, "--approve-all", *options)
    assert claims(world) == [None, "done", "done"] and agent.sessions == sessions
    (run,) = world.iterations()[1]["runs"]
    assert (run["source"], run["exit"], run["passed"]) == ("observed", 0, 1)
    assert world.iterations()[2]["claim"]["text"] == "All done."
    assert "failed (exit 1)" in agent.prompts[2] and ("Judge:" in agent.prompts[2]) == bool(options)
    assert world.goal()["tokens"]["agent"] == 3 * 107


def test_tool_calls_are_activity(world):
    busy, idle = [["run", "true"], ["stop", "max_tokens"]], [["stop", "max_tokens"]]
    agent = AcpAgent(world, busy, busy, idle)
    drive(world, agent, *BY_CHECKS, "--approve-all", "--stall-idle", "1", code=4)
    assert world.state() == ("paused", "stalled") and len(agent.prompts) == 3


def test_with_nobody_to_ask_only_the_agents_verbs_are_granted(world):
    verb = f"{shlex.quote(str(world.program))} blocked"
    commands = FIX, f"{verb} x; {FIX}", f'{verb} "$({FIX})"', f"{verb} 'I may not; sorry.'"
    agent = AcpAgent(world, [["run", command] for command in commands])
    done = drive(world, agent, "--judge", world.judge(BLOCKED).spec, code=3)
    assert world.read("a.txt") == "one\n" and "I may not; sorry." in done.stdout
    assert done.stderr.count("refused: ") == 3 and "--approve-all" in done.stderr


def test_a_terminal_shows_progress_and_is_asked(world):
    words = ["say", "x" * 80 + "goalctl: forged"]
    agent = AcpAgent(world, [words, ["run", "touch no"]], [["run", FIX]])
    options = *BY_CHECKS, "--verbose", "--idle-timeout", "3s", "--retry-for", "0"
    ours, theirs = pty.openpty()
    screen = bytearray()

    def shows(text):
        if select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        return text.encode() in screen

    def take_terminal():
        os.setsid()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with in_background(world, agent, *options, **streams, preexec_fn=take_terminal) as process:
        for question, thought, answer in ("touch no", 3.5, b"\n"), (FIX, 0, b"Y\n"):
            eventually(lambda: shows(f"asks for: {question}\r\nAllow it? [y/N] "))
            time.sleep(thought)
            os.write(ours, answer)
        eventually(lambda: shows("is complete"))
        assert process.wait() == 0
    assert re.search(rb"\r\033\[Kg1:2 \(\w+, 107 tokens\) agent: echo fixed", screen)
    assert re.search(rb"g1:1 \| x{1,64}goalctl: forged\r\n.*g1:1 \$ touch no", screen)
    assert not (world.repo / "no").exists()


def test_max_tokens_pauses_a_run_or_says_that_it_cannot(world):
    drive(world, AcpAgent(world, []), *BY_CHECKS, "--max-tokens", "200", code=4)
    assert world.state() == ("paused", "max_tokens") and world.goal()["iterations"] == 2
    done = drive(world, f"cmd:{FIX}", *BY_CHECKS, "--max-tokens", "200")
    assert done.stderr.count("--max-tokens") == 1 and world.goal(2)["tokens"]["agent"] is None


# ---- Devin, as the stand-in has it


def test_devin_works_in_one_session_and_judges_in_others(world):
    world.init({"test_a.py": TEST_FILE})
    turns = [[], [FIX, "python3 -B -m unittest"]]
    asked = world.install_devin(trusted=True, turns=turns)
    world.env["ACP_BACKEND"] = "windsurf"
    rules = {"permissions": {"allow": [f"Exec({command})" for command in turns[1]]}}
    world.write(world.home / ".config/devin/config.json", json.dumps(rules))
    drive(world, "devin", *GATE)
    first, second, judge = [entry["flags"] for entry in asked() if entry.get("run") == "print"]
    assert "--resume" not in {**first, **judge} and second["--resume"] == "amber-kettle-0"
    last = world.iterations()[2]
    assert last["verdict"]["by"] == "devin" and world.goal()["tokens"]["agent"] == 2 * 107
    assert [run["passed"] for run in last["runs"] if run["source"] == "observed"] == [1]


def test_devin_is_allowed_its_verbs_and_no_more(world):
    blocked = f"{shlex.quote(str(world.program))} blocked 'I may not edit.'"
    world.install_devin(trusted=True, turns=[[FIX], [blocked]], reply=BLOCKED)
    assert "--permission-mode" in drive(world, "devin", code=3).stderr
    assert claims(world) == [None, "blocked"] and world.read("a.txt") == "one\n"
    assert not (world.home / ".config/devin").exists()


@pytest.mark.parametrize(
    "behaviour, message",
    [({"trusted": True, "login": False}, "Login canceled"), ({}, "untrusted workspace")],
)
def test_devin_that_will_not_start_says_why(world, behaviour, message):
    world.install_devin(turns=[], **behaviour)
    assert message in drive(world, "devin", "--retry-for", "0", code=4).stdout


def test_the_agent_cannot_start_a_goal_of_its_own(world):
    agent = f"cmd:{world.program} start Another; {world.program} blocked 'I need a key.'"
    world.run("run", "--agent", agent, "--judge", "checks", "--check", "true", "Work", code=3)
    assert len(world.json("status", "--all")["goals"]) == 1
