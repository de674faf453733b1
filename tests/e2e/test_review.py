"""`review` and `start --base`: judging work that is already there."""

import json
import re
import shlex
import signal
import subprocess

import pytest

from support.signing import make_key, signs
from support.world import ACHIEVED, BLOCKED, REJECTED, WAITING, Shell, eventually, squeezed

# It passes once the branch has changed a.txt.
CHECK = (
    "if grep -q two a.txt; then echo 'ok 1 - has two'; else echo 'not ok 1 - has two'; false; fi"
)


@pytest.fixture
def world(bare):
    bare.init()
    bare.git("checkout", "-qb", "topic")
    bare.write("a.txt", "one\ntwo\n")
    bare.commit("Count to two\n\nOne was too few.")
    return bare


def by(judge):
    return "--judge", judge.spec


def note(world):
    return world.git("notes", "--ref=goal", "show")


def has_notes(world):
    return bool(world.git("for-each-ref", "refs/notes"))


def changed(world, name):
    return [change["path"] for change in world.json("diff", name)["changes"]]


def test_a_branch_is_judged_by_its_commit_messages_with_nothing_set_up(world):
    world.write("b.txt")
    head = world.commit("Add b \033[2J")
    world.sh(
        "git checkout -q main; touch theirs; git add .; git commit -qm Other; git checkout -q -"
    )
    judge, before = world.judge(ACHIEVED), world.users_state()
    done = world.run("review", *by(judge), "--check", CHECK)
    assert "Count to two" in done.stdout and "\033" not in done.stdout + done.stderr
    assert "since main" in done.stderr and f"in a note on {head[:12]}" in done.stderr
    (prompt,) = judge.prompts
    assert "One was too few." in prompt and "+two" in prompt and "theirs" not in prompt
    assert world.users_state() == before and not (world.repo / ".devin").exists()
    assert world.state()[0] == "complete"
    (link,) = world.json("verify", "--base", "main", "--require-model")["chain"]
    assert link["remarks"] == ["the objective is the author's own commit messages"]


def test_each_form_of_the_report(world):
    words = "review", *by(world.judge(ACHIEVED))
    page = world.root / "the page.html"
    result = world.json(*words, "--html", page)
    assert result["goal"]["state"] == "complete" and result["note"] == world.git("rev-parse", "@")
    assert result["iteration"]["verdict"]["outcome"] == "achieved"
    assert "Count to two" in page.read_text()
    assert world.out(*words, "--markdown", "Say two").startswith("#")
    assert "From stdin" in world.out(*words, "--html", "-", "-", stdin="From stdin")
    world.fails(*words, "--json", "--markdown", code=2)
    assert "not a regular file" in world.fails(*words, "--html", world.root)
    assert len(world.goals()) == 3


@pytest.mark.parametrize(
    "reply, check", [(REJECTED, "true"), (BLOCKED, "true"), (WAITING, "true"), (ACHIEVED, "false")]
)
def test_only_achieved_exits_0_and_no_session_adopts_the_rest(world, agent, reply, check):
    world.run("review", *by(world.judge(ACHIEVED)))
    config = {"notify": f"touch {world.root}/notified", "wait_for": "sleep 100"}
    world.write(world.home / ".config/goalctl/config.json", json.dumps(config))
    result = world.json("review", *by(world.judge(reply)), "--check", check, code=1)
    assert result["iteration"]["verdict"]["outcome"] != "achieved"
    assert "the newest verdict" in world.json("verify", code=1)["problem"]
    assert not agent.begin().context and not agent.stop().blocked
    assert "is a review" in world.fails("resume", "g2") and world.state(2)[0] == "cleared"
    assert not (world.root / "notified").exists()


@pytest.mark.parametrize("step", [Shell("echo broken >&2; exit 3"), "No verdict here."])
def test_a_judge_that_fails_gives_no_verdict_and_no_note(world, step):
    assert "got no verdict" in world.fails("review", *by(world.judge(step)))
    assert world.state()[0] == "cleared" and not has_notes(world)


def test_a_tree_that_moves_under_the_judge_is_not_achieved(world):
    step = Shell(f"echo more >>a.txt; printf %s {shlex.quote(ACHIEVED)}")
    assert "a.txt" in world.out("review", "--no-sandbox", *by(world.judge(step)), code=1)
    world.run("verify", code=1)


def test_an_installed_judge_is_chosen_and_named(world):
    assert "--judge checks" in world.fails("review")
    assert "--check" in world.fails("review", "--judge", "checks")
    assert "codex" in world.fails("review", *by(world.judge(ACHIEVED)), "--also-judge", "codex")
    assert not world.ledger.exists()
    world.install_devin()
    world.program_in_bin("codex", "exit 1")
    assert "the judge is devin, since it is installed" in world.run("review").stderr
    assert "Goal-Judge: devin" in note(world)


def test_a_failed_check_leads_to_its_output(world):
    checks = "--check", "echo fine", "--check", "echo $((6 * 7)) is wrong; false"
    report = world.out("review", "--judge", "checks", *checks, code=1)
    (command,) = re.findall("`goalctl (show .*?)`", report)
    assert world.out(*command.split()).strip() == "42 is wrong"


def test_it_is_the_users_verb(world):
    for words in ["review"], ["start", "--base", "main", "Count"]:
        assert "is for the user" in world.session().verb(*words, code=1).stderr
    assert not world.ledger.exists()


def test_what_cannot_be_reviewed_says_why(world):
    def refusal(*words, **options):
        return world.fails("review", *by(judge), *words, **options)

    judge = world.judge(ACHIEVED)
    assert "'nope' is no commit" in refusal("--base", "nope")
    assert "nothing to review" in refusal("--base", "HEAD")
    assert "cannot find the goal 'g7'" in refusal("--goal", "g7")
    assert "objective is empty" in refusal(" ", code=2)
    assert "needs a git repository" in refusal(cwd=world.bin)
    stranger = world.git("commit-tree", "-m", "Root", "main^{tree}")
    assert "unrelated histories" in refusal("--base", stranger)
    shallow = world.root / "shallow"
    world.git("clone", "-q", "--depth=1", "--no-single-branch", world.repo.as_uri(), shallow)
    assert "git fetch --unshallow" in refusal("--base", "origin/main", cwd=shallow)
    world.git("checkout", "-q", "main")
    assert "--base HEAD~1" in refusal()
    world.write("b.txt")
    assert "give an objective" in refusal()
    world.git("branch", "-m", "trunk")
    assert "--base" in refusal("Add b")
    assert not judge.prompts and not world.goals() and not has_notes(world)


def test_uncommitted_work_is_reviewed_and_gets_its_note_once_committed(world):
    world.write("new file.txt")
    done = world.run("review", *by(world.judge(ACHIEVED)), "Add a file")
    assert "not committed: new file.txt" in done.stderr and "in no note" in done.stderr
    assert changed(world, "g1:1") == ["a.txt", "new file.txt"] and not has_notes(world)
    assert "what is not committed, and then run" in world.json("verify", code=1)["cure"]
    world.commit()
    world.run("notes", "export")
    world.run("verify", "--base", "main")


def test_the_default_base_is_the_remotes_default_branch(world):
    world.sh(
        "git branch develop; echo three >b.txt; git add .; git commit -qm Three;"
        "git clone -q --bare . ../remote; git -C ../remote symbolic-ref HEAD refs/heads/develop;"
        "git clone -q -b topic ../remote ../clone; git init -q ../ci; cd ../ci;"
        "git remote add origin ../remote; git fetch -q origin topic; git checkout -q FETCH_HEAD"
    )
    words, ci = ("review", *by(world.judge(ACHIEVED))), world.root / "ci"
    cure = world.fails(*words, cwd=ci).split("`")[1]
    world.sh(cure, cwd=ci)
    for folder in world.root / "clone", ci:
        assert world.json(*words, cwd=folder)["goal"]["objective"] == "Three"


def test_commits_that_are_on_the_remote_already_can_be_reviewed(world):
    world.sh("git clone -q . ../clone")
    judge = world.judge(ACHIEVED)
    world.run("review", "--base", "HEAD~", *by(judge), cwd=world.root / "clone")
    assert "+two" in judge.prompts[0]
    world.run("verify", "HEAD~..", cwd=world.root / "clone")


def test_a_branch_cannot_choose_its_own_checks(world):
    world.git("checkout", "-q", "main")
    world.write(".devin/goal.json", '\ufeff// Ours\r\n{"checks": ["false"]}\r\n')
    world.commit()
    world.git("checkout", "-q", "topic")
    world.write(".devin/goal.json", '{"checks": ["true"]}')
    world.commit()
    done = world.run("review", *by(world.judge(ACHIEVED)), code=1)
    assert "taken as main has it" in done.stderr and "exit 1 | false" in note(world)


def test_in_a_subfolder_the_checks_still_run_at_the_root(world):
    world.write("src/b.txt")
    world.write(".devin/goal.json", '{"checks": ["test -f a.txt"]}')
    world.commit()
    world.sh("git branch -f main; echo more >src/b.txt; git commit -qam More")
    for options in [], ["--check", "test -f b.txt"]:
        world.run("review", "--judge", "checks", *options, cwd=world.repo / "src")


def test_a_goal_is_reviewed_by_all_that_was_asked_of_it(world, agent):
    judge = world.judge(ACHIEVED)
    agent.goal("Count on", "--check", CHECK, judge=judge)
    agent.prompt("Stop at three, between us")
    world.write("a.txt", "one\ntwo\nthree\n")
    agent.claim()
    world.commit()
    result = world.json("review", "--goal", "G1")
    assert result["goal"]["objective"] == "Count on"
    assert "Stop at three" in judge.prompts[1] and CHECK in judge.prompts[1]
    (link,) = world.json("verify", "main..")["chain"]
    assert link["messages"] == 1 and "Stop at three" not in note(world)
    other = world.judge(ACHIEVED)
    world.run("review", "--goal", "g2", *by(other), "Something else")
    assert CHECK in other.prompts[0] and "Stop at three" not in other.prompts[0]


def test_a_review_leaves_a_live_goal_alone(world, agent):
    agent.goal("Go on", judge=world.judge(ACHIEVED))
    world.write(".devin/goal/report.md", "So far, so good.")
    world.run("review", *by(world.judge(REJECTED)), code=1)
    assert world.read(".devin/goal/report.md") == "So far, so good."
    assert "Go on" in world.out("status") and agent.stop().blocked
    world.write("b.txt")
    assert not agent.claim().blocked and world.state(1)[0] == "complete"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_review_that_is_interrupted_is_over(world, agent, number):
    judge = world.judge(Shell("sleep 100"))
    with subprocess.Popen(
        [world.program, "review", *by(judge)],
        cwd=world.repo,
        env=world.env,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        eventually(lambda: judge.prompts)
        assert not agent.stop().blocked and world.state()[0] == "active"
        process.send_signal(number)
        assert process.wait() == -number
    assert world.state()[0] == "cleared" and "interrupted" in world.out("status")
    assert not has_notes(world)
    world.run("review", *by(world.judge(ACHIEVED)))
    assert world.sql("SELECT count(*) FROM standing WHERE state = 'cleared'") == [(1,)]


def test_it_shows_progress_on_a_terminal(world):
    line = [str(world.program), "--no-pager", "review", "--judge", "checks", "--check", "sleep 3"]
    shown = world.call(["script", "-qec", shlex.join(line), "/dev/null"], env={"TERM": "xterm"})
    assert "sleep 3` (1s)\033[K" in shown.stdout


def test_start_with_a_base_judges_the_whole_branch(world, agent):
    judge = world.judge(ACHIEVED)
    assert "'nope' is no commit" in world.fails("start", "--base", "nope", "Count")
    world.run("start", "--base", "main", *by(judge), "Count")
    agent.begin()
    assert not agent.claim().blocked and "+two" in judge.prompts[0]
    world.run("verify", "--base", "main")
    world.write("b.txt")
    agent.goal("Count again", "--base", "HEAD~", judge=judge)
    agent.claim()
    assert changed(world, "g2:1") == ["a.txt", "b.txt"]


# ---- What the note tells ----


@pytest.mark.scratch
def test_the_note_names_the_proof_and_nothing_of_the_hidden_tests(world):
    runner = 'n=0; for t in tests/*.sh; do n=$((n+1)); sh "$t" || s=1; done; echo 1..$n; exit $s'
    world.write("tests/test_two.sh", CHECK)
    world.commit()
    hidden = world.write(world.root / "secrets/tests/test_z.sh", "echo 'ok 2 - sly'; echo '# psst'")
    options = "--check", runner, "--prove", "--hidden", hidden.parents[1]
    done = world.run("review", *by(world.judge(ACHIEVED)), *options)
    assert "has two" in done.stdout and "psst" not in done.stdout
    world.sh("rm -r ../secrets; git commit -q --amend -m Reworded")
    world.run("review", "--goal", "g1")
    said = note(world)
    assert "Goal-Fixed: has two\n" in said and "hidden tests: exit 0; 2 passed" in said
    assert not any(word in said for word in ("sly", "psst", "secrets", "test_z"))
    assert "proven by has two" in squeezed(world.out("verify"))


def test_the_note_has_each_judges_verdict(world):
    yes, no = world.judge(ACHIEVED), world.judge(REJECTED)
    first = *by(yes), "--judge-model", "big", "--check", CHECK
    world.run("review", *first, "--also-judge", "checks")
    said = world.json("verify", "--require-model")["note"]
    assert said["opinions"] == [f"achieved | {yes.spec} (big)", "achieved | checks"]
    assert said["requirements"] == ["proven | It works"] and len(said["remarks"]) == 1
    world.run("review", *first, "--also-judge", no.spec, code=1)
    said = world.json("verify", code=1)["note"]
    assert said["opinions"] == [f"achieved | {yes.spec} (big)", f"not_achieved | {no.spec}"]
    assert said["judge"] == no.spec and note(world).count("Goal-Verdict") == 2


# ---- Signing ----


@signs
@pytest.mark.needs("bwrap")
def test_the_key_reaches_no_check_and_no_judge(world):
    key, signers = make_key(world, "ci")
    look = "env; ls -l /dev/fd/"
    judge = world.judge(Shell(f'({look}) >"$here/seen"; printf %s {shlex.quote(ACHIEVED)}'))
    env = {"SEAL": key.read_text(), "SEAL_FILE": str(key), "SSH_AUTH_SOCK": f"{world.root}/none"}
    done = world.run("review", "--sign", key, *by(judge), "--check", look, env=env)
    assert "signed" in done.stderr and note(world).count("Goal-Verdict") == 1
    world.run("verify", "--base", "main", "--signers", signers)
    for seen in (judge.folder / "seen").read_text(), world.out("show", "1", "--output", "1"):
        assert "HOME=" in seen and not any(word in seen for word in ("SEAL", "SSH_", key.name))
    assert key.name not in judge.prompts[0] and key.name.encode() not in world.ledger.read_bytes()


@signs
@pytest.mark.needs("bwrap")
def test_a_rejection_is_signed_too(world):
    key, signers = make_key(world, "ci")
    for reply, code in (ACHIEVED, 0), (REJECTED, 1):
        world.run("review", "--sign", key, *by(world.judge(reply)), code=code)
        world.run("verify", "--signers", signers, code=code)


@signs
@pytest.mark.needs("bwrap")
def test_what_cannot_be_signed_is_refused_before_any_work(world):
    (key, _), judge = make_key(world, "ci"), world.judge(ACHIEVED)
    assert "cannot sign with" in world.fails("review", *by(judge), "--sign", "../absent")
    world.write("b.txt")
    assert "remove them: b.txt" in world.fails("review", *by(judge), "--sign", key)
    world.write(".git/info/exclude", "b.txt\nkey\n")
    world.write("key", key.read_text(), 0o600)
    assert "inside the work tree" in world.fails("review", *by(judge), "--sign", "key")
    assert not judge.prompts and not world.goals()


@signs
@pytest.mark.needs("bwrap")
def test_a_check_that_rewrites_a_file_leaves_nothing_signed(world):
    key, _ = make_key(world, "ci")
    words = "--sign", key, "--check", "echo formatted >a.txt", *by(world.judge(ACHIEVED))
    said = world.fails("review", *words)
    assert "nothing was signed" in said and "a.txt" in said and not has_notes(world)


def test_a_review_removes_no_file_but_its_own(world):
    world.write(".devin/goal/g1/notes.md", "mine\n")
    world.commit()
    world.run("review", "--judge", "checks", "--check", CHECK)
    assert world.git("status", "--porcelain") == ""


def test_a_link_that_leads_out_of_the_work_tree_loses_nothing(world):
    kept = world.write("../outside/goal/g1/kept")
    world.sh("ln -s ../outside .devin")
    world.commit()
    world.run("review", "--judge", "checks", "--check", CHECK)
    assert list(kept.parent.parent.rglob("*")) == [kept.parent, kept]
    world.run("start", "Work")
    assert kept.exists()


@pytest.mark.needs("ssh-keygen")
@pytest.mark.needs("bwrap")
def test_an_edit_that_the_snapshot_leaves_out_is_uncommitted_too(world):
    world.write("a.txt", "one\n")
    world.write("b.txt")
    world.commit()
    world.write("a.txt", "two\n")
    world.sh("ssh-keygen -q -t ed25519 -N '' -f ../key")
    words = "review", "--exclude", "a.txt", "--judge", "checks", "--check", CHECK
    assert "not committed" in world.fails(*words, "--sign", "../key")
    assert "not committed: a.txt" in world.run(*words).stderr
    assert "perhaps different from the commit when the checks ran: a.txt" in note(world)


@pytest.mark.needs("make")
@pytest.mark.parametrize(
    "change", ["rm Makefile", """echo '{"scripts": {"test": "true"}}' >package.json"""]
)
def test_a_branch_does_not_choose_which_check_is_detected(bare, change):
    world = bare.init({"Makefile": "test:\n\tfalse\n"})
    world.sh(f"git checkout -qb topic; {change}")
    world.commit()
    review = world.json("review", *by(world.judge(ACHIEVED)))
    assert (review["goal"]["detected_check"], review["iteration"]["runs"][0]["exit"]) == (
        "make test",
        2,
    )


def test_protect_is_held_against_the_base(world):
    world.sh("git rm -q a.txt; git commit -qm Remove")
    done = world.run("review", "--judge", "checks", "--check", "true", "--protect", "a.txt", code=1)
    assert "matches no file" not in done.stderr and "a.txt" in done.stdout


def test_a_check_that_is_not_installed_overrules_no_verdict(world):
    world.run("review", "--judge", "checks", "--check", CHECK)
    done = world.run("review", "--judge", "checks", "--check", "absent-runner", code=1)
    assert "could not find its program" in squeezed(done.stderr)
    world.run("notes", "export", code=None)
    world.run("verify", "--base", "main")
