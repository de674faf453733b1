"""Waits for a test runner to be imported, and only then loads python_reporter.py."""

import sys

TYPE_CHECKING = False  # importing typing would slow every Python down
if TYPE_CHECKING:
    from typing import Any

    FOLDER = ""  # given by sitecustomize.py

WATCHED = ("_pytest.config", "unittest.runner", "tox")
reporter: "dict[str, Any]" = {"__name__": "goalctl", "FOLDER": FOLDER}


def attach(module: "Any") -> None:
    try:
        if "ATTACH" not in reporter:
            with open(FOLDER + "/python_reporter.py", "rb") as file:
                exec(compile(file.read(), "<goalctl>", "exec"), reporter)
        reporter["ATTACH"][module.__name__](module)
    except Exception:
        pass  # the console is read instead


class Watcher:
    goalctl = True

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in WATCHED:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name, path, target)
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None
        loader: "Any" = spec.loader

        def exec_module(module: "Any") -> None:
            del loader.exec_module
            loader.exec_module(module)
            attach(module)

        loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, Watcher())
