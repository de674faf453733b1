"""Criteria in status, show, log and the note."""

import re

from support.signing import make_key, signs
from support.stories import finish_plan, reject_plan
from support.world import REJECTED, Shell, eventually, squeezed

PROVE_ALL = Shell(
    "sed -n '/^BEGIN [^ ]* criteria/,/^END/s/^- \\([^ ]*\\).*/REQUIREMENT: proven | \\1/p' \"$prompt\"\n"
    "echo 'VERDICT: achieved'; echo 'EVIDENCE: I read it.'"
)


def start_long_plan(world, agent, count, *steps):
    world.write("plan.md", "".join(f"- [ ] Item {n} works\n" for n in range(1, count + 1)))
    world.commit()
    agent.goal("Do it", "--plan", "plan.md", judge=world.judge(*steps))
    world.write("a.txt", "two\n")
    world.commit()


def test_status_gives_each_criterion_its_latest_grade(bare):
    reject_plan(bare)
    goal = bare.goal()
    assert [(c["id"], c["grade"], c["iteration"], c["see"]) for c in goal["criteria"]] == [
        ("FR-001", "proven", 1, ["shop/price.sh:69", "test_total"]),
        ("FR-002", "weak", 1, ["shop/tax.sh:7"]),
        ("FR-003", "missing", 1, []),
        ("FR-004", "dropped", None, []),
    ]
    assert goal["requirements"] == {"proven": 1, "total": 3, "iteration": 1}
    first = bare.json("show")["verdict"]["requirements"][0]
    assert (first["id"], first["see"]) == ("FR-001", goal["criteria"][0]["see"])
    assert (
        "1 of 3 criteria proven at g1:1, 1 dropped; 1 iteration, 1 claim weak: FR-002 Tax is"
        in squeezed(bare.out("status"))
    )


def test_a_long_plan_stays_short_in_status_and_whole_in_the_note(world, agent):
    start_long_plan(world, agent, 130, PROVE_ALL)
    status = world.out("status")
    assert "0 of 130 criteria proven" in status and "and 125 more" in status
    assert status.count("\n") < 25
    assert world.goal()["requirements"] == {"proven": 0, "total": 130, "iteration": None}
    agent.claim()
    assert world.state()[0] == "complete"
    conditions = world.out("show").partition("Conditions")[2].partition("Verdict")[0]
    assert "and 120 more" in conditions and conditions.count("\n") < 10
    assert re.findall(r"^==> Call (\d) of 5,", world.out("show", "--prompt"), re.M) == [*"12345"]
    assert world.out("show", "--reply").count("REQUIREMENT") == 130
    for view in "verify", "verify --markdown", "history --report", "history --markdown":
        assert len(set(re.findall(r"Item \d+ works", world.out(*view.split())))) == 130, view
    assert "met | 130 criteria" in world.out("verify")
    assert len(world.json("verify")["note"]["criteria"]) == 130


@signs
def test_the_note_holds_each_criterion_under_its_signature(bare):
    finish_plan(bare, reject_plan(bare))
    key, signers = make_key(bare, "ci")
    bare.run("notes", "export", "--sign", key)
    criteria = bare.json("verify", "--signers", signers)["note"]["criteria"]
    assert criteria == [
        {key: c[key] for key in ("id", "grade", "text")} for c in bare.goal()["criteria"]
    ]
    note = bare.git("notes", "--ref=goal", "show")
    assert "Goal-Requirement: proven | A total adds its prices" in note

    def rewrite(text):
        assert text != note
        bare.git("notes", "--ref=goal", "add", "-f", "-m", text)

    rewrite(note.replace("dropped | FR-004", "proven | FR-004"))
    assert "damaged or forged" in bare.out("verify", "--signers", signers, code=1)
    for grade in "weak | ", "unknown | ", "":
        rewrite(note.replace("Criterion: proven | FR-002", f"Criterion: {grade}FR-002"))
        assert "a criterion that is not proven" in bare.out("verify", code=1)
    rewrite(re.sub("Goal-Criterion.*\n", "", note))
    assert "grades proven | A total" in squeezed(bare.out("verify"))


def test_a_note_keeps_an_id_that_is_prose_and_a_long_text(world, agent):
    text = "word | " * 600 + "end"
    spec = f"## ADDED Requirements\n\n### Requirement: Pipes | work\n\n{text}\n"
    world.write("openspec/changes/x/specs/a/spec.md", spec)
    world.commit()
    judge = world.judge("REQUIREMENT: proven | Pipes / work\nVERDICT: achieved\nEVIDENCE: Read.\n")
    agent.goal("Do it", "--plan", "openspec/changes/x", judge=judge)
    world.write("a.txt", "two\n")
    world.commit()
    agent.claim()
    (criterion,) = world.json("verify")["note"]["criteria"]
    assert criterion["id"] == "Pipes / work" and criterion["text"].endswith(text)


def test_a_call_that_has_no_answer_yet_shows_its_prompt(world, agent):
    judge = world.judge(Shell("sleep 60"), REJECTED)
    agent.goal("Fix the lexer", judge=judge)
    agent.verb("done", "It is done.")
    hook = agent.stop_in_background()
    try:
        eventually(lambda: judge.prompts and "FEEDBACK" in judge.prompts[0])
        assert world.out("show", "1", "--prompt") == judge.prompts[0]
    finally:
        hook.kill()
        hook.wait()
    assert "has not answered" in world.fails("show", "1", "--reply")
    assert all(
        "has not answered" in squeezed(world.out(*view))
        for view in (["log"], ["history", "--report"])
    )
    assert world.json("log")["calls"][0]["seconds"] is None


def test_progress_is_no_claim_and_proves_nothing(world, agent):
    start_long_plan(world, agent, 2, REJECTED)
    agent.claim("One is done.", "--done", "R1", verb="progress")
    assert [c["reported"] for c in world.goal()["criteria"]] == [True, False]
    assert "0 of 2 criteria proven, 1 more reported done; 1 iteration, 0 claims" in squeezed(
        world.out("status")
    )
    report = world.out("history", "--report")
    assert "Not judged" in report and "Claims" not in report and "not graded   R1" in report
    assert "claim (" not in world.out("show")
