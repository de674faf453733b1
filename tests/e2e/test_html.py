"""`history --html`, as a real browser reads it."""

import html
import json
import os
import re

import pytest

from support.stories import HOSTILE, play

pytestmark = pytest.mark.needs("chromium")

# The page allows no script of its own, so another page looks into it.
PROBE = """<iframe src="history.html" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
document.title = JSON.stringify({
  title: page.title, text: page.body.textContent, paper: getComputedStyle(page.body).backgroundColor,
  active: all('script, img, link, iframe, [src]').length, links: all('a').map(a => a.getAttribute('href')),
  targets: all('li a').map(a => page.querySelector(a.getAttribute('href')).parentNode.textContent),
  bars: all('svg rect').map(bar => bar.textContent), claims: all('svg .claim').length, folds: all('details').length,
  broken: all('a').filter(a => !page.querySelector(a.getAttribute('href'))).length})"></iframe>"""


def look(world, *flags):
    world.write(world.root / "probe.html", PROBE)
    quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
    argv = [
        "chromium",
        *quiet.split(),
        *["--no-sandbox"] * (os.geteuid() == 0),
        *flags,
        "--allow-file-access-from-files",
        f"--user-data-dir={world.root / 'profile'}",
        "--dump-dom",
        (world.root / "probe.html").as_uri(),
    ]
    dom = world.call(argv, env={"TMPDIR": "/tmp"}).stdout  # its socket's path must be short
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.S)[1]))


def test_the_page(bare):
    world = play(bare, words=HOSTILE + '<img src=x onerror="alert(1)">')
    assert "Wrote" in world.out("history", "--html", world.root / "history.html")
    page = look(world)
    assert page["title"] == "Goal g1: history" and page["active"] == page["broken"] == 0
    assert all(link.startswith("#") for link in page["links"])
    for words in (
        "Goal g1 is complete",
        "provenIt works",
        "<script>document.title",
        "\\x1b[2J",
        "not ok 1 - adds",
    ):
        assert words in page["text"]
    assert any("skip 1; return" in line for line in page["targets"])
    assert (
        page["bars"][-5:] == ["1 passed", "1 failed", "1 passed", "1 skipped", "2 passed"]
        and page["claims"] == 3
    )
    assert page["folds"] > 10 and page["paper"] == "rgb(255, 255, 255)"
    assert look(world, "--blink-settings=preferredColorScheme=0")["paper"] == "rgb(20, 23, 27)"
