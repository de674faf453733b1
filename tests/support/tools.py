"""The PATH that tests run with: links to this machine's programs, less any agent."""

import os
from pathlib import Path

AGENTS = {"devin", "claude", "codex", "goalctl"}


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
