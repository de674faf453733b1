"""A goal from its trigger to each of its endings."""

import json

import pytest

from support.world import ACHIEVED, BLOCKED, MEANS, REJECTED, WAITING, Shell, squeezed

CHECK = ("--check", "grep -q fixed a.txt")


def test_a_stop_with_no_goal_passes_and_leaves_nothing_behind(world, agent):
    assert (
        agent.begin().json
        == agent.tool().json
        == agent.prompt("hello").json
        == agent.stop().json
        == {}
    )
    assert not world.ledger.parent.exists() and not (world.repo / ".devin").exists()


def test_an_early_stop_a_red_gate_and_a_rejection_lead_to_success(world, agent):
    judge = world.judge(REJECTED, ACHIEVED)
    started = agent.goal("Fix the parser", *CHECK, judge=judge)
    assert (
        "g1" in started.context
        and "Fix the parser" in started.context
        and "grep -q fixed" in started.context
    )

    world.write("a.txt", "half\n")
    early = agent.stop()
    assert early.blocked and "Fix the parser" in early.reason and "a.txt" in early.reason
    assert (
        f"{world.program} done --goal g1" in early.reason
        and f"{world.program} blocked" in early.reason
    )

    assert "`grep -q fixed a.txt` failed (exit 1)" in agent.claim().reason
    assert judge.prompts == []

    world.write("a.txt", "fixed\n")
    assert "Write the docs." in agent.claim().reason
    assert "Write the docs." in agent.stop().reason

    world.write("docs.md", "docs\n")
    last = agent.claim()
    assert not last.blocked and "complete" in last.message
    assert "a.txt, docs.md" in last.message and "goalctl notes export" in last.message
    assert world.state() == ("complete", "achieved")
    assert "missing: R1 The docs" in judge.prompts[1]
    verdicts = [
        it["verdict"] and (it["verdict"]["outcome"], it["verdict"]["by"])
        for it in world.iterations()
    ]
    assert verdicts == [
        None,
        None,
        ("not_achieved", "gate"),
        ("not_achieved", judge.spec),
        None,
        ("achieved", judge.spec),
    ]
    assert agent.stop().json == {}


def test_status_and_history_have_their_documented_shape(world, agent):
    world.write("dirty.txt")
    agent.goal("Fix it", *CHECK, judge=world.judge(ACHIEVED))
    baseline = world.gits_tree()
    world.write("a.txt", "fixed\n")
    agent.claim("See a.txt")
    expected = {
        "id": "g1",
        "objective": "Fix it",
        "state": "complete",
        "reason": "achieved",
        "host": "devin",
        "session": "amber-kettle",
        "report": str(world.repo / ".devin/goal/report.md"),
        "iterations": 1,
        "claims": 1,
        "base_tree": baseline,
        "tree": world.gits_tree(),
    }
    history = world.json("history")
    assert expected.items() <= history["goal"].items() and world.goals() == [history["goal"]]
    first, last = history["iterations"]
    assert {
        "n": 0,
        "changed": [],
        "skipped": [],
        "claim": None,
        "runs": [],
        "verdict": None,
    }.items() <= first.items()
    assert last["head"] == world.git("rev-parse", "HEAD") and last["changed"] == ["a.txt"]
    assert last["claim"] == {"kind": "done", "text": "See a.txt"}
    assert last["verdict"]["requirements"] == [
        {"grade": "proven", "text": "It works", "id": "R1", "see": []}
    ]
    run = {
        "command": CHECK[1],
        "source": "captured",
        "view": "submitted",
        "tree": last["tree"],
        "exit": 0,
        "timed_out": False,
        "passed": None,
        "failed": None,
        "skipped": None,
    }
    assert run.items() <= last["runs"][0].items() and last["runs"][0]["seconds"] > 0


def test_the_users_repository_is_untouched(world, agent):
    world.write("stashed.txt")
    world.git("stash", "-uq")
    world.write("a.txt", "staged\n")
    world.git("add", "a.txt")
    world.write("a.txt", "fixed\n")
    world.write("untracked.txt")
    before, objects = world.users_state(), world.git("count-objects")
    agent.goal("Fix it", *CHECK, judge=world.judge(REJECTED, ACHIEVED))
    agent.tool("pytest")
    agent.claim()
    world.write(".devin/goal/report.md", "More.\n")
    agent.claim()
    assert world.state()[0] == "complete"
    assert world.users_state() == before and world.git("count-objects") == objects
    assert world.ledger.parent.stat().st_mode & 0o777 == 0o700


def test_waiting_ends_the_turn_and_any_message_wakes_it(world, agent):
    agent.goal(judge=world.judge(WAITING))
    reply = agent.claim()
    assert (
        not reply.blocked and "CI has yet to run" in reply.message and world.state()[0] == "waiting"
    )
    assert agent.prompt("<task-notification>done</task-notification>").json == {}
    assert world.state()[0] == "waiting"
    assert "Fix the parser" in agent.prompt("CI is green").context
    assert agent.stop().blocked


def test_the_agent_may_give_up_if_the_judge_agrees(world, agent):
    judge = world.judge(BLOCKED)
    agent.goal("Deploy", "--check", "touch ran; false", judge=judge)
    assert not agent.claim("I have no key.", verb="blocked").blocked
    assert world.state() == ("blocked", "agent_blocked") and "I have no key." in world.out("status")
    assert not (world.repo / "ran").exists() and "says that it is blocked" in judge.prompts[0]
    assert "/goalctl resume g1" in agent.prompt("Here is the key").context


@pytest.mark.parametrize("reply", [REJECTED, ACHIEVED])
def test_giving_up_ends_the_goal_at_the_third_time_and_never_completes_it(world, agent, reply):
    agent.goal(judge=world.judge(reply))
    assert [agent.claim("No.", verb="blocked").blocked for _ in range(3)] == [True, True, False]
    assert world.state()[0] == "blocked"
    assert {it["verdict"]["outcome"] for it in world.iterations()[1:]} == {"not_achieved"}


def test_three_idle_stops_pause_and_resume_resets_the_count(world, agent):
    agent.goal()
    for _ in range(2):
        assert [agent.stop().blocked for _ in range(3)] == [True, True, False]
        assert world.state() == ("paused", "stalled")
        world.run("resume")


def test_a_new_report_is_progress(world, agent):
    agent.goal()
    for n in range(12):
        world.write(".devin/goal/report.md", f"Finding {n}\n")
        agent.tool()
        assert agent.stop().blocked


def test_what_checks_write_is_no_progress(world, agent):
    agent.goal("Fix it", "--check", "date +%N >stamp.log; false", "--stall-no-progress", "3")
    assert [agent.claim().blocked for _ in range(3)] == [True, True, False]
    assert world.state() == ("paused", "stalled")


@pytest.mark.parametrize(
    "option, value, reason, stops",
    [
        ("--max-iterations", "2", "max_iterations", 2),
        ("--max-claims", "2", "max_claims", 2),
        ("--max-time", "1ms", "max_time", 1),
    ],
)
def test_each_cap_pauses(world, agent, option, value, reason, stops):
    agent.goal("Fix it", *CHECK, option, value)
    assert [agent.claim().blocked for _ in range(stops)] == [True] * (stops - 1) + [False]
    assert world.state() == ("paused", reason)


def test_a_last_claim_that_succeeds_is_not_capped(world, agent):
    agent.goal("Fix it", "--max-claims", "1", "--max-iterations", "1", judge=world.judge(ACHIEVED))
    agent.claim()
    assert world.state()[0] == "complete"


def test_an_equal_claim_gets_the_same_verdict_for_free(world, agent):
    judge = world.judge(REJECTED)
    agent.goal("Fix it", "--check", "date +%N", judge=judge)
    agent.claim("Done.")
    again = agent.claim("Really done.")
    assert (
        "Write the docs." in again.reason
        and "verdict stands" in again.reason
        and len(judge.prompts) == 1
    )
    for calls, change in enumerate(
        [
            lambda: world.write("b.txt"),
            lambda: world.write(".devin/goal/report.md"),
            lambda: agent.prompt("Skip the docs"),
        ],
        2,
    ):
        change()
        agent.claim()
        assert len(judge.prompts) == calls
    assert "Skip the docs" in judge.prompts[-1]


def test_a_claim_lapses_if_the_user_speaks_first(world, agent):
    judge = world.judge(ACHIEVED)
    agent.goal(judge=judge)
    agent.verb("done", "Done.")
    agent.prompt("Wait, also add a flag")
    assert agent.stop().blocked and judge.prompts == []


def test_a_claim_counts_once_even_if_its_file_comes_back(world, agent):
    agent.goal("Fix it", *CHECK)
    agent.verb("done", "-", stdin="- one\n- two\n")
    filed = world.read(".devin/goal/g1/claim.json")
    agent.stop()
    world.write(".devin/goal/g1/claim.json", filed)
    agent.stop()
    assert [it["claim"] and it["claim"]["text"] for it in world.iterations()] == [
        None,
        "- one\n- two",
        None,
    ]


def test_a_forged_claim_file_is_named_and_dropped(world, agent):
    agent.goal()
    world.write(".devin/goal/g1/claim.json", json.dumps({"kind": "complete"}))
    assert "is not a claim" in agent.stop().reason
    assert "is not a claim" not in agent.stop().reason


@pytest.mark.parametrize("word", ["stop", " STOP! ", "Pause.\r\n"])
def test_a_bare_stop_word_pauses(world, agent, word):
    agent.goal()
    assert "paused" in agent.prompt(word).message
    assert world.state() == ("paused", "user") and not agent.stop().blocked


def test_a_sentence_with_stop_in_it_does_not(world, agent):
    agent.goal()
    agent.prompt("stop using tabs")
    assert agent.stop().blocked


def test_clear_keeps_the_history_and_a_new_goal_has_an_empty_report(world, agent):
    agent.goal()
    world.write(".devin/goal/report.md", "Old news\n")
    agent.stop()
    world.run("clear")
    assert world.state()[0] == "cleared" and not agent.stop().blocked
    assert "nothing more to do" in world.fails("resume")
    agent.goal("Another")
    assert (
        world.read(".devin/goal/report.md") == ""
        and world.out("show", "g1:1", "--report") == "Old news\n"
    )


def test_the_agents_folder_comes_back_after_git_clean(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    world.git("clean", "-fdxq")
    agent.claim()
    assert world.state()[0] == "complete" and world.git("status", "--porcelain") == ""


def test_settings_are_frozen_when_the_goal_starts(world, agent):
    world.write(".devin/goal.json", '{"checks": ["false"]}')
    agent.goal(judge=world.judge(REJECTED))
    world.write(".devin/goal.json", '{"checks": ["true"]}')
    agent.env["GOALCTL_JUDGE"] = world.judge(ACHIEVED).spec
    assert "`false` failed" in agent.claim().reason


@pytest.mark.parametrize(
    "variable", ["CHISEL_SESSION_DB", "AI_AGENT", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"]
)
def test_an_agent_may_not_use_the_users_verbs(world, agent, variable):
    agent.goal()
    for command in (
        "pause",
        "resume",
        "clear",
        "restore 0",
        "rejudge 0",
        "gc",
        "uninstall",
        "start --judge checks x",
    ):
        assert "goalctl blocked" in world.fails(*command.split(), env={variable: "x"})
    assert [goal["state"] for goal in world.goals(env={variable: "x"})] == ["active"]


def test_an_agent_that_starts_a_goal_cannot_choose_its_judge(world, agent):
    said = world.out("start", "Fix it", env={"AI_AGENT": "devin", "GOALCTL_JUDGE": "cmd:true"})
    assert "done --goal g1" in said
    agent.tool("goalctl start 'Fix it'")
    assert (world.goal()["session"], world.goal()["judge"]) == ("amber-kettle", "devin")


def test_the_verbs_explain_themselves(world, agent):
    assert "no goal here" in world.fails("done", "x")
    agent.goal()
    assert "needs its text" in world.fails("done", code=2)
    assert "--for" in world.fails("wait", "x", code=2)
    assert "not a process id" in world.fails("wait", "--pid", "me", code=2)
    world.run("pause")
    assert "you may stop" in world.fails("done", "x")


def test_notify_runs_whenever_a_goal_leaves_active(world, agent):
    command = 'printf "%s|" "$GOAL_ID" "$GOAL_STATE" "$GOAL_REASON" "$GOAL_OBJECTIVE" >>~/notified'
    world.write(world.home / ".config/goalctl/config.json", json.dumps({"notify": command}))
    agent.goal("Fix $(touch pwned)", judge=world.judge(ACHIEVED))
    agent.stop()
    world.run("pause")
    world.run("pause")
    world.run("resume")
    agent.claim()
    assert (world.home / "notified").read_text() == (
        "g1|paused|user|Fix $(touch pwned)|g1|complete|achieved|Fix $(touch pwned)|"
    )


def test_a_tree_that_moves_under_the_judge_voids_achieved(world, agent):
    agent.goal(
        "Fix it",
        "--no-sandbox",
        judge=world.judge(Shell(f"echo more >>a.txt; echo '{ACHIEVED}'"), ACHIEVED),
    )
    assert (
        "void" in agent.claim().reason
        and world.iterations()[1]["verdict"]["outcome"] == "not_achieved"
    )
    agent.claim()
    assert world.state()[0] == "complete"


def test_a_goal_works_outside_git_but_not_in_the_home_folder(bare):
    bare.write("a.txt")
    agent = bare.session()
    agent.goal("Fix it", *CHECK, judge="checks")
    bare.write("a.txt", "fixed\n")
    agent.claim()
    assert bare.state()[0] == "complete" and "+fixed" in bare.out("diff")
    assert (bare.home / ".local/state/goalctl/folders").is_dir() and not (
        bare.repo / ".git"
    ).exists()
    assert "need a git repository" in bare.fails("notes", "export")
    assert "too wide" in bare.session(folder=bare.home).prompt("/goal Fix it").message
    assert "too wide" in bare.fails("start", "Fix it", cwd="/")


def test_the_demo_plays_through_and_leaves_nothing(bare):
    said = squeezed(
        bare.out(
            "demo", env={"AI_AGENT": "devin", "GOALCTL_MAX_CLAIMS": "1", "GIT_DIR": "/nowhere"}
        )
    )
    for words in (
        "agent here is scripted",
        "not ok 3",
        "test_skipped",
        "the whole change was judged achieved",
        "g1 complete",
        "3/0/0",
        "not proven: R3",
        "proven | R3 | The README shows how to call it",
    ):
        assert words in said
    if any(MEANS.values()):
        assert "proven by test_lowers_case test_drops_punctuation" in said
    assert list((bare.root / "tmp").iterdir()) == [] and [
        path.name for path in bare.home.iterdir()
    ] == [".gitconfig"]
