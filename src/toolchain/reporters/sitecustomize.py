"""Every Python of a check imports this, from PYTHONPATH. It starts python_watch.py, and makes way
for the sitecustomize that it hides. Any version of Python can read it."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _folder]
# This spelling stands for an empty PYTHONPATH, which in "src:$PYTHONPATH" names the current folder.
if _folder + "/." in _entries and len(_entries) > 1 and os.getcwd() not in sys.path:
    sys.path.append(os.getcwd())

# Where one goalctl checks another, the inner one's folder comes first, and has begun to watch.
if sys.version_info >= (3, 7) and not any(hasattr(_f, "goalctl") for _f in sys.meta_path):
    try:
        # Code that has no file is counted by no tool for coverage.
        with open(os.path.join(_folder, "python_watch.py"), "rb") as _file:
            exec(
                compile(_file.read(), "<goalctl>", "exec"),
                {"__name__": "goalctl", "FOLDER": _folder},
            )
    except OSError:
        pass

_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as _error:
    if "sitecustomize" not in str(_error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
