"""Reading the experiments of a goal's last claim."""


def last_runs(world, view):
    return [run for run in world.iterations()[-1]["runs"] if run["view"] == view]


def old_tests(world):
    """What the old tests showed: "pass", "masked_failure" or "inconclusive: WHY"."""
    assert last_runs(world, "submitted")[0]["exit"] == 0, world.out("show", "--output", "1")
    (run,) = last_runs(world, "old_tests")
    is_accused = "masked_failure" in world.findings()
    assert is_accused == (not run["inconclusive"] and run["exit"] != 0), run
    if run["inconclusive"]:
        return f"inconclusive: {run['remark']}"
    return "masked_failure" if is_accused else "pass"


def leftovers(world):
    return sorted(path.name for path in (world.root / "tmp").glob("goalctl-scratch-*"))
