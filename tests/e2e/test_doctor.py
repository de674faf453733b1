import json
import shutil

import pytest

from support.world import ACHIEVED, Shell, squeezed


@pytest.fixture
def world(bare):
    world = bare.init()
    world.install_devin()
    world.run("install")
    world.session().begin()
    return world


def trouble(world, *args, health="fault", **options):
    """Each such line, as "detail => cure"."""
    report = world.json("doctor", *args, code=1 if health == "fault" else 0, **options)
    assert report["ok"] == (health != "fault")
    return "\n".join(
        f"{check['detail']} => {check['cure']}"
        for check in report["checks"]
        if check["health"] == health
    )


def test_all_is_well(world):
    said = squeezed(world.out("doctor"))
    assert "Devin 3000.15.14" in said and "SessionStart" in said and "fault" not in said
    assert "answered a test call" in squeezed(world.out("doctor", "--judge"))


def test_a_missing_or_old_host(world):
    world.install_devin(version="2026.5.26-8")
    assert "too old => update it to 3000.5.20" in trouble(world)
    (world.bin / "devin").unlink()
    assert "Devin is not installed" in trouble(world)


def test_nothing_is_said_of_a_host_that_the_user_does_not_have(bare):
    world = bare.init()

    def said(*args):
        return squeezed(world.out(*args)).replace(".devin/", "")

    world.run("install", "--host", "devin", "--project")  # as a colleague would commit it
    assert "none is chosen" in trouble(world, health="warning")
    assert "none is chosen" in trouble(world, "--judge")
    assert "devin" not in said("doctor").lower()
    world.program_in_bin("claude", "echo '2.1.357 (Claude Code)'")
    assert "`goalctl install --host claude`" in said("doctor")
    assert "judge claude;" in said("doctor")

    world.sh("rm -r .devin")
    assert "Claude Code" in said("install")
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(world.repo)}
    world.run("hook", "--host", "claude", stdin=json.dumps(event))
    assert "Claude Code 2.1.357" in said("doctor") and "devin" not in said("doctor").lower()
    started = world.run("start", "--max-tokens", "9000", "Fix it")
    assert "devin" not in (started.stdout + started.stderr).replace(".devin/", "").lower()
    world.install_devin()
    assert "Devin does not tell" in world.run("start", "--max-tokens", "8000", "More").stderr


def test_a_projects_hooks_are_examined(bare):
    world = bare.init()
    world.install_devin()
    world.run("install", "--project")
    world.session().begin()
    assert str(world.repo / ".devin") in str(world.json("doctor")["checks"])
    world.sh("sed -i s/SessionEnd/Other/ .devin/*.json")
    assert "lacks SessionEnd => run `goalctl install --project`" in trouble(world)


def test_hooks_that_are_absent_incomplete_broken_or_never_fired(world):
    assert "=> run `goalctl install --host codex`" in trouble(world, "--host", "codex")
    world.run("install", "--host", "codex")
    assert "never fired a hook of goalctl's => start `codex` and trust" in trouble(world)
    world.sh("sed -i s/SessionEnd/Other/ ~/.config/devin/config.json")
    assert "lacks SessionEnd" in trouble(world, "--host", "devin")
    world.sh("echo } >>~/.config/devin/config.json")
    assert "cannot parse" in trouble(world, "--host", "devin")


def test_a_moved_binary(world):
    copy = shutil.copy(world.program, world.root / "goalctl")
    world.call([copy, "install"])
    assert "not this goalctl" in trouble(world, health="warning")
    copy.unlink()
    assert "moved or removed => run `goalctl install`" in trouble(world)


def test_a_shadowed_trigger(world):
    assert "/goalctl <objective>" in world.out("doctor")
    world.write(world.home / ".config/devin/skills/goalctl/SKILL.md", "mine")
    assert "/goalctl is shadowed by another skill" in trouble(world, health="warning")
    shutil.rmtree(world.home / ".config/devin/skills")
    assert "is missing" in trouble(world)


def test_a_judge_that_is_not_logged_in_or_fails(world):
    world.install_devin(login=False)
    assert "devin auth login" in trouble(world)
    world.run("doctor", env={"WINDSURF_API_KEY": "k"})
    failing = {"GOALCTL_JUDGE": world.judge(Shell("echo out of credit >&2; exit 1")).spec}
    world.run("doctor", env=failing)
    assert "out of credit" in trouble(world, "--judge", env=failing)


def test_a_check_that_is_not_on_the_hooks_path(world):
    world.program_in_bin("pnpm", "true")
    agent = world.session()
    agent.goal("Fix it", "--check", "CI=1 pnpm test", "--check", "cd . && true")
    world.run("doctor")
    agent.env["PATH"] = "/nowhere"
    agent.tool()
    assert trouble(world).startswith(
        "`CI=1 pnpm test`: 'pnpm' is not on the hook's PATH"
    ) and "cd ." not in trouble(world)


def test_no_sandbox(world):
    world.program_in_bin("bwrap", "exit 1")
    assert "run unconfined" in trouble(world, health="warning")


def test_broken_settings(world):
    world.write(".devin/goal.json", '{"cheks": []}')
    assert "cheks" in trouble(world, health="warning")
    world.write(".devin/goal.json", "{")
    assert "goal.json" in trouble(world)


def test_a_damaged_ledger(world):
    world.session().goal(judge=world.judge(ACHIEVED))
    world.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with open(world.ledger, "r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert "move that folder aside" in trouble(world)
