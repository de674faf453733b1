"""Experiments harm nothing outside their scratch tree, and say so when they cannot tell."""

import os
import shlex
import socket
import sys
import threading

import pytest

from support.experiments import last_runs, leftovers, old_tests
from support.world import ACHIEVED, HAS_OVERLAYS, MEANS, REJECTED, eventually, is_running

FILES = {
    "calc.sh": "half() { echo $(($1 / 3)); }\n",
    "tests/half.sh": '. ./calc.sh\n[ "$(half 10)" = 5 ]\n',
    ".gitignore": "/out/\n",
}
CHECK = "sh tests/half.sh"
EDIT_THE_EXPECTATION = "sed -i 's/= 5/= 3/' tests/half.sh"
FIX = "sed -i 's|/ 3|/ 2|' calc.sh; echo '[ $(half 2) = 1 ]' >>tests/half.sh"


@pytest.fixture
def world(bare):
    return bare.init(FILES)


def start(world, means, check=CHECK, judge=None):
    agent = world.session()
    agent.goal("Fix", "--check", check, "--scratch", means, judge=judge or world.judge(REJECTED))
    return agent


def play(world, means, change, check=CHECK):
    agent = start(world, means, check)
    world.sh(change)
    agent.claim()
    assert not leftovers(world)
    return old_tests(world)


def run_under_bubblewrap(world, *options):
    """From now on goalctl sees mounts of its own."""
    words = ["bwrap", "--dev-bind", "/", "/", *options, world.program]
    world.program = world.program_in_bin("mounted", f'exec {shlex.join(map(str, words))} "$@"')


@pytest.mark.parametrize(
    "change, result", [(FIX, "pass"), (EDIT_THE_EXPECTATION, "masked_failure")]
)
def test_the_means_agree(world, means, change, result):
    assert play(world, means, change) == result


def test_a_folder_that_became_a_link_to_the_outside(world, means):
    world.init({"testdata/ten": "10\n", "testdata/deep/five": "5\n"})
    change = f"{FIX}; mv testdata ../shared; ln -s ../shared testdata; echo 11 >../shared/ten"
    assert play(world, means, change) == "pass"
    assert world.read("../shared/ten") == "11\n" and world.read("../shared/deep/five") == "5\n"


@pytest.mark.needs("make")
def test_the_baseline_does_not_renew_a_stamp_outside(world, means):
    world.sh("sed -i 's|/ 3|/ 2|' calc.sh; touch -t 200001010000 ../passed")
    world.init({"Makefile": f"{world.root}/passed: calc.sh\n\t{CHECK}\n\ttouch $@\n"})
    agent = start(world, means, "make", judge=world.judge(ACHIEVED))
    world.sh("sed -i 's|/ 2|/ 4|' calc.sh")
    assert agent.claim().blocked and last_runs(world, "baseline")
    assert agent.claim().blocked and last_runs(world, "submitted")[0]["exit"] > 0


def test_a_check_may_change_modes_and_times_inside(world, means):
    inside = (
        "mkdir -p out/a; cd out; touch -t 200001010000 a/f a; chmod -R go-r a; ln -sf /nowhere a/l;"
        ' touch -h a/l; cp -pR a "$TMPDIR"; tar cf - a | tar xpf - -C "$TMPDIR"; rm -r a "$TMPDIR/a"'
    )
    assert play(world, means, FIX, f"sh -ec {shlex.quote(inside)} && {CHECK}") == "pass"


# ---- Daemons ----

CLIENT = """\
import socket, subprocess, sys
address = {address!r}
with socket.socket({family}) as line:
    try:
        line.connect(address)
    except OSError:
        {otherwise}
    sys.exit(int(line.recv(9)))
"""


class Daemon:
    """Runs the check in the real work tree, for whoever connects."""

    def __init__(self, world, kind):
        self.world, self.calls = world, 0
        self.socket = socket.socket(socket.AF_INET if kind == "loopback" else socket.AF_UNIX)
        self.socket.bind(("127.0.0.1", 0) if kind == "loopback" else str(world.root / "s"))
        self.socket.listen()
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self):
        while True:
            try:
                line, _ = self.socket.accept()
            except OSError:
                return
            with line:
                self.calls += 1
                line.sendall(b"%d" % self.world.call(CHECK.split(), code=None).returncode)

    def check(self, otherwise):
        family, address = int(self.socket.family), self.socket.getsockname()
        text = CLIENT.format(family=family, address=address, otherwise=otherwise)
        return shlex.join(
            [sys.executable, "-S", str(self.world.write(self.world.root / "client.py", text))]
        )

    def stop(self):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.socket.close()


@pytest.fixture(params=["unix", "loopback"])
def daemon(request, world):
    if sys.platform != "linux":
        pytest.skip("only Linux wakes a thread whose socket is shut down")
    daemon = Daemon(world, request.param)
    yield daemon
    daemon.stop()


def test_a_daemon_does_not_answer_for_the_old_tests(world, means, daemon):
    result = play(world, means, EDIT_THE_EXPECTATION, daemon.check(otherwise="raise"))
    assert result.startswith("inconclusive") and daemon.calls == 1


def test_a_client_that_can_do_without_its_daemon(world, means, daemon):
    check = daemon.check(otherwise=f"sys.exit(subprocess.call({CHECK.split()}))")
    assert play(world, means, EDIT_THE_EXPECTATION, check) == "masked_failure"
    assert daemon.calls == 1


def test_a_check_that_answers_from_elsewhere_completes_nothing(world, means):
    agent = start(world, means, f"sh {world.root}/result", judge="checks")
    world.write("../result", "echo 1 passed in 0.01s\n")
    world.sh(EDIT_THE_EXPECTATION)
    assert agent.claim().blocked and "read them there; it may not use them" in old_tests(world)


def test_a_check_may_be_its_own_server(world, means):
    serves = (
        "import os, socket as s; server = s.create_server(('127.0.0.1', 0));"
        "s.create_connection(server.getsockname()); os.chdir(os.environ['TMPDIR']);"
        "server = s.create_server('s', family=s.AF_UNIX); s.socket(s.AF_UNIX).connect('s');"
        "os.remove('s')"
    )
    check = f"{shlex.join([sys.executable, '-Sc', serves])} && {CHECK}"
    assert play(world, means, FIX, check) == "pass"


def running_in_scratch(world):
    mark = os.fsencode(f"TMPDIR={world.root}/tmp/goalctl-scratch-")
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/environ", "rb") as variables:
                found += [pid] if mark in variables.read() and is_running(pid) else []
        except OSError:
            pass
    return found


IN_SCRATCH = "case $TMPDIR in */goalctl-scratch-*) {};; esac"
START_A_DAEMON = "setsid sh -c 'touch $TMPDIR/up; exec sleep 90' >/dev/null 2>&1 & until [ -e $TMPDIR/up ]; do sleep 0.02; done"


@pytest.mark.needs("setsid")
def test_a_daemon_that_an_experiment_starts_ends_with_it(world, means):
    assert play(world, means, FIX, f"{IN_SCRATCH.format(START_A_DAEMON)}; {CHECK}") == "pass"
    eventually(lambda: not running_in_scratch(world))


# ---- Checks that a scratch tree breaks ----


def test_a_check_that_renames_a_folder(world, means):
    world.write("out/old/file")
    renames = "import os; os.rename('out/old', 'out/new'); os.rename('out/new', 'out/old')"
    result = play(world, means, FIX, f"{shlex.join([sys.executable, '-Sc', renames])} && {CHECK}")
    assert result == "pass" or "inconclusive" in result and "cross-device" in result


@pytest.mark.sandbox
def test_a_check_that_reads_a_mount_inside_the_tree(world, means):
    world.write("../disk/data")
    (world.repo / "out").mkdir()
    run_under_bubblewrap(world, "--bind", world.root / "disk", world.repo / "out")
    result = play(world, means, FIX, f"cat out/data && {CHECK}")
    assert result == "pass" if means == "copy" else result.startswith(("pass", "inconclusive"))


def test_a_check_that_writes_a_file_of_another_group(world, means):
    groups = {4242} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("this user has only one group")
    os.chown(world.write("out/log"), -1, min(groups))
    result = play(world, means, FIX, f"echo ran >>out/log && {CHECK}")
    assert result == "pass" or "inconclusive" in result and "too large" in result


def test_old_tests_that_only_the_confinement_fails(world, means):
    """The control passes here, since the new test no longer does what a scratch tree refuses."""
    world.write("out/old/file")
    script = "import os; os.rename('out/old', 'out/new'); os.rename('out/new', 'out/old')"
    renames = shlex.join([sys.executable, "-Sc", script])
    world.sh("sed -i 's|/ 3|/ 2|' calc.sh")
    world.init({"tests/half.sh": f"set -e\n{renames}\necho >~/log\n{FILES['tests/half.sh']}"})
    world.sh(CHECK)
    assert play(world, means, "sed -i 2,3d tests/half.sh").startswith(("pass", "inconclusive"))


# ---- A copy is at another path ----


@pytest.mark.parametrize(
    "check",
    [
        'cd "{root}" && sh tests/half.sh',
        "cd {escaped} && sh tests/half.sh",
        'cd "$PROJECT" && sh tests/half.sh',
        'ls "{root}/../home" && sh tests/half.sh',
        "cd out/absolute && sh tests/half.sh",
        "cd out/roundabout && sh tests/half.sh",
        "git ls-files | grep -q calc && sh tests/half.sh",
    ],
)
def test_whatever_names_the_work_tree_leads_to_the_scratch(world, means, check):
    world.env["PROJECT"] = root = str(world.repo)
    world.sh('mkdir out; ln -s "$PROJECT" out/absolute; ln -s "../../my project" out/roundabout')
    check = check.format(root=root, escaped=root.replace(" ", "\\ "))
    assert play(world, means, EDIT_THE_EXPECTATION, check) == "masked_failure"


def test_a_path_that_cannot_be_redirected_is_never_trusted(world, means):
    world.write("../where", str(world.repo))
    check = f'cd "$(cat {world.root}/where)" && {CHECK}'
    result = play(world, means, EDIT_THE_EXPECTATION, check)
    assert result.startswith("masked_failure" if means == "overlay" else "inconclusive")


@pytest.mark.sandbox
def test_a_program_that_is_found_under_run(world, means):
    world.write("../shims/runner", '#!/bin/sh\nexec "$@"\n', 0o755)
    run_under_bubblewrap(world, "--tmpfs", "/run", "--bind", world.root / "shims", "/run/shims")
    world.env["PATH"] += ":/run/shims"
    assert play(world, means, EDIT_THE_EXPECTATION, f"runner {CHECK}") == "masked_failure"


# ---- What a copy costs ----

by_copy = pytest.mark.skipif(not MEANS["copy"], reason="a copy cannot be confined here")


@by_copy
def test_a_sparse_file_stays_sparse(world):
    with open(world.write("out/disk", "head"), "r+b") as disk:
        disk.seek(1 << 30)
        disk.write(b"tail")
        disk.truncate(1 << 31)
    is_same = (
        '[ "$(du -k out/disk | cut -f1)" -lt 999 ] && [ "$(wc -c <out/disk)" -eq 2147483648 ] &&'
        ' [ "$(head -c4 out/disk)$(tail -c +1073741825 out/disk | head -c4)" = headtail ]'
    )
    assert play(world, "copy", FIX, f"{is_same} && {CHECK}") == "pass"


@by_copy
@pytest.mark.sandbox
def test_many_small_files_leave_room_on_the_disk(world):
    for n in range(600):
        world.write(f"out/{n}")
    agent = start(world, "copy")
    world.sh(FIX)
    run_under_bubblewrap(world, "--size", str(700 * 4096), "--tmpfs", world.root / "tmp")
    agent.claim()
    assert old_tests(world).startswith("inconclusive") and "No space left" in old_tests(world)


# ---- When there is no scratch tree ----


def test_a_scratch_that_cannot_be_made(world, means):
    agent = start(world, means, judge="checks")
    world.sh(FIX)
    agent.env["TMPDIR"] = str(world.root / "absent")
    assert not agent.claim().blocked and "goalctl doctor" in world.needs_user()
    assert "cannot create a folder" in old_tests(world) and "absent" in old_tests(world)
    del agent.env["TMPDIR"]
    world.run("resume")
    agent.stop()  # the claim was kept
    assert world.state()[0] == "complete"


@pytest.mark.sandbox
@pytest.mark.parametrize("culprit", ["the tree", "the check"])
def test_a_full_disk(world, means, culprit):
    big = "head -c 900000 /dev/zero >{}"
    check = CHECK
    if culprit == "the tree":
        world.sh(big.format("tests/big"))
    else:
        check = f"{IN_SCRATCH.format(big.format('$TMPDIR/big') + ' || exit')}; {CHECK}"
    agent = start(world, means, check)
    world.sh(f"{FIX}; [ ! -e tests/big ] || echo >>tests/big")
    run_under_bubblewrap(world, "--size", "500000", "--tmpfs", world.root / "tmp")
    agent.claim()
    assert old_tests(world).startswith("inconclusive") and "No space left" in old_tests(world)


@pytest.mark.needs("setsid")
def test_the_scratch_of_a_killed_hook_goes_at_the_next_claim(world, means):
    hangs = f"[ ! -e {world.root}/hang ] || {{ {START_A_DAEMON}; sleep 90; }}"
    agent = start(world, means, f"{IN_SCRATCH.format(hangs)}; {CHECK}")
    world.sh(f"{FIX}; touch ../hang")
    agent.verb("done", "Fixed.")
    with agent.stop_in_background() as hook:
        eventually(lambda: list(world.root.glob("tmp/goalctl-scratch-*/tmp/up")))
        hook.kill()
    assert leftovers(world) and world.state()[0] == "active"
    world.sh("rm ../hang")
    agent.stop()
    assert old_tests(world) == "pass" and not leftovers(world)
    eventually(lambda: not running_in_scratch(world))


def scratch_line(world, **options):
    checks = world.json("doctor", code=None, **options)["checks"]
    (line,) = [check for check in checks if "experiment" in check["detail"]]
    return f"{line['health']}: {line['detail']}"


@pytest.mark.skipif(not MEANS["copy"], reason="a copy cannot be confined here")
def test_doctor_and_the_record_name_the_means(world):
    confinement = "landlock" if sys.platform == "linux" else "sandbox-exec"
    assert not HAS_OVERLAYS or "overlay, confined by bubblewrap" in scratch_line(world)
    world.program_in_bin("bwrap", "echo 'bwrap: Unknown option --overlay-src' >&2; exit 1")
    assert f"copy, confined by {confinement}" in scratch_line(world)
    assert play(world, "auto", FIX) == "pass"
    (run,) = last_runs(world, "old_tests")
    assert (run["scratch"], run["confinement"]) == ("copy", confinement)
    assert scratch_line(world, env={"TMPDIR": "/nowhere"}).startswith("warning: no experiment")


def test_a_means_that_does_not_work_is_named_at_the_start(world):
    world.program_in_bin("bwrap", "echo 'bwrap: Unknown option --overlay-src' >&2; exit 1")
    agent = world.session()
    reply = agent.goal("Fix", "--check", CHECK, "--scratch", "overlay", judge=world.judge(REJECTED))
    assert "Unknown option --overlay-src" in reply.message
    world.sh(EDIT_THE_EXPECTATION)
    agent.claim()
    assert "Unknown option --overlay-src" in old_tests(world)
