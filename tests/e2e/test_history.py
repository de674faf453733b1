"""history, show, diff and log."""

import json
import os
import re
import shlex
import unicodedata

import pytest

from support.stories import HOSTILE, play
from support.world import REJECTED


def width(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def on_a_terminal(world, *args, **env):
    line = shlex.join(map(str, [world.program, *args]))
    return world.call(["script", "-qec", line, os.devnull], env={"TERM": "xterm", **env}).stdout


def test_the_table_has_a_row_for_each_iteration_in_80_columns(bare):
    lines = play(bare, "Fix 日本語 " * 20).out("history").splitlines()
    assert max(map(width, lines)) <= 80
    rows = {line.split()[0]: line.split()[2:] for line in lines if re.match(r" +\d +\d", line)}
    assert rows["1"] == ["2", "+2", "-1"]
    assert rows["2"][:2] + rows["2"][-3:] == ["-", "1/1/0", "done", "not_achieved", "gate"]
    assert rows["3"][3] == "1/0/1" and rows["3"][5].endswith("!)")
    assert rows["4"][3] == "2/0/0" and rows["4"][-2:] == ["done", "achieved"]


def test_uneventful_runs_fold_and_the_last_good_iteration_is_pointed_out(world, agent):
    world.run("start", "An earlier goal")
    world.run("clear")
    agent.goal("Fix it", "--check", "test ! -e broken", judge=world.judge(REJECTED))
    agent.claim()
    for n in range(12):
        world.write("broken", f"{n}\n")
        agent.tool()
        agent.stop()
    table = world.out("history")
    assert re.search(r"… +11 +\+11 -10 +iterations 2 to 12", table) and re.search(
        r"^ +13 ", table, re.M
    )
    assert (
        "`goalctl restore g2:1` goes back there" in table
        and "g1  cleared  An earlier goal" in table
    )
    assert len(re.findall(r"^ +\d+ \d\d:", world.out("history", "--all"), re.M)) == 14


def test_show_drills_down(bare):
    world = play(bare)
    shown = world.out("show", "3")
    for words in (
        "iteration g1:3",
        "test_calc.sh |",
        "test_skipped (strong) test_calc.sh:4",
        "Done now.",
        "Write the docs.",
    ):
        assert words in shown
    assert world.out("show", "g1:2", "--output", "1") == "ok 2 - loads\nnot ok 1 - adds\n"
    assert (
        world.json("show", "3", "--report") == {"text": "Report "} and world.json("show")["n"] == 4
    )
    assert "Fix 日本語 addition" in world.out("show", "0")
    assert "no model was asked" in world.fails("show", "2", "--prompt")
    assert "choose one" in world.fails("show", "3", "--prompt", "--reply", code=2)


def test_diff_gives_a_patch_that_git_applies(world, agent):
    world.write("old.txt", "a line\n" * 20)
    world.write("to-link", "x\n")
    world.commit()
    agent.goal()
    world.sh(
        r"mv old.txt 'new name.txt'; printf 'no end\r' >>a.txt; chmod +x a.txt; ln -sf a.txt to-link; touch empty é"
    )
    world.write("image.bin", os.urandom(3000) + b"\0")
    agent.stop()
    world.write("later.txt")
    agent.stop()
    patch, tree = world.out("diff"), world.gits_tree()
    assert "rename from old.txt" in patch and "GIT binary patch" in patch
    assert (
        "later.txt" not in world.out("diff", "1")
        and world.out("diff", "1", "2").count("diff --git") == 1
    )
    assert "old.txt => new name.txt" in world.out("diff", "--stat")
    assert [
        change["path"]
        for change in json.loads(world.out("diff", "--json", "--", "*.bin"))["changes"]
    ] == ["image.bin"]
    assert world.out("diff", "--", "a.txt").count("diff --git") == 1
    world.sh("git checkout -q .; git clean -fq")
    world.git("apply", stdin=patch)
    assert world.gits_tree() == tree


def test_recorded_text_stays_text_in_every_view(bare):
    world = play(bare, words=HOSTILE)
    views = [
        "status",
        "status --all",
        "history",
        "log",
        "verify",
        "verify --markdown",
        "diff --stat",
        "restore -n 0",
        "doctor",
    ]
    views += [f"show {n}" for n in range(5)] + [
        "history --json",
        "log --json",
        "show 3 --json",
        "history --html -",
        "history --report",
        "history --markdown",
    ]
    for view in views:
        done = world.run(*view.split(), code=None)
        assert done.stdout and not re.search(
            "[\0-\x08\x0b-\x1f\x7f-\x9f]", done.stdout + done.stderr
        ), view
        assert "\u202e" not in done.stdout or "json" in view
    assert "\\x1b[2J" in world.out("show", "3") and world.goal()["objective"].endswith(HOSTILE)


def test_colour_and_pager_follow_gits_habits(bare):
    world = play(bare)
    assert "\033[" not in world.out("history") and "\033[32m" in world.out("history", "--color")
    assert "\033[32m+" in world.out("diff", "--color=always")
    assert "\033[32m" in on_a_terminal(world, "history", GIT_PAGER="cat")
    assert "\033[3" not in on_a_terminal(world, "history", GIT_PAGER="cat", NO_COLOR="1")
    world.git("config", "color.ui", "never")
    world.git("config", "core.pager", "sed s/^/paged:/")
    assert on_a_terminal(world, "history").startswith("paged:g1  complete")
    assert on_a_terminal(world, "--no-pager", "history").startswith("g1  complete")
    assert on_a_terminal(world, "history", GIT_PAGER="not-installed").startswith("g1  complete")


@pytest.mark.parametrize(
    "command, listed",
    [
        ("history g9", "the goals here are g1 (complete"),
        ("log banana", "the goals here are g1"),
        ("show g2:1", "the goals here are g1"),
        ("show 9", "g1:0 to g1:4"),
        ("diff 1 x", "g1:0 to g1:4"),
        ("restore g1:", "g1:0 to g1:4"),
        ("rejudge 5", "g1:0 to g1:4"),
        ("show 2 --output 9", "numbered 1 to"),
        ("notes export --commit nope", "here are main"),
    ],
)
def test_an_unknown_name_gets_a_list_of_what_exists(bare, command, listed):
    assert listed in play(bare).fails(*command.split())
