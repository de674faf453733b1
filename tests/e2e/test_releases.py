"""What each release stored must open whole in every later one.

fixtures/releases holds a repository from each, made by fixtures/record_release.py. Never change one.
"""

import json
import tarfile

import pytest

from support.world import SOURCE

RELEASES = sorted((SOURCE / "tests/fixtures/releases").glob("*.tar.gz"))


def holds(new, old):
    """Keys may have been added, and nothing else."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("archive", RELEASES, ids=lambda path: path.name)
def test_a_released_ledger_store_and_note_open_whole(bare, archive):
    with tarfile.open(archive) as files:
        files.extractall(bare.repo)
    recorded = json.loads(archive.with_suffix("").with_suffix(".json").read_text())
    for command, expected in recorded.items():
        actual = bare.out(*command.split()).replace(str(bare.repo), "/project")
        assert holds(json.loads(actual) if "--json" in command else actual, expected), command
    bare.run("restore", "g1:3")
    assert "skip 1" in bare.read("test_calc.sh")
    agent = bare.session("a later session")
    agent.prompt("/goal resume g2")
    assert not agent.stop().blocked and bare.state(2)[0] == "complete"  # its claim had been kept
