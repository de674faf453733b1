"""The PATH that tests run with: links to this machine's programs, less any agent."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

AGENTS = {"devin", "claude", "codex", "goalctl"}
# With a scratch HOME, rustup's programs would not find their toolchain.
RUSTUP = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
# A version manager may put these on PATH with nothing behind them.
PROBES = {"go": "version", "java": "-version"} | dict.fromkeys(
    ("cargo", "node", "npm", "ruby", "php", "phpunit", "python3", "pytest"), "--version"
)


@functools.cache
def why_unusable(program):
    """None if tests can run that program."""
    path = os.environ["GOALCTL_TEST_PATH"]
    if not shutil.which(program, path=path):
        return f"{program} is not installed"
    if program not in PROBES:
        return None
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": path, "HOME": home, **RUSTUP}
        done = subprocess.run(
            [program, PROBES[program]], env=env, cwd=home, capture_output=True, text=True
        )
    said = done.stderr.strip().partition("\n")[0]
    return f"{program} is on PATH but cannot run: {said}" if done.returncode else None


def link_programs(folder):
    """Programs from GOALCTL_TEST_PREFER come first; those in GOALCTL_TEST_WITHOUT are left out."""
    left_out = AGENTS | set(os.environ.get("GOALCTL_TEST_WITHOUT", "").split())
    search = [
        os.environ.get("GOALCTL_TEST_PREFER", ""),
        "/usr/bin",
        "/bin",
        *os.environ["PATH"].split(":"),
    ]
    seen = set(left_out)
    for source in map(Path, filter(None, search)):
        for program in (
            source.iterdir() if os.access(source, os.R_OK | os.X_OK) and source.is_dir() else []
        ):
            if program.name not in seen:
                seen.add(program.name)
                (folder / program.name).symlink_to(program.absolute())
    os.environ["GOALCTL_TEST_PATH"] = str(folder)
