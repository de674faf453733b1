import os

import pytest


@pytest.fixture
def world(bare):
    files = {
        "a.txt": "one\n",
        "dir/b.txt": "b\n",
        "gone.txt": "gone\n",
        ".gitignore": "*.log\n.env\n",
    }
    bare.init(files).session().goal()
    return bare


def test_it_puts_everything_back_and_prints_its_undo(world):
    baseline = world.gits_tree()
    world.sh(
        "echo two >a.txt; chmod 600 a.txt; rm -r dir; echo file >dir; rm gone.txt; mkdir -p new/deep gone.txt/x;"
        "echo n >new/deep/n.sh; chmod +x new/deep/n.sh; ln -s a.txt link; echo y >gone.txt/x/y"
    )
    edited, state = world.gits_tree(), world.users_state()
    assert "Nothing was changed" in world.out("restore", "-n", "0") and world.gits_tree() == edited
    assert world.goal()["iterations"] == 0
    said = world.out("restore", "0")
    assert world.gits_tree() == baseline and not (world.repo / "new").exists()
    assert (world.repo / "a.txt").stat().st_mode & 0o777 == 0o600
    assert said.split()[-3:] == ["goalctl", "restore", "g1:1"] and "before a restore" in world.out(
        "history"
    )
    world.run("restore", "g1:1")
    assert world.gits_tree() == edited and world.users_state() == state
    assert "nothing to restore" in world.out("restore", "1")


def test_paths_narrow_it_from_the_current_folder(world):
    world.sh("echo two >a.txt; echo c >dir/b.txt")
    said = world.out("restore", "0", "--", "b.txt", cwd=world.repo / "dir")
    assert (world.read("a.txt"), world.read("dir/b.txt")) == (
        "two\n",
        "b\n",
    ) and "restore g1:1 -- b.txt" in said
    assert world.json("restore", "0", "--dry-run")["changes"][0]["path"] == "a.txt"
    assert "paths go after --" in world.fails("restore", "0", "a.txt", code=2)


def test_it_leaves_what_is_ignored_skipped_or_without_content(world):
    world.sh(
        "echo noise >x.log; echo KEY=1 >.env; echo gone.txt >.gitignore; git rm -q --cached gone.txt; echo mine >gone.txt"
    )
    world.write("a.txt", bytes(11 << 20))
    world.write("huge.bin", bytes(11 << 20))
    left = {skip["path"] for skip in world.json("restore", "0")["left"]}
    assert (
        left == {"x.log", ".env", "gone.txt", "a.txt", "huge.bin"}
        and world.read(".gitignore") == "*.log\n.env\n"
    )
    assert world.read(".env") == "KEY=1\n" and world.read("gone.txt") == "mine\n"
    assert (
        (world.repo / "a.txt").stat().st_size
        == (world.repo / "huge.bin").stat().st_size
        == 11 << 20
    )


def test_whatever_it_leaves_alone_is_named(bare):
    world = bare.init({"a.txt": "one\n", ".gitignore": "build/\n"})
    world.sh(
        "git init -q nested; git -C nested commit -q --allow-empty -m One; git clone -q nested ../lib;"
        "git submodule -q add ../lib lib; git commit -qm Lib"
    )
    world.run("start", "--exclude", "cache", "Fix it")
    for path in "a.txt", "nested/new", "lib/new", "build/new", "cache/new":
        world.write(path)
    assert "nested (nested repository)" in world.out("restore", "0", "--", "nested/new")
    assert "leave" not in world.out("restore", "-n", "0", "--", "a.txt")
    plan = world.json("restore", "-n", "0")
    assert {skip["path"] for skip in plan["left"]} == {"nested", "lib", "cache"}
    assert plan["ignored"] == ["build/"]
    said = world.out("restore", "0")
    for words in "Restored 1 file", "nested (", "lib (submodule", "cache (excl", "build/ (ignored":
        assert words in said
    assert all((world.repo / top / "new").exists() for top in ("nested", "lib", "build", "cache"))


def test_it_never_writes_through_a_symlink(world):
    world.write(world.home / "b.txt", "outside\n")
    world.sh("rm -r dir a.txt; ln -s ~ dir; ln -s ~/b.txt a.txt")
    assert "needs a folder where the file or symlink 'dir' is" in world.fails(
        "restore", "0", "--", "dir/b.txt"
    )
    world.run("restore", "0")
    assert (world.home / "b.txt").read_text() == "outside\n" and world.git(
        "status", "--porcelain"
    ) == ""


def test_it_refuses_before_writing_if_it_cannot_finish(world):
    world.sh("echo two >a.txt; rm gone.txt; mkdir gone.txt; echo precious >gone.txt/x.log")
    assert "nothing was restored" in world.fails("restore", "0")
    assert (
        world.read("a.txt") == "two\n"
        and world.read("gone.txt/x.log")
        and world.goal()["iterations"] == 0
    )


@pytest.mark.unprivileged
def test_a_read_only_folder_is_found_first_too(world):
    world.sh("echo two >a.txt; echo c >dir/b.txt; chmod a-w dir")
    assert (
        "nothing was restored: cannot write in" in world.fails("restore", "0")
        and world.read("a.txt") == "two\n"
    )


def test_line_endings_come_back_as_a_checkout_gives_them(bare):
    world = bare.init(
        {
            ".gitattributes": "*.bat eol=crlf\n",
            "run.bat": "one\r\n",
            os.fsdecode(b"\xff\n"): "odd\n",
        }
    )
    world.session().goal()
    world.sh("git rm -qr .; git checkout -q HEAD .gitattributes")
    world.run("restore", "0")
    assert world.read("run.bat") == "one\r\n" and world.read(os.fsdecode(b"\xff\n")) == "odd\n"


def test_gc_keeps_the_undo_of_a_recent_restore_in_an_old_goal(world, agent):
    world.run("clear")
    world.sql("UPDATE activity SET time = time - 20 * 86400000")
    world.write("today.txt", "the only copy\n")
    undo = world.json("restore", "0")["undo"]
    assert world.json("gc")["goals"] == []
    world.run(*undo.split()[1:])
    assert world.read("today.txt") == "the only copy\n"
