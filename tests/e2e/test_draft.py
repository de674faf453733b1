"""`goalctl plan OBJECTIVE`: a judge's program drafts a plan."""

import json
import shlex

import pytest

from support.world import HAS_OVERLAYS, Shell

PLAN = """# Round prices

Run it so:

```sh
# from the root
make test
```

## Acceptance criteria

- [ ] **R1**: A half rounds up
- [ ] **R2**: `price(0)` is 0

## Out of scope

- Currencies

## Open questions

1. Does 2.5 give 2 or 3?

   Assumed in R1: 3.
"""


def printing(text):
    return f"printf %s {shlex.quote(text)}"


def test_a_draft_can_be_read_as_a_plan_and_nothing_else_is_written(world):
    judge, before = world.judge(PLAN), world.users_state()
    done = world.run("plan", "--judge", judge.spec, "-", stdin="Round {{root}} \033[2J")
    assert done.stdout == PLAN and "2 criteria and 1 open question\n" in done.stderr
    assert "Round {{root}} \\x1b[2J" in judge.prompts[0] and str(world.repo) in judge.prompts[0]
    assert world.users_state() == before and not world.ledger.parent.exists()

    env = {"GOALCTL_JUDGE": judge.spec}
    done = world.run("plan", "--output", "new/my plan.md", "Round", "prices", env=env)
    assert not done.stdout and world.read("new/my plan.md") == PLAN
    assert "`goalctl start --plan 'new/my plan.md'`" in done.stderr
    read = world.json("plan", "--read", "new/my plan.md")["criteria"]
    assert [criterion["id"] for criterion in read] == ["R1", "R2"]


def test_only_the_plan_is_kept_of_a_reply(world):
    replies = [
        f"<think>\n# Draft\n## Acceptance criteria\n- [ ] No\n</think>\n{PLAN}",
        f"I read it.\n\n# Notes\n\n- [ ] Mine\n\n{PLAN}\nShall I go on?\n",
        f"Here it is:\n\n```markdown\n{PLAN}```\n\nNext:\n- [ ] Edit it\n```sh\nls\n```\n",
        f"````\n{PLAN}\n````",
        f"{PLAN}\n---\n\nTell me what to change.",
        "\ufeff" + PLAN.replace("\n", "\r\n").replace("half", "\033[1mha\alf\033[0m"),
    ]
    judge = world.judge(*replies)
    for reply in replies:
        assert world.out("plan", "--judge", judge.spec, "Round") == PLAN, reply
    none = PLAN[: PLAN.index("1. Does")] + "None.\n"
    done = world.run("plan", "--judge", world.judge(none + "\nGood luck!").spec, "Round")
    assert done.stdout == none and "0 open questions" in done.stderr


def test_what_can_be_refused_is_refused_before_the_model_is_asked(world):
    judge = world.judge(PLAN)
    (world.repo / "link").symlink_to("absent")
    for words, code, cause in [
        (["--output", "a.txt", "Round"], 1, "exists already"),
        (["--output", "link", "Round"], 1, "exists already"),
        (["--output", "a.txt/plan.md", "Round"], 1, "Not a directory"),
        (["--judge-timeout", "soon", "Round"], 2, "judge-timeout"),
        (["--json", "Round"], 2, "--read"),
        ([" "], 2, "needs an objective"),
    ]:
        assert cause in world.fails("plan", "--judge", judge.spec, *words, code=code)
    assert not judge.prompts and world.read("a.txt") == "one\n"
    assert "no model" in world.fails("plan", "--judge", "checks", "Round")
    assert "none of devin, claude and codex" in world.fails("plan", "Round")


def test_no_reply_is_lost(world):
    path = world.home / "plan.md"
    for step, kept, cause in [
        ("I cannot \033[2Jsay.", "I cannot \\x1b[2Jsay.\n", "no criteria"),
        (PLAN.replace("R2", "R1"), PLAN.replace("R2", "R1"), "duplicate"),
        ("<think>\n" + PLAN, "<think>\n" + PLAN, "reasoning"),
        (Shell(f"{printing(PLAN)}; exit 3"), PLAN, "status 3"),
        (Shell(f"{printing(PLAN)}; echo mine >~/plan.md"), PLAN, "File exists"),
    ]:
        assert not path.exists()
        done = world.run("plan", "--judge", world.judge(step).spec, "--output", path, "Go", code=1)
        assert done.stdout == kept and cause in done.stderr and "on stdout" in done.stderr
    assert path.read_text() == "mine\n"


@pytest.mark.skipif(not HAS_OVERLAYS, reason="needs bubblewrap")
def test_the_project_is_read_only_though_it_has_no_ledger(world):
    before = world.users_state()
    judge = world.judge(Shell(f"echo x >a.txt; echo x >>.git/config; {printing(PLAN)}"))
    assert world.out("plan", "--judge", judge.spec, "Round") == PLAN
    assert world.users_state() == before


def test_an_installed_judge_drafts_with_the_means_of_a_verdict(world):
    events = [
        {"type": "thread.started"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": PLAN}},
    ]
    outputs = {
        "codex": ("\n".join(map(json.dumps, events)), "-s read-only"),
        "claude": (json.dumps({"type": "result", "result": PLAN}), "--tools Read,Grep,Glob"),
    }
    for name, (output, restriction) in outputs.items():
        world.program_in_bin(name, f'echo "$@" >~/arguments; {printing(output)}')
        done = world.run("plan", "--judge-model", "large", "Round")
        assert done.stdout == PLAN and f"asking {name} " in done.stderr
        arguments = (world.home / "arguments").read_text()
        assert restriction in arguments and arguments.endswith(" large\n")
    world.install_devin(reply=PLAN)
    done = world.run("plan", "Round")
    assert done.stdout == PLAN and "asking devin " in done.stderr
