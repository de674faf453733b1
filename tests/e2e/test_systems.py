"""Other systems, played by stand-ins for their programs."""

import shutil
import sqlite3
import subprocess
import sys

import pytest
from support.world import ACHIEVED, SOURCE

TOOLS = dict.fromkeys(("cc", "meson", "ninja", "git", "pkg-config"), "")
EXTRAS = dict.fromkeys(("scdoc", "bwrap", "ssh-keygen"), "")
LACKS_TWO = {"pkg-config": "case $2 in libgit2|md4c) exit 1; esac"}
MAC, USER = {"uname": "echo Darwin"}, {"id": "echo 1000"}
# It has nothing installed, and tells what it is asked to install.
MANAGER = 'case $1 in -T|info|list) exit 1; esac; echo "ran ${0##*/} $*" >>"$HOME/log"'


def on_system(folder, programs, *argv):
    """Runs with only those stand-ins on PATH, and gives the status and all that was said."""
    path = folder / "only"
    path.mkdir()
    for name in "dirname", "grep", "env", "cat", "mkdir", "cp":
        (path / name).symlink_to(shutil.which(name))
    for name, script in ({"uname": "echo Linux", "id": "echo 0"} | programs).items():
        (path / name).write_text(f"#!/bin/sh\n{script}\n")
        (path / name).chmod(0o755)
    (folder / "log").touch()
    done = subprocess.run(argv, env={"PATH": path, "HOME": folder}, capture_output=True, text=True)
    return done.returncode, done.stderr + (folder / "log").read_text()


def packages(folder, programs):
    return on_system(folder, programs, SOURCE / "src/packages.sh", "build")


@pytest.mark.parametrize("who", ["root", "sudo", "doas", "refused", "alone"])
@pytest.mark.parametrize(
    "manager, command",
    [
        ("apt-get", "install -y -qq --no-install-recommends libgit2-dev libmd4c-dev"),
        ("dnf", "install -y -q libgit2-devel md4c-devel"),
        ("pacman", "-S --needed --noconfirm libgit2 md4c"),
        ("apk", "add -q libgit2-dev md4c-dev"),
    ],
)
def test_what_is_missing_is_installed_or_named(tmp_path, manager, command, who):
    rights = {
        "root": {},
        "sudo": USER | {"sudo": '"$@"'},
        "doas": USER | {"doas": '"$@"'},
        "refused": USER | {"sudo": "exit 1"},
        "alone": USER,
    }[who]
    code, said = packages(tmp_path, TOOLS | EXTRAS | LACKS_TWO | rights | {manager: MANAGER})
    if who in ("refused", "alone"):
        assert code == 1 and "ran " not in said
        assert f"Missing: libgit2 md4c\nAs root, run: {manager} {command}\n" in said
    else:
        assert code == 0 and f"ran {manager} {command}\n" in said


@pytest.mark.parametrize(
    "programs, code, words",
    [
        (TOOLS | EXTRAS, 0, ""),
        (TOOLS | EXTRAS | MAC, 0, ""),
        (TOOLS | EXTRAS | USER | {"dnf": MANAGER}, 0, ""),
        (TOOLS | USER | {"apk": MANAGER}, 0, "Going on without: scdoc bwrap ssh-keygen\n"),
        (TOOLS | LACKS_TWO, 1, "Missing: libgit2 md4c\n"),
        ({}, 1, "Missing: cc meson ninja pkg-config git\n"),
        (TOOLS | LACKS_TWO | MAC, 1, "Missing: libgit2 md4c\nInstall Homebrew"),
        (TOOLS | MAC | {"cc": "exit 1"}, 1, "Missing: stdio.h\nFor a compiler, run: xcode-select"),
        (TOOLS | MAC | USER | {"brew": MANAGER}, 0, "ran brew install libgit2 sqlite "),
    ],
)
def test_only_what_the_build_needs_stops_it(tmp_path, programs, code, words):
    status, said = packages(tmp_path, programs)
    assert status == code and (words in said if words else not said)


def test_on_a_mac_the_tests_run_in_a_virtualenv(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "src").mkdir()
    for script in "packages.sh", "build.sh":
        (tmp_path / "src" / script).symlink_to(shutil.which("true"))
    run = shutil.copy(SOURCE / "tests/run", tmp_path / "tests")
    python = 'echo "$0 $*" >>"$HOME/log"; [ $2 != venv ] || { mkdir -p $4/bin; cp $0 $4/bin; }'
    code, said = on_system(tmp_path, MAC | {"python3": python}, run, "--cheats")
    inside = tmp_path / ".build/venv/bin/python3"
    assert code == 0 and f"{inside} -m pip install --quiet pytest pytest-xdist" in said
    assert f"{inside} -m cheats.measure" in said


def test_the_demo_plays_whatever_kind_of_repository_git_prefers(bare):
    bare.program_in_bin(
        "git",
        "export GIT_DEFAULT_HASH=${GIT_DEFAULT_HASH:-sha256}\n"
        "export GIT_DEFAULT_REF_FORMAT=${GIT_DEFAULT_REF_FORMAT:-reftable}\n"
        'PATH=${PATH#*:} exec git "$@"',
    )
    assert "judged achieved" in bare.out("demo")


def test_a_libgit2_whose_ids_have_a_type_is_refused(tmp_path):
    (tmp_path / "git2/sys").mkdir(parents=True)
    for name in "odb_backend", "repository", "errors":
        (tmp_path / f"git2/sys/{name}.h").touch()
    (tmp_path / "git2.h").write_text("typedef struct { unsigned char type, id[32]; } git_oid;\n")
    line = 'cc -fsyntax-only -I"$0" -Iinclude $(pkg-config --cflags glib-2.0) src/git/libgit2.h'
    done = subprocess.run(["sh", "-c", line, tmp_path], cwd=SOURCE, capture_output=True, text=True)
    assert "static" in done.stderr and "goalctl needs libgit2 1.x" in done.stderr


def move_to_nfs(world):
    source = world.root / "nfs.c"
    source.write_text(
        "int statfs64(const char *path, long *type) { *type = 0x6969; return 0; }\n"
        "int statfs(const char *path, long *type) { return statfs64(path, type); }\n"
    )
    world.call(["cc", "-shared", "-fPIC", "-o", world.root / "nfs.so", source])
    world.env["LD_PRELOAD"] = str(world.root / "nfs.so")


@pytest.mark.skipif(sys.platform != "linux", reason="it preloads a library")
@pytest.mark.parametrize("starts_locally", [False, True])
def test_a_ledger_on_a_network_shares_no_memory(world, starts_locally):
    agent = world.session()
    ledger = world.repo / ".git/goal/ledger.db"
    if not starts_locally:
        move_to_nfs(world)
    agent.goal(judge=world.judge(ACHIEVED))
    if starts_locally:
        server = sqlite3.connect(ledger)
        assert server.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        server.execute("SELECT * FROM sqlite_master").fetchall()
        move_to_nfs(world)
        assert "network file system" in world.fails("status")
        assert not agent.stop().blocked
        server.close()
    world.write("new.txt")
    agent.claim()
    assert world.state() == ("complete", "achieved")
    del world.env["LD_PRELOAD"]
    assert world.state() == ("complete", "achieved")
    assert [path.name for path in ledger.parent.glob("ledger.db*")] == ["ledger.db"]
