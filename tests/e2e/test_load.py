"""32 sessions over 4 work trees of one repository, while git commits and collects garbage."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

SESSIONS, WORK_TREES = 32, 4
EVENTS = int(os.environ.get("GOALCTL_TEST_EVENTS", 200))


def work(world, folder, name):
    agent = world.session(name, folder)
    agent.goal(name, "--stall-no-progress", "0", "--no-checks")
    for n in range(1, EVENTS):
        if n % 20 == 0:
            world.write(folder / f"{name}.txt", f"{n}\n")
            reply = agent.stop(f"{name} {n}")
            assert (
                reply.blocked and f"<objective>\n{name}\n" in reply.reason and not reply.stderr
            ), reply
            continue
        reply = (
            agent.prompt(f"{name} {n}")
            if n % 20 == 5
            else agent.tool(f"pytest {name} {n}" if n % 20 == 10 else "ls")
        )
        assert not reply.json and not reply.stderr, reply


def use_git(world, folders, is_over):
    while not is_over.is_set():
        for folder in folders:
            world.call(["sh", "-c", "git add -A && git commit -qm Work"], cwd=folder, code=None)
        world.git("gc", "-q", "--prune=now")


def test_no_event_is_lost_or_misattributed(world):
    folders = [world.root / f"tree{n}" for n in range(WORK_TREES)]
    for folder in folders:
        world.git("worktree", "add", "-q", folder)
    is_over = threading.Event()
    with ThreadPoolExecutor(SESSIONS + 1) as pool:
        git = pool.submit(use_git, world, folders, is_over)
        try:
            list(pool.map(lambda n: work(world, folders[n % WORK_TREES], f"s{n}"), range(SESSIONS)))
        finally:
            is_over.set()
        git.result()

    goals = world.sql("SELECT id, objective, root FROM goal")
    assert len(goals) == SESSIONS and world.sql("PRAGMA integrity_check") == [("ok",)]
    for goal, name, root in goals:

        def column(query):
            return [value for (value,) in world.sql(f"{query} goal = {goal} ORDER BY rowid")]

        assert root == str(folders[int(name[1:]) % WORK_TREES]) and column(
            "SELECT session FROM owner WHERE"
        ) == [name]
        assert column("SELECT last_message FROM iteration WHERE n AND") == [
            f"{name} {n}" for n in range(20, EVENTS, 20)
        ]
        assert column("SELECT text FROM message WHERE") == [
            f"{name} {n}" for n in range(5, EVENTS, 20)
        ]
        assert column("SELECT command FROM run WHERE") == [
            f"pytest {name} {n}" for n in range(10, EVENTS, 20)
        ]
        assert column("SELECT tool_calls FROM activity WHERE") == [18]
    trees = "".join(
        f"{tree}\n"
        for (tree,) in world.sql("SELECT tree FROM iteration UNION SELECT tree FROM run")
    )
    world.in_store("rev-list", "--objects", "--missing=error", "--stdin", stdin=trees)
