"""The report's page, as a real browser shows it."""

import pytest

from support.chromium import Chromium
from support.stories import HOSTILE, finish_plan, play, reject_plan
from support.world import ACHIEVED, REJECTED

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]

UNFOLD = "all('details').forEach(fold => fold.open = true)"
LONG_LINE = "".join(f"w{n:03}_" for n in range(120))


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Chromium(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


def page_of(world):
    path = world.root / "report.html"
    assert "Wrote" in world.out("history", "--html", path)
    return path


def tab_to(page, words):
    """The number of presses that it takes."""
    for presses in range(1, 300):
        if page.press("Tab").startswith(words):
            return presses
    pytest.fail(f"the keyboard never reaches '{words}'")


def test_recorded_text_stays_text_and_every_link_leads_somewhere(bare, chromium):
    path = page_of(play(bare, words=HOSTILE + '<img src=x onerror="alert(1)"> {{source}}'))
    page = chromium.open(path)
    assert page.value("document.title").startswith("Achieved: Fix 日本語 addition<script>")
    assert page.texts("script, img, link, iframe, [src]") == []
    for words in "<script>document.title", "\\x1b[2J", "{{source}}", "not ok 1 - adds":
        assert words in page.texts("main")[0]
    assert page.value("all('a').every(a => document.querySelector(a.getAttribute('href')))")
    flagged = page.value("all('a.place').map(a => all(a.hash)[0].parentNode.textContent)")
    assert any("skip 1; return" in line for line in flagged)
    assert page.texts("svg rect")[-5:] == [
        "1 passed",
        "1 failed",
        "1 passed",
        "1 skipped",
        "2 passed",
    ]
    assert page.texts("svg .claim") == ["▼", "▼", "✓"]
    paper = "getComputedStyle(document.body).backgroundColor"
    assert page.value(paper) == "rgb(255, 255, 255)"
    assert chromium.open(path, scheme="dark").value(paper) == "rgb(20, 23, 27)"


@pytest.mark.parametrize("width", [1280, 390])
def test_it_fits_the_screen_and_stays_legible(bare, chromium, width):
    page = chromium.open(page_of(play(bare, words=LONG_LINE[:200])), width)
    assert page.value("all('.figures')[0].getBoundingClientRect().bottom") < 800
    page.value(UNFOLD)
    assert page.value("[innerWidth, document.documentElement.scrollWidth <= innerWidth]") == [
        width,
        True,
    ]
    assert (
        page.value(f"all('main *').filter(e => e.getBoundingClientRect().right > {width}).length")
        == 0
    )
    assert page.value("all('pre, .file').every(e => e.scrollWidth <= e.clientWidth)")
    assert (
        page.value("Math.min(...all('main *').map(e => parseFloat(getComputedStyle(e).fontSize)))")
        >= 12
    )
    assert (
        page.value("Math.min(...all('svg text').map(e => e.getBoundingClientRect().height))") >= 12
    )


def follow(page, row, words):
    """Clicks a citation in a criterion's row, and gives the line that comes into view."""
    link = f"all('#criteria dd').find(row => row.textContent.startsWith({row!r}))"
    page.value(f"[...{link}.querySelectorAll('a')].find(a => a.textContent == {words!r}).click()")
    top = page.value("all(':target')[0].getBoundingClientRect().top")
    assert 0 <= top < 800 and page.value("all(':target')[0].checkVisibility()")
    return page.value("all(':target')[0].parentNode.textContent")


def test_a_plans_first_screen_has_the_reason_and_its_rows_lead_to_the_proof(bare, chromium):
    agent = reject_plan(bare)
    path = page_of(bare)
    for width in 1280, 390:
        page = chromium.open(path, width)
        assert "Round the tax" in page.texts("#to-do dd")[0]
        assert page.value("all('#to-do dd')[0].getBoundingClientRect().bottom") < 800
        assert page.value("document.documentElement.scrollWidth") <= width
        assert (
            page.value("document.documentElement.scrollHeight") < 10 * 800
        )  # unfolded, it is 100 screens
        assert len(page.texts("#criteria dd")) == 4 and len(page.texts(".files a")) == 35
        assert page.value("all('a').every(a => document.querySelector(a.getAttribute('href')))")
        assert page.texts("#verdict a") == ["shop/price.sh:69"]
        assert follow(page, "FR-001", "shop/price.sh:69").startswith("69+total()")
        assert "+test_total() {" in follow(page, "FR-001", "test_total")
        page.call("Page.navigate", url="about:blank")
    finish_plan(bare, agent)
    page = chromium.open(page_of(bare), 390)
    assert follow(page, "FR-002", "shop/price.sh:70").startswith("70+tax()")
    assert page.texts("#criteria .see .bad") == ["(not found)"] and not page.texts("#to-do")


def test_a_long_history_takes_few_keys(world, agent, chromium):
    limits = "--max-iterations", "0", "--stall-idle", "0", "--stall-no-progress", "0"
    agent.goal("Fix it", *limits, judge=world.judge(REJECTED, ACHIEVED))
    for n in range(1, 201):
        world.write("a.txt", f"state {n}\n")
        agent.tool()
        agent.claim(f"Claim {n}.") if n in (7, 200) else agent.stop()
    path = page_of(world)

    page = chromium.open(path)
    assert page.press("Tab") == "Skip to the change"
    assert page.value("document.activeElement.getBoundingClientRect().top") >= 0
    page.press("Enter")
    assert page.press("Tab").startswith("a.txt")
    assert tab_to(page, "Iteration 7") <= 3
    page.press("Enter")
    assert page.press("Tab").startswith("Iteration 7 ")
    page.press("Enter")
    assert "Claim 7." in page.value("all('#i7')[0].innerText")
    assert tab_to(page, "Iterations 0 to 6") <= 3
    assert "goalctl show g1:3" in page.texts("#i3")[0] and "left out" not in page.texts("#i199")[0]


@pytest.mark.needs("pdftotext")
def test_on_paper_the_diff_and_the_output_are_whole(world, agent, chromium):
    agent.goal(
        "Fix it", "--check", "tr w o <wide.txt; seq -f out%gput 90", judge=world.judge(ACHIEVED)
    )
    world.write("wide.txt", LONG_LINE + "\n")
    world.write("long.txt", "".join(f"line{n}end\n" for n in range(450)))
    agent.claim()
    world.write(world.root / "report.pdf", chromium.open(page_of(world)).pdf())
    text = "".join(world.call(["pdftotext", "-raw", world.root / "report.pdf", "-"]).stdout.split())
    assert LONG_LINE in text and LONG_LINE.replace("w", "o") in text
    assert all(f"+line{n}end" in text for n in range(450))
    assert all(f"out{n}put" in text for n in range(1, 91))
