"""install, uninstall, and one effect for each event however often they are installed."""

import json
import shutil

import pytest

from support.world import Reply

CONFIGS = {
    "devin": (".config/devin/config.json", ".devin/config.json"),
    "claude": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
}
THEIRS = """// My settings
{
\t"version": 1.50, "big": 12345678901234567890, /* kept */
\t"hooks": {
\t\t"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}], // theirs
\t\t"SessionEnd": []
\t},
\t"permissions": {"allow": ["Exec(ls)", "Exec(goalctl status)",]},
}
"""


def files_under(*folders):
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


def fire(world, event, *paths, env, **fields):
    """Runs every installed hook for the event, as a host would."""
    payload = json.dumps({"hook_event_name": event, "session_id": "s", **fields})
    hooks = [
        hook
        for path in paths
        for group in json.loads(path.read_text())["hooks"][event]
        for hook in group["hooks"]
    ]
    runs = [world.call(["sh", "-c", hook["command"]], stdin=payload, env=env) for hook in hooks]
    return [reply for run in runs if (reply := Reply(event, run.stdout, run.stderr)).json]


def test_devin_gets_its_hooks_skills_and_only_the_agents_verbs(world):
    said = world.out("install")
    assert "/goalctl <objective>" in said and "/goal " not in said
    config = json.loads((world.home / CONFIGS["devin"][0]).read_text())
    assert set(config["hooks"]) == {
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostCompaction",
        "Stop",
        "SessionEnd",
    }
    assert config["hooks"]["Stop"] == [
        {
            "matcher": "",
            "hooks": [{"type": "command", "command": f"{world.program} hook", "timeout": 1200}],
        }
    ]
    assert config["hooks"]["PreToolUse"][0]["matcher"] == "^(run_subagent|sidekick)$"
    assert {rule.split()[-1] for rule in config["permissions"]["allow"]} == {
        "done)",
        "progress)",
        "blocked)",
        "wait)",
        "status)",
    }
    for name in "goal", "goalctl":
        skill = (world.home / f".config/devin/skills/{name}/SKILL.md").read_text()
        assert (
            skill.startswith(f"---\nname: {name}\n") and "$ARGUMENTS" in skill and "$1" not in skill
        )


@pytest.mark.parametrize("scope", [[], ["--project"]])
@pytest.mark.parametrize("host", CONFIGS)
@pytest.mark.parametrize(
    "original",
    [None, "", "// only a comment", "{ }", THEIRS, "\ufeff" + THEIRS.replace("\n", "\r\n")],
    ids=lambda text: ascii(text)[:12],
)
def test_twice_changes_nothing_and_uninstall_gives_back_the_same_bytes(
    world, host, scope, original
):
    path = world.repo / CONFIGS[host][1] if scope else world.home / CONFIGS[host][0]
    if original is not None:
        world.write(path, original)
    before = files_under(world.home, world.repo)
    world.run("install", "--host", host, *scope)
    once = files_under(world.home, world.repo)
    assert (
        "already armed" in world.out("install", "--host", host.upper(), *scope)
        and files_under(world.home, world.repo) == once
    )
    if original:
        assert path.with_name(path.name + ".goal-bak").read_bytes() == original.encode()
        assert all(
            piece in path.read_text()
            for piece in ("1.50", "12345678901234567890", "/* kept */", "// theirs")
            if piece in original
        )
    world.run("uninstall", "--host", host, *scope)
    assert files_under(world.home, world.repo) == before
    assert "has none" in world.out("uninstall", "--host", host, *scope)


def test_uninstall_keeps_what_the_host_wrote_meanwhile(world):
    path = world.write(world.home / CONFIGS["claude"][0], '{"model": "a"}')
    world.run("install", "--host", "claude")
    config = json.loads(path.read_text())
    assert config["env"] == {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "1000"}
    config["permissions"]["allow"].append("Bash(make:*)")
    config["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    path.write_text(json.dumps({**config, "theme": "dark"}))
    world.run("uninstall", "--host", "claude")
    assert json.loads(path.read_text()) == {
        "model": "a",
        "theme": "dark",
        "permissions": {"allow": ["Bash(make:*)"]},
        "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]},
    }


def test_a_symlink_and_its_targets_mode_are_kept(world):
    target = world.write(world.home / "dotfiles/devin.json", "{}\n", 0o640)
    link = world.root / "xdg/devin/config.json"
    link.parent.mkdir(parents=True)
    link.symlink_to(target)
    for command, has_hooks in ("install", True), ("uninstall", False):
        world.run(command, env={"XDG_CONFIG_HOME": str(world.root / "xdg")})
        assert (
            link.is_symlink()
            and target.stat().st_mode & 0o777 == 0o640
            and ("hooks" in target.read_text()) == has_hooks
        )


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{\n"a": 1\n"b": 2}', "line 3"),
        ("[]", "object"),
        ('{"hooks": []}', "a list"),
        ('{"hooks": {"Stop": 1}}', "Stop"),
    ],
)
def test_a_config_that_cannot_be_edited_is_left_untouched(world, content, cause):
    world.write(world.home / CONFIGS["devin"][0], content)
    before = files_under(world.home)
    said = world.fails("install")
    assert cause in said and "nothing was changed" in said and files_under(world.home) == before


def test_a_users_own_skill_is_left_alone(world):
    skill = world.write(world.home / ".config/devin/skills/goal/SKILL.md", "mine")
    assert "Left your own skill" in world.out("install")
    world.run("uninstall")
    assert skill.read_text() == "mine"


def test_a_bare_uninstall_finds_the_host_that_has_the_hooks(world):
    world.install_devin()
    world.run("install", "--host", "codex")
    hooks = world.home / CONFIGS["codex"][0]
    assert hooks.exists()
    world.run("uninstall")
    assert not hooks.exists()


def test_a_moved_binary_replaces_its_old_entries(world):
    world.run("install")
    world.program = shutil.copy(
        world.program, world.write(world.root / "it's here/goalctl", mode=0o755)
    )
    world.run("install", "--stop-timeout", "1h")
    path = world.home / CONFIGS["devin"][0]
    [group] = json.loads(path.read_text())["hooks"]["Stop"]
    assert group["hooks"][0]["timeout"] == 3600 and path.read_text().count(" done)") == 2
    [reply] = fire(
        world,
        "UserPromptSubmit",
        path,
        env={},
        prompt="/goal --check true --check-timeout 30m Fix it",
    )
    assert "does not fit" not in reply.message
    world.sh(reply.context.split("`")[3].replace("<evidence>", "Done."))
    world.run("uninstall")
    assert not path.exists()


@pytest.mark.parametrize(
    "copies, host",
    [
        ([("devin", 0), ("devin", 1)], "devin"),
        ([("devin", 0), ("devin", 1), ("claude", 0), ("claude", 1)], "devin"),
        ([("claude", 0), ("devin", 1)], "devin"),
        ([("claude", 1), ("claude", 0)], "devin"),
        ([("claude", 1), ("claude", 0)], "claude"),
        ([("codex", 1), ("codex", 0)], "codex"),
    ],
)
def test_several_copies_have_one_effect(world, copies, host):
    for name, is_project in copies:
        world.run("install", "--host", name, *["--project"] * is_project)
    paths = [
        (world.repo if is_project else world.home) / CONFIGS[name][is_project]
        for name, is_project in copies
    ]
    how = (
        {"env": {"DEVIN_PROJECT_DIR": str(world.repo)}}
        if host == "devin"
        else {"env": {}, "transcript_path": "/t", "cwd": str(world.repo)}
    )
    assert len(fire(world, "UserPromptSubmit", *paths, prompt="/goal Fix it", **how)) == 1
    for _ in range(2):
        assert [reply.blocked for reply in fire(world, "Stop", *paths, **how)] == [True]
    [goal] = world.goals()
    assert (goal["host"], goal["judge"], goal["iterations"]) == (host, host, 2)


def test_bad_requests(world):
    assert "is no host" in world.fails("install", "--host", "cursor", code=2)
    assert "between" in world.fails("install", "--stop-timeout", "1", code=2)
    assert "no project's folder" in world.fails("install", "--project", cwd=world.home)


@pytest.mark.parametrize(
    "host, is_project, words",
    [
        ("devin", 0, "hook"),
        ("devin", 1, "hook --scope project --stop-timeout 1800s"),
        ("claude", 0, "hook --host claude"),
        ("codex", 1, "hook --host codex --scope project"),
    ],
)
def test_the_entries_that_earlier_releases_wrote_still_work(world, host, is_project, words):
    """Both wrote these commands, and neither allowed `progress`."""
    handler = {"type": "command", "command": f"{world.program} {words}", "timeout": 1200}
    events = "SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"
    path = world.write(
        (world.repo if is_project else world.home) / CONFIGS[host][is_project],
        json.dumps({"hooks": {event: [{"hooks": [handler]}] for event in events}}),
    )
    how = (
        {"env": {"DEVIN_PROJECT_DIR": str(world.repo)}}
        if host == "devin"
        else {"env": {}, "transcript_path": "/t", "cwd": str(world.repo)}
    )
    fire(world, "UserPromptSubmit", path, prompt="/goal --judge checks --check true Fix it", **how)
    assert [reply.blocked for reply in fire(world, "Stop", path, **how)] == [True]
    world.write("a.txt", "two\n")
    world.run("done", "Fixed.")
    fire(world, "Stop", path, **how)
    assert world.state() == ("complete", "achieved")
