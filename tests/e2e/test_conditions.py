"""A claim is a stored list of conditions, which every view and the note print."""

import re
import sqlite3

import pytest

from support.world import ACHIEVED, BLOCKED, REJECTED, SOURCE, WAITING, Shell, squeezed

TAP = "echo 'ok 1 - adds'"


def conditions(world, n=1):
    return [(c["kind"], c["subject"], c["status"]) for c in world.iterations(n)[-1]["conditions"]]


@pytest.fixture
def branch(world):
    world.sh("git switch -qc topic; echo two >a.txt; git commit -qam Two")
    return world


def test_a_failed_linter_is_told_as_that_everywhere(branch):
    options = "--check", TAP, "--check", "false", "--prove", "--judge", branch.judge(ACHIEVED).spec
    page = branch.run("review", *options, "--markdown", code=1).stdout
    assert conditions(branch)[:4] == [
        ("check", TAP, "met"),
        ("check", "false", "failed"),
        ("still", None, "met"),
        ("proof", None, "unknown"),
    ]
    assert "A check that must pass did not." in page and "| Checks |" in page
    assert "The judge did not" not in page and "| Tests |" not in page
    assert "failed check: false" in squeezed(branch.out("show", "g1:1"))
    assert "Goal-Condition: failed | check | false" in branch.git("notes", "--ref=goal", "show")
    assert branch.state() == ("cleared", "rejected") and branch.sql("SELECT * FROM verdict") == []


def test_a_note_with_an_unmet_condition_does_not_verify(branch):
    branch.run("review", "--check", TAP, "--judge", "checks")
    branch.run("verify")
    assert "met | still | the files stood still" in branch.out("verify")
    note = branch.git("notes", "--ref=goal", "show").replace("met | still", "unknown | still")
    branch.git("notes", "--ref=goal", "add", "-f", "-m", note)
    branch.run("verify", code=1)


@pytest.mark.parametrize(
    "reply, reason",
    [
        (REJECTED, "rejected"),
        (WAITING, "outside_event"),
        (BLOCKED, "judge_blocked"),
        (Shell("exit 1"), "judge_failed"),
        (Shell("echo three >>a.txt; echo 'VERDICT: waiting'"), "unsettled"),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_a_review_ends_with_its_true_reason_and_no_agents_folder(branch, reply, reason):
    branch.run("review", "--no-sandbox", "--judge", branch.judge(reply).spec, code=1)
    assert branch.state() == ("cleared", reason) and not (branch.repo / ".devin").exists()


@pytest.mark.scratch
def test_a_run_pauses_for_the_user_and_goes_on_after_the_cure(bare):
    world = bare.init({"calc.sh": "N=1\n", "tests/t.sh": ". ./calc.sh\n[ $N = 2 ]\n"})
    agent = "--agent", "cmd:echo N=2 >calc.sh; echo '[ $N ]' >>tests/t.sh"
    options = "--check", "sh tests/t.sh", "--judge", "checks", "--scratch", "none"
    said = world.run("run", *agent, *options, "Fix", code=4).stdout
    assert len(world.iterations()) == 2 and world.iterations()[-1]["verdict"] is None
    assert ("old_tests", "sh tests/t.sh", "unknown") in conditions(world) and world.needs_user()
    world.run(*re.search("run `goalctl (amend .*)`", said)[1].split())
    world.run("run", *agent, "--goal", "g1")


def test_the_documented_schema_is_the_ledgers(world, agent):
    agent.goal()
    columns = (
        "SELECT t.name, c.name, c.type, c.'notnull', c.pk FROM sqlite_master t,"
        " pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY t.name, c.cid"
    )
    documented = sqlite3.connect(":memory:")
    documented.executescript((SOURCE / "docs/ledger.sql").read_text())
    assert documented.execute(columns).fetchall() == world.sql(columns)


def test_a_check_that_the_hooks_time_cuts_short_needs_the_user(world):
    agent = world.session(args=("--stop-timeout", "2s"))
    agent.goal("Fix", "--check", "sleep 30", judge="checks")
    world.write("b.txt")
    assert not agent.claim().blocked and "install --stop-timeout" in world.needs_user()
    assert conditions(world)[0] == ("check", "sleep 30", "unknown")
