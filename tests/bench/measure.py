"""Times whole processes beside their peers, interleaved, and prints the ratio of their medians.

The large tree is Debian's linux-source. GOALCTL_BENCH_TREE may name a scratch repository that already
holds it; its files get edited. Arguments pick parts by name.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.tools import link_programs
from support.world import World, size_of

ROUNDS = 21
MANY = 10000
ENDLESS = ("--stall-idle", "0", "--stall-no-progress", "0", "--no-checks")


class Job:
    """Processes that run one after another, and what to do before each round, untimed."""

    def __init__(self, world, *commands, stdin="", env=None, before=lambda: None):
        self.commands, self.before = commands, before
        self.options = {
            "cwd": world.repo,
            "env": {**world.env, **(env or {})},
            "input": stdin.encode(),
            "check": True,
        }
        self.options["env"].pop("G_SLICE")

    def seconds(self):
        self.before()
        start = time.perf_counter()
        for command in self.commands:
            subprocess.run(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
            )
        return time.perf_counter() - start

    def megabytes(self):
        self.before()
        runs = [
            subprocess.run(["time", "-f", "%M", *command], capture_output=True, **self.options)
            for command in self.commands
        ]
        return max(int(run.stderr.split()[-1]) for run in runs) / 1000


def compare(title, ours, peer, target, max_megabytes=None, rounds=ROUNDS):
    times = [(ours.seconds(), peer.seconds()) for _ in range(rounds + 2)][2:]
    mine, theirs = map(statistics.median, zip(*times))
    memory = ours.megabytes()
    is_met = mine / theirs <= target and memory <= (max_megabytes or memory)
    print(
        f"{title:42} {mine * 1000:7.1f} ms {memory:5.1f} MB  peer {theirs * 1000:7.1f} ms {peer.megabytes():5.1f} MB"
        f"  {mine / theirs:5.2f}x  target {target}x {'' if is_met else 'MISSED'}",
        flush=True,
    )


def hook(world, event="Stop", before=lambda: None, session="amber-kettle", **fields):
    return Job(
        world,
        [world.program, "hook"],
        stdin=world.session(session).payload(event, **fields),
        before=before,
    )


def editor(world, count):
    """Gives a function that adds a line to `count` files, spread over the tree."""
    paths = [
        path
        for path in world.git("ls-files", "*.c").splitlines()
        if not (world.repo / path).is_symlink()
    ]

    def edit():
        for path in paths[:: len(paths) // count][:count] if count else []:
            with open(world.repo / path, "a") as file:
                print(f"/* {time.time_ns()} */", file=file)
        time.sleep(0.05)  # an agent does not stop within a clock tick of its last edit

    return edit


def git_snapshot(world, before):
    shutil.copy2(world.repo / ".git/index", world.root / "index")
    (world.root / "objects").mkdir(exist_ok=True)
    env = {
        "GIT_INDEX_FILE": str(world.root / "index"),
        "GIT_OBJECT_DIRECTORY": str(world.root / "objects"),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(world.repo / ".git/objects"),
    }
    return Job(world, ["git", "add", "-A"], ["git", "write-tree"], env=env, before=before)


def settle(world):
    world.git("gc", "-q")
    time.sleep(1.1)  # or git would distrust its index
    world.git("update-index", "-q", "--really-refresh", "--force-write-index")
    return world


def made_up_tree(scratch, files):
    world = World(tempfile.mkdtemp(dir=scratch))
    world.init({f"m{n // 400}/d{n // 20}/f{n}.c": f"int f{n}(void);\n" * 100 for n in range(files)})
    settle(world).session().goal("Work", *ENDLESS)
    return world


def linux_tree(scratch):
    world = World(tempfile.mkdtemp(dir=scratch))
    if "GOALCTL_BENCH_TREE" in os.environ:
        world.repo = Path(os.environ["GOALCTL_BENCH_TREE"])
    else:
        world.call(
            [
                "tar",
                "xf",
                max(Path("/usr/src").glob("linux-source-*.tar.xz")),
                "--strip-components=1",
            ]
        )
    world.sh(r"sed -i '/^\/\*$/d' .gitignore; git init -q")  # Debian's packaging ignores everything
    world.commit()
    return settle(world)


def large(scratch):
    world = linux_tree(scratch)
    print(f"The large tree has {len(world.git('ls-files').splitlines())} files.")
    prompt = f"/goal {' '.join(ENDLESS)} Work"
    start = hook(
        world,
        "UserPromptSubmit",
        lambda: shutil.rmtree(world.ledger.parent, ignore_errors=True),
        prompt=prompt,
    )
    compare("Start, large tree, no cache", start, Job(world, ["git", "status"]), 5, rounds=7)
    for count in 0, 10:
        edit = editor(world, count)
        compare(
            f"Stop, large tree, {count} changed",
            hook(world, before=edit),
            git_snapshot(world, edit),
            0.5,
            32,
        )

    def stored():
        world.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return size_of(world.ledger.parent)

    before, stop = stored(), hook(world, before=editor(world, 1))
    for _ in range(ROUNDS):
        stop.seconds()
    print(
        f"Store growth for a one-line edit: {(stored() - before) / ROUNDS / 1000:.1f} KB, target 100 KB"
    )


def small(scratch):
    world = made_up_tree(scratch, 3000)
    edit = editor(world, 10)
    compare(
        "Stop, 3,000 files, 10 changed", hook(world, before=edit), git_snapshot(world, edit), 1.0
    )
    python = Job(world, [sys.executable, "-c", "import json,subprocess,argparse"])
    call = {
        "tool_name": "exec",
        "tool_input": {"command": "ls -l"},
        "tool_response": {"output": "total 0\n\nExit code: 0"},
    }
    compare("Tool event", hook(world, "PostToolUse", **call), python, 0.25, rounds=101)
    compare(
        "Stop with no goal",
        hook(World(tempfile.mkdtemp(dir=scratch)).init()),
        python,
        0.25,
        rounds=101,
    )


def scaling(scratch):
    worlds = [made_up_tree(scratch, files) for files in (80000, 8000)]
    compare(
        "Stop, 80,000 files against 8,000",
        *(hook(world, before=editor(world, 10)) for world in worlds),
        11,
    )


def import_history(world):
    """MANY commits that each change a line, and have a note for their tree."""
    commits = "".join(
        f"commit refs/heads/many\ncommitter T <t@example.invalid> {n} +0000\ndata 2\nx\nM 644 inline a.txt\ndata 7\n{n:6}\n\n"
        for n in range(MANY)
    )
    world.git("fast-import", "--quiet", stdin=commits)
    notes = "commit refs/notes/goal\ncommitter T <t@example.invalid> 0 +0000\ndata 2\nx\n"
    base = world.git("rev-parse", "HEAD^{tree}")
    for line in world.git("log", "--reverse", "--format=%H %T", "many").splitlines():
        commit, tree = line.split()
        note = f"Goal-Verdict: achieved\nGoal-Objective: Work\nGoal-Tree: {tree}\nGoal-Base: {base}\nGoal-Change: {commit}\nGoal-Time: 2026-01-01T00:00:00Z\nGoal-Id: g1:1\nGoal-Format: 1\n"
        notes += f"N inline {commit}\ndata {len(note)}\n{note}\n"
        base = tree
    world.git("fast-import", "--quiet", stdin=notes)


def long_history(scratch):
    old, young = made_up_tree(scratch, 100), made_up_tree(scratch, 100)
    for world, count in (old, MANY), (young, 1):
        stop = hook(world)
        for n in range(count):
            world.write("a.txt", f"{n}\n")
            stop.seconds()
    compare(
        "Stop, iteration 10,000 against 10",
        *(hook(world, before=editor(world, 1)) for world in (old, young)),
        1.2,
        rounds=15,
    )
    import_history(old)
    compare(
        "history, 10,000 iterations",
        Job(old, [old.program, "history", "--all"]),
        Job(old, ["git", "log", "--stat", "many"]),
        1.0,
        64,
        7,
    )


def notes(scratch):
    world = World(tempfile.mkdtemp(dir=scratch)).init()
    import_history(world)
    for title, options in (
        ("verify, 10,000 notes", []),
        ("verify --base, 100 commits, 10,000 notes", ["--base", "many~100"]),
    ):
        compare(
            title,
            Job(world, [world.program, "verify", *options, "many"]),
            Job(world, ["git", "log", "--notes=goal", "many"]),
            2,
            rounds=7,
        )


def output(scratch):
    def claim(megabytes):
        world = World(tempfile.mkdtemp(dir=scratch)).init()
        lines = (
            "tests/test_a.py::test_one PASSED [ 50%]\nok 1 - a\n    \033[31mFAIL\033[m src/b.js > c"
        )
        check = f"yes '{lines}' | head -c {megabytes}000000"
        world.session().goal(
            "Work", *ENDLESS[:4], "--max-claims", "0", "--check", check, judge="checks"
        )
        return hook(world, before=lambda: world.run("done", "Done."))

    compare("A claim with 100 MB of output against 10", claim(100), claim(10), 11, 64, 3)


with tempfile.TemporaryDirectory() as folder:
    Path(folder, "programs").mkdir()
    link_programs(Path(folder, "programs"))
    for part in large, small, scaling, long_history, notes, output:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part(folder)
