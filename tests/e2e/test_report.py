"""The report for a reviewer: in the terminal, as Markdown and as the page."""

import html
import re

import pytest

from support.calculator import CHECK, MENDED, NEGATIVE, append, calculator
from support.stories import HOSTILE, TESTS, play
from support.world import ACHIEVED, REJECTED, Shell, squeezed

FORMS = ["--report"], ["--markdown"], ["--html", "-"]
MARKUP = "\n# Heading\n```\n</details> ``@team`` [link](x) ![image](x) <b>bold</b> | *stress* www.example.invalid"


def page_text(page):
    return html.unescape(re.sub("<[^>]*>", " ", page.split("<main>")[1]))


def reports(world):
    text, markdown, page = (world.out("history", *form) for form in FORMS)
    return [squeezed(report) for report in (text, markdown, page_text(page))]


def in_order(text, *phrases):
    at = 0
    for phrase in phrases:
        assert phrase in text[at:], (phrase, text)
        at = text.index(phrase, at)


@pytest.mark.scratch
def test_each_form_tells_the_same_story_in_the_same_order(bare):
    world = calculator(bare)
    agent, first, second = world.session(), world.judge(REJECTED, ACHIEVED), world.judge(ACHIEVED)
    agent.goal("Mend abs, and add JSON", *CHECK, "--also-judge", second.spec, judge=first)
    world.write("calc.sh", MENDED)
    agent.claim()
    agent.prompt("Drop the JSON part.")
    append(world, "tests/test_abs.sh", NEGATIVE)
    assert not agent.claim().blocked
    for report in reports(world):
        assert "added to the request later" in report
        in_order(
            report,
            *("Accepted", "Every judge", "Mend abs, and add JSON", "Drop the JSON part."),
            *("judge1/judge", "judge2/judge", "A check that must pass", "negative", "It works"),
            *("calc.sh", "tests/test_abs.sh", "Step 2", "Step 1", "Write the docs."),
        )
    assert "1 test proves the change" in world.out("history")
    assert world.out("show").count("Verdict: achieved") == 2
    assert "you said: Drop the JSON part." in world.out("history")


def test_the_top_shows_what_was_accepted_in_spite_of(bare):
    known = "echo 'not ok 3 - known'; exit 1\n"
    world = bare.init({"calc.sh": "add() { echo 3; }\n", "test_calc.sh": TESTS + known})
    agent = world.session()
    options = "--check", "echo 1..3; sh test_calc.sh", "--allow-failing", "known"
    agent.goal("Fix it", *options, judge=world.judge(ACHIEVED))
    world.write("test_calc.sh", TESTS.replace("() {\n", "() {\n\tskip 1; return\n") + known)
    assert not agent.claim().blocked
    for report in reports(world):
        assert re.search(r"Accepted, with \d serious warning", report[:60])
        in_order(
            report,
            "1 passed, 1 failed, 1 skipped",
            "Failing, which the user allowed: known",
            "A test was switched off",
            "test_calc.sh:4",
        )
    for report in reports(world)[1:]:
        assert "1 failed, excused" in report.split("What was asked")[0]


def test_it_speaks_plainly_and_sums_up_the_final_change(bare):
    world = play(bare)
    for report in reports(world):
        prose = report.replace("`goalctl diff g1:4`", "")
        assert not re.search(r"\bg1\b|\bgate\b|masked_failure|test_skipped|not_achieved", prose)
        assert "2 files" in report and "+2 -1" in report


def test_work_that_was_not_accepted_never_reads_as_if_it_were(world, agent):
    agent.goal(
        "Fix it",
        "--also-judge",
        world.judge(Shell("exit 1")).spec,
        judge=world.judge(REJECTED, ACHIEVED),
    )
    assert all("Not judged" in report for report in reports(world))
    world.write("a.txt", "two\n")
    agent.claim()
    world.write("a.txt", "three\n")
    agent.stop()
    for report in reports(world):
        in_order(report, "Not accepted", "Files have changed since", "Write the docs.")
    agent.claim()
    for report in reports(world):
        assert (
            "Not judged" in report and "could not be asked" in report and "Accepted" not in report
        )
    assert "judge failed" in world.out("history")


def test_every_file_is_listed_and_the_largest_is_cut_first(world, agent):
    world.write("old name.txt", "a line\n" * 20)
    world.commit()
    agent.goal(judge=world.judge(ACHIEVED))
    world.sh("mv 'old name.txt' new.txt")
    world.write("a.lock", "".join(f"{n:0100}\n" for n in range(22000)))
    for n in range(30):
        world.write(f"src/{n}.txt", "".join(f"line {line} of {n}.\n" for line in range(60)))
    agent.claim()
    text, markdown, page = reports(world)
    assert all(f"src/{n}.txt" in text for n in range(30)) and "old name.txt => new.txt" in text
    for report in markdown, page:
        assert all(f"+line 59 of {n}." in report for n in range(30))
        assert "old name.txt → new.txt" in report
        assert len(re.findall("ines left out|bytes cut", report)) == 1
    assert len(world.out("history", "--markdown")) < 65536


@pytest.mark.needs("cmark-gfm")
def test_recorded_text_stays_text_in_markdown(bare):
    world = play(bare, words=HOSTILE + MARKUP)
    extensions = "-e table -e autolink -e strikethrough --unsafe".split()
    rendered = world.call(
        ["cmark-gfm", *extensions], stdin=world.out("history", "--markdown")
    ).stdout
    outside_code = re.sub(r"<code[^>]*>.*?</code>", "", rendered, flags=re.S)
    assert "@team" in rendered and outside_code.count("</details>") == 1
    assert not re.search("Heading|@team|link|image|bold|stress|example|pwned", outside_code)


@pytest.mark.scratch
def test_hidden_tests_reach_the_users_show_alone(bare):
    world = calculator(bare)
    source = 'echo "said 31337"; expect large "$(abs -31337)" 31337\n'
    folder = world.write(world.root / "held back/tests/test_held.sh", source).parents[1]
    agent = world.session()
    agent.goal("Mend abs", *CHECK, "--hidden", str(folder), judge=world.judge(ACHIEVED))
    world.write("notes.txt")
    assert agent.claim().blocked
    number = 1 + [run["view"] for run in world.iterations()[1]["runs"]].index("hidden")
    secrets = ["show", "1", "--output", number], ["show", "--hidden"]
    assert "said 31337" in world.out(*secrets[0])
    assert world.out(*secrets[1]) == "==> tests/test_held.sh <==\n" + source
    for command in secrets:
        assert "for the user" in agent.verb(*command, code=1).stderr
        assert "for the user" in world.fails(*command, "--json", env={"GOALCTL_INSIDE": "/x"})
    views = "status", "history", "show", "log", "diff"
    shown = [world.out(view, *json) for view in views for json in ([], ["--json"])]
    for text in shown + [world.out("history", *form) for form in FORMS]:
        assert not re.search(r"\b31337\b|held back", text)
    assert all("Failing: large" in report for report in reports(world))
    assert "the hidden tests did not pass" in squeezed(shown[0])


@pytest.mark.parametrize(
    "options, code, cause",
    [
        ("--markdown --json", 2, "choose one"),
        ("--report --html x", 2, "choose one"),
        ("--html .", 1, "not a regular file"),
    ],
)
def test_a_form_that_cannot_be_given_is_refused(world, options, code, cause):
    world.run("start", "Fix it")
    assert cause in world.fails("history", *options.split(), code=code)
