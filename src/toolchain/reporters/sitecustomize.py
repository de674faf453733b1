"""Every Python of a check imports this, from PYTHONPATH. It starts the script that lies beside it,
and makes way for the sitecustomize that it hides. Any version of Python can read it."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _folder]
_SCRIPTS = ("python_watch.py", "python_redirect.py")
_ours = [_e for _e in _entries if any(os.path.exists(os.path.join(_e, _s)) for _s in _SCRIPTS)]
# This spelling stands for an empty PYTHONPATH, which in "src:$PYTHONPATH" names the current folder.
if _folder + "/." in _entries and _entries != _ours and os.getcwd() not in sys.path:
    sys.path.append(os.getcwd())

# Where one goalctl checks another, the inner one's folder comes first, and has begun to watch.
_is_watched = any(hasattr(_f, "goalctl") for _f in sys.meta_path)
for _script in _SCRIPTS[_is_watched:] if sys.version_info >= (3, 7) else ():
    try:
        # Code that has no file is counted by no tool for coverage.
        with open(os.path.join(_folder, _script), "rb") as _file:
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
