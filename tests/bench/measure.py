"""Times whole processes in turns with their peers, and prints a Markdown table of the medians.

usage: python3 -m bench.measure [--cpu] [NAME...]

Each NAME picks a part, such as `event` or `output`. With --cpu, times are CPU time, which a busy
machine disturbs less. The Linux tree is Debian's linux-source, unless GOALCTL_BENCH_TREE names a
scratch repository that already holds it; its files get edited.
"""

import ctypes
import glob
import os
import resource
import shutil
import signal
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from support.plans import checklist, proves_what_is_asked
from support.tools import link_programs
from support.world import ACHIEVED, HAS_OVERLAYS, World, eventually, size_of

MANY = 10000
ENDLESS = ("--stall-idle", "0", "--stall-no-progress", "0", "--max-claims", "0")
PARTS = {}
PR_SET_CHILD_SUBREAPER = 36


def part(function):
    PARTS[function.__name__] = function
    return function


def clock():
    if "--cpu" not in sys.argv:
        return time.perf_counter()
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Job:
    """Processes that run one after another, and what to do before each round, untimed."""

    def __init__(self, world, *commands, stdin="", env=None, before=lambda: None):
        self.world, self.commands, self.stdin, self.before = world, commands, stdin, before
        self.env = {**world.env, **(env or {})}
        del self.env["G_SLICE"]

    def seconds(self, wrapper=()):
        """posix_spawn adds less of its own than subprocess, which would flatter every ratio."""
        self.before()
        os.chdir(self.world.repo)
        stdin = self.world.write(self.world.root / "stdin", self.stdin)
        files = [
            (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        ]
        lines = [[*wrapper, *command] for command in self.commands]
        programs = [shutil.which(line[0]) for line in lines]
        start = clock()
        for program, line in zip(programs, lines):
            pid = os.posix_spawn(
                program, line, self.env, file_actions=files, setsigdef=[signal.SIGPIPE]
            )
            assert os.waitpid(pid, 0)[1] == 0, line
        return clock() - start

    def megabytes(self):
        report = self.world.write(self.world.root / "memory", "")
        self.seconds(["time", "-f", "%M", "-a", "-o", report])
        return max(map(int, report.read_text().split())) * 1024 / 1e6


def print_row(title, ours, peer, theirs, ratio, target, memory=None, max_memory=None):
    def marked(text, is_missed):
        return f"**{text}**" if is_missed else text

    cells = (
        title,
        ours,
        marked(f"{memory:.0f} MB", max_memory and memory > max_memory) if memory else "",
        peer,
        theirs,
        marked(f"{ratio:.2f}", ratio > target),
        f"{target}, in {max_memory} MB" if max_memory else str(target),
    )
    print("|", " | ".join(cells), "|", flush=True)


def compare(title, ours, peer, theirs, target, max_memory=None, rounds=21):
    """The rounds that warm the caches are the ones that measure memory."""
    memory, _ = ours.megabytes(), theirs.seconds()
    times = [(ours.seconds(), theirs.seconds()) for _ in range(rounds)]
    a, b = (statistics.median(column) * 1000 for column in zip(*times))
    a_text, b_text = (f"{ms:,.{int(ms < 20)}f} ms" for ms in (a, b))
    print_row(title, a_text, peer, b_text, a / b, target, memory, max_memory)


def new_world():
    return World(tempfile.mkdtemp(dir=SCRATCH))


def hook(world, event="Stop", before=lambda: None, **fields):
    payload = world.session().payload(event, **fields)
    return Job(world, [world.program, "hook"], stdin=payload, before=before)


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


def git_aside(world):
    """Gives git an index and objects of its own, both new."""
    shutil.copy2(world.repo / ".git/index", world.root / "index")
    shutil.rmtree(world.root / "objects", ignore_errors=True)
    (world.root / "objects").mkdir()
    return {
        "GIT_INDEX_FILE": str(world.root / "index"),
        "GIT_OBJECT_DIRECTORY": str(world.root / "objects"),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(world.repo / ".git/objects"),
    }


def compare_stop(title, world, changed, target, max_memory=None):
    edit = editor(world, changed)
    git = Job(world, ["git", "add", "-A"], ["git", "write-tree"], env=git_aside(world), before=edit)
    compare(title, hook(world, before=edit), "git's snapshot", git, target, max_memory)


def commit_packed(world):
    """Commits the files straight into a pack, and leaves an index that git trusts."""
    world.git("init", "-q")
    world.git("-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "-A")
    world.git("commit", "-qm", "Begin")
    time.sleep(1.1)
    world.git("update-index", "-q", "--really-refresh", "--force-write-index")
    return world


def made_up_tree(files, lines=100):
    world = new_world()
    for n in range(files):
        world.write(f"m{n // 400}/d{n // 20}/f{n}.c", f"int f{n}(void);\n" * lines)
    return commit_packed(world)


def with_goal(world):
    world.session().goal("Work", *ENDLESS, "--no-checks")
    return world


def wait_for_packing(world):
    eventually(lambda: not glob.glob("objects/??/*", root_dir=world.ledger.parent), 300)


def first_claim(world, change, undo, *options):
    """Each round begins a goal afresh, with a judge that answers at once."""
    judge = world.judge(ACHIEVED.replace("achieved", "not_achieved").replace("none", "Go on."))

    def prepare():
        undo()
        shutil.rmtree(world.ledger.parent, ignore_errors=True)
        world.session().goal("Work", *options, judge=judge)
        change()
        world.run("done", "Done.")
        time.sleep(0.05)

    return hook(world, before=prepare)


@part
def event():
    world = with_goal(made_up_tree(100))
    call = {
        "tool_name": "exec",
        "tool_input": {"command": "ls -l"},
        "tool_response": {"output": "total 0\n\nExit code: 0"},
    }
    for title, job in (
        ("A tool event", hook(world, "PostToolUse", **call)),
        ("An event with no goal", hook(new_world().init())),
    ):
        compare(title, job, "`/bin/true`", Job(world, ["true"]), 3.5, rounds=201)


@part
def stop():
    compare_stop("Stop, 3,000 files, 10 changed", with_goal(made_up_tree(3000)), 10, 0.8)


@part
def linux():
    world = new_world()
    if "GOALCTL_BENCH_TREE" in os.environ:
        world.repo = Path(os.environ["GOALCTL_BENCH_TREE"])
    elif archives := sorted(Path("/usr/src").glob("linux-source-*.tar.xz")):
        world.call(["tar", "-I", "xz -T0", "-xf", archives[-1], "--strip-components=1"])
        world.sh(r"sed -i '/^\/\*$/d' .gitignore")  # Debian's packaging ignores everything
        commit_packed(world)
    else:
        print("There is no linux-source in /usr/src, so its rows are left out.", file=sys.stderr)
        return
    start = hook(
        world,
        "UserPromptSubmit",
        lambda: shutil.rmtree(world.ledger.parent, ignore_errors=True),
        prompt=f"/goal {' '.join(ENDLESS)} --no-checks --judge cmd:true Work",
    )
    status = Job(world, ["git", "status"])
    compare("Start, the Linux tree", start, "`git status`", status, 5, rounds=5)
    compare_stop("Stop, the Linux tree, nothing changed", world, 0, 0.4, 32)
    compare_stop("Stop, the Linux tree, 10 changed", world, 10, 0.4, 32)


OUTPUTS = {
    "long lines": "INFO worker 7 sent request 4711 to /api/v1/items and read 200 OK in 12 ms; "
    * 13,
    "short lines": "step 12 done",
    "a test's name on each line": "tests/test_a.py::test_error_path PASSED [ 50%]",
    "a coloured result on each line": "ok 1 - a\n    \033[31mFAIL\033[m src/b.js > c",
}


@part
def output():
    for kind, lines in OUTPUTS.items():
        world = new_world().init()
        check = f"yes '{lines}' | head -c 100000000"
        grep = Job(world, ["sh", "-c", f"{check} | grep -ciE 'fail|error|panic' | cat"])
        claim = first_claim(world, lambda: None, lambda: None, "--check", check)
        compare(f"A claim, 100 MB of output, {kind}", claim, "`grep -ciE`", grep, 4, 40, 5)


def tested_project(wait):
    """Gives the world, its check, and functions that make and undo a change of tests and source."""
    check = f"sleep {wait}; sh tests/test_calc.sh"
    world = new_world().init(
        {
            ".gitignore": "deps/\n",
            "calc.sh": "add() { echo $(($1 + $2)); }\n",
            "tests/test_calc.sh": '. ./calc.sh\n[ "$(add 1 2)" = 3 ] || exit 1\n',
        }
    )

    def change():
        world.sh("echo 'sub() { echo $(($1 - $2)); }' >>calc.sh")
        world.sh("""sed -i 's/add 1 2/sub 5 2/' tests/test_calc.sh""")

    return world, check, change, lambda: world.git("checkout", "-q", ".")


@part
def overlay():
    if not HAS_OVERLAYS:
        print("bubblewrap has no overlays here, so that row is left out.", file=sys.stderr)
        return
    world, check, change, undo = tested_project(1)
    claim = first_claim(world, change, undo, "--scratch", "overlay", "--check", check)
    alone = Job(world, ["sh", "-c", check])
    compare("A first claim by `overlay`", claim, "its check alone", alone, 2.3, rounds=3)


@part
def copy():
    world, check, change, undo = tested_project(1)
    for n in range(30000):
        world.write(f"deps/p{n // 30}/f{n}.js", f"exports.f{n} = {n};\n" * 50)
    # The ledger holds no controls, so the check counts its own runs, where a copy lets it write.
    tally = f"/dev/shm/goalctl-bench-{os.getpid()}."
    counting = f"mktemp {tally}XXXXXX >/dev/null; {check}"
    first_claim(world, change, undo, "--scratch", "copy", "--check", counting).seconds()
    runs = len([os.unlink(mark) for mark in glob.glob(f"{tally}*")])
    claim = first_claim(world, change, undo, "--scratch", "copy", "--check", check)
    twin = world.root / "twin"
    peer = Job(
        world,
        *[["sh", "-c", check]] * runs,
        ["cp", "-a", ".", twin],
        before=lambda: shutil.rmtree(twin, ignore_errors=True),
    )
    title = "A first claim by `copy`, 30,000 ignored files"
    compare(title, claim, f"its {runs} checks and `cp -a`", peer, 1.2, rounds=3)


@part
def suite():
    slow = "from calc import f\n\ndef test_f():\n    assert sum(range(4 * 10**7)) > f(0)\n"
    files = {f"tests/test_{n}.py": slow for n in range(20)}
    world = new_world().init({".gitignore": "__pycache__\n", "calc.py": "f = int\n", **files})
    check = "python3 -m pytest -q -p no:cacheprovider"

    def change():
        world.write("calc.py", f"f = abs  # {time.time_ns()}\n")
        world.write("tests/test_0.py", slow + "\ndef test_abs():\n    assert f(-1) == 1\n")

    def claim_again():
        change()
        world.run("done", "Done.")

    alone = Job(world, ["sh", "-c", check])
    first = first_claim(
        world, change, lambda: world.git("checkout", "-q", "."), "--prove", "--check", check
    )
    title = "claim with `--prove`, 20 slow test files, one touched"
    compare(f"A first {title}", first, "its check alone", alone, 2.5, rounds=3)
    compare(
        f"A later {title}", hook(world, before=claim_again), "its check alone", alone, 1.3, rounds=3
    )


@part
def many():
    world = made_up_tree(50000, 10)
    folders = sorted(world.repo.glob("m*"))
    paths = [path for folder in folders for path in folder.glob("*/*")]

    def edit():
        for path in paths:
            with open(path, "a") as file:
                file.write("int more(void);\n")

    def take_back():
        for path in paths:
            os.truncate(path, len(f"int {path.stem}(void);\n") * 10)
        world.git("update-index", "-q", "--refresh")

    def rename():
        for folder in folders:
            folder.rename(folder.with_suffix(".moved"))

    def rename_back():
        for folder in world.repo.glob("*.moved"):
            folder.rename(folder.with_suffix(""))

    for kind, change, undo in ("renamed", rename, rename_back), ("edited", edit, take_back):
        git = Job(
            world,
            ["git", "add", "-A"],
            ["git", "diff", "--cached"],
            env=git_aside(world),
            before=lambda: git_aside(world),
        )
        claim = first_claim(world, change, undo, "--no-checks")
        title = f"A claim, 50,000 files {kind}"
        compare(title, claim, "`git add -A && git diff --cached`", git, 2, rounds=1)
        undo()


@part
def one_line():
    def claim(count):
        def tests(value):
            return "".join(
                f"test('t{n}', () => expect(f({n})).toBe({value}));" for n in range(count)
            )

        world = new_world().init({"a.test.js": tests(1)})
        return first_claim(
            world,
            lambda: world.write("a.test.js", tests(2)),
            lambda: world.write("a.test.js", tests(1)),
            "--no-checks",
        )

    title = "A claim, a test file of 20,000 tests on one line"
    compare(title, claim(20000), "one of 2,000", claim(2000), 11, rounds=3)


@part
def store():
    world = with_goal(new_world().init())
    lines = [f"{n} {os.urandom(16).hex()} is a line of the data\n" for n in range(33000)]
    for n in range(20):
        lines[n * 1000] = f"changed in iteration {n}\n"
        size = world.write("data.txt", "".join(lines)).stat().st_size
        world.session().stop()
    world.run("clear")
    wait_for_packing(world)
    stored = size_of(world.ledger.parent)
    title = "The store, after a text file changes 20 times"
    print_row(title, f"{stored / 1e6:.1f} MB", "the file", f"{size / 1e6:.1f} MB", stored / size, 2)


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


@part
def notes():
    world = new_world().init()
    import_history(world)
    log = Job(world, ["git", "log", "--notes=goal", "many"])
    for title, options in (
        ("`verify`, 10,000 notes", []),
        ("`verify --base`, 100 commits, 10,000 notes", ["--base", "many~100"]),
    ):
        verify = Job(world, [world.program, "verify", *options, "many"])
        compare(title, verify, "`git log --notes=goal`", log, 2, rounds=7)


@part
def long_goal():
    old, young = with_goal(made_up_tree(100)), with_goal(made_up_tree(100))
    stop_old = hook(old)
    for n in range(5000):
        old.write("a.txt", f"{n}\n")
        stop_old.seconds()
    late, early = (hook(world, before=editor(world, 1)) for world in (old, young))
    compare("Stop at iteration 5,000", late, "Stop at iteration 10", early, 1.2, rounds=15)


@part
def criteria():
    def review(count):
        world = made_up_tree(100)
        world.write("plan.md", checklist(count))
        world.commit()
        world.write("new.c", "int new(void);\n")
        world.commit()
        judge = world.judge(proves_what_is_asked())

        def forget():
            shutil.rmtree(world.ledger.parent, ignore_errors=True)
            world.sh(f"rm -f '{judge.folder}'/calls/*; git update-ref -d refs/notes/goal")

        options = "--base", "HEAD~", "--plan", "plan.md", "--no-checks", "--judge", judge.spec
        line = [world.program, "review", *options]
        return Job(world, ["sh", "-c", '"$@" 2>/dev/null', "sh", *line], before=forget)

    compare("A review of 1,300 criteria", review(1300), "one of 130", review(130), 11, rounds=5)


@part
def turns():
    def run(count):
        world = made_up_tree(100)
        agent = f"cmd:echo turn >>log; [ $(wc -l <log) -lt {count} ] || touch finished"
        options = *ENDLESS, "--check", "test -e finished", "--judge", "checks"

        def forget():
            shutil.rmtree(world.ledger.parent, ignore_errors=True)
            world.git("clean", "-qfdx")

        line = [world.program, "run", "--agent", agent, *options, "Work"]
        return Job(world, ["sh", "-c", '"$@" 2>/dev/null', "sh", *line], before=forget)

    short = run(50)
    peer = f"50 turns, in {short.megabytes():.0f} MB"
    compare("`run`, 500 turns", run(500), peer, short, 11, rounds=1)


@part
def backlog():
    def night(count):
        world = made_up_tree(100)
        for _ in range(count):
            world.run("queue", "--judge", "checks", "--check", "true", "Work")
        world.sh("cp -a .git ../evening")
        line = [world.program, "run", "--agent", "cmd:echo turn >>log", "--queue"]
        return Job(
            world,
            ["sh", "-c", '"$@" 2>/dev/null', "sh", *line],
            before=lambda: world.sh("rm -rf .git; cp -a ../evening .git"),
        )

    short = night(20)
    peer = f"20 goals, in {short.megabytes():.0f} MB"
    compare("A queue of 200 goals", night(200), peer, short, 11, rounds=1)


if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if word != "--cpu"] or PARTS
    if unknown := set(names) - set(PARTS):
        sys.exit(f"There is no part {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    if "--cpu" in sys.argv and sys.platform == "linux":
        # bubblewrap does not wait for its own child, whose time would then count for nobody.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    print("| Job | Time | Memory | Peer | Peer's time | Ratio | Target |")
    print("|---|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as SCRATCH:
        Path(SCRATCH, "programs").mkdir()
        link_programs(Path(SCRATCH, "programs"))
        for name in names:
            PARTS[name]()
