"""The tests that goalctl lists for a check."""

import json


class Checked:
    """One run of `check` on a project of those files, with no experiment."""

    def __init__(self, world, files, check, *options, env=None):
        world.init(files)
        options = ("--judge", "checks", "--scratch", "none", "--check", check, *options)
        world.write("work.txt")
        world.run("review", *options, "Work", code=None, env=env)
        self.run = world.iterations()[-1]["runs"][0]
        self.output = world.out("show", "1", "--output", "1")
        told = world.run("show", "1", "--tests", "1", "--json", code=None)
        tests = json.loads(told.stdout)["tests"] if told.returncode == 0 else None
        self.tests = tests and sorted((t["id"], t["file"], t["outcome"]) for t in tests)
