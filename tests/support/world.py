"""A scratch home and repository, with the real binary and real git in a clean environment."""

import ctypes
import json
import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from support.tools import RUSTUP

SOURCE = Path(__file__).resolve().parents[2]
SUPPORT = SOURCE / "tests/support"
BUILD = Path(os.environ.get("GOALCTL_TEST_BUILD", SOURCE / ".build/test"))
GOALCTL = BUILD / "src/goalctl"
HAS_OVERLAYS = (
    "bwrap" not in os.environ.get("GOALCTL_TEST_WITHOUT", "")
    and shutil.which("bwrap") is not None
    and subprocess.run(
        "bwrap --dev-bind / / --overlay-src /etc --tmp-overlay /etc true".split(),
        capture_output=True,
    ).returncode
    == 0
)
LANDLOCK_CREATE_RULESET = 444
CAN_CONFINE_A_COPY = (
    sys.platform == "darwin" or ctypes.CDLL(None).syscall(LANDLOCK_CREATE_RULESET, None, 0, 1) > 0
)
MEANS = {"overlay": HAS_OVERLAYS, "copy": CAN_CONFINE_A_COPY}

ACHIEVED = (
    "REQUIREMENT: proven | It works\nVERDICT: achieved\nEVIDENCE: I read a.txt.\nFEEDBACK: none\n"
)
REJECTED = "REQUIREMENT: missing | The docs\nVERDICT: not_achieved\nEVIDENCE: No docs.\nFEEDBACK: Write the docs.\n"
WAITING = "VERDICT: waiting\nEVIDENCE: Pushed.\nFEEDBACK: CI has yet to run.\n"
BLOCKED = "VERDICT: blocked\nEVIDENCE: No access.\nFEEDBACK: May I have the deploy key?\n"

CRASH = re.compile(r"Sanitizer|runtime error:|CRITICAL|WARNING \*\*|assertion failed|Bail out!")


def eventually(condition, patience=30):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def squeezed(text):
    """Undoes line wrapping."""
    return " ".join(text.split())


class Shell(str):
    """A judge's step that is a shell line, not a reply."""


class Judge:
    """A `cmd:` judge that takes one step for each call, and then repeats the last."""

    def __init__(self, folder, steps):
        self.folder = folder
        (folder / "calls").mkdir(parents=True)
        for n, step in enumerate(steps):
            line = step if isinstance(step, Shell) else f"printf %s {shlex.quote(step)}"
            (folder / f"step{n}").write_text(line + "\n")
        (folder / "judge").write_text(
            'here=$(dirname "$0"); n=$(($(ls "$here/calls" | wc -l))); prompt=$here/calls/$n\n'
            f'cat >"$prompt"; [ $n -lt {len(steps)} ] || n={len(steps) - 1}; . "$here/step$n"\n'
        )
        self.spec = f"cmd:sh {shlex.quote(str(folder / 'judge'))}"

    @property
    def prompts(self):
        calls = sorted((self.folder / "calls").iterdir(), key=lambda path: int(path.name))
        return [path.read_text() for path in calls]


class Reply:
    """A hook's output, held to the rules of the strictest host."""

    def __init__(self, event, stdout, stderr):
        self.stderr = stderr
        self.json = json.loads(stdout) if stdout else {}
        allowed = {"decision", "reason"} if event == "Stop" else {"hookSpecificOutput"}
        assert set(self.json) <= allowed | {"systemMessage"}
        specific = self.json.get("hookSpecificOutput", {"hookEventName": event})
        assert specific["hookEventName"] == event
        self.blocked = self.json.get("decision") == "block"
        self.reason = self.json.get("reason", "")
        self.context = specific.get("additionalContext", "")
        self.message = self.json.get("systemMessage", "")
        assert self.blocked == bool(self.reason)
        assert len((self.reason + self.context).encode()) < 8192

    def __repr__(self):
        return f"Reply({self.json}, stderr={self.stderr!r})"


class Session:
    """Sends the payloads that Devin sends."""

    def __init__(self, world, name, folder, args=()):
        self.world, self.name, self.folder, self.args = world, name, folder, args
        self.env = {"DEVIN_PROJECT_DIR": str(folder)}

    def payload(self, event, **fields):
        ids = {"session_id": self.name, "prompt_id": "0b1c2d3e-0000-4000-8000-000000000001"}
        return json.dumps({"hook_event_name": event, **fields, **(ids if self.name else {})})

    def send(self, event, **fields):
        done = self.world.run(
            "hook", *self.args, stdin=self.payload(event, **fields), env=self.env, cwd="/"
        )
        return Reply(event, done.stdout, done.stderr)

    def begin(self):
        return self.send("SessionStart", source="startup")

    def end(self):
        return self.send("SessionEnd", reason="prompt_input_exit")

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def goal(self, objective="Fix the parser", *options, judge=None):
        words = [*options, *(["--judge", getattr(judge, "spec", judge)] if judge else [])]
        reply = self.prompt(f"/goal {shlex.join(words)} {objective}")
        assert "has started" in reply.message, reply
        return reply

    def tool(self, command="ls", output="", code=0):
        ending = "" if code is None else f"\n\nExit code: {code}"
        response = {
            "success": not code,
            "output": f"Output from command in shell 3fa9c1:\n{output}{ending}",
        }
        return self.send(
            "PostToolUse",
            tool_name="exec",
            tool_input={"command": command},
            tool_use_id="exec:0#ab12",
            tool_response={**response, "error": None},
        )

    def stop(self, message="All set."):
        return self.send("Stop", stop_hook_active=False, last_assistant_message=message)

    def stop_in_background(self):
        process = subprocess.Popen(
            [self.world.program, "hook", *self.args],
            env={**self.world.env, **self.env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A suite that a shell started with & would hand down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        process.stdin.write(self.payload("Stop", stop_hook_active=True))
        process.stdin.close()
        return process

    def verb(self, *args, **options):
        return self.world.run(*args, cwd=self.folder, env={"CHISEL_SESSION_DB": "/x.db"}, **options)

    def claim(self, text="It is done.", *options, verb="done"):
        self.verb(verb, *options, text)
        return self.stop()


def finish(process):
    """The reply of a Stop that ran in the background."""
    stdout, stderr = process.stdout.read(), process.stderr.read()
    assert process.wait() == 0 and not CRASH.search(stderr), stderr
    return Reply("Stop", stdout, stderr)


class World:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home, self.repo, self.bin = (
            self.root / "home",
            self.root / "my project",
            self.root / "bin",
        )
        self.program = GOALCTL
        for folder in self.home, self.repo, self.bin, self.root / "tmp":
            folder.mkdir(parents=True)
        # Only what the tests name is on PATH, so that no agent installed here can be reached.
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "PATH": f"{self.bin}:{os.environ['GOALCTL_TEST_PATH']}",
            "SHELL": "/bin/sh",  # the account's own may be nologin
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "G_DEBUG": "fatal-warnings",
            "G_SLICE": "always-malloc",
            "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
            "LSAN_OPTIONS": f"suppressions='{SUPPORT}/leaks.supp':print_suppressions=0",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            **RUSTUP,
        }
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n'
        )
        self.judges = 0

    def call(self, argv, cwd=None, stdin="", env=None, code=0):
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.repo,
            env={**self.env, **(env or {})},
            input=stdin if isinstance(stdin, bytes) else os.fsencode(stdin),
            capture_output=True,
            timeout=300,
        )
        done.stdout, done.stderr = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
        assert not CRASH.search(done.stderr), done.stderr
        assert code is None or done.returncode == code, (
            argv,
            done.returncode,
            done.stdout,
            done.stderr,
        )
        return done

    def run(self, *args, **options):
        return self.call([self.program, *args], **options)

    def out(self, *args, **options):
        return self.run(*args, **options).stdout

    def fails(self, *args, code=1, **options):
        return self.run(*args, code=code, **options).stderr

    def json(self, *args, **options):
        return json.loads(self.out(*args, "--json", **options))

    def git(self, *args, **options):
        return self.call(["git", *args], **options).stdout.strip()

    def sh(self, line, **options):
        return self.call(["sh", "-ec", line], **options).stdout

    def write(self, path, content="x\n", mode=None):
        path = self.repo / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if mode:
            path.chmod(mode)
        return path

    def read(self, path):
        return (self.repo / path).read_bytes().decode()

    def commit(self, message="Work", **options):
        self.git("add", "-A", **options)
        self.git("commit", "-q", "--allow-empty", "-m", message, **options)
        return self.git("rev-parse", "HEAD", **options)

    def init(self, files=None):
        if not (self.repo / ".git").exists():
            self.git("init", "-q")
        for path, content in (files or {"a.txt": "one\n"}).items():
            self.write(path, content)
        self.commit("Begin")
        return self

    def program_in_bin(self, name, script):
        return self.write(self.bin / name, f"#!/bin/sh\n{script}\n", 0o755)

    def install_devin(self, **behaviour):
        """Puts the stand-in on PATH. Gives a function that lists what it was asked."""
        folder = self.root / "devin"
        self.write(folder / "behaviour.json", json.dumps({"reply": ACHIEVED, **behaviour}))
        self.program_in_bin(
            "devin",
            "exec "
            + shlex.join(map(str, [sys.executable, SUPPORT / "devin.py", folder]))
            + ' "$@"',
        )
        log = self.write(folder / "log", "")
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    def judge(self, *steps):
        self.judges += 1
        return Judge(self.root / f"judge{self.judges}", steps)

    def session(self, name="amber-kettle", folder=None, args=()):
        return Session(self, name, folder or self.repo, args)

    def goals(self, **options):
        return self.json("status", **options)["goals"]

    def goal(self, n=1, **options):
        return self.json("status", f"g{n}", **options)["goals"][0]

    def state(self, n=1):
        goal = self.goal(n)
        return goal["state"], goal["reason"]

    def needs_user(self, n=1):
        """Why the goal waits for the user, which it must."""
        assert self.state(n) == ("paused", "needs_user"), self.iterations(n)[-1]
        return self.goal(n)["detail"]

    def iterations(self, n=1, **options):
        return self.json("history", f"g{n}", **options)["iterations"]

    def findings(self, n=1):
        return {finding["kind"]: finding for finding in self.iterations(n)[-1]["findings"]}

    @property
    def ledger(self):
        return self.repo / ".git/goal/ledger.db"

    def sql(self, statement):
        with closing(sqlite3.connect(self.ledger, isolation_level=None)) as database:
            return database.execute(statement).fetchall()

    def gits_tree(self, cwd=None):
        """What `git add -A && git write-tree` gives, by an index and objects of its own."""
        scratch = self.root / "oracle"
        shutil.rmtree(scratch, ignore_errors=True)
        (scratch / "objects").mkdir(parents=True)
        objects = self.git("rev-parse", "--path-format=absolute", "--git-path", "objects", cwd=cwd)
        env = {
            "GIT_INDEX_FILE": str(scratch / "index"),
            "GIT_OBJECT_DIRECTORY": str(scratch / "objects"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": objects,
        }
        # Entries with no stat data make git read every file, whatever its times say.
        entries = self.call(["git", "ls-files", "-sz"], cwd=cwd).stdout
        self.git(
            "-c",
            "core.splitIndex=false",
            "update-index",
            "-z",
            "--index-info",
            stdin=entries,
            env=env,
            cwd=cwd,
        )
        self.git(
            "-c",
            "core.splitIndex=false",
            "-c",
            "core.safecrlf=false",
            "add",
            "-A",
            env=env,
            cwd=cwd,
        )
        return self.git("write-tree", "--missing-ok", env=env, cwd=cwd)

    def snapshot(self, **options):
        return self.out("snapshot", **options).strip()

    def in_store(self, *args, **options):
        """Runs git with the private store beside the repository's objects."""
        return self.git(
            *args,
            env={"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(self.ledger.parent / "objects")},
            **options,
        )

    def files_of(self, tree):
        return self.in_store("ls-tree", "-rz", "--name-only", tree).split("\0")[:-1]

    def users_state(self):
        """All that promise 3 says is left alone."""
        git_dir = self.repo / ".git"
        return {
            "files": {name: (git_dir / name).read_bytes() for name in ("index", "HEAD", "config")},
            "refs": self.git("for-each-ref", "refs/heads", "refs/tags", "refs/stash"),
            "status": self.git("--no-optional-locks", "status", "--porcelain"),
        }


def size_of(folder):
    """A packer may still be removing files and folders."""
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                size += Path(parent, name).lstat().st_size
    return size
