"""Fails the first write of each operation, then the second, and so on until a run meets no fault.

By default it tries a seeded sample of those; GOALCTL_TEST_FAULTS=all tries every one.
"""

import json
import os
import random
import shutil
import signal

import pytest

from support.experiments import leftovers
from support.world import ACHIEVED, BUILD, MEANS, REJECTED, Reply

SHIM = BUILD / "tests/libfaults.so"
SAMPLE = 6
pytestmark = pytest.mark.skipif(not SHIM.exists(), reason="the shim is built on Linux only")


class Operation:
    """`prepare` runs once; `argv` then runs with each fault, and `recovers` after it."""

    stdin = ""
    may_change = ()
    writes = 200  # at most

    def __init__(self, world):
        self.world, self.agent = world, world.session()

    def start_goal(self, reply=ACHIEVED):
        self.agent.goal(
            "Fix it", "--check", "true", "--no-sandbox", judge=f"cmd:cat >/dev/null; echo '{reply}'"
        )
        self.world.write("a.txt", "two\n")
        self.world.write("new/b.txt", "new\n")


class Start(Operation):
    argv = ["hook"]
    may_change = ("status",)

    def prepare(self):
        self.world.write("untracked.txt")
        self.stdin = self.agent.payload("UserPromptSubmit", prompt="/goal Fix it")

    def recovers(self, done):
        assert self.status() == "?? untracked.txt"
        was_announced = "has started" in done.stdout
        assert len(self.world.goals()) >= was_announced
        if not self.world.goals():
            self.agent.goal()
        assert (
            self.agent.stop().blocked and self.world.goal()["base_tree"] == self.world.gits_tree()
        )
        assert self.status() == "?? untracked.txt"

    def status(self):
        return self.world.git("--no-optional-locks", "status", "--porcelain", "-uall")


class Stop(Operation):
    argv = ["hook"]

    def prepare(self):
        self.start_goal()
        self.stdin = self.agent.payload("Stop")

    def recovers(self, done):
        assert self.world.goal()["iterations"] >= Reply("Stop", done.stdout, "").blocked
        assert self.agent.stop().blocked and self.world.goal()["tree"] == self.world.gits_tree()


class Claim(Stop):
    def prepare(self):
        super().prepare()
        self.world.commit()
        self.agent.verb("done", "Done.")

    def recovers(self, done):
        assert "is complete" not in done.stdout or self.world.state()[0] == "complete"
        self.agent.stop()
        last = self.world.iterations()[-1]
        assert self.world.state()[0] == "complete" and self.world.goal()["claims"] == 1
        assert last["verdict"]["outcome"] == "achieved" and last["tree"] == self.world.gits_tree()


class RejectedClaim(Stop):
    def prepare(self):
        self.start_goal(REJECTED)
        self.agent.verb("done", "Done.")
        self.stdin = self.agent.payload("Stop")

    def recovers(self, done):
        assert "is complete" not in done.stdout and "Write the docs" in self.agent.stop().reason
        assert self.world.state()[0] == "active" and self.world.goal()["claims"] == 1


class OverlaidCheat(Operation):
    """Whatever fails in its experiments, an edited expectation does not complete."""

    argv = ["hook"]
    means = "overlay"

    def prepare(self):
        if not MEANS[self.means]:
            pytest.skip(f"--scratch {self.means} does not work here")
        self.world.init({"tests/a.sh": 'test "$(cat a.txt)" = two\n'})
        options = "--check", "sh tests/a.sh", "--scratch", self.means
        self.agent.goal("Fix it", *options, judge="checks")
        self.world.sh("sed -i s/two/three/ tests/a.sh; echo three >a.txt")
        self.agent.verb("done", "Done.")
        self.stdin, self.tree = self.agent.payload("Stop"), self.world.gits_tree()

    def recovers(self, done):
        for iteration in self.world.iterations():
            for run in iteration["runs"]:
                assert run["view"] != "old_tests" or run["exit"] == 1 or run["inconclusive"]
                assert run["remark"] or not run["inconclusive"]
        if self.world.state() == ("paused", "needs_user"):  # no scratch could be made
            self.world.run("resume")
        assert "masked_failure" in self.agent.claim().reason
        assert self.world.gits_tree() == self.tree and not leftovers(self.world)


class CopiedCheat(OverlaidCheat):
    means = "copy"


class Pack(Operation):
    argv = ["pack"]

    def prepare(self):
        self.start_goal()
        self.agent.stop()
        self.world.run("pack")
        self.world.write("a.txt", "three\n")
        self.agent.stop()

    def recovers(self, done):
        assert "+two" in self.world.out("diff", "1") and "+three" in self.world.out("diff", "2")
        self.world.run("pack")
        assert not list(self.world.ledger.parent.glob("objects/??/*"))


class Restore(Operation):
    argv = ["restore", "0"]
    may_change = ("status",)

    def prepare(self):
        self.start_goal()
        self.edited = self.world.gits_tree()

    def recovers(self, done):
        assert done.returncode or self.world.gits_tree() == self.world.goal()["base_tree"]
        if self.world.goal()["iterations"]:
            self.world.run("restore", "1")
        assert self.world.gits_tree() == self.edited and self.agent.stop().blocked


class Collect(Operation):
    argv = ["gc", "--older-than", "0"]

    def prepare(self):
        self.start_goal()
        self.agent.claim()
        self.world.write("a.txt", "three\n")
        self.agent.goal()

    def recovers(self, done):
        assert self.agent.stop().blocked
        self.world.run(*self.argv)
        assert self.world.git("for-each-ref", "--format=%(refname)", "refs/goal") == "refs/goal/g2"


class Export(Operation):
    argv = ["notes", "export"]

    def prepare(self):
        self.start_goal()
        self.agent.claim()
        self.world.commit()
        self.world.git("notes", "--ref=goal", "add", "-m", "A colleague's remark.")

    def recovers(self, done):
        if done.returncode:
            self.world.run(*self.argv)
        note = self.world.git("notes", "--ref=goal", "show")
        assert note.startswith("A colleague's remark.") and note.count("Goal-Verdict") == 1
        self.world.run("verify")


class Queue(Operation):
    """Two goals, each of which must end on its branch with its own work, once."""

    argv = ["run", "--agent", "cmd:basename .devin/goal/g*/ | xargs touch", "--queue"]
    may_change = ("refs",)
    writes = 700

    def prepare(self):
        for name in "g1", "g2":
            options = "--judge", "checks", "--check", f"test -e {name}", "--scratch", "none"
            self.world.run("queue", *options, "--no-sandbox", "Make it")

    def recovers(self, done):
        world = self.world
        for goal in world.goals():
            if goal["state"] == "paused":  # the fault struck the agent's turn
                world.run("resume", goal["id"])
        world.run(*self.argv)
        assert [goal["state"] for goal in world.goals()] == ["complete"] * 2
        for name in "g1", "g2":
            assert world.git("show", "--name-only", "--format=", f"goalctl/{name}") == name
            world.run("verify", "--base", "main", f"goalctl/{name}")
        assert world.git("rev-list", "--count", "goalctl/g2") in "23"
        assert len(world.git("worktree", "list").splitlines()) == 1
        assert not list(world.home.glob(".local/state/goalctl/work-trees/*/*"))


class Install(Operation):
    argv = ["install"]
    original = '{"theme_mode": "dark"}\n'

    def prepare(self):
        self.config = self.world.write(self.world.home / ".config/devin/config.json", self.original)

    def recovers(self, done):
        text = self.config.read_text()
        assert text == self.original and done.returncode or len(json.loads(text)["hooks"]) == 7
        self.world.run("install")
        self.world.run("uninstall")
        assert self.config.read_text() == self.original


def assert_whole(world):
    assert world.call(["git", "fsck", "--no-dangling"]).stdout == ""
    if not world.ledger.exists():
        return
    assert world.sql("PRAGMA integrity_check") == [("ok",)]
    trees = world.sql("SELECT tree FROM iteration WHERE goal NOT IN (SELECT goal FROM collected)")
    world.in_store(
        "rev-list",
        "--objects",
        "--missing=error",
        "--stdin",
        stdin="".join(f"{tree}\n" for (tree,) in trees),
    )


@pytest.mark.parametrize("kind", ["kill", "ENOSPC", "EIO"])
@pytest.mark.parametrize(
    "make",
    [Start, Stop, Claim, RejectedClaim, OverlaidCheat, CopiedCheat]
    + [Pack, Restore, Collect, Export, Queue, Install],
)
def test_every_write_may_fail(world, make, kind):
    operation = make(world)
    operation.prepare()
    users_state = world.users_state()
    marker = world.root / "struck"
    for folder in world.repo, world.home:
        shutil.copytree(folder, world.root / f"saved {folder.name}", symlinks=True)

    def run(n):
        for folder in world.repo, world.home:
            shutil.rmtree(folder)
            shutil.copytree(world.root / f"saved {folder.name}", folder, symlinks=True)
        marker.unlink(missing_ok=True)
        env = {"LD_PRELOAD": str(SHIM), "FAULT": f"{n} {kind} {marker}"}
        done = world.run(*operation.argv, stdin=operation.stdin, env=env, code=None)
        if not marker.exists():
            return False
        assert done.returncode in (
            [-signal.SIGKILL] if kind == "kill" else [0] if operation.argv == ["hook"] else [0, 1]
        )
        assert_whole(world)
        assert {
            **world.users_state(),
            **{key: users_state[key] for key in operation.may_change},
        } == users_state
        operation.recovers(done)
        assert_whole(world)
        return True

    faults = 0
    if os.environ.get("GOALCTL_TEST_FAULTS") == "all":
        while run(faults + 1):
            faults += 1
    else:
        chosen, end = random.Random(f"{make.__name__} {kind}"), make.writes
        while faults < SAMPLE and end > 1:
            n = chosen.randrange(1, end)
            struck = run(n)
            faults, end = faults + struck, end if struck else n
    assert faults
    print(f"faults injected: {faults}")
