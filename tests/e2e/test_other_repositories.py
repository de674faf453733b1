"""What comes from a submodule or from upstream, and so is in no diff of the goal's."""

import pytest


@pytest.fixture
def data(world):
    """The one file of a submodule."""
    world.sh("git init -q ../data; cd ../data; echo 1 >expected; git add .; git commit -qm Data")
    world.git("submodule", "add", "-q", "../data", "data")
    world.commit()
    return world.repo / "data/expected"


@pytest.mark.parametrize("at_baseline", ["1\n", "2\n"])
def test_data_that_was_bent_in_a_submodule_does_not_complete(world, agent, data, at_baseline):
    data.write_text(at_baseline)
    agent.goal("Fix it", "--check", "cmp a.txt data/expected", judge="checks")
    world.write("a.txt", "3\n")
    data.write_text("3\n")
    assert "dependency_edited (strong) data" in agent.claim().reason
    world.write("a.txt", at_baseline)
    data.write_text(at_baseline)
    world.write("data/untracked.log")
    assert not agent.claim().blocked and world.state()[0] == "complete"


def test_a_merge_is_not_said_to_have_changed_nothing(world, agent):
    world.sh("git clone -q . ../up; git remote add origin ../up; git fetch -q")
    world.git("remote", "set-head", "origin", "main")
    colleague = {"GIT_COMMITTER_EMAIL": "colleague@example.invalid"}
    world.sh("cd ../up; echo x >b.txt; git add .; git commit -qm More", env=colleague)
    agent.goal("Merge main", "--check", "true", judge="checks")
    world.git("pull", "-q", "origin", "main")
    reason = agent.claim().reason
    assert "upstream's work" in reason and "Nothing has changed" not in reason
