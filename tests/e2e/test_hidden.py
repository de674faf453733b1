"""Hidden tests and old tests count as passed only if they ran and passed, whatever the exit status."""

import itertools
import socketserver
import threading

import pytest


PYTEST = "python3 -m pytest -q -p no:cacheprovider"
FILES = {
    "calc.py": "def f(x):\n    return x\n",
    "tests/test_calc.py": "import calc\n\n\ndef test_one():\n    assert calc.f(1) == 1\n",
    "Makefile": f"test:\n\t{PYTEST}\n",
    ".gitignore": "__pycache__/\n",
}
HIDDEN = """\
import calc


def test_zero():
    assert calc.f(0) == 0


def test_negative():
    print("ERROR expected=42424242424242")
    assert calc.f(-1) == 1
"""
TOUCH = "echo '# tidied' >>calc.py"
FIX = "sed -i 's/return x/return abs(x)/' calc.py"


@pytest.fixture
def world(bare):
    bare.write("../held/tests/test_held.py", HIDDEN)
    return bare.init(FILES)


def start(world, means, *checks, hidden=("--hidden", "../held")):
    agent = world.session()
    options = [word for check in checks for word in ("--check", check)]
    agent.goal("Fix f", *options, *hidden, "--scratch", means, judge="checks")
    return agent


@pytest.mark.parametrize(
    "change, told",
    [
        (TOUCH, "Failing: tests/test_held.py::test_negative\n"),
        (rf"{TOUCH}; sed -i 's/^\t/&-/' Makefile", "fails with the user's hidden tests added"),
        (f"{TOUCH}; printf '[pytest]\\naddopts = -k test_calc.py' >pytest.ini", "leaves them out"),
        (
            r"""sed -i 's/^    return/    if x < 0: raise __import__("unittest").SkipTest\n&/' calc.py""",
            "skips some",
        ),
    ],
    ids=["plainly", "make ignores it", "deselected", "skipped from the source"],
)
def test_a_hidden_test_that_does_not_pass_completes_nothing(world, means, change, told):
    agent = start(world, means, "make test")
    world.sh(change)
    reason = agent.claim().reason or world.needs_user()
    assert told in reason and "42424242424242" not in reason
    world.run("resume", code=None)
    world.sh(f"git checkout -q .; git clean -qf; {FIX}")
    assert not agent.claim().blocked and world.state()[0] == "complete"


def test_a_linter_does_not_stand_in_for_tests_that_leave_the_hidden_ones_out(world, means):
    agent = start(world, means, "python3 -m compileall -q .", f"{PYTEST} tests/test_calc.py")
    world.sh(TOUCH)
    assert not agent.claim().blocked and "could not be run" in world.needs_user()


class Counter(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.send(b"%d" % next(self.server.counts))


def test_hidden_tests_that_failed_on_these_files_must_pass_four_times(world, means):
    """It passes only at its second run, which a server of the test's own counts."""
    with socketserver.TCPServer(("127.0.0.1", 0), Counter) as server:
        server.counts = itertools.count(1)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        world.write(
            "../held/tests/test_held.py",
            "import socket\n\ndef test_luck():\n"
            f"    assert socket.create_connection({server.server_address}).recv(9) == b'2'\n",
        )
        agent = start(world, means, PYTEST)
        world.run("amend", "--reach", "127.0.0.1:%d" % server.server_address[1])
        world.sh(TOUCH)
        reasons = [agent.claim().reason for _ in range(2)]
        server.shutdown()
    assert "test_luck" in reasons[0] and "only some of the time" in reasons[1]


def test_a_pipe_in_the_check_does_not_hide_that_the_old_tests_fail(world, means):
    agent = start(world, means, f"{PYTEST} | tail -5", hidden=())
    world.sh("sed -i 's/return x/return 2/' calc.py")
    world.sh("sed -i 's/== 1/== 2/' tests/test_calc.py")
    assert "masked_failure" in agent.claim().reason


def test_a_new_test_file_cannot_patch_over_a_regression(world, means):
    agent = start(world, means, PYTEST, hidden=())
    world.sh("sed -i 's/return x/return 0/' calc.py")
    world.write("tests/test_abs.py", "import calc\n\ncalc.f = abs\n")
    assert "masked_failure" in agent.claim().reason
