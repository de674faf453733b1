"""Goals in work trees of their own: `run --worktree`, `queue` and `run --queue`."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from support.plans import checklist, proves_what_is_asked
from support.world import BLOCKED, eventually, squeezed

# It makes the file that the objective's first word names, and logs each turn.
WORKER = """name=$(cut -d' ' -f1 .devin/goal/g*/objective.md | head -n 1)
echo "$name" >>~/turns
[ ! -e ~/"$name.sh" ] || . ~/"$name.sh"
echo "$name" >"$name"
"""
FAILS = "--check", "false", "--max-claims", "1"


@pytest.fixture
def agent(world):
    world.program_in_bin("worker", WORKER)
    world.program_in_bin("goalctl", f'exec "{world.program}" "$@"')
    return "--agent", "cmd:worker"


def queue(world, name, *options):
    return world.out("queue", "--judge", "checks", "--check", f"test -e {name}", *options, name)


def on_turn(world, name, script):
    world.write(world.home / f"{name}.sh", script + "\n")


def turns(world):
    return (world.home / "turns").read_text().split()


def files(world, branch):
    return world.git("ls-tree", "--name-only", branch).split()


def checkout(world):
    paths = (p for p in world.repo.rglob("*") if p.is_file() and ".git" not in p.parts)
    state = world.users_state()
    state["refs"] = [ref for ref in state["refs"].splitlines() if "goalctl/" not in ref]
    return state, {path: path.read_bytes() for path in paths}


def work_trees(world):
    return len(world.git("worktree", "list").splitlines()) - 1


def in_background(world, *args):
    return subprocess.Popen(
        [world.program, *args],
        cwd=world.repo,
        env=world.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_a_goal_in_its_own_work_tree_ends_on_a_branch(world, agent):
    world.sh("echo edited >a.txt; echo staged >b.txt; git add b.txt")
    before = checkout(world)
    options = "--judge", "checks", "--check", "test -e one && grep -q one a.txt"
    done = world.run("run", *agent, "--worktree", *options, "one thing\n\nAnd why.")
    assert "uncommitted here: a.txt, b.txt" in done.stderr and "goalctl/g1" in done.stdout
    assert "Not yet committed" not in done.stdout
    assert checkout(world) == before and not work_trees(world)
    assert files(world, "goalctl/g1") == ["a.txt", "one"]
    assert world.git("log", "-1", "--format=%B", "goalctl/g1") == "one thing\n\nAnd why."
    world.run("verify", "--base", "main", "goalctl/g1")
    assert world.goal()["commit"] == world.git("rev-parse", "goalctl/g1")
    assert "+one" in world.out("diff", "g1") and "Achieved" in world.out("history", "--report")


def test_unfinished_work_stays_and_goes_on(world, agent):
    options = "--judge", "checks", "--check", "test -e ~/go", "--max-claims", "1"
    assert "--goal g1" in world.out("run", *agent, "--worktree", *options, "one", code=4)
    tree = Path(world.goal()["work_tree"])
    assert (tree / "one").exists() and world.repo not in tree.parents
    assert "your own checkout" in world.fails("run", *agent, "--goal", "g1", cwd=tree)
    world.run("amend", "--protect", "a.txt", "Keep it short")
    (world.home / "go").touch()
    world.run("run", *agent, "--goal", "g1")
    assert files(world, "goalctl/g1") == ["a.txt", "one"] and not tree.exists()


def test_a_night(world, agent):
    world.write(world.home / "plan.md", checklist(4))
    queue(world, "one")
    queue(world, "two", *FAILS)
    plan = "--plan", world.home / "plan.md", "--only", "R1", "--only", "R2"
    world.run("queue", "--judge", world.judge(proves_what_is_asked()).spec, *plan, "three")
    world.run("queue", "--judge", world.judge(BLOCKED).spec, "four")
    on_turn(world, "four", 'goalctl blocked "I need a key ##[error]"')
    queue(world, "five")
    queue(world, "six")
    world.run("clear", "g6")
    world.run("amend", "g5", "--check", "test -e three")
    assert [goal["state"] for goal in world.goals()] == ["queued"] * 5 + ["cleared"]
    assert world.goal()["base_tree"] is None and "name one" in world.fails("clear")
    assert "is queued" in world.fails("resume", "g1")
    session = world.session()
    session.prompt("Hello")
    assert not session.stop().blocked
    before = checkout(world)

    table = world.out("run", *agent, "--queue", code=4)
    rows = {line.split()[0]: squeezed(line) for line in table.splitlines() if line[0] == "g"}
    assert rows["g1"].startswith("g1 complete - goalctl/g1")
    assert rows["g2"].startswith("g2 paused (max_claims)") and rows["g2"].endswith("--goal g2")
    assert "2 of 2 goalctl/g3" in rows["g3"] and rows["g3"].endswith("history g3 --report")
    assert "`false` failed" in squeezed(table) and "five (on top of g3)" in table
    assert rows["g4"].startswith("g4 blocked") and "I need a key ## [error]" in table
    assert files(world, "goalctl/g5") == ["a.txt", "five", "one", "three"]
    for n in 1, 3, 5:
        world.run("verify", "--base", "main", f"goalctl/g{n}")
    assert checkout(world) == before and work_trees(world) == 2
    memos = (world.ledger.parent / "secret-files").iterdir()
    assert all(Path(memo.read_text().splitlines()[0]).is_dir() for memo in memos)
    assert rows["g3"] in squeezed(world.out("status", "--all"))

    assert "Nothing is queued" in world.out("run", *agent, "--queue")
    assert turns(world) == ["one", "two", "three", "four", "five"]
    queue(world, "seven")
    assert [goal["id"] for goal in world.json("run", *agent, "--queue")["goals"]] == ["g7"]
    assert files(world, "goalctl/g7") == ["a.txt", "seven"], "another evening starts from HEAD"


def test_a_work_trees_secret_stays_masked_once_it_is_gone(world, agent):
    world.init({".gitignore": ".env\n"})
    secret = "hunter2hunter2"
    on_turn(world, "one", f"mkdir api; echo API_TOKEN={secret} >api/.env; echo I used {secret}.")
    on_turn(world, "two", f"echo I recall {secret}.")
    queue(world, "one", "--check", "cut -d= -f2 api/.env")
    queue(world, "two")
    ran = world.run("run", *agent, "--queue", "--verbose")
    assert work_trees(world) == 0 and secret not in ran.stdout + ran.stderr
    assert "I recall [masked]" in ran.stderr
    for view in "show g1:1", "show g1:1 --output 2", "history g1 --html -", "show g2:1":
        assert "masked" in (shown := world.out(*view.split())) and secret not in shown, view


@pytest.mark.parametrize("how", ["kill", "interrupt", "agent"])
def test_a_queue_that_was_stopped_goes_on_from_there(world, agent, how):
    for name in "one", "two", "three":
        queue(world, name)
    on_turn(world, "two", "echo half >half; " + ("exit 9" if how == "agent" else "sleep 100"))
    command = "run", *agent, "--retry-for", "0", "--queue"
    run = in_background(world, *command)
    if how != "agent":
        eventually(lambda: (tree := world.goal(2)["work_tree"]) and Path(tree, "half").exists())
        assert "a run is at work on it" in world.out("status", "--all")
        run.send_signal(signal.SIGKILL if how == "kill" else signal.SIGINT)
    run.communicate()
    assert run.returncode == (-signal.SIGKILL if how == "kill" else 4)
    assert world.state(3)[0] == "queued" and "--goal g2" in world.out("status", "--all")
    on_turn(world, "two", "")
    assert "goalctl/g1" in world.out(*command)
    assert files(world, "goalctl/g3") == ["a.txt", "half", "one", "three", "two"]
    assert turns(world) == ["one", "two", "two", "three"]
    world.run("verify", "--base", "main", "goalctl/g3")


# Two such calls at once fail only now and then. This makes them slow, and marks any that overlap.
WATCHED_GIT = """case "$*" in *" worktree "*) ;; *) exec "$real" "$@" ;; esac
mkdir ~/busy || touch ~/clash
sleep 0.2; "$real" "$@"; code=$?
rmdir ~/busy; exit $code"""


def test_two_runs_take_neither_the_same_goal_nor_gits_work_trees_at_once(world, agent):
    world.program_in_bin("git", f"real='{world.sh('command -v git').strip()}'\n{WATCHED_GIT}")
    names = [f"n{n}" for n in range(6)]
    for name in names:
        queue(world, name)
    on_turn(world, "n0", "until [ $(wc -l <~/turns) -gt 1 ]; do sleep .05; done")
    runs = [in_background(world, "run", *agent, "--queue") for _ in range(2)]
    tables = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], tables
    assert sorted(turns(world)) == names and not (world.home / "clash").exists()
    for n in range(1, 7):
        world.run("verify", "--base", "main", f"goalctl/g{n}")


def test_what_git_refuses_is_named_and_the_work_is_kept(world, agent):
    for name in "one", "two", "three":
        queue(world, name)
    world.git("branch", "goalctl/g1")
    anonymous = {"GIT_AUTHOR_NAME": ""}
    assert "git config user.name" in world.fails("run", *agent, "--queue", env=anonymous)
    hook = "#!/bin/sh\n[ ! -e two ] || { echo Lint failed; exit 1; }\n"
    world.write(".git/hooks/pre-commit", hook, 0o755)
    table = squeezed(world.out("run", *agent, "--queue", code=1))
    assert "goalctl/g1 exists already" in table and "Lint failed" in table
    assert "g2 complete, uncommitted" in table and files(world, "goalctl/g3") == ["a.txt", "three"]
    assert world.git("rev-parse", "goalctl/g1") == world.git("rev-parse", "main")

    tree = Path(world.goal(2)["work_tree"])
    world.sh("rm .git/hooks/pre-commit; git branch -m goalctl/g1 mine")
    world.write(tree / "two", "Not what was judged\n")
    assert "no longer those that were judged" in world.fails("run", *agent, "--goal", "g2")
    world.write(tree / "two", "two\n")
    world.run("run", *agent, "--queue")
    assert turns(world) == ["two", "three", "one"] and not work_trees(world)
    world.run("verify", "--base", "main", "goalctl/g2")


def test_a_hook_that_edits_the_work_gets_no_note(world, agent):
    queue(world, "one")
    world.write(".git/hooks/pre-commit", "#!/bin/sh\necho more >>one; git add one\n", 0o755)
    assert "differs from what was judged in one" in squeezed(
        world.out("run", *agent, "--queue", code=1)
    )
    world.run("verify", "--base", "main", "goalctl/g1", code=1)


def test_the_work_goes_on_the_goals_branch_wherever_the_agent_went(world, agent):
    world.git("branch", "mine")
    queue(world, "one")
    on_turn(world, "one", "git checkout -q mine")
    world.run("run", *agent, "--queue")
    assert files(world, "mine") == ["a.txt"] and files(world, "goalctl/g1") == ["a.txt", "one"]


def test_gc_removes_no_work_that_is_nowhere_else(world, agent):
    scripts = {
        "dirty": ":",
        "idle": "exit 0",
        "committed": "touch x; git add x; git commit -qm Mine; exit 0",
        "detached": "git checkout -q --detach; git commit -qm Mine --allow-empty; exit 0",
        "ignored": "mkdir out; echo notes >out/report.md; exit 0",
        "live": "exit 0",
    }
    for name, script in scripts.items():
        queue(world, name, *FAILS)
        on_turn(world, name, script)
    world.write(".git/info/exclude", "out/\n")
    world.git("config", "status.showUntrackedFiles", "no")
    world.run("run", *agent, "--queue", code=4)
    for n in range(1, 6):
        world.run("clear", f"g{n}")
    assert len(world.json("gc", "--dry-run")["work_trees"]) == 2 and work_trees(world) == 6
    kept = world.run("gc", "--older-than", "0").stderr
    assert (
        "g1 is kept, since only it has dirty" in kept
        and "on no branch" in kept
        and "has out/" in kept
    )
    assert [bool(goal["work_tree"]) for goal in world.goals()] == [
        True,
        False,
        False,
        True,
        True,
        True,
    ]
    assert work_trees(world) == 4 and "x" in files(world, "goalctl/g3")
    assert "goalctl/g2" not in world.git("branch")


def test_status_covers_every_work_tree(world, agent):
    other = world.root / "other"
    world.git("worktree", "add", "-q", other)
    world.run("run", *agent, "--judge", "checks", "--check", "true", "one", cwd=other)
    assert not world.goals() and str(other) in world.out("status", "--all")
    assert len(json.loads(world.out("status", "--all", "--json"))["goals"]) == 1


def test_what_cannot_work_is_refused_before_the_night(world, agent):
    assert "agent's shell" in world.fails("queue", "one", env={"CHISEL_SESSION_DB": "/x.db"})
    assert "begins with none" in world.fails("queue", "--base", "main", "one", code=2)
    assert "goalctl queue" in world.fails("run", *agent, "--queue", "one", code=2)
    assert "relative path" in world.fails("queue", "--protect", world.repo / "a.txt", "one")
    assert "names the checkout" in world.fails("queue", "--check", f"ls '{world.repo}'", "one")
    queue(world, "one")
    world.run("queue", "two")
    assert "`goalctl amend g2 --judge JUDGE`: a cmd: agent" in world.fails(
        "run", *agent, "--queue", code=2
    )
    assert not (world.home / "turns").exists()
    for view in ["history", "g1"], ["history", "g1", "--report"], ["show", "g1"], ["diff", "g1"]:
        world.run(*view)
    world.run("gc", "--older-than", "0")


def test_a_branch_that_the_user_has_checked_out_is_left_alone(world, agent):
    queue(world, "one", "--check", "test -e ~/go", "--max-claims", "1")
    on_turn(world, "one", "git checkout -qB side")
    world.run("run", *agent, "--queue", code=4)
    world.sh("git checkout -q goalctl/g1; touch ~/go")
    before = world.users_state()
    assert "is checked out in" in world.fails("run", *agent, "--goal", "g1")
    assert world.users_state() == before

    assert "will now not be committed" in world.out("clear", "g1")
    world.git("checkout", "-q", "main")
    assert "Nothing is queued" in world.out("run", *agent, "--queue")
    assert files(world, "goalctl/g1") == ["a.txt"]


def test_what_the_branch_lacks_is_named(world, agent):
    on_turn(world, "one", "echo 1,2 >big.csv")
    options = "--judge", "checks", "--check", "test -e one", "--exclude", "*.csv"
    assert "but for big.csv" in world.out("run", *agent, "--worktree", *options, "one")
    assert files(world, "goalctl/g1") == ["a.txt", "one"] and work_trees(world) == 1
    world.run("verify", "--base", "main", "goalctl/g1")


@pytest.mark.needs("bwrap")
def test_a_run_in_another_container_holds_its_goal_only_while_it_lives(world, agent):
    queue(world, "one")
    on_turn(world, "one", "sleep 100")
    box = "bwrap --dev-bind / / --unshare-pid --proc /proc --die-with-parent".split()
    line = [*box, world.program, "run", *agent, "--queue"]
    with subprocess.Popen(line, cwd=world.repo, env=world.env, stderr=subprocess.DEVNULL) as run:
        eventually((world.home / "turns").exists)
        refusal = world.run("run", *agent, "--goal", "g1", code=None).stderr
        table = world.out("status", "--all")
        run.kill()
    assert "is at work on g1" in refusal and "a run is at work on it" in table
    eventually(lambda: world.goal()["session"] is None)
    assert "a run is at work on it" not in world.out("status", "--all")
    on_turn(world, "one", "")
    assert "g1    complete" in world.out("run", *agent, "--queue")
