"""`history -i`, in a real terminal."""

import shlex
import tempfile

import pytest

from support.stories import HOSTILE, play
from support.world import eventually

pytestmark = pytest.mark.needs("tmux")


class Terminal:
    def __init__(self, world, folder):
        self.world, self.socket = world, f"{folder}/tmux"

    def tmux(self, *args, code=0):
        return self.world.call(
            ["tmux", "-u", "-S", self.socket, "-f", "/dev/null", *args], code=code
        ).stdout

    def open(self):
        line = shlex.join([str(self.world.program), "history", "-i"])
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", f"{line}; echo exited $?; sleep 600")
        self.shows("baseline")

    def shows(self, text):
        """Curses paints a frame in many writes, so one text says nothing of the rest."""
        eventually(lambda: text in self.tmux("capture-pane", "-p"))

    def press(self, keys, expected):
        self.tmux("send-keys", *keys.split())
        self.shows(expected)


@pytest.fixture
def terminal(bare):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        terminal = Terminal(bare, folder)
        yield terminal
        terminal.tmux("kill-server", code=None)


def test_keys_and_panes(bare, terminal):
    play(bare)
    terminal.open()
    terminal.shows("g1  complete  Fix 日本語 addition")
    terminal.press("Enter", "iteration g1:4")
    terminal.press("Up", "iteration g1:3")
    terminal.press("d", "skip 1; return")
    terminal.press("o", "ok 1 # SKIP")
    terminal.press("v", "Write the docs.")
    terminal.press("r", "Report")
    terminal.press("p", "You are the judge")
    terminal.press("j j", "lines 3-")
    terminal.press("/ y o u r Space r e p l x BSpace y Enter", "your reply")
    terminal.press("G", "FEEDBACK: <for the author")
    terminal.press("/ z z z Enter", "No match")
    terminal.press("?", "scroll sideways")
    terminal.press("q g j D", "[g1:1] diff from the baseline")
    terminal.press("q / g a t e Enter p", "This iteration has none")
    terminal.press("q q", "exited 0")


def test_it_follows_a_running_goal(world, agent, terminal):
    agent.goal()
    terminal.open()
    world.write("b.txt")
    agent.stop()
    terminal.shows("+1 -0")
    terminal.press("Enter", "iteration g1:1")
    world.run("pause")
    terminal.shows("paused (user)")


def test_it_survives_resizing_wide_characters_and_escapes(bare, terminal):
    play(bare, words=HOSTILE)
    terminal.open()
    terminal.press("g Down d j", "+日本語のメモ")
    for columns, rows in (3, 2), (41, 30), (120, 40):
        terminal.tmux("resize-window", "-x", columns, "-y", rows)
        terminal.shows("g1")
    terminal.shows("\\x1b[2J")
    terminal.shows("+" + "日本語のメモ " * 9)
    assert "pwned" not in terminal.tmux("display", "-p", "#{pane_title}")
    terminal.press("Right Left Space b Q", "exited 0")


def test_without_a_terminal_it_says_so(world, agent):
    agent.goal()
    assert "needs a terminal" in world.fails("history", "-i")
