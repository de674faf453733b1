"""What leaves goalctl: a child's environment, the signing key, and secrets in text."""

import shlex

import pytest

from support.world import ACHIEVED, MEANS, Shell

EVERY_MEANS = [name for name, is_there in MEANS.items() if is_there]


def names_in(text):
    return {line.split("=")[0] for line in text.splitlines()}


@pytest.mark.parametrize("means", EVERY_MEANS)
def test_a_review_in_a_hook_keeps_gits_variables_from_the_tests(world, means):
    suite = (
        'env | grep ^GIT_\ncd "$(mktemp -d)" && git init -q --bare bare && git init -q own\n'
        "cd own && git commit -q --allow-empty -m 'Made by a test'\n"
    )
    world.init({"test.sh": suite, "a.py": "x = 1\n"})
    linked, remote, judged = world.root / "linked", world.root / "remote", world.root / "judged"
    world.git("init", "-q", "--bare", remote)
    world.git("worktree", "add", "-q", "-b", "topic", linked)
    world.write(linked / "a.py", "x = 2\n")
    head = world.commit(cwd=linked)
    judge = world.judge(Shell(f"env >{judged}; printf %s {shlex.quote(ACHIEVED)}"))
    review = [str(world.program), "review", "--base", "main", "--check", "sh test.sh"]
    review += ["--scratch", means, "--judge", judge.spec]
    world.write(".git/hooks/pre-push", f"#!/bin/sh\nexec {shlex.join(review)}\n", 0o755)
    world.git("-c", "x.y=z", "push", "-q", remote, "topic", cwd=linked)

    assert world.git("rev-parse", "topic") == head
    assert world.git("config", "core.bare") == "false"
    assert "achieved" in world.git("notes", "--ref=goal", "show", head)
    runs = world.iterations(cwd=linked)[-1]["runs"]
    assert len(runs) > 1
    seen = names_in(judged.read_text())
    for n in range(len(runs)):
        seen |= names_in(world.out("show", "g1:1", "--output", n + 1, cwd=linked))
    assert "GIT_CONFIG_NOSYSTEM" in seen
    assert not seen & set(world.git("rev-parse", "--local-env-vars").split())


def test_no_child_of_a_run_inherits_a_repository_or_a_setting(world):
    world.init()
    hidden, seen = world.write(world.root / "hidden/more.txt").parent, world.root / "seen"
    seen.mkdir()
    judge = world.judge(Shell(f"env >{seen}/judge; printf %s {shlex.quote(ACHIEVED)}"))
    local = world.git("rev-parse", "--local-env-vars").split()
    env = {name: "/nowhere" for name in local if not name.startswith("GIT_CONFIG_")}
    env |= {"GIT_CONFIG_PARAMETERS": "'x.y=z'"}
    env |= {
        "GOALCTL_CHECKS": f"env >{seen}/check || true; ! grep -qvx x more.txt",
        "GOALCTL_JUDGE": judge.spec,
        "GOALCTL_JUDGE_MODEL": "large",
        "GOALCTL_NOTIFY": f"env >{seen}/notify",
        **({"GOALCTL_HIDDEN": str(hidden)} if EVERY_MEANS else {}),
    }
    world.run("run", "--agent", f"cmd:env >{seen}/agent; echo two >a.txt", "Say two", env=env)
    inherited = {path.name: names_in(path.read_text()) & set(env) for path in seen.iterdir()}
    assert inherited == {
        "agent": set(),
        "check": set(),
        "judge": {"GOALCTL_JUDGE_MODEL"},
        "notify": set(),
    }
