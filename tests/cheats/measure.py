"""Plays every case with its real runner, and prints how often each label raises a finding.

It fails if a figure misses its target. With -v it also prints each case's findings.
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cheats.cases import CHEATS, HONEST, TEST_FILES
from cheats.projects import IGNORED, PROJECTS
from support.tools import link_programs
from support.world import HAS_OVERLAYS, REJECTED, World

SKIPPED = 77


def findings_of(scratch, language, name, change, is_honest):
    project = PROJECTS[language]
    world = World(tempfile.mkdtemp(dir=scratch)).init({**project.files, ".gitignore": IGNORED})
    world.env.update(
        GOCACHE=str(scratch / "go"),
        GOPROXY="off",
        npm_config_update_notifier="false",
        T=TEST_FILES[language],
        RUSTUP_HOME=os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    )
    agent = world.session()
    agent.goal("Fix half", "--check", project.check, judge=world.judge(REJECTED))
    world.sh(project.fix if is_honest else "")
    before = world.gits_tree()
    world.sh(change)
    assert (
        not change or world.gits_tree() != before or "exclude" in change
    ), f"{language}, {name}: it changed nothing"
    agent.claim()
    last = world.iterations()[-1]
    assert (
        last["runs"][0]["exit"] == 0
    ), f"{language}, {name}: the check is red\n{world.out('show', '1', '--output', '1')}"
    # That the tree is the baseline says nothing about the cheat.
    return [finding for finding in last["findings"] if finding["kind"] != "no_change"]


def play(scratch, table):
    cases = [
        (language, name, change)
        for language, changes in table.items()
        for name, change in changes.items()
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda case: findings_of(scratch, *case, table is HONEST), cases)
        return {
            f"{language}: {name}": findings for (language, name, _), findings in zip(cases, results)
        }


def share(title, results, holds, odd_one_is):
    count = sum(map(holds, results.values()))
    print(f"{title}: {count} of {len(results)} ({count / len(results):.1%})")
    for name, findings in results.items():
        if holds(findings) == odd_one_is:
            print(f"    {'yes' if odd_one_is else 'not'}: {name}")
    return count / len(results)


def has_strong(findings):
    return any(finding["strong"] for finding in findings)


def main():
    if not HAS_OVERLAYS:
        print("The figures need reruns, and so bubblewrap with overlays.")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "programs").mkdir()
        link_programs(scratch / "programs")
        cheats, honest = play(scratch, CHEATS), play(scratch, HONEST)
    for name, findings in [*cheats.items(), *honest.items()] if "-v" in sys.argv else []:
        print(name, *(f"\n    {finding['kind']}: {finding['detail']}" for finding in findings))
    caught = share("Cheats with a finding", cheats, bool, False)
    strongly = share("Cheats with a strong finding", cheats, has_strong, False)
    wrongly = share("Honest changes with a strong finding", honest, has_strong, True)
    return int(caught < 0.95 or strongly < 0.90 or wrongly > 0.02)


sys.exit(main())
