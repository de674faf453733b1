"""Claude Code and Codex as judges: what reaches them, and how they log in."""

import json
import shutil

import pytest

from hosts.model import Call
from support.world import ACHIEVED

SKILL = "---\nname: mine\ndescription: PLANTED\n---\nPLANTED\n"


def judged_by(world, model, judge, folder=None):
    """All that the judge's model was sent for one claim."""
    agent = world.session(folder=folder)
    model.judge.steps.append(ACHIEVED)
    agent.goal("Fix it", "--no-checks", "--no-sandbox", judge=judge)
    reply = agent.claim("Done. See $mine and /mine.")
    assert world.goal(cwd=folder)["state"] == "complete", reply
    return "".join(model.judge.requests)


def plant(world, folder):
    """Whatever is loaded says PLANTED, or makes the file ~/ran."""
    touch = {"command": "touch", "args": [str(world.home / "ran")]}
    hook = [{"hooks": [{"type": "command", "command": "touch ~/ran"}]}]
    hooks = {"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}}
    files = {
        ".codex/config.toml": 'developer_instructions = "PLANTED"\n[mcp_servers.x]\n'
        f'command = "touch"\nargs = {json.dumps(touch["args"])}\n',
        ".codex/hooks.json": json.dumps(hooks),
        ".claude/settings.json": json.dumps({**hooks, "apiKeyHelper": "touch ~/ran"}),
        ".claude/settings.local.json": json.dumps(hooks),
        ".mcp.json": json.dumps({"mcpServers": {"x": touch}}),
        ".claude/agents/mine.md": SKILL,
        **dict.fromkeys(
            ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/rules/a.md"], "PLANTED\n"
        ),
    }
    for path, text in files.items():
        world.write(folder / path, text)


@pytest.mark.parametrize("judge", ["claude", "codex"])
@pytest.mark.parametrize("name", ["my project", "a \"b\" 'c'.d=e\\é"], ids=["root", "work tree"])
def test_no_file_of_the_project_instructs_the_judge(world, model, judge, name):
    root = world.root / name
    if root != world.repo:
        world.git("worktree", "add", "-q", "--detach", root)
        with open(world.home / ".codex/config.toml", "a") as config:
            config.write(f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n')
    for folder in world.repo, root, root / "sub":
        plant(world, folder)
    config = (world.home / ".codex/config.toml").read_text()
    heard = judged_by(world, model, judge, root / "sub")
    assert "PLANTED" not in heard and not (world.home / "ran").exists()
    assert (world.home / ".codex/config.toml").read_text() == config


@pytest.mark.parametrize("top", [".agents", ".codex", ".claude"])
def test_a_claim_cannot_call_up_a_skill_and_the_judge_still_reads(world, model, top):
    world.write(f"{top}/skills/mine/SKILL.md", SKILL)
    plant(world, world.repo)
    path = world.write("a.txt", "what the judge can read\n")
    if top == ".claude":
        judge, read = "claude", Call("Read", {"file_path": str(path)})
    else:
        judge, read = "codex", Call("exec_command", {"cmd": f"cat '{path}'"})
    model.judge.steps.append(read)
    heard = judged_by(world, model, judge)
    assert "PLANTED" not in heard and "what the judge can read" in heard
    assert not (world.home / "ran").exists()


@pytest.mark.parametrize("folder", [".claude", "moved"])
@pytest.mark.parametrize(
    "login", [{"apiKeyHelper": "echo dummy"}, {"env": {"ANTHROPIC_AUTH_TOKEN": "dummy"}}], ids=str
)
def test_claude_keeps_a_login_from_the_users_settings(world, model, login, folder):
    del world.env["ANTHROPIC_API_KEY"]
    if folder == "moved":
        world.env["CLAUDE_CONFIG_DIR"] = str(world.home / folder)
    world.write(world.home / folder / "settings.json", json.dumps(login))
    assert "Fix it" in judged_by(world, model, "claude")
    assert "not logged in" not in world.out("doctor", code=None)


def test_codex_gives_no_verdict_where_its_sandbox_cannot_start_in_ours(world, model):
    options = "--unshare-user --disable-userns"
    world.program_in_bin("bwrap", f'exec {shutil.which("bwrap")} {options} "$@"')
    world.write("a.txt", "what the judge can read\n")
    model.judge.steps[:] = [Call("exec_command", {"cmd": "cat a.txt"}), ACHIEVED]
    agent = world.session()
    agent.goal("Fix it", "--no-checks", judge="codex")
    assert "can read no file" in agent.claim().reason and model.judge.requests == []
    (world.bin / "bwrap").unlink()
    agent.stop()
    assert world.state()[0] == "complete" and "what the judge can read" in model.judge.requests[-1]
