"""A team's pull request from its first goal to its merge."""

import json
import re

import pytest

from support.signing import make_key, signs
from support.world import ACHIEVED, REJECTED, Shell

FORMATTER = """#!/bin/sh
for file in $(git diff --cached --name-only --diff-filter=d); do
    sed 's/ *$//' "$file" >.git/formatted; cat .git/formatted >"$file"; git add "$file"
done
"""


@pytest.fixture
def world(bare):
    """A clone of a bare remote, on a branch. Its judge objects if the test is gone."""
    bare.init({"test.sh": "true\n", ".devin/goal.json": '{"checks": ["test -d .devin"]}'})
    (bare.bin / "goalctl").symlink_to(bare.program)
    bare.sh(
        "git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q;"
        "git clone -q ../remote ../colleague; git checkout -qb topic"
    )
    judge = bare.judge(Shell(f"test -f test.sh && printf '{ACHIEVED}' || printf '{REJECTED}'"))
    bare.write(bare.home / ".config/goalctl/config.json", json.dumps({"judge": judge.spec}))
    return bare


def gate(world, *options, **where):
    return world.json("verify", "--base", "origin/main", *options, code=None, **where)


def mend(world, cause, *options, key="", code=0, **where):
    """The gate refuses for this cause. Runs the command that it names, and gives that."""
    result = gate(world, *options, **where)
    assert not result["verified"] and cause in json.dumps(result)
    command = re.findall("`(.*?)`", result["cure"])[-1]
    world.sh(command.replace("KEY", f"'{key}'"), code=code, **where)
    assert gate(world, *options, **where)["verified"] == (code == 0)
    return command


def achieve(world, name, text):
    agent = world.session()
    agent.goal(f"Write {name}")
    world.write(name, text)
    assert not agent.claim().blocked
    world.commit(f"Add {name}")


@signs
def test_a_week_of_a_pull_request(world):
    world.write(".git/hooks/pre-commit", FORMATTER, 0o755)

    # The formatter touches the first goal's work as it is committed.
    achieve(world, "lexer", "untidy  \n")
    assert "review --goal g1" in mend(world, "they differ in lexer")

    # A second goal is stacked on it.
    achieve(world, "parser", "tidy\n")
    assert mend(world, "no verdict covers 1 commit") == "goalctl notes export"
    assert [link["objective"] for link in gate(world)["chain"]] == ["Write lexer", "Write parser"]

    # Main moves, which harms nothing until the branch is rebased onto it.
    world.sh("cd ../colleague; touch docs; git add .; git commit -qm Docs; git push -q")
    world.git("fetch", "-q")
    assert gate(world)["verified"]
    world.git("rebase", "-q", "origin/main")
    mend(world, "a judged change on a new base")

    # A reviewer asks for a fix-up.
    world.sh("echo better >parser; git commit -qa --fixup HEAD")
    mend(world, "fixup! Add parser")

    # A test is deleted outside any goal, and a trivial goal comes after.
    good = world.git("rev-parse", "HEAD")
    world.sh("git rm -q test.sh; git commit -qm 'Drop the test'")
    agent = world.session()
    agent.goal("Fix a typo", judge=world.judge(ACHIEVED))
    world.write("lexer", "tidy\n")
    world.commit("Fix a typo")
    agent.claim()
    world.run("verify")
    assert [gap["subject"] for gap in gate(world)["uncovered"]] == ["Drop the test"]
    mend(world, "Drop the test", code=1)
    world.run("verify", code=1)

    # Both are dropped, and the rest is squashed.
    world.sh(f"git reset -q --hard {good}; git reset -q --soft origin/main; git commit -qm Parse")
    assert gate(world)["verified"]
    world.sh("git push -q origin topic; goalctl notes push")

    # CI takes no developer's word, and signs its own verdict.
    key, signers = make_key(world, "ci")
    ci = world.root / "ci"
    world.sh("git clone -q ../remote ../ci; git -C ../ci checkout -q --detach origin/topic")
    assert "notes fetch" in gate(world, cwd=ci)["cure"]
    world.run("notes", "fetch", cwd=ci)
    assert gate(world, cwd=ci)["verified"]
    assert "--sign KEY" in mend(world, "not signed", "--signers", signers, key=key, cwd=ci)
    world.run("notes", "push", cwd=ci)

    # The colleague merges it, and anyone can see who vouched for it.
    world.repo = world.root / "colleague"
    world.sh("git fetch -q; git merge -q --no-ff -m Merge origin/topic; goalctl notes fetch")
    (link,) = gate(world, "--signers", signers, "--require-model")["chain"]
    assert (link["objective"], link["signer"]) == ("Parse", "ci@example.invalid")


@signs
def test_a_key_may_be_listed_for_git_and_again_for_verdicts(world):
    key, signers = make_key(world, "ci")
    public = signers.read_text().partition(" ")[2]
    achieve(world, "lexer", "tidy\n")
    world.run("notes", "export", "--sign", key)
    others = f'# off {public}dev namespaces="git" {public}old valid-before="20200101" {public}'
    world.write(signers, others)
    assert not gate(world, "--signers", signers)["verified"]
    world.write(signers, f'{others}ci namespaces="file,goal*" {public}')
    assert [link["signer"] for link in gate(world, "--signers", signers)["chain"]] == ["ci"]
