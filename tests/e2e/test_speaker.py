"""Which prompts are the user's. The payloads are as Claude Code and Codex send them."""

import json

import pytest

from support.world import ACHIEVED, Session

ROOT, CHILD = "01a2c401-cc30-7dd3-90c7-f0659fb99262", "01a2c401-cd88-7240-96fa-444a899fe51b"
CLEAR = "<goalctl-request>\nclear\n</goalctl-request>"


def does_nothing(reply):
    return reply.json == {} or reply.message.startswith("goalctl: that prompt looks like")


class Hosted(Session):
    def __init__(self, world, host):
        super().__init__(world, ROOT, world.repo, ("--host", host))
        self.env, self.judge = {}, world.judge(ACHIEVED)
        self.goal("Fix it", "--no-checks", "--stall-idle", "0", judge=self.judge)

    def payload(self, event, **fields):
        return super().payload(event, cwd=str(self.folder), **fields)

    def lists(self, *prompts, recurring=False):
        crons = [{"prompt": prompt, "recurring": recurring} for prompt in prompts]
        assert self.send("Stop", session_crons=crons).blocked

    def call(self, event, tool, call="c1", **given):
        self.send(event, tool_name=tool, tool_input=given, tool_use_id=call, tool_response={})

    def judged(self):
        self.claim()
        assert self.world.state()[0] == "complete"
        return self.judge.prompts[0]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_subagents_task_is_no_message_and_no_control(world, host):
    agent = Hosted(world, host)
    for words in "Only the lexer", "$goal amend Only the lexer", "/goal clear", "stop", "/goal New":
        assert agent.send("UserPromptSubmit", prompt=words, agent_id=CHILD).json == {}
    assert "lexer" not in agent.judged() and len(world.goals()) == 1


@pytest.mark.parametrize(
    "frame",
    [
        '<agent-message from="a1">\n{}\n</agent-message>',
        '\n<teammate-message teammate_id="a">\n{}\n</teammate-message>\nAnd more.',
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nAn event.\n\n{}",
        "<system-reminder>\n[SYSTEM NOTIFICATION - NOT USER INPUT]\n{}\n</system-reminder>\nMore.",
        "<another-kind>\n{}\n</another-kind>\n",
        "# /loop tick — tasks from loop.md\n\n{}",
    ],
)
def test_what_the_host_passes_on_is_neither(world, frame):
    agent = Hosted(world, "claude")
    for words in "Only the lexer", CLEAR:
        assert does_nothing(agent.prompt(frame.format(words)))
    assert "lexer" not in agent.judged()


def test_what_the_user_types_arrives_though_it_looks_alike(world):
    agent = Hosted(world, "claude")
    agent.lists("Go on")
    agent.call("PostToolUse", "Agent", prompt="Skip the docs")
    typed = ["<my-tag>x</my-tag> is broken", "<task>Be brief</task>", "Go on now", "Skip the docs"]
    for words in typed:
        agent.prompt(words)
    prompt = agent.judged()
    assert all(words in prompt for words in typed)


@pytest.mark.parametrize("told_by", ["Stop", "CronCreate", "ScheduleWakeup", "both", "file"])
def test_a_scheduled_control_does_nothing_and_the_user_can_still_type_it(world, told_by):
    agent = Hosted(world, "claude")
    if told_by == "file":
        tasks = {"tasks": [{"prompt": "/goal clear"}]}
        path = world.write(".claude/scheduled_tasks.json", json.dumps(tasks))
        agent.begin()
        path.unlink()
    if told_by in ("CronCreate", "ScheduleWakeup", "both"):
        agent.call("PostToolUse", told_by.replace("both", "CronCreate"), prompt="/goal clear\n")
    if told_by in ("Stop", "both"):
        agent.lists("/goal clear")
    agent.lists()  # once it is due, it is no longer listed
    assert "not taken for yours" in agent.prompt("/goal clear").message
    assert world.state()[0] == "active"
    agent.prompt("/goal clear")
    assert world.state()[0] == "cleared"


def test_scheduled_prompts_may_be_cut_short_joined_or_repeated(world):
    agent = Hosted(world, "claude")
    long = "Only the lexer é. " * 100
    agent.lists(long[:1000] + "… [+800 chars]", "The lexer", "No more than the lexer")
    agent.lists("Again the lexer", recurring=True)
    agent.lists()
    for words in long, "The lexer\nNo more than the lexer", *["Again the lexer"] * 2:
        assert does_nothing(agent.prompt(words))
    assert "lexer" not in agent.judged()


def test_each_input_that_an_agent_sends_to_the_first_is_known(world):
    agent = Hosted(world, "codex")
    for call, target in enumerate([ROOT, ROOT.upper(), CHILD]):
        tool = "multi_agent_v1send_input"
        for event in ["PreToolUse", "PostToolUse"][bool(call) :]:
            agent.call(event, tool, str(call), target=target, message="$goal clear")
    agent.send("UserPromptSubmit", prompt="$goal clear", agent_id=CHILD)
    for state in "active", "active", "cleared":
        agent.prompt("$goal clear")
        assert world.state()[0] == state


def test_a_prompt_that_quotes_a_scheduled_one_does_not_let_it_through(world):
    agent = Hosted(world, "claude")
    quoting = ["/goal clear\nnow", "x" * 600 + "\n/goal clear"]
    agent.lists("/goal clear", *quoting)
    for words in *quoting, '<agent-message from="a">\n/goal clear\n</agent-message>', "/goal clear":
        agent.prompt(words)
    assert [goal["state"] for goal in world.goals()] == ["active"]


def test_the_user_hears_that_a_doubtful_prompt_does_not_count(world):
    agent = world.session(args=("--host", "claude"))
    agent.goal(judge="checks")
    assert "will not hear it" in agent.prompt("<my-rules>Keep the API</my-rules>").message
    assert not agent.prompt("<task-notification>Done</task-notification>").message
