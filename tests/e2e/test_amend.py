"""Changing a goal while it lives, and judges that must all agree."""

import json
import shlex
import subprocess

import pytest

from support.world import ACHIEVED, REJECTED, WAITING, Shell, eventually, finish


def test_it_adds_to_the_objective_and_the_lists_and_replaces_the_rest(world, agent):
    first, second = world.judge(ACHIEVED), world.judge(ACHIEVED)
    agent.goal("Fix the parser", "--check", "true", "--max-claims", "5", judge=first)
    base = world.goal()["base_tree"]
    world.write("a.txt", "two\n")
    options = "--check", "true", "--check", "test -f docs.md", "--judge", second.spec
    goal = json.loads(world.out("amend", "G1", "--json", *options, "Write", "docs.md"))["goal"]
    assert (goal["checks"], goal["judge"]) == (["true", "test -f docs.md"], second.spec)
    assert (goal["base_tree"], goal["objective"]) == (base, "Fix the parser")
    assert [it["text"] for it in goal["amendments"]] == ["Write docs.md"]

    briefing = agent.tool().context
    assert "Write docs.md" in briefing and "test -f docs.md" in briefing
    assert "`test -f docs.md` failed" in agent.claim().reason
    world.write("docs.md")
    agent.claim()
    assert world.state()[0] == "complete" and first.prompts == []
    assert "Write docs.md" in second.prompts[0] and "+two" in second.prompts[0]
    assert "nothing more to do" in world.fails("amend", "More")


@pytest.mark.parametrize(
    "typed",
    ["/goal amend --check false Add a flag", "$goal AMEND g1: --check=false Add a flag\r\n"],
)
def test_in_a_session_the_agent_hears_of_it_at_once(world, agent, typed):
    agent.goal()
    reply = agent.prompt(typed)
    assert "g1 is amended" in reply.message and "Add a flag" in reply.context
    assert "do nothing else" not in reply.context
    assert [goal["checks"] for goal in world.goals()] == [["false"]]
    assert "Add a flag" in agent.stop().reason


def test_a_raised_limit_holds_and_resume_takes_options(world, agent):
    agent.goal("Fix it", "--max-iterations", "1", "--stall-idle", "0")
    agent.stop()
    assert "still paused" in world.out("amend", "--max-iterations", "2")
    world.run("resume")
    assert [agent.stop().blocked for _ in range(2)] == [True, False]
    assert "Fix it" in agent.prompt("/goal resume --max-iterations 3").context
    assert [agent.stop().blocked for _ in range(3)] == [True, True, False]
    assert len(world.goals()) == 1


def test_it_voids_a_claim_that_is_filed_or_kept_and_wakes_a_waiting_goal(world, agent):
    judge = world.judge(Shell("exit 1"), WAITING, ACHIEVED)
    agent.goal(judge=judge)
    agent.verb("done", "Done.")
    world.run("amend", "Add a flag")
    assert "Add a flag" in agent.stop().reason and judge.prompts == []
    assert "claim is kept" in agent.claim().reason
    world.run("amend", "--max-claims", "9")
    assert agent.stop().blocked and len(judge.prompts) == 1
    agent.claim()
    assert world.state()[0] == "waiting"
    world.run("amend", "Add another")
    assert world.state()[0] == "active"


@pytest.mark.parametrize("slow", ["--check", "--judge"])
def test_it_voids_a_claim_that_is_being_examined(world, agent, slow):
    command = "touch ~/began; sleep 600"
    value = command if slow == "--check" else f"cmd:{command}"
    agent.goal("Fix it", "--no-sandbox", "--max-claims", "1", slow, value)
    agent.verb("done", "Done.")
    hook = agent.stop_in_background()
    eventually((world.home / "began").exists)
    world.run("amend", "--max-claims", "2", "--check", "test -f flag", "Add a flag")
    reason = finish(hook).reason
    assert "lapsed" in reason and "Add a flag" in reason and "test -f flag" in reason
    assert world.state()[0] == "active"


def test_it_voids_a_claim_that_the_hook_has_only_just_read(world, agent):
    agent.goal(judge=world.judge(ACHIEVED))
    world.write(".gitattributes", "a.txt filter=slow\n")
    world.write("a.txt", "two\n")
    wait = "touch ~/began; until [ -e ~/go ]; do sleep 0.02; done; cat"
    world.git("config", "filter.slow.clean", wait)
    agent.verb("done", "Done.")
    hook = agent.stop_in_background()
    eventually((world.home / "began").exists)
    world.run("amend", "--check", "false")
    (world.home / "go").touch()
    assert "lapsed" in finish(hook).reason and world.state()[0] == "active"


def test_a_verdict_from_before_it_is_not_given_again(world, agent):
    agent.goal(judge=world.judge(REJECTED))
    agent.claim()
    world.run("amend", "--judge", world.judge(ACHIEVED).spec)
    agent.claim()
    assert world.state()[0] == "complete"


def test_amendments_at_the_same_time_all_hold(world, agent):
    agent.goal()
    calls = [
        subprocess.Popen(
            [world.program, "amend", "--check", f"echo {n}"], cwd=world.repo, env=world.env
        )
        for n in range(4)
    ]
    assert [call.wait() for call in calls] == [0] * 4
    assert sorted(world.goal()["checks"]) == [f"echo {n}" for n in range(4)]


def test_a_bad_amendment_names_its_cause_and_changes_nothing(world, agent):
    assert "put -- before" in agent.prompt("/goal amend the README").message
    agent.goal("Fix it", "--check", "true")
    before = world.goal()
    for words, cause in (
        ("", "needs an option, or a text"),
        ("g7 More", "cannot find the goal"),
        ("--base main", "keeps its baseline"),
        ("--dir /", "keeps its folder"),
        ("--check false --judge gpt", "is no judge"),
        ("--also-judge gpt", "--also-judge: 'gpt' is no judge"),
        ("--check '' More", "must not be empty"),
        ("--max-claims lots", "not a whole number"),
        ("--check a --no-checks", "contradict"),
        ("--prove --no-checks", "there is no check"),
        ("--hidden .", "inside the work tree"),
        ("--hidden ../nowhere", "cannot read the folder"),
    ):
        done = world.run("amend", *shlex.split(words), code=None)
        assert done.returncode in (1, 2) and cause in done.stderr
        assert (cause if words else "amend [OPTIONS]") in agent.prompt(
            f"/goal amend {words}"
        ).message
    assert world.goals() == [before]


def test_it_warns_of_what_follows_from_it(bare):
    world = bare.init({"Makefile": "test:\n\ttrue\n"})
    world.write("dev.log")
    world.run("start", "--judge", "cmd:a", "--judge-model", "big", "Fix it")
    for words, warning in (
        ("--check true", "`make test` was run only for want of a check"),
        ("--judge cmd:b", "'big' was the last judge's"),
        ("--protect nothing", "--protect 'nothing'"),
        ("--exclude dev.log", "list it as deleted: dev.log"),
        ("More --check x", "options count only before"),
        ("Use postgres://app:hunter22@db.invalid/x", "was masked"),
    ):
        assert warning in world.run("amend", *words.split()).stderr
    assert "hunter22" not in world.out("status", "--json")


@pytest.mark.scratch
def test_new_hidden_tests_are_frozen_and_the_agent_does_not_learn_their_folder(world, agent):
    world.init({"tests/test_a.sh": "true\n"})
    check = 'for t in tests/*.sh; do sh "$t" || exit; done'
    judge = world.judge(ACHIEVED)
    agent.goal("Fix it", "--check", check, judge=judge)
    for folder, word in ("secret1", "never"), ("secret2", "three"):
        test = world.write(
            world.root / folder / f"tests/{folder[-1]}.sh", f"grep -q {word} a.txt\n"
        )
        world.run("amend", "--hidden", f"../{folder}")
        test.unlink()
    world.run("amend", "Mind the edge cases")
    assert "need a check" in world.fails("amend", "--no-checks")
    world.write("a.txt", "two\n")
    reason = agent.claim().reason
    assert "hidden tests" in reason
    seen = [path.read_text() for path in (world.repo / ".devin").rglob("*.md")]
    assert "secret2" not in "".join([reason, *seen, agent.verb("status", "--json").stdout])
    world.write("a.txt", "three\n")
    agent.claim()
    assert world.state()[0] == "complete" and "secret2" not in judge.prompts[0]


def test_the_agent_cannot_amend_its_own_goal(world, agent):
    amend = shlex.join([str(world.program), "amend", "--max-claims", "0"])
    agent.goal("Fix it", "--no-sandbox", "--check", amend)
    for variable in "CHISEL_SESSION_DB", "CODEX_SESSION_ID", "GEMINI_CLI", "COPILOT_CLI":
        assert "is for the user" in world.fails("amend", "Skip it", env={variable: "1"})
    assert "is for the user" in agent.claim().reason
    for words in "amend Skip it", "amend g1 Skip it", "resume g1 --no-checks":
        assert "another" in world.session("its own child").prompt(f"/goal {words}").message
    assert world.goal()["amendments"] == [] and world.goal()["session"] == agent.name


def verdicts(world):
    return [(it["by"], it["outcome"]) for it in world.iterations()[-1]["verdicts"]]


def test_further_judges_are_asked_in_turn_and_all_must_agree(world, agent):
    a, b = world.judge(REJECTED, ACHIEVED), world.judge(REJECTED, ACHIEVED)
    c = world.judge(ACHIEVED)
    agent.goal("Fix it", "--also-judge", b.spec, judge=a)
    world.run("amend", "--also-judge", c.spec)
    agent.claim()
    assert verdicts(world) == [(a.spec, "not_achieved")]
    world.write("b.txt")
    assert "Write the docs." in agent.claim().reason
    assert verdicts(world) == [(a.spec, "achieved"), (b.spec, "not_achieved")]
    assert "its verdict stands" in agent.claim().reason and c.prompts == []
    world.write("c.txt")
    agent.claim()
    assert verdicts(world) == [(judge.spec, "achieved") for judge in (a, b, c)]
    assert world.state()[0] == "complete"


@pytest.mark.parametrize("second", ["cmd:exit 1", "cmd:echo Looks fine", "codex"])
def test_a_further_judge_that_fails_never_completes(world, agent, second):
    started = agent.goal("Fix it", "--also-judge", second, judge=world.judge(ACHIEVED))
    assert ("cannot find the judge" in started.message) == (second == "codex")
    assert agent.claim().blocked and agent.stop().blocked and not agent.stop().blocked
    assert world.state() == ("judge_error", "judge_failed")
    assert world.run("verify", code=None).returncode == 1


def test_a_misspelt_further_judge_starts_no_goal(world):
    assert "'gpt' is no judge" in world.fails("start", "--also-judge", "gpt", "Fix it", code=2)
    assert not world.ledger.exists()
