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


def test_a_migration_keeps_every_row_and_gives_findings_their_strength(bare):
    with tarfile.open(RELEASES[0]) as files:
        files.extractall(bare.repo)
    tables = [name for (name,) in bare.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
    before = {table: bare.sql(f"SELECT * FROM {table}") for table in tables}
    refusals = bare.sql("SELECT goal, n, evidence FROM verdict WHERE judge = 'gate'")
    before["verdict"] = bare.sql("SELECT * FROM verdict WHERE judge != 'gate'")
    bare.run("status")
    assert refusals and refusals == bare.sql(
        "SELECT goal, n, detail FROM condition WHERE kind = 'gate'"
    )
    assert bare.sql("PRAGMA user_version") == [(3,)]
    for table, rows in before.items():
        after = bare.sql(f"SELECT * FROM {table}")
        assert [new[: len(old)] for new, old in zip(after, rows, strict=True)] == rows
    assert set(bare.sql("SELECT kind FROM finding WHERE strong")) >= {("test_skipped",)}


@pytest.mark.unprivileged
def test_an_older_ledger_that_cannot_be_written_can_still_be_read(bare):
    with tarfile.open(RELEASES[0]) as files:
        files.extractall(bare.repo)
    bare.sh("chmod -R a-w .git/goal")
    assert bare.goal()["state"] == "complete" and len(bare.iterations()) > 3
