"""Verdicts that cover a branch: chains, their order, and signatures."""

import re
import sqlite3
from contextlib import closing

import pytest

from support.signing import make_key, signs
from support.world import ACHIEVED, REJECTED

HOUR = 3600 * 1000


@pytest.fixture
def world(bare):
    bare.init({"a.txt": "".join(f"{n}\n" for n in range(20)), "test.sh": "true\n"})
    bare.git("checkout", "-qb", "topic")
    return bare


def judged(world, name, reply=ACHIEVED, commits=True, folder=None, judge=None, options=()):
    """A goal that writes one file, or with no `name` none. It is over afterwards."""
    folder = folder or world.repo
    agent = world.session(folder=folder)
    agent.goal(f"Write {name}", *options, judge=judge or world.judge(reply))
    if name:
        world.write(folder / name, f"{name}\n")
    if name and commits:
        world.commit(f"Add {name}", cwd=folder)
    answer = agent.claim()
    if answer.blocked:
        world.run("clear", cwd=folder)
    return answer


def refusal(world, *args, **options):
    return world.json("verify", *args, code=1, **options)


def uncovered(world, *args, **options):
    return [gap["subject"] for gap in refusal(world, *args, **options)["uncovered"]]


def note(world, **options):
    return world.git("notes", "--ref=goal", "show", **options) + "\n"


def set_note(world, text, **options):
    world.git("notes", "--ref=goal", "add", "-f", "-F", "-", stdin=text, **options)


def move_main(world):
    world.sh("git checkout -q main")
    world.write("a.txt", "new\n" + world.read("a.txt"))
    world.sh("git commit -qam Upstream; git checkout -q topic")


def clone(world, name, *options):
    remote = world.root / "remote"
    if not remote.exists():
        world.git("clone", "-q", "--bare", "--no-local", world.repo, remote)
        world.git("remote", "add", "origin", remote)
    world.git("clone", "-q", *options, remote.as_uri(), world.root / name)
    return world.root / name


# ---- Chains ----


def test_stacked_goals_cover_a_branch_even_when_squashed(world):
    judged(world, "b")
    world.commit("Empty")
    judged(world, None, REJECTED)  # a claim before any work is no fault of the first goal
    judged(world, "c")
    world.run("notes", "export")
    for words in ["--base", "main"], ["main..HEAD"], ["main.."], ["main...topic"]:
        chain = world.json("verify", *words)["chain"]
        assert [link["objective"] for link in chain] == ["Write b", "Write c"]
    move_main(world)
    world.sh("git reset -q --soft HEAD~3; git commit -qm Squashed")
    assert "in 2 verdicts" in world.out("verify", "--base", "main")
    assert "Verdict 2 of 2" in world.out("verify", "--base", "main", "topic", "--markdown")


def test_goals_that_were_committed_together_still_chain(world):
    for name in "b", "c":
        judged(world, name, commits=False)
    judged(world, "d")
    assert len(world.json("verify", "main..")["chain"]) == 3


@pytest.mark.parametrize("place", [0, 1, 2])
def test_an_unjudged_commit_is_named_wherever_it_is(world, place):
    for n, name in enumerate(["b", "c", None]):
        if n == place:
            world.sh("git rm -q test.sh")
            sneaked = world.commit("Drop `the` test \033[2J")
        if name:
            judged(world, name)
    assert [gap["commit"] for gap in refusal(world, "main..HEAD")["uncovered"]] == [sneaked]
    for form in [], ["--markdown"]:
        said = world.out("verify", "--base", "main", *form, code=1)
        assert f"{sneaked[:12]} Drop" in said and "goalctl review --base main`" in said
        assert "\033" not in said


def test_work_from_before_the_goal_is_not_covered(world):
    world.sh("rm test.sh")
    judged(world, "b")
    world.run("verify")
    assert "not in this range" in refusal(world, "main..")["uncovered"][0]["why"]


def test_a_merge_of_main_is_not_covered(world):
    judged(world, "b")
    judged(world, "c")
    move_main(world)
    world.git("merge", "-q", "-m", "Merge main", "main")
    assert uncovered(world, "main..") == ["Merge main"]


def test_a_link_that_was_later_rejected_breaks_the_chain(world):
    judged(world, "b")
    world.sh("rm b")
    judged(world, "b", REJECTED)
    judged(world, "c")
    world.run("notes", "export")
    (gap,) = refusal(world, "main..")["uncovered"]
    assert gap["subject"] == "Add b" and "not_achieved" in gap["why"]


@pytest.mark.parametrize("is_rejected", [False, True])
def test_a_goal_that_changes_nothing_vouches_for_nothing(world, is_rejected):
    if is_rejected:
        judged(world, "b", REJECTED)
    else:
        world.sh("git rm -q test.sh; git commit -qm Unjudged")
    judged(world, None)
    world.run("notes", "export", code=None)
    assert ": achieved" not in world.git("log", "--notes=goal")
    for words in [], ["main.."]:
        assert "goalctl review" in refusal(world, *words)["cure"]


def test_a_note_with_no_base_serves_one_commit_until_it_is_exported_again(world):
    judged(world, "b")
    whole = note(world)
    # The first release reads only format 1, and knows a verdict by these lines in a row.
    assert re.search(r"^Goal-Time: .*\nGoal-Id: .*\nGoal-Format: 1\n", whole, re.M)
    set_note(world, re.sub(r"Goal-(Base|Change): .*\n", "", whole))
    world.run("verify")
    result = refusal(world, "main..")
    assert "older goalctl" in result["uncovered"][0]["why"] and "notes export" in result["cure"]
    world.run("notes", "export")
    assert note(world) == whole and world.json("verify", "main..")["verified"]


def test_require_model(world):
    judged(world, "b", judge="checks", options=["--check", "true"])
    judged(world, "c")
    world.run("verify", "main..")
    world.run("verify", "--require-model")
    assert "no model gave" in refusal(world, "--require-model", "HEAD~")["problem"]
    assert uncovered(world, "--require-model", "main..") == ["Add b"]
    judged(world, None, options=["--check", "false"])
    world.run("notes", "export")
    assert "not_achieved" in refusal(world, "--require-model")["problem"]


# ---- Causes and cures ----


def test_a_rebase_is_a_judged_change_on_a_new_base(world):
    agent = world.session()
    agent.goal(judge=world.judge(ACHIEVED))
    for line in "echo more >>a.txt", "printf '\\0' >b":
        world.sh(line)
        world.commit()
    agent.claim()
    judged_commit = world.git("rev-parse", "HEAD")
    move_main(world)
    world.git("rebase", "-q", "main")
    for words, command in ([], "review --goal g1`"), (["main.."], "review --goal g1 --base main`"):
        said = world.out("verify", *words, code=1)
        assert "judged change on a new base" in said and command in said and "fetch" not in said

    ci = clone(world, "ci")  # which never had the tree that was judged
    world.git("push", "-q", world.root / "remote", f"{judged_commit}:refs/pull/1/head")
    world.run("notes", "push")
    world.run("notes", "fetch", cwd=ci)
    result = refusal(world, "origin/main..", cwd=ci)
    assert "new base" in result["problem"] and "review --base origin/main`" in result["cure"]

    world.sh("printf '\\0\\0' >b; git commit -qa --amend --no-edit")
    assert "new base" not in refusal(world, "main..")["problem"]


def test_rebased_goals_are_reviewed_as_one(world):
    judged(world, "b")
    judged(world, "c")
    move_main(world)
    world.git("rebase", "-q", "main")
    result = refusal(world, "main..")
    assert "new base" in result["problem"] and result["cure"] == "run `goalctl review --base main`"
    world.git("checkout", "-q", "main")
    assert "check out" in refusal(world, "..topic")["cure"]


@pytest.mark.parametrize("branch", ["topic", "main"])
@pytest.mark.parametrize("is_fix_up", [False, True])
def test_a_formatter_or_a_fix_up_is_named_as_the_cause(world, branch, is_fix_up):
    world.git("checkout", "-q", branch)
    start = world.git("rev-parse", "HEAD")
    judged(world, "b.c", commits=is_fix_up)
    world.write("b.c", "formatted\n")
    world.commit()
    for words in [], [f"{start}.."]:
        result = refusal(world, *words)
        assert "they differ in b.c" in result["problem"] and "fetch" not in result["cure"]
        assert "goalctl review --goal g1" in result["cure"]
        assert (f"--base {start[:12]}" in result["cure"]) == (branch == "main" or bool(words))


def test_a_goal_that_was_merged_is_not_blamed_for_later_work(world):
    judged(world, "b")
    world.sh("git branch -f main; touch c; git add c; git commit -qm Later")
    assert "g1" not in world.out("verify", code=1)


def test_a_verdict_that_was_never_exported_is_named(world):
    judged(world, "b", commits=False)
    world.commit()
    for words in [], ["main.."]:
        assert "goalctl notes export" in refusal(world, *words)["cure"]


def test_a_range_that_cannot_be_verified_says_why(world):
    judged(world, "b")
    assert "'nope' is no commit" in world.fails("verify", "--base", "nope")
    assert "'nope' is no commit" in world.fails("verify", "main..nope")
    assert "'' is no commit" in world.fails("verify", "--base", "")
    assert "range is empty" in world.fails("verify", "topic..main")
    assert "range is empty" in world.fails("verify", "--base", "HEAD")
    assert "not both" in world.fails("verify", "--base", "main", "main..", code=2)
    stranger = world.git("commit-tree", "-m", "Root", "main^{tree}")
    assert "unrelated histories" in world.fails("verify", "--base", stranger)

    shallow = clone(world, "shallow", "--depth=1")
    assert "shallow clone" in world.fails("verify", "--base", "origin/main", cwd=shallow)
    world.git("fetch", "-q", "--depth=1", "origin", "main:main", cwd=shallow)
    assert "git fetch --unshallow" in world.fails("verify", "--base", "main", cwd=shallow)

    world.write("b", "edited\n")
    assert "Not committed, and so not verified: b" in world.out("verify", "--base", "main")
    world.sh("git rm -qf b; git commit -qm Undo")
    assert "change nothing" in refusal(world, "main..")["problem"]


def test_a_damaged_link_breaks_the_chain_and_can_be_mended(world):
    judged(world, "b")
    set_note(world, note(world) + "\n" + note(world)[:40])
    judged(world, "c")
    result = refusal(world, "main..")
    assert "damaged" in result["uncovered"][0]["why"]
    world.sh(re.search(r"`(git notes.*?)`", result["cure"])[1], env={"GIT_EDITOR": ": >"})
    world.run("notes", "export")
    world.run("verify", "main..")


# ---- Order ----


def give(world, reply, skew=0, folder=None, commits=False):
    """A verdict on the tree with "b" in it, by a clock that is `skew` fast."""
    folder = folder or world.repo
    world.sh("git checkout -q --detach; git reset -q --hard base; git clean -qf", cwd=folder)
    judged(world, "b", reply, commits, folder)
    world.sh("git add -A; git checkout -q topic", cwd=folder)
    with closing(sqlite3.connect(folder / ".git/goal/ledger.db", isolation_level=None)) as ledger:
        ledger.execute(
            "UPDATE decision SET time = time + ? WHERE id = (SELECT max(id) FROM decision)", [skew]
        )


@pytest.fixture
def branch(world):
    world.git("tag", "base")
    world.write("b", "b\n")
    world.commit()
    return world


def verifies(world, **options):
    answers = {
        world.json("verify", *words, code=None, **options)["verified"] for words in ([], ["base.."])
    }
    assert len(answers) == 1
    return answers.pop()


@pytest.mark.parametrize("skews", [(HOUR, 0, -HOUR), (-HOUR, -2 * HOUR, -3 * HOUR)])
@pytest.mark.parametrize(
    "replies", [(ACHIEVED, REJECTED, ACHIEVED), (REJECTED, ACHIEVED, REJECTED)]
)
def test_the_later_verdict_wins_whatever_the_clock_said(branch, replies, skews):
    for reply, skew in zip(replies, skews):
        give(branch, reply, skew)
        branch.run("notes", "export")
        assert verifies(branch) == (reply == ACHIEVED)


@pytest.mark.parametrize(
    "first, skew, fetches, second",
    [
        (ACHIEVED, HOUR, True, REJECTED),
        (ACHIEVED, HOUR, False, REJECTED),
        (ACHIEVED, HOUR // 120, False, REJECTED),
        (REJECTED, HOUR, True, ACHIEVED),
        (REJECTED, 0, False, ACHIEVED),
        (ACHIEVED, 0, False, REJECTED),
    ],
    ids=lambda value: {ACHIEVED: "yes", REJECTED: "no"}.get(value),
)
def test_the_later_verdict_wins_across_clones(branch, first, skew, fetches, second):
    other = clone(branch, "other")
    give(branch, first, skew)
    branch.run("notes", "push")
    if fetches:
        branch.run("notes", "fetch", cwd=other)
    give(branch, second, folder=other, commits=True)
    branch.run("notes", "push", cwd=other)
    branch.run("notes", "push")
    assert verifies(branch) == verifies(branch, cwd=other) == (second == ACHIEVED)


@pytest.mark.parametrize("knew", [True, False])
def test_a_late_export_follows_only_what_its_clone_had_fetched_by_then(branch, knew):
    other = clone(branch, "other")
    give(branch, REJECTED, HOUR)
    branch.run("notes", "push")
    long_ago = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}  # dates the reflog's entry
    if knew:
        branch.run("notes", "fetch", cwd=other, env=long_ago)
    give(branch, ACHIEVED, folder=other)
    branch.run("notes", "push", cwd=other)
    assert verifies(branch, cwd=other) == knew


def test_an_approval_from_the_future_does_not_outrank_a_rejection_that_it_never_saw(branch):
    other = clone(branch, "other")
    give(branch, ACHIEVED, HOUR)
    give(branch, REJECTED, folder=other)
    branch.run("notes", "push", cwd=other)
    branch.run("notes", "export")
    branch.run("notes", "fetch")
    assert "dated in the future" in refusal(branch)["problem"]


# ---- Signatures ----


@signs
@pytest.mark.parametrize("kind", ["ed25519", "ecdsa"])
def test_only_an_allowed_signature_counts(world, kind):
    (key, signers), (other, others) = make_key(world, "ci", kind), make_key(world, "dev")
    judged(world, "b")
    assert "not signed" in refusal(world, "--signers", signers)["problem"]
    assert "--sign KEY" in refusal(world, "--signers", signers, "main..")["cure"]
    assert "Exported 1 verdict" in world.out("notes", "export", "--sign", key)
    for words in ["--sign", key], []:
        assert "up to date" in world.out("notes", "export", *words)
    assert note(world).count("Goal-Verdict") == 1
    said = world.out("verify", "--signers", signers, "main..")
    assert "ci@example.invalid" in said and "self-reported" not in said
    assert world.json("verify")["note"]["signer"] is None
    assert "does not allow" in refusal(world, "--signers", others)["problem"]
    world.run("notes", "export", "--sign", other)
    for allowed in signers, others:
        world.run("verify", "--signers", allowed)
    world.write(signers, "\ufeff# CI\r\n" + signers.read_text().replace("\n", "\r\n"))
    world.run("-C", world.repo, "verify", "--signers", "../home/ci signers", cwd="/")
    assert not list((world.root / "tmp").iterdir())


@signs
def test_a_signature_covers_every_line_and_fits_no_other_tree(world):
    key, signers = make_key(world, "ci")
    judged(world, "b")
    world.run("notes", "export", "--sign", key)
    signed, tree = note(world), world.git("rev-parse", "HEAD^{tree}")
    lines = signed.splitlines(keepends=True)
    altered = ["".join(lines[:n] + lines[n + 1 :]) for n in range(len(lines) - 1)]
    for text in *altered, signed + "Goal-Remark: more\n", signed + lines[-1], signed[:-30]:
        set_note(world, text)
        assert "damaged or forged" in refusal(world, "--signers", signers)["problem"]
    blob = world.git("hash-object", "-w", "--stdin", stdin=signed.replace("\n", "\r\n"))
    world.git("notes", "--ref=goal", "add", "-f", "-C", blob)
    world.run("verify", "--signers", signers)
    world.sh("git rm -q test.sh; git commit -qm Unjudged")
    set_note(world, signed.replace(tree, world.git("rev-parse", "HEAD^{tree}")))
    assert "forged" in refusal(world, "--signers", signers, "main..")["uncovered"][0]["why"]


@signs
@pytest.mark.parametrize("signed, unsigned", [(ACHIEVED, REJECTED), (REJECTED, ACHIEVED)])
def test_signatures_survive_merges_and_the_unsigned_do_not_count(branch, signed, unsigned):
    key, signers = make_key(branch, "ci")
    other = clone(branch, "other")
    give(branch, signed)
    branch.run("notes", "push")
    branch.run("notes", "fetch", cwd=other)
    give(branch, unsigned, folder=other)
    branch.run("notes", "export", cwd=other)
    branch.run("notes", "push", "--sign", key)
    branch.run("notes", "push", cwd=other)
    branch.run("notes", "fetch")
    assert note(branch).count("Goal-Verdict") == 2 and verifies(branch) == (unsigned == ACHIEVED)
    set_note(branch, note(branch) + "\nGoal-Verdict: cut sho")
    branch.run("verify", "--signers", signers, "base..", code=int(signed == REJECTED))


@signs
def test_a_bad_key_or_signers_file_says_so_and_writes_nothing(world):
    key, signers = make_key(world, "ci")
    judged(world, "b")
    tip = world.git("rev-parse", "refs/notes/goal")
    for path, cause in (
        ("absent", "No such file"),
        (world.write(world.home / "junk", "junk\n", 0o600), "cannot sign with"),
        (world.write(world.home / "open", key.read_text(), 0o644), "only you can read"),
        (world.write(world.home / "cut", key.read_text().strip(), 0o600), "LF ending every line"),
    ):
        assert cause in world.fails("notes", "export", "--sign", path)
    said = world.fails("notes", "export", f"--sign={key.read_text()}", code=2)
    assert "not its text" in said and "PRIVATE" not in said
    assert "export and push" in world.fails("notes", "fetch", "--sign", key, code=2)
    assert world.git("rev-parse", "refs/notes/goal") == tip
    for path, cause in (
        ("absent", "No such file"),
        ("", "cannot read the allowed signers"),
        (f"{key}.pub", "needs a name"),
        (world.write(world.home / "empty", "# nobody\n"), "allows no signer"),
    ):
        assert cause in world.fails("verify", "--signers", path)
    world.run("notes", "export", "--sign", key)
    world.program_in_bin("ssh-keygen", "exit 1")
    assert "ssh-keygen ended" in world.fails("verify", "--signers", signers)
