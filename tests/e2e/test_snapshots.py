"""A snapshot is git's tree, in every kind of repository."""

import os
import shutil
import subprocess

import pytest

from support.world import ACHIEVED, size_of

FILES = {"a.txt": "one\n", "in/b.txt": "b\n", "out/c.txt": "c\n", "out/deep/d.txt": "d\n"}
EDIT = "echo more >>a.txt; echo new >in/new.txt; rm in/b.txt"
SUBMODULE = "git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; git submodule -q add ../lib lib; git commit -qm sub"


def git_can(world, *args):
    return world.call(["git", "init", "-q", *args, world.root / "probe"], code=None).returncode == 0


def skipped(world):
    return {skip["path"]: skip["why"] for skip in world.json("snapshot")["skipped"]}


def assert_equals_gits(world, cwd=None):
    expected = world.gits_tree(cwd)
    assert [world.snapshot(cwd=cwd) for _ in range(2)] == [expected] * 2


# git gives new attributes to an untouched file only if the index is no newer than that file.
RACY = "touch -r a.txt .git/index"
KINDS = {
    "plain": "",
    "detached": "git checkout -q --detach",
    "index v4": "git update-index --index-version 4",
    "split index": "git update-index --split-index",
    "many files": "git config feature.manyFiles true; git config index.skipHash true; touch a.txt; git add a.txt",
    "untracked cache": "git update-index --untracked-cache; git status",
    "worktree config": "git config core.repositoryFormatVersion 1; git config extensions.worktreeConfig true",
    "old partial clone": "git config core.repositoryFormatVersion 1; git config extensions.partialClone origin",
    "conflict": "git checkout -qb other; echo x >out/c.txt; git commit -qam x; git checkout -q main;"
    " echo y >out/c.txt; git commit -qam y; ! git merge other",
    "intent to add": "echo later >later.txt; git add -N later.txt",
    "staged but ignored": "echo '*.log' >.gitignore; echo x >kept.log; echo y >not.log; git add -f kept.log",
    "unstaged removal": "git rm -q --cached out/c.txt; echo c.txt >.gitignore",
    "ignore negation": "echo '*.txt' >.gitignore; echo '!new.txt' >in/.gitignore; echo 'x*' >.git/info/exclude; touch x1 in/x2",
    "global ignore": "echo new.txt >~/ignored; git config --global core.excludesFile '~/ignored'",
    "assume unchanged": "git update-index --assume-unchanged a.txt out/c.txt; echo hidden >out/c.txt",
    "autocrlf": r"printf 'x\r\n' >old.txt; git add .; git commit -qm x; git config core.autocrlf true;"
    r" printf 'y\r\n' >>old.txt; printf 'z\r\n' >fresh.txt",
    "crlf attributes": r"printf '*.txt text eol=crlf\n*.c ident\n' >.gitattributes; printf 'x\r\n' >a.txt; echo '$Id: x $' >i.c",
    "binary turned to text": r"echo '* text=auto' >.gitattributes; printf '\0\r\n' >b; printf 'x\ry\r\n' >c; git add .;"
    r" printf 'x\r\n' | tee b >c",
    "old attributes with crlf": r"printf '*.txt text\r\n' >.gitattributes; git add .; printf '#\r\n' >.gitattributes;"
    r" printf 'x\r\n' >z.txt",
    "safecrlf": r"git config core.safecrlf true; echo '* text' >.gitattributes; printf 'x\r\ny\n' >a.txt",
    "encoding": "echo '*.ps1 working-tree-encoding=UTF-16' >.gitattributes; echo hi | iconv -t UTF-16 >s.ps1",
    "clean filter": f"git config filter.up.clean 'tr a-z A-Z'; echo 'a.txt filter=up' >.gitattributes; {RACY}",
    "clean filter on staged crlf": r"git config filter.up.clean 'tr a-z A-Z'; printf 'x\r\n' >a.txt; git add .;"
    f" git update-index --split-index; echo 'a.txt text=auto filter=up' >.gitattributes; {RACY}",
    "no file modes": "git config core.fileMode false; chmod +x a.txt; touch x.sh; chmod +x x.sh",
    "symlinks": "ln -s out link; ln -s nowhere dangling; rm -r out/deep; ln -s ../in out/deep",
    "folder to symlink loop": "rm -r out/deep; ln -s deep out/deep",
    "file to folder": "rm out/c.txt; mkdir out/c.txt; echo x >out/c.txt/x; rm -r out/deep; echo y >out/deep",
    "empty folders": "mkdir -p empty/too",
    "clean submodule": SUBMODULE,
    "moved submodule": f"{SUBMODULE}; git -C lib commit -q --allow-empty -m on",
    "absent submodule": f"{SUBMODULE}; git submodule -q deinit lib",
    "nested repository": "git init -q nested; git -C nested commit -q --allow-empty -m x",
}


@pytest.mark.parametrize("is_cached", [False, True], ids=["first", "cached"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_repository(bare, kind, is_cached):
    world = bare.init(FILES)
    if is_cached:
        world.snapshot()
    world.sh(KINDS[kind])
    index = (world.repo / ".git/index").read_bytes()
    assert_equals_gits(world)
    world.sh(EDIT)
    assert_equals_gits(world)
    world.in_store("archive", "-o", os.devnull, world.snapshot())
    assert (world.repo / ".git/index").read_bytes() == index


def run_goal(world):
    """Takes a goal through EDIT to completion, and gives its paths."""
    agent = world.session()
    agent.goal("Fix it", "--check", "true", judge=world.judge(ACHIEVED))
    world.sh(EDIT)
    agent.claim()
    assert world.state()[0] == "complete" and "+more" in world.out("diff")
    return world.iterations()[-1]["changed"]


def clone(world, *options):
    world.git("config", "uploadpack.allowFilter", "true")
    world.commit("Second")
    world.git("clone", "-q", *options, world.repo.as_uri(), world.root / "clone")
    world.repo = world.root / "clone"


CHANGED = ["a.txt", "in/b.txt", "in/new.txt"]


@pytest.mark.parametrize("options", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_shallow_and_partial_clones(bare, options):
    clone(bare.init(FILES), options)
    assert run_goal(bare) == CHANGED and bare.goal()["tree"] == bare.gits_tree()


@pytest.mark.parametrize("options", ["--no-sparse-index", "--sparse-index"])
@pytest.mark.parametrize("is_partial", [False, True])
def test_a_sparse_checkout_has_no_phantom_deletions(bare, options, is_partial):
    world = bare.init(FILES)
    clone(world, "--sparse", *["--filter=blob:none"] * is_partial)
    world.git("sparse-checkout", "init", "--cone", options)  # `set` has no options in git 2.34
    world.git("sparse-checkout", "set", "in")
    assert not (world.repo / "out").exists() and run_goal(world) == CHANGED
    assert world.goal()["tree"] == world.git("rev-parse", world.commit() + "^{tree}")


def test_a_linked_work_tree(bare):
    world = bare.init(FILES)
    world.git("worktree", "add", "-q", "../linked")
    world.write("only-in-main.txt")
    main = world.snapshot()
    world.repo = world.root / "linked"
    assert run_goal(world) == CHANGED and world.goal()["tree"] == world.gits_tree() != main


def test_an_unborn_head(bare):
    bare.git("init", "-q")
    assert bare.snapshot() == bare.gits_tree()
    for path, content in FILES.items():
        bare.write(path, content)
    assert (
        run_goal(bare) == CHANGED
        and bare.git("for-each-ref") == ""
        and bare.iterations()[0]["head"] is None
    )
    bare.commit()
    bare.run("notes", "export")
    bare.run("verify")


def test_reftable(bare):
    if not git_can(bare, "--ref-format=reftable"):
        pytest.skip("this git has no reftable")
    bare.git("init", "-q", "--ref-format=reftable")
    assert run_goal(bare.init(FILES)) == CHANGED and bare.git(
        "rev-parse", "refs/goal/g1"
    ) == bare.git("rev-parse", "HEAD")
    bare.commit()
    bare.run("notes", "export")
    assert "Goal-Verdict: achieved" in bare.git(
        "log", "-1", "--notes=goal"
    ) and "is verified" in bare.out("verify")


def test_sha256_gets_a_store_of_its_own_and_no_notes(bare):
    bare.git("init", "-q", "--object-format=sha256")
    world = bare.init({**FILES, ".gitignore": "*.log\n"})
    world.write("noise.log")
    objects = world.git("count-objects")
    assert run_goal(world) == CHANGED and world.git("count-objects") == objects
    world.git("fsck", "--strict")
    world.run("restore", "0")
    assert world.git("status", "--porcelain") == "" and "SHA-256" in world.fails("notes", "export")


def test_a_folder_outside_git_gives_the_tree_that_git_would(bare):
    for path, content in {**FILES, ".gitignore": "deep/\n"}.items():
        bare.write(path, content)
    tree = bare.snapshot()
    bare.git("init", "-q")
    assert tree == bare.gits_tree()


def test_any_bytes_in_a_name(world):
    for name in (
        b"new\nline",
        b"\xff\xfe",
        b":(glob)*",
        b"-dash",
        b'a "b"\\',
        b"tab\t",
        "日本".encode(),
        b"a.txt-",
        b"GIT~1x",
    ):
        world.write(os.fsdecode(name))
        world.write(os.fsdecode(b"dir " + name + b"/" + name))
    assert_equals_gits(world)


def test_a_fifo_is_no_file(world):
    world.write("b.txt")
    world.commit()
    world.sh("mkfifo pipe .gitattributes.fifo; rm a.txt; mkfifo a.txt")
    assert world.files_of(world.snapshot()) == ["b.txt"]


@pytest.mark.unprivileged
def test_what_cannot_be_read_is_named_and_not_deleted(bare):
    world = bare.init(FILES)
    tree = world.snapshot()
    world.sh("echo x >secret; chmod 0 secret a.txt out")
    assert world.snapshot() == tree and set(skipped(world)) == {"secret", "a.txt", "out"}
    world.sh("chmod 755 out; chmod 644 secret a.txt")
    assert_equals_gits(world)


def test_files_that_vanish_during_the_scan(world):
    churn = "while :; do mkdir -p t/u; for i in 1 2 3 4 5 6 7 8; do echo $i >t/u/$i; echo $i >f$i; done; rm -rf t f?; done"
    with subprocess.Popen(["sh", "-c", churn], cwd=world.repo) as writer:
        try:
            trees = [world.snapshot() for _ in range(40)]
        finally:
            writer.kill()
    for tree in trees:
        world.in_store("archive", "-o", os.devnull, tree)
    assert_equals_gits(world)


def test_the_inside_of_a_dirty_submodule_or_nested_repository_is_named(world):
    world.sh(f"{SUBMODULE}; git init -q unborn; touch unborn/x")
    assert list(skipped(world)) == ["unborn"]
    world.write("lib/edit.txt")
    assert "uncommitted" in skipped(world)["lib"]


def test_the_size_rules(world):
    world.write("tracked.bin", "small")
    world.commit()
    world.write("tracked.bin", os.urandom(11 << 20))
    world.write("at-the-limit.bin", bytes(10 << 20))
    expected = world.gits_tree()
    world.write("huge.bin", bytes((10 << 20) + 1))
    for n in range(10001):
        world.write(f"crowd/{n % 10}/{n}", "")
    for n in range(26):
        os.truncate(world.write(f"heavy/{n}"), 10 << 20)
    assert (
        set(skipped(world)) == {"tracked.bin", "huge.bin", "crowd", "heavy"}
        and world.snapshot() == expected
    )
    assert size_of(world.repo / ".git/goal/objects") < 1 << 20
    (world.repo / "crowd/0/0").unlink()
    assert "crowd" not in skipped(world)


def test_a_large_file_keeps_its_staged_crlf(world):
    rows = b"a,b\r\n" * (3 << 20)
    world.write("data.csv", rows)
    world.commit()
    world.write(".gitattributes", "* text=auto\n")
    world.snapshot()
    world.write("data.csv", rows)
    assert world.snapshot() == world.gits_tree() and not skipped(world)
    world.write("data.csv", rows + b"c,d\r\n")
    users_objects = size_of(world.repo / ".git/objects")
    assert set(skipped(world)) == {"data.csv"}
    assert size_of(world.repo / ".git/objects") == users_objects
    assert size_of(world.repo / ".git/goal/objects") < 10 << 10
    assert world.snapshot() == world.gits_tree()


def test_a_large_file_under_a_sparse_index_adds_no_object_to_the_users(bare):
    world = bare.init(FILES)
    world.sh("git sparse-checkout init --cone --sparse-index; git sparse-checkout set in")
    world.write("in/b.txt", bytes(11 << 20))
    users_objects = size_of(world.repo / ".git/objects")
    assert skipped(world) == {"in/b.txt": "content of a tracked file over 10 MiB"}
    assert size_of(world.repo / ".git/objects") == users_objects


def test_exclude_takes_pathspecs(bare):
    world = bare.init({**FILES, ".devin/goal.json": '{"exclude": ["out", "*.csv"]}'})
    world.write("in/data.csv")
    before = world.snapshot()
    world.sh("echo x >>out/c.txt; echo y >>in/data.csv")
    assert world.snapshot() == before and {"out", "in/data.csv"} == set(skipped(world))


@pytest.mark.parametrize(
    "damage", ["truncate -s 50", "truncate -s 0", "sed -i s/a.txt/b.txt/", "rm"]
)
def test_a_damaged_cache_is_rebuilt(bare, damage):
    world = bare.init(FILES)
    world.snapshot()
    world.sh(f"{damage} .git/goal/cache/*; {EDIT}")
    assert_equals_gits(world)


def test_a_removed_store_is_rebuilt(world):
    world.write("b.txt")
    world.snapshot()
    shutil.rmtree(world.repo / ".git/goal/objects")
    assert world.files_of(world.snapshot()) == ["a.txt", "b.txt"]


def test_the_variables_of_a_git_hook_do_not_mislead(world):
    world.write("b.txt")
    assert (
        world.snapshot(env={"GIT_INDEX_FILE": "/nowhere/index", "GIT_DIR": "/nowhere"})
        == world.gits_tree()
    )


def test_the_store_survives_the_users_gc_after_an_amend_and_an_unstage(world, agent):
    world.write("staged.txt", "only ever staged\n")
    world.git("add", ".")
    agent.goal()
    world.write("a.txt", "only in a lost commit\n")
    world.git("commit", "-qm", "Lost", "a.txt")
    agent.stop()
    world.sh(
        "git rm -qf staged.txt; git reset -q --hard HEAD~; echo other >a.txt; git commit -qa --amend -m Amended;"
        "git reflog expire --expire=now --all; git gc -q --prune=now"
    )
    agent.stop()
    world.run("restore", "1")
    assert (world.read("a.txt"), world.read("staged.txt")) == (
        "only in a lost commit\n",
        "only ever staged\n",
    )
    world.run("restore", "0")
    assert world.read("a.txt") == "one\n"


def test_gc_frees_old_finished_goals_and_never_a_live_one(world, agent):
    assert world.out("gc").startswith("No finished goal") and not world.ledger.parent.exists()
    agent.goal("Old", "--check", "seq 50000", judge=world.judge(ACHIEVED))
    world.write("old.bin", os.urandom(1 << 20))
    world.write("both.txt", "in both goals\n")
    agent.claim()
    (world.repo / "old.bin").unlink()
    agent.goal("Live")
    world.run("pause")
    assert world.json("gc")["goals"] == []
    world.sql("UPDATE activity SET time = time - 15 * 86400000")
    before = size_of(world.ledger.parent)
    planned = world.json("gc", "--dry-run")
    assert (
        planned["goals"] == ["g1"]
        and planned["bytes"] > 1 << 20
        and size_of(world.ledger.parent / "objects") > 1 << 20
    )
    assert "Freed 1." in world.out("gc") and size_of(world.ledger.parent) < before - (1 << 20)
    assert world.git("for-each-ref", "--format=%(refname)", "refs/goal") == "refs/goal/g2"
    assert "achieved" in world.out("history", "g1") and "achieved" in world.out(
        "history", "g1", "--html", "-"
    )
    for command in (
        "diff g1:1",
        "restore g1:1",
        "rejudge g1:1",
        "show g1:1 --prompt",
        "show g1:1 --output 1",
    ):
        assert "gc` has freed" in world.fails(*command.split())
    (world.repo / "both.txt").unlink()
    world.run("restore", "g2:0")
    assert world.read("both.txt") == "in both goals\n" and world.snapshot() == world.gits_tree()
