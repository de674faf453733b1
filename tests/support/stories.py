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
