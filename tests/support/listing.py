"""The tests that goalctl lists for a check."""

import json
import shutil

from support.world import SOURCE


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
        self.tests = tests and sorted(
            ((t["id"], t["file"], t["outcome"]) for t in tests),
            key=lambda test: (test[0], test[1] or "", test[2]),
        )


class Reported:
    """What the reporters write for `line`, with what a stored list leaves out."""

    def __init__(self, world, files, line, only=None):
        folder = shutil.copytree(SOURCE / "src/toolchain/reporters", world.root / "reporters")
        results = world.write(folder / "results", "")
        for path, content in files.items():
            world.write(path, content)
        if only is not None:
            world.write(folder / "only", "".join(f"{world.repo / path}\n" for path in only))
        env = {
            "PYTHONPATH": str(folder),
            "RUBYOPT": f"-r{folder}/ruby_reporter.rb",
            "PHP_INI_SCAN_DIR": f":{folder}",
            "PHP_GOALCTL_REPORTER": f"{folder}/php_reporter.php",
        }
        self.exit = world.call(["sh", "-c", line], env=env, code=None).returncode
        begin, *tests, end = map(json.loads, results.read_text().splitlines())
        assert begin["begin"] and end["end"]
        self.stopped = end["stopped"]
        self.ids = sorted(test["id"] for test in tests)
        self.kinds = {
            t["id"]: kind for t in tests for kind in ("doctest", "unloaded") if t.get(kind)
        }
