"""libgit2 is loaded only by what needs it."""

import json
import re
import sys

import pytest
from support.world import BUILD

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is linked")]
TOOL_CALL = {"tool_name": "exec", "tool_input": {"command": "ls"}, "tool_response": {"output": ""}}


def files_opened(world, payload):
    trace = world.root / "trace"
    world.call(
        ["strace", "-qqz", "-e", "trace=open,openat", "-o", trace, world.program, "hook"],
        stdin=payload,
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    return trace.read_text()


@pytest.mark.needs("strace")
def test_only_a_stop_with_a_goal_loads_it_and_certificates_can_be_skipped(world):
    agent = world.init().session()
    assert "libgit2.so" not in files_opened(world, agent.payload("Stop"))
    agent.goal()
    assert "libgit2.so" not in files_opened(world, agent.payload("PostToolUse", **TOOL_CALL))
    world.write("new.txt")
    opened = files_opened(world, agent.payload("Stop"))
    assert "libgit2.so" in opened
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    (flags,) = [option["value"] for option in options if option["name"] == "c_args"]
    if "libmbedx509" in opened:
        assert ("/certs" not in opened) == ("-DSKIP_CERTIFICATES" in flags)


@pytest.mark.needs("strace")
@pytest.mark.sandbox
def test_without_it_commands_say_so_and_the_agent_may_stop(world):
    agent = world.init().session()
    agent.goal()
    world.write("new.txt")
    (library,) = re.findall(r'"(.*/libgit2\.so.*)"', files_opened(world, agent.payload("Stop")))
    name = library.rsplit("/", 1)[1]
    # The loader stops at the first file of that name, and this one is no library.
    world.write(world.root / "lib" / name, "")
    broken = world.program_in_bin(
        "broken",
        f"LD_LIBRARY_PATH={world.root}/lib exec bwrap --dev-bind / / "
        f'--ro-bind {world.root}/lib/{name} "$(realpath {library})" {world.program} "$@"',
    )
    world.write("newer.txt")
    world.program = broken
    for command in "snapshot", "verify":
        assert "cannot load libgit2" in world.fails(command)
    reply = agent.stop()
    assert not reply.blocked and "cannot load libgit2" in reply.message
