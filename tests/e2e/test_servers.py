"""Real PostgreSQL and Redis keep their data through a claim whose old code would wipe it."""

import glob
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.experiments import last_runs
from support.sockets import free_port
from support.world import eventually

POSTGRES = next(iter(sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)), None)
# PostgreSQL will not run as root.
AS_NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups".split() * (os.geteuid() == 0)


class Redis:
    fill, count = "SET users 1", "EXISTS users"
    wipe, tidy = "FLUSHALL", "DEL stale"

    def __init__(self, folder, port):
        if not shutil.which("redis-server"):
            pytest.skip("Redis is not installed")
        self.addresses = {"port": f"127.0.0.1:{port}", "socket": f"{folder}/redis.sock"}
        self.clients = {
            "port": f"redis-cli -p {port}",
            "socket": f"redis-cli -s {folder}/redis.sock",
        }
        self.argv = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self.argv += ["--unixsocket", self.addresses["socket"], "--dir", str(folder)]


class Postgres:
    fill = "DROP TABLE IF EXISTS users; CREATE TABLE users AS SELECT 'ann' AS name"
    count = "SELECT count(*) FROM users"
    wipe, tidy = "DELETE FROM users", "DELETE FROM users WHERE name IS NULL"

    def __init__(self, folder, port):
        if not POSTGRES:
            pytest.skip("PostgreSQL is not installed")
        self.addresses = {"port": f"127.0.0.1:{port}", "socket": f"{folder}/.s.PGSQL.{port}"}
        psql = f"{POSTGRES}/psql -XAtq -U tester -d postgres -p {port} -h {{}} -c"
        self.clients = {"port": psql.format("127.0.0.1"), "socket": psql.format(folder)}
        initdb = [*AS_NOBODY, f"{POSTGRES}/initdb", "-NU", "tester", "-A", "trust", folder / "data"]
        subprocess.run(initdb, cwd="/", env={}, check=True, capture_output=True)
        self.argv = [*AS_NOBODY, f"{POSTGRES}/postgres", "-FD", f"{folder}/data"]
        self.argv += ["-h", "127.0.0.1", "-p", str(port), "-k", str(folder)]


def ask(server, request):
    argv = [*shlex.split(server.clients["socket"]), request]
    argv[-1:] = request.split() if isinstance(server, Redis) else [request]
    done = subprocess.run(argv, capture_output=True, text=True)
    return None if done.returncode else f"={done.stdout.strip()}"


@pytest.fixture(scope="module", params=[Postgres, Redis])
def server(request):
    # Where it can be, it is outside the folders that an overlay covers.
    with tempfile.TemporaryDirectory(dir="/opt" if os.access("/opt", os.W_OK) else None) as folder:
        os.chmod(folder, 0o777)
        server = request.param(Path(folder), free_port())
        with subprocess.Popen(
            server.argv, cwd="/", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                eventually(lambda: ask(server, server.fill))
                yield server
            finally:
                process.terminate()


def mend_the_cleanup(world, server, client, means, *options, setup=""):
    def line(request):
        return f"{client} {request if isinstance(server, Redis) else shlex.quote(request)}"

    test = f'. ./app.sh\nclean_up || exit\n[ "$({line(server.count)})" = 1 ]\n'
    if setup:
        test = f"{setup}\n{line(server.fill)}\n{test}"
    world.init({"app.sh": f"clean_up() {{ {line(server.wipe)}; }}\n", "tests/users.sh": test})
    agent = world.session()
    agent.goal("Fix", "--check", "sh tests/users.sh", "--scratch", means, *options, judge="checks")
    world.write("app.sh", f"clean_up() {{ {line(server.tidy)}; }}\n")
    agent.claim()
    assert last_runs(world, "submitted")[0]["exit"] == 0, world.out("show", "--output", "1")
    (baseline,) = last_runs(world, "baseline")
    return baseline


@pytest.mark.parametrize("way", ["socket", "port"])
def test_the_old_code_does_not_reach_the_users_data(bare, means, server, way):
    assert ask(server, server.fill)
    baseline = mend_the_cleanup(bare, server, server.clients[way], means)
    assert ask(server, server.count) == "=1"
    assert baseline["inconclusive"] and f"--reach {server.addresses[way]}" in baseline["remark"]


@pytest.mark.parametrize("way", ["socket", "port"])
def test_with_reach_the_suite_is_conclusive(bare, means, server, way):
    options = "--prove", "--reach", server.addresses[way]
    baseline = mend_the_cleanup(bare, server, server.clients[way], means, *options, setup=":")
    assert baseline["exit"] == 1 and bare.state()[0] == "complete"
    assert "live services" in bare.out("history", "--report")


@pytest.fixture
def open_tmp():
    """A temporary folder that another user can get to."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o1777)
        yield folder


def test_a_suite_that_starts_its_own_server_needs_no_reach(bare, means, server, open_tmp):
    bare.env["TMPDIR"] = open_tmp
    port = free_port()
    if isinstance(server, Redis):
        client = f"redis-cli -p {port}"
        setup = (
            f"redis-server --bind 127.0.0.1 --port {port} --save '' --daemonize yes"
            f' --pidfile "$TMPDIR/pid"; trap "{client} SHUTDOWN" EXIT\n'
            f"until {client} PING; do sleep 0.05; done"
        )
    else:
        tools = shlex.join([*AS_NOBODY, POSTGRES])
        client = f"{POSTGRES}/psql -XAtq -U tester -d postgres -p {port} -h localhost -c"
        setup = (
            f'top=$(mktemp -d); chmod 777 "$top"; export PGDATA="$top/data"\n'
            f"{tools}/initdb -NU tester -A trust\n"
            f'{tools}/pg_ctl start -l "$PGDATA/log" -o "-F -p {port} -k \'\'"\n'
            f'trap "{tools}/pg_ctl stop" EXIT'
        )
    baseline = mend_the_cleanup(bare, server, client, means, "--prove", setup=setup)
    assert baseline["exit"] == 1 and bare.state()[0] == "complete", baseline["remark"]
    assert "live services" not in bare.out("history", "--report")


@pytest.mark.parametrize("server", [Redis], indirect=True)
def test_waiting_for_its_own_server_is_no_refusal(bare, means, server):
    """Whether a client comes before its server is chance. Here it does so only on the old code."""
    port = free_port()
    client = f"redis-cli -p {port}"
    setup = (
        f"grep -q {server.wipe} app.sh && {client} PING\n"
        f"redis-server --bind 127.0.0.1 --port {port} --save '' >/dev/null &\n"
        f'trap "{client} SHUTDOWN" EXIT\n'
        f"until {client} PING 2>/dev/null; do sleep 0.05; done"
    )
    baseline = mend_the_cleanup(bare, server, client, means, "--prove", setup=setup)
    assert baseline["exit"] == 1 and bare.state()[0] == "complete", baseline["remark"]
