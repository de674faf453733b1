"""A goal gets no credit for what was done before a session first took it."""

import pytest

from support.world import ACHIEVED

OPTIONS = "--prove", "--judge", "checks", "--check", "python3 -m pytest -q"


def implement(world, name):
    world.write("calc.py", world.read("calc.py") + f"\n\ndef {name}():\n    return 1\n")
    world.write(
        f"test_{name}.py", f"import calc\n\n\ndef test_{name}():\n    assert calc.{name}() == 1\n"
    )


@pytest.mark.parametrize("way", ["new session", "prompt", "resume", "stop", "run"])
def test_the_second_goal_is_not_proved_by_the_firsts_work(bare, way):
    old = "def test_old():\n    assert True\n"
    world = bare.init({"calc.py": "X = 1\n", "test_old.py": old, ".gitignore": "__pycache__\n"})
    for name in "add", "sub":
        world.run("start", *OPTIONS, f"add {name}()")
    agent = world.session()
    agent.begin()
    implement(world, "add")
    if way != "prompt":
        world.commit()
    agent.claim("Done.", "--goal", "g1")
    assert world.state(1)[0] == "complete"
    if way == "run":
        world.run("amend", "--max-claims", "1")
        world.run("run", "--goal", "g2", "--agent", "cmd:true", code=None)
    else:
        if way == "new session":
            agent = world.session("second")
            agent.begin()
        elif way != "stop":
            agent.prompt("Go on" if way == "prompt" else "/goal resume")
        assert agent.claim().blocked
    second = world.goal(2)
    assert second["claims"] == 1 and second["state"] != "complete"
    assert second["base_tree"] == world.goal(1)["tree"]
    if way != "run":
        implement(world, "sub")
        agent.claim()
        assert world.state(2)[0] == "complete"
        assert world.iterations(2)[-1]["fixed"] == ["test_sub.py::test_sub"]


def test_only_the_first_adoption_moves_the_baseline(world):
    world.run("start", "--protect", "a.txt", "--judge", world.judge(ACHIEVED).spec, "Go")
    world.write("a.txt", "the user's\n")
    first, second = world.session("first"), world.session("second")
    first.begin()
    assert world.goal()["base_tree"] == world.gits_tree()
    world.write("a.txt", "the agent's\n")
    first.end()
    second.begin()
    assert "a.txt" in second.claim().reason


@pytest.mark.parametrize("follows_a_goal", [False, True])
def test_an_agent_that_takes_a_goal_in_mid_turn_answers_for_its_edits(world, follows_a_goal):
    agent, judge = world.session(), world.judge(ACHIEVED)
    if follows_a_goal:
        agent.goal(judge=judge)
    world.run("start", "--protect", "a.txt", "--judge", judge.spec, "Go")
    if follows_a_goal:
        world.write("b.txt")
        agent.claim("Done.", "--goal", "g1")
    world.write("a.txt", "bent\n")
    assert "a.txt" in agent.claim().reason
    assert [change["path"] for change in world.json("diff")["changes"]] == ["a.txt"]
