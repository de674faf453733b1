"""In a goal's own work tree: whatever would be imported from the user's checkout, as through an
editable install in a virtualenv outside it, is imported from the work tree."""

import os
import sys

TYPE_CHECKING = False  # importing typing would slow every Python down
if TYPE_CHECKING:
    from typing import Any

CHECKOUT = os.environ.get("GOALCTL_CHECKOUT", "") + "/"
TREE = os.environ.get("GOALCTL_WORK_TREE", "") + "/"
real_paths: "dict[str, str]" = {}


def moved(path: "Any") -> "Any":
    if not isinstance(path, str) or not os.path.isabs(path):
        return path
    if path not in real_paths:
        real_paths[path] = os.path.realpath(path) + "/"
    real = real_paths[path]
    if not real.startswith(CHECKOUT) or real.startswith(TREE):
        return path
    return real.replace(CHECKOUT, TREE, 1)[:-1]


class Redirector:
    """Asks the other finders, since an install may have brought its own."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        folders = path and [moved(folder) for folder in path]
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            find = getattr(finder, "find_spec", None)
            spec = find and find(name, folders, target)
            if spec:
                return self.relocated(spec)
        return None

    def relocated(self, spec: "Any") -> "Any":
        if not spec.has_location:
            return spec
        folder, name = os.path.split(spec.origin)
        if moved(folder) == folder:
            return spec
        from importlib.util import spec_from_file_location

        file = os.path.join(moved(folder), name)
        if not os.path.exists(file):
            raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        return spec_from_file_location(spec.name, file)


def move_tables() -> None:
    """setuptools' finder looks before it answers, and a check may find the checkout empty."""
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({key: moved(path) for key, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)


def add_missing_paths() -> None:
    """site leaves out the line of a .pth file whose folder is not there."""
    for folder in [path for path in sys.path if str(path).endswith("-packages")]:
        try:
            for name in sorted(n for n in os.listdir(folder) if n.endswith(".pth")):
                with open(os.path.join(folder, name), "rb") as file:
                    lines = [os.fsdecode(line).rstrip() for line in file]
                for line in lines:
                    path = line if line.startswith(("#", "import")) else os.path.join(folder, line)
                    if moved(path) != path and moved(path) not in sys.path:
                        sys.path.append(moved(path))
        except OSError:
            pass


if "/" not in (CHECKOUT, TREE):
    sys.path[:] = map(moved, sys.path)
    add_missing_paths()
    move_tables()
    sys.meta_path.insert(0, Redirector())
