"""`goalctl plan --read` on files, folders and stdin. tests/unit/plan.c has the formats' details."""

import pytest

SPEC = "# Feature Specification: Carts\n## Requirements\n- **FR-001**: A cart is kept\n"
KIRO = "# Requirements Document\n### Requirement 2\n#### Acceptance Criteria\n1. It is kept\n"
TASKS = "- [x] T001 Write it\n"
DELTA = "## ADDED Requirements\n### Requirement: Errors\nSay why.\n### Requirement: {}\nDo it.\n"
CHANGE = {
    "proposal.md": "# Change: Carts\n## Acceptance criteria\n- no\n",
    "design.md": "## Goals / Non-Goals\n**Goals:**\n- Speed\n\n**Non-Goals:**\n- Coupons\n",
    "tasks.md": TASKS,
    "specs/web/cart/spec.md": DELTA.format("Show a cart"),
    "specs/api/spec.md": DELTA.format("Keep a cart"),
}
RALPH = '{"userStories": [{"id": "US-007", "acceptanceCriteria": ["a", "b"], "passes": true}]}'


def ids(world, *args, **options):
    return [each["id"] for each in world.json("plan", "--read", *args, **options)["criteria"]]


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"spec.md": SPEC, "tasks.md": TASKS, "checklists/requirements.md": TASKS}, ["FR-001"]),
        ({"Requirements.md": KIRO, "tasks.md": TASKS}, ["2.1"]),
        (CHANGE, ["api/Errors", "Keep a cart", "web/cart/Errors", "Show a cart"]),
        ({"prd.json": RALPH}, ["US-007.1", "US-007.2"]),
        ({"tasks.md": TASKS + "## Acceptance criteria\n- no\n"}, ["T001"]),
    ],
    ids=["spec-kit", "kiro", "openspec", "ralph", "tasks"],
)
def test_a_folder_gives_the_criteria_of_its_kind(world, files, expected):
    for name, text in files.items():
        world.write(f"plan/{name}", text)
    assert ids(world, "plan") == expected


def test_the_page_shows_what_is_picked_and_what_is_out_of_scope(world):
    for name, text in CHANGE.items():
        world.write(f"changes/carts/{name}", text)
    assert world.out("-C", "changes", "plan", "--read", "carts/", "--only", "keep*") == (
        "Carts (1 criterion)\n\nKeep a cart  Do it.\n\nOut of scope\n- Coupons\n"
    )


def test_a_pipe_is_read_and_its_text_stays_text(world):
    text = "- [ ] Run `$(touch ran)` \a\n- [ ] b\n## Open questions\n- Which?\n"
    for path in "-", "/dev/stdin":
        result = world.run("plan", "--read", path, "--only", "R1", stdin=text)
        assert "R1  Run `$(touch ran)` \\x07\n" in result.stdout and "R2" not in result.stdout
        assert "line 4: the plan has 1 open question" in result.stderr
    assert not (world.repo / "ran").exists()


def test_what_is_no_plan_is_named(world):
    world.write("notes/a.txt")
    assert "'gone.md': No such file" in world.fails("plan", "--read", "gone.md")
    assert "'notes' has no spec.md" in world.fails("plan", "--read", "notes")
    assert "`goalctl plan OBJECTIVE`" in world.fails("plan", "--read", "notes/a.txt")
    assert "quote a glob" in world.fails("plan", "--read", "-", "--only", "a", "b", code=2)
