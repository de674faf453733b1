"""A long plan, from its first turn under Claude Code to another clone's `verify`."""

import dataclasses
import json
import os
import re
import signal
from collections import Counter

from hosts.conftest import Claude

IDS = [f"FR-{n:03}" for n in range(1, 41)]
PLAN = "# The parts\n\n## Requirements\n\n" + "".join(
    f"- **{id}**: Part {n} says that it works\n" for n, id in enumerate(IDS, 1)
)
STUB, DROPPED, WHY_DROPPED = "FR-007", "FR-040", "The last part can wait"


def judgement(world, request):
    """Grades each criterion that the judge is asked about, by reading its file."""
    lines = []
    for id in sorted(set(re.findall(r"FR-\d+", request))):
        path = world.repo / "parts" / id
        if path.exists() and path.read_text() == "works\n":
            lines += [f"REQUIREMENT: proven | {id}", f"SEE: parts/{id}:1"]
        elif id != DROPPED or WHY_DROPPED not in request:
            lines += [f"REQUIREMENT: missing | {id} Its file is no good"]
    has_gaps = any("missing" in line for line in lines)
    outcome, feedback = ("not_achieved", "Fill in the stub.") if has_gaps else ("achieved", "none")
    return "\n".join([*lines, f"VERDICT: {outcome}", "EVIDENCE: Read.", f"FEEDBACK: {feedback}"])


def test_forty_criteria_are_one_list_from_start_to_note(world, model):
    world.init({"spec.md": PLAN})
    world.run("install", "--host", "claude")
    claude, worker, moments = Claude(world, model), model.worker, {}
    model.judge.steps[:] = [lambda: judgement(world, model.judge.requests[-1])] * 9

    def at(moment, step):
        """Keeps what `status` says, and what the agent has heard, just before that step."""

        def take():
            heard = json.dumps(json.loads(worker.requests[-1])["messages"])
            moments[moment] = world.goal()["criteria"], heard
            return step() if callable(step) else step

        return take

    def make(ids):
        return claude.shell(f"mkdir -p parts; cd parts; echo works | tee {' '.join(ids)}; cd ..")

    def report(ids):
        return claude.goalctl("progress", *(f"--done={id}" for id in ids), "More parts.")

    def crash():
        os.kill(int((world.home / "pid").read_text()), signal.SIGKILL)
        return "Nobody hears this."

    def session(prompt, *steps, code=0):
        worker.steps[:] = steps
        argv = "sh", "-c", 'echo $$ >~/pid; exec "$@"', "sh", *claude.argv(False)
        world.call(argv, stdin=prompt, code=code)
        assert worker.steps == []

    claim = claude.goalctl("done", "All parts."), "Done."
    session(
        '/goal --plan spec.md --check "test ! -e broken" --scratch none',
        at("start", make(IDS[:20])),
        report(IDS[:20]),
        "Half of it.",
        at("progress", make(IDS[20:39])),
        report(IDS[20:39]),
        claude.shell(f"echo stub >parts/{STUB}"),
        *claim,
        at("rejection", claude.shell("touch broken")),
        *claim,
        at("failed check", dataclasses.replace(claude.shell("true"), context=990_000)),
        "<summary>I was at work on some parts.</summary>",
        at("compaction", crash),
        code=-signal.SIGKILL,
    )
    world.run("amend", "--drop", DROPPED, WHY_DROPPED)
    session("Carry on", at("restart", claude.shell("rm broken")), make([STUB]), *claim)

    goal = world.goal()
    assert (goal["state"], goal["iterations"], goal["claims"]) == ("complete", 4, 3)
    for criteria, _ in [*moments.values(), (goal["criteria"], "")]:
        assert [criterion["id"] for criterion in criteria] == IDS
    assert "0 of 40 proven" in moments["start"][1] and "ticking a box" in moments["start"][1]
    criteria, heard = moments["progress"]
    assert Counter((it["grade"], it["reported"]) for it in criteria) == {
        (None, True): 20,
        (None, False): 20,
    }
    assert "20 more that you call done" in heard and "FR-021: Part 21" in heard
    assert "Half of it." in moments["failed check"][1]
    assert "Half of it." not in moments["compaction"][1]
    for moment in "rejection", "failed check", "compaction", "restart":
        criteria, heard = moments[moment]
        latest = re.split("is not finished|This session is working on", heard)[-1]
        assert criteria[IDS.index(STUB)]["grade"] == "missing"
        for words in "Fill in the stub.", STUB, "Its file is no good":
            assert words in latest, moment
        assert ("failed (exit 1)" in latest) == (moment != "rejection")
    assert "of 39 proven" in latest and "Part 40" not in latest

    world.commit("Make the parts")
    world.run("notes", "export")
    clone = world.root / "clone"
    world.git("clone", "-q", ".", clone)
    world.run("notes", "fetch", cwd=clone)
    shown = world.out("verify", cwd=clone).splitlines()
    for id in IDS:
        assert any(id in row and ("dropped" if id == DROPPED else "proven") in row for row in shown)
