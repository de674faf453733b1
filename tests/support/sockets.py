"""Listeners of the test's own, and a network namespace to put them in."""

import contextlib
import itertools
import os
import select
import socket
import subprocess
import sys

import pytest

# For documentation only (RFC 5737 and 3849). They exist in the test's own namespaces alone.
HERE = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}
THERE = {socket.AF_INET: "192.0.2.2", socket.AF_INET6: "2001:db8::2"}

# Holds a namespace, and makes sockets in it for whoever asks.
HOLDER = """
import socket, sys
line = socket.socket(fileno=int(sys.argv[1]))
line.send(b"ready")
while request := line.recv(99):
    with socket.socket(*map(int, request.split())) as made:
        socket.send_fds(line, [b"."], [made.fileno()])
"""


# Below the ports that the system hands out, and in a block of this suite's and this worker's.
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
PORTS = itertools.count(10000 + 500 * (os.getppid() % 40) + 20 * WORKER)


def free_port():
    """One that stays free while the test starts and stops its server."""
    for port in PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Machine:
    """A network namespace. A second one shares the first one's users, so that they can be joined."""

    def __init__(self, beside=None):
        self.line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        own_users = [] if beside or os.geteuid() == 0 else ["--map-root-user"]
        self.holder = subprocess.Popen(
            [*(beside.enter if beside else []), "unshare", *own_users, "--net"]
            + [sys.executable, "-Sc", HOLDER, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
        )
        theirs.close()
        if not self.line.recv(9):
            pytest.skip("no network namespace can be made here")
        users = [] if os.geteuid() == 0 else ["--user", "--preserve-credentials"]
        self.enter = ["nsenter", f"--target={self.holder.pid}", *users, "--net"]
        self.ip("link set lo up")

    def ip(self, *commands):
        env = {"PATH": "/usr/sbin:/sbin:/usr/bin:/bin"}
        batch = "\n".join(commands).encode()
        subprocess.run([*self.enter, "ip", "-batch", "-"], input=batch, env=env, check=True)

    def join(self, other):
        self.ip(f"link add wire type veth peer name wire netns {other.holder.pid}")
        for machine, addresses in (self, HERE), (other, THERE):
            machine.ip(
                f"address add {addresses[socket.AF_INET]}/24 dev wire",
                f"address add {addresses[socket.AF_INET6]}/64 dev wire nodad",
                "link set wire up",
            )

    def socket(self, family, kind):
        self.line.send(b"%d %d" % (family, kind))
        return socket.socket(fileno=socket.recv_fds(self.line, 1, 1)[1][0])

    def close(self):
        self.line.close()
        self.holder.wait()


class Listener:
    """Never answers, and tells afterwards what it was sent."""

    def __init__(self, made, address):
        self.socket = made
        made.bind(address)
        if made.type == socket.SOCK_STREAM:
            made.listen(99)
        self.address = made.getsockname()

    def heard(self):
        said = []
        while select.select([self.socket], [], [], 0)[0]:
            if self.socket.type == socket.SOCK_DGRAM:
                said.append(self.socket.recv(99).decode())
                continue
            with self.socket.accept()[0] as line:
                said.append(line.recv(99).decode())
        return said

    @property
    def name(self):
        """As --reach takes it."""
        if self.socket.family == socket.AF_UNIX:
            return os.fsdecode(self.address).replace("\0", "@")
        host, port = self.address[:2]
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
