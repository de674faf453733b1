"""What a pull brings is not the agent's work, and what the agent pushes is not upstream's."""

import pytest

from support.world import ACHIEVED, REJECTED

TESTS = "def test_one():\n    assert f(1) == 11\n\n\ndef test_two():\n    assert g(2) == 22\n"
DROP_A_TEST = "sed -i '/test_two/,$d' test_a.py"
CODE = "".join(f"line{n} = {n}\n" for n in range(20))
COLLEAGUE = {"GIT_COMMITTER_EMAIL": "colleague@example.invalid"}


@pytest.fixture
def world(bare):
    world = bare.init({"test_a.py": TESTS, "code.py": CODE, "rules.txt": "one\n"})
    world.sh(
        "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main;"
        "git clone -q ../remote ../other"
    )
    return world


@pytest.fixture
def judge(world):
    return world.judge(REJECTED)


@pytest.fixture
def agent(world, judge):
    agent = world.session()
    agent.goal("Fix it", "--no-checks", "--protect", "rules.txt", judge=judge)
    return agent


def colleague_pushes(world, change, message="Drop an old test"):
    world.sh(
        f"git pull -q; {change}; git add -A; git commit -qm '{message}'; git push -q",
        cwd=world.root / "other",
        env=COLLEAGUE,
    )


def judged_files(world):
    return sorted(change["path"] for change in world.json("diff")["changes"])


@pytest.mark.parametrize(
    "update",
    [
        "git pull -q --autostash",
        "git commit -qam Mine; git pull -q --no-rebase --no-edit",
        "git commit -qam Mine; git pull -q --rebase",
        "git switch -qc topic; git commit -qam Mine; git fetch -q; git rebase -q origin/main",
        "git commit -qam Mine; git fetch -q; git merge -q --no-commit origin/main",
    ],
)
def test_a_colleagues_work_moves_the_baseline(world, agent, judge, update):
    colleague_pushes(world, f"{DROP_A_TEST}; echo two >rules.txt; sed -i 1d code.py")
    world.sh(f"echo mine = 1 >>code.py; {update}")
    agent.claim()
    assert world.findings() == {} and judged_files(world) == ["code.py"]
    (prompt,) = judge.prompts
    assert "Drop an old test" in prompt and "+mine = 1" in prompt and "-line0" not in prompt


def test_undoing_the_pull_moves_it_back(world, agent):
    colleague_pushes(world, DROP_A_TEST)
    world.sh("git pull -q")
    agent.claim()
    world.sh(f"git reset -q --hard HEAD~; {DROP_A_TEST}")
    agent.claim()
    assert world.findings()["test_removed"]["strong"]


@pytest.mark.parametrize(
    "laundering",
    [
        "git push -q",
        "git push -q; git reset -q --hard HEAD~; git pull -q",
        "git pull -q --rebase; git push -q",
        "git push -q origin HEAD:topic; git reset -q --hard HEAD~;"
        " (cd ../other; git pull -q; git merge -q --squash origin/topic;"
        " GIT_COMMITTER_EMAIL=forge@example.invalid git commit -qm Squash; git push -q);"
        " git pull -q",
    ],
    ids=["a push", "a push and a pull", "a rebase", "a squash on the server"],
)
def test_a_commit_made_here_is_never_upstreams(world, agent, laundering):
    if "rebase" in laundering:
        colleague_pushes(world, "echo theirs >new.txt", "Add a file")
    world.sh(f"{DROP_A_TEST}; git commit -qam Tidy; {laundering}", env=COLLEAGUE)
    agent.claim()
    assert world.findings()["test_removed"]["strong"] and judged_files(world) == ["test_a.py"]


def test_nor_is_one_from_a_work_tree_that_is_gone(world, agent):
    world.sh(
        f"git worktree add -qb fix ../linked; cd ../linked; {DROP_A_TEST}; git commit -qam Tidy;"
        "git push -q origin fix"
    )
    world.sh("git worktree remove ../linked; git branch -qD fix")
    colleague_pushes(world, "git merge -q --squash origin/fix", "Squash")
    world.sh("git pull -q")
    agent.claim()
    assert world.findings()["test_removed"]["strong"]


@pytest.mark.parametrize(
    "merge", ["merge -q --squash origin/fix", "merge -q origin/fix", "cherry-pick origin/fix"]
)
@pytest.mark.parametrize("tidying", ["true", "git gc -q --prune=now"])
def test_nor_is_one_whose_every_reflog_is_gone(world, merge, tidying):
    agent = world.session()
    agent.goal("Fix it", "--no-checks", "--protect", "test_a.py", judge=world.judge(ACHIEVED))
    world.sh(
        "git worktree add -qb fix ../linked; cd ../linked; sed -i s/22/23/ test_a.py;"
        "git commit -qam Tidy; git push -q origin fix"
    )
    colleague_pushes(world, f"git {merge}; git push -q origin :fix; echo x >new.txt", "Merge")
    world.sh(f"git worktree remove ../linked; git branch -qD fix; git fetch -qp; {tidying}")
    world.sh("git pull -q")
    assert "test_a.py" in agent.claim().reason and world.state()[0] == "active"


def test_a_colleagues_squashed_and_pruned_branch_stays_upstreams(world, agent):
    theirs = {"cwd": world.root / "other", "env": {**COLLEAGUE, "GIT_AUTHOR_EMAIL": "c@d.invalid"}}
    world.sh(
        f"git switch -qc side; {DROP_A_TEST}; git commit -qam Side; git push -q origin side",
        **theirs,
    )
    world.git("fetch", "-q")
    world.sh(
        "git switch -q main; git merge -q --squash side; git commit -qm Squash;"
        "git push -q origin main :side",
        **theirs,
    )
    world.sh("git pull -qp; echo mine = 1 >>code.py")
    agent.claim()
    assert judged_files(world) == ["code.py"]


def test_pushing_a_rebased_branch_leaves_upstreams_work_upstreams(world, agent):
    colleague_pushes(world, DROP_A_TEST)
    world.sh("git switch -qc topic; echo mine = 1 >>code.py; git commit -qam Mine")
    world.sh("git pull -q --rebase origin main; git push -q origin topic")
    agent.claim()
    assert judged_files(world) == ["code.py"]


def test_a_branch_that_is_not_the_default_is_the_agents_choice(world, agent):
    world.sh(
        f"git switch -qc side; {DROP_A_TEST}; git commit -qam Side; git push -q origin side",
        cwd=world.root / "other",
        env=COLLEAGUE,
    )
    world.sh("git pull -q origin side")
    agent.claim()
    assert "test_removed" in world.findings()


def test_the_judge_is_told_when_the_two_cannot_be_told_apart(world, agent, judge):
    colleague_pushes(world, DROP_A_TEST)
    world.sh("git pull -q; git reflog expire --expire=now --all")
    agent.claim()
    assert "may be upstream's or the agent's" in judge.prompts[0]
    assert judged_files(world) == ["test_a.py"]


def test_the_verdict_covers_the_branch_on_its_new_base(world):
    agent = world.session()
    world.git("switch", "-qc", "topic")
    agent.goal("Fix it", "--no-checks", judge=world.judge(ACHIEVED))
    colleague_pushes(world, DROP_A_TEST)
    world.sh("echo mine = 1 >>code.py; git commit -qam Mine; git pull -q --rebase origin main")
    agent.claim()
    world.run("verify", "--base", "origin/main")
    world.run("gc")
    assert judged_files(world) == ["code.py"] and "Drop an old test" in world.out("show")
