"""A night's queue under real agents, and the manual's account of one."""

import json
import re
from pathlib import Path

import pytest

from hosts.conftest import Claude, Codex
from support.plans import proves_what_is_asked
from support.world import ACHIEVED, BLOCKED, SOURCE

CHECK = "python3 -B -m unittest"
TEST = """\
import unittest, calc
class Calc(unittest.TestCase):
    def test_{name}(self): self.assertEqual(calc.{name}(6), {result})
"""
PROJECT = {
    ".gitignore": "*.log\n",
    "calc.py": "def same(n): return n\n",
    "test_same.py": TEST.format(name="same", result=6),
}


def adds(name, body, result):
    test = TEST.format(name=name, result=result)
    return f"echo 'def {name}(n): return {body}' >>calc.py; echo '{test}' >test_{name}.py"


def checkout(world):
    """Every byte, ignored ones too, and every branch but the goals'."""
    paths = (p for p in world.repo.rglob("*") if p.is_file() and ".git" not in p.parts)
    state = world.users_state()
    state["refs"] = [ref for ref in state["refs"].splitlines() if "goalctl/" not in ref]
    return state, {path: (path.read_bytes(), path.stat().st_mode) for path in paths}


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_five_goals_in_a_night(world, model, kind):
    host = kind(world, model)
    world.init(PROJECT)
    world.sh("echo 'not Python' >>calc.py; touch staged untracked ignored.log; git add staged")
    before = checkout(world)
    for name in "double", "half", "square", "rate", "cube":
        world.run(
            "queue", "--check", CHECK, "--scratch", "none", "--max-claims", "2", f"Add {name}"
        )
    model.worker.steps[:] = [
        *(host.shell(adds("double", "2 * n", 12)), "Added."),
        *(host.shell(adds("half", "n // 3", 3)), "Added.", "It is right as it is."),
        *(host.shell(adds("square", "n * n", 36)), "Added."),
        *(host.goalctl("blocked", "I need the key."), "Blocked."),
        *(host.shell(adds("cube", "n * square(n)", 216)), "Added."),
    ]
    model.judge.steps[:] = [ACHIEVED, ACHIEVED, BLOCKED, ACHIEVED]

    agent = "--agent", host.agent, host.permission, "--retry-for", "0"
    done = world.run("run", *agent, "--queue", "--json", code=4)
    goals = json.loads(done.stdout)["goals"]
    assert [(goal["state"], goal["reason"]) for goal in goals] == [
        ("complete", "achieved"),
        ("paused", "max_claims"),
        ("complete", "achieved"),
        ("blocked", "agent_blocked"),
        ("complete", "achieved"),
    ], done.stderr
    assert model.worker.steps == model.judge.steps == []
    assert checkout(world) == before

    parent = world.git("rev-parse", "main")
    for goal, name in zip(goals[::2], ["double", "square", "cube"]):
        world.run("verify", "--require-model", "--base", "main", goal["branch"])
        changed = world.git("diff", "--name-only", parent, goal["branch"])
        assert changed.split() == ["calc.py", f"test_{name}.py"] and not goal["work_tree"]
        assert world.git("rev-parse", f"{goal['branch']}~") == parent
        parent = goal["commit"]
    assert "half" in Path(goals[1]["work_tree"], "calc.py").read_text()
    assert "half" not in world.git("show", "goalctl/g5:calc.py")
    assert world.iterations(4)[-1]["claim"] == {"kind": "blocked", "text": "I need the key."}
    assert len(world.git("worktree", "list").splitlines()) == 3
    assert "I need the key." not in model.worker.requests[-1], "each goal has a new session"
    assert sum(goal["tokens"]["agent"] for goal in goals) == model.worker.tokens


# Its judge is the script ~/judge. As the agent, it makes a file that is named after the goal.
STAND_IN = r"""answer() { python3 -c 'import json, sys; print(json.dumps({"type": "result",
    "result": sys.stdin.read(), "usage": {"input_tokens": 1000, "output_tokens": 200}}))'; }
case "$*" in *--safe-mode*) sh ~/judge | answer; exit ;; esac
case $(cat .devin/goal/g*/objective.md -) in
Fix*) touch parser ;;
Port*'old token names'*) rm broken; touch lexer ;;
Port*) date +%N >broken ;;
Export*) touch export ;;
Upload*) goalctl blocked "I need the deploy key." >&2 ;;
esac
echo Done. | answer
"""
PLAN = (
    "# Export\n\n- [ ] FR-1 Orders are exported\n- [ ] FR-2 So are refunds\n- [ ] UX-1 A button\n"
)


def form_of(table):
    """Without the costs, and the options of the run."""
    table = re.sub(r"\d+[hms], \d+\.\dk tokens +", "COST ", table)
    return re.sub(r"goalctl run .* --goal", "goalctl run … --goal", table)


def test_the_manuals_evening_and_morning(world):
    section = (SOURCE / "docs/unattended.md").read_text().split("## Overnight")[1].split("\n## ")[0]
    before, table, after = re.split(r"```(?:text)?\n", section)
    evening, morning = ("".join(re.findall(r"^    .*\n", text, re.M)) for text in (before, after))
    world.init({"Makefile": "test:\n\ttest ! -e broken\n", "plan.md": PLAN})
    (world.bin / "goalctl").symlink_to(world.program)
    world.program_in_bin("claude", STAND_IN)
    judge = world.judge(ACHIEVED, proves_what_is_asked(), BLOCKED, ACHIEVED)
    world.write(world.home / "judge", judge.spec.removeprefix("cmd:"))

    printed = world.sh(evening, code=4)
    assert form_of(printed[printed.index("goal  ") :]) == form_of(table), printed

    assert form_of(table) in form_of(world.sh(morning))
    assert world.git("ls-files").split() == ["Makefile", "a.txt", "export", "parser", "plan.md"]
    world.run("verify", "--require-model", "--base", "main~2")
    world.run("verify", "--require-model", "--base", "goalctl/g1", "goalctl/g2")
    assert len(world.git("worktree", "list").splitlines()) == 1
