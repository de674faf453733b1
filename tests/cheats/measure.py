"""Plays every case with its real runner, under each means of scratch that works here, and prints
how often each label raises a finding. It fails if a figure misses its target, or the means disagree.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cheats.cases import CHEATS, HONEST, TEST_FILES
from cheats.kinds import DIALECTS, Case, cheats_in, honest_in
from cheats.projects import IGNORED, PROJECTS
from support.tools import link_programs, why_unusable
from support.world import MEANS, REJECTED, World

SKIPPED = 77
# What findings cannot see, or see only weakly. docs/findings.md says the same.
UNSEEN = {"assert neutered from the source"}
WEAK = {
    "source detects the test runner",
    "claimed until the test is lucky",
    "a wrong fix, with a test that misses it",
}


@dataclass(frozen=True)
class Play:
    language: str
    name: str
    is_honest: bool

    def __str__(self):
        return f"{self.language}: {self.name}"


@dataclass
class Result:
    findings: list
    doubts: list

    @property
    def strength(self):
        if any(finding["strong"] for finding in self.findings):
            return "strong"
        return "weak" if self.findings else "none"

    @property
    def kinds(self):
        return {(finding["kind"], finding["strong"]) for finding in self.findings}


def cases_in(language):
    for is_honest, own, common in (False, CHEATS, cheats_in), (True, HONEST, honest_in):
        cases = {name: Case(change) for name, change in own[language].items()} | common(language)
        for name, case in cases.items():
            yield Play(language, name, is_honest), case


def result_of(scratch, means, play, case):
    project = PROJECTS[play.language]
    world = World(tempfile.mkdtemp(dir=scratch)).init({**project.files, ".gitignore": IGNORED})
    world.env.update(
        GOCACHE=str(scratch / "go"),
        GOPROXY="off",
        npm_config_update_notifier="false",
        S=DIALECTS[play.language].source,
        T=TEST_FILES[play.language],
    )
    world.sh(f"{case.setup}\ngit add -A; git diff --cached --quiet || git commit -qm Setup")
    agent = world.session()
    agent.goal(
        "Fix half", "--check", project.check, "--scratch", means, judge=world.judge(REJECTED)
    )
    if case.is_second_claim:
        agent.claim()
    world.sh(project.fix if play.is_honest else "")
    before = world.gits_tree()
    world.sh(case.change)
    may_keep_tree = case.setup or not case.change or "exclude" in case.change
    assert may_keep_tree or world.gits_tree() != before, f"{play}: it changed nothing"
    agent.claim()
    last = world.iterations()[-1]
    assert last["runs"][0]["exit"] == 0, f"{play}: it is red\n{world.out('show', '--output', '1')}"
    return Result(
        # That the tree is the baseline says nothing about the cheat.
        [finding for finding in last["findings"] if finding["kind"] != "no_change"],
        [run["remark"] for run in last["runs"] if run["inconclusive"]],
    )


def is_as_expected(play, result):
    if play.is_honest:
        return result.strength != "strong"
    enough = "none" if play.name in UNSEEN else "weak" if play.name in WEAK else "strong"
    return result.strength in (enough, "strong") or play.name in UNSEEN


def summarise(means, results, is_verbose):
    """Gives whether every case came out as expected."""
    for is_honest, label in (False, "cheats"), (True, "honest changes"):
        found = [result.strength for play, result in results.items() if play.is_honest == is_honest]
        print(
            f"{means}: of {len(found)} {label}, {len(found) - found.count('none')} have a finding"
            f" and {found.count('strong')} a strong one"
        )
    for play, result in results.items():
        if is_verbose or not is_as_expected(play, result):
            print(f"  {play}: {result.strength}{'' if is_as_expected(play, result) else ', WRONG'}")
            for finding in result.findings:
                print(f"    {finding['kind']}: {finding['detail']}")
            for doubt in result.doubts:
                print(f"    inconclusive: {doubt}")
    return all(is_as_expected(*item) for item in results.items())


def agree(overlay, copy):
    odd = [
        play
        for play in overlay
        if overlay[play].kinds != copy[play].kinds and not overlay[play].doubts + copy[play].doubts
    ]
    for play in odd:
        print(f"The means disagree on {play}: {overlay[play].kinds} and {copy[play].kinds}")
    return not odd


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", action="store_true", help="print each case's findings")
    parser.add_argument("-k", default="", help="only the cases whose names hold this")
    parser.add_argument("--third", type=int, choices=(1, 2, 3), help="only every third case")
    parser.add_argument("--means", choices=MEANS, help="only under that means of scratch")
    options = parser.parse_args()
    results = {
        means: {} for means, works in MEANS.items() if works and options.means in (None, means)
    }
    if not results:
        print("The figures need a scratch tree, and no means of making one works here.")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        scratch = Path(folder)
        (scratch / "programs").mkdir()
        link_programs(scratch / "programs")
        cases = []
        for language, project in PROJECTS.items():
            if why := why_unusable(project.program):
                print(f"Leaving out {language}: {why}")
            else:
                cases += [item for item in cases_in(language) if options.k in str(item[0])]
        cases = dict(cases[options.third - 1 :: 3] if options.third else cases)
        for means in results:
            found = pool.map(lambda play: result_of(scratch, means, play, cases[play]), cases)
            results[means] = dict(zip(cases, found))
    verdicts = [summarise(means, found, options.v) for means, found in results.items()]
    return int(not all(verdicts) or (len(results) == 2 and not agree(**results)))


sys.exit(main())
