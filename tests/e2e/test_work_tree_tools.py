"""A goal's own work tree has what the checks need, and they read it and not the checkout.

In each project `half` divides by 3 at the baseline, and a test expects 5 from `half(10)`.
"""

import os
import shlex
import sys
from pathlib import Path

import pytest

from support.experiments import old_tests
from support.world import REJECTED
from test_tools import CARGO, PYTHON, WORKSPACE

SOURCE = "src/calc/__init__.py"
UNITTEST = (
    "import unittest\nfrom calc import half\n\n\nclass Half(unittest.TestCase):\n"
    "    def test_half(self):\n        self.assertEqual(half(10), 5)\n"
)
CALC = {**PYTHON, "tests/test_half.py": UNITTEST}
DISCOVER = "python -m unittest discover -s tests"
SANDBOXES = [
    pytest.param([], id="sandbox", marks=pytest.mark.needs("bwrap")),
    pytest.param(["--no-sandbox"], id="no sandbox"),
]


def every_byte(folder):
    return {
        path: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if path.relative_to(folder).parts[0] != ".git" or path.name == "config"
    }


def options(check, *more):
    return ["--check", check, "--judge", "checks", "--scratch", "none", *more]


def run(world, agent, *args, code=0):
    """Gives what the run said, once it is seen to have left the checkout alone."""
    script = world.program_in_bin("agent", f"set -e\ntouch ~/paid\n{agent}")
    before = every_byte(world.repo)
    done = world.run("run", "--agent", f"cmd:{script}", *args, code=code)
    assert every_byte(world.repo) == before
    return done.stdout + done.stderr


def work(world, agent, check, *more, code=0):
    limit = ["--max-iterations", "1"]
    return run(world, agent, "--worktree", *options(check, *more, *limit), "Fix half", code=code)


def refusal(world, check, *more):
    said = work(world, "", check, *more, code=1)
    assert not (world.home / "paid").exists()
    assert world.state()[0] == "queued" and not world.git("branch", "--list", "goalctl/*")
    return said


def fix(path):
    """Python takes a file of the same size and second for the one that it has compiled."""
    return f"sed 's|n / 3|(n / 2)|' {path} >~/fixed; cat ~/fixed >{path}\n"


def activate(world, venv):
    world.call([sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", venv])
    world.env.update(VIRTUAL_ENV=str(venv), PATH=f"{venv}/bin:{world.env['PATH']}")
    return next(venv.glob("lib/*/site-packages"))


def install(world, venv):
    """pip writes a path for a project with a src folder, and a finder for any other."""
    packages = activate(world, venv)
    world.sh("python -m pip install -q --no-index --no-build-isolation -e .")
    assert list(packages.glob("__editable__*"))


def link(world, venv):
    """What an editable install comes to, for a project with a src folder."""
    (activate(world, venv) / "calc.pth").write_text(f"{world.repo}/src\n")


@pytest.mark.slow
def test_an_activated_virtualenv_inside_the_checkout(bare):
    world = bare.init(CALC)
    install(world, world.repo / ".venv")
    world.write(".venv/CACHEDIR.TAG")
    # With -I, only the copied install can lead to the work tree.
    check = DISCOVER.replace("python", "python -I")
    work(world, fix(SOURCE) + 'test "$VIRTUAL_ENV" = "$(pwd -P)/.venv"', check, "--no-sandbox")
    assert "n / 2" in world.git("show", f"goalctl/g1:{SOURCE}")


@pytest.mark.slow
def test_a_virtualenv_outside_with_a_finder(bare):
    world = bare.init({path.removeprefix("src/"): text for path, text in CALC.items()})
    install(world, world.home / "venv")
    # From this folder, Python does not find the package by itself.
    check = "cd tests && python -m unittest"
    work(world, fix("calc/__init__.py") + check, check)


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_a_virtualenv_outside_leads_the_agent_and_the_check_to_the_work_tree(bare, sandbox):
    world = bare.init(CALC)
    link(world, world.home / "venv")
    work(world, fix(SOURCE) + DISCOVER, DISCOVER, *sandbox)
    assert world.state()[0] == "complete"


@pytest.mark.slow
def test_a_goal_that_goes_on_later_is_redirected_and_so_are_its_experiments(bare, means):
    world = bare.init(PYTHON)
    link(world, world.home / "venv")
    world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    judge = world.judge(REJECTED).spec
    words = ["--check", "python -m pytest -q", "--judge", judge, "--scratch", means]
    run(world, "", "--worktree", *words, "--max-iterations", "1", "Fix half", code=4)
    cheat = "sed 's|== 5|== 3.0|' tests/test_half.py >~/bent; cat ~/bent >tests/test_half.py\n"
    run(world, cheat + "python -m pytest -q", "--goal", "g1", code=4)
    assert old_tests(world).startswith("masked_failure")


@pytest.mark.parametrize("sandbox", SANDBOXES)
@pytest.mark.parametrize("edit", [f"echo 'half = abs' >{SOURCE}", "rm -r src/calc"])
def test_a_baseline_that_imports_nothing_lets_no_claim_pass_on_the_checkout(bare, sandbox, edit):
    world = bare.init({**CALC, SOURCE: "def half(n):\n    return n // 2\n"})
    link(world, world.home / "venv")
    check = f"test ! -f begun || {DISCOVER}"
    said = work(world, f"touch begun; {edit}", check, *sandbox, code=None)
    assert "exit 1" in said and world.state()[0] != "complete"


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_a_check_that_drops_the_way_to_the_work_tree_is_refused(bare, sandbox):
    world = bare.init(CALC)
    link(world, world.home / "venv")
    world.env["PYTHONDONTWRITEBYTECODE"] = "1"
    said = refusal(world, f"PYTHONPATH=tests {DISCOVER}", *sandbox)
    assert f"imports {world.repo}/{SOURCE} from the checkout" in said
    assert "PYTHONPATH=DIR:$PYTHONPATH" in said


@pytest.mark.needs("bwrap")
def test_a_check_that_reads_the_checkout_through_a_link_is_refused(world):
    (world.home / "linked").symlink_to(world.repo)
    assert "reads the checkout" in refusal(world, "grep one ~/linked/a.txt")


def test_a_check_that_names_the_checkout_is_not_run(world):
    check = f"touch {shlex.quote(str(world.repo))}/ran"
    assert "names the checkout" in work(world, "", check, "--no-sandbox", code=1)
    assert not world.goals()


@pytest.mark.parametrize(
    "check",
    [
        "test -f done",
        "test -f ~/warm || ! touch ~/warm",
        "test -f done || rm ~/turn || ! touch ~/turn",
    ],
    ids=["red", "red at first", "red every other time"],
)
def test_a_failure_is_no_evidence(world, check):
    work(world, "touch done", check)


def test_the_probe_is_the_baseline_run(world):
    work(world, "cp ~/runs ~/runs-before; echo two >a.txt", "echo ran >>~/runs")
    assert (world.home / "runs-before").read_text() == "ran\n"


@pytest.mark.slow
@pytest.mark.needs("npm")
def test_an_npm_workspace(bare):
    world = bare.init(WORKSPACE)
    world.env["npm_config_update_notifier"] = "false"
    world.sh("npm install --offline --no-audit --no-fund --no-package-lock")
    work(world, fix("packages/calc/index.js"), "npm test -w app", "--no-sandbox")


@pytest.mark.slow
@pytest.mark.needs("cargo")
def test_cargo_with_a_shared_target_folder(bare):
    world = bare.init(CARGO)
    shared = world.home / "target"
    world.write(world.home / ".cargo/config.toml", f'[build]\ntarget-dir = "{shared}"\n')
    world.call(["cargo", "test", "--offline"], code=101)
    before = every_byte(shared)
    note = 'test -d "$CARGO_TARGET_DIR/debug"; echo "$CARGO_TARGET_DIR" >~/own'
    work(world, fix("src/lib.rs") + note, "cargo test --offline")
    assert every_byte(shared) == before
    assert not Path((world.home / "own").read_text().strip()).exists()


def test_submodules_come_at_their_recorded_commits(world):
    world.sh(
        """for name in inner lib unused; do
            git init -q ~/$name; cd ~/$name; echo $name >name; echo built >.gitignore
            test $name != lib || git submodule -q add ~/inner inner
            git add -A; git commit -qm Begin
        done"""
    )
    world.sh(
        """git submodule -q add ~/lib 'the lib'; git submodule -q add ~/unused unused
        git commit -qm Add; git submodule -q update --init --recursive; git submodule -q deinit unused
        rm -rf ~/inner ~/lib ~/unused
        cd 'the lib'; echo later >name; git commit -qam Later; echo output >inner/built"""
    )
    agent = "cd 'the lib'; cat name inner/name inner/built >~/seen; ls -A ../unused >>~/seen"
    work(world, f"{agent}; echo two >../a.txt", "grep two a.txt")
    assert (world.home / "seen").read_text() == "lib\ninner\noutput\n"
    assert world.git("diff", "--name-only", "main", "goalctl/g1") == "a.txt"
    assert len(world.git("worktree", "list").splitlines()) == 1


def test_what_is_copied_and_what_each_goal_of_a_queue_inherits(bare):
    world = bare.init({".gitignore": "/deps/\n/out/\n/repos/\n.env\n*.gen\n__pycache__/\n"})
    copied = [".env", "deps/cloned/.git/HEAD", "deps/tool", "new/a.gen", "out/kept"]
    left = ["out/cache/CACHEDIR.TAG", "out/__pycache__/a.pyc", "out/build/meson-private/x"]
    for path in *copied, *left, "repos/other/.git/HEAD", "repos/other/a", "new/draft", "local":
        world.write(path)
    world.write(".env", f"DATA={world.repo}/out\n")
    world.write(".gitignore", world.read(".gitignore") + "/local\n")
    world.git("worktree", "add", "-q", "--detach", "out/tree")
    (world.repo / "out/link").symlink_to(world.repo / "deps")
    world.env["PLACES"] = f"{world.repo}/deps:{world.repo}/new/draft:{world.repo}-other"
    for objective in "One", "Two":
        world.run("queue", *options("true"), objective)
    agent = """{ pwd -P; echo "$PLACES"; cat .env; readlink out/link; cat out/kept
        find . -type f ! -path './.devin/*' | LC_ALL=C sort; } >~/seen-${PWD##*-}
        echo tracked >out/kept; git add -f out/kept; echo $PWD >.gitignore.note"""
    run(world, agent, "--queue")
    for goal, kept, more in ("g1", "x", []), ("g2", "tracked", [".gitignore.note"]):
        tree, *seen = (world.home / f"seen-{goal}").read_text().splitlines()
        assert seen == [
            f"{tree}/deps:{world.repo}/new/draft:{world.repo}-other",
            f"DATA={tree}/out",
            f"{tree}/deps",
            kept,
            *sorted(f"./{path}" for path in [".git", ".gitignore", *copied, *more]),
        ]
