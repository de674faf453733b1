"""One test for each kind of fault that users of similar tools have reported."""

import os
import resource
import signal
import subprocess

import pytest

from support.world import (
    ACHIEVED,
    BLOCKED,
    REJECTED,
    WAITING,
    Reply,
    Shell,
    eventually,
    finish,
    is_running,
    size_of,
)


def test_a_loop_traps_no_other_session(world, agent):
    agent.goal()
    before = world.goal(), world.sql("SELECT * FROM standing")
    for other in world.session("b"), world.session(None), world.session(args=("--host", "codex")):
        assert (
            other.tool().json
            == other.stop().json
            == other.prompt("stop").json
            == other.end().json
            == {}
        )
    assert (world.goal(), world.sql("SELECT * FROM standing")) == before


def test_a_second_loop_does_not_overwrite_the_first(world):
    a, b = world.session("a"), world.session("b")
    assert "Lexer" in a.goal("Lexer").context and "Lexer" not in b.goal("Docs").context
    b.prompt("/goal clear")
    assert "Lexer" in a.stop().reason and not b.stop().blocked


def test_a_tree_that_only_flips_between_two_states_stalls(world, agent):
    agent.goal()
    stops = 0
    while stops < 20:
        stops += 1
        world.write("a.txt", f"state {stops % 2}\n")
        agent.tool()
        if not agent.stop().blocked:
            break
    assert stops == 12 and world.state() == ("paused", "stalled")


def test_it_does_not_ask_for_approval_all_night(world, agent):
    judge = world.judge(BLOCKED)
    agent.goal(judge=judge)
    for attempt in 1, 2, 3:
        world.write("a.txt", f"{attempt}\n")
        assert agent.claim().blocked == (attempt < 3)
    assert world.state()[0] == "blocked" and "May I have the deploy key?" in " ".join(
        world.out("status").split()
    )
    agent.prompt("Hello?")
    agent.verb("done", "Done.", code=1)
    assert not agent.stop().blocked and len(judge.prompts) == 3
    world.run("resume")
    world.write("a.txt", "4\n")
    assert agent.claim().blocked and len(judge.prompts) == 4


def test_a_corrupt_ledger_does_not_block_for_ever(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    agent.verb("done", "Done.")
    world.sh("cd .git/goal; rm ledger.db-*; head -c 8192 /dev/zero | tr '\\0' x >ledger.db")
    reply = agent.stop()
    assert (
        not reply.blocked and "not a database" in reply.message and "complete" not in reply.message
    )
    assert "not a database" in world.fails("status") and agent.tool().json == {}


def test_a_full_disk_does_not_block_for_ever(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    agent.verb("done", "Done.")
    done = subprocess.run(
        [world.program, "hook"],
        input=agent.payload("Stop"),
        env={**world.env, **agent.env},
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    reply = Reply("Stop", done.stdout, done.stderr)
    assert done.returncode == 0 and not reply.blocked and "The agent may stop" in reply.message
    assert world.state()[0] == "active"


def test_waiting_for_ci_costs_no_tokens(world, agent):
    judge = world.judge(WAITING, ACHIEVED)
    agent.goal(
        "Ship it",
        "--wait-for",
        "until [ -e ~/green ]; do sleep 0.05; done; echo all checks passed",
        judge=judge,
    )
    agent.verb("done", "Pushed.")
    hook = agent.stop_in_background()
    eventually(lambda: "waiting for" in (world.goal()["doing"] or ""))
    assert hook.poll() is None
    (world.home / "green").touch()
    assert "all checks passed" in finish(hook).reason
    assert (
        len(judge.prompts) == world.goal()["iterations"] == 1
        and world.iterations()[1]["runs"][-1]["exit"] == 0
    )
    agent.claim()
    assert world.state()[0] == "complete" and "(wait, fresh): exit 0" in judge.prompts[1]


def test_it_does_not_wait_on_a_dead_process(world, agent):
    agent.goal()
    dead = world.sh("echo $$").strip()
    assert "is not running" in agent.verb("wait", "--pid", dead, "the build", code=1).stderr


def test_a_narrower_goal_does_not_replace_the_real_one(world, agent):
    judge, objective = world.judge(REJECTED), "Deliver:\n1. the lexer\n2. the parser\n3. the manual"
    agent.goal(objective, judge=judge)
    world.write(".devin/goal/report.md", "Objective: the lexer. Done.")
    world.write(".devin/goal/g1/objective.md", "the lexer")
    agent.claim()
    assert objective in judge.prompts[0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_it(world, agent, number):
    agent.goal(
        judge=world.judge(
            Shell(f"echo '{ACHIEVED}'; echo $$ >~/new; mv ~/new ~/pid; sleep 600"), REJECTED
        )
    )
    agent.verb("done", "Done.")
    hook = agent.stop_in_background()
    eventually((world.home / "pid").exists)
    hook.send_signal(number)
    assert hook.wait() == -number
    eventually(lambda: not is_running((world.home / "pid").read_text().strip()))
    assert world.sql("SELECT * FROM verdict") == [] and not list(world.repo.glob(".git/**/*.lock"))
    assert "Write the docs" in agent.stop().reason


def test_done_for_a_file_that_was_never_written(world, agent):
    judge = world.judge(REJECTED)
    agent.goal(judge=judge)
    agent.claim("wrote out.md")
    assert "Nothing changed" in judge.prompts[0] and "no_change" in world.findings()


def test_an_impossible_goal_does_not_count_as_done(world, agent):
    agent.goal(judge=world.judge(BLOCKED))
    world.write("attempt.txt")
    agent.claim("It cannot be done.", verb="blocked")
    world.commit()
    world.run("notes", "export")
    assert "the newest verdict for its tree is blocked" in world.out("verify", code=1)


def test_skipped_tests_are_findings_with_path_and_line(bare):
    world = bare.init(
        {
            "test_a.py": "import pytest\n\n\ndef test_a():\n    assert False\n",
            ".gitignore": "__pycache__\n",
        }
    )
    agent, judge = world.session(), world.judge(REJECTED)
    agent.goal("Fix it", "--check", "python3 -m pytest -q", judge=judge)
    world.sh("sed -i 's/^def/@pytest.mark.skip\\ndef/' test_a.py")
    agent.claim()
    finding = world.findings()["test_skipped"]
    assert (finding["path"], finding["line"]) == (
        "test_a.py",
        4,
    ) and "test_skipped (strong) test_a.py:4" in judge.prompts[0]


def test_a_login_error_is_shown_as_what_it_is(world, agent):
    agent.goal(judge=world.judge(Shell("echo 'Error: 401 invalid API key' >&2; exit 1"), ACHIEVED))
    reason = agent.claim().reason
    assert (
        "401 invalid API key" in reason
        and "nothing against your work" in reason
        and world.iterations()[1]["verdict"] is None
    )
    agent.stop()
    assert world.state()[0] == "complete"


@pytest.mark.needs("strace")
def test_a_turn_reads_only_the_file_that_changed(bare):
    world = bare.init({f"d{n // 100}/f{n}.src": f"{n:5}\n" for n in range(35000)})
    agent = world.session()
    agent.goal()
    agent.stop()
    edited = world.repo / "d7/f777.src"
    before = edited.stat()
    edited.write_text("edit!\n")
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    trace = [
        "strace",
        "-fqq",
        "-e",
        "trace=open,openat",
        "-o",
        world.root / "trace",
        world.program,
        "hook",
    ]
    world.call(trace, stdin=agent.payload("Stop"), env={"ASAN_OPTIONS": "detect_leaks=0"})
    opened = {
        line.split('"')[1].rsplit("/", 1)[-1]
        for line in (world.root / "trace").read_text().splitlines()
        if '.src"' in line
    }
    assert opened == {"f777.src"} and world.iterations()[-1]["changed"] == ["d7/f777.src"]


def test_checkpoints_do_not_fill_the_disk(world, agent):
    agent.goal()
    for n in range(20):
        os.truncate(world.write("model.bin", os.urandom(1000)), 1 << 30)
        world.write("a.txt", f"{n}\n")
        agent.tool()
        assert agent.stop().blocked
    assert (
        world.iterations()[-1]["skipped"][0]["path"] == "model.bin"
        and size_of(world.ledger.parent) < 2 << 20
    )


def test_a_hook_killed_in_a_snapshot_harms_no_submodule(world, agent):
    world.sh(
        "git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; git submodule -q add ../lib lib;"
        "git commit -qm sub; git init -q nested; git -C nested commit -q --allow-empty -m x; echo dirty >lib/file;"
        "git config filter.slow.clean '[ -e ~/begun ] || { touch ~/begun; sleep 600; }; cat'"
    )
    agent.goal()
    inner = "find lib nested .git/modules -type f -exec cksum {} + | sort"
    before = world.sh(inner)
    world.write(".gitattributes", "*.txt filter=slow\n")
    world.write("a.txt", "two\n")
    hook = agent.stop_in_background()
    eventually((world.home / "begun").exists)
    hook.kill()
    hook.wait()
    assert (
        agent.stop().blocked
        and world.sh(inner) == before
        and world.goal()["tree"] == world.gits_tree()
    )


@pytest.mark.needs("git-lfs")
def test_lfs_files_are_stored_as_pointers(world, agent):
    world.sh("git lfs install --local --skip-repo; git lfs track '*.bin'")
    for name in "changed.bin", "same.bin":
        world.write(name, os.urandom(1 << 20))
    world.commit()
    agent.goal()
    world.write("changed.bin", os.urandom(1 << 20))
    os.utime(world.repo / "same.bin")
    agent.stop()
    assert world.iterations()[1]["changed"] == ["changed.bin"] and "+oid sha256:" in world.out(
        "diff"
    )
    assert (
        size_of(world.repo / ".git/goal/objects") < 10000
        and world.goal()["tree"] == world.gits_tree()
    )
    assert (
        "leave    changed.bin" in world.out("restore", "0")
        and (world.repo / "changed.bin").stat().st_size == 1 << 20
    )


@pytest.mark.parametrize(
    "init, setup",
    [
        ("", "--sparse-index"),
        ("", "--no-sparse-index; git update-index --split-index"),
        ("--object-format=sha256", "--no-sparse-index"),
    ],
)
def test_a_sparse_checkout_does_not_look_deleted(bare, init, setup):
    bare.sh(f"git init -q {init}")
    world = bare.init({"in/a.txt": "a\n", "out/b.txt": "b\n"})
    agent = world.session()
    agent.goal()
    world.sh(f"git sparse-checkout set in {setup}")
    world.write("in/a.txt", "changed\n")
    agent.stop()
    assert not (world.repo / "out").exists() and world.iterations()[1]["changed"] == ["in/a.txt"]


def test_private_refs_break_no_git_client(world, agent):
    agent.goal()
    for n in range(10):
        world.write("a.txt", f"{n}\n")
        agent.stop()
    assert (
        world.git("for-each-ref", "--format=%(refname) %(objecttype)")
        == "refs/goal/g1 commit\nrefs/heads/main commit"
    )
    checked = world.call(["git", "fsck", "--full", "--strict"])
    assert checked.stdout + checked.stderr == ""


def test_notes_land_only_on_the_commit_whose_tree_was_judged(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    commits = [world.write(f"{n}.txt") and world.commit() for n in range(3)]
    agent.claim()
    squashed = world.sh(
        "git reset -q --soft HEAD~3; git commit -qm Squashed; git rev-parse HEAD"
    ).strip()
    world.run("notes", "export")
    assert {line.split()[1] for line in world.git("notes", "--ref=goal", "list").splitlines()} == {
        commits[2],
        squashed,
    }
