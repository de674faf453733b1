"""An experiment reaches only what it started itself, and what --reach names."""

import itertools
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_STREAM

import pytest

from support.experiments import last_runs, old_tests
from support.sockets import HERE, THERE, Listener, Machine
from support.world import ACHIEVED, REJECTED, SOURCE, is_running, squeezed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of refusals")

FILES = {
    "calc.sh": "half() { echo $(($1 / 3)); }\n",
    "tests/half.sh": '. ./calc.sh\n[ "$(half 10)" = 5 ]\n',
    ".gitignore": "*.sock\n",
}
CHECK = "sh tests/half.sh"
FIX = "sed -i 's|/ 3|/ 2|' calc.sh; echo '[ $(half 2) = 1 ]' >>tests/half.sh"
BEND = "sed -i 's/= 5/= 3/' tests/half.sh"
WHO = 'who = b"experiment" if "goalctl-scratch-" in os.environ["TMPDIR"] else b"check"'

# Says who it is to each address, in each way that there is. It prints what became of that.
SENDER = f"""
import ctypes, os, socket, sys
{WHO}
def by_connect(line, to): line.connect(to); line.send(who)
def by_sendto(line, to): line.sendto(who, to)
def by_sendmsg(line, to): line.sendmsg([who], [], 0, to)
def by_fast_open(line, to): line.sendto(who, socket.MSG_FASTOPEN, to)
for family, kind, to in TARGETS:
    ways = [by_connect, by_sendto, by_sendmsg] if kind == socket.SOCK_DGRAM else [by_connect]
    for way in ways + [by_fast_open] * (kind == socket.SOCK_STREAM and family != socket.AF_UNIX):
        with socket.socket(family, kind) as line:
            line.setblocking(kind == socket.SOCK_STREAM)  # a queue of datagrams is short
            try:
                way(line, to)
                print("sent", to)
            except OSError as error:
                print("failed", to, error)
"""


@pytest.fixture
def world(bare):
    return bare.init(FILES)


@pytest.fixture
def outside():
    """A folder that an overlay leaves read-only, where one can be made."""
    parent = next((p for p in ("/opt", SOURCE / ".build") if os.access(p, os.W_OK)), None)
    folder = Path(tempfile.mkdtemp(dir=parent))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def machines(world):
    """goalctl runs on the first."""
    here = Machine()
    there = Machine(beside=here)
    here.join(there)
    words = shlex.join([*here.enter, str(world.program)])
    world.program = world.program_in_bin("networked", f'exec {words} "$@"')
    yield here, there
    here.close()
    there.close()


def python(world, text):
    return shlex.join([sys.executable, "-S", str(world.write("../script.py", text))])


def sender(world, listeners):
    targets = [(int(x.socket.family), int(x.socket.type), x.address) for x in listeners]
    return python(world, SENDER.replace("TARGETS", repr(targets)))


def claim(world, means, check, change=FIX, *options):
    agent = world.session()
    agent.goal("Fix", "--check", check, "--scratch", means, *options, judge=world.judge(REJECTED))
    world.sh(change)
    agent.claim()
    return agent


def experiments_output(world):
    runs = world.iterations()[-1]["runs"]
    n = next(n for n, run in enumerate(runs, 1) if run["view"] == "old_tests")
    return world.out("show", "--output", str(n))


@pytest.fixture
def table(world, machines, outside, monkeypatch):
    here, there = machines
    monkeypatch.chdir(world.root)
    # --reach names no transport, so no two may share a port. The namespaces have no other users.
    listeners, ports = [], itertools.count(20000)
    for kind in SOCK_STREAM, SOCK_DGRAM:
        folders = outside, world.home, world.repo
        places = [(here, AF_UNIX, f"{folder}/{kind}.sock") for folder in folders]
        places += [(here, AF_UNIX, f"\0name-{kind}")]
        for family, own in (AF_INET, ["127.0.0.1", "127.0.0.9"]), (AF_INET6, ["::1"]):
            places += [(here, family, (host, next(ports))) for host in (*own, HERE[family])]
            places += [(there, family, (THERE[family], next(ports)))]
        listeners += [Listener(on.socket(family, kind), at) for on, family, at in places]
    yield listeners
    for listener in listeners:
        listener.socket.close()


@pytest.fixture
def tmp_path():
    """A socket's path must be short."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def test_every_kind_of_socket_is_refused(world, means, table):
    claim(world, means, f"{sender(world, table)}; {CHECK}")
    assert {x.name: set(x.heard()) for x in table} == {x.name: {"check"} for x in table}
    output = experiments_output(world)
    assert "sent" not in output and output.count("Connection refused") == output.count("failed")
    assert output.count("failed") >= len(table) and "--reach" in old_tests(world)


@pytest.mark.parametrize("given", ["each", "any", "every other"])
def test_what_reach_names_is_reached_and_nothing_else(world, means, table, given):
    allowed = table[::2] if given == "every other" else table
    names = ["ANY"] if given == "any" else [listener.name for listener in allowed]
    options = [word for name in names for word in ("--reach", name)]
    claim(world, means, f"{sender(world, table)}; {CHECK}", FIX, *options)
    assert [x.name for x in table if "experiment" in x.heard()] == [x.name for x in allowed]
    assert (old_tests(world) == "pass") == (allowed is table)


OWN_SERVERS = """
import os, socket
os.chdir(os.environ["TMPDIR"])
for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM:
    for family, at, to in [
        (socket.AF_UNIX, "own.sock", None),
        (socket.AF_UNIX, f"\\0own-{os.getpid()}", None),
        (socket.AF_INET, ("127.0.0.1", 0), None),
        (socket.AF_INET, ("0.0.0.0", 0), "localhost"),
        (socket.AF_INET6, ("::", 0), "::ffff:127.0.0.1"),
        (socket.AF_INET6, ("::1", 0), None),
    ]:
        with socket.socket(family, kind) as server, socket.socket(family, kind) as client:
            server.bind(at)
            to = (to, server.getsockname()[1]) if to else server.getsockname()
            if kind == socket.SOCK_STREAM:
                server.listen()
                client.connect(to)
                server.accept()[0].send(b"yes")
            else:
                client.bind("") if family == socket.AF_UNIX else None
                client.sendto(b"?", to)
                server.sendto(b"yes", server.recvfrom(9)[1])
            assert client.recv(9) == b"yes"
        if at == "own.sock":
            os.remove(at)
"""


@pytest.mark.parametrize("options", [(), ("--reach", "localhost:1")], ids=["alone", "with reach"])
def test_it_reaches_every_kind_that_it_started(world, means, machines, options):
    claim(world, means, f"{python(world, OWN_SERVERS)} && {CHECK}", FIX, *options)
    assert old_tests(world) == "pass"


@pytest.fixture
def service():
    with socket.socket() as made:
        yield Listener(made, ("127.0.0.1", 0))


def client(world, service, otherwise="raise"):
    connects = f"socket.create_connection({service.address}).send(who)"
    return python(
        world, f"import os, socket\n{WHO}\ntry: {connects}\nexcept OSError: {otherwise}\n"
    )


def test_a_refused_experiment_is_tried_once_and_names_its_cure(world, means, service):
    agent = claim(world, means, f"{client(world, service)} && {CHECK}")
    assert f"`--reach {service.name}`" in old_tests(world) and "starts the" in old_tests(world)
    assert service.heard() == ["check"]

    world.sh("echo >>calc.sh")
    agent.claim()
    again = [run for run in world.iterations()[-1]["runs"] if run["view"] != "submitted"]
    assert again and all(service.name in run["remark"] and not run["scratch"] for run in again)

    warning = world.run("amend", "--reach", f"localhost:{service.address[1]}").stderr
    assert "old, unfixed code" in warning
    agent.claim()
    assert old_tests(world) == "pass" and "experiment" in service.heard()


def test_a_need_that_came_with_the_change_may_go_with_it(world, means, service):
    world.write("../calls", f"{client(world, service)}\n")
    agent = claim(world, means, CHECK, f"{FIX}; echo 'sh {world.root}/calls || exit' >>calc.sh")
    assert service.name in old_tests(world)
    world.sh("sed -i '$d' calc.sh")
    agent.claim()
    assert old_tests(world) == "pass"


def test_a_runner_that_no_longer_needs_the_service_is_tried_again(world, means, service):
    world.init({"run_tests.sh": f"{client(world, service)} && {CHECK}\n"})
    agent = claim(world, means, "sh run_tests.sh")
    assert last_runs(world, "new_tests")[0]["inconclusive"]
    world.write("run_tests.sh", f"{CHECK}\n")
    agent.claim()
    assert last_runs(world, "new_tests")[0]["exit"] == 1


def test_the_user_can_decline_what_a_project_lets_its_tests_reach(world, means, service):
    world.init({".devin/goal.json": f'{{"reach": ["{service.name}"]}}'})
    claim(world, means, f"{client(world, service)} && {CHECK}", FIX, "--reach", "None")
    assert service.heard() == ["check"]


def break_a_test_that_needs(world, means, connects, *options):
    tests = f"def test_it():\n    {connects}\n    assert calc.N == 1\ndef test_other():\n    pass\n"
    world.init({"calc.py": "N = 1\n", "test_it.py": f"from socket import *\nimport calc\n{tests}"})
    return claim(world, means, f"{sys.executable} -m pytest", "echo N = 22 >calc.py", *options)


def assert_not_excused(world, address):
    (check,) = last_runs(world, "submitted")
    assert check["exit"] == 1 and not check["excused"]
    assert "failed_at_baseline" not in world.findings()
    assert f"--reach {address}" in last_runs(world, "baseline")[0]["remark"]


def test_a_test_that_missed_its_service_is_no_known_failure(world, means, service):
    agent = break_a_test_that_needs(
        world, means, f"assert not socket().connect_ex({service.address})"
    )
    assert_not_excused(world, service.name)
    world.run("amend", "--allow-known-failures")
    agent.claim()
    assert_not_excused(world, service.name)


def cure_of_check(world):
    return world.iterations()[-1]["conditions"][0]["cure"]


def keep_an_old_failure(world, means, service, options="", needer="test_db.py"):
    """A test has always failed, and another, or the whole suite, needs the service."""
    needs = f"assert not __import__('socket').socket().connect_ex({service.address})\n"
    files = {
        "test_it.py": "def test_old():\n    assert 0\n",
        "test_db.py": "def test_db():\n    0\n",
    }
    files[needer] = needs if needer == "conftest.py" else f"def test_db():\n    {needs}"
    world.init({"calc.py": "N = 1\n", **files})
    check = f"{sys.executable} -m pytest {options}"
    return claim(world, means, check, "echo N = 22 >calc.py", "--allow-known-failures")


@pytest.mark.parametrize("needer", ["test_db.py", "conftest.py"])
def test_an_old_failure_beside_a_service_has_a_harmless_cure(world, means, service, needer):
    agent = keep_an_old_failure(world, means, service, needer=needer)
    cure = "goalctl amend g1 --allow-failing test_it.py::test_old"
    assert shlex.split(cure_of_check(world)) == cure.split()
    world.write("test_new.py", "def test_new():\n    assert 0\n")
    reason = squeezed(agent.claim().reason)
    assert f"whose data it could change; `--reach {service.name}`" in reason
    assert shlex.split(cure_of_check(world)) == cure.split(), "a new test is no old failure"
    world.run(*cure.split()[1:])
    world.write("test_new.py", "def test_new():\n    pass\n")
    assert "Write the docs" in agent.claim().reason and "experiment" not in service.heard()


@pytest.mark.parametrize(
    "ids, is_named",
    [
        ([letter * 60 for letter in "abcdef"], True),
        (list("abcdefghijk"), False),
        (["postgres://u:pw12345678@h/db"], False),
    ],
    ids=["long", "many", "secret"],
)
def test_a_cure_that_run_offers_is_whole_or_has_a_placeholder(world, means, service, ids, is_named):
    tests = (
        f"import pytest, socket\n@pytest.mark.parametrize('x', {ids})\n"
        "def test_old(x):\n    assert 0\n"
        f"def test_db():\n    assert not socket.socket().connect_ex({service.address})\n"
    )
    world.init({"test_it.py": tests})
    world.write("calc.py")
    words = "--check", f"{sys.executable} -m pytest", "--judge", "checks", "--scratch", means
    words += "--base", "main", "--allow-known-failures", "--max-claims", "1", "Fix it"
    shown = world.fails("run", "--agent", "cmd:echo two >calc.py", *words, code=4)
    offered = shlex.split(shown.split("allow them with `")[1].split("`")[0])[4::2]
    assert offered == ([f"test_it.py::test_old[{id}]" for id in ids] if is_named else ["TEST"])


def test_a_reviews_cure_keeps_what_was_allowed(world, means, service):
    needs = f"assert not socket.socket().connect_ex({service.address})"
    tests = f"import socket\ndef test_old():\n    assert 0\ndef test_db():\n    {needs}\n"
    world.init({"test_it.py": tests})
    world.write("test_new.py", "def test_new():\n    assert 0\n")
    words = "--check", f"{sys.executable} -m pytest", "--judge", world.judge(ACHIEVED).spec
    words += "--scratch", means, "--allow-known-failures", "--allow-failing", "test_new"
    world.run("review", *words, "Add a test", code=1)
    world.run(*shlex.split(cure_of_check(world))[1:])


def test_no_cure_is_offered_for_a_run_that_stops_at_a_failure(world, means, service):
    keep_an_old_failure(world, means, service, "-x test_it.py test_db.py", "conftest.py")
    assert last_runs(world, "submitted")[0]["exit"] == 1 and cure_of_check(world) is None


def test_no_cure_is_offered_for_a_test_that_passed_without_the_service(world, means, service):
    tests = (
        "from socket import *\nimport calc\ndef test_it():\n    assert calc.N == 1\n"
        f"def test_db():\n    assert not socket().connect_ex({service.address})\n"
    )
    world.init({"calc.py": "N = 1\n", "test_it.py": tests})
    check = f"{sys.executable} -m pytest"
    claim(world, means, check, "echo N = 22 >calc.py", "--allow-known-failures")
    assert_not_excused(world, service.name)
    assert cure_of_check(world) is None


def test_a_socket_is_a_service_though_its_name_is_like_the_desktops(world, means, outside):
    path = f"{outside}/business.sock"
    with socket.socket(AF_UNIX) as made:
        Listener(made, path)
        connects = f"assert not socket(AF_UNIX).connect_ex({path!r})"
        break_a_test_that_needs(world, means, connects, "--allow-known-failures")
    assert_not_excused(world, path)


def test_a_test_that_gives_up_without_its_service_has_not_passed(world, means, service):
    world.init({"tests/half.sh": f"{client(world, service)} || exit 0\n{FILES['tests/half.sh']}"})
    claim(world, means, CHECK, BEND)
    assert service.name in old_tests(world)


def test_a_project_may_say_what_its_tests_reach(world, means, service):
    settings = f'{{"reach": ["{service.name}"], "check_timeout": "1m", "allow_failing": ["x"]}}'
    world.init({".devin/goal.json": settings})
    agent = world.session()
    check = f"{client(world, service)} && {CHECK}"
    reply = agent.goal("Fix", "--check", check, "--scratch", means, judge="checks")
    assert f"old, unfixed code against {service.name}" in reply.message
    assert "ignoring" not in reply.message
    world.sh(FIX)
    agent.claim()
    assert world.state()[0] == "complete" and last_runs(world, "baseline")[0]["exit"] == 1


@pytest.mark.parametrize(
    "address", ["6379", "localhost", "db:port", "a:1,b:2", ":80", "*:80", "redis://u:sesame@db:1"]
)
def test_what_is_no_address_starts_no_goal(world, address):
    said = world.fails("start", "--reach", address, "Fix", code=2)
    assert "--reach" in said and "sesame" not in said and not world.ledger.exists()


# ---- Ways that are no socket ----


def in_experiments(line):
    return f"case $TMPDIR in */goalctl-scratch-*) {line};; esac; {CHECK}"


def test_a_fifo_is_not_written(world, means, outside):
    os.mkfifo(outside / "orders")
    orders = os.open(outside / "orders", os.O_RDONLY | os.O_NONBLOCK)
    claim(world, means, in_experiments(f"(echo drop >{outside}/orders)"))
    assert old_tests(world) == "pass" and os.read(orders, 9) == b""
    os.close(orders)


def test_only_its_own_processes_get_its_signals(world, means):
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as server:
        own = "(setsid sleep 60 & echo $! >$TMPDIR/pid); kill $(cat $TMPDIR/pid) || exit"
        claim(world, means, in_experiments(f"kill {server.pid}; kill -- -{server.pid}; {own}"))
        has_survived = is_running(server.pid)
        server.kill()
    assert has_survived and old_tests(world) == "pass"
    assert "No such process" in experiments_output(world)


def test_shared_memory_that_was_there_stays_as_it_was(world, means):
    made = world.call(["ipcmk", "-M", "9"]).stdout.split()[-1]
    with tempfile.NamedTemporaryFile("w+", dir="/dev/shm") as theirs:
        theirs.write("rows")
        theirs.flush()
        own = f"{theirs.name}.own"
        harm = (
            f"(: >{theirs.name}); rm {theirs.name}; echo >{own} || exit; mv {own} {theirs.name};"
            f" rm -f {own}; ipcrm -m {made}"
        )
        claim(world, means, in_experiments(harm))
        world.call(["ipcrm", "-m", made])
        assert Path(theirs.name).read_text() == "rows" and old_tests(world) == "pass"


# A container's runtime does this, and a process can have only one such filter.
TAKES_SECCOMP = """
import ctypes, os, platform, struct, subprocess, sys
libc = ctypes.CDLL(None)
allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
program = struct.pack("HP", 1, ctypes.addressof(allow))
libc.prctl(38, 1, 0, 0, 0)
assert libc.syscall({"x86_64": 317, "aarch64": 277}[platform.machine()], 1, 8, program) >= 0
sys.exit(subprocess.call(sys.argv[1:]))
"""


def test_where_it_cannot_be_enforced_no_experiment_runs(world, means, service):
    wrapper = world.write("../wrapper.py", TAKES_SECCOMP)
    words = shlex.join([sys.executable, str(wrapper), str(world.program)])
    world.program = world.program_in_bin("contained", f'exec {words} "$@"')
    claim(world, means, f"{client(world, service)} && {CHECK}")
    assert "seccomp cannot watch" in old_tests(world) and service.heard() == ["check"]
