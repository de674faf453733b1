"""The report for a reviewer: in the terminal, as Markdown and as the page."""

import html
import re

import pytest

from support.calculator import CHECK, MENDED, NEGATIVE, append, calculator
from support.stories import HOSTILE, TESTS, finish_plan, play, reject_plan
from support.world import ACHIEVED, REJECTED, Shell, squeezed

FORMS = ["--report"], ["--markdown"], ["--html", "-"]
MARKUP = "\n# Heading\n```\n</details> ``@team`` [link](x) ![image](x) <b>bold</b> | *stress* www.example.invalid"


def page_text(page):
    unlinked = re.sub('<a class="cited"[^>]*>([^<]*)</a>', r"\1", page.split("<main>")[1])
    return html.unescape(re.sub("<[^>]*>", " ", unlinked))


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
            *("Achieved", "Every judge", "judge1/judge", "judge2/judge", "Mend abs, and add JSON"),
            *("Drop the JSON part.", "It works", "A check that must pass", "negative"),
            *("calc.sh", "tests/test_abs.sh", "Iteration 2", "Iteration 1", "Write the docs."),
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
        assert re.search(r"Achieved, with \d strong finding", report[:60])
        in_order(
            report,
            "1 passed, 1 failed, 1 skipped",
            "Failing, which the user allowed: known",
            "A marker that can switch off a test was added",
            "test_calc.sh:4",
        )
    for report in reports(world)[1:]:
        assert "1 failed, excused" in report.split("What was asked")[0]


def test_it_speaks_plainly_and_sums_up_the_final_change(bare):
    world = play(bare)
    for report in reports(world):
        prose = report.replace("`goalctl diff g1:4`", "")
        assert not re.search(r"\bg1\b|\bgate\b|masked_failure|test_skipped|not_achieved", prose)
        assert not re.search(
            r"(?i)warning|serious|minor|\bsteps?\b|accept|attempt|requirement", prose
        )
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
        in_order(report, "Not achieved", "Files have changed since", "Write the docs.")
    agent.claim()
    for report in reports(world):
        assert (
            "Not judged" in report and "could not be asked" in report and "Achieved" not in report
        )
    assert "judge failed" in world.out("history")


def test_a_plan_opens_with_the_reason_and_has_a_row_for_each_criterion(bare):
    agent = reject_plan(bare)
    for report in reports(bare):
        in_order(
            report,
            *("Not achieved", "2 are not", "FR-002, FR-003", "but rounds nothing"),
            *("What is left to do", "Round the tax", "Point 14 of the request"),
            *("Tax is rounded to a cent", "shop/tax.sh:7 (not found)", "No page mentions it."),
            *("Prices are shown in euros", "The user dropped it", "We sell in dollars only."),
            *("A total adds its prices", "shop/price.sh:69", "test_total", "shop/item32.txt"),
        )
        assert report.index("What is left to do") < 900 and report.count("found no more") >= 40
    assert "see: shop/tax.sh:7 (not found)" in bare.out("show")

    bare.write("shop/price.sh", "total() { echo 1; }\n")
    agent.claim()
    for report in reports(bare):
        in_order(
            report,
            *("The check `sh test_price.sh` failed", "This check needs to pass"),
            *("At iteration 1", "Round the tax", "Graded at iteration 1, and files have changed"),
        )
    assert re.search(r'-f\d+"><code>shop/price.sh:69', bare.out("history", "--html", "-"))

    finish_plan(bare, agent)
    for report in reports(bare):
        assert report.lstrip("#✅ ").startswith("Achieved") and "left to do" not in report
    assert all("3 of 3" in report and "1 dropped" in report for report in reports(bare)[1:])


@pytest.mark.scratch
@pytest.mark.parametrize("judge", ["checks", ACHIEVED], ids=["checks", "reader"])
def test_old_tests_that_fail_are_told_once_and_never_look_green(bare, judge):
    world = calculator(bare)
    agent = world.session()
    agent.goal("Mend abs", *CHECK, judge=judge if judge == "checks" else world.judge(judge))
    world.write("calc.sh", "abs() { echo 2; }\n")
    world.write("tests/test_abs.sh", 'expect positive "$(abs 1)" 2\n')
    agent.claim()
    text, markdown, page = reports(world)
    assert "✅ **1 passed" not in markdown and "the original tests fail" in markdown
    for report in text, markdown, page:
        assert report.count("Failing: positive") == 1
        assert not re.search(r"(?i)\byou\b", report)
        assert judge != "checks" or not re.search(r"\d of \d", report)
    if judge == "checks":
        in_order(text, "pass only as edited", "original tests need to pass", "--allow-changed")
        agent.claim("No way.", verb="blocked")
        assert not any(re.search(r"(?i)\byou\b", report) for report in reports(world))


def test_a_verdict_that_went_by_no_list_says_so(world, agent):
    agent.goal(judge=world.judge(REJECTED, "VERDICT: achieved\nEVIDENCE: Fine.\n"))
    for text in "two\n", "three\n":
        world.write("a.txt", text)
        world.commit()
        agent.claim()
    for report in reports(world):
        in_order(report, "Achieved", "on the whole", "did not go by them", "The docs")
    assert "achieved on the whole" in world.out("show")
    assert "did not go by" in squeezed(world.out("status"))
    assert "is on the whole" in world.out("verify")


def test_what_has_no_shape_or_is_left_out_is_said(world, agent):
    world.write("dos.txt", "kept\r\nold\r\n")
    world.write("run.sh")
    world.commit()
    agent.goal("Fix it", "--check", "echo printed", judge=world.judge(REJECTED))
    world.write("a.txt", "one\r\n")
    world.write("dos.txt", "\ufeffkept\r\nnew \r\n")
    world.write("run.sh", mode=0o755)
    world.write("bundle.js", "x = 1; " * 13000 + "// TODO\n")
    agent.claim()
    text, markdown, page = reports(world)
    assert "CRLF with ^M a.txt" in text
    for report in markdown, page:
        assert "+one^M" in report and "old^M" not in report and "+\\ufeffkept" in report
        assert "only its mode changed" in report
    source = world.out("history", "--html", "-")
    assert '"file"><summary><code>bundle.js' in source and "+new<mark> </mark>" in source
    agent.claim()
    world.run("clear")
    world.run("gc", "--older-than", "0s")
    assert "diff and output have since been deleted" in reports(world)[2]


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
