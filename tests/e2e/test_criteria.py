"""A goal is held to one list, and each item of it needs a proof."""

import re

import pytest
from support.plans import ENDING, checklist, grades, proves_what_is_asked, reply
from support.world import ACHIEVED, REJECTED, Shell, eventually, finish, squeezed

ALL = ["proven | R1", "proven | R2", "proven | R3"]


def start(world, agent, *steps, count=3, options=()):
    world.write("my plan.md", checklist(count))
    judge = world.judge(*steps)
    agent.goal("", "--plan", "my plan.md", *options, judge=judge)
    return judge


def claim(world, agent):
    world.write("a.txt", world.read("a.txt") + "more\n")
    return agent.claim()


def conditions(world):
    last = world.iterations()[-1]["conditions"]
    return {c["subject"]: c["status"] for c in last if c["kind"] == "criterion"}


def asked(prompt):
    return re.findall(
        r"^- (\S+) ", re.search(r"BEGIN \S+ criteria\n(.*?)\nEND", prompt, re.S)[1], re.M
    )


def test_a_criterion_that_the_judge_forgets_is_not_met(world, agent):
    rejection = reply(*ALL[:2], "missing | R3 nothing does it", verdict="not_achieved")
    judge = start(
        world, agent, rejection, reply(*ALL[:2]), reply(*ALL[:2]), reply(*ALL[:2]), reply(ALL[2])
    )
    assert world.goal()["objective"] == "The shop"
    assert grades(world) == {"R1": None, "R2": None, "R3": None}
    world.write("my plan.md", checklist(1))
    assert claim(world, agent).blocked
    assert conditions(world) == {"R1": "met", "R2": "met", "R3": "failed"}

    assert "R3" in claim(world, agent).reason
    assert conditions(world) == {"R1": "met", "R2": "met", "R3": "unknown"}
    assert asked(judge.prompts[1]) == ["R3", "R1", "R2"] and len(judge.prompts) == 3
    assert "has no REQUIREMENT line for: R3" in judge.prompts[2]
    assert "Thing number 3" in judge.prompts[2]

    # The lapse was the judge's, so the same files are judged again.
    assert not agent.claim().blocked and world.state() == ("complete", "achieved")
    assert grades(world) == dict.fromkeys(["R1", "R2", "R3"], "proven")


def test_with_no_plan_the_first_verdict_makes_the_list(world, agent):
    judge = world.judge(
        reply("proven | Commas are accepted", "missing | It is documented", verdict="not_achieved"),
        reply("proven | r1", "proven | **R2**: yes", "proven | Tidy", "contradicted | Tabs broke"),
        ENDING,
        ENDING,
        reply(*ALL),
    )
    agent.goal(judge=judge)
    claim(world, agent)
    assert "Tabs broke" in claim(world, agent).reason
    assert [(c["id"], c["text"], c["grade"]) for c in world.goal()["criteria"]] == [
        ("R1", "Commas are accepted", "proven"),
        ("R2", "It is documented", "proven"),
        ("R3", "Tabs broke", "contradicted"),
    ]
    assert claim(world, agent).blocked, "a judge that has used ids is held to them"
    assert not claim(world, agent).blocked and len(judge.prompts) == 5


def test_a_script_with_no_ids_judges_the_whole(world, agent):
    judge = world.judge(REJECTED, ACHIEVED)
    agent.goal(judge=judge)
    claim(world, agent)
    assert not claim(world, agent).blocked and len(judge.prompts) == 2
    assert grades(world) == {"R1": None} and not conditions(world)
    assert "whole" in world.out("history", "--markdown")
    world.commit()
    world.run("notes", "export")
    world.run("verify")


def test_a_model_that_gives_no_grades_is_asked_once_more(world, agent):
    calls = world.install_devin(reply="| Commas | ✅ |\n" + ENDING)
    agent.goal(judge="devin")
    assert "asked twice" in claim(world, agent).reason
    assert len(world.json("log")["calls"]) == 2 and calls()


def test_only_the_user_drops_a_criterion(world, agent):
    dropping = reply(*ALL[:1], "dropped | R2\nSEE: message 2")
    judge = start(world, agent, dropping)
    assert "--drop takes one of R1, R2, R3" in world.fails("amend", "--drop", "R4")
    assert "keeps the plan" in world.fails("amend", "--plan", "a.txt", code=2)
    world.run("amend", "--drop", "r3", "The third can wait")
    assert "cited no message that the user wrote" in claim(world, agent).reason
    assert asked(judge.prompts[0]) == ["R1", "R2"]
    agent.prompt("Skip the second too")
    assert not claim(world, agent).blocked
    assert grades(world) == {"R1": "proven", "R2": "dropped", "R3": "dropped"}
    report = world.out("history", "--markdown")
    assert "The third can wait" in report and "Skip the second too" in report


@pytest.mark.needs("pytest")
def test_citations_are_looked_up(world, agent):
    cited = {
        "shop/price.py:2": "proven",
        f"`{world.repo}/shop/price.py:1-2` (the rounding)": "proven",
        "price.py line 2": "proven",
        "a.txt": "proven",
        "test_passes": "proven",
        "tests/test_shop.py::test_cases[1, 2]": "proven",
        "test_cases": "proven",
        "run 1": "proven",
        "round_price()": "proven",
        "the diff": "proven",
        "shop/ghost.py:1, test_passes": "proven",
        "[price.py:2](shop/price.py#L2)": "proven",
        "('shop/price.py:1')": "proven",
        "'shop/price.py:1'": "proven",
        "rice.py:1, 2": "weak",
        "shop/ghost.py": "weak",
        "ghost.py:3; test_ghost": "weak",
        "shop/price.py:3": "weak",
        "test_skips": "weak",
        "tests/test_shop.py::test_fails": "weak",
        "tests/test_shop.py::test_ghost": "weak",
        "run 19": "weak",
    }
    world.write("shop/price.py", "def round_price():\n    return 1\n")
    world.write(
        "tests/test_shop.py",
        "import pytest\ndef test_passes(): pass\ndef test_fails(): assert 0\n"
        "def test_skips(): pytest.skip()\n"
        "@pytest.mark.parametrize('a', ['1, 2', '3'])\ndef test_cases(a): pass\n",
    )
    lines = [f"proven | R{n}\nSEE: {see}" for n, see in enumerate(cited, 1)]
    options = "--check", "pytest -qp no:cacheprovider", "--allow-failing", "test_fails"
    world.write(".gitignore", "__pycache__\n")
    start(world, agent, reply(*lines), count=len(cited), options=(*options, "--scratch", "none"))
    (world.repo / "a.txt").unlink()
    assert "does not exist or did not pass: shop/ghost.py" in agent.claim().reason
    assert dict(zip(cited, grades(world).values())) == cited
    assert world.goal()["criteria"][10]["see"] == ["shop/ghost.py:1", "test_passes"]


def test_a_long_list_is_judged_in_several_calls(world, agent):
    gap, proof = proves_what_is_asked(but="R40"), proves_what_is_asked()
    judge = start(world, agent, gap, gap, proof, count=75)
    claim(world, agent)
    assert [asked(prompt)[0] for prompt in judge.prompts] == ["R1", "R26"]
    assert [conditions(world)[id] for id in ("R39", "R40", "R51")] == ["met", "failed", "unknown"]
    assert not claim(world, agent).blocked
    assert asked(judge.prompts[2])[:2] == ["R40", "R51"] and len(judge.prompts) == 5


def test_the_next_stop_goes_on_where_the_judge_broke_off(world, agent):
    judge = start(
        world,
        agent,
        *[proves_what_is_asked(), Shell("exit 1")] * 4,
        proves_what_is_asked(),
        count=150,
    )
    assert "30 of 150 criteria graded" in claim(world, agent).reason
    for _ in range(3):
        assert "no verdict" in agent.stop().reason
    assert not agent.stop().blocked and world.state() == ("complete", "achieved")
    assert [asked(prompt)[0] for prompt in judge.prompts[::2]] == [
        "R1",
        "R31",
        "R61",
        "R91",
        "R121",
    ]


def test_the_next_stop_goes_on_where_the_hooks_time_ran_out(world, agent):
    proof = proves_what_is_asked()
    judge = start(world, agent, proof, Shell("sleep 100"), proof, count=60)
    hasty = world.session(args=("--stop-timeout", "10s"))
    assert "30 of 60 criteria graded" in claim(world, hasty).reason
    assert not agent.stop().blocked and world.state() == ("complete", "achieved")
    assert [asked(prompt)[0] for prompt in judge.prompts] == ["R1", "R31", "R31"]


def test_a_second_judge_may_dispute_an_earlier_drop(world, agent):
    dropping = reply(ALL[0], "missing | R2", "dropped | R3 message 1", verdict="not_achieved")
    second = world.judge(reply(*ALL[:2], "missing | R3 That message drops nothing."))
    start(world, agent, dropping, reply(*ALL[:2]), options=("--also-judge", second.spec))
    agent.prompt("R3 matters most.")
    assert claim(world, agent).blocked and not second.prompts
    assert claim(world, agent).blocked and conditions(world)["R3"] == "failed"
    assert "grade it only if none drops it) R3 " in second.prompts[0]


def test_each_judge_must_prove_each_criterion(world, agent):
    second = world.judge(reply(*ALL[:2]), reply(*ALL[:2]), reply(*ALL))
    start(world, agent, reply(*ALL), options=("--also-judge", second.spec))
    assert claim(world, agent).blocked and conditions(world)["R3"] == "unknown"
    assert not claim(world, agent).blocked


def test_the_prompt_can_be_read_while_the_judge_thinks(world, agent):
    go = world.root / "go"
    judge = start(
        world, agent, proves_what_is_asked(before=f"until [ -e '{go}' ]; do sleep .05; done")
    )
    agent.verb("done", "All of it")
    stop = agent.stop_in_background()
    eventually(lambda: judge.prompts and "FEEDBACK" in judge.prompts[0])
    shown = world.run("show", "1", "--prompt", code=None)
    go.touch()
    assert not finish(stop).blocked and shown.stdout == judge.prompts[0]


def test_a_review_takes_a_plan_and_hands_it_on(world):
    world.git("checkout", "-qb", "work")
    world.write("a.txt", "two\n")
    world.commit()
    judge = world.judge(proves_what_is_asked(but="R12"))
    options = "--base", "main", "--judge", judge.spec, "--plan", "-", "--only", "r1?"
    world.run("review", *options, stdin=checklist(12), code=1)
    assert grades(world) == {"R10": "proven", "R11": "proven", "R12": "missing"}
    assert "review --goal g1" in squeezed(world.run("verify", code=1).stdout)
    world.run("review", "--goal", "g1", "--drop", "R12")
    assert grades(world, 2) == {"R10": "proven", "R11": "proven", "R12": "dropped"}
    assert "R11" in world.out("verify")
    assert all("--only r1?" in world.out(*view) for view in (["verify"], ["history", "--report"]))


def test_what_cannot_work_is_refused_at_the_start(world, agent):
    world.write("plan.md", checklist(2))
    assert "needs --plan" in world.fails("start", "--only", "R1", "Do it", code=2)
    assert "no criterion to drop" in world.fails("start", "--drop", "R1", "Do it")
    assert "cannot grade" in world.fails(
        "start", "--plan", "plan.md", "--judge", "checks", "--check", ":"
    )
    assert "gone.md" in world.fails("start", "--plan", "gone.md")
    assert "name a file" in agent.prompt("/goal --plan - Do it").message
    assert not world.goals()


def test_a_message_about_something_else_drops_nothing(world, agent):
    start(world, agent, reply(*ALL[:2], "dropped | R3 out of scope"))
    agent.prompt("Use tabs")
    assert claim(world, agent).blocked and grades(world)["R3"] == "missing"
    agent.prompt("Forget r3.")
    assert not claim(world, agent).blocked


def test_no_gap_is_lost_for_its_wording(world, agent):
    judge = world.judge(
        reply("proven | Commas", "missing | FR-004", verdict="not_achieved"),
        reply("proven | R1", "missing | R2", verdict="not_achieved"),
        reply("missing | The login page still works", verdict="not_achieved"),
        reply("R1 | proven | Commas", "R2: proven", verdict="not_achieved"),
        reply("proven - R1", "proven (a.txt:1) | R2", "proven | R3 | missing"),
        reply(*ALL),
    )
    agent.goal(judge=judge)
    for _ in range(3):
        claim(world, agent)
    assert grades(world) == {"R1": "proven", "R2": "proven", "R3": "missing"}
    assert not claim(world, agent).blocked and len(grades(world)) == 3
    assert "no one grade" in judge.prompts[5]


def test_the_agent_is_not_sent_after_a_judge_that_never_grades(world, agent):
    start(world, agent, ENDING)
    claim(world, agent)
    assert "no verdict" in claim(world, agent).reason and agent.stop().blocked
    assert not agent.stop().blocked and world.state() == ("judge_error", "judge_failed")
    assert "no REQUIREMENT line" in world.goal()["detail"]


def test_feedback_on_what_was_dropped_is_not_repeated(world, agent):
    rejection = reply(*ALL[:2], "missing | R3", verdict="not_achieved")
    start(world, agent, rejection.replace("FEEDBACK: none", "FEEDBACK: Build the third."))
    assert "Build the third" in claim(world, agent).reason
    assert "Dropped so far: R3" in world.out("amend", "--drop", "R3", "Too costly")
    told = agent.stop().reason
    assert "Build the third" not in told and "dropped R3, and said: Too costly" in told
