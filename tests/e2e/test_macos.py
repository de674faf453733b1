"""The settings that git turns on in a repository on macOS, turned on here.

git on Linux heeds core.ignorecase, but cannot open a file by another spelling, and it disregards
core.precomposeUnicode. Where that matters, git's tree is taken before the names on disk change.
"""

import os
import sys
import time
import unicodedata

import pytest

from support.world import ACHIEVED, REJECTED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs two spellings on disk")

FILES = {
    "Read.me": "one\n",
    "Src/Deep/b.txt": "b\n",
    "Src/.gitignore": "*.log\n",
    "Src/.gitattributes": "*.txt text\n*.up filter=up\n",
    "café/한글 ế.txt": "c\n",
}


def decomposed(name):
    return unicodedata.normalize("NFD", name)


@pytest.fixture
def mac(bare):
    world = bare.init(FILES)
    world.git("config", "core.ignorecase", "yes")
    world.git("config", "core.precomposeUnicode", "true")
    world.git("config", "filter.up.clean", "tr a-z A-Z")
    return world


def respell(world, *renames):
    for old, new in renames:
        (world.repo / old).rename(world.repo / new)


def settled(world):
    """A snapshot that leaves nothing in the cache too recent to be trusted."""
    time.sleep(0.05)
    return world.snapshot()


def files(world):
    return world.files_of(settled(world))


RENAMES = {
    "file": [("Read.me", "READ.ME")],
    "folders": [("Src/Deep", "Src/deep"), ("Src", "src")],
    "decomposed file": [("café/한글 ế.txt", "café/" + decomposed("한글 ế.txt"))],
    "decomposed folder": [("café", decomposed("café"))],
    "both at once": [("café", decomposed("Café"))],
    "new and decomposed": [("né \u2126.txt", decomposed("né") + " \u2126.txt")],
}


@pytest.mark.parametrize("is_cached", [False, True], ids=["first", "cached"])
@pytest.mark.parametrize("kind", RENAMES)
def test_another_spelling_on_disk_is_the_same_path(mac, kind, is_cached):
    if is_cached:
        settled(mac)
    for path in "Read.me", "Src/Deep/b.txt", "Src/new/c.up", "Src/x.log", "né \u2126.txt":
        mac.write(path, "edited\r\n")
    mac.write("café/한글 ế.txt", "edited\n")
    expected = mac.gits_tree()
    respell(mac, *RENAMES[kind])
    assert [settled(mac), mac.snapshot()] == [expected] * 2


def test_an_edit_under_the_other_spelling_is_seen(mac):
    respell(mac, *RENAMES["folders"])
    settled(mac)
    mac.write("src/deep/b.txt", "edited\n")
    assert mac.in_store("show", f"{mac.snapshot()}:Src/Deep/b.txt") == "edited"


@pytest.mark.parametrize(
    "script",
    [
        "ln Read.me read.me",
        "echo '*.TMP' >.gitignore; echo BUILD/ >.git/info/exclude; mkdir build; touch a.tmp build/x",
        "touch \"$(printf 'not utf-8 \\377')\" É é",
        # One folder that the index spells in two ways, and that answers to both.
        "mkdir src; echo s >src/s; git -c core.ignorecase=false add src/s; echo n >Src/Deep/new;"
        " cp -R Src/. src; cp src/s Src",
    ],
)
def test_it_is_gits_tree(mac, script):
    settled(mac)
    mac.sh(script)
    assert [settled(mac), mac.snapshot()] == [mac.gits_tree()] * 2


def test_the_cache_follows_the_settings(mac):
    mac.write(".gitignore", "*.TMP\n")
    mac.write("a.tmp")
    expected = mac.gits_tree()
    respell(mac, *RENAMES["folders"], *RENAMES["decomposed folder"])
    assert settled(mac) == expected
    mac.sh("git config core.ignorecase off; git config --unset core.precomposeUnicode")
    assert settled(mac) == mac.gits_tree() != expected
    mac.sh("git config core.ignorecase on; git config --global core.precomposeUnicode 1")
    assert settled(mac) == expected


def test_the_cache_follows_the_index(mac):
    respell(mac, ("Read.me", "READ.ME"), *RENAMES["folders"])
    before = files(mac)
    assert {"Read.me", "Src/Deep/b.txt"} <= set(before)
    mac.git("rm", "-rq", "--cached", "Read.me", "Src")
    assert {"READ.ME", "src/deep/b.txt"} <= set(files(mac)) and mac.snapshot() == mac.gits_tree()
    mac.git("reset", "-q")
    assert files(mac) == before


@pytest.mark.parametrize("spec", ["src/deep", "SRC/**/*.TXT", decomposed("café")])
def test_protect_takes_any_spelling(mac, spec):
    agent = mac.session()
    agent.goal("Fix it", "--protect", spec, judge=mac.judge(ACHIEVED))
    mac.write("Src/Deep/b.txt", "edited\n")
    mac.write("café/new")
    assert "Protected paths changed" in agent.claim().reason


def test_exclude_takes_any_spelling_while_the_settings_say_so(mac):
    mac.write(".devin/goal.json", f'{{"exclude": ["*.CSV", "{decomposed("données")}"]}}')
    wanted = {mac.write(path).name for path in ("a.csv", "données/x")}
    assert not wanted & set(map(os.path.basename, files(mac)))
    mac.sh("git config core.ignorecase false; git config core.precomposeUnicode false")
    assert wanted <= set(map(os.path.basename, files(mac)))


@pytest.mark.parametrize("was_on", [True, False])
def test_a_file_is_newly_hidden_only_if_the_earlier_setting_showed_it(mac, was_on):
    mac.git("config", "core.ignorecase", str(was_on))
    mac.write(".gitignore", "*.TMP\n")
    agent = mac.session()
    agent.goal("Fix it", "--no-checks", judge=mac.judge(REJECTED))
    mac.sh("git config core.ignorecase true; touch a.tmp; echo '# more' >>.gitignore")
    agent.claim()
    hidden = [finding["path"] for finding in mac.iterations()[-1]["findings"]]
    assert ("a.tmp" in hidden) != was_on


@pytest.mark.needs("strace")
def test_an_unchanged_stops_snapshot_starts_neither_git_nor_libgit2(mac):
    respell(mac, *RENAMES["folders"], *RENAMES["decomposed folder"])
    agent = mac.session()
    agent.goal("Fix it", "--protect", "src")
    mac.write("new.txt")
    time.sleep(0.05)
    agent.stop()
    trace = mac.root / "trace"
    mac.call(
        ["strace", "-fqq", "-e", "trace=execve,open,openat", "-o", trace, mac.program, "hook"],
        stdin=agent.payload("Stop"),
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    calls = trace.read_text().splitlines()
    # The stop itself asks git for HEAD. libgit2 would read the settings in goalctl's own process.
    assert not [call for call in calls[1:] if "execve(" in call and "HEAD^{commit}" not in call]
    own = [call for call in calls if call.split()[0] == calls[0].split()[0]]
    assert not [call for call in own if ".git/config" in call] and len(mac.iterations()) == 3
