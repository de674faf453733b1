"""Goals that have been played through, for the tests of what shows them."""

from support.world import ACHIEVED, REJECTED

HOSTILE = "<script>document.title='pwned'</script> \033]0;pwned\007\033[2J \u009b31m \u202e"
RUNNER = "sh test_calc.sh"
TESTS = """\
. ./calc.sh
skip() { echo "ok $1 # SKIP"; }
test_adds() {
\t[ "$(add)" = 3 ] && echo 'ok 1 - adds' || { echo 'not ok 1 - adds'; exit 1; }
}
echo 'ok 2 - loads'
test_adds
"""


def play(world, objective="Fix 日本語 addition", words=""):
    """1: a stop. 2: a red gate. 3: a skipped test. 4: success."""
    world.init({"calc.sh": "add() { echo 0; }\n", "test_calc.sh": TESTS})
    agent = world.session()
    judge = world.judge(REJECTED.replace("The docs", f"The docs {words}") + words, ACHIEVED)
    agent.goal(objective + words, "--check", RUNNER, judge=judge)
    world.write("calc.sh", "add() { echo 1; } # " + words.replace("\n", "\n# ") + "\n")
    world.write(f"notes {words.replace('/', '')}.txt", "日本語のメモ " * 30 + "\n")
    agent.tool("pytest", words, 1)
    agent.stop(words)
    agent.claim(f"Done. {words}")
    world.write("test_calc.sh", TESTS.replace("() {\n", "() {\n\tskip 1; return\n"))
    world.write(".devin/goal/report.md", f"Report {words}")
    agent.claim(f"Done now. {words}")
    world.write("test_calc.sh", TESTS)
    world.write("calc.sh", "add() { echo 3; }\n")
    world.commit()
    agent.claim()
    assert world.state()[0] == "complete"
    return world


PLAN = """\
# Price a basket

## Requirements

- **FR-001**: A total adds its prices
- **FR-002**: Tax is rounded to a cent
- **FR-003**: The manual explains tax
- **FR-004**: Prices are shown in euros
"""
PRICE = "".join(f"# line {n}\n" for n in range(1, 69)) + "total() { echo $(($1 + $2)); }\n"
PRICE_TESTS = """\
. shop/price.sh
test_total() { [ "$(total 1 2)" = 3 ]; }
test_total && echo 'ok 1 - test_total' || { echo 'not ok 1 - test_total'; exit 1; }
"""
LONG_REQUEST = "Price a basket." + "".join(f"\nPoint {n} of the request." for n in range(15))
TWO_GAPS = f"""\
REQUIREMENT: proven | FR-001
SEE: shop/price.sh:69, test_total
REQUIREMENT: proven | FR-002
SEE: shop/tax.sh:7
REQUIREMENT: missing | FR-003 No page mentions it.
VERDICT: not_achieved
EVIDENCE: shop/price.sh:69 adds, but rounds nothing. {"I read on, and found no more. " * 40}
FEEDBACK: Round the tax, and explain it.
"""
NO_GAP = """\
REQUIREMENT: proven | FR-001
SEE: shop/price.sh:69, test_total
REQUIREMENT: proven | FR-002
SEE: shop/price.sh:70, test_tax_rounds
REQUIREMENT: proven | FR-003
SEE: manual.md:1, run 1
VERDICT: achieved
EVIDENCE: I read shop/price.sh.
"""


def reject_plan(world):
    """A plan of four. The user drops one, and the judge refuses a change of 35 files."""
    world.init({"plan.md": PLAN, "shop/price.sh": "total() { echo 0; }\n"})
    agent = world.session()
    options = "--plan", "plan.md", "--check", "sh test_price.sh"
    agent.goal(LONG_REQUEST, *options, judge=world.judge(TWO_GAPS, NO_GAP))
    world.run("amend", "--drop", "FR-004", "We sell in dollars only.")
    world.write("shop/price.sh", PRICE)
    world.write("test_price.sh", PRICE_TESTS)
    for n in range(33):
        world.write(f"shop/item{n}.txt", "".join(f"price {line}\n" for line in range(120)))
    assert agent.claim().blocked
    return agent


def finish_plan(world, agent):
    world.write("shop/price.sh", PRICE + "tax() { echo $((($1 + 5) / 10)); }\n")
    world.write("manual.md", "Tax is a tenth.\n")
    world.commit()
    agent.claim()
    assert world.state()[0] == "complete"
